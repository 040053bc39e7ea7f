"""sensitivity."""

from xml.etree import ElementTree

import numpy as np
import pytest
from families import each_family
from helpers import fit, fit_linear, output, refused, report, warned, write
from pictures import texts
from scipy import stats
from scipy.stats import qmc


def analyse(*words):
    return report("sensitivity", "m.bf", *words)


def indices(summary, field):
    return np.array([one[field] for one in summary["inputs"]])


def test_ishigami():
    a, b, c = (2 * qmc.LatinHypercube(3, seed=0).random(200).T - 1) * np.pi
    write(a=a, b=b, c=c, y=np.sin(a) * (1 + 0.1 * c**4) + 7 * np.sin(b) ** 2)
    fit()
    found = analyse()
    np.testing.assert_allclose(indices(found, "first_order"), [0.3139, 0.4424, 0], atol=0.02)
    np.testing.assert_allclose(indices(found, "total"), [0.5576, 0.4424, 0.2437], atol=0.02)
    assert found["output"]["mean"] == pytest.approx(3.5, abs=0.1)
    assert found["output"]["sd"] == pytest.approx(3.72, abs=0.15)
    assert found["warnings"] == []
    assert analyse("--threads", 1) == found


@pytest.fixture
def plane(random):
    a, b = random.uniform(0, 10, (2, 60))
    g = random.integers(0, 2, 60)
    write(a=a, b=b, g=np.array(["p", "q"])[g], y=2 * a - b + 4 * g + 1e-4 * random.normal(size=60))
    fit_linear()


@pytest.mark.usefixtures("plane")
def test_a_plane_under_each_distribution():
    vary = "--vary", "a=normal(5, 1)", "--vary", "b=lognormal(4, 0.3)"
    laws = stats.lognorm(0.3, scale=4)
    found, parts = analyse(*vary), np.array([4, laws.var(), 4])
    for field in "first_order", "total":
        np.testing.assert_allclose(indices(found, field), parts / parts.sum(), atol=0.003)
    assert found["output"]["mean"] == pytest.approx(12 - laws.mean(), abs=0.005)
    assert found["output"]["sd"] == pytest.approx(np.sqrt(parts.sum()), rel=0.003)

    found = analyse("--vary", "a=normal(5, 1)", "--at", "b=2,g=q", "--quantiles", "0.1,0.8")
    assert [one["name"] for one in found["inputs"]] == ["a"]
    values = [one["value"] for one in found["output"]["quantiles"]]
    np.testing.assert_allclose(values, stats.norm(12, 2).ppf([0.1, 0.8]), atol=0.005)

    found = analyse("--vary", "a=uniform(2, 5),b=1|3,g=p")
    np.testing.assert_allclose(indices(found, "total"), [0.75, 0.25, 0], atol=0.003)


def test_the_intervals_are_those_of_the_posterior(random):
    a, b = random.uniform(0, 1, (2, 15))
    write(a=a, b=b, y=a + b + 0.15 * random.normal(size=15))
    fit_linear("--prior", "flat")
    lines = output("sample", "m.bf", "--weights", "--draws", 20000).splitlines()
    slopes = np.array([line.split(",")[1:] for line in lines[2:]], dtype=float)
    shares = slopes[0] ** 2 / (slopes**2).sum(0)
    first = analyse("--vary", "a=uniform(0, 1),b=uniform(0, 1)")["inputs"][0]
    found = [first[name] for name in ("total_lower", "total", "total_upper")]
    np.testing.assert_allclose(found, np.quantile(shares, [0.025, 0.5, 0.975]), atol=0.04)


@each_family("poisson", "logistic", "gamma", "bounded")
def test_a_family_is_analysed_in_the_targets_units(random, family):
    a, b = random.uniform(0, 1, (2, 4000))
    write(a=a, b=b, **family.draw(random, 2 * a - b))
    fit_linear(*family.flags, "--inputs", "a,b")
    grid = (np.arange(200) + 0.5) / 200
    mean = family.inverse_link(2 * grid[:, None] - grid)
    if family.piles_up:
        noise = family.parameters["noise_sd"] * stats.norm.ppf(grid)
        mean = np.clip(mean[..., None] + noise, *family.limits).mean(-1)
    found = analyse()
    shares = [mean.mean(1).var() / mean.var(), mean.mean(0).var() / mean.var()]
    np.testing.assert_allclose(indices(found, "first_order"), shares, atol=0.07)
    assert found["output"]["mean"] == pytest.approx(mean.mean(), rel=0.04)


@pytest.mark.parametrize("model", ["gp", "linear"])
def test_it_warns_of_what_the_rows_do_not_show(random, model):
    a = random.normal(size=50)
    write(a=a, b=a + 0.3 * random.normal(size=50), y=a + random.normal(size=50))
    fit("--model", model)
    assert warned(analyse(), "'a' and 'b' are correlated")
    assert warned(analyse("--vary", "a=normal(0, 9)"), "'a' well beyond the rows")
    assert analyse("--at", "b=0")["warnings"] == []


@pytest.mark.usefixtures("plane")
@pytest.mark.parametrize(
    ("words", "says"),
    [
        (("--vary", "a=gamma(1, 2)"), ["unknown distribution 'gamma'", "lognormal(MEDIAN"]),
        (("--vary", "a=normal(1)"), "normal(MEAN, SD)"),
        (("--vary", "a=normal(1, -2)"), "the sd"),
        (("--vary", "a=uniform(3, 1)"), "empty range"),
        (("--vary", "g=normal(0, 1)"), "has not seen"),
        (("--vary", "z=normal(0, 1)"), "not among the inputs"),
        (("--vary", "a=normal(0, 1)", "--at", "a=1"), "both"),
        (("--at", "a=1,b=1,g=p"), "no input is left"),
        (("--quantiles", "5"), "between 0 and 1"),
    ],
)
def test_bad_requests(words, says):
    refused("sensitivity", "m.bf", *words, says=says, status=2)


def test_a_value_outside_the_models_domain_is_named(curve):
    fit_linear("--basis", "log(a) + b")
    refused("sensitivity", "m.bf", "--vary", "a=normal(1, 1)", says=["'a'", "positive", "--vary"])


@pytest.mark.usefixtures("plane")
def test_the_text_and_the_picture_rank_the_inputs():
    lines = output("sensitivity", "m.bf", "--picture", "p.svg").splitlines()
    assert [line.split()[0] for line in lines[4:7]] == ["a", "b", "g"]
    assert {"a", "b", "g"} <= set(texts(ElementTree.parse("p.svg").getroot()))
