"""Bayesian linear regression and Gaussian-process regression, with error bars that can be trusted.

Start with `GPRegressor`: `GPRegressor().fit(X, y)` needs no settings, and its `summary`, `predict`
and `report` give the results. `read` reads a file of rows, and `load` a saved model.

`bellfit.sklearn` runs code written for scikit-learn's GP, `bellfit.plot` draws on Matplotlib axes,
and `bellfit.dask` fits and predicts by partition.
"""

from bellfit._answers import Answer, Sensitivity
from bellfit._backtest import Backtest, backtest
from bellfit._classifiers import BayesianLinearClassifier, GPClassifier
from bellfit._deciding import design
from bellfit._files import load, read, save
from bellfit._frame import Frame
from bellfit._functions import compare, kernel_matrix, merge, prior_model
from bellfit._gaussian import Gaussian
from bellfit._native.library import lib as _lib
from bellfit._regressors import BayesianLinearRegressor, GPRegressor
from bellfit._report import Picture, Report
from bellfit._summary import Summary
from bellfit._warnings import BellfitWarning

__version__: str = _lib.bf_version().decode()

__all__ = [
    "Answer",
    "Backtest",
    "BayesianLinearClassifier",
    "BayesianLinearRegressor",
    "BellfitWarning",
    "Frame",
    "GPClassifier",
    "GPRegressor",
    "Gaussian",
    "Picture",
    "Report",
    "Sensitivity",
    "Summary",
    "backtest",
    "compare",
    "design",
    "kernel_matrix",
    "load",
    "merge",
    "prior_model",
    "read",
    "save",
]

# Pickles name the public path, so that the private modules can move.
for _name in __all__:
    globals()[_name].__module__ = __name__
