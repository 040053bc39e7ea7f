"""Every command and option of the tool has its counterpart in C and in Python."""

import inspect
import re
from functools import cache

import pytest
from helpers import ROOT, flags_by_command

import bellfit
from bellfit._native.io import options_for
from bellfit._native.io_library import io_lib
from bellfit._native.library import forms_of, lib

# For each command: its C functions, the calls whose options it takes in the libraries' tables, and
# its Python functions. A leading dot stands for a method of both regressors.
COMMANDS = {
    "fit": ("bf_fit", "fit summary", "GPRegressor BayesianLinearRegressor .fit .summary"),
    "predict": (
        "bf_predict bf_contrast",
        "predict",
        ".predict .predict_interval .predict_quantiles .predict_probability .contrast .ahead",
    ),
    "score": ("bf_score", "score", ".evaluate"),
    "backtest": ("bf_backtest", "fit backtest", "backtest GPRegressor BayesianLinearRegressor"),
    "show": ("bf_model_summary", "summary", ".summary"),
    "sample": (
        "bf_sample bf_prior_model",
        "sample prior",
        ".sample_y .ahead prior_model GPRegressor BayesianLinearRegressor",
    ),
    "kernel": ("bf_kernel_matrix", "kernel", "kernel_matrix"),
    "compare": ("bf_compare", "compare", "compare"),
    "update": ("bf_update", "update summary", ".partial_fit .summary"),
    "merge": ("bf_merge", "summary", "merge .summary"),
    "report": ("bf_io_report", "report summary compare", ".report"),
    "plot": ("bf_io_plot", "plot summary compare", ".plot"),
    "suggest": ("bf_suggest", "suggest", ".suggest design"),
    "invert": ("bf_invert", "invert", ".invert"),
    "sensitivity": ("bf_sensitivity", "sensitivity", ".sensitivity"),
    "export": ("bf_export", "export", ".export"),
    "inspect": ("bf_io_reader_open bf_io_reader_stream", "", "read"),
}

# An option that goes by another name, for every command or for "COMMAND --option". Each is a
# function, or function(parameter).
IN_C = {
    "--like": "bf_fit_like(like)",
    "--json": "bf_summary_json",
    "--only": "bf_model_of_level(level)",
    "--ahead": "bf_model_ahead(count)",
    "--step": "bf_model_ahead(step)",
    "--picture": "bf_io_plot_summary",
    "predict --covariance": "bf_predict_covariance",
    "predict --components": "bf_predict(names)",
    "predict --gradient": "bf_predict(names)",
    "sample --draws": "bf_sample(draws)",
    "sample --weights": "bf_sample_weights",
    "report --data": "bf_io_report(data)",
    "plot --data": "bf_io_plot(data)",
    "suggest --from": "bf_suggest(candidates)",
    "suggest --pending": "bf_suggest(pending)",
    "invert --observed": "bf_invert(readings)",
    "inspect --rows": "bf_io_reader_next",
}

IN_PYTHON = {
    "--like": ".fit_like",
    "--json": "Summary",
    "--only": ".only(level)",
    "--ahead": ".ahead(steps)",
    "--target": ".fit(y)",
    "--model": "BayesianLinearRegressor",
    "predict --covariance": ".predict(return_cov)",
    "predict --components": ".predict_components",
    "predict --gradient": ".predict_gradient",
    "sample --draws": ".sample_y(n_samples)",
    "sample --noisy": ".sample_y(latent)",
    "sample --weights": ".sample_coefficients",
    "report --data": ".report(X)",
    "plot --data": ".plot(X)",
    "suggest --from": ".suggest(candidates)",
    "inspect --rows": "Frame",
}

ONLY_ON_A_COMMAND_LINE = {
    "--help": "C has its headers, and Python has help()",
    "--quiet": "C never prints, and Python's warnings have their filters",
    "--output": "a program gets the result itself, and a model or a page can be saved",
    "--prefix": "a program's results are not joined to the columns of its points",
    "--at": "a program makes its points as a table or an array",
    "--grid": "a program makes its points as a table or an array",
    "suggest --append": "it edits the user's file, where a program holds the runs as a table",
    "report --brief": "it shortens JSON, of which a page has none",
    "plot --brief": "it shortens JSON, of which a picture has none",
}


@cache
def options_by_command():
    return flags_by_command()


@cache
def c_functions():
    """The names of the parameters of each function in the headers."""
    text = "".join(path.read_text() for path in (ROOT / "include").glob("*.h"))
    found = re.findall(r"^BF_API [^;(]*?(\w+)\((.*?)\);", text, re.MULTILINE | re.DOTALL)
    return {name: set(re.findall(r"(\w+)(?:,|$)", parameters)) for name, parameters in found}


def c_parameters(name):
    assert hasattr(io_lib() if name.startswith("bf_io_") else lib, name)
    return c_functions()[name]


def c_options(command):
    calls = [*COMMANDS[command][1].split(), "all", "read"]
    tables = lib.bf_option_describe, io_lib().bf_io_option_describe
    return {name for table in tables for call in calls for name in forms_of(table, call)}


def python_parameters(name):
    """With the keywords that stand behind **options."""
    owners = [bellfit.GPRegressor, bellfit.BayesianLinearRegressor] if "." in name else [bellfit]
    name = name.lstrip(".")
    functions = [getattr(owner, name) for owner in owners]
    functions = [one.__init__ if inspect.isclass(one) else one for one in functions]
    names = set.intersection(*(set(inspect.signature(one).parameters) for one in functions))
    return names | set(options_for(name) if "options" in names else ())


def python_options(command):
    """Files are read by `read`, whose names of a fit's columns are only hints. An estimator's
    `threads` holds for all its methods."""
    own = {word for name in COMMANDS[command][2].split() for word in python_parameters(name)}
    reading = python_parameters("read") & set(forms_of(io_lib().bf_io_option_describe, "read"))
    return own | reading | {"threads"} & python_parameters("GPRegressor")


def entries_needed(options_of):
    """For each option that has no counterpart of its name, the keys that a table may give it."""
    for command, flags in options_by_command().items():
        names = options_of(command)
        for flag in flags:
            if flag[2:].replace("-", "_") not in names:
                yield f"{command} {flag}", flag


LANGUAGES = pytest.mark.parametrize(
    ("options_of", "table", "parameters_of"),
    [(c_options, IN_C, c_parameters), (python_options, IN_PYTHON, python_parameters)],
    ids=["C", "Python"],
)


def test_every_command_has_its_functions():
    assert set(COMMANDS) == set(options_by_command())
    for in_c, _, in_python in COMMANDS.values():
        assert all(map(c_parameters, in_c.split()))
        assert all(map(python_parameters, in_python.split()))


@LANGUAGES
def test_every_option_has_a_counterpart(options_of, table, parameters_of):
    known = {*table, *ONLY_ON_A_COMMAND_LINE}
    assert [keys[0] for keys in entries_needed(options_of) if not known & set(keys)] == []
    for counterpart in table.values():
        name, _, parameter = counterpart.rstrip(")").partition("(")
        assert set(parameter.split()) <= parameters_of(name), counterpart


def test_no_entry_of_the_tables_is_idle():
    in_c, in_python = (
        {key for keys in entries_needed(options_of) for key in keys}
        for options_of in (c_options, python_options)
    )
    assert set(IN_C) <= in_c
    assert set(IN_PYTHON) <= in_python
    assert set(ONLY_ON_A_COMMAND_LINE) <= in_c | in_python
