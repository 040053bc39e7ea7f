"""Runs programs, and measures their time and peak memory."""

import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import IO

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "build"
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
