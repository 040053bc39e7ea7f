"""The benchmarks of the state-space, Vecchia and sparse solvers."""

import tempfile
from pathlib import Path

from bench.measure import BUILD, DATA, fit_and_score, has_data, row, run, run_module


def split_of(name: str) -> tuple[Path, Path]:
    if name == "satellite":
        return DATA / "spatial" / name / "train.csv", DATA / "spatial" / name / "test.csv"
    return DATA / "tables" / name / "train0.csv", DATA / "tables" / name / "test0.csv"


def target_of(name: str) -> tuple[str, str]:
    with split_of(name)[0].open() as file:
        return "--target", file.readline().strip().split(",")[-1]


def simulate(kind: str, rows: int, seed: int, folder: str) -> Path:
    path = Path(folder) / f"{seed}.csv"
    run_module("fields", kind, rows, seed, path)
    return path


def large() -> None:
    """Large tables, with only the target named"""
    row("", "fit seconds", "test seconds", "peak MB", "RMSE", "CRPS", "coverage")
    for name in ("satellite", "power", "protein", "kin40k") if has_data() else ():
        found = fit_and_score(*split_of(name), *target_of(name))
        row(
            f"{name}, {found['solver']}",
            *(f"{found[key]:.1f}" for key in ("seconds", "score_seconds", "megabytes")),
            *(f"{found[key]:.4f}" for key in ("rmse", "crps", "coverage")),
        )


def race(name: str, options: tuple[str, ...], peers: dict[str, tuple[object, ...]]) -> None:
    """Bellfit's time is that of both commands. A peer's leaves out its start and its reading."""
    found = fit_and_score(*split_of(name), *target_of(name), *options)
    ours = found["seconds"] + found["score_seconds"]
    row(f"{name}, Bellfit", f"{ours:.2f}", f"{found['rmse']:.4f}", f"{found['coverage']:.4f}")
    for label, (module, *arguments) in peers.items():
        output = run_module(f"peers.{module}", *split_of(name), *arguments).output
        seconds, *scores = map(float, output.splitlines()[-1].split())
        figures = f"{seconds:.2f}", *(f"{score:.4f}" for score in scores), f"{seconds / ours:.1f}"
        row(f"{name}, {label}", *figures)


def vecchia() -> None:
    """Fit and predict under a Matern-1/2, with 30 neighbours to fit and 60 to predict"""
    row("", "seconds", "RMSE", "coverage", "times slower")
    for name in ("satellite", "protein") if has_data() else ():
        race(name, ("--kernel", "matern12", "--neighbors", "30"), {"GPBoost": ("vecchia", 30)})


def sparse() -> None:
    """Fit and predict under a Matern-5/2, with 500 inducing points"""
    row("", "seconds", "RMSE", "coverage", "times slower")
    if has_data():
        race(
            "power",
            ("--kernel", "matern52", "--inducing", "500"),
            {f"GPyTorch, {method}": ("sgpr", 500, method) for method in ("adam", "lbfgs")},
        )


def series() -> None:
    """A series under a Matern-3/2: one evidence at a million rows, and predictive variances"""
    ours = run(BUILD / "bench" / "bench_series", 10**6, 9).numbers()
    theirs, evidence, variances = run_module("peers.celerite", 10**6, 9).numbers()
    row("", "seconds", "log evidence", "times faster")
    row("Bellfit", f"{min(ours[::2]):.4f}", f"{ours[1]:.3f}", f"{theirs / min(ours[::2]):.1f}")
    row("celerite2", f"{theirs:.4f}", f"{evidence:.3f}")
    row("celerite2, 100 variances", f"{variances:.2f}")
    fixed = "--kernel", "matern32(sd=1, length=0.001)", "--noise", "0.3"
    for rows in 10**5, 10**6, 10**7:
        with tempfile.TemporaryDirectory() as folder:
            split = simulate("walk", rows, 1, folder), simulate("walk", rows, 2, folder)
            seconds = fit_and_score(*split, *fixed)["score_seconds"]
        row(f"{rows:,} rows, variances", f"{seconds:.2f}")


def scaling() -> None:
    """Default fits of simulated rows with a noise sd of 0.3, tested on 5,000 more"""
    row("", "solver", "seconds", "peak MB", "RMSE", "coverage")
    for kind in "walk", "seasonal", "smooth", "rough":
        for rows in 10**5, 10**6, 10**7:
            with tempfile.TemporaryDirectory() as folder:
                split = simulate(kind, rows, 1, folder), simulate(kind, 5000, 2, folder)
                found = fit_and_score(*split)
            row(
                f"{kind}, {rows:,} rows",
                found["solver"],
                *(f"{found[key]:.1f}" for key in ("seconds", "megabytes")),
                *(f"{found[key]:.4f}" for key in ("rmse", "coverage")),
            )


BENCHMARKS = large, vecchia, sparse, series, scaling
