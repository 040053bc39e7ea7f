"""The manual's Python examples run as they stand."""

import re

import pytest
from helpers import ROOT, assert_close
from matplotlib import pyplot
from sklearn.linear_model import Ridge

from bellfit import BayesianLinearRegressor


@pytest.mark.parametrize("page", ["README.md", "docs/python.md", "docs/scikit-learn.md"])
def test_examples_run(page, curve):
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)
    names = {"X": curve.x, "y": curve.y, "X_new": curve.z}
    exec("\n".join(blocks), names)
    pyplot.close("all")
    assert names["model"].n_features_in_ > 0


@pytest.mark.filterwarnings("ignore::bellfit.BellfitWarning")
def test_the_recipe_for_ridge(curve):
    model = BayesianLinearRegressor(estimate="map", noise=1, prior_sd=9**-0.5, intercept_sd=1e9)
    assert_close(model.fit(curve.x, curve.y).coef_, Ridge(9).fit(curve.x, curve.y).coef_)
