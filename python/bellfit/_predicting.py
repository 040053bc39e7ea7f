"""What regressors and classifiers alike predict, draw and score."""

from __future__ import annotations  # so that help() shows types by their short names

import os
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from bellfit._ahead import points_ahead
from bellfit._base import Estimator
from bellfit._cautions import CAUTIONS, warn_of_cautions, warn_of_rough_slopes
from bellfit._functions import by_name
from bellfit._inputs import OptionalColumns
from bellfit._native.library import Array
from bellfit._native.model import AnyPath, Model
from bellfit._native.options import text_of
from bellfit._native.table import Columns, Table, row_count
from bellfit._random import RandomState, seed_from
from bellfit._report import Picture, Report, draw
from bellfit._rows import add_roles, free_name, read_roles
from bellfit._warnings import warn


def warn_of_unseen(model: Model, unseen: Array) -> None:
    for index in np.unique(unseen[unseen > 0]):
        name, rows = [*model.inputs, *model.groups][int(index) - 1], int((unseen == index).sum())
        warn([f"'{name}' has a level that the model has not seen, in {rows} of the rows"])


class Predictor(Estimator):
    def _table(self, X: Any, noise_sd: Any = None) -> Table:
        columns = self._points(X, self._columns_of("noise_column", "exposure", "trials"))
        roles = read_roles(row_count(columns), self.skip_missing, noise_sd=noise_sd)
        return Table(add_roles(columns, roles, self._fitted.models[0]) if roles else columns)

    def _options(self, **settings: object) -> dict[str, object]:
        return {"threads": self.threads, **settings}

    def _results(self, table: Table, names: Sequence[str], **settings: object) -> list[Array]:
        fitted = self._fitted
        checks = ["unseen"] if fitted.models[0].levels or fitted.models[0].groups else []
        options = self._options(**settings)
        asked = [*names, *CAUTIONS, *checks]
        found = [model.predict(table, asked, options) for model in fitted.models]
        if checks:
            warn_of_unseen(fitted.models[0], found[0][-1])
        if not settings.get("from_prior"):
            warn_of_cautions(fitted.models[0], found[0][len(names) :][: len(CAUTIONS)])
        return [fitted.stacked([own[k] for own in found]) for k in range(len(names))]

    def _warn_of_points(self, table: Table) -> None:
        """Of unseen levels, and of points far from the rows."""
        self._results(table, [])

    def _parts(self, model: Model, table: Table, names: list[str], return_std: bool) -> list[Array]:
        """The means and perhaps the sds, with a column for each name."""
        suffixes = ["", "_sd"] if return_std else [""]
        asked = [name + suffix for name in names for suffix in suffixes]
        found = np.array(model.predict(table, asked, self._options()))
        return list(found.reshape(len(names), len(suffixes), table.rows).transpose(1, 2, 0))

    def predict_components(self, X: Any, return_std: bool = False) -> Any:
        """Splits the prediction into its additive parts, such as a trend and a cycle.

        Parameters
        ----------
        X : the points, as an array, a frame or the path of a file, with the inputs that `fit` had.
        return_std : also return the sd of each part.

        Returns an array with a row for each point and a column for each of the summary's
        "components"; with `return_std`, a pair of such arrays. Several targets give a list, since
        their parts may differ.
        """
        self._state().unsplit("predict_components")
        table = self._table(X)

        def parts_of(model: Model) -> Any:
            names = [f"component_{k + 1}" for k in range(model.component_count)]
            found = self._parts(model, table, names, return_std)
            return tuple(found) if return_std else found[0]

        return self._fitted.each(parts_of)

    def predict_gradient(self, X: Any, return_std: bool = False) -> Any:
        """Predicts the slope of the function along each column of X.

        If the fit chose a kernel with a part that has no derivative, the slopes leave that part out
        and a `BellfitWarning` says so.

        Parameters
        ----------
        X : the points, as an array, a frame or the path of a file, with the inputs that `fit` had.
        return_std : also return the sd of each slope.

        Returns an array with a row for each point and a column for each column of the training X;
        with `return_std`, a pair of such arrays. A date's slope is per day, a category's is NaN,
        and that of a column which is not an input is 0.
        """
        table, fitted = self._table(X), self._fitted
        kinds = [fitted.models[0].inputs.get(name) for name in fitted.layout.names]
        sloping = [j for j, kind in enumerate(kinds) if kind in ("number", "date")]
        inputs = list(fitted.models[0].inputs)
        names = [f"slope:{inputs.index(fitted.layout.names[j]) + 1}" for j in sloping]
        found = np.zeros((2 if return_std else 1, len(fitted.models), table.rows, len(kinds)))
        found[..., [kind == "category" for kind in kinds]] = np.nan
        for k, model in enumerate(fitted.models):
            found[:, k][..., sloping] = self._parts(model, table, names, return_std)
            warn_of_rough_slopes(model, table)
        slopes = tuple(fitted.stacked(list(one)) for one in found)
        return slopes if return_std else slopes[0]

    def _draw_options(self, random_state: RandomState, **settings: object) -> list[Any]:
        """Each target has its own seed, since they are independent."""
        seed, count = seed_from(random_state), len(self._state().models)
        return [self._options(seed=(seed + (k << 32)) % 2**64, **settings) for k in range(count)]

    def _draws(self, table: Table, count: int, seed: RandomState, **settings: object) -> Array:
        pairs = zip(self._fitted.models, self._draw_options(seed, **settings), strict=True)
        try:
            draws = [model.sample(table, count, own) for model, own in pairs]
        except ValueError as error:
            if getattr(error, "options", None) != ["noisy", "noise"]:
                raise
            raise ValueError(
                "a prior needs noise to draw observations; latent=True draws the function alone"
            ) from None
        return self._fitted.stacked(draws, 1)

    def sample_coefficients(
        self, n_samples: int = 1, random_state: RandomState = 0, *, from_prior: bool = False
    ) -> Array:
        """Draws coefficients. With the same seed, they are those of the draws of `sample_y`.

        Parameters
        ----------
        n_samples : how many draws to make.
        random_state : a seed, or a NumPy random generator. The same seed gives the same draws.
        from_prior : use the prior instead of the posterior, with the fitted hyperparameters.

        Returns an array with a row for each coefficient, intercept first, and a column for each
        draw.
        """
        options = self._draw_options(random_state, from_prior=from_prior)
        pairs = zip(self._fitted.models, options, strict=True)
        return self._fitted.stacked(
            [model.sample_weights(n_samples, own) for model, own in pairs], 1
        )

    def ahead(self, steps: int, step: float | str | None = None, *, at: Any = None) -> Any:
        """Makes the points that continue a series, to give to `predict`.

        Parameters
        ----------
        steps : how many steps to go past the latest time.
        step : the size of a step, as a number or a duration such as "6h". By default it is the
            data's own.
        at : the future values of any other inputs, as a dict or a frame. Give each input one value,
            or one for each step.

        Returns an array if time is the only input, and otherwise a `Frame`. Under `by` it is a
        `Frame` that continues each level in turn. Dates are in UTC.
        """
        fitted, size = self._state(), None if step is None else text_of("step", step)
        return points_ahead(fitted.models[0], fitted.layout.names, steps, size, at)

    def leave_one_out(
        self,
        X: Any,
        y: Any,
        sample_weight: Any = None,
        noise_sd: Any = None,
        *,
        loo_by: str | None = None,
    ) -> tuple[Array, Array]:
        """Predicts each training row from the other rows.

        The model is not fitted again: the predictions have a closed form, with the hyperparameters
        held at their fitted values.

        Parameters
        ----------
        X, y, sample_weight, noise_sd : what `fit` was given.
        loo_by : a column of X. Rows that share a value of it are left out together.

        Returns two arrays with a value for each row: the means and the sds.
        """
        fitted, options = self._state(), self._options(loo=loo_by is None, loo_by=loo_by)
        also: OptionalColumns = {} if loo_by is None else {loo_by: None}
        rows = self._later_rows(X, y, also, sample_weight=sample_weight, noise_sd=noise_sd)
        pairs = zip(fitted.models, rows.for_models(fitted.models), strict=True)
        found = [model.score_rows(Table(own), ["mean", "sd"], options) for model, own in pairs]
        means, sds = zip(*found, strict=True)
        return fitted.stacked(means), fitted.stacked(sds)

    def _drawn(
        self,
        kind: str | None,
        path: AnyPath | None,
        X: Any,
        y: Any,
        others: Any,
        options: dict[str, Any],
        **roles: Any,
    ) -> str:
        """The text of one kind of picture, or with None of the report."""
        method = "report" if kind is None else "plot"
        named = {} if others is None else by_name((others,), first=2)
        estimators = {free_name("this model", named): self, **named}
        models = {
            name: one._state().unsplit(f"a {method}").only(method)
            for name, one in estimators.items()
        }
        if not isinstance(path, str | bytes | os.PathLike | None):
            place = "first" if kind is None else "after the kind"
            raise TypeError(f"{method} takes a path {place}; give rows as {method}(X=X, y=y)")
        columns: Columns = {}
        if X is not None or y is not None:
            for name, one in estimators.items():
                columns = one._later_rows(X, y, **roles).for_models([models[name]])[0] | columns
        return draw(kind, models, columns or None, self._options(**options), path)

    def report(
        self,
        path: AnyPath | None = None,
        X: Any = None,
        y: Any = None,
        sample_weight: Any = None,
        noise_sd: Any = None,
        *,
        others: Any = None,
        **options: Any,
    ) -> Report:
        """Makes one HTML page of what the model found, with pictures and checks.

        It is the page of `bellfit report`, and needs no Matplotlib.

        Parameters
        ----------
        path : a file to write the page to.
        X, y : rows to draw and to check the model against. They may be new rows or the training
            rows, which a linear model does not keep.
        sample_weight, noise_sd : each row's count and known sd, if the model was fitted with them.
        others : fitted estimators to compare this one with: one, a list, or a dict by name.
        options : any of the keywords that follow.
        at : a dict of inputs, or a list of up to eight such dicts. The density of a new observation
            is drawn at each, and inputs that do not vary are held at the first.
        grid : where to draw an input, as a dict of (first, last, points) such as `{"dose": (0, 10,
            200)}`.
        ahead, step : how many steps of time to draw past the end, and the size of a step.
        draws, seed : how many functions to draw, by default 5, and the seed of those draws.
        level : the probability within each interval, by default 0.95.
        loo_rows : check a GP on only about this many of its rows.
        prior_probabilities : the probability of this model and of each of `others`, before the
            data. By default they are equal.
        data_name, command : what the page calls the rows X, and a command line for it to list.
        threads : how many threads to use, in place of the estimator's `threads`.

        Returns the page as a `Report`, which is text that a notebook shows.
        """
        roles = {"sample_weight": sample_weight, "noise_sd": noise_sd}
        return Report(self._drawn(None, path, X, y, others, options, **roles))

    def plot(
        self,
        kind: str = "fit",
        path: AnyPath | None = None,
        X: Any = None,
        y: Any = None,
        sample_weight: Any = None,
        noise_sd: Any = None,
        *,
        others: Any = None,
        **options: Any,
    ) -> Picture:
        """Draws one picture as SVG, as `bellfit plot` does.

        It needs no Matplotlib. To draw on Matplotlib axes, use the module `bellfit.plot`.

        Parameters
        ----------
        kind : "fit", "draws", "components", "effects", "map", "coefficients", "contours",
            "covariance", "residuals", "calibration", "compare" or "graph". If a kind does not apply
            to the model, the error lists those that do.
        path : a file to write the picture to.
        X, y, sample_weight, noise_sd : rows to draw, as `report` takes them.
        others : fitted estimators to draw with this one: one, a list, or a dict by name.
        options : the keywords of `report`, and the two that follow.
        along : the inputs to draw along, or for "contours" the coefficients. By default the
            strongest inputs, or the first coefficients.
        width : the picture's width in pixels, by default up to 800.

        Returns a `Picture`, which is text that a notebook shows.
        """
        roles = {"sample_weight": sample_weight, "noise_sd": noise_sd}
        return Picture(self._drawn(str(kind), path, X, y, others, options, **roles))

    def evaluate(
        self,
        X: Any = None,
        y: Any = None,
        sample_weight: Any = None,
        noise_sd: Any = None,
        *,
        level: float = 0.95,
        loo: bool = False,
        loo_by: str | None = None,
        loo_rows: int | None = None,
        coefficients: ArrayLike | None = None,
        noise: float | None = None,
    ) -> Any:
        """Measures the errors of the predictions and how well the intervals hold.

        Parameters
        ----------
        X, y : the rows to score, as `fit` takes them. Under `loo` or `loo_by` they are the training
            rows. A GP, or a model with groups, keeps those, so it needs X and y only if the column
            `loo_by` is new to it.
        sample_weight, noise_sd : each row's count and known sd, if the model was fitted with them.
        level : the probability within the intervals whose coverage is measured.
        loo : leave out each training row in turn.
        loo_by : a column of X. Training rows that share a value of it are left out together.
        loo_rows : leave out only about this many of a GP's rows, spread evenly.
        coefficients : for a linear model, coefficients to score in place of the fitted ones,
            intercept first.
        noise : the noise sd to score those coefficients with. By default it is the fitted one.

        Returns a `Summary` with "rmse", "mae", "r_squared", "log_density", "crps" and "coverage". A
        target of yes or no also gets "log_loss", "brier" and "auc".
        """
        fitted, options = self._state(), self._options(level=level, loo=loo, loo_by=loo_by)
        weights = None if coefficients is None else np.ravel(coefficients).tolist()
        options.update(loo_rows=loo_rows, coefficients=weights, noise=noise)
        if X is None:
            return fitted.each(lambda model: model.score(None, options))
        also: OptionalColumns = {} if loo_by is None else {loo_by: None}
        rows = self._later_rows(X, y, also, sample_weight=sample_weight, noise_sd=noise_sd)
        pairs = zip(fitted.models, rows.for_models(fitted.models), strict=True)
        return fitted.listed([model.score(columns, options) for model, columns in pairs])
