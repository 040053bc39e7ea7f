"""Usage: python -m bench.fields KIND ROWS SEED PATH

Writes noisy rows of a simulated function. A function is the same whatever the rows and the seed.
"""

import sys

import numpy as np
import polars
from numpy.typing import NDArray

Array = NDArray[np.float64]


def waves(x: Array, count: int, slowest: float, fastest: float) -> Array:
    """A sum of plane waves of variance 1, whose sizes fall as they get faster."""
    random = np.random.default_rng(1)
    frequencies = np.geomspace(slowest, fastest, count)
    total = np.zeros(len(x))
    for frequency in frequencies:
        direction = random.normal(size=x.shape[1])
        angle = 2 * np.pi * frequency * (x @ direction) / np.linalg.norm(direction)
        total += np.sin(angle + random.uniform(0, 2 * np.pi)) / np.sqrt(frequency)
    return np.asarray(total / np.sqrt(np.sum(0.5 / frequencies)))


def wander(x: Array) -> Array:
    """A random walk that is pulled back to 0, with a million steps and a memory of a thousand."""
    random = np.random.default_rng(1)
    response = np.exp(-np.arange(10**6) / 1000) * np.sqrt(2 / 1000)
    walk = np.fft.irfft(np.fft.rfft(random.normal(size=10**6)) * np.fft.rfft(response))
    return np.asarray(np.interp(x[:, 0], np.linspace(0, 1, 10**6), walk))


def signal(kind: str, x: Array) -> Array:
    if kind == "walk":
        return wander(x)
    if kind == "seasonal":
        return np.asarray(wander(x) + np.exp(np.sin(2 * np.pi * 400 * x[:, 0])))
    return waves(x, 12, 0.5, 3) if kind == "smooth" else waves(x, 60, 1, 300)


def main(kind: str, rows: str, seed: str, path: str) -> None:
    random = np.random.default_rng(int(seed))
    x = random.uniform(size=(int(rows), 1 if kind in ("walk", "seasonal") else 2))
    y = signal(kind, x) + 0.3 * random.normal(size=len(x))
    columns = {**{f"x{j + 1}": x[:, j] for j in range(x.shape[1])}, "y": y}
    polars.DataFrame(columns).write_csv(path, float_precision=10)


main(*sys.argv[1:])
