"""Functions to minimise, each with its space, its budget of runs and its least value."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

Setting = Mapping[str, Any]


@dataclass(frozen=True)
class Problem:
    function: Callable[[Setting], float]
    bounds: dict[str, Any]  # a tuple is a range, of integers if its ends are; a list has levels
    runs: int
    least: float
    noise: float = 0

    @property
    def integers(self) -> list[str]:
        return [name for name, one in self.bounds.items() if isinstance(one[0], int)]


def box(count: int, low: float, high: float) -> dict[str, Any]:
    return {f"x{j}": (float(low), float(high)) for j in range(count)}


def branin(s: Setting) -> float:
    x, y = s["x0"], s["x1"]
    valley = y - 5.1 / (4 * math.pi**2) * x**2 + 5 / math.pi * x - 6
    return float(valley**2 + 10 * (1 - 1 / (8 * math.pi)) * math.cos(x) + 10)


HARTMANN_DEPTHS = 1, 1.2, 3, 3.2
# For each number of inputs, each well's sharpness and its centre in ten-thousandths.
HARTMANN_WELLS = {
    3: (
        ((3, 10, 30), (3689, 1170, 2673)),
        ((0.1, 10, 35), (4699, 4387, 7470)),
        ((3, 10, 30), (1091, 8732, 5547)),
        ((0.1, 10, 35), (381, 5743, 8828)),
    ),
    6: (
        ((10, 3, 17, 3.5, 1.7, 8), (1312, 1696, 5569, 124, 8283, 5886)),
        ((0.05, 10, 17, 0.1, 8, 14), (2329, 4135, 8307, 3736, 1004, 9991)),
        ((3, 3.5, 1.7, 10, 17, 8), (2348, 1451, 3522, 2883, 3047, 6650)),
        ((17, 8, 0.05, 10, 0.1, 14), (4047, 8828, 8732, 5743, 1091, 381)),
    ),
}


def hartmann(s: Setting) -> float:
    total = 0.0
    for depth, (sharpness, center) in zip(HARTMANN_DEPTHS, HARTMANN_WELLS[len(s)], strict=True):
        distance = sum(sharpness[j] * (s[f"x{j}"] - center[j] / 1e4) ** 2 for j in range(len(s)))
        total -= depth * math.exp(-distance)
    return total


# For each catalyst: its best temperature, its best number of stages, and its least loss.
CATALYSTS = {"A": (0.25, 4, 0.3), "B": (0.7, 9, 0.0), "C": (0.5, 6, 0.6)}


def reactor(s: Setting) -> float:
    """A made-up process with two numbers, an integer and a category."""
    temperature, stages, least = CATALYSTS[s["catalyst"]]
    miss = s["temperature"] - temperature
    loss = 4 * miss**2 + 0.03 * (s["stages"] - stages) ** 2 + (s["flow"] - 0.4 - miss) ** 2
    return float(least + loss + 0.15 * (1 - math.cos(12 * miss)))


def camel(s: Setting) -> float:
    x, y = s["x0"], s["x1"]
    return float((4 - 2.1 * x**2 + x**4 / 3) * x**2 + x * y + (4 * y**2 - 4) * y**2)


def levy(s: Setting) -> float:
    w = [1 + (s[f"x{j}"] - 1) / 4 for j in range(len(s))]
    middle = sum((v - 1) ** 2 * (1 + 10 * math.sin(math.pi * v + 1) ** 2) for v in w[:-1])
    last = (w[-1] - 1) ** 2 * (1 + math.sin(2 * math.pi * w[-1]) ** 2)
    return float(math.sin(math.pi * w[0]) ** 2 + middle + last)


def rosenbrock(s: Setting) -> float:
    x = [s[f"x{j}"] for j in range(len(s))]
    return float(sum(100 * (b - a**2) ** 2 + (1 - a) ** 2 for a, b in pairwise(x)))


def styblinski(s: Setting) -> float:
    return float(sum(x**4 - 16 * x**2 + 5 * x for x in s.values()) / 2)


REACTOR_BOUNDS = {
    "temperature": (0.0, 1.0),
    "flow": (0.0, 1.0),
    "stages": (1, 12),
    "catalyst": list(CATALYSTS),
}

PROBLEMS = {
    "Branin": Problem(branin, {"x0": (-5.0, 10.0), "x1": (0.0, 15.0)}, 30, 5 / (4 * math.pi)),
    "Hartmann-6": Problem(hartmann, box(6, 0, 1), 60, -3.322368),
    "Hartmann-3, noisy": Problem(hartmann, box(3, 0, 1), 40, -3.862780, noise=0.2),
    "integer and category": Problem(reactor, REACTOR_BOUNDS, 40, 0),
}

# No setting of the search was chosen on these.
OTHER_PROBLEMS = {
    "six-hump camel": Problem(camel, {"x0": (-3.0, 3.0), "x1": (-2.0, 2.0)}, 40, -1.0316285),
    "Levy-4": Problem(levy, box(4, -10, 10), 50, 0),
    "Rosenbrock-3": Problem(rosenbrock, box(3, -2, 2), 50, 0),
    "Styblinski-3, noisy": Problem(styblinski, box(3, -5, 5), 50, -39.166166 * 3, noise=5),
}
