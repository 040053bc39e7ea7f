"""How good the default models are."""

import csv
import tempfile
from pathlib import Path
from statistics import fmean, geometric_mean

from bench.families import fit_panel
from bench.measure import DATA, fit_and_score, has_data, row, run_module, run_worker

# The test RMSE of the Automatic Statistician (Lloyd et al., 2014), from its stored predictions.
PUBLISHED = {
    "airline": 16.67,
    "solar": 0.383,
    "mauna": 1.925,
    "temperature": 2.763,
    "gas": 3036,
    "wages": 14.90,
}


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


def tables() -> None:
    """The small panel of real tables with no options, over the best recorded peer on each"""
    if not has_data():
        return
    with tempfile.TemporaryDirectory() as folder:
        run_module("panel", folder)
        results = fit_panel(Path(folder))
    with (DATA / "panels" / "small_tables.csv").open() as file:
        peers = {entry["table"].split("/")[1]: entry for entry in csv.DictReader(file)}
    row("", "RMSE", "CRPS", "coverage", "seconds")
    table = []
    for name, folds in results.items():
        sizes = [fold["rows"] for fold in folds]
        rmse = fmean([fold["rmse"] ** 2 for fold in folds], sizes) ** 0.5
        crps, covered = (
            fmean([fold[key] for fold in folds], sizes) for key in ("crps", "coverage")
        )
        table.append(
            [
                rmse / float(peers[name]["best_peer_rmse"]),
                crps / float(peers[name]["best_peer_crps"]),
                covered,
                sum(fold["seconds"] for fold in folds),
            ]
        )
        row(name, *(f"{one:.3f}" for one in table[-1]))
    rmses, crpses, coverages, seconds = zip(*table, strict=True)
    overall = geometric_mean(rmses), geometric_mean(crpses), fmean(coverages), sum(seconds)
    row("all", *(f"{one:.3f}" for one in overall))


BENCHMARKS = coverage, forecast, tables
