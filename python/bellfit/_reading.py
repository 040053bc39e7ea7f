"""Reads a file as the command does."""

import ctypes
import os
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bellfit._columns import precise_dates_of
from bellfit._frame import Frame
from bellfit._inputs import find_name, name_list
from bellfit._limits import cells_of
from bellfit._native.io import IoOptions, options_for
from bellfit._native.io_library import io_lib
from bellfit._native.library import Handle, call, lib, texts, vocabulary_of, warning_text
from bellfit._native.model import Model, path_bytes
from bellfit._native.options import Settings
from bellfit._native.table import Column, copy_column
from bellfit._warnings import warn

Names = str | Sequence[str] | None


def as_setting(value: Any, form: str) -> object:
    """Takes Python's natural values for an option whose text has this form. A list is joined where
    the form has commas; otherwise it becomes a tuple, which repeats the option."""
    if isinstance(value, bool | np.bool_):
        words = ("yes",) if value else ("no", "none")
        return next((word for word in words if word in form.split("|")), bool(value))
    if isinstance(value, Mapping):
        return tuple(f"`{column}`={kind}" for column, kind in value.items())
    if np.iterable(value) and not isinstance(value, str | bytes):
        return list(value) if "," in form else tuple(value)
    return value


class Reader(Handle):
    """Of a path, or of all that an open file has left."""

    def __init__(self, source: Any, model: Model | None, given: Settings) -> None:
        io, forms = io_lib(), options_for("read")
        self.known = vocabulary_of({**forms, "ignore": ""})
        settings = {name: as_setting(value, forms.get(name, "")) for name, value in given.items()}
        settings.setdefault("keep_empty_rows", model is not None)
        start: tuple[Any, ...]
        if hasattr(source, "read"):
            content, name = source.read(), getattr(source, "name", None)
            if isinstance(content, str):  # it has been decoded already
                content, settings = content.encode(), {**settings, "encoding": "utf-8"}
            self.content = bytes(content)
            label = path_bytes(name if isinstance(name, str) and name else "input")
            start = io.bf_io_reader_open_bytes, self.content, len(self.content), label
        else:
            start = io.bf_io_reader_open, path_bytes(source)
        options = IoOptions("read", settings)
        super().__init__(io.bf_io_reader_free, *start, model, options, options=self.known)
        self.names = texts(lib.bf_table_column_name, io.bf_io_reader_stream(self))

    def frame(self, chosen: dict[str, int]) -> Frame:
        """Of the columns at these places."""
        wanted = np.isin(np.arange(len(self.names)), list(chosen.values()))
        table = ctypes.c_void_p()
        arguments = self, wanted.ctypes, ctypes.byref(table)
        call(io_lib().bf_io_reader_read_all, *arguments, options=self.known)
        frame = Frame((name, as_array(copy_column(table, j))) for name, j in chosen.items())
        frame.reading = lib.bf_table_reading(table).decode()
        warn(warning_text(one, self.known) for one in texts(lib.bf_table_warning, table))
        return frame


def places_of(option: str, given: Names, names: list[str]) -> list[int]:
    places = []
    for name in name_list(option, given) or ():
        alike = [j for j, one in enumerate(names) if one == (find_name(name, names) or name)]
        if not alike:
            raise ValueError(f"{option}: there is no column {name!r}; the columns are {names[:20]}")
        places += alike
    return places


def choose_columns(names: list[str], columns: Names, ignore: Names) -> dict[str, int]:
    """The place of each column to read, by its name."""
    chosen: dict[str, int] = {}
    ignored = set(places_of("ignore", ignore, names))
    for j in places_of("columns", columns, names) or range(len(names)):
        if j not in ignored and chosen.setdefault(names[j], j) != j:
            raise ValueError(
                f"columns {chosen[names[j]] + 1} and {j + 1} are both called {names[j]!r}; "
                "names gives them other names"
            )
    return chosen


def as_array(column: Column) -> NDArray[Any]:
    if column.kind == "category":
        indices = np.nan_to_num(column.values, nan=-1).astype(np.intp)
        return np.array([*column.levels, None], dtype=object)[indices]
    if column.sides is not None:
        return cells_of(column.values, column.sides)
    return precise_dates_of(column.values) if column.kind == "date" else column.values


def is_path(X: Any) -> bool:
    return isinstance(X, str | os.PathLike)


def read_path(
    path: Any, y: Any, is_wanted: Callable[[str], bool], model: Model | None, settings: Settings
) -> Frame:
    """A file that is given as X, whose columns y may name. The unwanted ones are left empty."""
    targets = [one for one in (y if isinstance(y, list) else [y]) if isinstance(one, str)]
    reader = Reader(path, model, {**settings, "target": y if isinstance(y, str) else None})
    unwanted = [name for name in reader.names if not (name in targets or is_wanted(name))]
    frame = reader.frame(choose_columns(reader.names, None, unwanted))
    empty = np.full(frame.shape[0], np.nan)
    return frame._with((name, frame.get(name, empty)) for name in reader.names)
