"""Calls that give a summary, perhaps with a table and a picture, and the options that they take."""

import ctypes
import numbers
from collections.abc import Mapping, Sequence
from datetime import date
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bellfit._frame import Frame
from bellfit._native.io import IoOptions
from bellfit._native.io_library import io_lib
from bellfit._native.library import Handle, call, encoded, lib, text_from, texts
from bellfit._native.model import AnyPath, Model, path_bytes
from bellfit._native.options import Options, Settings, interruptible, text_of
from bellfit._native.table import Table, copy_column
from bellfit._reading import as_array
from bellfit._summary import Summary
from bellfit._warnings import warn


class Answer(Frame):
    """The `Frame` that `suggest`, `design` and `invert` return.

    Attributes
    ----------
    picture : the picture as SVG text, or None if none was asked for.
    rows : the positions of the candidates that were taken, or None if none were given.
    """

    picture: str | None = None
    rows: NDArray[np.intp] | None = None


class Sensitivity(Summary):
    """What `sensitivity` returns: a `Summary` of the fields of `bellfit sensitivity --json`.

    A notebook also shows the picture.

    Attributes
    ----------
    picture : each input's share and the spread of the output, as SVG text.
    """

    picture: str

    def _repr_html_(self) -> str:
        return super()._repr_html_() + self.picture


def value_text(name: str, value: Any) -> str:
    """A number, a date, a level, or a list of them."""
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, np.datetime64 | bool | np.bool_):
        return str(value)
    if isinstance(value, str | numbers.Real) or not np.iterable(value):
        return text_of(name, value)
    items = [value_text(name, one) for one in value]
    if any("|" in one or "=" in one for one in items):
        raise ValueError(f"a listed value of {name!r} cannot hold '|' or '='")
    return "|".join(items)


def assignments(given: Any) -> str | None:
    """The text of an option such as `at`."""
    if isinstance(given, Mapping):
        return ",".join(f"`{name}`={value_text(name, one)}" for name, one in given.items()) or None
    if given is None or isinstance(given, str):
        return given
    raise TypeError(f"expected a dict of inputs, such as {{'x1': 0}}, not {given!r}")


def bounds_text(given: Any) -> str | None:
    """A tuple is a range, and a list has the only values allowed."""
    if not isinstance(given, Mapping):
        return assignments(given)
    return assignments(
        {
            name: ":".join(value_text(name, end) for end in one) if isinstance(one, tuple) else one
            for name, one in given.items()
        }
    )


def variations_text(given: Any) -> str | None:
    """A tuple is a range here too."""
    if not isinstance(given, Mapping):
        return assignments(given)
    ends = {name: one for name, one in given.items() if isinstance(one, tuple)}
    pairs = {name: ", ".join(value_text(name, end) for end in one) for name, one in ends.items()}
    return assignments({**given, **{name: f"uniform({one})" for name, one in pairs.items()}})


def joined(given: str | Sequence[str] | None) -> str | None:
    return given if given is None or isinstance(given, str) else ",".join(given) or None


def save_text(text: str, path: AnyPath | None) -> None:
    if path is not None:
        call(io_lib().bf_io_save_text, encoded(text), path_bytes(path))


def picture_of(summary: Handle, path: AnyPath | None) -> str:
    """Draws the summary, and writes that to any path."""
    options = IoOptions("report", {})
    picture = text_from(Handle(lib.bf_free, io_lib().bf_io_plot_summary, summary, options))
    save_text(picture, path)
    return picture


def summary_and_table(
    function: Any, *arguments: object, settings: Settings
) -> tuple[Handle, Frame]:
    """Makes a call that ends with options, a summary and a table."""
    table = ctypes.c_void_p()

    def summarise(options: Options, summary: object, error: object) -> Any:
        return function(*arguments, options, summary, ctypes.byref(table), error)

    try:
        with interruptible(Options(settings)) as options:
            summary = Handle(lib.bf_summary_free, summarise, options)
        names = enumerate(texts(lib.bf_table_column_name, table))
        return summary, Frame((name, as_array(copy_column(table, j))) for j, name in names)
    finally:
        lib.bf_table_free(table)


def answer_of(
    function: Any, *arguments: object, settings: Settings, picture: AnyPath | bool | None
) -> tuple[Answer, Summary]:
    draws = picture is not None and picture is not False
    handle, frame = summary_and_table(function, *arguments, settings={**settings, "curves": draws})
    answer, summary = Answer(frame), Summary._of(handle)
    warn(summary["warnings"])
    if draws:
        answer.picture = picture_of(handle, None if isinstance(picture, bool) else picture)
    return answer, summary


def run_suggestion(
    model: Model | None,
    candidates: Table | None,
    pending: Table | None,
    settings: Settings,
    picture: AnyPath | bool | None,
) -> Answer:
    arguments = model, candidates, pending
    answer, summary = answer_of(lib.bf_suggest, *arguments, settings=settings, picture=picture)
    if candidates is not None:
        answer.rows = np.array(summary["candidate_rows"], dtype=np.intp) - 1
    return answer


def run_inversion(
    model: Model, readings: Table, settings: Settings, picture: AnyPath | bool | None
) -> Answer:
    answer, _ = answer_of(lib.bf_invert, model, readings, settings=settings, picture=picture)
    answer["in_range"] = answer["in_range"] == "true"
    return answer


def run_sensitivity(
    model: Model, settings: Settings, picture: AnyPath | bool | None
) -> Sensitivity:
    with interruptible(Options({**settings, "curves": True})) as options:
        handle = Handle(lib.bf_summary_free, lib.bf_sensitivity, model, options)
    result = Sensitivity._of(handle)
    del result["histogram"]
    result.picture = picture_of(handle, None if isinstance(picture, bool) else picture)
    warn(result["warnings"])
    return result
