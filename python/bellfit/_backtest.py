"""Scores a series' forecasts from earlier origins."""

from __future__ import annotations  # so that help() shows types by their short names

from typing import Any

from bellfit._answers import picture_of, summary_and_table
from bellfit._base import Estimator
from bellfit._frame import Frame
from bellfit._native.library import lib
from bellfit._native.model import AnyPath
from bellfit._native.table import Table
from bellfit._summary import Summary
from bellfit._warnings import warn


class Backtest(Summary):
    """The scores that `backtest` returns: a `Summary` of the fields of `bellfit backtest --json`.

    A notebook also shows the picture.

    Attributes
    ----------
    forecasts : a `Frame` with a row for each forecast, which has its origin, its step and what was
        observed.
    picture : the errors and the coverage by step, as SVG text.
    """

    forecasts: Frame
    picture: str

    def _repr_html_(self) -> str:
        return super()._repr_html_() + self.picture


def backtest(
    estimator: Estimator,
    X: Any,
    y: Any,
    ahead: int,
    origins: int | None = None,
    *,
    level: float = 0.95,
    picture: AnyPath | bool | None = None,
    sample_weight: Any = None,
    noise_sd: Any = None,
) -> Backtest:
    """Fits a series anew at each of several origins, and scores its forecasts of what came next.

    Parameters
    ----------
    estimator : the model to test, such as `GPRegressor()`. It is left as it is.
    X, y : the whole series, as `fit` takes it. The future values of other inputs count as known.
    ahead : how many steps to forecast from each origin.
    origins : how many fits to make. By default 5, or as many as the later half of the rows allows.
    level : the probability within the intervals whose coverage is measured.
    picture : a file to write the picture to. The result holds the picture in any case.
    sample_weight, noise_sd : each row's count and known sd, as `fit` takes them.

    Returns a `Backtest` with "rmse", "mase", "crps" and "coverage". Its "steps" has the scores of
    each step, and its "naive" those of the naive forecast.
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
    table = Table(columns, layout.origin, rows.reading)
    summary, forecasts = summary_and_table(lib.bf_backtest, table, settings=settings)
    result = Backtest._of(summary)
    warn(result["warnings"])
    path = None if isinstance(picture, bool) else picture
    result.forecasts, result.picture = forecasts, picture_of(summary, path)
    return result
