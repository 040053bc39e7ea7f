"""Named columns, lent to the C library or copied from it."""

import ctypes
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.lib.stride_tricks import as_strided

from bellfit._native.library import Array, Handle, call, encoded, lib, text_array, texts

Kind = Literal["number", "date", "category"]
KINDS: tuple[Kind, ...] = ("number", "date", "category")


@dataclass(frozen=True)
class Column:
    """Numbers, days since 1970, or indices into the levels. NaN is missing."""

    values: Array
    kind: Kind = "number"
    levels: tuple[str, ...] = ()
    sides: Array | None = None  # of limits: -1 as in "<0.5", 1 as in ">100", and else 0


Columns = dict[str, Column]


def constant(value: float, rows: int) -> Column:
    return Column(np.broadcast_to(np.float64(value), rows))


def row_count(columns: Columns) -> int:
    return next((len(column.values) for column in columns.values()), 0)


def copy_doubles(start: int, count: int, stride: int = 1) -> Array:
    values = np.empty(count)
    if count > 0:
        first = np.ctypeslib.as_array((ctypes.c_double * 1).from_address(start))
        values[:] = as_strided(first, (count,), (stride * first.itemsize,))
    return values


def copy_column(table: ctypes.c_void_p, index: int) -> Column:
    """From a table that the library owns."""
    rows, stride = lib.bf_table_row_count(table), ctypes.c_ssize_t()
    start = lib.bf_table_column_values(table, index, ctypes.byref(stride))
    sides = lib.bf_table_column_censoring(table, index)
    return Column(
        copy_doubles(start, rows, stride.value),
        KINDS[lib.bf_table_column_type(table, index)],
        tuple(texts(lib.bf_table_column_level, table, index)),
        None if sides is None else copy_doubles(sides, rows),
    )


class Table(Handle):
    def __init__(self, columns: Columns, origin: str = "", reading: str = "") -> None:
        self.rows = row_count(columns)
        self.borrowed: list[object] = []
        super().__init__(lib.bf_table_free, lib.bf_table_new, self.rows)
        for index, (name, column) in enumerate(columns.items()):
            self.add(name, column)
            if column.sides is not None:
                self.mark_limits(index, column.sides)
        if origin:
            call(lib.bf_table_set_origin, self, encoded(origin))
        if reading:
            call(lib.bf_table_set_reading, self, encoded(reading))

    def add(self, name: str, column: Column) -> None:
        values = np.asarray(column.values, dtype=np.float64)
        if values.shape != (self.rows,):
            raise ValueError(f"'{name}' has the shape {values.shape}, beside {self.rows} rows")
        if not values.flags.aligned or values.strides[0] % values.itemsize != 0:
            values = values.copy()
        cells = self, encoded(name), values.ctypes.data, values.strides[0] // values.itemsize
        self.borrowed.append(values)
        if column.kind == "category":
            levels = text_array(column.levels)
            self.borrowed.append(levels)
            call(lib.bf_table_add_categories, *cells, levels, len(levels))
        elif column.kind == "date":
            call(lib.bf_table_add_dates, *cells)
        else:
            call(lib.bf_table_add_numbers, *cells)

    def mark_limits(self, index: int, sides: Array) -> None:
        sides = np.ascontiguousarray(sides, dtype=np.float64).reshape(self.rows)
        self.borrowed.append(sides)
        call(lib.bf_table_set_censoring, self, index, sides.ctypes)
