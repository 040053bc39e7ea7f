"""A sample of the rows, from which the basis, the kernel and the inducing points are chosen."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from bellfit._inputs import Layout
from bellfit._native.library import Array
from bellfit._native.table import Column, Columns
from bellfit._rows import Rows

SAMPLE_ROWS = 32_768


@dataclass(frozen=True)
class Sample:
    rows: Rows
    layout: Layout
    keys: Array  # random; the rows with the least are kept


def rebuilt(parts: list[Rows], combine: Callable[[list[Column]], Column]) -> Rows:
    def each(tables: list[Columns]) -> Columns:
        return {name: combine([table[name] for table in tables]) for name in tables[0]}

    inputs, targets = each([one.inputs for one in parts]), each([one.targets for one in parts])
    return replace(
        parts[0], inputs=inputs, targets=targets, roles=each([one.roles for one in parts])
    )


def chosen(column: Column, indices: NDArray[np.intp]) -> Column:
    values = column.values[indices]
    if column.kind != "category":
        return Column(
            values, column.kind, sides=None if column.sides is None else column.sides[indices]
        )
    is_present = ~np.isnan(values)
    used, values[is_present] = np.unique(values[is_present], return_inverse=True)
    return Column(values, "category", tuple(column.levels[int(index)] for index in used))


def joined_sides(columns: list[Column]) -> Array | None:
    if all(one.sides is None for one in columns):
        return None
    return np.concatenate(
        [np.zeros(len(one.values)) if one.sides is None else one.sides for one in columns]
    )


def joined(columns: list[Column]) -> Column:
    """A column without a value has no kind of its own."""
    kinds = {one.kind for one in columns if not np.isnan(one.values).all()} or {columns[0].kind}
    if len(kinds) > 1:
        raise ValueError(f"a column has different types in different partitions: {sorted(kinds)}")
    levels = tuple(level for one in columns for level in one.levels)
    places = {level: place for place, level in enumerate(dict.fromkeys(levels))}
    parts = []
    for one in columns:
        table = np.array([*(places[level] for level in one.levels), np.nan])
        indices = np.nan_to_num(one.values, nan=-1).astype(np.intp) if one.levels else None
        parts.append(one.values if indices is None else table[indices])
    return Column(np.concatenate(parts), kinds.pop(), tuple(places), joined_sides(columns))


def extremes(rows: Rows) -> list[int]:
    """The rows at the ends of each input's range, so that the sample spans it, and one of each
    of a target's two words."""
    spanned = [*rows.inputs.values(), *(one for one in rows.targets.values() if one.levels)]
    columns = [one.values for one in spanned if not np.isnan(one.values).all()]
    return [int(find(values)) for values in columns for find in (np.nanargmin, np.nanargmax)]


def thinned(sample: Sample) -> Sample:
    if len(sample.keys) <= SAMPLE_ROWS:
        return sample
    least = np.argpartition(sample.keys, SAMPLE_ROWS)[:SAMPLE_ROWS]
    kept = np.union1d(least, extremes(sample.rows)).astype(np.intp)
    rows = rebuilt([sample.rows], lambda columns: chosen(columns[0], kept))
    return Sample(rows, sample.layout, sample.keys[kept])


def pooled(*samples: Sample | None) -> Sample | None:
    present = [one for one in samples if one is not None]
    if not present:
        return None
    rows = rebuilt([one.rows for one in present], joined)
    return thinned(Sample(rows, present[0].layout, np.concatenate([one.keys for one in present])))
