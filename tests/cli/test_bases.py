"""Every basis function, and NIST's certified regressions."""

import re

import numpy as np
import pytest
from helpers import (
    DATA,
    assert_close,
    coefficients,
    fit,
    fit_linear,
    needs_data,
    output,
    predict,
    write,
)


def bump(distances):
    return np.exp(-sum(np.square(distance) for distance in distances))


BASES = {
    "b + a*b": {"b": lambda a, b: b, "a*b": lambda a, b: a * b},
    "a*a + a^3 + a*a": {"a^2": lambda a, b: a**2, "a^3": lambda a, b: a**3},
    "poly(a, b, degree=2)": {
        "a": lambda a, b: a,
        "b": lambda a, b: b,
        "a^2": lambda a, b: a * a,
        "a*b": lambda a, b: a * b,
        "b^2": lambda a, b: b * b,
    },
    "(1 + log(a)) * (1 + sqrt(b))": {
        "sqrt(b)": lambda a, b: np.sqrt(b),
        "log(a)": lambda a, b: np.log(a),
        "log(a)*sqrt(b)": lambda a, b: np.log(a) * np.sqrt(b),
    },
    "fourier(a, period=3, order=2)": {
        "sin(2pi*a/3)": lambda a, b: np.sin(2 * np.pi * a / 3),
        "cos(2pi*a/3)": lambda a, b: np.cos(2 * np.pi * a / 3),
        "sin(4pi*a/3)": lambda a, b: np.sin(4 * np.pi * a / 3),
        "cos(4pi*a/3)": lambda a, b: np.cos(4 * np.pi * a / 3),
    },
    "b * rbf(a, centers=[1, 2.5], bandwidth=0.8)": {
        "b*rbf(a=1)": lambda a, b: b * bump([(a - 1) / 0.8]),
        "b*rbf(a=2.5)": lambda a, b: b * bump([(a - 2.5) / 0.8]),
    },
    "rbf(a, b, centers=[[1, 2], [3, 1]], bandwidth=[1.5, 2])": {
        "rbf(a=1, b=2)": lambda a, b: bump([(a - 1) / 1.5, (b - 2) / 2]),
        "rbf(a=3, b=1)": lambda a, b: bump([(a - 3) / 1.5, (b - 1) / 2]),
    },
}


@pytest.mark.parametrize("has_intercept", [True, False])
@pytest.mark.parametrize("basis", BASES)
def test_names_and_coefficients_in_the_users_units(curve, basis, has_intercept):
    terms = ({"intercept": lambda a, b: a * 0 + 1} if has_intercept else {}) | BASES[basis]
    phi, phi_new = (
        np.column_stack([term(*x.T) for term in terms.values()]) for x in (curve.x, curve.z)
    )
    weights = np.linalg.lstsq(phi, curve.y, rcond=None)[0]
    options = ("--estimate", "mle", *(() if has_intercept else ("--no-intercept",)))
    summary = fit_linear("--basis", basis, *options)
    assert [entry["name"] for entry in summary["coefficients"]] == list(terms)
    assert_close(coefficients(summary), weights)
    assert_close(predict()["mean"], phi_new @ weights)
    assert fit_linear("--basis", summary["basis"], *options) == summary


@pytest.mark.usefixtures("curve")
def test_bumps_at_one_place_have_different_names():
    summary = fit_linear(
        "--basis", "rbf(a, centers=[1], bandwidth=1) + rbf(a, centers=[1], bandwidth=2)"
    )
    assert [entry["name"] for entry in summary["coefficients"][1:]] == [
        "rbf(a=1)",
        "rbf(a=1, bandwidth=2)",
    ]


def test_centres_by_number_span_the_data(curve):
    summary = fit_linear("--basis", "rbf(a, centers=5, bandwidth=1)")
    centers = [float(value) for value in re.search(r"\[(.*)\]", summary["basis"])[1].split(",")]
    assert_close(np.array(centers), np.linspace(curve.x[:, 0].min(), curve.x[:, 0].max(), 5), 1e-15)


def test_a_bandwidth_left_out_has_the_greatest_evidence(curve):
    options = ("--prior-sd", 1, "--noise", 0.6)
    summary = fit_linear("--basis", "b + rbf(a, centers=8)", *options)
    best = float(re.search(r"bandwidth=([^)]*)", summary["basis"])[1])
    for factor in 0.3, 0.98, 1.02, 3:
        other = fit_linear("--basis", f"b + rbf(a, centers=8, bandwidth={best * factor})", *options)
        assert other["log_evidence"] < summary["log_evidence"]
    assert summary["log_evidence_integrated"] < summary["log_evidence"]


@pytest.mark.parametrize(
    "options", [("--model", "linear"), ("--model", "linear", "--estimate", "mle"), ()]
)
@pytest.mark.parametrize("count", [36, 40])
def test_bumps_in_two_dimensions_of_different_units(random, options, count):
    a, b = random.uniform(size=(2, 400))
    write(a=a, b=1000 * b, y=np.sin(5 * a) * np.cos(4 * b) + 0.05 * random.normal(size=400))
    summary = fit("--basis", f"rbf(a, b, centers={count})", *options)
    assert len(summary["coefficients"]) == count + 1
    assert summary["noise_sd"] < 0.06


NIST = {
    "Norris": 1,
    "Pontius": 2,
    "NoInt1": 1,
    "NoInt2": 1,
    "Filip": 10,
    "Longley": 1,
    **{f"Wampler{k}": 5 for k in range(1, 6)},
}


@needs_data
@pytest.mark.parametrize("path", ["", "baseline"])
@pytest.mark.parametrize("name", NIST)
def test_nist_certified_values(name, path):
    if path and path not in output("--version"):
        pytest.skip("not an x86-64 machine")
    lines = (DATA / f"nist/{name}.dat").read_text().splitlines()
    certified = np.array(
        [line.split()[1:] for line in lines[30:60] if re.match(r"\s*B\d+\s", line)], dtype=float
    )
    rows = np.array([line.split() for line in lines[60:] if line.strip()], dtype=float)
    write(y=rows[:, 0], **{f"x{j}": rows[:, j] for j in range(1, rows.shape[1])})
    options = (
        "--basis",
        f"poly(degree={NIST[name]})",
        *(("--no-intercept",) if "NoInt" in name else ()),
    )
    summary = fit_linear("--estimate", "mle", *options, env={"BELLFIT_SIMD": path})
    np.testing.assert_allclose(coefficients(summary), certified[:, 0], rtol=1e-12)
    if certified[:, 1].all():
        np.testing.assert_allclose(coefficients(summary, "sd"), certified[:, 1], rtol=1e-10)
    else:
        assert (coefficients(summary, "sd") < 1e-7 * certified[:, 0]).all()
