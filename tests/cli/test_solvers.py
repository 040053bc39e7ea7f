"""The contract of the solvers: at full strength, each gives what the exact one gives."""

import numpy as np
import pytest
from helpers import (
    assert_close,
    coefficients,
    fit,
    matrix,
    output,
    predict,
    refused,
    report,
    run,
    table,
    write,
)

ROWS = 90

# Each at full strength, with how closely it must agree.
SOLVERS = {
    "statespace": (["--solver", "statespace"], 1e-8),
    "vecchia": (["--neighbors", 2 * ROWS], 1e-7),
    "sparse": (["--inducing", 2 * ROWS], 1e-6),
}

MATERN = "matern32(t, sd=1.3, length=0.9)"
CASES = {
    "rough": ["--kernel", "matern12(t, sd=1.3, length=2)"],
    "smooth": ["--kernel", "matern52(t, sd=1.3, length=0.7)"],
    "sum": [
        "--kernel",
        f"{MATERN} + matern52(t, sd=2, length=5) + linear(z, sd=0.7, center=0.2, length=1)",
    ],
    "product": ["--kernel", f"{MATERN} * matern52(t, length=3) * cosine(t, period=2.1)"],
    "levels": ["--kernel", f"{MATERN} * category(g, correlation=0.6)", "--basis", "g + z"],
    "trend": ["--kernel", MATERN, "--basis", "poly(t, degree=2) + z", "--offset", "o"],
    "flat": ["--kernel", MATERN, "--basis", "z", "--prior", "flat"],
    "no trend": ["--kernel", MATERN, "--no-intercept"],
    "weights": ["--kernel", MATERN, "--noise-column", "s", "--count-column", "n"],
    "logs": ["--kernel", MATERN, "--log-target"],
}

each_solver = pytest.mark.parametrize("solver", SOLVERS)


def write_rows(path, count, seed, levels="abc"):
    """Uneven, unsorted and repeated inputs, some of them 1e-9 apart. Time is not the first."""
    random = np.random.default_rng(seed)
    t, z = random.uniform(0, 10, count), random.normal(size=count)
    g = random.choice(list(levels), count)
    t[1:6], z[1:6], g[1:6] = t[0] + np.array([0, 0, 1e-9, 2e-9, 1]), z[0], g[0]
    y = 5 + np.sin(t) + z / 2 + (g == "b") + 0.3 * random.normal(size=count)
    columns = [g, z, t, y, random.uniform(0, 0.3, count), random.integers(1, 4, count), z / 9]
    lines = [",".join(map(str, row)) for row in zip(*columns, strict=True)]
    with open(path, "w") as file:
        file.write("\n".join(["g,z,t,y,s,n,o", *lines, ""]))


@pytest.fixture(autouse=True)
def rows():
    write_rows("data.csv", ROWS, 1)
    write_rows("new.csv", 37, 2)
    with open("new.csv", "a") as file, open("data.csv") as source:
        file.write("a,0,-3,5,0,1,0\nb,1,14,5,0,1,0\n" + source.readlines()[9])


def fit_both(solver, *options):
    words = "--noise", 0.3, *options
    return fit(*words, "--solver", "exact", model="exact.bf"), fit(*words, *SOLVERS[solver][0])


def assert_same_columns(tolerance, *words):
    expected = predict(*words, model="exact.bf")
    for name, values in predict(*words).items():
        if name != "g":
            np.testing.assert_allclose(values, expected[name], tolerance, tolerance, err_msg=name)


def assert_same_scores(tolerance, *words):
    expected, actual = (report("score", model, *words) for model in ("exact.bf", "m.bf"))
    for name in "rows", "rmse", "log_density", "crps":
        assert actual[name] == pytest.approx(expected[name], rel=tolerance, abs=tolerance)


@each_solver
@pytest.mark.parametrize("case", CASES)
def test_results_equal_the_exact_solvers(solver, case):
    tolerance = SOLVERS[solver][1]
    expected, actual = fit_both(solver, *CASES[case])
    assert (actual["solver"], actual["exact"]) == (solver, solver == "statespace")
    for name in "log_evidence", "r_squared":
        assert (actual[name] or 0) == pytest.approx(expected[name] or 0, rel=tolerance)
    for field in "mean", "sd":
        np.testing.assert_allclose(
            coefficients(actual, field), coefficients(expected, field), tolerance, tolerance
        )
    assert_same_columns(tolerance, "--components")
    if case != "rough" and case != "levels":
        assert_same_columns(tolerance, "--gradient")
    assert_same_scores(tolerance, "new.csv")
    assert_same_scores(tolerance, "--loo")
    covariances = []
    for model in "exact.bf", "m.bf":
        predict("--covariance", "c.csv", model=model)
        with open("c.csv") as file:
            covariances.append(matrix(file.read()))
    assert_close(*covariances, tolerance)


@each_solver
def test_seasonal_terms(solver):
    kernel = "periodic(t, sd=1, period=1.7, length=0.8) * matern32(t, length=9) + " + MATERN
    expected, actual = fit_both(solver, "--kernel", kernel)
    assert actual["log_evidence"] == pytest.approx(expected["log_evidence"], rel=1e-7)
    assert_same_columns(1e-6, "--components")


@each_solver
def test_estimates_equal_the_exact_solvers(solver):
    words = "--kernel", "matern32(t)", "--basis", "z", "--hyper", "map"
    expected, actual = fit(*words), fit(*words, *SOLVERS[solver][0])
    assert actual["converged"]
    assert actual["noise_sd"] == pytest.approx(expected["noise_sd"], rel=1e-3)
    assert actual["log_evidence"] == pytest.approx(expected["log_evidence"], abs=1e-2)


@each_solver
@pytest.mark.parametrize("levels", ["abc", "abcxy"])
def test_draws_have_the_predicted_covariance(solver, levels):
    write_rows("new.csv", 12, 3, levels)
    fit_both(solver, *CASES["levels"])
    result = predict("--covariance", "c.csv", model="exact.bf")
    with open("c.csv") as file:
        expected = matrix(file.read())
    predict("--covariance", "c.csv")
    with open("c.csv") as file:
        assert_close(matrix(file.read()), expected, SOLVERS[solver][1])
    columns = table("sample", "m.bf", "new.csv", "--draws", 4000)
    draws = np.array([values for name, values in columns.items() if name.startswith("draw_")])
    scale = result["latent_sd"]
    assert np.abs((draws.mean(axis=0) - result["mean"]) / scale).max() < 0.07
    assert np.abs((np.cov(draws.T) - expected) / np.outer(scale, scale)).max() < 0.08
    assert np.abs(draws[:, 1] - draws[:, 0]).max() < 1e-4  # the same point twice


@each_solver
@pytest.mark.parametrize("refit", [[], ["--refit"]])
def test_updates_equal_the_exact_solvers(solver, refit):
    """Inducing points stay in an update, so the new rows repeat the old inputs."""
    fit_both(solver, *CASES["levels"])
    with open("data.csv") as source, open("more.csv", "w") as file:
        header, *lines = source.read().splitlines()
        cells = [line.split(",") for line in lines[:30]]
        print(
            header, *(",".join([*row[:3], "5.5", *row[4:]]) for row in cells), sep="\n", file=file
        )
    expected, actual = (
        report("update", model, "more.csv", "-o", model, *refit) for model in ("exact.bf", "m.bf")
    )
    assert (actual["solver"], actual["rows"]) == (solver, ROWS + 30)
    assert actual["log_evidence"] == pytest.approx(expected["log_evidence"], rel=1e-6)
    assert_same_columns(SOLVERS[solver][1])


@each_solver
def test_an_update_may_bring_new_levels(solver):
    fit_both(solver, "--kernel", MATERN, "--basis", "g * z + g")
    with open("data.csv") as source, open("more.csv", "w") as file:
        file.write(source.read().replace("\na,", "\nA,").replace("\nc,", "\nbb,"))
    for model in "exact.bf", "m.bf":
        assert report("update", model, "more.csv", "-o", model)["levels"]["g"][0] == "A"
    assert_same_columns(SOLVERS[solver][1])


@pytest.mark.parametrize(
    "options", [["--solver", "statespace"], ["--neighbors", 5], ["--inducing", 12]]
)
def test_a_point_does_not_depend_on_its_batch(options):
    fit("--kernel", MATERN, "--noise", 0.3, *options)
    together = predict("--covariance", "c.csv")
    with open("c.csv") as file:
        covariance = matrix(file.read())
    assert_close(np.diag(covariance), together["latent_sd"] ** 2, 1e-12)
    assert np.linalg.eigvalsh(covariance).min() > -1e-10
    for i in 0, 20, 38:
        alone = table("predict", "m.bf", "--at", f"t={float(together['t'][i])!r}")
        for name in "mean", "sd":
            assert alone[name][0] == pytest.approx(together[name][i], rel=1e-12)


def test_the_state_space_solver_averages_as_the_exact_one_does():
    words = "--kernel", "matern32(t) + periodic(t, period=6.3, length~2)", "--hyper", "average"
    fit(*words, model="exact.bf")
    assert fit(*words, "--solver", "statespace")["hyper"] == "average"
    expected, actual = predict(model="exact.bf"), predict()
    assert np.abs((actual["mean"] - expected["mean"]) / expected["sd"]).max() < 0.15
    np.testing.assert_allclose(actual["sd"], expected["sd"], rtol=0.15)


@each_solver
@pytest.mark.parametrize("count", [1, 2, 3])
def test_very_few_rows(solver, count):
    write(x=np.arange(count), y=np.arange(count) ** 2)
    fit("--solver", solver)
    result = table("predict", "m.bf", "--at", "x=0.5")
    assert np.isfinite(result["mean"]).all()
    assert (result["sd"] > 0).all()


@pytest.mark.parametrize("solver", ["statespace", "vecchia"])
def test_interpolation(solver):
    x = np.linspace(0, 6, 200)
    write(x=x, y=np.sin(x))
    fit("--solver", solver, "--noise", 0)
    result = table("predict", "m.bf", "--grid", "x=0.1:5.9:50")
    assert_close(result["mean"], np.sin(result["x"]), 1e-4)


@pytest.mark.parametrize(
    ("kernel", "term"),
    [
        ("se(t)", "the term se"),
        ("matern32(t) + rq(t)", "the term rq"),
        ("matern32(t, z)", "the term matern32"),
        ("matern32(t) + matern12(z)", "the term matern12"),
        ("change(t, constant, matern32(t))", "the term change"),
        ("matern32(t) * category(n)", "the term category"),
        ("periodic(t, length=0.01)", "the term periodic"),
    ],
)
def test_a_kernel_without_a_state_space_form_is_named(kernel, term):
    words = "fit", "data.csv", "--kernel", kernel, "--solver", "statespace"
    refused(*words, says=[term, "--solver vecchia"], status=2)


@pytest.mark.parametrize(
    ("options", "says"),
    [
        (["--neighbors", 0], "at least 1"),
        (["--inducing", 0], "at least 1"),
        (["--neighbors", 5, "--solver", "exact"], "--neighbors goes with --solver vecchia"),
        (["--neighbors", 5, "--inducing", 5], "--neighbors goes with --solver vecchia"),
        (["--inducing", 5, "--solver", "vecchia"], "--inducing goes with --solver sparse"),
        (["--inducing", 5, "--model", "linear"], "for GPs"),
        (["--solver", "vecchia", "--hyper", "average"], "needs --solver exact or statespace"),
        (["--solver", "sparse", "--noise", 0], "--solver vecchia or exact can"),
    ],
)
def test_options_that_contradict_the_solver(options, says):
    refused("fit", "data.csv", *options, says=says, status=2)


@pytest.mark.parametrize(
    ("solver", "says"),
    [("statespace", None), ("vecchia", "an approx"), ("sparse", "a lower bound")],
)
def test_compare_warns_of_evidence_that_is_not_exact(solver, says):
    fit_both(solver, "--kernel", MATERN)
    warning = run("compare", "exact.bf", "m.bf").stderr
    assert says in warning and "is exact" in warning if says else warning == ""


def test_the_summary_says_how_good_an_approximation_is():
    summary = fit("--kernel", MATERN, "--noise", 0.6, "--neighbors", 10)
    assert (summary["neighbors"], summary["prediction_neighbors"]) == (10, 20)
    assert summary["held_out"]["rmse"] == pytest.approx(
        report("score", "m.bf", "--loo")["rmse"], rel=0.05
    )
    text = output("show", "m.bf")
    assert "vecchia (approximate)" in text
    assert f"cover {summary['held_out']['coverage']:.1%}" in text
