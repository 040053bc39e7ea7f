"""What happens beyond a few thousand rows: the choice of solver, gaps, and streamed summaries."""

import re
import resource

import numpy as np
import pytest
from helpers import assert_same_predictions, fit, predict, refused, report, table, write


def write_split(function, rows, inputs, noise, seed=1):
    random = np.random.default_rng(seed)
    for path, count in ("data.csv", rows), ("new.csv", 2000):
        x = random.uniform(size=(inputs, count))
        y = function(*x) + noise * random.normal(size=count)
        write(path, **{f"x{j + 1}": column for j, column in enumerate(x)}, y=y)


def smooth(a, b):
    return np.sin(5 * a) * np.cos(3 * b)


def rough(a, b):
    return sum(np.sin(f * (a * np.cos(f) + b * np.sin(f))) / f**0.5 for f in range(3, 200, 9))


def assert_predicts(most_rmse):
    scores = report("score", "m.bf", "new.csv")
    assert scores["rmse"] < most_rmse
    assert 0.93 < scores["coverage"] < 0.97
    return scores


@pytest.mark.parametrize(
    ("function", "noise", "solver", "most_rmse"),
    [(smooth, 0.3, "sparse", 0.31), (rough, 0.02, "vecchia", 0.05)],
)
def test_auto_suits_the_solver_to_the_function(function, noise, solver, most_rmse):
    write_split(function, 12000, 2, noise)
    summary = fit()
    assert (summary["solver"], summary["exact"]) == (solver, False)
    assert summary["held_out"]["rmse"] == pytest.approx(assert_predicts(most_rmse)["rmse"], rel=0.2)
    if solver == "sparse":
        fit("--like", "m.bf", data="new.csv", model="part.bf")
        merged = report("merge", "m.bf", "part.bf", "-o", "merged.bf")
        updated = report("update", "m.bf", "new.csv")
        assert merged["rows"] == 14000
        assert merged["log_evidence"] == pytest.approx(updated["log_evidence"], rel=1e-9)


def test_a_long_series_is_exact_and_its_cycle_is_found():
    write_split(lambda t: np.sin(2 * np.pi * 731 * t) + np.sin(9 * t), 30000, 1, 0.3)
    summary = fit()
    assert (summary["solver"], summary["exact"]) == ("statespace", True)
    assert summary["held_out"]["coverage"] == pytest.approx(0.95, abs=0.02)
    periods = [part["period"] for part in summary["components"] if part["kind"] == "cycle"]
    assert periods[0] == pytest.approx(1 / 731, rel=1e-3)
    assert_predicts(0.31)


def test_a_series_leaves_state_space_for_a_kernel_without_that_form():
    write_split(lambda t: np.sin(9 * t), 5000, 1, 0.3)
    assert fit("--kernel", "se")["solver"] == "sparse"
    assert_predicts(0.31)


def test_vecchia_on_a_grid_does_not_depend_on_the_threads(random):
    a, b = np.mgrid[0:1:110j, 0:1:110j].reshape(2, -1)
    write(a=a, b=b, y=rough(a, b) + 0.1 * random.normal(size=len(a)))
    words = "--kernel", "matern32", "--neighbors", 15, "--threads"
    one, three = (fit(*words, count)["log_evidence"] for count in (1, 3))
    assert one == pytest.approx(three, abs=1e-3)


def test_vecchia_is_near_the_exact_solver_across_a_gap():
    random = np.random.default_rng(1)
    a, b = random.uniform(size=(2, 6000))
    y = 3 * smooth(a, b) + rough(a, b)
    gap = np.abs(a - 0.5) < 0.15
    write(a=a[~gap], b=b[~gap], y=y[~gap])
    write("new.csv", a=a[gap], b=b[gap])
    words = "--kernel", "matern32(sd=2, length=0.6) + matern12(sd=0.3, length=0.03)", "--noise", 0.1
    fit(*words, "--solver", "exact", model="exact.bf")
    fit(*words, "--neighbors", 30)
    expected, actual = predict(model="exact.bf"), predict()
    assert np.sqrt(np.mean(((actual["mean"] - expected["mean"]) / expected["sd"]) ** 2)) < 0.3
    assert 1 <= np.mean(actual["sd"] / expected["sd"]) < 1.05

    summary = fit(*words, "--solver", "vecchia")
    assert summary["gap_neighbors"] > summary["prediction_neighbors"]
    widened = predict()
    errors = [np.mean((one["mean"] - expected["mean"]) ** 2) for one in (widened, actual)]
    assert errors[0] < 0.8 * errors[1]
    for i in np.argmin(a[gap]), np.argmin(np.abs(a[gap] - 0.5)):
        alone = table("predict", "m.bf", "--at", f"a={a[gap][i]:.17g},b={b[gap][i]:.17g}")
        assert_same_predictions(alone, {name: widened[name][[i]] for name in alone}, 1e-12)


@pytest.mark.parametrize("solver", ["statespace", "vecchia", "sparse"])
def test_noise_that_varies(solver):
    random = np.random.default_rng(1)
    x = random.uniform(size=3000)
    write(x=x, y=np.sin(6 * x) + 0.05 * 10**x * random.normal(size=len(x)))
    fit("--kernel", "matern52", "--noise", "varying", "--solver", solver)
    result = table("predict", "m.bf", "--grid", "x=0.1:0.9:5")
    np.testing.assert_allclose(result["sd"], 0.05 * 10 ** result["x"], rtol=0.12)


def test_sparse_parts_merge_into_the_whole():
    """The rows outnumber the sample that a model keeps."""
    write_split(smooth, 80000, 2, 0.3)
    with open("data.csv") as file:
        header, *lines = file.readlines()
    for name, part in ("first.csv", lines[:45000]), ("second.csv", lines[45000:]):
        with open(name, "w") as file:
            file.writelines([header, *part])
    fit("--solver", "sparse", "--kernel", "se", data="first.csv", model="first.bf")
    whole = fit("--like", "first.bf")
    expected = predict()
    fit("--like", "first.bf", data="second.csv", model="second.bf")
    for words in ("merge", "second.bf", "first.bf"), ("update", "first.bf", "second.csv"):
        summary = report(*words, "-o", "m.bf")
        assert summary["rows"] == 80000
        assert summary["log_evidence"] == pytest.approx(whole["log_evidence"], rel=1e-9)
        assert_same_predictions(predict(), expected, 1e-8)
    assert report("score", "m.bf", "data.csv", "--loo")["rmse"] == pytest.approx(0.3, rel=0.01)
    refused("score", "m.bf", "--loo", says="sample")
    refused("update", "m.bf", "second.csv", "--refit", says="keeps only a sample")
    fit("--solver", "sparse", "--kernel", "se", data="second.csv", model="second.bf")
    refused("merge", "first.bf", "second.bf", "-o", "m.bf", says=["kernel or noise", "--like"])


def test_a_sum_and_a_product_of_the_same_terms_do_not_merge():
    write_split(smooth, 300, 2, 0.3)
    terms = ["se(length=1, sd=1)", "matern32(length=1, sd=1)"]
    for name, sign in ("sum.bf", " + "), ("product.bf", " * "):
        fit("--solver", "sparse", "--noise", "0.3", "--kernel", sign.join(terms), model=name)
    refused("merge", "sum.bf", "product.bf", "-o", "m.bf", says="kernel or noise")


def test_rows_beyond_memory_are_streamed_or_refused():
    random = np.random.default_rng(1)
    block = "".join(
        f"{a:.4f},{b:.4f},{smooth(a, b) + 0.3 * random.normal():.3f}\n"
        for a, b in random.uniform(size=(100000, 2))
    )
    with open("data.csv", "w") as file:
        file.writelines(["a,b,y\n", *[block] * 30])

    def limit():
        resource.setrlimit(resource.RLIMIT_DATA, (800 * 10**6,) * 2)

    words = "--kernel", "se", "--threads", 1
    says = ["3000000 rows", "GB of memory", "--solver sparse"]
    refused("fit", "data.csv", *words, "--solver", "vecchia", says=says, preexec_fn=limit)
    summary = fit(*words, preexec_fn=limit)
    assert (summary["solver"], summary["rows"]) == ("sparse", 3 * 10**6)
    assert "do not fit in memory" in summary["warnings"][0]
    assert summary["noise_sd"] == pytest.approx(0.3, rel=0.03)


def wave_with_a_cluster(random, rows, far):
    x = random.uniform(0, 10, rows)
    y = np.sin(x)
    x[:far], y[:far] = random.uniform(30, 31, far), 1.5
    return {"x": x, "y": y + 0.3 * random.normal(size=rows)}


@pytest.mark.parametrize("rows", [30_000, 400_000])
def test_sparse_reaches_rows_that_its_sample_lacks(random, rows):
    write(**wave_with_a_cluster(random, rows, far=4))
    summary = fit("--solver", "sparse", "--kernel", "se(sd=1, length=1.5)", "--noise", 0.3)
    result = table("predict", "m.bf", "--at", "x=30.5")
    assert summary["warnings"] == []
    assert result["latent_sd"][0] < 0.25
    assert result["mean"][0] == pytest.approx(1.5, abs=0.5)


def test_a_sparse_update_grows_into_new_ground_and_a_part_warns(random):
    first, second = wave_with_a_cluster(random, 900, 0), wave_with_a_cluster(random, 300, 200)
    write("both.csv", **{name: np.r_[first[name], second[name]] for name in first})
    fixed = "--kernel", "se(sd=1, length=1.5)", "--noise", 0.3, "--no-intercept"
    fit(*fixed, "--solver", "sparse", data=write(**first))
    fit(*fixed, data="both.csv", model="exact.bf")
    write("new.csv", **second)
    assert report("update", "m.bf", "new.csv", "-o", "all.bf")["warnings"] == []
    found, exact = (table("predict", m, "--grid", "x=0:31:32") for m in ("all.bf", "exact.bf"))
    np.testing.assert_allclose(
        found["mean"][[0, 5, 10, 30, 31]], exact["mean"][[0, 5, 10, 30, 31]], atol=0.01
    )
    part = fit("--like", "m.bf", data="new.csv", model="part.bf")
    assert "do not reach 200 of the rows" in part["warnings"][0]
    merged = report("merge", "m.bf", "part.bf", "-o", "all.bf")
    assert "miss much" in merged["warnings"][0]
    assert merged["r_squared"] == pytest.approx(report("score", "all.bf", "both.csv")["r_squared"])


@pytest.mark.parametrize("solver", ["vecchia", "sparse"])
def test_held_out_scores_are_those_of_single_rows(random, solver):
    x = np.repeat(np.arange(60.0), 5)
    write(x=x, y=np.sin(x / 2) + 0.1 * random.normal(size=300))
    held, left = fit("--solver", solver)["held_out"], report("score", "m.bf", "--loo")
    assert (held.pop("scheme"), held.pop("r_squared"), held.pop("steps")) == ("rows", None, None)
    assert held == pytest.approx({name: left[name] for name in held})


@pytest.mark.parametrize("inputs", [2, 5])
def test_an_automatic_exact_fit_predicts_as_well_as_one_that_climbs_on_all_rows(random, inputs):
    x = random.uniform(0, 3, (3100, inputs))
    y = np.sin(2 * x[:, 0] * x[:, 1]) + 0.2 * x[:, -1] + random.normal(0, 0.05, 3100)
    for path, rows in ("data.csv", slice(2100)), ("new.csv", slice(2100, None)):
        write(path, **{f"x{j + 1}": x[rows, j] for j in range(inputs)}, y=y[rows])
    summary = fit("--family", "normal")
    assert (summary["solver"], summary["converged"]) == ("exact", True)
    starts = re.sub(r"\b(sd|length)=", r"\1~", summary["kernel"])
    thorough = fit("--kernel", starts, model="thorough.bf")
    assert summary["log_evidence"] > thorough["log_evidence"] - 0.01 * 2100
    errors = [report("score", model, "new.csv")["rmse"] for model in ("m.bf", "thorough.bf")]
    assert errors[0] < 1.01 * errors[1]
