"""The layers and the calibration of a large table's automatic fit."""

from pathlib import Path

import numpy as np
import pytest
from helpers import assert_close, fit, matrix, output, predict, report, table, write

ROWS = 4200  # too many for the exact solver


def simulate(random, rows):
    """Noise with a long right tail, which grows with b. The mean has a slope for each kind."""
    a, b, c = random.uniform(-1, 1, (3, rows))
    kind = random.integers(0, 3, rows)
    mean = np.sin(3 * a) + kind * c + a * b
    sd = 0.3 * np.exp(b)
    y = mean + sd * (random.exponential(size=rows) - 1)
    return {"a": a, "b": b, "c": c, "kind": np.array(list("pqr"))[kind], "y": y}, mean, sd


@pytest.fixture(scope="module")
def fitted(tmp_path_factory):
    folder = tmp_path_factory.mktemp("large")
    write(folder / "data.csv", **simulate(np.random.default_rng(1), ROWS)[0])
    return folder, fit(data=folder / "data.csv", model=folder / "m.bf")


@pytest.fixture
def summary(fitted, random):
    folder, summary = fitted
    Path("m.bf").write_bytes((folder / "m.bf").read_bytes())
    write("new.csv", **simulate(random, 6)[0])
    return summary


def test_the_mean_and_the_sd_follow_the_truth(summary, random):
    assert (summary["solver"], summary["family"], summary["warnings"]) == ("vecchia", "normal", [])
    assert report("show", "m.bf") == summary
    columns, mean, sd = simulate(random, 1000)
    write("new.csv", **columns)
    result = predict()
    assert np.mean((result["mean"] - mean) ** 2) < 0.04 * np.mean(sd**2)  # 2% more RMSE
    assert np.quantile(np.abs(np.log(result["sd"] / sd)), 0.9) < 0.25


@pytest.mark.parametrize("level", [0.5, 0.9])
def test_each_tail_has_its_share_of_skewed_noise(summary, random, level):
    """A normal interval would leave 0% of these rows below it at the level 0.9."""
    columns = simulate(random, 2000)[0]
    write("new.csv", **columns)
    result = predict("--level", level)
    shares = np.mean(columns["y"] < result["lower"]), np.mean(columns["y"] > result["upper"])
    assert shares == pytest.approx([(1 - level) / 2] * 2, abs=0.03)


@pytest.mark.parametrize("kind", ["p", "unseen"])
def test_draws_and_covariances_have_the_calibrated_width(summary, kind):
    write("new.csv", a=[0.0, 0.5], b=[-0.9, 0.9], c=[0.3, 0.3], kind=["q", kind])
    result = predict()
    for flags, sd in ((), "latent_sd"), (("--noisy",), "sd"):
        draws = table("sample", "m.bf", "new.csv", "--draws", 4000, *flags)
        values = np.array([cells for name, cells in draws.items() if name.startswith("draw")])
        assert values.std(axis=0) == pytest.approx(result[sd], rel=0.1)
    output("predict", "m.bf", "new.csv", "--covariance", "c.csv")
    assert_close(np.sqrt(np.diag(matrix(Path("c.csv").read_text()))), result["latent_sd"])


def test_an_update_learns_the_calibration_again(summary, random):
    columns = simulate(random, 40)[0]
    columns["kind"][0] = "s"
    write("more.csv", **columns)
    before = predict()
    assert report("update", "m.bf", "more.csv", "-o", "u.bf")["rows"] == ROWS + 40
    assert predict(model="u.bf")["sd"] == pytest.approx(before["sd"], rel=0.15)
    write("more.csv", **columns | {"a": columns["a"] + 2})
    assert "give --refit" in report("update", "m.bf", "more.csv", "-o", "u.bf")["warnings"][-1]


def test_odd_points_get_wider_intervals_and_sane_means(summary):
    Path("new.csv").write_text("a,b,c,kind\n0,0,0.5,q\n0,0,0.5,new\n0,0,,q\n0,0,1e30,q\n")
    result = predict()
    assert np.all(result["sd"][1:] > 1.5 * result["sd"][0])
    assert np.all(np.abs(result["mean"]) < 10)
    assert np.all(result["sd"] < 10)


def test_levels_of_one_row_leave_the_held_out_figures_sound(random):
    x, z = random.uniform(0, 1, (2, 1500))
    kind = [f"rare{i}" if i < 30 else "usual" for i in range(len(x))]
    write(x=x, z=z, kind=kind, y=np.sin(6 * x) + z + random.normal(size=len(x)) / 10)
    flags = "--kernel", "matern32(x, z)", "--basis", "kind", "--solver"
    exact = fit(*flags, "exact", "--hyper", "map")
    summary = fit(*flags, "vecchia")
    assert summary["held_out"]["rmse"] < 1.5 * exact["noise_sd"]
    assert summary["variance_factor"] < 1.5


def test_pure_noise_has_no_effects_and_plain_intervals(random):
    *inputs, y = random.normal(size=(7, 2100))
    write(**dict(zip("abcdef", inputs, strict=True)), y=y)
    assert fit()["irrelevant_inputs"] == list("abcdef")
    write("new.csv", **{name: random.normal(size=50) for name in "abcdef"})
    result = predict()
    assert result["upper"] - result["lower"] == pytest.approx(2 * 1.96, rel=0.1)


def test_fine_structure_is_found_beside_a_smooth_interaction(random):
    a, b, c, d = random.uniform(-1, 1, (4, ROWS))
    write(a=a, b=b, c=c, d=d, y=np.sin(60 * a) / 2 + 3 * b * c + random.normal(size=ROWS) / 4)
    assert fit()["held_out"]["rmse"] < 0.39  # without the waves it is 0.43


def test_one_mistyped_target_does_not_bend_the_fit(random):
    a, b, c = random.uniform(-1, 1, (3, 2010))
    y = a + 2 * b + random.normal(size=len(a)) / 4
    y[5] = 99999
    write(a=a, b=b, c=c, y=y)
    assert fit()["family"] == "student"
    write("new.csv", a=[0.5], b=[-0.5], c=[0.0])
    assert predict()["mean"] == pytest.approx([-0.5], abs=0.05)
