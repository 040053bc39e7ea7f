"""xlsx files as openpyxl writes them, and the shapes that other programs write."""

import zipfile
from datetime import date, datetime, time
from pathlib import Path

import openpyxl
import pytest
from helpers import fit_linear, refused, report, warned
from openpyxl.utils.datetime import CALENDAR_MAC_1904

ROWS = [
    [datetime(2020, 1, 31, 6, 30), 'a "b", c', 0.1, 1.234],
    [date(2020, 2, 29), "é\nf", 1e-7, 2.345],
    [date(1999, 3, 1), 'a "b", c', None, 3.456],
    [date(2021, 3, 1), 'a "b", c', -12, 5.678],
]
TWIN = """t,g,x,y
2020-01-31T06:30,"a ""b"", c",0.1,1.234
2020-02-29,"é
f",1e-7,2.345
1999-03-01,"a ""b"", c",,3.456
2021-03-01,"a ""b"", c",-12,5.678
"""


def save(rows, prepare=lambda book: None):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    prepare(book)
    book.save("data.xlsx")


def replace_part(name, content):
    with zipfile.ZipFile("data.xlsx") as old:
        parts = {part: old.read(part) for part in old.namelist()}
    with zipfile.ZipFile("data.xlsx", "w", zipfile.ZIP_DEFLATED) as new:
        for part, kept in {**parts, name: content}.items():
            new.writestr(part, kept)


def cells(*flags):
    return report("inspect", "data.xlsx", "--rows", 9, *flags)["cells"]


@pytest.mark.parametrize("is_1904", [False, True])
def test_a_sheet_gives_the_model_of_its_twin(is_1904):
    def prepare(book):
        book.epoch = CALENDAR_MAC_1904 if is_1904 else book.epoch
        book.active["D5"].number_format = '0.00 "days";[Red]0.00'

    table = [["Trial 3"], [], ["t", "g", "x", "y"], *ROWS]
    save([[None, *row] for row in table], prepare)
    assert fit_linear(data="data.xlsx") == fit_linear(data="-", stdin=TWIN)


def test_sheets_by_name_and_number():
    def prepare(book):
        for name in "Hidden", "First", "Second":
            sheet = book.create_sheet(name)
            sheet.append(["g", "y"])
            sheet.append([name, 1])
        book["Hidden"].sheet_state = "hidden"

    save([], prepare)
    assert [cells(*flags)[0][0] for flags in ([], ["--sheet", "second"], ["--sheet", 2])] == [
        "First",
        "Second",
        "Hidden",
    ]
    refused("fit", "data.xlsx", "--sheet", "Third", says=["no sheet 'Third'", "'Second'"])
    refused("fit", "data.xlsx", "--sheet", 1, says="the sheet is empty")
    refused("fit", "-", "--sheet", 1, stdin=TWIN, says="no xlsx")


def test_kinds_of_cell():
    save([list("abcde"), [True, time(6, 30), "#N/A", "12", 1], [False, time(7), 2, "13"]])
    assert cells() == [
        ["TRUE", "06:30:00", "#N/A", "12", "1"],
        ["FALSE", "07:00:00", "2", "13", ""],
    ]
    save([["x", "y"], [1, 2], [2, "=B2*2"], [3, 4]])
    refused("fit", "data.xlsx", says=["row 3, column 'y'", "formula without a saved value"])


def test_sums_under_the_table_need_no_saved_value():
    save([["x", "y"], [1, 2], [2, 5], [3, 4], [None, "=SUM(B2:B4)"]])
    summary = fit_linear(data="data.xlsx")
    assert summary["rows"] == 3
    assert warned(summary, "line 5", "under the table")


def save_percentages(shown):
    def prepare(book):
        for row in shown:
            book.active.cell(row, 1).number_format = "0%"

    save([["x", "y"], [0.05, 2], [0.1, 5], [0.2, 4], [0.3, 7]], prepare)


def test_plain_numbers_among_percentages_get_a_warning():
    save_percentages([2, 3, 4])
    assert warned(fit_linear(data="data.xlsx"), "column 'x'", "only some")


def test_percentages_in_two_scales_are_not_merged():
    save_percentages([2, 3, 4, 5])
    text = "x,y\n5%,2\n10%,5\n20%,4\n30%,7\n"
    fit_linear(data="data.xlsx", model="a.bf")
    fit_linear(data="-", stdin=text, model="b.bf")
    refused("merge", "a.bf", "b.bf", "-o", "c.bf", says=["column 'x'", "--like"])
    like = report("fit", "-", "--like", "a.bf", "-o", "b.bf", stdin=text)
    assert like["coefficients"] == report("show", "a.bf")["coefficients"]
    assert report("merge", "a.bf", "b.bf", "-o", "c.bf")["rows"] == 8


def test_truth_values_match_however_they_are_spelt():
    text = "on,y\nTrue,5\nFalse,1\nTrue,6\nFalse,2\n"
    fit_linear(data="-", stdin=text)
    save([["on", "y"], [True, 5], [False, 1], [True, 6], [False, 2]])
    assert report("score", "m.bf", "data.xlsx") == report("score", "m.bf", "-", stdin=text)


def test_a_report_with_merged_titles_subtotals_and_parts_of_dates():
    parts = [
        [year, month, year % 7 + month**2 / 8] for year in (2019, 2020) for month in range(1, 7)
    ]
    rows = [
        ["Rain in the valley"],
        ["When", None, "Measured"],
        ["year", "month", "y"],
        [None, None, "mm"],
    ]
    for half in parts[:6], parts[6:]:
        rows += [*half, [f"{half[0][0]} Total", None, sum(row[2] for row in half)]]

    def prepare(book):
        for cells_to_merge in "A1:C1", "A2:B2", "A11:B11", "A20:C20":
            book.active.merge_cells(cells_to_merge)

    save([*rows, [], ["Source: our own gauge"]], prepare)
    twin = "date,y\n" + "".join(f"{year}-{month:02},{y}\n" for year, month, y in parts)
    found = fit_linear("--date", "year,month", data="data.xlsx")
    assert found["coefficients"] == fit_linear(data="-", stdin=twin)["coefficients"]


def test_inline_strings_prefixes_and_cells_without_places():
    save([["x"]])
    replace_part(
        "xl/worksheets/sheet1.xml",
        """<s:worksheet xmlns:s="u"><s:sheetData><s:row>
        <s:c t="inlineStr"><s:is><s:r><s:t>a</s:t></s:r><s:r><s:t>&amp;b</s:t></s:r>
        <s:rPh><s:t>sound</s:t></s:rPh></s:is></s:c><s:c t="str"><s:f>A1</s:f><s:v>y</s:v></s:c>
        </s:row><s:row><s:c><s:v>0.30000000000000004</s:v></s:c><s:c><s:f>1</s:f><s:v>2</s:v></s:c>
        </s:row></s:sheetData></s:worksheet>""",
    )
    assert cells() == [["0.30000000000000004", "2"]]
    assert cells("--header", "no")[0] == ["a&b", "y"]


@pytest.mark.parametrize(
    ("sheet", "says"),
    [
        ("<worksheet><row>", "damaged"),
        ('<!DOCTYPE w [<!ENTITY a "b">]><w/>', "document type"),
        ('<w><row><c t="s"><v>99</v></c></row></w>', "text is missing"),
        ('<w><row r="99999999"><c><v>1</v></c></row></w>', "out of place"),
        ('<w><row><c r="B1"><v>1</v></c><c r="A1"><v>1</v></c></row></w>', "out of place"),
        ("<w>" + '<row><c r="XFD1"><v>1</v></c></row>' * 20000 + "</w>", "times its size"),
    ],
    ids=lambda value: value[:20],
)
def test_damaged_workbooks(sheet, says):
    save([["x"]])
    replace_part("xl/worksheets/sheet1.xml", sheet)
    refused("fit", "data.xlsx", says=says, status=1)


def test_other_archives():
    with zipfile.ZipFile("data.zip", "w") as archive:
        archive.writestr("data.csv", TWIN)
    refused("fit", "data.zip", says="unpack it")
    save([["x", "y"], [1, 2]])
    Path("cut.xlsx").write_bytes(Path("data.xlsx").read_bytes()[:-40])
    refused("fit", "cut.xlsx", says="damaged")
