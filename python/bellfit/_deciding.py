"""The questions that a fitted model answers: what differs, what to try, what gave a reading, and
what matters."""

from __future__ import annotations  # so that help() shows types by their short names

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from bellfit._answers import (
    Answer,
    Sensitivity,
    assignments,
    bounds_text,
    joined,
    run_inversion,
    run_sensitivity,
    run_suggestion,
    save_text,
    variations_text,
)
from bellfit._columns import read_column, read_group
from bellfit._frame import Frame
from bellfit._inputs import OptionalColumns, find_name, labelled, name_list, read_inputs
from bellfit._native.library import Handle, lib, text_from
from bellfit._native.model import AnyPath, Model
from bellfit._native.options import Options
from bellfit._native.table import Column, Columns, Table
from bellfit._predicting import Predictor
from bellfit._reading import is_path, read_path

AVERAGES = "mean", "sd", "lower", "upper", "latent_sd", "latent_lower", "latent_upper"
DIFFERENCES = (
    *("difference", "difference_sd", "difference_lower", "difference_upper"),
    "probability_greater",
)

Values = str | Mapping[str, Any] | None


def is_empty(X: Any) -> bool:
    if X is None or is_path(X):
        return X is None
    columns = labelled(X)
    return len(X if columns is None else next(iter(columns.values()), ())) == 0


class Decider(Predictor):
    def _one_model(self, purpose: str) -> Model:
        return self._state().unsplit(purpose).only(purpose)

    def _known_columns(self, X: Any, model: Model, also: Sequence[str] = ()) -> Columns:
        """Those of the model's columns that X has. The library says which it misses."""
        roles: OptionalColumns = self._columns_of("offset", "noise_column", "exposure", "trials")
        kinds: OptionalColumns = {**model.inputs, **roles, **dict.fromkeys(also, "number")}
        if is_path(X):
            wanted = [*kinds, *model.groups]
            X = read_path(X, None, lambda name: find_name(name, wanted) is not None, model, {})
        if isinstance(X, Frame):
            model.check_reading(X.reading)
        given = {str(label): one for label, one in (labelled(X) or {}).items()}
        if not any(find_name(name, given) for name in kinds):
            return self._points(X, roles)
        columns = {}
        for name in (*kinds, *model.groups):
            if (found := find_name(name, given)) is not None and name in model.groups:
                columns[name] = read_group(name, given[found])
            elif found is not None:
                levels = model.levels.get(name, ())
                columns[name] = read_column(name, given[found], kinds[name], levels)
        return columns

    def contrast(
        self, X: Any, versus: Values = None, *, averaged: bool = False, level: float = 0.95
    ) -> Frame:
        """Estimates differences between treatments, or averages over rows, with intervals.

        Parameters
        ----------
        X : the points, as an array, a frame or the path of a file, with the inputs that `fit` had.
        versus : the inputs to change, such as `{"dose": 0}`. Each row is compared with the same row
            after that change.
        averaged : give one row, for the average over X. Give `versus`, `averaged` or both.
        level : the probability within each interval.

        Returns a `Frame`. With `versus` it has "difference", "difference_sd", "difference_lower",
        "difference_upper" and "probability_greater". With `averaged` it has the average's "mean",
        "latent_sd", "latent_lower" and "latent_upper", and "sd", "lower" and "upper" for the
        average of one new observation at each row.
        """
        if versus is None and not averaged:
            raise ValueError("a contrast needs versus, averaged or both")
        model = self._one_model("contrast")
        names = [*(AVERAGES if averaged else ()), *(() if versus is None else DIFFERENCES)]
        options = self._options(versus=assignments(versus), averaged=averaged, level=level)
        table = self._table(X)
        self._warn_of_points(table)
        found = model.by_name(lib.bf_contrast, table, names, options)
        return Frame(zip(names, found, strict=True))

    def suggest(
        self,
        runs: int = 1,
        *,
        maximize: bool = False,
        minimize: bool = False,
        aim: float | None = None,
        explore: bool = False,
        bounds: Values = None,
        integer: str | Sequence[str] | None = None,
        constraint: str | Sequence[str] | None = None,
        at: Values = None,
        candidates: Any = None,
        pending: Any = None,
        allow_repeats: bool = False,
        level: float = 0.95,
        seed: int = 0,
        picture: AnyPath | bool | None = None,
    ) -> Answer:
        """Chooses the runs to make next, for one of `maximize`, `minimize`, `aim` and `explore`.

        Parameters
        ----------
        runs : how many runs to choose, to be made together.
        maximize, minimize : seek the highest target, or the lowest.
        aim : seek this value of the target.
        explore : go where the model is least sure.
        bounds : a dict that gives an input a tuple (low, high) or (low, high, "log"), or a list of
            the values that it may take. By default inputs keep to the rows' ranges and levels.
        integer : the inputs that take only whole numbers.
        constraint : a linear condition such as "a + b + c = 1", or a list of them.
        at : inputs to hold, such as `{"catalyst": "B"}`.
        candidates : rows, as `predict` takes them, that are the only settings allowed.
        pending : runs that are under way or have failed, which new runs stay away from.
        allow_repeats : allow settings that have a result already.
        level : the probability within each interval.
        seed : the seed of the search.
        picture : a file to write a picture of the runs to, or True to keep it in the result alone.

        Returns an `Answer` with a row for each run. Its columns are the inputs; the target, as NaN
        to fill in; and "mean", "sd", "lower", "upper" and "expected_improvement".
        """
        model = self._one_model("suggest")
        goal = {"maximize": maximize, "minimize": minimize, "aim": aim, "explore": explore}
        space = {"bounds": bounds_text(bounds), "constraint": joined(constraint)}
        options = self._options(
            **goal, **space, integer=name_list("integer", integer), at=assignments(at)
        )
        options.update(runs=runs, allow_repeats=allow_repeats, level=level, seed=seed)
        options.update(verbose=self.verbose)
        listed = None if candidates is None else Table(self._known_columns(candidates, model))
        started = None if is_empty(pending) else Table(self._known_columns(pending, model))
        return run_suggestion(model, listed, started, options, picture)

    def _readings(self, observed: Any, model: Model) -> Columns:
        names = "observed", model.column("target") or ""
        if is_path(observed):
            observed = read_path(observed, None, lambda _: True, model, {})
        if (given := labelled(observed)) is None:
            values = np.atleast_1d(np.asarray(observed, dtype=np.float64))
            if values.size != len(values):
                raise ValueError("give one value for each sample: of several readings, their mean")
            return {"observed": Column(values.ravel())}
        labels = [str(label) for label in given]
        if any(find_name(name, labels) for name in names):
            return self._known_columns(observed, model, names)
        if len(labels) != 1:
            raise ValueError(f"the readings need a column called {names[1]!r} or 'observed'")
        return {labels[0]: read_column(labels[0], next(iter(given.values())), "number")}

    def invert(
        self,
        observed: Any,
        *,
        solve: str | None = None,
        at: Values = None,
        replicates: int = 1,
        latent: bool = False,
        bounds: Values = None,
        level: float = 0.95,
        picture: AnyPath | bool | None = None,
    ) -> Answer:
        """Finds the input that gave each reading, as on a calibration curve.

        Parameters
        ----------
        observed : a reading, or several. It may also be a frame or a file that has them beside any
            other inputs, in the target's column or one called "observed".
        solve : the input to find, if there are several.
        at : a dict of the other inputs' values.
        replicates : how many readings each value is the mean of.
        latent : take each value as one of the function itself, such as 0.5 for an ED50.
        bounds : where to look on a curve that turns, such as `{"dose": (0, 5)}`.
        level : the probability within each interval.
        picture : a file to write a picture of the curve to, or True to keep it in the result alone.

        Returns an `Answer` with "observed", "estimate", "lower", "upper" and "in_range". An
        unbounded end is NaN, and so is the estimate of a reading that the curve never reaches, or
        reaches twice.
        """
        model = self._one_model("invert")
        options = self._options(solve=solve, at=assignments(at), bounds=bounds_text(bounds))
        options.update(replicates=replicates, latent=latent, level=level)
        return run_inversion(model, Table(self._readings(observed, model)), options, picture)

    def sensitivity(
        self,
        vary: Values = None,
        *,
        at: Values = None,
        quantiles: Sequence[float] | None = None,
        level: float = 0.95,
        seed: int = 0,
        picture: AnyPath | bool | None = None,
    ) -> Sensitivity:
        """Estimates each input's share of the function's variance, and the spread of its output.

        Parameters
        ----------
        vary : a dict that gives an input "uniform(LOW, HIGH)", "normal(MEAN, SD)",
            "lognormal(MEDIAN, LOG_SD)", a tuple (low, high) for a uniform range, or a list of
            values. The other inputs are uniform over the rows' ranges and levels.
        at : a dict of inputs to hold.
        quantiles : which quantiles of the output to give, such as [0.1, 0.9].
        level : the probability within each interval.
        seed : the seed of the sampled inputs.
        picture : a file to write the picture to. The result holds the picture in any case.

        Returns a `Sensitivity`. Its "inputs" each have a "name" and the Sobol indices "first_order"
        and "total", with "_lower" and "_upper". Its "output" has "mean", "sd" and "quantiles".
        """
        shares = None if quantiles is None else np.ravel(quantiles).tolist()
        options = self._options(vary=variations_text(vary), at=assignments(at), quantiles=shares)
        options.update(level=level, seed=seed, verbose=self.verbose)
        return run_sensitivity(self._one_model("analyse sensitivity"), options, picture)

    def export(self, path: AnyPath | None = None, *, to: str = "c", name: str = "model") -> str:
        """Writes the model as one C99 file that needs only libm.

        The code defines `void NAME_predict(const double *x, double *mean, double *sd)`.

        Parameters
        ----------
        path : a file to write the code to.
        to : the language. "c" is the only one.
        name : what the code's names begin with.

        Returns the code as text.
        """
        options = Options({"to": to, "name": name})
        code = text_from(Handle(lib.bf_free, lib.bf_export, self._one_model("export"), options))
        save_text(code, path)
        return code


def design(
    bounds: Values = None,
    runs: int | None = None,
    *,
    integer: str | Sequence[str] | None = None,
    constraint: str | Sequence[str] | None = None,
    at: Values = None,
    candidates: Any = None,
    pending: Any = None,
    target: str | None = None,
    seed: int = 0,
    picture: AnyPath | bool | None = None,
) -> Answer:
    """Makes a first design: runs that fill the space, for when there is no model yet.

    Parameters
    ----------
    bounds : a dict that gives each input a tuple (low, high) or (low, high, "log"), or a list of
        the values that it may take, such as `{"temp": (20, 80), "catalyst": ["A", "B"]}`.
    runs : how many runs. By default there are two for each input and two more, but at least 10.
    integer : the inputs that take only whole numbers.
    constraint : a linear condition such as "a + b + c = 1", or a list of them.
    at : a dict of inputs to hold.
    candidates : rows that are the only settings allowed.
    pending : runs that are under way or have failed, which new runs stay away from.
    target : the name of the column that is left to fill in. By default it is "y".
    seed : the seed of the search.
    picture : a file to write a picture of the runs to, or True to keep it in the result alone.

    Returns an `Answer` with the columns that a model's `suggest` gives. Only the inputs are filled
    in.
    """
    options = {"bounds": bounds_text(bounds), "runs": runs, "target": target, "seed": seed}
    options.update(constraint=joined(constraint), at=assignments(at))
    listed = None if candidates is None else table_of(candidates)
    started = None if is_empty(pending) else table_of(pending)
    whole = {**options, "integer": name_list("integer", integer)}
    return run_suggestion(None, listed, started, whole, picture)


def table_of(X: Any) -> Table:
    if is_path(X):
        X = read_path(X, None, lambda _: True, None, {})
    return Table(read_inputs(X, lambda _: True, True)[0])
