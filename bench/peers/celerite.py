"""Usage: celerite ROWS REPEATS

The least seconds of celerite2's evidence on the problem of series.c, that evidence with the same
intercept, and the seconds of 100 predictive variances.
"""

import sys
import timeit

import celerite2
import numpy as np

steps = np.arange(float(sys.argv[1]))
times = 0.2 * steps + 0.08 * np.sin(steps)
y = np.sin(steps / 15) + 0.4 * np.cos(steps * steps)
gp = celerite2.GaussianProcess(celerite2.terms.Matern32Term(sigma=2, rho=2, eps=1e-5))


def evidence() -> float:
    gp.compute(times, yerr=0.3, check_sorted=False)
    return float(gp.log_likelihood(y))


seconds = min(timeit.repeat(evidence, number=1, repeat=int(sys.argv[2])))
# The intercept is a term of rank one. It is left out of the time.
weights = gp.apply_inverse(np.ones(len(y)))
precision = 1 + 100 * weights.sum()
total = evidence() + 0.5 * (100 * (weights @ y) ** 2 / precision - np.log(precision))
points = np.linspace(times[0], times[-1], 100)
print(seconds, total, timeit.timeit(lambda: gp.predict(y, points, return_var=True), number=1))
