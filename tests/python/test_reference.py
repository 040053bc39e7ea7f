"""Every public name and parameter is described, and the reference says what the docstrings say."""

import inspect
import re
import runpy

import pytest
from helpers import ROOT

import bellfit
from bellfit._native.io import options_for
from bellfit._parameters import MEANINGS

SCRIPT = runpy.run_path(str(ROOT / "scripts" / "python_reference.py"))
TOP = [entry for module in SCRIPT["MODULES"] for entry in SCRIPT["entries_of"](module)]
ENTRIES = {one.value: one for entry in reversed(TOP) for one in (entry, *entry.members())}.values()
BY_NAME = {entry.name: entry for entry in ENTRIES}


def described(entry, heading):
    return {name for names in entry.meanings(heading) for name in names.split(", ")}


def keywords_of(entry):
    """Those that stand behind **options. `plot` refers to `report` for those that they share."""
    call = entry.name.split(".")[-1]
    if "options" not in entry.signature.parameters:
        return set()
    return set(options_for(call)) - set(options_for("report") if call == "plot" else ())


@pytest.mark.parametrize("name", sorted(BY_NAME))
def test_a_docstring_tells_the_purpose_the_parameters_and_the_result(name):
    entry = BY_NAME[name]
    assert entry.paragraphs[0].endswith(".")
    if entry.signature is not None:
        expected = set(entry.signature.parameters) | keywords_of(entry)
        assert described(entry, "Parameters") == expected
    if inspect.isfunction(entry.value):
        gives_nothing = inspect.signature(entry.value).return_annotation in (None, "None")
        assert entry.paragraphs[-1].startswith("Returns ") != gives_nothing
    if inspect.isclass(entry.value) and issubclass(entry.value, dict):
        own = {*inspect.get_annotations(entry.value), *vars(entry.value)}
        own -= {member.name.split(".")[-1] for member in entry.members()}
        assert described(entry, "Attributes") == {one for one in own if not one.startswith("_")}


@pytest.mark.filterwarnings("ignore::bellfit.BellfitWarning")
@pytest.mark.parametrize("name", SCRIPT["LEADING"])
def test_the_attributes_that_a_fit_sets_are_described(name, curve):
    estimator = getattr(bellfit, name)("se" if name.startswith("GP") else None)
    estimator.fit({"x": curve.x[:, 0]}, curve.y > 2)
    added = {one for one in vars(estimator) if not one.startswith("_")} - {*estimator.get_params()}
    assert added == described(BY_NAME[name], "Attributes")


def test_no_meaning_outlives_its_parameter():
    taken = {one for name in SCRIPT["LEADING"] for one in BY_NAME[name].signature.parameters}
    assert set(MEANINGS) == taken


def test_the_reference_is_current():
    text = (ROOT / "docs" / "python-reference.md").read_text()
    assert text == SCRIPT["page"](), "run build/venv/bin/python scripts/python_reference.py"


def test_each_link_within_the_reference_has_one_heading():
    text = SCRIPT["page"]()
    titles = re.findall(r"^#+ (.*)", text, re.MULTILINE)
    anchors = [one.lower().replace(".", "").replace(" ", "-") for one in titles]
    assert {anchors.count(link) for link in re.findall(r"\]\(#(.*?)\)", text)} == {1}
