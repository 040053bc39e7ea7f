"""The methods that answer questions give what the commands do."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import assert_close, output, report, table

import bellfit

pytestmark = pytest.mark.filterwarnings("ignore::bellfit.BellfitWarning")


@pytest.fixture
def model(random):
    X = pd.DataFrame({"x": random.uniform(0, 4, 30), "kind": random.choice(["a", "b c"], 30)})
    y = X.x + (X.kind == "a") + 0.1 * random.normal(size=30)
    fitted = bellfit.GPRegressor().fit(X, y.rename("out"))
    fitted.save("m.bf")
    X[:5].to_csv("new.csv", index=False)
    return fitted


def assert_same(found, expected, names):
    for name in names:
        if found[name].dtype.kind == "O":
            assert list(found[name]) == expected[name]
        else:
            np.testing.assert_allclose(found[name], expected[name], rtol=1e-9)


def test_contrast(model):
    X = pd.read_csv("new.csv")
    for flags in (), ("--averaged",):
        found = model.contrast(X, {"kind": "b c"}, averaged=bool(flags), level=0.8)
        words = "new.csv", "--versus", "kind=b c", "--level", 0.8, *flags
        assert_same(found, table("predict", "m.bf", *words), found)
        assert len(found) == (12 if flags else 5)
    with pytest.raises(ValueError, match="versus, averaged"):
        model.contrast(X)


def test_suggest(model):
    space = {"bounds": {"x": (0, 6), "kind": ["a", "b c"]}, "constraint": ["x <= 5", "x >= 1"]}
    found = model.suggest(3, maximize=True, integer="x", picture="p.svg", **space)
    words = "--bounds", "x=0:6", "--constraint", "1 <= x <= 5", "--integer", "x", "--runs", 3
    expected = table("suggest", "m.bf", "--maximize", *words)
    assert list(found) == list(expected)
    assert_same(found, expected, found)
    assert found.picture == Path("p.svg").read_text()
    with pytest.raises(ValueError, match="give one of maximize"):
        model.suggest()


def test_candidates_and_pending_runs(model):
    asked = {"maximize": True, "at": {"kind": "a"}, "candidates": {"x": [3.0, 3.9]}}
    for pending, row, x in (None, 1, 3.9), ({"x": [3.9]}, 0, 3):
        found = model.suggest(**asked, pending=pending)
        assert (list(found.rows), found["x"][0], found["kind"][0]) == ([row], x, "a")
    assert len(model.suggest(2, explore=True, candidates="new.csv", allow_repeats=True).rows) == 2


def test_a_loop_on_arrays():
    X = np.asarray(bellfit.design({"x1": (-2, 2), "x2": (-2, 2)})[["x1", "x2"]])
    for _ in range(8):
        y = (X[:, 0] - 1) ** 2 + (X[:, 1] + 0.5) ** 2
        runs = bellfit.GPRegressor().fit(X, y).suggest(minimize=True, pending=X[:1])
        X = np.vstack([X, runs[["x1", "x2"]]])
    assert y.min() < 1e-3


def test_a_design_is_filled_in_and_fitted_as_it_is():
    bounds = {"rate": (0.01, 10, "log"), "on": [False, True], "day": ("2024-01-01", "2024-03-01")}
    runs = pd.DataFrame(bellfit.design(bounds, 12, target="loss", seed=3))
    runs["loss"] = np.log(runs.rate) ** 2
    assert runs.day.dtype.kind == "M"
    assert bellfit.GPRegressor().fit(runs, "loss").summary()["inputs"] == ["rate", "on", "day"]


def test_invert(model):
    found = model.invert([2, 50], at={"kind": "a"}, replicates=2)
    words = "--observed", "2,50", "--at", "kind=a", "--replicates", 2
    assert_same(found, table("invert", "m.bf", *words), ["estimate", "lower", "upper"])
    assert found["in_range"].tolist() == [True, False]
    rows = model.invert(pd.DataFrame({"out": [2, 2], "kind": ["a", "b c"]}), picture=True)
    assert_close(rows["estimate"], [1, 2], 0.05)
    assert rows.picture.count("<svg") > 0
    with pytest.warns(bellfit.BellfitWarning, match="50"):
        model.invert(50, at={"kind": "a"})


def test_sensitivity(model):
    found = model.sensitivity({"x": "normal(2, 0.5)", "kind": ["a", "b c"]}, quantiles=[0.2])
    assert found == report("sensitivity", "m.bf", "--vary", "x=normal(2, 0.5)", "--quantiles", 0.2)
    assert found.picture in found._repr_html_()


def test_export(model):
    code = model.export("m.c", name="lab")
    assert code == Path("m.c").read_text() == output("export", "m.bf", "--name", "lab")


def test_a_classifier_gives_an_ed50(random):
    dose = random.uniform(0, 10, 300)
    cured = np.where(random.logistic(size=300) < dose - 4, "yes", "no")
    found = bellfit.BayesianLinearClassifier().fit({"dose": dose}, cured).invert(0.5, latent=True)
    assert found["lower"][0] < 4 < found["upper"][0] < 5


def test_readings_are_never_taken_from_another_column():
    line = bellfit.BayesianLinearRegressor().fit({"conc": [0, 1, 2, 3]}, [0, 2.01, 3.99, 6])
    assert_close(line.invert({"signal": [3.0]})["estimate"], [1.5], 0.01)
    for readings in {"signal": [3.0], "conc": [1]}, {"conc": [1]}:
        with pytest.raises(ValueError, match="'observed'"):
            line.invert(readings)
    with pytest.raises(ValueError, match="their mean"):
        line.invert([[1, 2], [3, 4]])


def test_natural_values_for_options(model):
    assert model.suggest(explore=True, pending=[]).shape[0] == 1
    assert model.sensitivity({"x": (1, 3)})["inputs"][0]["distribution"] == "uniform(1, 3)"
    with pytest.raises(ValueError, match="cannot hold"):
        bellfit.design({"kind": ["A|B", "C"]})
