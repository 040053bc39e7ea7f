"""An exact GP's log evidence as a function of its hyperparameters; see bf_surface."""

import ctypes

import numpy as np
from numpy.typing import ArrayLike

from bellfit._native.library import Array, Handle, call, lib
from bellfit._native.options import Options, Settings, interruptible
from bellfit._native.table import Columns, Table


class Surface(Handle):
    """Only one thread may use it."""

    def __init__(self, columns: Columns, settings: Settings) -> None:
        super().__init__(lib.bf_surface_free, lib.bf_surface_new, Table(columns), Options(settings))
        self.options = Options({"threads": settings.get("threads")})
        self.dimension: int = lib.bf_surface_dimension(self)

    def point(self, values: ArrayLike) -> Array:
        return np.array(values, dtype=np.float64).reshape(self.dimension)

    def at(self, theta: ArrayLike, wants_gradient: bool) -> tuple[float, Array]:
        value, gradient = ctypes.c_double(), np.zeros(self.dimension)
        outputs = ctypes.byref(value), gradient.ctypes if wants_gradient else None
        call(lib.bf_surface_at, self, self.options, self.point(theta).ctypes, *outputs)
        return value.value, gradient

    def climb(self, start: ArrayLike, low: ArrayLike, high: ArrayLike) -> tuple[Array, bool]:
        """A local maximum, and whether the search converged."""
        theta, converged = self.point(start), ctypes.c_bool()
        bounds = self.point(low).ctypes, self.point(high).ctypes
        with interruptible(Options({})) as options:
            call(
                lib.bf_surface_climb, self, options, *bounds, theta.ctypes, ctypes.byref(converged)
            )
        return theta, converged.value
