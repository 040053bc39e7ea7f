"""What concerns several models, or none."""

from __future__ import annotations  # so that help() shows types by their short names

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
    """Computes the posterior probability of each of several models of the same target values.

    Parameters
    ----------
    models : fitted estimators, given one by one, in a list, or in a dict by name.
    prior_probabilities : the probability of each model before the data. By default they are equal.

    Returns a `Summary` whose "models" each have a "name", a "log_evidence_integrated" and a
    "probability".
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
    """Combines models of different rows into the model of all those rows.

    The models must be linear models or sparse GPs with the same resolved basis and settings, which
    `fit_like` ensures. Models that were fitted with `by` are joined into one with all their levels.

    Parameters
    ----------
    models : fitted estimators, given one by one, in a list, or in a dict.

    Returns a new fitted estimator.
    """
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
    """Makes a model that has seen no rows, to draw or predict from a prior before there are data.

    Parameters
    ----------
    estimator : a regressor that defines the prior, such as `GPRegressor("se(sd=1, length=2)")`.
        Every value must be fixed, so a basis needs `prior_sd` or `prior`. It is left as it is.
    X : points, as an array, a frame or the path of a file. They supply the inputs' names, and the
        range for `rbf` centres that are given by number.

    Returns a new estimator, on which to call `sample_y`, `sample_coefficients` or `predict`.
    Without `noise` it knows only the function, so ask for draws and sds with `latent=True`.
    """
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
    """Computes a kernel's covariance between two sets of points, K(X, Z).

    Parameters
    ----------
    kernel : an expression with every value fixed, such as "se(sd=1, length=2)".
    X : the points, as an array, a frame or the path of a file.
    Z : the second set of points. By default it is X.
    inputs, ignore : the names of the columns to use, or not to use.

    Returns an array with a row for each point of X and a column for each point of Z.
    """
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
