"""Small regression problems of many kinds, for measuring how often intervals cover."""

import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from bench.measure import fit_and_score

Array = NDArray[np.float64]
NEW_ROWS = 50


@dataclass(frozen=True)
class Problem:
    kind: str
    train: Array  # the inputs, and then the target
    test: Array


def process(x: Array, random: np.random.Generator, power: float) -> Array:
    distances = np.linalg.norm(x[:, None] - x, axis=2) / random.uniform(0.15, 0.8)
    covariance = np.exp(-(distances**power) / power) + 1e-8 * np.eye(len(x))
    return np.asarray(np.linalg.cholesky(covariance) @ random.normal(size=len(x)))


SHAPES: dict[str, Callable[[Array, np.random.Generator], Array]] = {
    "nothing": lambda x, r: np.zeros(len(x)),
    "plane": lambda x, r: x @ r.normal(size=x.shape[1]),
    "bowl": lambda x, r: ((x - r.uniform(size=x.shape[1])) ** 2).sum(axis=1),
    "wave": lambda x, r: np.sin(r.uniform(3, 18) * x[:, 0] + r.uniform(0, 6)),
    "growth": lambda x, r: np.exp(r.uniform(1, 4) * x.mean(axis=1)),
    "peak": lambda x, r: np.exp(-(((x[:, 0] - r.uniform(0.2, 0.8)) / r.uniform(0.08, 0.3)) ** 2)),
    "step": lambda x, r: np.tanh((x[:, 0] - r.uniform(0.3, 0.7)) / r.uniform(0.01, 0.2)),
    "kink": lambda x, r: np.abs(x[:, 0] - r.uniform(0.3, 0.7)) + x[:, -1] * x[:, 0],
    "smooth process": lambda x, r: process(x, r, 2),
    "rough process": lambda x, r: process(x, r, 1),
}


def problems(count: int, seed: int) -> Iterator[Problem]:
    """8 to 30 rows of 1 to 3 inputs in any units, with a noise of 3% to 100% of the signal."""
    random = np.random.default_rng(seed)
    for i in range(count):
        kind = list(SHAPES)[i % len(SHAPES)]
        rows, inputs = random.integers(8, 31), random.choice([1, 1, 2, 3])
        x = random.uniform(size=(rows + NEW_ROWS, inputs))
        signal = SHAPES[kind](x, random)
        noise = (signal.std() or 1) * 10 ** random.uniform(-1.5, 0)
        table = np.column_stack([x, signal + noise * random.normal(size=len(x))])
        table = (table + random.normal(size=inputs + 1)) * 10 ** random.uniform(-2, 3, inputs + 1)
        yield Problem(kind, table[:rows], table[rows:])


def bellfit_coverage(problem: Problem, *options: str) -> float:
    header = ",".join([*(f"x{j}" for j in range(problem.train.shape[1] - 1)), "y"])
    with tempfile.TemporaryDirectory() as folder:
        train, test = Path(folder) / "train.csv", Path(folder) / "test.csv"
        for path, rows in (train, problem.train), (test, problem.test):
            np.savetxt(path, rows, delimiter=",", header=header, comments="")
        return float(fit_and_score(train, test, *options)["coverage"])
