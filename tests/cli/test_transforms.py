"""Transformed columns in expressions, and Box-Cox warps of the target."""

import numpy as np
import pytest
from helpers import (
    assert_close,
    assert_same_predictions,
    coefficients,
    fit,
    fit_linear,
    predict,
    refused,
    report,
    table,
    write,
)
from scipy import integrate, special, stats

TRANSFORMS = {
    "log": np.log,
    "log10": np.log10,
    "log1p": np.log1p,
    "sqrt": np.sqrt,
    "exp": np.exp,
    "inverse": np.reciprocal,
}
POINTS = np.array([0.7, 1.3, 2.9])


@pytest.fixture
def rows(random):
    x = random.uniform(0.5, 3, 40)
    return x, np.exp(np.sin(2 * x) + random.normal(size=40) / 5)


def slopes_by_differences(column="x"):
    above, below = (predict(points=write("at.csv", x=POINTS + step)) for step in (1e-5, -1e-5))
    write("new.csv", x=POINTS)
    return (above["mean"] - below["mean"]) / 2e-5, predict("--gradient")[f"slope_{column}"]


@pytest.mark.parametrize("name", TRANSFORMS)
@pytest.mark.parametrize(
    "flags",
    [
        ("--kernel", "matern52({}, sd=1, length=0.8)", "--noise", 0.3, "--solver", "statespace"),
        ("--kernel", "se({}, sd=1, length=0.8)", "--noise", 0.3),
        ("--model", "linear", "--basis", "poly({}, degree=2)"),
    ],
)
def test_a_transform_equals_a_transformed_table(rows, name, flags):
    (x, y), transform = rows, TRANSFORMS[name]
    fit(*(str(flag).format("x") for flag in flags), data=write(x=transform(x), y=y))
    expected = predict(points=write("new.csv", x=transform(POINTS)))
    summary = fit(*(str(flag).format(f"{name}(x)") for flag in flags), data=write(x=x, y=y))
    assert summary["inputs"] == ["x"]
    assert_same_predictions(predict(points=write("new.csv", x=POINTS)), expected)
    assert_close(*slopes_by_differences(), 1e-6)


def test_a_column_in_several_forms(rows):
    x, y = rows
    write(x=x, y=y)
    summary = fit_linear("--basis", "x + log(x) + inverse(x)", "--estimate", "mle")
    design = np.column_stack([np.ones(40), x, np.log(x), 1 / x])
    assert_close(coefficients(summary), np.linalg.lstsq(design, y)[0], 1e-8)
    assert_close(*slopes_by_differences(), 1e-6)
    fit("--basis", "x", "--kernel", "se(log(x))")
    assert_close(*slopes_by_differences(), 1e-6)
    fit("--kernel", "se(log(x)) + linear(x)")
    refused("predict", "m.bf", "new.csv", "--gradient", says="one form")


def test_a_value_outside_the_domain_names_its_line(rows):
    x, y = rows
    fit("--kernel", "se(log10(x))", data=write(x=x, y=y))
    says = ["line 3", "log10(x) needs a positive number"]
    refused("predict", "m.bf", write("new.csv", x=[1, 0]), says=says, status=1)
    x[1] = -1
    refused("fit", write(x=x, y=y), "--kernel", "se(log10(x))", says=says, status=1)
    refused("fit", "data.csv", "--kernel", "se(log(sqrt(x)))", says="expected a column")


@pytest.mark.parametrize("power", [0, 0.25, 0.5])
def test_a_warp_equals_a_fit_of_the_power(rows, power):
    x, y = rows
    y, flags = y + 2, ("--kernel", "se(x, sd=1, length=0.8)", "--noise", 0.1)
    write("new.csv", x=POINTS, y=[4, 3, 2.5])
    plain = fit(*flags, data=write(x=x, y=special.boxcox(y, power)))
    on_scale = predict()
    summary = fit(*flags, "--warp", power, data=write(x=x, y=y))
    assert summary["warp"] == power
    jacobian = (power - 1) * np.log(y).sum()
    assert summary["log_evidence"] == pytest.approx(plain["log_evidence"] + jacobian)
    found = predict()
    assert_close(found["upper"], special.inv_boxcox(on_scale["upper"], power))
    z, weights = np.polynomial.hermite_e.hermegauss(15)
    values = special.inv_boxcox(on_scale["mean"] + on_scale["sd"] * z[:, None], power)
    mean = np.average(values, 0, weights)
    assert_close(found["mean"], mean, 1e-7)
    assert_close(found["sd"], np.average((values - mean) ** 2, 0, weights) ** 0.5, 1e-6)
    law = stats.norm(on_scale["mean"][0], on_scale["sd"][0])
    crps = integrate.quad(
        lambda v: (law.cdf(special.boxcox(v, power)) - (v > 4)) ** 2, 0.1, 20, points=[4]
    )[0]
    first = write("first.csv", x=POINTS[:1], y=[4])
    assert report("score", "m.bf", first)["crps"] == pytest.approx(crps, rel=1e-4)
    assert_close(*slopes_by_differences(), 1e-6)


def test_a_named_warp_needs_a_positive_target(rows):
    x, y = rows
    y[2] = 0
    write(x=x, y=y)
    refused("fit", "data.csv", "--warp", 0.5, says=["line 4", "positive"], status=1)
    refused("fit", "data.csv", "--warp", 3, says="0 to 2", status=2)
    refused("fit", "data.csv", "--warp", 0.5, "--family", "student", says="--warp", status=2)


@pytest.mark.parametrize("flags", [(), ("--model", "linear", "--warp", "auto")])
def test_a_chosen_warp_takes_any_target(random, flags):
    x = random.uniform(0, 3, 150)
    assert fit(*flags, data=write(x=x, y=np.exp(random.normal(x, 0.4))))["warp"] in (0, 0.25)
    assert table("predict", "m.bf", "--at", "x=1")["lower"] == pytest.approx(1.24, rel=0.2)
    odd = write("odd.csv", x=[1, 2], y=[-5, 1e4])
    assert np.isfinite(report("score", "m.bf", odd)["log_density"])
    assert report("update", "m.bf", odd, "-o", "m.bf")["rows"] == 152
