"""A standardised training and test table, as a peer's user would prepare them."""

from dataclasses import dataclass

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

    def report(self, seconds: float, mean: Array, variance: Array) -> None:
        """Prints the seconds, the RMSE in the target's units, and the coverage of 95% intervals."""
        errors = mean - self.new_y
        covered = np.abs(errors) <= 1.959964 * np.sqrt(variance)
        print(seconds, self.scale * np.sqrt(np.mean(errors**2)), np.mean(covered))


def read_split(train_path: str, test_path: str) -> Split:
    train, test = (np.loadtxt(path, delimiter=",", skiprows=1) for path in (train_path, test_path))
    center, scale = train.mean(axis=0), train.std(axis=0)
    train, test = (train - center) / scale, (test - center) / scale
    return Split(train[:, :-1], train[:, -1], test[:, :-1], test[:, -1], scale[-1])
