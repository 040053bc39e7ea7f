"""An estimator's report against the command's."""

import html
import re
from pathlib import Path

import pytest
from helpers import fit, output

import bellfit
from bellfit import BayesianLinearRegressor, GPRegressor


def charts_of(page):
    charts = re.findall(r"<svg.*?</svg>", page, re.DOTALL)
    assert charts
    return charts


@pytest.mark.parametrize(
    ("options", "flags"),
    [
        ({}, ""),
        ({"level": 0.9, "draws": 2, "seed": 4}, "--level 0.9 --draws 2 --seed 4"),
        ({"at": [{"a": 1, "b": 2}, "a=3,b=2"]}, "--at a=1,b=2 --at a=3,b=2"),
        ({"grid": {"a": (0, 9, 20)}}, "--grid a=0:9:20"),
        ({"grid": {"a": "0:9:20"}}, "--grid a=0:9:20"),
    ],
)
def test_the_charts_are_the_commands(curve, options, flags):
    fit("--target", "y", "--kernel", "se", "--hyper", "map")
    output("report", "m.bf", "-o", "tool.html", *flags.split())
    page = bellfit.load("m.bf").report(Path("own.html"), **options)
    assert Path("own.html").read_text() == page
    assert charts_of(page) == charts_of(Path("tool.html").read_text())


def test_a_linear_model_is_given_its_rows(curve):
    frame = bellfit.read("data.csv")
    model = BayesianLinearRegressor().fit(frame, "y")
    model.save("m.bf")
    output("report", "m.bf", "--data", "data.csv", "-o", "tool.html")
    expected = charts_of(Path("tool.html").read_text())
    assert charts_of(model.report(X=frame, y="y")) == expected
    assert charts_of(model.report(X=curve.x, y=curve.y)) == expected
    assert len(charts_of(model.report())) < len(expected)


def test_a_notebook_shows_the_page_and_names_stay_text(curve):
    name = '"><script>alert(1)</script>'
    page = GPRegressor("se").fit({name: curve.x[:, 0]}, curve.y).report(ahead=3, step=0.5)
    assert name not in page
    assert (
        html.unescape(
            re.fullmatch(r'<iframe [^<>]*srcdoc="([^"]*)"></iframe>', page._repr_html_())[1]
        )
        == page
    )
    assert len(repr(page)) < 80


@pytest.mark.parametrize(
    ("arguments", "kind", "says"),
    [
        ({"level": 2}, ValueError, "^level must be between"),
        ({"step": 1}, ValueError, "^step goes with ahead"),
        ({"at": {"x3": 1}}, ValueError, "no 'x3'"),
        ({"grid": {"x1": 3}}, ValueError, "^grid takes"),
        ({"levl": 0.9}, TypeError, "did you mean 'level'"),
        ({"X": [[1, 2]]}, ValueError, "requires y"),
        ({"path": [[1, 2]]}, TypeError, "a path first"),
        ({"path": "absent/r.html"}, FileNotFoundError, "absent/r.html"),
    ],
)
def test_a_refusal_leaves_the_old_page(curve, arguments, kind, says):
    Path("r.html").write_text("old")
    with pytest.raises(kind, match=says):
        BayesianLinearRegressor().fit(curve.x, curve.y).report(**{"path": "r.html", **arguments})
    assert Path("r.html").read_text() == "old"


def test_several_targets_have_a_report_each(curve):
    model = BayesianLinearRegressor().fit(curve.x, {"depth": curve.y, "width": -curve.y})
    with pytest.raises(ValueError, match="estimators_"):
        model.report()
    assert ["depth" in one.report() for one in model.estimators_] == [True, False]
