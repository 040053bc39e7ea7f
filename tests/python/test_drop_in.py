"""bellfit.sklearn against scikit-learn itself, and under its tests."""

import pickle
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from helpers import ROOT, assert_close
from sklearn import gaussian_process
from sklearn.gaussian_process.kernels import (
    RBF,
    DotProduct,
    ExpSineSquared,
    Matern,
    PairwiseKernel,
    RationalQuadratic,
    WhiteKernel,
)
from sklearn.gaussian_process.kernels import ConstantKernel as C
from sklearn.utils.estimator_checks import parametrize_with_checks

from bellfit.sklearn import GaussianProcessRegressor

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")

KERNELS = [
    None,
    2 * RBF([0.5, 2]) + WhiteKernel(0.1),
    Matern(0.7, nu=0.5) + C(3, "fixed") * Matern([1, 2], "fixed", nu=1.5),
    Matern(nu=2.5) * Matern(3, nu=np.inf) * 2 + 0.5,
    RationalQuadratic(0.7, 2.5) * DotProduct(0.3) + WhiteKernel(0.2, "fixed"),
    0.1 * DotProduct(2) ** 2 + WhiteKernel(0.1) + WhiteKernel(0.2),
    C(2) * (C(0.5) * RBF(0.8) + WhiteKernel(0.1)) ** 2,
    WhiteKernel(0.5),
    3 * RBF(4) * ExpSineSquared(1.3, 2.1) + ExpSineSquared(0.7, 1, periodicity_bounds="fixed"),
]


def pair(x, y, *arguments, **options):
    kinds = GaussianProcessRegressor, gaussian_process.GaussianProcessRegressor
    return [kind(*arguments, **options).fit(x, y) for kind in kinds]


@pytest.mark.parametrize("is_rich", [False, True])
@pytest.mark.parametrize("kernel", KERNELS, ids=range(len(KERNELS)))
def test_equal_values_give_equal_results(curve, random, kernel, is_rich):
    width = 1 if "ExpSine" in str(kernel) else 2
    x, z = np.r_[curve.x, curve.x[:2]][:, :width], curve.z[:, :width]
    y = np.r_[curve.y, curve.y[0], 0]
    options = {"alpha": 0.05}
    if is_rich:
        y, options = (
            np.c_[y, 50 - 9 * y**2],
            {"alpha": random.uniform(0.01, 1, 42), "normalize_y": True},
        )
    ours, theirs = pair(x, y, kernel, optimizer=None, **options)
    ours = pickle.loads(pickle.dumps(ours))
    theta = theirs.kernel_.theta + 0.3
    for ask in (
        lambda model: [model.predict(z), model.log_marginal_likelihood_value_],
        lambda model: [*model.predict(z, return_std=True), *model.predict(z[:1], True)],
        lambda model: model.predict(z, return_cov=True),
        lambda model: model.log_marginal_likelihood(theta, eval_gradient=True),
        lambda model: [model.L_, model.alpha_, model.y_train_, model.score(x, y)],
    ):
        for found, expected in zip(ask(ours), ask(theirs), strict=True):
            assert np.shape(found) == np.shape(expected)
            np.testing.assert_allclose(found, expected, rtol=1e-8, atol=1e-11)


@pytest.mark.parametrize("kernel", KERNELS[1:7], ids=range(6))
def test_few_rows_take_the_same_path_to_the_same_optimum(curve, kernel):
    options = {"alpha": 0.01, "n_restarts_optimizer": 1, "random_state": 3}
    ours, theirs = pair(curve.x, curve.y, kernel, **options)
    assert ours.log_marginal_likelihood() == pytest.approx(
        theirs.log_marginal_likelihood(), abs=1e-4
    )
    assert_close(ours.predict(curve.z, True), theirs.predict(curve.z, True), 1e-3)


@pytest.mark.parametrize("top", [1e5, 0.5])
def test_many_rows_reach_the_optimum_within_the_bounds(random, top):
    x = random.uniform(0, 4, (520, 2))
    y = np.sin(2 * x[:, 0]) + x[:, 1] / 2 + 0.2 * random.normal(size=520)
    kernel = WhiteKernel() + C() * RBF([0.4, 0.4], (1e-2, top))
    ours, theirs = pair(x, y, kernel, normalize_y=True)
    assert ours.log_marginal_likelihood() > theirs.log_marginal_likelihood() - 1e-3
    np.testing.assert_allclose(ours.kernel_.theta, theirs.kernel_.theta, atol=0.03)


def test_a_failed_fit_leaves_the_earlier_one(curve):
    model = GaussianProcessRegressor(RBF(), alpha=0.1).fit(curve.x, curve.y)
    before = model.predict(curve.z)
    with pytest.raises(ValueError, match="inconsistent"):
        model.fit(curve.x, curve.y[:3])
    assert_close(model.predict(curve.z), before, 0)


@pytest.mark.parametrize("kernel", [RBF(), RBF(1, "fixed")], ids=["free", "fixed"])
def test_repeated_rows_without_noise_are_a_singular_matrix(kernel):
    with pytest.raises(np.linalg.LinAlgError, match="'alpha'"):
        GaussianProcessRegressor(kernel, alpha=0).fit([[1.0], [1.0], [2.0]], [0, 1, 2])


def test_a_subclass_may_steer_the_search(curve):
    class Lazy(GaussianProcessRegressor):
        def _constrained_optimization(self, objective, theta, bounds):
            return theta + 1, objective(theta + 1)[0]

    found = Lazy(RBF(), alpha=0.1).fit(curve.x, curve.y).kernel_
    assert found == RBF().clone_with_theta(np.ones(1))


@pytest.mark.parametrize(
    ("kernel", "name"),
    [
        (Matern(nu=0.7), "Matern with nu=0.7"),
        (RBF() + PairwiseKernel(), "PairwiseKernel"),
        (RBF() ** 0.5, "Exponentiation by 0.5"),
        (ExpSineSquared(), "ExpSineSquared of several features"),
        (WhiteKernel() * DotProduct(), "WhiteKernel times a DotProduct"),
    ],
)
def test_what_it_cannot_reproduce_is_refused_by_name(curve, kernel, name):
    with pytest.raises(ValueError, match=name):
        GaussianProcessRegressor(kernel).fit(curve.x, curve.y)


@pytest.mark.filterwarnings("ignore::bellfit.BellfitWarning")
@parametrize_with_checks([GaussianProcessRegressor()])
def test_scikit_learns_checks(estimator, check):
    check(estimator)


def test_scikit_learns_own_tests_fail_only_as_the_manual_says():
    Path("swap.py").write_text(
        "import bellfit.sklearn\nfrom sklearn.gaussian_process.tests import test_gpr\n"
        "test_gpr.GaussianProcessRegressor = bellfit.sklearn.GaussianProcessRegressor\n"
        # Older versions take a step of 1e-10, where rounding alone fails the gradient's test.
        "slope = test_gpr.approx_fprime\n"
        "test_gpr.approx_fprime = lambda x, f, epsilon: slope(x, f, max(epsilon, 1e-9))\n"
        "globals().update({k: v for k, v in vars(test_gpr).items() if k.startswith('test_')})\n"
    )
    command = [sys.executable, "-m", "pytest", "swap.py", "-q", "-rfE", "--tb=no"]
    printed = subprocess.run(command, capture_output=True, text=True).stdout
    failed = set(re.findall(r"^(?:FAILED|ERROR) \S*::(\w+)", printed, re.MULTILINE))
    manual = (ROOT / "docs" / "scikit-learn.md").read_text()
    assert failed == set(re.findall(r"`(test_\w+)`", manual)), printed
    assert int(re.search(r"(\d+) passed", printed)[1]) > 100
