"""The drop-in takes a subclass of a kernel where it is the same kernel, and otherwise names it."""

import numpy as np
import pytest
from helpers import assert_close
from sklearn import gaussian_process
from sklearn.gaussian_process import kernels
from sklearn.gaussian_process.kernels import RBF, Matern, WhiteKernel

from bellfit.sklearn import GaussianProcessRegressor

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")


class Extra(kernels.Kernel):
    """Optimisers mix such a class into every kernel."""

    def gradient_x(self):
        return "anything"


class OwnSum(Extra, kernels.Sum):
    pass


class OwnProduct(Extra, kernels.Product):
    pass


class OwnPower(Extra, kernels.Exponentiation):
    pass


class OwnMatern(Extra, Matern):
    pass


class OwnWhite(Extra, WhiteKernel):
    pass


class Transformed(Matern):
    """Passes its inputs through a function first."""

    transform = staticmethod(np.asarray)

    def __call__(self, X, Y=None, eval_gradient=False):
        Y = None if Y is None else self.transform(Y)
        return super().__call__(self.transform(X), Y, eval_gradient)


class Rounded(Transformed):
    transform = staticmethod(np.round)


class Clipped(Transformed):
    transform = staticmethod(lambda X: np.minimum(X, 10))


class DoubleSum(kernels.Sum):
    def __call__(self, X, Y=None, eval_gradient=False):
        return 2 * super().__call__(X, Y)


class RaisedDiagonal(RBF):
    def diag(self, X):
        return super().diag(X) + 1


class OtherTheta(RBF):
    @property
    def hyperparameter_length_scale(self):
        return kernels.Hyperparameter("length_scale", "numeric", "fixed")


@pytest.mark.parametrize(
    "kernel",
    [
        OwnSum(RBF(), WhiteKernel()),
        OwnSum(OwnProduct(kernels.ConstantKernel(), OwnMatern([1, 2], nu=2.5)), OwnWhite()),
        OwnPower(OwnMatern(), 2),
        2 * Transformed(nu=2.5),
    ],
    ids=range(4),
)
def test_the_same_kernel_gives_scikit_learns_fit(curve, kernel):
    ours, theirs = (
        kind(kernel, alpha=0.05).fit(curve.x, curve.y)
        for kind in (GaussianProcessRegressor, gaussian_process.GaussianProcessRegressor)
    )
    assert type(ours.kernel_) is type(kernel)
    assert_close(ours.predict(curve.z, True), theirs.predict(curve.z, True), 1e-4)


@pytest.mark.parametrize(
    ("kernel", "says"),
    [
        (2 * Rounded(), "Rounded, whose values differ from those of scikit-learn's Matern"),
        (DoubleSum(RBF(), WhiteKernel()), "DoubleSum, whose values"),
        (RaisedDiagonal(), "RaisedDiagonal, whose values"),
        (OtherTheta(), "OtherTheta, whose hyperparameters"),
        (OwnSum(RBF(), kernels.PairwiseKernel()), "PairwiseKernel"),
        (OwnMatern(nu=0.7), "nu=0.7"),
    ],
    ids=range(6),
)
def test_another_kernel_is_refused_by_name(curve, kernel, says):
    """On whole numbers, rounding shows only between the rows."""
    with pytest.raises(ValueError, match=says):
        GaussianProcessRegressor(kernel, alpha=0.05).fit(np.round(curve.x), curve.y)


@pytest.mark.parametrize("points", [[[11.0, 1.0]], [[1.0, 1.0], [11.0, 1.0]]])
def test_a_difference_beyond_the_rows_is_refused_there(curve, points):
    model = GaussianProcessRegressor(Clipped(), alpha=0.05).fit(curve.x, curve.y)
    with pytest.raises(ValueError, match="Clipped, whose values"):
        model.predict(np.array(points), return_std=True)
