"""A model for each level of a column."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import (
    assert_close,
    assert_same_predictions,
    fit,
    output,
    predict,
    refused,
    report,
    run,
    table,
    warned,
)

NAMES = ["007", "7", 'north, "old"']
LINEAR = "--model", "linear"


@pytest.fixture
def rows(random):
    """Shuffled monthly series of different lengths."""
    parts = []
    for k, name in enumerate(NAMES):
        steps = np.arange(30 + k)
        y = 40 * (k + 1) + k * steps + 5 * np.sin(steps * np.pi / 6) + random.normal(size=30 + k)
        dates = pd.date_range("2020-01-01", periods=len(steps), freq="MS")
        parts.append(pd.DataFrame({"shop": name, "t": dates, "y": y}))
    rows = pd.concat(parts).sample(frac=1, random_state=0)
    rows.to_csv("data.csv", index=False)
    rows.to_csv("new.csv", index=False)
    return rows


@pytest.mark.parametrize("options", [(), LINEAR])
def test_each_level_has_the_model_of_its_own_rows(rows, options):
    summary = fit("--by", "shop", *options)
    assert (list(summary["by"]), summary["by_column"], summary["rows"]) == (NAMES, "shop", 93)
    assert summary["kernel"] is summary["noise_sd"] is None
    found, future = predict(), table("predict", "m.bf", "--ahead", 2)
    for k, name in enumerate(NAMES):
        is_own = (rows.shop == name).to_numpy()
        rows.loc[is_own, ["t", "y"]].to_csv("own.csv", index=False)
        alone = fit(*options, "--threads", 1, data="own.csv", model="own.bf")
        assert summary["by"][name]["log_evidence"] == pytest.approx(alone["log_evidence"])
        assert report("show", "m.bf", "--only", name) == summary["by"][name]
        assert_close(
            found["upper"][is_own], predict(model="own.bf", points="own.csv")["upper"], 1e-6
        )
        assert future["shop"][2 * k : 2 * k + 2] == [name] * 2
        assert future["t"][2 * k : 2 * k + 2] == table("predict", "own.bf", "--ahead", 2)["t"]


def test_the_threads_do_not_change_the_result(rows):
    for threads in 1, 2:
        fit("--by", "shop", "--threads", threads, model=f"{threads}.bf")
    assert Path("1.bf").read_bytes() == Path("2.bf").read_bytes()


def test_scores_covariances_and_draws_span_the_levels(rows):
    fit("--by", "shop", *LINEAR)
    found = predict("--covariance", "c.csv")
    errors = rows.y.to_numpy() - found["mean"]
    assert report("score", "m.bf", "new.csv")["rmse"] == pytest.approx(np.sqrt(np.mean(errors**2)))
    covariance, shops = np.loadtxt("c.csv", delimiter=","), rows.shop.to_numpy(object)
    assert_close(np.diag(covariance), found["latent_sd"] ** 2)
    assert not covariance[shops[:, None] != shops].any()
    draws = table("sample", "m.bf", "--ahead", 1, "--draws", 2000)
    correlations = np.corrcoef([draws[f"draw_{k + 1}"] for k in range(2000)], rowvar=False)
    np.testing.assert_allclose(correlations, np.eye(3), atol=0.08)


def test_a_level_that_fails_stops_no_other(rows):
    with Path("data.csv").open("a") as file:
        file.write("empty,2020-01-01,\n,2020-01-01,3\n")
    summary = fit("--by", "shop")
    assert (list(summary["by"]), list(summary["by_failures"])) == (NAMES, ["empty"])
    assert warned(summary, "shop 'empty' has no model")
    assert warned(summary, "1 row has no 'shop'")
    assert list(np.isnan(predict(points="data.csv")["mean"])) == [False] * 93 + [True] * 2
    assert "1 of the levels has no model" in run("predict", "m.bf", "--ahead", 1).stderr
    refused("show", "m.bf", "--only", "empty", says="since its fit failed")


def test_update_and_merge_give_the_models_of_all_the_rows(rows):
    fit("--by", "shop", *LINEAR, model="all.bf")
    is_first = rows.shop == "7"
    for name, is_early in ("update", is_first & (rows.t < "2021")), ("merge", is_first):
        rows[is_early].to_csv("a.csv", index=False)
        rows[~is_early].to_csv("b.csv", index=False)
        fit("--by", "shop", *LINEAR, data="a.csv", model="a.bf")
        fit("--by", "shop", *LINEAR, data="b.csv", model="b.bf")
        output(name, "a.bf", "b.csv" if name == "update" else "b.bf", "-o", "m.bf")
        assert_same_predictions(predict(), predict(model="all.bf"), 1e-7)
    refused(
        "merge", "a.bf", "all.bf", "-o", "x.bf", says=["two of the models have shop '7'", "update"]
    )


def test_future_values_and_a_choice_of_levels(rows, random):
    price = random.uniform(1, 3, len(rows))
    rows.assign(price=price, y=np.where(rows.shop == "7", 10, 20) * price).to_csv(
        "data.csv", index=False
    )
    fit("--by", "shop", *LINEAR)
    chosen = table("predict", "m.bf", "--ahead", 2, "--at", "shop=7,price=2")
    np.testing.assert_allclose(chosen["mean"], [20, 20], atol=1e-3)
    pd.DataFrame({"shop": NAMES[::-1], "price": [1, 2, 3]}).to_csv("plan.csv", index=False)
    planned = table("predict", "m.bf", "plan.csv", "--ahead", 1)
    np.testing.assert_allclose(planned["mean"], [60, 20, 20], atol=1e-3)


def test_what_needs_a_known_level_or_one_model(rows):
    fit("--by", "shop", *LINEAR)
    Path("odd.csv").write_text("shop,t\n7,2020-01-01\nsouth,2020-01-01\n")
    refused("predict", "m.bf", "odd.csv", says=["line 3", "no model for shop 'south'", "update"])
    refused("predict", "m.bf", "--at", "t=2020-01-01", says="shop")
    refused("compare", "m.bf", "m.bf", says="--only")
    assert "draws that of '007'; --only" in run("report", "m.bf").stderr
    refused("predict", "m.bf", "new.csv", "--components", says="--only")
    assert "<svg" in output("report", "m.bf", "--only", "7")
    refused("fit", "data.csv", "--by", "shpo", says=["shpo", "shop"])
    refused("fit", "data.csv", "--by", "t", "--inputs", "t", says="--by")


def test_only_takes_its_own_rows_of_a_file(rows):
    fit("--by", "shop", *LINEAR)
    is_own = (rows.shop == NAMES[2]).to_numpy()
    rows[is_own].to_csv("own.csv", index=False)
    only = "--only", NAMES[2]
    assert_close(predict(*only)["mean"], predict()["mean"][is_own])
    assert report("score", "m.bf", "data.csv", *only)["rmse"] == pytest.approx(
        report("score", "m.bf", "own.csv")["rmse"]
    )
    drawn = run("report", "m.bf", "--data", "data.csv")
    assert "only the rows whose 'shop' is '007' are used" in drawn.stderr
    assert "30 rows" in drawn.stdout
    assert "93 rows" not in drawn.stdout


def test_a_level_of_one_row_stops_no_forecast(rows):
    with Path("data.csv").open("a") as file:
        file.write("new,2022-01-01,3\n")
    fit("--by", "shop")
    assert "the first 'new', had only one time" in run("predict", "m.bf", "--ahead", 1).stderr
    assert table("predict", "m.bf", "--ahead", 1)["shop"] == NAMES
    assert "new" in table("predict", "m.bf", "--ahead", 1, "--step", "1mo")["shop"]
