"""A standardised training and test table, as a peer's user would prepare them."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]


@dataclass(frozen=True)
class Split:
    x: Array
    y: Array
    new_x: Array
    new_y: Array
    scale: float

    def measure(
        self, fit: Callable[[], Any], predict: Callable[[Any], tuple[Array, Array]]
    ) -> None:
        """Prints the seconds of each, the RMSE in the target's units, and the coverage of 95%
        intervals. `predict` gives means and variances."""
        start = time.perf_counter()
        model = fit()
        middle = time.perf_counter()
        mean, variance = predict(model)
        seconds = middle - start, time.perf_counter() - middle
        errors = mean - self.new_y
        covered = np.abs(errors) <= 1.959964 * np.sqrt(variance)
        print(*seconds, self.scale * np.sqrt(np.mean(errors**2)), np.mean(covered))


def read_split(train_path: str, test_path: str) -> Split:
    return split_of(
        *(np.loadtxt(one, delimiter=",", skiprows=1) for one in (train_path, test_path))
    )


def split_of(train: Array, test: Array) -> Split:
    center, scale = train.mean(axis=0), train.std(axis=0)
    train, test = (train - center) / scale, (test - center) / scale
    # GPBoost misreads a strided array.
    x, y, new_x, new_y = (
        part.copy() for one in (train, test) for part in (one[:, :-1], one[:, -1])
    )
    return Split(x, y, new_x, new_y, scale[-1])
