"""The report, in headless Chromium."""

import html
import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from helpers import BUILD, DATA, ROOT, fit, fit_linear, needs_data, output, report, table, write
from pictures import HOSTILE_NAMES, write_hostile
from playwright.sync_api import sync_playwright

# The texts of the visible figures that overlap another, or reach out of their picture.
FIND_CLASHES = """() => [...document.querySelectorAll("svg.bellfit")].flatMap((picture) => {
  const edge = picture.getBoundingClientRect();
  const texts = edge.width === 0 ? [] : [...picture.querySelectorAll("text")];
  const boxes = texts.map((text) => text.getBoundingClientRect());
  const meet = (a, b) => Math.min(a.right, b.right) - Math.max(a.left, b.left) > 1
    && Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 3;
  const isCut = (a) => a.left < edge.left - 1 || a.right > edge.right + 1
    || a.top < edge.top - 1 || a.bottom > edge.bottom + 1;
  return texts
    .filter((_, i) => isCut(boxes[i]) || boxes.some((other, j) => j < i && meet(boxes[i], other)))
    .map((text) => text.textContent);
})"""


@pytest.fixture(scope="module")
def browser():
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    if path is None:
        pytest.skip("Chromium is absent")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def open_report(browser):
    """Makes a report and opens it. It must ask for nothing, and raise no error or dialog."""
    context = browser.new_context(offline=True)
    path = Path("report.html").resolve()
    faults = []

    def open_one(*words, width=1100):
        output("report", *words, "-o", path)
        page = context.new_page()
        page.set_viewport_size({"width": width, "height": 800})
        page.on("request", lambda one: one.url == path.as_uri() or faults.append(one.url))
        page.on("console", lambda message: faults.append(message.text))
        page.on("pageerror", faults.append)
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        page.goto(path.as_uri())
        return page

    yield open_one
    context.close()
    assert not faults


def hover(page, area, across=0.5, up=0.5):
    """The readout's values by name."""
    area.scroll_into_view_if_needed()
    page.evaluate("new Promise(requestAnimationFrame)")
    box = area.bounding_box()
    page.mouse.move(box["x"] + across * box["width"], box["y"] + (1 - up) * box["height"])
    assert page.locator("#readout").is_visible()
    return dict(line.rsplit(": ", 1) for line in page.locator("#readout").inner_text().split("\n"))


def areas(page, section=""):
    return page.locator(f"{section} svg.bellfit:visible .area").all()


def readings(page, section, index=0):
    chart = json.loads(page.locator(f"{section} script").text_content())[index]
    return {column["name"]: np.array(column["values"], float) for column in chart["columns"]}


def sections(page):
    return page.eval_on_selector_all("section", "all => all.map(one => one.id)")


def assert_tidy(page):
    for width in 1100, 740, 360:
        page.set_viewport_size({"width": width, "height": 800})
        assert page.evaluate(FIND_CLASHES) == []
        assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_a_series_and_its_forecast(open_report):
    fit(data=ROOT / "examples" / "co2.csv")
    page = open_report("m.bf", "--ahead", 120)
    assert sections(page) == re.findall(
        r"\w+", "finding fit components residuals calibration outliers draws summary reproduce"
    )
    finding = page.locator("#finding").inner_text()
    scores = report("score", "m.bf", "--loo")
    assert "a cycle in year with a period of" in finding
    assert f"miss by {scores['rmse']:.3f} " in finding
    assert f"hold {100 * scores['coverage']:.1f}%" in finding
    assert f"of {table('predict', 'm.bf', '--ahead', 120)['mean'][-1]:.1f} " in finding

    drawn = readings(page, "#fit")
    expected = table("predict", "m.bf", write("new.csv", year=drawn["year"]))
    for name, values in drawn.items():
        np.testing.assert_allclose(values, expected[name], rtol=1e-6)
    for width in 1100, 360:
        page.set_viewport_size({"width": width, "height": 800})
        shown = hover(page, areas(page, "#fit")[0], across=0.9)
        index = np.abs(drawn["year"] - float(shown["year"])).argmin()
        assert 2005 < float(shown["year"]) < 2010
        for name, text in shown.items():
            assert float(text) == pytest.approx(expected[name][index], abs=0.011)
    page.mouse.move(1, 1)
    assert not page.locator("#readout").is_visible()
    assert_tidy(page)


@pytest.mark.usefixtures("curve")
def test_hovering_over_a_map_and_all_else(open_report):
    fit()
    page = open_report("m.bf")
    shown = hover(page, areas(page, "#fit")[0], across=0.2, up=0.9)
    expected = table("predict", "m.bf", "--at", f"a={shown['a']},b={shown['b']}")
    assert float(shown["a"]) < 1.5 < 3 < float(shown["b"])
    assert float(shown["mean"]) == pytest.approx(expected["mean"][0], abs=2e-3)
    assert all(len(hover(page, area)) >= 2 for area in areas(page))
    assert_tidy(page)


@pytest.mark.parametrize("words", [(), ("--model", "linear")])
def test_hostile_names_stay_text(open_report, random, words):
    model = HOSTILE_NAMES[1].replace("/", "") + "<b>.bf"
    fit("--target", write_hostile(random), *words, model=model)
    page = open_report(model, model, "--data", "data.csv")
    shown = page.locator("main").text_content()
    assert all(name in shown for name in (*HOSTILE_NAMES, model))
    assert page.locator("img, b").count() == 0
    assert page.locator("script:not([type])").count() == 1
    assert HOSTILE_NAMES[0] in hover(page, areas(page, "#fit")[0])
    assert all(hover(page, area) for area in areas(page))
    assert_tidy(page)


def test_light_dark_and_print(open_report, random):
    write(x=np.arange(9), y=random.normal(size=9))
    fit()
    page = open_report("m.bf", width=360)
    colors = """[getComputedStyle(document.body).backgroundColor,
        getComputedStyle(document.querySelector('text')).color]"""
    for media, scheme, is_light in (
        ("screen", "light", True),
        ("screen", "dark", False),
        ("print", "dark", True),
    ):
        page.emulate_media(media=media, color_scheme=scheme)
        paper, ink = (int(re.search(r"\d+", color)[0]) for color in page.evaluate(colors))
        assert (paper - ink if is_light else ink - paper) > 180
        assert page.locator("#fit svg.wide").is_visible() == (media == "print")


def test_the_worst_outlier_is_named_by_its_line(open_report, random):
    x = np.arange(50)
    write(x=x, y=2 * x + random.normal(size=50) + 15 * (x == 17))
    summary = fit_linear()
    page = open_report("m.bf", "--data", "data.csv")
    assert page.locator("#outliers td").all_inner_texts()[:2] == ["19", "17"]
    assert (
        f"changes by {summary['coefficients'][1]['mean']:.3f} "
        in page.locator("#finding").inner_text()
    )
    assert {"coefficients", "contours"} <= set(sections(page))
    assert "outliers" not in sections(open_report("m.bf"))


def test_several_models_are_compared(open_report, random):
    x = random.uniform(-2, 2, size=25)
    write(x=x, y=x**3 - x + 0.3 * random.normal(size=25))
    for degree in 1, 3, 8:
        fit_linear("--basis", f"poly(x, degree={degree})", model=f"{degree}.bf")
    page = open_report("1.bf", "3.bf", "8.bf", "--data", "data.csv")
    assert page.locator("#models td:first-child").all_inner_texts() == ["3.bf", "8.bf", "1.bf"]
    expected = sorted(
        one["probability"] for one in report("compare", "1.bf", "3.bf", "8.bf")["models"]
    )
    np.testing.assert_allclose(readings(page, "#probabilities")["probability"], expected, rtol=1e-5)
    assert_tidy(page)
    fit_linear("--estimate", "mle")
    assert "m.bf has no evidence" in open_report("3.bf", "m.bf").locator("main").inner_text()


def test_an_input_whose_name_is_within_anothers_has_its_sentence(random):
    age, dosage, time, noise = random.normal(size=(4, 60))
    write(age=age, dosage=dosage, time=time, y=3 * age + dosage * time + 0.1 * noise)
    summary = fit_linear("--basis", "age + dosage*time")
    (slope,) = (one["mean"] for one in summary["coefficients"] if one["name"] == "age")
    stated = re.findall(r"With each unit of (\w+), y changes by (\S+)", output("report", "m.bf"))
    assert stated == [("age", f"{slope:.3f}")]


def test_its_commands_reproduce_the_model(random):
    for name in "it's 1.csv", "it's --like 2.csv", "3.csv":
        x = random.uniform(size=20)
        Path(name).write_text("junk\n" + "".join(f"{a}|{a + random.normal()}\n" for a in x))
    reading = "--skip", 1, "--names", "a b,y"
    fit_linear(
        "--basis",
        "poly(`a b`, degree=2)",
        *reading,
        "--threads",
        1,
        data="it's 1.csv",
        model="1.bf",
    )
    fit("--like", "1.bf", *reading, data="it's --like 2.csv", model="2.bf")
    output("merge", "1.bf", "2.bf", "-o", "m.bf")
    output("update", "m.bf", "3.csv", *reading, "-o", "m.bf")
    page, model = output("report", "m.bf", "--level", 0.9), report("show", "m.bf")
    for name in "m.bf", "1.bf", "2.bf":
        Path(name).unlink()
    commands = html.unescape(re.search(r'id="reproduce".*?<pre>(.*?)</pre>', page, re.DOTALL)[1])
    environment = {**os.environ, "PATH": f"{BUILD}:{os.environ['PATH']}"}
    subprocess.run(["sh", "-ec", commands], env=environment, check=True, capture_output=True)
    assert report("show", "m.bf") == model
    assert Path("report.html").read_text() == page


@pytest.mark.parametrize(
    "words", [("--model", "linear"), ("--kernel", "matern32(sd=1, length=0.01)", "--noise", 0.3)]
)
def test_a_million_rows_are_binned(open_report, random, words):
    x = random.uniform(size=10**6)
    write(x=x, y=np.sin(40 * x) + 0.3 * random.normal(size=len(x)))
    fit(*words)
    page = open_report("m.bf", "--data", "data.csv")
    assert Path("report.html").stat().st_size < 2e6
    assert readings(page, "#residuals")["rows"].sum() == 10**6
    assert_tidy(page)


@needs_data
@pytest.mark.parametrize(
    ("path", "words"),
    [
        ("series/mcycle.csv", ("--target", "accel", "--inputs", "times", "--noise", "varying")),
        ("messy/penguins.csv", ("--target", "body_mass_g")),
        ("messy/penguins.csv", ("--target", "body_mass_g", "--model", "linear")),
        ("spatial/meuse.csv", ("--target", "zinc", "--inputs", "x,y", "--log-target")),
    ],
)
def test_public_data_are_tidy(open_report, path, words):
    fit(*words, data=DATA / path)
    assert_tidy(open_report("m.bf", "--data", DATA / path))


@pytest.mark.parametrize("words", [(), ("--model", "linear")])
def test_other_rows_with_the_same_targets_are_new(random, words):
    y = np.arange(30.0)
    fit(*words, data=write(x=y + random.normal(size=30) / 99, y=y))
    write("later.csv", x=y + 2, y=y)
    page = output("report", "m.bf", "--data", "later.csv")
    assert "the 30 rows of later.csv" in page
    assert "hold 0.0% of them" in page


def test_a_gp_knows_its_rows_among_others(random):
    x = np.arange(40.0)
    y = np.sin(x / 3) + random.normal(size=40) / 9
    fit(data=write(x=x[:30], y=y[:30]))
    some, more = write("some.csv", x=x[:29], y=y[:29]), write("more.csv", x=x, y=y)
    assert "30 rows, each left out" in output("report", "m.bf", "--data", some)
    assert "has seen 30 of them" in output("report", "m.bf", "--data", more)
