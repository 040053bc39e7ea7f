"""Pipes, update and merge give the model of one fit to all the rows."""

from pathlib import Path

import numpy as np
import pytest
from helpers import (
    assert_close,
    assert_same_predictions,
    coefficients,
    fit,
    fit_linear,
    predict,
    refused,
    report,
    table,
    write,
)
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

BASIS = ("--basis", "poly(a, degree=3) + b + a*b + log(b)")


def assert_same_model(first, second, ignoring=""):
    assert first["rows"] == second["rows"]
    for field in "mean", "sd":
        assert_close(coefficients(first, field), coefficients(second, field), 1e-10)
    for key in "noise_sd", "log_evidence", "log_evidence_integrated", "r_squared":
        if second[key] is None:
            assert first[key] is None
        elif key != ignoring:
            assert first[key] == pytest.approx(second[key], rel=1e-10)


def split(curve, cuts):
    """Sorted, so that the parts have different ranges."""
    order = np.argsort(curve.x[:, 0])
    for k, part in enumerate(np.split(order, cuts)):
        write(f"part{k}.csv", b=curve.x[part, 1], y=curve.y[part], a=curve.x[part, 0])


@pytest.mark.parametrize(
    "options",
    [
        (),
        ("--prior-sd", 2),
        ("--estimate", "mle"),
        ("--prior", "ard"),
        ("--no-intercept",),
        ("--intercept-sd", 4),
    ],
)
def test_update_and_merge(curve, options):
    split(curve, [12, 25])
    whole = fit_linear(*BASIS, *options)
    fit_linear(*BASIS, *options, data="part0.csv", model="0.bf")
    for k in 1, 2:
        fit("--like", "0.bf", data=f"part{k}.csv", model=f"{k}.bf")
    assert_same_model(report("merge", "2.bf", "0.bf", "1.bf", "-o", "merged.bf"), whole)
    report("update", "0.bf", "part1.csv", "-o", "0.bf")
    assert_same_model(report("update", "0.bf", "part2.csv", "-o", "0.bf"), whole)
    assert_same_predictions(predict(model="merged.bf"), predict(), 1e-10)


@settings(
    max_examples=15,
    deadline=None,
    derandomize=True,
    database=None,
    suppress_health_check=list(HealthCheck),
)
@given(st.integers(1, 39), st.integers(0, 9), st.integers(-6, 6))
def test_any_cut_of_any_units_merges_to_the_whole(curve, cut, log_shift, log_scale):
    a, y = (np.sort(curve.x[:, 0]) + 10.0**log_shift) * 10.0**log_scale, curve.y + 1000
    basis = ("--basis", "poly(a, degree=4)")
    fit_linear(*basis, data=write(a=a[:cut], y=y[:cut]), model="0.bf")
    fit_linear(*basis, data=write(a=a[cut:], y=y[cut:]), model="1.bf")
    merged = report("merge", "0.bf", "1.bf", "-o", "merged.bf")
    assert_same_model(merged, fit_linear(*basis, data=write(a=a, y=y)))
    assert len(report("compare", "m.bf", "merged.bf")["models"]) == 2


def test_merging_rows_with_a_noise_column(curve):
    split(curve, [20])
    options = ("--basis", "poly(a, degree=3)", "--noise-column", "b", "--noise", 0.1)
    for k in 0, 1:
        fit_linear(*options, data=f"part{k}.csv", model=f"{k}.bf")
    assert_same_model(report("merge", "0.bf", "1.bf", "-o", "merged.bf"), fit_linear(*options))
    assert "count twice" in report("merge", "0.bf", "0.bf", "-o", "merged.bf")["warnings"][0]


def test_update_keeps_the_resolved_basis(curve):
    split(curve, [20])
    first = fit_linear("--basis", "rbf(a, centers=5)", data="part0.csv", model="0.bf")
    updated, whole = report("update", "0.bf", "part1.csv"), fit_linear("--basis", first["basis"])
    assert_same_model(updated, whole, ignoring="log_evidence_integrated")
    # The update still pays for having learnt its bandwidth.
    assert updated["log_evidence_integrated"] < whole["log_evidence_integrated"]


def test_gp_update_keeps_or_refits_the_hyperparameters(curve):
    split(curve, [25])
    first = fit("--inputs", "a,b", "--hyper", "map", data="part0.csv", model="0.bf")
    updated = report("update", "0.bf", "part1.csv", "-o", "updated.bf")
    whole = fit("--kernel", first["kernel"], "--noise", first["noise_sd"])
    assert updated["kernel"] == first["kernel"]
    assert updated["log_evidence"] == pytest.approx(whole["log_evidence"], rel=1e-10)
    assert_same_predictions(predict(model="updated.bf"), predict())
    report(
        "update",
        "updated.bf",
        write("extra.csv", a=[1], b=[2], y=[3]),
        "--refit",
        "-o",
        "refitted.bf",
    )
    write(a=[*curve.x[:, 0], 1], b=[*curve.x[:, 1], 2], y=[*curve.y, 3])
    fit("--hyper", "map")
    assert_same_predictions(predict(model="refitted.bf"), predict(), 1e-7)


def test_a_long_pipe_equals_the_file_with_any_number_of_threads(random):
    a, b = np.sort(random.uniform(1, 9, 150000)), random.uniform(1, 2, 150000)
    y = np.sin(a) + b + random.normal(size=150000)
    text = Path(write(a=a, b=b, y=y)).read_text()
    from_file = fit_linear(*BASIS, "--estimate", "mle", "--threads", 1)
    assert_same_model(
        fit_linear(*BASIS, "--estimate", "mle", "--threads", 3, data="-", stdin=text), from_file
    )
    phi = np.column_stack([np.vander(a, 4, increasing=True), b, a * b, np.log(b)])
    weights = np.linalg.lstsq(phi, y, rcond=None)[0]
    assert_close(coefficients(from_file), weights)
    assert_close(table("predict", "m.bf", "-", stdin=text)["mean"], phi @ weights)
    assert len(fit_linear("--basis", "rbf(a, centers=3, bandwidth=3)")["coefficients"]) == 4
    refused("fit", "-", "--model", "linear", stdin=text + "1,2,x\n", says="line 150002")


def test_a_pipe_says_what_to_specify(curve):
    text = Path("data.csv").read_text()
    linear = ("fit", "-", "--model", "linear")
    refused(
        *linear, "--basis", "rbf(a, centers=5, bandwidth=1)", stdin=text, says=["pipe", "centers=["]
    )
    refused(*linear, "--noise-column", "b", stdin=text, says=["pipe", "--noise SD"])
    assert (
        report(*linear, "--basis", "rbf(a, centers=[1, 2], bandwidth=1)", stdin=text)["rows"] == 40
    )
    assert report("fit", "-", "--basis", "rbf(a, centers=3)", stdin=text)["rows"] == 40


def test_models_that_cannot_be_merged(curve):
    split(curve, [20])
    fit_linear("--basis", "rbf(a, centers=4)", data="part0.csv", model="0.bf")
    fit_linear("--basis", "rbf(a, centers=4)", data="part1.csv", model="1.bf")
    refused("merge", "0.bf", "1.bf", "-o", "m.bf", says=["basis", "--like"], status=1)
    fit_linear(model="0.bf")
    fit_linear("--prior-sd", 1, model="1.bf")
    refused("merge", "0.bf", "1.bf", "-o", "m.bf", says="--prior-sd")
    refused("fit", "data.csv", "--like", "0.bf", "--noise", 1, says="--noise contradicts", status=2)
    fit(model="gp.bf")
    refused("merge", "0.bf", "gp.bf", "-o", "m.bf", says="model 2 is a GP")
    assert not Path("m.bf").exists()
