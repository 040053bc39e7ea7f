"""No name of a release goes away. Run this file to print today's names for the next release."""

import inspect
import re

import pytest
from helpers import ROOT, flags_by_command, report, table

import bellfit
import bellfit.dask
import bellfit.plot
import bellfit.sklearn

SAMPLES = ROOT / "tests" / "models"
RELEASES = sorted((ROOT / "tests" / "releases").glob("*.txt"))


def c_names():
    header = "".join(path.read_text() for path in sorted((ROOT / "include").glob("*.h")))
    header = re.sub(r"/\*.*?\*/", "", header, flags=re.DOTALL)
    for declaration in re.findall(r"^BF_API (.*?);", header, re.MULTILINE | re.DOTALL):
        yield "c " + " ".join(declaration.split())
    yield "c constants: " + " ".join(sorted(set(re.findall(r"\bBF_[A-Z_]+\b", header))))


def tool_names():
    for command, flags in flags_by_command().items():
        yield f"flags {command}: {' '.join(flags)}"
    for kind in "linear", "gp_exact", "gp_vecchia", "gp_sparse":
        files = SAMPLES / "v1" / f"{kind}.bf", SAMPLES / "rows.csv"
        yield f"fields show {kind}: {' '.join(report('show', files[0]))}"
        yield f"fields score {kind}: {' '.join(report('score', *files))}"
        yield f"fields predict {kind}: {' '.join(table('predict', *files))}"
    model = SAMPLES / "v1" / "gp_exact.bf"
    for command, *words in (
        ("suggest", "--maximize"),
        ("invert", "--observed", "1", "--solve", "a", "--at", "b=1"),
        ("predict", "--at", "a=1,b=1", "--versus", "a=2"),
    ):
        yield f"fields {command} {words[0]}: {' '.join(table(command, model, *words))}"
    yield f"fields sensitivity: {' '.join(report('sensitivity', model))}"


def python_names():
    for module in bellfit, bellfit.sklearn, bellfit.plot, bellfit.dask:
        for name in module.__all__:
            value = getattr(module, name)
            members = inspect.getmembers(value) if inspect.isclass(value) else [("", value)]
            for member, function in members:
                function = getattr(function, "fget", function)
                is_public = member == "__init__" or not member.startswith("_")
                if is_public and inspect.isfunction(function) and "bellfit" in function.__module__:
                    words = inspect.signature(function).parameters
                    path = f"{module.__name__}.{name}.{member}".rstrip(".")
                    yield f"python {path}: {' '.join(words)}"


def lines():
    return [*c_names(), *tool_names(), *python_names()]


def names(listing):
    """A line with a colon lists names that may gain company. Any other must stay as it is."""
    pairs = (line.partition(":") for line in listing)
    return {(owner, word) for owner, _, words in pairs for word in ["", *words.split()]}


@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.stem)
def test_every_released_name_is_still_there(release):
    assert names(release.read_text().splitlines()) - names(lines()) == set()


if __name__ == "__main__":
    print(*lines(), sep="\n")
