"""Python's counterparts of `fit --like`, `plot`, a prior's draws and the rarer options."""

import xml.etree.ElementTree as ET
from pathlib import Path

import numpy as np
import pytest
from helpers import assert_close, fit, fit_linear, matrix, output, report, table

import bellfit
from bellfit import BayesianLinearRegressor, GPRegressor

pytestmark = pytest.mark.filterwarnings("ignore::bellfit.BellfitWarning")


def test_fit_like_keeps_the_basis_so_that_the_parts_merge(curve):
    first = BayesianLinearRegressor("rbf(x1, centers=4)").fit(curve.x[:20], curve.y[:20])
    second = first.fit_like(curve.x[20:], curve.y[20:])
    assert (first.summary()["rows"], second.summary()["rows"]) == (20, 20)
    whole = BayesianLinearRegressor(first.summary()["basis"]).fit(curve.x, curve.y)
    assert_close(bellfit.merge(first, second).predict(curve.z), whole.predict(curve.z), 1e-7)


def test_evaluate_scores_given_coefficients(curve):
    fit_linear()
    expected = report("score", "m.bf", "data.csv", "--coefficients", "1,0,0.5", "--noise", 2)
    found = bellfit.load("m.bf").evaluate("data.csv", "y", coefficients=(1, 0, 0.5), noise=2)
    assert found == expected
    assert found["rmse"] == pytest.approx(np.sqrt(np.mean((curve.y - 1 - curve.x[:, 1] / 2) ** 2)))


def test_evaluate_leaves_out_only_some_rows(curve):
    fit("--kernel", "se")
    found = bellfit.load("m.bf").evaluate(loo=True, loo_rows=10)
    assert found == report("score", "m.bf", "--loo", "--loo-rows", 10)
    assert found["rows"] < 20


def test_a_brief_summary_leaves_out_the_levels(curve):
    rows = {"x": curve.x[:, 0], "site": np.repeat(["a", "b"], 20)}
    model = BayesianLinearRegressor(by="site").fit(rows, curve.y)
    assert list(model.summary()["by"]) == ["a", "b"]
    assert not model.summary(brief=True).get("by")


@pytest.mark.parametrize(
    ("estimator", "flags"),
    [
        (GPRegressor("se(sd=2, length=1)"), ["--kernel", "se(sd=2, length=1)"]),
        (BayesianLinearRegressor("a + b", prior_sd=3), ["--basis", "a + b", "--prior-sd", 3]),
    ],
)
def test_a_prior_model_gives_the_draws_of_the_command(estimator, flags, curve):
    expected = table("sample", "new.csv", *flags, "--draws", 2, "--seed", 5)
    draws = bellfit.prior_model(estimator, "new.csv").sample_y("new.csv", 2, 5, latent=True)
    assert_close(draws, np.c_[expected["draw_1"], expected["draw_2"]])
    assert not estimator.__sklearn_is_fitted__()


def test_a_prior_model_needs_a_regressor_with_every_value_fixed(curve):
    with pytest.raises(ValueError, match="length"):
        bellfit.prior_model(GPRegressor("se(sd=1)"), curve.z)
    with pytest.raises(TypeError, match="takes a regressor"):
        bellfit.prior_model(bellfit.GPClassifier("se(sd=1, length=1)"), curve.z)


def test_a_prior_model_draws_observations_only_if_it_has_noise(curve):
    kernel = "se(sd=3, length=1)"
    with pytest.raises(ValueError, match="latent=True"):
        bellfit.prior_model(GPRegressor(kernel), curve.z).sample_y(curve.z)
    noisy = bellfit.prior_model(GPRegressor(kernel, noise=4), curve.z)
    assert_close(noisy.predict(curve.z, return_std=True)[1], np.full(7, 5.0))
    assert noisy.sample_y(curve.z, 2000).std() == pytest.approx(5, rel=0.05)


@pytest.mark.parametrize("option", ["inputs", "ignore"])
def test_a_kernel_matrix_of_some_columns(option, curve):
    kernel = "se(sd=1, length=2)"
    expected = matrix(output("kernel", kernel, "new.csv", "data.csv", f"--{option}", "a"))
    assert_close(bellfit.kernel_matrix(kernel, "new.csv", "data.csv", **{option: "a"}), expected)


def words_of(svg):
    return list(ET.fromstring(svg).itertext())


def test_plot_draws_the_picture_of_the_command(curve):
    fit("--kernel", "se")
    picture = bellfit.load("m.bf").plot("effects", "e.svg", along=("b", "a"), width=500)
    assert picture == Path("e.svg").read_text() == picture._repr_svg_()
    expected = output("plot", "effects", "m.bf", "--along", "b,a", "--width", 500)
    assert words_of(picture) == words_of(expected)


def test_plot_says_what_it_can_draw(curve):
    model = GPRegressor("se").fit(curve.x, curve.y)
    with pytest.raises(ValueError, match="residuals"):
        model.plot("pie")
    with pytest.raises(TypeError, match="did you mean 'width'"):
        model.plot("effects", widht=300)


def test_a_report_and_a_plot_compare_models_of_different_inputs(curve):
    rows = bellfit.read("data.csv")
    line = BayesianLinearRegressor(inputs="a").fit(rows, "y")
    others = {"smooth": GPRegressor("se").fit(rows, "y")}
    page = line.report(X=rows, y="y", others=others)
    assert all(name in page for name in ("this model", "smooth"))
    even, odds = (
        line.plot("compare", others=others, prior_probabilities=shares)
        for shares in (None, (1 - 1e-12, 1e-12))
    )
    assert "smooth" in even
    assert even != odds


def test_a_backtest_takes_picture_as_the_decisions_do(random):
    year = np.arange(40.0)
    rows = {"year": year, "y": year + random.normal(size=40)}
    result = bellfit.backtest(BayesianLinearRegressor(), rows, "y", 2, picture=True)
    assert "<svg" in result.picture
    assert list(Path().iterdir()) == []
