"""Loads the C library, and turns its failures into exceptions. Calls release the GIL."""

import ctypes
import os
import weakref
from ctypes import c_bool, c_char_p, c_double, c_int, c_size_t, c_ssize_t, c_uint64, c_void_p
from itertools import count, takewhile
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bellfit._native.spelling import Vocabulary, mentions, respelt

Array = NDArray[np.float64]

# By letter: pointer, text, size, stride, double, unsigned, enum and bool.
TYPES: dict[str, Any] = {
    "p": c_void_p,
    "t": c_char_p,
    "n": c_size_t,
    "s": c_ssize_t,
    "d": c_double,
    "u": c_uint64,
    "e": c_int,
    "b": c_bool,
    "-": None,
}

# The arguments, and after ">" the result. Without one, a call takes an error and gives a status.
PROTOTYPES = {
    "version": ">t",
    "build_info": "t>t",
    "free": "p>-",
    "error_errno": "p>e",
    "error_option": "pnp>b",
    "warning_option": "tnp>b",
    "option_describe": "ne>t",
    "options_new": "p",
    "options_free": "p>-",
    "options_set": "ptt",
    "options_set_prior": "pnpp",
    "options_set_progress": "ppp>-",
    "progress_share": ">d",
    "table_new": "np",
    "table_free": "p>-",
    "table_add_numbers": "ptps",
    "table_add_dates": "ptps",
    "table_add_categories": "ptpspn",
    "table_set_censoring": "pnp",
    "table_set_origin": "pt",
    "table_set_reading": "pt",
    "table_row_count": "p>n",
    "table_column_name": "pn>t",
    "table_column_type": "pn>e",
    "table_column_level": "pnn>t",
    "table_column_values": "pnp>p",
    "table_column_censoring": "pn>p",
    "table_warning": "pn>t",
    "table_reading": "p>t",
    "model_check_reading": "pt",
    "fit": "ppp",
    "fit_like": "pppp",
    "prior_model": "ppp",
    "update": "pppp",
    "merge": "pnpp",
    "change_prior": "ppp",
    "fit_in_passes": "pppppp",
    "add_pass_sums": "pppnp",
    "model_free": "p>-",
    "model_save": "pt",
    "model_load": "tp",
    "model_to_bytes": "ppp",
    "model_from_bytes": "tnp",
    "model_input_name": "pn>t",
    "model_input_type": "pn>e",
    "model_input_level": "pnn>t",
    "model_group": "pn>t",
    "model_level": "pn>t",
    "model_level_failure": "pn>t",
    "model_of_level": "ptp",
    "model_time": "p>n",
    "model_input_range": "pnp>-",
    "model_coefficient_name": "pn>t",
    "model_coefficients": "ppp>-",
    "model_coefficients_from": "ptppp",
    "model_component_count": "p>n",
    "model_column": "pt>t",
    "model_class": "pn>t",
    "model_family": "p>t",
    "model_option": "pt>t",
    "model_scale": "p>t",
    "model_origin": "pn>t",
    "model_warning": "pn>t",
    "model_kept_row_count": "p>n",
    "model_kept_rows": "pppppp>-",
    "model_kept_details": "ppp>-",
    "model_was_fitted_to": "pppp",
    "model_ahead": "ptnp",
    "model_summary": "ppp",
    "predict": "pppnpp",
    "predict_covariance": "pppp",
    "workspace_new": "pnp",
    "workspace_free": "p>-",
    "predict_point": "ppppp",
    "sample": "pppnp",
    "sample_weights": "ppnp",
    "kernel_matrix": "tpppp",
    "surface_new": "ppp",
    "surface_free": "p>-",
    "surface_dimension": "p>n",
    "surface_at": "ppppp",
    "surface_climb": "pppppp",
    "score": "pppp",
    "score_rows": "pppnpp",
    "backtest": "pppp",
    "contrast": "pppnpp",
    "suggest": "pppppp",
    "invert": "ppppp",
    "sensitivity": "ppp",
    "export": "ppp",
    "compare": "ppnpp",
    "summary_text": "p>t",
    "summary_json": "pp",
    "summary_free": "p>-",
    "gaussian_new": "nppp",
    "gaussian_marginal": "pnpp",
    "gaussian_conditional": "pnppp",
    "gaussian_log_density": "ppp",
    "gaussian_sample": "punp",
    "gaussian_dimension": "p>n",
    "gaussian_mean": "p>p",
    "gaussian_covariance": "p>p",
    "gaussian_free": "p>-",
}

MEMORY_STATUS, FILE_STATUS = 4, 5

Message = ctypes.c_char * 1024


PATH = os.environ.get("BELLFIT_LIBRARY") or str(Path(__file__).with_name("libbellfit.so"))


def load(path: str, prefix: str, prototypes: dict[str, str]) -> ctypes.CDLL:
    try:
        library = ctypes.CDLL(path)
    except OSError as error:
        raise ImportError(f"Bellfit's C library could not be loaded: {error}") from None
    for name, prototype in prototypes.items():
        arguments, result = (prototype if ">" in prototype else f"{prototype}p>e").split(">")
        function = getattr(library, prefix + name)
        function.argtypes = [TYPES[letter] for letter in arguments]
        function.restype = TYPES[result]
    return library


lib = load(PATH, "bf_", PROTOTYPES)


def texts(function: Any, *arguments: object) -> list[str]:
    """What a call gives for each index, up to the first NULL."""
    found = takewhile(lambda text: text is not None, (function(*arguments, i) for i in count()))
    return [text.decode() for text in found]


def forms_of(describe: Any, used_by: str | None = None) -> dict[str, str]:
    """The options in one of the libraries' tables, each with the form of its value, such as "A,B"
    or "yes|no": all of them, or those that one call reads."""
    names, forms, calls = (texts(lambda index, k=field: describe(index, k)) for field in (0, 1, 4))
    return {
        name: form
        for name, form, own in zip(names, forms, calls, strict=True)
        if used_by is None or used_by in own.split()
    }


def vocabulary_of(forms: dict[str, str]) -> Vocabulary:
    return {name: list(filter(str.islower, form.split("|"))) for name, form in forms.items()}


OPTIONS = vocabulary_of(forms_of(lib.bf_option_describe))


def warning_text(warning: str, options: Vocabulary = OPTIONS) -> str:
    text = warning.encode()
    return respelt(text, mentions(lib.bf_warning_option, text), options)


def exception(status: int, error: Any, options: Vocabulary = OPTIONS) -> Exception:
    """Its attribute `options` lists those that the message names."""
    found = mentions(lib.bf_error_option, error)
    text, number = respelt(error.value, found, options), lib.bf_error_errno(error)
    kind = {MEMORY_STATUS: MemoryError, FILE_STATUS: OSError}.get(status, ValueError)
    made: Exception = kind(number, text) if kind is OSError and number else kind(text)
    vars(made)["options"] = [one.name.decode() for one in found]
    return made


def call(function: Any, *arguments: object, options: Vocabulary = OPTIONS) -> None:
    """`options` are those that the user can give, in whose terms a failure is told."""
    message = Message()
    if status := function(*arguments, message):
        raise exception(status, message, options)


def encoded(text: str) -> bytes:
    if not isinstance(text, str):
        raise TypeError(f"expected text, not a {type(text).__name__}")
    if "\0" in text:
        raise ValueError(f"{text!r} holds a null character")
    return text.encode()


def text_array(items: Any) -> Any:
    return (c_char_p * len(items))(*map(encoded, items))


def pointer_array(addresses: list[int]) -> Any:
    return (c_void_p * len(addresses))(*addresses)


class Handle:
    """Owns a C object, and stands for its pointer in a call."""

    def __init__(
        self, free: Any, function: Any, *arguments: object, options: Vocabulary = OPTIONS
    ) -> None:
        self._as_parameter_ = pointer = c_void_p()
        # Not at exit, when another thread may still be within a call.
        weakref.finalize(self, free, pointer).atexit = False
        call(function, *arguments, ctypes.byref(pointer), options=options)

    @property
    def address(self) -> int:
        return self._as_parameter_.value or 0

    def __reduce__(self) -> tuple[Any, ...]:
        raise TypeError(f"a {type(self).__name__} cannot be copied")


def text_from(handle: Handle) -> str:
    """The text that the library allocated there."""
    return ctypes.string_at(handle.address).decode()
