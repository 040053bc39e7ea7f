"""bellfit.read against the command, and the frame that it gives."""

import datetime
import errno
import gzip
import io
import pickle
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from helpers import assert_close, fit, flags_by_command, predict
from numpy.testing import assert_array_equal
from sklearn.model_selection import cross_val_score, train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import bellfit
from bellfit import BayesianLinearRegressor, BellfitWarning, GPRegressor

TEXT = 'Trial 7\n\nwhen;site;dose\n31/01/2020;süd;1,5\n01/02/2020;;2\n;"a;b";\n'


def read_text(text, **options):
    return bellfit.read(io.StringIO(text), **options)


def as_lists(frame):
    return {name: values.tolist() for name, values in frame.items()}


@pytest.fixture
def table(random):
    """data.csv holds it."""
    site, dose = random.choice(["north", "süd"], 50), random.uniform(0, 3, 50).round(3)
    table = pd.DataFrame(
        {
            "when": pd.date_range("2020-01-01", periods=50, freq="36h"),
            "site": site,
            "dose": dose,
            "y": (np.sin(dose) + (site == "north") + random.normal(size=50) / 9).round(4),
        }
    )
    table.to_csv("data.csv", index=False)
    return table


@pytest.mark.parametrize(
    "source",
    [
        lambda: "t.csv",
        lambda: b"t.csv",
        lambda: Path("t.csv.gz"),
        lambda: io.BytesIO(TEXT.encode("utf-16")),
        lambda: io.BytesIO(gzip.compress(TEXT.encode())),
        lambda: io.StringIO(TEXT),
    ],
)
def test_types_and_missing_cells_from_any_source(source):
    Path("t.csv").write_text(TEXT, encoding="cp1252")
    Path("t.csv.gz").write_bytes(gzip.compress(TEXT.encode()))
    frame = bellfit.read(source())
    assert (frame.columns, frame.shape) == (["when", "site", "dose"], (3, 3))
    assert_array_equal(frame["when"], np.array(["2020-01-31", "2020-02-01", "NaT"], "M8[us]"))
    assert list(frame["site"]) == ["süd", None, "a;b"]
    assert_array_equal(frame["dose"], [1.5, 2, np.nan])


def test_text_is_not_decoded_twice():
    assert as_lists(read_text("a,b\nä,1\nö,2\n", encoding="windows-1252"))["a"] == ["ä", "ö"]


def test_times_come_back_as_they_were_written(random):
    steps = random.integers(-4 * 10**12, 8 * 10**12, 2000).astype("m8[ms]")
    times = np.datetime64("1970-01-01") + steps
    assert_array_equal(read_text("t\n" + "\n".join(map(str, times)))["t"], times)
    fine = np.datetime64("1990-01-01T00:00:00.000123")
    assert read_text(f"t,y\n{fine},1\n")["t"][0] == fine


def test_many_batches(random):
    rows = 300_000
    x, levels = random.integers(0, 10**6, rows), [f"s{k // 1000}" for k in range(rows)]
    pd.DataFrame({"x": x, "site": levels}).to_csv("long.csv", index=False)
    assert as_lists(bellfit.read("long.csv")) == {"x": x.tolist(), "site": levels}


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        ("a:b\n1:2\n", {"delimiter": ":"}, {"a": [1], "b": [2]}),
        ("a;b\n1.234;2\n", {"decimal": "comma"}, {"a": [1234], "b": [2]}),
        ("1,2\n3,4\n", {"header": True}, {"1": [3], "2": [4]}),
        ("a,b\nc,d\n", {"header": np.False_}, {"c1": ["a", "c"], "c2": ["b", "d"]}),
        ('a,b\n"p",2\n', {"quote": False, "header": True}, {"a": ['"p"'], "b": [2]}),
        ("a,b\np,1\n#q,2\n", {"comment": False}, {"a": ["p", "#q"], "b": [1, 2]}),
        ("9,9\na,b\n1,2\n", {"skip": 1}, {"a": [1], "b": [2]}),
        ("a,b\n1,2\n", {"names": ["p, q", "r"]}, {"p, q": [1], "r": [2]}),
        ("a,b\n1,x\n2,x\n3,x\n", {"missing": [1, 2], "columns": "A"}, {"a": [np.nan, np.nan, 3]}),
        ('"a=b,c",d\n1,2\n', {"type": {"a=b,c": "category"}}, {"a=b,c": ["1"], "d": [2]}),
        ("a,b\n1,2\n3\n4,5\n", {"short_rows": True}, {"a": [1, 3, 4], "b": [2, np.nan, 5]}),
        ("a,b\n1,2\n", {"short_rows": False, "sheet": None}, {"a": [1], "b": [2]}),
        ("a,b,c\n1,2,3\n", {"columns": ["c", "a"]}, {"c": [3], "a": [1]}),
        ("a,b\n1,2\n2,oops\n3,4\n4,5\n", {"ignore": "b"}, {"a": [1, 2, 3, 4]}),
    ],
)
@pytest.mark.filterwarnings("ignore::bellfit.BellfitWarning")
def test_options(text, options, expected):
    found = as_lists(read_text(text, **options))
    assert list(found) == list(expected)
    np.testing.assert_equal(found, expected)


def test_every_reading_option_of_the_command_is_taken():
    of_the_command = {"--help", "--json", "--quiet", "--output", "--rows"}
    for flag in set(flags_by_command()["inspect"]) - of_the_command:
        assert read_text("a,b\n1,2\n", **{flag[2:].replace("-", "_"): None}).shape == (1, 2)


@pytest.mark.parametrize(
    ("text", "options", "kind", "says"),
    [
        ("a,b\n1,2\n2,oops\n3,4\n4,5\n", {}, ValueError, "line 3, column 'b': 'oops' is not a"),
        ("a,b\n01/02/2020,2\n", {}, ValueError, "date_order='dmy'"),
        ("a,a\n1,2\n", {}, ValueError, "columns 1 and 2 are both called 'a'"),
        ("", {}, ValueError, "empty"),
        ("a,b\n1,2\n", {"columns": "c"}, ValueError, "no column 'c'"),
        ("a,b\n1,2\n", {"decimal": "--skip"}, ValueError, "^decimal takes .*, not '--skip'"),
        ("a,b\n1,2\n", {"delimeter": ","}, TypeError, "did you mean 'delimiter'"),
        ("a,b\n1,2\n", {"model": "m.bf"}, TypeError, "estimators, not a str"),
    ],
)
def test_refusals(text, options, kind, says):
    with pytest.raises(kind, match=says):
        read_text(text, **options)


def test_a_file_error_has_its_errno():
    with pytest.raises(FileNotFoundError, match=r"absent\.csv") as caught:
        bellfit.read("absent.csv")
    assert caught.value.errno == errno.ENOENT


def test_what_is_passed_over_is_a_warning_at_the_callers_line():
    with pytest.warns(BellfitWarning, match="line 4") as caught:
        frame = read_text("a,b\n1,2\n3,4\na,b\n5,6\n")
    assert (list(frame["a"]), caught[0].filename) == ([1, 3, 5], __file__)


def test_a_file_a_workbook_and_a_data_frame_give_one_model(table):
    book = openpyxl.Workbook()
    for row in [list(table), *table.itertuples(index=False)]:
        book.active.append(list(row))
    book.save("data.xlsx")
    fit("--target", "y", "--kernel", "se", "--hyper", "map")
    expected = predict(points="data.csv")
    frames = table, bellfit.read("data.csv"), bellfit.read("data.xlsx")
    for rows in frames:
        model = GPRegressor("se", hyper="map").fit(rows, "y")
        for points in frames:
            assert_close(model.predict(points, True), [expected["mean"], expected["sd"]], 1e-7)


def test_a_model_reads_later_files_as_its_first(random):
    rows = "".join(f"{13 + k % 9}/03/2020,{k % 3},{k % 5},{random.normal()}\n" for k in range(30))
    Path("data.csv").write_text("day,batch,x,y\n" + rows + "20/03/2020,1,-1,0\n")
    Path("new.csv").write_text("day,batch,x\n01/04/2020,2,1\n,,\n02/04/2020,1,-1\n")
    frame = bellfit.read("data.csv", missing=-1, type={"batch": "category"})
    with pytest.warns(BellfitWarning, match="1 row was skipped"):
        model = BayesianLinearRegressor(skip_missing=True).fit(frame[::-1], "y")
    points = bellfit.read("new.csv", model=model)
    assert points["day"][0].item() == datetime.datetime(2020, 4, 1)
    assert list(points["batch"]) == ["2", None, "1"]
    assert_array_equal(points["x"], [1, np.nan, np.nan])
    model.save("m.bf")
    np.testing.assert_allclose(predict()["mean"], model.predict(points), rtol=1e-12)


@pytest.mark.parametrize("convert", [pd.DataFrame, pl.DataFrame, pa.table])
def test_other_libraries_take_a_frame(table, convert):
    frame = bellfit.read("data.csv")
    model = BayesianLinearRegressor().fit(table, "y")
    assert_close(model.predict(convert(frame)), model.predict(table), 1e-12)


def test_scikit_learn_splits_and_transforms_a_frame(table):
    frame, model = bellfit.read("data.csv"), BayesianLinearRegressor()
    assert_close(
        cross_val_score(model, frame.drop("y"), frame["y"]),
        cross_val_score(model, table.drop(columns="y"), table["y"]),
    )
    train, test = train_test_split(frame, test_size=10, shuffle=False)
    assert (train.shape, list(test["y"])) == ((40, 4), list(table["y"][40:]))
    scaled = make_pipeline(StandardScaler(), model).fit(frame[["dose"]], frame["y"])
    assert scaled[0].mean_ == pytest.approx([table["dose"].mean()])


def test_a_frames_rows_columns_and_text():
    frame = pickle.loads(pickle.dumps(read_text(TEXT)))
    assert as_lists(frame[frame["dose"] > 1.7][["dose", "site"]]) == {"dose": [2], "site": [None]}
    assert np.asarray(frame)[0].tolist() == [datetime.datetime(2020, 1, 31), "süd", 1.5]
    assert repr(frame).splitlines() == [
        "Frame of 3 rows",
        "  'when'  date      2020-01-31, 2020-02-01, NaT",
        "  'site'  category  'süd', None, 'a;b'",
        "  'dose'  number    1.5, 2.0, nan",
    ]
    for key, says in ("Dose", "the columns are"), (0, "by its name"), ((0, 1), "in turn"):
        with pytest.raises(KeyError, match=says):
            frame[key]
    with pytest.raises(KeyError, match="no column 'z'"):
        frame.drop("z")


def test_a_model_remembers_a_joined_date_and_a_kept_level():
    rows = "".join(f"2020,{k + 1},{['NA', 'US'][k % 2]},{k + k % 3 / 9}\n" for k in range(12))
    frame = read_text(f"year,month,land,y\n{rows}", date=["year", "month"], not_missing="NA")
    assert_array_equal(frame["date"], np.arange("2020-01", "2021-01", dtype="M8[M]"))
    model = BayesianLinearRegressor().fit(frame, "y")
    later = read_text("year,month,land\n2020,3,NA\n", model=model)
    assert_close(model.predict(later), model.predict(frame[[2]]))


def test_a_frame_in_another_unit_is_refused():
    model = BayesianLinearRegressor().fit(
        read_text("x,y\n5%,1\n10%,2\n20%,4\n" + "30%,6\n" * 20), "y"
    )
    book = openpyxl.Workbook()
    for row in ["x", "y"], [0.05, 1]:
        book.active.append(row)
    book.active["A2"].number_format = "0%"
    book.save("later.xlsx")
    later = bellfit.read("later.xlsx")
    for use in model.score, model.partial_fit, model.evaluate, lambda X, _: model.predict(X):
        with pytest.raises(ValueError, match="column 'x' was read in %/100"):
            use(later, "y")
    assert model.predict(bellfit.read("later.xlsx", model=model)) == pytest.approx([1], abs=0.01)
