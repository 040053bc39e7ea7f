"""Compares the tool's results, or its times, with those of an earlier commit."""

import argparse
import sys
from fnmatch import fnmatch
from pathlib import Path
from subprocess import CalledProcessError

from bench.baseline.builds import CACHE, FIRST_RELEASE, build_commit
from bench.baseline.cases import CASES, Case, Size
from bench.baseline.checks import check_results, check_times
from bench.baseline.commands import Tool
from bench.measure import BELLFIT

FAULTS_SHOWN = 6


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "python3 -m bench.baseline", description=__doc__, allow_abbrev=False
    )
    add = parser.add_argument
    add("names", nargs="*", help="cases whose names hold one of these; * and ? are wildcards")
    add("--list", action="store_true", help="print the cases, and run none")
    add("--quick", action="store_true", help="only the small cases")
    add("--compatible", action="store_true", help="allow what a later release may change")
    add("--times", action="store_true", help="time the large or the named cases instead")
    add("--runs", type=int, default=5, help="the runs of which --times takes the best (5)")
    add("--threads", type=int, default=1, help="for both tools (1)")
    add("--commit", default=FIRST_RELEASE, help=f"the commit to build ({FIRST_RELEASE})")
    add("--old", type=Path, metavar="TOOL", help="a tool to use in place of the commit's")
    add("--new", type=Path, metavar="TOOL", default=BELLFIT, help="(build/bellfit)")
    return parser


def chosen_cases(given: argparse.Namespace) -> list[Case]:
    def is_named(case: Case) -> bool:
        return any(fnmatch(case.name, f"*{name}*") for name in given.names)

    cases = [case for case in CASES if is_named(case) or not given.names]
    if given.quick:
        return [case for case in cases if case.size is Size.SMALL]
    if given.times and not given.names:
        return [case for case in cases if case.size is Size.LARGE]
    return cases


def compare(cases: list[Case], old: Tool, new: Tool, given: argparse.Namespace) -> int:
    """Prints a line for each case, and its first faults. Returns how many cases failed."""
    failures = 0
    for case in cases:
        if given.times:
            verdict = check_times(case, old, new, CACHE / "timed", given.runs)
        else:
            verdict = check_results(case, old, new, CACHE / case.name, given.compatible)
        word = "FAILED" if verdict.faults else "ok"
        print(f"{word:<8}{case.name:<26}{case.kind.value:<11}{verdict.figures}", flush=True)
        for fault in verdict.faults[:FAULTS_SHOWN]:
            print(f"          {fault}")
        if len(verdict.faults) > FAULTS_SHOWN:
            print(f"          and {len(verdict.faults) - FAULTS_SHOWN} more")
        failures += bool(verdict.faults)
    return failures


def main() -> None:
    parser = make_parser()
    given = parser.parse_args()
    cases = chosen_cases(given)
    if not cases:
        parser.error("no case is chosen; --list shows them")
    if given.runs < 1:
        parser.error("--runs must be at least 1")
    if given.list:
        for case in cases:
            print(f"{case.name:<26}{case.kind.value:<11}{case.rows:>7} rows  {case.options}")
        return
    for path in given.old, given.new:
        if path and not path.is_file():
            parser.error(f"there is no tool at {path}")
    try:
        old_path = given.old or build_commit(given.commit, CACHE)
    except CalledProcessError as error:
        sys.exit(f"cannot build {given.commit}: {' '.join(error.cmd)} failed")
    old, new = (Tool(path.resolve(), given.threads) for path in (old_path, given.new))
    failures = compare(cases, old, new, given)
    print(f"{len(cases) - failures} of {len(cases)} cases agree. Their files are in {CACHE}.")
    sys.exit(1 if failures else 0)


main()
