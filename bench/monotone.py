"""The benchmark of monotone fits, against the same fits without the option."""

import csv
import json
import math
import random
import tempfile
from collections.abc import Callable, Iterable, Mapping
from itertools import pairwise
from pathlib import Path
from statistics import NormalDist, fmean
from typing import NamedTuple

from bench.measure import BELLFIT, IS_QUICK, row, run

TABLES = 4 if IS_QUICK else 12  # of each shape at each level of noise
ROWS, POINTS = 30, 501
NOISES = (0.05, 0.15, 0.3)  # of a curve that rises by 1
ROUNDING = 1e-10
OBJECTION = "the rows go against"

Shape = Callable[[float], float]

# The method's constants were chosen on these.
TUNED: dict[str, Shape] = {
    "line": lambda x: x,
    "sigmoid": lambda x: 1 / (1 + math.exp(-14 * (x - 0.5))),
    "saturating": lambda x: 1 - math.exp(-6 * x),
    "step": lambda x: float(x > 0.45),
    "plateau, then a ramp": lambda x: max(0, 2.5 * (x - 0.6)),
    "flat": lambda _: 0,
}
# These were scored only afterwards.
UNTUNED: dict[str, Shape] = {
    "root": math.sqrt,
    "exponential": lambda x: math.expm1(4 * x) / math.expm1(4),
    "plateau in the middle": lambda x: 0.5 + 4 * (x - 0.5) ** 3,
    "wavy rise": lambda x: x + math.sin(4 * math.pi * x) / (4 * math.pi),
    "two steps": lambda x: (float(x > 0.3) + float(x > 0.7)) / 2,
    "ramp between plateaus": lambda x: min(1, max(0, 4 * (x - 0.3))),
}
CONTRARY: dict[str, Shape] = {
    "falling line": lambda x: -x,
    "hump": lambda x: 4 * x * (1 - x),
    "rise with a dip": lambda x: x - math.exp(-(((x - 0.6) / 0.12) ** 2)),
}


class Scores(NamedTuple):
    falls: bool
    squared_error: float
    coverage: float  # of new observations
    function_coverage: float
    objects: bool


def write_tables(folder: Path, shape: Shape, noise: float, seed: str) -> None:
    """Noisy rows at random places, and an even grid over their range."""
    source = random.Random(seed)
    xs = sorted(source.random() for _ in range(ROWS))
    rows = "".join(f"{x},{shape(x) + source.gauss(0, noise)}\n" for x in xs)
    grid = "".join(f"{xs[0] + (xs[-1] - xs[0]) * k / (POINTS - 1)}\n" for k in range(POINTS))
    (folder / "rows.csv").write_text("x,y\n" + rows)
    (folder / "grid.csv").write_text("x\n" + grid)


def score(folder: Path, shape: Shape, noise: float, *options: str) -> Scores:
    model = folder / "model.bf"
    fit = run(BELLFIT, "fit", folder / "rows.csv", *options, "--quiet", "--json", "-o", model)
    lines = run(BELLFIT, "predict", model, folder / "grid.csv", "--quiet").output.splitlines()
    points = [{key: float(cell) for key, cell in one.items()} for one in csv.DictReader(lines)]
    truths = [(one, NormalDist(shape(one["x"]), noise)) for one in points]
    return Scores(
        any(b["mean"] < a["mean"] - ROUNDING for a, b in pairwise(points)),
        fmean((one["mean"] - truth.mean) ** 2 for one, truth in truths),
        fmean(truth.cdf(one["upper"]) - truth.cdf(one["lower"]) for one, truth in truths),
        fmean(one["latent_lower"] <= truth.mean <= one["latent_upper"] for one, truth in truths),
        any(OBJECTION in warning for warning in json.loads(fit.output)["warnings"]),
    )


def compare(name: str, shape: Shape, noise: float, index: int) -> tuple[Scores, Scores]:
    with tempfile.TemporaryDirectory() as path:
        folder = Path(path)
        write_tables(folder, shape, noise, f"{name} {noise} {index}")
        return score(folder, shape, noise, "--increasing", "x"), score(folder, shape, noise)


def report(label: str, pairs: Iterable[tuple[Scores, Scores]]) -> None:
    """Each figure is of the monotone fit, and in brackets of the free one."""
    held, free = zip(*pairs, strict=True)

    def shares(field: str) -> str:
        own, other = (fmean(getattr(one, field) for one in fits) for fits in (held, free))
        return f"{own:.1%} ({other:.1%})"

    ratios = [a.squared_error / b.squared_error for a, b in zip(held, free, strict=True)]
    row(
        label,
        shares("falls"),
        f"{math.exp(fmean(map(math.log, ratios)) / 2):.3f}",
        shares("coverage"),
        shares("function_coverage"),
        f"{fmean(one.objects for one in held):.1%}",
    )


def run_shapes(shapes: Mapping[str, Shape]) -> None:
    results = {
        (name, noise, index): compare(name, shape, noise, index)
        for name, shape in shapes.items()
        for noise in NOISES
        for index in range(TABLES)
    }
    row("", "falls", "RMSE ratio", "new rows in", "function in", "objects")
    for name in shapes:
        report(name, (pair for key, pair in results.items() if key[0] == name))
    for noise in NOISES:
        report(f"noise {noise}", (pair for key, pair in results.items() if key[1] == noise))
    report("all", results.values())


def monotone() -> None:
    """Rising curves of 30 rows under --increasing, and in brackets without it"""
    run_shapes(TUNED | UNTUNED)


def not_monotone() -> None:
    """Curves of 30 rows that fall somewhere, under --increasing"""
    run_shapes(CONTRARY)


BENCHMARKS = (monotone, not_monotone)
