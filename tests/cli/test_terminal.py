"""The text chart that follows a fit on a terminal."""

import re

import numpy as np
import pytest
from helpers import output, write
from terminal import on_terminal


def chart_on_terminal(*words, **options):
    shown = on_terminal("fit", "data.csv", *words, **options)
    summary = output("fit", "data.csv", *words)
    assert shown.startswith(summary)
    return shown.removeprefix(summary)


@pytest.fixture(autouse=True)
def _rising_line(_in_temporary_folder, random):
    write(dose=np.arange(20), y=np.arange(20) + 1.5 * random.normal(size=20))


@pytest.mark.parametrize("words", [(), ("--model", "linear")])
def test_it_has_the_data_the_mean_and_the_band(words):
    chart = chart_on_terminal(*words, NO_COLOR="1", LC_ALL="C")
    assert chart.isascii()
    assert all(word in chart for word in ("dose", "o data", "* mean", ". 95% interval"))
    rows = [line.split("|")[1] for line in chart.splitlines() if "|" in line]
    assert "".join(rows).count("o") == 20
    starts = [row.index("*") for row in rows if "*" in row]
    assert len(starts) > 8
    assert starts == sorted(starts, reverse=True)


@pytest.mark.parametrize("columns", [30, 61, 120])
def test_it_fits_the_width(columns):
    lines = chart_on_terminal(columns=columns, NO_COLOR="1").splitlines()
    assert columns - 3 < max(map(len, lines)) <= columns


def test_colour_is_all_that_no_color_takes_away():
    colored, plain = chart_on_terminal(), chart_on_terminal(NO_COLOR="1")
    assert "\033[" in colored
    assert re.sub("\033\\[[0-9;]*m", "", colored) == plain == chart_on_terminal(TERM="dumb")


def test_when_there_is_none(curve):
    assert chart_on_terminal() == ""
    write(x=curve.x[:, 0], y=curve.y)
    assert chart_on_terminal("--json") == chart_on_terminal("--quiet") == ""
    assert chart_on_terminal(columns=10) == ""
    assert "░" not in output("fit", "data.csv")


def test_a_single_row_draws():
    write(x=[1], y=[2])
    assert chart_on_terminal().count("•") == 2
