"""The benchmark of groups."""

import json
import tempfile
from pathlib import Path

from bench.measure import BELLFIT, row, run, run_module

SLOPES = "--target", "Reaction", "--group", "Subject", "--group-basis", "Days"
FITS = {
    "automatic": (),
    "linear": ("--model", "linear"),
    "REML": ("--model", "linear", "--prior", "flat", "--hyper", "ml"),
}


def measure(data: Path, *options: str) -> list[float]:
    """The same figures as peers.mixed prints."""
    result = run(BELLFIT, "fit", data, *SLOPES, *options, "--quiet", "--json")
    summary = json.loads(result.output)
    slope = next(one for one in summary["coefficients"] if one["name"] == "Days")
    sds = (one["sd"] for one in summary["groups"])
    return [slope["mean"], slope["sd"], *sds, summary["noise_sd"], result.seconds]


def sleepstudy() -> None:
    """lme4's sleepstudy under Reaction ~ Days + (Days || Subject)"""
    row("", "slope", "its sd", "sd of levels", "sd of slopes", "noise sd", "seconds")
    with tempfile.TemporaryDirectory() as folder:
        data = Path(folder) / "sleepstudy.csv"
        results = {"statsmodels, REML": run_module("peers.mixed", data).numbers()}
        results |= {f"Bellfit, {name}": measure(data, *options) for name, options in FITS.items()}
    for label, figures in results.items():
        row(label, *(f"{one:.3f}" for one in figures))


BENCHMARKS = (sleepstudy,)
