"""The speed of exact GPs."""

from statistics import geometric_mean, mean, median

from bench.measure import (
    BUILD,
    IS_QUICK,
    fit_and_score,
    has_data,
    row,
    run,
    run_peer,
    run_worker,
    split_of,
)

MATERN = "--kernel", "matern52", "--hyper", "map"
PEERS: dict[str, tuple[str, ...]] = {
    "scikit-learn": ("expert",),
    "GPyTorch": ("torch_gp", "lbfgs"),
    "GPBoost": ("boost", "2.5"),
    "libKriging": ("kriging",),
    "the drop-in": ("expert", "drop-in"),
}


def evidence() -> None:
    """One evidence with gradient, 4,000 rows by 8 inputs"""
    program = BUILD / "bench" / "bench_evidence"
    times = run(program, 4000, 8, 3 if IS_QUICK else 7, "floor").numbers()
    ours, floor = median(times[0::2]), median(times[1::2])
    memory = run(program, 4000, 8, 1).megabytes
    peer = run_worker("sklearn_evidence", 4000, 8)
    row("", "seconds", "over floor", "peak MB")
    row("dpotrf + dpotri", f"{floor:.3f}", "1.00")
    row("Bellfit", f"{ours:.3f}", f"{ours / floor:.2f}", f"{memory:.0f}")
    seconds = peer.numbers()[0]
    row("scikit-learn", f"{seconds:.3f}", f"{seconds / floor:.2f}", f"{peer.megabytes:.0f}")


def fits() -> None:
    """Whole fits under a Matern-5/2 with a length per input, and Bellfit's default"""
    if not has_data():
        return
    row("", "seconds", "peak MB", "RMSE", "coverage", "times slower")
    ratios: dict[str, list[float]] = {}
    for name in ("yacht", "concrete", "wine")[: 2 if IS_QUICK else 3]:
        splits = [split_of(name, index) for index in range(1 if IS_QUICK else 3)]
        results = {
            label: [fit_and_score(*split, *options, repeats=5) for split in splits]
            for label, options in (("Bellfit", MATERN), ("default", ()))
        }
        for label, (module, *arguments) in PEERS.items():
            results[label] = [run_peer(module, split, *arguments) for split in splits]
        ours = mean(one["seconds"] for one in results["Bellfit"])
        for label, runs in results.items():
            keys = "seconds", "megabytes", "rmse", "coverage"
            seconds, megabytes, *scores = (mean(one[key] for one in runs) for key in keys)
            ratios.setdefault(label, []).append(seconds / ours)
            figures = f"{seconds:.3f}", f"{megabytes:.0f}", *(f"{score:.3f}" for score in scores)
            row(f"{name}, {label}", *figures, f"{seconds / ours:.1f}")
    for label, own in ratios.items():
        row(f"geometric mean, {label}", "", "", "", "", f"{geometric_mean(own):.1f}")


def predictions() -> None:
    """Predicting from 2,000 rows by 8 inputs, in Python"""
    points = 20_000 if IS_QUICK else 100_000
    floor = min(run(BUILD / "bench" / "bench_solve", 2000, points).numbers())
    ours = run_worker("bellfit_predictions", 2000, points, is_peer=False)
    theirs = run_worker("sklearn_predictions", 2000, points)
    row(f"{points:,} points", "means", "with sds", "over floor", "peak MB")
    row("dtrsm", "", f"{floor:.3f}", "1.00")
    for label, result in ("Bellfit", ours), ("scikit-learn", theirs):
        means, sds = result.numbers()
        row(label, f"{means:.3f}", f"{sds:.3f}", f"{sds / floor:.2f}", f"{result.megabytes:.0f}")


def point() -> None:
    """One prediction with its sd from Python, from 200 rows by 4 inputs"""
    times = run_worker("one_row", 200, 4).numbers()
    row("", "microseconds", "times faster")
    for label, seconds in zip(("scikit-learn", "the drop-in", "GPRegressor"), times, strict=True):
        row(label, f"{1e6 * seconds:.1f}", f"{times[0] / seconds:.1f}")


def update() -> None:
    """Adding one row to a GP in memory, against conditioning on all the rows anew"""
    row("", "anew", "update", "times faster")
    for rows in 2000, 4000, 8000:
        anew, added = run_worker("bellfit_update", rows, 4, is_peer=False).numbers()
        row(f"{rows:,} rows", f"{anew:.3f}", f"{added:.3f}", f"{anew / added:.1f}")


BENCHMARKS = evidence, fits, predictions, point, update
