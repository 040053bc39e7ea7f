"""What a program written for release 0.1 can rely on, whatever an automatic fit chooses.

Each test's docstring states a guarantee, and names the other tests of it. These are tested in C:

- `bf_error` and the callbacks keep their layout and signatures: tests/releases/test_0_1.c.
- A caller's kernel shadows a built-in one, and `bf_predict_point` works after an automatic fit:
  tests/c/test_guarantees.c.

And these where the slow fit that they need is made anyway:

- A version-1 file keeps its rule of prediction: test_model_files.py.
- An automatic fit that takes `sparse` works with --like and merge: test_large_gps.py,
  test_auto_suits_the_solver_to_the_function.
- So does Dask's GP: test_dask_families.py, test_a_gp_stays_normal_and_merges.
- Python's `allow_nan` tag is true just where NaN is accepted: test_missing.py.
"""

import json
import os
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from helpers import (
    BUILD,
    ROOT,
    assert_close,
    fit,
    matrix,
    predict,
    refused,
    report,
    table,
    write,
)
from matplotlib import pyplot
from scipy.special import logsumexp

import bellfit

RELEASE = ROOT / "tests" / "releases" / "0.1.0"
ROWS = 60
RESULTS = ["mean", "sd", "lower", "upper", "latent_sd", "latent_lower", "latent_upper"]
BY_COLUMN = ".levels", ".effects"  # the fields of a summary whose keys are columns


def rows_of(kind, count, random):
    a, b = random.uniform(0, 3, (2, count))
    if kind == "series":
        year = 2000 + np.arange(count) / 12
        return {"year": year, "y": year / 2 + np.sin(2 * np.pi * year) + a / 4}
    if kind == "counts":
        return {"a": a, "b": b, "y": random.poisson(np.exp(1.5 * np.sin(2 * a)))}
    return {"a": a, "b": b, "y": np.exp(random.normal(a + np.sin(2 * b), 0.25))}


@pytest.fixture(scope="module", params=["warped", "counts", "series"])
def fitted(request, tmp_path_factory):
    folder, kind = tmp_path_factory.mktemp("automatic"), request.param
    rows = rows_of(kind, ROWS + 5, np.random.default_rng(2))
    write(folder / "data.csv", **{name: values[:ROWS] for name, values in rows.items()})
    write(folder / "new.csv", **{name: values[ROWS:] for name, values in rows.items()})
    summary = fit(data=folder / "data.csv", model=folder / "m.bf")
    has_chosen = {
        "warped": summary["warp"] is not None and len(summary["members"]) > 1,
        "counts": summary["family"] == "poisson",
        "series": summary["held_out"]["scheme"] == "future" and len(summary["members"]) > 1,
    }
    assert has_chosen[kind]
    return folder, summary


@pytest.fixture
def summary(fitted):
    """Of m.bf, an automatic fit to data.csv. new.csv has five later rows."""
    shutil.copytree(fitted[0], ".", dirs_exist_ok=True)
    return fitted[1]


def columns_of(path):
    rows = np.genfromtxt(path, delimiter=",", names=True)
    return {name: rows[name] for name in rows.dtype.names}


def bash(script, *words):
    path = f"{BUILD}{os.pathsep}{os.environ['PATH']}"
    command = ["bash", RELEASE / script, *words]
    result = subprocess.run(
        command, capture_output=True, text=True, env={**os.environ, "PATH": path}
    )
    assert result.returncode == 0, result.stderr
    return result.stdout


@pytest.mark.parametrize(
    "flags",
    [
        "--model linear",
        "--kernel se",
        "--basis a",
        "--no-intercept",
        "--offset b",
        "--noise 2",
        "--noise-column b",
        "--log-target",
        "--prior-sd 9",
        "--intercept-sd 9",
        "--hyper map",
        "--solver exact",
        "--neighbors 9",
        "--inducing 9",
    ],
)
def test_any_of_these_options_makes_a_fit_manual(flags):
    """A manual fit is normal, has no chosen warp and one member, and skips a row with a gap."""
    write(**rows_of("warped", 25, np.random.default_rng(2)))
    Path("data.csv").write_text(Path("data.csv").read_text() + ",1,5\n")
    manual = fit(*flags.split())
    assert (manual["family"], len(manual["members"]), manual["rows"]) == ("normal", 1, 25)
    assert manual["warp"] == (0 if flags == "--log-target" else None)


@pytest.mark.filterwarnings("ignore::bellfit.BellfitWarning")
def test_weights_give_the_model_of_the_repeated_rows():
    """Also test_family_choice.py: test_a_count_column_equals_repeated_rows."""
    *inputs, y = rows_of("warped", 40, np.random.default_rng(2)).values()
    x, counts = np.column_stack(inputs), 1 + (np.arange(40) % 5 == 0)
    weighted = bellfit.GPRegressor().fit(x, y, sample_weight=counts)
    repeated = bellfit.GPRegressor().fit(np.repeat(x, counts, axis=0), np.repeat(y, counts))
    assert weighted.summary()["warp"] is not None
    assert_close(weighted.predict(x, return_std=True), repeated.predict(x, return_std=True), 1e-3)


@pytest.mark.usefixtures("summary")
def test_predict_writes_the_same_columns_and_the_mean_of_a_new_observation():
    """They are in the target's units, and there are no more unless asked."""
    found, draws = predict(), 3000
    assert list(found) == [*columns_of("new.csv"), *RESULTS]
    drawn = table("sample", "m.bf", "new.csv", "--noisy", "--draws", draws)
    means = np.mean([drawn[f"draw_{k + 1}"] for k in range(draws)], axis=0)
    assert np.all(np.abs(means - found["mean"]) < 4 * found["sd"] / np.sqrt(draws))
    assert np.all(np.abs(found["y"] - found["mean"]) < 4 * found["sd"])


def test_every_field_of_the_summary_keeps_its_kind(summary):
    """A field that held a number, a text or a list in release 0.1 still does."""

    def kind_of(value):
        return float if type(value) is int else type(value)

    def compare(old, new, path):
        assert old is None or kind_of(new) == kind_of(old), path
        for name in old if isinstance(old, dict) and not path.endswith(BY_COLUMN) else []:
            compare(old[name], new[name], f"{path}.{name}")

    compare(json.loads((RELEASE / "summary.json").read_text()), summary, "summary")


def test_the_summary_describes_the_leading_member(summary):
    """--kernel accepts its `kernel`.

    tests/c/test_members.c shows that the integrated evidence is the members' mean.
    """
    lead, *others = summary["members"]
    assert (summary["kernel"], summary["warp"]) == (lead["kernel"], lead["warp"])
    assert all(lead["weight"] >= other["weight"] for other in others)
    assert fit("--kernel", summary["kernel"], model="again.bf")["kernel"] == summary["kernel"]


def test_noise_sd_is_a_typical_sd_in_the_targets_units(summary):
    found = predict(points="data.csv")
    typical = np.median(np.sqrt(found["sd"] ** 2 - found["latent_sd"] ** 2))
    assert 0.5 < summary["noise_sd"] / typical < 2


def test_the_components_sum_to_the_mean(summary):
    """Whatever no part explains is a last component that says so."""
    found = predict("--components")
    parts = [found[f"component_{k + 1}"] for k in range(len(summary["components"]))]
    assert_close(np.sum(parts, axis=0), found["mean"])
    assert summary["components"][-1]["kind"] == "remainder"


def test_every_command_works_where_it_did(summary):
    """A slope leaves out a chosen part that has none, and warns: see test_cautions.py."""
    found = predict("--gradient", "--covariance", "c.csv")
    assert_close(np.diag(matrix(Path("c.csv").read_text())), found["latent_sd"] ** 2, 1e-4)
    assert np.isfinite([found[f"slope_{name}"] for name in summary["inputs"]]).all()
    assert report("score", "m.bf", "--loo")["rows"] == ROWS
    assert report("update", "m.bf", "new.csv")["rows"] == ROWS + 5
    fit("--model", "linear", model="line.bf")
    assert report("compare", "m.bf", "line.bf")["models"][0]["probability"] > 0.99


def test_compare_reads_a_density_over_whole_numbers_as_the_mass_of_unit_bins(random):
    """Also test_family_choice.py: test_compare_warns_of_a_density_too_narrow_for_whole_numbers."""
    write(x=random.uniform(size=ROWS), y=random.poisson(30, ROWS))
    names = "normal", "poisson"
    own = [fit("--model", "linear", "--family", name, model=name) for name in names]
    compared = report("compare", *names)
    evidences = np.array([summary["log_evidence_integrated"] for summary in own])
    probabilities = [model["probability"] for model in compared["models"]]
    assert_close(probabilities, np.exp(evidences - logsumexp(evidences)))
    assert compared["warnings"] == []


@pytest.mark.usefixtures("summary")
def test_any_finite_target_gets_a_score_and_joins_an_update():
    """Also test_family_choice.py, for each family that may be chosen."""
    write("odd.csv", **{**columns_of("new.csv"), "y": [-3, 0, 0.37, 1e6, -1e9]})
    scores = report("score", "m.bf", "odd.csv")
    assert np.isfinite([float(scores[name]) for name in ("rmse", "log_density", "crps")]).all()
    assert report("update", "m.bf", "odd.csv")["rows"] == ROWS + 5


@pytest.mark.parametrize("named", ["--family poisson", "--family gamma", "--warp 0.5"])
def test_only_a_named_family_or_warp_refuses_a_target(named):
    write(x=np.arange(12), y=[-1, *range(1, 12)])
    assert fit()["rows"] == 12
    refused("fit", "data.csv", *named.split(), says="line 2", status=1)


def test_with_every_value_fixed_the_results_are_those_of_release_0_1():
    """Under `exact`, `statespace` and `sparse`, and in a linear model."""
    found = matrix(bash("fixed.sh", ROOT / "tests" / "models" / "rows.csv"))
    expected = matrix((RELEASE / "fixed.csv").read_text())
    assert expected.shape == (12, len(RESULTS))
    np.testing.assert_allclose(found, expected, rtol=1e-9, atol=1e-12)


def test_the_commands_of_its_manual_run(random):
    names = "x", "z", "dose", "age", "mass (g)", "year", "a", "b", "c", "y"
    write(**{name: random.uniform(1, 9, 12) for name in names})
    for name in "new", "january", "february":
        shutil.copy("data.csv", f"{name}.csv")
    days = "".join(f"2020-03-{day:02},{day % 7}\n" for day in range(1, 31))
    Path("days.csv").write_text("date,y\n" + days)
    Path("build").symlink_to(BUILD)
    assert ",".join([*names, *RESULTS]) in bash("manual.sh").splitlines()
    assert report("show", "both.bf")["rows"] == 24
    assert "</svg>" in Path("effects.svg").read_text()


def test_its_tutorial_runs_and_prints_the_same_numbers():
    for name in "line", "wave", "co2":
        shutil.copy(ROOT / "examples" / f"{name}.csv", ".")
    lines = bash("tutorial.sh").splitlines()
    words = [line.split() for line in lines]
    assert ["intercept", "1.058", "0.18", "0.6189", "1.498"] in words
    assert ["bandwidth1.bf", "-17.42", "0.7548"] in words
    first = lines[lines.index("x,mean,sd") + 1]
    assert_close(matrix(first), [[-1, -1.2958229148223115, 0.23920748584305868]])
    assert "</html>" in Path("co2.html").read_text()


@pytest.mark.parametrize("page", ["readme", "python", "scikit-learn"])
def test_the_python_of_its_manual_runs(page, curve):
    names = {"X": curve.x, "y": curve.y, "X_new": curve.z}
    exec((RELEASE / f"{page}.py.txt").read_text(), names)
    pyplot.close("all")
    assert names["model"].score(names["X"], names["y"]) > (0.1 if page == "python" else 0.8)
