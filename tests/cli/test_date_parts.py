"""--date makes one column of a date's parts."""

from datetime import datetime, timedelta
from pathlib import Path

import numpy as np
import pytest
from helpers import fit_linear, output, refused, report, table, warned

MOMENTS = [datetime(2019, 12, 30) + timedelta(hours=317 * i) for i in range(40)]


def text_of(header, form, moments=MOMENTS):
    gap = ";" if ";" in header else "," if "," in header else " "
    rows = (f"{t.strftime(form)}{gap}{i % 5 + i / 4}" for i, t in enumerate(moments))
    return "\n".join([header, *rows]) + "\n"


def numbers(summary):
    return summary["inputs"], summary["rows"], summary["coefficients"]


@pytest.mark.parametrize(
    ("header", "form", "parts", "whole"),
    [
        ("year,month,y", "%Y,%-m", "year,month", "%Y-%m"),
        ("Month,Year,y", "%b,%Y", "year,month", "%Y-%m"),
        ("d m yyyy y", "%d %m %Y", "yyyy,m,d", "%Y-%m-%d"),
        (",Y,M,D,H,y", ",%Y,%m,%d,%H", "1,2,3,4", "%Y-%m-%dT%H:00"),
        ("Y,M,D,at,y", "%Y,%m,%d,%H:30", "Y,M,D,at", "%Y-%m-%dT%H:30"),
        ("Y,M,D,h,mn,s,y", "%Y,%m,%d,%H,7,1.5", "Y,M,D,h,mn,s", "%Y-%m-%dT%H:07:01.5"),
        ("Y,period,D,y", "%Y,M%m,%d", "Y,period,D", "%Y-%m-%d"),
        ("Date;Time;y", "%d.%m.%Y;%H:%M", "Date,Time", "%Y-%m-%dT%H:%M"),
    ],
)
def test_parts_give_the_model_of_whole_dates(header, form, parts, whole):
    expected = fit_linear(data="-", stdin=text_of("date,y", whole))
    Path("data.csv").write_text(text_of(header, form))
    assert numbers(fit_linear("--date", parts)) == numbers(expected)
    scores = report("score", "m.bf", "data.csv")
    assert scores["rmse"] == report("score", "m.bf", "-", stdin=text_of("date,y", whole))["rmse"]
    assert report("update", "m.bf", "data.csv")["rows"] == 2 * len(MOMENTS)


def test_predictions_keep_the_parts_and_can_be_scored():
    text = text_of("year,x,month,y", "%Y,%H,%m")
    assert fit_linear("--date", "year,month", data="-", stdin=text)["inputs"] == ["date", "x"]
    result = table("predict", "m.bf", "-", stdin="month,year,x\n2,2021,1\n,2021,1\n")
    assert list(result)[:4] == ["date", "month", "year", "x"]
    assert result["mean"][0] == table("predict", "m.bf", "--at", "date=2021-02-01,x=1")["mean"]
    assert np.isnan(result["mean"][1])
    written = output("predict", "m.bf", "-", stdin=text)
    assert report("score", "m.bf", "-", stdin=written) == report("score", "m.bf", "-", stdin=text)


def test_a_long_file_is_joined_in_every_batch():
    moments = [datetime(1990, 1, 1) + timedelta(hours=i) for i in range(150_000)]
    Path("data.csv").write_text(text_of("Y,M,D,H,y", "%Y,%m,%d,%H", moments))
    summary = fit_linear("--date", "Y,M,D,H", "--estimate", "mle")
    assert summary["rows"] == len(moments)
    assert summary["coefficients"][1]["mean"] == pytest.approx(24 / 4)


@pytest.mark.parametrize(
    ("header", "form", "parts"),
    [
        ("YEAR,MO,DY,y", "%Y,%m,%d", "YEAR,MO,DY"),
        ("YY MM DD hh mm y", "%Y %m %d %H %M", "YY,MM,DD,hh,mm"),
        ("Date,Time,y", "%Y-%m-%d,%H:%M", "Date,Time"),
    ],
)
def test_the_summary_points_to_it(header, form, parts):
    text = text_of(header, form)
    assert warned(fit_linear(data="-", stdin=text), f"--date '{parts}'")
    assert not warned(fit_linear("--date", parts, data="-", stdin=text), "--date")


@pytest.mark.parametrize(
    ("header", "form"),
    [("year,mm,y", "%Y,1%d"), ("yr,month,y", "%H,%m"), ("date,lap time,y", "%Y-%m-%d,0:%H:%M")],
)
def test_no_pointer_to_columns_that_are_no_parts(header, form):
    assert not warned(fit_linear(data="-", stdin=text_of(header, form)), "--date")


def test_no_pointer_where_the_parts_are_not_in_use():
    text = text_of("year,month,x,y", "%Y,%m,%d")
    assert not warned(fit_linear("--inputs", "x", data="-", stdin=text), "--date")


@pytest.mark.parametrize(
    ("text", "flags", "says"),
    [
        ("Y,M,y\n2020,1,1\n2020,13,2\n", ["Y,M"], ["line 3, column 'M'", "'13' is no month"]),
        ("Y,M,D,y\n2021,2,28,1\n2021,2,29,2\n", ["Y,M,D"], ["line 3, column 'D'", "no day"]),
        ("Y,M,y\n98,1,1\n99,2,2\n", ["Y,M"], ["line 2", "four digits"]),
        ("D,T,y\n2020-01-01,130,1\n", ["D,T"], ["column 'T'", "14:30"]),
        ("Y,M,Date,y\n2020,1,5,1\n", ["Y,M"], ["column 3 has that name"]),
        ("Y,M,y\n2020,1,1\n", ["Y,Q"], ["'Q'", "no column"]),
        ("Y,M,y\n2020,1,1\n", ["Y,Y"], ["twice"]),
        ("Y,quarter,y\n2020,1,1\n", ["Y,quarter"], ["'quarter' cannot be part 2"]),
        ("Y,day,month,y\n2020,1,2,1\n", ["Y,day,month"], ["'day' cannot be part 2"]),
        ("Y,M,D,T,y\n2020,1,1,0015,1\n", ["Y,M,D,T"], ["'0015' is no hour"]),
        ("Y,M,y\n2020,1,1\n", ["Y"], ["--date takes"]),
        ("Y,M,a,b\n2020,1,1,2\n", ["Y,M", "--target", "3"], ["'3' is unclear", "'a'"]),
        ("Y,M,y\n2020,1,1\n2020,2\n2020,3,1\n", ["Y,M"], ["line 3 has 2 cells"]),
    ],
)
def test_faults(text, flags, says):
    refused("fit", "-", "--date", *flags, stdin=text, says=says)
