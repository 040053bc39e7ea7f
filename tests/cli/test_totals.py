"""Rows that sum up others; and rows that only look like those."""

import random as plain_random
from pathlib import Path

import pytest
from helpers import fit_linear, joined, report, warned
from helpers import linear_model_of as model


def rows_of(labels, chance=None):
    chance = chance or plain_random.Random(3)
    return [f"{label},{chance.randint(1, 9)},{chance.randint(1, 9)}" for label in labels]


@pytest.mark.parametrize(
    "labels",
    [
        ["Total Recall", "Mad Max", "All About Eve", "The Sum of All Fears", "Mean Girls"],
        ["Pro", "Pro", "Pro Max", "Mini", "Mini", "Mini Max"],
        ["Bilirubin", "Bilirubin", "Bilirubin Total", "Total Protein", "Platelet Count"] * 12,
        ["Good", "Poor", "Fair", "Average", "All"] * 40,
        ["Total", "Male", "Female"] * 60,
        ["a", "b", "Total", "Total", "Total", "b", "a", "a", "Sum", "b"] * 3,
        ["a", "b", "c", ""] * 40,
        ["Note: a label", "A label that is as long as a sentence", "Source", "kg"] * 3,
    ],
    ids=lambda labels: labels[2],
)
def test_rows_that_look_like_totals_or_notes_are_kept(labels):
    assert report("inspect", "-", stdin=joined("g,x,y", rows_of(labels)))["rows"] == len(labels)


PARTS = [(year, 900 + 7 * year % 90, 950 - 11 * year % 80) for year in range(2010, 2020)]


@pytest.mark.parametrize(
    "total",
    [
        lambda year, a, b: [f"{year},Total,{a + b}", f"{year},M,{a}", f"{year},F,{b}"],
        lambda year, a, b: [f"{year},M,{a}", f"{year},F,{b}", f"{year},All persons,{a + b}"],
        lambda year, a, b: [f"{year},M,{a}", f"{year},F,{b}", f",,{a + b}"],
        lambda year, a, b: [f"{year},M,{a}", f"{year},F,{b}", f"{year} Total,,{a + b}"],
        lambda year, a, b: [f"{year},M,{a}", f"{year},F,{b}", f'{year},Summe,"{a + b + 1:,}"'],
    ],
)
def test_totals_are_known_by_their_sums(total):
    clean = joined("year,sex,y", *([f"{y},M,{a}", f"{y},F,{b}"] for y, a, b in PARTS))
    assert model(joined("year,sex,y", *(total(*parts) for parts in PARTS))) == model(clean)


def test_totals_that_the_numbers_do_not_bear_out_are_left_to_the_user():
    text = joined("g,x,y", rows_of(["Total", "Male", "Female"] * 9))
    assert warned(fit_linear(data="-", stdin=text), "lines 2, 5, 8", "kept", "--totals yes")
    assert model(text, "--totals", "yes")["rows"] == 18
    assert not warned(fit_linear("--totals", "no", data="-", stdin=text), "total")


@pytest.mark.parametrize("label", ["Subtotal", "", "Yhteensä"])
def test_subtotals_are_found_across_batches(label):
    lines, clean = ["g,x,y"], ["g,x,y"]
    for group in range(9):
        rows = [(i % 17, i % 17 + i % 5 + group) for i in range(30_000)]
        clean += [f"g{group},{x},{y}" for x, y in rows]
        lines += [
            *clean[-len(rows) :],
            f"{label},{sum(x for x, _ in rows)},{sum(y for _, y in rows)}",
        ]
    Path("data.csv").write_text(joined(lines))
    found, expected = fit_linear(), model(joined(clean))
    assert found["rows"] == expected["rows"]
    assert [c["mean"] for c in found["coefficients"]] == pytest.approx(
        [c["mean"] for c in expected["coefficients"]]
    )


def sales(count, seed=1):
    chance = plain_random.Random(seed)
    return [(chance.randint(100, 999) / 10, chance.randint(100, 999)) for _ in range(count)]


def lines_of(label, rows):
    return [f"{label},{x:.1f},{y}" for x, y in rows]


def total_of(label, rows):
    return lines_of(label, [(sum(x for x, _ in rows), sum(y for _, y in rows))])


NORTH, SOUTH = sales(7), sales(9, seed=2)
CLEAN = joined("g,x,y", lines_of("North", NORTH), lines_of("South", SOUTH))


@pytest.mark.parametrize(
    ("north", "south", "both"),
    [
        ("Sub-total North", "Sub-total South", "Totaux"),
        ("", "", "Grand Total"),
        ("North", "South", "Norway"),
        ("合計", "合計", "総計"),
    ],
)
def test_totals_under_any_label(north, south, both):
    text = joined(
        "g,x,y",
        lines_of("North", NORTH),
        total_of(north, NORTH),
        lines_of("South", SOUTH),
        total_of(south, SOUTH),
        total_of(both, NORTH + SOUTH),
    )
    assert model(text) == model(CLEAN)
    assert warned(fit_linear(data="-", stdin=text), "lines 9, 19 and 20", "--totals no")
    assert model(text, "--totals", "no")["rows"] > 16


def test_a_label_far_to_the_right():
    rows = [f"a,b,c,d,{line}" for line in CLEAN.splitlines()]
    text = joined(rows, f"a,b,c,d,{total_of('Total', NORTH + SOUTH)[0]}")
    assert report("inspect", "-", stdin=text)["rows"] == 16


@pytest.mark.parametrize(
    "labels",
    [["Mean", "Std Dev", "N"], ["Average", "Standard deviation"], ["Mean", "Minimum", "Maximum"]],
)
def test_a_block_of_statistics_under_the_table(labels):
    assert model(joined(CLEAN, [f"{label},20.5,230" for label in labels])) == model(CLEAN)


def test_the_last_group_is_no_part_of_the_block_under_it():
    rows = joined("g,x,y", lines_of("North", NORTH), "", lines_of("South", SOUTH[:2]))
    block = joined(total_of("Total", NORTH + SOUTH[:2]), "Average,55.5,500")
    assert model(rows + block) == model(rows)


def test_a_total_beside_rates():
    rows = joined(
        "g,people,rate,y", "A,1200,4.5,51", "B,5400,5.1,48", "C,2200,3.9,60", "D,900,6,44"
    )
    assert model(rows + "Total US,9700,4.7,52\n") == model(rows)


def test_means_that_name_their_groups():
    text = joined("g,x,y", lines_of("North", NORTH), "North Average,1,1", lines_of("South", SOUTH))
    assert model(text) == model(CLEAN)


def test_a_sum_that_could_be_chance_is_left_to_the_user():
    text = joined("x,y", "1,41", "2,37", "3,45", "4,38", "5,161", "6,44", "7,40")
    assert warned(fit_linear(data="-", stdin=text), "line 6 was kept", "--totals yes")
    assert (model(text)["rows"], model(text, "--totals", "yes")["rows"]) == (7, 6)


@pytest.mark.parametrize(
    "rows",
    [
        [f"{2**i},{3 * 2**i}" for i in range(20)],
        ["10,0.101", "20,0.203", "30,0.298", "40,0.402", "100,1.004", "200,1.98"],
        ["1,1021", "1,1013", "1,1030", "1,1008", "1,1019", "5,5092", "5,5110"],
        ["7,19.99", "2,39.98", "9,19.99", "4,19.99", "5,99.95", "1,19.99"],
    ],
)
def test_designed_series_and_multiples_are_no_totals(rows):
    summary = fit_linear(data="-", stdin=joined("x,y", rows))
    assert summary["rows"] == len(rows)
    assert not warned(summary, "--totals")


def test_chance_makes_no_totals_among_heavy_tails():
    chance = plain_random.Random(5)
    rows = [
        f"{chance.paretovariate(1):.2f},{chance.paretovariate(1):.2f}" + "\n" * (i % 5 == 4)
        for i in range(100_000)
    ]
    summary = fit_linear(data="-", stdin=joined("x,y", rows))
    assert summary["rows"] == len(rows)
    assert not warned(summary, "--totals")


def test_one_title_among_many_does_not_agree_by_chance():
    titles = [label for i in range(300) for label in ("a", "b", "c", f"Total Recall {i}")]
    assert report("inspect", "-", stdin=joined("g,x,y", rows_of(titles)))["rows"] == len(titles)
