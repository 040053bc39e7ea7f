"""The automatic fit of a series: what it finds, and whether its forecasts hold."""

import numpy as np
import pandas as pd
import pytest
from helpers import assert_close, fit, output, refused, report, table, warned


def save(times, y, path="data.csv", **others):
    pd.DataFrame({"t": times, **others, "y": y}).to_csv(path, index=False)


def months(count):
    return pd.date_range("2010-01-01", periods=count, freq="MS")


def days(count):
    return pd.date_range("2020-01-01", periods=count)


def periods(summary):
    return [part["period"] for part in summary["components"] if part["kind"] == "cycle"]


def described(summary):
    return "\n".join(part["description"] for part in summary["components"])


def ahead(steps, *words):
    return table("predict", "m.bf", "--ahead", steps, *words)


def monthly_sales(random, count):
    steps = np.arange(count)
    level = 100 + random.normal(0.3, 1.5, count).cumsum()
    return level + 8 * np.sin(steps * np.pi / 6) + random.normal(0, 2, count)


@pytest.mark.parametrize("count", [30, 60, 150])
def test_a_yearly_cycle_has_the_calendars_period(random, count):
    save(months(count), monthly_sales(random, count))
    summary = fit()
    assert periods(summary) == [365.2425]
    assert (summary["time"], summary["held_out"]["scheme"]) == ("t", "future")
    kernels = " ".join(member["kernel"] for member in summary["members"])
    assert "brownian" in kernels
    assert "matern12" in kernels


def test_intervals_hold_on_series_that_wander_or_return(random):
    parts = []
    for k in range(120):
        shocks = random.normal(size=60)
        memory = random.choice([0.5, 0.9, 1])
        y = (
            50
            + np.convolve(shocks, memory ** np.arange(60))[:60]
            + random.normal(0, 0.1) * np.arange(60)
        )
        parts.append(pd.DataFrame({"id": k, "t": months(60), "y": y}))
    pd.concat(parts).to_csv("data.csv", index=False)
    scores = report("backtest", "data.csv", "--by", "id", "--ahead", 12, "--origins", 1)
    assert 0.9 < scores["coverage"] < 0.99
    assert scores["crps"] < scores["naive"]["crps"]


def test_random_walks_get_neither_a_cycle_nor_a_sure_trend(random):
    walks = random.normal(size=(40, 80)).cumsum(axis=1)
    save(np.tile(days(80), 40), walks.ravel(), id=np.repeat(np.arange(40), 80))
    levels = fit("--by", "id")["by"].values()
    assert sum(bool(periods(one)) for one in levels) <= 4
    assert sum("which rises" in described(one) for one in levels) <= 8


def test_held_out_errors_are_a_forecasts(random):
    save(days(300), random.normal(size=300).cumsum())
    held = fit()["held_out"]
    assert held["steps"] == 12
    assert held["rmse"] > 1.5 * report("score", "m.bf", "--loo")["rmse"]


@pytest.mark.parametrize("noise", [0, 0.01])
@pytest.mark.parametrize("law", [lambda t: 3 + 2 * t, lambda t: 5 * 1.05**t])
def test_a_clean_law_is_continued(random, law, noise):
    save(np.arange(40), law(np.arange(40.0)) + noise * random.normal(size=40))
    fit()
    np.testing.assert_allclose(ahead(10)["mean"], law(np.arange(40.0, 50)), rtol=0.01)


def test_a_level_shift_is_dated_and_leaves_the_forecast_sharp(random):
    save(days(200), 100 + 50 * (np.arange(200) >= 120) + random.normal(size=200))
    summary = fit()
    assert "a step up by " in described(summary)
    assert "at t = 2020-04-30" in described(summary)
    assert summary["outliers"] == []
    forecast = ahead(14)
    assert forecast["mean"][-1] == pytest.approx(150, abs=0.5)
    assert forecast["sd"][-1] == pytest.approx(1, abs=0.25)


def test_an_outlier_is_named_and_hides_no_cycle(random):
    y = 20 + 10 * np.sin(np.arange(28) * 2 * np.pi / 7) + random.normal(0, 0.5, 28)
    y[3] += 60
    save(days(28), y)
    summary = fit()
    assert periods(summary) == [7]
    assert [one["line"] for one in summary["outliers"]] == [5]
    assert_close(ahead(7)["mean"], 20 + 10 * np.sin(np.arange(7) * 2 * np.pi / 7), 0.03)


def test_the_first_of_the_month(random):
    save(days(425), 20 + 30 * (days(425).day == 1) + random.normal(0, 2, 425))
    assert "day of the month, strongest on day 1" in described(fit())
    forecast = ahead(2)
    assert forecast["t"] == ["2021-03-01", "2021-03-02"]
    np.testing.assert_allclose(forecast["mean"], [50, 20], atol=2)


def test_intervals_widen_at_hours_never_seen(random):
    times = pd.date_range("2021-03-01", periods=14 * 24, freq="h")
    times = times[(times.hour >= 9) & (times.hour < 18)]
    save(times, 10 * np.sin((times.hour - 7) * np.pi / 12) + random.normal(0, 0.5, len(times)))
    fit()
    noon, night = (
        table("predict", "m.bf", "--at", f"t=2021-03-10T{hour}:00") for hour in ("13", "01")
    )
    assert night["sd"] > 4 * noon["sd"]
    assert night["lower"] < -10 < night["upper"]


def nights(random, count, width):
    return np.sort(random.choice(300, count, replace=False)) + random.uniform(-width, width, count)


@pytest.mark.parametrize("period", [0.41, 3.3])
@pytest.mark.parametrize("kernel", ["auto", "periodic(t, period~bounded(1, 0.3, 5))"])
def test_uneven_rows_show_a_period_below_their_spacing(random, period, kernel):
    times = nights(random, 80, 0.15)
    save(times, np.sin(2 * np.pi * times / period) + random.normal(0, 0.1, 80))
    assert periods(fit("--kernel", kernel)) == [pytest.approx(period, rel=1e-3)]


def test_an_alias_is_named_and_shares_the_forecast(random):
    times = nights(random, 60, 0.004)
    save(times, np.sin(2 * np.pi * times / 1.7) + random.normal(0, 0.2, 60))
    summary = fit()
    assert warned(summary, "may be an alias of", "% likely")
    sds = table("predict", "m.bf", "--grid", "t=150:160:21")["sd"]
    assert sds[1::2].max() > 2 * sds[::2].max()  # by day the two periods disagree


def test_a_useful_input_keeps_the_cycles_and_helps(random):
    count = 21 * 24
    times = pd.date_range("2021-02-01", periods=count, freq="h")
    heat = np.convolve(random.normal(size=count), 0.9 ** np.arange(count))[:count]
    y = 5 * np.sin(times.hour * np.pi / 12) - 4 * (times.weekday >= 5) + heat
    save(times, y + random.normal(0, 0.5, count), heat=heat)
    assert {1, 7} <= set(periods(fit()))
    options = "backtest", "data.csv", "--ahead", 24, "--origins", 2
    with_it, without = report(*options), report(*options, "--ignore", "heat")
    assert with_it["rmse"] < min(0.7, without["rmse"] / 2)


def test_a_long_series_has_its_cycles_in_the_basis(random):
    steps = np.arange(1128)
    truth = 10 + 3 * np.cos(steps * 2 * np.pi / 365.2425) + 2 * (steps % 7 == 2)
    save(days(1100), truth[:1100] + random.normal(0, 0.3, 1100))
    summary = fit()
    assert sorted(periods(summary)) == [7, 365.2425]
    assert summary["noise_sd"] == pytest.approx(0.3, rel=0.15)
    np.testing.assert_allclose(ahead(28)["mean"], truth[1100:], atol=0.25)


def test_too_few_rows_for_the_calendars_cycle(random):
    save(months(15), monthly_sales(random, 15))
    advice = "--basis 'fourier(t, period=1y)'"
    assert warned(fit(), "too few to show a cycle of a year", advice)


def test_time_names_a_column_or_says_what_is_wrong(random):
    steps = np.arange(50)
    pd.DataFrame({"run": steps, "kind": "a", "y": random.normal(size=50).cumsum()}).to_csv(
        "data.csv", index=False
    )
    assert fit("--inputs", "run")["held_out"]["scheme"] == "rows"
    assert fit("--inputs", "run", "--time", "run")["held_out"]["scheme"] == "future"
    refused("fit", "data.csv", "--time", "rnu", says=["rnu", "run"])
    refused("fit", "data.csv", "--time", "kind", says="kind")


def test_what_a_program_for_any_fit_relies_on(random):
    y = monthly_sales(random, 54)
    save(months(48), y[:48])
    save(months(54)[48:], y[48:], "new.csv")
    summary = fit()
    assert (summary["candidates"], summary["runners_up"]) == (len(summary["members"]), [])
    found = ahead(6, "--components", "--gradient")
    parts = [found[f"component_{k + 1}"] for k in range(len(summary["components"]))]
    assert_close(np.sum(parts, axis=0), found["mean"])
    assert np.isfinite(found["slope_t"]).all()
    assert fit("--kernel", summary["kernel"], model="again.bf")["kernel"] == summary["kernel"]
    draws = table("sample", "m.bf", "--ahead", 6, "--draws", 4000, "--noisy")
    values = np.array([draws[f"draw_{k + 1}"] for k in range(4000)])
    np.testing.assert_allclose(values.std(axis=0), found["sd"], rtol=0.06)
    assert "Forecasts of the last 18 fitted rows" in output("report", "m.bf")
    assert report("update", "m.bf", "new.csv")["rows"] == 54
    save(months(54), y, "all.csv")
    refitted = report("update", "m.bf", "new.csv", "--refit")
    assert refitted["log_evidence"] == pytest.approx(fit(data="all.csv")["log_evidence"], abs=0.01)


def test_two_years_show_a_sharp_peak(random):
    save(months(24), 100 + 100 * (months(24).month == 12) + random.normal(0, 2, 24))
    assert periods(fit()) == [365.2425]
    np.testing.assert_allclose(ahead(12)["mean"], [100] * 11 + [200], atol=12)


def test_an_outlier_in_the_last_row_hides_no_cycle():
    steps = np.arange(72)
    for seed in range(6):
        y = (
            100
            + steps
            + 10 * np.sin(steps * np.pi / 6)
            + np.random.default_rng(seed).normal(0, 2, 72)
        )
        save(months(72), y * np.where(steps == 71, 10, 1))
        assert periods(fit()) == [365.2425]


def test_a_guessed_period_is_divided_down(random):
    save(np.arange(90), 3 * (np.arange(90) % 3) + random.normal(0, 0.5, 90))
    assert periods(fit()) == [pytest.approx(3, rel=1e-3)]
