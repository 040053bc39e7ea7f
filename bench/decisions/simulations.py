"""Usage: simulations calibration|sobol COUNT

Checks `invert` and `sensitivity` against truths that are known, and prints the figures as JSON.
"""

import json
import math
import sys
import time
from collections.abc import Callable
from statistics import fmean, median
from typing import Any

import numpy as np
from numpy.typing import NDArray

import bellfit

Array = NDArray[np.float64]

# From 0 to 10, each rises by about 1.
CURVES: list[Callable[[Array], Array]] = [
    lambda x: 1.6 * x / (6 + x),
    lambda x: 1.2 * (1 - np.exp(-x / 5)),
    lambda x: 0.05 * x + 0.005 * x**2,
    lambda x: 1.2 / (1 + np.exp(-(x - 5) / 2)),
    lambda x: np.log1p(x) / 2.4,
]
FEWEST_STANDARDS, MOST_STANDARDS = 6, 12  # each measured twice
LEAST_NOISE, MOST_NOISE = 0.005, 0.03


def calibration(seed: int) -> dict[str, float]:
    random, curve = np.random.default_rng(seed), CURVES[seed % len(CURVES)]
    x = np.repeat(np.linspace(0, 10, random.integers(FEWEST_STANDARDS, MOST_STANDARDS + 1)), 2)
    noise, unknown = random.uniform(LEAST_NOISE, MOST_NOISE), random.uniform(1, 9, size=1)
    model = bellfit.GPRegressor().fit({"x": x}, random.normal(curve(x), noise))
    found = model.invert(random.normal(curve(unknown), noise))
    lower, upper = float(found["lower"][0]), float(found["upper"][0])
    return {
        "covers": not (unknown[0] < lower or unknown[0] > upper),
        "is_unbounded": math.isnan(lower + upper),
    }


def ishigami(X: Array) -> Array:
    values: Array = np.sin(X[:, 0]) * (1 + 0.1 * X[:, 2] ** 4) + 7 * np.sin(X[:, 1]) ** 2
    return values


def ishigami_indices() -> Array:
    """The first-order indices, and then the total ones."""
    first, second = (1 + 0.1 * np.pi**4 / 5) ** 2 / 2, 49 / 8
    both = 0.01 * np.pi**8 * (1 / 18 - 1 / 50)
    shares: Array = np.array([first, second, 0, first + both, second, both])
    return shares / float(first + second + both)


def sobol(seed: int) -> dict[str, float]:
    X = np.random.default_rng(seed).uniform(-np.pi, np.pi, (200, 3))
    start = time.perf_counter()
    model = bellfit.GPRegressor().fit(X, ishigami(X))
    fitted = time.perf_counter()
    inputs = model.sensitivity({f"x{j}": f"uniform({-np.pi}, {np.pi})" for j in (1, 2, 3)})[
        "inputs"
    ]
    end, truth = time.perf_counter(), ishigami_indices()
    found, lower, upper = (
        np.array([one[kind + ending] for kind in ("first_order", "total") for one in inputs])
        for ending in ("", "_lower", "_upper")
    )
    return {
        "error": float(np.abs(found - truth).max()),
        "covers": float(np.mean((lower <= truth) & (truth <= upper))),
        "width": float(np.mean(upper - lower)),
        "fit_seconds": fitted - start,
        "seconds": end - fitted,
    }


def main(name: str, count: str) -> None:
    found = [{"calibration": calibration, "sobol": sobol}[name](seed) for seed in range(int(count))]
    columns = {key: [one[key] for one in found] for key in found[0]}
    ways: dict[str, Callable[[list[float]], Any]] = {"mean": fmean, "median": median, "most": max}
    print(json.dumps({way: {k: f(v) for k, v in columns.items()} for way, f in ways.items()}))


main(*sys.argv[1:])
