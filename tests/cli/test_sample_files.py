"""The files in tests/files, each against the right value."""

import re
from pathlib import Path

import numpy as np
import pytest
from helpers import (
    FILES,
    assert_close,
    coefficients,
    fit_linear,
    output,
    refused,
    report,
    run,
    table,
    warned,
)


def fitted(name, *flags):
    return fit_linear("--estimate", "mle", *flags, data=FILES / name)


def inspected(name, *flags):
    found = report("inspect", FILES / name, "--rows", 999, *flags)
    return {**found, "columns": {column["name"]: column for column in found["columns"]}}


def span(column):
    return column["min"], column["max"]


def test_a_model_remembers_a_percentage():
    fitted("percent.xlsx")
    written = output("predict", "m.bf", FILES / "percent_points.csv")
    assert table("predict", "m.bf", FILES / "percent_points.csv")["mean"] == pytest.approx(5, 0.02)
    assert written.splitlines()[1].startswith("0.05,")
    assert "0.05 is read as 5%" in run("predict", "m.bf", "--at", "rate=0.05").stderr

    text = "rate,y\n" + "".join(f"{i}%,{i + i % 2 / 1000}\n" for i in range(24))
    fit_linear(data="-", stdin=text)
    result = table("predict", "m.bf", FILES / "percent.xlsx")
    assert_close(result["rate"], np.arange(24.0))
    assert_close(result["mean"], np.arange(24.0), 1e-3)


def test_a_workbooks_numbers_ignore_the_models_decimal_mark():
    line = coefficients(fitted("decimal_comma.csv"))
    for flags in [], ["--decimal", "comma"]:
        result = table("predict", "m.bf", FILES / "decimal_comma_points.xlsx", *flags)
        assert result["x"].tolist() == [1.125, 2.375]
        assert_close(result["mean"], line[0] + line[1] * np.array([1.125, 2.375]))


@pytest.mark.parametrize("name", ["uncalculated_zeros.xlsx", "uncalculated_empty.xlsx"])
def test_formulas_that_were_never_calculated(name):
    says = ["formula without a saved value", "open the workbook", "save it"]
    fit_linear(data="-", stdin="x,y\n1,2\n2,3\n4,4\n")
    refused("score" if "empty" in name else "predict", "m.bf", FILES / name, says=says, status=1)


def test_error_cells_are_missing():
    g = inspected("error_cells.xlsx")["columns"]["g"]
    assert (g["levels"], g["missing"]) == (["a", "b"], 2)
    assert warned(fitted("error_cells.xlsx"), "'#DIV/0!' in row 5", "missing")


@pytest.mark.parametrize("name", ["alternate_styles", "other_part_name", "relative_target"])
def test_unusual_packages(name):
    columns = inspected(name + ".xlsx")["columns"]
    assert [span(column) for column in columns.values()] == [
        (100.5, 121.5),
        ("2020-06-18", "2020-06-25"),
        (200.25, 249.25),
    ]


def test_escaped_text():
    columns = inspected("escaped_text.xlsx")["columns"]
    assert list(columns) == ["Temp\r\n(C)", "g", "y"]
    assert columns["g"]["levels"] == ["lot_x0041_", "a\r\nb"]


def test_a_merged_range_is_filled():
    assert [row[0] for row in inspected("merged.xlsx")["cells"]] == list(
        "A" * 8 + "B" * 8 + "C" * 8
    )


def test_negative_durations():
    assert [row[0] for row in inspected("negative_duration.xlsx")["cells"][:3]] == [
        "-01:00:00",
        "-00:30:00",
        "00:00:00",
    ]
    assert inspected("negative_duration.xlsx")["columns"]["delay"]["min"] == "1969-12-31T23:00:00"


def test_the_error_names_the_sheet_that_has_the_column():
    path = FILES / "later_sheet.xlsx"
    refused("fit", path, "--target", "price", says=["'price'", "sheet 'Sheet' has", "--sheet"])
    assert fit_linear("--target", "price", "--sheet", "Sheet", data=path)["target"] == "price"


def test_subtotals():
    summary = fitted("subtotals.csv", "--target", "sales", "--inputs", "ads")
    lines = (FILES / "subtotals.csv").read_text().splitlines()[1:]
    ads, sales = np.array([line.split(",")[1:] for line in lines if "Total" not in line], float).T
    assert_close(coefficients(summary), np.polyfit(ads, sales, 1)[::-1])
    assert coefficients(summary)[1] == pytest.approx(3, abs=0.1)
    assert warned(summary, "lines 14, 27, 40 and 53", "totals")
    assert fitted("subtotals.csv", "--target", "sales", "--totals", "no")["rows"] == 52


@pytest.mark.parametrize(
    ("name", "says", "order", "point"),
    [
        ("year_first.csv", "year first or last", "ymd", ("date\n21/03/29\n", 38)),
        ("no_year.csv", "a day without its year, or a month", "md", ("day\nMar-02\n", 60)),
    ],
)
def test_days_do_not_become_years(name, says, order, point):
    refused("fit", FILES / name, says=[says, f"--date-order {order}"], status=1)
    assert coefficients(fitted(name, "--date-order", order))[1] == pytest.approx(1, abs=0.01)
    assert table("predict", "m.bf", "-", stdin=point[0])["mean"] == pytest.approx(point[1], abs=0.3)


def test_named_zones():
    assert inspected("named_zone.csv")["columns"]["t"]["min"] == "2021-01-01T09:00:00"
    unclear = (FILES / "named_zone.csv").read_text().replace("CET", "CST")
    refused("fit", "-", stdin=unclear, says=["line 2", "CST", "offset"], status=1)


def test_results_can_be_read_back():
    fitted("signed_levels.csv")
    Path("out.csv").write_text(output("predict", "m.bf", FILES / "signed_levels.csv"))
    assert "'-ve" in Path("out.csv").read_text()
    assert report("score", "m.bf", "out.csv") == report(
        "score", "m.bf", FILES / "signed_levels.csv"
    )


def test_a_name_may_start_with_a_hash():
    assert fitted("hash_name.csv")["inputs"] == ["# of rooms"]
    assert fitted("hash_name.csv", "--inputs", "# of rooms")["rows"] == 10
    text = "#rooms,price\n1,2\n2,4\n3,7\n"
    assert fit_linear(data="-", stdin=text)["inputs"] == ["rooms"]
    assert fit_linear("--basis", "`#rooms`", data="-", stdin=text)["inputs"] == ["#rooms"]
    assert report("score", "m.bf", "-", stdin=text)["rows"] == 3


def test_the_last_letter_is_not_lost_in_conversion():
    Path("data.csv").write_bytes("y,g\n1,ca\n2,ba".encode("cp1258"))
    found = report("inspect", "data.csv", "--encoding", "windows-1258")
    assert found["columns"][1]["levels"] == ["ca", "ba"]


@pytest.mark.parametrize(
    ("name", "names", "first", "last", "says"),
    [
        ("logger.dat", "t RECORD y", 5, 34, "lines 3 to 4"),
        ("format_row.txt", "agency t y", 4, 33, "units on line 3"),
        ("units_row.csv", "t Month y", 3, 32, "units on line 2"),
        ("three_header_rows.csv", "Date Close High Volume", 4, 15, "lines 2 to 3"),
        ("metadata_pair.csv", "x y", 3, 12, "1 title line"),
        ("metadata_table.csv", "time temp", 5, 24, "the table on line 1 was skipped"),
        ("long_preamble.csv", "x y", 302, 321, "300 title lines"),
        ("legend.csv", "t y z", 2, 31, "lines 33, 34 and 36"),
        ("trailing_remark.txt", "t y rain", 4, 33, "lines 32 and 33"),
    ],
)
def test_the_table_is_found_and_the_rest_reported(name, names, first, last, says):
    names = names.split()
    lines = (FILES / name).read_text().replace('"', "").splitlines()[first - 1 : last]
    rows = [re.split(r", ?|\t| {2,}", line.strip())[: len(names)] for line in lines]
    found = inspected(name)
    assert (list(found["columns"]), found["cells"]) == (names, rows)
    result = run("fit", FILES / name, "--model", "linear", "--target", names[-1], "-o", "m.bf")
    assert says in result.stdout + result.stderr
    assert report("score", "m.bf", FILES / name)["rows"] == len(rows)


@pytest.mark.parametrize(("name", "mark"), [("dot_missing.csv", "."), ("stars_missing.csv", "***")])
def test_punctuation_among_numbers_is_missing(name, mark):
    summary = fitted(name)
    assert (summary["rows"], summary["missing"]) == (29, {"y": 1})
    assert warned(summary, f"'{mark}'", "missing")


def test_compact_stamps():
    t = inspected("compact_stamp.csv")["columns"]["t"]
    assert span(t) == ("2020-01-01T00:10:00", "2020-01-30T00:10:00")


def test_na_can_be_a_level():
    summary = fitted("na_level.csv")
    assert summary["rows"] == 8
    assert warned(summary, "--not-missing 'NA'")
    assert fitted("na_level.csv", "--not-missing", "NA")["rows"] == 12
    assert table("predict", "m.bf", "-", stdin="country\nNA\n")["mean"] == pytest.approx(-0.1175)


def test_an_abbreviated_number_is_not_called_missing():
    result = refused("fit", FILES / "suffix.csv", says=["line 6", "'1.0K'", "in full"], status=1)
    assert "--missing" not in result.stderr
