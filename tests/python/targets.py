"""Rows of each kind of target, with the options that fit them."""

import numpy as np
import pandas as pd
from scipy.special import expit

CASES = {
    "student": {"family": "student"},
    "degrees": {"degrees": 4.0},
    "exposure": {"family": "poisson", "exposure": "hours"},
    "negbinomial": {"family": "negbinomial"},
    "words": {"event": "no"},
    "probit": {"link": "probit"},
    "trials": {"trials": "tries"},
    "gamma": {"family": "gamma"},
    "beta": {"family": "beta"},
    "censored": {"censored": "side"},
    "cells": {},
    "floor": {"floor": 0.5, "ceiling": 9.0},
}


def make_rows(case, rows, random):
    """A frame of x, any column that the options name, and y; and those options."""
    x, sizes = random.uniform(-2, 2, rows), random.integers(1, 6, rows)
    f = 0.5 + x
    normal, heavy = f + random.normal(size=rows) / 2, f + random.standard_t(2, rows) / 4
    is_yes = random.random(rows) < expit(f)
    columns = {
        "student": {"y": heavy},
        "degrees": {"y": heavy},
        "exposure": {"hours": sizes, "y": random.poisson(sizes * np.exp(f))},
        "negbinomial": {"y": random.poisson(random.gamma(3, np.exp(f) / 3))},
        "words": {"y": np.where(is_yes, "yes", "no")},
        "probit": {"y": is_yes.astype(int)},
        "trials": {"tries": sizes, "y": random.binomial(sizes, expit(f))},
        "gamma": {"y": random.gamma(5, np.exp(f) / 5)},
        "beta": {"y": random.beta(20 * expit(f), 20 * expit(-f))},
        "censored": {"side": np.where(normal > 1, "right", "none"), "y": np.minimum(normal, 1)},
        "cells": {"y": np.where(normal < 0.5, "<0.5", normal.astype(str))},
        "floor": {"y": np.maximum(normal, 0.5)},
    }
    return pd.DataFrame({"x": x, **columns[case]}), CASES[case]
