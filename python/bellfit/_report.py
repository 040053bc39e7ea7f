"""The command's report and pictures."""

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
    encoded,
    lib,
    pointer_array,
    text_array,
    text_from,
    vocabulary_of,
)
from bellfit._native.model import AnyPath, Model, path_bytes
from bellfit._native.options import Settings, interruptible
from bellfit._native.table import Columns, Table


class Report(str):
    """The text of an HTML page, as an estimator's `report` returns it.

    The page needs no other file, and a notebook shows it.
    """

    __slots__ = ()

    def __repr__(self) -> str:
        return f"<Bellfit report: {len(self):,} characters of HTML>"

    def _repr_html_(self) -> str:
        """In a frame, so that its styles and the notebook's stay apart."""
        style = "width: 100%; height: 80vh; border: 0"
        return (
            f'<iframe title="Bellfit report" style="{style}" srcdoc="{html.escape(self)}"></iframe>'
        )


class Picture(str):
    """The text of an SVG picture, as an estimator's `plot` returns it. A notebook shows it."""

    __slots__ = ()

    def __repr__(self) -> str:
        return f"<Bellfit picture: {len(self):,} characters of SVG>"

    def _repr_svg_(self) -> str:
        return str(self)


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


def draw(
    kind: str | None,
    models: Mapping[str, Model],
    rows: Columns | None,
    settings: Settings,
    path: AnyPath | None,
) -> str:
    """Makes one kind of picture, or with None the report, and writes its text to any path."""
    call_name = "report" if kind is None else "plot"
    io, known = io_lib(), {**OPTIONS, **vocabulary_of(options_for(call_name))}
    name = None if path is None else path_bytes(path)
    texts: dict[str, object] = {
        "at": points_of(settings.get("at")),
        "grid": axes_of(settings.get("grid")),
    }
    for option in "along", "prior_probabilities":
        if not isinstance(given := settings.get(option), str | None):
            texts[option] = np.ravel(np.asarray(given)).tolist()
    addresses = pointer_array([model.address for model in models.values()])
    names = text_array(models) if len(models) > 1 else None
    table = None if rows is None else Table(rows)
    start = (io.bf_io_report,) if kind is None else (io.bf_io_plot, encoded(kind))
    with interruptible(IoOptions(call_name, {**settings, **texts})) as options:
        arguments = addresses, names, len(models), table, options
        text = Handle(lib.bf_free, start[0], *start[1:], *arguments, options=known)
    if name is not None:
        call(io.bf_io_save_text, text, name)
    return text_from(text)
