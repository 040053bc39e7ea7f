"""Control and bidirectional characters in users' text reach a terminal only as visible text."""

import csv
import io
import json
import os
import unicodedata
from pathlib import Path

import pytest
from helpers import output, run
from terminal import on_terminal

# ESC, CSI and a right-to-left override, and then one of each other sort.
RAW = "\x1b[31m\x9b\u202e\x07\x7f\u061c\u200f\u2066\u2028"
SHOWN = r"\u001b[31m\u009b\u202e\u0007\u007f\u061c\u200f\u2066\u2028"
X, G, Y, LEVEL = (f"{letter}{RAW}{letter}" for letter in "xgyb")
DATA, MODEL = f"d{RAW}.csv", f"m{RAW}.bf"


def controls_in(text):
    kinds = "Cc", "Cf", "Zl", "Zp", "Cs"
    return {letter for letter in text if unicodedata.category(letter) in kinds} - {"\n"}


def write_rows(path, rows):
    with open(path, "w", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows([(X, G, Y), *rows])


@pytest.fixture(autouse=True)
def _files(_in_temporary_folder):
    write_rows(DATA, [(i, [LEVEL, "a"][i % 2], 2 * i + i % 3) for i in range(12)])
    write_rows("unseen.csv", [(1, f"c{RAW}c", 2), (2, "a", 3)])
    write_rows("faulty.csv", [*[(i, "a", i) for i in range(9)], (f"1{RAW}1", "a", 2)])
    output("fit", DATA, "--target", Y, "--model", "linear", "-o", MODEL)


@pytest.mark.parametrize(
    "words",
    [
        ("fit", DATA, "--target", Y, "--hyper", "map"),
        ("fit", DATA, "--target", Y, "--inputs", X, "--model", "linear"),  # with a text plot
        ("fit", DATA, "--target", Y, "--model", "linear", "--json"),
        ("fit", DATA, "--target", "absent"),
        ("fit", f"absent{RAW}.csv"),
        ("fit", DATA, f"--{RAW}"),
        (f"f{RAW}",),
        ("show", MODEL),
        ("update", MODEL, DATA),
        ("compare", MODEL, MODEL),
        ("score", MODEL, "faulty.csv"),
        ("predict", MODEL, "unseen.csv"),
        ("predict", MODEL, DATA, "--gradient", "-o", "/dev/stderr"),
        ("sample", MODEL, "--weights"),
        ("plot", "effects", MODEL, "--along", "absent"),
        ("plot", "compare", MODEL),
        ("inspect", DATA, "--rows", "2"),
        ("inspect", DATA, "--rows", "2", "--json"),
        ("inspect", "faulty.csv"),
    ],
    ids=lambda words: " ".join(words).replace(RAW, ""),
)
def test_they_are_shown_as_text(words):
    shown = on_terminal(*words, with_errors=True, NO_COLOR="1")
    assert not controls_in(shown)
    assert SHOWN.lower() in shown.lower()


def test_the_text_plot_shows_them_in_its_labels():
    shown = on_terminal("fit", DATA, "--target", Y, "--inputs", X, columns=120, NO_COLOR="1")
    lines = shown.splitlines()
    assert f"y{SHOWN}y" in lines
    assert any(line.lstrip().startswith(f"x{SHOWN}x") for line in lines[-2:])


@pytest.mark.parametrize("words", [("report",), ("plot", "effects")])
def test_a_page_has_none_that_reorder_its_numbers(words):
    assert controls_in(output(*words, MODEL, "--data", DATA)) == {"\u061c", "\u200f"}
    assert not controls_in(on_terminal(*words, MODEL, "--data", DATA))


def test_data_output_keeps_the_names():
    rows = list(csv.reader(io.StringIO(output("predict", MODEL, DATA))))
    assert rows[0][:3] == [X, G, Y]
    assert rows[1][1] == LEVEL
    for text in output("show", MODEL, "--json"), on_terminal("show", MODEL, "--json"):
        assert not controls_in(text)
        assert json.loads(text)["inputs"] == [X, G]
    assert json.loads(output("inspect", DATA, "--json"))["columns"][1]["levels"] == [LEVEL, "a"]


def test_a_level_keeps_the_table_of_coefficients_in_line():
    write_rows("lines.csv", [(i, ["b\n\r\tc", "a"][i % 2], 2 * i + i % 3) for i in range(12)])
    text = output("fit", "lines.csv", "--target", Y, "--model", "linear")
    table = text[text.index("Coefficient") : text.index("The reference")].splitlines()
    assert len(table) == 4
    assert len({len(line) for line in table}) == 1
    assert r"=b\n\r\tc" in table[3]


def test_a_path_that_is_not_utf8():
    assert r"cannot open a\x9b.csv" in run("fit", os.fsdecode(b"a\x9b.csv")).stderr


def test_other_scripts_are_left_alone():
    name = "é\u05d0\u0645\u200c\u6f22\U0001f600"
    Path("plain.csv").write_text(f"{name},y\n" + "".join(f"{i},{i % 3}\n" for i in range(9)))
    output("fit", "plain.csv", "--model", "linear", "-o", "m.bf")
    assert name in on_terminal("show", "m.bf")
    assert name in on_terminal("predict", "m.bf", "plain.csv")
