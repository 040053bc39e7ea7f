"""Linear regression, against the formulas computed directly."""

import json
from pathlib import Path

import mpmath
import numpy as np
import pytest
from helpers import (
    assert_close,
    assert_normal_prediction,
    coefficients,
    condition,
    fit,
    fit_linear,
    predict,
    refused,
    report,
    table,
    write,
)
from scipy import optimize, stats
from scipy.special import digamma, logsumexp, polygamma

CUBIC = ("--basis", "poly(a, degree=3) + b")


def design(x):
    return np.column_stack([np.vander(x[:, 0], 4, increasing=True), x[:, 1]])


def weight_posterior(phi, y, mean, covariance, noise_variance):
    joint = phi @ covariance @ phi.T + noise_variance * np.eye(len(y))
    shift, _, evidence = condition(joint, phi @ covariance, covariance, y - phi @ mean)
    # Subtracting from the prior's covariance would lose half of the digits.
    shrinkage = np.eye(len(mean)) + covariance @ (phi.T / noise_variance) @ phi
    return mean + shift, np.linalg.solve(shrinkage, covariance), evidence


def variance_at(phi, covariance):
    return np.einsum("ij,jk,ik->i", phi, covariance, phi)


def test_maximum_likelihood(curve):
    phi, y = design(curve.x), curve.y
    weights, (squares,), *_ = np.linalg.lstsq(phi, y, rcond=None)
    errors = np.sqrt(np.diag(np.linalg.inv(phi.T @ phi)) * squares / 35)
    summary = fit_linear(*CUBIC, "--estimate", "mle")
    assert [entry["name"] for entry in summary["coefficients"]] == [
        "intercept",
        "a",
        "a^2",
        "a^3",
        "b",
    ]
    assert_close(coefficients(summary), weights)
    assert_close(coefficients(summary, "sd"), errors)
    assert_close(coefficients(summary, "upper"), weights + stats.t(35).ppf(0.975) * errors)
    assert summary["noise_sd"] == pytest.approx(np.sqrt(squares / 40), rel=1e-10)
    assert summary["residual_sd"] == pytest.approx(np.sqrt(squares / 35), rel=1e-10)
    assert summary["r_squared"] == pytest.approx(1 - squares / 40 / y.var(), rel=1e-10)
    likelihood = stats.norm(phi @ weights, np.sqrt(squares / 40)).logpdf(y).sum()
    assert summary["log_likelihood"] == pytest.approx(likelihood, rel=1e-10)
    assert summary["log_evidence"] is None
    assert "omit the weights' uncertainty" in summary["warnings"][0]
    assert_normal_prediction(predict(), design(curve.z) @ weights, np.zeros(7), squares / 40)


def test_log_likelihood_at_any_weights(curve):
    noise = fit_linear(*CUBIC)["noise_sd"]
    weights = [-1, 2, 0.5, -0.25, 0.3]
    given = ("score", "m.bf", "data.csv", "--coefficients", ",".join(map(str, weights)))
    for sd, options in (noise, ()), (1.7, ("--noise", 1.7)):
        densities = stats.norm(design(curve.x) @ weights, sd).logpdf(curve.y)
        scores = report(*given, *options)
        assert scores["log_likelihood"] == pytest.approx(densities.sum(), rel=1e-12)
        assert scores["log_density"] == pytest.approx(densities.mean(), rel=1e-12)


def test_map_is_ridge_regression(curve):
    phi, ridge = design(curve.x), 0.3**2 / 0.8**2
    weights = np.linalg.solve(phi.T @ phi + ridge * np.eye(5), phi.T @ curve.y)
    summary = fit_linear(*CUBIC, "--estimate", "map", "--prior-sd", 0.8, "--noise", 0.3)
    assert summary["ridge"] == pytest.approx(ridge, rel=1e-14)
    assert_close(coefficients(summary), weights)
    assert_normal_prediction(predict(), design(curve.z) @ weights, np.zeros(7), 0.09)


@pytest.mark.parametrize("rank", [5, 2])
def test_any_prior_mean_and_covariance(curve, random, rank):
    mean, root = random.normal(size=5), random.normal(size=(5, rank)) / 3
    prior = root @ root.T
    Path("prior.json").write_text(json.dumps({"mean": mean.tolist(), "covariance": prior.tolist()}))
    weights, covariance, evidence = weight_posterior(design(curve.x), curve.y, mean, prior, 0.25)
    summary = fit_linear(*CUBIC, "--prior", "prior.json", "--noise", 0.5)
    Path("prior.json").unlink()
    assert summary["log_evidence"] == pytest.approx(evidence, rel=1e-9)
    assert_close(coefficients(summary), weights)
    assert_close(np.array(summary["covariance"]), covariance)
    phi = design(curve.z)
    assert_normal_prediction(
        predict("--covariance", "c.csv"), phi @ weights, variance_at(phi, covariance), 0.25
    )
    assert_close(np.loadtxt("c.csv", delimiter=","), phi @ covariance @ phi.T)
    assert_normal_prediction(predict("--from-prior"), phi @ mean, variance_at(phi, prior), 0.25)


def test_raw_powers_of_years_against_high_precision(random):
    x = np.arange(1990.0, 2020)
    y = np.sin(x / 4) + 0.1 * random.normal(size=30)
    write(x=x, y=y)
    summary = fit_linear("--basis", "poly(x, degree=5)", "--prior-sd", 1, "--noise", 0.1)
    with mpmath.workdps(120):
        phi = mpmath.matrix([[mpmath.mpf(value) ** k for k in range(6)] for value in x])
        joint = phi * phi.T + mpmath.mpf(0.1) ** 2 * mpmath.eye(30)
        solved = mpmath.lu_solve(joint, mpmath.matrix(y))
        evidence = -(mpmath.fdot(y, solved) + mpmath.log(mpmath.det(2 * mpmath.pi * joint))) / 2
        weights, fitted = phi.T * solved, phi * (phi.T * solved)
    assert summary["log_evidence"] == pytest.approx(float(evidence), rel=1e-10)
    np.testing.assert_allclose(coefficients(summary), [float(w) for w in weights], rtol=1e-9)
    assert_close(predict(points="data.csv")["mean"], [float(value) for value in fitted])


@pytest.mark.parametrize("has_column", [False, True])
def test_a_given_prior_plugs_in_the_noise_of_greatest_evidence(curve, random, has_column):
    known = random.uniform(0.05, 0.25, size=40) * has_column
    write(a=curve.x[:, 0], b=curve.x[:, 1], y=curve.y, s=known)
    best = optimize.minimize_scalar(
        lambda sd: (
            -weight_posterior(
                design(curve.x), curve.y, np.zeros(5), 4 * np.eye(5), sd**2 + known**2
            )[2]
        ),
        bounds=(0.05, 2),
        options={"xatol": 1e-9},
    )
    summary = fit_linear(*CUBIC, "--prior-sd", 2, *(("--noise-column", "s") if has_column else ()))
    assert summary["noise_sd"] == pytest.approx(best.x, rel=3e-4 if has_column else 1e-5)
    assert summary["log_evidence"] == pytest.approx(-best.fun, abs=1e-6)


def test_flat_prior_gives_classical_t_intervals(curve):
    x, y = curve.x[:9], curve.y[:9]
    write(a=x[:, 0], b=x[:, 1], y=y)
    weights, (squares,), *_ = np.linalg.lstsq(design(x), y, rcond=None)
    leverage = variance_at(design(curve.z), np.linalg.inv(design(x).T @ design(x)))
    assert fit_linear(*CUBIC, "--prior", "flat")["log_evidence"] is None
    result = predict("--level", 0.9)
    for prefix, extra in ("", 1), ("latent_", 0):
        t = stats.t(4, design(curve.z) @ weights, np.sqrt(squares / 4 * (leverage + extra)))
        assert_close(result[prefix + "lower"], t.ppf(0.05), 1e-8)
        assert_close(result[prefix + "sd"], t.std(), 1e-8)
    refused("predict", "m.bf", "new.csv", "--from-prior", says="flat")


def test_flat_prior_leaves_missing_moments_empty():
    write(x=[1, 2, 3, 4], y=[1, 3, 2, 5])
    summary = fit_linear("--prior", "flat")
    assert summary["coefficients"][1]["sd"] is None
    result = table("predict", "m.bf", "--at", "x=2")
    assert np.isnan(result["sd"][0])
    assert result["lower"][0] < result["mean"][0] < result["upper"][0]


def test_default_prior_against_its_definition(curve):
    x, y = curve.x, curve.y
    scaled, scaled_new = ((p - x.mean(axis=0)) / x.std(axis=0) for p in (x, curve.z))
    phi = np.column_stack([np.ones(40), scaled])

    def posterior(theta):
        prior = np.diag([100 * y.var(), *np.exp(2 * theta[[1, 1]])])
        return weight_posterior(phi, y, np.array([y.mean(), 0, 0]), prior, np.exp(2 * theta[0]))

    def score(theta):
        centers = np.log(y.std()) + np.array([-1.5, -np.log(2) / 2])
        return posterior(theta)[2] + stats.norm(centers, [2, 1.25]).logpdf(theta).sum()

    mode = optimize.minimize(lambda theta: -score(theta), [0, 0], method="Nelder-Mead", tol=1e-9).x
    weights, covariance, evidence = posterior(mode)
    summary = fit_linear()
    assert summary["noise_sd"] == pytest.approx(np.exp(mode[0]), rel=1e-5)
    assert summary["log_evidence"] == pytest.approx(evidence, abs=1e-5)
    noise_shares = 1 / (1 + np.exp(2 * (mode[1] - mode[0])) * np.linalg.eigvalsh(scaled.T @ scaled))
    degrees = 37 + np.sum(noise_shares**2)
    phi_new = np.column_stack([np.ones(7), scaled_new])
    scale = np.sqrt(variance_at(phi_new, covariance) + np.exp(2 * mode[0]))
    t = stats.t(degrees, phi_new @ weights, scale)
    assert_close(predict()["upper"], t.ppf(0.975), 1e-5)
    assert_close(predict()["sd"], t.std(), 1e-5)
    grid = [
        score(mode + np.array([i, j]) * [0.05, 0.25])
        for i in range(-10, 11)
        for j in range(-12, 20)
    ]
    assert summary["log_evidence_integrated"] == pytest.approx(
        logsumexp(grid) + np.log(0.05 * 0.25), abs=0.15
    )


@pytest.mark.parametrize("rows", [4, 9])
def test_few_rows_match_the_t_to_the_posterior_of_the_noise(curve, rows):
    x, y = curve.x[:rows, 1], curve.y[:rows]
    write(x=x, y=y)
    scaled, center = (x - x.mean()) / x.std(), np.log(y.std())
    noises, signals = center + np.arange(-6, 6, 0.05), center + np.arange(-6, 6, 0.1)
    fixed, varied = 100 * y.var() * np.ones((rows, rows)), np.outer(scaled, scaled)
    density = np.zeros(len(noises))
    for signal in signals:
        joint = (
            fixed + np.exp(2 * signal) * varied + np.exp(2 * noises)[:, None, None] * np.eye(rows)
        )
        squares = np.linalg.inv(joint) @ (y - y.mean()) @ (y - y.mean())
        density += np.exp(-(squares + np.linalg.slogdet(joint)[1]) / 2) * stats.norm(
            center, 1.25
        ).pdf(signal)
    density *= stats.norm(center - 1.5, 2).pdf(noises)
    mean = np.average(noises, weights=density)
    sd = np.sqrt(np.average((noises - mean) ** 2, weights=density))

    summary = fit_linear()
    half = summary["degrees_of_freedom"] / 2
    t_mean = np.log(summary["noise_sd"]) + (np.log(half) - digamma(half)) / 2
    t_sd = np.sqrt(polygamma(1, half)) / 2
    assert t_sd == pytest.approx(min(sd, np.sqrt(polygamma(1, 1.25)) / 2), rel=0.02)
    assert t_mean + 1.3 * t_sd == pytest.approx(mean + 1.3 * sd, abs=0.02)


def test_default_prior_does_not_crush_a_large_slope():
    write(x=[1, 2, 3], y=[2e6, 3e6, 4e6])
    assert coefficients(fit_linear())[1] == pytest.approx(1e6, rel=1e-3)


def test_sd_is_least_at_the_centre_and_includes_the_intercept(random):
    x = np.linspace(80, 100, 25)
    write(x=x, y=3 * x + random.normal(size=25))
    noise = fit_linear()["noise_sd"]
    result = table("predict", "m.bf", "--grid", "x=0:180:181")
    assert result["x"][result["sd"].argmin()] == 90
    assert result["latent_sd"].min() == pytest.approx(noise / 5, rel=0.06)


@pytest.mark.parametrize("options", [(), ("--estimate", "mle")])
def test_tiny_noise_is_resolved(random, options):
    x, noise = random.normal(size=(20000, 2)) + np.array([1e4, 0]), 1e-8 * random.normal(size=20000)
    write(a=x[:, 0], b=x[:, 1], y=x @ [2, -3] + noise)
    assert fit_linear(*options)["noise_sd"] == pytest.approx(noise.std(), rel=1e-3)


@pytest.mark.parametrize("late_scale", [1, 1e9])
def test_large_inputs_keep_their_digits_when_late_rows_spoil_the_conditioning(random, late_scale):
    x = random.integers(-1000, 1000, size=(60000, 2)).astype(float)
    x[45000:] += late_scale * x[45000:, :1]
    y = x @ [2, -3] + random.integers(-500, 500, size=60000)
    write(a=x[:, 0], b=x[:, 1], y=y)
    exact = np.column_stack([np.ones(60000), x, y]).astype(np.int64).astype(object)
    with mpmath.workdps(60):
        gram = mpmath.matrix((exact.T @ exact).tolist())
        weights = mpmath.lu_solve(gram[:3, :3], gram[:3, 3])
        noise = mpmath.sqrt((gram[3, 3] - mpmath.fdot(weights, gram[:3, 3])) / 60000)
    summary = fit_linear("--estimate", "mle", "--threads", 1)
    np.testing.assert_allclose(coefficients(summary), [float(w) for w in weights], rtol=1e-12)
    assert summary["noise_sd"] == pytest.approx(float(noise), rel=1e-9)


def test_untouched_directions_keep_their_prior_variance(random):
    x = random.normal(size=(10, 20))
    write(**{f"x{j}": x[:, j] for j in range(20)}, y=random.normal(size=10))
    covariance = np.array(
        fit_linear("--prior-sd", 3, "--no-intercept", "--noise", 0.1)["covariance"]
    )
    untouched = np.linalg.svd(x)[2][10:]
    assert_close(untouched @ covariance @ untouched.T, 9 * np.eye(10), 1e-12)
    fit_linear()
    write(
        "new.csv",
        **{f"x{j}": [x[:, j].mean() + x[:, j].var() * untouched[0, j] * 1e6] for j in range(20)},
    )
    assert predict()["latent_sd"] == pytest.approx(predict("--from-prior")["latent_sd"], rel=1e-6)


def test_linear_models_and_gps_share_the_intercepts_prior(curve):
    write("new.csv", a=[curve.x[:, 0].mean()], b=[curve.x[:, 1].mean()])
    for options in ("--model", "linear"), ("--kernel", "constant(sd=0)", "--basis", "a + b"):
        fit(*options)
        assert predict("--from-prior")["latent_sd"] == pytest.approx(10 * curve.y.std(), rel=1e-12)
    fit_linear("--intercept-sd", 2)
    assert table("predict", "m.bf", "--at", "a=0,b=0", "--from-prior")[
        "latent_upper"
    ] == pytest.approx(stats.norm(0, 2).ppf(0.975))


def test_one_precise_row_changes_neither_the_prior_nor_r_squared(curve):
    evidences = []
    for pinned in 1e-4, 1e-8:
        write(a=curve.x[:, 0], y=curve.y, s=[pinned] + [0.8] * 39)
        summary = fit_linear("--noise-column", "s", "--noise", 0)
        evidences.append(summary["log_evidence_integrated"])
        assert summary["r_squared"] == pytest.approx(
            report("score", "m.bf", "data.csv")["r_squared"], rel=1e-9
        )
    assert evidences[0] == pytest.approx(evidences[1], abs=1e-4)


def test_a_negligible_noise_column_keeps_the_t_intervals():
    write(x=[1, 2, 3, 4], y=[1, 3, 2, 5], s=[1e-6] * 4)
    plain = fit_linear("--prior", "flat", "--inputs", "x")
    weighted = fit_linear("--prior", "flat", "--noise-column", "s")
    assert_close(coefficients(weighted, "upper"), coefficients(plain, "upper"), 1e-3)


def test_high_powers_of_sorted_rows(random):
    x = np.linspace(0, 1, 20000)
    y = np.sin(9 * x) + 0.01 * random.normal(size=20000)
    write(x=x, y=y)
    fit_linear("--basis", "poly(x, degree=22)", "--estimate", "mle")
    expected = np.polynomial.Chebyshev.fit(x, y, 22)(x[::500])
    assert_close(predict(points=write("new.csv", x=x[::500]))["mean"], expected, 1e-9)


def test_ard_with_more_terms_than_rows(random):
    x = random.normal(size=(2030, 60))
    y = x[:, [5, 20, 41]] @ [3, -2, 2.5] + random.normal(size=2030)
    for path, rows in ("data.csv", slice(30)), ("test.csv", slice(30, None)):
        write(path, **{f"x{j}": x[rows, j] for j in range(60)}, y=y[rows])
    assert np.flatnonzero(coefficients(fit_linear("--prior", "ard"))[1:]).tolist() == [5, 20, 41]
    assert report("score", "m.bf", "test.csv")["coverage"] > 0.85


def test_dependent_columns(curve):
    a, b = curve.x.T
    write(a=a, b=b, c=0.1 * a, y=curve.y)
    refused(
        "fit",
        "data.csv",
        "--model",
        "linear",
        "--estimate",
        "mle",
        says="'c' is a linear combination of 'a',",
        status=1,
    )
    slopes = coefficients(fit_linear())
    assert slopes[3] == pytest.approx(10 * slopes[1], rel=1e-9)
    write(a=a, k=np.full(40, 0.1), y=curve.y)
    refused("fit", "data.csv", "--model", "linear", "--prior", "flat", says="'k' is constant")


def test_ard_prunes_useless_terms(random):
    x = random.normal(size=(120, 20)) * np.logspace(-3, 3, 20)
    truth = np.zeros(20)
    truth[[2, 9, 17]] = np.array([3, -0.5, 1]) / x.std(axis=0)[[2, 9, 17]]
    write(**{f"x{j}": x[:, j] for j in range(20)}, y=4 + x @ truth + 0.3 * random.normal(size=120))
    summary = fit_linear("--prior", "ard")
    weights = coefficients(summary)[1:]
    assert summary["converged"]
    assert np.flatnonzero(weights).tolist() == [2, 9, 17]
    np.testing.assert_allclose(weights, truth, rtol=0.15)
    assert summary["log_evidence_integrated"] > fit_linear()["log_evidence_integrated"]


def test_weights_counts_and_offset(curve, random):
    known, count, offset = (
        random.uniform(0.1, 1, 40),
        random.integers(0, 4, 40),
        random.normal(size=40),
    )
    write(a=curve.x[:, 0], b=curve.x[:, 1], y=curve.y, s=known, n=count, o=offset)
    roles = ("--noise-column", "s", "--count-column", "n", "--offset", "o")
    summary = fit_linear(*CUBIC, *roles, "--noise", 0.2, "--prior-sd", 2)
    phi, y, variance = (
        v.repeat(count, axis=0) for v in (design(curve.x), curve.y - offset, 0.04 + known**2)
    )
    weights, covariance, evidence = weight_posterior(phi, y, np.zeros(5), 4 * np.eye(5), variance)
    assert summary["rows"] == count.sum()
    assert summary["log_evidence"] == pytest.approx(evidence, rel=1e-9)
    assert summary["log_likelihood"] == pytest.approx(
        stats.norm(phi @ weights, variance**0.5).logpdf(y).sum(), rel=1e-9
    )
    phi = design(curve.x)
    assert_normal_prediction(
        predict(points="data.csv"),
        offset + phi @ weights,
        variance_at(phi, covariance),
        0.04 + known**2,
    )


def test_a_count_equals_repeated_rows_under_the_default_prior(curve):
    count = 1 + np.arange(40) % 3
    write(a=curve.x[:, 0], y=curve.y, n=count)
    write("long.csv", a=curve.x[:, 0].repeat(count), y=curve.y.repeat(count))
    short, long = fit_linear("--count-column", "n"), fit_linear(data="long.csv", model="long.bf")
    assert_close(coefficients(short, "upper"), coefficients(long, "upper"), 1e-10)
    assert [
        entry["probability"] for entry in report("compare", "m.bf", "long.bf")["models"]
    ] == pytest.approx([0.5, 0.5])


def test_noise_zero_interpolates_or_says_that_it_cannot():
    write(x=[0, 1, 2], y=[1, 3, 2])
    assert_close(
        coefficients(fit_linear("--basis", "poly(x, degree=2)", "--noise", 0)), [1, 3.5, -1.5]
    )
    refused("fit", "data.csv", "--model", "linear", "--noise", 0, says="cannot pass through")
