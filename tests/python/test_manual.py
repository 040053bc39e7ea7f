"""The manual's examples run as they stand."""

import re
import shlex
import shutil
from pathlib import Path

import pytest
from helpers import ROOT, assert_close, fit, output, write
from matplotlib import pyplot
from sklearn.linear_model import Ridge

from bellfit import BayesianLinearRegressor


@pytest.mark.parametrize("page", ["README.md", "docs/python.md", "docs/scikit-learn.md"])
def test_examples_run(page, curve):
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)
    names = {"X": curve.x, "y": curve.y, "X_new": curve.z}
    exec("\n".join(blocks), names)
    pyplot.close("all")
    assert names["model"].n_features_in_ > 0


@pytest.mark.parametrize(
    "page", ["README", "docs/commands", "docs/expressions", "docs/families", "docs/pictures"]
)
def test_commands_run(page, random):
    names = "x", "z", "dose", "age", "mass (g)", "year", "a", "b", "c", "y"
    write(**{name: random.uniform(1, 9, 60) for name in names})
    for name in "new", "january", "february":
        shutil.copy("data.csv", f"{name}.csv")
        days = "".join(f"2020-03-{day:02},{day % 7}\n" for day in range(1, 31))
    Path("days.csv").write_text("date,y\n" + days)
    visits = "".join(f"{k % 5},{k % 7 + 1},{k % 4},{'yes' if k % 3 else 'no'}\n" for k in range(40))
    Path("visits.csv").write_text("dose,days,visits,cured\n" + visits)
    fit("--inputs", "x,z", model="model.bf")
    text = (ROOT / f"{page}.md").read_text()
    blocks = "".join(re.findall(r"^```\w*\n(.*?)^```", text, re.DOTALL | re.MULTILINE))
    commands = re.findall(r"^(?:build/)?bellfit (.*)", blocks, re.MULTILINE)
    for options in re.findall(r"^--.*", blocks, re.MULTILINE):
        commands.append(f"fit {'days' if 'date' in options else 'data'}.csv {options}")
    assert commands
    for command in commands:
        output(*shlex.split(command, comments=True))


@pytest.mark.filterwarnings("ignore::bellfit.BellfitWarning")
def test_the_recipe_for_ridge(curve):
    model = BayesianLinearRegressor(estimate="map", noise=1, prior_sd=9**-0.5, intercept_sd=1e9)
    assert_close(model.fit(curve.x, curve.y).coef_, Ridge(9).fit(curve.x, curve.y).coef_)
