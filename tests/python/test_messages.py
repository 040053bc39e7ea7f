"""Errors and warnings spell options as arguments, and leave the user's text alone."""

import errno
import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import bellfit
from bellfit import BayesianLinearRegressor, BellfitWarning, GPRegressor

NAMES = ["--noise", "a --solver exact", "it's --noise 0", "x; see --type"]


def message_of(call, *arguments):
    with pytest.raises(ValueError) as caught:  # noqa: PT011
        call(*arguments)
    return str(caught.value)


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"prior_sd": -1}, "prior_sd must be a positive number"),
        ({"hyper": "--noise"}, "hyper must be auto|map|ml|average, not '--noise'"),
        ({"solver": "sparse", "noise": 0}, "solver='sparse' cannot interpolate, as noise=0 asks"),
        ({"time_limit": 1, "noise": 1}, "time_limit goes with kernel='search'"),
        ({"kernel": "se(x1) x --noise 0"}, "kernel: expected '+', '*' or the end, at character 8"),
        ({"kernel": "se(x1) x --noise 0"}, ">>>x --noise 0"),
    ],
)
def test_options_are_spelt_as_arguments(curve, settings, expected):
    assert expected in message_of(GPRegressor(**settings).fit, curve.x, curve.y)


@pytest.mark.parametrize("name", NAMES)
def test_a_column_named_like_a_flag_keeps_its_name(curve, name):
    frame = pd.DataFrame({"a": curve.x[:, 0], name: [f"id{k}" for k in range(40)]})
    with pytest.warns(BellfitWarning) as caught:
        model = BayesianLinearRegressor().fit(frame, curve.y)
    for text in str(caught[0].message), model.summary()["warnings"][0]:
        assert text.startswith(f"column '{name}' was left out")
        assert text.endswith("; inputs names those to use")
    both = BayesianLinearRegressor(inputs=name, ignore=name)
    assert message_of(both.fit, frame, curve.y) == f"column '{name}' is in both inputs and ignore"
    unknown = BayesianLinearRegressor(inputs="absent")
    assert name in message_of(unknown.fit, frame, curve.y).split("the columns are")[1]


def test_advice_that_only_the_command_can_follow_is_dropped(curve):
    curve.x[:2, 0] = -9999
    with pytest.warns(BellfitWarning, match=r"has -9999 in 2 rows, and otherwise runs [^;]*$"):
        BayesianLinearRegressor().fit(curve.x, curve.y)


@pytest.mark.parametrize(
    ("path", "kind", "number"),
    [
        ("absent --seed 3", FileNotFoundError, errno.ENOENT),
        (".", IsADirectoryError, errno.EISDIR),
        ("data.csv/m", NotADirectoryError, errno.ENOTDIR),
        ("loop", OSError, errno.ELOOP),
        ("a/" * 700, FileNotFoundError, errno.ENOENT),
    ],
    ids=lambda value: str(value)[:20],
)
def test_file_errors_have_their_errno(curve, path, kind, number):
    os.symlink("loop", "loop")
    with pytest.raises(OSError, match=path[:20]) as caught:
        bellfit.load(path)
    assert (type(caught.value), caught.value.errno) == (kind, number)


def test_a_path_is_the_users_text(curve):
    path = Path("run --seed 3 No such file or directory")
    path.write_text("no model")
    assert message_of(bellfit.load, path).startswith(f"{path}: ")
    assert message_of(GPRegressor(prior=path).fit, curve.x, curve.y).startswith(f"{path}, line 1")
    with pytest.raises(FileNotFoundError, match=r"\] prior takes flat"):
        GPRegressor(prior="absent").fit(curve.x, np.ones(40))


def test_a_quoted_value_joins_its_argument(curve):
    with pytest.raises(ValueError, match="encoding='runes' is unknown"):
        bellfit.read("data.csv", encoding="runes")
