"""A model saved by a release opens, whole, in every later one. tests/models has the samples."""

import csv
import json
import re
import zlib
from collections import defaultdict
from pathlib import Path

import numpy as np
import pytest
from helpers import ROOT, column, refused, report, table
from safetensors.numpy import load

import bellfit

SAMPLES = ROOT / "tests" / "models"
MODELS = sorted(SAMPLES.glob("v*/*.bf"))
HEADER = (ROOT / "src" / "archive" / "archive.h").read_text()
NEWEST = SAMPLES / ("v" + re.search(r"BF_FORMAT_VERSION = (\d+)", HEADER)[1])
CHECKSUM = slice(56, 64)

each_model = pytest.mark.parametrize("model", MODELS, ids=lambda m: f"{m.parent.name}/{m.stem}")


def header_of(content):
    """Gives a file's header, its fields, and the bytes of its arrays."""
    end = 8 + int.from_bytes(content[:8], "little")
    header = json.loads(content[8:end])
    return header, json.loads(header["__metadata__"]["model"]), content[end:]


def contents_of(path):
    content = Path(path).read_bytes()
    return {**header_of(content)[1], **load(content)}


def write_changed(model, **changes):
    """Writes m.bf with a right checksum, and other fields. None removes one."""
    header, fields, arrays = header_of(model.read_bytes())
    assert changes.keys() <= fields.keys()
    fields = {key: value for key, value in {**fields, **changes}.items() if value is not None}
    header["__metadata__"]["model"] = json.dumps(fields)
    text = json.dumps(header, separators=(",", ":")).encode()
    content = bytearray(len(text).to_bytes(8, "little") + text + arrays)
    content[CHECKSUM] = b"%08x" % zlib.crc32(content[: CHECKSUM.start] + content[CHECKSUM.stop :])
    Path("m.bf").write_bytes(content)


def rows_for(model, name):
    """Version 1 has one file for its rows and its points."""
    return SAMPLES / "rows.csv" if model.parent.name == "v1" else model.parent / name


def assert_predicts_as_it_did(path, model):
    names, *rows = (line.split(",") for line in model.with_suffix(".csv").read_text().splitlines())
    found = table("predict", path, rows_for(model, "points.csv"))
    assert list(found) == names
    for j in range(names.index("mean"), len(names)):
        expected = column([row[j] for row in rows])
        assert np.array_equal(np.isnan(found[names[j]]), np.isnan(expected))
        for own, saved in zip(np.nan_to_num(found[names[j]]), np.nan_to_num(expected), strict=True):
            # Point by point, since one lies far beyond the rows.
            assert own == pytest.approx(saved, rel=1e-10, abs=1e-10), names[j]


@each_model
def test_it_opens_and_predicts_as_it_did(model):
    assert_predicts_as_it_did(model, model)


@each_model
@pytest.mark.filterwarnings("ignore::bellfit.BellfitWarning")
def test_saving_it_again_loses_nothing(model):
    bellfit.load(model).save("again.bf")
    before, after = contents_of(model), contents_of("again.bf")
    for key, value in before.items():
        # A later version may have more roles.
        kept = after[key][: len(value), : value.shape[1]] if is_by_role(key) else after[key]
        np.testing.assert_equal(kept, value, key)
    if model.parent != NEWEST:
        assert_predicts_as_it_did("again.bf", model)


def is_by_role(key):
    return key.endswith(("gp.rows", "missing_cells"))


@each_model
def test_it_takes_more_rows(model):
    before = report("show", model)
    path = rows_for(model, "rows.csv")
    rows = [row for row in csv.DictReader(path.read_text().splitlines()) if row[before["target"]]]
    added = sum(int(row.get(before["count_column"], 1)) for row in rows)
    assert report("update", model, path)["rows"] == before["rows"] + added


def keys_of_the_writer():
    """The texts that the library hands to an archive, with N for a number, and its options."""
    keys = set()
    for path in (ROOT / "src").rglob("*.c"):
        source = path.read_text()
        if "bf_archive *" not in source or path.parent.name == "archive":
            continue
        calls = (
            r"(?:bf_archive_(?!check|record|rebuild)\w+|\w*transfer_\w+)\(archive,|snprintf\(key"
        )
        for arguments in re.findall(rf"(?:{calls})([^;]*);", source):
            keys |= set(re.findall(r'"([a-z%][\w.%]+)"', arguments))
    keys = {key.replace("%zu", "N").removeprefix("%s") for key in keys} - {"option.%s"}
    options = (ROOT / "src" / "base" / "option_table.c").read_text()
    rows = re.findall(r'\{"(\w+)", BF_TYPE_\w+,\s+"[^"]*",\s+"[^"]*",\s+"([^"]*)"', options)
    return keys | {f"option.{name}" for name, calls in rows if "fit" in calls.split()}


def keys_of_the_samples():
    keys = {key for model in NEWEST.glob("*.bf") for key in contents_of(model)}
    return {re.sub(r"\b\d+\b", "N", key) for key in keys}


def test_every_key_that_can_be_written_is_in_a_sample():
    written, found = keys_of_the_writer(), keys_of_the_samples()
    # The option `by` is held as `by.column`.
    assert written - found == {"option.by"}
    # Only the columns' keys are put together, so the search of the sources misses no other.
    plain = {re.sub(r"^member\.N\.|^node\.N\.(?=monotone)", "", key) for key in found}
    roles = "target offset noise_column count_column exposure trials censored"
    assert plain - written == set(roles.split())
    assert {"member.N.node.N.dual", "node.N.monotone.dual"} <= found


def test_every_number_flag_and_list_differs_between_samples():
    """Most fields are written even at their defaults, where a sample would show nothing of them."""
    values = defaultdict(set)
    for model in NEWEST.glob("*.bf"):
        for key, value in header_of(model.read_bytes())[1].items():
            if not isinstance(value, str) or value in ("nan", "inf", "-inf"):
                values[re.sub(r"^member\.\d+\.|\b\d+\b", "", key)].add(str(value))
    fixed = {key for key, found in values.items() if len(found) == 1}
    # The tool always writes the first three so. A fit that needs jitter is too ill-conditioned to
    # predict the same on every CPU.
    assert fixed == {"roles", "vecchia.has_cells", "review.has_lines", "jitter"}


def test_every_key_is_in_the_manual():
    page = (ROOT / "docs" / "model-file.md").read_text()
    described = {re.sub(r"\bK\b", "N", key) for key in re.findall(r"`([\w.]+)`", page)}
    assert {key for key in keys_of_the_writer() - described if key[:7] != "option."} == set()


@pytest.mark.parametrize("option", ["family", "link", "solver"])
def test_every_family_link_and_solver_is_in_a_sample(option):
    options = (ROOT / "src" / "base" / "option_table.c").read_text()
    choices = re.search(rf'\{{"{option}", BF_TYPE_CHOICE, "([^"]*)"', options)[1].split("|")
    found = {header_of(model.read_bytes())[1].get(option) for model in NEWEST.glob("*.bf")}
    assert set(choices) - found <= {"auto"}


@pytest.mark.parametrize(
    ("name", "key", "value", "says"),
    [
        ("linear_levels_apart", "posterior.levels_apart", None, "posterior.own"),
        ("linear_unfinished", "unfinished.count", None, "unfinished"),
        ("linear_unfinished", "unfinished.count", 99, "unfinished.count"),
        ("linear_zone", "zone.changes", None, "zone"),
        ("linear_zone", "zone.changes", 1, "zone.changes"),
        ("linear_zone", "time", 5, "time"),
        ("gp_monotone", "option.decreasing", None, "monotone."),
        ("auto_layers", "gp.is_calibrated", None, "calibration."),
    ],
)
def test_a_field_that_disagrees_with_the_arrays_is_damage(name, key, value, says):
    model = SAMPLES / "v2" / f"{name}.bf"
    write_changed(model)
    assert report("show", "m.bf") == report("show", model)
    write_changed(model, **{key: value})
    refused("show", "m.bf", says=["damaged", f"'{says}"], status=1)
