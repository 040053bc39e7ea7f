"""Usage: kriging TRAIN TEST

libKriging with a nugget and an intercept. Its Matern-5/2 is a product over the inputs.
"""

import sys

import numpy as np
import pylibkriging

from bench.peers.split import Array, read_split

split = read_split(*sys.argv[1:3])
x, new_x = np.asfortranarray(split.x), np.asfortranarray(split.new_x)


def predict(model: pylibkriging.Kriging) -> tuple[Array, Array]:
    mean, sd, *_ = model.predict(new_x, True, False, False)
    return mean.ravel(), sd.ravel() ** 2


split.measure(lambda: pylibkriging.Kriging(split.y.copy(), x, "matern5_2", noise="nugget"), predict)
