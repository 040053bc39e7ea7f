"""Reads a file as the command does."""

import ctypes
from collections.abc import Mapping, Sequence
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from bellfit._base import Estimator, name_list
from bellfit._columns import precise_dates_of
from bellfit._frame import Frame
from bellfit._inputs import find_name
from bellfit._native.io import IoOptions, io_lib, options_for
from bellfit._native.library import Handle, call, lib, texts, vocabulary_of, warning_text
from bellfit._native.model import AnyPath, Model, path_bytes
from bellfit._native.options import Settings
from bellfit._native.spelling import Vocabulary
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

    def __init__(
        self, source: Any, model: Model | None, settings: Settings, known: Vocabulary
    ) -> None:
        io = io_lib()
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
        super().__init__(io.bf_io_reader_free, *start, model, options, options=known)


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
    return precise_dates_of(column.values) if column.kind == "date" else column.values


def read(
    path: AnyPath | IO[Any],
    *,
    columns: Names = None,
    ignore: Names = None,
    model: Estimator | None = None,
    **options: Any,
) -> Frame:
    """Reads delimited text, gzip or xlsx as the command does, from a path or an open file.

    Parameters
    ----------
    columns, ignore : the columns to read, or not to read. Only those that are read must be valid.
    model : a fitted estimator. Its columns are then read as those of its training file were, and a
        row of empty cells keeps its place.
    options : the command's reading options, with underscores: `delimiter`, `decimal`, `encoding`,
        `skip`, `header`, `missing`, `date_order`, `sheet` and the rest. What they leave open is
        detected. `header` and `units` take truth values, `missing` and `names` lists, and `type` a
        dict such as {"batch": "category"}.

    Whatever was passed over or is in doubt comes as a `BellfitWarning`.
    """
    if not isinstance(model, Estimator | None):
        raise TypeError(f"model must be one of Bellfit's estimators, not a {type(model).__name__}")
    io, forms = io_lib(), options_for("read")
    known = vocabulary_of({**forms, "ignore": ""})
    settings = {name: as_setting(value, forms.get(name, "")) for name, value in options.items()}
    settings.setdefault("target", tuple(name_list("columns", columns) or ()))  # finds the header
    own = None if model is None else model._state().models[0]
    settings.setdefault("keep_empty_rows", own is not None)
    reader = Reader(path, own, settings, known)

    names = texts(lib.bf_table_column_name, io.bf_io_reader_stream(reader))
    chosen, table = choose_columns(names, columns, ignore), ctypes.c_void_p()
    wanted = np.isin(np.arange(len(names)), list(chosen.values()))
    call(io.bf_io_reader_read_all, reader, wanted.ctypes, ctypes.byref(table), options=known)
    frame = Frame((name, as_array(copy_column(table, j))) for name, j in chosen.items())
    frame.reading = lib.bf_table_reading(table).decode()
    warn(warning_text(one, known) for one in texts(lib.bf_table_warning, table))
    return frame
