"""Fits a model for each level: the rows of a level are brought into one partition, each partition
is fitted whole, and the results are joined."""

from typing import Any, NamedTuple

from dask.delayed import delayed
from sklearn.base import clone

from bellfit._base import Estimator
from bellfit._fitted import Fitted
from bellfit._native.model import Model
from bellfit.dask._partitions import tree


class Share(NamedTuple):
    """Of some partitions."""

    fitted: Fitted | None = None
    inputs: frozenset[frozenset[str]] = frozenset()  # each choice of them that a partition made
    failed: tuple[dict[str, Any], ...] = ()  # the partitions of which no level could be fitted


def fit_partition(estimator: Estimator, partition: dict[str, Any]) -> Share:
    """Dask's own threads and processes share the cores, so a task takes one unless told."""
    if len(partition["X"]) == 0:
        return Share()
    rows, layout = estimator._first_rows(**partition)
    try:
        settings = {**estimator._settings(), **estimator._settings_for(rows)}
        settings["threads"] = estimator.threads or 1
        fitted = estimator._fit_rows(rows, layout, settings)
        return Share(fitted, frozenset([frozenset(fitted.models[0].inputs)]))
    except ValueError:
        return Share(failed=(partition,))


def joined(*shares: Share) -> Share:
    fits = [share.fitted for share in shares if share.fitted is not None]
    failed = tuple(partition for share in shares for partition in share.failed)
    inputs = frozenset(choice for share in shares for choice in share.inputs)
    if len(fits) < 2 or len(inputs) > 1:
        return Share(next(iter(fits), None), inputs, failed)
    by_target = zip(*(one.models for one in fits), strict=True)
    models = [Model.merge(own, {"threads": 1}) for own in by_target]
    return Share(Fitted(models, fits[0].layout, fits[0].is_matrix), inputs, failed)


def fit_levels(estimator: Estimator, partitions: list[Any]) -> Fitted:
    """Adding the failed partitions as new rows records why each of their levels has no model."""
    blank = delayed(clone(estimator), traverse=False)
    tasks = [delayed(fit_partition)(blank, one) for one in partitions]
    share: Share = tree(joined, tasks).compute()
    fitted, inputs, failed = share
    if fitted is not None and len(inputs) > 1:  # a column is empty in some partitions
        names = [name for name in fitted.layout.names if any(name in one for one in inputs)]
        return fit_levels(clone(estimator).set_params(inputs=names, ignore=None), partitions)
    if fitted is None and not failed:
        raise ValueError("there are no rows")
    whole: Estimator = clone(estimator)
    if fitted is None:  # this raises the error of an ordinary fit
        return whole._fit(**failed[0])._state()
    for partition in failed:
        fitted = whole._adopt(fitted)._updated(refit=False, **partition)
    return fitted
