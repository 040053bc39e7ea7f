"""Summarises each partition as a model, and merges those in a tree."""

import contextlib
import copy
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
from dask.delayed import delayed
from sklearn.base import clone

from bellfit._base import Estimator
from bellfit._fitted import Fitted
from bellfit._native.model import Model
from bellfit._native.table import Columns, row_count
from bellfit._warnings import warn
from bellfit.dask._partitions import partitions_of
from bellfit.dask._sample import Sample, pooled, thinned

Fit = TypeVar("Fit", bound=Estimator)
Part = list[Model | None]  # by target

BRANCHES = 8
ROWS_TO_TELL_TYPES = 1000
PRIOR_OPTIONS = "estimate", "prior", "prior_sd", "intercept_sd"


def tree(combine: Callable[..., Any], tasks: list[Any]) -> Any:
    while True:
        groups = range(0, len(tasks), BRANCHES)
        tasks = [delayed(combine)(*tasks[first : first + BRANCHES]) for first in groups]
        if len(tasks) == 1:
            return tasks[0]


def sample_of(
    estimator: Estimator, partition: dict[str, Any], seed: int, index: int
) -> Sample | None:
    if len(partition["X"]) == 0:
        return None
    rows, layout = estimator._first_rows(**partition)
    keys = np.random.default_rng([seed, index]).random(row_count(rows.inputs))
    return thinned(Sample(rows, layout, keys))


def draw_sample(estimator: Estimator, partitions: list[Any], seed: int, is_even: bool) -> Sample:
    """Of all the partitions, or else of the first few."""
    blank = delayed(clone(estimator), traverse=False)
    tasks = [delayed(sample_of)(blank, one, seed, index) for index, one in enumerate(partitions)]
    sample: Sample | None = None
    done = 0
    while done < len(tasks) and (sample is None or len(sample.keys) < ROWS_TO_TELL_TYPES):
        end = len(tasks) if is_even else BRANCHES * done + 1
        sample, done = pooled(sample, tree(pooled, tasks[done:end]).compute()), end
    if sample is None:
        raise ValueError("there are no rows")
    return sample


def has_usable_row(model: Model, columns: Columns) -> bool:
    usable = np.ones(row_count(columns), dtype=bool)
    for name, column in columns.items():
        usable &= (
            column.values > 0 if name == model.column("count_column") else ~np.isnan(column.values)
        )
    return bool(usable.any())


def summarise(template: Estimator, partition: dict[str, Any]) -> Part:
    """Dask's own threads and processes share the cores, so a task takes one unless told."""
    models = template._state().models
    if len(partition["X"]) == 0:
        return [None] * len(models)
    tables = template._later_rows(**partition).for_models(models)
    settings = {"threads": template.threads or 1}
    return [
        model.fit_like(columns, settings) if has_usable_row(model, columns) else None
        for model, columns in zip(models, tables, strict=True)
    ]


def merge_parts(*parts: Part) -> Part:
    groups = ([one for one in own if one is not None] for own in zip(*parts, strict=True))
    return [
        Model.merge(own, {"threads": 1}) if len(own) > 1 else next(iter(own), None)
        for own in groups
    ]


def settings_of_parts(settings: dict[str, Any]) -> dict[str, Any]:
    """A linear model's parts have the default prior, under which any rows can be fitted."""
    if settings["model"] == "linear":
        return {**settings, **dict.fromkeys(PRIOR_OPTIONS)}
    if settings["solver"] not in ("auto", "sparse"):
        raise ValueError(
            f"only a linear model or a sparse GP can be fitted by partition, not "
            f"solver={settings['solver']!r}"
        )
    return {**settings, "solver": "sparse"}


def learns_from_sample(settings: dict[str, Any], noise_sd: Any) -> bool:
    has_known_noise = noise_sd is not None or settings["noise_column"] is not None
    return (
        settings["model"] == "gp"
        or "rbf" in str(settings["basis"])
        or (has_known_noise and settings["noise"] is None)
    )


def fit_sample(
    estimator: Estimator, partitions: list[Any], settings: dict[str, Any], needs_all: bool
) -> Fitted:
    """The first rows can settle the columns, unless they speak against one or cannot be fitted."""

    def attempt(is_even: bool) -> Fitted:
        sample = draw_sample(estimator, partitions, settings.get("seed") or 0, is_even)
        return estimator._fit_rows(sample.rows, sample.layout, settings)

    if not needs_all:
        with contextlib.suppress(ValueError):
            first = attempt(is_even=False)
            if not first.models[0].usual_summary["left_out"]:
                return first
    return attempt(is_even=True)


def warn_of_left_out(model: Model) -> None:
    """Only the sample's model chose the columns, so the merged one has no such warning."""
    if left_out := model.usual_summary["left_out"]:
        listed = ", ".join(f"'{name}' ({reason})" for name, reason in left_out.items())
        warn([f"columns were left out: {listed}; inputs names those to use"])


def fit(estimator: Fit, X: Any, y: Any, sample_weight: Any = None, noise_sd: Any = None) -> Fit:
    """Fits a `BayesianLinearRegressor`, or a `GPRegressor` as a sparse GP, and returns it.

    X is a Dask data frame, and the rest are names of its columns or Dask series; or they are all
    Dask arrays. A GP's kernel, noise and inducing points come from an even sample of the rows, and
    its posterior from them all.
    """
    if not isinstance(estimator, Estimator):
        raise TypeError("the estimator must be a BayesianLinearRegressor or a GPRegressor")
    if y is None:
        raise ValueError("This estimator requires y to be passed, but the target y is None")
    settings = estimator._settings()
    own_settings = settings_of_parts(settings)
    partitions = partitions_of(X, y=y, sample_weight=sample_weight, noise_sd=noise_sd)
    like = fit_sample(estimator, partitions, own_settings, learns_from_sample(settings, noise_sd))
    warn_of_left_out(like.models[0])
    template = delayed(copy.copy(estimator)._adopt(like), traverse=False)
    models = tree(merge_parts, [delayed(summarise)(template, one) for one in partitions]).compute()
    if settings["model"] == "linear":
        prior = {name: settings[name] for name in (*PRIOR_OPTIONS, "threads")}
        models = [model.change_prior(prior) for model in models]
    return estimator._adopt(Fitted(models, like.layout, like.is_matrix), warns=True)
