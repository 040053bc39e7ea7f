"""What a summary claims, and what it holds back."""

import re

import numpy as np
import pytest
from helpers import DATA, ROOT, fit, needs_data, output, report, warned, write
from scipy import stats

CASES = DATA.parent / "cases" / "models"


def kernel_parts(summary):
    return [one for one in summary["components"] if one["role"] == "kernel"]


def line_of(text, label):
    return re.search(rf"^{re.escape(label)} +(.*)", text, re.MULTILINE)[1]


@pytest.fixture
def plane(random):
    """data.csv has a straight effect of a and of b, and none of c."""
    x = random.uniform(size=(80, 3))
    y = 2 * x[:, 0] - 5 * x[:, 1] + random.normal(size=80) / 4
    write(a=x[:, 0], b=x[:, 1], c=x[:, 2], y=y)
    return x, y


def test_it_leads_with_the_held_out_error(plane):
    held_out, text = fit()["held_out"], output("show", "m.bf")
    assert text.splitlines()[2].startswith("Held out")
    own, plain = map(float, re.findall(r"\d+\.\d+", line_of(text, "Held out")))
    assert own == pytest.approx(report("score", "m.bf", "--loo")["rmse"], rel=0.005)
    assert plain == pytest.approx(plane[1].std(), rel=0.005)
    share, words = line_of(text, "R squared").split(" ", 1)
    assert float(share) == pytest.approx(held_out["r_squared"], abs=5e-4)
    assert words == "on held-out rows"


@pytest.mark.parametrize("level", [0.95, 0.8])
def test_slopes_have_the_intervals_of_least_squares(plane, level):
    design = np.c_[np.ones(80), plane[0]]
    weights, (squares,), *_ = np.linalg.lstsq(design, plane[1])
    errors = np.sqrt(squares / 76 * np.diag(np.linalg.inv(design.T @ design)))
    summary = fit("--level", level)
    (trend,) = kernel_parts(summary)
    assert (trend["description"], trend["inputs"]) == ("a straight trend in a and b", ["a", "b"])
    assert (summary["irrelevant_inputs"], summary["noise_doubt"]) == (["c"], None)
    assert [one["name"] for one in trend["slopes"]] == ["b", "a"]
    for slope, k in zip(trend["slopes"], (2, 1), strict=True):
        reach = stats.t(76).ppf(0.5 + level / 2) * errors[k]
        assert slope["mean"] == pytest.approx(weights[k], abs=errors[k] / 5)
        assert slope["upper"] - slope["lower"] == pytest.approx(2 * reach, rel=0.05)
        assert f"per unit of {slope['name']} ({level:.0%} interval: " in slope["description"]
        assert slope["description"] in output("show", "m.bf", "--level", level)


def test_a_slope_by_a_log_is_worded_for_a_doubling(random):
    x = np.exp(random.normal(size=40))
    write(x=x, y=3 * np.log2(x) + random.normal(size=40) / 100)
    summary = fit("--kernel", "linear(log(x))")
    (slope,) = summary["components"][0]["slopes"]
    assert (slope["name"], summary["logged_inputs"]) == ("log(x)", ["x"])
    assert slope["mean"] == pytest.approx(3 / np.log(2), rel=0.002)
    words = re.search(r"rises by (\S+) per doubling of x \(95%", output("show", "m.bf"))
    assert float(words[1]) == pytest.approx(3, rel=0.002)


def test_noise_is_seldom_claimed_and_a_faint_line_mostly_is(random):
    claims = finds = 0
    for _ in range(15):
        x, noise = random.uniform(size=(3, 40)), random.normal(size=40)
        write(a=x[0], b=x[1], c=x[2], y=noise)
        claims += fit()["irrelevant_inputs"] != ["a", "b", "c"]
        write(a=x[0], b=x[1], c=x[2], y=noise + 4 * x[0] / (x[0].std() * np.sqrt(40)))
        finds += "a" not in fit()["irrelevant_inputs"]
    # At the rates of 5% and 80% that bench/noise.py measures, chance seldom does worse.
    assert claims <= 2
    assert finds >= 9


@needs_data
@pytest.mark.parametrize("name", ["noise_30x5", "noise_factorial", "noise_100x5"])
def test_pure_noise_has_no_effects(name):
    summary = fit(data=CASES / f"{name}.csv")
    text = output("show", "m.bf")
    assert summary["irrelevant_inputs"] == summary["inputs"]
    assert {one["kind"] for one in kernel_parts(summary)} == {"negligible"}
    assert "Effects" not in text
    assert float(line_of(text, "R squared").split()[0]) < 0.15
    assert 0.7 < summary["noise_sd"] < 1.3 or "told apart" in line_of(text, "Unclear")


def test_a_part_shorter_than_the_gaps_is_not_told_from_noise(random):
    x, y = np.arange(40.0), random.normal(size=40)
    kernel = "--kernel", "se(x, sd=1, length=0.2)"
    write(x=x, y=y)
    summary = fit(*kernel)
    assert summary["noise_doubt"].startswith("signal and noise cannot be told apart")
    assert "so short that it may be noise" in summary["components"][0]["description"]
    page = output("report", "m.bf")
    assert "In these rows, signal and noise" in page
    assert "The noise has an sd" not in page
    write(x=np.r_[x, x], y=np.r_[y, y] + random.normal(size=80) / 10)
    assert fit(*kernel)["noise_doubt"] is None


@needs_data
def test_each_part_names_the_inputs_that_it_uses():
    parts = kernel_parts(fit(data=CASES / "additive.csv"))
    curves = {tuple(one["inputs"]): one for one in parts if one["kind"] == "variation"}
    assert set(curves) == {("a",), ("b", "c")}
    assert "with a, over" in curves["a",]["description"]
    assert "with b and c, over" in curves["b", "c"]["description"]


def test_no_part_claims_an_input_that_is_called_irrelevant():
    summary = fit("--target", "rent", data=ROOT / "examples/flats.csv")
    claimed = [one["inputs"] for one in kernel_parts(summary) if one["kind"] != "negligible"]
    assert "floor" in summary["irrelevant_inputs"]
    assert ["age"] in claimed
    assert ["floor"] not in claimed


def test_negligible_parts_share_a_line(plane):
    summary = fit("--kernel", "linear(a, b) + se(c) + se(a)")
    assert [one["kind"] for one in kernel_parts(summary)] == ["trend", "negligible", "negligible"]
    assert "Parts 2, 3 do not stand out from the noise." in output("show", "m.bf")


def test_only_a_design_of_two_levels_is_warned_of(random):
    a, b = np.tile([0, 0, 1, 1], 4), np.tile([0, 1], 8)
    y = a + 2 * b + random.normal(size=16) / 10
    write(a=10 * a, b=2 * b - 1, y=y)
    assert warned(fit(), "a, b have only two levels", "curvature")
    write(a=a, b=b, y=y)
    assert not warned(fit(), "two levels")


def test_a_broad_basis_is_described_by_its_inputs(random):
    age, dose, idle = random.uniform(20, 80, 2200), *np.exp(random.normal(size=(2, 2200)))
    site = random.integers(0, 4, 2200)
    y = np.sin(age / 6) + 0.5 * np.log2(dose) + site % 2 + random.normal(size=2200) / 3
    write(age=age, dose=dose, idle=idle, site=site, y=y)
    summary = fit("--type", "site=category")
    (broad,) = [one for one in summary["components"] if one["role"] == "basis"]
    count = len(summary["coefficients"])
    shapes = "curved in age; straight in log(dose); with levels of site"
    assert broad["description"] == f"a broad trend of {count} terms: {shapes}"
    assert (broad["inputs"], summary["irrelevant_inputs"]) == (["age", "dose", "site"], ["idle"])
    (slope,) = broad["slopes"]
    assert slope["lower"] < 0.5 / np.log(2) < slope["upper"]
    assert any(one["name"].startswith("rbf(") for one in summary["coefficients"])
    for text in output("show", "m.bf"), output("report", "m.bf"):
        assert slope["description"] in text
        assert "rbf(" not in text


def test_a_basis_that_the_user_wrote_keeps_its_table(plane):
    fit("--kernel", "se", "--basis", "rbf(a, centers=40)")
    assert output("show", "m.bf").count("\nrbf(") == 40
