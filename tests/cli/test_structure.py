"""What --kernel auto and --kernel search find, and how the summary says it."""

import os
import pty
import re
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
from helpers import BUILD, DATA, ROOT, fit, needs_data, output, predict, refused, report, write


def kinds(summary):
    return [part["kind"] for part in summary["components"]]


def periods(summary):
    return sorted(part["period"] for part in summary["components"] if part["period"])


def test_co2_has_a_trend_and_a_yearly_cycle():
    summary = fit(data=ROOT / "examples" / "co2.csv")
    assert "trend" in kinds(summary)
    assert periods(summary) == pytest.approx([1], rel=1e-3)
    text = output("show", "m.bf")
    assert "trend, which rises by 1.3" in text
    assert "a cycle in year with a period of" in text


@needs_data
def test_the_four_part_co2_kernel_needs_no_starts():
    x, y = np.loadtxt(DATA / "series/co2_521.csv", delimiter=",", skiprows=1).T
    write(x=x, y=y - y.mean())
    kernel = "se(x) + se(x) * periodic(x, period=1) + rq(x) + se(x)"
    assert fit("--kernel", kernel, "--hyper", "ml", "--no-intercept")["log_evidence"] >= -115.1


@pytest.mark.parametrize("seed", range(3))
def test_two_cycles_on_uneven_rows(seed):
    random = np.random.default_rng(seed)
    x = random.uniform(0, 200, 400)
    y = 0.02 * x + np.sin(2 * np.pi * x / 7) + 0.6 * np.cos(2 * np.pi * x / 30.4)
    write(x=x, y=y + 0.3 * random.normal(size=400))
    assert periods(fit()) == pytest.approx([7, 30.4], rel=0.02)


def test_a_cycle_along_a_time_column_among_others(random):
    days, dose = np.arange(300), random.uniform(0, 3, 300)
    y = np.sin(dose) + 0.5 * (days % 7 >= 5) + 0.1 * random.normal(size=300)
    dates = np.datetime64("2020-01-06") + days
    rows = (f"{t},{a},{b}\n" for t, a, b in zip(dates, dose, y, strict=True))
    Path("data.csv").write_text("when,dose,y\n" + "".join(rows))
    assert periods(fit()) == pytest.approx([7], rel=0.005)


@pytest.mark.parametrize("rows", [15, 60, 300])
@pytest.mark.parametrize("seed", range(3))
def test_a_rising_line_goes_on_rising(rows, seed):
    x = np.linspace(0, 10, rows)
    write(x=x, y=3 + 2 * x + np.random.default_rng(seed).normal(size=rows))
    assert "trend" in kinds(fit())
    result = predict(points=write("new.csv", x=[5, 12, 16, 20]))
    assert result["mean"] == pytest.approx([13, 27, 35, 43], rel=0.15)
    assert (np.diff(result["sd"]) > 0).all()


@pytest.mark.parametrize("rows", [25, 80, 400])
def test_pure_noise_has_no_cycle(rows):
    for seed in range(8):
        write(x=np.arange(rows), y=np.random.default_rng(seed).normal(size=rows))
        assert periods(fit()) == []
        result = predict(points=write("new.csv", x=np.arange(rows) + 0.5))
        assert result["mean"].std() < 0.5
        assert 0.6 < result["sd"].mean() < 1.4


@pytest.mark.parametrize(("name", "power"), [("matern12", 1), ("se", 2)])
def test_smoothness_comes_from_the_data(random, name, power):
    x = np.linspace(0, 20, 250)
    covariance = np.exp(-(np.abs(x[:, None] - x) ** power) / power) + 1e-4 * np.eye(250)
    write(x=x, y=np.linalg.cholesky(covariance) @ random.normal(size=250))
    assert fit()["kernel"].startswith(name + "(")


def test_effects_and_an_idle_input(random):
    a, b, idle = random.uniform(-1, 1, (3, 200))
    write(a=a, b=b, idle=idle, y=3 * a + np.sin(3 * b) + 0.2 * random.normal(size=200))
    summary = fit()
    assert (summary["irrelevant_inputs"], summary["warnings"]) == (["idle"], [])
    assert summary["effects"]["a"] == pytest.approx(3 * a.std(), rel=0.15)
    assert summary["effects"]["b"] == pytest.approx(np.sin(3 * b).std(), rel=0.15)
    assert "Irrelevant      idle" in output("show", "m.bf")


def test_doubts_say_what_to_do(random):
    x = np.linspace(0, 5, 200)
    noise = random.normal(size=200)
    for y, advice in [
        (np.exp(x + 0.2 * noise), "--log-target"),
        (np.sin(x) + 0.1 * (0.2 + x) * noise, "--noise varying"),
        (np.sin(x) + 0.1 * noise + 2 * (x == x[70]), "line 72"),
    ]:
        write(x=x, y=y)
        assert any(advice in warning for warning in fit("--kernel", "se")["warnings"])


def test_search_finds_a_change_and_a_product(random):
    x = np.linspace(0, 10, 150)
    write(x=x, y=2 * (x > 6.3) + 0.3 * random.normal(size=150))
    summary = fit("--kernel", "search")
    (place,) = (entry for entry in summary["hyperparameters"] if entry["name"].endswith(".at"))
    assert place["lower"] - 0.05 < 6.3 < place["upper"] + 0.05
    gaps = [rival["behind"] for rival in summary["runners_up"]]
    assert (len(gaps), gaps) == (5, sorted(gaps))
    assert "Runner-up" in output("show", "m.bf")
    assert np.isfinite(fit("--kernel", summary["runners_up"][0]["kernel"])["log_evidence"])
    write(x=x, y=x * np.sin(2 * np.pi * x) + 0.3 * random.normal(size=150))
    fit("--kernel", "search")
    assert predict(points=write("new.csv", x=[15.25]))["mean"] == pytest.approx(15.25, rel=0.1)


def test_a_budget_of_candidates_repeats_and_a_time_limit_cuts_short(random):
    x = np.linspace(0, 30, 300)
    write(x=x, y=np.sin(x) * x + random.normal(size=300))
    for name in "a.bf", "b.bf":
        assert fit("--kernel", "search", "--candidates", 25, model=name)["candidates"] <= 25
    assert Path("a.bf").read_bytes() == Path("b.bf").read_bytes()
    assert fit("--kernel", "search", "--time-limit", 1e-6)["candidates"] == 1
    refused("fit", "data.csv", "--time-limit", 5, "--noise", 1, says="--kernel search", status=2)
    refused("fit", "data.csv", "--kernel", "search", "--candidates", 0, says="at least 1", status=2)
    refused("fit", "data.csv", "--kernel", "search", "--model", "linear", says="GPs", status=2)
    refused("sample", "--kernel", "search", "--grid", "x=0:1:3", says="rows", status=2)
    assert (
        report("update", "a.bf", "data.csv")["runners_up"] == report("show", "a.bf")["runners_up"]
    )


def test_a_long_fit_shows_progress_on_a_terminal_and_stops_when_interrupted(random):
    write(x=np.arange(1000), y=np.cumsum(random.normal(size=1000)) + np.sin(np.arange(1000)))
    ours, theirs = pty.openpty()
    command = [BUILD / "bellfit", "fit", "data.csv", "--kernel", "search", "-o", "m.bf"]
    with subprocess.Popen(command, stderr=theirs) as process:
        os.close(theirs)
        assert b"choosing a kernel" in os.read(ours, 100)
        time.sleep(0.1)
        process.send_signal(signal.SIGINT)
        assert process.wait() == -signal.SIGINT
    os.close(ours)
    assert [path.name for path in Path().iterdir()] == ["data.csv"]


def test_a_trend_is_worded_with_the_slope_of_the_data(random):
    x = np.linspace(0, 10, 100)
    write(x=x, y=x**2 + random.normal(size=100))
    words = " ".join(part["description"] for part in fit()["components"])
    assert float(re.search(r"rises by (\S+)", words)[1]) == pytest.approx(10, rel=0.03)
    write(x=x, y=x * np.exp(-x / 3) + 0.01 * random.normal(size=100))
    assert "rises" not in str(fit()["components"])


@pytest.mark.parametrize(("rows", "value"), [(100, 3), (100, 1000), (20, 1000)])
def test_an_outlier_is_named(random, rows, value):
    x = np.linspace(0, 10, rows)
    write(x=x, y=np.where(x == x[8], value, np.sin(x) + 0.1 * random.normal(size=rows)))
    assert [warning[:7] for warning in fit()["warnings"]] == ["line 10"]


def test_an_update_says_when_to_refit(random):
    x = np.arange(120.0)
    y = np.sin(x / 5) + 0.1 * random.normal(size=120)
    write(x=x[:80], y=y[:80])
    fit()
    assert report("update", "m.bf", write("more.csv", x=x[80:], y=y[80:]))["warnings"] == []
    write("more.csv", x=x[80:], y=y[80:] + random.normal(size=40))
    assert "--refit" in report("update", "m.bf", "more.csv")["warnings"][0]
    x = random.uniform(0, 10, 450)
    y = np.sin(2 * x) + 0.1 * random.normal(size=450)
    fit(data=write(x=x[:6], y=y[:6]))
    grown = report("update", "m.bf", write("more.csv", x=x[6:], y=y[6:]))
    assert grown["noise_sd"] == pytest.approx(0.1, rel=0.15)


def test_small_and_rare_effects_are_not_irrelevant(random):
    a, b = random.uniform(size=(2, 100))
    write(a=a, b=b, y=1000 * a + b + 0.01 * random.normal(size=100))
    assert fit()["irrelevant_inputs"] == []
    rows = (
        f"{random.normal()},{'AB'[i < 2]},{5 * (i < 2) + 0.2 * random.normal()}\n"
        for i in range(500)
    )
    assert "g" not in fit(data="-", stdin="x,g,y\n" + "".join(rows))["irrelevant_inputs"]


def test_cycles_out_of_phase_between_levels_and_in_few_rows(random):
    rows = [
        (t, g, np.sin(2 * np.pi * t / 12 + 2 * k)) for k, g in enumerate("abc") for t in range(60)
    ]
    text = "t,g,y\n" + "".join(f"{t},{g},{y + 0.2 * random.normal()}\n" for t, g, y in rows)
    assert periods(fit(data="-", stdin=text)) == pytest.approx([12], rel=0.02)
    assert predict(points="-", stdin="t,g\n75,a\n")["mean"] == pytest.approx(1, abs=0.25)
    write(x=np.arange(16), y=np.tile([1, 5, 2, -3], 4) + 0.2 * random.normal(size=16))
    assert periods(fit()) == pytest.approx([4], rel=0.02)


@needs_data
def test_the_wandering_cycle_of_sunspots():
    (period,) = periods(fit(data=DATA / "series/monthly-sunspots.csv"))
    assert 10 < period / 365.25 < 11.5
