"""The benchmark of what the summary claims of pure noise, and of a faint line in it."""

import csv
import json
import math
import random
import tempfile
from pathlib import Path
from statistics import fmean

from bench.measure import BELLFIT, IS_QUICK, row, run

TABLES = 40 if IS_QUICK else 200
FEWEST_ROWS, MOST_ROWS, MOST_INPUTS = 16, 200, 8
FEWEST_ROWS_FOR_A_LINE = 30
STANDARD_ERRORS = 4
RERUNS = 10  # of each row

Column = list[float]


def residual(column: Column, others: list[Column]) -> Column:
    """What least squares on the others leaves of a column, by Gram and Schmidt."""
    if not others:
        return column
    first, *rest = others
    square = math.fsum(x * x for x in first)

    def without_first(one: Column) -> Column:
        slope = math.fsum(x * y for x, y in zip(first, one, strict=True)) / square
        return [y - slope * x for x, y in zip(first, one, strict=True)]

    return residual(without_first(column), [without_first(one) for one in rest])


def write(path: Path, inputs: list[Column], target: Column) -> Path:
    names = [*(f"x{d}" for d in range(len(inputs))), "y"]
    lines = [names, *zip(*inputs, target, strict=True)]
    path.write_text("".join(",".join(map(str, line)) + "\n" for line in lines))
    return path


def write_tables(folder: Path, seed: int) -> tuple[Path, Path, Path | None]:
    """Noise of sd 1, reruns at its settings, and with enough rows that noise plus a line in x0."""
    source = random.Random(seed)
    rows = round(FEWEST_ROWS * (MOST_ROWS / FEWEST_ROWS) ** source.random())
    inputs = [[source.random() for _ in range(rows)] for _ in range(1 + seed % MOST_INPUTS)]
    noise = [source.gauss(0, 1) for _ in range(rows * (1 + RERUNS))]
    slope = STANDARD_ERRORS / math.hypot(*residual(inputs[0], [[1.0] * rows, *inputs[1:]]))
    line = [slope * x + y for x, y in zip(inputs[0], noise, strict=False)]
    return (
        write(folder / "noise.csv", inputs, noise[:rows]),
        write(folder / "reruns.csv", [one * RERUNS for one in inputs], noise[rows:]),
        write(folder / "line.csv", inputs, line) if rows >= FEWEST_ROWS_FOR_A_LINE else None,
    )


def relevant_inputs(table: Path, model: Path) -> set[str]:
    summary = json.loads(run(BELLFIT, "fit", table, "--quiet", "--json", "-o", model).output)
    return set(summary["inputs"]) - set(summary["irrelevant_inputs"])


def coverage(model: Path, table: Path) -> float:
    """From `predict`, since `score` would spend most of its time on the CRPS."""
    lines = csv.DictReader(run(BELLFIT, "predict", model, table, "--quiet").output.splitlines())
    return fmean(float(one["lower"]) <= float(one["y"]) <= float(one["upper"]) for one in lines)


def noise() -> None:
    """Tables of pure noise, 16 to 200 rows by 1 to 8 inputs, with no options"""
    claims, coverages, finds = [], [], []
    with tempfile.TemporaryDirectory() as folder:
        model = Path(folder) / "model.bf"
        for seed in range(TABLES):
            pure, reruns, line = write_tables(Path(folder), seed)
            claims.append(bool(relevant_inputs(pure, model)))
            coverages.append(coverage(model, reruns))
            if line is not None:
                finds.append("x0" in relevant_inputs(line, model))
    row("", "tables", "share", "goal")
    for label, values, goal in (
        ("an effect is claimed", claims, "under 10%"),
        ("reruns are covered", coverages, "93% to 97%"),
        (f"a line of {STANDARD_ERRORS} s.e. is found", finds, "80%"),
    ):
        row(label, str(len(values)), f"{fmean(values):.1%}", goal)


BENCHMARKS = (noise,)
