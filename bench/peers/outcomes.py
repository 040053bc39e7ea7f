"""Usage: outcomes NAME ARGUMENTS...

Makes and fits simulated yes-or-no and count rows, each in a process of its own. A fit prints its
seconds, and its mean log density on new rows.
"""

import sys
import time
from collections.abc import Callable
from typing import Any

import numpy as np
import polars
from scipy.special import expit, logsumexp
from scipy.stats import bernoulli, poisson
from sklearn.gaussian_process import GaussianProcessClassifier
from sklearn.gaussian_process.kernels import RBF, ConstantKernel
from sklearn.linear_model import LogisticRegression

import bellfit
from bench.peers.split import Array

FEATURES = 1000


def matern_field(x: Array, length: float) -> Array:
    """One draw of variance 1 under a Matern-3/2, whose spectrum is a t with 3 degrees."""
    random = np.random.default_rng(1)
    total = np.zeros(len(x))
    for _ in range(FEATURES):
        frequency = random.normal(size=x.shape[1]) / np.sqrt(random.chisquare(3) / 3) / length
        total += np.cos(x @ frequency + random.uniform(0, 2 * np.pi))
    return np.asarray(total * np.sqrt(2 / FEATURES))


def write(family: str, inputs: str, length: str, rows: str, seed: str, path: str) -> list[float]:
    """The function is the same whatever the rows and the seed."""
    random = np.random.default_rng(int(seed))
    x = random.uniform(size=(int(rows), int(inputs)))
    f = matern_field(x, float(length))
    y = random.binomial(1, expit(2 * f)) if family == "binomial" else random.poisson(np.exp(f))
    columns = {**{f"x{j + 1}": x[:, j] for j in range(x.shape[1])}, "y": y}
    polars.DataFrame(columns).write_csv(path, float_precision=10)
    return []


def read(path: str) -> tuple[Array, Array]:
    table = np.loadtxt(path, delimiter=",", skiprows=1)
    return table[:, :-1].copy(), table[:, -1].copy()  # GPBoost misreads a strided array


def boost(train: str, test: str, family: str) -> list[float]:
    """By Vecchia with its own defaults, which solve by preconditioned conjugate gradients."""
    import gpboost

    (x, y), (new_x, new_y) = read(train), read(test)
    start = time.perf_counter()
    model = gpboost.GPModel(
        gp_coords=x,
        likelihood="bernoulli_logit" if family == "binomial" else "poisson",
        cov_function="matern",
        cov_fct_shape=1.5,
        gp_approx="vecchia",
    )
    model.fit(y=y, X=np.ones((len(y), 1)))
    seconds = time.perf_counter() - start
    ones = np.ones((len(new_y), 1))
    found = model.predict(
        gp_coords_pred=new_x, X_pred=ones, predict_var=True, predict_response=False
    )
    z, weights = np.polynomial.hermite_e.hermegauss(60)
    f = found["mu"][:, None] + np.sqrt(found["var"])[:, None] * z
    given = bernoulli(expit(f)) if family == "binomial" else poisson(np.exp(f))
    densities = logsumexp(given.logpmf(new_y[:, None]), b=weights / weights.sum(), axis=1)
    return [seconds, float(densities.mean())]


def classify(
    model: Any, rows: tuple[Array, Array], new: tuple[Array, Array], runs: int
) -> list[float]:
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        model.fit(*rows)
        times.append(time.perf_counter() - start)
    given = model.predict_proba(new[0])[np.arange(len(new[1])), new[1].astype(int)]
    return [min(times), float(np.log(given).mean())]


def gp_classifier(train: str, test: str, name: str) -> list[float]:
    """scikit-learn's, or Bellfit's with the kernel of that name. Both learn a length per input."""
    rows = read(train)
    if name != "scikit-learn":
        return classify(bellfit.GPClassifier(name), rows, read(test), 5)
    kernel = ConstantKernel() * RBF(rows[0].std(axis=0))
    return classify(GaussianProcessClassifier(kernel), rows, read(test), 2)


def logistic(name: str) -> list[float]:
    """A million rows by 50, by one of scikit-learn's solvers or one of Bellfit's estimates."""
    random = np.random.default_rng(1)
    x = random.normal(size=(1_100_000, 50))
    y = random.binomial(1, expit(x @ random.normal(scale=0.3, size=50))).astype(float)
    is_ours = name in ("bayes", "mle")
    model = (
        bellfit.BayesianLinearClassifier(estimate=name)
        if is_ours
        else LogisticRegression(solver=name)
    )
    return classify(model, (x[: 10**6], y[: 10**6]), (x[10**6 :], y[10**6 :]), 3)


WORKERS: list[Callable[..., list[float]]] = [write, boost, gp_classifier, logistic]

if __name__ == "__main__":
    worker = next(worker for worker in WORKERS if worker.__name__ == sys.argv[1])
    print(*worker(*sys.argv[2:]))
