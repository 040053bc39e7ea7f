"""Draws have the distributions that predict reports."""

import csv
import io

import numpy as np
import pytest
from helpers import assert_close, fit, fit_linear, output, predict, refused, write
from scipy import stats

DRAWS = 20000


def draws(*words, count=DRAWS):
    names, *rows = csv.reader(io.StringIO(output("sample", *words, "--draws", count)))
    assert names[-count:] == [f"draw_{k + 1}" for k in range(count)]
    return np.array([row[-count:] for row in rows], dtype=float)


def assert_moments(values, mean, covariance):
    sd = np.sqrt(np.diag(covariance))
    assert np.abs((values.mean(axis=1) - mean) / sd).max() < 4.5 / np.sqrt(DRAWS)
    assert np.abs((np.cov(values) - covariance) / np.outer(sd, sd)).max() < 7 / np.sqrt(DRAWS)


@pytest.mark.parametrize("source", [(), ("--from-prior",)])
@pytest.mark.parametrize(
    "model", [("--model", "linear"), ("--kernel", "matern32", "--hyper", "map")]
)
def test_functions_and_noisy_data(curve, model, source):
    noise = fit(*model, "--basis", "poly(a, degree=2)", "--prior-sd", 0.5)["noise_sd"]
    mean = predict(*source, "--covariance", "c.csv")["mean"]
    covariance = np.loadtxt("c.csv", delimiter=",")
    functions, noisy = (
        draws("m.bf", "new.csv", *source),
        draws("m.bf", "new.csv", *source, "--noisy"),
    )
    assert_moments(functions, mean, covariance)
    assert_moments(noisy - functions, np.zeros(7), noise**2 * np.eye(7))
    assert_moments(noisy, mean, covariance + noise**2 * np.eye(7))


def test_unknown_noise_gives_student_t_draws():
    write(a=[1, 2, 3, 4, 5, 6], y=[1.2, 1.9, 3.4, 3.8, 5.3, 5.8])
    degrees = fit_linear()["degrees_of_freedom"]
    result = predict(points=write("new.csv", a=[9]))
    scale = (result["upper"] - result["mean"]) / stats.t(degrees).ppf(0.975)
    values = (draws("m.bf", "new.csv", "--noisy")[0] - result["mean"]) / scale
    assert stats.kstest(values, stats.t(degrees).cdf).pvalue > 0.001
    assert stats.kstest(values, stats.norm.cdf).pvalue < 1e-10


@pytest.mark.parametrize("source", [(), ("--from-prior",)])
def test_weights_are_those_of_the_same_draws(curve, source):
    fit_linear("--basis", "poly(a, degree=2) + b")
    phi = np.column_stack([np.vander(curve.z[:, 0], 3, increasing=True), curve.z[:, 1]])
    options = ("--seed", 5, *source)
    weights = draws("m.bf", "new.csv", "--weights", *options, count=9)
    assert_close(phi @ weights, draws("m.bf", "new.csv", *options, count=9), 1e-12)
    assert (draws("m.bf", "--weights", *options, count=4) == weights[:, :4]).all()


def test_a_gps_trend_weights(curve):
    summary = fit("--basis", "b")
    mean = [entry["mean"] for entry in summary["coefficients"]]
    assert_moments(draws("m.bf", "--weights"), mean, np.array(summary["covariance"]))


def test_seeds(curve):
    fit()
    first, again, other = (
        output("sample", "m.bf", "new.csv", "--seed", seed) for seed in (1, 1, 2)
    )
    assert first == again != other


def test_priors_before_any_data():
    x = np.linspace(0, 1, 5)
    grid = ("--grid", "x=0:1:5")
    kernel = 4 * np.exp(-np.square(x[:, None] - x) / 2 / 0.3**2)
    assert_moments(draws("--kernel", "se(sd=2, length=0.3)", *grid), 0, kernel)
    noisy = draws(
        "--kernel", "se(sd=2, length=0.3)", "--intercept-sd", 1, "--noise", 0.5, "--noisy", *grid
    )
    assert_moments(noisy, 0, kernel + 1 + 0.25 * np.eye(5))
    basis = ("--basis", "poly(x, degree=2)", "--prior-sd", 3)
    phi = np.vander(x, 3, increasing=True)
    assert_moments(draws(*basis, *grid), 0, 9 * phi @ phi.T)
    assert_close(
        phi @ draws(*basis, *grid, "--weights", count=3), draws(*basis, *grid, count=3), 1e-14
    )


def test_singular_covariances_are_drawn_from():
    smooth = draws("--kernel", "se(sd=1, length=5)", "--grid", "x=0:1:300", count=5)
    assert np.abs(np.diff(smooth, axis=0)).max() < 0.005
    write(x=[0, 1, 2], y=[3, -1, 4])
    fit("--kernel", "se(sd=2, length=1)", "--noise", 0)
    assert np.abs(draws("m.bf", "data.csv", count=5) - [[3], [-1], [4]]).max() < 1e-6


def test_a_prior_needs_every_value():
    grid = ("--grid", "x=0:1:5")
    refused("sample", "--kernel", "se(sd=1)", *grid, says="give length=", status=2)
    refused("sample", "--kernel", "auto", *grid, says="rows to learn from", status=2)
    refused("sample", "--basis", "x", *grid, says="--prior-sd")
    refused("sample", "--basis", "rbf(x, centers=3)", "--prior-sd", 1, *grid, says="bandwidth=")
    refused("sample", "--basis", "x", "--prior-sd", 1, "--noisy", *grid, says="needs --noise")
    refused("kernel", "se(length=1)", *grid, says="give sd=")
