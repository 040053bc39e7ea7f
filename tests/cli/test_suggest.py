"""suggest: first designs, and the runs that follow."""

import csv
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from families import each_family
from helpers import assert_close, fit, fit_linear, output, predict, refused, run, table, write
from pictures import texts
from scipy import optimize, spatial, stats

RESULTS = ["mean", "sd", "lower", "upper", "expected_improvement"]
FIXED = "--kernel", "se(sd=1, length=0.15)", "--noise", 0.05


def design(*words):
    return table("suggest", *words)


def suggest(*words):
    return table("suggest", "m.bf", *words)


def settings(runs, *names):
    return list(zip(*(runs[name] for name in names), strict=True))


def test_a_first_design_is_a_spread_latin_hypercube(random):
    bounds = "a=0:1,b=-5:5,rate=0.001:1:log,kind=p|q|r|s"
    runs = design("--bounds", bounds, "--runs", 20, "--at", "site=north", "--target", "loss")
    assert list(runs) == ["a", "b", "rate", "kind", "site", "loss", *RESULTS]
    places = np.c_[runs["a"], runs["b"] / 10 + 0.5, np.log10(runs["rate"]) / 3 + 1]
    assert_close(np.sort(places, 0), np.tile(np.linspace(0, 1, 20), (3, 1)).T, 1e-3)
    assert sorted(runs["kind"]) == sorted("pqrs" * 5)
    shuffled = [spatial.distance.pdist(random.permuted(places, axis=0)).min() for _ in range(100)]
    assert spatial.distance.pdist(places).min() > np.quantile(shuffled, 0.95)
    assert np.isnan(runs["loss"]).all()


def test_a_seed_fixes_the_design():
    first, again, other = (output("suggest", "--bounds", "a=0:1,b=0:1", "--seed", s) for s in "112")
    assert first == again != other


def test_a_mixture_sums_exactly_and_fills_its_simplex():
    bounds = "a=0:1,b=0:1,c=0:1,d=0.1:0.3"
    runs = design("--bounds", bounds, "--constraint", "a+b+c+d=1", "--constraint", "a >= 2b - 0.5")
    parts = np.array([runs[name] for name in "abcd"])
    assert_close(parts.sum(0), np.ones(10), 1e-12)
    assert (parts[0] >= 2 * parts[1] - 0.5 - 1e-12).all()
    assert (parts.min(1) >= [0, 0, 0, 0.1]).all()
    assert spatial.distance.pdist(parts.T).min() > 0.15


@pytest.mark.parametrize("seed", range(12))
def test_constraints_hold_just_where_a_linear_program_has_a_solution(seed):
    random = np.random.default_rng(seed)
    weights, limits = random.integers(-3, 4, (4, 3)), random.integers(-8, 6, 4)
    weights[:, 0] |= 1
    sums = [" + ".join(f"({w})*{name}" for w, name in zip(r, "abc", strict=True)) for r in weights]
    texts = [f"{one} {'<=' if k else '='} {limits[k]}" for k, one in enumerate(sums)]
    words = "--bounds", "a=-4:4,b=-4:4,c=-4:4", "--integer", "a", "--constraint", ",".join(texts)
    rules = optimize.LinearConstraint(weights, [limits[0], *[-np.inf] * 3], limits)
    peer = optimize.milp([0, 0, 0], integrality=[1, 0, 0], bounds=(-4, 4), constraints=rules)
    if not peer.success:
        refused("suggest", *words, "--runs", 1, says="--constraint", status=2)
        return
    runs = design(*words, "--runs", 1)
    excess = weights @ [runs[name][0] for name in "abc"] - limits
    assert abs(excess[0]) < 1e-9
    assert excess.max() < 1e-9
    assert runs["a"][0] % 1 == 0


def test_few_settings_are_each_taken_once():
    words = "--bounds", "n=1:3,kind=p|q", "--integer", "n"
    assert len(set(settings(design(*words), "n", "kind"))) == 6
    refused("suggest", *words, "--runs", 7, says="only 6 distinct settings")
    Path("p.csv").write_text("n,kind\n1,p\n2,q\n")
    rest = settings(design(*words, "--runs", 4, "--pending", "p.csv"), "n", "kind")
    assert sorted(rest) == [(1, "q"), (2, "p"), (3, "p"), (3, "q")]


@pytest.fixture
def wave():
    x = np.array([0, 0.1, 0.25, 0.4, 0.7, 0.8, 1])
    write(x=x, y=np.sin(7 * x) + x)
    fit(*FIXED)
    write("new.csv", x=np.linspace(0, 1, 2001))
    return predict(points="data.csv"), predict()


@pytest.mark.parametrize(("goal", "sign"), [("--maximize", 1), ("--minimize", -1)])
def test_the_run_has_the_highest_expected_improvement(wave, goal, sign):
    done, grid = wave
    z = (sign * grid["mean"] - max(sign * done["mean"])) / grid["latent_sd"]
    gains = grid["latent_sd"] * (stats.norm.pdf(z) + z * stats.norm.cdf(z))
    found = suggest(goal)
    assert list(found) == ["x", "y", *RESULTS]
    assert found["x"][0] == pytest.approx(grid["x"][gains.argmax()], abs=0.002)
    assert found["expected_improvement"][0] == pytest.approx(gains.max(), rel=1e-3)
    same = predict(points=write("run.csv", x=found["x"]))
    for name in RESULTS[:4]:
        assert_close(found[name], same[name])


def test_an_aim_closes_in_as_the_integral_says(wave):
    done, grid = wave
    record = np.hypot(done["mean"] - 0.3, done["latent_sd"]).min()
    values = (
        grid["mean"] + grid["latent_sd"] * stats.norm.ppf((np.arange(2000) + 0.5) / 2000)[:, None]
    )
    gains = np.maximum(0, record - np.abs(values - 0.3)).mean(0)
    found = suggest("--aim", 0.3)
    assert found["x"][0] == pytest.approx(grid["x"][gains.argmax()], abs=0.003)
    assert found["expected_improvement"][0] == pytest.approx(gains.max(), rel=0.01)


def test_exploring_fills_the_gaps_in_turn(wave):
    x = suggest("--explore", "--runs", 2)["x"]
    assert x[0] == pytest.approx(wave[1]["x"][wave[1]["latent_sd"].argmax()], abs=0.002)
    assert abs(x[1] - x[0]) > 0.25


@pytest.mark.usefixtures("wave")
def test_a_batch_is_spread_and_pending_runs_count_as_its_first():
    batch = suggest("--maximize", "--runs", 8)["x"]
    assert spatial.distance.pdist(batch[:, None]).min() > 0.0199
    later = suggest("--maximize", "--pending", write("p.csv", x=batch[:1]))["x"]
    assert later[0] == pytest.approx(batch[1], abs=0.03)


@pytest.mark.usefixtures("wave")
@pytest.mark.parametrize("options", [FIXED, (), ("--model", "linear")])
def test_a_failed_run_is_not_suggested_again(options):
    fit(*options)
    first = suggest("--maximize")["x"][0]
    with open("data.csv", "a") as file:
        file.write(f"{first},\n")
    fit(*options)
    assert abs(suggest("--maximize")["x"][0] - first) > 0.0199
    output("update", "m.bf", write("more.csv", x=[0.05], y=[0.39]), "-o", "m.bf")
    assert abs(suggest("--maximize")["x"][0] - first) > 0.0199


def test_a_failed_run_keeps_its_level_when_others_come():
    rows = "".join(f"{kind},{n},{n + (kind == 'q')}\n" for kind in "pq" for n in (1, 2))
    fit_linear(data="-", stdin=f"kind,n,y\nq,3,\n{rows}")
    output("update", "m.bf", "-", "-o", "m.bf", stdin="kind,n,y\na,1,0\n")
    words = "--maximize", "--bounds", "n=1|2|3"
    assert ("q", 3) not in settings(suggest(*words, "--runs", 8), "kind", "n")
    refused("suggest", "m.bf", *words, "--runs", 9, says="only 8 distinct settings left")


def test_a_setting_is_repeated_only_where_results_are_known_to_be_noisy():
    write(n=[1, 2, 3, 4, 5], y=[1, 4, 5, 3, 0.5])
    fit()
    words = "suggest", "m.bf", "--maximize", "--integer", "n"
    refused(*words, says=["only 0 distinct settings left", "--allow-repeats"])
    assert table(*words, "--bounds", "n=1:6")["n"] == [6]
    assert table(*words, "--allow-repeats")["n"][0] in (2, 3)
    write(n=[1, 2, 3, 3, 4, 5], y=[1, 4, 5, 4.5, 3, 0.5])
    fit()
    assert table(*words)["n"][0] in (2, 3)


def yield_of(row):
    best = {"A": 40, "B": 62}[row["catalyst"]]
    return best - ((float(row["temp"]) - best) / 6) ** 2 - (int(row["hours"]) - 7) ** 2


def fill_in(path):
    with open(path) as file:
        rows = list(csv.DictReader(file))
    with open(path, "w") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows({**row, "y": yield_of(row)} for row in rows)
    return rows


def test_a_campaign_appends_its_output_as_it_is_and_finds_the_optimum():
    space = "--bounds", "temp=20:80,hours=1:12,catalyst=A|B", "--integer", "hours"
    output("suggest", *space, "-o", "data.csv")
    for _ in range(6):
        fill_in("data.csv")
        assert fit()["inputs"] == ["temp", "hours", "catalyst"]
        with open("data.csv", "a") as file:
            file.write(
                output("suggest", "m.bf", "--maximize", *space, "--runs", 2).split("\n", 1)[1]
            )
    rows = fill_in("data.csv")
    assert max(map(yield_of, rows)) > 61.9
    assert len({(row["temp"], row["hours"], row["catalyst"]) for row in rows}) == 22


def test_append_keeps_the_files_own_columns_and_dialect():
    rows = "".join(f"{k % 3},5;note {k};{k},25;{'ab'[k % 2]}\r\n" for k in range(8))
    before = f"y;remark;x;kind\r\n{rows}".encode()[:-2]
    Path("data.csv").write_bytes(before)
    fit("--inputs", "x,kind")
    runs = suggest("--explore", "--runs", 2, "--append", "data.csv")
    added = (f";;{x:g};{kind}\r\n".replace(".", ",") for x, kind in settings(runs, "x", "kind"))
    assert Path("data.csv").read_bytes() == before + b"\r\n" + "".join(added).encode()


def test_append_leaves_alone_a_file_that_would_not_read_back():
    text = "x y\n" + "".join(f"{k} {k % 3}\n" for k in range(8))
    Path("data.txt").write_text(text)
    fit(data="data.txt")
    refused("suggest", "m.bf", "--explore", "--append", "data.txt", says="by hand")
    refused("suggest", "m.bf", "--explore", "--append", write(z=[1, 2]), says="no column 'x'")
    assert Path("data.txt").read_text() == text


@pytest.mark.usefixtures("wave")
def test_candidates_keep_their_own_columns():
    Path("c.csv").write_text("id,x\nlow,0.62\ngap,\nhigh,0.97\nmid,0.3\nagain,0.97\n")
    words = "--maximize", "--from", "c.csv"
    assert settings(suggest(*words, "--runs", 2), "id", "x") == [("high", 0.97), ("mid", 0.3)]
    assert suggest(*words, "--bounds", "x=0.5:0.9")["id"] == ["low"]
    assert "1 of the candidates was left out" in run("suggest", "m.bf", *words).stderr
    refused("suggest", "m.bf", *words, "--runs", 4, says="only 3 distinct candidates")
    refused("suggest", "m.bf", *words, "--constraint", "x<=0.1", says="none of the 5")
    assert len(set(design("--from", "c.csv", "--runs", 3)["id"])) == 3


def test_the_best_mixture_lies_on_the_constraint(random):
    a, b, c = random.dirichlet([1, 1, 1], 25).T
    write(a=a, b=b, c=c, y=-((a - 0.5) ** 2) - (b - 0.3) ** 2 - (c - 0.2) ** 2)
    fit("--kernel", "se")
    words = "--maximize", "--constraint", "a+b+c=1"
    for more, best in ((), [0.5, 0.3, 0.2]), (("--at", "c=0.4"), [0.4, 0.2, 0.4]):
        found = settings(suggest(*words, *more), *"abc")[0]
        assert found == pytest.approx(best, abs=0.01)
        assert sum(found) == pytest.approx(1, abs=1e-12)


@pytest.mark.parametrize("options", [(), ("--model", "linear", "--basis", "poly(x, degree=2)")])
@each_family("poisson", "trials", "gamma", "beta", "student", "censored logs")
def test_every_family_heads_for_its_peak(random, family, options):
    x = random.uniform(0, 1, 150)
    write(x=x, **family.draw(random, 1.2 - 12 * (x - 0.6) ** 2))
    fit(*family.flags, *options)
    assert suggest("--maximize")["x"][0] == pytest.approx(0.6, abs=0.12)
    found = suggest("--aim", family.inverse_link(0), "--bounds", "x=0:0.6")
    assert found["x"][0] == pytest.approx(0.284, abs=0.06)


@pytest.mark.parametrize("solver", ["sparse", "vecchia", "statespace"])
def test_every_solver_gives_a_batch(random, solver):
    x = random.uniform(0, 1, 300)
    write(x=x, y=np.sin(4 * x) + 0.05 * random.normal(size=300))
    fit("--kernel", "matern52", "--solver", solver)
    assert suggest("--maximize", "--runs", 3)["x"] == pytest.approx([np.pi / 8] * 3, abs=0.08)


@pytest.mark.parametrize(
    ("words", "says"),
    [
        ((), "needs --bounds"),
        (("--bounds", "a=1:0"), "empty range"),
        (("--bounds", "a="), "needs a number"),
        (("--bounds", "a=0:x"), "a range such as"),
        (("--bounds", "a=0:1:log"), "must be positive"),
        (("--bounds", "a=0:1,a=1:2"), "twice"),
        (("--bounds", "a=0.2:0.8", "--integer", "a"), "no whole number"),
        (("--bounds", "a=p|q", "--integer", "a"), "a category"),
        (("--bounds", "a=0:1", "--at", "a=1"), "both"),
        (("--bounds", "a=0:1", "--runs", 0), "from 1"),
        (("--bounds", "a=0:1", "--constraint", "a>=2"), "no setting within"),
        (("--bounds", "a=0:1", "--constraint", "a>=0.6,a<=0.4"), "together with"),
        (("--bounds", "a=0:1", "--constraint", "a*a<=1"), "must be linear"),
        (("--bounds", "a=0:1", "--constraint", "a<1"), "expected =, <= or >="),
        (("--bounds", "a=0:1", "--constraint", "a/0<=1"), "finite"),
        (("--bounds", "a=0:1", "--constraint", "b<=1"), "not among the inputs"),
        (("--bounds", "a=0:9", "--integer", "a", "--constraint", "2a=3"), "whole numbers"),
    ],
)
def test_bad_spaces(words, says):
    refused("suggest", *words, says=says, status=2)


@pytest.mark.usefixtures("wave")
def test_bad_goals_and_files():
    refused("suggest", "m.bf", says="give one of")
    refused("suggest", "m.bf", "--aim", 1, "--explore", says="only one")
    refused("suggest", "m.bf", "--explore", "--pending", write("p.csv", z=[1]), says="column 'x'")
    refused("suggest", "m.bf", "--explore", "--from", "new.csv", "-o", "new.csv", says="replace")


def test_the_pictures_name_the_inputs(curve):
    fit()
    for words in ("m.bf", "--minimize", "--runs", 2), ("--bounds", "a=0:1,b=p|q"):
        output("suggest", *words, "--picture", "p.svg")
        assert {"a", "b", "suggested"} <= set(texts(ElementTree.parse("p.svg").getroot()))


def test_a_batch_on_a_line_stays_near_its_top(random):
    x = np.linspace(0, 10, 12)
    write(x=x, y=2 * x + 0.5 * random.normal(size=12))
    fit()
    assert suggest("--maximize", "--runs", 4)["x"].min() > 9
    assert suggest("--aim", 10, "--runs", 5)["x"] == pytest.approx([5] * 5, abs=0.8)


def test_an_aim_is_for_the_exposure_that_is_held(random):
    x, hours = random.uniform(0, 2, 100), random.uniform(5, 30, 100)
    write(x=x, hours=hours, y=random.poisson(hours * np.exp(x - 1)))
    fit_linear("--exposure", "hours", "--family", "poisson")
    found = suggest("--aim", 20, "--at", "hours=20")
    assert (found["hours"][0], found["mean"][0]) == pytest.approx((20, 20), rel=0.01)


def test_it_warns_if_a_run_leaves_the_mixture(random):
    a, b, c = random.dirichlet([1, 1, 1], 15).T
    write(a=a, b=b, c=c, y=a * b + c)
    fit("--kernel", "se")
    words = "suggest", "m.bf", "--explore"
    assert "linear rule" in run(*words).stderr
    assert run(*words, "--constraint", "a+b+c=1").stderr == ""


def test_append_takes_a_candidates_other_cells_and_adds_no_run_twice():
    Path("data.csv").write_text("id,x,y\n" + "".join(f"s{k},{k},{k % 4}\n" for k in range(8)))
    Path("c.csv").write_text('x,id\n20,"far, off"\n2.5,near\n')
    fit("--inputs", "x")
    words = "suggest", "m.bf", "--explore", "--from", "c.csv", "--append", "data.csv"
    output(*words)
    refused(*words, says="fit it again")
    assert Path("data.csv").read_text().endswith('s7,7,3\n"far, off",20,\n')


def test_labels_that_look_like_numbers_stay_as_they_are():
    assert "\n01," in output("suggest", "--bounds", "lot=01|02,x=0:1")
    refused("suggest", "--bounds", "x=0-10,z=0:1", says="a range such as 0:10")


def test_a_design_replaces_an_empty_one_but_never_results():
    words = "suggest", "--bounds", "x=0:1", "--target", "yield", "-o", "runs.csv"
    Path("runs.csv").write_bytes(b"\0 no table")
    output(*words)
    output(*words, "--runs", 3)
    assert len(Path("runs.csv").read_text().splitlines()) == 4
    Path("runs.csv").write_text("x,yield\n0.5,\n0.25,71\n")
    refused(*words, says=["runs.csv has results in 'yield'", "--append"])
    assert Path("runs.csv").read_text() == "x,yield\n0.5,\n0.25,71\n"
