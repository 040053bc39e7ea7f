"""The estimators' arguments `increasing` and `decreasing`."""

import pickle

import numpy as np
import pandas as pd
import pytest
from helpers import assert_close
from sklearn.base import clone

import bellfit
from bellfit import BayesianLinearClassifier, BayesianLinearRegressor, GPClassifier, GPRegressor

GRID = pd.DataFrame({"dose": np.linspace(0, 1, 400)})


@pytest.fixture
def rows(random):
    dose = np.linspace(0, 1, 40)
    return pd.DataFrame({"dose": dose}), (dose > 0.5) + 0.2 * random.normal(size=40)


def least_rise(values):
    return np.diff(values).min()


@pytest.mark.parametrize("names", ["dose", ["dose"], ("dose",)])
@pytest.mark.parametrize(
    "free", [GPRegressor(), BayesianLinearRegressor("poly(dose, degree=7)", prior="flat")]
)
def test_regressors_are_held(rows, free, names):
    X, y = rows
    assert least_rise(clone(free).fit(X, y).predict(GRID)) < -1e-4
    assert least_rise(clone(free).set_params(increasing=names).fit(X, y).predict(GRID)) >= 0
    assert least_rise(-clone(free).set_params(decreasing=names).fit(X, -y).predict(GRID)) >= 0


@pytest.mark.parametrize(
    "free", [GPClassifier(hyper="map"), BayesianLinearClassifier("poly(dose, degree=5)")]
)
def test_classifiers_are_held(random, free):
    X = pd.DataFrame({"dose": np.linspace(0, 1, 300)})
    y = random.uniform(size=300) < 0.15 + 0.7 * (X.dose > 0.5)
    held = clone(free).set_params(increasing="dose")
    assert least_rise(free.fit(X, y).predict_proba(GRID)[:, 1]) < -1e-5
    assert least_rise(held.fit(X, y).predict_proba(GRID)[:, 1]) >= 0


def test_an_arrays_columns_go_by_their_names(rows):
    X, y = rows
    model = GPRegressor(increasing="x1").fit(X.to_numpy(), y)
    assert least_rise(model.predict(GRID.to_numpy())) >= 0


def test_files_and_pickles_keep_the_fit_and_the_arguments(rows):
    model = GPRegressor(increasing="dose").fit(*rows)
    model.save("m.bf")
    loaded = bellfit.load("m.bf")
    assert (loaded.increasing, loaded.decreasing) == (["dose"], None)
    for other in loaded, pickle.loads(pickle.dumps(model)):
        np.testing.assert_array_equal(other.predict(GRID), model.predict(GRID))
    assert_close(clone(loaded).fit(*rows).predict(GRID), model.predict(GRID))


def test_one_point_at_a_time_agrees_with_the_batch(rows):
    X, y = rows
    model = GPRegressor(increasing="x1").fit(X.to_numpy(), y)
    points = GRID.to_numpy()[::20]
    singly = [model.predict(point[None], return_std=True) for point in points]
    assert_close(np.squeeze(singly).T, model.predict(points, return_std=True))


def test_partial_fit_stays_held(rows):
    X, y = rows
    model = GPRegressor(increasing="dose").fit(X[::2], y[::2]).partial_fit(X[1::2], y[1::2])
    assert least_rise(model.predict(GRID)) >= 0


def test_rows_that_go_against_the_shape_warn(rows):
    with pytest.warns(bellfit.BellfitWarning, match="the rows go against .*decreasing"):
        GPRegressor(decreasing="dose").fit(*rows)


def test_an_empty_list_holds_nothing_and_a_position_is_refused(rows):
    assert GPRegressor(increasing=[]).fit(*rows).summary()["increasing"] == []
    with pytest.raises(ValueError, match="increasing must list the names of columns"):
        GPRegressor(increasing=0).fit(*rows)
