"""A table among preambles, units, totals and notes; and rows that only look like those."""

import gzip
import json
import random as plain_random
from datetime import date, timedelta
from pathlib import Path

import pytest
from helpers import fit_linear, joined, refused, report, run, warned
from helpers import linear_model_of as model


class Report:
    """A random table, as clean text and as an office might publish it."""

    def __init__(self, chance):
        self.chance = chance
        self.delimiter = chance.choice(",;\t")
        self.key = chance.choice(["region", "year", "day"])
        self.names = [self.key, *["dose", "mass", "y"][-chance.randint(1, 3) :]]
        self.places = chance.choice([0, 1, 2])
        self.groups = {}
        count = 0
        for region in ["North", "South", "Far East", "West"][: chance.randint(2, 4)]:
            self.groups[region] = []
            for _ in range(chance.randint(3, 9)):
                count += 1
                keys = {
                    "region": region,
                    "year": 1950 + count,
                    "day": date(2020, 1, 1) + timedelta(count),
                }
                values = [round(chance.uniform(1, 99), self.places) for _ in self.names[1:]]
                self.groups[region].append([keys[self.key], *values])

    def line(self, key, *values):
        cells = [v if isinstance(v, str) else f"{v:.{self.places}f}" for v in values]
        return self.delimiter.join([str(key), *cells])

    def note(self, text):
        is_padded = self.chance.random() < 0.4
        return text + self.delimiter * (len(self.names) - 1) * is_padded

    def total(self, label, rows):
        return self.line(label, *(sum(column) for column in list(zip(*rows, strict=True))[1:]))

    def clean(self):
        rows = [self.line(*row) for rows in self.groups.values() for row in rows]
        return joined(self.line(*self.names), rows)

    def preamble(self):
        count = self.chance.choice([1, 5, 40, 350])
        choices = [
            [self.note("Survey of the four regions")],
            [self.line("Station", "Oslo")],
            [self.line("Latitude", "Longitude"), self.line("59.9", "10.7"), ""],
            [f"Setting {i}: some value" for i in range(count)],
            [*(self.line(f"Gain {i}", str(i / 4)) for i in range(count)), ""],
            ["# written by the logger", ""],
            [self.line("Exported", "2024-05-06"), ""],
        ]
        return [
            line for part in self.chance.sample(choices, self.chance.randint(0, 2)) for line in part
        ]

    def head_rows(self):
        first = {"region": ["", "-"], "year": ["YYYY", "-"], "day": ["UTC", "yyyy-mm-dd"]}[self.key]
        words = self.chance.choice(
            [["kg", "m/s", "%", "-"], ["8s", "10n"], ["(t)", "[ha]"], ["Deg C"]]
        )
        units = self.line(
            self.chance.choice(first), *self.chance.choices(words, k=len(self.names) - 2), words[0]
        )
        return [units] * (self.chance.random() < 0.6)

    def body(self):
        label = self.chance.choice([None, "{} Total", "Total {}", "Subtotal", "Total", "Sum"])
        lines = []
        for region, rows in self.groups.items():
            lines += [self.line(*row) for row in rows]
            lines += [self.total(label.format(region), rows)] if label else []
            lines += self.chance.choice(
                [[], [], [""], [self.note("Note: the gauge was moved here")]]
            )
        if self.chance.random() < 0.5:
            everything = [row for rows in self.groups.values() for row in rows]
            lines.append(
                self.total(self.chance.choice(["Grand Total", "TOTAL", "All"]), everything)
            )
        return lines

    def footer(self):
        notes = [
            "Source: our own survey",
            "y: tonnes a hectare",
            "* provisional figures",
            "(c) The office 2024",
        ]
        chosen = self.chance.sample(notes, self.chance.randint(0, 3))
        return [""] * self.chance.randint(0, 1) + [self.note(note) for note in chosen]

    def published(self):
        return joined(
            self.preamble(), self.line(*self.names), self.head_rows(), self.body(), self.footer()
        )


def test_a_wrapped_table_gives_its_own_model_or_is_refused():
    trials, read = 250, 0
    for seed in range(trials):
        table = Report(plain_random.Random(seed))
        text = table.published()
        result = run("fit", "-", "--model", "linear", "--json", stdin=text)
        assert result.returncode in (0, 1), text
        if result.returncode == 0:
            found = json.loads(result.stdout)
            del found["warnings"]
            assert found == model(table.clean()), f"seed {seed}:\n{text}"
            read += 1
    assert read > 0.9 * trials


NUMBERS = [f"{i},{i * i % 7}.5" for i in range(12)]


@pytest.mark.parametrize(
    ("text", "says", "flags", "rows"),
    [
        (
            joined("x,y", NUMBERS, "", "a,b", NUMBERS[:9]),
            ["line 15", "second table"],
            ["--skip", 14],
            9,
        ),
        (joined("x,y", NUMBERS, "", "a,b", NUMBERS[:9]), ["--skip 0 the first"], ["--skip", 0], 12),
        (joined("Air,Wind", "temp,speed", NUMBERS), ["--skip 1", "--units yes"], ["--skip", 1], 12),
        (
            joined(
                "Title,Prices",
                "Unit,%",
                "Released,2024-01-17",
                "Next,2024-02-14",
                "Notes,",
                NUMBERS,
            ),
            ["--skip 5"],
            ["--skip", 5],
            12,
        ),
        (joined("x,y", NUMBERS[:6], "abc,def", NUMBERS[6:]), ["line 8", "'abc'"], None, 0),
        (joined("x,y", NUMBERS[:6], "max,3", NUMBERS[6:]), ["line 8", "'max'"], None, 0),
        (
            joined("x,y", NUMBERS, "", "Sensor added here", [f"{n},7" for n in NUMBERS]),
            ["line 16"],
            None,
            0,
        ),
        (joined("x,y", NUMBERS, "12,1O"), ["line 14", "'1O'"], None, 0),
        (joined("x,y", NUMBERS, "l2,10"), ["line 14", "'l2'"], None, 0),
        (joined("x y", "1 2", "2 3", "3 1.5 million", "4 5"), ["line 4"], None, 0),
        (joined("x,y", NUMBERS, "Sensor failed here", "ERR,6"), ["line 15", "'ERR'"], None, 0),
        (joined("g,x,y", "a,n/d,n/d", [f"b,{n}" for n in NUMBERS]), ["'n/d'"], None, 0),
        (joined("x,y,g", [f"{n}," for n in NUMBERS], "3,4,,a shifted cell"), ["line 14"], None, 0),
        (
            joined("x,z,y", "s,1,kg", [f"{n},3" for n in NUMBERS]),
            ["--units yes"],
            ["--units", "yes"],
            12,
        ),
        (
            joined("Means", "x,y", NUMBERS, "", "Standard errors", "x,y", NUMBERS[:9]),
            ["line 17", "second table", "--skip 16"],
            ["--skip", 16],
            9,
        ),
    ],
)
def test_doubts_and_typos_are_refused(text, says, flags, rows):
    refused("fit", "-", stdin=text, says=says, status=1)
    if flags:
        assert model(text, *flags)["rows"] == rows


@pytest.mark.parametrize(
    ("text", "names"),
    [
        (joined("x,y", "-,kg", NUMBERS), ["x", "y"]),
        (joined("Survey of birds", "year,count", NUMBERS), ["year", "count"]),
        (joined('"Q1 2020","Q2 2020"', NUMBERS), ["Q1 2020", "Q2 2020"]),
        (joined([f"Gain {i},{i}" for i in range(400)], "x,y", NUMBERS), ["x", "y"]),
        (joined([f"Gain {i}: {i}" for i in range(400)], "x,y", NUMBERS), ["x", "y"]),
        (joined("x,y", NUMBERS, "______", "Stand: 10.01.2024"), ["x", "y"]),
        (joined("x,y", "s,m", NUMBERS[:5], "x,y", "s,m", NUMBERS[5:]), ["x", "y"]),
        (joined("x,y", NUMBERS[:5], "", "Page 2 of 2", "x,y", NUMBERS[5:]), ["x", "y"]),
        (joined("x,y", "(1),(2)", NUMBERS), ["x", "y"]),
        (joined("x,y", ",($000)", NUMBERS), ["x", "y"]),
        (
            joined("x,y", NUMBERS, "", "Footnotes:", '1,"Prices are taken in every province."'),
            ["x", "y"],
        ),
    ],
)
def test_layouts_of_offices_and_instruments(text, names):
    assert model(text) == model(joined(",".join(names), NUMBERS))


def test_a_mistyped_first_row_is_not_advised_away():
    result = run("fit", "-", stdin=joined("x,y", "1O,2O", NUMBERS))
    assert result.returncode == 1
    assert "--units" not in result.stderr


def test_a_row_of_units_is_reported_in_json_too():
    assert warned(fit_linear(data="-", stdin=joined("x,y", "s,kg", NUMBERS)), "line 2", "units")


def test_a_row_that_numbers_the_columns():
    rows = [f"{2000 + i},{100 + i % 5},{50 + i % 4}" for i in range(12)]
    assert model(joined("t,x,y", "1,2,3", rows)) == model(joined("t,x,y", rows))
    assert (
        model(joined("t,x,y", [f"{i},{i % 3 + 1},{i % 4 + 2}" for i in range(1, 9)]))["rows"] == 8
    )
    assert model(joined("x,y", "(5),(3)", NUMBERS))["rows"] == 13
    assert model(joined("g,x,y", "a,(2),(3)", [f"b,{n}" for n in NUMBERS]))["rows"] == 13


@pytest.mark.parametrize("first", ["Oslo,NA", "Oslo,n.d.", "-,mm", "S0,trace"])
def test_a_header_that_looks_like_a_setting(first):
    text = joined("station,rain", first, [f"S{n}" for n in NUMBERS])
    assert [c["name"] for c in report("inspect", "-", stdin=text)["columns"]] == ["station", "rain"]


def test_headings_over_groups_of_columns():
    table = joined(
        "date,site,count,y", [f"2021-01-{i + 1:02},a{i % 2},{n}" for i, n in enumerate(NUMBERS)]
    )
    assert model("Details,,Values,\n" + table) == model(table)


def test_years_name_the_columns_under_a_preamble():
    rows = [f'"Country {i}","{i}.5","{2 * i}.5","{i % 4}",' for i in range(20)]
    text = joined('"Last Updated","2024-06-28",', "", '"Country","1960","1961","1962",', rows)
    found = report("inspect", "-", stdin=text)
    assert (found["rows"], found["columns"][1]["name"]) == (20, "1960")


def test_a_first_row_with_a_code_for_no_value_is_no_header():
    rows = [f"{i} {i % 5}.0 {i % 7 if i % 3 else 'MM'}" for i in range(12)]
    found = report("inspect", "-", stdin=joined("#t wind wave", "#s m/s m", rows))
    assert (found["rows"], found["columns"][2]["name"]) == (12, "wave")


def test_flags_remarks_and_dashes():
    rows = [f"{1900 + i}  {i % 9}.5  {'---' if i < 320 else i % 7}" for i in range(700)]
    marked = [*rows[:-3], rows[-3] + "#", rows[-2] + "*  Provisional", rows[-1] + "  Provisional"]
    summary = fit_linear(data="-", stdin=joined("year rain y", marked))
    assert summary["coefficients"] == model(joined("year rain y", rows[320:]))["coefficients"]
    assert summary["missing"] == {"y": 320}
    assert warned(summary, "line 699 and 1 more", "flag")
    assert warned(summary, "lines 700 and 701", "remark")


def late_column(cell):
    rows = (f"{i % 101},{cell(i) if i >= 200_000 else ''},{i % 13}.25" for i in range(600_000))
    return joined("x,z,y", rows)


@pytest.mark.parametrize(
    "pack",
    [str.encode, lambda text: gzip.compress(text.encode(), 1), lambda text: text.encode("utf-16")],
)
@pytest.mark.parametrize(
    ("cell", "kind"), [(lambda i: i % 7, "number"), (lambda i: "abc"[i % 3], "category")]
)
def test_columns_are_judged_on_the_whole_file(pack, cell, kind):
    Path("data.csv").write_bytes(pack(late_column(cell).replace(".25", ".250000")))
    summary = fit_linear()
    assert (summary["inputs"], summary["input_types"][1], summary["rows"]) == (
        ["x", "z"],
        kind,
        400_000,
    )


def test_a_pipe_says_at_its_end_what_its_start_hid():
    summary = fit_linear(data="-", stdin=late_column(lambda i: i % 7).replace(".25", ".250000"))
    assert summary["inputs"] == ["x"]
    assert warned(summary, "'z' was left out (empty in the first rows)")
    assert warned(summary, "'z' has values in 400000 of the 600000 rows", "--inputs")
