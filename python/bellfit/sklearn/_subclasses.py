"""Takes a subclass of one of scikit-learn's kernels as that kernel, where their values agree.

Optimisers subclass kernels to add a method, or to round some inputs before the formula. Code cannot
be proved to be the same, so the values are compared: around the rows, and at every later point.
"""

import inspect
from typing import Any

import numpy as np
from sklearn.gaussian_process import kernels

from bellfit._native.library import Array

OPERATORS = kernels.Sum, kernels.Product, kernels.Exponentiation
LEAVES = (
    *(kernels.WhiteKernel, kernels.ConstantKernel, kernels.DotProduct, kernels.RBF),
    *(kernels.Matern, kernels.RationalQuadratic, kernels.ExpSineSquared),
)

# Each point is compared with so many rows, so that the cost stays linear in the points.
ANCHORS = 16


def refusal(what: str) -> ValueError:
    return ValueError(
        f"Bellfit cannot reproduce {what}; sklearn.gaussian_process.GaussianProcessRegressor can"
    )


def base_of(kernel: Any) -> Any:
    base = next((one for one in type(kernel).__mro__ if one in (*OPERATORS, *LEAVES)), None)
    if base is None:
        raise refusal(f"the kernel {type(kernel).__name__}")
    return base


def differs(kernel: Any, how: str) -> ValueError:
    own, base = type(kernel).__name__, base_of(kernel).__name__
    return refusal(f"the kernel {own}, whose {how} differ from those of scikit-learn's {base}")


def plain(kernel: Any) -> Any:
    """The same kernel with the same theta, made of scikit-learn's own classes."""
    base = base_of(kernel)
    if type(kernel) in LEAVES:
        return kernel
    try:
        values = {name: getattr(kernel, name) for name in inspect.signature(base).parameters}
    except AttributeError:
        raise differs(kernel, "parameters") from None
    twin = base(**{k: plain(v) if isinstance(v, kernels.Kernel) else v for k, v in values.items()})
    if type(kernel) is not base and not np.array_equal(kernel.theta, twin.theta):
        raise differs(kernel, "hyperparameters")
    return twin


def overriding(kernel: Any) -> list[Any]:
    """The parts whose classes compute values with code of their own, innermost first."""
    base = base_of(kernel)
    parts = [getattr(kernel, name, None) for name in ("k1", "k2", "kernel") if base in OPERATORS]
    inner = [one for part in parts if part is not None for one in overriding(part)]
    is_inherited = type(kernel).__call__ is base.__call__ and type(kernel).diag is base.diag
    return inner if is_inherited else [*inner, kernel]


def spread_over(points: Array) -> Array:
    return points[:: max(1, len(points) // ANCHORS)]


def values_at(kernel: Any, points: Array, anchors: Array) -> Array:
    """From each way in which scikit-learn calls a kernel. A subclass may write to its arguments."""
    some = spread_over(points)
    found = kernel(points.copy(), anchors.copy()), kernel(some.copy()), kernel.diag(points.copy())
    return np.concatenate([np.ravel(one) for one in found])


def check_at(parts: list[Any], points: Array, rows: Array) -> None:
    """Refuses the first part whose values at the points are not those of its base."""
    for part in parts:
        expected = values_at(plain(part), points, spread_over(rows))
        try:
            found = values_at(part, points, spread_over(rows))
            np.testing.assert_allclose(found, expected, rtol=1e-10, atol=0)
        except Exception as error:
            raise differs(part, "values") from error


def check_around(parts: list[Any], rows: Array) -> None:
    """Also between the rows, where a kernel that rounds whole-numbered inputs shows itself."""
    if parts:
        some = spread_over(rows)
        between = some + np.random.default_rng(0).random(some.shape) * (rows.mean(axis=0) - some)
        check_at(parts, np.r_[rows, between], np.r_[some, between])
