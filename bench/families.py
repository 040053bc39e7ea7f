"""The benchmarks of targets that are not normal."""

import tempfile
from pathlib import Path
from statistics import fmean, geometric_mean

from bench.measure import IS_QUICK, fit_and_score, has_data, row, run_module
from bench.tables import SMALL, fit_panel


def simulate(folder: str, family: str, inputs: int, length: float, rows: int) -> tuple[Path, Path]:
    """Rows to fit, and 20,000 more to test."""
    paths = Path(folder) / "train.csv", Path(folder) / "test.csv"
    for seed, (path, count) in enumerate(zip(paths, (rows, 20_000), strict=True)):
        run_module("peers.outcomes", "write", family, inputs, length, count, seed + 2, path)
    return paths


def measure(*arguments: object, is_peer: bool = True) -> tuple[float, float]:
    output = run_module("peers.outcomes", *arguments, is_peer=is_peer).output
    seconds, log_density = map(float, output.splitlines()[-1].split())
    return seconds, log_density


def report(label: str, result: tuple[float, float], peer_seconds: float) -> None:
    row(label, f"{result[0]:.3f}", f"{result[1]:.4f}", f"{peer_seconds / result[0]:.1f}")


def outcomes() -> None:
    """Whole fits of 20,000 rows in two dimensions, drawn under a Matern-3/2 of the given length"""
    row("", "seconds", "log density", "times faster")
    for family in "binomial", "poisson":
        for length in 0.2, 0.05:
            with tempfile.TemporaryDirectory() as folder:
                split = simulate(folder, family, 2, length, 20_000)
                peer = measure("boost", *split, family)
                report(f"{family}, {length}, GPBoost", peer, peer[0])
                for kernel in "matern32", "auto":
                    ours = fit_and_score(*split, "--family", family, "--kernel", kernel)
                    result = ours["seconds"], ours["log_density"]
                    report(f"  {kernel}, {ours['solver']}", result, peer[0])


def classifier() -> None:
    """A GP classifier of 1,000 rows"""
    row("", "seconds", "log density", "times faster")
    for inputs, length in (2, 0.3), (5, 1.0):
        with tempfile.TemporaryDirectory() as folder:
            split = simulate(folder, "binomial", inputs, length, 1000)
            peer = measure("gp_classifier", *split, "scikit-learn")
            report(f"{inputs} inputs, scikit-learn", peer, peer[0])
            for kernel in "se", "auto":
                ours = measure("gp_classifier", *split, kernel, is_peer=False)
                report(f"  Bellfit, {kernel}", ours, peer[0])


def logistic() -> None:
    """Logistic regression, a million rows by 50 columns in memory"""
    row("", "seconds", "log density", "times faster")
    solvers = ("lbfgs", "newton-cholesky", "newton-cg")
    peers = {f"scikit-learn, {name}": measure("logistic", name) for name in solvers}
    ours = {
        f"Bellfit, {name}": measure("logistic", name, is_peer=False) for name in ("bayes", "mle")
    }
    for label, result in (peers | ours).items():
        report(label, result, min(seconds for seconds, _ in peers.values()))


def counts() -> None:
    """A series of counts under --family poisson, with a length of a thousandth of its span"""
    row("", "solver", "seconds", "peak MB", "log density")
    for kernel in "matern32", "auto":
        for rows in [10**5, 10**6][: 1 if IS_QUICK else 2]:
            with tempfile.TemporaryDirectory() as folder:
                split = simulate(folder, "poisson", 1, 0.001, rows)
                found = fit_and_score(*split, "--family", "poisson", "--kernel", kernel)
            sizes = (f"{found[key]:.1f}" for key in ("seconds", "megabytes"))
            row(f"{kernel}, {rows:,} rows", found["solver"], *sizes, f"{found['log_density']:.4f}")


def choice() -> None:
    """The small panel, with one member and no warp: --family auto over --family normal"""
    if not has_data():
        return
    with tempfile.TemporaryDirectory() as folder:
        run_module("panel", SMALL, folder)
        alone = "--members", "1", "--warp", "none", "--family"
        chosen, normal = (fit_panel(Path(folder), *alone, one) for one in ("auto", "normal"))
    row("", "RMSE", "CRPS", "seconds", "coverage", "under normal")
    table = []
    for name, folds in chosen.items():
        means = [
            {
                key: fmean(fold[key] for fold in one)
                for key in ("rmse", "crps", "seconds", "coverage")
            }
            for one in (folds, normal[name])
        ]
        ratios = [means[0][key] / means[1][key] for key in ("rmse", "crps", "seconds")]
        table.append([*ratios, *(one["coverage"] for one in means)])
        families = {
            "bound" if fold["floor"] is not None or fold["ceiling"] is not None else fold["family"]
            for fold in folds
        }
        row(
            f"{name}, {'/'.join(sorted(one[:7] for one in families))}",
            *(f"{one:.3f}" for one in table[-1]),
        )
    columns = list(zip(*table, strict=True))
    overall = [*map(geometric_mean, columns[:3]), *map(fmean, columns[3:])]
    row("all", *(f"{one:.3f}" for one in overall))


BENCHMARKS = outcomes, classifier, logistic, counts, choice
