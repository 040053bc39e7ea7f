"""Kernels that measure distance on a sphere or along rotated axes, and their automatic choice."""

import numpy as np
import pytest
from helpers import (
    DATA,
    assert_close,
    assert_normal_prediction,
    assert_same_predictions,
    condition,
    fit,
    needs_data,
    predict,
    refused,
    report,
    write,
)

ROWS = 60
NOISE = 0.3
EARTH_RADIUS = 6371
SOLVERS = {
    "vecchia": (["--neighbors", 2 * ROWS], 1e-7),
    "sparse": (["--inducing", 2 * ROWS], 1e-6),
}


def squared_chords(a, b):
    """By the haversine formula, in km."""
    lon, lat = np.radians(a[:, None, :2] - b[None, :, :2]).transpose(2, 0, 1)
    cosines = np.outer(np.cos(np.radians(a[:, 1])), np.cos(np.radians(b[:, 1])))
    return (2 * EARTH_RADIUS) ** 2 * (np.sin(lat / 2) ** 2 + cosines * np.sin(lon / 2) ** 2)


def on_sphere(a, b):
    return squared_chords(a, b) / 4000**2


def on_sphere_with_height(a, b):
    return on_sphere(a, b) + np.subtract.outer(a[:, 2], b[:, 2]) ** 2 / 2**2


def tilted(a, b):
    u, v = ((a[:, None, :2] - b[None, :, :2]) / [90, 40]).transpose(2, 0, 1)
    return u**2 + v**2 - 2 * np.tanh(0.8) * u * v


def tilted_about_lat(a, b):
    u, v, w = ((a[:, None] - b[None]) / [90, 40, 2]).transpose(2, 0, 1)
    return u**2 + v**2 + w**2 - 2 * np.tanh(-0.6) * u * w


KERNELS = {
    "matern52(sphere(lon, lat), sd=1.3, length=4000)": on_sphere,
    "matern52(z, sphere(lon, lat), sd=1.3, length=[2, 4000])": on_sphere_with_height,
    "matern52(lon, lat, rotate=true, sd=1.3, length=[90, 40], tilt=0.8)": tilted,
    "matern52(lon, lat, z, sd=1.3, length=[90, 40, 2], tilt=[0, -0.6, 0])": tilted_about_lat,
}
each_kernel = pytest.mark.parametrize("kernel", KERNELS)


def matern52(squares):
    r = np.sqrt(5 * squares)
    return 1.3**2 * (1 + r + r**2 / 3) * np.exp(-r)


def places(random, count):
    latitudes = np.degrees(np.arcsin(random.uniform(-1, 1, count)))
    return np.column_stack([random.uniform(-180, 180, count), latitudes, random.normal(size=count)])


def weather(x, random, waves=3):
    lon, lat = np.radians(x[:, :2].T)
    field = np.sin(waves * np.cos(lat) * np.cos(lon)) + np.cos(waves * np.cos(lat) * np.sin(lon))
    return field + np.sin(waves * np.sin(lat)) + 0.1 * random.normal(size=len(x))


def write_places(path, x, **more):
    return write(path, lon=x[:, 0], lat=x[:, 1], z=x[:, 2], **more)


@pytest.fixture
def globe(random):
    x, points = places(random, ROWS), places(random, 9)
    y = weather(x, random)
    write_places("data.csv", x, y=y)
    write_places("new.csv", points)
    return x, y, points


def fit_fixed(kernel, *flags, **options):
    return fit("--kernel", kernel, "--noise", NOISE, "--no-intercept", *flags, **options)


@each_kernel
def test_posterior_and_evidence_are_the_closed_forms(globe, kernel):
    x, y, points = globe
    own, cross, prior = (
        matern52(KERNELS[kernel](a, b)) for a, b in [(x, x), (x, points), (points, points)]
    )
    mean, covariance, evidence = condition(own + NOISE**2 * np.eye(ROWS), cross, prior, y)
    assert fit_fixed(kernel)["log_evidence"] == pytest.approx(evidence, rel=1e-9)
    assert_normal_prediction(predict(), mean, np.diag(covariance), NOISE**2)


@each_kernel
def test_slopes_and_their_sds_match_differences(globe, kernel):
    x, y, points = globe
    fit_fixed(kernel)
    result = predict("--gradient")
    own = matern52(KERNELS[kernel](x, x)) + NOISE**2 * np.eye(ROWS)
    for name, step in zip(["lon", "lat"], 0.01 * np.eye(3), strict=False):
        ends = np.vstack([points + step, points - step])
        change = np.kron([1, -1], np.eye(len(points))) / 0.02
        cross, prior = (matern52(KERNELS[kernel](a, ends)) for a in (x, ends))
        mean, covariance, _ = condition(own, cross, prior, y)
        assert_close(result[f"slope_{name}"], change @ mean, 1e-5)
        assert_close(
            result[f"slope_{name}_sd"], np.sqrt(np.diag(change @ covariance @ change.T)), 1e-5
        )


@each_kernel
@pytest.mark.parametrize("solver", SOLVERS)
def test_solvers_at_full_strength_agree(globe, kernel, solver):
    flags, tolerance = SOLVERS[solver]
    fit_fixed(kernel, model="exact.bf")
    fit_fixed(kernel, *flags)
    assert_same_predictions(predict(), predict(model="exact.bf"), tolerance)


@each_kernel
def test_neighbours_are_the_nearest_by_the_kernel(globe, kernel):
    """With --neighbors 2, a point is predicted from its four nearest rows."""
    x, y, points = globe
    fit_fixed(kernel, "--neighbors", 2)
    means = []
    for squares in KERNELS[kernel](points, x):
        near = np.argsort(squares)[:4]
        own = matern52(KERNELS[kernel](x[near], x[near])) + NOISE**2 * np.eye(4)
        means.append(matern52(squares[near]) @ np.linalg.solve(own, y[near]))
    assert_close(predict()["mean"], means, 1e-7)


@pytest.mark.parametrize(
    "kernel",
    [
        "rq(sphere(lon, lat), z) + linear(z)",
        "matern32(lon, lat, rotate=true)",
        "se(rotate=true, isotropic=true)",
    ],
)
def test_the_printed_kernel_gives_the_same_model(globe, kernel):
    first = fit("--kernel", kernel, "--hyper", "map", model="first.bf")
    fit("--kernel", first["kernel"], "--noise", first["noise_sd"])
    assert_same_predictions(predict(), predict(model="first.bf"), 1e-7)


@pytest.mark.parametrize("flags", [[], ["--neighbors", 5], ["--inducing", 20]])
def test_a_place_has_one_prediction_whatever_its_longitude(globe, flags):
    fit("--kernel", "matern32(sphere(lon, lat))", *flags)
    write("new.csv", lon=[182, -178, 542, 10, -95], lat=[20, 20, 20, 90, 90])
    result = predict()
    for name in "mean", "sd":
        assert_close(result[name], result[name][[0, 0, 0, 3, 3]])


@pytest.mark.parametrize(
    ("kernel", "says"),
    [
        ("sphere(lon, lat)", "sphere is no kernel"),
        ("se(sphere(lon))", "sphere takes two columns"),
        ("se(sphere(lon, log(lat)))", "sphere takes two columns"),
        ("se(sphere(lon, lon))", "lon"),
        ("se(sphere(lat, lon))", "column 'lon': sphere(lon, lat) needs a latitude from -90 to 90"),
        ("se(sphere(lon, lat), sphere(z, lat))", "one sphere"),
        ("periodic(sphere(lon, lat))", "periodic takes no sphere"),
        ("se(sphere(lon, lat), length=[1, 2])", "length takes 1 value here"),
        ("se(sphere(lon, lat), rotate=true)", "cannot be rotated"),
        ("se(lon, rotate=true)", "two or three columns, not 1"),
        ("se(rotate=yes)", "expected rotate=true or rotate=false"),
        ("se(rotate=false, tilt=1)", "a tilt needs rotate=true"),
        ("se(tilt=[1, 2])", "tilt takes 3 values"),
        ("linear(rotate=true)", "rotate"),
    ],
)
def test_bad_use_is_refused(globe, kernel, says):
    refused("fit", "data.csv", "--kernel", kernel, says=says)


def test_a_latitude_beyond_a_pole_names_its_line(globe):
    fit_fixed(next(iter(KERNELS)))
    refused("predict", "m.bf", write("new.csv", lon=[0, 0], lat=[5, 91]), says=["line 3", "91"])


@pytest.mark.parametrize(
    ("names", "is_place"),
    [
        (("lon", "lat"), True),
        (("decimalLongitude", "Latitude (deg)"), True),
        (("colony", "plate"), False),
    ],
)
def test_auto_takes_the_sphere_for_columns_named_so(random, names, is_place):
    x = places(random, 120)
    write(**dict(zip(names, x.T, strict=False)), y=weather(x, random))
    assert ("sphere(" in fit()["kernel"]) == is_place
    if is_place:
        write("new.csv", **dict(zip(names, [[182, -178], [20, 20]], strict=True)))
        result = predict()
        assert_close(result["mean"][0], result["mean"][1])
        assert_close(result["sd"][0], result["sd"][1])


def test_only_an_automatic_fit_rotates_and_only_where_that_helps(random):
    a, b = random.uniform(0, 10, (2, 120))
    noise = 0.1 * random.normal(size=120)
    write(a=a, b=b, y=np.sin(a - b) + noise)
    assert "rotate=true" in fit()["kernel"]
    assert "rotate" not in fit("--solver", "exact")["kernel"]
    write(a=a, b=b, y=np.sin(a) * np.cos(b / 2) + noise)
    assert "rotate" not in fit()["kernel"]


@needs_data
def test_ridges_along_a_diagonal_are_predicted_with_no_options():
    folder = DATA.parent / "cases" / "models"
    fit(data=folder / "rotated.csv")
    assert report("score", "m.bf", folder / "rotated_new.csv")["rmse"] < 0.25
