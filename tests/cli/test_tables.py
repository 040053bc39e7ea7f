"""Reading CSV, making points, and writing results."""

import csv
import io
from pathlib import Path

import numpy as np
import pytest
from helpers import (
    assert_close,
    fit,
    fit_linear,
    matrix,
    output,
    predict,
    refused,
    run,
    table,
    write,
)

CLEAN = "x,y\n1,2.5\n2,4.1\n3,5.9\n4,8.4\n"


@pytest.mark.parametrize(
    "text",
    [
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        "\ufeff" + CLEAN.rstrip(),
        '"x","y"\n"1","2.5"\n" 2 ",4.1\n3,"5.9"\n4,8.4\n',
        "\n x , y\n\n+1 ,\t2.5\n  \n2.0,41e-1\n3.,5.9\n4,8.4\n\n",
    ],
)
def test_spellings_of_one_table(text):
    expected = fit_linear(data="-", stdin=CLEAN)
    Path("data.csv").write_bytes(text.encode())
    assert fit_linear() == expected


def test_a_file_without_a_header_loses_no_row():
    summary = fit_linear(data="-", stdin=CLEAN[4:])
    assert (summary["rows"], summary["inputs"], summary["target"]) == (4, ["c1"], "c2")


def test_roles():
    Path("data.csv").write_text("note,mass (g),t,y\nfirst,1,5,2\nsecond,2,3,4.5\nthird,4,4,8\n")
    assert fit_linear("--ignore", "note")["inputs"] == ["mass (g)", "t"]
    assert fit_linear("--inputs", "t, mass (g)")["inputs"] == ["t", "mass (g)"]
    assert fit_linear("--basis", "log(`mass (g)`)", "--target", "t")["inputs"] == ["mass (g)"]
    assert fit("--kernel", "se(`mass (g)`)")["kernel"].startswith("se(`mass (g)`, sd=")
    assert fit("--basis", "t", "--ignore", "note")["inputs"] == ["mass (g)", "t"]


def test_missing_cells_skip_a_row_or_empty_its_results():
    summary = fit_linear(data="-", stdin=CLEAN + "5,NA\n,3\nNaN,1\n")
    assert (summary["rows"], summary["rows_skipped"]) == (4, 3)
    Path("new.csv").write_text("x,other\n1,7\n,8\n3,9\n")
    result = predict("--covariance", "c.csv")
    assert np.isnan(result["mean"]).tolist() == [False, True, False]
    assert result["other"].tolist() == [7, 8, 9]
    covariance = matrix(Path("c.csv").read_text())
    assert np.isnan(covariance).sum() == 5
    assert_close(np.diag(covariance)[::2], result["latent_sd"][::2] ** 2, 1e-14)
    assert np.isnan(table("sample", "m.bf", "new.csv")["draw_1"]).tolist() == [False, True, False]
    assert "1 row has a missing value" in run("predict", "m.bf", "new.csv").stderr
    assert run("predict", "m.bf", "new.csv", "--quiet").stderr == ""


def test_a_blank_line_among_one_column_of_points_keeps_its_place():
    fit_linear(data="-", stdin=CLEAN)
    assert np.isnan(predict(points="-", stdin="x\n1\n\n3\n")["mean"]).tolist() == [
        False,
        True,
        False,
    ]


def test_text_passes_through_but_never_as_a_formula():
    fit_linear(data="-", stdin=CLEAN)
    notes = ['say "hi", twice', "two\nlines", "Größe", " padded ", "-3.5", "=1+1", "@x", "-a1", ""]
    with open("new.csv", "w", newline="", encoding="utf-8") as file:
        csv.writer(file, quoting=csv.QUOTE_ALL).writerows(
            [["=note", "x"], *([note, 1] for note in notes)]
        )
    header, *rows = csv.reader(io.StringIO(output("predict", "m.bf", "new.csv")))
    assert header[:4] == ["'=note", "x", "mean", "sd"]
    assert [row[0] for row in rows] == [*notes[:5], "'=1+1", "'@x", "'-a1", ""]


def test_a_taken_name_needs_a_prefix():
    fit_linear(data="-", stdin=CLEAN)
    write("new.csv", x=[1], sd=[2])
    assert refused("predict", "m.bf", "new.csv", says=["'sd'", "--prefix"]).stdout == ""
    assert list(predict("--prefix", "p_"))[:4] == ["x", "sd", "p_mean", "p_sd"]


def test_points_from_options(curve):
    fit_linear()
    grid = table("predict", "m.bf", "--grid", "a=0:1:11", "--grid", "b=5:6:2")
    assert grid["a"][::2].tolist() == [k / 10 for k in range(11)]
    assert grid["b"][:4].tolist() == [5, 6, 5, 6]
    listed = table("predict", "m.bf", "--at", "b=6, a=0.3", "--at", "b=5,a=1")
    assert listed["mean"].tolist() == grid["mean"][[7, 20]].tolist()
    mixed = table("predict", "m.bf", "--at", "b=6", "--grid", "a=0:1:11")
    assert mixed["mean"].tolist() == grid["mean"][1::2].tolist()
    refused("predict", "m.bf", "--ahead", 3, says="one input", status=2)
    refused("predict", "m.bf", "--at", "a=1", says="no column 'b'")
    refused("predict", "m.bf", "--grid", "a=0:1", says="first:last:count", status=2)
    refused("predict", "m.bf", "--at", "a=1,b=2", "--at", "a=1", says="same columns", status=2)
    refused("predict", "m.bf", "new.csv", "--at", "a=1,b=2", says="one way", status=2)


@pytest.mark.parametrize(("model", "months"), [("gp", 120), ("linear", 3000)])
def test_ahead_does_not_drift_with_rounded_values(random, model, months):
    kept = random.permutation(np.delete(np.arange(months), [months - 30, months - 29, months - 7]))
    write(x=np.round(1700 + kept / 12, 2), y=random.normal(size=len(kept)))
    fit("--model", model)
    expected = 1700 + (months + np.arange(120)) / 12
    assert np.abs(table("predict", "m.bf", "--ahead", 120)["x"] - expected).max() < 0.01
    stepped = table("predict", "m.bf", "--ahead", 2, "--step", 5)["x"]
    assert stepped.tolist() == pytest.approx(round(1700 + (months - 1) / 12, 2) + np.array([5, 10]))


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("", "empty"),
        ("\n\n", "empty"),
        ("x,y\n", "no rows"),
        ("x,y\n1,\n2,NA\n", ["missing value", "column 'y'"]),
        ("x,y\n1,2\n2,abc\n", ["line 3", "column 'y'", "'abc' is not a number"]),
        ("x,y\n1,2\n\n1.5e,3\n", ["line 4", "column 'x'"]),
        ("x,y\n1,2\n0x10,3\n", ["line 3", "not a number"]),
        ("x,y\n1,-inf\n", ["line 2", "column 'y'", "not a finite number"]),
        ("x,y\n1,1e999\n", ["line 2", "not a finite number"]),
        ("x,y\n1,2\n3,1e200\n", ["line 3", "too large"]),
        ("x,y\n1,1e-170\n2,3e-170\n", "too small"),
        ("x,y\n1,2\n3\n", "line 3 has 1 cell, but the header has 2"),
        ("x,y\n1,5,2,5\n", "line 2 has 4 cells"),
        ('x,y\n1,2\n"3,4\n5,6\n', "line 3: a quote is never closed"),
        ('x,y\n"1"2,3\n', "after its closing quote"),
        ('"a\nb",y\n1,2\n3,z\n', "line 4"),
        ("x,x,y\n1,2,3\n", "both called 'x'"),
        ("x,y\n1,2\n3,\0\0\n", ["line 3", "zero byte"]),
    ],
)
def test_bad_files(text, says):
    Path("data.csv").write_text(text)
    assert "data.csv" in refused("fit", "data.csv", says=says, status=1).stderr
