"""Scores against their definitions, leave-one-out against refitting, and model probabilities."""

import numpy as np
import pytest
from helpers import fit, fit_linear, predict, refused, report, write
from scipy import integrate, stats


@pytest.mark.parametrize("options", [("--model", "linear"), ("--hyper", "map")])
def test_scores(curve, options):
    x, y = curve.x, curve.y
    write(a=x[:8, 0], b=x[:8, 1], y=y[:8])
    degrees = fit(*options)["degrees_of_freedom"]
    y = y[8:]
    result = predict("--level", 0.7, points=write("test.csv", a=x[8:, 0], b=x[8:, 1], y=y))
    standard = stats.t(degrees) if degrees else stats.norm()
    scale = result["sd"] / standard.std()
    misses = y - result["mean"]
    crps = integrate.quad_vec(
        lambda u: standard.sf(misses / scale + u) ** 2 + standard.cdf(misses / scale - u) ** 2,
        0,
        np.inf,
    )[0]
    expected = {
        "rows": 32,
        "rmse": np.sqrt(np.mean(misses**2)),
        "mae": np.abs(misses).mean(),
        "r_squared": 1 - np.mean(misses**2) / y.var(),
        "log_density": np.mean(standard.logpdf(misses / scale) - np.log(scale)),
        "crps": np.mean(crps * scale),
        "coverage": np.mean((result["lower"] <= y) & (y <= result["upper"])),
    }
    scores = report("score", "m.bf", "test.csv", "--level", 0.7)
    assert {key: scores[key] for key in expected} == pytest.approx(expected, rel=1e-7)


LINEAR = ("--model", "linear", "--basis", "a + b")
GP = ("--kernel", "matern32(a, b, sd=1, length=1.5)", "--basis", "b", "--prior-sd", 2)


@pytest.mark.parametrize(
    "options",
    [
        (*LINEAR, "--prior-sd", 2, "--noise", 0.4),
        (*LINEAR, "--prior-sd", 2, "--noise", 0.4, "--estimate", "map"),
        (*LINEAR, "--prior-sd", 2, "--noise", 0.1, "--noise-column", "s"),
        (*LINEAR, "--prior", "flat"),
        (*LINEAR, "--estimate", "mle"),
        (*GP, "--noise", 0.4),
        (*GP, "--noise", 0.1, "--noise-column", "s"),
    ],
)
def test_leave_one_out_equals_refitting(curve, options):
    pick = np.array([0, 0, 0, 1, 1, 2, 3, 4, 5, 6])
    count = np.array([1, 2, 1, 1, 1, 3, 1, 1, 1, 1])
    rows = {"a": curve.x[pick, 0], "b": curve.x[pick, 1], "y": curve.y[:10], "s": 0.2 + pick / 10}
    options = (*options, "--count-column", "n")
    refits = []
    for i in range(10):
        fit(*options, data=write(**rows, n=count - (np.arange(10) == i)))
        refits.append(
            report("score", "m.bf", write("one.csv", **{k: [v[i]] for k, v in rows.items()}))
        )
    fit(*options, data=write(**rows, n=count))
    scores = report("score", "m.bf", "data.csv", "--loo")
    for key in "mae", "log_density", "crps", "coverage":
        assert scores[key] == pytest.approx(
            np.average([r[key] for r in refits], weights=count), rel=1e-9
        )


def test_leave_one_out_needs_the_training_rows(curve):
    other = write("other.csv", a=curve.x[:, 0], b=curve.x[:, 1], y=curve.y + 1)
    fit()
    given = report("score", "m.bf", "data.csv", "--loo")  # summed in the file's order
    own = report("score", "m.bf", "--loo")
    assert own.pop("warnings") == given.pop("warnings")
    assert own == pytest.approx(given, rel=1e-14)
    refused("score", "m.bf", "data.csv", "--noise", "varying", says="goes with --coefficients")
    refused("score", "m.bf", other, "--loo", says="fitted to")
    fit_linear()
    refused("score", "m.bf", "--loo", says="keeps no rows", status=2)
    refused("score", "m.bf", other, "--loo", says="fitted to")


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("truth", [0.05, 1])
@pytest.mark.parametrize("prior", [("--prior-sd", 1, "--noise", 0.1), ()])
def test_compare_picks_the_bandwidth_that_drew_the_data(seed, truth, prior):
    random = np.random.default_rng(seed)
    x, centers = np.linspace(0, 1, 50), np.linspace(0, 1, 20)
    bumps = np.exp(-np.square((x[:, None] - centers) / truth))
    write(x=x, y=bumps @ random.normal(size=20) + 0.1 * random.normal(size=50))
    for bandwidth in 0.05, 1:
        fit_linear(
            "--basis", f"rbf(x, centers=20, bandwidth={bandwidth})", *prior, model=f"{bandwidth}.bf"
        )
    found = {
        entry["name"]: entry["probability"]
        for entry in report("compare", "0.05.bf", "1.bf")["models"]
    }
    assert found[f"{truth}.bf"] > 0.99


def test_probabilities_follow_bayes_rule(curve):
    first = fit_linear("--prior-sd", 1, "--noise", 0.7)["log_evidence"]
    second = fit("--kernel", "se(sd=2, length=5)", "--noise", 0.7, model="gp.bf")["log_evidence"]
    models = report("compare", "m.bf", "gp.bf", "--prior-probabilities", "0.2,0.8")["models"]
    assert [entry["log_evidence_integrated"] for entry in models] == [first, second]
    assert models[0]["probability"] == pytest.approx(
        1 / (1 + 4 * np.exp(second - first)), rel=1e-12
    )


@pytest.mark.parametrize(("bend", "winner"), [(0, "m.bf"), (1, "gp.bf")])
def test_a_line_against_a_gp(random, bend, winner):
    x = random.uniform(0, 6, 60)
    write(x=x, y=2 * x + bend * np.sin(2 * x) + 0.3 * random.normal(size=60))
    fit_linear()
    fit(model="gp.bf")
    assert (
        max(report("compare", "m.bf", "gp.bf")["models"], key=lambda m: m["probability"])["name"]
        == winner
    )


def test_models_that_cannot_be_compared(curve):
    fit_linear()
    fit_linear("--estimate", "mle", model="mle.bf")
    refused("compare", "m.bf", "mle.bf", says="mle.bf has no evidence", status=1)
    fit_linear("--target", "b", model="b.bf")
    refused("compare", "m.bf", "b.bf", says="different target values", status=1)
    refused(
        "compare", "m.bf", "m.bf", "--prior-probabilities", "1", says="1 values for 2", status=2
    )
    refused("compare", "m.bf", "m.bf", "--prior-probabilities", "-1,2", says="negative", status=2)
