"""Censored cells. Among numbers, a limit is text such as "<0.5", so that it stays with its row
through any slicing, shuffling or conversion."""

import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bellfit._native.library import Array
from bellfit._native.table import Column

NUMBER = re.compile(r"\s*([-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)\s*")
LIMIT = re.compile(rf"\s*([<>]=?|[≤≥]){NUMBER.pattern}")


def is_limit(cell: Any) -> bool:
    return isinstance(cell, str) and LIMIT.fullmatch(cell) is not None


def numbers_and_limits(cells: list[Any]) -> Column:
    """None is missing."""
    plain, sides = list(cells), np.zeros(len(cells))
    for row, cell in enumerate(cells):
        if isinstance(cell, str) and (limit := LIMIT.fullmatch(cell)):
            plain[row], sides[row] = limit[2], -1 if limit[1][0] in "<≤" else 1
    return Column(np.array(plain, dtype=np.float64), sides=sides if sides.any() else None)


def cells_of(values: Array, sides: Array) -> NDArray[Any]:
    cells = values.astype(object)
    for row in np.flatnonzero(sides):
        cells[row] = f"{'<' if sides[row] < 0 else '>'}{cells[row]!r}"
    return cells
