"""The kernel of a level or a slope that wanders, against its closed forms."""

import numpy as np
import pytest
from helpers import (
    assert_close,
    assert_normal_prediction,
    condition,
    fit,
    matrix,
    output,
    predict,
    refused,
    write,
)


def covariance(a, b, order):
    """With the origin 0 and the length 2."""
    low, high = np.minimum.outer(a, b) / 2, np.maximum.outer(a, b) / 2
    return low if order == 1 else low**2 * (3 * high - low) / 2


@pytest.mark.parametrize("solver", ["exact", "statespace"])
@pytest.mark.parametrize("order", [1, 2])
def test_the_posterior_is_the_closed_form(random, order, solver):
    x, z = random.uniform(0, 5, 30), np.array([0.01, 2.5, 4.9, 9])
    y = np.sin(x) + random.normal(0, 0.2, 30)
    write(x=x, y=y)
    write("new.csv", x=z)
    kernel = f"brownian(x, order={order}, sd=1, origin=0, length=2)"
    summary = fit("--kernel", kernel, "--noise", 0.2, "--no-intercept", "--solver", solver)
    mean, posterior, evidence = condition(
        covariance(x, x, order) + 0.04 * np.eye(30),
        covariance(x, z, order),
        covariance(z, z, order),
        y,
    )
    assert summary["log_evidence"] == pytest.approx(evidence, rel=1e-9)
    assert_normal_prediction(predict("--covariance", "c.csv"), mean, np.diag(posterior), 0.04)
    assert_close(np.loadtxt("c.csv", delimiter=","), posterior, 1e-8)


def test_the_sides_of_the_origin_are_independent():
    found = output("kernel", "brownian(x, sd=2, origin=0, length=1)", "--grid", "x=-2:2:3")
    assert_close(matrix(found), np.diag([8.0, 0, 8]))


def test_the_sd_of_a_walk_is_estimated_and_its_forecast_widens_with_the_root(random):
    write(x=np.arange(3000), y=random.normal(0, 0.5, 3000).cumsum())
    summary = fit("--kernel", "brownian(x, length=1)")
    assert summary["solver"] == "statespace"
    assert summary["hyperparameters"][0]["value"] == pytest.approx(0.5, rel=0.06)
    write("new.csv", x=[3099, 3399])
    sds = predict()["sd"]
    assert sds[1] / sds[0] == pytest.approx(2, rel=0.01)


@pytest.mark.parametrize("solver", ["exact", "statespace"])
def test_only_a_wandering_slope_has_a_gradient(curve, solver):
    fit("--kernel", "brownian(a, order=2)", "--solver", solver)
    write("new.csv", a=[2 - 1e-4, 2, 2 + 1e-4])
    found = predict("--gradient")
    assert found["slope_a"][1] == pytest.approx((found["mean"][2] - found["mean"][0]) / 2e-4, 1e-5)
    fit("--kernel", "brownian(a)", "--solver", solver)
    refused("predict", "m.bf", "new.csv", "--gradient", says="brownian")


@pytest.mark.parametrize(
    ("kernel", "says"),
    [
        ("brownian(a, b)", "one column"),
        ("brownian(a, order=3)", "order"),
        ("brownian(a, length~2)", "only its sd"),
    ],
)
def test_what_it_does_not_take(curve, kernel, says):
    refused("fit", "data.csv", "--kernel", kernel, says=says)
