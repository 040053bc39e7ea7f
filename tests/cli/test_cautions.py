"""The warnings of `predict`: points that the rows say little of, and slopes that lack a part."""

import numpy as np
import pytest
from helpers import DATA, assert_close, fit, fit_linear, needs_data, predict, run, table, write

CASES = DATA.parent / "cases" / "models"


def warnings_of(*words):
    result = run("predict", "m.bf", *words)
    assert result.returncode == 0, result.stderr
    return result.stderr.splitlines()


@pytest.mark.parametrize("fitter", [fit, fit_linear])
def test_far_points_get_one_warning(curve, fitter):
    fitter()
    assert warnings_of(write("near.csv", a=[0, 2, 5], b=[2, 5, 0])) == []
    b = np.full(70_000 if fitter is fit_linear else 5, 2.0)  # more than one batch
    b[[1, 2, -1]] = 40, -1e100, 9
    (line,) = warnings_of(write("far.csv", a=np.ones_like(b), b=b))
    low, high = curve.x[:, 1].min(), curve.x[:, 1].max()
    assert "3 points are far outside the fitted rows, in 'b', " in line
    assert f"ran from {low:.10g} to {high:.10g};" in line
    assert warnings_of("far.csv", "--quiet") == []


def test_a_forecast_may_go_farther():
    days = "".join(f"2020-03-{day:02},{day % 7}\n" for day in range(1, 31))
    fit(data="-", stdin="date,y\n" + days)
    assert warnings_of("--at", "date=2020-06-01") == warnings_of("--ahead", 400) == []
    (line,) = warnings_of("--at", "date=2021-01-01")
    assert "ran from 2020-03-01 to 2020-03-30" in line


def test_a_point_must_also_be_near_as_the_kernel_reads_it():
    x = np.geomspace(1, 100, 12)
    write(x=x, y=np.log(x))
    fit("--kernel", "se(log(x))")
    assert warnings_of("--at", "x=0.5") == []
    assert "far outside" in warnings_of("--at", "x=0.001")[0]


@needs_data
def test_a_dilution_series():
    fit(data=CASES / "dilution.csv")
    inside = table("predict", "m.bf", "--at", "conc=9")
    assert (inside["lower"][0], inside["upper"][0]) == pytest.approx((1.57, 1.64), abs=0.01)
    assert warnings_of("--at", "conc=9") == []
    (line,) = warnings_of("--at", "conc=900")
    assert "extrapolation" in line


@needs_data
def test_the_centre_of_two_levels():
    fit(data=CASES / "two_levels.csv")
    assert warnings_of("--at", "a=1,b=-1,c=1,d=0.999") == []
    (line,) = warnings_of("--at", "a=0,b=0,c=0,d=0")
    assert "two levels cannot show curvature" in line


@pytest.mark.parametrize("solver", ["exact", "statespace"])
def test_a_slope_leaves_out_a_rough_part_that_was_chosen(random, solver):
    t, noise = np.arange(200.0), random.normal(size=200)
    write(t=t, y=t / 2 + np.convolve(noise, 0.85**t)[:200])
    line, rough, _ = fit("--solver", solver, "--hyper", "map")["components"]
    assert (line["kernel"][:6], rough["kernel"][:8]) == ("linear", "matern12")
    points = write("new.csv", t=[20.5, 150.25])
    found = predict("--gradient", "--components")
    from_center = found["t"] - t.mean()
    assert_close(found["slope_t"], found["component_1"] / from_center, 1e-6)
    assert_close(found["slope_t_sd"], found["component_1_sd"] / abs(from_center), 1e-6)
    assert warnings_of(points) == []
    (warning,) = warnings_of(points, "--gradient")
    assert "no derivative by 't', so slopes leave it out" in warning


@needs_data
def test_a_rough_member_gives_the_slope_to_the_others():
    assert fit(data=CASES / "noise_100x5.csv")["kernel"].startswith("matern12")
    found = predict("--gradient", points=CASES / "noise_100x5_new.csv")
    assert np.isfinite(found["slope_A"]).all()
    assert (found["slope_A_sd"] > 0).all()
