"""Warnings of points that the rows say little of, and of slopes that lack a part."""

import warnings

import numpy as np
import pytest

from bellfit import BayesianLinearRegressor, BellfitWarning, GPRegressor


def messages_of(call, *arguments, **options):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        call(*arguments, **options)
    assert all((one.category, one.filename) == (BellfitWarning, __file__) for one in caught)
    return [str(one.message) for one in caught]


@pytest.mark.parametrize("estimator", [GPRegressor(kernel="se"), BayesianLinearRegressor()])
@pytest.mark.parametrize("targets", [1, 2])
def test_far_points_get_one_warning(curve, estimator, targets):
    model = estimator.fit(curve.x, curve.y if targets == 1 else np.c_[curve.y, -curve.y])
    for call in model.predict, model.predict_interval:
        assert messages_of(call, curve.z) == messages_of(call, np.array([[4.5, 1]])) == []
        (one,) = messages_of(call, np.array([[1.0, 50]]))  # a lone point has a quicker path
        assert one.startswith("1 point is far outside the fitted rows, in 'x2', which ran from")
        (several,) = messages_of(call, np.array([[1.0, 1], [-30, 1], [1, 50]]))
        assert several.startswith("2 points are far outside the fitted rows, the first in 'x1'")


def test_the_prior_has_no_rows_to_be_far_from(curve):
    model = GPRegressor(kernel="se").fit(curve.x, curve.y)
    assert messages_of(model.predict, 100 * curve.z, from_prior=True) == []


def test_the_centre_of_two_levels(random):
    x = np.tile([[-1.0, -1], [-1, 1], [1, -1], [1, 1]], (3, 1))
    with pytest.warns(BellfitWarning, match="only two levels"):
        model = GPRegressor().fit(x, x.sum(axis=1) + random.normal(size=12) / 10)
    assert messages_of(model.predict, x[:1]) == []
    (message,) = messages_of(model.predict, np.array([[1.0, 0]]), return_std=True)
    assert "between the only two levels of 'x2' (-1 and 1)" in message


def test_a_slope_leaves_out_a_rough_part_that_was_chosen(random):
    t = np.arange(200.0)
    y = t / 2 + np.convolve(random.normal(size=200), 0.85**t)[:200]
    model = GPRegressor().fit(t[:, None], y)
    with pytest.warns(BellfitWarning, match="no derivative by 'x1'") as caught:
        slopes = model.predict_gradient([[20.5], [150.25]])
    assert len(caught) == 1
    np.testing.assert_allclose(slopes, np.polyfit(t, y, 1)[0], atol=0.01)
