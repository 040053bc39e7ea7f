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
    ],
    ids=str,
)
def test_steps_follow_the_calendar(step):
    times = pd.date_range("2016-01-01", periods=50, freq=step)
    save(times[:38])
    assert next_times(12) == list(times[38:].strftime("%Y-%m-%d"))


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
    refused("predict", "m.bf", "plan.csv", "--ahead", 2, says=["plan.csv", "no row for step 2"])
