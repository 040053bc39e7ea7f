"""A linear fit to rows that are held elsewhere, with a pass over them for each step."""

import ctypes
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from queue import SimpleQueue

import numpy as np

from bellfit._native.library import Array, call, lib, text_array
from bellfit._native.model import Model, bytes_of
from bellfit._native.options import Options, Settings
from bellfit._native.table import Columns, Table

# A bf_pass_function. Its last two arguments, the context and the error, go unread.
Pass = ctypes.CFUNCTYPE(
    ctypes.c_int, ctypes.c_void_p, ctypes.c_size_t, ctypes.POINTER(ctypes.c_double)
)
OK_STATUS, CANCELLED_STATUS = 0, 8


def pass_sums(trial: Model, part: Columns, count: int, settings: Settings) -> Array:
    sums = np.zeros(count)
    call(lib.bf_add_pass_sums, trial, Table(part), Options(settings), count, sums.ctypes)
    return sums


def fit_in_passes(
    outline: Model,
    settings: Settings,
    classes: Sequence[str],
    make_pass: Callable[[bytes, int], Array],
) -> Model:
    """`make_pass` takes a trial model's file and a count, and adds up every part's `pass_sums`.

    ctypes would swallow what a callback raises, Ctrl-C included. So the library waits in another
    thread, which gets no signals, while this one makes each pass.
    """
    requests: SimpleQueue[tuple[int, Array] | None] = SimpleQueue()
    statuses: SimpleQueue[int] = SimpleQueue()

    def ask(trial: int, count: int, sums: "ctypes._Pointer[ctypes.c_double]") -> int:
        requests.put((trial, np.ctypeslib.as_array(sums, (count,))))
        if (status := statuses.get()) != OK_STATUS:
            statuses.put(status)  # for any later request
        return status

    words = text_array(classes) if classes else None
    arguments = outline, Options(settings), words, Pass(ask), None
    with ThreadPoolExecutor(1) as pool:
        try:
            fit = pool.submit(Model, lib.bf_fit_in_passes, *arguments)
            fit.add_done_callback(lambda _: requests.put(None))
            for trial, sums in iter(requests.get, None):
                sums += make_pass(bytes_of(trial), len(sums))
                statuses.put(OK_STATUS)
        finally:
            statuses.put(CANCELLED_STATUS)
    return fit.result()
