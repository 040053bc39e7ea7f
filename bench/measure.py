"""Runs programs, and measures their time and peak memory."""

import json
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import IO

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "build"
BELLFIT = BUILD / "bellfit"
DATA = ROOT.parent / "shared" / "data"


@dataclass(frozen=True)
class Run:
    output: str
    seconds: float
    megabytes: float

    def numbers(self) -> list[float]:
        return [float(word) for word in self.output.split()]


def run(*command: object, stdin: IO[bytes] | None = None, env: dict[str, str] | None = None) -> Run:
    """The peak is at least this script's own size at the fork, so it imports nothing large."""
    words = [str(word) for word in command]
    with tempfile.TemporaryFile("w+") as output:
        start = time.perf_counter()
        process = subprocess.Popen(words, stdin=stdin, stdout=output, env=env, cwd=ROOT)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode != 0:
            raise subprocess.CalledProcessError(process.returncode, words)
        output.seek(0)
        return Run(output.read(), seconds, usage.ru_maxrss * 1024 / 1e6)


def run_worker(*arguments: object, is_peer: bool = True) -> Run:
    """A peer's own OpenBLAS is left to pick its fastest kernels, whatever the system's is told."""
    overrides = ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE") if is_peer else ()
    env = {name: value for name, value in os.environ.items() if name not in overrides}
    return run(sys.executable, "-m", "bench.workers", *arguments, env=env)


def fit_and_score(train: Path, test: Path, *options: str, repeats: int = 1) -> dict[str, float]:
    """The scores, with the fit's "noise_sd" and its median "seconds"."""
    with tempfile.TemporaryDirectory() as folder:
        model = Path(folder) / "model.bf"
        command = (BELLFIT, "fit", train, *options, "--quiet", "--json", "-o", model)
        fits = [run(*command) for _ in range(repeats)]
        scores = json.loads(run(BELLFIT, "score", model, test, "--quiet", "--json").output)
    noise = json.loads(fits[0].output)["noise_sd"]
    return {**scores, "noise_sd": noise, "seconds": median(fit.seconds for fit in fits)}
