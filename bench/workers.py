"""The measurements that need NumPy, each in a process of its own. Each prints plain numbers."""

import copy
import os
import sys
import time
import timeit
import warnings
from collections.abc import Callable
from functools import partial

import numpy as np
import polars
from numpy.typing import NDArray
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, ConstantKernel, Matern, WhiteKernel
from sklearn.linear_model import BayesianRidge

from bellfit import BayesianLinearRegressor, GPRegressor
from bellfit.sklearn import GaussianProcessRegressor as DropIn
from bench.problems import bellfit_coverage, problems

Array = NDArray[np.float64]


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


def expert_errors(
    train: Array, test: Array, kind: type = GaussianProcessRegressor
) -> tuple[float, Array, Array]:
    """Seconds of the fit, and each test row's error and sd."""
    center, scale = train[:, :-1].mean(axis=0), train[:, :-1].std(axis=0)
    kernel = ConstantKernel() * Matern(np.ones(len(center)), nu=2.5) + WhiteKernel()
    model = kind(kernel, normalize_y=True)
    seconds = best_seconds(lambda: model.fit((train[:, :-1] - center) / scale, train[:, -1]), 1)
    mean, sd = model.predict((test[:, :-1] - center) / scale, return_std=True)
    return seconds, mean - test[:, -1], sd


def sklearn_expert(
    train_path: str, test_path: str, kind: type = GaussianProcessRegressor
) -> list[float]:
    """Seconds of the fit alone, and the test RMSE and log density."""
    train, test = (np.loadtxt(path, delimiter=",", skiprows=1) for path in (train_path, test_path))
    seconds, errors, sd = expert_errors(train, test, kind)
    log_density = np.mean(-0.5 * (errors / sd) ** 2 - np.log(sd * np.sqrt(2 * np.pi)))
    return [seconds, float(np.sqrt(np.mean(errors**2))), float(log_density)]


def drop_in_expert(train_path: str, test_path: str) -> list[float]:
    return sklearn_expert(train_path, test_path, DropIn)


def coverages(count: str, seed: str) -> list[float]:
    """Of 95% intervals: Bellfit's, Bellfit's with --hyper map, and the expert set-up's."""
    results: list[list[float]] = []
    for problem in problems(int(count), int(seed)):
        _, errors, sd = expert_errors(problem.train, problem.test)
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
    kernel = ConstantKernel() * Matern(np.ones(x.shape[1]), nu=2.5) + WhiteKernel()
    kinds = GaussianProcessRegressor, DropIn
    models = [*(kind(kernel, normalize_y=True) for kind in kinds), GPRegressor("matern52")]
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
    sklearn_expert,
    coverages,
    sklearn_linear,
    bellfit_linear,
    bellfit_update,
    one_row,
    drop_in_expert,
    write_table,
    polars_read,
]

if __name__ == "__main__":
    warnings.simplefilter("ignore")
    worker = next(worker for worker in WORKERS if worker.__name__ == sys.argv[1])
    print(*worker(*sys.argv[2:]))
