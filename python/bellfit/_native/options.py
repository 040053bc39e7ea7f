"""The options of one call, and the means by which Ctrl-C stops it."""

import ctypes
import numbers
import os
import threading
from collections.abc import Generator, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Protocol, TypeVar

import numpy as np

from bellfit._gaussian import Gaussian
from bellfit._native.io_library import io_lib
from bellfit._native.library import Handle, call, encoded, lib
from bellfit._progress import ProgressLog

Settings = Mapping[str, object]

# C passes a context after the stage, which goes unread.
Progress = ctypes.CFUNCTYPE(ctypes.c_bool, ctypes.c_char_p)


def text_of(name: str, value: object) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, bool | np.bool_):
        return "true" if value else "false"
    if isinstance(value, numbers.Integral):
        return str(int(value))
    if isinstance(value, numbers.Real):
        return repr(float(value))
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    if isinstance(value, list):
        return ",".join(f"`{item}`" if "," in str(item) else text_of(name, item) for item in value)
    raise ValueError(f"{name} cannot be a {type(value).__name__}")


def listed(name: str, names: object) -> list[str] | None:
    """Any collection of columns' names as a list, or None if it is empty."""
    items = list(names) if isinstance(names, Iterable) else [names]
    if not all(isinstance(item, str) for item in items):
        raise ValueError(f"{name} must list the names of columns, not {names!r}")
    return [str(item) for item in items] or None


def is_given(name: str, value: object) -> bool:
    means_all_threads = name == "threads" and isinstance(value, int) and value == -1  # as n_jobs
    return value is not None and value is not False and not means_all_threads


class Options(Handle):
    def __init__(self, settings: Settings) -> None:
        super().__init__(lib.bf_options_free, lib.bf_options_new)
        self.is_verbose = bool(settings.get("verbose"))
        for name, value in settings.items():
            if name == "verbose":
                continue
            if name == "prior" and isinstance(value, tuple) and len(value) == 2:
                value = Gaussian(*value)
            if name in ("increasing", "decreasing") and not isinstance(value, str | None):
                value = listed(name, value)
            if name == "prior" and isinstance(value, Gaussian):
                mean, covariance = value.mean, value.covariance
                call(lib.bf_options_set_prior, self, len(mean), mean.ctypes, covariance.ctypes)
            elif name == "zone" and value is not None:
                call(io_lib().bf_io_set_zone, self, encoded(text_of(name, value)))
            elif is_given(name, value):
                call(lib.bf_options_set, self, encoded(name), encoded(text_of(name, value)))

    def set_progress(self, function: object) -> None:
        lib.bf_options_set_progress(self, function, None)


class Cancellable(Protocol):
    def set_progress(self, function: object) -> None: ...


AnyOptions = TypeVar("AnyOptions", bound=Cancellable)


def watch(caught: list[BaseException], log: ProgressLog | None) -> Generator[bool, bytes, None]:
    """Is sent each stage, and says whether to go on. Python runs signal handlers as soon as it is
    entered, where a function would not yet be within its `try`, and ctypes would swallow what they
    raise."""
    try:
        stage = yield True
        while True:
            if log is not None:
                log.note(stage.decode(), lib.bf_progress_share())
            stage = yield True
    except GeneratorExit:
        raise
    except BaseException as error:
        caught.append(error)
    while True:
        yield False


@contextmanager
def interruptible(options: AnyOptions) -> Iterator[AnyOptions]:
    """Lets a signal's exception cancel the calls that take these options."""
    caught: list[BaseException] = []
    log = ProgressLog() if getattr(options, "is_verbose", False) else None
    if log is not None or threading.current_thread() is threading.main_thread():
        watcher = watch(caught, log)
        next(watcher)
        progress = Progress(watcher.send)
        options.set_progress(progress)
    try:
        yield options
    finally:
        options.set_progress(None)
        if caught:
            raise caught.pop() from None
