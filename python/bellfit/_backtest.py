"""Scores a series' forecasts from earlier origins."""

import ctypes
from typing import Any

from bellfit._base import Estimator
from bellfit._frame import Frame
from bellfit._native.io import IoOptions
from bellfit._native.io_library import io_lib
from bellfit._native.library import Handle, call, encoded, lib, texts
from bellfit._native.model import AnyPath, path_bytes
from bellfit._native.options import Options, interruptible
from bellfit._native.table import Table, copy_column
from bellfit._reading import as_array
from bellfit._summary import Summary
from bellfit._warnings import warn


class Backtest(Summary):
    """The fields of `bellfit backtest --json`. A notebook also shows the picture."""

    forecasts: Frame  # a row for each, with its origin, its step and what was observed
    picture: str  # the errors and the coverage by step, as SVG

    def _repr_html_(self) -> str:
        return super()._repr_html_() + self.picture


def run_backtest(table: Table, settings: dict[str, Any]) -> Backtest:
    forecasts = ctypes.c_void_p()

    def summarise(options: Options, summary: object, error: object) -> Any:
        return lib.bf_backtest(table, options, summary, ctypes.byref(forecasts), error)

    try:
        with interruptible(Options(settings)) as options:
            summary = Handle(lib.bf_summary_free, summarise, options)
        result = Backtest.of(summary)
        names = enumerate(texts(lib.bf_table_column_name, forecasts))
        result.forecasts = Frame((name, as_array(copy_column(forecasts, j))) for j, name in names)
    finally:
        lib.bf_table_free(forecasts)
    picture = Handle(lib.bf_free, io_lib().bf_io_plot_backtest, summary, IoOptions("report", {}))
    result.picture = ctypes.string_at(picture.address).decode()
    return result


def backtest(
    estimator: Estimator,
    X: Any,
    y: Any,
    ahead: int,
    origins: int | None = None,
    *,
    level: float = 0.95,
    picture: AnyPath | None = None,
    sample_weight: Any = None,
    noise_sd: Any = None,
) -> Backtest:
    """Fits a series anew at each of several origins, and scores its forecasts of what came next.

    Parameters
    ----------
    estimator : defines the model, such as `GPRegressor()`. It is left as it is.
    X, y : as its `fit` takes them. The future values of other inputs count as known.
    ahead : how many steps to forecast from each origin.
    origins : how many fits to make. By default 5, or as many as the later half of the rows allows.
    picture : a path to which the picture is written.

    The result has "rmse", "mase", "crps" and "coverage", also by step in "steps" and for the naive
    forecast in "naive"; and the attributes `forecasts` and `picture`.
    """
    if not isinstance(estimator, Estimator):
        raise TypeError(
            "backtest takes an estimator first, as in backtest(GPRegressor(), X, y, 12)"
        )
    rows, layout = estimator._first_rows(X, y, sample_weight=sample_weight, noise_sd=noise_sd)
    if len(rows.targets) != 1:
        raise ValueError(f"a backtest takes one target, not {len(rows.targets)}")
    columns, names = rows.for_fit(next(iter(rows.targets)))
    own = {"ahead": ahead, "origins": origins, "level": level}
    settings = {**estimator._settings(), **estimator._settings_for(rows), **names, **own}
    result = run_backtest(Table(columns, layout.origin, rows.reading), settings)
    warn(result["warnings"])
    if picture is not None:
        call(io_lib().bf_io_save_text, encoded(result.picture), path_bytes(picture))
    return result
