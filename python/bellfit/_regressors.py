"""The two regressors. Their parameters are the options of `bellfit fit`."""

import os
from collections.abc import Sequence
from datetime import tzinfo

from numpy.typing import ArrayLike

from bellfit._base import GaussianProcess
from bellfit._gaussian import Gaussian
from bellfit._random import RandomState
from bellfit._regression import Regressor

Prior = str | os.PathLike[str] | Gaussian | tuple[ArrayLike, ArrayLike] | None
Names = str | Sequence[str] | None


class GPRegressor(Regressor, GaussianProcess):
    """Gaussian-process regression, with no scaling, starting values or solver to choose.

    Parameters
    ----------
    kernel : an expression such as "se(x1) * periodic(x1, period=1)"; "auto" to try a short list, or
        "search" to build sums and products within `time_limit` seconds or so many `candidates`.
    time_limit : about how many seconds an automatic fit may take. It then gives its best so far.
    basis : the terms of a trend, such as "x1 + log(x2)".
    noise : the noise sd, 0 to interpolate, or "varying". By default it is estimated.
    hyper : "map", "ml" or "average" over the hyperparameters. "auto" averages where rows are few.
    solver : "exact", "statespace", "vecchia" with `neighbors`, "sparse" with `inducing`, or "auto".
    seed : of the samples that a fit draws. `random_state` is scikit-learn's way to give it.

    With `kernel` at "auto" or "search", and the rest of the model at its defaults, the fit is
    automatic. It chooses the `family` and the `warp`, fills NaN in X, and averages up to `members`
    structures.

    The rest are as for `BayesianLinearRegressor`.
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


class BayesianLinearRegressor(Regressor):
    """Bayesian linear regression. By default the prior's scale is learnt from the data.

    Parameters
    ----------
    basis : the terms, such as "poly(x1, degree=3) + log(x2)". By default, every input.
    estimate : "bayes" for the whole posterior, "map" for its mode, or "mle" for maximum likelihood.
    noise : the noise sd. By default it is estimated.
    prior : "flat", "ard" to prune terms, or a `Gaussian` or (mean, covariance), intercept first.
    prior_sd, intercept_sd : N(0, sd^2) on every coefficient, and on the intercept.
    no_intercept : leaves the intercept out.
    log_target : models log y. Predictions are still in y's units.
    warp : a Box-Cox power of y from 0 to 2, "auto" to choose one, or "none".
    inputs, ignore : the columns to use, or not to use.
    increasing, decreasing : one or more inputs in which the function never falls, or never rises,
        over the rows' range. The columns of an array are "x1", "x2" and so on.
    group : one or more columns of X that label subjects, batches or sites, whose rows share a
        random departure. A point of a new group, or of none, gets the population's curve.
    group_basis : the terms whose coefficients also vary by group, such as "day".
    by : a column of X for each of whose levels a separate model is fitted, such as a product.
    time : the input that is time. By default the only date, or a number with a name such as "year".
    zone : the clock that calendar terms, daily cycles and `ahead` follow, such as "Europe/Berlin".
        By default UTC; in an automatic fit or one with calendar terms, a frame's own zone.
    offset, noise_column, count_column : columns of X with a known mean, sd or count of each row.
    family : "normal", "student", "poisson", "negbinomial", "binomial", "gamma", "beta" or "auto".
        Under a link, the coefficients and the offset are on its scale.
    degrees : of "student". By default they are estimated.
    exposure, trials : a column of X with the extent over which each count was made, or the number
        of trials that its successes are out of. Points without it count as 1.
    event, link : for "binomial", the one of y's two values that counts as 1, by default the last in
        sorted order; and "logit" or "probit".
    censored : a column of X that marks each y as an upper limit ("left" or -1), a lower limit
        ("right", 1 or True), or exact ("none", 0 or False). Cells such as "<0.5" need none.
    floor, ceiling : a bound at which y piles up, as its predictions then do.
    missing_inputs : "fill" to use a row that has NaN in X, with a wider interval, or "skip".
    skip_missing : rows with NaN are passed over by `fit` and the scores, and predicted as NaN,
        instead of refused.
    threads : by default one per core, within any limit of threadpoolctl, OMP_NUM_THREADS or a
        container.
    verbose : prints the stage and the share done of each fit, on standard error.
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
