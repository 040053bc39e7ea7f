"""Usage: boost TRAIN TEST SMOOTHNESS [NEIGHBORS]

GPBoost under a Matern with a length per input and an intercept: exact, or else by Vecchia.
An iteration by Vecchia takes about a minute on 100,000 rows, so it is stopped after ten:
its time is then less than that of a converged fit.
"""

import sys

import gpboost
import numpy as np

from bench.peers.split import Array, read_split

split = read_split(*sys.argv[1:3])
neighbors = int(sys.argv[4]) if len(sys.argv) > 4 else 0


def fit() -> gpboost.GPModel:
    approximation = {"gp_approx": "vecchia", "num_neighbors": neighbors} if neighbors else {}
    shape = float(sys.argv[3])
    model = gpboost.GPModel(
        gp_coords=split.x, cov_function="matern_ard", cov_fct_shape=shape, **approximation
    )
    limit = {"maxit": 10} if neighbors else None
    model.fit(y=split.y, X=np.ones((len(split.y), 1)), params=limit)
    return model


def predict(model: gpboost.GPModel) -> tuple[Array, Array]:
    if neighbors:
        model.set_prediction_data(num_neighbors_pred=2 * neighbors)
    ones = np.ones((len(split.new_y), 1))
    found = model.predict(gp_coords_pred=split.new_x, X_pred=ones, predict_var=True)
    return found["mu"], found["var"]


split.measure(fit, predict)
