"""The log marginal likelihood by scikit-learn's theta, and the search for its maximum."""

from typing import Any

import numpy as np
from scipy.optimize import minimize
from sklearn.exceptions import ConvergenceWarning

from bellfit._native.library import Array
from bellfit._native.model import Model
from bellfit._native.surface import Surface
from bellfit._native.table import Column, Columns
from bellfit._warnings import warn
from bellfit.sklearn._translation import Translation

# Up to so many rows an evaluation costs little, so the search can take scikit-learn's own path.
FEW_ROWS = 200


class Problem:
    """A zero-mean GP of each target, all with the same kernel."""

    def __init__(self, kernel: Any, X: Array, y: Array, alpha: Any) -> None:
        self.translation = Translation(kernel, X.shape[1])
        inputs = {f"x{j + 1}": Column(values) for j, values in enumerate(X.T)}
        known = Column(np.broadcast_to(np.sqrt(np.asarray(alpha, dtype=float)), len(X)))
        self.tables: list[Columns] = [
            {**inputs, "y": Column(values), "alpha": known} for values in y.reshape(len(X), -1).T
        ]
        self.rows = len(X)
        self.surface: Surface | None = None  # kept only for one target, since it holds N^2 doubles

    def settings(self, theta: Array, is_fixed: bool) -> dict[str, object]:
        learns_noise = self.translation.noise_values and not is_fixed
        return {
            "kernel": self.translation.expression(theta if is_fixed else None),
            "noise": None if learns_noise else self.translation.noise_sd(theta),
            "target": "y",
            "noise_column": "alpha",
            "family": "normal",
            "no_intercept": True,
            "solver": "exact",
            # Between short evaluations, the idle threads of SciPy's BLAS would starve a second one.
            "threads": 1 if self.rows <= FEW_ROWS else None,
        }

    def surface_of(self, table: Columns, theta: Array) -> Surface:
        surface = self.surface or Surface(table, self.settings(theta, is_fixed=False))
        self.surface = surface if len(self.tables) == 1 else None
        return surface

    def evidence(self, theta: Array, wants_gradient: bool) -> tuple[float, Array]:
        point = self.translation.coordinates(theta)
        total, slopes = 0.0, np.zeros(len(point))
        for table in self.tables:
            value, own = self.surface_of(table, theta).at(point, wants_gradient)
            total, slopes = total + value, slopes + own
        return total, self.translation.gradient(theta, slopes)

    def objective(self, theta: Array, eval_gradient: bool = True) -> Any:
        """What an optimizer minimises."""
        value, gradient = self.evidence(np.asarray(theta, dtype=float), eval_gradient)
        return (-value, -gradient) if eval_gradient else -value

    def maximise(self, start: Array, bounds: Array) -> Array:
        links = self.translation.one_to_one(len(start))
        if links is None or self.rows <= FEW_ROWS or len(self.tables) > 1:
            found = minimize(self.objective, start, method="L-BFGS-B", jac=True, bounds=bounds)
            theta, converged = found.x, found.success
        else:
            order = np.array([one.index for one in links])
            powers = np.array([one.power for one in links])
            point, converged = self.surface_of(self.tables[0], start).climb(
                powers * start[order], *(powers * bounds[order].T)
            )
            theta = np.empty(len(start))
            theta[order] = point / powers
        if not converged:
            warn(["the optimizer failed to converge"], ConvergenceWarning)
        return np.asarray(theta)

    def models(self, theta: Array) -> list[Model]:
        self.surface = None
        return [Model.fit(table, self.settings(theta, is_fixed=True)) for table in self.tables]
