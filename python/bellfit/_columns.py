"""Turns a column of a frame or an array into numbers, dates or levels."""

import datetime
import numbers
from collections.abc import Sequence
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
from numpy.typing import NDArray

from bellfit._limits import is_limit, numbers_and_limits
from bellfit._native.library import Array
from bellfit._native.table import Column, Kind

DAY = np.timedelta64(1, "D")
EPOCH = np.datetime64("1970-01-01")


def is_missing(value: Any) -> bool:
    """None, NaN, and pandas' own NA and NaT."""
    return value is None or type(value).__name__ == "NAType" or bool(value != value)


def days_of(times: NDArray[Any]) -> Array:
    """Since 1970 for dates, and in all for durations."""
    if times.dtype.kind == "M":
        times = times.astype(np.result_type(times.dtype, "M8[D]")) - EPOCH
    return np.asarray(times / DAY, dtype=np.float64)


def dates_of(days: Array) -> NDArray[np.datetime64]:
    return np.round(days * 86400e3).astype("M8[ms]")


def precise_dates_of(days: Array) -> NDArray[np.datetime64]:
    """In microseconds, but without those that are only the rounding of a number of days."""
    rounded, precise = np.round(days * 86400e3), days * 86400e6
    is_rounding = np.abs(precise - 1e3 * rounded) <= 2 * 86400e6 * np.spacing(np.abs(days))
    whole = rounded.astype("M8[ms]").astype("M8[us]")
    return np.where(is_rounding, whole, np.round(precise).astype("M8[us]"))


def as_utc(value: Any) -> Any:
    if isinstance(value, datetime.datetime) and value.tzinfo is not None:
        return value.astimezone(datetime.timezone.utc).replace(tzinfo=None)
    return value


def level_of(value: Any, known: Sequence[str]) -> str:
    """The text that a file would have; of a number or a truth value, that of a known level."""
    if isinstance(value, str) or not isinstance(value, numbers.Real | np.bool_):
        return str(value)
    spellings = [str(value).lower()]
    if is_whole := float(value).is_integer():
        spellings.append(str(int(value)))  # type: ignore[arg-type]
    if value in (0, 1):
        spellings.append("true" if value else "false")
    is_float = is_whole and isinstance(value, float | np.floating)
    usual = spellings[1] if is_float else str(value)
    return next((level for one in spellings for level in known if level.lower() == one), usual)


def categories(cells: list[Any], known: Sequence[str]) -> Column:
    indices: dict[str, int] = {}
    codes = {
        cell: np.nan
        if is_missing(cell)
        else indices.setdefault(level_of(cell, known), len(indices))
        for cell in dict.fromkeys(cells)
    }
    values = np.fromiter(map(codes.__getitem__, cells), np.float64, len(cells))
    return Column(values, "category", tuple(indices))


def kind_of(cells: list[Any]) -> Kind:
    types = {type(cell) for cell in dict.fromkeys(cells) if not is_missing(cell)}
    if types and types <= {bool, np.bool_}:
        return "category"
    if all(issubclass(one, numbers.Number | np.bool_) for one in types):
        return "number"
    if all(issubclass(one, datetime.date | np.datetime64) for one in types):
        return "date"
    if all(issubclass(one, str) for one in types):
        return "category"
    if all(is_missing(one) or isinstance(one, numbers.Real) or is_limit(one) for one in cells):
        return "number"
    names = ", ".join(sorted(one.__name__ for one in types))
    raise ValueError(f"it must hold numbers, dates or text, not {names}")


def from_objects(cells: list[Any], kind: Kind | None, known: Sequence[str]) -> Column:
    kind = kind or kind_of(cells)
    if kind == "category":
        return categories(cells, known)
    present = [None if is_missing(cell) else cell for cell in cells]
    if kind == "number":
        return numbers_and_limits(present)
    for cell in present:
        if isinstance(cell, numbers.Number) or (isinstance(cell, str) and cell[4:5] != "-"):
            raise ValueError(f"it must hold dates, or text such as 2001-02-03, not {cell!r}")
    return Column(days_of(np.array([as_utc(cell) for cell in present], dtype="M8[us]")), "date")


def from_array(values: NDArray[Any], kind: Kind | None, known: Sequence[str]) -> Column:
    if values.dtype.kind in "Mm" and kind != "category":
        return Column(days_of(values), "date" if values.dtype.kind == "M" else "number")
    if values.dtype.kind in "biuf" and kind != "category":
        return Column(values.astype(np.float64, copy=False))
    if values.dtype.kind == "c":
        raise ValueError("Complex data not supported")
    return from_objects(values.tolist(), kind, known)


def from_series(series: nw.Series[Any], kind: Kind | None, known: Sequence[str]) -> Column:
    dtype = series.dtype
    if dtype.is_nested():
        raise ValueError(f"it must hold numbers, dates or text, not {dtype}")
    if isinstance(dtype, nw.Datetime) and dtype.time_zone is not None:
        series = series.dt.convert_time_zone("UTC").dt.replace_time_zone(None)
    if kind != "category" and dtype in (nw.Int128, nw.UInt128):
        series = series.cast(nw.Float64)
    if kind != "category" and (dtype.is_numeric() or dtype.is_temporal()):
        return from_array(series.to_numpy(), kind, known)
    is_category = isinstance(dtype, nw.Categorical | nw.Enum)
    return from_objects(series.to_list(), kind or ("category" if is_category else None), known)


def read_column(
    name: str, source: Any, kind: Kind | None = None, known: Sequence[str] = ()
) -> Column:
    """`kind` and the `known` levels are a model's, if there is one. Doubles are not copied."""
    try:
        if isinstance(source, np.ndarray):
            return from_array(source, kind, known)
        return from_series(source, kind, known)
    except (TypeError, ValueError) as error:
        raise ValueError(f"column '{name}' cannot be read: {error}") from None


def read_group(name: str, source: Any) -> Column:
    """Labels of any type. Long whole numbers stay apart, as they would not in doubles."""
    dtype = source.dtype
    is_temporal = dtype.kind in "Mm" if isinstance(source, np.ndarray) else dtype.is_temporal()
    return read_column(name, source, None if is_temporal else "category")
