"""Linear models under every family, against statsmodels and a dense Laplace's method."""

import json
from pathlib import Path

import numpy as np
import pytest
from families import FAMILIES, each_family, laplace, latent_normal, some_rows
from helpers import assert_close, coefficients, fit_linear, predict, report, warned, write
from statsmodels.discrete.discrete_model import NegativeBinomial
from statsmodels.genmod import families as glm
from statsmodels.genmod.generalized_linear_model import GLM

TERMS = ("--basis", "a + b", "--target", "y")
WEIGHTED = (*TERMS, "--offset", "o", "--count-column", "n")
MLE = ("--estimate", "mle")


def write_rows(family, random, count=150, is_weighted=True):
    a, b = random.normal(size=count), random.uniform(2, 4, count)
    o = is_weighted * random.uniform(-0.3, 0.3, count)
    n = random.integers(1, 4 if is_weighted else 2, count)
    rows = {"a": a, "b": b, "o": o, "n": n, **family.draw(random, 1.6 + 0.6 * a - 0.4 * b + o)}
    write(**rows)
    return rows, np.column_stack([np.ones(count), a, b])


def reference_for(summary, family, rows, design, **options):
    start = coefficients(summary)
    return laplace(family, rows, design, start, family.fitted_parameters(summary), **options)


def assert_within_sds(summary, weights, sds, tolerance):
    assert np.abs((coefficients(summary) - weights) / sds).max() < tolerance
    np.testing.assert_allclose(coefficients(summary, "sd"), sds, rtol=tolerance)


def statsmodels_fit(name, rows, design):
    y, size, offset = rows["y"], rows.get("size", 1), rows["o"]
    if name == "negbinomial":
        model = NegativeBinomial(y, design, offset=offset, exposure=size)
        start = model.fit(disp=False).params
        return model.fit(start, method="newton", tol=1e-13, disp=False)
    models = {
        "poisson": (y, glm.Poisson(), offset + np.log(size)),
        "logistic": (y, glm.Binomial(), offset),
        "probit": (y, glm.Binomial(glm.links.Probit()), offset),
        "trials": (np.column_stack([y, size - y]), glm.Binomial(), offset),
        "gamma": (y, glm.Gamma(glm.links.Log()), offset),
    }
    target, family, offset = models[name]
    return GLM(target, design, family, offset).fit(method="newton", tol=1e-13)


@pytest.mark.parametrize(
    "name", ["poisson", "negbinomial", "logistic", "probit", "trials", "gamma"]
)
def test_maximum_likelihood_equals_statsmodels(name, random):
    rows, design = write_rows(FAMILIES[name], random)
    repeated = np.repeat(np.arange(len(design)), rows["n"])
    expected = statsmodels_fit(name, some_rows(rows, repeated), design[repeated])
    summary = fit_linear(*WEIGHTED, *MLE, *FAMILIES[name].flags)
    np.testing.assert_allclose(coefficients(summary), expected.params[:3], rtol=1e-7)
    if name == "negbinomial":
        assert summary["family_parameters"]["dispersion"] == pytest.approx(expected.params[3], 1e-7)
    if name != "gamma":  # whose shape statsmodels takes from Pearson's residuals
        np.testing.assert_allclose(coefficients(summary, "sd"), expected.bse[:3], rtol=1e-7)
        assert summary["log_likelihood"] == pytest.approx(expected.llf, rel=1e-10)


@each_family()
def test_maximum_likelihood_is_the_optimum(family, random):
    rows, design = write_rows(family, random)
    summary = fit_linear(*WEIGHTED, *MLE, *family.flags)
    expected = reference_for(summary, family, rows, design)
    assert summary["converged"]
    assert summary["rows_censored"] == np.sum(rows["n"] * np.abs(rows.get("side", 0)))
    np.testing.assert_allclose(coefficients(summary), expected.weights, rtol=1e-7)
    assert family.fitted_parameters(summary) == pytest.approx(expected.parameters, rel=1e-7)
    assert summary["log_likelihood"] == pytest.approx(expected.log_likelihood, rel=1e-10)
    assert_close(coefficients(summary, "sd"), np.sqrt(np.diag(expected.covariance)), 1e-6)


def given_prior(kind, random):
    """The flags, and the mean and covariance that they stand for."""
    if kind == "file":
        mean, root = random.normal(size=3) / 3, random.normal(size=(3, 5)) / 8
        prior = {"mean": mean.tolist(), "covariance": (root @ root.T).tolist()}
        Path("prior.json").write_text(json.dumps(prior))
        return ("--prior", "prior.json"), (mean, root @ root.T)
    return {
        "sd": (("--prior-sd", 0.3, "--intercept-sd", 2), (np.zeros(3), np.diag([4, 0.09, 0.09]))),
        "map": (("--prior-sd", 0.3, "--estimate", "map"), (np.zeros(3), 0.09 * np.eye(3))),
        "no intercept": (("--prior-sd", 0.3, "--no-intercept"), (np.zeros(2), 0.09 * np.eye(2))),
        "flat": (("--prior", "flat"), None),
    }[kind]


@each_family("poisson", "probit", "trials", "student", "bounded", "censored logs")
@pytest.mark.parametrize("kind", ["sd", "map", "no intercept", "file", "flat"])
def test_given_priors_equal_laplace(family, kind, random):
    rows, design = write_rows(family, random, 60)
    design = design[:, 1:] if kind == "no intercept" else design
    flags, prior = given_prior(kind, random)
    summary = fit_linear(*WEIGHTED, *family.flags, *family.fixing, *flags)
    expected = reference_for(summary, family, rows, design, prior=prior, learns_parameters=False)
    assert_within_sds(summary, expected.weights, np.sqrt(np.diag(expected.covariance)), 1e-4)
    if prior is not None:
        assert summary["log_evidence"] == pytest.approx(expected.log_evidence, abs=1e-4)
    if kind != "map":
        points = write("new.csv", a=rows["a"], b=rows["b"], o=rows["o"])
        mean, sd = latent_normal(family, predict(points=points))
        assert_close(mean, design @ expected.weights + rows["o"], 1e-6)
        assert_close(sd, np.sqrt(np.diag(design @ expected.covariance @ design.T)), 1e-4)


@each_family("negbinomial", "gamma", "beta", "student", "censored")
def test_a_given_prior_with_learnt_parameters_is_near_laplace(family, random):
    """The parameters have weak priors of their own, and the sds are widened for them."""
    rows, design = write_rows(family, random, 400)
    flags, prior = given_prior("sd", random)
    summary = fit_linear(*WEIGHTED, *family.flags, *flags)
    expected = reference_for(summary, family, rows, design, prior=prior)
    assert_within_sds(summary, expected.weights, np.sqrt(np.diag(expected.covariance)), 0.05)


@each_family()
def test_learnt_priors_shrink_a_little_and_prune(family, random):
    rows, _ = write_rows(family, random, 500)
    write(**rows, idle=random.normal(size=500) * 1e3)
    flags = ("--basis", "a + b + idle", *WEIGHTED[2:], *family.flags)
    best = fit_linear(*flags, *MLE)
    weights, sds = coefficients(best), coefficients(best, "sd")
    for estimate in "bayes", "map":
        summary = fit_linear(*flags, "--estimate", estimate)
        assert np.abs((coefficients(summary) - weights) / sds).max() < 0.5
        np.testing.assert_allclose(coefficients(summary, "sd"), sds, rtol=0.05)
        assert -30 < summary["log_evidence"] - best["log_likelihood"] < 0
    pruned = coefficients(fit_linear(*flags, "--prior", "ard"))
    assert abs(pruned[1] - weights[1]) < 0.5 * sds[1]
    assert abs(pruned[3]) < abs(weights[3])


@each_family("logistic", "negbinomial", "student", "censored")
def test_many_rows_from_a_file_and_a_pipe(family, random):
    """So many that the fit starts from a sample. They are copies, whose counts give the answer."""
    write_rows(family, random, 300, is_weighted=False)
    header, *lines = Path("data.csv").read_text().splitlines(keepends=True)
    text = header + "".join(150 * line for line in lines)
    Path("many.csv").write_text(text)
    flags = (*TERMS, *MLE, *family.flags)
    few = fit_linear(*flags)
    for source in {"data": "many.csv"}, {"data": "-", "stdin": text}:
        many = fit_linear(*flags, **source)
        assert_close(coefficients(many), coefficients(few), 1e-7)
        assert_close(coefficients(many, "sd"), coefficients(few, "sd") / np.sqrt(150), 1e-6)
        assert many["log_likelihood"] == pytest.approx(150 * few["log_likelihood"], rel=1e-9)


@each_family()
def test_update_is_near_the_whole_fit_with_a_new_level_too(family, random):
    count = 900
    a, g = random.normal(size=count), random.integers(0, 2, count)
    g[-150:] = 2
    rows = {"a": a, "g": g, **family.draw(random, 0.2 + 0.5 * a + 0.3 * g)}
    flags = ("--basis", "a + g", "--type", "g=category", "--target", "y", *family.flags)
    whole = fit_linear(*flags, data=write(**rows))
    fit_linear(*flags, data=write(**some_rows(rows, slice(600))))
    updated = report("update", "m.bf", write(**some_rows(rows, slice(600, None))), "-o", "m.bf")
    assert warned(updated, "normal approximation")
    assert (updated["rows"], updated["rows_censored"]) == (count, whole["rows_censored"])
    sds = coefficients(whole, "sd")
    assert np.abs((coefficients(updated) - coefficients(whole)) / sds).max() < 0.25
    np.testing.assert_allclose(coefficients(updated, "sd"), sds, rtol=0.05)
    assert updated["log_evidence"] == pytest.approx(whole["log_evidence"], abs=1)
