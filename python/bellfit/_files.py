"""Model files, which the command reads and writes too."""

from collections.abc import Callable
from typing import Any

from bellfit._base import Estimator
from bellfit._fitted import Fitted
from bellfit._gaussian import Gaussian
from bellfit._inputs import Layout
from bellfit._native.model import AnyPath, Model
from bellfit._regressors import BayesianLinearRegressor, GPRegressor
from bellfit._rows import ROLES

READERS: dict[str, Callable[[str], Any]] = {
    **dict.fromkeys(("no_intercept", "log_target"), lambda text: text == "true"),
    **dict.fromkeys(("neighbors", "inducing", "candidates", "seed"), int),
    **dict.fromkeys(("prior_sd", "intercept_sd", "time_limit"), float),
    "noise": lambda text: text if text == "varying" else float(text),
}


def parameter_of(model: Model, name: str) -> Any:
    """With which a clone fits the same model to the same columns."""
    text = model.option(name)
    if text is None or name == "ignore":
        return None
    if name == "inputs":
        return list(model.inputs)
    if name == "prior" and text not in ("flat", "ard"):
        return Gaussian(*model.prior())
    if name in ("offset", *ROLES):
        column = model.column(name)
        return None if name in ROLES and column == ROLES[name][0] else column
    return READERS.get(name, str)(text)


def load(path: AnyPath) -> GPRegressor | BayesianLinearRegressor:
    """The fitted estimator in a file. An array given to it must have the model's inputs, in order,
    and then any offset."""
    model = Model.load(path)
    estimator = GPRegressor() if model.option("model") == "gp" else BayesianLinearRegressor()
    for name in set(estimator.get_params()) - {"random_state", "skip_missing", "threads"}:
        setattr(estimator, name, parameter_of(model, name))
    return estimator._adopt(Fitted([model], Layout.of(model)))


def save(model: Estimator, path: AnyPath) -> None:
    """Replaces the file whole or not at all."""
    if not isinstance(model, Estimator):
        raise TypeError(f"save takes one of Bellfit's estimators, not a {type(model).__name__}")
    model.save(path)
