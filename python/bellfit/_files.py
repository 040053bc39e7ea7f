"""Files of rows and of models, which the command reads too."""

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
    """Reads delimited text, gzip or xlsx as the command does, from a path or an open file.

    Parameters
    ----------
    columns, ignore : the columns to read, or not to read. Only those that are read must be valid.
    model : a fitted estimator. Its columns are then read as those of its training file were, and a
        row of empty cells keeps its place.
    options : the command's reading options, with underscores: `delimiter`, `decimal`, `encoding`,
        `skip`, `header`, `missing`, `date_order`, `sheet` and the rest. What they leave open is
        detected. `header` and `units` take truth values, `missing` and `names` lists, and `type` a
        dict such as {"batch": "category"}. `target` and `censored` name those columns, which
        helps to tell their types; `target` is by default the last of `columns`.

    Whatever was passed over or is in doubt comes as a `BellfitWarning`.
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
    """The fitted estimator in a file: a classifier if one saved it, and else a regressor. An array
    given to it must have the model's inputs, in order, then any groups, then the column of
    `by`, then any offset, then any exposure or trials."""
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
    """Replaces the file whole or not at all."""
    if not isinstance(model, Estimator):
        raise TypeError(f"save takes one of Bellfit's estimators, not a {type(model).__name__}")
    model.save(path)
