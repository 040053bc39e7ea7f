"""Calendar terms, time zones, and the steps of --ahead."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import assert_close, fit, fit_linear, predict, refused, run, table, warned


def save(times, y=None, path="data.csv", **others):
    y = np.sin(np.arange(len(times))) if y is None else y
    stamps = [
        one.isoformat() if one.tzinfo else str(one).removesuffix(" 00:00:00") for one in times
    ]
    pd.DataFrame({"t": stamps, **others, "y": y}).to_csv(path, index=False)


def next_times(count, *words):
    fit_linear(*words)
    return table("predict", "m.bf", "--ahead", count)["t"]


@pytest.mark.parametrize("zone", ["UTC", "America/New_York", "Australia/Lord_Howe"])
@pytest.mark.parametrize(
    ("term", "field"),
    [("hour", "hour"), ("weekday", "weekday"), ("monthday", "day"), ("month", "month")],
)
def test_a_calendar_term_gives_the_means_of_its_levels(random, term, field, zone):
    times = pd.date_range("2020-01-01", periods=700, freq="19h", tz=zone)
    y = pd.Series(random.normal(size=700))
    save(times, y)
    fit_linear("--basis", f"{term}(t)", "--prior", "flat", "--zone", zone)
    means = y.groupby(getattr(times, field)).transform("mean")
    assert_close(predict(points="data.csv")["mean"], means.to_numpy())


def test_a_daily_cycle_follows_the_clock_or_warns(random):
    times = pd.date_range("2021-03-18", "2021-04-01", freq="h", tz="Europe/Berlin")
    wave, is_past = 5 * np.sin(times.hour * np.pi / 12), times < "2021-03-28"
    save(times[is_past], wave[is_past] + random.normal(0, 0.2, is_past.sum()))
    save(times[~is_past], path="new.csv")
    assert warned(fit(), "--zone")
    assert np.abs(predict()["mean"] - wave[~is_past]).max() > 1
    summary = fit("--zone", "Europe/Berlin")
    assert (summary["zone"], summary["warnings"]) == ("Europe/Berlin", [])
    found = predict(env={"TZDIR": "/absent"})  # the model has the offsets
    np.testing.assert_allclose(found["mean"], wave[~is_past], atol=0.25)


@pytest.mark.parametrize("step", ["D", "h"])
def test_steps_cross_a_change_of_the_clock(step):
    times = pd.date_range(
        end="2021-03-28 05:00" if step == "h" else "2021-03-31",
        periods=40,
        freq=step,
        tz="Europe/Berlin",
    )
    save(times[:-5])
    assert next_times(5, "--zone", "Europe/Berlin") == [one.isoformat() for one in times[-5:]]


@pytest.mark.parametrize(
    "step",
    [
        pd.offsets.BMonthEnd(),
        pd.offsets.BMonthBegin(),
        pd.offsets.SemiMonthBegin(),
        pd.offsets.SemiMonthEnd(),
        pd.offsets.QuarterEnd(),
        pd.offsets.BDay(),
        pd.offsets.CustomBusinessDay(weekmask="Sun Mon Tue Wed Thu"),
        pd.offsets.CustomBusinessDay(weekmask="Mon Wed Fri"),
        pd.offsets.CustomBusinessDay(weekmask="Mon Tue Wed Thu Fri Sat"),
        pd.offsets.Day(2),
        pd.offsets.Week(),
    ],
    ids=str,
)
def test_steps_follow_the_calendar(step):
    times = pd.date_range("2016-01-01", periods=50, freq=step)
    save(times[:38])
    assert next_times(12) == list(times[38:].strftime("%Y-%m-%d"))


def test_steps_keep_to_working_hours():
    times = pd.date_range("2021-03-01 09:00", periods=100, freq="bh")
    save(times[:78])
    assert next_times(22) == [one.isoformat() for one in times[78:]]


@pytest.mark.parametrize(("first", "step", "digits"), [(1.7e9, 60, 0), (1950, 1 / 12, 2)])
def test_a_file_is_matched_by_times_that_are_large_or_rounded(random, first, step, digits):
    price = random.uniform(1, 3, 40)
    rows = pd.DataFrame({"t": np.round(first + step * np.arange(40), digits), "price": price})
    rows[:36].assign(y=price[:36]).to_csv("data.csv", index=False)
    rows[30:].to_csv("plan.csv", index=False)
    fit_linear()
    assert_close(table("predict", "m.bf", "plan.csv", "--ahead", 4)["price"], price[36:])


@pytest.mark.parametrize("zone", ["Europe/Berlim", "../../etc/passwd", "/etc/localtime", ""])
def test_an_unknown_zone(zone):
    save(pd.date_range("2020-01-01", periods=9, freq="h"))
    refused("fit", "data.csv", "--zone", zone, says=["--zone", "Europe/Berlin"], status=2)


def test_a_zone_warns_of_times_that_may_be_local_already():
    save(pd.date_range("2020-01-01", periods=9))
    result = run("fit", "data.csv", "--model", "linear", "--zone", "America/New_York")
    assert "name no zone, so they count as UTC" in result.stderr


@pytest.fixture
def priced(random):
    times, price = pd.date_range("2020-01-01", periods=30), random.uniform(1, 3, 30)
    save(times, np.arange(30) - 5 * price + random.normal(0, 1e-3, 30), price=price)
    fit_linear()


def test_other_inputs_are_held_or_come_from_a_file(priced):
    def means(*words):
        return table("predict", "m.bf", *words, "--ahead", 2)["mean"]

    np.testing.assert_allclose(means("--at", "price=2"), [20, 21], atol=0.01)
    Path("plan.csv").write_text("price\n1\n3\n9\n")
    np.testing.assert_allclose(means("plan.csv"), [25, 16], atol=0.01)
    Path("plan.csv").write_text("t,price\n2020-02-01,3\n2020-01-05,7\n2020-01-31,1\n")
    np.testing.assert_allclose(means("plan.csv"), [25, 16], atol=0.01)


def test_a_missing_future_input(priced):
    refused("predict", "m.bf", "--ahead", 2, says=["'price'", "--at 'price=VALUE'", "file"])
    Path("plan.csv").write_text("price\n1\n")
    refused(
        "predict",
        "m.bf",
        "plan.csv",
        "--ahead",
        2,
        says=["plan.csv", "no row for step 2 ahead, at 2020-02-01"],
    )
    refused("predict", "m.bf", "plan.csv", "--ahead", 1, "--at", "price=2", says="give it once")
