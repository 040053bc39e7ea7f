"""Rows with targets: what `fit` and the scores take."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
from sklearn.utils import check_array

from bellfit._columns import read_column
from bellfit._frame import Frame
from bellfit._inputs import check_finite, has_text, labelled, texts_of, unmasked
from bellfit._native.model import Model
from bellfit._native.table import Column, Columns, constant, row_count

# The argument that gives each role, and its value where it is left out.
ROLES = {"count_column": ("sample_weight", 1), "noise_column": ("noise_sd", 0)}


def free_name(name: str, taken: Iterable[str]) -> str:
    """The library matches names in any case."""
    lowered = {one.strip().lower() for one in taken}
    while name.strip().lower() in lowered:
        name += "_"
    return name


def split_target(X: Any, y: Any) -> tuple[Any, Any]:
    """y may name a column of a frame, or list several."""
    is_list = isinstance(y, list) and len(y) > 0 and all(isinstance(name, str) for name in y)
    if not (isinstance(y, str) or is_list) or (columns := labelled(X)) is None:
        return X, y
    labels = dict(zip(texts_of(columns), columns, strict=True))
    names = y if is_list else [y]
    if absent := [name for name in names if name not in labels]:
        raise ValueError(f"X has no column {absent[0]!r}; it has {list(labels)[:20]}")
    targets = {name: columns.pop(labels[name]) for name in dict.fromkeys(names)}
    inputs = X._with(columns.items()) if isinstance(X, Frame) else columns
    return inputs, targets if is_list else OneTarget(targets)


class OneTarget(dict[str, Any]):
    """A named y of one dimension."""


def read_targets(y: Any, rows: int, skip_missing: bool) -> tuple[Columns, bool]:
    """Also whether y has two dimensions."""
    if y is None:
        raise ValueError("This estimator requires y to be passed, but the target y is None")
    columns, series = labelled(y), nw.from_native(y, series_only=True, pass_through=True)
    if columns is not None and has_text(columns):
        sources = dict(zip(texts_of(columns), columns.values(), strict=True))
        is_matrix = not isinstance(y, OneTarget)
    elif isinstance(series, nw.Series):
        name = series.name if isinstance(series.name, str) and series.name.strip() else "y"
        sources, is_matrix = {name: series}, False
    elif getattr(getattr(y, "dtype", None), "kind", "") == "M":
        raise ValueError("y must hold numbers, not dates")
    else:
        array = check_array(
            unmasked(y), dtype=np.float64, ensure_2d=False, ensure_all_finite=False, input_name="y"
        )
        is_matrix = array.ndim == 2
        sources = {f"y{k + 1}": one for k, one in enumerate(array.T)} if is_matrix else {"y": array}
    targets = {name: read_column(name, source, "number") for name, source in sources.items()}
    if row_count(targets) != rows:
        raise ValueError(
            "Found input variables with inconsistent numbers of samples: "
            f"[{rows}, {row_count(targets)}]"
        )
    check_finite(targets.items(), "y", skip_missing)
    return targets, is_matrix


def read_per_row(name: str, given: Any, rows: int, skip_missing: bool) -> Column:
    given = np.asarray(unmasked(given))
    values = check_array(
        np.atleast_1d(given),
        dtype=np.float64,
        ensure_2d=False,
        ensure_all_finite="allow-nan" if skip_missing else True,
        input_name=name,
    )
    if given.ndim == 0:
        values = np.broadcast_to(values, rows)
    if values.shape != (rows,):
        raise ValueError(f"{name}.shape == {values.shape}, expected {(rows,)}")
    if (values < 0).any():
        raise ValueError(f"Negative values in data passed to {name}")
    return Column(values)


def read_roles(rows: int, skip_missing: bool, **arguments: Any) -> Columns:
    """By role, those that are given."""
    given = {role: (name, arguments.get(name)) for role, (name, _) in ROLES.items()}
    return {
        role: read_per_row(name, values, rows, skip_missing)
        for role, (name, values) in given.items()
        if values is not None
    }


def add_roles(columns: Columns, roles: Columns, model: Model) -> Columns:
    """Under the model's names for them."""
    named = dict(columns)
    for role, (argument, usual) in ROLES.items():
        name = model.column(role)
        if name is None and role in roles:
            raise ValueError(f"{argument} can be given only if it was given to the first fit")
        if name is not None and (role in roles or name not in named):
            named[name] = roles.get(role) or constant(usual, row_count(columns))
    return named


def targets_of(models: list[Model], targets: Columns) -> list[Column]:
    """Each model's own: by name if they have the models' names, or else in order."""
    names = [model.column("target") or "" for model in models]
    if len(targets) != len(models):
        raise ValueError(f"y has {len(targets)} targets, but the model has {len(models)}")
    return [targets[name] for name in (names if set(names) == set(targets) else targets)]


@dataclass(frozen=True)
class Rows:
    inputs: Columns
    targets: Columns
    roles: Columns
    is_matrix: bool  # y had two dimensions
    reading: str = ""  # how their file was read, for bf_table_set_reading

    def for_fit(self, target: str) -> tuple[Columns, dict[str, str]]:
        """The table of one target, and the options that name its parts."""
        columns, names = dict(self.inputs), {}
        parts = [("target", target, self.targets[target])]
        parts += [(role, ROLES[role][0], column) for role, column in self.roles.items()]
        for role, name, column in parts:
            names[role] = free_name(name, columns)
            columns[names[role]] = column
        return columns, names

    def for_models(self, models: list[Model]) -> list[Columns]:
        """The table of each model's target."""
        return [
            add_roles({**self.inputs, model.column("target") or "": target}, self.roles, model)
            for model, target in zip(models, targets_of(models, self.targets), strict=True)
        ]
