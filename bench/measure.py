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
from typing import IO, Any

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "build"
BELLFIT = BUILD / "bellfit"
DATA = ROOT.parent / "shared" / "data"
IS_QUICK = "--quick" in sys.argv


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


def run_module(name: str, *arguments: object, is_peer: bool = True) -> Run:
    """A peer's own OpenBLAS is left to pick its fastest kernels, whatever the system's is told."""
    overrides = ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE") if is_peer else ()
    env = {key: value for key, value in os.environ.items() if key not in overrides}
    env |= {"PYTHONPATH": str(ROOT / "python"), "BELLFIT_LIBRARY": str(BUILD / "libbellfit.so")}
    return run(sys.executable, "-W", "ignore", "-m", f"bench.{name}", *arguments, env=env)


def run_worker(*arguments: object, is_peer: bool = True) -> Run:
    return run_module("peers.arrays", *arguments, is_peer=is_peer)


def run_peer(module: str, split: tuple[Path, Path], *arguments: object) -> dict[str, float]:
    """With the same keys as fit_and_score. The seconds leave out its start and its reading."""
    result = run_module(f"peers.{module}", *split, *arguments, is_peer="drop-in" not in arguments)
    figures = map(float, result.output.splitlines()[-1].split())
    keys = "seconds", "score_seconds", "rmse", "coverage"
    return {**dict(zip(keys, figures, strict=True)), "megabytes": result.megabytes}


def split_of(name: str, index: int = 0) -> tuple[Path, Path]:
    if name == "satellite":
        return DATA / "spatial" / name / "train.csv", DATA / "spatial" / name / "test.csv"
    folder = DATA / "tables" / name
    return folder / f"train{index}.csv", folder / f"test{index}.csv"


def fit_and_score(
    train: Path,
    test: Path,
    *options: str,
    repeats: int = 1,
    other_level: float | None = None,
    tool: Path = BELLFIT,
) -> dict[str, Any]:
    """The fit's summary and the scores, with its median "seconds", its "megabytes", and the
    "score_seconds". With another level, also the "other_coverage" of that."""
    with tempfile.TemporaryDirectory() as folder:
        model = Path(folder) / "model.bf"
        command = (tool, "fit", train, *options, "--quiet", "--json", "-o", model)
        fits = [run(*command) for _ in range(repeats)]
        scoring = (tool, "score", model, test, "--quiet", "--json")
        score = run(*scoring)
        other = run(*scoring, "--level", other_level) if other_level else score
    return {
        **json.loads(fits[0].output),
        **json.loads(score.output),
        "seconds": median(fit.seconds for fit in fits),
        "megabytes": fits[0].megabytes,
        "other_coverage": json.loads(other.output)["coverage"],
        "score_seconds": score.seconds,
    }


def row(*cells: str) -> None:
    print(f"  {cells[0]:<30}" + "".join(f"{cell:>14}" for cell in cells[1:]), flush=True)


def has_data() -> bool:
    if not DATA.is_dir():
        print(f"  skipped: {DATA} is absent")
    return DATA.is_dir()
