"""The pictures and the report of targets that are not normal."""

import re
from pathlib import Path

import numpy as np
import pytest
from families import each_family
from helpers import FILES, fit, output, table, write
from pictures import charts, picture, texts
from scipy import stats

GRID = "--grid", "x=0:6:61"
KINDS = "fit", "draws", "components", "effects", "covariance", "residuals", "calibration", "graph"


def write_outcomes(random, rows, name="data.csv"):
    x = random.uniform(0, 6, rows)
    y = 1.0 * (random.logistic(2 * np.sin(x)) > 0)
    write(name, x=x, y=y)
    return y


def report_text():
    output("report", "m.bf", "-o", "report.html")
    return Path("report.html").read_text(encoding="utf-8")


@each_family()
@pytest.mark.parametrize("model", [("--kernel", "se(x)"), ("--model", "linear", "--basis", "x")])
def test_every_kind_draws_every_family(family, model, random):
    x = random.uniform(0, 6, 60)
    write(x=x, **family.draw(random, 0.4 + np.sin(x)))
    fit(*model, "--target", "y", *family.flags)
    for kind in KINDS:
        assert texts(picture(kind, "m.bf", "--data", "data.csv"))


def test_the_fit_of_yes_or_no_is_the_probability(random):
    write_outcomes(random, 120)
    fit()
    (chart,) = charts("fit", "m.bf", *GRID)
    expected = table("predict", "m.bf", *GRID)
    chart.assert_drawn("y", chart.paths("line")[0][1], expected["mean"])
    outline = np.r_[expected["latent_upper"], expected["latent_lower"][::-1]]
    chart.assert_drawn("y", chart.paths("band")[0][1], outline)


def test_the_reliability_curve_pools_rows_by_their_prediction(random):
    write_outcomes(random, 200)
    y = write_outcomes(random, 3000, "new.csv")
    fit()
    chart = charts("calibration", "m.bf", "--data", "new.csv")[0]
    predicted = table("predict", "m.bf", "new.csv")["mean"]
    assert predicted.min() < 0.2 < 0.8 < predicted.max()
    bins = np.digitize(predicted, np.linspace(0, 1, 11))
    expected = [(predicted[bins == k].mean(), y[bins == k].mean()) for k in np.unique(bins)]
    np.testing.assert_allclose(np.transpose(chart.points()), expected, atol=0.005)


def test_quantile_residuals_of_low_counts_are_normal(random):
    x = random.uniform(0, 6, 600)
    write(x=x, y=random.poisson(np.exp(np.sin(x) - 1)))
    fit("--family", "poisson", "--kernel", "se")
    chart = charts("residuals", "m.bf")[1]
    assert "quantile residual (z)" in texts(chart.element)
    assert stats.kstest(chart.points()[1], "norm").pvalue > 0.05


def test_limits_are_marked_and_likely_ones_are_no_outliers(random):
    x = np.linspace(0, 6, 400)
    y = np.sin(x) + random.normal(size=400) / 4
    cells = [f"{a},{'<0' if b < 0 else b}" for a, b in zip(x, y, strict=True)]
    Path("data.csv").write_text("\n".join(["x,y", *cells, ""]))
    fit("--kernel", "se")
    assert "below this limit" in texts(picture("fit", "m.bf"))
    listed = re.findall(r"<td>&lt;0[.0]*</td><td>[^<]*</td><td>(\S+) to", report_text())
    assert all(float(lower) >= 0 for lower in listed)


def test_a_far_outlier_does_not_flatten_the_curve():
    fit(data=FILES / "outlier.csv")
    (chart,) = charts("fit", "m.bf")
    assert chart.range("y")[1] < 15
    assert any("outlier off the chart, at 100" in text for text in texts(chart.element))
    assert "line 32" in report_text()
