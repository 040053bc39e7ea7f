"""Under skip_missing, rows with gaps give the results of the complete rows."""

import numpy as np
import pytest
from helpers import assert_close
from sklearn.feature_selection import SequentialFeatureSelector
from sklearn.metrics import r2_score
from sklearn.model_selection import cross_val_score
from sklearn.utils import get_tags

from bellfit import BayesianLinearRegressor, GPRegressor

pytestmark = pytest.mark.filterwarnings("ignore::bellfit.BellfitWarning")


@pytest.fixture
def gaps(curve, random):
    """Inputs, targets and weights, of which the first three rows lack one each."""
    x, y, weights = curve.x.copy(), curve.y.copy(), random.integers(1, 4, 40).astype(float)
    x[0, 1], y[1], weights[2] = np.nan, np.nan, np.nan
    return x, y, weights


@pytest.mark.parametrize("kind", [BayesianLinearRegressor, GPRegressor])
def test_score_is_that_of_the_complete_rows(gaps, kind):
    x, y, weights = gaps
    model = kind(skip_missing=True).fit(x, y, weights)
    expected = r2_score(y[3:], model.predict(x[3:]), sample_weight=weights[3:])
    assert model.score(x, y, weights) == pytest.approx(expected, rel=1e-12)
    assert model.evaluate(x, y, weights)["r_squared"] == pytest.approx(expected, rel=1e-9)
    with pytest.raises(ValueError, match="no complete row"):
        model.score(x[:2], y[:2])
    with pytest.raises(ValueError, match="NaN"):
        model.set_params(skip_missing=False).score(x, y)


def test_each_target_is_scored_on_its_own_rows(gaps, curve):
    x, y, _ = gaps
    model = BayesianLinearRegressor(skip_missing=True).fit(x, np.c_[y, curve.y**2])
    first, second = model.predict(x).T
    expected = r2_score(y[2:], first[2:]) + r2_score(curve.y[1:] ** 2, second[1:])
    assert model.score(x, np.c_[y, curve.y**2]) == pytest.approx(expected / 2)


def test_cross_validation(gaps):
    x, y, _ = gaps
    folds = [(np.arange(1, 40, 2), np.arange(0, 40, 2)), (np.arange(0, 40, 2), np.arange(1, 40, 2))]
    complete = [(train[1:], test[1:]) for train, test in folds]
    assert_close(
        cross_val_score(BayesianLinearRegressor(skip_missing=True), x, y, cv=folds),
        cross_val_score(BayesianLinearRegressor(), x, y, cv=complete),
    )


@pytest.mark.parametrize("kind", [BayesianLinearRegressor, GPRegressor])
@pytest.mark.parametrize("skips", [False, True])
def test_the_tag_says_whether_nan_is_taken(kind, skips):
    manual = {"prior_sd": 1.0, "skip_missing": skips}
    assert get_tags(kind(**manual)).input_tags.allow_nan is skips
    assert get_tags(kind(**manual, missing_inputs="fill")).input_tags.allow_nan
    assert get_tags(kind()).input_tags.allow_nan is (kind is GPRegressor)


def test_a_selector_that_reads_the_tag(gaps):
    x, model = gaps[0], BayesianLinearRegressor(skip_missing=True)
    selector = SequentialFeatureSelector(model, n_features_to_select=1)
    assert list(selector.fit(x, np.nan_to_num(x[:, 1]) + x[:, 0] / 9).get_support()) == [
        False,
        True,
    ]


@pytest.mark.parametrize("dtype", ["M8[D]", "M8[ns]", "m8[h]", "i4", "f4", object])
def test_masked_cells_are_missing(curve, dtype):
    x = (np.arange(40) * (86400 * 10**9 if dtype == "M8[ns]" else 1)).astype(dtype)[:, None]
    masked = np.ma.masked_array(x, np.arange(40) == 0)
    y, weights = (
        np.ma.masked_array(one, np.arange(40) == k) for k, one in ((1, curve.y), (2, [1] * 40))
    )
    expected = BayesianLinearRegressor().fit(x[3:], curve.y[3:]).predict(x[1:])
    for X in masked, {"x1": masked[:, 0]}:
        found = BayesianLinearRegressor(skip_missing=True).fit(X, y, weights).predict(X)
        assert np.isnan(found[0])
        assert_close(found[1:], expected)
        with pytest.raises(ValueError, match="NaN"):
            BayesianLinearRegressor().fit(X, curve.y)
