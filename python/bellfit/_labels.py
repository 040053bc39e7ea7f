"""A classifier's labels, which the library knows as words."""

from collections.abc import Sequence
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
from numpy.typing import NDArray
from sklearn.utils import column_or_1d
from sklearn.utils.multiclass import check_classification_targets

from bellfit._columns import is_missing, level_of
from bellfit._inputs import LABEL_TYPE, unmasked
from bellfit._native.table import Column
from bellfit._targets import Targets, named_sources


def as_array(source: Any) -> NDArray[Any]:
    if not isinstance(source, nw.Series):
        return np.asarray(source)
    is_typed = source.dtype.is_numeric() or source.dtype.is_temporal()
    return source.to_numpy() if is_typed else np.array(source.to_list(), dtype=object)


def source_of(y: Any) -> tuple[str, NDArray[Any]]:
    """The name and the cells."""
    named = named_sources(y)
    if named is None:
        # Left to itself, NumPy would turn a NaN among words into the word "nan".
        cells = np.array(y, dtype=object) if isinstance(y, list | tuple) else unmasked(y)
        return "y", column_or_1d(cells, warn=True)
    sources, is_matrix = named
    columns = [as_array(one) for one in sources.values()]
    cells = column_or_1d(np.column_stack(columns), warn=True) if is_matrix else columns[0]
    return next(iter(sources)), cells


def present_labels(cells: NDArray[Any]) -> tuple[NDArray[Any], NDArray[np.bool_]]:
    """The cells that are not missing, in a type of their own, and where they were."""
    if cells.dtype.kind != "O":
        is_present = cells == cells
        return cells[is_present], is_present
    is_present = ~np.fromiter(map(is_missing, cells), bool, len(cells))
    labels = cells[is_present]
    types = set(map(type, labels))
    if len({issubclass(one, str) for one in types}) > 1:
        raise ValueError("Mix of label input types (string and number)")
    is_text = all(issubclass(one, str) for one in types)
    return labels if is_text else np.array(labels.tolist()), is_present


def refuse_more_classes(count: int) -> None:
    if count > 2:
        raise ValueError(
            "Only binary classification is supported. The type of the target is multiclass: "
            f"y has {count} classes."
        )


def read_labels(y: Any, classes: Sequence[str]) -> Targets:
    """`classes` are the words of an earlier fit."""
    name, cells = source_of(y)
    labels, is_present = present_labels(cells)
    if labels.dtype.kind == "f" and np.isinf(labels).any():
        raise ValueError("Input y contains infinity")
    if len(labels) > 0:
        check_classification_targets(labels)
    label_type = "str" if labels.dtype.kind == "U" else labels.dtype.name
    if not LABEL_TYPE.fullmatch(label_type):
        raise ValueError(f"Unknown label type: {label_type}")
    codes = np.full(len(cells), np.nan)
    distinct, codes[is_present] = np.unique(labels, return_inverse=True)
    refuse_more_classes(len(distinct))
    words = tuple(level_of(label, classes) for label in distinct)
    return Targets({name: Column(codes, "category", words)}, False, label_type)


def labels_of(words: Sequence[str], label_type: str) -> NDArray[Any]:
    if label_type == "bool":
        return np.array([word == "True" for word in words])
    return np.array(words).astype(label_type)
