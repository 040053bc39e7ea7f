"""Summarises each partition as a model, and merges those in a tree."""

import contextlib
import copy
from typing import Any, NamedTuple, TypeVar

import numpy as np
from dask.delayed import delayed
from sklearn.base import clone

from bellfit._base import Estimator
from bellfit._fitted import Fitted
from bellfit._inputs import name_list
from bellfit._native.model import Model
from bellfit._native.table import row_count
from bellfit._warnings import warn
from bellfit.dask._families import (
    Outlining,
    Passes,
    asks_for_passes,
    check_family,
    outline_settings,
)
from bellfit.dask._levels import fit_levels
from bellfit.dask._partitions import BRANCHES, has_usable_row, partitions_of, tree
from bellfit.dask._sample import Sample, pooled, thinned

Fit = TypeVar("Fit", bound=Estimator)

ROWS_TO_TELL_TYPES = 1000
PRIOR_OPTIONS = "estimate", "prior", "prior_sd", "intercept_sd"


class Part(NamedTuple):
    """Of one target, in some of the partitions."""

    model: Model | None = None
    has_limits: bool = False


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


def summarise(template: Estimator, outlining: Outlining, partition: dict[str, Any]) -> list[Part]:
    """Dask's own threads and processes share the cores, so a task takes one unless told."""
    models = template._state().models
    if len(partition["X"]) == 0:
        return [Part()] * len(models)
    rows = template._later_rows(also=outlining.details, **partition)
    tables, settings = outlining(rows).for_models(models), {"threads": template.threads or 1}
    return [
        Part(model.fit_like(columns, settings), target.sides is not None)
        if has_usable_row(model, columns)
        else Part()
        for model, columns, target in zip(models, tables, rows.targets.values(), strict=True)
    ]


def merged(parts: tuple[Part, ...]) -> Part:
    models = [part.model for part in parts if part.model is not None]
    model = Model.merge(models, {"threads": 1}) if len(models) > 1 else next(iter(models), None)
    return Part(model, any(part.has_limits for part in parts))


def merge_parts(*groups: list[Part]) -> list[Part]:
    return [merged(parts) for parts in zip(*groups, strict=True)]


def settings_of_parts(settings: dict[str, Any]) -> dict[str, Any]:
    """A linear model's parts have the default prior, under which any rows can be fitted."""
    if settings["model"] == "linear":
        return {**outline_settings(settings), **dict.fromkeys(PRIOR_OPTIONS)}
    if settings["solver"] not in ("auto", "sparse"):
        raise ValueError(
            f"only a linear model or a sparse GP can be fitted by partition, not "
            f"solver={settings['solver']!r}"
        )
    return {**settings, "solver": "sparse"}


def learns_from_sample(settings: dict[str, Any], noise_sd: Any) -> bool:
    has_known_noise = noise_sd is not None or settings.get("noise_column") is not None
    return (
        settings["model"] == "gp"
        or "rbf" in str(settings["basis"])
        or (has_known_noise and settings.get("noise") is None)
    )


def fit_sample(
    estimator: Estimator, partitions: list[Any], settings: dict[str, Any], needs_all: bool
) -> tuple[Fitted, Outlining, dict[str, Any]]:
    """Also gives the settings, with those that the rows decide. The first rows can settle the
    columns, unless they speak against one or cannot be fitted."""
    own_settings = settings_of_parts(settings)

    def attempt(is_even: bool) -> tuple[Fitted, Outlining, dict[str, Any]]:
        sample = draw_sample(estimator, partitions, settings.get("seed") or 0, is_even)
        decided = {**settings, **estimator._settings_for(sample.rows)}
        outlining = Outlining.of(sample.rows, decided)
        zone = {"zone": sample.rows.zone}
        like = estimator._fit_rows(outlining(sample.rows), sample.layout, own_settings | zone)
        return like, outlining, decided

    if not needs_all:
        with contextlib.suppress(ValueError):
            first = attempt(is_even=False)
            if not first[0].models[0].usual_summary["left_out"]:
                return first
    return attempt(is_even=True)


def finished(part: Part, index: int, classes: list[str], passes: Passes) -> Model:
    """The model that was asked for, from the normal one of all the rows."""
    settings = passes.settings
    if part.model is None:
        raise ValueError("there is no complete row")
    if part.has_limits or asks_for_passes(settings):
        check_family(settings, part.has_limits)
        return passes.fit(index, part.model, classes)
    if settings["model"] == "gp":
        return part.model
    return part.model.change_prior({name: settings[name] for name in (*PRIOR_OPTIONS, "threads")})


def warn_of_left_out(model: Model) -> None:
    """Only the sample's model chose the columns, so the merged one has no such warning."""
    if left_out := model.usual_summary["left_out"]:
        listed = ", ".join(f"'{name}' ({reason})" for name, reason in left_out.items())
        warn([f"columns were left out: {listed}; inputs names those to use"])


def fit(estimator: Fit, X: Any, y: Any, sample_weight: Any = None, noise_sd: Any = None) -> Fit:
    """Fits a model to the partitions of a Dask collection.

    A linear model is that of all the rows. If its family is not normal, or it has censored rows,
    the partitions are read again at each step, so persist them if they fit in memory. A
    `GPRegressor` becomes a sparse GP, whose kernel, noise and inducing points come from an even
    sample of the rows, and whose posterior comes from them all.

    With `by`, X must be a data frame. The workers then share the levels, and any estimator gives
    the models that its own `fit` would.

    Parameters
    ----------
    estimator : a `BayesianLinearRegressor`, a `BayesianLinearClassifier` or a `GPRegressor`. Groups
        and monotone inputs need the estimator's own `fit`.
    X : a Dask data frame or a Dask array.
    y : the target. With a data frame it is the name of a column or a Dask series, and with an array
        it is a Dask array.
    sample_weight, noise_sd : each row's count and known sd, given in the same way as y.

    Returns the estimator itself, fitted.
    """
    if not isinstance(estimator, Estimator):
        raise TypeError(
            "the estimator must be a BayesianLinearRegressor, a BayesianLinearClassifier or a "
            "GPRegressor"
        )
    if y is None:
        raise ValueError("This estimator requires y to be passed, but the target y is None")
    settings = estimator._settings()
    roles = {"sample_weight": sample_weight, "noise_sd": noise_sd}
    partitions = partitions_of(X, settings["by"], y=y, **roles)
    if settings["by"] is not None:
        return estimator._adopt(fit_levels(estimator, partitions), warns=True)
    check_family(settings)
    if settings["group"] is not None:
        raise ValueError("a model with groups cannot be fitted by partition; use its own fit")
    if any(name_list(name, settings[name]) for name in ("increasing", "decreasing")):
        raise ValueError("a monotone model cannot be fitted by partition; use its own fit")
    if estimator._is_automatic() and settings["missing_inputs"] is None:
        settings["missing_inputs"] = "fill"  # which naming the solver would turn off
    needs_all = learns_from_sample(settings, noise_sd)
    like, outlining, settings = fit_sample(estimator, partitions, settings, needs_all)
    warn_of_left_out(like.models[0])
    template = delayed(copy.copy(estimator)._adopt(like), traverse=False)
    shared = delayed(outlining, traverse=False)
    parts = tree(merge_parts, [delayed(summarise)(template, shared, one) for one in partitions])
    passes = Passes(template, partitions, settings)
    models = [
        finished(part, index, outlining.classes[index], passes)
        for index, part in enumerate(parts.compute())
    ]
    return estimator._adopt(Fitted(models, like.layout, like.is_matrix), warns=True)
