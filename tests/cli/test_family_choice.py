"""An automatic fit chooses a family and keeps its guarantees. A manual one warns instead."""

from pathlib import Path

import numpy as np
import pytest
from helpers import (
    FILES,
    assert_close,
    coefficients,
    fit,
    fit_linear,
    matrix,
    output,
    predict,
    refused,
    report,
    table,
    warned,
    write,
)

ROWS = 120

# Each kind of target, from a wave; its family, floor and ceiling; and the advice of a manual fit.
KINDS = {
    "normal": (lambda r, f: r.normal(3 + f, 0.4), ("normal", None, None), None),
    "binary": (lambda r, f: 1.0 * (r.logistic(2 * f) > 0), ("binomial", None, None), "binomial"),
    "counts": (lambda r, f: r.poisson(np.exp(0.3 + f)), ("poisson", None, None), "poisson"),
    "wide counts": (
        lambda r, f: r.poisson(r.gamma(1, np.exp(1.5 + f))),
        ("negbinomial", None, None),
        "negbinomial",
    ),
    "floor": (lambda r, f: np.maximum(0, r.normal(f, 0.4)), ("normal", 0, None), "--floor 0"),
    "ceiling": (
        lambda r, f: np.minimum(10, r.normal(9.7 + f, 0.4)),
        ("normal", None, 10),
        "--ceiling 10",
    ),
    "outliers": (
        lambda r, f: f + 0.2 * r.standard_t(2, len(f)),
        ("student", None, None),
        "--family student",
    ),
}

each_kind = pytest.mark.parametrize("kind", KINDS)
each_chosen_kind = pytest.mark.parametrize("kind", list(KINDS)[1:])


def rows_of(kind, count=ROWS, seed=16):
    random = np.random.default_rng(seed)
    x = random.uniform(0, 8, count)
    return {"x": x, "y": KINDS[kind][0](random, np.sin(x))}


def choice_of(summary):
    return summary["family"], summary["floor"], summary["ceiling"]


@pytest.fixture(scope="module")
def automatic_fits(tmp_path_factory):
    """Gives the path and the summary of a kind's automatic fit, which is made only once."""
    folder, fits = tmp_path_factory.mktemp("fits"), {}

    def fitted(kind):
        model = folder / f"{kind}.bf"
        if kind not in fits:
            fits[kind] = fit(data=write(folder / f"{kind}.csv", **rows_of(kind)), model=model)
        return model, fits[kind]

    return fitted


@pytest.fixture
def summary(automatic_fits, kind):
    """Of the kind's automatic fit to data.csv, which is m.bf; new.csv has other rows."""
    model, summary = automatic_fits(kind)
    Path("m.bf").write_bytes(model.read_bytes())
    write(**rows_of(kind))
    write("new.csv", **rows_of(kind, 12, seed=17))
    return summary


@each_kind
def test_the_family_suits_the_target(kind, summary):
    assert choice_of(summary) == KINDS[kind][1]
    assert summary["family_reason"]
    assert summary["converged"]


@each_kind
def test_a_linear_model_chooses_too_if_asked(kind):
    flags = ("--basis", "poly(x, degree=5)", "--family", "auto")
    assert choice_of(fit_linear(*flags, data=write(**rows_of(kind)))) == KINDS[kind][1]


@each_kind
@pytest.mark.parametrize(
    "flags",
    [("--kernel", "se(x)"), ("--model", "linear", "--basis", "poly(x, degree=5)")],
    ids=["gp", "linear"],
)
def test_a_manual_fit_stays_normal_and_warns(kind, flags):
    manual, advice = fit(*flags, data=write(**rows_of(kind))), KINDS[kind][2]
    assert choice_of(manual) == ("normal", None, None)
    assert warned(manual, advice) if advice else not manual["warnings"]


@each_chosen_kind
def test_columns_and_fields_are_those_of_a_normal_fit(kind, summary):
    normal = fit("--family", "normal", model="normal.bf")
    assert list(predict()) == list(predict(model="normal.bf"))
    for name, value in normal.items():
        assert value is None or summary[name] is not None, name
    assert 0.4 < summary["noise_sd"] / normal["noise_sd"] < 2.5
    assert fit("--kernel", summary["kernel"])["kernel"] == summary["kernel"]


@each_chosen_kind
def test_components_sum_to_the_mean(kind, summary):
    predicted = predict("--components")
    parts = [predicted[f"component_{k + 1}"] for k in range(len(summary["components"]))]
    assert_close(np.sum(parts, axis=0), predicted["mean"])


@each_chosen_kind
def test_slopes_covariance_and_draws(kind, summary):
    predicted = predict("--gradient", "--covariance", "c.csv")
    assert_close(np.diag(matrix(Path("c.csv").read_text())), predicted["latent_sd"] ** 2, 1e-4)
    drawn = table("sample", "m.bf", "new.csv", "--noisy", "--draws", 2000)
    means = np.mean([values for name, values in drawn.items() if name.startswith("draw")], axis=0)
    assert np.all(np.abs(means - predicted["mean"]) < 4.5 * predicted["sd"] / np.sqrt(2000))
    above, below = (
        predict(points=write("new.csv", x=predicted["x"] + step))["mean"] for step in (1e-4, -1e-4)
    )
    assert_close(predicted["slope_x"], (above - below) / 2e-4, 1e-3)


@each_chosen_kind
def test_it_predicts_better_than_normal_noise_and_compares_with_it(kind, summary):
    fit("--family", "normal", model="normal.bf")
    left_out = [report("score", model, "--loo") for model in ("m.bf", "normal.bf")]
    assert left_out[0]["crps"] < 1.01 * left_out[1]["crps"]
    assert left_out[0]["coverage"] > 0.9
    assert "m.bf" in output("compare", "m.bf", "normal.bf")


ODD_TARGETS = [-3, 0.37, 2.5, 11, 1e6, -1e12]


@each_chosen_kind
def test_any_finite_target_gets_a_finite_score(kind, summary):
    for y in ODD_TARGETS:
        scores = report("score", "m.bf", write("new.csv", x=[1], y=[y]))
        for name in "rmse", "log_density", "crps":
            assert np.isfinite(float(scores[name] or "nan")), (name, y)


@each_chosen_kind
def test_update_keeps_the_family_until_a_row_rules_it_out(kind, summary):
    updated = report("update", "m.bf", "new.csv", "-o", "m.bf")
    assert (choice_of(updated), updated["rows"]) == (choice_of(summary), ROWS + 12)
    odd = write("odd.csv", x=[1, 2], y=[-0.5, 10.5])
    updated = report("update", "m.bf", odd, "-o", "m.bf")
    assert updated["rows"] == ROWS + 14
    assert warned(updated, "fitted anew") == (kind != "outliers")
    assert np.isfinite(report("score", "m.bf", odd)["log_density"])


@each_chosen_kind
def test_a_count_column_equals_repeated_rows(kind):
    rows, n = rows_of(kind, 80), 1 + (np.arange(80) % 5 == 0)
    counted = fit("--count-column", "n", data=write(**rows, n=n), model="counted.bf")
    repeated = fit(data=write(**{name: np.repeat(values, n) for name, values in rows.items()}))
    assert choice_of(counted) == choice_of(repeated)
    assert counted["log_evidence"] == pytest.approx(repeated["log_evidence"], abs=1e-3)
    first, second = (predict(model=model, points="data.csv") for model in ("counted.bf", "m.bf"))
    for name in "mean", "sd", "latent_sd":
        assert_close(first[name], second[name], 1e-3)


def test_two_words_are_yes_or_no():
    rows = rows_of("binary")
    lines = [f"{x},{'dead' if y else 'alive'}\n" for x, y in zip(*rows.values(), strict=True)]
    Path("words.csv").write_text("x,y\n" + "".join(lines))
    assert fit(data="words.csv")["classes"] == ["alive", "dead"]
    chances = predict(points="words.csv")["mean"]
    fit(data=write(**rows))
    assert_close(predict(points="data.csv")["mean"], chances, 1e-6)
    assert fit("--event", "alive", data="words.csv")["classes"] == ["dead", "alive"]
    np.testing.assert_allclose(predict(points="words.csv")["mean"], 1 - chances, atol=0.05)


def outlying_lines(summary):
    return [outlier["line"] for outlier in summary["outliers"]]


def test_a_slipped_decimal_is_named_and_student_ignores_it():
    assert warned(fit_linear(data=FILES / "typo.csv"), "line 19", "--family student")
    robust = fit_linear("--family", "student", data=FILES / "typo.csv")
    assert coefficients(robust)[1] == pytest.approx(2, abs=0.03)
    assert outlying_lines(robust) == [19]


def test_an_outlier_is_named_and_does_not_bend_the_curve():
    summary = fit(data=FILES / "outlier.csv")
    assert outlying_lines(summary) == [32]
    assert warned(summary, "line 32")
    with_it = predict(points=FILES / "outlier.csv")
    lines = (FILES / "outlier.csv").read_text().splitlines(keepends=True)
    fit(data="-", stdin="".join(lines[:31] + lines[32:]))
    without = predict(points=FILES / "outlier.csv")
    assert np.all(np.abs(with_it["mean"] - without["mean"]) < without["sd"])
    manual = fit("--kernel", "matern52(x)", data=FILES / "outlier.csv")
    assert outlying_lines(manual) == [32]


@pytest.mark.parametrize("mistake", [0, 0.5])
def test_without_noise_only_a_mistake_is_an_outlier(mistake):
    for seed in range(4):
        a, b = np.random.default_rng(seed).random((2, 60))
        write(a=a, b=b, y=np.sin(5 * a) + b**2 + mistake * (np.arange(60) == 9))
        named = [text for text in fit()["warnings"] if "as far from the fit" in text]
        assert [text.split(" is ")[0] for text in named] == (["line 11"] if mistake else [])


def test_an_outlier_does_not_hide_a_cycle():
    summary = fit(data=FILES / "outlier_in_cycle.csv")
    assert len(summary["outliers"]) == 1
    periods = [part["period"] for part in summary["components"] if part["period"]]
    assert periods == [pytest.approx(7, rel=0.02)]


def test_counts_have_no_limit_below_zero():
    fit(data=FILES / "counts.csv")
    assert table("predict", "m.bf", "--grid", "year=-20:80:51")["lower"].min() == 0


def test_rows_below_a_detection_limit_are_censored():
    path = FILES / "detection_limit.csv"
    refused("fit", path, says=["line 11", "ND", "<LIMIT"], status=1)
    summary = fit("--missing", "ND", data=path)
    assert (summary["rows"], summary["rows_censored"]) == (11, 4)
    assert table("predict", "m.bf", "--at", "dist=11")["mean"] < 1


@pytest.mark.parametrize("slips", [3, 6])
@pytest.mark.parametrize("seed", range(3))
def test_several_slipped_decimals_do_not_hide_each_other(slips, seed):
    random = np.random.default_rng(seed)
    x = random.uniform(0, 10, 150)
    y = random.normal(10 + 2 * x) * np.where(np.arange(150) < slips, 10, 1)
    summary = fit(data=write(x=x, y=y))
    assert summary["family"] == "student"
    assert sorted(one["line"] for one in summary["outliers"]) == list(range(2, 2 + slips))
    assert table("predict", "m.bf", "--at", "x=5")["mean"] == pytest.approx(20, abs=0.5)


@pytest.mark.parametrize("flags", [(), ("--model", "linear", "--floor", 0)])
def test_an_outlier_is_named_beside_a_floor(flags, random):
    x = random.uniform(-1, 3, 120)
    y = np.maximum(0, random.normal(x, 0.3))
    y[9] = 40
    summary = fit(*flags, data=write(x=x, y=y))
    assert summary["outliers"][0]["line"] == 11
    assert any("line" in warning and "11" in warning for warning in summary["warnings"])


@pytest.mark.parametrize("shape", [1, 1e9])
def test_counts_that_scatter_more_than_the_named_family_allows(shape, random):
    x = random.uniform(0, 2, 200)
    write(x=x, y=random.poisson(np.exp(1 + x) * random.gamma(shape, 1 / shape, 200)))
    warnings = fit_linear("--family", "poisson")["warnings"]
    assert any("negbinomial" in warning for warning in warnings) == (shape == 1)


@pytest.mark.parametrize("rate", [0, 2])
def test_a_linear_fit_warns_where_rows_bound_it_on_one_side(rate, random):
    write(x=random.uniform(size=80), y=random.poisson(rate, 80))
    warnings = fit_linear("--family", "poisson")["warnings"]
    assert any("one side only" in warning for warning in warnings) == (rate == 0)


@pytest.mark.parametrize("flags", [(), ("--model", "linear")])
def test_two_numbers_other_than_0_and_1_get_advice(flags):
    rows = rows_of("binary")
    write(x=rows["x"], y=rows["y"] + 1)
    assert any("y=category" in warning for warning in fit(*flags)["warnings"])
    assert fit(*flags, "--family", "binomial", "--type", "y=category")["family"] == "binomial"


def test_compare_warns_of_a_density_too_narrow_for_whole_numbers():
    write(**rows_of("binary"))
    fit(model="a.bf")
    fit("--family", "normal", model="b.bf")
    assert "b.bf is so narrow" in report("compare", "a.bf", "b.bf")["warnings"][0]


def test_the_crps_between_two_counts_is_a_line():
    fit(data=write(**rows_of("counts")))
    scores = [report("score", "m.bf", write("new.csv", x=[2], y=[y]))["crps"] for y in (2, 2.4, 3)]
    assert scores[1] == pytest.approx(0.6 * scores[0] + 0.4 * scores[2])
