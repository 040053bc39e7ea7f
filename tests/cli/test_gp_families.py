"""The contract of GPs under every family and solver: each gives what dense expectation propagation
gives."""

from functools import cache
from types import SimpleNamespace

import numpy as np
import pytest
from families import (
    FAMILIES,
    Propagation,
    each_family,
    latent_normal,
    log_predictive_density,
    some_rows,
)
from helpers import DATA, assert_close, fit, needs_data, output, predict, report, write

PLACES = 36
SOLVERS = {
    "exact": ("--solver", "exact"),
    "statespace": ("--solver", "statespace"),
    "vecchia": ("--neighbors", 2 * PLACES),
    "sparse": ("--inducing", 2 * PLACES),
}
MODEL = ("--target", "y", "--basis", "t", "--prior-sd", 0.1, "--intercept-sd", 1)
MODEL += ("--offset", "o", "--count-column", "n")
KERNEL = ("--kernel", "matern32(t, sd=0.8, length=1.5)")
POINTS = {"t": np.linspace(-1, 11, 9), "o": np.linspace(0, 0.4, 9)}

each_name = pytest.mark.parametrize("name", FAMILIES)
each_solver = pytest.mark.parametrize("solver", SOLVERS)


def covariance(first, second, sd=0.8, length=1.5):
    r = np.sqrt(3) * np.abs(first[:, None] - second) / length
    return sd**2 * (1 + r) * np.exp(-r) + 1 + 0.01 * np.outer(first, second)


@cache
def problem(name):
    """Unsorted rows, some of which share their input, and some of which count twice."""
    random = np.random.default_rng(16)
    inputs = random.uniform(0, 10, PLACES)
    places = random.permutation(np.r_[:PLACES, :8, :3])
    t, o = inputs[places], random.uniform(-0.3, 0.3, len(places))
    rows = {"t": t, "o": o, "n": 1 + (random.uniform(size=len(t)) < 0.15)}
    rows |= FAMILIES[name].draw(random, 0.3 + 1.2 * np.sin(t) + o)
    return SimpleNamespace(inputs=inputs, places=places, rows=rows)


@cache
def reference(name, sd=0.8, length=1.5, **parameters):
    p = problem(name)
    prior = covariance(p.inputs, p.inputs, sd, length)
    return Propagation(FAMILIES[name], p.rows, p.places, prior, parameters)


def assert_predicts_as(expected, name):
    inputs, t = problem(name).inputs, POINTS["t"]
    mean, joint = expected.predict(covariance(inputs, t), covariance(t, t))
    predicted = predict(points=write("new.csv", **POINTS))
    actual_mean, actual_sd = latent_normal(FAMILIES[name], predicted)
    assert_close(actual_mean, mean + POINTS["o"], 1e-4)
    assert_close(actual_sd, np.sqrt(np.diag(joint)), 1e-4)


def fit_rows(name, *flags, which=slice(None)):
    family = FAMILIES[name]
    rows = write(**some_rows(problem(name).rows, which))
    summary = fit(*MODEL, *family.flags, *family.fixing, *flags, data=rows)
    assert summary["converged"]
    return summary, family.fitted_parameters(summary)


@each_solver
@each_name
def test_evidence_predictions_and_left_out_rows(name, solver):
    summary, parameters = fit_rows(name, *KERNEL, *SOLVERS[solver], "--hyper", "map")
    expected, rows = reference(name, **parameters), problem(name).rows
    assert summary["solver"] == solver
    assert summary["log_evidence"] == pytest.approx(expected.log_evidence(), abs=1e-3)
    assert_predicts_as(expected, name)
    densities = log_predictive_density(FAMILIES[name], rows, *expected.left_out(), parameters)
    scores = report("score", "m.bf", "--loo")
    assert scores["log_density"] == pytest.approx(np.average(densities, None, rows["n"]), abs=1e-4)


@each_solver
@pytest.mark.parametrize("name", ["poisson", "logistic", "gamma", "student", "censored"])
def test_update_equals_a_fit_of_all_rows_with_the_same_values(name, solver):
    flags = (*KERNEL, *SOLVERS[solver], "--hyper", "map")
    _, parameters = fit_rows(name, *flags, which=slice(30))
    rest = write(**some_rows(problem(name).rows, slice(30, None)))
    updated = report("update", "m.bf", rest, "-o", "m.bf")
    expected = reference(name, **parameters)
    assert updated["log_evidence"] == pytest.approx(expected.log_evidence(), abs=1e-3)
    assert_predicts_as(expected, name)


@each_name
def test_estimates_maximise_the_evidence(name):
    family = FAMILIES[name]
    flags = ("--kernel", "matern32(t)", "--hyper", "ml", *family.flags)
    flags += ("--degrees", 4) if name == "student" else ()
    summary = fit(*MODEL, *flags, data=write(**problem(name).rows))
    values = {entry["name"]: entry["value"] for entry in summary["hyperparameters"]}
    best = {"sd": values["matern32.sd"], "length": values["matern32.length"]}
    best |= family.fitted_parameters(summary)
    top = reference(name, **best).log_evidence()
    assert summary["log_evidence"] == pytest.approx(top, abs=1e-3)
    for key in best.keys() - {"degrees"}:
        below, above = (
            reference(name, **{**best, key: best[key] * np.exp(step)}).log_evidence() - top
            for step in (-0.1, 0.1)
        )
        assert above + below < 0, key
        gain_of_parabola = (above - below) ** 2 / (-8 * (above + below))
        assert gain_of_parabola < 0.02, key


@each_family()
def test_averaging_over_hyperparameters_widens_predictions_only_a_little(family):
    random = np.random.default_rng(6)
    x = random.uniform(0, 8, 50)
    write(x=x, **family.draw(random, 0.4 + np.sin(x)))
    results = []
    for hyper in "map", "average":
        fit("--kernel", "matern32(x)", "--target", "y", "--hyper", hyper, *family.flags)
        results.append((predict(points="data.csv"), report("score", "m.bf", "--loo")))
    (at_mode, scores_at_mode), (averaged, scores) = results
    assert 0.95 < np.median(averaged["sd"] / at_mode["sd"]) < 1.3
    assert scores["log_density"] == pytest.approx(scores_at_mode["log_density"], abs=0.1)


@each_family("poisson", "logistic", "student", "bounded")
@pytest.mark.parametrize("solver", ["vecchia", "sparse"])
def test_approximations_at_their_defaults_are_near_the_exact_solver(family, solver, random):
    a, b = random.uniform(0, 4, size=(2, 500))
    write(a=a, b=b, **family.draw(random, 0.4 + np.sin(2 * a) * np.cos(b)))
    write("new.csv", a=a[:50] + 0.05, b=b[:50])
    flags = ("--kernel", "matern52(a, b, sd=0.8, length=1.5)", "--target", "y")
    flags += (*family.flags, *family.fixing)
    exact = fit(*flags, "--solver", "exact")
    mean, sd = latent_normal(family, predict())
    near = fit(*flags, "--solver", solver)
    near_mean, near_sd = latent_normal(family, predict())
    assert np.sqrt(np.mean(((near_mean - mean) / sd) ** 2)) < 0.5
    assert np.mean(near_sd / sd) == pytest.approx(1, abs=0.2)
    assert abs(near["log_evidence"] - exact["log_evidence"]) / len(a) < 0.02


COAL = ("--family", "poisson", "--exposure", "exposure", "--target", "disasters")


def coal():
    rows = np.genfromtxt(DATA / "families" / "coal.csv", delimiter=",", names=True)
    return {name: rows[name] for name in rows.dtype.names}


@needs_data
@pytest.mark.parametrize("solver", ["auto", "exact", "statespace"])
def test_evidence_of_the_coal_mining_disasters(solver):
    kernel = ("--kernel", "matern52(year, sd=1, length=10)", "--no-intercept")
    summary = fit(*COAL, *kernel, "--solver", solver, data=write(**coal()))
    assert summary["log_evidence"] == pytest.approx(-315.8041, abs=0.02)


@needs_data
def test_held_out_coal_mining_disasters():
    rows, densities = coal(), []
    for fold in range(1, 11):
        training = write(**some_rows(rows, rows["fold"] != fold))
        fit(*COAL, "--kernel", "matern52(year)", "--no-intercept", data=training)
        held_out = write("new.csv", **some_rows(rows, rows["fold"] == fold))
        densities.append(report("score", "m.bf", held_out)["log_density"])
    assert -np.mean(densities) <= 0.93


@needs_data
def test_neals_outliers_do_not_bend_the_curve():
    output("fit", DATA / "families" / "neal_train.csv", "-o", "m.bf")
    predicted = predict(points=DATA / "families" / "neal_test.csv")
    x = predicted["x"]
    truth = 0.3 + 0.4 * x + 0.5 * np.sin(2.7 * x) + 1.1 / (1 + x * x)
    assert np.sqrt(np.mean((predicted["mean"] - truth) ** 2)) <= 0.035
