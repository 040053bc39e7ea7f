"""Fits a linear model whose rows are not normal. It starts from an outline, which is the normal
model of the same rows, and makes a pass over the partitions for each step."""

import copy
import re
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from dask.delayed import delayed

from bellfit._base import Estimator
from bellfit._fitted import Fitted
from bellfit._inputs import OptionalColumns, find_name
from bellfit._native.library import Array
from bellfit._native.model import Model
from bellfit._native.passes import fit_in_passes, pass_sums
from bellfit._native.table import Column
from bellfit._rows import DETAILS, ROLES, Rows, optional_columns
from bellfit._targets import as_numbers
from bellfit.dask._partitions import has_usable_row, tree

FAMILY_OPTIONS = "degrees", "event", "link", "floor", "ceiling", *DETAILS


def asks_for_passes(settings: dict[str, Any]) -> bool:
    is_normal = settings["family"] in (None, "normal")
    return not is_normal or any(settings.get(name) is not None for name in FAMILY_OPTIONS)


def check_family(settings: dict[str, Any], has_limits: bool = False) -> None:
    if settings["model"] == "gp" and (has_limits or asks_for_passes(settings)):
        raise ValueError(
            "a GP can be fitted by partition only with family='normal' and no censored rows, "
            "since any other holds all its rows; fit it in one process, or use a linear model"
        )
    if settings["family"] == "auto":
        raise ValueError("a fit by partition cannot choose its family; name one")
    if settings["family"] is None and settings["exposure"] is not None:
        raise ValueError(
            "a fit by partition cannot choose its family; give family='poisson' or 'negbinomial'"
        )


def outline_settings(settings: dict[str, Any]) -> dict[str, Any]:
    """The detail column is no input, unless it is named as one."""
    if not asks_for_passes(settings):
        return settings
    uses = f"{settings['basis'] or ''} {' '.join(settings['inputs'] or ())}"
    unused = [
        name
        for name in details_of(settings)
        if not re.search(rf"(?<!\w){re.escape(name)}(?![\w(=])", uses, re.IGNORECASE)
    ]
    ignore = [*(settings["ignore"] or ()), *unused] or None
    return {**settings, **dict.fromkeys(("family", *FAMILY_OPTIONS)), "ignore": ignore}


def details_of(settings: dict[str, Any]) -> OptionalColumns:
    return optional_columns({role: settings.get(role) for role in DETAILS})


def classes_of(target: Column, settings: dict[str, Any]) -> list[str]:
    """The words for 0 and 1. Under another family there are none, and the library refuses words."""
    implies = any(settings.get(name) is not None for name in ("trials", "event", "link"))
    is_binomial = settings["family"] == "binomial" or (settings["family"] is None and implies)
    if target.kind != "category" or not is_binomial:
        return []
    words = sorted(target.levels)
    if len(words) != 2:
        raise ValueError(f"the target must be numbers or two words, not {words[:5]}")
    event = words[1] if settings.get("event") is None else find_name(settings["event"], words)
    if event is None:
        raise ValueError(f"event is {settings['event']!r}, but the target holds {words}")
    return words if event == words[1] else words[::-1]


@dataclass(frozen=True)
class Outlining:
    """Turns rows into those of the outline."""

    details: OptionalColumns
    classes: list[list[str]]  # by target

    @classmethod
    def of(cls, sample: Rows, settings: dict[str, Any]) -> "Outlining":
        classes = [classes_of(target, settings) for target in sample.targets.values()]
        return cls(details_of(settings), classes)

    def __call__(self, rows: Rows) -> Rows:
        """Limits count as their values. A row that lacks its detail is skipped, as in any fit."""
        details = filter(None, (find_name(name, rows.inputs) for name in self.details))
        lacks = [np.isnan(rows.inputs[name].values) for name in details]
        targets = {}
        for (name, target), classes in zip(rows.targets.items(), self.classes, strict=True):
            own = Column(as_numbers(target, classes)) if classes else replace(target, sides=None)
            values = np.where(np.any(lacks, axis=0), np.nan, own.values) if lacks else own.values
            targets[name] = replace(own, values=values)
        return replace(rows, targets=targets)


def sums_of(
    template: Estimator, partition: dict[str, Any], index: int, trial_file: bytes, count: int
) -> Array:
    """For the target at that index."""
    if len(partition["X"]) == 0:
        return np.zeros(count)
    fitted, trial = template._state(), Model.from_bytes(trial_file)
    reader = copy.copy(template)._adopt(Fitted([trial], fitted.layout))
    rows = reader._later_rows(**partition)
    targets = dict([list(rows.targets.items())[index]])
    (table,) = replace(rows, targets=targets).for_models([trial])
    if not has_usable_row(trial, table):
        return np.zeros(count)
    return pass_sums(trial, table, count, {"threads": template.threads or 1})


def added(*sums: Array) -> Array:
    return np.asarray(np.sum(sums, axis=0))


@dataclass(frozen=True)
class Passes:
    template: Any  # the delayed estimator of the sample's outline
    partitions: list[Any]
    settings: dict[str, Any]

    def fit(self, index: int, outline: Model, classes: list[str]) -> Model:
        def make_pass(trial_file: bytes, count: int) -> Array:
            trial = delayed(trial_file)
            tasks = [
                delayed(sums_of)(self.template, one, index, trial, count) for one in self.partitions
            ]
            return np.asarray(tree(added, tasks).compute())

        settings = {**self.settings, **{role: outline.column(role) for role in ("target", *ROLES)}}
        return fit_in_passes(outline, settings, classes, make_pass)
