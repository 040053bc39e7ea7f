"""The two regressors. Their parameters are the options of `bellfit fit`."""

from __future__ import annotations  # so that help() shows types by their short names

import os
from collections.abc import Sequence
from datetime import tzinfo

from numpy.typing import ArrayLike

from bellfit._base import GaussianProcess
from bellfit._gaussian import Gaussian
from bellfit._parameters import with_parameters
from bellfit._random import RandomState
from bellfit._regression import Regressor

Prior = str | os.PathLike[str] | Gaussian | tuple[ArrayLike, ArrayLike] | None
Names = str | Sequence[str] | None


@with_parameters
class GPRegressor(Regressor, GaussianProcess):
    """Gaussian-process regression, with no scaling, starting values or solver to choose.

    `GPRegressor().fit(X, y)` is an automatic fit: it chooses the kernel, the family and the warp,
    accepts NaN in X, and averages the best structures that it finds. The fit is manual instead if
    you write out a kernel, or set `basis`, `no_intercept`, `offset`, `noise`, `noise_column`,
    `log_target`, a prior, `hyper`, `solver`, `neighbors` or `inducing`.

    Each column of a two-dimensional y gets its own model. Arrays of results then gain an axis for
    the targets, placed as in scikit-learn, and other results become lists.

    The methods to start with are `fit`, `summary`, `predict`, `predict_interval` and `report`.
    """

    def __init__(
        self,
        kernel: str = "auto",
        *,
        basis: str | None = None,
        noise: float | str | None = None,
        hyper: str = "auto",
        solver: str = "auto",
        neighbors: int | None = None,
        inducing: int | None = None,
        time_limit: float | None = None,
        candidates: int | None = None,
        members: int | str | None = None,
        seed: int | None = None,
        random_state: RandomState = None,
        prior: Prior = None,
        prior_sd: float | None = None,
        intercept_sd: float | None = None,
        no_intercept: bool = False,
        log_target: bool = False,
        warp: float | str | None = None,
        inputs: Names = None,
        ignore: Names = None,
        increasing: Names = None,
        decreasing: Names = None,
        group: Names = None,
        group_basis: str | None = None,
        by: str | None = None,
        time: str | None = None,
        zone: str | tzinfo | None = None,
        offset: str | None = None,
        noise_column: str | None = None,
        count_column: str | None = None,
        family: str | None = None,
        degrees: float | None = None,
        exposure: str | None = None,
        trials: str | None = None,
        event: object = None,
        link: str | None = None,
        censored: str | None = None,
        floor: float | None = None,
        ceiling: float | None = None,
        missing_inputs: str | None = None,
        skip_missing: bool = False,
        threads: int | None = None,
        verbose: bool = False,
    ) -> None:
        self.kernel = kernel
        self.basis = basis
        self.noise = noise
        self.hyper = hyper
        self.solver = solver
        self.neighbors = neighbors
        self.inducing = inducing
        self.time_limit = time_limit
        self.candidates = candidates
        self.members = members
        self.seed = seed
        self.random_state = random_state
        self.prior = prior
        self.prior_sd = prior_sd
        self.intercept_sd = intercept_sd
        self.no_intercept = no_intercept
        self.log_target = log_target
        self.warp = warp
        self.inputs = inputs
        self.ignore = ignore
        self.increasing = increasing
        self.decreasing = decreasing
        self.group = group
        self.group_basis = group_basis
        self.by = by
        self.time = time
        self.zone = zone
        self.offset = offset
        self.noise_column = noise_column
        self.count_column = count_column
        self.family = family
        self.degrees = degrees
        self.exposure = exposure
        self.trials = trials
        self.event = event
        self.link = link
        self.censored = censored
        self.floor = floor
        self.ceiling = ceiling
        self.missing_inputs = missing_inputs
        self.skip_missing = skip_missing
        self.threads = threads
        self.verbose = verbose


@with_parameters
class BayesianLinearRegressor(Regressor):
    """Bayesian linear regression, with a prior whose scale is by default learnt from the data.

    Each column of a two-dimensional y gets its own model. Arrays of results then gain an axis for
    the targets, placed as in scikit-learn, and other results become lists.

    The methods to start with are `fit`, `summary`, `predict`, `predict_interval` and `report`.
    """

    _model_kind = "linear"

    def __init__(
        self,
        basis: str | None = None,
        *,
        estimate: str = "bayes",
        noise: float | None = None,
        prior: Prior = None,
        prior_sd: float | None = None,
        intercept_sd: float | None = None,
        no_intercept: bool = False,
        log_target: bool = False,
        warp: float | str | None = None,
        inputs: Names = None,
        ignore: Names = None,
        increasing: Names = None,
        decreasing: Names = None,
        group: Names = None,
        group_basis: str | None = None,
        by: str | None = None,
        time: str | None = None,
        zone: str | tzinfo | None = None,
        offset: str | None = None,
        noise_column: str | None = None,
        count_column: str | None = None,
        family: str | None = None,
        degrees: float | None = None,
        exposure: str | None = None,
        trials: str | None = None,
        event: object = None,
        link: str | None = None,
        censored: str | None = None,
        floor: float | None = None,
        ceiling: float | None = None,
        missing_inputs: str | None = None,
        skip_missing: bool = False,
        threads: int | None = None,
        verbose: bool = False,
    ) -> None:
        self.basis = basis
        self.estimate = estimate
        self.noise = noise
        self.prior = prior
        self.prior_sd = prior_sd
        self.intercept_sd = intercept_sd
        self.no_intercept = no_intercept
        self.log_target = log_target
        self.warp = warp
        self.inputs = inputs
        self.ignore = ignore
        self.increasing = increasing
        self.decreasing = decreasing
        self.group = group
        self.group_basis = group_basis
        self.by = by
        self.time = time
        self.zone = zone
        self.offset = offset
        self.noise_column = noise_column
        self.count_column = count_column
        self.family = family
        self.degrees = degrees
        self.exposure = exposure
        self.trials = trials
        self.event = event
        self.link = link
        self.censored = censored
        self.floor = floor
        self.ceiling = ceiling
        self.missing_inputs = missing_inputs
        self.skip_missing = skip_missing
        self.threads = threads
        self.verbose = verbose
