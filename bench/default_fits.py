"""How long the default fit takes: beside release 0.1, by the number of rows, and under a limit."""

import csv
import json
import random
import tempfile
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from statistics import median

from bench import simulated
from bench.baseline.builds import CACHE, FIRST_RELEASE, build_commit
from bench.measure import (
    BELLFIT,
    BUILD,
    DATA,
    IS_QUICK,
    fit_and_score,
    row,
    run,
    run_module,
    split_of,
)

Split = tuple[Path, Path]
TEST_ROWS = 500
TIME_LIMIT = 5


@dataclass(frozen=True)
class Case:
    name: str
    split: Split
    options: tuple[str, ...] = ()


def write_rows(path: Path, rows: Iterable[list[object]]) -> Path:
    with path.open("w", newline="") as file:
        csv.writer(file).writerows(rows)
    return path


def simulate(path: Path, make: Callable[[int], simulated.Rows], count: int) -> Split:
    """The rows to test on are drawn from among the others."""
    held = set(random.Random(0).sample(range(1, count + TEST_ROWS + 1), TEST_ROWS))
    train = (one for k, one in enumerate(make(count + TEST_ROWS)) if k not in held)
    test = (one for k, one in enumerate(make(count + TEST_ROWS)) if k == 0 or k in held)
    return write_rows(path.with_suffix(".csv"), train), write_rows(path.with_suffix(".test"), test)


def first_rows(path: Path, split: Split, count: int) -> Split:
    with split[0].open() as file:
        path.write_text("".join(islice(file, count + 1)))
    return path, split[1]


def cases(folder: Path) -> Iterator[Case]:
    yield Case("19,000 hourly rows", simulate(folder / "hourly", simulated.hourly, 19_000))
    yield Case("3,650 daily rows", simulate(folder / "daily", simulated.daily, 3650))
    yield Case("300 rows by 1,000", simulate(folder / "wide", simulated.wide, 300))
    yield from real_cases(folder)
    levels = simulate(folder / "levels", simulated.levels, 20_000)
    yield Case("linear, 2,000 levels", levels, ("--model", "linear"))


def real_cases(folder: Path) -> Iterator[Case]:
    if not DATA.is_dir():
        print(f"  the real tables are skipped: {DATA} is absent")
        return
    for name in "kin40k", "protein":
        yield Case(f"3,900 rows of {name}", first_rows(folder / name, split_of(name), 3900))
    for name in () if IS_QUICK else ("kin40k", "protein", "satellite"):
        yield Case(name, split_of(name), ("--target", "temp") if name == "satellite" else ())


def time_fit(case: Case, tool: Path, model: Path) -> dict[str, float]:
    """The fit prints no JSON, which would hold the covariance of all the coefficients."""
    fit = run(tool, "fit", case.split[0], *case.options, "--threads", 1, "--quiet", "-o", model)
    score = run(tool, "score", model, case.split[1], "--threads", 1, "--quiet", "--json")
    seconds = fit.seconds
    if case.name == "satellite":
        seconds += run(tool, "predict", model, case.split[1], "--threads", 1, "--quiet").seconds
    return {**json.loads(score.output), "seconds": seconds, "megabytes": fit.megabytes}


def time_report(tool: Path, model: Path) -> float:
    report = tool, "report", model, "--threads", 1, "--quiet", "-o", model.with_suffix(".html")
    return median(run(*report).seconds for _ in range(3))


def defaults() -> None:
    """The default fit on one thread, beside release 0.1; its test scores over and beyond 0.1's"""
    tools = BELLFIT, build_commit(FIRST_RELEASE, CACHE)
    row("", "seconds", "in 0.1", "times faster", "MB", "RMSE", "log density")
    with tempfile.TemporaryDirectory() as folder:
        models = Path(folder) / "new.bf", Path(folder) / "old.bf"
        for case in cases(Path(folder)):
            new, old = map(time_fit, (case, case), tools, models)
            times = new["seconds"], old["seconds"]
            figures = *times, times[1] / times[0], new["megabytes"], new["rmse"] / old["rmse"]
            gain = new["log_density"] - old["log_density"]
            row(case.name, *(f"{one:.2f}" for one in (*figures, gain)))
            if "hourly" in case.name:
                now, before = map(time_report, tools, models)
                row("their report", *(f"{one:.2f}" for one in (now, before, before / now)))


def time_limit() -> None:
    """The same GPs under --time-limit 5"""
    row("", "seconds", "RMSE", "coverage")
    with tempfile.TemporaryDirectory() as folder:
        for case in (one for one in cases(Path(folder)) if "linear" not in one.options):
            found = fit_and_score(*case.split, *case.options, "--time-limit", str(TIME_LIMIT))
            row(case.name, *(f"{found[key]:.3f}" for key in ("seconds", "rmse", "coverage")))


def growth() -> None:
    """Seconds of the default fit as the rows double"""
    row("", "table", "series")
    points = []
    with tempfile.TemporaryDirectory() as folder:
        for count in (round(1e6 / 2**k) for k in range(13, 7 if IS_QUICK else -1, -1)):
            seconds = []
            for make in simulated.surface, simulated.hourly:
                data = write_rows(Path(folder) / "rows.csv", make(count))
                seconds.append(run(BELLFIT, "fit", data, "--quiet", "--json").seconds)
            row(f"{count:,} rows", *(f"{one:.2f}" for one in seconds))
            points.append(",".join(map(str, (count, *seconds))))
    run_module("growth_chart", BUILD / "growth.svg", *points)
    print(f"  drawn in {BUILD / 'growth.svg'}")


BENCHMARKS = defaults, time_limit, growth
