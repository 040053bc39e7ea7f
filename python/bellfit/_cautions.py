"""Warns of predictions that deserve less trust than their intervals suggest."""

import math
from collections.abc import Sequence

import numpy as np

from bellfit._columns import dates_of
from bellfit._native.library import Array
from bellfit._native.model import Model
from bellfit._native.table import Table
from bellfit._warnings import warn

# Results of bf_predict: 0 at a point, or 1 plus the index of the input that calls for caution.
CAUTIONS = ("outside", "between")


def range_text(model: Model, name: str, joint: str) -> str:
    ends = model.input_range(name)[[0, 2]]
    if model.inputs[name] == "date":
        return f" {joint} ".join(np.datetime_as_string(dates_of(ends), unit="auto"))
    return f" {joint} ".join(f"{end:.10g}" for end in ends)


def first_marked(model: Model, marks: Array) -> str:
    return list(model.inputs)[int(marks[marks > 0][0]) - 1]


def points_text(marks: Array) -> str:
    count = np.count_nonzero(marks)
    return "1 point is" if count == 1 else f"{count} points are"


def names_several(marks: Array) -> bool:
    return len(np.unique(marks[marks > 0])) > 1


def warn_of_cautions(model: Model, marks: Sequence[Array]) -> None:
    """Once for each kind, given the results CAUTIONS."""
    outside, between = np.nan_to_num(marks)  # a level without a model has NaN
    doubt = "so the intervals may not hold"
    if outside.any():
        name = first_marked(model, outside)
        place = f"{'the first ' if names_several(outside) else ''}in '{name}'"
        extent = (
            "for their own level" if model.by else f"which ran from {range_text(model, name, 'to')}"
        )
        cause = f"{extent}; that is extrapolation"
        warn([f"{points_text(outside)} far outside the fitted rows, {place}, {cause}, {doubt}"])
    if between.any():
        name = first_marked(model, between)
        place = f"{'an input, the first of ' if names_several(between) else ''}'{name}'"
        cause = f"({range_text(model, name, 'and')}); two levels cannot show curvature"
        warn([f"{points_text(between)} between the only two levels of {place} {cause}, {doubt}"])


def warn_of_rough_slopes(model: Model, table: Table) -> None:
    (marks,) = model.predict(table, ["rough"], {})
    if marks.any():
        name = first_marked(model, marks)
        cause = f"a rough part of the chosen kernel has no derivative by '{name}'"
        warn([f"{cause}, so slopes leave it out; for the whole slope, fit a smoother kernel"])


class QuietRegion:
    """Points that cannot call for caution, and so may skip the library's checks."""

    def __init__(self, model: Model, columns: Sequence[str]) -> None:
        kept = dict(zip(model.inputs, model.rows()[0].T, strict=True))
        self.limits = [(-math.inf, math.inf, False)] * len(columns)
        for name, values in kept.items():
            low, _, high = model.input_range(name).tolist()
            has_gap = len(values) > 0 and not ((values > low) & (values < high)).any()
            self.limits[columns.index(name)] = low, high, has_gap

    def holds(self, point: list[float]) -> bool:
        for value, (low, high, has_gap) in zip(point, self.limits, strict=True):
            if value < low or value > high or (has_gap and low < value < high):
                return False
        return True
