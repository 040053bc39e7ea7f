"""A fitted model of one target. It never changes, so threads may share it."""

import ctypes
import operator
import os
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from bellfit._native.library import (
    Array,
    Handle,
    Message,
    call,
    encoded,
    exception,
    lib,
    pointer_array,
    text_array,
    texts,
    warning_text,
)
from bellfit._native.options import Options, Settings, interruptible
from bellfit._native.table import KINDS, Columns, Kind, Table
from bellfit._summary import Summary, summary_from

AnyPath = str | bytes | os.PathLike[str]


def path_bytes(path: AnyPath) -> bytes:
    if b"\0" in (name := os.fsencode(path)):
        raise ValueError(f"{path!r} holds a null character")
    return name


def results(*shape: int) -> Array:
    return np.empty([operator.index(length) for length in shape])


def bytes_of(model: Handle | int) -> bytes:
    """The file of a model, or of the one at an address."""
    start, size = ctypes.c_void_p(), ctypes.c_size_t()
    try:
        call(lib.bf_model_to_bytes, model, ctypes.byref(start), ctypes.byref(size))
        return (ctypes.c_char * size.value).from_address(start.value or 0).raw
    finally:
        lib.bf_free(start)


class Workspace(Handle):
    """For one thread's predictions of single points."""

    def __init__(self, model: Handle, width: int) -> None:
        super().__init__(lib.bf_workspace_free, lib.bf_workspace_new, model, width)
        self.point = (ctypes.c_double * width)()
        self.mean, self.sd, self.message = ctypes.c_double(), ctypes.c_double(), Message()
        start = self._as_parameter_, self.point, ctypes.byref(self.mean)
        self.arguments = {
            None: (*start, None, None, self.message),
            "sd": (*start, ctypes.byref(self.sd), None, self.message),
            "latent_sd": (*start, None, ctypes.byref(self.sd), self.message),
        }


class Model(Handle):
    def __init__(self, function: Any, *arguments: object) -> None:
        super().__init__(lib.bf_model_free, function, *arguments)
        self.inputs: dict[str, Kind] = {
            name: KINDS[lib.bf_model_input_type(self, index)]
            for index, name in enumerate(texts(lib.bf_model_input_name, self))
        }
        self.groups = texts(lib.bf_model_group, self)
        self.by = self.column("by")
        # The columns that label rows, and are no inputs.
        self.labels = [*self.groups, *filter(None, [self.by])]
        # A workspace needs the factor, which is too costly to make for a large model's mean alone.
        self.is_small: bool = lib.bf_model_kept_row_count(self) <= 1000
        self.idle_workspaces: list[Workspace] = []

    @classmethod
    def made_by(cls, function: Any, *arguments: object, settings: Settings) -> "Model":
        with interruptible(Options(settings)) as options:
            return cls(function, *arguments, options)

    @classmethod
    def fit(
        cls, columns: Columns, settings: Settings, origin: str = "", reading: str = ""
    ) -> "Model":
        return cls.made_by(lib.bf_fit, Table(columns, origin, reading), settings=settings)

    @classmethod
    def merge(cls, models: Sequence["Model"], settings: Settings) -> "Model":
        parts = pointer_array([model.address for model in models])
        return cls.made_by(lib.bf_merge, parts, len(parts), settings=settings)

    @classmethod
    def load(cls, path: AnyPath) -> "Model":
        return cls(lib.bf_model_load, path_bytes(path))

    @classmethod
    def from_bytes(cls, content: bytes) -> "Model":
        return cls(lib.bf_model_from_bytes, content, len(content))

    def fit_like(self, columns: Columns, settings: Settings) -> "Model":
        return self.made_by(lib.bf_fit_like, self, Table(columns, self.origin), settings=settings)

    def update(self, columns: Columns, settings: Settings) -> "Model":
        return self.made_by(lib.bf_update, self, Table(columns), settings=settings)

    def of_level(self, level: str) -> "Model":
        return Model(lib.bf_model_of_level, self, encoded(level))

    def check_reading(self, reading: str) -> None:
        call(lib.bf_model_check_reading, self, encoded(reading))

    def change_prior(self, settings: Settings) -> "Model":
        return self.made_by(lib.bf_change_prior, self, settings=settings)

    def save(self, path: AnyPath) -> None:
        call(lib.bf_model_save, self, path_bytes(path))

    def __reduce__(self) -> tuple[Any, ...]:
        return Model.from_bytes, (bytes_of(self),)

    def __deepcopy__(self, memo: object) -> "Model":
        return self

    def column(self, role: str) -> str | None:
        name: bytes | None = lib.bf_model_column(self, encoded(role))
        return None if name is None else name.decode()

    def option(self, name: str) -> str | None:
        value: bytes | None = lib.bf_model_option(self, encoded(name))
        return None if value is None else value.decode()

    @property
    def size_column(self) -> str | None:
        """That of each row's exposure or trials."""
        return self.column("exposure") or self.column("trials")

    @cached_property
    def fitted_levels(self) -> list[str]:
        """Those of the column `by` that have a model."""
        levels = enumerate(texts(lib.bf_model_level, self))
        return [one for k, one in levels if lib.bf_model_level_failure(self, k) is None]

    @property
    def time(self) -> str:
        """The input that is time, or ""."""
        name: bytes | None = lib.bf_model_input_name(self, lib.bf_model_time(self))
        return (name or b"").decode()

    @property
    def family(self) -> str:
        return str(lib.bf_model_family(self).decode())

    @property
    def classes(self) -> list[str]:
        """The words for 0 and for 1, if its target had words."""
        return texts(lib.bf_model_class, self)

    @cached_property
    def levels(self) -> dict[str, list[str]]:
        return {
            name: texts(lib.bf_model_input_level, self, index)
            for index, (name, kind) in enumerate(self.inputs.items())
            if kind == "category"
        }

    @property
    def origin(self) -> str:
        """Of its first rows."""
        return next(iter(texts(lib.bf_model_origin, self)), "")

    @property
    def scale(self) -> str:
        """On which its parts add up, such as "log"; "" for the target's own."""
        return str(lib.bf_model_scale(self).decode())

    @property
    def warnings(self) -> list[str]:
        return [warning_text(one) for one in texts(lib.bf_model_warning, self)]

    @property
    def component_count(self) -> int:
        return int(lib.bf_model_component_count(self))

    @property
    def coefficient_names(self) -> list[str]:
        return texts(lib.bf_model_coefficient_name, self)

    @property
    def coefficients(self) -> Array:
        mean = results(len(self.coefficient_names))
        lib.bf_model_coefficients(self, mean.ctypes, None)
        return mean

    def posterior(self) -> tuple[Array, Array]:
        size = len(self.coefficient_names)
        mean, covariance = results(size), results(size, size)
        lib.bf_model_coefficients(self, mean.ctypes, covariance.ctypes)
        return mean, covariance

    def prior(self) -> tuple[Array, Array]:
        size = len(self.coefficient_names)
        mean, scale, degrees = results(size), results(size, size), results(1)
        outputs = mean.ctypes, scale.ctypes, degrees.ctypes
        call(lib.bf_model_coefficients_from, self, b"prior", *outputs)
        return mean, scale

    def input_range(self, name: str) -> Array:
        """The least value, a central one and the greatest."""
        found = results(3)
        lib.bf_model_input_range(self, list(self.inputs).index(name), found.ctypes)
        return found

    def rows(self) -> tuple[Array, Array]:
        """The inputs and targets that it keeps."""
        size = lib.bf_model_kept_row_count(self)
        inputs, targets = results(size, len(self.inputs)), results(size)
        lib.bf_model_kept_rows(self, inputs.ctypes, targets.ctypes, None, None, None)
        return inputs, targets

    def row_details(self) -> tuple[Array, Array]:
        """The same rows' exposures or trials, and the sides of their limits."""
        sizes, sides = results(2, lib.bf_model_kept_row_count(self))
        lib.bf_model_kept_details(self, sizes.ctypes, sides.ctypes)
        return sizes, sides

    def was_fitted_to(self, columns: Columns) -> bool:
        answer = ctypes.c_bool()
        call(lib.bf_model_was_fitted_to, self, Table(columns), ctypes.byref(answer), None)
        return answer.value

    def ahead(self, steps: int, step: str | None) -> Array:
        values = results(steps)
        size = None if step is None else encoded(step)
        call(lib.bf_model_ahead, self, size, len(values), values.ctypes)
        return values

    def summary(self, settings: Settings) -> Summary:
        return summary_from(lib.bf_model_summary, self, Options(settings))

    @cached_property
    def usual_summary(self) -> Summary:
        return self.summary({"brief": True})

    def score(self, columns: Columns | None, settings: Settings) -> Summary:
        with interruptible(Options(settings)) as options:
            table = None if columns is None else Table(columns)
            return summary_from(lib.bf_score, self, table, options)

    def by_name(
        self, function: Any, table: Table | None, names: Sequence[str], settings: Settings
    ) -> list[Array]:
        rows = lib.bf_model_kept_row_count(self) if table is None else table.rows
        outputs = [results(1 if settings.get("averaged") else rows) for _ in names]
        addresses = pointer_array([output.ctypes.data for output in outputs])
        with interruptible(Options(settings)) as options:
            call(function, self, table, options, len(outputs), text_array(names), addresses)
        return outputs

    def predict(self, table: Table, names: Sequence[str], settings: Settings) -> list[Array]:
        return self.by_name(lib.bf_predict, table, names, settings)

    def score_rows(
        self, table: Table | None, names: Sequence[str], settings: Settings
    ) -> list[Array]:
        return self.by_name(lib.bf_score_rows, table, names, settings)

    def predict_point(self, point: list[float], spread: str | None) -> tuple[float, float]:
        """The mean, and any "sd" or "latent_sd". The point is as bf_predict_point takes it."""
        try:
            space = self.idle_workspaces.pop()
        except IndexError:
            space = Workspace(self, len(point))
        space.point[:] = point  # type: ignore[assignment]
        if status := lib.bf_predict_point(*space.arguments[spread]):
            raise exception(status, space.message)
        found = space.mean.value, space.sd.value
        self.idle_workspaces.append(space)
        return found

    def covariance(self, table: Table, settings: Settings) -> Array:
        covariance = results(table.rows, table.rows)
        with interruptible(Options(settings)) as options:
            call(lib.bf_predict_covariance, self, table, options, covariance.ctypes)
        return covariance

    def sample(self, table: Table, draws: int, settings: Settings) -> Array:
        values = results(table.rows, draws)
        with interruptible(Options(settings)) as options:
            call(lib.bf_sample, self, table, options, values.shape[1], values.ctypes)
        return values

    def sample_weights(self, draws: int, settings: Settings) -> Array:
        values = results(len(self.coefficient_names), draws)
        call(lib.bf_sample_weights, self, Options(settings), values.shape[1], values.ctypes)
        return values
