"""What is on the axes equals what the model predicts."""

import numpy as np
import pandas as pd
import pytest
from helpers import assert_close
from matplotlib import pyplot
from targets import CASES, make_rows

from bellfit import BayesianLinearRegressor, GPRegressor, plot


@pytest.fixture(autouse=True)
def _draw_and_close():
    yield
    for number in pyplot.get_fignums():
        pyplot.figure(number).canvas.draw()
    pyplot.close("all")


def test_a_dated_series_with_its_parts(random):
    frame = pd.DataFrame({"$day$ <b>": pd.date_range("2021-01-01", periods=90)})
    frame["$_^$"] = np.sin(np.arange(90) / 2) + np.arange(90) / 20 + random.normal(size=90) / 9
    model = GPRegressor("linear + se(length=3d)", hyper="map").fit(frame, "$_^$")
    ax = plot.fit(model, ahead=10)
    x, mean = ax.lines[0].get_data()
    assert x[-1] == np.datetime64("2021-04-10")
    assert_close(mean, model.predict(x[:, None]), 1e-6)
    assert_close(ax.collections[-1].get_offsets()[:, 1].data, frame["$_^$"].to_numpy())
    outline = ax.collections[0].get_paths()[0].vertices[:, 1]
    assert outline.max() == pytest.approx(model.predict_interval(x[:, None])[1].max())
    parts = plot.components(model, ahead=10)
    assert_close(sum(one.lines[0].get_ydata() for one in parts), mean)


@pytest.mark.parametrize("kind", [GPRegressor, BayesianLinearRegressor])
def test_diagnostics_leave_out_only_training_rows(curve, kind):
    model = kind().fit(curve.x[:30], curve.y[:30])
    given = pyplot.subplots(1, 3)[1]
    assert plot.diagnostics(model, curve.x[:30], curve.y[:30], axes=given) == list(given)
    left_out = model.leave_one_out(curve.x[:30], curve.y[:30])[0]
    assert_close(given[0].collections[0].get_offsets().data, np.c_[left_out, curve.y[:30]])
    drawn = plot.diagnostics(model, curve.x[30:], curve.y[30:])[0].collections[0].get_offsets()
    assert_close(drawn.data[:, 0], model.predict(curve.x[30:]))
    assert plot.components(BayesianLinearRegressor().fit(curve.x, curve.y))[1].get_xlabel() == "x2"
    assert plot.fit(model, along="x2").get_xlabel() == "x2"
    with pytest.raises(ValueError, match="x1"):
        plot.fit(model, along="z")


@pytest.mark.parametrize(("log_target", "label"), [(False, "y"), (True, "log y")])
def test_parts_are_drawn_on_the_models_scale(curve, log_target, label):
    model = GPRegressor("se", hyper="map", log_target=log_target)
    (part,) = plot.components(model.fit(curve.x[:, :1], curve.y + 5))
    x, mean = part.lines[0].get_data()
    assert part.get_ylabel() == label
    assert_close(mean, model.predict_components(x[:, None])[:, 0])


@pytest.mark.filterwarnings("ignore::bellfit.BellfitWarning")
@pytest.mark.parametrize("case", CASES)
def test_every_family_is_drawn_with_its_rows(random, case):
    frame, options = make_rows(case, 60, random)
    model = GPRegressor("se", hyper="map", **options).fit(frame, "y")
    own, given = plot.fit(model), plot.fit(model, frame, "y")
    x, mean = own.lines[0].get_data()
    assert_close(mean, model.predict({"x": x}))
    dots = [[one.get_offsets().data for one in ax.collections[2:]] for ax in (own, given)]
    assert_close(*(np.sort(np.concatenate(one), axis=0) for one in dots))
    assert sum(map(len, dots[0][1:])) == model.summary()["rows_censored"] * (case != "floor")
    if model.family_ == "binomial":
        band = own.collections[0].get_paths()[0].vertices[:, 1]
        assert 0 < band.min() < band.max() < 1
    assert len(plot.diagnostics(model, frame, "y")[1].collections[0].get_offsets()) == 60
    pyplot.close("all")  # drawing them all is slow


def test_yes_or_no_gets_a_reliability_curve_and_its_remainder(random):
    frame, _ = make_rows("words", 100, random)
    model = GPRegressor().fit(frame, "y")
    ax = plot.fit(model)
    assert ax.get_ylabel() == "probability that y is yes"
    x, last = plot.components(model)[-1].lines[0].get_data()
    assert_close(last, model.predict_components({"x": x})[:, -1])
    predicted, shares = plot.diagnostics(model)[0].lines[0].get_data()
    assert np.mean(shares) == pytest.approx(np.mean(frame["y"] == "yes"))
    assert np.mean(predicted) == pytest.approx(model.leave_one_out(frame, "y")[0].mean())
