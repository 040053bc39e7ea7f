"""Usage: vecchia TRAIN TEST NEIGHBORS

GPBoost's Vecchia fit and prediction, under a Matern-1/2 with a length per input and an intercept.
"""

import sys
import time

import gpboost
import numpy as np

from bench.peers.split import read_split

split = read_split(*sys.argv[1:3])
neighbors = int(sys.argv[3])
start = time.perf_counter()
model = gpboost.GPModel(
    gp_coords=split.x,
    cov_function="matern_ard",
    cov_fct_shape=0.5,
    gp_approx="vecchia",
    num_neighbors=neighbors,
)
model.fit(y=split.y, X=np.ones((len(split.y), 1)))
model.set_prediction_data(num_neighbors_pred=2 * neighbors)
found = model.predict(
    gp_coords_pred=split.new_x, X_pred=np.ones((len(split.new_y), 1)), predict_var=True
)
split.report(time.perf_counter() - start, found["mu"], found["var"])
