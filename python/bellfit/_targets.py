"""Reads y: numbers, perhaps with limits among them, or two words."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import narwhals.stable.v2 as nw
import numpy as np
from sklearn.utils import check_array

from bellfit._columns import read_column
from bellfit._frame import Frame
from bellfit._inputs import find_name, has_text, labelled, texts_of, unmasked
from bellfit._limits import NUMBER, is_limit
from bellfit._native.library import Array
from bellfit._native.table import Column, Columns


class Targets(NamedTuple):
    columns: Columns
    is_matrix: bool  # y had two dimensions
    label_type: str = ""  # as a Layout has it


class OneTarget(dict[str, Any]):
    """A named y of one dimension."""


def split_target(X: Any, y: Any) -> tuple[Any, Any]:
    """y may name a column of a frame, or list several."""
    is_list = isinstance(y, list) and len(y) > 0 and all(isinstance(name, str) for name in y)
    if not (isinstance(y, str) or is_list) or (columns := labelled(X)) is None:
        return X, y
    labels = dict(zip(texts_of(columns), columns, strict=True))
    names = y if is_list else [y]
    absent = [name for name in names if name not in labels]
    has_row_each = is_list and len(y) == next(map(len, columns.values()), 0)
    if has_row_each and (absent or len(set(y)) < len(y)):
        return X, y
    if absent:
        raise ValueError(f"X has no column {absent[0]!r}; it has {list(labels)[:20]}")
    targets = {name: columns.pop(labels[name]) for name in dict.fromkeys(names)}
    inputs = X._with(columns.items()) if isinstance(X, Frame) else columns
    return inputs, targets if is_list else OneTarget(targets)


def named_sources(y: Any) -> tuple[dict[str, Any], bool] | None:
    """The columns of a frame or a series, and whether it has two dimensions. None for an array."""
    if y is None:
        raise ValueError("This estimator requires y to be passed, but the target y is None")
    columns, series = labelled(y), nw.from_native(y, series_only=True, pass_through=True)
    if columns is not None and has_text(columns):
        sources = dict(zip(texts_of(columns), columns.values(), strict=True))
        return sources, not isinstance(y, OneTarget)
    if isinstance(series, nw.Series):
        name = series.name if isinstance(series.name, str) and series.name.strip() else "y"
        return {name: series}, False
    return None


def array_sources(y: Any) -> tuple[dict[str, Any], bool]:
    y = unmasked(y)
    kind = np.asarray(y).dtype.kind
    if kind == "M":
        raise ValueError("y must hold numbers, not dates")
    is_text = kind in "OU" and has_text(np.asarray(y).flat)
    array = check_array(
        np.array(y, dtype=object) if is_text else y,
        dtype=None if is_text or kind == "b" else np.float64,
        ensure_2d=False,
        ensure_all_finite=False,
        input_name="y",
    )
    if array.ndim == 2:
        return {f"y{k + 1}": one for k, one in enumerate(array.T)}, True
    return {"y": array}, False


def read_target(name: str, source: Any, classes: Sequence[str], are_labels: bool) -> Column:
    """Numbers and truth values are words only where they spell the `classes`, or `are_labels`."""
    if classes or are_labels:
        words = read_column(name, source, "category", classes)
        if not classes or all(find_name(level, classes) for level in words.levels):
            return words
    try:
        return read_column(name, source, "number")
    except ValueError as error:
        if not has_text(source):
            raise
        words = read_column(name, source, "category")
        has_value = any(NUMBER.fullmatch(level) or is_limit(level) for level in words.levels)
        if has_value or not 0 < len(words.levels) <= 2:
            raise ValueError(f"{error}; a target is either numbers or two words") from None
        return words


def read_targets(y: Any, classes: Sequence[str], are_labels: bool) -> Targets:
    sources, is_matrix = named_sources(y) or array_sources(y)
    columns = {name: read_target(name, one, classes, are_labels) for name, one in sources.items()}
    return Targets(columns, is_matrix)


def by_level(column: Column, values: Sequence[float]) -> Array:
    """The value of each row's level."""
    return np.array([*values, np.nan])[np.nan_to_num(column.values, nan=-1).astype(np.intp)]


def as_numbers(target: Column, classes: Sequence[str]) -> Array:
    """With 0 and 1 for the two words."""
    if target.kind != "category":
        return target.values
    words = [find_name(level, classes) for level in target.levels]
    if None in words:
        expected = " or ".join(map(repr, classes)) or "numbers"
        raise ValueError(f"y must hold {expected}, not {target.levels[words.index(None)]!r}")
    return by_level(target, [classes.index(word) for word in words])
