"""How the estimators are fitted, and what they then tell of themselves."""

from __future__ import annotations  # so that help() shows types by their short names

import sys
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, ClassVar, TypeVar

import numpy as np
from sklearn.base import BaseEstimator, clone
from sklearn.utils.validation import check_is_fitted

from bellfit._columns import level_of
from bellfit._fitted import Fitted
from bellfit._frame import Frame
from bellfit._gaussian import Gaussian
from bellfit._inputs import (
    Layout,
    OptionalColumns,
    check_finite,
    find_name,
    name_list,
    read_inputs,
    read_points,
)
from bellfit._native.library import Array
from bellfit._native.model import AnyPath, Model
from bellfit._native.table import Columns, row_count
from bellfit._random import seed_from
from bellfit._reading import is_path, read_path
from bellfit._rows import DETAILS, ROLES, Rows, optional_columns, read_roles
from bellfit._summary import Summary
from bellfit._targets import Targets, split_target
from bellfit._warnings import warn
from bellfit._zones import choose_zone

Self = TypeVar("Self", bound="Estimator")


def check_weights(weights: Array) -> None:
    weights = np.nan_to_num(weights)
    if not weights.any():
        raise ValueError("Sample weights must contain at least one non-zero number.")
    if 2 * weights.sum() < (rows := np.count_nonzero(weights)):
        warn(
            [
                f"weights are counts, so these {rows} rows stand for only {weights.sum():.3g}; "
                "if they are relative, scale them to a mean of 1"
            ]
        )


def by_column(model: Model, names: tuple[str, ...]) -> Array:
    """The coefficient of each column's only term, or 0 for a column that the model leaves out."""
    terms = [one for one in model.usual_summary["coefficients"] if one["role"] != "intercept"]
    for name in model.inputs:
        own = [one for one in terms if name in one["inputs"]]
        if len(own) != 1 or own[0]["inputs"] != [name]:
            listed = ", ".join(one["name"] for one in own[:5]) or "none"
            raise ValueError(
                "to select columns by coef_, each input needs one term of its own, but the terms "
                f"of '{name}' are: {listed}; SequentialFeatureSelector takes any model"
            )
    means = {one["inputs"][0]: one["mean"] for one in terms if one["inputs"]}
    return np.array([means.get(name, 0.0) for name in names])


class Estimator(BaseEstimator):  # type: ignore[misc]
    _model_kind: ClassVar[str]
    _fitted: Fitted
    threads: int | None
    verbose: bool
    skip_missing: bool
    missing_inputs: str | None

    def __sklearn_is_fitted__(self) -> bool:
        return "_fitted" in vars(self)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = self._takes_gaps()
        return tags

    def _is_automatic(self) -> bool:
        return False

    def _takes_gaps(self) -> bool:
        """Whether an input may be NaN."""
        return bool(self.skip_missing) or self.missing_inputs is not None or self._is_automatic()

    def _state(self) -> Fitted:
        if "_fitted" not in vars(self):
            check_is_fitted(self)
        return self._fitted

    def _settings(self) -> dict[str, Any]:
        """The library's options for a fit."""
        settings = {**self.get_params(deep=False), "model": self._model_kind}
        if settings.pop("skip_missing") and self.missing_inputs is None and self._is_automatic():
            settings["missing_inputs"] = "skip"
        if (random_state := settings.pop("random_state", None)) is not None:
            if settings["seed"] is not None:
                raise ValueError("seed and random_state do the same: give one")
            settings["seed"] = seed_from(random_state)
        for option in "inputs", "ignore", "group":
            settings[option] = name_list(option, settings[option])
        if type(settings.get("kernel")).__module__.startswith("sklearn."):
            raise ValueError(
                "kernel takes an expression such as 'se + periodic'; scikit-learn's kernel "
                "objects are for bellfit.sklearn.GaussianProcessRegressor"
            )
        return settings

    def _read_targets(self, y: Any, classes: Sequence[str]) -> Targets:
        """`classes` are those of an earlier fit."""
        raise NotImplementedError

    def _settings_for(self, rows: Rows) -> dict[str, Any]:
        """The options that the first rows decide."""
        return {"zone": rows.zone}

    def _first_rows(self, X: Any, y: Any, **roles: Any) -> tuple[Rows, Layout]:
        settings = self._settings()
        columns = map(settings.get, ("offset", *ROLES, *DETAILS))
        groups = [*(settings["group"] or ()), *filter(None, [settings["by"]])]
        named = [*(name for name in (*columns, settings["time"]) if isinstance(name, str)), *groups]

        def is_wanted(name: str) -> bool:
            if settings["inputs"] is not None or find_name(name, groups) is not None:
                return find_name(name, [*(settings["inputs"] or ()), *named]) is not None
            return find_name(name, settings["ignore"] or ()) is None

        if is_path(X):
            hints = {name: settings.get(name) for name in ("censored", "group", "by", "threads")}
            X = read_path(X, y, is_wanted, None, hints)
        reading = X.reading if isinstance(X, Frame) else ""
        naming = "kernel", "basis", "group_basis", "inputs", "ignore"
        expressions = str([*map(settings.get, naming), *named])
        X, y = split_target(X, y)
        inputs, layout = read_inputs(X, is_wanted, self._takes_gaps(), expressions, groups)
        zone = choose_zone(X, {*filter(is_wanted, inputs)}, settings, self._is_automatic())
        rows = replace(self._with_targets(inputs, y, (), roles), reading=reading, zone=zone)
        for role in rows.roles:
            if settings.get(role) is not None:
                raise ValueError(f"{role} and {ROLES[role][0]} do the same: give one")
        return rows, replace(layout, label_type=rows.label_type)

    def _later_rows(
        self, X: Any, y: Any, also: OptionalColumns | None = None, **roles: Any
    ) -> Rows:
        """`also` has columns to read that the model does not know."""
        optional = {**self._columns_of(*ROLES, *DETAILS), **(also or {})}
        X, y = split_target(self._opened(X, y, optional), y)
        return self._with_targets(self._points(X, optional), y, self._classes(), roles)

    def _classes(self) -> list[str]:
        return list(dict.fromkeys(word for one in self._state().models for word in one.classes))

    def _checked_targets(self, y: Any, classes: Sequence[str], count: int) -> Targets:
        targets = self._read_targets(y, classes)
        if row_count(targets.columns) != count:
            raise ValueError(
                "Found input variables with inconsistent numbers of samples: "
                f"[{count}, {row_count(targets.columns)}]"
            )
        check_finite(targets.columns.items(), "y", self.skip_missing)
        return targets

    def _with_targets(
        self, inputs: Columns, y: Any, classes: Sequence[str], roles: dict[str, Any]
    ) -> Rows:
        count = row_count(inputs)
        targets, is_matrix, label_type = self._checked_targets(y, classes, count)
        given = read_roles(count, self.skip_missing, **roles)
        return Rows(inputs, targets, given, is_matrix, label_type=label_type)

    def _columns_of(self, *roles: str) -> OptionalColumns:
        return optional_columns({role: self._state().models[0].column(role) for role in roles})

    def _opened(self, X: Any, y: Any, optional: OptionalColumns) -> Any:
        """X itself, or what the model needs of the file at that path."""
        if not is_path(X):
            return X
        model = self._state().models[0]
        used = [*model.inputs, *model.labels, model.column("offset") or "", *optional]
        settings = {"threads": self.threads}
        return read_path(X, y, lambda name: find_name(name, used) is not None, model, settings)

    def _points(self, X: Any, optional: OptionalColumns) -> Columns:
        fitted, owner = self._state(), type(self).__name__
        X = self._opened(X, None, optional)
        if isinstance(X, Frame):
            fitted.models[0].check_reading(X.reading)
        return read_points(X, fitted.models[0], fitted.layout, owner, self._takes_gaps(), optional)

    def _fit_rows(self, rows: Rows, layout: Layout, settings: dict[str, Any]) -> Fitted:
        if "count_column" in rows.roles:
            check_weights(rows.roles["count_column"].values)
        tables = map(rows.for_fit, rows.targets)
        models = [
            Model.fit(own, {**settings, **names}, layout.origin, rows.reading)
            for own, names in tables
        ]
        return Fitted(models, layout, rows.is_matrix)

    def _adopt(self: Self, fitted: Fitted, warns: bool = False) -> Self:
        self._fitted = fitted
        self.n_features_in_ = len(fitted.layout.names)
        self.__dict__.pop("feature_names_in_", None)
        if fitted.layout.is_named:
            self.feature_names_in_ = np.array(fitted.layout.names, dtype=object)
        for model in fitted.models if warns else ():
            prefix = f"{model.column('target')}: " if len(fitted.models) > 1 else ""
            warn(prefix + message for message in model.warnings)
        return self

    def _fit(self: Self, X: Any, y: Any, **roles: Any) -> Self:
        rows, layout = self._first_rows(X, y, **roles)
        settings = {**self._settings(), **self._settings_for(rows)}
        return self._adopt(self._fit_rows(rows, layout, settings), warns=True)

    def _updated(self, X: Any, y: Any, refit: bool, **roles: Any) -> Fitted:
        fitted, settings = self._state(), {"refit": refit, "threads": self.threads}
        settings["verbose"] = self.verbose
        tables = self._later_rows(X, y, **roles).for_models(fitted.models)
        pairs = zip(fitted.models, tables, strict=True)
        models = [model.update(columns, settings) for model, columns in pairs]
        return Fitted(models, fitted.layout, fitted.is_matrix)

    def _update(self: Self, X: Any, y: Any, refit: bool, **roles: Any) -> Self:
        return self._adopt(self._updated(X, y, refit, **roles), warns=True)

    def fit_like(
        self: Self, X: Any, y: Any, sample_weight: Any = None, noise_sd: Any = None
    ) -> Self:
        """Fits a model like this one to other rows, so that `merge` can combine the two.

        This estimator must be a linear model or a sparse GP, and is left as it is. The new model
        has its columns, resolved basis and settings, and a GP's kernel, noise and inducing points.

        Parameters
        ----------
        X, y : the rows and their targets, as `fit` takes them.
        sample_weight, noise_sd : each row's count and known sd, if the model was fitted with them.

        Returns a new fitted estimator, which has seen only these rows.
        """
        fitted, settings = self._state(), {"threads": self.threads, "verbose": self.verbose}
        rows = self._later_rows(X, y, sample_weight=sample_weight, noise_sd=noise_sd)
        pairs = zip(fitted.models, rows.for_models(fitted.models), strict=True)
        models = [model.fit_like(columns, settings) for model, columns in pairs]
        like: Self = clone(self)
        return like._adopt(Fitted(models, fitted.layout, fitted.is_matrix), warns=True)

    def summary(self, level: float = 0.95, *, brief: bool = False) -> Any:
        """Describes what the fit found, as `bellfit show` does.

        Parameters
        ----------
        level : the probability within each interval.
        brief : for a model that was fitted with `by`, leave out each level's own summary.

        Returns a `Summary`: a dict of the results, which prints as text.
        """
        settings = {"level": level, "brief": brief, "threads": self.threads}
        return self._state().each(lambda model: model.summary(settings))

    def save(self, path: AnyPath) -> None:
        """Writes the model file that `bellfit.load` and the command read.

        Unlike a pickle, the file opens in every later release. It holds a model of one target.

        Parameters
        ----------
        path : the file to write. An existing file is replaced whole or not at all.
        """
        self._state().only("save").save(path)

    @property
    def estimators_(self: Self) -> list[Self]:
        """A list with a fitted estimator for each target, to save, compare or draw."""
        fitted = self._state()
        return [clone(self)._adopt(Fitted([model], fitted.layout)) for model in fitted.models]

    @property
    def levels_(self) -> list[str]:
        """The values of the column `by` that have a model, as text and in sorted order."""
        return list(self._state().models[0].fitted_levels)

    def only(self: Self, level: object) -> Self:
        """Picks one level's model out of an estimator that was fitted with `by`.

        `coef_`, `report` and whatever else describes a single model need this step first.

        Parameters
        ----------
        level : one of `levels_`.

        Returns a new fitted estimator, which treats every row as a row of that level.
        """
        fitted = self._state()
        models = [model.of_level(level_of(level, model.fitted_levels)) for model in fitted.models]
        own: Self = clone(self).set_params(by=None, inputs=list(models[0].inputs), ignore=None)
        return own._adopt(Fitted(models, fitted.layout, fitted.is_matrix))

    def _one_state(self) -> Fitted:
        return self._state().unsplit("this attribute", AttributeError)

    def _number(self, field: str) -> Any:
        fitted = self._one_state()
        values = np.array([model.usual_summary[field] for model in fitted.models], dtype=float)
        return values if fitted.is_matrix else float(values[0])

    def _field(self, name: str) -> Any:
        return self._one_state().each(lambda model: model.usual_summary[name])

    @property
    def family_(self) -> Any:
        """The name of the family that was given or chosen, such as "normal"; never "auto"."""
        return self._field("family")

    @property
    def groups_(self) -> Any:
        """How much the groups differ: a dict of "name", "term" and "sd" for each varying term."""
        return self._field("groups")

    @property
    def log_evidence_(self) -> Any:
        """The log evidence, log p(y | X, hyperparameters). It is NaN without a proper prior."""
        return self._number("log_evidence")

    @property
    def log_evidence_integrated_(self) -> Any:
        """The log evidence with the estimated hyperparameters integrated out, for `compare`."""
        return self._number("log_evidence_integrated")

    def _intercepts(self) -> int:
        return int(self._one_state().models[0].option("no_intercept") != "true")

    @property
    def coef_names_(self) -> list[str]:
        """The names of the terms that `coef_` belongs to. The intercept is not among them."""
        return self._state().models[0].coefficient_names[self._intercepts() :]

    @property
    def coef_(self) -> Any:
        """The mean coefficient of each term in `coef_names_`, in the data's units.

        Several targets have a row each. `SelectFromModel` and `RFE` are given a coefficient for
        each column of X instead, which is 0 for a column that is not an input.
        """
        fitted, first = self._state(), self._intercepts()
        # SelectFromModel and RFE take coef_ to have an entry for each column of X, and offer no
        # other way to tell them that it has one for each term.
        if sys._getframe(1).f_globals.get("__name__", "").startswith("sklearn.feature_selection"):
            names = fitted.layout.names
            return fitted.stacked([by_column(model, names) for model in fitted.models], 0)
        return fitted.stacked([model.coefficients[first:] for model in fitted.models], 0)

    @property
    def intercept_(self) -> Any:
        """The mean of the intercept, or 0 if the model has none."""
        fitted, count = self._state(), self._intercepts()
        values = np.array([model.coefficients[0] if count else 0.0 for model in fitted.models])
        return values if fitted.is_matrix else float(values[0])

    @property
    def posterior_(self) -> Any:
        """A `Gaussian` with the mean and covariance of the coefficients, intercept first."""
        return self._one_state().each(lambda model: Gaussian(*model.posterior()))

    def _summaries(self) -> list[Summary]:
        return [model.usual_summary for model in self._state().models]

    @property
    def _repr_html_(self) -> Any:
        if not self.__sklearn_is_fitted__():
            return super()._repr_html_
        return lambda: "".join(summary._repr_html_() for summary in self._summaries())

    def _repr_mimebundle_(self, **options: Any) -> Any:
        if not self.__sklearn_is_fitted__():
            return super()._repr_mimebundle_(**options)
        return {"text/plain": repr(self), "text/html": self._repr_html_()}


# Any of these makes a GP's fit manual.
MANUAL_SETTINGS = (
    *("basis", "no_intercept", "offset", "noise", "noise_column", "log_target"),
    *("prior", "prior_sd", "intercept_sd", "neighbors", "inducing"),
)


class GaussianProcess(Estimator):
    """What a GP has, as a regressor or as a classifier."""

    _model_kind = "gp"

    def _is_automatic(self) -> bool:
        given = vars(self)
        return (
            str(given["kernel"]) in ("auto", "search")
            and all(str(given[name]) == "auto" for name in ("hyper", "solver"))
            and all(given.get(name) is None or given[name] is False for name in MANUAL_SETTINGS)
        )

    @property
    def kernel_(self) -> Any:
        """The fitted kernel, as an expression with every value filled in, which `kernel` accepts.

        Where a fit averages several structures, this is the kernel of the one with the most weight.
        """
        return self._field("kernel")

    @property
    def solver_(self) -> Any:
        """The solver that was used: "exact", "statespace", "vecchia" or "sparse"."""
        return self._field("solver")
