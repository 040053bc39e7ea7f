"""The command's report."""

import html
from collections.abc import Mapping
from typing import Any

import numpy as np

from bellfit._native.io import IoOptions, options_for
from bellfit._native.io_library import io_lib
from bellfit._native.library import (
    OPTIONS,
    Handle,
    call,
    lib,
    pointer_array,
    text_from,
    vocabulary_of,
)
from bellfit._native.model import AnyPath, Model, path_bytes
from bellfit._native.options import Settings, interruptible
from bellfit._native.table import Columns, Table


class Report(str):
    """The text of an HTML page that needs no other file. A notebook shows it."""

    __slots__ = ()

    def __repr__(self) -> str:
        return f"<Bellfit report: {len(self):,} characters of HTML>"

    def _repr_html_(self) -> str:
        """In a frame, so that its styles and the notebook's stay apart."""
        style = "width: 100%; height: 80vh; border: 0"
        return (
            f'<iframe title="Bellfit report" style="{style}" srcdoc="{html.escape(self)}"></iframe>'
        )


def points_of(given: Any) -> tuple[str, ...]:
    """The texts of the option `at`."""
    return tuple(
        ",".join(f"`{name}`={value}" for name, value in one.items())
        if isinstance(one, Mapping)
        else one
        for one in (given if isinstance(given, list | tuple) else [given])
    )


def text_of_axis(axis: Any) -> str:
    """Joins (first, last, points). Anything else is the library's to take or refuse."""
    return (
        ":".join(map(str, axis)) if np.iterable(axis) and not isinstance(axis, str) else str(axis)
    )


def axes_of(given: Any) -> tuple[str, ...]:
    """The texts of the option `grid`."""
    if isinstance(given, Mapping):
        return tuple(f"`{name}`={text_of_axis(axis)}" for name, axis in given.items())
    return tuple(given) if isinstance(given, list | tuple) else (given,)


def make_report(
    model: Model, rows: Columns | None, settings: Settings, path: AnyPath | None
) -> Report:
    io, known = io_lib(), {**OPTIONS, **vocabulary_of(options_for("report"))}
    name = None if path is None else path_bytes(path)
    places = {"at": points_of(settings.get("at")), "grid": axes_of(settings.get("grid"))}
    table = None if rows is None else Table(rows)
    with interruptible(IoOptions("report", {**settings, **places})) as options:
        arguments = pointer_array([model.address]), None, 1, table, options
        page = Handle(lib.bf_free, io.bf_io_report, *arguments, options=known)
    if name is not None:
        call(io.bf_io_save_text, page, name)
    return Report(text_from(page))
