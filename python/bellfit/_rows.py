"""Rows with targets: what `fit` and the scores take."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.utils import check_array

from bellfit._inputs import OptionalColumns, unmasked
from bellfit._native.library import Array
from bellfit._native.model import Model
from bellfit._native.table import Column, Columns, constant, row_count
from bellfit._targets import by_level

# The argument that gives each role, and its value where it is left out.
ROLES = {"count_column": ("sample_weight", 1), "noise_column": ("noise_sd", 0)}

# The roles that tell more of each target. A model has at most one, and it is a column of X.
DETAILS = "exposure", "trials", "censored"

# The words of a `censored` column, with their sides.
SIDES = {"left": -1, "-1": -1, "none": 0, "false": 0, "0": 0, "right": 1, "true": 1, "1": 1}


def optional_columns(names: Mapping[str, str | None]) -> OptionalColumns:
    """From the name of each role's column."""
    return {name: None if role == "censored" else "number" for role, name in names.items() if name}


def sides_of(columns: Columns, model: Model) -> Array:
    """Which of a table's targets are limits, by their own cells or else the `censored` column."""
    marks = columns.get(model.column("censored") or "") or constant(0, row_count(columns))
    sides = marks.values
    if marks.kind == "category":
        sides = by_level(marks, [SIDES.get(word.strip().lower(), np.nan) for word in marks.levels])
    own = columns[model.column("target") or ""].sides
    return sides if own is None else np.where(own != 0, own, sides)


def free_name(name: str, taken: Iterable[str]) -> str:
    """The library matches names in any case."""
    lowered = {one.strip().lower() for one in taken}
    while name.strip().lower() in lowered:
        name += "_"
    return name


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
    label_type: str = ""  # as a Layout has it
    zone: str | None = None  # the clock that a fit of them follows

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
