"""Usage: expert TRAIN TEST [drop-in]

scikit-learn as an expert sets it up, or the same code on Bellfit's drop-in.
"""

import sys
from typing import Any

import numpy as np
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import ConstantKernel, Matern, WhiteKernel

from bench.peers.split import Array, read_split


def expert(inputs: int, is_drop_in: bool = False, **options: Any) -> Any:
    kind = GaussianProcessRegressor
    if is_drop_in:
        from bellfit.sklearn import GaussianProcessRegressor as kind
    kernel = ConstantKernel() * Matern(np.ones(inputs), nu=2.5) + WhiteKernel()
    return kind(kernel, normalize_y=True, **options)


def main() -> None:
    split = read_split(*sys.argv[1:3])
    model = expert(split.x.shape[1], is_drop_in=len(sys.argv) > 3)

    def predict(fitted: Any) -> tuple[Array, Array]:
        mean, sd = fitted.predict(split.new_x, return_std=True)
        return mean, sd**2

    split.measure(lambda: model.fit(split.x, split.y), predict)


if __name__ == "__main__":
    main()
