"""The library's doubts, as Python warnings."""

import inspect
import warnings
from collections.abc import Iterable


class BellfitWarning(UserWarning):
    """A warning that something in the data or the fit may make the results mislead."""


def warn(messages: Iterable[str], category: type[Warning] = BellfitWarning) -> None:
    """Each once, in the name of the first caller outside the package."""
    level, frame = 1, inspect.currentframe()
    while frame is not None and frame.f_globals.get("__name__", "").split(".")[0] == "bellfit":
        level, frame = level + 1, frame.f_back
    for message in dict.fromkeys(messages):
        warnings.warn(message, category, stacklevel=level)
