"""Columns keep their meaning in any order: by their labels, and under scikit-learn's selectors."""

import numpy as np
import pandas as pd
import pytest
from helpers import assert_close
from sklearn.feature_selection import RFE, SelectFromModel

import bellfit
from bellfit import BayesianLinearRegressor, BellfitWarning

SLOPES = [2, 0, -30]


@pytest.fixture
def rows(random):
    x = random.normal(size=(60, 3))
    return x, x @ SLOPES + random.normal(size=60) / 100


@pytest.mark.parametrize(
    "labels",
    [
        ["a", "b", 2021],
        [2020, 2021, 2022],
        [0.5, 1.5, 2.5],
        [2, 0, 1],
        [("a", 1), ("a", 2), ("b", 1)],
        list(pd.date_range("2020-01-01", periods=3)),
    ],
    ids=str,
)
def test_labels_of_any_type_are_matched(rows, labels):
    x, y = rows
    frame = pd.DataFrame(x, columns=pd.Index(labels))
    model, reordered = BayesianLinearRegressor().fit(frame, y), frame.iloc[:, ::-1]
    expected = BayesianLinearRegressor().fit(x, y).predict(x)
    assert_close(expected, y, 1e-3)
    for points in frame, reordered, x:
        assert_close(model.predict(points), expected)
    assert model.score(reordered, y) > 0.999
    assert_close(model.partial_fit(reordered, y).coef_, SLOPES, 1e-3)
    kernel = "linear(sd=1, center=0, length=1)"
    assert_close(bellfit.kernel_matrix(kernel, frame, reordered), x @ x.T)


def test_a_number_is_a_name_in_a_saved_model_and_in_options(rows):
    x, y = rows
    frame = pd.DataFrame({"a": x[:, 0], 2021: x[:, 2], 2022: y})
    BayesianLinearRegressor(inputs=["2021", "a"]).fit(frame, "2022").save("m.bf")
    assert_close(bellfit.load("m.bf").predict(frame.iloc[:, ::-1]), y, 1e-3)
    with pytest.raises(ValueError, match=r"lacks the feature names \['2021'\]"):
        bellfit.load("m.bf").predict(frame.drop(columns=2021))
    with pytest.raises(ValueError, match="both called '2021'"):
        BayesianLinearRegressor().fit(frame.assign(**{"2021": 1}), y)


def test_mixed_labels_may_still_be_addressed_by_position(rows):
    frame = pd.DataFrame(rows[0], columns=["a", "b", 2021])
    model = BayesianLinearRegressor("x1 + x3").fit(frame, rows[1])
    assert_close(model.predict(frame.iloc[:, ::-1]), rows[1], 1e-3)


def test_default_labels_are_positions(rows):
    x, y = rows
    model = BayesianLinearRegressor().fit(pd.DataFrame(x, columns=[2, 0, 1]), y)
    with pytest.warns(BellfitWarning, match="taken in order"):
        assert_close(model.predict(pd.DataFrame(x)), y, 1e-3)


@pytest.mark.parametrize(
    ("options", "coefficients"),
    [
        ({"inputs": ["x3", "x1", "x2"]}, [-30, 2, 0]),
        ({"basis": "x2 + x3 + x1"}, [0, -30, 2]),
        ({"ignore": "x2"}, [2, -30]),
    ],
)
def test_selection_goes_by_column_and_coef_by_term(rows, options, coefficients):
    x, y = rows
    selector = SelectFromModel(BayesianLinearRegressor(**options), threshold=1).fit(x, y)
    assert list(selector.get_support()) == [True, False, True]
    assert list(selector.set_params(threshold=10).get_support()) == [False, False, True]
    assert_close(selector.estimator_.coef_, coefficients, 1e-3)
    selector.set_params(threshold=1).fit(x, np.c_[y, y])
    assert list(selector.get_support()) == [True, False, True]


@pytest.mark.filterwarnings("ignore::bellfit.BellfitWarning")
def test_selection_passes_over_a_column_that_the_fit_left_out(rows):
    frame = pd.DataFrame(rows[0], columns=["a", "b", "c"])
    frame.insert(0, "id", range(60))
    selector = SelectFromModel(BayesianLinearRegressor(), threshold=1).fit(frame, rows[1])
    assert list(selector.get_feature_names_out()) == ["a", "c"]


def test_recursive_elimination(rows):
    assert list(RFE(BayesianLinearRegressor(), n_features_to_select=1).fit(*rows).ranking_) == [
        2,
        3,
        1,
    ]


@pytest.mark.parametrize("basis", ["poly(x1, degree=2) + x2", "x1*x2 + x3"])
def test_selection_says_why_terms_are_not_columns(rows, basis):
    with pytest.raises(ValueError, match="each input needs one term of its own"):
        SelectFromModel(BayesianLinearRegressor(basis)).fit(*rows).get_support()
