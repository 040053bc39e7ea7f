"""The default fit on panels of real tables, beside boosted trees and other peers."""

import csv
import json
import tempfile
from collections import defaultdict
from pathlib import Path
from statistics import fmean, geometric_mean
from typing import Any

from bench.measure import DATA, ROOT, fit_and_score, has_data, row, run_module

SMALL = DATA / "panels" / "small_tables.csv"
LARGE = DATA / "panels" / "large_tables.csv"
LISTS = ROOT / "bench" / "lists"
Folds = list[dict[str, Any]]


def fit_panel(folder: Path, *options: str) -> dict[str, Folds]:
    """The results of each table's folds."""
    results = defaultdict(list)
    for train in sorted(folder.glob("*.train.csv")):
        test = train.with_name(train.name.replace(".train.", ".test."))
        result = fit_and_score(train, test, *options, other_level=0.5)
        results[train.name.rsplit(".", 3)[0]].append(result)
    return results


def fit_peers(folder: Path, peers: tuple[str, ...]) -> dict[str, dict[str, Folds]]:
    """The same, by table and peer."""
    results: dict[str, dict[str, Folds]] = defaultdict(lambda: defaultdict(list))
    for line in run_module("peers.trees", folder, *peers).output.splitlines():
        fold = json.loads(line)
        results[fold["name"]][fold["peer"]].append(fold)
    return results


def pooled(folds: Folds, key: str) -> float:
    power = 2 if key == "rmse" else 1
    mean = fmean([fold[key] ** power for fold in folds], [fold["rows"] for fold in folds])
    return float(mean ** (1 / power))


def best_of(entry: dict[str, str], peers: dict[str, Folds], key: str) -> float:
    """The figure that the list records, or else that of the best peer in this run."""
    recorded = entry.get(f"best_peer_{key}")
    return float(recorded) if recorded else min(pooled(folds, key) for folds in peers.values())


def compare(listed: Path, *peers: str) -> None:
    """The first peer's time is shown."""
    with tempfile.TemporaryDirectory() as folder:
        run_module("panel", listed, folder)
        results = fit_panel(Path(folder))
        others = fit_peers(Path(folder), peers)
    with listed.open() as file:
        entries = {Path(entry["table"]).stem: entry for entry in csv.DictReader(file)}
    row("", "RMSE", "CRPS", "95% cover", "50% cover", "seconds", peers[0], "ms a row")
    table = []
    for name, folds in results.items():
        ratios = [
            pooled(folds, key) / best_of(entries[name], others[name], key)
            for key in ("rmse", "crps")
        ]
        covered = [pooled(folds, key) for key in ("coverage", "other_coverage")]
        seconds = [sum(fold["seconds"] for fold in one) for one in (folds, others[name][peers[0]])]
        scoring = max(1000 * fold["score_seconds"] / fold["rows"] for fold in folds)
        table.append([*ratios, *covered, *seconds, scoring])
        row(name, *(f"{one:.3f}" for one in table[-1]))
    columns = list(zip(*table, strict=True))
    means = *map(geometric_mean, columns[:2]), *map(fmean, columns[2:4])
    row("all", *(f"{one:.3f}" for one in (*means, *map(sum, columns[4:6]), max(columns[6]))))


def tables() -> None:
    """The small panel of real tables with no options, over the best recorded peer on each"""
    if has_data():
        compare(SMALL, "catboost")


def large_tables() -> None:
    """The large panel of real tables with no options, over the best recorded peer on each"""
    if has_data():
        compare(LARGE, "catboost")


def other_tables() -> None:
    """Ten more small tables, over the best of four peers on each"""
    compare(LISTS / "other_small_tables.csv", "catboost", "catboost-own", "forest", "ridge")


def other_large_tables() -> None:
    """Six more large tables, over the better of LightGBM on the target and on its log"""
    compare(LISTS / "other_large_tables.csv", "lightgbm", "lightgbm-log")


BENCHMARKS = tables, large_tables, other_tables, other_large_tables
