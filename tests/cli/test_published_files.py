"""Files as their makers published them, and public tests of the CSV format."""

import csv
import json

import numpy as np
import pytest
from helpers import DATA, assert_close, coefficients, fit_linear, needs_data, refused, report

pytestmark = needs_data

MAUNA_LOA = "date,year,co2,adjusted,days,sd,uncertainty"


@pytest.mark.parametrize(
    ("path", "flags", "rows", "types"),
    [
        ("messy/california_housing.csv", ["--target", "median_house_value"], 20433, "nnnnnnnnc"),
        (
            "messy/co2-mm-mlo.csv",
            ["--names", MAUNA_LOA, "--target", "co2", "--inputs", "date"],
            None,
            "d",
        ),
        (
            "messy/co2_mm_mlo.txt",
            ["--target", "4", "--inputs", "3", "--missing", "-99.99"],
            712,
            "n",
        ),
        ("messy/co2_weekly_scripps.csv", [], 2225, "d"),
        ("messy/mpg.csv", ["--target", "mpg"], 392, "nnnnnnc"),
        ("messy/penguins.csv", ["--target", "body_mass_g"], 333, "ccnnncn"),
        ("messy/penguins_raw.csv", ["--target", "body mass (g)"], 324, "cncccccdnnncnn"),
        ("series/airline-passengers.csv", [], 144, "d"),
        ("series/births_usa_1969.csv", ["--target", "births", "--inputs", "id"], 7305, "n"),
        ("series/co2_521.csv", [], 521, "n"),
        ("series/co2_545.csv", [], 545, "n"),
        ("series/mcycle.csv", [], 133, "n"),
        ("series/monthly-sunspots.csv", [], 2820, "d"),
        ("series/nile.csv", [], 100, "n"),
    ],
)
def test_each_file_fits(path, flags, rows, types):
    summary = fit_linear(*flags, data=DATA / path)
    assert summary["rows"] == (rows or len((DATA / path).read_text().split("\n")) - 2)
    assert "".join(kind[0] for kind in summary["input_types"]) == types


def test_six_names_over_seven_columns_are_refused():
    refused("fit", DATA / "messy/co2-mm-mlo.csv", says=["7 cells", "has 6", "--names"])


def test_penguins_against_least_squares():
    path = DATA / "messy/penguins.csv"
    with path.open() as file:
        rows = [row for row in csv.DictReader(file) if "NA" not in row.values()]
    design = [[1, float(r["flipper_length_mm"]), r["sex"] == "male"] for r in rows]
    expected = np.linalg.lstsq(np.array(design), [float(r["body_mass_g"]) for r in rows])[0]
    flags = ["--target", "body_mass_g", "--inputs", "flipper_length_mm,sex", "--estimate", "mle"]
    assert_close(coefficients(fit_linear(*flags, data=path)), expected)


@pytest.mark.parametrize("answer", sorted(DATA.glob("csv/*/json/*.json")), ids=lambda p: p.stem)
def test_format_cases(answer):
    (path,) = answer.parents[1].glob(f"csv*/{answer.stem}.csv")
    expected = json.loads(answer.read_text())
    # A file of blank lines alone is refused as empty unless its column is declared.
    flags = ["--header", "no", "--names", "a"] if answer.stem == "all-empty" else []
    found = report("inspect", path, "--rows", 99, *flags)
    names = [column["name"] for column in found["columns"]]
    if not expected or isinstance(expected[0], dict):
        assert [dict(zip(names, row, strict=True)) for row in found["cells"]] == expected
    else:
        assert [names] * (found["header_line"] is not None) + found["cells"] == expected


@pytest.mark.parametrize("name", ["missing-quote", "quotes-with-unescaped-quote"])
def test_malformed_cases(name):
    refused("inspect", DATA / f"csv/csv-test-data/csv/bad-{name}.csv", says=["line 2", "quote"])
