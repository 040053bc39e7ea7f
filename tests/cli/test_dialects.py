"""An ordinary file gives the same model as its clean twin; a doubtful one says what to do."""

import gzip
import random as plain_random
from pathlib import Path

import numpy as np
import pytest
from helpers import fit_linear, output, refused, report, run, table

ROWS = [(1.5, 1200.25), (-2.25, 34000.5), (3.0, -5.75), (4.125, 1234567.0), (5.5, 0.5)]


def lines(delimiter=",", style=str, names=("x", "y")):
    return [delimiter.join(names), *(delimiter.join(map(style, row)) for row in ROWS)]


def joined(rows, end="\n"):
    return end.join(rows) + end


def comma(value):
    return str(value).replace(".", ",")


def grouped(mark, decimal="."):
    return lambda value: f"{value:,}".translate({44: mark, 46: decimal})


def quoted(style):
    return lambda value: f'"{style(value)}"'


CLEAN = joined(lines())
HEADER, *BODY = lines()

TWINS = {
    "semicolons": joined(lines(";")),
    "decimal commas": joined(lines(";", comma)),
    "quoted decimal commas": joined(lines(",", quoted(comma))),
    "tabs": joined(lines("\t")),
    "tabs and decimal commas": joined(lines("\t", comma)),
    "pipes": joined(lines(" | ")),
    "markdown": joined([f"| {HEADER.replace(',', ' | ')} |", "|---|--:|"])
    + joined([f"| {row} |" for row in lines(" | ")[1:]]),
    "aligned": joined(["  " + row + " " for row in lines("   ", "{:>12}".format)]),
    "spaces and decimal commas": joined(lines(" ", comma)),
    "declared": "sep=;\n" + joined(lines(";", comma)),
    "titles": "Run 7\nOperator: model A, bench 2, 2020-01-01\n\n" + CLEAN,
    "many titles": "".join(f"note {i} on the run\n" for i in range(30)) + CLEAN,
    "padded titles": "Run 7,\n,\n" + CLEAN,
    "settings above": "Date,2020-01-01\nRun,5\n" + CLEAN,
    "comments": '# a "remark, with, commas\n#\n'
    + joined([HEADER, *BODY[:2], "# pause", *BODY[2:]]),
    "commented header": "# made today\n# " + joined(lines(" ")),
    "percent comments": "% " + joined(lines(" ")),
    "units": joined([HEADER, "m/s,kg", *BODY]),
    "bracketed units": joined(["Title", HEADER, "[furlong],(-)", *BODY]),
    "blank rows": joined([HEADER, "", BODY[0], ",", " ", *BODY[1:], ",", ""]),
    "trailing separators": joined([row + ",," for row in lines()]),
    "trailing separators on rows": joined([HEADER, *(row + "," for row in BODY)]),
    "trailing separator on the header": joined([HEADER + ",", *BODY]),
    "some trailing separators": joined([HEADER, BODY[0] + ",", *BODY[1:]]),
    "blank first column": joined(["," + row for row in lines()]),
    "thousands": joined(lines(",", quoted(grouped(",")))),
    "thousands with points": joined(lines(";", grouped(".", ","))),
    "thousands with spaces": joined(lines(";", grouped("\u202f", ","))),
    "thousands with apostrophes": joined(lines(";", grouped("'"))),
    "percent": joined(lines(",", "{}%".format)),
    "dollars": joined(lines(",", lambda v: f'"{"-" * (v < 0)}${abs(v):,}"')),
    "euros": joined(lines(";", lambda v: grouped(".", ",")(v) + "\u00a0€")),
    "accounts": joined(lines(",", lambda v: f"({-v})" if v < 0 else str(v))),
    "unicode minus": CLEAN.replace("-", "\u2212"),
    "fortran": joined(lines(" ", lambda v: f"{v:.9E}".replace("E", "D"))),
    "unit in every cell": joined(lines(",", "{} kg".format)),
    "joined files": joined([HEADER, *BODY[:2], HEADER, *BODY[2:]]),
    "footer": CLEAN + "\nSource: our own bench\n",
    "totals": CLEAN + "Total,1269762.5\n",
}


def model(*words, **options):
    summary = fit_linear(*words, **options)
    del summary["warnings"]
    return summary


def save(content):
    Path("data.csv").write_bytes(content if isinstance(content, bytes) else content.encode())


@pytest.mark.parametrize("name", TWINS)
def test_twins(name):
    expected = model(data="-", stdin=CLEAN)
    for end in "\n", "\r\n", "\r":
        save(TWINS[name].replace("\n", end))
        assert model() == expected
    assert model(data="-", stdin=TWINS[name]) == expected


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]
)
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_encodings(encoding, pack):
    text = joined(lines("\t", names=("Größe °C", "€")))
    save(pack(text.encode(encoding)))
    assert model() == model(data="-", stdin=text)
    assert model("--target", " GRÖßE °c")["target"] == "Größe °C"


def test_other_encodings_can_be_named():
    save(joined(lines(names=("масса", "y"))).encode("cp1251"))
    assert model("--encoding", "cp1251")["inputs"] == ["масса"]
    refused("fit", "data.csv", "--encoding", "utf-8", says=["line 1", "not valid UTF-8"], status=1)
    refused("fit", "data.csv", "--encoding", "runes", says="unknown", status=2)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
def test_a_long_file_with_late_accents_quotes_and_totals(random, encoding):
    """Crosses many buffers, and is read twice for the centres."""
    count = 150_000
    x, y = random.normal(size=(2, count)).round(6)
    levels = np.where(np.arange(count) < count // 2, "plain", random.choice(["é€", 'a\n"b'], count))
    rows = [
        f'{a};"{g.replace(chr(34), 2 * chr(34))}";{b}' for a, g, b in zip(x, levels, y, strict=True)
    ]
    text = joined(["Title", "x;g;y", *rows, "Total;;1"])
    whole = text.encode(encoding)
    save(gzip.compress(whole[:999], 1) + gzip.compress(whole[999:], 1))
    result = run(
        "fit", "data.csv", "--model", "linear", "--basis", "rbf(x, centers=3) + g", "-o", "m.bf"
    )
    last = text.count("\n")
    assert f"line {last} was skipped as a row of totals" in result.stderr
    assert report("show", "m.bf")["rows"] == count
    passed = table("predict", "m.bf", "data.csv")
    assert (passed["x"].tolist(), passed["g"]) == (x.tolist(), levels.tolist())
    save(text.replace("Total;;1", "1;plain;oops").encode(encoding))
    refused("fit", "data.csv", "--model", "linear", says=f"line {last}, column 'y'")


def test_random_dialects_give_back_their_cells():
    chance = plain_random.Random(4)
    words = ["red", "dark blue", 'a "b"', "x,y", "p;q", "two\nlines", "é", "a|b"]
    for _ in range(150):
        delimiter, decimal = chance.choice(",;\t| "), chance.choice(".,")
        kinds = [*chance.choices("nnt", k=chance.randint(1, 5)), "n"]
        rows = [
            [
                f"{chance.gauss(0, 50):.2f}".replace(".", decimal)
                if kind == "n"
                else chance.choice(words)
                for kind in kinds
            ]
            for _ in range(chance.randint(2, 12))
        ]
        names = [f"v{j}" for j in range(len(kinds))]

        def written(cell, marks=delimiter + '"\n'):
            return '"' + cell.replace('"', '""') + '"' if set(cell) & set(marks) else cell

        text = joined([delimiter.join(map(written, row)) for row in [names, *rows]])
        found = report("inspect", "-", "--rows", 99, stdin=text)
        assert found["cells"] == rows, text
        assert [c["name"] for c in found["columns"]] == names
        assert [c["type"][0] for c in found["columns"]] == [k.replace("t", "c") for k in kinds]


@pytest.mark.parametrize(
    ("text", "names", "rows"),
    [
        ("a,1,2\nb,3,4\n", ["c1", "c2", "c3"], 2),
        ("NA,1\n2,3\n", ["c1", "c2"], 2),
        ("Title\n1,2.5\n3,4.5\n", ["c1", "c2"], 2),
        ("y\n1,5\n2,25\n", ["y"], 2),
        ("start time\n2020-01-01 10:00\n2020-01-01 11:00\n", ["start time"], 2),
        ("t,y\n2020-01-01T10:00:00,1\n2020-01-01T11:00:00,2\n", ["t", "y"], 2),
        ("t\n2020-01-01 10:00:00,125\n2020-01-01 11:00:00,250\n", ["t"], 2),
        ("city\nNew York\nRio de Janeiro\nSan Jose\n", ["city"], 3),
        (",x,y\n0,1,2\n1,3,4\n", ["unnamed_1", "x", "y"], 2),
        ('"x" "y"\n"1" 1.5 2\n"2" 3.5 4\n', ["unnamed_1", "x", "y"], 2),
        ("nm,400,410\n1,0.5,0.25\n2,0.5,0.75\n", ["nm", "400", "410"], 2),
        ("land,2019,2020\nA,1.5,2.5\nB,3,4\n", ["land", "2019", "2020"], 2),
        ("#,x\n1,2\n2,3\n", ["#", "x"], 2),
        ("tag,y\n#1,2\n#2,3\n#3,4\n", ["tag", "y"], 3),
        ("x,y\n#N/A,2\n2,3\n", ["x", "y"], 2),
        ("g,y\nGood,1\nAverage,2\n", ["g", "y"], 2),
        ("g,y\nTotal,1\nFree,1\nTotal,2\n", ["g", "y"], 3),
        ("x,y,note\n1,2,\n3,4,\n", ["x", "y", "note"], 2),
    ],
)
def test_layouts(text, names, rows):
    found = report("inspect", "-", stdin=text)
    assert ([column["name"] for column in found["columns"]], found["rows"]) == (names, rows)


@pytest.mark.parametrize(
    ("text", "says", "flags"),
    [
        ("x\ty\n1\t1,234\n2\t2,345\n", ["column 'y'", "--decimal"], ["--decimal", "comma"]),
        ("x;y\n1;1.234\n2;2.345\n", ["column 'y'", "--decimal"], ["--decimal", "point"]),
        ("x;y\n1;1,5\n2;2,5\n3;0.5\n", ["line 4", "--decimal"], ["--missing", "0.5"]),
        ("x,y\n1,2,3\n4,5,6\n", ["line 1 has 2", "--names"], ["--names", "a,b,y"]),
        ("x,y\n1,2\nn.d.,3\n4,5\n", ["line 3", "--missing"], ["--missing", "n.d."]),
        ("x,y\n1,2\nM,3\nM,4\nM,5\n2,6\n", ["line 3", "--missing"], ["--missing", "M"]),
        ("x,y\n1,2\n2,3\n3+,4\n", ["line 4", "--type"], ["--type", "x=category"]),
        ("x,y\nabc,def\n1,2\n3,4\n", ["line 2", "--units"], ["--units", "yes"]),
        ("x,y\n5 kg,2\n300 g,3\n", ["line 3", "same unit"], ["--type", "1=category"]),
        ("x,y\n5%,2\n6%,3\n0.07,1\n", ["line 4", "same unit"], ["--missing", "0.07"]),
        ('g,y\n"6 inch,2\nbolt,3\n', ["line 2", "--quote"], ["--quote", "none"]),
        ("g,y,z\nParis, TX,2,\nb,3,1\nc,4,\nb,2,2\n", ["line 2", "quotes"], None),
        ("x,y\n1,2\n3,4\n5", "line 4 has 1 cell", None),
    ],
)
def test_doubt_is_refused_with_the_way_forward(text, says, flags):
    refused("fit", "-", "--model", "linear", stdin=text, says=says, status=1)
    if flags:
        assert fit_linear(*flags, data="-", stdin=text)["rows"] >= 2


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ('x,y\n1,"1,234"\n2,"2,345"\n', "thousands separator"),
        ("x;y\n1;1,234\n2;2,345\n", "decimal mark"),
        (CLEAN + "#6,7\n", "line 7 was skipped as a comment"),
        (TWINS["footer"], "line 8 was skipped as a note"),
        (TWINS["joined files"], "line 4 was skipped as a repeat"),
        ("x,y\n1,2\n2,4\n3,5\n4,9\n5,9\n15,29\n", "total"),
        ("x,y\n" + "".join(f"{i},{i % 7 or -99.99}\n" for i in range(30)), "--missing -99.99"),
    ],
)
def test_guesses_come_with_a_warning(text, says):
    assert any(says in warning for warning in fit_linear(data="-", stdin=text)["warnings"])


def test_flags_override_what_is_detected():
    expected = model(data="-", stdin=CLEAN)
    odd = "1,2\n3,4\n% remark\n" + joined(lines("~", "'{}'".format, names=("1", "2")))
    flags = [
        "--skip",
        "2",
        "--delimiter",
        "~",
        "--quote",
        "'",
        "--comment",
        "%",
        "--header",
        "yes",
        "--names",
        "x,y",
    ]
    assert model(*flags, data="-", stdin=odd) == expected
    assert model("--names", "x,y", data="-", stdin=joined(BODY)) == expected
    assert report("inspect", "-", "--header", "no", stdin=CLEAN)["rows"] == 6
    assert model("--target", "y", data="-", stdin="Operator,Bob\n" + CLEAN) == expected
    for flag in "delimiter", "decimal", "skip", "header", "date-order", "type", "quote":
        refused("fit", "-", f"--{flag}", "what", stdin=CLEAN, says=f"--{flag} takes", status=2)
    refused("fit", "-", "--type", "z=date", stdin=CLEAN, says="no column")
    refused("fit", "-", "--names", "a,b,c", stdin=CLEAN, says="3 names")


def test_quoted_names_that_a_model_expects_do_not_hide_the_delimiter():
    text = joined(lines(names=('"x"', '"y"')))
    fit_linear(data="-", stdin=text)
    assert report("score", "m.bf", "-", stdin=text)["rows"] == len(ROWS)


def test_columns_by_position_and_in_any_case():
    text = "T,t,Mass\n1,5,2\n2,3,4.5\n4,4,8\n"
    assert model("--target", "1", "--inputs", "mass", data="-", stdin=text)["target"] == "T"
    assert model("--inputs", "t", "--target", "MASS", data="-", stdin=text)["inputs"] == ["t"]
    assert len(table("predict", "m.bf", "-", stdin=" T \n1\n")["mean"]) == 1


def test_missing_codes_are_counted_by_column_and_remembered():
    text = "x,unused,y\n1,?,2\n-99.0,a,3\n2,,#N/A\n3,,-99\n4,b,5\n5,c,7\n"
    summary = fit_linear("--inputs", "x", "--missing", "-99", data="-", stdin=text)
    assert (summary["rows"], summary["missing"]) == (3, {"x": 1, "y": 2})
    assert np.isnan(table("predict", "m.bf", "-", stdin="x\n-99\n1\n")["mean"]).tolist() == [1, 0]
    assert np.isfinite(table("predict", "m.bf", "--at", "x=-99")["mean"]).all()


def test_the_summary_says_how_the_file_was_read():
    text = output("fit", "-", "--model", "linear", stdin="Run 7\nx;y\ns;m\n1,5;2\n2,5;3\n3;5\n")
    for phrase in "semicolons", "1 title line", "units on line 3", "decimal commas":
        assert phrase in text.splitlines()[0]


def test_results_are_plain_csv_whatever_came_in():
    fit_linear(data="-", stdin=CLEAN)
    text = output("predict", "m.bf", "-", stdin="x;other;id\n1.200,5 €;0,25;007\n;;\n")
    assert [row.split(",")[:3] for row in text.splitlines()[1:]] == [
        ["1200.5", "0.25", "007"],
        ["", "", ""],
    ]


def test_inspect_reports_faults_without_stopping():
    result = run("inspect", "-", stdin="x,g,y\n1,a,2\nbad,b,\n3,a,4\n")
    assert result.returncode == 0
    assert "line 3, column 'x'" in result.stderr
    assert "2 levels: a, b" in result.stdout
    x, _, y = report("inspect", "-", stdin="x,g,y\n1,a,2\nbad,b,\n3,a,4\n")["columns"]
    assert (x["faulty"], x["min"], x["max"], y["missing"]) == (1, 1, 3, 1)


PACKED = gzip.compress(CLEAN.encode(), mtime=0)  # a time in it would change the tests' names


@pytest.mark.parametrize(
    ("content", "says"),
    [
        (PACKED[:-9], "cut short"),
        (PACKED[:-8] + bytes(8), "damaged"),
        (gzip.compress(PACKED, mtime=0), "twice"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", "Excel"),
        (b"PAR1\x15\x04", "Parquet"),
        (b"\xfd7zXZ\0", "xzcat"),
        (b'[{"x": 1}]', "JSON"),
        (b"<!DOCTYPE html>\n", "web page"),
        (b"PK\x03\x04 and no more", "damaged"),
        ("é,y\n1,2\n".encode() + b"\xe9,3\n", ["line 3", "not valid UTF-8"]),
    ],
)
def test_other_kinds_of_file_are_named(content, says):
    save(content)
    refused("fit", "data.csv", says=says, status=1)


def test_limits():
    save(b"x,y\n" + b"1" * (33 << 20))
    refused("fit", "data.csv", says="line 2 is longer than 32 MB")
    save(",".join(f"v{j}" for j in range(100_001)) + "\n" + ",".join("1" * 100_001))
    refused("fit", "data.csv", says="more than 100000 columns")
    save(gzip.compress(b"x,y\n1,2\n") + gzip.compress((b" " * 4095 + b"\n") * 256) * 300)
    refused("fit", "data.csv", says="250 times its size")
    save("g,y\n" + "".join(f"g{i},{i}\n" for i in range(100_002)))
    refused("fit", "data.csv", "--inputs", "g", says=["column 'g'", "100000"])
    refused("fit", "data.csv", "--inputs", "g", "--model", "linear", says=["column 'g'", "4096"])


MANY = "".join(f"{i};{i % 9}\n" for i in range(20_000))


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ('x,y\n1,1.234\n2,2.345\n3,"3,5"\n4,4.567\n', "line 4"),
        ("x\ty\n1\t7.125\n2\t7.375\n3\t7,25\n", "--decimal"),
        ("x;y\n" + MANY + "1;1.234\n" + MANY, ["line 20002", "--decimal"]),
        ("g,y\nA,#DIV/0!\nB,2\nC,3\n", "line 2"),
        (",x,y\nA,n.d.,n.d.\nB,1,2\nC,3,5\n", "line 2"),
        ("x,y,note\n1,2\n2,4,ok\n3,6\n4,8\n", "--short-rows"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_one_odd_cell_does_not_change_how_the_rest_is_read(text, says):
    refused("fit", "-", "--model", "linear", stdin=text, says=says, status=1)


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ('x,y,n\n1,2,"\n2,4,"\n3,6,\n4,7,\n5,9,\n', "--quote none"),
        ("1,n.d.\n2,4.1\n3,6.2\n4,7.9\n", "--header no"),
        ("0,1\n" + "".join(f"{100 + i},{101 + i % 3}\n" for i in range(9)), "--header no"),
        ("x,y\nND,1\nND,2\nBDL,3\n1.1,4\nND,2\n1.1,5\n", "read as a category"),
        ("g,y\na,1\nTotal,1\nb,3\na,2\nb,2\nTotal,9\n", "lines 3 and 7 were each kept"),
        ("t,y\n22:00,1\n23:00,2\n00:00,4\n", "midnight"),
        ("t,y\n202011,1\n202012,2\n202101,4\n", "years and months"),
    ],
)
def test_look_alikes_come_with_a_warning(text, says):
    assert any(says in warning for warning in fit_linear(data="-", stdin=text)["warnings"])


def test_short_rows_and_commented_units():
    text = "x,y,note\n1,2\n2,4,ok\n3,6\n4,9\n"
    assert fit_linear("--short-rows", data="-", stdin=text)["rows"] == 4
    assert table("predict", "m.bf", "-", "--short-rows", stdin=text)["note"] == ["", "ok", "", ""]
    assert model(data="-", stdin="# x,y\n# s,m\n" + joined(BODY)) == model(data="-", stdin=CLEAN)


def test_the_model_remembers_marks_and_units():
    fit_linear(data="-", stdin="x;y\n1.200 kg;2,5\n2.400 kg;4,1\n950 kg;1,9\n")
    assert table("predict", "m.bf", "-", stdin="x\n1.500\n")["x"].tolist() == [1500]
    refused("predict", "m.bf", "-", stdin="x\n500 g\n", says="fitted in kg")
    assert "row of units" in run("predict", "m.bf", "-", stdin="x\n(kg)\n5\n").stderr
