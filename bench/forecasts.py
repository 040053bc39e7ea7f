"""The benchmarks of series. Their parts that need NumPy or a peer run as programs of their own."""

import math
import random
import tempfile
from pathlib import Path

from bench.measure import BELLFIT, IS_QUICK, row, run, run_module

MONTHS = 72


def competition() -> None:
    """M3's even-numbered series, which set no default, beside AutoETS and AutoTheta"""
    print(run_module("series.competition", "even").output, end="")


def competition_development() -> None:
    """M3's odd-numbered series, on which the defaults were set, beside the same peers"""
    print(run_module("series.competition", "odd").output, end="")


def rolling() -> None:
    """Real daily and hourly series on rolling origins: CRPS over the naive forecast's and MSTL's"""
    print(run_module("series.rolling").output, end="")


def cycles() -> None:
    """Periods of simulated light curves beside SciPy's Lomb-Scargle peak, and of random walks"""
    print(run_module("series.cycles", 40 if IS_QUICK else 200).output, end="")


def write_monthly_series(path: Path, count: int) -> Path:
    """Each has a level that wanders, a yearly wave and noise."""
    source = random.Random(count)
    with path.open("w") as file:
        file.write("id,date,y\n")
        for series in range(count):
            level, size, phase = 100.0, source.uniform(0, 10), source.uniform(0, 12)
            for month in range(MONTHS):
                level += source.gauss(0.2, 1)
                value = level + size * math.sin(math.tau * (month + phase) / 12)
                date = f"{2015 + month // 12}-{month % 12 + 1:02}-01"
                file.write(f"s{series},{date},{value + source.gauss(0, 2):.2f}\n")
    return path


def many_series() -> None:
    """Series of 72 months under --by"""
    row("", "seconds", "ms a series", "MB", "file, MB", "--ahead 12")
    with tempfile.TemporaryDirectory() as folder:
        model = Path(folder) / "model.bf"
        for count in (100, 1000) if IS_QUICK else (1000, 10000):
            data = write_monthly_series(Path(folder) / "series.csv", count)
            fit = run(BELLFIT, "fit", data, "--by", "id", "--quiet", "-o", model)
            forecast = run(BELLFIT, "predict", model, "--ahead", 12, "--quiet")
            megabytes = max(fit.megabytes, forecast.megabytes), model.stat().st_size / 1e6
            figures = fit.seconds, 1000 * fit.seconds / count, *megabytes, forecast.seconds
            row(f"{count:,} series", *(f"{one:.1f}" for one in figures))


BENCHMARKS = competition, competition_development, rolling, cycles, many_series
