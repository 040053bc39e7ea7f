"""The multivariate Gaussian."""

from __future__ import annotations  # so that help() shows types by their short names

import ctypes
import operator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from bellfit._native.library import Array, Handle, call, lib
from bellfit._random import RandomState, seed_from


def doubles(values: ArrayLike, name: str) -> Array:
    if np.iscomplexobj(values):
        raise ValueError(f"{name} must be real, not complex")
    return np.require(np.atleast_1d(values), np.float64, ["C", "A"])


class Gaussian:
    """A multivariate normal distribution, such as the prior or the posterior of coefficients.

    Parameters
    ----------
    mean : the mean of each variable.
    covariance : their covariance matrix, which may be singular.
    """

    def __init__(self, mean: ArrayLike, covariance: ArrayLike) -> None:
        center = doubles(mean, "the mean")
        spread = np.atleast_2d(doubles(covariance, "the covariance"))
        if center.ndim != 1 or spread.shape != (len(center), len(center)):
            raise ValueError(
                f"a mean of shape {center.shape} does not go with a covariance of shape "
                f"{spread.shape}"
            )
        self._make(lib.bf_gaussian_new, len(center), center.ctypes, spread.ctypes)

    def _make(self, function: Any, *arguments: object) -> Gaussian:
        self._handle = Handle(lib.bf_gaussian_free, function, *arguments)
        return self

    def _copy_of(self, function: Any, *shape: int) -> Array:
        values = np.empty(shape)
        ctypes.memmove(values.ctypes.data, function(self._handle), values.nbytes)
        return values

    def _indices(self, indices: ArrayLike) -> NDArray[np.uintp]:
        given = np.atleast_1d(indices)
        if given.ndim != 1 or (given.size > 0 and given.dtype.kind not in "iu"):
            raise ValueError("indices must be a list of whole numbers")
        if np.any((given < -self.dimension) | (given >= self.dimension)):
            raise ValueError(f"an index is out of range for {self.dimension} variables")
        return (given.astype(np.intp) % self.dimension).astype(np.uintp)

    @property
    def dimension(self) -> int:
        """The number of variables."""
        return int(lib.bf_gaussian_dimension(self._handle))

    @property
    def mean(self) -> Array:
        """A copy of the mean vector."""
        return self._copy_of(lib.bf_gaussian_mean, self.dimension)

    @property
    def covariance(self) -> Array:
        """A copy of the covariance matrix."""
        return self._copy_of(lib.bf_gaussian_covariance, self.dimension, self.dimension)

    def marginal(self, indices: ArrayLike) -> Gaussian:
        """Gives the distribution of some of the variables.

        Parameters
        ----------
        indices : the positions of the variables to keep, counted from 0.

        Returns a `Gaussian` of those variables, in that order.
        """
        chosen = self._indices(indices)
        made = Gaussian.__new__(Gaussian)
        return made._make(lib.bf_gaussian_marginal, self._handle, len(chosen), chosen.ctypes)

    def conditional(self, indices: ArrayLike, values: ArrayLike) -> Gaussian:
        """Gives the distribution of the other variables once some are known.

        Parameters
        ----------
        indices : the positions of the known variables, counted from 0.
        values : the value of each.

        Returns a `Gaussian` of the other variables.
        """
        chosen, given = self._indices(indices), doubles(values, "the values")
        if given.shape != chosen.shape:
            raise ValueError(f"there are {len(chosen)} indices, but values of shape {given.shape}")
        arguments = self._handle, len(chosen), chosen.ctypes, given.ctypes
        return Gaussian.__new__(Gaussian)._make(lib.bf_gaussian_conditional, *arguments)

    def log_density(self, x: ArrayLike) -> Any:
        """Computes the log of the density.

        Parameters
        ----------
        x : one point, or an array with a row for each point.

        Returns a number for one point, and an array for several.
        """
        points = doubles(x, "x")
        if points.shape[-1] != self.dimension:
            raise ValueError(f"x has {points.shape[-1]} values to a point, not {self.dimension}")
        found = np.empty(points.shape[:-1])
        for index in np.ndindex(found.shape):
            density = ctypes.c_double()
            call(
                lib.bf_gaussian_log_density,
                self._handle,
                points[index].ctypes,
                ctypes.byref(density),
            )
            found[index] = density.value
        return found[()]

    def sample(self, n_samples: int = 1, random_state: RandomState = 0) -> Array:
        """Draws from the distribution.

        Parameters
        ----------
        n_samples : how many draws to make.
        random_state : a seed, or a NumPy random generator. The same seed gives the same draws.

        Returns an array with a row for each variable and a column for each draw.
        """
        values = np.empty((self.dimension, operator.index(n_samples)))
        seed = seed_from(random_state)
        call(lib.bf_gaussian_sample, self._handle, seed, values.shape[1], values.ctypes)
        return values

    def __reduce__(self) -> tuple[Any, ...]:
        return Gaussian, (self.mean, self.covariance)

    def __repr__(self) -> str:
        return f"Gaussian(mean={self.mean!r}, covariance={self.covariance!r})"
