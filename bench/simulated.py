"""Seeded tables on which the default fit is timed. Each gives its header, and then its rows."""

import math
import random
from collections.abc import Iterator
from datetime import date, datetime, timedelta

Rows = Iterator[list[object]]

MISSING_SHARE = 0.02  # of the hours, beside a few gaps of days
GAP_HOURS = 72


def hourly(count: int) -> Rows:
    """A daily wave, a weekend step, a random walk, noise and gaps."""
    source, time, level = random.Random(1), datetime(2021, 1, 4), 0.0
    yield ["time", "y"]
    for _ in range(count):
        hours = GAP_HOURS if source.random() < 5 / count else 1 + (source.random() < MISSING_SHARE)
        time += timedelta(hours=hours)
        level += source.gauss(0, 0.05 * math.sqrt(hours))
        wave = 3 * math.sin(math.tau * time.hour / 24) + math.cos(math.tau * time.hour / 12)
        yield [
            time.isoformat(),
            20 + wave - 2 * (time.weekday() >= 5) + level + source.gauss(0, 0.5),
        ]


def daily(count: int) -> Rows:
    """A yearly wave, departures that pass within days, and noise."""
    source, departure = random.Random(2), 0.0
    yield ["date", "y"]
    for day in range(count):
        departure = 0.8 * departure + source.gauss(0, 1)
        wave = 8 * math.sin(math.tau * day / 365.2425)
        yield [date(2010, 1, 1) + timedelta(day), 12 + wave + departure + source.gauss(0, 1)]


def wide(count: int, columns: int = 1000) -> Rows:
    """Two of the columns have an effect, one straight and one curved."""
    source = random.Random(3)
    yield [*(f"x{j + 1}" for j in range(columns)), "y"]
    for _ in range(count):
        x = [round(source.gauss(0, 1), 4) for _ in range(columns)]
        yield [*x, x[10] + math.sin(2 * x[columns // 2]) + source.gauss(0, 0.3)]


def levels(count: int, level_count: int = 2000) -> Rows:
    """A line, and an effect for each level of a category."""
    source = random.Random(4)
    effects = [source.gauss(0, 1) for _ in range(level_count)]
    yield ["x", "site", "y"]
    for k in range(count):
        x, level = source.gauss(0, 1), k % level_count
        yield [x, f"s{level}", 2 * x + effects[level] + source.gauss(0, 0.5)]


def surface(count: int) -> Rows:
    """Three inputs, of which two interact."""
    source = random.Random(5)
    yield ["a", "b", "c", "y"]
    for _ in range(count):
        a, b, c = (source.uniform(0, 3) for _ in range(3))
        yield [a, b, c, math.sin(2 * a) * math.cos(b) + 0.3 * c + source.gauss(0, 0.2)]
