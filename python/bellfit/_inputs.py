"""Reads X, as an array or a frame, into named columns."""

import math
import re
import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
from sklearn.utils import check_array

from bellfit._columns import read_column
from bellfit._native.model import Model
from bellfit._native.table import Column, Columns, constant

NUMBERED = re.compile(r"x[1-9]\d*")
ARRAY_ORIGIN = re.compile(r"an array of (\d{1,6}) columns")


def numbered(count: int) -> tuple[str, ...]:
    return tuple(f"x{j + 1}" for j in range(count))


@dataclass(frozen=True)
class Layout:
    """What the columns of an array stand for."""

    names: tuple[str, ...]
    is_named: bool = False  # else the names are x1, x2, ...

    @property
    def origin(self) -> str:
        """By which a model's file tells that it was fitted to an array, and how wide that was."""
        return "" if self.is_named else f"an array of {len(self.names)} columns"

    @classmethod
    def of(cls, model: Model) -> "Layout":
        names = (*model.inputs, *filter(None, [model.column("offset")]))
        array = ARRAY_ORIGIN.fullmatch(model.origin)
        if array and set(names) <= set(numbered(int(array[1]))):
            return cls(numbered(int(array[1])))
        return cls(names, is_named=True)

    def takes_plain_points(self, model: Model) -> bool:
        """Whether a row of an array is what the model's predict_point takes."""
        is_plain = set(model.inputs.values()) <= {"number"} and model.column("offset") is None
        is_in_order = self.names == numbered(len(self.names)) or (
            self.names == tuple(model.inputs) and not all(map(NUMBERED.fullmatch, self.names))
        )
        return is_plain and is_in_order and model.column("noise_column") not in self.names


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


def has_names(frame: nw.DataFrame[Any] | None) -> bool:
    return frame is not None and all(isinstance(name, str) for name in frame.columns)


def unmasked(values: Any) -> Any:
    return np.ma.filled(values.astype(float), np.nan) if np.ma.isMaskedArray(values) else values


def is_plain_matrix(X: Any) -> bool:
    """Then scikit-learn's checks, which cost more than a small prediction, would find nothing."""
    return type(X) is np.ndarray and X.ndim == 2 and X.size > 0 and X.dtype == np.float64


def sources_of(X: Any, takes_text: bool = False) -> dict[str, Any]:
    """Each column as it came, by name or else as x1, x2, ..."""
    if is_plain_matrix(X):
        return dict(zip(numbered(X.shape[1]), X.T, strict=True))
    frame, X = as_frame(X), unmasked(X)
    if frame is None:
        is_typed = takes_text or (isinstance(X, np.ndarray) and X.dtype.kind in "Mm")
        array = check_array(
            np.array(X, dtype=object) if takes_text and isinstance(X, list) else X,
            dtype=None if is_typed else np.float64,
            ensure_all_finite=False,
            input_name="X",
        )
        return dict(zip(numbered(array.shape[1]), array.T, strict=True))
    if len(frame) == 0 or not frame.columns:
        raise ValueError(f"X has the shape {frame.shape}, but needs a row and a column")
    names = frame.columns if has_names(frame) else numbered(frame.shape[1])
    return dict(zip(names, frame.iter_columns(), strict=True))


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


def read_inputs(
    X: Any, is_wanted: Callable[[str], bool], skip_missing: bool
) -> tuple[Columns, Layout]:
    """For a first fit. Columns that are not wanted stay unread, and empty."""
    sources = sources_of(X)
    read = {name: read_column(name, one) for name, one in sources.items() if is_wanted(name)}
    check_finite(() if is_finite_array(X) else read.items(), "X", skip_missing)
    columns = {name: read.get(name) or constant(np.nan, len(one)) for name, one in sources.items()}
    return columns, Layout(tuple(sources), has_names(as_frame(X)))


def find_name(name: str, names: Iterable[str]) -> str | None:
    """As the library does: exactly, or else in any case."""
    alike = [one for one in names if one.strip().lower() == name.strip().lower()]
    return name if name in alike else alike[0] if len(alike) == 1 else None


def in_layout(sources: dict[str, Any], layout: Layout, owner: str) -> dict[str, Any]:
    width = len(layout.names)
    if len(sources) != width:
        raise ValueError(
            f"X has {len(sources)} features, but {owner} is expecting {width} features as input."
        )
    return dict(zip(layout.names, sources.values(), strict=True))


def read_points(
    X: Any, model: Model, layout: Layout, owner: str, skip_missing: bool, roles: Iterable[str]
) -> Columns:
    """The columns that the model reads, and any that have these roles."""
    sources = sources_of(X, layout.is_named or not set(model.inputs.values()) <= {"number"})
    needed = [*model.inputs, *filter(None, [model.column("offset")])]
    if not has_names(as_frame(X)) or not (layout.is_named or set(needed) <= set(sources)):
        sources = in_layout(sources, layout, owner)
    columns = {}
    for name in (*needed, *filter(None, map(model.column, roles))):
        found = name if name in sources else find_name(name, set(sources) - set(needed))
        if found is not None:
            kind, levels = model.inputs.get(name, "number"), model.levels.get(name, ())
            columns[name] = read_column(name, sources[found], kind, levels)
    if absent := [name for name in needed if name not in columns]:
        raise ValueError(
            f"X lacks the feature names {absent}, which were seen at fit time; it has "
            f"{list(sources)[:20]}"
        )
    check_finite(() if is_finite_array(X) else columns.items(), "X", skip_missing)
    # A model of no inputs still needs to know how many points there are.
    return columns or {"row": constant(0, len(next(iter(sources.values()))))}


def plain_point(X: Any, width: int) -> list[float] | None:
    """The values of an array that is one finite row, for the quick way to predict it."""
    if type(X) is not np.ndarray or X.shape != (1, width) or X.dtype.kind not in "fi":
        return None
    point: list[float] = X.tolist()[0]
    return point if math.isfinite(sum(point)) else None
