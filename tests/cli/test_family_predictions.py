"""What a family's model predicts, against quadrature over the function's normal distribution."""

from pathlib import Path

import numpy as np
import pytest
from families import (
    FAMILIES,
    each_family,
    latent_normal,
    log_predictive_density,
    normal_grid,
    some_rows,
)
from helpers import assert_close, fit, matrix, predict, report, table, write
from scipy import integrate, special, stats
from sklearn import metrics

COLUMNS = ("--target", "y")
GP = (*COLUMNS, "--kernel", "matern52(x, sd=0.8, length=1.5)", "--hyper", "map")
LINEAR = (*COLUMNS, "--model", "linear", "--basis", "x", "--prior-sd", 1)
Z, WEIGHTS = normal_grid(1201, reach=12)


class Predictive:
    """Of an observation at each of some points."""

    def __init__(self, family, mean, sd, size=1, parameters=None):
        self.family, self.size, self.parameters = family, size, parameters
        self.functions = mean + sd * Z
        self.bounds = family.limits if family.piles_up else (-np.inf, np.inf)

    def up_to(self, value):
        """The probability of the value or less."""
        given = self.family.call("cdf", value, self.functions, self.size, self.parameters)
        low, high = self.bounds
        return np.where(value < low, 0, np.where(value >= high, 1, (WEIGHTS * given).sum(0)))

    def under(self, value):
        return self.up_to(np.nextafter(value, -np.inf) - 1e-9 * self.family.is_discrete)

    def moments(self):
        family = self.family
        own = family.inverse_link(self.functions), self.size
        means, variances = family.law.stats(
            *family.arguments(*own, **(self.parameters or family.parameters))
        )
        mean, spread = mean_and_sd(means, WEIGHTS)
        sd = np.sqrt(spread**2 + (WEIGHTS * variances).sum(0))
        if family.piles_up:
            z, weights = normal_grid(100001)
            return mean_and_sd(np.clip(mean + sd * z, *self.bounds), weights)
        return mean, sd

    def assert_quantile(self, values, share):
        assert np.all(self.up_to(values) >= share - 1e-6)
        assert np.all(self.under(values) <= share + 1e-6)
        if self.family.is_discrete:
            assert np.all(values == np.round(values))


def mean_and_sd(values, weights):
    mean = (weights * values).sum(0)
    return mean, np.sqrt((weights * (values - mean) ** 2).sum(0))


def fit_curve(family, random, model=GP):
    """Fits 40 rows, and writes 6 others, some of them far away, as the points."""
    x = np.r_[random.uniform(0, 6, 43), -1, 7.5, 9]
    rows = {"x": x, **family.draw(random, 0.4 + np.sin(x))}
    summary = fit(*model, *family.flags, *family.fixing, data=write(**some_rows(rows, slice(40))))
    points = some_rows(rows, slice(40, None))
    write("new.csv", **points)
    return points, family.fitted_parameters(summary)


def assert_statistics(family, predicted, mean, sd, size=1, parameters=None):
    expected = Predictive(family, mean, sd, size, parameters)
    np.testing.assert_allclose(
        [predicted["mean"], predicted["sd"]], expected.moments(), 1e-5, 1e-18
    )
    _, latent_sd = mean_and_sd(family.inverse_link(expected.functions), WEIGHTS)
    np.testing.assert_allclose(predicted["latent_sd"], latent_sd, rtol=1e-5)
    for name, share in {"lower": 0.025, "upper": 0.975, "q0.3": 0.3, "q0.999": 0.999}.items():
        expected.assert_quantile(predicted[name], share)


@each_family()
def test_moments_and_quantiles(family, random):
    points, parameters = fit_curve(family, random)
    predicted = predict("--quantiles", "0.3,0.999")
    mean, sd = latent_normal(family, predicted)
    assert_statistics(family, predicted, mean, sd, points.get("size", 1), parameters)


@each_family()
def test_probabilities_are_strict(family, random):
    points, parameters = fit_curve(family, random)
    mean, sd = latent_normal(family, predict())
    expected = Predictive(family, mean, sd, points.get("size", 1), parameters)
    low, high = {stats.beta: (0.3, 0.7), stats.binom: (0, 1), stats.norm: (0, 1.4)}.get(
        family.law, (1, 3)
    )
    with np.errstate(divide="ignore"):
        latent_low, latent_high = special.ndtr((family.to_scale([[low], [high]]) - mean) / sd)
    for flags, observed, latent in [
        (("--above", low), 1 - expected.up_to(low), 1 - latent_low),
        (("--below", high), expected.under(high), latent_high),
        (
            ("--above", low, "--below", high),
            expected.under(high) - expected.up_to(low),
            latent_high - latent_low,
        ),
    ]:
        predicted = predict(*flags)
        np.testing.assert_allclose(predicted["probability"], observed, atol=1e-6)
        np.testing.assert_allclose(predicted["latent_probability"], latent, atol=1e-6)


def crps_of(expected, y):
    """The integral of the squared difference between the distribution and a step at y."""
    z, weights = normal_grid(81)
    mean, sd = mean_and_sd(expected.functions, WEIGHTS)

    def up_to(values):
        own = mean + sd * z, expected.size, expected.parameters
        return (weights * expected.family.call("cdf", values, *own)).sum(0)

    if expected.family.is_discrete:
        counts = np.arange(1000 if expected.family.law is not stats.binom else 21)
        return np.sum((up_to(counts) - (counts >= y)) ** 2)
    low, high = np.clip(expected.family.law.support(*[1] * expected.family.law.numargs), -99, 999)
    low, high = max(low, expected.bounds[0]), min(high, expected.bounds[1])
    u = np.linspace(0, 1, 201)  # values crowd towards y as its fourth power
    left = up_to(y + (low - y) * u**4) ** 2 * (y - low)
    right = (1 - up_to(y + (high - y) * u**4)) ** 2 * (high - y)
    return integrate.simpson(4 * u**3 * (left + right), x=u)


@each_family()
def test_scores(family, random):
    points, parameters = fit_curve(family, random)
    predicted, scores = predict(), report("score", "m.bf", "new.csv")
    mean, sd = latent_normal(family, predicted)
    densities = log_predictive_density(family, points, mean, sd, parameters)
    assert scores["log_density"] == pytest.approx(densities.mean(), abs=1e-6)
    y, sizes = points["y"], points.get("size", np.ones(6))
    is_exact = (points.get("side", np.zeros(6)) == 0) | family.piles_up
    errors = (y - predicted["mean"])[is_exact]
    assert scores["rmse"] == pytest.approx(np.sqrt(np.mean(errors**2)))
    crps = [
        crps_of(Predictive(family, mean[[i]], sd[[i]], sizes[i], parameters), y[i])
        for i in np.flatnonzero(is_exact)
    ]
    assert scores["crps"] == pytest.approx(np.mean(crps), rel=1e-3)


@each_family("logistic", "probit")
def test_scores_of_yes_or_no_equal_scikit_learn(family, random):
    fit_curve(family, random)
    x = random.integers(0, 30, 200) / 5  # with ties
    y = family.draw(random, np.sin(x))["y"]
    chances = predict(points=write("new.csv", x=x, y=y))["mean"]
    scores = report("score", "m.bf", "new.csv")
    assert scores["log_loss"] == pytest.approx(metrics.log_loss(y, chances), rel=1e-6)
    assert scores["brier"] == pytest.approx(metrics.brier_score_loss(y, chances), rel=1e-9)
    assert scores["auc"] == pytest.approx(metrics.roc_auc_score(y, chances), rel=1e-9)


@pytest.mark.parametrize(
    ("name", "mean", "sd", "size"),
    [
        ("poisson", -14, 1, 1),
        ("poisson", 21, 1e-4, 1),
        ("poisson", 9, 0.2, 2),
        ("poisson", -3, 3, 1),
        ("negbinomial", -14, 1, 1),
        ("negbinomial", 21, 0.3, 1),
        ("negbinomial", 0, 3, 1),
        ("logistic", 5, 30, 1),
        ("logistic", -25, 1, 1),
        ("probit", 1, 20, 1),
        ("trials", 0.5, 6, 20),
        ("trials", -3, 0.005, 1e7),
        ("gamma", -30, 2.5, 1),
        ("beta", 1, 1.5, 1),
        ("student", 1e3, 10, 1),
        ("student", 0, 1e-4, 1),
        ("bounded", -1, 15, 1),
    ],
)
def test_extreme_functions(name, mean, sd, size, random):
    """The prior of a linear kernel gives the function any mean and sd."""
    family = FAMILIES[name]
    x = random.normal(size=30)
    flags = ("--kernel", "linear(x, sd=1, center=0, length=1)", "--no-intercept", "--offset", "o")
    write(x=x, o=0 * x, **family.draw(random, x / 2))
    summary = fit(*COLUMNS, *flags, "--hyper", "map", *family.flags, *family.fixing)
    write("new.csv", x=[sd], o=[mean], size=[size])
    predicted = predict("--from-prior", "--quantiles", "0.3,0.999")
    parameters = family.fitted_parameters(summary)
    assert_statistics(family, predicted, np.array([mean]), sd, size, parameters)


@each_family()
@pytest.mark.parametrize("model", [GP, LINEAR], ids=["gp", "linear"])
def test_slopes_and_covariance(family, model, random):
    points, _ = fit_curve(family, random, model)
    predicted = predict("--gradient", "--covariance", "c.csv")
    assert_close(np.diag(matrix(Path("c.csv").read_text())), predicted["latent_sd"] ** 2, 1e-5)
    above, below = (
        predict(points=write("new.csv", **{**points, "x": points["x"] + step}))["mean"]
        for step in (1e-3, -1e-3)
    )
    assert_close(predicted["slope_x"], (above - below) / 2e-3, 1e-4)


def draws_of(*flags):
    drawn = table("sample", "m.bf", "new.csv", "--draws", 4000, *flags)
    return np.array([values for name, values in drawn.items() if name.startswith("draw")])


@each_family()
def test_draws_have_the_predicted_distribution(family, random):
    points, parameters = fit_curve(family, random)
    predicted = predict("--covariance", "c.csv")
    mean, sd = latent_normal(family, predicted)
    functions, observations = draws_of(), draws_of("--noisy")
    z = (family.to_scale(functions) - mean) / sd
    assert np.abs(z.mean(0)).max() < 4 / np.sqrt(len(z))
    assert np.abs(z.std(0) - 1).max() < 4 / np.sqrt(2 * len(z))
    covariance = matrix(Path("c.csv").read_text())
    correlation = covariance / np.outer(predicted["latent_sd"], predicted["latent_sd"])
    np.testing.assert_allclose(np.corrcoef(functions.T), correlation, atol=0.08)
    expected = Predictive(family, mean, sd, points.get("size", 1), parameters)
    for values in np.quantile(observations, [0.05, 0.5, 0.95], axis=0, method="lower"):
        shares = np.mean(observations <= values, axis=0)
        np.testing.assert_allclose(shares, expected.up_to(values), atol=0.03)
