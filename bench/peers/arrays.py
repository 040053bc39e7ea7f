"""Usage: arrays NAME A B

Measurements on simulated arrays, each in a process of its own. Each prints plain numbers.
"""

import copy
import os
import sys
import time
import timeit
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import polars
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, ConstantKernel, WhiteKernel
from sklearn.linear_model import BayesianRidge

from bellfit import BayesianLinearRegressor, GPRegressor
from bench.peers.expert import expert
from bench.peers.split import Array, split_of
from bench.problems import bellfit_coverage, problems


def best_seconds(work: Callable[[], object], repeats: int) -> float:
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def sklearn_evidence(rows: str, inputs: str) -> list[float]:
    random = np.random.default_rng(1)
    kernel = ConstantKernel(4.0) * RBF(np.full(int(inputs), 2.0)) + WhiteKernel(0.09)
    model = GaussianProcessRegressor(kernel, optimizer=None)
    model.fit(random.normal(size=(int(rows), int(inputs))), random.normal(size=int(rows)))
    return [best_seconds(lambda: model.log_marginal_likelihood(kernel.theta, True, False), 2)]


def prediction_seconds(model: Any, rows: str, points: str, repeats: int) -> list[float]:
    """Of the means, and of the means with sds."""
    x, y, _ = linear_problem(str(int(rows) + int(points)), "8")
    model.fit(x[: int(rows)], y[: int(rows)])
    calls = (partial(model.predict, x[int(rows) :], wants_sd) for wants_sd in (False, True))
    return [best_seconds(call, repeats) for call in calls]


def sklearn_predictions(rows: str, points: str) -> list[float]:
    return prediction_seconds(expert(8, optimizer=None), rows, points, 1)


def bellfit_predictions(rows: str, points: str) -> list[float]:
    return prediction_seconds(GPRegressor("matern52(sd=1, length=1)", noise=1), rows, points, 2)


def coverages(count: str, seed: str) -> list[float]:
    """Of 95% intervals: Bellfit's, Bellfit's with --hyper map, and the expert set-up's."""
    results: list[list[float]] = []
    for problem in problems(int(count), int(seed)):
        split = split_of(problem.train, problem.test)
        mean, sd = expert(split.x.shape[1]).fit(split.x, split.y).predict(split.new_x, True)
        errors = mean - split.new_y
        ours = [bellfit_coverage(problem, *options) for options in ([], ["--hyper", "map"])]
        results.append([*ours, float(np.mean(np.abs(errors) <= 1.959964 * sd))])
    return [float(value) for value in np.mean(results, axis=0)]


def linear_problem(rows: str, columns: str) -> tuple[Array, Array, Array]:
    random = np.random.default_rng(1)
    x = random.normal(size=(int(rows), int(columns)))
    weights = random.normal(size=int(columns))
    return x, x @ weights + random.normal(size=int(rows)), weights


def sklearn_linear(rows: str, columns: str) -> list[float]:
    """Seconds, and the largest error in a weight."""
    x, y, weights = linear_problem(rows, columns)
    model = BayesianRidge()
    return [best_seconds(lambda: model.fit(x, y), 2), float(np.abs(model.coef_ - weights).max())]


def bellfit_linear(rows: str, columns: str) -> list[float]:
    x, y, weights = linear_problem(rows, columns)
    model = BayesianLinearRegressor()
    return [best_seconds(lambda: model.fit(x, y), 5), float(np.abs(model.coef_ - weights).max())]


def bellfit_update(rows: str, columns: str) -> list[float]:
    """Seconds to fit a GP with fixed values, and to add one row to it in memory."""
    x, y, _ = linear_problem(rows, columns)
    model = GPRegressor("se(sd=2, length=2)", noise=1, solver="exact")
    anew = best_seconds(lambda: model.fit(x, y), 3)
    return [anew, best_seconds(lambda: copy.copy(model).partial_fit(x[:1] + 0.1, y[:1]), 3)]


def one_row(rows: str, inputs: str) -> list[float]:
    """Seconds for a prediction with its sd: scikit-learn's, the drop-in's and GPRegressor's."""
    x, y, _ = linear_problem(rows, inputs)
    models = expert(x.shape[1]), expert(x.shape[1], is_drop_in=True), GPRegressor("matern52")
    calls = (partial(model.fit(x, np.sin(y)).predict, x[:1] + 0.1, True) for model in models)
    return [min(timeit.repeat(call, number=1000, repeat=7)) / 1000 for call in calls]


def write_table(path: str, rows: str) -> list[float]:
    """21 columns with 6 decimals. A million rows are made, and repeated to reach the number."""
    x, y, _ = linear_problem(str(10**6), "20")
    table = polars.DataFrame({**{f"x{j + 1}": x[:, j] for j in range(20)}, "y": y})
    with open(path, "wb") as file:
        for i in range(int(rows) // 10**6):
            table.write_csv(file, float_precision=6, include_header=i == 0)
        os.fsync(file.fileno())  # so that writing it back does not fall within a measurement
    return []


def polars_read(path: str, repeats: str) -> list[float]:
    return [best_seconds(lambda: polars.read_csv(path), int(repeats))]


WORKERS: list[Callable[[str, str], list[float]]] = [
    sklearn_evidence,
    sklearn_predictions,
    bellfit_predictions,
    coverages,
    sklearn_linear,
    bellfit_linear,
    bellfit_update,
    one_row,
    write_table,
    polars_read,
]

if __name__ == "__main__":
    worker = next(worker for worker in WORKERS if worker.__name__ == sys.argv[1])
    print(*worker(*sys.argv[2:]))
