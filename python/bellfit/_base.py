"""How the estimators are fitted, and what they then tell of themselves."""

import sys
from dataclasses import replace
from typing import Any, ClassVar, TypeVar

import numpy as np
from sklearn.base import BaseEstimator, MultiOutputMixin, RegressorMixin, clone
from sklearn.utils.validation import check_is_fitted

from bellfit._fitted import Fitted
from bellfit._frame import Frame
from bellfit._gaussian import Gaussian
from bellfit._inputs import Layout, find_name, read_inputs, read_points
from bellfit._native.library import Array
from bellfit._native.model import AnyPath, Model
from bellfit._native.table import Columns, row_count
from bellfit._random import seed_from
from bellfit._rows import ROLES, Rows, read_roles, read_targets, split_target
from bellfit._summary import Summary
from bellfit._warnings import warn

Self = TypeVar("Self", bound="Estimator")


def name_list(option: str, names: Any) -> list[str] | None:
    listed = [names] if isinstance(names, str) else names
    if listed is None:
        return None
    if not np.iterable(listed) or not all(isinstance(name, str) for name in listed):
        raise ValueError(f"{option} must list the names of columns, not {names!r}")
    return [str(name) for name in listed] or None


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


class Estimator(MultiOutputMixin, RegressorMixin, BaseEstimator):  # type: ignore[misc]
    _model_kind: ClassVar[str]
    _fitted: Fitted
    threads: int | None
    skip_missing: bool

    def __sklearn_is_fitted__(self) -> bool:
        return "_fitted" in vars(self)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = bool(self.skip_missing)
        return tags

    def _state(self) -> Fitted:
        if "_fitted" not in vars(self):
            check_is_fitted(self)
        return self._fitted

    def _settings(self) -> dict[str, Any]:
        """The library's options for a fit."""
        settings = {**self.get_params(deep=False), "model": self._model_kind}
        del settings["skip_missing"]
        if (random_state := settings.pop("random_state", None)) is not None:
            if settings["seed"] is not None:
                raise ValueError("seed and random_state do the same: give one")
            settings["seed"] = seed_from(random_state)
        for option in "inputs", "ignore":
            settings[option] = name_list(option, settings[option])
        if type(settings.get("kernel")).__module__.startswith("sklearn."):
            raise ValueError(
                "kernel takes an expression such as 'se + periodic'; scikit-learn's kernel "
                "objects are for bellfit.sklearn.GaussianProcessRegressor"
            )
        return settings

    def _first_rows(self, X: Any, y: Any, **roles: Any) -> tuple[Rows, Layout]:
        settings = self._settings()
        named = [settings[role] for role in ("offset", *ROLES) if isinstance(settings[role], str)]

        def is_wanted(name: str) -> bool:
            if settings["inputs"] is not None:
                return find_name(name, [*settings["inputs"], *named]) is not None
            return find_name(name, settings["ignore"] or ()) is None

        reading = X.reading if isinstance(X, Frame) else ""
        expressions = [settings.get(option) for option in ("kernel", "basis", "inputs", "ignore")]
        X, y = split_target(X, y)
        inputs, layout = read_inputs(X, is_wanted, self.skip_missing, str([*expressions, *named]))
        rows = replace(self._with_targets(inputs, y, roles), reading=reading)
        for role in rows.roles:
            if settings[role] is not None:
                raise ValueError(f"{role} and {ROLES[role][0]} do the same: give one")
        return rows, layout

    def _later_rows(self, X: Any, y: Any, **roles: Any) -> Rows:
        X, y = split_target(X, y)
        return self._with_targets(self._points(X, *ROLES), y, roles)

    def _with_targets(self, inputs: Columns, y: Any, roles: dict[str, Any]) -> Rows:
        count = row_count(inputs)
        targets, is_matrix = read_targets(y, count, self.skip_missing)
        return Rows(inputs, targets, read_roles(count, self.skip_missing, **roles), is_matrix)

    def _points(self, X: Any, *roles: str) -> Columns:
        fitted, owner = self._state(), type(self).__name__
        if isinstance(X, Frame):
            fitted.models[0].check_reading(X.reading)
        return read_points(X, fitted.models[0], fitted.layout, owner, self.skip_missing, roles)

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

    def fit(self: Self, X: Any, y: Any, sample_weight: Any = None, noise_sd: Any = None) -> Self:
        """Fits a model to each column of y.

        X is an array, whose columns are called x1, x2, ..., or a frame: what `bellfit.read` gives,
        a dict of columns, or one of pandas, Polars or Arrow. With a frame, y may be the name of a
        column. `sample_weight` is how many identical rows each row stands for, and `noise_sd` each
        row's known sd, besides the common noise.
        """
        rows, layout = self._first_rows(X, y, sample_weight=sample_weight, noise_sd=noise_sd)
        return self._adopt(self._fit_rows(rows, layout, self._settings()), warns=True)

    def partial_fit(
        self: Self,
        X: Any,
        y: Any,
        sample_weight: Any = None,
        noise_sd: Any = None,
        *,
        refit: bool = False,
    ) -> Self:
        """Adds rows. The first call is a `fit`.

        A linear model becomes that of all the rows, with its basis as first resolved. A GP keeps
        its kernel and hyperparameters, unless `refit` is true.
        """
        if not self.__sklearn_is_fitted__():
            return self.fit(X, y, sample_weight, noise_sd)
        fitted, settings = self._fitted, {"refit": refit, "threads": self.threads}
        rows = self._later_rows(X, y, sample_weight=sample_weight, noise_sd=noise_sd)
        pairs = zip(fitted.models, rows.for_models(fitted.models), strict=True)
        models = [model.update(columns, settings) for model, columns in pairs]
        return self._adopt(Fitted(models, fitted.layout, fitted.is_matrix), warns=True)

    def summary(self, level: float = 0.95) -> Any:
        """What was found, as a `Summary`; a list of them for several targets."""
        settings = {"level": level, "threads": self.threads}
        return self._state().each(lambda model: model.summary(settings))

    def save(self, path: AnyPath) -> None:
        """Writes the file that `bellfit.load` and the command read."""
        self._state().only("save").save(path)

    @property
    def estimators_(self: Self) -> list[Self]:
        """An estimator for each target."""
        fitted = self._state()
        return [clone(self)._adopt(Fitted([model], fitted.layout)) for model in fitted.models]

    def _number(self, field: str) -> Any:
        fitted = self._state()
        values = np.array([model.usual_summary[field] for model in fitted.models], dtype=float)
        return values if fitted.is_matrix else float(values[0])

    @property
    def noise_sd_(self) -> Any:
        """The sd of the common noise."""
        return self._number("noise_sd")

    @property
    def log_evidence_(self) -> Any:
        """log p(y | X, hyperparameters); NaN without a proper prior."""
        return self._number("log_evidence")

    @property
    def log_evidence_integrated_(self) -> Any:
        """The same with the estimated hyperparameters integrated out, as `compare` uses it."""
        return self._number("log_evidence_integrated")

    def _intercepts(self) -> int:
        return int(self._state().models[0].option("no_intercept") != "true")

    @property
    def coef_names_(self) -> list[str]:
        """The terms of the basis, without the intercept."""
        return self._state().models[0].coefficient_names[self._intercepts() :]

    @property
    def coef_(self) -> Any:
        """Their coefficients' means, in the data's units; a row for each of several targets."""
        fitted, first = self._state(), self._intercepts()
        # SelectFromModel and RFE take coef_ to have an entry for each column of X, and offer no
        # other way to tell them that it has one for each term.
        if sys._getframe(1).f_globals.get("__name__", "").startswith("sklearn.feature_selection"):
            names = fitted.layout.names
            return fitted.stacked([by_column(model, names) for model in fitted.models], 0)
        return fitted.stacked([model.coefficients[first:] for model in fitted.models], 0)

    @property
    def intercept_(self) -> Any:
        fitted, count = self._state(), self._intercepts()
        values = np.array([model.coefficients[0] if count else 0.0 for model in fitted.models])
        return values if fitted.is_matrix else float(values[0])

    @property
    def posterior_(self) -> Any:
        """A `Gaussian` with the mean and covariance of the coefficients, intercept first."""
        return self._state().each(lambda model: Gaussian(*model.posterior()))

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
