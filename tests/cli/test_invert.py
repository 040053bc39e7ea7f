"""invert."""

from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from families import each_family
from helpers import assert_close, fit, fit_linear, predict, refused, run, table, write
from pictures import HOSTILE_NAMES, texts
from scipy import special, stats


def invert(*words):
    return table("invert", "m.bf", *words)


def warning(*words):
    result = run("invert", "m.bf", *words)
    assert result.returncode == 0, result.stderr
    return result.stderr


def classical(x, y, observed, replicates, level):
    """The roots of (observed - a - b x)^2 = t^2 s^2 (1/m + 1/n + (x - mean)^2 / Sxx)."""
    n, line = len(x), stats.linregress(x, y)
    variance = np.sum((y - line.intercept - line.slope * x) ** 2) / (n - 2)
    k = stats.t(n - 2).ppf(0.5 + level / 2) ** 2 * variance
    rise, squares = observed - y.mean(), np.sum((x - x.mean()) ** 2)
    terms = line.slope**2 - k / squares, -2 * line.slope * rise, rise**2 - k / replicates - k / n
    return x.mean() + rise / line.slope, *(x.mean() + np.sort(np.roots(terms)))


@pytest.mark.parametrize(("rows", "slope"), [(4, 2), (12, -2), (200, 1e-3)])
@pytest.mark.parametrize(("replicates", "level"), [(1, 0.95), (3, 0.9), (np.inf, 0.99)])
def test_a_flat_line_gives_the_classical_interval(random, rows, slope, replicates, level):
    x = np.linspace(0, 10, rows)
    y = slope * (3 + x + 0.2 * random.normal(size=rows))
    write(x=x, y=y)
    fit_linear("--prior", "flat")
    readings = slope * np.array([7.0, 3.05, 12.9, 20, -400])
    kind = ("--latent",) if np.isinf(replicates) else ("--replicates", replicates)
    found = invert("--observed", ",".join(map(str, readings)), "--level", level, *kind)
    expected = np.array([classical(x, y, one, replicates, level) for one in readings])
    for k, name in enumerate(["estimate", "lower", "upper"]):
        np.testing.assert_allclose(found[name], expected[:, k], rtol=1e-9, atol=1e-9)
    within = (expected[:, 0] >= 0) & (expected[:, 0] <= 10)
    assert found["in_range"] == ["true" if one else "false" for one in within]


@pytest.fixture
def standards(random):
    x = np.repeat([0.5, 1, 2, 4, 8, 16, 32, 64], 2)
    write(conc=x, y=2 * x / (10 + x) + 0.02 * random.normal(size=16))


@pytest.mark.usefixtures("standards")
@pytest.mark.parametrize("options", [(), ("--log-target",), ("--family", "student")])
def test_the_ends_are_where_the_prediction_interval_meets_the_reading(options):
    fit(*options)
    found = invert("--observed", 0.9)
    write("new.csv", conc=np.r_[found["lower"], found["upper"]])
    band = predict()
    assert_close([band["upper"][0], band["lower"][1]], [0.9, 0.9], 1e-7)
    assert found["lower"][0] < 90 / 11 < found["upper"][0]


@pytest.mark.usefixtures("standards")
def test_a_file_keeps_its_own_columns():
    fit()
    Path("r.csv").write_text("well;y\nA1;0,9\nA2;\nA3;<0,1\nA4;1,2\n")
    found = invert("r.csv")
    assert list(found) == ["well", "y", "observed", "estimate", "lower", "upper", "in_range"]
    assert_close(found["estimate"][[0, 3]], invert("--observed", "0.9,1.2")["estimate"])
    assert np.isnan(found["estimate"][1:3]).all()
    assert "2 of the readings got no result" in warning("--observed", "r.csv")


def test_other_inputs_come_from_at_or_from_the_file(random):
    x, t = random.uniform(0, 10, (2, 40))
    write(x=x, t=t, y=2 * x + t + 0.01 * random.normal(size=40))
    fit_linear()
    assert_close(invert("--observed", 12, "--at", "t=4")["estimate"], [4], 0.01)
    assert_close(invert("--observed", 12, "--solve", "t", "--at", "x=3")["estimate"], [6], 0.01)
    assert_close(invert(write("r.csv", y=[12, 12], t=[4, 2]))["estimate"], [4, 5], 0.01)
    refused("invert", "m.bf", "--observed", 12, says="--solve")
    refused("invert", "m.bf", "--observed", 12, "--solve", "x", says="the value of 't'")
    refused("invert", "m.bf", "--observed", 1, "--solve", "x", "--at", "x=1", says="--at holds")


def test_a_curve_that_turns(random):
    x = np.linspace(0, 10, 30)
    write(x=x, y=25 - (x - 5) ** 2 + 0.2 * random.normal(size=30))
    fit()
    both = invert("--observed", 16)
    assert np.isnan(both["estimate"][0])
    assert 1.8 < both["lower"][0] < 2
    assert 8 < both["upper"][0] < 8.2
    assert "reaches 16 more than once" in warning("--observed", 16)
    assert_close(invert("--observed", 16, "--bounds", "x=5:10")["estimate"], [8], 0.01)
    assert "never reaches 40" in warning("--observed", 40)
    assert np.isnan(invert("--observed", 40)["estimate"][0])


def test_a_flat_curve_gives_no_bounds(random):
    write(x=np.arange(12), y=random.normal(size=12))
    fit_linear("--prior", "flat")
    found = invert("--observed", 0)
    assert np.isnan([found["lower"], found["upper"]]).all()
    assert "unbounded" in warning("--observed", 0)


def test_an_ed50_has_fiellers_interval(random):
    dose = random.uniform(0, 10, 300)
    write(dose=dose, y=1 * (random.uniform(size=300) < special.expit(dose - 4)))
    summary = fit_linear("--family", "binomial")
    (a, b), v = [one["mean"] for one in summary["coefficients"]], np.array(summary["covariance"])
    k = stats.norm.ppf(0.975) ** 2
    ends = np.sort(np.roots([b**2 - k * v[1, 1], 2 * (a * b - k * v[0, 1]), a**2 - k * v[0, 0]]))
    found = invert("--observed", 0.5, "--latent")
    assert_close(np.r_[found["estimate"], found["lower"], found["upper"]], [-a / b, *ends], 1e-7)
    refused("invert", "m.bf", "--observed", 0.5, says="--latent")
    share = invert("--observed", 0.5, "--replicates", 50)
    assert share["lower"][0] < ends[0] - 0.2 < ends[1] + 0.2 < share["upper"][0] < 5.5


@each_family("poisson", "negbinomial", "trials", "gamma", "beta", "censored", "bounded")
def test_every_family_holds_the_input_of_its_typical_reading(random, family):
    x = random.uniform(-2, 2, 200)
    write(x=x, **family.draw(random, 0.5 + x))
    fit_linear(*family.flags, "--inputs", "x")
    size = 20 if family.sizes else 1
    held = ("--at", f"size={size}") if family.sizes else ()
    found = invert("--observed", np.round(size * family.inverse_link(0.7), size == 1), *held)
    assert found["estimate"][0] == pytest.approx(0.2, abs=0.25)
    assert found["lower"][0] < found["estimate"][0] < found["upper"][0]


def test_a_date_is_found_as_a_date():
    days = "".join(f"2020-03-{day:02},{day + 0.01 * (day % 3)}\n" for day in range(1, 31))
    fit_linear(data="-", stdin="date,y\n" + days)
    assert invert("--observed", 10.5)["estimate"][0].startswith("2020-03-10T1")


@pytest.mark.usefixtures("standards")
@pytest.mark.parametrize(
    ("words", "says"),
    [
        ((), "either"),
        (("--observed", "1;2"), "numbers separated by commas"),
        (("--observed", 1, "--replicates", 0), "at least 1"),
        (("--observed", 1, "--replicates", 2, "--latent"), "without noise"),
        (("--observed", 1, "--bounds", "conc=5:1"), "empty range"),
        (("--observed", 1, "--solve", "konc"), "did you mean 'conc'"),
    ],
)
def test_bad_requests(words, says):
    fit_linear()
    refused("invert", "m.bf", *words, says=says, status=2)


def test_the_picture_keeps_names_as_text():
    rows = "".join(f"{k}\t{2 * k + k % 2}\n" for k in range(12))
    fit(data="-", stdin=f"{HOSTILE_NAMES[0]}\ty\n{rows}")
    invert("--observed", "5,90", "--picture", "p.svg")
    assert HOSTILE_NAMES[0] in texts(ElementTree.parse("p.svg").getroot())


def test_a_dilution_series_with_a_blank_is_scanned_by_its_logs(random):
    dose = np.repeat([0, 0.1, 0.3, 1, 3, 10, 30, 100, 1000, 10000], 2)
    write(dose=dose, y=np.exp(-((np.log1p(dose) - 2) ** 2)) + 0.01 * random.normal(size=20))
    fit("--kernel", "se(log1p(dose))")
    found = invert("--observed", 0.5, "--bounds", "dose=0:6", "--picture", "p.svg")
    assert found["estimate"][0] == pytest.approx(np.expm1(2 - np.log(2) ** 0.5), rel=0.1)
    assert "more than once" in warning("--observed", 0.5)


@pytest.mark.usefixtures("standards")
def test_wide_bounds_change_nothing_within_them():
    fit()
    free, bounded = (invert("--observed", 1, *more) for more in ((), ("--bounds", "conc=0:1e4")))
    for name in "estimate", "lower", "upper":
        assert_close(bounded[name], free[name])
    assert invert("--observed", 1, "--bounds", "conc=0:10.01")["upper"] == [10.01]
    refused("invert", "m.bf", "--observed", 1, "--observed", 2, says="only once")
    refused("invert", "m.bf", write("r.csv", conc=[1, 2]), says="'y' or 'observed'")


@pytest.mark.parametrize("sign", [1, -1])
def test_a_band_that_swells_between_distant_rows_cannot_undo_the_direction(sign):
    x = np.repeat([0, 1, 2, 3, 4, 8, 16], 2)
    write(x=x, y=sign * (np.log1p(x) + np.tile([-0.01, 0.01], 7)))
    options = "--kernel", "matern32(x, sd=2, length=5)", "--noise", 0.01
    reading = "m.bf", "--observed", sign * np.log1p(3.5)
    fit(*options)
    assert table("invert", *reading)["upper"][0] > 8
    fit(*options, "--increasing" if sign > 0 else "--decreasing", "x")
    found = table("invert", *reading)
    assert 3 < found["lower"][0] < 3.5 < found["upper"][0] < 4
