"""Finds where a new output departs from an old one. It may add fields and columns."""

import csv
import json
import math
import re
from collections.abc import Iterator
from itertools import zip_longest

from bench.baseline.commands import Output

TOLERANCE = 1e-9
# The targets are of order 1, so a value below this may be nothing but rounding error.
SMALLEST_SCALE = 1e-3
NUMBER = re.compile(r"(-?\d+\.?\d*(?:e[-+]?\d+)?)")
# A later release may reword these and choose which there are, as with the inputs that a part uses.
PROSE = "warnings", "description", "].inputs"


def is_close(old: float, new: float, scale: float = SMALLEST_SCALE) -> bool:
    return old == new or abs(old - new) <= TOLERANCE * max(abs(old), scale) < math.inf


def texts_agree(old: str, new: str, scale: float = SMALLEST_SCALE) -> bool:
    """Compares the numbers within two texts by value, and the rest exactly."""
    olds, news = NUMBER.split(old), NUMBER.split(new)
    numbers = zip(map(float, olds[1::2]), map(float, news[1::2]), strict=True)
    return olds[::2] == news[::2] and all(is_close(*pair, scale) for pair in numbers)


def in_json(old: object, new: object, path: str, ignored: tuple[str, ...]) -> Iterator[str]:
    if isinstance(old, dict) and isinstance(new, dict):
        for key in old:
            if key not in new:
                yield f"{path}.{key} is gone"
            elif not f"{path}.{key}".endswith(ignored):
                yield from in_json(old[key], new[key], f"{path}.{key}", ignored)
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        for index, (one, other) in enumerate(zip(old, new, strict=True)):
            yield from in_json(one, other, f"{path}[{index}]", ignored)
    elif not texts_agree(repr(old), repr(new)):
        yield f"{path}: {old!r} became {new!r}"


def columns_of(text: str) -> dict[str, list[str]]:
    """Reads CSV. Without a header, as in a covariance, the whole matrix is one column."""
    rows = list(csv.reader(text.splitlines()))
    if not rows or NUMBER.fullmatch(rows[0][0]):
        return {"matrix": [cell for row in rows for cell in row]}
    return {name: cells for name, *cells in zip(*rows, strict=True)}


def in_csv(old: str, new: str) -> Iterator[str]:
    """Measures each difference against the largest number in its column."""
    new_columns = columns_of(new)
    for name, cells in columns_of(old).items():
        new_cells = new_columns.get(name, [])
        if len(cells) != len(new_cells):
            yield f"{name} had {len(cells)} cells, and has {len(new_cells)}"
            continue
        scale = max((abs(float(cell)) for cell in cells if NUMBER.fullmatch(cell)), default=0)
        for index, (one, other) in enumerate(zip(cells, new_cells, strict=True)):
            if one != other and not texts_agree(one, other, scale):
                yield f"{name}, row {index + 1}: {one} became {other}"
                break


def in_text(old: str, new: str) -> Iterator[str]:
    for one, other in zip_longest(old.splitlines(), new.splitlines(), fillvalue=""):
        if not texts_agree(one, other):
            yield f"{one!r} became {other!r}"
            break


def in_status(old: Output, new: Output) -> Iterator[str]:
    if old.status != new.status:
        yield f"status {old.status} became {new.status}: {(new.messages or old.messages).strip()}"


def in_values(old: Output, new: Output, ignored: tuple[str, ...] = ()) -> Iterator[str]:
    """Compares JSON, but for its ignored fields, or else CSV."""
    if old.printed.startswith("{"):
        yield from in_json(json.loads(old.printed), json.loads(new.printed), "", ignored)
    else:
        yield from in_csv(old.printed, new.printed)


def in_names(old: Output, new: Output) -> Iterator[str]:
    """Checks only that each field that held a value still holds one, and that columns remain."""
    if old.printed.startswith("{"):
        olds, news = (
            {key for key, value in json.loads(one.printed).items() if value is not None}
            for one in (old, new)
        )
    else:
        olds, news = (
            {re.sub(r"\d+", "N", name) for name in columns_of(one.printed)} for one in (old, new)
        )
    yield from (f"{name} is gone" for name in sorted(olds - news))
