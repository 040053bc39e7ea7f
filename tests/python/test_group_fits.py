"""The estimators' groups are the command's, whatever type their labels have."""

import pickle

import dask.dataframe as dd
import numpy as np
import pandas as pd
import polars as pl
import pytest
from helpers import assert_close, fit_linear, report, table
from matplotlib import pyplot
from sklearn.base import clone

import bellfit
import bellfit.dask
from bellfit import BayesianLinearClassifier, BayesianLinearRegressor, BellfitWarning, plot

SLOPES = "--group", "g", "--group-basis", "x", "--hyper", "auto"


@pytest.fixture
def rows(random):
    g, x = np.repeat(np.arange(10), 6), np.tile(np.arange(6.0), 10)
    levels, slopes = random.normal(size=(2, 10))
    y = 2 * x + 3 * levels[g] + slopes[g] * x + random.normal(size=60)
    frame = pd.DataFrame({"g": g, "x": x, "y": y})
    frame.to_csv("data.csv", index=False)
    return frame


def line(**options):
    return BayesianLinearRegressor(**{"group": "g", "group_basis": "x", **options})


@pytest.mark.parametrize(
    "relabel",
    [
        lambda g: g,
        lambda g: g / 4,
        lambda g: g + 2**60,
        lambda g: "s" + g.astype(str),
        lambda g: pd.to_datetime(g, unit="D"),
    ],
)
def test_labels_of_any_type(rows, relabel):
    rows["g"] = relabel(rows["g"])
    rows.to_csv("data.csv", index=False)
    summary = fit_linear(*SLOPES)
    expected = table("predict", "m.bf", "data.csv")["mean"]
    polars = pl.DataFrame({name: rows[name].tolist() for name in rows})
    for model in line().fit(rows, "y"), line().fit("data.csv", "y"), bellfit.load("m.bf"):
        assert_close(model.groups_[1]["sd"], summary["groups"][1]["sd"], 1e-6)
        for points in rows, polars, "data.csv":
            assert_close(model.predict(points), expected, 1e-6)


def test_new_and_absent_groups(rows):
    model = pickle.loads(pickle.dumps(line().fit(rows, "y")))
    absent = model.predict({"x": [2.0]}, return_std=True)
    assert_close(model.predict({"x": [2.0], "g": [None]}, return_std=True), absent)
    with pytest.warns(BellfitWarning, match="'g' has a level that the model has not seen"):
        assert_close(model.predict({"x": [2.0], "g": [77]}, return_std=True), absent)
    assert model.predict({"x": [2.0], "g": [3]}, return_std=True)[1] < absent[1] / 2
    assert_close(model.predict(model.ahead(1)), model.predict({"x": [6.0]}))


def test_arrays(rows):
    X, y = rows[["g", "x"]].to_numpy(), rows["y"].to_numpy()
    model = line(group="x1", group_basis="x2").fit(X, y)
    expected = line().fit(rows, "y").predict(rows)
    model.save("m.bf")
    loaded = bellfit.load("m.bf")
    for one in model, loaded, clone(loaded).fit(X, y):
        assert_close(one.predict(X), expected, 1e-6)
        assert_close(one.predict(X[:1], return_std=True)[0], expected[:1], 1e-6)


@pytest.mark.parametrize("flags", [SLOPES, ("--inputs", "x")])
def test_leaving_out_groups(rows, flags):
    fit_linear(*flags)
    model, expected = bellfit.load("m.bf"), report("score", "m.bf", "data.csv", "--loo-by", "g")
    assert model.evaluate(rows, "y", loo_by="g")["rmse"] == pytest.approx(expected["rmse"])
    mean, _ = model.leave_one_out(rows, "y", loo_by="g")
    assert np.sqrt(np.mean((mean - rows["y"]) ** 2)) == pytest.approx(expected["rmse"])


def test_a_classifier(rows):
    rows["y"] = rows["y"] > rows["y"].median()
    rows.astype(int).to_csv("data.csv", index=False)
    fit_linear("--group", "g", "--family", "binomial")
    found = BayesianLinearClassifier(group=["g"]).fit(rows, "y").predict_proba(rows)[:, 1]
    assert_close(found, table("predict", "m.bf", "data.csv")["mean"], 1e-6)


def test_pictures_show_the_population(rows):
    model = line().fit(rows, "y")
    x, mean = plot.fit(model).lines[0].get_data()
    assert_close(mean, model.predict({"x": x}))
    assert len(plot.components(model)) == 1
    assert len(plot.diagnostics(model)[0].collections[0].get_offsets()) == 60
    pyplot.close("all")


def test_dask_refuses(rows):
    with pytest.raises(ValueError, match="groups cannot be fitted by partition"):
        bellfit.dask.fit(line(), dd.from_pandas(rows, npartitions=2), "y")
