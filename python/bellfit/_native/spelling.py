"""Spells the options in the library's messages as Python's arguments."""

import ctypes
import string
from collections.abc import Mapping, Sequence
from itertools import takewhile
from typing import Any

# The arguments that the caller has, each with the words that it takes.
Vocabulary = Mapping[str, Sequence[str]]

WORD_BYTES = frozenset(f"{string.ascii_letters}{string.digits}+-.".encode())


class Mention(ctypes.Structure):
    """A bf_option_mention."""

    _fields_ = (
        ("name", ctypes.c_char * 32),
        ("start", ctypes.c_size_t),
        ("length", ctypes.c_size_t),
    )


def mentions(find: Any, source: object) -> list[Mention]:
    """All that bf_error_option or bf_warning_option finds."""
    found: list[Mention] = []
    while find(source, len(found), ctypes.byref(mention := Mention())):
        found.append(mention)
    return found


def as_argument(name: str, choices: Sequence[str], rest: bytes) -> bytes:
    """An option and the text after its flag, which may begin with a value: "solver='exact'"."""
    if rest.startswith(b" '"):
        return name.encode() + b"=" + rest[1:]
    word = bytes(takewhile(WORD_BYTES.__contains__, rest[1:])).decode().rstrip(".")
    is_value = word in choices or any(map(str.isdigit, word))  # such as 0, or matern52
    if not rest.startswith(b" ") or not is_value:
        return name.encode() + rest
    value = repr(word) if word[0].isalpha() else word
    return f"{name}={value}".encode() + rest[1 + len(word) :]


def respelt(message: bytes, found: list[Mention], options: Vocabulary) -> str:
    """Advice after a semicolon is dropped where it needs an option that the caller lacks."""
    for mention in reversed(found):
        name, end = mention.name.decode(), mention.start + mention.length
        if name in options:
            message = message[: mention.start] + as_argument(name, options[name], message[end:])
        elif (clause := message.rfind(b"; ", 0, mention.start)) >= 0:
            _, semicolon, later = message[end:].partition(b"; ")
            before = [one for one in found if one.start < clause]
            return respelt(message[:clause] + semicolon + later, before, options)
    return message.decode(errors="replace")
