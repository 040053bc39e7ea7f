"""scikit-learn's GP regressor on Bellfit's engine: change the import, and keep the rest.

`bellfit.sklearn.kernels` is scikit-learn's own module of kernels.
"""

from sklearn.gaussian_process import kernels

from bellfit.sklearn._regressor import GaussianProcessRegressor

__all__ = ["GaussianProcessRegressor", "kernels"]

GaussianProcessRegressor.__module__ = __name__
