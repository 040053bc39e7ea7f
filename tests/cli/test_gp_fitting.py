"""Estimating hyperparameters: the optimum, real data, and cases on which other tools fail."""

import re
import warnings
from pathlib import Path

import numpy as np
import pytest
from helpers import (
    DATA,
    assert_close,
    assert_same_predictions,
    fit,
    needs_data,
    predict,
    refused,
    report,
    table,
    write,
)
from scipy import stats
from scipy.special import logsumexp
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import ConstantKernel, Matern, WhiteKernel


def value_of(summary, key):
    return float(re.search(rf"{key}=([^,)]+)", summary["kernel"])[1])


def test_maximum_evidence_matches_scikit_learn(curve):
    kernel = ConstantKernel() * Matern([1, 1], nu=2.5) + WhiteKernel()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        peer = GaussianProcessRegressor(kernel, alpha=0, n_restarts_optimizer=3, random_state=0)
        peer.fit(curve.x, curve.y)
    summary = fit("--kernel", "matern52", "--hyper", "ml", "--no-intercept")
    assert summary["converged"]
    assert summary["log_evidence"] == pytest.approx(peer.log_marginal_likelihood_value_, abs=1e-5)
    assert_close(predict()["mean"], peer.predict(curve.z), 1e-3)


def test_starts_bounds_and_priors(curve):
    bounded = fit("--kernel", "se(a, length~bounded(3, 2, 5))")
    assert value_of(bounded, "length") == 2
    assert bounded["warnings"] == ["se's length stopped at its bound, 2"]
    assert value_of(
        fit("--kernel", "se(a, length~lognormal(2, 0.001))"), "length"
    ) == pytest.approx(2, rel=1e-3)
    free = value_of(fit("--kernel", "se(a)"), "length")
    assert free < 1.5
    assert value_of(fit("--kernel", "se(a, length~1.3)"), "length") == pytest.approx(free, rel=1e-2)
    assert fit("--kernel", "se(isotropic=true) * se(a)")["kernel"].count("sd=1,") == 1


def test_integrated_evidence_against_quadrature(curve):
    y = curve.y
    summary = fit("--kernel", "se(a, sd=1, length~lognormal(1, 0.5))", "--no-intercept")
    lengths = np.linspace(-2.5, 2.5, 41)
    noises = np.linspace(-1.8, 0.3, 41)
    squares = (curve.x[:, :1] - curve.x[:, 0]) ** 2
    terms = [
        stats.multivariate_normal(
            cov=np.exp(-squares / 2 / np.exp(2 * length)) + np.exp(2 * noise) * np.eye(40)
        ).logpdf(y)
        + stats.norm(0, 0.5).logpdf(length)
        + stats.norm(np.log(np.sqrt(np.mean(y**2))) - 1.5, 2).logpdf(noise)
        for length in lengths
        for noise in noises
    ]
    expected = logsumexp(terms) + np.log(np.diff(lengths)[0] * np.diff(noises)[0])
    assert summary["log_evidence_integrated"] == pytest.approx(expected, abs=0.25)


@needs_data
@pytest.mark.parametrize(("name", "limit"), [("yacht", 0.38), ("concrete", 5.2)])
def test_small_tables_without_options(name, limit):
    errors = []
    for split in range(5):
        assert fit(data=DATA / f"tables/{name}/train{split}.csv")["converged"]
        errors.append(report("score", "m.bf", DATA / f"tables/{name}/test{split}.csv")["rmse"])
    assert np.mean(errors) <= limit


@needs_data
def test_repeated_rows_do_not_collapse_the_noise():
    summary = fit(data=DATA / "tables/wine/train0.csv")
    assert summary["noise_sd"] > 0.3
    assert any("exact repeats" in warning for warning in summary["warnings"])


def test_chance_ties_are_not_repeats(random):
    x = random.integers(0, 5, size=2000)
    y = np.round(x + 0.6 * random.normal(size=2000))
    write(x=x, y=y)
    assert fit()["noise_sd"] == pytest.approx((y - x).std(), rel=0.02)


def test_counts_equal_repeated_rows_when_estimating(curve):
    count = 1 + np.arange(40) % 3
    write(a=curve.x[:, 0], y=curve.y, n=count)
    write("long.csv", a=curve.x[:, 0].repeat(count), y=curve.y.repeat(count))
    fit("--count-column", "n")
    fit(data="long.csv", model="long.bf")
    assert_same_predictions(predict(), predict(model="long.bf"), 1e-7)


@pytest.mark.parametrize("model", ["gp", "linear"])
@pytest.mark.parametrize(("scale", "shift"), [(1e-9, 0), (1e9, -3e10), (1e-4, 0.9998), (-2, 5)])
def test_results_follow_a_change_of_units(random, model, scale, shift):
    x, z = np.arange(60.0), np.array([-3, 10.5, 70])
    y = np.sin(x / 6) + 0.1 * random.normal(size=60)
    options = ("--model", "linear", "--basis", "poly(x, degree=5)") if model == "linear" else ()
    write(x=x, y=y)
    plain = fit(*options)
    before = predict(points=write("new.csv", x=z))
    write(x=1.7e9 + 60 * x, y=scale * y + shift)
    changed = fit(*options)
    after = predict(points=write("new.csv", x=1.7e9 + 60 * z))
    assert_close((after["mean"] - shift) / scale, before["mean"], 1e-6)
    assert_close(after["sd"] / abs(scale), before["sd"], 1e-6)
    expected = plain["log_evidence_integrated"] - 60 * np.log(abs(scale))
    assert changed["log_evidence_integrated"] == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("rows", [50, 77, 128, 250, 500, 1500])
def test_clean_cycles_are_not_explained_as_noise(rows):
    x = np.linspace(0, 1, rows)
    write(x=x, y=np.sin(14 * np.pi * x))
    fit()
    result = table("predict", "m.bf", "--grid", "x=0.05:0.95:301")
    assert np.abs(result["mean"] - np.sin(14 * np.pi * result["x"])).max() < 0.01


@pytest.mark.parametrize("seed", range(4))
def test_period_is_found(seed):
    random = np.random.default_rng(seed)
    x = random.uniform(0, 20, 150)
    write(x=x, y=np.sin(x) + 0.2 * random.normal(size=150))
    for kernel in "periodic", "cosine":
        assert value_of(fit("--kernel", kernel), "period") == pytest.approx(2 * np.pi, rel=0.01)


@pytest.mark.parametrize("period", [7, 12, 24])
@pytest.mark.parametrize("seed", range(3))
def test_a_seasonal_profile_gives_its_period_and_not_a_harmonic(period, seed):
    random = np.random.default_rng(seed)
    x = np.arange(300)
    write(x=x, y=random.normal(size=period)[x % period] + 0.2 * random.normal(size=300))
    assert value_of(fit("--kernel", "periodic"), "period") == pytest.approx(period, rel=0.002)


@pytest.mark.parametrize(
    "kernel",
    ["periodic(a)", "periodic(a, period~bounded(4, 2, 10))", "periodic(a, period~lognormal(4, 1))"],
)
def test_a_cycle_under_a_larger_effect(random, kernel):
    a, b = random.uniform(0, 20, size=(2, 250))
    write(a=a, b=b, y=np.sin(2 * np.pi * a / 2.5) + (b - 8) ** 2 + 0.1 * random.normal(size=250))
    assert value_of(fit("--kernel", kernel + " + se(b)"), "period") == pytest.approx(2.5, rel=0.01)


@pytest.mark.parametrize("kind", ["clusters", "outlier", "idle inputs", "fine surface"])
def test_fine_structure_is_not_called_noise(random, kind):
    a, b, c = random.uniform(size=(3, 1000 if kind == "fine surface" else 300))
    inputs, truth = {
        "clusters": ({"a": a + 1000 * (b > 0.5)}, np.sin(25 * a)),
        "outlier": ({"a": np.append(a[:-1], 1e6)}, np.sin(25 * a)),
        "idle inputs": ({"a": a, "b": b, "c": c}, np.sin(60 * a)),
        "fine surface": ({"a": a, "b": b}, np.sin(50 * a) * np.sin(50 * b)),
    }[kind]
    write(**inputs, y=truth + 0.1 * random.normal(size=len(a)))
    assert fit()["noise_sd"] < 0.15


def test_a_kernel_too_smooth_to_interpolate_says_so(curve):
    summary = fit("--kernel", "se(a, sd=1, length=3)", "--noise", 0)
    assert any("too smooth" in line for line in summary["warnings"])
    assert summary["r_squared"] == pytest.approx(
        report("score", "m.bf", "data.csv")["r_squared"], abs=0.01
    )


def test_pure_noise_and_an_idle_input(random):
    x = random.uniform(size=(200, 2))
    write(a=x[:, 0], y=random.normal(size=200))
    fit()
    result = table("predict", "m.bf", "--grid", "a=0:1:50")
    assert np.ptp(result["mean"]) < 0.5
    assert np.abs(result["sd"] - 1).max() < 0.15
    write(a=x[:, 0], idle=x[:, 1], y=np.sin(6 * x[:, 0]) + 0.1 * random.normal(size=200))
    for hyper in "map", "ml":
        assert fit("--hyper", hyper)["warnings"] == []


@pytest.mark.parametrize("model", ["gp", "linear"])
@pytest.mark.parametrize(
    ("text", "warning"),
    [
        ("x,y\n1,5\n", "one row"),
        ("x,y\n0,0\n", "one row"),
        ("x,y\n1,5\n2,7\n", "cannot tell noise from signal"),
        ("x,y\n1,5\n2,5\n3,5\n4,5\n", "target is constant"),
        ("x,y\n3,1\n3,2\n3,2.5\n3,4\n", "x is constant"),
    ],
)
def test_degenerate_data_give_a_finite_answer_and_a_warning(model, text, warning):
    Path("data.csv").write_text(text)
    assert any(warning in line for line in fit("--model", model)["warnings"])
    result = table("predict", "m.bf", "--grid", "x=0:5:6")
    assert all(np.isfinite(column).all() for column in result.values())


@pytest.mark.parametrize(
    "options", [(), ("--noise", 0), ("--kernel", "se"), ("--kernel", "se", "--noise", 0)]
)
@pytest.mark.parametrize("truth", [lambda x: 2 * x + 1, np.sin])
def test_noise_free_data_are_interpolated(options, truth):
    x = np.append(np.linspace(0, 6, 40), 1e-9)
    write(x=x, y=truth(x))
    summary = fit(*options)
    assert summary["converged"]
    assert summary["jitter"] == 0 or any("jitter" in line for line in summary["warnings"])
    result = predict(points="data.csv")
    assert np.abs(result["mean"] - truth(x)).max() < 1e-3
    assert (result["latent_sd"] >= 0).all()


def test_interpolating_contradictory_rows_names_them():
    Path("data.csv").write_text("x,y\n1,5\n2,6\n3,6\n2,7\n")
    refused("fit", "data.csv", "--noise", 0, says="lines 3 and 5", status=1)


def test_fits_repeat_to_the_byte(random):
    x = random.normal(size=(500, 3))
    write(a=x[:, 0], b=x[:, 1], y=np.sin(x[:, 0]) + 0.2 * x[:, 2])
    fit()
    fit(model="again.bf")
    assert Path("m.bf").read_bytes() == Path("again.bf").read_bytes()


def test_inputs_a_billionth_apart_act_as_repeats(random):
    x = np.r_[np.arange(70.0), 30, 31]
    y = np.sin(x / 4) + 0.1 * random.normal(size=72)
    write("new.csv", x=[10.5, 30, 30.5])
    fit(data=write(x=x, y=y), model="same.bf")
    x[70:] += 1e-9
    fit(data=write(x=x, y=y))
    assert_same_predictions(predict(), predict(model="same.bf"), 1e-4)
