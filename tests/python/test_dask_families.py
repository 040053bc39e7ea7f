"""Fits in passes over partitions equal those of one process."""

import os
import signal
import threading

import dask
import dask.array as da
import dask.dataframe as dd
import numpy as np
import pytest
from helpers import assert_close
from sklearn.base import clone
from targets import CASES, make_rows

import bellfit.dask
from bellfit import BayesianLinearClassifier, BayesianLinearRegressor, GPClassifier, GPRegressor

pytestmark = pytest.mark.filterwarnings("ignore::bellfit.BellfitWarning")


def parts_of(frame, cuts=(0, 0, 1, 70, None)):
    parts = [dask.delayed(frame[cuts[k] : cuts[k + 1]]) for k in range(len(cuts) - 1)]
    return dd.from_delayed(parts, meta=frame[:0])


def assert_same_fit(model, frame, parts, **arguments):
    given = {name: frame[column] for name, column in arguments.items()}
    expected = clone(model).fit(frame.drop(columns=list(arguments.values())), "y", **given)
    found = bellfit.dask.fit(model, parts, "y", **arguments)
    assert_close(found.posterior_.mean, expected.posterior_.mean, 1e-8)
    # A family's own parameters enter it by second differences, which keep about eight digits.
    assert_close(found.posterior_.covariance, expected.posterior_.covariance, 1e-7)
    for field in "family", "classes", "rows", "rows_skipped", "rows_censored":
        assert found.summary()[field] == expected.summary()[field]
    assert found.summary()["family_parameters"] == pytest.approx(
        expected.summary()["family_parameters"], rel=1e-8
    )
    assert found.log_evidence_ == pytest.approx(expected.log_evidence_, rel=1e-8, nan_ok=True)


@pytest.mark.parametrize("case", CASES)
def test_each_family_equals_the_fit_of_one_process(random, case):
    frame, options = make_rows(case, 200, random)
    for k, name in enumerate(frame.columns):
        frame[name] = frame[name].where(frame.index != 80 + k)
    model = BayesianLinearRegressor(**options, skip_missing=True)
    assert_same_fit(model, frame, parts_of(frame))
    assert model.partial_fit(frame[:9], "y").summary()["rows"] == 209 - frame.shape[1]


@pytest.mark.parametrize(
    ("case", "options"),
    [
        ("exposure", {"estimate": "mle", "basis": "x + log(hours)"}),
        ("exposure", {"prior_sd": 0.3, "offset": "z"}),
        ("trials", {"prior": "ard", "no_intercept": True}),
        ("student", {"noise": 0.3, "inputs": "x"}),
        ("gamma", {"family": None, "log_target": True, "floor": 1e-3}),
    ],
)
def test_priors_weights_and_other_roles(random, case, options):
    frame, own = make_rows(case, 200, random)
    frame = frame.assign(z=random.normal(size=200) / 5, count=random.integers(0, 3, 200))
    model = BayesianLinearRegressor(**{**own, **options})
    assert_same_fit(model, frame, parts_of(frame), sample_weight="count")


@pytest.mark.parametrize(
    ("case", "model"), [("cells", BayesianLinearRegressor), ("words", BayesianLinearClassifier)]
)
def test_what_only_the_last_partition_has(random, case, model):
    frame, _ = make_rows(case, 2400, random)
    is_rare = frame["y"].isin(["<0.5", "no"])
    frame = frame.loc[[*frame.index[~is_rare], *frame.index[is_rare][:30]]]
    assert_same_fit(model(), frame, parts_of(frame, (0, -30, None)))


def test_arrays_of_labels_and_of_several_targets(random):
    X = random.normal(size=(200, 2))
    counts, blocks = random.poisson(np.exp(X)), da.from_array(X, chunks=(70, 2))
    model = bellfit.dask.fit(BayesianLinearRegressor(family="poisson"), blocks, counts)
    assert_close(model.coef_, clone(model).fit(X, counts).coef_, 1e-8)
    labels = np.where(counts[:, 0] > 0, 10, 9)
    model = bellfit.dask.fit(BayesianLinearClassifier(), blocks, labels)
    expected = clone(model).fit(X, labels).predict_proba(X)[:, 1]
    assert list(model.classes_) == [9, 10]
    assert_close(bellfit.dask.predict(model, blocks).compute(), expected, 1e-8)


@pytest.mark.parametrize("failure", [KeyError, KeyboardInterrupt])
def test_a_failure_within_a_pass_comes_through(random, failure, request):
    # A job in the background inherits an ignored SIGINT.
    inherited = signal.signal(signal.SIGINT, signal.default_int_handler)
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, inherited))
    frame, options = make_rows("gamma", 50, random)
    reads, threads = iter(range(99)), threading.active_count()

    def read():
        if next(reads) == 3:  # after the sample, the outline and one pass
            if failure is KeyError:
                raise KeyError("lost")
            os.kill(os.getpid(), signal.SIGINT)
        return frame

    model = BayesianLinearRegressor(**options)
    with dask.config.set(scheduler="sync"), pytest.raises(failure):
        bellfit.dask.fit(model, dd.from_delayed([dask.delayed(read)()], meta=frame[:0]), "y")
    assert (next(reads), threading.active_count()) == (4, threads)
    assert not hasattr(model, "coef_")


@pytest.mark.parametrize(
    ("case", "model", "says"),
    [
        ("student", GPRegressor(family="student"), "only with family='normal'"),
        ("cells", GPRegressor("se"), "no censored rows"),
        ("words", GPClassifier(), "only with family='normal'"),
        ("exposure", BayesianLinearRegressor(exposure="hours"), "give family='poisson' or"),
        ("gamma", BayesianLinearRegressor(family="auto"), "cannot choose its family"),
        ("gamma", BayesianLinearRegressor(family="poisson"), "whole number"),
        ("words", BayesianLinearRegressor(), "family='binomial'"),
        ("words", BayesianLinearRegressor(event="maybe"), "event is 'maybe'"),
    ],
)
def test_refusals(random, case, model, says):
    with pytest.raises(ValueError, match=says):
        bellfit.dask.fit(model, parts_of(make_rows(case, 100, random)[0]), "y")


def test_a_gp_stays_normal_and_merges(random):
    parts = parts_of(make_rows("probit", 100, random)[0])
    model = bellfit.dask.fit(GPRegressor(), parts, "y")
    assert (model.family_, bellfit.merge(model, model).summary()["rows"]) == ("normal", 200)
