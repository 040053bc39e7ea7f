"""The estimator. Its parameters, its prior and its draws are inherited."""

from functools import cached_property
from typing import Any

import numpy as np
from scipy.linalg import cho_solve, cholesky
from sklearn import gaussian_process
from sklearn.base import clone
from sklearn.utils import check_random_state
from sklearn.utils.validation import validate_data

from bellfit._inputs import is_finite_array, is_plain_matrix, plain_point
from bellfit._native.library import Array
from bellfit._native.model import Model
from bellfit._native.table import Column, Table
from bellfit._warnings import warn
from bellfit.sklearn._evidence import Problem
from bellfit.sklearn._subclasses import check_around, check_at, overriding
from bellfit.sklearn._translation import Translation


def default_kernel() -> Any:
    """Whether its values are fixed has changed between versions, so scikit-learn is asked."""
    peer = gaussian_process.GaussianProcessRegressor(optimizer=None)
    return peer.fit([[0.0]], [0.0]).kernel_


class GaussianProcessRegressor(gaussian_process.GaussianProcessRegressor):  # type: ignore[misc]
    """scikit-learn's GP regressor, with the same arguments, kernels, attributes and meanings.

    A kernel that Bellfit cannot reproduce is refused by name, with a ValueError. A subclass of a
    kernel that it can reproduce is accepted wherever their values agree. The argument `n_jobs` of
    scikit-learn 1.10 is accepted, and has no effect.

    Parameters
    ----------
    kernel : one of scikit-learn's kernel objects. By default it is a constant times an RBF.
    alpha : a variance to add to the diagonal of the kernel matrix: one number, or one for each row.
    optimizer : "fmin_l_bfgs_b" for the built-in search, a function that does the search, or None to
        keep the kernel's values.
    n_restarts_optimizer : how many more searches to make, from random starts within the bounds.
    normalize_y : scale the target to mean 0 and sd 1 for the fit, and scale predictions back.
    copy_X_train : keep a copy of the training rows rather than a reference to them.
    n_targets : the number of targets, which sets the shape of predictions before `fit`.
    random_state : the seed of the random starts.

    Attributes
    ----------
    kernel_ : a copy of the kernel, with the fitted values.
    log_marginal_likelihood_value_ : the log evidence at those values.
    X_train_, y_train_ : the training rows and their targets, which `normalize_y` scales.
    n_features_in_, feature_names_in_ : the number of columns of X, and their names if it had any.
    """

    _models: list[Model]
    _is_checked = False  # its kernel has code of its own, whose values are compared at each point

    def _take_rows(self, X: Any, y: Any) -> None:
        X, y = validate_data(self, X, y, multi_output=True, y_numeric=True, dtype=np.float64)
        y = np.asarray(y, dtype=np.float64)
        targets = y.reshape(len(y), -1).shape[1]
        if self.n_targets not in (None, targets):
            raise ValueError(
                "The number of targets seen in `y` is different from the parameter `n_targets`. "
                f"Got {targets} != {self.n_targets}."
            )
        if np.ndim(self.alpha) > 0 and np.shape(self.alpha) not in ((1,), (len(y),)):
            raise ValueError(
                "alpha must be a scalar or an array with same number of entries as y. "
                f"({', '.join(map(str, np.shape(self.alpha)))} != {len(y)})"
            )
        if not np.all(np.asarray(self.alpha) >= 0):
            raise ValueError("alpha must hold no negative or missing values")
        self._y_train_mean, self._y_train_std = np.zeros(targets), np.ones(targets)
        if self.normalize_y:
            spread = y.std(axis=0)
            self._y_train_mean = y.mean(axis=0)
            self._y_train_std = np.where(spread < 10 * np.finfo(float).eps, 1.0, spread)[()]
            y = (y - self._y_train_mean) / self._y_train_std
        self.X_train_, self.y_train_ = (X.copy(), y.copy()) if self.copy_X_train else (X, y)

    def _problem(self) -> Problem:
        return Problem(self.kernel_, self.X_train_, self.y_train_, self.alpha)

    def _has_own_search(self) -> bool:
        """Overriding this method is the usual way to change the optimizer's settings."""
        usual = gaussian_process.GaussianProcessRegressor._constrained_optimization
        return getattr(self._constrained_optimization, "__func__", None) is not usual

    def _best_theta(self, problem: Problem) -> Array:
        starts, bounds = [self.kernel_.theta], self.kernel_.bounds
        if self.n_restarts_optimizer > 0 and not np.isfinite(bounds).all():
            raise ValueError(
                "Multiple optimizer restarts (n_restarts_optimizer>0) requires that all bounds "
                "are finite."
            )
        random = check_random_state(self.random_state)
        starts += [random.uniform(*bounds.T) for _ in range(self.n_restarts_optimizer)]
        if callable(self.optimizer) or self._has_own_search():
            search = self._constrained_optimization
            ends = [search(problem.objective, start, bounds) for start in starts]
            return np.asarray(min(ends, key=lambda end: end[1])[0])
        optima = [problem.maximise(start, bounds) for start in starts]
        if len(optima) == 1:
            return optima[0]
        return min(optima, key=lambda theta: problem.objective(theta, False))

    def _condition(self, problem: Problem) -> None:
        """scikit-learn fails on a singular matrix; Bellfit does so only where there is no noise."""
        theta = self.kernel_.theta
        self._models = problem.models(theta)
        summaries = [model.usual_summary for model in self._models]
        jitter = max(summary["jitter"] or 0 for summary in summaries)
        if jitter > 0 and not np.any(self.alpha) and problem.translation.noise_sd(theta) == 0:
            raise self._singular()
        if jitter > 0:
            warn(
                [f"the kernel matrix is singular, so its diagonal was raised by {jitter:.1g} of it"]
            )
        self.log_marginal_likelihood_value_ = np.float64(
            sum(summary["log_evidence"] for summary in summaries)
        )

    def _singular(self) -> Exception:
        return np.linalg.LinAlgError(
            f"The kernel, {self.kernel_}, is not returning a positive definite matrix. Try "
            "gradually increasing the 'alpha' parameter of your GaussianProcessRegressor estimator."
        )

    def fit(self, X: Any, y: Any) -> "GaussianProcessRegressor":
        """Fits the kernel's values within their bounds, and conditions the GP on the rows.

        Parameters
        ----------
        X : an array with a row for each observation and a column for each input.
        y : the target's values, or an array with a column for each target.

        Returns the estimator itself.
        """
        before = dict(self.__dict__)
        try:
            self._fit(X, y)
        except BaseException:
            self.__dict__ = before
            raise
        return self

    def _fit(self, X: Any, y: Any) -> None:
        self._validate_params()
        for stale in "L_", "alpha_":
            self.__dict__.pop(stale, None)
        self.kernel_ = default_kernel() if self.kernel is None else clone(self.kernel)
        if not self.kernel_.requires_vector_input:
            Translation(self.kernel_, np.shape(X)[1] if np.ndim(X) == 2 else 1)  # may refuse it
        self._take_rows(X, y)
        problem = self._problem()
        self._is_checked = bool(overriding(self.kernel_))
        check_around(overriding(self.kernel_), self.X_train_)
        try:
            if self.optimizer is not None and self.kernel_.n_dims > 0:
                self.kernel_.theta = self._best_theta(problem)
                self.kernel_._check_bounds_params()
                check_around(overriding(self.kernel_), self.X_train_)
            self._condition(problem)
        except ValueError as error:
            if getattr(error, "options", None) != ["noise"]:  # rows that repeat, without noise
                raise
            raise self._singular() from None
        self._point_width = -1
        if len(self._models) == 1 and not hasattr(self, "feature_names_in_"):
            self._point_width = self.n_features_in_
        self._scale = float(np.ravel(self._y_train_std)[0]), float(np.ravel(self._y_train_mean)[0])

    def predict(self, X: Any, return_std: bool = False, return_cov: bool = False) -> Any:
        """Predicts the mean at each point. Before `fit`, it predicts from the prior.

        Parameters
        ----------
        X : an array with a row for each point.
        return_std : also return the sds, which include a `WhiteKernel`'s noise but not `alpha`.
        return_cov : also return the covariance between the points, in place of the sds.

        Returns an array of the means, or a pair of the means and the sds or the covariance.
        """
        if return_std and return_cov:
            raise RuntimeError("At most one of return_std or return_cov can be requested.")
        if "_models" not in vars(self):
            return self._unfitted().predict(X, return_std, return_cov)
        first, *others = self._models
        is_quick = (return_std or first.is_small) and not (return_cov or self._is_checked)
        if is_quick and (point := plain_point(X, self._point_width)):
            mean, sd = first.predict_point(point, "sd" if return_std else None)
            scale, level = self._scale
            means = np.array([scale * mean + level])
            return (means, np.array([scale * sd])) if return_std else means
        if not (is_plain_matrix(X) and X.shape[1] == self._point_width and is_finite_array(X)):
            X = validate_data(self, X, dtype=np.float64, reset=False)
        if self._is_checked:
            check_at(overriding(self.kernel_), X, self.X_train_)
        table = Table({f"x{j + 1}": Column(values) for j, values in enumerate(X.T)})
        found = first.predict(table, ["mean", "sd"] if return_std else ["mean"], {})
        columns = [found[0], *(model.predict(table, ["mean"], {})[0] for model in others)]
        scales = np.ravel(self._y_train_std)
        results = [np.stack(columns, -1) * scales + self._y_train_mean]
        if return_std:
            results.append(found[1][:, None] * scales)
        if return_cov:
            results.append(first.covariance(table, {"noisy": True})[..., None] * scales**2)
        results = results if others else [one[..., 0] for one in results]
        return tuple(results) if len(results) > 1 else results[0]

    def _unfitted(self) -> Any:
        return gaussian_process.GaussianProcessRegressor(self.kernel, n_targets=self.n_targets)

    def log_marginal_likelihood(
        self, theta: Any = None, eval_gradient: bool = False, clone_kernel: bool = True
    ) -> Any:
        """Computes the log evidence of the training rows.

        Parameters
        ----------
        theta : the logs of the kernel's free values, as in `kernel_.theta`. By default they are the
            fitted ones.
        eval_gradient : also return the gradient by `theta`, which must then be given.
        clone_kernel : if false, `kernel_` is left with the values of `theta`.

        Returns the log evidence, or a pair of that and its gradient.
        """
        if theta is None:
            if eval_gradient:
                raise ValueError("Gradient can only be evaluated for theta!=None")
            return self.log_marginal_likelihood_value_
        theta = np.asarray(theta, dtype=np.float64)
        if theta.shape != (self.kernel_.n_dims,):
            raise ValueError(f"theta has the shape {theta.shape}, not {(self.kernel_.n_dims,)}")
        if not clone_kernel:
            self.kernel_.theta = theta
        value, gradient = self._problem().evidence(theta, eval_gradient)
        return (np.float64(value), gradient) if eval_gradient else np.float64(value)

    # Bellfit keeps its own factor, of sorted and merged rows. These are for code that reads them.

    @cached_property
    def L_(self) -> Array:
        """The lower Cholesky factor of the kernel matrix plus `alpha`, made at first use."""
        matrix = self.kernel_(self.X_train_)
        matrix[np.diag_indices_from(matrix)] += self.alpha
        return np.asarray(cholesky(matrix, lower=True))

    @cached_property
    def alpha_(self) -> Array:
        """The weight of each training row in the predicted mean, made at first use."""
        return np.asarray(cho_solve((self.L_, True), self.y_train_))
