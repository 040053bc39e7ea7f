"""The two classifiers. Their parameters are options of `bellfit fit --family binomial`."""

from __future__ import annotations  # so that help() shows types by their short names

from datetime import tzinfo

from bellfit._base import GaussianProcess
from bellfit._classification import Classifier
from bellfit._parameters import with_parameters
from bellfit._random import RandomState
from bellfit._regressors import Names, Prior


@with_parameters
class GPClassifier(Classifier, GaussianProcess):
    """Gaussian-process classification of two classes, by expectation propagation.

    The kernel's sds, the coefficients and any offset are on the scale of the link, which by default
    is the log odds of `classes_[1]`.
    """

    def __init__(
        self,
        kernel: str = "auto",
        *,
        basis: str | None = None,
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
        count_column: str | None = None,
        link: str | None = None,
        missing_inputs: str | None = None,
        skip_missing: bool = False,
        threads: int | None = None,
        verbose: bool = False,
    ) -> None:
        self.kernel = kernel
        self.basis = basis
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
        self.count_column = count_column
        self.link = link
        self.missing_inputs = missing_inputs
        self.skip_missing = skip_missing
        self.threads = threads
        self.verbose = verbose


@with_parameters
class BayesianLinearClassifier(Classifier):
    """Bayesian logistic regression of two classes, or probit regression with `link="probit"`.

    The coefficients, their priors and any offset are on the scale of the link, which by default is
    the log odds of `classes_[1]`.
    """

    _model_kind = "linear"

    def __init__(
        self,
        basis: str | None = None,
        *,
        estimate: str = "bayes",
        prior: Prior = None,
        prior_sd: float | None = None,
        intercept_sd: float | None = None,
        no_intercept: bool = False,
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
        count_column: str | None = None,
        link: str | None = None,
        missing_inputs: str | None = None,
        skip_missing: bool = False,
        threads: int | None = None,
        verbose: bool = False,
    ) -> None:
        self.basis = basis
        self.estimate = estimate
        self.prior = prior
        self.prior_sd = prior_sd
        self.intercept_sd = intercept_sd
        self.no_intercept = no_intercept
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
        self.count_column = count_column
        self.link = link
        self.missing_inputs = missing_inputs
        self.skip_missing = skip_missing
        self.threads = threads
        self.verbose = verbose
