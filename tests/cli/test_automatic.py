"""An automatic fit's members and filled inputs, and the guarantees that they must keep."""

from pathlib import Path

import numpy as np
import pytest
from helpers import (
    FILES,
    assert_close,
    fit,
    matrix,
    output,
    predict,
    refused,
    report,
    table,
    write,
)


def write_table(path, random, rows, gaps=0.0):
    """A skewed target of a skewed input, a plain one, one that does nothing, and a category."""
    size, tilt, idle = np.exp(random.normal(size=rows)), *random.uniform(-1, 1, (2, rows))
    kind = random.integers(0, 3, rows)
    y = np.exp(0.7 * np.log(size) + np.sin(2 * tilt) + kind / 2 + random.normal(size=rows) / 5)
    lines = ["size,tilt,idle,kind,y"]
    for *cells, target in zip(size, tilt, idle, np.array(list("abc"))[kind], y, strict=True):
        kept = ["" if random.random() < gaps else str(cell) for cell in cells]
        lines.append(",".join([*kept, str(target)]))
    Path(path).write_text("\n".join(lines) + "\n")
    return path


@pytest.fixture(scope="module")
def fitted(tmp_path_factory):
    folder = tmp_path_factory.mktemp("automatic")
    data = write_table(folder / "data.csv", np.random.default_rng(1), 150, gaps=0.04)
    return folder, fit(data=data, model=folder / "m.bf")


@pytest.fixture
def summary(fitted, random):
    folder, summary = fitted
    for name in "data.csv", "m.bf":
        Path(name).write_bytes((folder / name).read_bytes())
    write_table("new.csv", random, 8)
    return summary


def test_it_warps_takes_logs_fills_and_averages(summary):
    assert (summary["rows"], summary["rows_skipped"], summary["warp"]) == (150, 0, 0)
    assert summary["rows_filled"] > 10
    assert summary["inputs"] == ["size", "tilt", "idle", "kind"]
    assert summary["levels"]["kind"] == ["a", "b", "c", "{missing}"]
    assert "log(size)" in summary["kernel"]
    assert len(summary["members"]) > 1
    assert sum(member["weight"] for member in summary["members"]) == pytest.approx(1)
    assert report("show", "m.bf") == summary


def test_held_out_is_the_score_of_rows_left_out(summary):
    for rows in (), ("data.csv",):
        scores = report("score", "m.bf", *rows, "--loo")
        for name in "rows", "rmse", "r_squared":
            assert summary["held_out"][name] == pytest.approx(scores[name])
    assert output("show", "m.bf").splitlines()[2].startswith("Held out")


@pytest.mark.usefixtures("summary")
def test_it_predicts_better_than_one_plain_member(random):
    write_table("test.csv", random, 500)
    fit("--members", 1, "--warp", "none", "--family", "normal", model="plain.bf")
    scores, plain = (report("score", model, "test.csv") for model in ("m.bf", "plain.bf"))
    assert scores["crps"] < 0.8 * plain["crps"]
    assert scores["coverage"] > 0.92


def test_components_covariance_slopes_and_kernel(summary):
    found = predict("--components")
    parts = [found[f"component_{k + 1}"] for k in range(len(summary["components"]))]
    assert_close(np.sum(parts, axis=0), found["mean"])
    predict("--covariance", "covariance.csv")
    covariance = matrix(Path("covariance.csv").read_text())
    assert_close(np.diag(covariance), found["latent_sd"] ** 2, 1e-6)
    above, at, below = (
        table("predict", "m.bf", "--at", f"size={size},tilt=0.2,idle=0,kind=b", "--gradient")
        for size in (2.0001, 2, 1.9999)
    )
    assert_close(at["slope_size"], (above["mean"] - below["mean"]) / 2e-4, 1e-5)
    assert fit("--kernel", summary["kernel"], model="again.bf")["kernel"] == summary["kernel"]
    output("report", "m.bf", "-o", "report.html")


@pytest.mark.usefixtures("summary")
def test_a_gap_widens_the_interval_as_far_as_its_input_matters():
    Path("new.csv").write_text("size,tilt,idle,kind\n1,0,0,b\n1,0,,b\n1,,0,b\n-3,0,0,z\n")
    found = predict("--covariance", "covariance.csv")
    variances, sd = np.diag(matrix(Path("covariance.csv").read_text())), found["sd"]
    assert_close(variances, found["latent_sd"] ** 2, 1e-6)
    draws = table("sample", "m.bf", "new.csv", "--draws", 2000)
    spread = np.std([draws[f"draw_{k + 1}"][2] for k in range(2000)])
    assert spread == pytest.approx(found["latent_sd"][2], rel=0.2)
    assert sd[1] == pytest.approx(sd[0], rel=0.1)
    assert sd[2] > 2 * sd[0]
    assert np.isfinite(sd[3])


def test_update_keeps_the_members_or_finds_them_anew(summary, random):
    write_table("more.csv", random, 20, gaps=0.1)
    updated = report("update", "m.bf", "more.csv", "-o", "u.bf")
    assert updated["rows"] == 170
    assert [one["kernel"] for one in updated["members"]] == [
        one["kernel"] for one in summary["members"]
    ]
    again = report("update", "m.bf", "more.csv", "--refit", "-o", "u.bf")
    kernels = [one["kernel"] for one in again["members"]]
    assert again["held_out"]["rows"] == 170
    assert len(set(kernels)) == len(kernels) > 1


def test_the_options_turn_each_choice_off(summary):
    flags = "--missing-inputs", "skip", "--members", 1, "--warp", "none", "--family", "normal"
    plain = fit(*flags)
    assert plain["rows_skipped"] == summary["rows_filled"]
    assert (len(plain["members"]), plain["warp"]) == (1, None)
    assert len(fit("--members", 2)["members"]) == 2
    assert fit("--model", "linear")["rows_skipped"] == summary["rows_filled"]
    assert fit("--model", "linear", "--missing-inputs", "fill", model="a.bf")["rows_skipped"] == 0
    refused("compare", "m.bf", "a.bf", says="--missing-inputs")
    refused("fit", "data.csv", "--kernel", "se", "--members", 2, says="automatic", status=2)


@pytest.mark.parametrize("name", ["noise_30x5", "noise_factorial"])
def test_no_effect_is_claimed_in_noise(name):
    summary = fit(data=FILES / f"{name}.csv")
    assert summary["irrelevant_inputs"] == summary["inputs"]
    assert 0.7 < summary["noise_sd"] < 1.4


def test_a_faint_line_is_found(random):
    a, b, c = random.uniform(-1, 1, (3, 60))
    summary = fit(data=write(a=a, b=b, c=c, y=a + random.normal(size=60)))
    assert "a" not in summary["irrelevant_inputs"]


def test_a_dilution_series_is_fitted_on_the_log():
    assert "log(conc)" in fit(data=FILES / "dilution.csv")["kernel"]
    found = table("predict", "m.bf", "--at", "conc=9")
    assert_close([found["lower"][0], found["upper"][0]], [1.57, 1.64], 0.01)


def test_a_refit_chooses_the_warp_anew(random):
    x = random.uniform(0, 3, 80).round(1)
    y = np.exp(random.normal(x, 0.3)).round(1)
    assert fit(data=write(x=x, y=y))["warp"] is not None
    again = report("update", "m.bf", write("new.csv", x=[1], y=[-50]), "--refit", "-o", "u.bf")
    whole = fit(data=write(x=[*x, 1], y=[*y, -50]))
    assert (again["rows"], again["warp"], again["family"]) == (81, None, whole["family"])
    assert again["log_evidence"] == pytest.approx(whole["log_evidence"], abs=1e-3)
    assert again["outliers"][0]["line"] == 2
    assert report("compare", "m.bf", "u.bf")["models"][0]["probability"] == pytest.approx(0.5, 0.01)


def test_a_fit_that_fills_compares_with_one_that_skips_on_the_complete_rows(summary):
    """With its values fixed, the kernel has the same evidence there as when it is given."""
    filling = fit("--members", 1, "--warp", "none", "--family", "normal", model="a.bf")
    given = "--kernel", filling["kernel"], "--noise", filling["noise_sd"]
    skipping = fit(*given, model="b.bf")
    result = report("compare", "a.bf", "b.bf", "m.bf")
    occam = filling["log_evidence_integrated"] - filling["log_evidence"]
    first, second, third = (one["log_evidence_integrated"] for one in result["models"])
    assert first - occam == pytest.approx(second, abs=0.1)
    assert third > first
    assert f"on the {skipping['rows']} rows" in result["warnings"][0]


@pytest.mark.parametrize("wild", ["1e30,0", "1e-300,0", "1,1e30", "1,-1e6"])
def test_a_wild_input_gives_a_wider_interval_and_no_absurd_mean(summary, wild):
    Path("new.csv").write_text(f"size,tilt,idle,kind\n1,0,0,a\n{wild},0,a\n")
    result = predict()
    largest = np.nanmax(np.genfromtxt("data.csv", delimiter=",", names=True)["y"])
    assert abs(result["mean"][1]) < 5 * largest
    spreads = (result["upper"] - result["lower"]) / np.abs(result["mean"])
    assert spreads[0] < spreads[1] < 100


def test_a_clean_law_is_still_followed_far_beyond_the_rows(random):
    a, b = random.uniform(0, 1, (2, 40))
    write(a=a, b=b, y=2 * a - 3 * b + random.normal(size=40) / 100)
    fit()
    write("new.csv", a=[5.0], b=[0.5])
    assert predict()["mean"] == pytest.approx([8.5], rel=0.05)


def test_an_average_of_counts_has_whole_quantiles_with_the_right_tails():
    assert len(fit(data=FILES / "counts.csv")["members"]) > 1
    points = "predict", "m.bf", "--grid", "year=0:45:10"
    found = table(*points, "--quantiles", "0.2,0.5,0.9")
    below = np.array([table(*points, "--below", k + 0.5)["probability"] for k in range(25)])
    for name, share in {"lower": 0.025, "q0.2": 0.2, "q0.5": 0.5, "upper": 0.975}.items():
        assert list(found[name]) == list(np.argmax(below >= share, axis=0))
