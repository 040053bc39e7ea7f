"""The speed of linear models, and of reading their rows."""

import json
import subprocess
import tempfile
from pathlib import Path

from bench.measure import BELLFIT, BUILD, IS_QUICK, row, run, run_worker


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
        for rows, repeats in [(10**6, 7), (10**7, 2)][: 1 if IS_QUICK else 2]:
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


BENCHMARKS = linear, pipe, csv
