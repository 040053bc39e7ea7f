"""Averaging over hyperparameters, noise that varies, and a target modelled by its log."""

import sys

import numpy as np
import pytest
from helpers import (
    DATA,
    ROOT,
    assert_close,
    fit,
    needs_data,
    predict,
    refused,
    report,
    run,
    table,
    write,
)
from safetensors import safe_open
from scipy import integrate, optimize, stats

sys.path.insert(0, str(ROOT))

from bench.problems import bellfit_coverage, problems

X = np.array([0.1, 0.7, 1.1, 1.9, 2.4, 3.2, 3.5, 4.4, 5.1, 5.8])
Y = np.array([0.3, 0.5, 1.2, 0.7, 0.9, -0.3, -0.2, -1.1, -0.7, -0.6])
Z = np.array([1.5, 4.0, 7.0])


def normal_prediction(length, noise, x=X, y=Y, z=Z):
    """Means, sds of new observations and the log evidence, under se with sd 1."""
    both = np.r_[x, z]
    k = np.exp(-0.5 * ((both[:, None] - both) / length) ** 2) + noise**2 * np.eye(len(both))
    n = len(x)
    gain = np.linalg.solve(k[:n, :n], k[:n, n:]).T
    evidence = stats.multivariate_normal(cov=k[:n, :n]).logpdf(y)
    return gain @ y, np.sqrt(np.diag(k[n:, n:] - gain @ k[:n, n:])), evidence


def quantile(weights, means, sds, probability):
    return optimize.brentq(
        lambda v: weights @ stats.norm.cdf(v, means, sds) - probability, -99, 99, xtol=1e-13
    )


def fit_small(*words):
    write(x=X, y=Y)
    write("new.csv", x=Z, y=[1, -1, 0])
    return fit("--kernel", "se(sd=1, length~lognormal(1, 0.7))", "--no-intercept", *words)


def saved_nodes():
    with safe_open("m.bf", "numpy") as file:
        nodes = file.get_tensor("gp.nodes")
    return nodes[:, 0], nodes[:, 5], nodes[:, 1]


def test_predictions_and_scores_are_those_of_the_saved_mixture():
    assert fit_small()["hyper"] == "average"
    weights, lengths, noises = saved_nodes()
    parts = [normal_prediction(*values)[:2] for values in zip(lengths, noises, strict=True)]
    means, sds = np.transpose(parts, (1, 2, 0))
    result = predict("--level", 0.9, "--covariance", "c.csv")
    assert_close(result["mean"], means @ weights)
    assert_close(result["sd"] ** 2, (sds**2 + means**2) @ weights - (means @ weights) ** 2)
    assert_close(np.diag(np.loadtxt("c.csv", delimiter=",")), result["latent_sd"] ** 2)
    for name, probability in ("lower", 0.05), ("upper", 0.95):
        expected = [quantile(weights, m, s, probability) for m, s in zip(means, sds, strict=True)]
        assert_close(result[name], expected)
    score = report("score", "m.bf", "new.csv")
    densities = stats.norm.pdf(result["y"][:, None], means, sds) @ weights
    assert score["log_density"] == pytest.approx(np.log(densities).mean(), rel=1e-9)
    grid = np.linspace(-12, 12, 240_001) + 5e-5
    crps = [
        np.trapezoid((stats.norm.cdf(grid[:, None], m, s) @ weights - (grid > y)) ** 2, grid)
        for m, s, y in zip(means, sds, result["y"], strict=True)
    ]
    assert score["crps"] == pytest.approx(np.mean(crps), rel=1e-6)
    draws = table("sample", "m.bf", "new.csv", "--noisy", "--draws", 20000)
    values = np.array([draws[f"draw_{k + 1}"] for k in range(20000)])
    assert np.abs((values < result["lower"]).mean(axis=0) - 0.05).max() < 0.007


def test_the_mixture_and_the_intervals_follow_the_posterior():
    summary = fit_small("--hyper", "average")
    logs = np.stack(np.meshgrid(np.linspace(-2.5, 2.5, 41), np.linspace(-6, 1, 57)), -1).reshape(
        -1, 2
    )
    means, sds, evidence = map(
        np.array, zip(*(normal_prediction(*v) for v in np.exp(logs)), strict=True)
    )
    prior_means = [0, np.log(np.sqrt(np.mean(Y**2))) - 1.5]
    weights = np.exp(evidence + stats.norm.logpdf(logs, prior_means, [0.7, 2]).sum(axis=1))
    weights /= weights.sum()
    result = predict()
    reached = stats.norm.cdf(result["upper"], means, sds).T @ weights
    assert np.abs(reached - 0.975).max() < 0.015  # the sampling error of 40 nodes
    for entry, values in zip(summary["hyperparameters"], logs.T, strict=True):
        inside = (values > np.log(entry["lower"])) & (values < np.log(entry["upper"]))
        assert 0.88 < weights[inside].sum() < 0.99


def test_an_update_reweighs_the_nodes_and_leaving_out_undoes_it():
    fit_small()
    _, lengths, noises = saved_nodes()
    report("update", "m.bf", write("more.csv", x=[6.1], y=[0.4]), "-o", "m.bf")
    parts = [normal_prediction(*v, z=np.array([6.1])) for v in zip(lengths, noises, strict=True)]
    densities = np.array([stats.norm.pdf(0.4, mean[0], sd[0]) for mean, sd, _ in parts])
    weights = saved_nodes()[0]
    assert_close(weights, densities / densities.sum())
    x, y = np.r_[X, 6.1], np.r_[Y, 0.4]
    left_out = []
    for i in range(11):
        rest = np.delete(x, i), np.delete(y, i), x[[i]]
        parts = [normal_prediction(*v, *rest) for v in zip(lengths, noises, strict=True)]
        left_out.append(
            -np.log(weights @ [1 / stats.norm.pdf(y[i], m[0], s[0]) for m, s, _ in parts])
        )
    assert report("score", "m.bf", "--loo")["log_density"] == pytest.approx(np.mean(left_out))


def test_intervals_cover_with_few_rows():
    assert 0.92 <= np.mean([bellfit_coverage(problem) for problem in problems(150, 3)]) <= 0.98


def test_noise_that_grows(random):
    x = random.uniform(0, 10, 400)
    write(x=x, y=np.sin(x) + (0.05 + 0.1 * x) * random.normal(size=400))
    assert fit("--noise", "varying")["noise_varies"]
    result = predict(points=write("new.csv", x=[1, 3, 6, 9, 11]))
    noise = np.sqrt(result["sd"] ** 2 - result["latent_sd"] ** 2)
    assert noise[:4] == pytest.approx([0.15, 0.35, 0.65, 0.95], rel=0.25)
    assert (np.diff(result["upper"] - result["lower"]) > 0).all()
    refused("fit", "data.csv", "--noise", "varying", "--model", "linear", says="GPs", status=2)


def test_noise_by_level_survives_a_new_level(random):
    rows = "".join(f"{g},{sd * random.normal()}\n" for g, sd in [("m", 0.2), ("z", 2)] * 80)
    fit("--noise", "varying", data="-", stdin="g,y\n" + rows)
    report("update", "m.bf", "-", "-o", "m.bf", stdin="g,y\na,0\n")
    assert predict(points="-", stdin="g\nm\nz\n")["sd"] == pytest.approx([0.2, 2], rel=0.25)


@needs_data
def test_varying_noise_wins_on_the_motorcycle_data():
    x, y = np.loadtxt(DATA / "series/mcycle.csv", delimiter=",", skiprows=1).T
    totals = []
    for options in [], ["--noise", "varying"]:
        totals.append(0)
        for fold in range(5):
            held = np.arange(len(x)) % 5 == fold
            write(x=x[~held], y=y[~held])
            fit(*options)
            totals[-1] += report("score", "m.bf", write("t.csv", x=x[held], y=y[held]))[
                "log_likelihood"
            ]
    assert (totals[1] - totals[0]) / len(x) > 0.2


@pytest.mark.parametrize("options", [("--kernel", "se", "--hyper", "map"), ("--model", "linear")])
def test_a_log_target_is_the_model_of_the_logs_in_the_targets_units(curve, options):
    y = np.exp(curve.y)
    logs = fit(*options, model="logs.bf")
    inner = predict("--covariance", "inner.csv", model="logs.bf")
    inner_loo = report("score", "logs.bf", "data.csv", "--loo")
    write(a=curve.x[:, 0], b=curve.x[:, 1], y=y)
    summary = fit(*options, "--log-target")
    assert summary["log_evidence"] == pytest.approx(logs["log_evidence"] - curve.y.sum(), rel=1e-7)
    result = predict("--covariance", "outer.csv")
    outcome = stats.lognorm(inner["sd"], scale=np.exp(inner["mean"]))
    for name, expected in (
        ("mean", outcome.mean()),
        ("sd", outcome.std()),
        ("median", outcome.median()),
    ):
        assert_close(result[name], expected, 1e-6)
    for name in "lower", "upper", "latent_lower", "latent_upper":
        assert_close(result[name], np.exp(inner[name]), 1e-6)
    assert_close(np.diag(np.loadtxt("outer.csv", delimiter=",")), result["latent_sd"] ** 2)
    draws = [table("sample", name, "new.csv")["draw_1"] for name in ("m.bf", "logs.bf")]
    assert_close(draws[0], np.exp(draws[1]), 1e-5)
    loo = report("score", "m.bf", "data.csv", "--loo")
    assert loo["log_density"] == pytest.approx(inner_loo["log_density"] - curve.y.mean(), rel=1e-6)
    one = report("score", "m.bf", write("one.csv", a=curve.z[:1, 0], b=curve.z[:1, 1], y=[9]))
    first = stats.lognorm(inner["sd"][0], scale=np.exp(inner["mean"][0]))
    crps = (
        integrate.quad(lambda v: first.cdf(v) ** 2, 0, 9)[0]
        + integrate.quad(lambda v: first.sf(v) ** 2, 9, np.inf)[0]
    )
    assert (one["crps"], one["rmse"]) == pytest.approx((crps, abs(9 - first.mean())), rel=1e-5)
    fit(*options, model="plain.bf")
    assert report("compare", "m.bf", "plain.bf")["models"][0]["probability"] > 0.99


def test_a_log_target_must_be_positive():
    text = "x,y\n1,2\n2,0\n3,4\n"
    refused(
        "fit", "-", "--log-target", stdin=text, says=["line 3", "column 'y'", "positive"], status=1
    )


def test_an_averaged_log_target_has_usable_means_or_says_not(random):
    x = np.linspace(0, 10, 8)
    write(x=x, y=np.exp(0.5 * x + 0.5 * random.normal(size=8)))
    fit("--log-target")
    result = predict("--covariance", "c.csv", points=write("new.csv", x=[2, 5, 11]))
    assert (result["mean"] < 2 * result["median"]).all()
    assert_close(np.diag(np.loadtxt("c.csv", delimiter=",")), result["latent_sd"] ** 2)
    assert "use the median" in run("predict", "m.bf", "--at", "x=300").stderr


def test_ties_from_rounding_do_not_inflate_the_noise(random):
    x = np.repeat(np.linspace(0, 20, 100), 3)
    y = np.round(x + 0.3 * random.normal(size=300))
    write(x=x, y=y)
    assert fit("--kernel", "linear")["noise_sd"] == pytest.approx((y - x).std(), rel=0.03)
