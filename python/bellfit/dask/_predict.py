"""Predicts each partition where it lies."""

import copy
from typing import Any

import numpy as np
from dask.delayed import delayed

from bellfit._base import Estimator
from bellfit._classification import Classifier
from bellfit._native.library import Array
from bellfit.dask._partitions import is_frame, whole_rows


def block_of(X: Any, model: Any, width: int, options: dict[str, bool]) -> Array:
    """The means' columns, and then any sds'."""
    if len(X) == 0:
        return np.empty((0, width))
    if isinstance(model, Classifier):
        return model.predict_proba(X)[:, 1:]
    found = model.predict(X, **options)
    return np.column_stack(found if options else [found])


def frame_of(X: Any, model: Any, names: list[str], options: dict[str, bool]) -> Any:
    return type(X)(block_of(X, model, len(names), options), index=X.index, columns=names)


def target_names(model: Any, X: Any) -> list[str] | None:
    """None where predictions have one dimension."""
    if isinstance(model, Estimator):
        fitted = model._state()
        return [str(one.column("target")) for one in fitted.models] if fitted.is_matrix else None
    first = X.head(1, npartitions=-1) if is_frame(X) else X[:1].compute()
    shape = np.shape(model.predict(first))
    return [f"y{k + 1}" for k in range(shape[1])] if len(shape) == 2 else None


def predict(model: Any, X: Any, return_std: bool = False, *, latent: bool = False) -> Any:
    """Predicts each partition of a Dask collection, lazily.

    Parameters
    ----------
    model : any fitted estimator. Fitting it again later does not change these predictions.
    X : a Dask data frame or a Dask array.
    return_std : also return the sd of a new observation. Compute the pair together with
        `dask.compute`, or the work is done twice.
    latent : give the sd of the function alone, without the noise.

    Returns the means, or a pair of the means and the sds, partitioned like X. An array gives
    arrays, and a data frame gives series, or frames for several targets. A classifier's mean is the
    probability of `classes_[1]`.
    """
    if return_std and isinstance(model, Classifier):
        raise ValueError("a classifier gives probabilities, which have no return_std")
    X = X if is_frame(X) else whole_rows(X, "X")
    targets = target_names(model, X)
    model = copy.deepcopy(model)  # the caller may fit it again before the result is computed
    if isinstance(model, Estimator) and model.threads is None:
        model.set_params(threads=1)
    shared = delayed(model, traverse=False)
    options = {"return_std": True, **({"latent": True} if latent else {})} if return_std else {}
    groups = [["mean"], ["sd"]] if targets is None else [targets, [f"{one}_sd" for one in targets]]
    groups = groups[: 1 + bool(return_std)]
    names = [name for group in groups for name in group]
    if is_frame(X):
        both = X.map_partitions(frame_of, shared, names, options, meta=dict.fromkeys(names, "f8"))
        found = [both[group if targets else group[0]] for group in groups]
    else:
        chunks, size = (X.chunks[0], (len(names),)), len(groups[0])
        meta = np.empty((0, 0))
        both = X.map_blocks(block_of, shared, len(names), options, chunks=chunks, meta=meta)
        found = [
            both[:, k * size : (k + 1) * size] if targets else both[:, k]
            for k in range(len(groups))
        ]
    return tuple(found) if return_std else found[0]
