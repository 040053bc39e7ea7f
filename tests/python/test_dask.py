"""Fits by partition, on a cluster of worker processes on loopback and with no cluster."""

import os
import signal
from itertools import pairwise
from pathlib import Path

import dask
import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster
from helpers import assert_close
from sklearn.base import clone

import bellfit.dask
from bellfit import BayesianLinearRegressor, GPRegressor
from bellfit.sklearn import GaussianProcessRegressor

pytestmark = pytest.mark.filterwarnings("ignore::bellfit.BellfitWarning")


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    folder = str(tmp_path_factory.mktemp("workers"))
    options = {"host": "127.0.0.1", "dashboard_address": None, "local_directory": folder}
    with LocalCluster(n_workers=2, threads_per_worker=1, processes=True, **options) as started:
        yield started


@pytest.fixture
def client(cluster):
    with Client(cluster) as connected:
        yield connected


@pytest.fixture
def frame(random):
    """Only its last rows have the site "a", which sorts first."""
    rows = 6000
    frame = pd.DataFrame(
        {
            "x": np.sort(random.uniform(0, 9, rows)),
            "when": pd.date_range("2020-01-01", periods=rows, freq="h")[random.permutation(rows)],
            "site": [*random.choice(["b", "c"], rows - 9), *"a" * 9],
            "count": random.integers(0, 3, rows),
        }
    )
    return frame.assign(
        y=np.sin(frame["x"]) + (frame["site"] == "a") + random.normal(size=rows) / 4
    )


def uneven(frame):
    cuts = [0, 0, 1, 3, 500, 500, *range(1000, 6001, 500), 6000]
    parts = [dask.delayed(frame[start:end]) for start, end in pairwise(cuts)]
    return dd.from_delayed(parts, meta=frame[:0])


def assert_same_fit(found, expected, points):
    assert found.coef_names_ == expected.coef_names_
    np.testing.assert_allclose(found.coef_, expected.coef_, rtol=1e-10, atol=1e-13)
    assert_close(found.predict(points, True), expected.predict(points, True), 1e-10)
    assert found.summary()["rows"] == expected.summary()["rows"]


@pytest.mark.usefixtures("client")
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"estimate": "mle", "basis": "poly(x, degree=3) + site"},
        {"prior": (np.zeros(5), np.eye(5))},
        {"basis": "rbf(x, centers=8, bandwidth=1.5) + site"},
    ],
)
def test_a_linear_fit_equals_that_of_one_process(frame, options):
    model = BayesianLinearRegressor(**options)
    X = frame.drop(columns="count")
    expected = clone(model).fit(X, "y", sample_weight=frame["count"])
    assert bellfit.dask.fit(model, uneven(frame), "y", sample_weight="count") is model
    assert_same_fit(model, expected, X)


@pytest.mark.usefixtures("client")
def test_passes_send_their_trial_models_to_the_workers(frame):
    rows, model = frame[["x", "count"]], BayesianLinearRegressor(family="poisson")
    bellfit.dask.fit(model, dd.from_pandas(rows, npartitions=2), "count")
    assert_same_fit(model, clone(model).fit(rows, "count"), rows[:50])


def die_once(partition, marker):
    if len(partition) > 0 and partition.index[0] == 3000 and not os.path.exists(marker):
        Path(marker).write_text(str(os.getpid()))
        os.kill(os.getpid(), signal.SIGKILL)
    return partition


def test_a_worker_is_killed_midway(frame, client):
    marker, workers = Path("died").resolve(), set(client.run(os.getpid).values())
    parts = uneven(frame)
    fragile = parts.map_partitions(die_once, str(marker), meta=parts._meta)
    model = bellfit.dask.fit(BayesianLinearRegressor(), fragile, "y")
    assert int(marker.read_text()) in workers
    assert_same_fit(model, BayesianLinearRegressor().fit(frame, "y"), frame)


@pytest.mark.usefixtures("client")
def test_a_sparse_gp_from_parquet_and_predictions_by_partition(frame):
    uneven(frame).to_parquet(Path("rows").resolve())
    rows = dd.read_parquet(Path("rows").resolve())
    model = bellfit.dask.fit(GPRegressor("se"), rows[["x", "site"]], rows["y"])
    exact = GPRegressor(model.kernel_, noise=model.noise_sd_, solver="exact")
    expected = exact.fit(frame[["x", "site"]], frame["y"]).predict(frame[::9], True)
    mean, sd = dask.compute(*bellfit.dask.predict(model, rows, return_std=True))
    assert (model.solver_, model.summary()["rows"]) == ("sparse", 6000)
    assert list(mean.index) == list(frame.index)
    np.testing.assert_allclose([mean[::9], sd[::9]], expected, atol=0.003)


def test_arrays_without_a_cluster_and_beyond_the_sample(random):
    x = random.normal(size=(90_000, 3))
    y = np.c_[np.sin(x[:, 0]), x[:, 1]] + random.normal(size=(90_000, 2))
    model = BayesianLinearRegressor("rbf(x1, centers=6, bandwidth=2) + x2")
    blocks = da.from_array(x, chunks=((0, 50_000, 1, 39_999), (2, 1)))
    bellfit.dask.fit(model, blocks, da.from_array(y, chunks=(7000, 1)))
    expected = clone(model).fit(x, y)

    for found, single in zip(model.estimators_, expected.estimators_, strict=True):
        assert_same_fit(found, single, x[:50])
    lazy = bellfit.dask.predict(model, blocks, return_std=True, latent=True)
    assert_close(dask.compute(*lazy), model.predict(x, return_std=True, latent=True), 1e-12)
    other = GaussianProcessRegressor(alpha=1).fit(x[:30], y[:30, 0])
    assert_close(bellfit.dask.predict(other, blocks).compute(), other.predict(x), 1e-12)


@pytest.mark.parametrize(
    "model",
    [
        BayesianLinearRegressor(),
        BayesianLinearRegressor(threads=1),
        GaussianProcessRegressor(alpha=1),
    ],
    ids=str,
)
def test_a_lazy_prediction_is_that_of_the_model_as_it_was(curve, model):
    expected = model.fit(curve.x, curve.y).predict(curve.z)
    lazy = bellfit.dask.predict(model, da.from_array(curve.z, chunks=3))
    later = bellfit.dask.predict(model.fit(curve.x, -curve.y), da.from_array(curve.z, chunks=3))
    assert_close(dask.compute(lazy, later), [expected, -expected])


def test_the_first_partition_does_not_decide_the_columns(random):
    frame = pd.DataFrame({"store": [f"s{i % 20}" for i in range(4000)], "x": random.random(4000)})
    frame = frame.assign(y=frame["x"] + random.normal(size=4000), id=range(4000))
    frame.loc[:1100, "x"] = np.nan
    with pytest.warns(bellfit.BellfitWarning, match="'id'"):
        model = bellfit.dask.fit(
            BayesianLinearRegressor(skip_missing=True), dd.from_pandas(frame, npartitions=4), "y"
        )
    assert_same_fit(model, clone(model).fit(frame, "y"), frame[2000:])


def test_missing_cells_and_refusals(frame):
    frame.loc[:600, "x"] = np.nan
    with pytest.raises(ValueError, match="NaN, in column 'x'"):
        bellfit.dask.fit(BayesianLinearRegressor(), uneven(frame), "y")
    model = bellfit.dask.fit(BayesianLinearRegressor(skip_missing=True), uneven(frame), "y")
    assert_same_fit(model, clone(model).fit(frame, "y"), frame[700:])
    with pytest.raises(ValueError, match="no column 'z'"):
        bellfit.dask.fit(model, uneven(frame), "z")
    with pytest.raises(ValueError, match="there are no rows"):
        bellfit.dask.fit(model, uneven(frame[:0]), "y")
    with pytest.raises(ValueError, match="only a linear model or a sparse GP"):
        bellfit.dask.fit(GPRegressor(solver="exact"), uneven(frame), "y")
    with pytest.raises(TypeError, match=r"bellfit\.dask\.fit"):
        model.fit(uneven(frame), "y")
