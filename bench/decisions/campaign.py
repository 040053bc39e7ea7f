"""Usage: campaign METHOD PROBLEM SEEDS

Minimises a function once for each seed, on one thread, and prints the figures as JSON. The regret
is that of the best run made, without its noise. The first runs need no model, and are not timed.
"""

import json
import random
import sys
import time
from collections.abc import Callable
from statistics import fmean, median
from typing import Any

from bench.decisions.functions import OTHER_PROBLEMS, PROBLEMS, Problem, Setting

FIRST_RUNS = 10  # the default of both

# Makes a run, and returns its result.
Lab = Callable[[Setting], float]

FITS: dict[str, dict[str, Any]] = {"default": {}, "single": {"kernel": "matern52", "hyper": "map"}}


def with_optuna(problem: Problem, seed: int, lab: Lab) -> list[tuple[float, float]]:
    """Returns the seconds of each suggestion in all, and of its search alone."""
    import optuna
    import torch

    torch.set_num_threads(1)
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    sampler = optuna.samplers.GPSampler(seed=seed, deterministic_objective=problem.noise == 0)
    study, seconds = optuna.create_study(sampler=sampler), []
    for _ in range(problem.runs):
        start, trial = time.perf_counter(), study.ask()
        setting: dict[str, Any] = {}
        for name, bounds in problem.bounds.items():
            if isinstance(bounds, list):
                setting[name] = trial.suggest_categorical(name, bounds)
            elif name in problem.integers:
                setting[name] = trial.suggest_int(name, *bounds)
            else:
                setting[name] = trial.suggest_float(name, *bounds)
        seconds.append((time.perf_counter() - start, 0.0))
        study.tell(trial, lab(setting))
    return seconds[FIRST_RUNS:]


def with_bellfit(problem: Problem, seed: int, lab: Lab, fit: str) -> list[tuple[float, float]]:
    """Fits anew for each suggestion, as Optuna does."""
    import numpy as np

    import bellfit

    space: dict[str, Any] = {"bounds": problem.bounds, "integer": problem.integers, "seed": seed}
    runs = bellfit.design(runs=FIRST_RUNS, **space)
    X = {name: runs[name] for name in problem.bounds}
    y = [lab({name: X[name][i] for name in X}) for i in range(FIRST_RUNS)]
    seconds = []
    while len(y) < problem.runs:
        start = time.perf_counter()
        model = bellfit.GPRegressor(threads=1, **FITS[fit]).fit(X, np.array(y))
        fitted = time.perf_counter()
        runs = model.suggest(minimize=True, **space)
        seconds.append((time.perf_counter() - start, time.perf_counter() - fitted))
        X = {name: np.append(X[name], runs[name]) for name in X}
        y.append(lab({name: runs[name][0] for name in X}))
    return seconds


def campaign(method: str, problem: Problem, seed: int) -> dict[str, float]:
    noise, settings = random.Random(seed), []

    def lab(setting: Setting) -> float:
        settings.append(setting)
        return problem.function(setting) + noise.gauss(0, problem.noise)

    if method == "optuna":
        seconds = with_optuna(problem, seed, lab)
    else:
        seconds = with_bellfit(problem, seed, lab, method)
    return {
        "regret": min(map(problem.function, settings)) - problem.least,
        "repeats": len(settings) - len({tuple(one.values()) for one in settings}),
        "seconds": fmean(whole for whole, _ in seconds),
        "search_seconds": fmean(search for _, search in seconds),
    }


def main(method: str, name: str, seeds: str) -> None:
    found = [campaign(method, {**PROBLEMS, **OTHER_PROBLEMS}[name], k) for k in range(int(seeds))]
    figures: dict[str, Any] = {key: median(one[key] for one in found) for key in found[0]}
    figures["repeats"] = sum(one["repeats"] for one in found)
    print(json.dumps({**figures, "regrets": sorted(one["regret"] for one in found)}))


main(*sys.argv[1:])
