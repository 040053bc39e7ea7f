"""Files of rows and of models, which the command reads too."""

from __future__ import annotations  # so that help() shows types by their short names

from collections.abc import Callable
from typing import IO, Any

from bellfit._base import Estimator
from bellfit._classifiers import BayesianLinearClassifier, GPClassifier
from bellfit._fitted import Fitted
from bellfit._frame import Frame
from bellfit._gaussian import Gaussian
from bellfit._inputs import Layout, name_list
from bellfit._native.model import AnyPath, Model
from bellfit._reading import Names, Reader, choose_columns
from bellfit._regressors import BayesianLinearRegressor, GPRegressor
from bellfit._rows import DETAILS, ROLES

READERS: dict[str, Callable[[str], Any]] = {
    **dict.fromkeys(("no_intercept", "log_target"), lambda text: text == "true"),
    **dict.fromkeys(("neighbors", "inducing", "candidates", "seed"), int),
    **dict.fromkeys(("prior_sd", "intercept_sd", "time_limit"), float),
    **dict.fromkeys(("degrees", "floor", "ceiling"), float),
    "noise": lambda text: text if text == "varying" else float(text),
    "warp": lambda text: text if text in ("auto", "none") else float(text),
    "members": lambda text: text if text == "auto" else int(float(text)),
}


# By the option `model`.
REGRESSORS = {"gp": GPRegressor, "linear": BayesianLinearRegressor}
CLASSIFIERS = {"gp": GPClassifier, "linear": BayesianLinearClassifier}


def read(
    path: AnyPath | IO[Any],
    *,
    columns: Names = None,
    ignore: Names = None,
    model: Estimator | None = None,
    **options: Any,
) -> Frame:
    """Reads a table from delimited text, gzip or xlsx, as the command does.

    Whatever the options leave open is detected, and whatever is passed over or in doubt comes as a
    `BellfitWarning`. The whole file is held in memory.

    Parameters
    ----------
    path : the path of a file, or an open file.
    columns, ignore : the columns to read, or not to read. Only those that are read must be valid.
    model : a fitted estimator. Its columns are then read with the types, units and missing codes of
        its training file.
    options : any of the keywords that follow.
    delimiter : "comma", "semicolon", "tab", "pipe", "space", or a punctuation mark.
    decimal : the decimal mark, "point" or "comma".
    encoding : "utf-8", "utf-16", "windows-1252", or another that iconv knows.
    quote, comment : the mark that encloses a cell, and the one that starts a line to pass over.
        False turns either off.
    skip : how many lines come before the table.
    header, units : whether the table has a row of names, and a row of units under that.
    totals : whether to pass over rows that look like totals.
    short_rows : let rows leave out cells at their end, which are then missing.
    keep_empty_rows : keep rows whose cells are all empty. That is the default with `model`, so that
        predictions line up with the file.
    names : a list of names for all the columns, in place of the header's.
    missing : a further code for a missing value, or a list of them.
    not_missing : a word such as "NA" to keep as a category's level, or a list of them.
    date : the columns from which to make the column "date", such as ["year", "month"].
    date_order : how to read 01/02/03: "dmy", "mdy" or "ymd". For Jan-05 it is "md" or "my".
    type : a dict that gives columns the type "number", "date" or "category".
    sheet : a workbook's sheet, by name or number. By default it is the first that has cells.
    target, censored, group, by : the columns that will have those roles in a fit, which helps to
        tell their types. By default `target` is the last of `columns`.
    threads : how many threads to use. By default there is one for each core.

    Returns a `Frame`, which is a dict of NumPy arrays.
    """
    if not isinstance(model, Estimator | None):
        raise TypeError(f"model must be one of Bellfit's estimators, not a {type(model).__name__}")
    # Every name helps to find the sheet and the header, and the last is taken as the target.
    named = name_list("columns", columns), name_list("target", options.get("target"))
    options["target"] = tuple(name for names in named for name in names or ())
    reader = Reader(path, None if model is None else model._state().models[0], options)
    return reader.frame(choose_columns(reader.names, columns, ignore))


def parameter_of(model: Model, name: str) -> Any:
    """With which a clone fits the same model to the same columns."""
    text = model.option(name)
    if text is None or name == "ignore":
        return None
    if name == "inputs":
        return list(model.inputs)
    if name == "group":
        return list(model.groups)
    if name in ("increasing", "decreasing"):
        return list(model.summary({})[name])
    if name == "prior" and text not in ("flat", "ard"):
        return Gaussian(*model.prior())
    if name in ("offset", *ROLES, *DETAILS):
        column, own = model.column(name), ROLES[name][0] if name in ROLES else None
        return None if column == own else column
    return READERS.get(name, str)(text)


def load(path: AnyPath) -> Any:
    """Reads a model file that `save` or the command wrote.

    A loaded model matches a frame's columns by name. If it was fitted to a frame or a file and is
    given an array, the columns must be its inputs in order, then any groups, the column of `by`,
    the offset, and the exposure or trials.

    Parameters
    ----------
    path : the model file.

    Returns a fitted estimator: a classifier if one saved the file, and otherwise a regressor.
    """
    model = Model.load(path)
    layout = Layout.of(model)
    kinds = CLASSIFIERS if layout.label_type and model.classes else REGRESSORS
    estimator = kinds[model.option("model") or "gp"]()
    for name in set(estimator.get_params()) - {
        "random_state",
        "skip_missing",
        "threads",
        "verbose",
    }:
        setattr(estimator, name, parameter_of(model, name))
    return estimator._adopt(Fitted([model], layout))


def save(model: Estimator, path: AnyPath) -> None:
    """Writes the model file that `load` and the command read, as `model.save(path)` does.

    Parameters
    ----------
    model : a fitted estimator of one target.
    path : the file to write. An existing file is replaced whole or not at all.
    """
    if not isinstance(model, Estimator):
        raise TypeError(f"save takes one of Bellfit's estimators, not a {type(model).__name__}")
    model.save(path)
