"""Fits that are held monotone."""

from pathlib import Path

import numpy as np
import pytest
from helpers import (
    assert_close,
    coefficients,
    condition,
    fit,
    matrix,
    output,
    predict,
    refused,
    report,
    table,
    warned,
    write,
)
from scipy.optimize import nnls

UP = "--increasing", "x"
LINEAR = "--model", "linear"
NOISE, LENGTH = 0.15, 0.15
FIXED = "--kernel", f"se(x, sd=1, length={LENGTH})", "--noise", NOISE, "--no-intercept"
AGAINST = "the rows go against"
ROUNDING = 1e-11

SHAPES = {
    "step": lambda x: 1.0 * (x > 0.5),
    "plateau": lambda x: np.maximum(0, 2.5 * (x - 0.6)),
    "sigmoid": lambda x: 1 / (1 + np.exp(-20 * (x - 0.5))),
    "saturating": lambda x: 1 - np.exp(-8 * x),
    "flat": np.zeros_like,
}


def rows_of(random, shape="sigmoid", count=30):
    """Writes data.csv, and in new.csv a fine grid over its range."""
    x = np.sort(random.uniform(size=count))
    y = SHAPES[shape](x) + NOISE * random.normal(size=count)
    write(x=x, y=y)
    return x, y, grid_over(x)


def grid_over(x, count=1500):
    grid = np.linspace(x.min(), x.max(), count)
    write("new.csv", x=grid)
    return grid


def deepest_fall(values):
    """Along the last axis."""
    return np.max(np.maximum.accumulate(values, axis=-1) - values)


def assert_holds(*options, lines=1, sign=1):
    """The mean at new.csv falls without the option, and nowhere with it."""
    fit(*options, model="free.bf")
    summary = fit("--increasing" if sign > 0 else "--decreasing", "x", *options)
    assert deepest_fall(sign * predict(model="free.bf")["mean"].reshape(lines, -1)) > 1e-5
    assert deepest_fall(sign * predict()["mean"].reshape(lines, -1)) < ROUNDING
    return summary


def se(a, b):
    return np.exp(-0.5 * ((a[:, None] - b) / LENGTH) ** 2)


def projected(mean, covariance):
    """The rising sequence that is nearest to the mean, as the covariance measures distance."""
    rises = np.diff(np.eye(len(mean)), axis=0)
    root = np.linalg.cholesky(rises @ covariance @ rises.T + 1e-11 * np.eye(len(rises)))
    lifts = nnls(root.T, -np.linalg.solve(root, rises @ mean), maxiter=10_000)[0]
    return mean + covariance @ rises.T @ lifts


def fixed_posterior(x, y, points):
    covariance = se(x, x) + NOISE**2 * np.eye(len(x))
    return condition(covariance, se(x, points), se(points, points), y)[:2]


@pytest.mark.parametrize("shape", SHAPES)
def test_the_mean_never_falls(random, shape):
    rows_of(random, shape)
    assert not warned(assert_holds(), "--increasing")


@pytest.mark.parametrize(
    "options",
    [
        ("--kernel", "matern12"),
        ("--kernel", "brownian(x)"),
        ("--kernel", "periodic(period=0.4)"),
        ("--solver", "sparse"),
        ("--noise", "varying"),
        (*LINEAR, "--basis", "poly(x, degree=7)", "--prior", "flat"),
    ],
)
def test_manual_fits_are_held(random, options):
    rows_of(random, "step", 60)
    assert_holds(*options)


def test_decreasing_mirrors_increasing(random):
    x, y, _ = rows_of(random)
    fit(*UP, *FIXED, model="up.bf")
    write(x=x, y=-y)
    assert_holds(*FIXED, sign=-1)
    assert_close(predict()["mean"], -predict(model="up.bf")["mean"])


def test_the_mean_is_the_nearest_monotone_one_and_the_covariance_stays(random):
    x, y, _ = rows_of(random)
    mean, covariance = fixed_posterior(x, y, grid_over(x, 150))
    expected = projected(mean, covariance)
    fit(*UP, *FIXED)
    result = predict("--covariance", "covariance.csv")
    assert np.abs(expected - mean).max() > 0.05
    assert np.abs(result["mean"] - expected).max() < 0.005  # the margin of each step
    assert_close(matrix(Path("covariance.csv").read_text()), covariance, 1e-7)


def test_a_linear_model_gets_least_squares_under_the_bound(random):
    x, z = random.uniform(size=(2, 40))
    z += x
    y = 2 * z - 0.5 * x + 0.3 * random.normal(size=40)
    write(x=x, z=z, y=y)
    summary = fit(*UP, *LINEAR, "--prior", "flat")
    intercept, slope = np.polynomial.polynomial.polyfit(z, y, 1)
    errors = (coefficients(summary) - [intercept, 0, slope]) / coefficients(summary, "sd")
    assert np.abs(errors).max() < 0.011  # the margin is a hundredth of an sd
    assert coefficients(summary)[1] >= 0


def test_a_fit_that_rises_already_is_unchanged(random):
    x = random.uniform(size=30)
    write(x=x, y=3 * x + 0.1 * random.normal(size=30))
    grid_over(x, 20)
    fit(*LINEAR, model="free.bf")
    fit(*UP, *LINEAR)
    assert output("predict", "m.bf", "new.csv") == output("predict", "free.bf", "new.csv")


@pytest.mark.parametrize(
    ("options", "draw"),
    [
        (("--log-target",), lambda random, f: np.exp(2 * f + 0.5 * random.normal(size=len(f)))),
        (("--warp", 0.3), lambda random, f: np.exp(2 * f + 0.5 * random.normal(size=len(f)))),
        (("--family", "poisson"), lambda random, f: random.poisson(0.5 + 9 * f)),
        (("--family", "negbinomial"), lambda random, f: random.negative_binomial(9, 0.9 - f / 2)),
        (("--family", "binomial"), lambda random, f: random.binomial(1, 0.1 + 0.8 * f)),
        (("--family", "gamma"), lambda random, f: random.gamma(8, 1 + 5 * f)),
        (("--family", "beta"), lambda random, f: random.beta(2 + 12 * f, 6)),
        (("--family", "student"), lambda random, f: f + 0.1 * random.standard_t(3, len(f))),
        (("--floor", 0), lambda random, f: np.maximum(0, f + 0.2 * random.normal(size=len(f)))),
    ],
)
def test_the_mean_of_an_observation_never_falls_under_a_warp_or_a_family(random, options, draw):
    x = random.uniform(size=80)
    write(x=x, y=draw(random, SHAPES["step"](x)))
    grid_over(x, 500)
    assert_holds(*options, "--hyper", "map")


def test_a_warped_average_of_hyperparameters_is_held(random):
    x, y, _ = rows_of(random, "step")
    write(x=x, y=np.exp(3 * y))
    assert_holds("--log-target")


def write_lines(x, **settings):
    grid = np.linspace(x.min(), x.max(), 120)
    lines = len(next(iter(settings.values())))
    others = {name: np.repeat(values, len(grid)) for name, values in settings.items()}
    write("new.csv", x=np.tile(grid, lines), **others)
    return lines


def test_every_level_of_a_category_is_held(random):
    x, kind = random.uniform(size=90), np.repeat(list("abc"), 30)
    y = SHAPES["step"](x) * (kind != "a") + (kind == "b") + NOISE * random.normal(size=90)
    write(x=x, kind=kind, y=y)
    assert_holds(lines=write_lines(x, kind=list("abc")))


def test_lines_through_other_numbers_are_held(random):
    x, a, b = random.uniform(size=(3, 100))
    write(x=x, a=a, b=b, y=SHAPES["sigmoid"](x) * a + np.sin(5 * b) + 0.1 * random.normal(size=100))
    others = {name: random.uniform(v.min(), v.max(), 60) for name, v in (("a", a), ("b", b))}
    assert_holds(lines=write_lines(x, **others))


def test_two_inputs_are_held_at_once_in_the_mean_and_the_draws(random):
    x, z = random.uniform(size=(2, 80))
    write(
        x=x, z=z, y=SHAPES["sigmoid"](x) * SHAPES["sigmoid"](1 - z) + 0.1 * random.normal(size=80)
    )
    axes = np.meshgrid(*(np.linspace(v.min(), v.max(), 20) for v in (x, z)), indexing="ij")
    write("new.csv", x=axes[0].ravel(), z=axes[1].ravel())
    summary = fit(*UP, "--decreasing", "z")
    assert (summary["increasing"], summary["decreasing"]) == (["x"], ["z"])
    assert "held increasing in x, decreasing in z" in output("show", "m.bf")
    for values in predict()["mean"], table("sample", "m.bf", "new.csv")["draw_1"]:
        surface = values.reshape(20, 20)
        assert max(deepest_fall(surface.T), deepest_fall(-surface)) < ROUNDING


@pytest.mark.parametrize("options", [(), LINEAR])
def test_each_group_and_any_new_one_is_held(random, options):
    x, group = random.uniform(size=96), np.repeat(np.arange(8), 12)
    slopes = np.linspace(-0.6, 0.4, 8)
    write(
        x=x,
        g=group,
        y=slopes[group] * x + random.normal(size=8)[group] + random.normal(size=96) / 9,
    )
    lines = write_lines(x, g=np.arange(10))
    assert_holds("--group", "g", "--group-basis", "x", *options, lines=lines)


def test_each_level_of_by_is_held(random):
    x, site = np.tile(random.uniform(size=30), 2), np.repeat(["a", "b"], 30)
    write(x=x, site=site, y=SHAPES["step"](x) + NOISE * random.normal(size=60))
    summary = assert_holds("--by", "site", lines=write_lines(x, site=["a", "b"]))
    assert summary["increasing"] == summary["by"]["b"]["increasing"] == ["x"]
    assert "held increasing in x" in output("show", "m.bf")


@pytest.mark.parametrize("options", [(), ("--refit",)])
@pytest.mark.parametrize("model", [(), (*LINEAR, "--basis", "poly(x, degree=6)")])
def test_an_update_is_held_over_the_wider_range(random, model, options):
    x, _, _ = rows_of(random, "saturating")
    fit(*UP, *model, model="old.bf")
    more = random.uniform(1, 1.5, 20)
    write("more.csv", x=more, y=0.9 + NOISE * random.normal(size=20))
    assert report("update", "old.bf", "more.csv", "-o", "m.bf", *options)["increasing"] == ["x"]
    grid_over(np.concatenate([x, more]))
    assert deepest_fall(predict()["mean"]) < ROUNDING


def test_a_large_table_takes_a_solver_that_can_be_held(random):
    rows_of(random, "plateau", 4500)
    assert fit(*UP, "--kernel", "matern52")["solver"] == "sparse"
    assert deepest_fall(predict()["mean"]) < ROUNDING


def test_a_sharp_step_among_many_rows_is_held(random):
    x = random.uniform(size=500)
    write(x=x, y=SHAPES["step"](x) + 0.03 * random.normal(size=500))
    grid = grid_over(x, 4000)
    assert not warned(fit(*UP, "--family", "normal"), "--increasing")
    mean = predict()["mean"]
    assert deepest_fall(mean) < ROUNDING
    assert np.median(np.abs(mean - SHAPES["step"](grid))) < 0.03


@pytest.mark.parametrize("kernel", ["auto", "linear + se", "periodic(period=0.4)"])
def test_components_sum_to_the_mean_and_the_gradient_is_its_slope(random, kernel):
    _, _, grid = rows_of(random, "plateau", 60)
    fit(*UP, "--kernel", kernel)
    result = predict("--components", "--gradient")
    parts = [v for name, v in result.items() if name.startswith("component") and "sd" not in name]
    assert_close(sum(parts), result["mean"])
    step = 1e-4
    above, below = (predict(points=write("near.csv", x=grid + h))["mean"] for h in (step, -step))
    assert_close(result["slope_x"], (above - below) / (2 * step), 1e-3)


def test_every_draw_rises_within_the_range_and_keeps_its_offset(random):
    x, y, _ = rows_of(random)
    write(x=x, known=np.sin(9 * x), y=y + np.sin(9 * x))
    grid = random.permutation(np.linspace(x.min(), x.max(), 60))
    write("new.csv", x=grid, known=np.sin(9 * grid))
    fit(*UP, "--offset", "known")
    result = table("sample", "m.bf", "new.csv", "--draws", 200)
    draws = np.array([result[f"draw_{k + 1}"] for k in range(200)])
    assert deepest_fall((draws - np.sin(9 * grid))[:, np.argsort(grid)]) < ROUNDING
    expected = predict()
    assert np.abs((draws.mean(axis=0) - expected["mean"]) / expected["latent_sd"]).max() < 1


def test_leaving_rows_out_is_near_to_fitting_without_them(random):
    x, y, _ = rows_of(random, "step")
    grid = np.union1d(x, np.linspace(x.min(), x.max(), 60))
    errors = []
    for i, place in enumerate(np.searchsorted(grid, x)):
        mean, covariance = fixed_posterior(np.delete(x, i), np.delete(y, i), grid)
        errors.append(y[i] - np.array([mean[place], projected(mean, covariance)[place]]))
    free, held = np.sqrt(np.mean(np.square(errors), axis=0))
    fit(*UP, *FIXED)
    assert abs(report("score", "m.bf", "--loo")["rmse"] - held) < abs(free - held) / 2


def test_a_linear_model_leaves_rows_out_under_its_bound(random):
    x = random.uniform(size=40)
    y = -x + 0.1 * random.normal(size=40)
    write(x=x, y=y)
    fit(*UP, *LINEAR, "--prior", "flat")
    of_the_plain_mean = np.std(y) * 40 / 39
    assert_close(report("score", "m.bf", "data.csv", "--loo")["rmse"], of_the_plain_mean, 1e-3)


def test_the_summary_scores_the_held_fit_and_the_report_names_it(random):
    rows_of(random, "step")
    summary = fit(*UP)
    assert_close(summary["held_out"]["rmse"], report("score", "m.bf", "--loo")["rmse"], 1e-6)
    output("report", "m.bf", "-o", "report.html")
    assert "held increasing in x" in Path("report.html").read_text()
    assert fit()["increasing"] == []


@pytest.mark.parametrize(
    ("curve", "options"),
    [(np.negative, ()), (np.negative, LINEAR), (lambda x: np.sin(12 * x), ())],
)
def test_rows_that_go_against_the_shape_are_warned_of(random, curve, options):
    x = random.uniform(size=60)
    write(x=x, y=curve(x) + 0.1 * random.normal(size=60))
    grid_over(x)
    assert warned(assert_holds(*options), AGAINST, "--increasing x", "falls between x = ")


def test_a_fit_that_must_pass_through_falling_rows_says_that_it_is_not_held(random):
    x = random.uniform(size=30)
    write(x=x, y=np.sin(9 * x))
    assert warned(fit(*UP, "--noise", 0), "--increasing x could not be held")


def test_noise_is_not_warned_of(random):
    for _ in range(4):
        rows_of(random, "flat")
        assert not warned(fit(*UP), AGAINST)


@pytest.mark.parametrize(
    ("options", "says"),
    [
        (("--increasing", "dos"), ["'dos'", "did you mean 'dose'"]),
        (("--increasing", "y"), "names the target"),
        (("--decreasing", "kind"), "have no order"),
        (("--increasing", "dose", "--decreasing", "dose"), "in both"),
        (("--increasing", "dose", "--inputs", "kind"), "not one of the model's inputs"),
        (("--increasing", "dose", "--solver", "vecchia"), "exact or sparse"),
        (("--increasing", "dose", "--solver", "statespace"), "exact or sparse"),
        (("--increasing", "dose", *LINEAR, "--estimate", "mle"), "--prior flat"),
    ],
)
def test_what_cannot_be_held_is_refused(random, options, says):
    write(dose=random.uniform(size=12), kind=list("ab") * 6, y=random.normal(size=12))
    refused("fit", "data.csv", *options, says=says)


def test_comparing_says_that_the_evidence_ignores_the_shape(random):
    rows_of(random)
    fit(*LINEAR, model="free.bf")
    fit(*UP, *LINEAR)
    assert warned(report("compare", "free.bf", "m.bf"), "m.bf", "does not test the shape")


def test_merging_is_refused(random):
    rows_of(random)
    fit(*UP, *LINEAR)
    refused("merge", "m.bf", "m.bf", "-o", "both.bf", says=["--increasing", "use update"])
    refused("fit", "data.csv", "--like", "m.bf", says=["--increasing", "use update"])
