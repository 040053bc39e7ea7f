"""Arrays of any layout, frames of any library, and what is refused."""

import contextlib
import datetime
import tracemalloc
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from helpers import assert_close, fit, predict
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import bellfit
from bellfit import BayesianLinearRegressor, BellfitWarning, Gaussian, GPRegressor


@pytest.fixture
def frame(random):
    when = pd.date_range("2020-01-01", periods=60, freq="36h")
    site = random.choice(["north", "süd", "<east>"], 60)
    dose = random.uniform(0, 3, 60)
    level = np.sin(dose) + (site == "north") + np.arange(60) / 50 + random.normal(size=60) / 9
    return pd.DataFrame({"when": when, "site": site, "dose (mg)": dose, "level": level})


def misaligned(x):
    record = np.zeros(len(x), [("flag", "u1"), ("x", "f8", x.shape[1])])
    record["x"] = x
    return record["x"]


@pytest.mark.parametrize(
    "lay_out",
    [
        np.asfortranarray,
        lambda x: np.repeat(x, 3, axis=1)[:, ::3],
        lambda x: x[::-1, ::-1].copy()[::-1, ::-1],
        misaligned,
        lambda x: x.tolist(),
        pd.DataFrame,
        *(lambda x, t=t: x.astype(t) for t in (">f8", "f4", "f2", "g", "i8", "u1", object)),
    ],
)
def test_any_layout_and_real_type(random, lay_out):
    x, y = random.integers(0, 99, (30, 3)).astype(float), random.normal(size=30)
    expected = BayesianLinearRegressor().fit(x, y).predict(x, True)
    model = BayesianLinearRegressor().fit(lay_out(x), y[::-1].copy()[::-1])
    assert_close(model.predict(lay_out(x), True), expected, 0)
    assert_close(model.predict(lay_out(x[:1]), True), np.array(expected)[:, :1], 1e-12)


@pytest.mark.parametrize(
    "hold", [np.ascontiguousarray, np.asfortranarray, lambda x: x[::2], pd.DataFrame, pl.DataFrame]
)
def test_doubles_are_not_copied(random, hold):
    x = hold(random.normal(size=(200_000, 10)))
    y = random.normal(size=len(x))
    BayesianLinearRegressor().fit(x[:99], y[:99])
    tracemalloc.start()
    BayesianLinearRegressor().fit(x, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < y.nbytes


CONVERSIONS = {
    "pandas": lambda frame: frame,
    "categorical": lambda frame: frame.astype({"site": "category"}),
    "nullable": lambda frame: frame.convert_dtypes(),
    "arrow-backed": lambda frame: frame.convert_dtypes(dtype_backend="pyarrow"),
    "objects": lambda frame: frame.astype(object),
    "zoned": lambda f: f.assign(when=f["when"].dt.tz_localize("UTC").dt.tz_convert("Asia/Tokyo")),
    "polars": pl.from_pandas,
    "polars categorical": lambda frame: pl.from_pandas(frame).cast({"site": pl.Categorical}),
    "arrow": pa.Table.from_pandas,
    "arrow batch": pa.RecordBatch.from_pandas,
    "arrow dictionary": lambda frame: pa.Table.from_pandas(frame.astype({"site": "category"})),
}


@pytest.mark.parametrize("convert", CONVERSIONS.values(), ids=CONVERSIONS)
def test_frames_give_the_model_of_their_file(frame, convert):
    frame.loc[3, "site"], frame.loc[5, "when"], frame.loc[7, "dose (mg)"] = None, None, None
    frame.to_csv("data.csv", index=False)
    fit("--target", "level", "--kernel", "se", "--hyper", "map")
    expected = predict(points="data.csv")
    with pytest.raises(ValueError, match="NaN, in column 'when', at position 5"):
        GPRegressor("se").fit(convert(frame), "level")
    with pytest.warns(BellfitWarning, match="3 rows were skipped"):
        model = GPRegressor("se", hyper="map", skip_missing=True).fit(convert(frame), "level")
    assert list(model.feature_names_in_) == ["when", "site", "dose (mg)"]
    assert model.summary()["input_types"] == ["date", "category", "number"]
    for one in model, bellfit.load("m.bf").set_params(skip_missing=True):
        found = one.predict(convert(frame[frame.columns[::-1]]), return_std=True)
        np.testing.assert_allclose(found, [expected["mean"], expected["sd"]], rtol=1e-7)


def test_points_may_be_given_as_text_or_numbers(frame):
    frame["batch"], frame["wet"] = np.arange(60) % 3, frame["dose (mg)"] > 1
    frame.to_csv("data.csv", index=False)
    fit("--target", "level", "--model", "linear", "--type", "batch=category")
    expected, model = predict(points="data.csv")["mean"], bellfit.load("m.bf")
    assert_close(model.predict(pd.read_csv("data.csv")), expected)
    assert_close(model.predict(frame.drop(columns="level").to_numpy()), expected)
    row = [datetime.date(2020, 1, 1), *frame.iloc[0, [1, 2, 4, 5]]]
    assert_close(model.predict([row]), expected[:1])
    with pytest.warns(BellfitWarning, match="'site' has a level that the model has not seen"):
        model.predict(frame.assign(site="west"))
    with pytest.raises(ValueError, match=r"lacks the feature names \['site'\]"):
        model.predict(frame.drop(columns="site"))
    with pytest.raises(ValueError, match="'when' has the type number"):
        model.predict(frame.assign(when=1.0))


def test_columns_with_roles_and_columns_left_unread(frame):
    frame = frame.assign(y=1 + np.arange(60) % 3, known=0.2, base=np.arange(60.0))
    frame.to_csv("data.csv", index=False)
    words = "--offset", "base", "--noise-column", "known", "--count-column", "y"
    fit("--target", "level", "--model", "linear", *words)
    X = frame.drop(columns="level").assign(notes=[[1]] * 60)
    model = BayesianLinearRegressor(
        offset="base", noise_column="known", count_column="y", ignore=["notes"]
    ).fit(X, frame["level"].to_numpy())
    assert_close(model.predict(X, True)[1], predict(points="data.csv")["sd"])
    assert model.summary()["target"] == "y_"
    with pytest.raises(ValueError, match="column 'notes' cannot be read"):
        BayesianLinearRegressor().fit(X, frame["level"])


@pytest.mark.parametrize("names", [["x2", "x1"], ["x1", "x3"], ["a", "a_sd"], ["T", "t"]])
def test_names_that_could_be_confused(curve, names):
    expected = BayesianLinearRegressor().fit(curve.x, curve.y)
    BayesianLinearRegressor().fit(pd.DataFrame(curve.x, columns=names), curve.y).save("m.bf")
    model = bellfit.load("m.bf")
    for points in curve.z, curve.z[:1]:
        assert_close(model.predict(points, True), expected.predict(points, True))
    assert_close(model.predict_gradient(curve.z, True), expected.predict_gradient(curve.z, True))
    with pytest.raises(ValueError, match="lacks"):
        model.predict(pd.DataFrame({names[0]: [1.0]}))


def test_a_file_remembers_the_width_of_an_array(curve):
    expected = BayesianLinearRegressor("x1").fit(curve.x, curve.y)
    expected.save("m.bf")
    assert_close(bellfit.load("m.bf").predict(curve.z), expected.predict(curve.z), 0)
    with pytest.raises(ValueError, match="expecting 2 features"):
        bellfit.load("m.bf").predict(np.ones((1, 3)))


def test_truth_values_masks_and_relative_weights(curve):
    frame = pd.DataFrame({"a": curve.x[:, 0], "wet": curve.x[:, 1] > 2, "y": curve.y})
    model = BayesianLinearRegressor().fit(frame, "y")
    model.save("m.bf")
    frame.to_csv("new.csv", index=False)
    assert_close(model.predict(frame[["a", "wet"]].to_numpy(float)), predict()["mean"], 1e-12)
    assert model.score(frame, "y") == pytest.approx(model.summary()["r_squared"])
    with pytest.raises(ValueError, match="NaN"):
        model.fit(np.ma.masked_greater(curve.x, 3), curve.y)
    with pytest.warns(BellfitWarning, match="stand for only 10"):
        model.fit(curve.x, curve.y, sample_weight=0.25)


def test_a_series_continues(frame):
    model = GPRegressor("matern32", inputs="when").fit(frame, "level")
    series = GPRegressor("matern32").fit(frame[["when"]], frame["level"])
    ahead = series.ahead(3)
    assert list(ahead[:, 0]) == list(pd.date_range("2020-01-01", periods=63, freq="36h")[60:])
    assert_close(model.predict(model.ahead(3)), series.predict(ahead))


def test_errors_have_their_types_and_the_librarys_words(curve):
    with pytest.raises(ValueError, match="unknown kernel 'matern25'"):
        GPRegressor("matern25").fit(curve.x, curve.y)
    with pytest.raises(ValueError, match="neighbors goes with solver='vecchia'"):
        GPRegressor(neighbors=5, solver="exact").fit(curve.x, curve.y)
    with pytest.raises(MemoryError, match="GB"):
        GPRegressor("se", solver="exact").fit(np.arange(3e5)[:, None], np.arange(3e5) % 7)
    with pytest.raises(FileNotFoundError, match="absent"):
        bellfit.load("absent.bf")
    with pytest.raises(OSError, match="absent"):
        BayesianLinearRegressor().fit(curve.x, curve.y).save(Path("absent") / "m.bf")
    with pytest.raises(ValueError, match="model"):
        bellfit.load("data.csv")
    with pytest.raises(ValueError, match="null character"):
        GPRegressor("se\0 + linear").fit(curve.x, curve.y)


ODDITIES = st.sampled_from(
    [
        *(None, True, -1, 0, 2, 2**63, 2**70, -0.5, 1e300, np.nan, np.inf, 1j, "", "x1", "\ud800"),
        *("(" * 10**5, b"se", [], [[]], [1, 1], [0, "a"], {}, object(), (1, 2), np.eye(2)),
        *(np.empty((0, 2)), np.ones((1, 2)), np.ones((2, 2, 2)), np.full((2, 2), 1e308)),
        *(np.ma.masked_all((2, 2)), np.array([["a", "b"]]), pd.DataFrame(), pd.Series([1, 2])),
    ]
)
METHODS = [
    *("fit", "partial_fit", "predict", "predict_interval", "predict_components", "sample_y"),
    *("predict_gradient", "sample_coefficients", "ahead", "leave_one_out", "evaluate", "summary"),
]


@pytest.mark.filterwarnings("ignore")
@settings(
    max_examples=600, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck)
)
@given(st.data())
def test_odd_arguments_raise_and_leave_the_model_whole(data):
    x, y = np.array([[0.0, 1], [1, 3], [2, 2], [4, 0]]), np.array([1.0, 2, 4, 3])
    model = data.draw(st.sampled_from([GPRegressor, BayesianLinearRegressor]))(noise=1).fit(x, y)
    arguments = data.draw(st.lists(ODDITIES | st.sampled_from([x, y]), max_size=4))
    parameter = data.draw(st.sampled_from(sorted(model.get_params())))
    normal = Gaussian([0, 1], np.eye(2))
    action = data.draw(
        st.sampled_from(
            [
                *(getattr(model, name) for name in METHODS),
                *(normal.marginal, normal.conditional, normal.log_density, normal.sample, Gaussian),
                *(bellfit.compare, bellfit.merge, bellfit.kernel_matrix, bellfit.load),
                *[lambda value: type(model)(**{parameter: value}).fit(x, y)] * 6,
            ]
        )
    )
    refusals = ValueError, TypeError, RuntimeError, MemoryError, OSError
    with contextlib.suppress(*refusals):
        action(*arguments)
    assert model.predict(np.ones((1, model.n_features_in_))).size > 0
