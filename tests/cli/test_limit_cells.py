"""Reading cells such as <0.5, and telling them from levels and names."""

from pathlib import Path

import openpyxl
import pytest
from helpers import fit_linear, joined, output, refused, report, table


def inspected(text, *flags):
    return report("inspect", "-", *flags, stdin=text)


def with_target(cells):
    return joined("x;y", [f"{i};{cell}" for i, cell in enumerate(cells)])


def last_column(cells, *flags):
    found = inspected(with_target(cells), *flags)
    assert (found["rows"], found["header_line"]) == (len(cells), 1)
    return found["columns"][-1]


def facts(column):
    return tuple(column[field] for field in ("type", "limits", "faulty", "min", "max"))


@pytest.mark.parametrize(
    "cells",
    [
        ["<0.5", "2.5", ">100"],
        ["< 0.5", "2.5", ">\u00a0100"],
        ["<=0.5", "2.5", ">=1e2"],
        ["≤0.5", "2.5", "≥ 100"],
        ["<0,5", "2", ">100"],
        ["<0.5%", "2%", ">100%"],
        ["<0.5 mg/L", "2 mg/L", ">100 mg/L"],
        ["<0.5*", "2.5", '">100"'],
    ],
)
def test_spellings(cells):
    assert facts(last_column(cells)) == ("number", 2, 0, 0.5, 100)


def test_inspect_counts_them():
    assert "1 to 3, with 2 limits" in output("inspect", "-", stdin=with_target(["<1", 2, ">3"]))


def test_a_few_numbers_among_limits():
    cells = ["<1", "<2", "<0.5"] * 9 + ["3", "-"]
    assert facts(last_column(cells)) == ("number", 27, 0, 0.5, 3)


@pytest.mark.parametrize(
    "levels",
    [
        ["<5", "5-10", ">10"],
        ["5-10", "<5", "0", ">10"],
        ["<=50K", ">50K"],
        ["<30", ">=30"],
        ["none", "left", "right"],
        ["none"],
        ["true", "false"],
    ],
)
def test_levels_stay_levels(levels):
    column = last_column(levels * 4)
    assert (column["levels"], column["limits"], column["missing"]) == (levels, 0, 0)


def test_limits_alone_are_numbers_on_demand():
    column = last_column(["<0,5", ">2"] * 2, "--type", "y=number")
    assert facts(column) == ("number", 4, 0, 0.5, 2)


@pytest.mark.parametrize(
    ("word", "code"),
    [("ND", "ND"), ("n.d.", "n.d."), ("BDL", "BDL"), ("<LOD", "'<LOD'"), ("< LOQ", "'< LOQ'")],
)
def test_a_limit_without_a_number(word, code):
    cells = ["2.5", "<1", word, "<1", "<1"]
    says = ["line 4", "write <LIMIT", f"--missing {code}"]
    refused("fit", "-", stdin=with_target(cells), says=says)
    column = last_column(cells, "--missing", word)
    assert (column["limits"], column["missing"], column["faulty"]) == (3, 1, 0)


@pytest.mark.parametrize(
    ("cell", "problem"), [("<0,5", "decimal comma"), ("<5%", "same unit"), ("<1K", "in full")]
)
def test_faulty_limits(cell, problem):
    column = last_column(["1.5", "2.5", cell, "3.5"])
    assert column["limits"] == 0
    assert problem in column["problem"]


@pytest.mark.parametrize(
    ("text", "header_line", "rows"),
    [
        ("a,b\n<5%,<5%\n6%,7%\n8%,9%\n7%,6%\n< 5%,< 5%\n", 1, 5),
        ("Trial 3\n\na,b\n<1,<1\n<1,<1\n2,3\n4,5\n6,7\n", 3, 5),
        ("1,<0.5\n2,0.7\n3,0.9\n4,1.2\n", None, 4),
        ("<1,<2\n2,3\n<1,4\n4,5\n", None, 4),
        ("town,<18,>=18\na,1,2\nb,3,4\nc,5,7\n", 1, 3),
        ("<18,18-64,>64\n1,2,3\n4,5,6\n7,8,8\n", 1, 3),
        ("y\n1,5\n2,5\n<0,5\n<0,5\n<0,5\n<0,5\n", 1, 6),
        ("y\n1.5\n2.5\n3.5\n< 0.5\n", 1, 4),
        ("x y\n1 <0.5\n2 0.7\n3 <0.5\n4 0.9\n", 1, 4),
    ],
)
def test_layouts(text, header_line, rows):
    found = inspected(text)
    assert (found["header_line"], found["rows"], found["warnings"]) == (header_line, rows, [])
    assert not any(column["faulty"] for column in found["columns"])


def test_a_total_under_limits():
    found = inspected("site,y\na,<1\nb,20.5\nc,31.2\nd,<1\nTotal,51.7\n")
    assert (found["rows"], found["columns"][1]["limits"]) == (4, 2)


def test_text_cells_of_a_workbook():
    book = openpyxl.Workbook()
    for row in ["y", "share"], ["<0,5", "<5%"], [1.25, 0.07], [2.5, 0.2]:
        book.active.append(row)
    book.active["B3"].number_format = book.active["B4"].number_format = "0%"
    book.save("data.xlsx")
    y, share = report("inspect", "data.xlsx")["columns"]
    assert facts(y) == ("number", 1, 0, 0.5, 2.5)
    assert facts(share) == ("number", 1, 0, 0.05, 0.2)


@pytest.mark.parametrize(
    ("cells", "echoed"),
    [(["< 0.50", "2.5", "≥9"], ["< 0.50", "2.5", "≥9"]), (["<0,5", "2,5"], ["<0.5", "2.5"])],
)
def test_predict_keeps_the_signs(cells, echoed):
    Path("data.csv").write_text("x,y\n1,2.5\n2,4.1\n3,5.9\n4,8.4\n")
    fit_linear()
    assert table("predict", "m.bf", "-", stdin=with_target(cells))["y"] == echoed
