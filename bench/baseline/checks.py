"""What the new tool must keep of the old one's results and speed."""

import hashlib
import json
import os
import resource
import shutil
import time
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from pathlib import Path

from bench.baseline import differences
from bench.baseline.cases import Case, Kind
from bench.baseline.commands import ON_SAVED_MODEL, Output, Record, Tool, fit_command, write_tables

MOST_RMSE_RATIO = 1.01
MOST_TIME_RATIO = 1.10
# A shorter command's time is mostly the start of its process.
LEAST_TIMED_SECONDS = 0.1
TIMED_POINTS = 20_000


@dataclass(frozen=True)
class Verdict:
    figures: str
    faults: list[str]


def emptied(folder: Path) -> Path:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    return folder


def fingerprint(case: Case, tool: Tool) -> str:
    """Digests all that the old results depend on."""
    sources = [Path(__file__).with_name(name) for name in ("tables.py", "commands.py")]
    settings = [os.environ.get(name) for name in ("BELLFIT_SIMD", "OPENBLAS_CORETYPE")]
    facts = case.make_row.__name__, case.rows, fit_command(case), tool, settings
    stamp = tool.path.stat().st_mtime_ns, os.uname().nodename
    texts = [repr((facts, stamp)), *(source.read_text() for source in sources)]
    return hashlib.sha256("".join(texts).encode()).hexdigest()


def old_record(case: Case, tool: Tool, folder: Path) -> Record:
    """Makes the case's tables and the old tool's results, unless the folder has them already."""
    saved = folder / f"{fingerprint(case, tool)}.json"
    if not saved.exists():
        write_tables(case, emptied(folder))
        record = tool.record(case, emptied(folder / "old"))
        if record["fit"].status != 0:
            raise SystemExit(f"the old tool cannot fit {case.name}: {record['fit'].messages}")
        saved.write_text(json.dumps({name: asdict(output) for name, output in record.items()}))
    return {name: Output(**output) for name, output in json.loads(saved.read_text()).items()}


def any_change(name: str, old: Output, new: Output) -> Iterator[str]:
    if old.status != new.status:
        yield from differences.in_status(old, new)
        return
    yield from differences.in_text(old.messages, new.messages)
    if name == "text":
        yield from differences.in_text(old.printed, new.printed)
    else:
        yield from differences.in_values(old, new)


def broken_promises(name: str, old: Output, new: Output, kind: Kind) -> Iterator[str]:
    if old.status != 0:
        return
    if new.status != 0:
        yield from differences.in_status(old, new)
    elif name != "text" and kind is Kind.FIXED:
        yield from differences.in_values(old, new, differences.PROSE)
    elif name != "text":
        yield from differences.in_names(old, new)


def rmse_of(record: Record) -> float:
    score = record.get("score")
    return float(json.loads(score.printed)["rmse"] if score and score.status == 0 else "nan")


def check_results(case: Case, old: Tool, new: Tool, folder: Path, may_improve: bool) -> Verdict:
    """Compares the two tools' own fits, and then what each makes of the old tool's model file."""
    olds = old_record(case, old, folder)
    news = new.record(case, emptied(folder / "new"))
    shutil.copy(folder / "old" / "model.bf", emptied(folder / "reopened"))
    reopened = new.run_each(ON_SAVED_MODEL, folder / "reopened")
    faults = []
    for label, record in ("", news), ("old file, ", reopened):
        for name in (name for name in olds if name in record):
            # An update may fit anew, so it keeps only the promises of its kind of fit.
            kind = Kind.FIXED if record is reopened and "update" not in name else case.kind
            pair = name, olds[name], record[name]
            found = broken_promises(*pair, kind) if may_improve else any_change(*pair)
            faults += [f"{label}{name}: {fault}" for fault in found]
    ratio = rmse_of(news) / rmse_of(olds)
    if case.kind is Kind.MANUAL and not ratio < MOST_RMSE_RATIO:
        faults.append(f"the test RMSE rose from {rmse_of(olds):.6g} to {rmse_of(news):.6g}")
    return Verdict(f"test RMSE x{ratio:.4f}", faults)


def seconds_of(tool: Tool, command: str, folder: Path) -> tuple[float, float]:
    """Returns a command's time on the clock, and on the processors."""
    before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    output = tool.run(command, folder)
    elapsed, after = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
    if output.status != 0:
        raise SystemExit(f"{tool.path} {command}: {output.messages}")
    return elapsed, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def check_times(case: Case, old: Tool, new: Tool, folder: Path, runs: int) -> Verdict:
    """Times fit and predict. The tools take turns, so that a busy spell slows both."""
    write_tables(case, emptied(folder), TIMED_POINTS)
    tools = (old, emptied(folder / "old")), (new, emptied(folder / "new"))
    commands = {"fit": fit_command(case), "predict": "predict model.bf ../test.csv -o unused.csv"}
    figures, faults = [], []
    for name, command in commands.items():
        rounds = [[seconds_of(tool, command, own) for tool, own in tools] for _ in range(runs)]
        (old_clock, old_cpu), (new_clock, new_cpu) = (
            map(min, zip(*times, strict=True)) for times in zip(*rounds, strict=True)
        )
        ratio = new_clock / old_clock
        figures.append(f"{name} {old_clock:6.2f} s x{ratio:.2f} (CPU x{new_cpu / old_cpu:.2f})")
        if ratio > MOST_TIME_RATIO and new_clock > LEAST_TIMED_SECONDS:
            faults.append(f"{name} took {new_clock:.2f} s, against {old_clock:.2f} s")
    return Verdict("   ".join(figures), faults)
