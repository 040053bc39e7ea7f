"""What concerns several models, or none."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import clone, is_classifier

from bellfit._base import Estimator
from bellfit._fitted import Fitted
from bellfit._inputs import matched, name_list, read_inputs, sources_of
from bellfit._native.library import Array, call, encoded, lib, pointer_array, text_array
from bellfit._native.model import Model, results
from bellfit._native.options import Options
from bellfit._native.table import Table
from bellfit._reading import Names, is_path, read_path
from bellfit._summary import Summary, summary_from
from bellfit._warnings import warn


def by_name(models: tuple[Any, ...], first: int = 1) -> dict[str, Any]:
    """Models given one by one, in a list, or in a dict. Without names they count from `first`."""
    given = (
        models[0] if len(models) == 1 and isinstance(models[0], Mapping | list | tuple) else models
    )
    items = given.items() if isinstance(given, Mapping) else enumerate(given, first)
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


def prior_model(estimator: Estimator, X: Any) -> Any:
    if not isinstance(estimator, Estimator):
        raise TypeError("prior_model takes an estimator first, and then the points")
    settings = estimator._settings()
    expressions = str([*map(settings.get, ("kernel", "basis", "inputs", "ignore", "offset"))])
    columns, layout = read_inputs(points_at(X), lambda _: True, False, expressions)
    if is_classifier(estimator):
        raise TypeError("prior_model takes a regressor, since a classifier's labels come from y")
    model = Model.made_by(lib.bf_prior_model, Table(columns, layout.origin), settings=settings)
    return clone(estimator)._adopt(Fitted([model], layout))


def points_at(X: Any) -> Any:
    """X itself, or the rows of the file at that path."""
    return read_path(X, None, lambda _: True, None, {}) if is_path(X) else X


def kernel_matrix(
    kernel: str, X: Any, Z: Any = None, *, inputs: Names = None, ignore: Names = None
) -> Array:
    """K(X, Z), or K(X, X), for an expression with every value fixed."""
    if X is None:
        raise ValueError("X must be an array or a frame, not None")
    chosen = {"inputs": name_list("inputs", inputs), "ignore": name_list("ignore", ignore)}
    X, Z, expressions = points_at(X), points_at(Z), str([kernel, *chosen.values()])
    columns, layout = read_inputs(X, lambda _: True, False, expressions)
    if Z is not None and layout.labels:
        Z = matched(*sources_of(Z), layout, list(columns), "the kernel")
    x = Table(columns)
    z = None if Z is None else Table(read_inputs(Z, lambda _: True, False, expressions)[0])
    matrix = results(x.rows, (z or x).rows)
    call(lib.bf_kernel_matrix, encoded(kernel), x, z, Options(chosen), matrix.ctypes)
    return matrix
