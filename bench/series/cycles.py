"""Usage: python -m bench.series.cycles COUNT

Seeks the periods of so many light curves, and counts the cycles that are claimed in as many random
walks and in noise. A period counts as found if its phase slips by under half a turn over the
rows.
"""

import json
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.signal import lombscargle

from bench.measure import BELLFIT, row, run

SHORTEST, LONGEST = 0.3, 30  # days
NIGHTS = 300
FREQUENCIES = np.arange(1 / (2 * LONGEST), 1.2 / SHORTEST, 0.1 / NIGHTS)


def light_curve(seed: int) -> tuple[Any, float]:
    """30 to 150 visits within three hours of midnight, of a skewed wave 1 to 10 times the noise."""
    source = np.random.default_rng(seed)
    nights = np.sort(source.choice(NIGHTS, source.integers(30, 151), replace=False))
    times = nights + source.uniform(-1 / 8, 1 / 8, len(nights))
    period = SHORTEST * (LONGEST / SHORTEST) ** source.random()
    angles = 2 * np.pi * (times / period + source.random())
    wave = np.sin(angles) + source.uniform(0, 0.5) * np.sin(2 * angles + source.uniform(0, 6))
    noise = source.normal(0, 10 ** -source.random(), len(times))
    return pd.DataFrame({"time": times, "y": 12 + 0.3 * (wave + noise)}), period


def random_walk(seed: int) -> Any:
    """30 to 500 days, or months."""
    source = np.random.default_rng(seed)
    count = round(30 * (500 / 30) ** source.random())
    dates = pd.date_range("2001-01-01", periods=count, freq="D" if seed % 2 else "MS")
    return pd.DataFrame({"date": dates, "y": source.normal(size=count).cumsum()})


def claimed_periods(rows: Any, path: Path) -> list[float]:
    rows.to_csv(path, index=False)
    summary = json.loads(run(BELLFIT, "fit", path, "--quiet", "--json").output)
    return [part["period"] for part in summary["components"] if part.get("period")]


def peak_period(rows: Any) -> float:
    power = lombscargle(rows.time, rows.y, 2 * np.pi * FREQUENCIES, floating_mean=True)
    return float(1 / FREQUENCIES[power.argmax()])


def main() -> None:
    count = int(sys.argv[1])
    found, found_by_peak, claimed, claimed_in_noise = 0, 0, 0, 0
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "rows.csv"
        for seed in range(count):
            rows, period = light_curve(seed)
            own, peak = (claimed_periods(rows, path) or [np.inf])[0], peak_period(rows)
            found += abs(1 / own - 1 / period) * NIGHTS < 0.5
            found_by_peak += abs(1 / peak - 1 / period) * NIGHTS < 0.5
            claimed += bool(claimed_periods(random_walk(seed), path))
            noise = np.random.default_rng([seed, 1]).normal(size=len(rows))
            claimed_in_noise += bool(claimed_periods(rows.assign(y=noise), path))
    row("", "of", "Bellfit", "SciPy")
    row("light curves' periods found", str(count), str(found), str(found_by_peak))
    row("random walks given a cycle", str(count), str(claimed))
    row("noise on those nights given one", str(count), str(claimed_in_noise))


if __name__ == "__main__":
    main()
