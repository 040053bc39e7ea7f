"""The benchmarks of suggest, invert and sensitivity."""

import json
from collections.abc import Iterable
from typing import Any

from bench.decisions.functions import OTHER_PROBLEMS, PROBLEMS
from bench.measure import IS_QUICK, row, run_module

SEEDS = 10
CALIBRATIONS = 100 if IS_QUICK else 500
METHODS = {"optuna": "Optuna", "default": "Bellfit", "single": "Bellfit, one kernel"}


def figures(module: str, *arguments: object, is_peer: bool = False) -> Any:
    return json.loads(run_module(f"decisions.{module}", *arguments, is_peer=is_peer).output)


def race(problems: Iterable[str]) -> None:
    row("", "median regret", "repeats", "ms each", "of Optuna's", "search alone")
    for problem in problems:
        print(f"  {problem}")
        peer_seconds = 0.0
        for method, label in METHODS.items():
            found = figures("campaign", method, problem, SEEDS, is_peer=method == "optuna")
            peer_seconds = peer_seconds or found["seconds"]
            shares = (found[key] / peer_seconds for key in ("seconds", "search_seconds"))
            cells = f"{found['regret']:.2g}", str(found["repeats"]), f"{1e3 * found['seconds']:.1f}"
            row(f"  {label}", *cells, *(f"{one:.2f}" if one else "" for one in shares))


def suggest() -> None:
    """Minimising four functions, against Optuna's GPSampler, on one thread"""
    race(PROBLEMS)


def other_suggest() -> None:
    """The same on four functions that played no part in tuning"""
    race(OTHER_PROBLEMS)


def invert() -> None:
    """Simulated curved calibrations of 12 to 24 rows, with no options"""
    found = figures("simulations", "calibration", CALIBRATIONS)["mean"]
    row("", "cases", "covered", "unbounded")
    row(
        "95% intervals", str(CALIBRATIONS), f"{found['covers']:.1%}", f"{found['is_unbounded']:.1%}"
    )


def sensitivity() -> None:
    """Ishigami's function from 200 random rows, with no options"""
    found = figures("simulations", "sobol", SEEDS)
    row("", "largest error", "fit s", "indices s")
    for label, way in ("median of 10 tables", "median"), ("worst", "most"):
        row(label, *(f"{found[way][key]:.3f}" for key in ("error", "fit_seconds", "seconds")))
    row("95% intervals cover", f"{found['mean']['covers']:.0%}")


BENCHMARKS = (suggest, other_suggest, invert, sensitivity)
