"""Runs the benchmarks. docs/performance.md has the method."""

import argparse

from bench import (
    accuracy,
    decisions,
    default_fits,
    exact_gps,
    families,
    forecasts,
    groups,
    large_gps,
    linear_models,
    machine,
    monotone,
    noise,
    released,
    tables,
)
from bench.measure import BELLFIT, run

MODULES = (
    exact_gps,
    linear_models,
    machine,
    accuracy,
    tables,
    released,
    noise,
    groups,
    forecasts,
    default_fits,
    large_gps,
    families,
    decisions,
    monotone,
)
BENCHMARKS = {one.__name__: one for module in MODULES for one in module.BENCHMARKS}
SLOW = (
    "update",
    "pipe",
    "coverage",
    "forecast",
    "large",
    "vecchia",
    "sparse",
    "scaling",
    "outcomes",
    "choice",
    "tables",
    "released",
    "large_tables",
    "other_tables",
    "other_large_tables",
    "competition",
    "competition_development",
    "rolling",
    "defaults",
    "time_limit",
    "suggest",
    "other_suggest",
    "monotone",
)


def main() -> None:
    parser = argparse.ArgumentParser("python -m bench", description=__doc__, allow_abbrev=False)
    parser.add_argument("names", nargs="*", help=", ".join(BENCHMARKS))
    parser.add_argument("--quick", action="store_true", help="fewer and smaller cases")
    given = parser.parse_args()
    if unknown := set(given.names) - set(BENCHMARKS):
        parser.error(f"there is no benchmark {min(unknown)}; there are {', '.join(BENCHMARKS)}")
    print(run(BELLFIT, "--version").output, end="")
    for name in given.names or [one for one in BENCHMARKS if not (given.quick and one in SLOW)]:
        print(f"\n{BENCHMARKS[name].__doc__}", flush=True)
        BENCHMARKS[name]()


main()
