"""The points that continue a series."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bellfit._columns import dates_of
from bellfit._frame import Frame
from bellfit._inputs import find_name, labelled
from bellfit._native.model import Model
from bellfit._warnings import warn


def next_times(model: Model, steps: int, step: str | None) -> NDArray[Any]:
    values = model.ahead(steps, step)
    return dates_of(values) if model.inputs[model.time] == "date" else values


def as_array(model: Model, names: tuple[str, ...], times: NDArray[Any]) -> NDArray[Any]:
    """With the columns of the X that it was fitted to."""
    points = np.full((len(times), len(names)), None, times.dtype)  # NaN or NaT
    if (size := model.size_column) in names:
        points = points.astype(object) if times.dtype.kind == "M" else points
        points[:, names.index(size)] = 1
    points[:, names.index(model.time)] = times
    return points


def future_values(at: Any) -> dict[str, NDArray[Any]]:
    columns = at if isinstance(at, Mapping) else {} if at is None else labelled(at)
    if columns is None:
        raise TypeError("at must be a dict or a frame, such as {'price': 3}")
    return {str(name): np.atleast_1d(np.asarray(values)) for name, values in columns.items()}


def spread(name: str, values: NDArray[Any], steps: int, rows: int) -> NDArray[Any]:
    if values.ndim != 1 or len(values) not in (1, steps, rows):
        raise ValueError(f"at has {len(values)} values of '{name}'; give one, or one for each step")
    return np.resize(values, rows)


def times_by_level(model: Model, steps: int, step: str | None) -> dict[str, NDArray[Any]]:
    """A level that cannot be continued does not stop the others."""
    times, failures = {}, []
    for level in model.fitted_levels:
        try:
            times[level] = next_times(model.of_level(level), steps, step)
        except ValueError as error:
            failures.append(f"{model.by} {level!r}: {str(error).replace('--step', 'step')}")
    if not times:
        raise ValueError(failures[0])
    if failures:
        warn([f"{len(failures)} of the levels got no steps ahead; the first is {failures[0]}"])
    return times


def as_frame(model: Model, steps: int, step: str | None, at: Any) -> Frame:
    """With a model for each level, the steps of one level follow those of another."""
    if model.by is None:
        frame = Frame({model.time: next_times(model, steps, step)})
    else:
        times = times_by_level(model, steps, step)
        levels = np.repeat(np.array(list(times), dtype=object), steps)
        frame = Frame({model.by: levels, model.time: np.concatenate(list(times.values()))})
    for name, values in future_values(at).items():
        if find_name(name, frame) is not None:
            raise ValueError(f"at cannot hold '{name}', which ahead gives")
        frame[name] = spread(name, values, steps, frame.shape[0])
    for name in model.inputs:
        if find_name(name, frame) is None:
            raise ValueError(
                f"ahead steps '{model.time}', but the model also needs the future values of "
                f"'{name}': give at={{{name!r}: ...}} one value, or one for each step"
            )
    return frame


def points_ahead(
    model: Model, names: tuple[str, ...], steps: int, step: str | None, at: Any
) -> Any:
    if model.by is None:
        model.ahead(0, step)  # which fails unless it has a time
    if len(model.inputs) == 1 and model.by is None and at is None:
        return as_array(model, names, next_times(model, steps, step))
    return as_frame(model, steps, step, at)
