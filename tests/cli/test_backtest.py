"""Forecasts from earlier origins."""

from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from helpers import assert_close, fit, output, refused, report, table
from scipy import stats


@pytest.fixture
def rows(random):
    steps = np.arange(48)
    y = 50 + 0.5 * steps + 5 * np.sin(steps * np.pi / 6) + random.normal(size=48)
    rows = pd.DataFrame({"t": pd.date_range("2020-01-01", periods=48, freq="MS"), "y": y})
    rows.sample(frac=1, random_state=0).to_csv("data.csv", index=False)
    return rows


def backtest(*words):
    scores = report("backtest", "data.csv", "-o", "forecasts.csv", *words)
    return scores, pd.read_csv("forecasts.csv")


@pytest.mark.parametrize("options", [(), ("--model", "linear")])
def test_each_forecast_is_that_of_a_fit_to_the_earlier_rows(rows, options):
    _, forecasts = backtest("--ahead", 4, "--origins", 3, *options)
    assert list(forecasts.origin.unique()) == ["2022-12-01", "2023-04-01", "2023-08-01"]
    for origin, own in forecasts.groupby("origin"):
        rows[rows.t <= origin].to_csv("past.csv", index=False)
        fit(*options, "--threads", 1, data="past.csv")
        expected = table("predict", "m.bf", "--ahead", 4)
        assert (list(own.t), list(own.step)) == (expected["t"], [1, 2, 3, 4])
        for name in "mean", "sd", "lower", "upper":
            assert_close(own[name].to_numpy(), expected[name], 1e-6)


def test_the_scores_are_their_definitions(rows):
    options = "--model", "linear", "--noise", 3, "--level", 0.8
    scores, forecasts = backtest("--ahead", 14, "--origins", 1, *options)
    past, observed = rows.y[:34].to_numpy(), rows.y[34:].to_numpy()
    errors, naive = observed - forecasts["mean"], np.resize(past[-12:], 14)
    scale, z = np.abs(past[12:] - past[:-12]).mean(), errors / forecasts.sd
    crps = forecasts.sd * (z * (2 * stats.norm.cdf(z) - 1) + 2 * stats.norm.pdf(z) - np.pi**-0.5)
    assert_close(forecasts.naive.to_numpy(), naive)
    expected = {
        "rmse": np.sqrt(np.mean(errors**2)),
        "mase": np.abs(errors).mean() / scale,
        "crps": crps.mean(),
        "coverage": np.mean(np.abs(z) <= stats.norm.ppf(0.9)),
    }
    assert {name: scores[name] for name in expected} == pytest.approx(expected)
    assert [step["rmse"] for step in scores["steps"]] == pytest.approx(list(np.abs(errors)))
    assert scores["naive"]["season"] == 12
    assert scores["naive"]["mase"] == pytest.approx(np.abs(observed - naive).mean() / scale)


def test_a_short_level_is_left_out_and_named(rows):
    pd.concat([rows.assign(id="long"), rows[:7].assign(id="short")]).to_csv("data.csv", index=False)
    scores, forecasts = backtest("--ahead", 3, "--by", "id", "--model", "linear")
    assert (scores["series"], set(forecasts.id)) == (1, {"long"})
    assert "id 'short'" in scores["failures"][0]


def test_the_text_and_the_picture(rows):
    text = output("backtest", "data.csv", "--ahead", 6, "--model", "linear", "--picture", "b.svg")
    assert "repeats the last 12 steps" in text
    words = set(ElementTree.parse("b.svg").getroot().itertext())
    assert {"Errors", "Coverage", "steps ahead", "naive"} <= words


def test_bad_input_says_what_to_do_and_writes_nothing(rows, random):
    refused("backtest", "data.csv", says="--ahead", status=2)
    says = ["51 times or more, and there are 48", "a lower --ahead"]
    refused("backtest", "data.csv", "--ahead", 45, "-o", "forecasts.csv", says=says)
    assert not Path("forecasts.csv").exists()
    refused("backtest", "data.csv", "--ahead", 2, "--origins", 50, says="--origins")
    pd.DataFrame(random.normal(size=(30, 3)), columns=list("aby")).to_csv("data.csv", index=False)
    refused("backtest", "data.csv", "--ahead", 2, says="--time")


def test_a_column_gives_way_to_a_result_of_its_name(rows):
    rows.assign(origin="a").to_csv("data.csv", index=False)
    _, forecasts = backtest("--ahead", 1, "--by", "origin", "--model", "linear")
    assert list(forecasts.columns[:3]) == ["origin_", "origin", "t"]
