"""Runs the tool, and holds the closed forms that it is checked against."""

import csv
import io
import json
import os
import re
import subprocess
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

ROOT = Path(__file__).resolve().parents[1]
BUILD = ROOT / "build"
FILES = ROOT / "tests" / "files"
DATA = ROOT.parent / "shared" / "data"

needs_data = pytest.mark.skipif(not DATA.is_dir(), reason="../shared/data is absent")


def run(*words, stdin="", env=None, **options):
    command = [BUILD / "bellfit", *map(str, words)]
    environment = {**os.environ, **(env or {})}
    return subprocess.run(
        command, input=stdin, capture_output=True, text=True, env=environment, **options
    )


def output(*words, **options):
    result = run(*words, **options)
    assert result.returncode == 0, result.stderr
    return result.stdout


def report(*words, **options):
    return json.loads(output(*words, "--json", **options))


def flags_by_command():
    return {
        command: re.findall(r"^  (?:-o, )?(--[\w-]+)", output(command, "--help"), re.MULTILINE)
        for command in re.findall(r"^  (\w+)  +[A-Z]", output("--help"), re.MULTILINE)
    }


def fit(*words, data="data.csv", model="m.bf", **options):
    return report("fit", data, "-o", model, *words, **options)


def fit_linear(*words, **options):
    return fit("--model", "linear", *words, **options)


def warned(summary, *phrases):
    """Whether one of the warnings holds every phrase."""
    return any(all(phrase in warning for phrase in phrases) for warning in summary["warnings"])


def table(*words, **options):
    """The CSV output's columns: numbers as arrays, with NaN for empty cells, and text as lists."""
    names, *rows = csv.reader(io.StringIO(output(*words, **options)))
    return {name: column([row[j] for row in rows]) for j, name in enumerate(names)}


def column(cells):
    try:
        return np.array([float(cell or "nan") for cell in cells])
    except ValueError:
        return cells


def predict(*words, model="m.bf", points="new.csv", **options):
    return table("predict", model, points, *words, **options)


def matrix(text):
    return np.genfromtxt(io.StringIO(text), delimiter=",", ndmin=2)


def refused(*words, says, status=None, **options):
    """The command must fail with one line that holds every phrase."""
    result = run(*words, **options)
    assert result.returncode in ([status] if status else [1, 2]), result.stderr
    assert result.stderr.count("\n") == 1, result.stderr
    for phrase in [says] if isinstance(says, str) else says:
        assert phrase in result.stderr
    return result


def write(path="data.csv", **columns):
    rows = np.column_stack(list(columns.values()))
    np.savetxt(
        path,
        rows,
        "%s" if rows.dtype.kind == "U" else "%.17g",
        ",",
        header=",".join(columns),
        comments="",
    )
    return path


def coefficients(summary, field="mean"):
    return np.array([entry[field] for entry in summary["coefficients"]], dtype=float)


def assert_close(actual, expected, tolerance=1e-9):
    """Relative to the largest expected value, so that entries near 0 do not dominate."""
    expected = np.asarray(expected)
    assert np.shape(actual) == expected.shape
    assert np.abs(actual - expected).max() <= tolerance * np.abs(expected).max()


def condition(covariance, cross, prior_covariance, residual):
    """The posterior mean and covariance, and the log evidence, of a zero-mean Gaussian."""
    gain = np.linalg.solve(covariance, cross).T
    evidence = stats.multivariate_normal(cov=covariance).logpdf(residual)
    return gain @ residual, prior_covariance - gain @ cross, evidence


def assert_normal_prediction(result, mean, latent_variance, noise_variance, level=0.95):
    z = stats.norm.ppf(0.5 + level / 2)
    assert_close(result["mean"], mean)
    for prefix, variance in ("", latent_variance + noise_variance), ("latent_", latent_variance):
        np.testing.assert_allclose(result[prefix + "sd"], np.sqrt(variance), rtol=1e-9)
        assert_close(result[prefix + "lower"], mean - z * np.sqrt(variance))
        assert_close(result[prefix + "upper"], mean + z * np.sqrt(variance))


def assert_same_predictions(first, second, tolerance=1e-9):
    for name in "mean", "sd", "latent_sd", "upper":
        assert_close(first[name], second[name], tolerance)


def joined(*parts):
    return "".join(f"{line}\n" for p in parts for line in ([p] if isinstance(p, str) else p))


def linear_model_of(text, *flags):
    """The summary of a linear fit to the text, without its warnings."""
    summary = fit_linear(*flags, data="-", stdin=text)
    del summary["warnings"]
    return summary
