"""A category with so many levels that a linear model sets them apart."""

import numpy as np
import pytest
from helpers import (
    assert_close,
    assert_same_predictions,
    coefficients,
    condition,
    fit_linear,
    matrix,
    output,
    predict,
    refused,
    report,
    write,
)

LEVELS = 150
NAMES = np.array([f"s{k:03}" for k in range(LEVELS)])


@pytest.fixture
def rows():
    random = np.random.default_rng(1)
    level = random.permutation(np.r_[np.arange(LEVELS), random.zipf(1.5, 450) % LEVELS])
    x, kind = 50 + random.normal(size=600), random.integers(3, size=600)
    y = 2 * x + kind + random.normal(size=LEVELS)[level] + random.normal(0, 0.5, 600)
    columns = {"x": x, "site": NAMES[level], "kind": np.array(list("abc"))[kind], "y": y}
    write(**columns)
    write("new.csv", **{name: values[:40] for name, values in columns.items()})
    design = np.column_stack([np.ones(600), x, np.eye(LEVELS)[level, 1:], np.eye(3)[kind, 1:]])
    return columns, design


def test_a_flat_prior_gives_least_squares(rows):
    columns, design = rows
    summary = fit_linear("--prior", "flat")
    weights, squares, *_ = np.linalg.lstsq(design, columns["y"], rcond=None)
    spare = len(design) - len(weights)
    assert_close(coefficients(summary), weights)
    inverse = np.linalg.pinv(design)
    assert_close(summary["covariance"], inverse @ inverse.T * squares / (spare - 2))
    assert summary["r_squared"] == pytest.approx(1 - squares[0] / 600 / columns["y"].var())


def test_a_fixed_prior_gives_the_conditioned_gaussian(rows):
    columns, design = rows
    summary = fit_linear("--prior-sd", 3, "--noise", 0.5)
    prior = 9 * design @ design.T
    noisy = prior + 0.25 * np.eye(600)
    mean, covariance, evidence = condition(noisy, prior[:, :40], prior[:40, :40], columns["y"])
    assert summary["log_evidence"] == pytest.approx(evidence, abs=1e-5)
    assert_close(predict()["mean"], mean, 1e-8)
    assert_close(predict()["latent_sd"], np.sqrt(np.diag(covariance)), 1e-7)
    assert_close(predict("--from-prior")["latent_sd"], np.sqrt(np.diag(prior)[:40]))


@pytest.mark.parametrize("is_weighted", [False, True])
def test_the_default_prior_gives_what_dense_algebra_does(rows, is_weighted):
    """A product with a column of zeros changes nothing, but keeps the levels in the Gram matrix.
    It does count among the terms that share the signal, which moves that prior a little."""
    columns, _ = rows
    columns |= {"error": np.random.default_rng(2).uniform(0.3, 0.7, 600), "zero": np.zeros(600)}
    write(**columns)
    write(
        "new.csv",
        **{name: values[:40] for name, values in columns.items()}
        | {"site": np.r_[["new"], NAMES[:39]]},
    )
    flags = ("--target", "y", *(("--noise-column", "error") if is_weighted else ()))
    apart = fit_linear("--basis", "x + site + kind", *flags)
    dense = fit_linear("--basis", "x + site + kind + zero * site", *flags, model="dense.bf")
    for field in "log_evidence", "log_likelihood", "r_squared", "noise_sd":
        assert apart[field] == pytest.approx(dense[field], rel=1e-3)
    assert_same_predictions(predict(), predict(model="dense.bf"), 2e-3)


def test_parts_with_few_levels_merge_into_the_whole(rows):
    columns, _ = rows
    order = np.argsort(columns["site"])[::-1]
    for name, part in zip("abc", np.split(order, [60, 300]), strict=True):
        write(f"{name}.csv", **{key: values[part] for key, values in columns.items()})
        fit_linear(
            "--basis", "x + site + kind", "--target", "y", data=f"{name}.csv", model=f"{name}.bf"
        )
    whole = fit_linear("--basis", "x + site + kind", "--target", "y")
    merged = report("merge", "a.bf", "b.bf", "c.bf", "-o", "merged.bf")
    assert_close(coefficients(merged), coefficients(whole), 1e-7)
    output("update", "a.bf", "b.csv", "-o", "a.bf")
    output("update", "a.bf", "c.csv", "-o", "a.bf")
    assert_same_predictions(predict(model="a.bf"), predict(), 1e-7)


def test_leaving_rows_out_has_its_closed_form(rows):
    columns, design = rows
    fit_linear("--prior-sd", 3, "--noise", 0.5)
    precision = np.linalg.inv(9 * design @ design.T + 0.25 * np.eye(600))
    errors = precision @ columns["y"] / np.diag(precision)
    rmse = report("score", "m.bf", "data.csv", "--loo")["rmse"]
    assert rmse == pytest.approx(np.sqrt(np.mean(errors**2)), rel=1e-7)


def test_draws_of_the_weights_have_their_covariance(rows):
    summary = fit_linear()
    draws = matrix(output("sample", "m.bf", "--weights", "--draws", 4000))[1:, 1:]
    sds = coefficients(summary, "sd")
    assert_close(
        np.cov(draws) / np.outer(sds, sds), summary["covariance"] / np.outer(sds, sds), 0.1
    )


def test_least_squares_names_a_column_that_the_levels_explain(rows):
    columns, _ = rows
    area = np.searchsorted(NAMES, columns["site"]) ** 0.5
    write(site=columns["site"], area=area, y=columns["y"])
    refused("fit", "data.csv", "--model", "linear", "--prior", "flat", says=["'area'", "'site'"])
    write(site=columns["site"], x=columns["x"], twice=2 * columns["x"], y=columns["y"])
    result = refused("fit", "data.csv", "--model", "linear", "--prior", "flat", says="'twice'")
    assert "'site'" not in result.stderr


@pytest.mark.parametrize("flags", [(), ("--noise", 0)])
def test_rows_without_noise_converge(rows, flags):
    columns, design = rows
    write(**columns | {"y": design @ np.cos(np.arange(design.shape[1]))})
    summary = fit_linear(*flags)
    assert summary["converged"]
    assert_close(coefficients(summary), np.cos(np.arange(design.shape[1])), 1e-7)


@pytest.mark.parametrize("flags", [("--prior", "ard"), ("--family", "student")])
def test_other_fits_take_the_levels_back(rows, flags):
    fit_linear()
    usual = predict()["mean"]
    fit_linear(*flags)
    output("update", "m.bf", "new.csv", "-o", "m.bf")
    assert np.abs(predict()["mean"] - usual).mean() < 0.2
