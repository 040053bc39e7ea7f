"""Cuts Dask collections into what `fit` takes, a partition at a time, and joins the results."""

from collections.abc import Callable
from typing import Any

import dask.array
import numpy as np
from dask.delayed import delayed

from bellfit._native.model import Model
from bellfit._native.table import Columns, row_count

BRANCHES = 8


def tree(combine: Callable[..., Any], tasks: list[Any]) -> Any:
    while True:
        groups = range(0, len(tasks), BRANCHES)
        tasks = [delayed(combine)(*tasks[first : first + BRANCHES]) for first in groups]
        if len(tasks) == 1:
            return tasks[0]


def has_usable_row(model: Model, columns: Columns) -> bool:
    usable = np.ones(row_count(columns), dtype=bool)
    for name, column in columns.items():
        usable &= (
            column.values > 0 if name == model.column("count_column") else ~np.isnan(column.values)
        )
    return bool(usable.any())


def is_frame(collection: Any) -> bool:
    return type(collection).__module__.startswith("dask.dataframe")


def whole_rows(array: Any, name: str) -> Any:
    if not isinstance(array, dask.array.Array):
        raise TypeError(f"{name} must be a Dask data frame or array, not a {type(array).__name__}")
    return array.rechunk({1: -1}) if array.ndim == 2 and array.numblocks[1] > 1 else array


def split_frame(frame: Any, sources: dict[str, Any], drops: list[str]) -> dict[str, Any]:
    """`sources` has the name of a column, or a list of them, for each argument."""
    arguments = {argument: frame[names] for argument, names in sources.items()}
    return {"X": frame.drop(columns=drops), **arguments}


def frame_partitions(X: Any, arguments: dict[str, Any], by: str | None) -> list[Any]:
    """Series join the frame, since apart they could be partitioned in another way."""
    sources: dict[str, Any] = {}
    drops: list[str] = []
    for argument, given in arguments.items():
        if is_frame(given):
            columns = [given[name] for name in given.columns] if given.ndim == 2 else [given]
            names = [free_label(one.name, argument, X.columns) for one in columns]
            X = X.assign(**dict(zip(names, columns, strict=True)))
            given = names if given.ndim == 2 else names[0]
        if not isinstance(given, str | list):
            raise TypeError(f"beside a frame, {argument} must be a column's name or a Dask series")
        sources[argument] = given
        drops += given if isinstance(given, list) else [given]
    if absent := [name for name in (*drops, *filter(None, [by])) if name not in X.columns]:
        raise ValueError(f"X has no column {absent[0]!r}; it has {list(X.columns)[:20]}")
    X = X if by is None else X.shuffle(on=by)
    return [delayed(split_frame)(part, sources, drops) for part in X.to_delayed()]


def free_label(name: Any, argument: str, taken: Any) -> str:
    label = name if isinstance(name, str) else argument
    while label in taken:
        label += "_"
    return label


def array_partitions(X: Any, arguments: dict[str, Any]) -> list[Any]:
    blocks = {"X": X.to_delayed().ravel()}
    is_sized = all(size == size for size in X.chunks[0])  # an unknown size is NaN
    for argument, given in arguments.items():
        array = whole_rows(dask.array.asarray(given), argument)
        if array.ndim == 0:
            blocks[argument] = [given] * X.numblocks[0]
            continue
        if is_sized and array.shape[0] == array.shape[0]:
            if len(array) != len(X):
                raise ValueError(f"X has {len(X)} rows, but {argument} has {len(array)}")
            array = array.rechunk({0: X.chunks[0]})
        if array.numblocks[0] != X.numblocks[0]:
            raise ValueError(f"X and {argument} differ in their chunks; call compute_chunk_sizes")
        blocks[argument] = array.to_delayed().ravel()
    return [
        delayed(dict(zip(blocks, own, strict=True))) for own in zip(*blocks.values(), strict=True)
    ]


def partitions_of(X: Any, by: str | None, **arguments: Any) -> list[Any]:
    """Delayed dicts of X and those arguments that are not None. Each level of a column `by` lies
    within one."""
    given = {name: value for name, value in arguments.items() if value is not None}
    if is_frame(X):
        return frame_partitions(X, given, by)
    if by is not None:
        raise TypeError("with by, X must be a Dask data frame")
    return array_partitions(whole_rows(X, "X"), given)
