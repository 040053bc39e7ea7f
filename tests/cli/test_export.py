"""Exported code is compiled, called, and compared with `predict`."""

import csv
import ctypes
import json
import re
import subprocess
import zlib
from pathlib import Path

import numpy as np
import pytest
from families import each_family
from helpers import assert_close, fit, fit_linear, output, predict, refused, report, write

STRICT = ["-Wall", "-Wextra", "-pedantic", "-Wshadow", "-Werror"]
TEXT = r'"(?:[^"\\]|\\.)*"'


def command(*words):
    result = subprocess.run(words, capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (0, "")
    return result.stdout


def write_cells(path, **columns):
    with open(path, "w", newline="") as file:
        csv.writer(file).writerows([columns, *zip(*columns.values(), strict=True)])


class Exported:
    """Knows of the inputs only what the opening comment says."""

    def __init__(self, *flags, model="m.bf"):
        self.source = output("export", model, "--to", "c", *flags)
        self.comment = self.source[: self.source.index("*/")]
        Path("m.c").write_text(self.source)
        library = Path(f"{hash(self.source)}.so").resolve()  # a path is loaded only once
        command("cc", "-std=c99", *STRICT, "-shared", "-fPIC", "m.c", "-o", library, "-lm")
        self.function = ctypes.CDLL(library).model_predict
        self.inputs = {}
        for name, kind, levels in re.findall(
            rf"x\[\d+\]  ({TEXT}), a (\w+)\n((?: \* +\d+  {TEXT}\n)*)", self.comment
        ):
            self.inputs[json.loads(name)] = kind, list(map(json.loads, re.findall(TEXT, levels)))

    def at(self, *x, wants_sd=True):
        mean, sd = ctypes.c_double(), ctypes.c_double()
        point = (ctypes.c_double * len(x))(*x)
        self.function(point, ctypes.byref(mean), ctypes.byref(sd) if wants_sd else None)
        return mean.value, sd.value

    def encode(self, name, cell):
        kind, levels = self.inputs[name]
        if cell == "":
            return np.nan
        if kind == "category":
            return levels.index(cell) if cell in levels else -1
        if kind == "date":
            return np.datetime64(cell.rstrip("Z"), "ms").astype(float) / 86400e3
        return float(cell)

    def check(self, *flags):
        expected = predict(*flags)
        with open("new.csv", newline="") as file:
            points = [[self.encode(k, row[k]) for k in self.inputs] for row in csv.DictReader(file)]
        mean, sd = np.transpose([self.at(*x) for x in points])
        assert np.isfinite(expected["mean"]).all()
        assert_close(mean, expected["mean"], 1e-8)
        assert_close(sd, expected["sd"], 1e-8)
        assert [self.at(*x, wants_sd=False)[0] for x in points] == list(mean)
        return self

    def uses(self, *helpers):
        return all(re.search(rf"^static .* {name}\(", self.source, re.M) for name in helpers)


def check():
    return Exported().check()


@pytest.fixture
def mixed(random):
    """Two numbers and a category, whose points have a new level too."""
    a, b = random.uniform(0.5, 4, size=(2, 45))
    g = random.choice(["p", "q", "r"], 45)
    y = np.clip(3 + np.sin(2 * a) + 0.5 * b + (g == "q") + random.normal(0, 0.1 * a), 3.5, 5.5)
    write(a=a, b=b, g=g, y=y)
    a, b = random.uniform(0.2, 5, size=(2, 8))
    write("new.csv", a=a, b=b, g=["p", "q", "r", "new"] * 2)


@pytest.mark.parametrize(
    "flags",
    [
        [],
        ["--estimate", "mle"],
        ["--no-intercept", "--basis", "a + g"],
        ["--prior", "flat", "--basis", "poly(a, b, degree=3) + g * a"],
        ["--basis", "log(a) * sqrt(b) + fourier(a, period=3, order=2) + step(b, at=2)"],
        ["--basis", "rbf(a, b, centers=3, bandwidth=1.5)"],
        ["--basis", "log10(a) + log1p(b) + exp(a) + poly(inverse(b), degree=2)"],
        ["--basis", "1"],
        ["--log-target"],
        ["--warp", "0.5"],
        ["--warp", "2"],
        ["--log-target", "--floor", "3.5"],
        ["--warp", "0.5", "--ceiling", "5.5"],
    ],
    ids=" ".join,
)
def test_linear_models(mixed, flags):
    fit_linear(*flags)
    assert not check().uses("whiten")


@pytest.mark.parametrize("hyper", ["map", "average"])
@pytest.mark.parametrize(
    "kernel",
    [
        "se(a) + matern12(b) * category(g)",
        "matern32(a, b) * (constant + linear(a, b)) + rq(log(a))",
        "periodic(a, b, period=[3, 2]) + cosine(a, b, period=[3, 7])",
        "brownian(a, origin=1) + brownian(b, order=2)",
        "change(a, matern52(b), se(a) + constant) + features(poly(b, degree=2))",
        "matern52(a, b, rotate=true) + matern32(sphere(a, b))",
    ],
)
def test_kernels(mixed, kernel, hyper):
    fit("--kernel", kernel, "--hyper", hyper)
    check()


@pytest.mark.parametrize(
    "flags",
    [
        ["--basis", "a + g"],
        ["--noise", "varying", "--hyper", "map"],
        ["--noise", "varying", "--hyper", "average"],
        ["--solver", "sparse", "--inducing", "12", "--basis", "b"],
        ["--no-intercept", "--log-target"],
    ],
    ids=" ".join,
)
def test_gps(mixed, flags):
    fit("--kernel", "matern52(a, b) * category(g)", *flags)
    check()


def test_three_rotated_columns_and_a_sphere_with_a_height(random):
    for path, count in ("data.csv", 40), ("new.csv", 9):
        a, b, c = random.uniform(-80, 80, size=(3, count))
        write(path, a=2 * a, b=b, c=c, y=np.sin((a + b - c) / 40) + random.normal(0, 0.1, count))
    fit("--kernel", "se(a, b, c, rotate=true) + matern32(c, sphere(a, b))", "--hyper", "map")
    exported = check()
    assert np.isnan(exported.at(0, 91, 0)).all()


@pytest.mark.parametrize("kernel", ["matern32(a)", "brownian(a) + cosine(a, period=3)"])
def test_a_statespace_gp_goes_through_dense_algebra(mixed, kernel):
    fit("--kernel", kernel, "--basis", "b", "--solver", "statespace")
    check()


@each_family()
@pytest.mark.parametrize(
    "flags", [["--model", "linear"], ["--kernel", "se(x)", "--hyper", "average"]], ids=" ".join
)
def test_families(family, flags, random):
    x = random.uniform(-2, 2, 30)
    rows = family.draw(random, 0.5 + np.sin(x))
    write(x=x, **{name: rows[name] for name in rows if name == "y" or name in family.flags})
    write("new.csv", x=np.linspace(-3, 3, 7))
    fit("--target", "y", *family.flags, *flags)
    check()


TARGETS = {
    "power_moments": lambda random, f: np.exp(1.5 * f + 0.3 * random.normal(size=len(f))),
    "poisson_observation": lambda random, f: random.poisson(np.exp(f - 0.5)),
    "binomial_observation": lambda random, f: np.where(random.logistic(f) > 0.5, "yes", "no"),
    "student_observation": lambda random, f: f + 0.05 * random.standard_t(1.2, len(f)),
}


@pytest.mark.parametrize("helper", TARGETS)
def test_automatic_fits_with_gaps_and_wild_points(helper, random):
    dose, b = np.exp(random.uniform(-4, 4, 70)), random.uniform(0, 3, 70)
    g = random.choice(["p", "q", "r"], 70)
    y = TARGETS[helper](random, 0.4 * np.log(dose) + np.sin(2 * b) + 0.5 * (g == "q"))
    write_cells("data.csv", dose=dose, b=["", "", *b[2:]], g=[*g[:-3], "", "", ""], y=y)
    write_cells(
        "new.csv",
        dose=[1, "", 0, -3, 1e-9, 1e5, 2, 2, 0.1, ""],
        b=[1, 2, 1, 1, 0.5, 1, "", -900, 2.5, ""],
        g=["p", "q", "r", "p", "q", "r", "p", "", "new", ""],
    )
    fit()
    assert check().uses(helper, "filled", "limited", "in_domain")


def test_averaged_members(random):
    x = random.uniform(0, 4, size=(60, 3))
    y = np.sin(2 * x[:, 0]) + np.abs(x[:, 1] - 2) + 0.3 * x[:, 2] + random.normal(0, 0.3, 60)
    write(a=x[:, 0], b=x[:, 1], c=x[:, 2], y=y)
    write("new.csv", **dict(zip("abc", random.uniform(-1, 5, size=(3, 9)), strict=True)))
    assert len(fit()["members"]) > 1
    check()


@pytest.mark.parametrize(
    "flags",
    [
        [],
        ["--model", "linear", "--basis", "poly(x, degree=5)"],
        ["--model", "linear", "--basis", "poly(x, degree=5)", "--group", "g"],
        ["--kernel", "se(x)", "--hyper", "map", "--group", "g"],
        ["--kernel", "se(x)", "--solver", "sparse", "--inducing", "10"],
        ["--kernel", "se(x)", "--hyper", "average", "--family", "gamma"],
    ],
    ids=" ".join,
)
def test_monotone_models(flags, random):
    x, grid = random.uniform(0, 6, 40), np.linspace(0.5, 5.5, 50)
    y = 3 + 0.4 * x + np.sin(1.5 * x) + random.normal(0, 0.1, 40)
    write(x=x, **({"g": np.arange(40) % 4} if "g" in flags else {}), y=y)
    write("new.csv", x=grid)
    fit(*flags)
    assert np.diff(predict()["mean"]).min() < -0.01
    fit("--increasing", "x", *flags)
    check()


def graft_calibration(**arrays):
    """Only a fit of thousands of rows makes one, and its code would take long to compile."""
    file = Path("m.bf").read_bytes()
    end = 8 + int.from_bytes(file[:8], "little")
    header, data = json.loads(file[8:end]), file[end:]
    for name, values in arrays.items():
        array = np.array(values, float, ndmin=2)
        span = [len(data), len(data) + array.nbytes]
        header[f"calibration.{name}"] = {"dtype": "F64", "shape": array.shape, "data_offsets": span}
        data += array.tobytes()
    fields = header["__metadata__"]
    fields["model"] = json.dumps(json.loads(fields["model"]) | {"gp.is_calibrated": 1})
    text = json.dumps(header, separators=(",", ":")).encode()
    text += b" " * (-len(text) % 8)
    before, after = (len(text).to_bytes(8, "little") + text).split(fields["checksum"].encode(), 1)
    Path("m.bf").write_bytes(before + b"%08x" % zlib.crc32(before + after + data) + after + data)


def test_a_calibration(mixed, random):
    fit("--kernel", "matern52(a, b) * category(g)", "--hyper", "map")
    heights = random.normal(-0.2, 0.2, size=(2, 7))
    graft_calibration(
        curves=[np.linspace(3.7, 5.2, 7), heights[0], np.linspace(0.2, 0.4, 7), heights[1]],
        axes=[[3, 0.5, 4], [0, 0, 0], [3, 0, 2]],
        weights=random.normal(0, 0.2, 6),
        shape=[[0.25] * 4, [-0.6, -0.6, 0.6, 0.6], [0.8] * 4],
    )
    assert check().uses("calibration")


@pytest.mark.parametrize("levels", [1, 140])
def test_one_level_and_many(levels, random):
    g = np.arange(420) % levels
    x = random.normal(size=420)
    write(x=x, g=[f"g{k}" for k in g], y=x + np.sin(g) + random.normal(0, 0.3, 420))
    write("new.csv", x=[0, 1, 2, 3], g=["g0", "g1", "g77", "new"])
    fit_linear("--basis", "x + g")
    assert check().uses("squared_products") == (levels > 1)


@pytest.mark.parametrize("flags", [["--model", "linear"], ["--kernel", "se(a)"]], ids=" ".join)
def test_a_point_is_of_a_new_group(mixed, flags):
    fit("--group", "g", "--group-basis", "b", *flags)
    write("new.csv", a=[1, 2, 5], b=[3, 0, 2])
    exported = check()
    assert 'The group "g" counts as a new one' in exported.comment
    assert exported.uses("whiten") == ("--kernel" in flags)


@pytest.mark.parametrize("zone", [[], ["--zone", "America/New_York"]], ids=["utc", "zone"])
def test_dates_and_calendar_terms(zone, random):
    def times(start, seconds):
        return [f"{time}Z" for time in np.datetime64(start, "s") + seconds]

    seconds = random.integers(0, 400 * 86400, 150)
    write(t=times("2023-06-01", seconds), y=np.sin(seconds / 5e6) + random.normal(0, 0.2, 150))
    edges = ["2024-02-29", "2024-03-01", "2024-03-10T07", "2024-11-03T06", "2100-03-01", "1969-01"]
    points = [time for edge in edges for time in times(edge, np.array([-1, 0, 5 * 3600]))]
    write("new.csv", t=points + times("1890-01-01", random.integers(0, 7e9, 300)))
    basis = "hour(t) + weekday(t) + monthday(t) + month(t) + fourier(t, period=1d)"
    kernel = "matern32(t) + periodic(t, period=1w) * category(weekday(t))"
    fit("--basis", basis, "--kernel", kernel, "--hyper", "map")
    exported = check()
    assert "days since 1970-01-01" in exported.comment
    assert np.isnan(exported.at(1e7)).all()


def test_other_columns_count_as_the_comment_says(curve, random):
    extra = {"o": random.normal(size=40), "s": random.uniform(0.1, 0.5, 40)}
    write(a=curve.x[:, 0], **extra, y=curve.y)
    write("new.csv", a=[1, 2, 5], o=[0, 0, 0], s=[0, 0, 0])
    for flags in ["--model", "linear"], ["--kernel", "se"]:
        fit("--offset", "o", "--noise-column", "s", *flags)
        comment = check().comment
        assert 'offset, "o", counts as 0' in comment
        assert 'noise, "s", counts as 0' in comment
    write(a=curve.x[:, 0], days=extra["s"], y=random.poisson(3, 40))
    fit_linear("--family", "poisson", "--exposure", "days")
    assert 'exposure, "days", counts as 1' in Exported().comment


def test_points_without_a_prediction(mixed):
    fit_linear("--basis", "log(a) + inverse(b) + g", "--floor", "3.5")
    exported = Exported()
    assert np.isfinite(exported.at(1, 1, 2)).all()
    for a, b, g in (0, 1, 0), (1, 0, 0), (np.nan, 1, 0), (1, np.inf, 0), (1, 1, 3), (1, 1, 0.5):
        assert np.isnan(exported.at(a, b, g)).all()


NAMES = ["*/ int x; /*", "/*/", "a??/", "end\\", "two\nlines", "a\u202eb\x1b", '%s%n"', "°C 温度"]


@pytest.mark.parametrize("flags", [["--model", "linear"], ["--hyper", "map"]], ids=" ".join)
def test_names_stay_text(flags, random):
    columns = {name: random.normal(size=32) for name in NAMES[1:]}
    columns |= {"whiten": NAMES * 4, NAMES[0]: random.normal(size=32)}
    write_cells("data.csv", **columns)
    write_cells("new.csv", **columns)
    fit("--target", NAMES[0], *flags)
    exported = check()
    assert exported.inputs["whiten"] == ("category", sorted(NAMES))
    assert set(NAMES[1:]) - set(exported.inputs) <= {"two\nlines"}
    assert all(line.isprintable() for line in exported.source.split("\n"))


def test_two_models_link_into_a_cpp_program(mixed):
    fit("--kernel", "se(a) + features(b)", "--warp", "0.5", model="first.bf")
    fit_linear("--basis", "a + b", "--ceiling", "5.5", model="second.bf")
    for name in "first", "second":
        output("export", f"{name}.bf", "--to", "c", "--name", name, "-o", f"{name}.c")
        command("c++", "-xc++", "-O2", *STRICT, "-c", f"{name}.c")
    command("cc", "-std=c99", "-O2", *STRICT, "-fstack-usage", "-c", "first.c")
    Path("main.cpp").write_text(
        """#include <cstdio>
        extern "C" void first_predict(const double *, double *, double *);
        extern "C" void second_predict(const double *, double *, double *);
        int main() {
            double x[] = {1, 2}, mean, sd;
            first_predict(x, &mean, nullptr);
            second_predict(x, nullptr, &sd);
            std::printf("%.17g %.17g", mean, sd);
        }"""
    )
    command("c++", "main.cpp", "first.o", "second.o")
    mean, sd = map(float, command("./a.out").split())
    write("new.csv", a=[1], b=[2])
    assert_close([mean], predict(model="first.bf")["mean"], 1e-8)
    assert_close([sd], predict(model="second.bf")["sd"], 1e-8)

    symbols = [line.split()[-2:] for line in command("nm", "first.o").splitlines()]
    assert [symbol for symbol in symbols if symbol[0] not in "trU"] == [["T", "first_predict"]]
    command("cc", "-shared", "-fPIC", "-nostdlib", "-Wl,-z,defs", "first.c", "-lm")
    sizes = re.search(r"(\d+) bytes of tables, .* (\d+) bytes", Path("first.c").read_text())
    tables = [line.split() for line in command("nm", "-S", "first.o").splitlines() if " r " in line]
    assert sum(int(table[1], 16) for table in tables if len(table) == 4) == pytest.approx(
        int(sizes[1]), rel=0.01
    )
    frames = [int(line.split("\t")[1]) for line in Path("first.su").read_text().splitlines()]
    assert sum(frames) <= int(sizes[2])


@pytest.mark.parametrize("name", ["9lives", "a-b", "a b", "é", "x(); int y"])
def test_the_name_must_be_an_identifier(curve, name):
    fit_linear()
    refused("export", "m.bf", "--name", name, "-o", "m.c", says="must be a C identifier")
    assert not Path("m.c").exists()


def test_a_model_for_each_level_needs_one_chosen(mixed):
    fit_linear("--by", "g")
    refused("export", "m.bf", says="choose a level with --only")
    write("new.csv", a=[1, 2], b=[3, 1])
    Exported("--only", "q").check("--only", "q")


def test_refusals_give_a_remedy(random):
    x = random.uniform(0, 9, 3000)
    write(x=x, y=np.sin(x) + random.normal(0, 0.1, 3000))
    flags = "--kernel", "matern32(x, sd=1, length=2)", "--noise", 0.1
    fit(*flags, "--solver", "vecchia")
    refused("export", "m.bf", says=["vecchia GP cannot be exported", "--solver sparse"])
    assert report("fit", "data.csv", "-o", "m.bf", *flags)["solver"] == "statespace"
    refused("export", "m.bf", says=["cannot be exported", "37 MB", "--solver sparse"])


def test_a_statespace_gp_that_dense_algebra_would_change_is_refused(random):
    x = random.uniform(0, 9, 100)
    write(x=x, y=np.sin(2 * x))
    write("new.csv", x=[1, 5, 10])
    flags = "--kernel", "periodic(x, sd=30, period=3, length=0.7)", "--noise", 0.01
    fit(*flags, "--solver", "statespace")
    refused("export", "m.bf", says=["the code would differ", "--solver exact"])
    fit(*flags, "--solver", "exact")
    check()


def test_an_ill_conditioned_model_states_its_rounding(random):
    x = random.uniform(0, 4, 300)
    write(x=x, y=np.sin(2 * x) + random.normal(0, 0.01, 300))
    write("new.csv", x=x[:40])
    basis = "--basis", "rbf(x, centers=20, bandwidth=1)"
    fit_linear(*basis)
    assert "ill-conditioned" not in check().comment
    fit_linear(*basis, "--prior", "flat")
    exported = Exported()
    stated = float(re.search(r"about (\S+) of the target's spread", exported.comment)[1])
    assert 1e-8 < stated < 1e-4
    assert_close([exported.at(value)[0] for value in x[:40]], predict()["mean"], stated)
