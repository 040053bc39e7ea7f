"""Seeded, made-up tables. Each function makes one row from its place, 0 to 1, along the table."""

import csv
import random
from collections.abc import Callable
from datetime import date, timedelta
from math import cos, exp, sin, tau
from pathlib import Path

Row = dict[str, float | str]
RowMaker = Callable[[random.Random, float], Row]

SITES = {"north": 0.0, "south": 1.2, "east": -0.7, "west": 0.4}


def curve(rng: random.Random, place: float) -> Row:
    x = 10 * place
    return {"x": x, "y": sin(x) + 0.3 * x + rng.gauss(0, 0.2)}


def smooth(rng: random.Random, place: float) -> Row:
    """Has no noise."""
    return {"x": 10 * place, "y": sin(10 * place) + place}


def series(rng: random.Random, place: float) -> Row:
    t = 12 * place
    cycle = sin(tau * t) + 0.4 * cos(2 * tau * t)
    return {"t": t, "y": 0.4 * t + cycle + 0.5 * sin(0.7 * t) + rng.gauss(0, 0.15)}


def step(rng: random.Random, place: float) -> Row:
    t = 20 * place
    return {"t": t, "y": (0.1 * t if t < 11 else 3 + sin(2 * t)) + rng.gauss(0, 0.1)}


def dated(rng: random.Random, place: float) -> Row:
    day = int(2000 * place)
    y = 10 + day / 700 + 2 * sin(tau * day / 365.2425) + rng.gauss(0, 0.3)
    return {"day": str(date(2015, 1, 1) + timedelta(day)), "y": y}


def surface(rng: random.Random, place: float) -> Row:
    a, b = 4 * place, rng.uniform(-2, 2)
    return {"a": a, "b": b, "y": sin(2 * a) * cos(b) + 0.5 * b + rng.gauss(0, 0.15)}


def rough(rng: random.Random, place: float) -> Row:
    """Has detail at several scales, and little noise."""
    a, b = 4 * place, rng.uniform(-2, 2)
    y = sum(sin(k * a + k * k) * cos(k * b - k) / k for k in (1, 3, 7, 17))
    return {"a": a, "b": b, "y": y + rng.gauss(0, 0.02)}


def wide(rng: random.Random, place: float) -> Row:
    """Has two inputs, d and e, that do not matter."""
    a, (b, c, d, e) = 3 * place, (rng.gauss(0, 1) for _ in range(4))
    y = 2 + 1.5 * a - b + 0.4 * a * c + rng.gauss(0, 0.3)
    return {"a": a, "b": b, "c": c, "d": d, "e": e, "y": y}


def growth(rng: random.Random, place: float) -> Row:
    x = 1 + 5 * place
    return {"x": x, "y": exp(0.5 * x + 0.3 * sin(2 * x) + rng.gauss(0, 0.15))}


def fan(rng: random.Random, place: float) -> Row:
    """Has noise that grows along x."""
    return {"x": 10 * place, "y": sin(10 * place) + rng.gauss(0, 0.03 + 0.6 * place**2)}


def weighted(rng: random.Random, place: float) -> Row:
    """Has a known noise sd s, a count n and an offset o."""
    x, s, o = 10 * place, rng.uniform(0.05, 0.4), rng.gauss(0, 2)
    y = o + sin(x) + 0.3 * x + rng.gauss(0, s) + rng.gauss(0, 0.1)
    return {"x": x, "s": s, "n": rng.choice((1, 1, 2, 3, 0.5)), "o": o, "y": y}


def repeated(rng: random.Random, place: float) -> Row:
    """Has only 21 distinct inputs."""
    return curve(rng, round(20 * place) / 20)


def grouped(rng: random.Random, place: float) -> Row:
    x, site = 6 * place, rng.choice(list(SITES))
    return {"x": x, "site": site, "y": sin(x) + SITES[site] * (1 + x / 6) + rng.gauss(0, 0.15)}


def messy(rng: random.Random, place: float) -> Row:
    """Has empty cells and outliers, which draw warnings."""
    row = surface(rng, place)
    if rng.random() < 0.04:
        row["y"] = 8.0
    if rng.random() < 0.05:
        row["b"] = ""
    return row


def write_table(path: Path, make_row: RowMaker, count: int) -> None:
    """Writes rows in order of their places. The file's name and the maker's seed them."""
    rng = random.Random(f"{make_row.__name__} {path.name}")
    rows = [make_row(rng, (index + rng.random()) / count) for index in range(count)]
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]), lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)
