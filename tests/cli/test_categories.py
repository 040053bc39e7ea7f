"""Text columns as inputs, checked against indicator columns and closed forms."""

from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from helpers import (
    assert_close,
    assert_normal_prediction,
    assert_same_predictions,
    coefficients,
    condition,
    fit,
    fit_linear,
    output,
    predict,
    refused,
    report,
    run,
    table,
)

LEVELS = np.array(["ash", "birch, silver", "oak"])


def save(path, x, names, y):
    rows = (f'{a!r},"{g}",{b!r}\n' for a, g, b in zip(x.tolist(), names, y.tolist(), strict=True))
    Path(path).write_text("x,g,y\n" + "".join(rows))


@pytest.fixture
def trees(random):
    x, g = random.uniform(0, 4, 45), np.arange(45) // 15
    y = np.sin(x) + np.array([0, 2, -1])[g] + 0.3 * x * g + 0.2 * random.normal(size=45)
    save("data.csv", x, LEVELS[g], y)
    return SimpleNamespace(x=x, g=g, y=y)


def test_least_squares_with_indicators(trees):
    x, g = trees.x, trees.g
    summary = fit_linear("--estimate", "mle", "--basis", "x + g + x*g")
    design = np.column_stack([x**0, x, g == 1, g == 2, x * (g == 1), x * (g == 2)])
    assert_close(coefficients(summary), np.linalg.lstsq(design, trees.y)[0])
    assert summary["levels"] == {"g": LEVELS.tolist()}


@pytest.mark.parametrize(
    "flags",
    [
        "--model linear",
        "--model linear --basis x+g+x*g",
        "--model linear --no-intercept",
        "--model linear --prior ard",
        "--model gp",
    ],
)
def test_the_names_of_levels_do_not_matter(trees, flags):
    save("other.csv", trees.x, np.array(["z", "a", "m"])[trees.g], trees.y)
    first, second = fit(*flags.split()), fit(*flags.split(), data="other.csv", model="o.bf")
    assert first["log_evidence"] == pytest.approx(second["log_evidence"], abs=1e-4)
    assert_same_predictions(
        predict(points="data.csv"), predict(model="o.bf", points="other.csv"), 1e-4
    )


def test_the_category_kernel(trees):
    kernel = "se(x, sd=1.5, length=2) * category(g, sd=1, correlation=0.4)"
    summary = fit("--kernel", kernel, "--noise", 0.2, "--no-intercept")
    save("new.csv", np.ones(4), ["oak", "elm", "ash", "yew"], np.zeros(4))
    x, g = np.r_[trees.x, np.ones(4)], np.r_[trees.g, 2, 3, 0, 4]
    k = 2.25 * np.exp(-((x[:, None] - x) ** 2) / 8) * np.where(g[:, None] == g, 1, 0.4)
    mean, covariance, evidence = condition(
        k[:45, :45] + 0.04 * np.eye(45), k[:45, 45:], k[45:, 45:], trees.y
    )
    assert summary["log_evidence"] == pytest.approx(evidence, rel=1e-10)
    assert_normal_prediction(predict(), mean, np.diag(covariance), 0.04)


def test_an_unseen_level_gets_the_average_and_a_warning(trees):
    fit_linear()
    points = [word for g in [*LEVELS, "elm"] for word in ("--at", f"g={g},x=1")]
    result = table("predict", "m.bf", *points)
    assert result["mean"][3] == pytest.approx(result["mean"][:3].mean())
    assert result["latent_sd"][3] > result["mean"][:3].std(ddof=1)
    for command in "predict", "sample":
        assert "'elm' in column 'g'" in run(command, "m.bf", *points).stderr


@pytest.mark.parametrize("flags", [[], ["--basis", "x + g + x*g"]])
def test_levels_may_arrive_late(trees, flags):
    fit_linear(*flags, model="whole.bf")
    expected = predict(model="whole.bf", points="data.csv")
    for name, part in ("a", trees.g == 2), ("b", trees.g < 2):
        save(f"{name}.csv", trees.x[part], LEVELS[trees.g[part]], trees.y[part])
    fit_linear(*flags, data="a.csv", model="a.bf")
    output("fit", "b.csv", "--like", "a.bf", "-o", "b.bf")
    output("merge", "a.bf", "b.bf", "-o", "merged.bf")
    output("update", "a.bf", "b.csv", "-o", "updated.bf")
    for model in "merged.bf", "updated.bf":
        assert_same_predictions(predict(model=model, points="data.csv"), expected, 1e-6)


def test_a_gp_takes_new_levels_in_an_update(trees):
    flags = "--kernel", "se(x, sd=1, length=2) * category(g, sd=1, correlation=0.5)", "--noise", 0.2
    fit(*flags, "--no-intercept", model="whole.bf")
    for name, part in ("a", trees.g == 2), ("b", trees.g < 2):
        save(f"{name}.csv", trees.x[part], LEVELS[trees.g[part]], trees.y[part])
    fit(*flags, "--no-intercept", data="a.csv")
    output("update", "m.bf", "b.csv", "-o", "m.bf")
    assert_same_predictions(
        predict(points="data.csv"), predict(model="whole.bf", points="data.csv")
    )


def test_the_model_remembers_types():
    text = "g,y\n" + "".join(
        f"{g},{y}\n" for y, g in enumerate(["1", "2", "Na", "1", "2", "Na", "NA"])
    )
    summary = fit_linear("--type", "g=category", data="-", stdin=text)
    assert (summary["levels"]["g"], summary["rows_skipped"]) == (["1", "2", "Na"], 1)
    result = run("predict", "m.bf", "-", stdin="g\n2\n1\n")
    assert (result.returncode, result.stderr) == (0, "")
    assert report("score", "m.bf", "-", stdin="g,y\n1,2\n")["rows"] == 1
    fit_linear(data="-", stdin="x,y\n1,2\n2,3\n4,4\n")
    refused("predict", "m.bf", "-", stdin="x\nred\nblue\n", says=["line 2", "not a number"])


def test_columns_that_cannot_help_are_left_out(random):
    rows = (f"{i},item {i},,{random.normal()},{'ab'[i % 2]},{random.normal()}\n" for i in range(30))
    text = "id,name,blank,x,g,y\n" + "".join(rows)
    summary = fit_linear(data="-", stdin=text)
    assert (summary["inputs"], list(summary["left_out"])) == (["x", "g"], ["id", "name", "blank"])
    assert fit_linear("--inputs", "id", data="-", stdin=text)["inputs"] == ["id"]
    refused("fit", "-", "--model", "linear", "--target", "g", stdin=text, says=["'g'", "number"])
    refused("fit", "-", "--kernel", "se(g)", stdin=text, says="category")
    refused("fit", "-", "--model", "linear", "--basis", "log(g)", stdin=text, says="category")


def test_draws_from_a_prior_over_levels():
    kernel = "category(g, sd=1, correlation=0.5)"
    draws = table("sample", "--kernel", kernel, "-", "--draws", 4000, stdin="g\na\nb\na\n")
    values = np.array([draws[f"draw_{k + 1}"] for k in range(4000)])
    assert np.abs(np.cov(values.T) - [[1, 0.5, 1], [0.5, 1, 0.5], [1, 0.5, 1]]).max() < 0.08
    assert output("kernel", kernel, "-", "--at", "g=b", stdin="g\na\nb\n") == "0.5\n1\n"


def test_a_level_with_an_equals_sign_may_come_first_in_a_point():
    rows = [f"{g},{x},{x + shift}" for g, shift in (("pH=7", 5), ("pH=4", 0)) for x in range(6)]
    Path("data.csv").write_text("\n".join(["g,x,y", *rows]))
    fit_linear("--estimate", "mle")
    assert_close(table("predict", "m.bf", "--at", "g=pH=7,x=2")["mean"], [7])
