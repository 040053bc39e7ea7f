"""Usage: python -m bench [NAME ...]

The names are evidence, fits, coverage, forecast, update, point, linear, pipe and csv; and for
large GPs, large, vecchia, sparse, series and scaling.

docs/performance.md has the method.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import geometric_mean, mean, median

from bench import large_gps
from bench.measure import BELLFIT, BUILD, DATA, fit_and_score, has_data, row, run, run_worker

# The test RMSE of the Automatic Statistician (Lloyd et al., 2014), from its stored predictions.
PUBLISHED = {
    "airline": 16.67,
    "solar": 0.383,
    "mauna": 1.925,
    "temperature": 2.763,
    "gas": 3036,
    "wages": 14.90,
}


def evidence() -> None:
    """One evidence with gradient, 4,000 rows by 8 inputs"""
    program = BUILD / "bench" / "bench_evidence"
    times = run(program, 4000, 8, 7, "floor").numbers()
    ours, floor = median(times[0::2]), median(times[1::2])
    memory = run(program, 4000, 8, 1).megabytes
    peer = run_worker("sklearn_evidence", 4000, 8)
    row("", "seconds", "over floor", "peak MB")
    row("dpotrf + dpotri", f"{floor:.3f}", "1.00")
    row("Bellfit", f"{ours:.3f}", f"{ours / floor:.2f}", f"{memory:.0f}")
    seconds = peer.numbers()[0]
    row("scikit-learn", f"{seconds:.3f}", f"{seconds / floor:.2f}", f"{peer.megabytes:.0f}")


def fits() -> None:
    """Whole fits against scikit-learn's expert set-up, mean of 5 splits"""
    row("", "seconds", "RMSE", "log density", "noise sd", "times faster")
    for name in ("yacht", "concrete", "wine") if has_data() else ():
        folder = DATA / "tables" / name
        splits = [(folder / f"train{i}.csv", folder / f"test{i}.csv") for i in range(5)]
        peers = [run_worker("sklearn_expert", *split).numbers() for split in splits]
        peer = [mean(column) for column in zip(*peers, strict=True)]
        row(f"{name}, scikit-learn", *(f"{value:.3f}" for value in peer))
        runs = [run_worker("drop_in_expert", *split, is_peer=False).numbers() for split in splits]
        own = [mean(column) for column in zip(*runs, strict=True)]
        row(f"{name}, the drop-in", *(f"{v:.3f}" for v in own), "", f"{peer[0] / own[0]:.1f}")
        for label, options in ("default", ()), ("matern52", ("--kernel", "matern52")):
            results = [fit_and_score(*split, *options, repeats=3) for split in splits]
            keys = "seconds", "rmse", "log_density", "noise_sd"
            means = [mean(result[key] for result in results) for key in keys]
            row(
                f"{name}, {label}",
                *(f"{value:.3f}" for value in means),
                f"{peer[0] / means[0]:.1f}",
            )


def coverage() -> None:
    """Coverage of 95% intervals, over 300 simulated problems of 8 to 30 rows"""
    shares = run_worker("coverages", 300, 1, is_peer=False).numbers()
    for label, share in zip(("default", "--hyper map", "scikit-learn"), shares, strict=True):
        row(label, f"{share:.1%}")


def forecast() -> None:
    """Test RMSE over the Automatic Statistician's, on six series"""
    if not has_data():
        return
    row("", "auto", "seconds", "search", "seconds")
    ratios: list[list[float]] = []
    for name, published in PUBLISHED.items():
        split = DATA / "forecast" / name / "train.csv", DATA / "forecast" / name / "test.csv"
        results = [fit_and_score(*split, "--kernel", kernel) for kernel in ("auto", "search")]
        ratios.append([result["rmse"] / published for result in results])
        figures = (
            f"{value:.2f}" for r in results for value in (r["rmse"] / published, r["seconds"])
        )
        row(name, *figures)
    auto, search = (f"{geometric_mean(column):.2f}" for column in zip(*ratios, strict=True))
    row("geometric mean", auto, "", search)


def update() -> None:
    """Adding one row to a GP in memory, against conditioning on all the rows anew"""
    row("", "anew", "update", "times faster")
    for rows in 2000, 4000, 8000:
        anew, added = run_worker("bellfit_update", rows, 4, is_peer=False).numbers()
        row(f"{rows:,} rows", f"{anew:.3f}", f"{added:.3f}", f"{anew / added:.1f}")


def point() -> None:
    """One prediction with its sd from Python, from 200 rows by 4 inputs"""
    times = run_worker("one_row", 200, 4).numbers()
    row("", "microseconds", "times faster")
    for label, seconds in zip(("scikit-learn", "the drop-in", "GPRegressor"), times, strict=True):
        row(label, f"{1e6 * seconds:.1f}", f"{times[0] / seconds:.1f}")


def linear() -> None:
    """Bayesian linear regression, a million rows by 50 columns in memory"""
    ours, our_error = run_worker("bellfit_linear", 10**6, 50, is_peer=False).numbers()
    theirs, their_error = run_worker("sklearn_linear", 10**6, 50).numbers()
    row("", "seconds", "weight error", "times faster")
    row("Bellfit", f"{ours:.3f}", f"{our_error:.4f}", f"{theirs / ours:.1f}")
    row("BayesianRidge", f"{theirs:.3f}", f"{their_error:.4f}")


def pipe() -> None:
    """A linear fit of three columns through a pipe"""
    row("", "seconds", "peak MB", "slope (is 2)")
    for rows in (10**6, 10**8):
        command = [str(BUILD / "bench" / "bench_rows"), str(rows)]
        with subprocess.Popen(command, stdout=subprocess.PIPE) as source:
            result = run(BELLFIT, "fit", "-", "--model", "linear", "--json", stdin=source.stdout)
        summary = json.loads(result.output)
        slope = summary["coefficients"][1]["mean"]
        figures = (f"{result.seconds:.2f}", f"{result.megabytes:.0f}", f"{slope:.6f}")
        row(f"{summary['rows']:,} rows", *figures)


def csv() -> None:
    """A CSV file of 21 columns: the whole linear fit, against Polars only reading it"""
    row("", "seconds", "over Polars", "peak MB")
    with tempfile.TemporaryDirectory() as folder:
        path, model = Path(folder) / "table.csv", Path(folder) / "model.bf"
        fit = (BELLFIT, "fit", path, "--model", "linear", "--quiet", "-o", model)
        predict = (BELLFIT, "predict", model, path, "-o", "/dev/null")
        run_worker("write_table", path, 10**6)
        peer = run_worker("polars_read", path, 7)
        floor = peer.numbers()[0]
        row(
            f"Polars, {path.stat().st_size / 1e6:.0f} MB",
            f"{floor:.3f}",
            "1.00",
            f"{peer.megabytes:.0f}",
        )
        for rows, repeats in (10**6, 7), (10**7, 2):
            if rows > 10**6:
                run_worker("write_table", path, rows)
            for command in fit, predict:
                best = min((run(*command) for _ in range(repeats)), key=lambda one: one.seconds)
                figures = (
                    f"{best.seconds:.3f}",
                    f"{best.seconds / floor:.2f}",
                    f"{best.megabytes:.0f}",
                )
                row(f"{command[1]}, {rows:,} rows", *figures)


def main() -> None:
    small = evidence, fits, coverage, forecast, update, point, linear, pipe, csv
    benchmarks = {one.__name__: one for one in (*small, *large_gps.BENCHMARKS)}
    chosen = sys.argv[1:] or list(benchmarks)
    if not set(chosen) <= set(benchmarks):
        sys.exit(__doc__)
    print(run(BELLFIT, "--version").output, end="")
    for name in chosen:
        print(f"\n{benchmarks[name].__doc__}", flush=True)
        benchmarks[name]()


main()
