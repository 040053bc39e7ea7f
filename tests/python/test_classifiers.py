"""The classifiers against scikit-learn's conventions and its logistic regression."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from helpers import assert_close, predict, write
from numpy.testing import assert_array_equal
from scipy.special import expit
from sklearn import metrics
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.utils.estimator_checks import parametrize_with_checks

import bellfit
from bellfit import BayesianLinearClassifier, GPClassifier

pytestmark = pytest.mark.filterwarnings("ignore::bellfit.BellfitWarning")


@pytest.fixture
def rows(random):
    X = random.normal(size=(80, 2))
    return X, (random.random(80) < expit(X @ [2, -1] + 0.5)).astype(int)


@parametrize_with_checks([GPClassifier(), BayesianLinearClassifier()])
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize(
    ("options", "C"),
    [
        ({"estimate": "mle"}, 1e12),
        ({"estimate": "map", "prior_sd": 0.5, "intercept_sd": 1e6}, 0.25),
    ],
)
def test_it_equals_logistic_regression(rows, random, options, C):
    (X, y), weights = rows, random.integers(0, 4, 80)
    peer = LogisticRegression(C=C, solver="newton-cholesky", tol=1e-12).fit(X, y, weights)
    model = BayesianLinearClassifier(**options).fit(X, y, weights)
    assert_close([model.intercept_, *model.coef_], [*peer.intercept_, *peer.coef_[0]], 1e-7)
    for method in "predict", "predict_proba", "predict_log_proba", "decision_function":
        assert_close(getattr(model, method)(X), getattr(peer, method)(X), 1e-7)
    assert model.score(X, y, weights) == pytest.approx(peer.score(X, y, weights))


@pytest.mark.parametrize(
    "labels",
    [
        np.array([False, True]),
        np.array([9, 10], dtype=np.int32),
        np.array([-1.0, 1.0]),
        np.array(["A", "a"]),
        np.array(["", " "]),
        np.array(["<30", ">=30"], dtype=object),
        np.array(["2020-01-01", "2021-01-01"], dtype="M8[D]"),
    ],
    ids=str,
)
def test_labels_keep_their_type_and_order_in_a_file(rows, labels):
    X, y = rows
    expected = BayesianLinearClassifier().fit(X, y).predict_proba(X)
    model = BayesianLinearClassifier(link="logit").fit(X, labels[y])
    model.save("m.bf")
    for one in model, bellfit.load("m.bf"), pickle.loads(pickle.dumps(model)):
        assert (type(one), one.link, one.classes_.dtype) == (type(model), "logit", labels.dtype)
        assert_close(one.predict_proba(X), expected)
        assert_array_equal(one.predict(X), labels[expected.argmax(axis=1)])
        assert one.score(X, labels[y]) == np.mean(expected.argmax(axis=1) == y)


@pytest.mark.parametrize("model", [GPClassifier("se"), BayesianLinearClassifier()], ids=str)
def test_frames_scores_draws_and_the_command(rows, model):
    X, y = rows
    frame = pd.DataFrame(
        {"a": X[:, 0], "b": X[:, 1], "sick": pd.Categorical(np.array(["n", "y"])[y])}
    )
    probability = model.fit(frame, "sick").predict_proba(frame)[:, 1]
    assert_close(
        clone(model).fit(pl.from_pandas(frame), "sick").predict_proba(X)[:, 1], probability
    )
    model.save("m.bf")
    write("new.csv", a=X[:, 0], b=X[:, 1])
    expected = predict()
    assert_close(bellfit.load("m.bf").predict_proba(X)[:, 1], expected["mean"])
    assert_close(model.predict_interval(X), [expected["latent_lower"], expected["latent_upper"]])
    scores = model.evaluate(frame, "sick")
    assert scores["log_loss"] == pytest.approx(metrics.log_loss(y, probability))
    assert scores["brier"] == pytest.approx(metrics.brier_score_loss(y, probability))
    assert scores["auc"] == pytest.approx(metrics.roc_auc_score(y, probability))
    assert_close((model.sample_y(X[:5], 4000) == "y").mean(axis=1), probability[:5], 0.04)
    assert "sick" in model.report(X=frame, y="sick")


def test_missing_cells_and_the_wrong_number_of_classes(rows):
    X, y = rows
    labels, model = np.array(["n", "y"], dtype=object)[y], BayesianLinearClassifier()
    with pytest.raises(ValueError, match="only one class, 'n'"):
        model.fit(X[y == 0], labels[y == 0])
    with pytest.raises(ValueError, match="Only binary classification is supported"):
        model.fit(X, ["maybe", *labels[1:]])
    with pytest.raises(ValueError, match="'maybe' is a third class"):
        model.fit(X, labels).partial_fit(X[:1], ["maybe"])
    assert model.partial_fit(X[:1], ["y"]).summary()["rows"] == 81
    labels[0], X[1, 0] = None, np.nan
    with pytest.raises(ValueError, match="Input y contains NaN"):
        model.fit(X[2:4], ["y", np.nan])
    model.set_params(skip_missing=True).fit(X, labels)
    assert model.score(X, labels) == clone(model).fit(X[2:], labels[2:]).score(X[2:], labels[2:])
    assert model.predict(X)[1] is None
