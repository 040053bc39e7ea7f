"""How long the default fit takes: beside release 0.1, by the number of rows, and under a limit."""

import csv
import random
import tempfile
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from bench import simulated
from bench.baseline.builds import CACHE, FIRST_RELEASE, build_commit
from bench.measure import BELLFIT, DATA, IS_QUICK, fit_and_score, row, run, split_of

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
    # Last, since its summary swells this script, whose size is the least peak that it can measure.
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


def defaults() -> None:
    """The default fit on one thread, beside release 0.1; its test scores over and beyond 0.1's"""
    old = build_commit(FIRST_RELEASE, CACHE)
    row("", "seconds", "in 0.1", "times faster", "MB", "RMSE", "log density")
    with tempfile.TemporaryDirectory() as folder:
        for case in cases(Path(folder)):
            options = *case.options, "--threads", "1"
            new, before = (fit_and_score(*case.split, *options, tool=one) for one in (BELLFIT, old))
            is_map = case.name == "satellite"  # whose prediction counts too
            times = [one["seconds"] + is_map * one["score_seconds"] for one in (new, before)]
            figures = *times, times[1] / times[0], new["megabytes"], new["rmse"] / before["rmse"]
            gain = new["log_density"] - before["log_density"]
            row(case.name, *(f"{one:.2f}" for one in (*figures, gain)))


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
    with tempfile.TemporaryDirectory() as folder:
        for count in (round(1e6 / 2**k) for k in range(13, 7 if IS_QUICK else -1, -1)):
            seconds = []
            for make in simulated.surface, simulated.hourly:
                data = write_rows(Path(folder) / "rows.csv", make(count))
                seconds.append(run(BELLFIT, "fit", data, "--quiet", "--json").seconds)
            row(f"{count:,} rows", *(f"{one:.2f}" for one in seconds))


BENCHMARKS = defaults, time_limit, growth
