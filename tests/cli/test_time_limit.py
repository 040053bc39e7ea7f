"""An automatic fit under --time-limit. Its times are in the benchmark; here the limit is either
over at once, or never reached."""

import numpy as np
import pandas as pd
import pytest
from helpers import fit, report, warned, write

CUT_SHORT = "--time-limit cut the fit short"


def write_table(random, rows, inputs, path="data.csv", counts=False):
    x = random.uniform(0, 3, (rows, inputs))
    f = np.sin(2 * x[:, 0]) + x[:, -1]
    y = random.poisson(np.exp(f)) if counts else f + random.normal(0, 0.1, rows)
    write(path, **{f"x{j + 1}": x[:, j] for j in range(inputs)}, y=y)


@pytest.mark.parametrize(("rows", "inputs"), [(30, 1), (400, 3), (2100, 2), (4500, 2), (4500, 4)])
def test_without_time_there_is_still_a_model(random, rows, inputs):
    write_table(random, rows, inputs)
    write_table(random, 300, inputs, "new.csv")
    summary = fit("--time-limit", 1e-9)
    assert warned(summary, CUT_SHORT)
    assert (len(summary["members"]), summary["converged"]) == (1, False)
    assert summary["held_out"]["rmse"] > 0
    assert all(one["lower"] < one["value"] < one["upper"] for one in summary["hyperparameters"])
    assert report("score", "m.bf", "new.csv")["r_squared"] > 0.8


def test_so_there_is_for_counts_and_for_a_series(random):
    write_table(random, 200, 2, counts=True)
    assert warned(fit("--time-limit", 1e-9, "--family", "poisson"), CUT_SHORT)
    assert report("score", "m.bf", "data.csv")["r_squared"] > 0.8
    days = pd.date_range("2020-01-01", periods=900)
    y = 5 * (days.weekday == 2) + random.normal(0, 0.3, 900)
    pd.DataFrame({"t": days, "y": y}).to_csv("data.csv", index=False)
    summary = fit("--time-limit", 1e-9)
    assert warned(summary, CUT_SHORT)
    assert summary["held_out"]["r_squared"] > 0.8


def test_a_limit_that_is_not_reached_changes_nothing(random):
    write_table(random, 80, 2)
    assert fit("--time-limit", 1e6) == fit()
