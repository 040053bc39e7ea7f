"""Dates as inputs, checked against Python's datetime."""

from datetime import UTC, date, datetime, timedelta, timezone
from pathlib import Path

import numpy as np
import pytest
from helpers import (
    assert_close,
    assert_same_predictions,
    fit,
    fit_linear,
    matrix,
    output,
    predict,
    refused,
    report,
    run,
    table,
    write,
)

EPOCH = datetime(1970, 1, 1)


def text_of(cells, values=None):
    values = range(len(cells)) if values is None else values
    return "t,y\n" + "".join(f'"{cell}",{y}\n' for cell, y in zip(cells, values, strict=True))


def days_read(cells, *flags, **options):
    """A line through the origin with slope 1 predicts the days since 1970."""
    line = text_of(["1970-01-01", "1970-01-02", "1970-01-03"])
    fit_linear("--estimate", "mle", data="-", stdin=line)
    return table("predict", "m.bf", "-", *flags, stdin=text_of(cells), **options)["mean"]


def days_of(moments):
    return [(moment - EPOCH) / timedelta(days=1) for moment in moments]


@pytest.mark.parametrize(
    "form",
    [
        *[
            "%Y-%m-%d",
            "%Y/%m/%d",
            "%Y.%m.%d",
            "%Y%m%d",
            "%Y-%m",
            "%Y/%m",
            "%m/%Y",
            "%m.%Y",
            "%YM%m",
            "%d/%m/%Y",
            "%m/%d/%Y",
        ],
        *[
            "%d.%m.%Y",
            "%-m/%-d/%y",
            "%d-%b-%Y",
            "%d-%b-%y",
            "%d%b%Y",
            "%b-%y",
            "%Y-%b-%d",
            "%G-W%V-%u",
        ],
        *["%Y-%m-%dT%H:%M:%S", "%Y-%m-%d %H:%M", "%Y-%m-%dT%H:%M:%S.%fZ", "%Y%m%dT%H%M%SZ"],
        *["%d %B %Y", "%B %d, %Y", "%b %Y", "%a, %d %b %Y %H:%M:%S GMT", "%m/%d/%Y %I:%M %p"],
    ],
)
def test_forms(random, form):
    seconds = random.uniform(0, 2e9, 40).round(3)
    cells = [(EPOCH + timedelta(seconds=s)).strftime(form) for s in seconds]
    expected = [datetime.strptime(cell, form.replace("%-", "%")) for cell in cells]
    assert report("inspect", "-", stdin=text_of(cells))["columns"][0]["type"] == "date"
    assert_close(days_read(cells), days_of(expected), 1e-13)


def test_zones_quarters_and_clocks():
    moment = datetime(2021, 3, 28, 0, 30, tzinfo=UTC)
    cells = [moment.astimezone(timezone(timedelta(hours=h))).isoformat() for h in (-8, 0, 5.5)]
    elsewhere = {"TZ": "Asia/Tokyo", "LC_ALL": "de_DE.UTF-8"}
    assert_close(days_read(cells, env=elsewhere), days_of([moment.replace(tzinfo=None)] * 3), 1e-14)
    assert_close(days_read(["2020-Q2", "2020Q2", "Q2 2020"]), days_of([datetime(2020, 4, 1)] * 3))
    clocks = text_of(["06:00", "12:00:00", "6:00 PM", "36:00"], [0.25, 0.5, 0.75, 1.5])
    line = fit_linear("--estimate", "mle", data="-", stdin=clocks)["coefficients"]
    assert_close([entry["mean"] for entry in line], [0, 1])


def test_the_whole_column_decides_the_order():
    early = ["01/02/2020"] * 200_000
    for last, first in ("13/02/2020", datetime(2020, 2, 1)), ("02/13/2020", datetime(2020, 1, 2)):
        assert_close(days_read([*early, last])[:1], days_of([first]))
    doubtful = text_of(["01/02/2020", "03/02/2020", "05/06/2020"])
    refused("fit", "-", stdin=doubtful, says=["column 't'", "--date-order"], status=1)
    assert_close(days_read(["01/02/2020"], "--date-order", "mdy"), days_of([datetime(2020, 1, 2)]))
    mixed = text_of(["13/02/2020", "02/13/2020"])
    refused("fit", "-", stdin=mixed, says=["line 3", "--date-order"])
    refused("fit", "-", stdin=text_of(["21-03-15", "21-03-16"]), says="ymd")


def test_the_model_remembers_the_order():
    fit_linear(data="-", stdin=text_of(["01/02/2020", "13/02/2020", "20/03/2020"]))
    iso = table("predict", "m.bf", "--at", "t=2020-04-03")["mean"]
    assert table("predict", "m.bf", "-", stdin="t\n03/04/2020\n")["mean"] == iso
    assert table("predict", "m.bf", "--at", "t=03/04/2020")["mean"] == iso
    assert table("predict", "m.bf", "--grid", "t=03/04/2020:04/04/2020:2")["mean"][0] == iso
    assert "another order" in run("predict", "m.bf", "--at", "t=04/13/2020").stderr
    refused("predict", "m.bf", "--at", "t=10:00", says="times alone")


def test_faults():
    refused("fit", "-", stdin=text_of(["2021-02-27", "2021-02-28", "2021-02-29"]), says="line 4")
    refused("fit", "-", stdin=text_of(["Jan-68", "Jan-69"]), says="century")
    assert "two-digit" in run("fit", "-", stdin=text_of(["Jan-70", "Jan-71"])).stderr
    compact = text_of(["19580329", "19580405", "19590101"])
    assert fit_linear("--type", "t=number", data="-", stdin=compact)["input_types"] == ["number"]
    assert fit_linear(data="-", stdin=compact)["input_types"] == ["date"]
    refused("predict", "m.bf", "--at", "t=5", says="a date", status=2)
    refused("predict", "m.bf", "--ahead", 1, "--step", 5, says="duration", status=2)
    refused("fit", "-", "--kernel", "se(t, length=3)", stdin=compact, says="duration")


def test_a_model_of_dates_is_the_model_of_their_days(random):
    days = np.sort(random.choice(900, 40, replace=False)) + 18000
    y = np.sin(days / 58) + 0.1 * random.normal(size=40)
    Path("dates.csv").write_text(text_of([date(1970, 1, 1) + timedelta(int(d)) for d in days], y))
    write(t=days, y=y)
    kernel = "se(t, length={}) * periodic(t, period={})"
    dated = fit("--kernel", kernel.format("100w", "1y"), data="dates.csv", model="d.bf")
    fit("--kernel", kernel.format(700, 365.2425))
    assert "period=1y" in dated["kernel"]
    assert_same_predictions(predict(model="d.bf", points="dates.csv"), predict(points="data.csv"))
    apart = matrix(
        output("kernel", "se(t, sd=1, length=12h)", "--grid", "t=2020-01-01:2020-01-02:2")
    )
    assert_close(apart[0], [1, np.exp(-2)])


@pytest.mark.parametrize(
    ("cells", "flags", "expected"),
    [
        (["1949-10", "1949-11", "1949-12"], [], ["1950-01-01", "1950-02-01"]),
        (["2019-10-31", "2019-11-30", "2019-12-31"], [], ["2020-01-31", "2020-02-29"]),
        (["2019-Q1", "2019-Q2", "2019-Q4"], [], ["2020-01-01", "2020-04-01"]),
        (["20011215", "20011222", "20011229"], [], ["2002-01-05", "2002-01-12"]),
        (
            ["2020-01-01 22:00", "2020-01-01 23:00"],
            [],
            ["2020-01-02T00:00:00", "2020-01-02T01:00:00"],
        ),
        ([f"2024-01-{d:02}" for d in (3, 4, 5, 8, 9, 10, 11)], [], ["2024-01-12", "2024-01-15"]),
        (["2020-01-30", "2020-01-31"], ["--step", "1mo"], ["2020-02-29", "2020-03-31"]),
    ],
)
def test_ahead(cells, flags, expected):
    fit_linear(data="-", stdin=text_of(cells))
    assert table("predict", "m.bf", "--ahead", 2, *flags)["t"] == expected


@pytest.mark.parametrize(
    ("grid", "expected"),
    [
        ("2020-01:2020-03:3", ["2020-01-01", "2020-02-01", "2020-03-01"]),
        ("2020-01-31:2020-03-31:3", ["2020-01-31", "2020-02-29", "2020-03-31"]),
        ("2020:2022:3", ["2020-01-01", "2021-01-01", "2022-01-01"]),
        ("2020-01-01:2020-01-05:3", ["2020-01-01", "2020-01-03", "2020-01-05"]),
        ("2020-01-01T10:00:2020-01-01T10:30:15:2", ["2020-01-01T10:00:00", "2020-01-01T10:30:15"]),
    ],
)
def test_grid(grid, expected):
    fit_linear(data="-", stdin=text_of(["1949-10", "1949-11", "1949-12"]))
    assert table("predict", "m.bf", "--grid", f"t={grid}")["t"] == expected


def test_a_year_alone_is_its_first_day():
    days = [date(2020, month, 1) for month in range(1, 13)]
    Path("data.csv").write_text(text_of(days))
    fit_linear()
    for command in ("predict",), ("sample",), ("plot", "fit"):
        by_year, by_day = (
            output(*command, "m.bf", "--at", at) for at in ("t=2021", "t=2021-01-01")
        )
        assert by_year == by_day
    assert table("predict", "m.bf", "--at", "t=2021")["t"] == ["2021-01-01"]
    write(t=np.arange(2010, 2020), y=np.arange(10))
    fit_linear()
    assert table("predict", "m.bf", "--at", "t=2021")["t"] == [2021]


@pytest.mark.parametrize(
    ("cell", "moment"),
    [
        ("2020-01-01T03", datetime(2020, 1, 1, 3)),
        ("2020-032", datetime(2020, 2, 1)),
        ("2020-366", datetime(2020, 12, 31)),
        ("2020-01-01t03:04:05z", datetime(2020, 1, 1, 3, 4, 5)),
        ("2020-01-01T03:04:05.250000000001", datetime(2020, 1, 1, 3, 4, 5, 250_000)),
        ("20200101:0010", datetime(2020, 1, 1, 0, 10)),
        ("2020010123", datetime(2020, 1, 1, 23)),
        ("202001012330", datetime(2020, 1, 1, 23, 30)),
        ("20200101_233015", datetime(2020, 1, 1, 23, 30, 15)),
        ("2020-07-01 12:00 CEST", datetime(2020, 7, 1, 10)),
        ("2020-07-01 12:00 UTC+2", datetime(2020, 7, 1, 10)),
        ("2020-07-01T12:00+02:00[Europe/Berlin]", datetime(2020, 7, 1, 10)),
    ],
)
def test_stamps_of_loggers(cell, moment):
    assert report("inspect", "-", stdin=text_of([cell] * 3))["columns"][0]["type"] == "date"
    assert_close(days_read([cell]), days_of([moment]), 1e-13)


@pytest.mark.parametrize(
    ("cells", "kind"),
    [
        ([1_600_000_000 + 3607 * i for i in range(30)], "number"),
        ([f"2020-{100 + 29 * i}" for i in range(30)], "category"),
        ([f"{i % 12 + 1:02}:00-{i % 12 + 2:02}:00" for i in range(30)], "category"),
    ],
)
def test_what_only_looks_like_a_stamp(cells, kind):
    assert report("inspect", "-", stdin=text_of(cells))["columns"][0]["type"] == kind
