"""One table as CSV, as a workbook and as a data frame."""

import io
from itertools import product

import numpy as np
import pandas as pd
import pytest
from helpers import assert_close, fit_linear, table

import bellfit


@pytest.fixture
def frame(random):
    """data.csv and data.xlsx hold it too."""
    count = 60
    frame = pd.DataFrame(
        {
            "when": pd.Timestamp("2021-03-01")
            + pd.to_timedelta(random.integers(0, 9000, count), "h"),
            "site": random.choice(["north", "süd", "a, b"], count),
            "dose": random.uniform(1, 9, count).round(3),
            "y": random.normal(size=count).round(6),
        }
    )
    frame.to_csv("data.csv", index=False, sep=";", decimal=",")
    frame.to_excel("data.xlsx", index=False)
    return frame


def test_each_gives_the_same_model_and_predicts_the_others_points(frame):
    bellfit.BayesianLinearRegressor().fit(frame, "y").save("frame.bf")
    for kind in "csv", "xlsx":
        fit_linear(data=f"data.{kind}", model=f"{kind}.bf")
    mean, sd = bellfit.load("frame.bf").predict(frame, return_std=True)
    for fitted, points in product(["frame", "csv", "xlsx"], ["data.csv", "data.xlsx"]):
        result = table("predict", f"{fitted}.bf", points)
        assert_close(result["mean"], mean)
        assert_close(result["sd"], sd)
        model = bellfit.load(f"{fitted}.bf")
        assert_close(model.predict(frame), mean)
        assert_close(model.predict(bellfit.read(points, model=model)), mean)


def test_a_model_fitted_in_python_remembers_the_parts_of_its_date():
    text = "year,month,y\n" + "".join(
        f"{2000 + i // 12},{i % 12 + 1},{i + i % 3}\n" for i in range(30)
    )
    rows = bellfit.read(io.StringIO(text), date=["year", "month"])
    assert list(rows) == ["date", "y"]
    assert (rows["date"] == np.arange("2000-01", "2002-07", dtype="datetime64[M]")).all()
    model = bellfit.BayesianLinearRegressor().fit(rows, "y")
    model.save("m.bf")
    expected = model.predict(rows)
    assert_close(model.predict(bellfit.read(io.StringIO(text), model=model)), expected)
    assert_close(table("predict", "m.bf", "-", stdin=text)["mean"], expected)


def test_read_reports_a_row_of_units():
    with pytest.warns(bellfit.BellfitWarning, match="line 2 was skipped as a row of units"):
        assert bellfit.read(io.StringIO("x,y\ns,kg\n1,2\n"))["y"].tolist() == [2]
