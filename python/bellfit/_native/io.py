"""The options of the calls of libbellfit-io."""

import difflib
from functools import cache

from bellfit._native.io_library import io_lib
from bellfit._native.library import Handle, call, encoded, forms_of, lib, vocabulary_of
from bellfit._native.options import Settings, is_given, text_of

# The options of libbellfit that each call takes too.
SHARED = {
    "read": ("target", "censored", "group", "by", "threads"),
    "report": ("level", "seed", "loo_rows", "prior_probabilities", "threads"),
    "plot": ("level", "seed", "loo_rows", "prior_probabilities", "threads"),
}


@cache
def options_for(call_name: str) -> dict[str, str]:
    """The options of "read", "report" or "plot", each with the form of its value."""
    shared = forms_of(lib.bf_option_describe)
    own = forms_of(io_lib().bf_io_option_describe, call_name)
    return {**own, **{name: shared[name] for name in SHARED[call_name]}}


class IoOptions(Handle):
    """For the call "read", "report" or "plot". Each item of a tuple repeats its option."""

    def __init__(self, call_name: str, settings: Settings) -> None:
        io, known = io_lib(), vocabulary_of(options_for(call_name))
        super().__init__(io.bf_io_options_free, io.bf_io_options_new)
        for name, value in settings.items():
            if name not in known:
                near = difflib.get_close_matches(name, known, 1)
                hint = f"did you mean {near[0]!r}?" if near else f"it takes {', '.join(known)}"
                raise TypeError(f"{call_name} has no option {name!r}; {hint}")
            for item in value if isinstance(value, tuple) else [value]:
                if is_given(name, item):
                    text = encoded(text_of(name, item))
                    call(io.bf_io_options_set, self, encoded(name), text, options=known)

    def set_progress(self, function: object) -> None:
        io_lib().bf_io_options_set_progress(self, function, None)
