"""Each picture alone: its values against `predict` and closed forms, its axes, and bad input."""

import base64
import re
import struct
import zlib
from pathlib import Path

import numpy as np
import pytest
from helpers import (
    coefficients,
    condition,
    fit,
    fit_linear,
    matrix,
    output,
    refused,
    report,
    run,
    table,
    write,
)
from pictures import HOSTILE_NAMES, SVG, charts, picture, texts, with_class, write_hostile
from scipy import stats

KINDS = re.findall(
    r"\w+",
    "fit draws components effects map coefficients contours covariance residuals calibration graph",
)
GRID = "--grid", "x=-1:5:61"


@pytest.fixture
def wave(random):
    x = np.sort(random.uniform(0, 4, size=30))
    y = np.sin(2 * x) + x + 0.2 * random.normal(size=30)
    write(x=x, y=y)
    return x, y


@pytest.mark.parametrize(
    "words",
    [(), ("--model", "linear"), ("--solver", "statespace"), ("--neighbors", 9), ("--inducing", 9)],
)
def test_the_fit_is_what_predict_gives(wave, words):
    fit(*words)
    (chart,) = charts("fit", "m.bf", "--data", "data.csv", *GRID)
    expected = table("predict", "m.bf", *GRID)
    (x, mean), bands = chart.paths("line")[0], chart.paths("band")
    chart.assert_drawn("x", x, expected["x"])
    chart.assert_drawn("y", mean, expected["mean"])
    for level, (_, outline) in zip([0.95, 0.8, 0.5], bands, strict=True):
        expected = table("predict", "m.bf", *GRID, "--level", level)
        chart.assert_drawn("y", outline, np.r_[expected["upper"], expected["lower"][::-1]])
    chart.assert_drawn("x", chart.points()[0], wave[0])
    chart.assert_drawn("y", chart.points()[1], wave[1])


@pytest.mark.usefixtures("wave")
def test_the_sideways_density_is_the_predictive_one():
    degrees = fit_linear("--prior", "flat")["degrees_of_freedom"]
    (chart,) = charts("fit", "m.bf", "--at", "x=1")
    x, y = (values[:-3] for values in chart.paths("shape")[0])
    at = table("predict", "m.bf", "--at", "x=1")
    density = stats.t(degrees, at["mean"], at["sd"] * np.sqrt(1 - 2 / degrees)).pdf(y)
    np.testing.assert_allclose((x - 1) / (x.max() - 1), density / density.max(), atol=0.005)


@pytest.mark.usefixtures("wave")
def test_prior_draws_keep_their_shape_where_the_level_is_open():
    fit("--kernel", "se", "--hyper", "map")
    chart = charts("draws", "m.bf", *GRID)[0]
    expected = table("sample", "m.bf", *GRID, "--draws", 5, "--from-prior")
    level = table("predict", "m.bf", *GRID, "--from-prior")["mean"].mean()
    for k, (_, y) in enumerate(chart.paths("line")):
        chart.assert_drawn(
            "y", y, expected[f"draw_{k + 1}"] - expected[f"draw_{k + 1}"].mean() + level
        )


@pytest.mark.parametrize("solver", ["exact", "statespace"])
def test_the_parts_of_a_trend_are_drawn_as_their_sum(random, solver):
    x, new = np.sort(random.uniform(-2, 2, 50)), np.linspace(-2, 2, 61)
    y = 5 + x + x**2 / 9 + np.sin(9 * x) / 5 + random.normal(size=50) / 20
    write(x=x, y=y)
    slow = "linear(sd=0.1, center=0, length=1) + matern32(sd=2, length=5)"
    fast = "matern32(sd=0.2, length=0.1)"
    fit("--kernel", f"{slow} + {fast}", "--noise", 0.05, "--intercept-sd", 4, "--solver", solver)
    trend, _ = charts("components", "m.bf", "--grid", "x=-2:2:61")
    both = write("both.csv", x=np.r_[x, new])
    own, rest = matrix(output("kernel", slow, both)) + 16, matrix(output("kernel", fast, both))
    noisy = (own + rest)[:50, :50] + 0.05**2 * np.eye(50)
    mean, covariance, _ = condition(noisy, own[:50, 50:], own[50:, 50:], y)
    assert "1+2+4. The trend, with the mean level" in texts(trend.element)
    trend.assert_drawn("y", trend.paths("line")[0][1], mean)
    trend.assert_drawn("y", trend.paths("band")[0][1][:61], mean + 2 * np.diag(covariance) ** 0.5)


@pytest.mark.usefixtures("wave")
def test_draws_and_components_are_those_of_sample_and_predict():
    fit("--kernel", "se(length=0.3) + matern12(length=0.1)", "--hyper", "map", "--no-intercept")
    for chart, words in zip(charts("draws", "m.bf", *GRID), [["--from-prior"], []], strict=True):
        expected = table("sample", "m.bf", *GRID, "--draws", 5, *words)
        assert len(chart.paths("line")) == 5
        for k, (_, y) in enumerate(chart.paths("line")):
            chart.assert_drawn("y", y, expected[f"draw_{k + 1}"])
    expected = table("predict", "m.bf", *GRID, "--components")
    for k, chart in zip([1, 2], charts("components", "m.bf", *GRID), strict=True):
        mean, sd = expected[f"component_{k}"], expected[f"component_{k}_sd"]
        chart.assert_drawn("y", chart.paths("line")[0][1], mean)
        chart.assert_drawn("y", chart.paths("band")[0][1][:61], mean + 2 * sd)


@pytest.mark.usefixtures("curve")
def test_an_effect_holds_the_inputs_that_are_given():
    fit()
    words = "m.bf", "--grid", "a=1:3:21", "--at", "b=3.5"
    assert "held at b = 3.5." in " ".join(texts(picture("effects", *words, "--along", "a")))
    (chart,) = charts("effects", *words, "--along", "a")
    expected = table("predict", *words)
    chart.assert_drawn("y", chart.paths("line")[0][1], expected["mean"])
    chart.assert_drawn("y", chart.paths("band")[0][1][:21], expected["latent_upper"])


def test_an_effect_is_averaged_over_the_rows(curve):
    fit("--kernel", "se", "--hyper", "map")
    words = "m.bf", "--grid", "a=1:3:5", "--along", "a"
    assert "values in all 40 rows." in " ".join(texts(picture("effects", *words)))
    write("crossed.csv", a=np.repeat(np.linspace(1, 3, 5), 40), b=np.tile(curve.x[:, 1], 5))
    found = table("predict", "m.bf", "crossed.csv", "--covariance", "c.csv")
    averaging = np.kron(np.eye(5), np.full(40, 1 / 40))
    mean = averaging @ found["mean"]
    sd = np.sqrt(np.diag(averaging @ matrix(Path("c.csv").read_text()) @ averaging.T))
    (chart,) = charts("effects", *words)
    chart.assert_drawn("y", chart.paths("line")[0][1], mean)
    chart.assert_drawn("y", chart.paths("band")[0][1][:5], mean + stats.norm.ppf(0.975) * sd)


def test_the_band_of_an_effect_allows_for_a_sample_of_rows(random):
    a, b = random.uniform(-1, 1, (2, 2000))
    write(a=a, b=b, y=a * b + 3 * b + random.normal(size=2000) / 100)
    fit_linear("--basis", "a + b + a*b")
    words = "m.bf", "--data", "data.csv", "--grid", "a=-1:1:3", "--along", "a"
    assert "a sample of 50 rows" in " ".join(texts(picture("effects", *words)))
    (chart,) = charts("effects", *words)
    reach = chart.paths("band")[0][1][:3] - chart.paths("line")[0][1]
    np.testing.assert_allclose(reach, [1.96 * b.std() / 50**0.5 * k for k in (1, 0, 1)], atol=0.02)


def test_an_input_whose_log_is_taken_gets_a_log_axis():
    x = np.geomspace(0.1, 1000, 15)
    write(x=x, y=np.tanh(np.log(x) / 2))
    fit("--kernel", "se(log(x))")
    (chart,) = charts("fit", "m.bf")
    assert chart.area.get("data-x").endswith(" log")
    assert {"1", "10", "100"} <= set(chart.ticks("x"))
    assert np.ptp(np.diff(chart.points()[0])) < 0.25 * chart.pixel("x")  # read back as if linear
    assert np.diff(chart.paths("line")[0][0]).max() < 2 * chart.pixel("x")
    assert "log" not in charts("fit", "m.bf", "--grid", "x=1:9:9")[0].area.get("data-x")
    fit("--kernel", "se(x)")
    assert "log" not in charts("fit", "m.bf")[0].area.get("data-x")


def faded_cells(veil, size):
    """By rising y, and then rising x."""
    cells = np.zeros((size, size), bool)
    for left, top, length in np.array(re.findall(r"M(\d+) (\d+)h(\d+)", veil.get("d")), int):
        cells[size - 1 - top, left : left + length] = True
    return cells


def test_a_map_fades_where_there_are_no_rows():
    a, b = np.reshape(np.meshgrid(*[np.linspace(0, 1, 15)] * 2), (2, -1))
    words = "m.bf", "--grid", "a=0:1:21", "--grid", "b=0:1:21"
    write(a=a, b=b, y=a + b)
    fit("--kernel", "linear")
    assert not with_class(picture("map", *words), "veil")
    is_kept = (a < 0.51) | (b < 0.3)
    write(a=a[is_kept], b=b[is_kept], y=(a + b)[is_kept])
    fit("--kernel", "linear")
    assert "faded where no row lies near" in " ".join(texts(picture("map", *words)))
    mean, sd = charts("map", *words)
    assert not with_class(sd.element, "veil")
    faded = faded_cells(*with_class(mean.element, "veil"), 21)
    assert faded[9:, 13:].all()
    assert not faded[:7].any()
    assert not faded[:, :12].any()


def decode_shades(image):
    data = base64.b64decode(image.get("{http://www.w3.org/1999/xlink}href").split(",")[1])
    chunks, start = {}, 8
    while start < len(data):
        size, name = struct.unpack_from(">I4s", data, start)
        chunks[name] = data[start + 8 : start + 8 + size]
        assert struct.unpack_from(">I", data, start + 8 + size) == (
            zlib.crc32(name + chunks[name]),
        )
        start += size + 12
    width, height = struct.unpack_from(">II", chunks[b"IHDR"])
    pixels = np.frombuffer(zlib.decompress(chunks[b"IDAT"]), np.uint8)
    return pixels.reshape(height, width + 1)[::-1, 1:]


@pytest.mark.usefixtures("curve")
def test_a_map_shades_the_mean_and_its_sd():
    fit()
    words = "m.bf", "--grid", "b=0:4:30", "--grid", "a=0:5:50"
    expected = table("predict", *words)
    mean, sd = (expected[name].reshape(30, 50) for name in ("mean", "latent_sd"))
    shares = (mean - mean.min()) / np.ptp(mean), sd / sd.max()
    for image, share in zip(picture("map", *words).iter(f"{SVG}image"), shares, strict=True):
        np.testing.assert_allclose(decode_shades(image) + 0.5, 255 * share, atol=0.51)


def test_a_maps_colours_span_the_values_near_its_rows():
    a, b = np.reshape(np.meshgrid(*[np.linspace(0, 1, 15)] * 2), (2, -1))
    write(a=a, b=b, y=a)
    fit("--kernel", "linear")
    mean, _ = picture("map", "m.bf", "--grid", "a=0:5:60", "--grid", "b=0:1:30").iter(f"{SVG}image")
    shades = decode_shades(mean)
    assert shades[:, 11].min() > 200  # a is 0.93
    assert (shades[:, 20:] == shades.max()).all()


def test_contours_are_those_of_the_closed_forms(wave):
    fit_linear("--prior-sd", 0.5, "--noise", 2)
    design = np.c_[np.ones(30), wave[0]]
    precisions = [design.T @ design / 4, 4 * np.eye(2), design.T @ design / 4 + 4 * np.eye(2)]
    mle, mode = (np.linalg.solve(precisions[k], design.T @ wave[1] / 4) for k in (0, 2))
    centers = mle, np.zeros(2), mode
    for chart, center, precision in zip(
        charts("contours", "m.bf"), centers, precisions, strict=True
    ):
        for height, outline in zip([0.05, 0.2, 0.4, 0.6, 0.8], chart.paths("shape"), strict=True):
            offsets = np.transpose(outline) - center
            squares = np.sum(offsets @ precision * offsets, axis=1)
            np.testing.assert_allclose(np.exp(-squares / 2), height, atol=0.01)
        chart.assert_drawn("x", chart.paths("points")[1][0], mode[0])
        assert {"MLE", "MAP"} <= set(texts(chart.element))


def test_a_likelihood_with_a_ridge_has_no_mle():
    write(x=[2], y=[1])
    fit_linear("--prior-sd", 1, "--noise", 0.2)
    likelihood = charts("contours", "m.bf")[0]
    intercept, slope = likelihood.paths("shape")[0]
    near = np.abs(slope) < 20
    reach = 0.2 * np.sqrt(-2 * np.log(0.05))
    np.testing.assert_allclose(np.abs(intercept + 2 * slope - 1)[near], reach, rtol=0.05)
    assert near.any()
    assert "MLE" not in texts(likelihood.element)


@pytest.mark.usefixtures("curve")
def test_coefficients_are_the_summary_s():
    summary = fit_linear()
    (chart,) = charts("coefficients", "m.bf")
    chart.assert_drawn("x", chart.paths("points")[0][0][::-1], coefficients(summary))
    chart.assert_drawn("x", chart.paths("segments")[1][0][::-1], coefficients(summary, "lower"))


def test_residuals_are_from_rows_left_out(wave):
    fit_linear("--prior", "flat")
    agreement, _, along = charts("residuals", "m.bf", "--data", "data.csv")
    design, y = np.c_[np.ones(30), wave[0]], wave[1]
    means, scores = np.empty((2, 30))
    for i, row in enumerate(design):
        rest = np.delete(design, i, axis=0)
        weights, squares = np.linalg.lstsq(rest, np.delete(y, i))[:2]
        scale = np.sqrt(squares[0] / 27 * (1 + row @ np.linalg.solve(rest.T @ rest, row)))
        means[i] = row @ weights
        scores[i] = stats.norm.ppf(stats.t.cdf((y[i] - means[i]) / scale, 27))
    agreement.assert_drawn("x", agreement.points()[0], np.sort(means))
    along.assert_drawn("y", along.points()[1], scores)


@pytest.mark.usefixtures("wave")
@pytest.mark.parametrize("new_rows", [False, True])
def test_calibration_is_the_coverage_that_score_gives(random, new_rows):
    fit()
    x = random.uniform(0, 4, size=200)
    write("new.csv", x=x, y=np.sin(2 * x) + x + 0.4 * random.normal(size=200))
    chart = charts("calibration", "m.bf", *["--data", "new.csv"] * new_rows)[0]
    levels, found = chart.paths("line")[1]
    for index in 10, 20, 38:
        words = "new.csv" if new_rows else "--loo", "--level", index / 40
        chart.assert_drawn("x", levels[index], index / 40)
        chart.assert_drawn("y", found[index], report("score", "m.bf", *words)["coverage"])


@pytest.mark.usefixtures("wave")
def test_several_models_together_and_compared():
    for estimate in "mle", "map", "bayes":
        fit_linear("--basis", "poly(x, degree=6)", "--estimate", estimate, model=f"{estimate}.bf")
    models = "mle.bf", "map.bf", "bayes.bf"
    (chart,) = charts("fit", *models, *GRID)
    assert len(chart.paths("band")) == 1
    for model, (_, mean) in zip(models, chart.paths("line"), strict=True):
        chart.assert_drawn("y", mean, table("predict", model, *GRID)["mean"])
    fixed, random = (
        with_class(one.element, "random") for one in charts("graph", "mle.bf", "bayes.bf")
    )
    assert (len(fixed), [texts(node)[0] for node in random]) == (
        0,
        ["w", "\N{GREEK SMALL LETTER SIGMA}"],
    )

    fit()
    *rivals, bars = charts("compare", "bayes.bf", "m.bf")
    ends = re.findall(r"H([\d.]+)", with_class(bars.element, "segments")[0].get("d"))
    expected = sorted(one["probability"] for one in report("compare", "bayes.bf", "m.bf")["models"])
    bars.assert_drawn("x", bars.range("x")[0] + np.array(ends, float) * bars.pixel("x"), expected)
    assert len(rivals) == 4
    refused("plot", "compare", *models, says=["mle.bf has no evidence", "these do: fit"])


@pytest.mark.parametrize(
    ("center", "scale"), [(0, 1), (0.9998, 1e-4), (1.7e9, 60), (0, 1e-9), (0, 1e12)]
)
def test_ticks_are_round_distinct_and_in_place(wave, center, scale):
    write(x=center + scale * wave[0], y=center + scale * wave[1])
    fit_linear()
    for width in 300, 800:
        (chart,) = charts("fit", "m.bf", "--width", width)
        for axis in "xy":
            steps = np.diff(np.array(chart.ticks(axis), float))
            assert len(steps) >= 1
            np.testing.assert_allclose(steps, steps[0], rtol=1e-6)
            assert round(steps[0] / 10 ** np.floor(np.log10(steps[0]) + 1e-6), 4) in (1, 2, 5)
        mark = with_class(with_class(chart.element, "x-axis")[0], "axis")[0].get("d")
        pixels = float(mark[1:].split()[0]) - float(chart.area.get("x"))
        chart.assert_drawn(
            "x", chart.range("x")[0] + pixels * chart.pixel("x"), float(chart.ticks("x")[0])
        )


@pytest.mark.parametrize(
    ("step", "labels"),
    [
        (np.timedelta64(200, "D"), {"2022", "2024"}),
        (np.timedelta64(9, "D"), {"Apr", "Jul", "2020"}),
        (np.timedelta64(4, "h"), {"29 Feb", "1 Mar", "2020"}),
        (np.timedelta64(30, "s"), {"00:04", "28 Feb 2020"}),
    ],
)
def test_date_axes(step, labels):
    times = np.datetime64("2020-02-28T00:00:00") + step * np.arange(30)
    Path("data.csv").write_text("t,y\n" + "".join(f"{t},{i % 7}\n" for i, t in enumerate(times)))
    fit_linear()
    assert labels <= set(charts("fit", "m.bf")[0].ticks("x"))


def test_offsets_logs_and_known_noise(wave):
    x, y = wave
    write(x=x, o=x**2, s=np.full(30, 0.1), y=np.exp(2 * y + x**2))
    fit("--offset", "o", "--noise-column", "s", "--log-target")
    (chart,) = charts("fit", "m.bf")
    assert chart.area.get("data-y").endswith("log")
    low, high = chart.range("y")
    share = (chart.points()[1] - low) / (high - low)
    np.testing.assert_allclose(np.log(low) + share * np.log(high / low), 2 * y, atol=0.01)
    assert {"y / exp(o)", "data ± known sd"} <= set(texts(chart.element))


def drawn_kinds(*words):
    drawn = []
    for kind in KINDS:
        result = run("plot", kind, *words)
        if result.returncode == 0:
            assert with_class(picture(kind, *words), "chart")
            drawn.append(kind)
        else:
            assert f"'{kind}' does not apply" in result.stderr
            assert not result.stdout
    assert "<h1>" in output("report", *words)
    return drawn


@pytest.mark.parametrize(
    "words", [(), ("--model", "linear"), ("--model", "linear", "--prior", "flat")]
)
@pytest.mark.parametrize(
    "rows",
    ["1,2", "0,0", "1,2\n2,3", "1,5\n2,5\n3,5", "2,1\n2,4\n2,3", "1,2\n2,4\n3,6", "a,1\nb,2\na,3"],
)
def test_degenerate_data_still_draw(rows, words):
    Path("data.csv").write_text(f"x,y\n{rows}\n")
    if run("fit", "data.csv", "-o", "m.bf", *words).returncode != 0:
        assert "flat" in words
        return
    assert {"fit", "effects", "coefficients", "graph"} <= set(
        drawn_kinds("m.bf", "--data", "data.csv")
    )


@pytest.mark.parametrize("words", [(), ("--model", "linear")])
def test_hostile_names_stay_text(random, words):
    fit("--target", write_hostile(random), *words)
    shown = ""
    for kind in drawn_kinds("m.bf", "--data", "data.csv"):
        root = picture(kind, "m.bf", "--data", "data.csv")
        tags = {one.tag.removeprefix(SVG) for one in root.iter()}
        assert tags <= {"svg", "style", "rect", "g", "path", "text", "title", "image", "circle"}
        shown += "".join(texts(root))
    assert all(name in shown for name in HOSTILE_NAMES)


@pytest.mark.usefixtures("wave")
def test_a_picture_that_does_not_apply_lists_those_that_do():
    fit_linear()
    drawn = ", ".join(drawn_kinds("m.bf"))
    refused(
        "plot", "map", "m.bf", "-o", "p.svg", says=["two inputs", f"these do: {drawn}\n"], status=1
    )
    refused("plot", "residuals", "m.bf", says="--data", status=1)
    refused("plot", "compare", "m.bf", says="two or more models", status=1)
    assert not Path("p.svg").exists()


@pytest.mark.usefixtures("wave")
@pytest.mark.parametrize(
    ("words", "says"),
    [
        (("fitt", "m.bf"), ["did you mean 'fit'", "calibration"]),
        (("fit", "m.bf", "-o", "p.png"), "writes SVG"),
        (("fit", "m.bf", "-o", "m.bf"), "would replace"),
        (("fit", "m.bf", "--data", "data.csv", "-o", "data.csv"), "would replace"),
        (("fit", "m.bf", "--at", "z=1"), "has no 'z'"),
        (("fit", "m.bf", "--at", "x=a"), "needs a number"),
        (("fit", "m.bf", "--grid", "x=2:1:5"), "from low to high"),
        (("fit", "m.bf", "--grid", "x=-1:1:5"), ["cannot be drawn", "log"]),
        (("fit", "m.bf", "--width", "9"), "--width"),
        (("fit", "m.bf", "--along", "x"), "not for fit"),
        (("fit", "m.bf", "--data", "other.csv"), ["other.csv", "'y'"]),
        (("contours", "m.bf", "--along", "intercept"), "two coefficients"),
        (("draws", "m.bf", "--draws", "99"), "--draws"),
    ],
)
def test_wrong_requests(words, says):
    fit_linear("--basis", "log(x)")
    write("other.csv", x=[1, 2], z=[3, 4])
    assert not refused("plot", *words, says=says).stdout
