"""Rows that a named family rules out, and options that do not go together."""

from pathlib import Path

import numpy as np
import pytest
from helpers import (
    assert_close,
    coefficients,
    fit,
    fit_linear,
    joined,
    refused,
    report,
    warned,
    write,
)

each_model = pytest.mark.parametrize(
    "model", [("--model", "linear"), ("--kernel", "se(x)"), ()], ids=["linear", "gp", "automatic"]
)


def write_cells(y, path="data.csv", **others):
    columns = {"x": range(1, len(y) + 1), "y": y, **others}
    rows = [",".join(map(str, row)) for row in zip(*columns.values(), strict=True)]
    Path(path).write_text(joined(",".join(columns), rows))
    return path


COUNTS, YES_OR_NO = [1, 0, 3, 2, 0, 4, 1, 2], [1, 0, 0, 1, 0, 1, 1, 0]
SHARES = [0.2, 0.4, 0.3, 0.5, 0.7, 0.6, 0.9, 0.5]
BAD_TARGETS = [
    (("--family", "poisson"), COUNTS, -1),
    (("--family", "poisson"), COUNTS, 1.5),
    (("--family", "poisson"), COUNTS, "<2"),
    (("--family", "negbinomial"), COUNTS, -2),
    (("--family", "negbinomial"), COUNTS, 0.25),
    (("--family", "binomial"), YES_OR_NO, 2),
    (("--family", "binomial"), YES_OR_NO, 0.5),
    (("--family", "binomial"), YES_OR_NO, -1),
    (("--family", "gamma"), SHARES, 0),
    (("--family", "gamma"), SHARES, -3),
    (("--family", "beta"), SHARES, 0),
    (("--family", "beta"), SHARES, 1),
    (("--family", "beta"), SHARES, 1.2),
    (("--family", "student"), SHARES, ">3"),
    (("--floor", 0.2), SHARES, 0.1),
    (("--ceiling", 0.9), SHARES, 1.5),
]


@pytest.mark.parametrize(("flags", "good", "bad"), BAD_TARGETS)
@pytest.mark.parametrize("model", ["linear", "gp"])
def test_a_target_out_of_range_is_refused_with_its_line(model, flags, good, bad):
    says = ["line 5", "'y'", f"not {bad}"]
    rows = write_cells([*good[:3], bad, *good[3:]], "bad.csv")
    refused("fit", rows, "--model", model, *flags, says=says, status=1)
    fit("--model", model, *flags, data=write_cells(good))
    refused("update", "m.bf", rows, "-o", "new.bf", says=says, status=1)
    refused("score", "m.bf", rows, says=says, status=1)


@each_model
@pytest.mark.parametrize(
    ("option", "size", "says"),
    [
        ("--trials", 1, "no more successes than trials"),
        ("--trials", 4.5, "whole"),
        ("--trials", -4, "negative"),
        ("--exposure", -1, "negative"),
        ("--exposure", 0, "exposure"),
    ],
)
def test_a_size_that_cannot_give_the_count(model, option, size, says):
    rows = write_cells(COUNTS, size=[5, 5, 5, size, 5, 5, 5, 5])
    refused("fit", rows, *model, option, "size", says=["line 5", says], status=1)


@each_model
def test_three_classes(model):
    rows = write_cells(["no", "yes", "no", "maybe", "yes", "no"])
    refused("fit", rows, *model, "--family", "binomial", says=["line 5", "maybe"], status=1)


def test_a_class_that_the_target_lacks():
    rows = write_cells(["no", "yes", "no", "yes", "yes", "no"])
    refused("fit", rows, "--event", "maybe", says=["maybe", "yes"])
    fit(data=rows)
    other = write_cells(["no", "maybe"], "new.csv")
    refused("score", "m.bf", other, says=["line 3", "maybe"], status=1)


@each_model
@pytest.mark.parametrize("cells", [["<1", "<2", ">5", "<1"], ["<1", "<2", "<1", "<2"], ["<1"] * 4])
def test_every_cell_a_limit(model, cells):
    refused("fit", write_cells(cells), *model, says="censored", status=1)


@each_model
def test_every_row_censored(model):
    refused("fit", write_cells([0] * 5), *model, "--floor", 0, says="censored", status=1)
    rows = write_cells(SHARES, side=["left"] * 8)
    refused("fit", rows, *model, "--censored", "side", says="censored", status=1)


@pytest.mark.parametrize(
    ("flags", "y"),
    [
        (("--family", "binomial"), [0, 0, 0, 0, 1, 1, 1, 1]),
        (("--link", "probit"), [1, 1, 1, 1, 1, 0, 0, 0]),
        (("--family", "binomial", "--basis", "g"), [0, 1, 0, 1, 1, 1, 1, 1]),
        (("--family", "poisson", "--basis", "g"), [2, 1, 0, 4, 0, 0, 0, 0]),
        (("--basis", "g"), [2, 1.5, 3, 4, "<1", "<1", "<1", "<1"]),
    ],
)
def test_perfect_separation_needs_a_prior(flags, y):
    rows = write_cells(y, g=[0, 0, 0, 0, 1, 1, 1, 1])
    flags = (*flags, "--inputs", "g" if "g" in flags else "x")
    mle = ("--model", "linear", "--estimate", "mle")
    refused("fit", rows, *mle, *flags, says=["separation", "prior"], status=1)
    summary = fit_linear(*flags)
    assert summary["converged"]
    assert np.all(np.abs(coefficients(summary)) < 100)


@pytest.mark.parametrize("model", [("--model", "linear"), ("--solver", "sparse")])
def test_merge_and_like_say_why_not(model):
    fit(*model, "--family", "poisson", data=write_cells(COUNTS))
    refused("merge", "m.bf", "m.bf", "-o", "both.bf", says="poisson")
    refused("fit", "data.csv", "--like", "m.bf", "-o", "other.bf", says="poisson")


def test_a_fit_that_does_not_converge_returns_its_best_and_says_so():
    """Under maximum likelihood, the t's scale falls for ever as the line goes through most rows."""
    x = np.arange(30.0)
    write(x=x, y=0.1 * x + np.where(x % 10 == 3, 5 + x, 0))
    summary = fit_linear("--family", "student", "--estimate", "mle")
    assert_close(coefficients(summary), [0, 0.1], 1e-5)
    assert summary["converged"] != warned(summary, "converge")


@pytest.mark.parametrize(
    ("flags", "says"),
    [
        ("--family poisson --degrees 4", "--degrees"),
        ("--family student --degrees 0", "--degrees"),
        ("--family student --noise 0", "--noise 0"),
        ("--family gamma --exposure s", "--exposure"),
        ("--family poisson --trials s", "--trials"),
        ("--family poisson --link probit", "--link"),
        ("--family normal --event yes", "--event"),
        ("--family student --floor 0", "--floor"),
        ("--family poisson --censored s", "--censored"),
        ("--family gamma --log-target", "--log-target"),
        ("--family poisson --noise 1", "--noise"),
        ("--family beta --noise-column s", "--noise-column"),
        ("--family poisson --noise varying", "--noise"),
        ("--exposure s --trials s", "--trials"),
        ("--exposure s --censored s", "--censored"),
        ("--degrees 4 --floor 0", "--floor"),
        ("--floor 2 --ceiling 1", "--floor"),
        ("--floor 0 --log-target", "--floor"),
        ("--floor 0 --noise 0", "--noise 0"),
        ("--family cauchy", "student"),
        ("--link cloglog", "probit"),
    ],
)
def test_options_that_do_not_go_together(flags, says):
    refused("fit", write_cells(COUNTS, s=[1] * 8), *flags.split(), says=says, status=2)


@pytest.mark.parametrize("option", ["--exposure", "--trials", "--censored"])
def test_a_column_that_is_absent_or_the_target(option):
    refused("fit", write_cells(COUNTS), option, "size", says="size")
    refused("fit", "data.csv", "--target", "y", option, "y", says="'y'")


@pytest.mark.parametrize(
    ("flags", "says"),
    [
        ("--quantiles 0", "--quantiles"),
        ("--quantiles 0.5,1.5", "--quantiles"),
        ("--quantiles half", "--quantiles"),
        ("--above 3 --below 1", "--above"),
        ("--above nan", "--above"),
    ],
)
def test_bad_options_of_predict(flags, says):
    fit_linear("--family", "poisson", data=write_cells(COUNTS))
    refused("predict", "m.bf", "data.csv", *flags.split(), says=says, status=2)


@each_model
@pytest.mark.parametrize(
    ("marks", "sides"),
    [
        ({-1: "left", 0: "none", 1: "right"}, [-1, 0, 0, 0, 0, 0, 1, 0]),
        ({-1: "Left", 0: "None", 1: "RIGHT"}, [-1, 0, 0, 0, 0, 0, 1, 0]),
        ({-1: "left", 0: "none"}, [-1, 0, -1, 0, 0, 0, 0, 0]),
        ({0: "false", 1: "true"}, [0, 0, 0, 0, 1, 0, 1, 0]),
        ({-1: -1, 0: 0, 1: 1}, [-1, 0, 0, 0, 0, 0, 1, 0]),
    ],
)
def test_a_censored_column_equals_marked_cells(model, marks, sides):
    cells = [f"{'<=>'[side + 1]}{y}".lstrip("=") for side, y in zip(sides, SHARES, strict=True)]
    expected = fit(*model, data=write_cells(cells))
    rows = write_cells(SHARES, side=[marks[side] for side in sides])
    summary = fit(*model, "--censored", "side", data=rows)
    assert (summary["rows"], summary["rows_censored"]) == (8, 2)
    assert summary["log_evidence"] == pytest.approx(expected["log_evidence"], abs=1e-6)
    assert report("score", "m.bf", rows)["rows_censored"] == 2


@pytest.mark.parametrize(("good", "bad"), [("left", "sideways"), (0, 2), (0, 0.5)])
def test_a_censored_column_with_another_mark(good, bad):
    rows = write_cells(SHARES, side=[good] * 3 + [bad] + [good] * 4)
    refused("fit", rows, "--censored", "side", says=["line 5", "left, none or right"], status=1)
