"""Usage: seed.py FOLDER. Writes first inputs for each fuzzer, mostly from the tool's tests."""

import gzip
import random
import shutil
import sys
import zipfile
from datetime import datetime
from pathlib import Path

import openpyxl

TESTS = Path(__file__).resolve().parents[1]
sys.path[:0] = [str(TESTS / "cli"), str(TESTS)]

from test_dialects import CLEAN, TWINS  # noqa: E402
from test_layouts import Report  # noqa: E402

DATES = """t,u,v,w,g
2020-01-02T03:04:05.6+01:00,13/02/20 4:05 PM,"Mon, 3 Feb 2020",2020-W05-3,a
19580329,01/02/03,Jan-49,2020Q1,"b ""c"""
DATE_PARTS = [b"Y,M,D,H,y\n2020,Jan,31,24,1\n2021,2,NA,3:30,2\n", b"d t y\n13.1.20 4:05 1\n"]
EXPRESSIONS = [
    "a + a*b + poly(a, b, degree=2) + log(`b`) + sqrt(a)^2 + (1 + g) * t",
    "fourier(t, period=1y, order=2) + rbf(a, b, centers=[[0, 0], [1, 2]], bandwidth=2)",
    "rbf(t, centers=[2019-05-01, 2020-01-01T06:00]) + rbf(a, centers=3)",
    "se(a, b, sd=1.5, length=[0.7, 2]) * category(g, correlation=0.5) + linear(t) + constant",
    "matern32(a, length~bounded(2, 1, 5)) * periodic(t, period~lognormal(30d, 0.5))",
    "change(a, se(b), linear(a), at~2, width=0.1) + change(t, constant, rq, at=2019-06-01)",
    "rq(isotropic=true) + cosine(b, period~2) + features(a*b, sd=1) + matern12 + matern52",
    "se(log(a), inverse(b), rotate=true) + category(weekday(t)) + brownian(t, order=2)",
    "matern32(sphere(a, b)) * category(month(t)) + linear(log1p(a), exp(b), sqrt(a))",
    "poly(log10(a), degree=2) + hour(t) + monthday(t)",
]
# In the order of option.c, whose first byte picks the option and then the model.
OPTIONS = {
    "bounds": ["a=0.1:5,b=1|2|3", "a=0.001:1:log,g=p|q", "t=2019-05-01:2020-01-01T06:00"],
    "constraint": ["a+b=1", "0.2 <= 2*a - `b`/3 <= 5, a >= 1e-1"],
    "at": ["b=2,t=2019-06-01,g=q", "a=1"],
    "versus": ["a=1,g=r", "t=2020-01-01"],
    "vary": ["a=lognormal(2, 0.2),b=normal(0, 1)", "t=uniform(2019-05-01, 2020-01-01),g=p|r"],
    "integer": ["a,b"],
    "increasing": ["a", "b,t"],
}


def write_unpacked(source, path):
    """Without compression, a changed byte is a change in the XML."""
    with zipfile.ZipFile(source) as packed:
        parts = {name: packed.read(name) for name in packed.namelist() if "theme" not in name}
    with zipfile.ZipFile(path, "w") as stored:
        for name, content in parts.items():
            stored.writestr(name, content)


def write_workbook(path):
    book = openpyxl.Workbook()
    for row in ["t", "g", "y"], [datetime(2020, 1, 2), "a", 1.5], [None, True, "=1"]:
        book.active.append(row)
    book.save(path)
    write_unpacked(path, path)


def main(folder):
    tables = [text.encode() for text in [*TWINS.values(), DATES + '"""\n']]
    tables += [gzip.compress(CLEAN.encode()), CLEAN.encode("utf-16"), b"\xe9,y\n1,2\n"]
    tables += [Report(random.Random(seed)).published().encode() for seed in range(40)]
    tables += [path.read_bytes() for path in TESTS.glob("files/*") if path.suffix != ".xlsx"]
    # The length picks the flag, so each of these meets --date.
    tables += [text + b"\n" * extra for text in DATE_PARTS for extra in range(41)]
    expressions = [text.encode() for text in EXPRESSIONS]
    options = [
        bytes([first]) + text.encode()
        for first, texts in enumerate([*OPTIONS.values()] * 2)
        for text in texts
    ]
    for name, seeds in ("table", tables), ("expression", expressions), ("option", options):
        (folder / name).mkdir(parents=True, exist_ok=True)
        for i, seed in enumerate(seeds):
            (folder / name / f"seed{i}").write_bytes(seed)
    write_workbook(folder / "table" / "seed.xlsx")
    for path in TESTS.glob("files/*.xlsx"):
        write_unpacked(path, folder / "table" / path.name)
    (folder / "model").mkdir(exist_ok=True)
    for model in TESTS.glob("models/v*/*.bf"):
        shutil.copy(model, folder / "model" / f"{model.parent.name}_{model.name}")


main(Path(sys.argv[1]))
