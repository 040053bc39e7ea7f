"""Every family as SciPy has it, with dense references for Laplace's method and for expectation
propagation. Rows are a dictionary of columns: the target y, and perhaps size, side, o (the offset)
and n (the count)."""

from collections.abc import Callable
from dataclasses import dataclass, field
from types import SimpleNamespace

import numpy as np
import pytest
from scipy import special, stats


@dataclass(frozen=True)
class Family:
    flags: tuple
    law: object  # a SciPy distribution
    arguments: Callable  # the law's, from the inverse link, the size and the parameters
    inverse_link: Callable = np.positive
    parameters: dict = field(default_factory=dict)  # those that rows are drawn with
    sizes: tuple = ()  # the exposures or trials that rows may have
    limits: tuple = (-np.inf, np.inf)  # beyond which rows are censored
    fixing: tuple = ()  # flags that fix the parameters, where there are any

    @property
    def is_discrete(self):
        return isinstance(self.law, stats.rv_discrete)

    @property
    def piles_up(self):
        return "--floor" in self.flags

    def to_scale(self, value):
        links = {np.exp: np.log, special.expit: special.logit, special.ndtr: special.ndtri}
        return links.get(self.inverse_link, np.positive)(value)

    def call(self, method, value, f, size=1, parameters=None):
        """A method of the distribution of an observation, where the function is f."""
        own = self.arguments(self.inverse_link(f), size, **(parameters or self.parameters))
        return getattr(self.law, method)(value, *own)

    def draw(self, random, f):
        size = random.choice(self.sizes or [1], len(f))
        y = self.law.rvs(
            *self.arguments(self.inverse_link(f), size, **self.parameters), random_state=random
        )
        low, high = self.limits
        rows = {"y": np.clip(y, low, high)}
        if self.sizes:
            rows["size"] = size
        if np.isfinite(self.limits).any():
            rows["side"] = 1.0 * (y >= high) - (y <= low)
        return rows

    def log_density(self, rows, f, parameters=None):
        """Of one copy of each row. The last axis of f is the rows', and f lacks their offset."""
        given = rows["y"], f + rows.get("o", 0), rows.get("size", 1), parameters
        result = self.call("logpmf" if self.is_discrete else "logpdf", *given)
        if "side" in rows:
            result = np.where(rows["side"] < 0, self.call("logcdf", *given), result)
            result = np.where(rows["side"] > 0, self.call("logsf", *given), result)
        return result

    def fitted_parameters(self, summary):
        fitted = {"noise_sd": summary["noise_sd"], **(summary["family_parameters"] or {})}
        return {name: fitted[name] for name in self.parameters}


def binomial(*flags, inverse_link=special.expit, sizes=()):
    flags = ("--family", "binomial", *flags)
    return Family(flags, stats.binom, lambda p, size: (size, p), inverse_link, sizes=sizes)


def censored(*flags, limits):
    return Family(
        flags,
        stats.norm,
        lambda f, size, noise_sd: (f, noise_sd),
        parameters={"noise_sd": 0.5},
        limits=limits,
        fixing=("--noise", 0.5),
    )


EXPOSURES = (0.5, 1, 2.5, 6)
FAMILIES = {
    "poisson": Family(
        ("--family", "poisson", "--exposure", "size"),
        stats.poisson,
        lambda rate, size: (size * rate,),
        np.exp,
        sizes=EXPOSURES,
    ),
    "negbinomial": Family(
        ("--family", "negbinomial", "--exposure", "size"),
        stats.nbinom,
        lambda rate, size, dispersion: (1 / dispersion, 1 / (1 + dispersion * size * rate)),
        np.exp,
        {"dispersion": 0.5},
        EXPOSURES,
    ),
    "logistic": binomial(),
    "probit": binomial("--link", "probit", inverse_link=special.ndtr),
    "trials": binomial("--trials", "size", sizes=(1, 3, 8, 20)),
    "gamma": Family(
        ("--family", "gamma"),
        stats.gamma,
        lambda mean, size, shape: (shape, 0, mean / shape),
        np.exp,
        {"shape": 4},
    ),
    "beta": Family(
        ("--family", "beta"),
        stats.beta,
        lambda mean, size, precision: (precision * mean, precision * (1 - mean)),
        special.expit,
        {"precision": 20},
    ),
    "student": Family(
        ("--family", "student"),
        stats.t,
        lambda f, size, scale, degrees: (degrees, f, scale),
        parameters={"scale": 0.4, "degrees": 4},
        fixing=("--noise", 0.4, "--degrees", 4),
    ),
    "censored": censored("--censored", "side", limits=(-0.3, 1.2)),
    "bounded": censored("--floor", 0, "--ceiling", 1.4, limits=(0, 1.4)),
    "censored logs": Family(
        ("--censored", "side", "--log-target"),
        stats.lognorm,
        lambda median, size, noise_sd: (noise_sd, 0, median),
        np.exp,
        {"noise_sd": 0.5},
        limits=(0.8, 4),
        fixing=("--noise", 0.5),
    ),
}


def each_family(*names):
    """Runs a test, whose argument is `family`, for these families or else all."""
    names = names or list(FAMILIES)
    return pytest.mark.parametrize("family", [FAMILIES[name] for name in names], ids=names)


def some_rows(rows, which):
    return {name: values[which] for name, values in rows.items()}


def slope_of(function, step=1e-3):
    """At 0, by central differences of the fourth order."""
    near, far = function(step) - function(-step), function(2 * step) - function(-2 * step)
    return (8 * near - far) / (12 * step)


def laplace(family, rows, design, start, parameters, prior=None, learns_parameters=True):
    """The mode of the weights and the logs of the parameters, by Newton's method, and the normal
    around it. `prior` is the weights' mean and covariance."""
    terms = design.shape[1]
    names = list(parameters) if learns_parameters else []
    mean, precision = np.zeros(terms), np.zeros((terms, terms))
    if prior is not None:
        mean, precision = prior[0], np.linalg.inv(prior[1])

    def parameters_at(theta):
        return {**parameters, **dict(zip(names, np.exp(theta[terms:]), strict=True))}

    def densities(theta, shift=0):
        f = design @ theta[:terms] + shift
        return rows.get("n", 1) * family.log_density(rows, f, parameters_at(theta))

    def gradient(theta):
        by_weights = design.T @ slope_of(lambda h: densities(theta, h))
        by_logs = [slope_of(lambda h, e=e: densities(theta + h * e)).sum() for e in axes[terms:]]
        return np.concatenate([by_weights - precision @ (theta[:terms] - mean), by_logs])

    theta = np.concatenate([start, np.log([parameters[name] for name in names])])
    axes = np.eye(len(theta))
    curvature = np.array([gradient(theta - 1e-4 * e) - gradient(theta + 1e-4 * e) for e in axes])
    covariance = np.linalg.inv(curvature / 2e-4)
    for _ in range(30):
        step = covariance @ gradient(theta)
        theta += step
        if np.abs(step).max() < 1e-10:
            break
    else:
        pytest.fail("the start is far from the reference's mode")
    fit = SimpleNamespace(
        weights=theta[:terms],
        covariance=covariance[:terms, :terms],
        parameters=parameters_at(theta),
        log_likelihood=densities(theta).sum(),
    )
    if prior is not None:
        fit.log_evidence = (
            fit.log_likelihood
            + stats.multivariate_normal.logpdf(fit.weights, *prior)
            + np.linalg.slogdet(2 * np.pi * fit.covariance)[1] / 2
        )
    return fit


def normal_grid(points, reach=9):
    """The trapezoid rule for a standard normal: its points as a column, and their weights."""
    z = np.linspace(-reach, reach, points)[:, None]
    weights = np.exp(-z * z / 2)
    return z, weights / weights.sum()


class Propagation:
    """Expectation propagation for a GP of mean 0. `places` gives each row's index in `prior`, the
    function's covariance. A site multiplies that prior by exp(pull f - precision f^2 / 2)."""

    Z, WEIGHTS = normal_grid(301)

    def __init__(self, family, rows, places, prior, parameters):
        self.prior, self.places, self.counts = prior, places, rows.get("n", 1)
        self.log_density = lambda f: np.maximum(family.log_density(rows, f, parameters), -1e4)
        self.is_log_concave = family.law not in (stats.t, stats.beta)
        self.precisions, self.pulls = np.ones(len(prior)), np.zeros(len(prior))
        for _ in range(300):
            if self.sweep() < 1e-7:
                return
        pytest.fail("the reference did not converge")

    def sweep(self, share=0.7):
        roots = np.sqrt(self.precisions)
        self.inner = np.eye(len(roots)) + np.outer(roots, roots) * self.prior
        self.inverse = np.outer(roots, roots) * np.linalg.inv(self.inner)
        covariance = self.prior - self.prior @ self.inverse @ self.prior
        self.means, variances = covariance @ self.pulls, np.diag(covariance)
        self.cavity_variances = 1 / (1 / variances - self.precisions)
        self.cavity_means = self.cavity_variances * (self.means / variances - self.pulls)
        precisions, pulls = self.matched_sites()
        change = np.abs([precisions - self.precisions, pulls - self.pulls]).max()
        self.precisions += share * (precisions - self.precisions)
        self.pulls += share * (pulls - self.pulls)
        return change

    def matched_sites(self):
        mean, variance = self.cavity_means, self.cavity_variances
        self.grid = mean + np.sqrt(variance) * self.Z
        self.row_logs = self.log_density(self.grid[:, self.places])
        self.site_logs = (self.counts * self.row_logs) @ np.eye(len(mean))[self.places]
        self.log_masses = special.logsumexp(self.site_logs, 0, self.WEIGHTS)
        tilted = self.WEIGHTS * np.exp(self.site_logs - self.log_masses)
        shift = (tilted * self.grid).sum(0) - mean
        precisions = 1 / (tilted * (self.grid - mean - shift) ** 2).sum(0) - 1 / variance
        least = 0 if self.is_log_concave else (shift / variance) ** 2 / 16
        precisions = np.maximum(precisions, least)
        return precisions, (mean + shift) * (precisions + 1 / variance) - mean / variance

    def log_evidence(self):
        mean, variance = self.cavity_means, self.cavity_variances
        growth = 1 + variance * self.precisions
        exponents = (mean + variance * self.pulls) ** 2 / growth - mean**2
        sites_under_cavities = (exponents / variance - np.log(growth)).sum() / 2
        sites_under_prior = (self.pulls @ self.means - np.linalg.slogdet(self.inner)[1]) / 2
        return self.log_masses.sum() + sites_under_prior - sites_under_cavities

    def predict(self, cross, prior):
        """The function's mean and covariance at points; `cross` has a column for each."""
        weights = self.pulls - self.inverse @ self.prior @ self.pulls
        return cross.T @ weights, prior - cross.T @ self.inverse @ cross

    def left_out(self):
        """The function's mean and sd at each row, without one copy of that row."""
        others = self.WEIGHTS * special.softmax(self.site_logs[:, self.places] - self.row_logs, 0)
        others /= others.sum(0)
        grid = self.grid[:, self.places]
        mean = (others * grid).sum(0)
        return mean, np.sqrt((others * (grid - mean) ** 2).sum(0))


def latent_normal(family, predicted):
    """The function's mean and sd on the link's scale, from its 95% interval."""
    low, high = family.to_scale([predicted["latent_lower"], predicted["latent_upper"]])
    return (low + high) / 2, (high - low) / (2 * special.ndtri(0.975))


def log_predictive_density(family, rows, mean, sd, parameters):
    z, weights = normal_grid(2001)
    return special.logsumexp(family.log_density(rows, mean + sd * z, parameters), 0, weights)
