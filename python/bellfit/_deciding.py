"""The questions that a fitted model answers: what differs, what to try, what gave a reading, and
what matters."""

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
        """Differences between treatments, or averages over rows, with intervals.

        Parameters
        ----------
        X : the rows, as `predict` takes them.
        versus : the inputs to change, such as `{"dose": 0}`. Each row is compared with the same
            row after that change.
        averaged : give one row, for the average over X.

        With `versus` the result has "difference", "difference_sd", "difference_lower",
        "difference_upper" and "probability_greater". With `averaged` it also has the average's
        "mean", its "latent_sd", "latent_lower" and "latent_upper", and "sd", "lower" and "upper"
        for the average of one new observation at each row.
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
        repeats: bool = False,
        level: float = 0.95,
        seed: int = 0,
        picture: AnyPath | bool | None = None,
    ) -> Answer:
        """The runs to make next. Give one of `maximize`, `minimize`, `aim` and `explore`.

        Parameters
        ----------
        runs : how many, to be made together.
        bounds : for each input a tuple (low, high) or (low, high, "log"), or a list of the values
            that it may take. By default, the rows' ranges and levels.
        integer : the inputs that take only whole numbers.
        constraint : linear conditions, such as "a + b + c = 1".
        at : inputs to hold, such as `{"catalyst": "B"}`.
        candidates : rows, as `predict` takes them, that are the only settings allowed.
        pending : rows that are under way, or have failed.
        repeats : allow settings that have a result already.
        picture : a path for a picture of the runs, or True to keep it in the result alone.

        The result has the inputs; the target, as NaN to fill in; and "mean", "sd", "lower",
        "upper" and "expected_improvement". Its `rows` are the positions of any candidates taken.
        """
        model = self._one_model("suggest")
        goal = {"maximize": maximize, "minimize": minimize, "aim": aim, "explore": explore}
        space = {"bounds": bounds_text(bounds), "constraint": joined(constraint)}
        options = self._options(
            **goal, **space, integer=name_list("integer", integer), at=assignments(at)
        )
        options.update(runs=runs, repeats=repeats, level=level, seed=seed, verbose=self.verbose)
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
        """The input that gave each reading, as on a calibration curve.

        Parameters
        ----------
        observed : a reading, or several. Or a frame or a file that has them, in the target's column
            or one called "observed", beside any other inputs.
        solve : the input to find, if there are several. `at` holds the others.
        replicates : each value is the mean of so many readings.
        latent : each value is one of the function itself, such as 0.5 for an ED50.
        bounds : where to look, such as `{"dose": (0, 5)}`, for a curve that turns.
        picture : a path for a picture of the curve, or True to keep it in the result alone.

        The result has "observed", "estimate", "lower", "upper" and "in_range". An unbounded end is
        NaN, and so is the estimate of a reading that the curve never reaches, or reaches twice.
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
        picture: AnyPath | None = None,
    ) -> Sensitivity:
        """Each input's share of the function's variance, and the spread of its output.

        Parameters
        ----------
        vary : for some inputs, "uniform(LOW, HIGH)", "normal(MEAN, SD)",
            "lognormal(MEDIAN, LOG_SD)", a tuple (low, high) for a uniform range, or a list of
            values. The others are uniform over the rows' ranges and levels.
        at : inputs to hold.
        quantiles : those of the output to give.
        picture : a path to which the picture is written.

        The result's "inputs" each have a "name", and the Sobol indices "first_order" and "total",
        with "_lower" and "_upper". Its "output" has "mean", "sd" and "quantiles".
        """
        shares = None if quantiles is None else np.ravel(quantiles).tolist()
        options = self._options(vary=variations_text(vary), at=assignments(at), quantiles=shares)
        options.update(level=level, seed=seed, verbose=self.verbose)
        return run_sensitivity(self._one_model("analyse sensitivity"), options, picture)

    def export(self, path: AnyPath | None = None, *, to: str = "c", name: str = "model") -> str:
        """The model as one C99 file that needs only libm, which is also written to any `path`. It
        defines `void NAME_predict(const double *x, double *mean, double *sd)`."""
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
    """A first design: runs that fill the space, for when there is no model yet.

    Parameters
    ----------
    bounds : for each input a tuple (low, high) or (low, high, "log"), or a list of the values that
        it may take, such as `{"temp": (20, 80), "catalyst": ["A", "B"]}`.
    runs : how many. By default two for each input and two more, but at least 10.
    target : the name of the column that is left to fill in. By default "y".

    The other arguments, and the result, are those of a model's `suggest`.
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
