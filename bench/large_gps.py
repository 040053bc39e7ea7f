"""The benchmarks of the state-space, Vecchia and sparse solvers."""

import tempfile
from pathlib import Path
from typing import Any

from bench.measure import (
    BUILD,
    IS_QUICK,
    fit_and_score,
    has_data,
    row,
    run,
    run_module,
    run_peer,
    split_of,
)

SIZES = [10**5, 10**6, 10**7][: 1 if IS_QUICK else 3]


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


def race(name: str, options: tuple[str, ...], peers: dict[str, tuple[Any, ...]]) -> None:
    """Bellfit's time is that of both commands."""
    split = split_of(name)
    ours = fit_and_score(*split, *target_of(name), *options)
    for label, peer in {"Bellfit": None, **peers}.items():
        found = ours if peer is None else run_peer(peer[0], split, *peer[1:])
        seconds, own = (one["seconds"] + one["score_seconds"] for one in (found, ours))
        scores = (f"{found[key]:.4f}" for key in ("rmse", "coverage"))
        sizes = f"{seconds:.2f}", f"{found['megabytes']:.0f}"
        row(f"{name}, {label}", *sizes, *scores, f"{seconds / own:.1f}")


def vecchia() -> None:
    """Fit and predict under a Matern-1/2, with 30 neighbours to fit and 60 to predict"""
    row("", "seconds", "peak MB", "RMSE", "coverage", "times slower")
    for name in ("satellite", "protein") if has_data() else ():
        race(name, ("--kernel", "matern12", "--neighbors", "30"), {"GPBoost": ("boost", 0.5, 30)})


def sparse() -> None:
    """Fit and predict under a Matern-5/2, with 500 inducing points"""
    row("", "seconds", "peak MB", "RMSE", "coverage", "times slower")
    if has_data():
        race(
            "power",
            ("--kernel", "matern52", "--inducing", "500"),
            {f"GPyTorch, {method}": ("torch_gp", method, 500) for method in ("adam", "lbfgs")},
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
    for rows in SIZES:
        with tempfile.TemporaryDirectory() as folder:
            split = simulate("walk", rows, 1, folder), simulate("walk", rows, 2, folder)
            seconds = fit_and_score(*split, *fixed)["score_seconds"]
        row(f"{rows:,} rows, variances", f"{seconds:.2f}")


def scaling() -> None:
    """Default fits of simulated rows with a noise sd of 0.3, tested on 5,000 more"""
    row("", "solver", "seconds", "peak MB", "RMSE", "coverage")
    for kind in "walk", "seasonal", "smooth", "rough":
        for rows in SIZES:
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
