"""Series in Python: time, zones, steps ahead, a model for each level, and backtests."""

import pickle
from zoneinfo import ZoneInfo

import dask.dataframe
import numpy as np
import pandas as pd
import polars as pl
import pytest
from helpers import assert_close, report, table
from sklearn.base import clone

import bellfit
import bellfit.dask
import bellfit.plot
from bellfit import BayesianLinearRegressor, BellfitWarning, GPClassifier, GPRegressor

pytestmark = pytest.mark.filterwarnings("error::bellfit.BellfitWarning")


@pytest.fixture
def shops(random):
    """Five shops' monthly sales, which end in different months."""
    parts = []
    for shop in range(5):
        months = np.arange(36 + shop)
        sales = 50 * (shop + 1) + months + 8 * np.sin(months * np.pi / 6)
        dates = pd.date_range("2020-01-01", periods=len(months), freq="MS")
        noise = random.normal(size=len(months))
        parts.append(pd.DataFrame({"shop": 10 + shop, "date": dates, "y": sales + noise}))
    return pd.concat(parts, ignore_index=True)


@pytest.fixture
def priced(random):
    days = pd.date_range("2021-01-01", periods=90)
    price = random.uniform(1, 3, 90)
    y = 30 + 4 * (days.weekday >= 5) - 5 * price + random.normal(0, 0.3, 90).cumsum()
    return pd.DataFrame({"date": days, "price": price, "y": y + random.normal(0, 0.2, 90)})


@pytest.fixture
def berlin(random):
    """A daily wave on the local clock, which ends just before the clocks change."""
    times = pd.date_range("2021-03-14", "2021-03-27 23:00", freq="h", tz="Europe/Berlin")
    y = np.sin(times.hour * np.pi / 12) + random.normal(0, 0.05, len(times))
    return pd.DataFrame({"t": times, "y": y})


def test_each_level_gets_the_model_of_its_own_rows(shops):
    model = GPRegressor(by="shop").fit(shops, "y")
    assert model.levels_ == ["10", "11", "12", "13", "14"]
    future = model.ahead(3)
    means, sds = model.predict(future, return_std=True)
    for k, (shop, rows) in enumerate(shops.groupby("shop")):
        alone = GPRegressor(threads=1).fit(rows[["date"]], rows.y)
        own = slice(3 * k, 3 * k + 3)
        assert list(future["date"][own]) == list(alone.ahead(3)[:, 0])
        assert_close((means[own], sds[own]), alone.predict(alone.ahead(3), return_std=True), 1e-6)
        assert_close(model.only(shop).predict(future[own]), means[own])
        assert model.only(shop).kernel_ == model.summary()["by"][str(shop)]["kernel"]


def test_levels_survive_a_file_and_a_pickle(shops):
    model = GPRegressor(by="shop").fit(shops, "y")
    model.save("m.bf")
    expected = model.predict(model.ahead(2))
    assert_close(table("predict", "m.bf", "--ahead", 2)["mean"], expected)
    for copy in bellfit.load("m.bf"), pickle.loads(pickle.dumps(model)):
        assert copy.by == "shop"
        assert_close(copy.predict(copy.ahead(2)), expected)
    assert_close(clone(bellfit.load("m.bf")).fit(shops, "y").predict(model.ahead(2)), expected)


def test_no_level_passes_for_the_whole(shops):
    model = BayesianLinearRegressor(by="shop").fit(shops, "y")
    for name in "coef_", "intercept_", "coef_names_", "posterior_", "noise_sd_", "family_":
        with pytest.raises(AttributeError, match=r"one for each 'shop'; see only\(level\)"):
            getattr(model, name)
    for use in model.report, lambda: bellfit.plot.fit(model):
        with pytest.raises(ValueError, match="one for each 'shop'"):
            use()
    assert "5 models" in model._repr_html_()
    with pytest.raises(ValueError, match="no model for shop '99'"):
        model.predict(shops.assign(shop=99))
    with pytest.raises(ValueError, match=r"lacks the feature names .*shop"):
        model.predict(shops[["date"]])


def test_levels_of_an_array_and_of_a_classifier(random):
    X = np.column_stack([random.normal(size=200), np.repeat([0, 1], 100)])
    signs = np.where(X[:, 1] == 0, 1, -1)
    line = BayesianLinearRegressor(by="x2").fit(X, signs * X[:, 0] + random.normal(0, 0.01, 200))
    np.testing.assert_allclose(line.predict(np.array([[1.0, 1]])), -1, atol=0.01)
    assert (
        GPClassifier("se", by="x2").fit(X, signs * X[:, 0] > 0).score(X, signs * X[:, 0] > 0) > 0.9
    )


@pytest.mark.parametrize("partitions", [1, 3, 20])
def test_dask_gives_the_same_levels_and_reports_a_failure(shops, partitions):
    empty = pd.DataFrame({"shop": 15, "date": shops.date[:3], "y": np.nan})
    rows = pd.concat([shops, empty]).sample(frac=1, random_state=1)
    with pytest.warns(BellfitWarning, match="shop '15' has no model"):
        alone = GPRegressor(by="shop", skip_missing=True).fit(rows, "y")
    frame = dask.dataframe.from_pandas(rows.reset_index(drop=True), npartitions=partitions)
    with pytest.warns(BellfitWarning, match="shop '15' has no model"):
        spread = bellfit.dask.fit(GPRegressor(by="shop", skip_missing=True), frame, "y")
    assert spread.levels_ == alone.levels_
    assert_close(spread.predict(spread.ahead(2)), alone.predict(alone.ahead(2)), 1e-4)
    assert np.isnan(spread.predict(empty)).all()
    lazily = bellfit.dask.predict(spread, dask.dataframe.from_pandas(shops, npartitions=2))
    assert_close(lazily.compute().to_numpy(), spread.predict(shops))


def test_steps_ahead_take_the_other_inputs(priced):
    model = GPRegressor().fit(priced, "y")
    held, moving = model.ahead(3, at={"price": 2}), model.ahead(3, at={"price": [2, 3, 1]})
    assert list(held["date"]) == list(pd.date_range("2021-04-01", periods=3))
    np.testing.assert_allclose(model.predict(moving) - model.predict(held), [0, -5, 5], atol=0.4)
    from_frame = model.ahead(3, at=pl.DataFrame({"price": [2, 3, 1]}))
    assert_close(model.predict(from_frame), model.predict(moving))
    with pytest.raises(ValueError, match="future values of 'price': give at="):
        model.ahead(3)
    with pytest.raises(ValueError, match="at has 2 values of 'price'"):
        model.ahead(3, at={"price": [1, 2]})


def test_time_names_one_of_several_numbers(random):
    X = {"cycle": np.arange(30.0), "load": random.normal(size=30)}
    model = GPRegressor(time="cycle").fit(X, X["cycle"] + X["load"] + random.normal(size=30))
    assert list(model.ahead(2, at={"load": 0})["cycle"]) == [30, 31]


@pytest.mark.parametrize("library", ["pandas", "polars"])
def test_a_frames_own_zone_needs_no_option(berlin, library):
    model = GPRegressor().fit(berlin if library == "pandas" else pl.from_pandas(berlin), "y")
    assert model.summary()["zone"] == "Europe/Berlin"
    later = pd.date_range("2021-03-29", periods=24, freq="h", tz="Europe/Berlin")
    error = model.predict(pd.DataFrame({"t": later})) - np.sin(later.hour * np.pi / 12)
    assert np.abs(error).max() < 0.1  # an hour off, it would be 0.26


def test_a_manual_model_keeps_to_utc_unless_it_has_calendar_terms(berlin):
    def zone_of(**options):
        return BayesianLinearRegressor(**options).fit(berlin, "y").summary()["zone"]

    assert zone_of(basis="fourier(t, period=1d)") is None
    assert zone_of(basis="hour(t)") == "Europe/Berlin"
    assert zone_of(basis="t", zone=ZoneInfo("Asia/Tokyo")) == "Asia/Tokyo"


def test_a_fixed_offset_is_a_zone(berlin):
    rows = berlin.assign(t=berlin.t.dt.tz_convert("+05:30"))
    assert BayesianLinearRegressor("hour(t)").fit(rows, "y").summary()["zone"] == "+05:30"


def test_a_zone_that_is_unknown_or_shifts_local_times(berlin):
    with pytest.raises(ValueError, match=r"^zone takes a name .* not 'Europe/Berlim'"):
        GPRegressor(zone="Europe/Berlim").fit(berlin, "y")
    naive = berlin.assign(t=berlin.t.dt.tz_localize(None))
    with pytest.warns(BellfitWarning, match="'t' name no zone"):
        BayesianLinearRegressor("t", zone="Europe/Berlin").fit(naive, "y")


def test_a_backtest_is_the_commands(priced, tmp_path):
    priced.to_csv("data.csv", index=False)
    expected = report("backtest", "data.csv", "--ahead", 7, "--origins", 3)
    estimator = GPRegressor()
    result = bellfit.backtest(estimator, priced, "y", ahead=7, origins=3, picture="b.svg")
    for name in "rmse", "mase", "crps", "coverage":
        assert result[name] == pytest.approx(expected[name], rel=1e-6)
    errors = result.forecasts["observed"] - result.forecasts["mean"]
    assert np.sqrt(np.mean(errors**2)) == pytest.approx(result["rmse"])
    assert (tmp_path / "b.svg").read_text() == result.picture
    assert "naive" in repr(result).lower()
    assert not hasattr(estimator, "n_features_in_")
    with pytest.raises(ValueError, match="give more rows, or a lower ahead"):
        bellfit.backtest(estimator, priced[:8], "y", ahead=7)


def test_partitions_agree_on_an_input_that_one_shop_lacks(shops, random):
    rows = shops.assign(promo=np.where(shops.shop == 12, np.nan, random.normal(size=len(shops))))
    frame = dask.dataframe.from_pandas(rows, npartitions=12)
    with pytest.warns(BellfitWarning):
        spread = bellfit.dask.fit(GPRegressor(by="shop"), frame, "y")
    assert spread.summary()["inputs"] == ["date", "promo"]
    assert {"10", "11", "13", "14"} <= set(spread.levels_)


def test_a_level_of_one_row_stops_no_steps_ahead(shops):
    model = BayesianLinearRegressor("1", noise=1, prior="flat", inputs="date", by="shop")
    with pytest.warns(BellfitWarning, match="one row"):
        model.fit(pd.concat([shops, shops[:1].assign(shop=9)]), "y")
    with pytest.warns(BellfitWarning, match=r"1 of the levels got no steps ahead; .* shop '9'"):
        assert model.ahead(2).shape == (10, 2)
