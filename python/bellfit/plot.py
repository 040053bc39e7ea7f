"""Pictures on Matplotlib axes. This module needs `bellfit[plot]`.

Inputs that a picture does not vary are held at a central value, or at their first level. An
estimator's own `plot` and `report` draw more kinds of picture, without Matplotlib.
"""

import textwrap
from statistics import NormalDist
from typing import Any

import numpy as np

from bellfit._base import Estimator
from bellfit._columns import dates_of
from bellfit._native.library import Array
from bellfit._native.model import Model
from bellfit._native.table import Column, Columns, Table, constant, row_count
from bellfit._rows import sides_of
from bellfit._targets import as_numbers

try:
    from matplotlib import pyplot
except ImportError as error:
    raise ImportError("bellfit.plot needs Matplotlib: pip install 'bellfit[plot]'") from error

__all__ = ["components", "diagnostics", "fit"]

BLUE, GREY, ORANGE = "#0072b2", "#7d8590", "#d55e00"
MOST_DOTS = 20_000
LIMIT_MARKERS = {-1: ("v", "upper limit"), 1: ("^", "lower limit")}  # by side
MOST_BINS, ROWS_PER_BIN = 10, 20  # of a reliability curve; a share of fewer rows is mostly noise


def plain(text: str) -> str:
    """Matplotlib would read what lies between dollar signs as a formula."""
    return text.replace("$", r"\$")


def axes_for(axes: Any, count: int, **layout: Any) -> list[Any]:
    if axes is None:
        axes = pyplot.subplots(layout="constrained", **layout)[1]
    if np.size(axes) != count:
        raise ValueError(f"this picture needs {count} axes, not {np.size(axes)}")
    return list(np.ravel(axes))


def model_of(estimator: Any) -> Model:
    if not isinstance(estimator, Estimator):
        raise TypeError("only Bellfit's own regressors and classifiers can be drawn")
    return estimator._state().unsplit("a picture").only("draw")


def choose_input(model: Model, along: str | None, result: str) -> str:
    """By default, the one along which the result moves most."""
    numbers = [name for name, kind in model.inputs.items() if kind != "category"]
    if along is None and numbers:
        lines = (model.predict(slice_along(model, one, 0)[0], [result], {})[0] for one in numbers)
        return numbers[int(np.argmax([np.ptp(line) for line in lines]))]
    if along not in numbers:
        raise ValueError(f"along must be an input that is a number or a date: {numbers}")
    return str(along)


def slice_along(model: Model, name: str, ahead: int) -> tuple[Table, Any]:
    """Points over the input's range and so many steps beyond, and their places on an axis."""
    low, _, high = model.input_range(name)
    high = model.ahead(ahead, None)[-1] if ahead > 0 else high
    size = (
        int(np.clip(3 * model.usual_summary["rows"], 400, 4000)) if len(model.inputs) == 1 else 200
    )
    columns = {
        other: Column(np.zeros(size), kind, tuple(model.levels[other]))
        if kind == "category"
        else Column(np.full(size, model.input_range(other)[1]), kind)
        for other, kind in model.inputs.items()
    }
    columns[name] = Column(np.linspace(low, high, size), model.inputs[name])
    columns.update({offset: constant(0, size) for offset in [model.column("offset")] if offset})
    return Table(columns), places_of(columns[name])


def places_of(column: Column) -> Any:
    return dates_of(column.values) if column.kind == "date" else column.values


def rows_of(estimator: Estimator, model: Model, X: Any, y: Any, **roles: Any) -> Columns:
    """Those given, or else a GP's own."""
    if X is not None:
        return estimator._later_rows(X, y, **roles).for_models([model])[0]
    (inputs, targets), (sizes, sides) = model.rows(), model.row_details()
    pairs = zip(model.inputs.items(), inputs.T, strict=True)
    columns = {name: Column(values, kind) for (name, kind), values in pairs}
    columns.update({size: Column(sizes) for size in [model.size_column] if size})
    return {**columns, model.column("target") or "": Column(targets, sides=sides)}


def observed(model: Model, rows: Columns) -> Array:
    return as_numbers(rows[model.column("target") or ""], model.classes)


def rates(model: Model, rows: Columns) -> Array:
    """The targets per unit of any exposure or trials."""
    sizes = rows[model.size_column].values if model.size_column in rows else np.ones(1)
    return np.asarray(observed(model, rows) / np.where(sizes > 0, sizes, np.nan))


def is_yes_or_no(model: Model) -> bool:
    return model.family == "binomial" and model.size_column is None


def label_of(model: Model) -> str:
    """For the function, through any link."""
    target = model.column("target") or ""
    if is_yes_or_no(model):
        return f"probability that {target} is {(model.classes or ['1'])[-1]}"
    return f"{target} / {model.size_column}" if model.size_column else target


def add_dots(ax: Any, x: Any, y: Array, **style: Any) -> None:
    size = 14 if len(y) <= 200 else 5 if len(y) <= MOST_DOTS else 1
    ax.scatter(x, y, s=size, alpha=0.6, linewidths=0, rasterized=len(y) > MOST_DOTS, **style)


def add_rows(ax: Any, x: Any, y: Array, sides: Array, color: str) -> None:
    """A limit is a triangle that points to where the true value lies."""
    add_dots(ax, x[sides == 0], y[sides == 0], color=color, label="data")
    for side, (marker, label) in LIMIT_MARKERS.items():
        if (chosen := sides == side).any():
            add_dots(ax, x[chosen], y[chosen], color=ORANGE, marker=marker, label=label)


def fit(
    model: Estimator,
    X: Any = None,
    y: Any = None,
    *,
    along: str | None = None,
    ahead: int = 0,
    level: float = 0.95,
    ax: Any = None,
) -> Any:
    """Draws the mean and the intervals of a new observation along one input.

    For yes or no, and with exposure or trials, it draws the probability or the rate, with intervals
    for that. Rows that are limits are drawn as triangles.

    Parameters
    ----------
    model : a fitted estimator of one target.
    X, y : rows to draw. By default a GP of one input draws its own; a linear model keeps none.
    along : the input on the horizontal axis. By default it is the one that moves the prediction
        most.
    ahead : how many steps to draw past the end of a series.
    level : the probability within the outer band. The inner band holds 50%.
    ax : the Matplotlib axes to draw on. By default a new figure is made.

    Returns the axes.
    """
    own = model_of(model)
    # The median of whole numbers can stay put while their mean moves.
    name = choose_input(own, along, "median" if own.family == "normal" else "mean")
    points, x = slice_along(own, name, ahead)
    is_latent = is_yes_or_no(own) or own.size_column is not None
    ends = ["latent_lower", "latent_upper"] if is_latent else ["lower", "upper"]
    (ax,) = axes_for(ax, 1, figsize=(8, 4))
    for share, opacity in (level, 0.18), *([(0.5, 0.25)] if level > 0.5 else []):
        lower, upper = own.predict(points, ends, {"level": share})
        label = f"{100 * share:g}% interval"
        ax.fill_between(x, lower, upper, color=BLUE, alpha=opacity, linewidth=0, label=label)
    ax.plot(x, own.predict(points, ["mean"], {})[0], color=BLUE, linewidth=1.2, label="mean")
    is_whole = len(own.inputs) == 1 and own.column("offset") is None
    rows = rows_of(model, own, X, y) if is_whole or X is not None else {}
    if row_count(rows) > 0:
        ink = pyplot.rcParams["text.color"]
        add_rows(ax, places_of(rows[name]), rates(own, rows), sides_of(rows, own), ink)
    ax.set(xlabel=plain(name), ylabel=plain(label_of(own)))
    if own.column("noise_column") is not None:
        ax.set_xlabel(plain(f"{name}\nThe intervals omit each row's known noise."))
    if len(own.inputs) > 1:
        ax.set_title("Other inputs are held at typical values", loc="left", fontsize="medium")
    ax.legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=4, frameon=False, fontsize="small")
    return ax


def parts_of(model: Model) -> dict[str, str]:
    """Titles by the names of predictions. The parts of a trend and the level are well known only as
    a sum. Those of groups are 0 for the population."""
    parts = dict(enumerate(model.usual_summary["components"], 1))
    levels = [k for k, part in parts.items() if part["role"] == "intercept"]
    trends = [k for k, part in parts.items() if part["kind"] == "trend" and len(model.inputs) == 1]
    titles = {"+".join(map(str, trends + levels)): "the trend"} if trends else {}
    others = trends + levels + [k for k, part in parts.items() if part["kind"] == "group"]
    titles |= {str(k): one["description"] for k, one in parts.items() if k not in others}
    return {f"component_{key}": f"{key}. {title}" for key, title in titles.items()}


def components(
    model: Estimator, *, along: str | None = None, ahead: int = 0, axes: Any = None
) -> list[Any]:
    """Draws each additive part of the model, with a band of 2 sds to each side.

    A band is left out if it is everywhere wider than its curve's whole range, since it then shows
    only that the parts can trade a constant.

    Parameters
    ----------
    model : a fitted estimator of one target.
    along : the input on the horizontal axis. By default each part gets the one that moves it most.
    ahead : how many steps to draw past the end of a series.
    axes : Matplotlib axes to draw on, one for each part. By default a new figure is made.

    Returns a list of the axes.
    """
    own = model_of(model)
    parts, target = parts_of(own), own.column("target") or ""
    axes = axes_for(axes, len(parts), nrows=len(parts), figsize=(8, 2.2 * len(parts)))
    for ax, (part, title) in zip(axes, parts.items(), strict=True):
        name = choose_input(own, along, part)
        points, x = slice_along(own, name, ahead)
        mean, sd = own.predict(points, [part, f"{part}_sd"], {})
        if 4 * sd.min() <= np.ptp(mean):
            ax.fill_between(x, mean - 2 * sd, mean + 2 * sd, color=BLUE, alpha=0.2, linewidth=0)
        ax.plot(x, mean, color=BLUE, linewidth=1.2)
        ax.set_title(plain(textwrap.fill(title, 90)), loc="left", fontsize="medium")
        ax.set(xlabel=plain(name), ylabel=plain(f"{own.scale} {target}" if own.scale else target))
    return list(axes)


def add_reliability(ax: Any, predicted: Array, outcomes: Array) -> None:
    """The share of events, among rows of like probability."""
    order = np.argsort(predicted)[: np.count_nonzero(~np.isnan(predicted))]
    bins = np.array_split(order, np.clip(len(order) // ROWS_PER_BIN, 1, MOST_BINS))
    means = [(predicted[rows].mean(), outcomes[rows].mean()) for rows in bins]
    ax.plot(*zip(*means, strict=True), color=BLUE, marker="o")


def diagnostics(
    model: Estimator,
    X: Any = None,
    y: Any = None,
    sample_weight: Any = None,
    noise_sd: Any = None,
    *,
    axes: Any = None,
) -> list[Any]:
    """Draws three checks: predicted against observed, the residuals, and the intervals' coverage.

    For yes or no the first is a reliability curve. The residuals of whole numbers and of limits are
    randomised quantiles.

    Parameters
    ----------
    model : a fitted estimator of one target.
    X, y : the rows to check. New rows are predicted as they are, and training rows are each left
        out in turn. By default a GP takes its own; a linear model keeps none.
    sample_weight, noise_sd : each row's count and known sd, if the model was fitted with them.
    axes : three Matplotlib axes to draw on. By default a new figure is made.

    Returns a list of the three axes.
    """
    own = model_of(model)
    if X is None and own.option("model") != "gp" and not own.groups:
        raise ValueError("a linear model keeps no rows, so its diagnostics need X and y")
    rows = rows_of(model, own, X, y, sample_weight=sample_weight, noise_sd=noise_sd)
    target = own.column("target") or ""
    leaves_out = X is None or own.was_fitted_to(rows)
    table = None if X is None else Table(rows)
    mean, z = own.score_rows(table, ["mean", "z_score"], {"loo": leaves_out})
    agreement, residuals, calibration = axes_for(axes, 3, ncols=3, figsize=(11, 3.6))

    if is_yes_or_no(own):
        add_reliability(agreement, mean, observed(own, rows))
    else:
        add_rows(agreement, mean, observed(own, rows), sides_of(rows, own), BLUE)
    agreement.axline((np.nanmean(mean),) * 2, slope=1, color=GREY, linewidth=1)
    agreement.set(xlabel=plain(f"predicted {target}"), ylabel=plain(f"observed {target}"))
    agreement.set_title("Each row left out" if leaves_out else "New rows", loc="left")

    add_dots(residuals, mean, z, color=BLUE)
    for guide in -2, 0, 2:
        residuals.axhline(guide, color=GREY, linewidth=1, linestyle="--" if guide else "-")
    residuals.set(xlabel=plain(f"predicted {target}"), ylabel="residual (z)")

    levels = np.arange(1, 100) / 100
    scored = np.abs(z[~np.isnan(z)])
    covered = [np.mean(scored <= NormalDist().inv_cdf(0.5 + level / 2)) for level in levels]
    calibration.plot([0, 1], [0, 1], color=GREY, linewidth=1)
    calibration.plot(levels, covered, color=BLUE)
    calibration.set(xlabel="level of the interval", ylabel="share of rows within it")
    return [agreement, residuals, calibration]
