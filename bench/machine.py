"""How the tool uses the machine: its start, its threads, and either build of OpenBLAS."""

import os
import sys
import tempfile
from statistics import median

from bench.exact_gps import MATERN
from bench.large_gps import simulate
from bench.measure import BELLFIT, BUILD, IS_QUICK, has_data, row, run, split_of

Setting = tuple[tuple[object, ...], dict[str, str]]  # options, and the environment


def alternate(*commands: Setting, seconds: float = 3) -> list[float]:
    """The median time of each, run in turn for about so long."""
    times: list[list[float]] = [[] for _ in commands]
    while sum(map(sum, times)) < seconds or len(times[0]) < (1 if IS_QUICK else 3):
        for own, (words, env) in zip(times, commands, strict=True):
            own.append(run(*words, env={**os.environ, **env}).seconds)
    return [median(own) for own in times]


def cases(folder: str) -> dict[str, tuple[object, ...]]:
    fits: dict[str, tuple[object, ...]] = {
        f"{rows} rows, default": (simulate("smooth", rows, rows, folder),) for rows in (20, 100)
    }
    if has_data():
        fits |= {f"{name}, exact": (split_of(name)[0], *MATERN) for name in ("yacht", "concrete")}
    if not IS_QUICK:
        fits["4,000 rows, exact"] = simulate("rough", 4000, 1, folder), *MATERN
        fits["100,000 rows, vecchia"] = (
            simulate("rough", 10**5, 2, folder),
            *MATERN,
            "--neighbors",
            30,
        )
        fits["100,000 rows, sparse"] = (
            simulate("smooth", 10**5, 3, folder),
            *MATERN,
            "--inducing",
            500,
        )
        fits["1,000,000 rows, series"] = (simulate("walk", 10**6, 4, folder),)
    return {label: (BELLFIT, "fit", *words, "--quiet") for label, words in fits.items()}


def start() -> None:
    """The whole default fit of 20 rows, against importing scikit-learn's GP"""
    with tempfile.TemporaryDirectory() as folder:
        fit = BELLFIT, "fit", simulate("smooth", 20, 1, folder), "--quiet"
        python = sys.executable, "-c", "import sklearn.gaussian_process"
        ours, theirs = alternate((fit, {}), (python, {}), seconds=12)
    row("", "seconds", "times faster")
    row("Bellfit", f"{ours:.4f}", f"{theirs / ours:.0f}")
    row("the import", f"{theirs:.4f}")


def threads() -> None:
    """Whole fits on one thread and on two"""
    row("", "one", "two", "times faster")
    solve = BUILD / "bench" / "bench_solve", 2000, 20_000
    one, two = (
        min(run(*solve, env={**os.environ, "OMP_NUM_THREADS": count}).numbers()) for count in "12"
    )
    row("dtrsm alone", f"{one:.3f}", f"{two:.3f}", f"{one / two:.2f}")
    with tempfile.TemporaryDirectory() as folder:
        for label, fit in cases(folder).items():
            one, two = alternate(*(((*fit, "--threads", count), {}) for count in (1, 2)))
            row(label, f"{one:.3f}", f"{two:.3f}", f"{one / two:.2f}")


def builds() -> None:
    """Whole fits on Debian's OpenMP and pthread builds of OpenBLAS"""
    found = [next(BUILD.glob(f"blas/*/*/*/openblas-{one}"), None) for one in ("openmp", "pthread")]
    if None in found:
        print("  skipped: make bench unpacks both builds on Debian")
        return
    row("", "OpenMP", "pthread", "ratio")
    with tempfile.TemporaryDirectory() as folder:
        for label, fit in cases(folder).items():
            first, second = alternate(*((fit, {"LD_LIBRARY_PATH": str(one)}) for one in found))
            row(label, f"{first:.3f}", f"{second:.3f}", f"{second / first:.2f}")


BENCHMARKS = start, threads, builds
