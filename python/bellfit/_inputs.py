"""Reads X, as an array, a frame or a dict, into named columns."""

import math
import re
import sys
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
from scipy.sparse import issparse
from sklearn.utils import check_array

from bellfit._columns import read_column, read_group
from bellfit._native.model import Model
from bellfit._native.table import Column, Columns, Kind, constant
from bellfit._warnings import warn

# Columns that rows may have besides the inputs, each with its kind; None for any.
OptionalColumns = dict[str, Kind | None]

NUMBERED = re.compile(r"\bx[1-9]\d*\b")
LABEL_TYPE = re.compile(r"bool|u?int(?:8|16|32|64)|float(?:16|32|64)|datetime64\[\w+\]|str|object")
ORIGIN = re.compile(
    rf"(?:an array of (\d{{1,6}}) columns|a frame)(?: with labels of type ({LABEL_TYPE.pattern}))?"
)


def numbered(count: int) -> tuple[str, ...]:
    return tuple(f"x{j + 1}" for j in range(count))


@dataclass(frozen=True)
class Layout:
    """What the columns of an array stand for."""

    names: tuple[str, ...]
    is_named: bool = False  # else the names are x1, x2, ...
    labels: tuple[str, ...] = ()  # a frame's own, where it is not named by them
    label_type: str = ""  # NumPy's name for the type of a classifier's y

    @property
    def origin(self) -> str:
        """By which a model's file tells the width of an array that it was fitted to, and that it is
        a classifier's."""
        array = "" if self.is_named else f"an array of {len(self.names)} columns"
        if self.label_type:
            return f"{array or 'a frame'} with labels of type {self.label_type}"
        return array

    @classmethod
    def of(cls, model: Model) -> "Layout":
        sizes = [model.size_column] if model.size_column not in model.inputs else []
        names = (*model.inputs, *model.labels, *filter(None, [model.column("offset"), *sizes]))
        origin = ORIGIN.fullmatch(model.origin)
        width, label_type = origin.groups("") if origin else ("", "")
        if width and set(names) <= set(numbered(int(width))):
            return cls(numbered(int(width)), label_type=label_type)
        return cls(names, is_named=True, label_type=label_type)

    def takes_plain_points(self, model: Model) -> bool:
        """Whether a row of an array is what the model's predict_point takes."""
        is_plain = set(model.inputs.values()) <= {"number"} and model.column("offset") is None
        is_in_order = self.names == numbered(len(self.names)) or (
            self.names == tuple(model.inputs) and not all(map(NUMBERED.fullmatch, self.names))
        )
        has_role = model.column("noise_column") in self.names or model.size_column in self.names
        return is_plain and is_in_order and not has_role and not model.labels


def as_frame(X: Any) -> nw.DataFrame[Any] | None:
    if isinstance(X, np.ndarray):
        return None
    if type(X).__module__.startswith("dask"):
        raise TypeError("for a Dask collection, use bellfit.dask.fit and bellfit.dask.predict")
    if type(X).__name__ == "RecordBatch" and "pyarrow" in sys.modules:
        X = sys.modules["pyarrow"].Table.from_batches([X])
    frame = nw.from_native(X, pass_through=True)
    if isinstance(frame, nw.LazyFrame):
        raise TypeError("a lazy frame must be collected first")
    return frame if isinstance(frame, nw.DataFrame) else None


def unmasked(values: Any) -> Any:
    """A masked array with NaN, NaT or None in place of its masked cells."""
    if not np.ma.isMaskedArray(values):
        return values
    kind = values.dtype.kind
    cells = np.array(
        values.data, values.dtype if kind in "Mmc" else float if kind in "biuf" else object
    )
    cells[np.ma.getmaskarray(values)] = None
    return cells


def as_column(label: Any, values: Any) -> Any:
    series = nw.from_native(values, series_only=True, pass_through=True)
    if isinstance(series, nw.Series):
        return series
    array = unmasked(values) if isinstance(values, np.ndarray) else np.array(values, dtype=object)
    if array.ndim != 1:
        raise ValueError(f"column {label!r} must have one dimension, not the shape {array.shape}")
    return array


def labelled(X: Any) -> dict[Any, Any] | None:
    """The columns of a frame or a dict, by their labels. None for an array."""
    if isinstance(X, dict) and not issparse(X):  # one sparse format is a dict
        columns = {label: as_column(label, values) for label, values in X.items()}
        if len(lengths := {len(one) for one in columns.values()}) > 1:
            raise ValueError(f"the columns differ in their lengths: {sorted(lengths)}")
        return columns
    frame = as_frame(X)
    return None if frame is None else dict(zip(frame.columns, frame.iter_columns(), strict=True))


def texts_of(labels: Iterable[Any]) -> tuple[str, ...]:
    """Labels as a file would have them: 2021 is "2021"."""
    texts = tuple(map(str, labels))
    if len(set(texts)) < len(texts):
        twice = next(text for text in texts if texts.count(text) > 1)
        raise ValueError(f"two columns are both called {twice!r}")
    return texts


def has_text(labels: Iterable[Any]) -> bool:
    return any(isinstance(label, str) for label in labels)


def is_plain_matrix(X: Any) -> bool:
    """Then scikit-learn's checks, which cost more than a small prediction, would find nothing."""
    return type(X) is np.ndarray and X.ndim == 2 and X.size > 0 and X.dtype == np.float64


def sources_of(X: Any, takes_text: bool = False) -> tuple[list[Any], list[Any]]:
    """Each column as it came, and the labels, of which an array has none."""
    if is_plain_matrix(X):
        return list(X.T), []
    if (columns := labelled(X)) is not None:
        shape = next(map(len, columns.values()), 0), len(columns)
        if 0 in shape:
            raise ValueError(f"X has the shape {shape}, but needs a row and a column")
        return list(columns.values()), list(columns)
    X = unmasked(X)
    is_typed = takes_text or (isinstance(X, np.ndarray) and X.dtype.kind in "Mm")
    array = check_array(
        np.array(X, dtype=object) if takes_text and isinstance(X, list) else X,
        dtype=None if is_typed else np.float64,
        ensure_all_finite=False,
        input_name="X",
    )
    return list(array.T), []


def check_finite(columns: Iterable[tuple[str, Column]], source: str, skip_missing: bool) -> None:
    for name, column in columns:
        faulty = np.isinf(column.values) if skip_missing else ~np.isfinite(column.values)
        if faulty.any():
            row = int(faulty.argmax())
            place = f"in column '{name}', at position {row}"
            if np.isinf(column.values[row]):
                raise ValueError(f"Input {source} contains infinity, {place}")
            raise ValueError(
                f"Input {source} contains NaN, {place}; skip_missing=True passes over such rows"
            )


def is_finite_array(X: Any) -> bool:
    """One pass in the array's own order is far quicker than one for each column."""
    if not isinstance(X, np.ndarray) or X.dtype.kind != "f" or np.ma.isMaskedArray(X):
        return False
    with np.errstate(all="ignore"):
        return math.isfinite(np.asarray(X).sum())


def layout_for(labels: list[Any], width: int, expressions: str) -> Layout:
    """A frame with a text label is named by its labels. One that also has other labels may instead
    be addressed as an array is, if the options call its columns x1, x2, ..."""
    texts = texts_of(labels)
    is_all_text = all(isinstance(label, str) for label in labels)
    if has_text(labels) and (is_all_text or set(NUMBERED.findall(expressions)) <= set(texts)):
        return Layout(texts, is_named=True)
    return Layout(numbered(width), labels=texts)


def read_inputs(
    X: Any,
    is_wanted: Callable[[str], bool],
    takes_nan: bool,
    expressions: str = "",
    groups: Sequence[str] = (),
) -> tuple[Columns, Layout]:
    """For a first fit, whose options that name columns are joined in `expressions`. Columns that
    are not wanted stay unread, and empty."""
    given, labels = sources_of(X, takes_text=bool(groups))
    layout = layout_for(labels, len(given), expressions)
    sources = dict(zip(layout.names, given, strict=True))
    read = {
        name: (read_group if find_name(name, groups) else read_column)(name, one)
        for name, one in sources.items()
        if is_wanted(name)
    }
    check_finite(() if is_finite_array(X) else read.items(), "X", takes_nan)
    columns = {name: read.get(name) or constant(np.nan, len(one)) for name, one in sources.items()}
    return columns, layout


def name_list(option: str, names: Any) -> list[str] | None:
    listed = [names] if isinstance(names, str) else names
    if listed is None:
        return None
    if not np.iterable(listed) or not all(isinstance(name, str) for name in listed):
        raise ValueError(f"{option} must list the names of columns, not {names!r}")
    return [str(name) for name in listed] or None


def find_name(name: str, names: Iterable[str]) -> str | None:
    """As the library does: exactly, or else in any case."""
    alike = [one for one in names if one.strip().lower() == name.strip().lower()]
    return name if name in alike else alike[0] if len(alike) == 1 else None


def matched(
    given: list[Any], labels: list[Any], layout: Layout, needed: list[str], owner: str
) -> dict[str, Any]:
    """The columns under the model's names: by their labels where those tell, or else in order."""
    by_label = dict(zip(texts_of(labels), given, strict=False))
    is_permuted = tuple(by_label) != layout.labels and set(by_label) == set(layout.labels)
    if labels == list(range(len(labels))):  # what pandas gives to an array's columns
        if is_permuted and labels:
            warn(
                [
                    "X's columns are taken in order, since it has the default labels 0, 1, ...; "
                    f"in the fit their order was {', '.join(layout.labels[:20])}"
                ]
            )
    elif layout.labels and set(layout.labels) <= set(by_label):
        return {name: by_label[one] for name, one in zip(layout.names, layout.labels, strict=True)}
    elif (layout.is_named and has_text(labels)) or set(needed) <= set(by_label):
        return by_label
    if len(given) != (width := len(layout.names)):
        raise ValueError(
            f"X has {len(given)} features, but {owner} is expecting {width} features as input."
        )
    return dict(zip(layout.names, given, strict=True))


def read_points(
    X: Any, model: Model, layout: Layout, owner: str, takes_nan: bool, optional: OptionalColumns
) -> Columns:
    """The columns that the model reads, and any of its groups and of the optional ones."""
    has_labels = bool(model.labels) or not set(model.inputs.values()) <= {"number"}
    given, labels = sources_of(X, layout.is_named or has_labels)
    needed = [*model.inputs, *filter(None, [model.column("offset"), model.by])]
    sources = matched(given, labels, layout, needed, owner)
    columns = {}
    for name in (*needed, *optional, *model.groups):
        found = name if name in sources else find_name(name, set(sources) - set(needed))
        if found is not None and name in model.labels:
            columns[name] = read_group(name, sources[found])
        elif found is not None:
            kind = model.inputs.get(name) or optional.get(name, "number")
            columns[name] = read_column(name, sources[found], kind, model.levels.get(name, ()))
    if absent := [name for name in needed if name not in columns]:
        raise ValueError(
            f"X lacks the feature names {absent}, which were seen at fit time; it has "
            f"{list(sources)[:20]}"
        )
    checked = (item for item in columns.items() if item[0] not in model.groups)
    check_finite(() if is_finite_array(X) else checked, "X", takes_nan)
    # A model of no inputs still needs to know how many points there are.
    return columns or {"row": constant(0, len(next(iter(sources.values()))))}


def plain_point(X: Any, width: int) -> list[float] | None:
    """The values of an array that is one finite row, for the quick way to predict it."""
    if type(X) is not np.ndarray or X.shape != (1, width) or X.dtype.kind not in "fi":
        return None
    point: list[float] = X.tolist()[0]
    return point if math.isfinite(sum(point)) else None
