"""What concerns several models, or none."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import clone

from bellfit._base import Estimator
from bellfit._fitted import Fitted
from bellfit._inputs import matched, read_inputs, sources_of
from bellfit._native.library import Array, call, encoded, lib, pointer_array, text_array
from bellfit._native.model import Model, results
from bellfit._native.options import Options
from bellfit._native.table import Table
from bellfit._summary import Summary, summary_from
from bellfit._warnings import warn


def by_name(models: tuple[Any, ...]) -> dict[str, Any]:
    """Models given one by one, in a list, or in a dict."""
    given = (
        models[0] if len(models) == 1 and isinstance(models[0], Mapping | list | tuple) else models
    )
    items = given.items() if isinstance(given, Mapping) else enumerate(given, 1)
    named = {str(key) if isinstance(given, Mapping) else f"model {key}": one for key, one in items}
    if not named:
        raise ValueError("there are no models")
    for name, one in named.items():
        if not isinstance(one, Estimator):
            raise TypeError(f"{name} is a {type(one).__name__}, not one of Bellfit's estimators")
    return named


def compare(*models: Any, prior_probabilities: ArrayLike | None = None) -> Summary:
    """The posterior probabilities of fitted models of the same target values.

    Give the models one by one, in a list, or in a dict by name. The result's "models" each have a
    "name", a "log_evidence_integrated" and a "probability".
    """
    named = by_name(models)
    own = [one._state().only("compare") for one in named.values()]
    weights = None if prior_probabilities is None else np.ravel(prior_probabilities).tolist()
    handles = pointer_array([model.address for model in own])
    options = Options({"prior_probabilities": weights})
    summary = summary_from(lib.bf_compare, handles, text_array(named), len(own), options)
    warn(summary["warnings"])
    return summary


def merge(*models: Any) -> Any:
    """The linear model of all the rows of linear models with the same resolved basis; or, of
    models that were fitted with `by`, one that has the levels of all."""
    parts = list(by_name(models).values())
    first = parts[0]._state()
    if any(len(part._state().models) != len(first.models) for part in parts):
        raise ValueError("the models differ in their number of targets")
    merged = [
        Model.merge(own, {"threads": parts[0].threads})
        for own in zip(*(part._state().models for part in parts), strict=True)
    ]
    return clone(parts[0])._adopt(Fitted(merged, first.layout, first.is_matrix), warns=True)


def kernel_matrix(kernel: str, X: Any, Z: Any = None) -> Array:
    """K(X, Z), or K(X, X), for an expression with every value fixed."""
    if X is None:
        raise ValueError("X must be an array or a frame, not None")
    columns, layout = read_inputs(X, lambda _: True, False, kernel)
    if Z is not None and layout.labels:
        Z = matched(*sources_of(Z), layout, list(columns), "the kernel")
    x = Table(columns)
    z = None if Z is None else Table(read_inputs(Z, lambda _: True, False, kernel)[0])
    matrix = results(x.rows, (z or x).rows)
    call(lib.bf_kernel_matrix, encoded(kernel), x, z, None, matrix.ctypes)
    return matrix
