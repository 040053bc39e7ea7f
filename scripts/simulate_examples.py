"""Usage: simulate_examples.py FOLDER

Writes the simulated tables that the guides use. They are kept in examples/.
"""

import csv
import math
import sys
from collections.abc import Callable, Iterator
from datetime import date, timedelta
from pathlib import Path
from random import Random

Rows = Iterator[dict[str, object]]


def logistic(x: float) -> float:
    return 1 / (1 + math.exp(-x))


def poisson(random: Random, mean: float) -> int:
    """Counts the arrivals of a process of rate 1 before the time `mean`."""
    count, time = 0, random.expovariate(1)
    while time < mean:
        count, time = count + 1, time + random.expovariate(1)
    return count


def sales(random: Random) -> Rows:
    """Six years of months: growth, a wandering level, a yearly cycle and a December peak."""
    level = 6.0
    for step in range(72):
        year, month = divmod(step, 12)
        level += random.gauss(0.006, 0.012)
        season = 0.12 * math.sin(2 * math.pi * (month - 3) / 12) + 0.2 * (month == 11)
        units = math.exp(level + season + random.gauss(0, 0.025))
        yield {"month": f"{2019 + year}-{month + 1:02}", "sales": round(units)}


def shops(random: Random) -> Rows:
    """Ten weeks of days in three shops, each with its own size and its own weekend."""
    for shop, size, weekend in ("harbour", 120, 0.5), ("market", 200, 0.2), ("station", 310, -0.4):
        level = math.log(size)
        for step in range(70):
            day = date(2024, 3, 4) + timedelta(step)
            level += random.gauss(0, 0.01)
            units = math.exp(level + weekend * (day.weekday() > 4) + random.gauss(0, 0.05))
            yield {"shop": shop, "date": day, "sales": round(units)}


def flats(random: Random) -> Rows:
    """Rent follows the area, the age and the district. The floor and the heating do nothing."""
    for number in range(150):
        area, age = random.randint(25, 130), random.randint(0, 80)
        district, premium = random.choice([("centre", 250), ("north", 0), ("river", 120)])
        rent = 200 + 8 * area + premium + 300 * math.exp(-age / 15) + random.gauss(0, 50)
        yield {
            "id": 1001 + number,
            "area": area,
            "age": "" if random.random() < 0.1 else age,
            "floor": random.randint(0, 6),
            "district": district,
            "heating": "NA" if random.random() < 0.05 else random.choice(["gas", "electric"]),
            "rent": round(rent),
        }


def standards(random: Random) -> Rows:
    """Three readings of each of eight standards, from a detector that saturates."""
    for conc in 0, 1, 2, 4, 6, 10, 15, 20:
        for _ in range(3):
            signal = 0.05 + 2.4 * conc / (9 + conc) + random.gauss(0, 0.02)
            yield {"conc": conc, "signal": round(signal, 3)}


def seedlings(random: Random) -> Rows:
    """Sixteen plants, each with its own start and growth. Feeding adds 0.8 cm a week."""
    for plant in range(16):
        fed = plant % 2
        start, growth = random.gauss(10, 1.5), random.gauss(2 + 0.8 * fed, 0.35)
        for week in range(6):
            yield {
                "plant": f"P{plant + 1:02}",
                "feed": "fed" if fed else "control",
                "week": week,
                "height": round(start + growth * week + random.gauss(0, 0.5), 1),
            }


def faults(random: Random) -> Rows:
    """Poisson counts, at a rate that grows by 3% for each unit of load."""
    for _ in range(80):
        load, days = random.randint(30, 100), random.randint(10, 60)
        count = poisson(random, days * 0.02 * math.exp(0.03 * load))
        yield {"load": load, "days": days, "faults": count}


def seeds(random: Random) -> Rows:
    """Whether each seed sprouted, which is likeliest at 22 degrees."""
    for _ in range(200):
        temp = round(random.uniform(5, 38), 1)
        sprouted = random.random() < logistic(2 - ((temp - 22) / 7) ** 2)
        yield {"temp": temp, "sprouted": "yes" if sprouted else "no"}


def beam(random: Random) -> Rows:
    """The deflection in mm of a steel cantilever, F L^3 / (3 E I), on a Latin hypercube."""
    runs = 40
    ranges = {"load": (500, 1500), "length": (900, 1100), "width": (38, 42), "depth": (50, 70)}
    columns = {
        name: [
            round(low + (high - low) * k / (runs - 1), 1) for k in random.sample(range(runs), runs)
        ]
        for name, (low, high) in ranges.items()
    }
    for load, length, width, depth in zip(*columns.values(), strict=True):
        deflection = load * length**3 / (3 * 210_000 * width * depth**3 / 12)
        inputs = {"load": load, "length": length, "width": width, "depth": depth}
        yield {**inputs, "deflection": round(deflection, 5)}


def soil(random: Random) -> Rows:
    """Soil pH in a field, with a sour patch and a limed one. One corner has no samples."""
    for _ in range(130):
        east, north = random.randint(0, 600), random.randint(0, 400)
        sour = math.exp(-((math.dist((east, north), (170, 260)) / 110) ** 2))
        limed = math.exp(-((math.dist((east, north), (430, 100)) / 130) ** 2))
        ph = 6.4 - 1.1 * sour + 0.8 * limed + random.gauss(0, 0.1)
        if east < 420 or north < 250:
            yield {"east": east, "north": north, "ph": round(ph, 2)}


def sensor(random: Random) -> Rows:
    """A pressure sensor whose voltage is slightly curved, and drifts with the temperature."""
    for temp in 0, 20, 40, 60:
        for step in range(9):
            volts = 0.5 + step / 2 + random.gauss(0, 0.05)
            pressure = 50 * volts + 3 * volts**2 - 0.08 * volts * temp + random.gauss(0, 0.4)
            yield {"volts": round(volts, 3), "temp": temp, "pressure": round(pressure, 1)}


TABLES: list[Callable[[Random], Rows]] = [
    sales,
    shops,
    flats,
    standards,
    seedlings,
    faults,
    seeds,
    beam,
    soil,
    sensor,
]


def main(folder: Path) -> None:
    for table in TABLES:
        rows = list(table(Random(1)))
        with (folder / f"{table.__name__}.csv").open("w", newline="") as file:
            writer = csv.DictWriter(file, list(rows[0]), lineterminator="\n")
            writer.writeheader()
            writer.writerows(rows)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
