"""Usage: trees FOLDER PEER...

Fits untuned peers to each fold that bench.panel wrote, and prints a line of JSON for each. A peer
without intervals of its own takes them from its errors on a fifth of the rows that it is first
fitted without. The seconds are those of one fit to all the rows.
"""

import json
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from catboost import CatBoostRegressor
from lightgbm import LGBMRegressor
from scipy.stats import norm
from sklearn.compose import TransformedTargetRegressor
from sklearn.ensemble import RandomForestRegressor
from sklearn.impute import SimpleImputer
from sklearn.linear_model import RidgeCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

LEVELS = np.arange(1, 200) / 200
Prediction = tuple[Any, Any, float]  # the means, the quantiles and the seconds


def catboost_for(x: Any, **options: str) -> Any:
    words = list(x.select_dtypes("category"))
    return CatBoostRegressor(cat_features=words, silent=True, allow_writing_files=False, **options)


def timed_fit(model: Any, x: Any, y: Any) -> float:
    start = time.perf_counter()
    model.fit(x, y)
    return time.perf_counter() - start


def conformal(
    make: Callable[[], Any], x: Any, y: Any, new: Any, by_log: bool = False
) -> Prediction:
    def build() -> Any:
        logged = TransformedTargetRegressor(make(), func=np.log, inverse_func=np.exp)
        return logged if by_log else make()

    held = np.arange(len(y)) % 5 == 0
    guesses = build().fit(x[~held], y[~held]).predict(x[held])
    model = build()
    seconds = timed_fit(model, x, y)
    centers = model.predict(new)
    if by_log:
        ratios = y[held] / guesses
        return centers * ratios.mean(), centers[:, None] * np.quantile(ratios, LEVELS), seconds
    return centers, centers[:, None] + np.quantile(y[held] - guesses, LEVELS), seconds


def catboost(x: Any, y: Any, new: Any) -> Prediction:
    return conformal(partial(catboost_for, x), x, y, new)


def catboost_own(x: Any, y: Any, new: Any) -> Prediction:
    model = catboost_for(x, loss_function="RMSEWithUncertainty")
    seconds = timed_fit(model, x, y)
    means, variances = model.predict(new).T
    return means, means[:, None] + np.sqrt(variances)[:, None] * norm.ppf(LEVELS), seconds


def lightgbm(x: Any, y: Any, new: Any, by_log: bool = False) -> Prediction:
    make = partial(LGBMRegressor, n_estimators=600, learning_rate=0.03, verbose=-1)
    return conformal(make, x, y, new, by_log and y.min() > 0)


def on_numbers(make: Callable[[], Any], x: Any, y: Any, new: Any) -> Prediction:
    def build() -> Any:
        return make_pipeline(SimpleImputer(add_indicator=True), StandardScaler(), make())

    return conformal(build, pd.get_dummies(x, dtype=float), y, pd.get_dummies(new, dtype=float))


PEERS: dict[str, Callable[[Any, Any, Any], Prediction]] = {
    "catboost": catboost,
    "catboost-own": catboost_own,
    "lightgbm": lightgbm,
    "lightgbm-log": partial(lightgbm, by_log=True),
    "forest": partial(on_numbers, partial(RandomForestRegressor, 300, random_state=0)),
    "ridge": partial(on_numbers, partial(RidgeCV, np.logspace(-3, 3, 13))),
}


def score(train: Path, peer: str) -> dict[str, object]:
    parts = [pd.read_csv(str(train).replace(".train.", one)) for one in (".train.", ".test.")]
    table, size = pd.concat(parts, ignore_index=True), len(parts[0])
    for name in table.select_dtypes(exclude="number"):
        table[name] = table[name].fillna("missing").astype(str).astype("category")
    y = table.pop("y").to_numpy(float)
    means, quantiles, seconds = PEERS[peer](table[:size], y[:size], table[size:])
    misses = y[size:, None] - quantiles
    return {
        "name": train.name.rsplit(".", 3)[0],
        "peer": peer,
        "rows": len(means),
        "rmse": np.sqrt(np.mean((y[size:] - means) ** 2)),
        "crps": 2 * np.mean(misses * (LEVELS - (misses < 0))),
        "seconds": seconds,
    }


for path in sorted(Path(sys.argv[1]).glob("*.train.csv")):
    for one in sys.argv[2:]:
        print(json.dumps(score(path, one)), flush=True)
