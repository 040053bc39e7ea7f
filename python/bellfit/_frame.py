"""The columns of a file, in a form that needs no data-frame library."""

from __future__ import annotations  # so that help() shows types by their short names

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

KINDS = {"M": "date", "O": "category"}  # by the kind of a NumPy type
SHOWN_ROWS = 4


def kind_of_array(values: NDArray[Any]) -> str:
    has_limits = values.dtype.kind == "O" and any(isinstance(cell, float) for cell in values)
    return "censored" if has_limits else KINDS.get(values.dtype.kind, "number")


class Frame(dict[str, NDArray[Any]]):
    """A table: a dict of NumPy arrays of one length, which the estimators take as X.

    Numbers are doubles, dates are datetime64 in UTC, and categories are strings. Their missing
    cells are NaN, NaT and None. A column with limits among its numbers holds objects: floats, and
    text such as "<0.5".

    `frame["a"]` is a column, and `frame[["a", "b"]]` is a frame of those columns. A slice, a mask
    or a list of positions chooses rows, as in `frame[frame["a"] > 1]`. As for any dict, `len`
    counts the columns.

    `pandas.DataFrame(frame)` and `polars.DataFrame(frame)` convert it, and forget how the file was
    read. Polars takes a column with limits only after `.astype(str)`.

    Attributes
    ----------
    reading : text that says how the file was read. A model keeps it, to read later files alike.
    """

    reading = ""

    @property
    def columns(self) -> list[str]:
        """A list of the columns' names."""
        return list(self)

    @property
    def shape(self) -> tuple[int, int]:
        """The number of rows and the number of columns."""
        return next(map(len, self.values()), 0), len(self)

    def _with(self, columns: Iterable[tuple[str, NDArray[Any]]]) -> Frame:
        frame = Frame(columns)
        frame.reading = self.reading
        return frame

    def __missing__(self, name: str) -> Any:
        raise KeyError(f"there is no column {name!r}; the columns are {self.columns[:20]}")

    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, str):
            return super().__getitem__(key)
        if isinstance(key, int | np.integer):
            raise KeyError(f"a column is chosen by its name, and one row by a list: [{key}]")
        if isinstance(key, tuple) and key[1:] not in ((), (...,), (slice(None),)):
            raise KeyError("choose rows and columns in turn, as in frame[:10][['a', 'b']]")
        if isinstance(key, list) and key and all(isinstance(name, str) for name in key):
            return self._with((name, self[name]) for name in key)
        rows = key[0] if isinstance(key, tuple) else key
        return self._with((name, values[rows]) for name, values in self.items())

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        """A row for each row: of doubles, or of objects if there are dates or categories."""
        if copy is False:
            raise ValueError("a frame's columns cannot be joined without a copy")
        columns = [one.astype(object) if one.dtype.kind in KINDS else one for one in self.values()]
        return np.asarray(np.column_stack(columns), dtype)

    def __repr__(self) -> str:
        lines = [f"Frame of {self.shape[0]:,} rows"]
        width = max((len(repr(name)) for name in self), default=0)
        for name, values in self.items():
            kind = kind_of_array(values)
            first = values[:SHOWN_ROWS]
            cells = (
                np.datetime_as_string(first, "auto")
                if kind == "date"
                else map(repr, first.tolist())
            )
            more = ["..."] if len(values) > SHOWN_ROWS else []
            lines.append(f"  {name!r:{width}}  {kind:8}  {', '.join([*cells, *more])}")
        return "\n".join(lines)

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(repr(self))

    def copy(self) -> Frame:
        """Returns a new `Frame` that shares this one's arrays."""
        return self._with(self.items())

    def drop(self, columns: str | Iterable[str]) -> Frame:
        """Leaves out columns.

        Parameters
        ----------
        columns : the name of a column, or several names.

        Returns a new `Frame` of the other columns.
        """
        dropped = {
            name: self[name] for name in ([columns] if isinstance(columns, str) else columns)
        }
        return self._with(item for item in self.items() if item[0] not in dropped)
