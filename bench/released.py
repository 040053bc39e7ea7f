"""The default fit beside that of release 0.1, on the tables that suited it."""

import math
import random
import tempfile
from pathlib import Path
from statistics import fmean

from bench.baseline.builds import CACHE, FIRST_RELEASE, build_commit
from bench.measure import BELLFIT, IS_QUICK, fit_and_score, has_data, row, split_of

Split = tuple[Path, Path]
SPLITS = {"yacht": 5, "concrete": 5, "wine": 5, "power": 1, "protein": 1, "kin40k": 1}
BOREHOLE_RANGES = {
    "well_radius": (0.05, 0.15),
    "reach": (100, 50_000),
    "upper_flow": (63_070, 115_600),
    "upper_head": (990, 1110),
    "lower_flow": (63.1, 116),
    "lower_head": (700, 820),
    "length": (1120, 1680),
    "conductivity": (9855, 12_045),
}


def borehole(x: dict[str, float]) -> float:
    """The flow of water through a well (Harper and Gupta, 1983)."""
    ratio = math.log(x["reach"] / x["well_radius"])
    friction = 2 * x["length"] / (ratio * x["well_radius"] ** 2 * x["conductivity"])
    resistance = ratio * (1 / x["upper_flow"] + friction + 1 / x["lower_flow"])
    return 2 * math.pi * (x["upper_head"] - x["lower_head"]) / resistance


def write_borehole(path: Path, rows: int, seed: int) -> Path:
    draws = random.Random(seed)
    lines = [",".join([*BOREHOLE_RANGES, "y"])]
    for _ in range(rows):
        point = {name: draws.uniform(*ends) for name, ends in BOREHOLE_RANGES.items()}
        lines.append(",".join(map(str, [*point.values(), borehole(point)])))
    path.write_text("\n".join(lines) + "\n")
    return path


def compare(name: str, splits: list[Split], old: Path) -> None:
    runs = [[fit_and_score(*split, tool=tool) for split in splits] for tool in (BELLFIT, old)]
    new, before = (
        {key: fmean(one[key] for one in run) for key in ("rmse", "crps", "seconds", "coverage")}
        for run in runs
    )
    ratios = (f"{new[key] / before[key]:.3f}" for key in ("rmse", "crps", "seconds"))
    row(name, *ratios, f"{new['coverage']:.1%}", f"{before['coverage']:.1%}")


def released() -> None:
    """Test errors and times with no options, over those of release 0.1"""
    old = build_commit(FIRST_RELEASE, CACHE)
    row("", "RMSE", "CRPS", "seconds", "coverage", "in 0.1")
    with tempfile.TemporaryDirectory() as folder:
        test = write_borehole(Path(folder) / "test.csv", 1000, 0)
        for rows in 40, 160:
            trains = [write_borehole(Path(folder) / f"{k}.csv", rows, k) for k in range(1, 6)]
            compare(f"borehole, {rows} rows", [(train, test) for train in trains], old)
    for name, count in list(SPLITS.items())[: 3 if IS_QUICK else None] if has_data() else ():
        compare(name, [split_of(name, index) for index in range(count)], old)


BENCHMARKS = (released,)
