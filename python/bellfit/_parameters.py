"""What the estimators' parameters mean. Each is described once, for every class that has it."""

import inspect
import textwrap
from typing import TypeVar

Class = TypeVar("Class", bound=type)

MEANINGS = {
    "kernel": (
        'the covariance, as an expression such as "se(x1) * periodic(x1, period=1)". "auto" '
        'tries a short list of kernels, and "search" builds sums, products and change points.'
    ),
    "basis": (
        'the terms of a linear model or of a GP\'s trend, such as "poly(x1, degree=3) + log(x2)". '
        "By default a linear model has every input, and a GP has no trend."
    ),
    "estimate": (
        '"bayes" for the whole posterior, "map" for its mode, or "mle" for maximum likelihood.'
    ),
    "noise": (
        "the noise sd, which by default is estimated. A GP also takes 0, to interpolate, and "
        '"varying", for noise that depends on the inputs.'
    ),
    "hyper": (
        'how the kernel\'s values are estimated: "map" under weak priors, "ml" by the evidence '
        'alone, or "average" to average over them. "auto" averages where rows are few, and is '
        'otherwise "map".'
    ),
    "solver": (
        'how the GP is computed: "exact", "statespace", "vecchia" or "sparse". "auto" chooses by '
        "the size of the data, the kernel and the memory."
    ),
    "neighbors": 'selects the solver "vecchia", and says how many rows each row is conditioned on.',
    "inducing": 'selects the solver "sparse", and says how many inducing points it may use.',
    "time_limit": (
        "about how many seconds an automatic fit or a search may take before it gives its best "
        "model so far. By default there is no limit, but 60 for a search without `candidates`."
    ),
    "candidates": (
        'how many kernels "search" may try. Unlike a time limit, it gives results that repeat.'
    ),
    "members": 'the most models that an automatic fit may average, or "auto".',
    "seed": "the seed of the fit's random numbers, by default 0.",
    "random_state": "another way to give `seed`, as scikit-learn does. Give only one of the two.",
    "prior": (
        "the prior of the coefficients: a `Gaussian` or a pair (mean, covariance), intercept "
        'first, or the path of a JSON file of those. "flat" is no prior, and "ard" prunes '
        "useless terms of a linear model. By default its scale is learnt from the data."
    ),
    "prior_sd": "puts the prior N(0, sd^2) on every coefficient, in the data's units.",
    "intercept_sd": "puts the prior N(0, sd^2) on the intercept.",
    "no_intercept": "leave the intercept out.",
    "log_target": "model the log of y. Predictions are still in y's units.",
    "warp": (
        'model a Box-Cox power of y, from 0 for its log to 2. "auto" chooses a power, as an '
        'automatic fit does by default, and "none" leaves y as it is.'
    ),
    "inputs": (
        "the names of the columns to predict from. By default they are those that the "
        "expressions name, or else all but identifiers, free text and mostly empty columns. An "
        'array\'s columns are called "x1", "x2" and so on.'
    ),
    "ignore": "the names of columns that are not inputs.",
    "increasing": "one or more inputs in which the function never falls, over the rows' range.",
    "decreasing": "one or more inputs in which the function never rises, over the rows' range.",
    "group": (
        "one or more columns of X that label subjects, batches or sites, whose rows share a "
        "random departure. A point of a new group, or of none, gets the population's curve."
    ),
    "group_basis": 'the terms whose coefficients also vary by group, such as "day".',
    "by": "a column of X, such as a product. Each of its levels gets a separate model.",
    "time": (
        "the input that is time. By default it is the only date, or a number with a name such as "
        '"year".'
    ),
    "zone": (
        "the time zone whose clock calendar terms, daily cycles and `ahead` follow, such as "
        '"Europe/Berlin". By default it is UTC, but an automatic fit, or one with calendar '
        "terms, follows a frame's own zone."
    ),
    "offset": "a column of X with a known mean, which is added to the model.",
    "noise_column": "a column of X with each row's known sd, in place of `noise_sd` in `fit`.",
    "count_column": "a column of X with each row's count, in place of `sample_weight` in `fit`.",
    "family": (
        'how y scatters: "normal", "student", "poisson", "negbinomial", "binomial", "gamma", '
        '"beta", or "auto" to choose. The default is "auto" in an automatic fit, and otherwise '
        '"normal". If you name a family with a link, the coefficients and the offset are on the '
        "link's scale."
    ),
    "degrees": 'the degrees of freedom of the family "student". By default they are estimated.',
    "exposure": (
        "a column of X with the time, area or population over which each count was made. Points "
        "without the column count as 1."
    ),
    "trials": (
        "a column of X with the number of trials that each row's successes are out of. Points "
        "without the column count as 1."
    ),
    "event": "which of y's two values counts as 1. By default it is the last in sorted order.",
    "link": 'the link of the binomial family: "logit", the default, or "probit".',
    "censored": (
        'a column of X that marks each y as an upper limit ("left" or -1), a lower limit '
        '("right", 1 or True), or exact ("none", 0 or False). Cells of y such as "<0.5" need no '
        "such column."
    ),
    "floor": "the least value of a y that piles up there, as its predictions then do.",
    "ceiling": "the greatest value of a y that piles up there, as its predictions then do.",
    "missing_inputs": (
        'what becomes of a row with NaN in X: "fill" uses it, with a wider interval, and "skip" '
        "passes over it. By default an automatic fit fills, and any other refuses NaN."
    ),
    "skip_missing": (
        "pass over rows with NaN in X or y instead of refusing them. `fit` and the scores leave "
        "them out, and `predict` gives NaN."
    ),
    "threads": (
        "how many threads to use. By default there is one for each core, within any limit that "
        "threadpoolctl, OMP_NUM_THREADS or a container sets."
    ),
    "verbose": "print each fit's stage and the share done, on standard error.",
}

ATTRIBUTES = """Attributes
----------
n_features_in_ : the number of columns of the X that was fitted.
feature_names_in_ : the names of those columns, if X had names.
"""


def with_parameters(estimator: Class) -> Class:
    """Adds to the docstring of a class the meaning of each of its parameters."""
    entries = (
        textwrap.fill(f"{name} : {MEANINGS[name]}", 92, subsequent_indent="    ")
        for name in inspect.signature(estimator).parameters
    )
    opening = inspect.cleandoc(estimator.__doc__ or "")
    estimator.__doc__ = "\n".join([opening, "", "Parameters", "-" * 10, *entries, "", ATTRIBUTES])
    return estimator
