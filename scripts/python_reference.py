"""Usage: python_reference.py [FILE]

Writes the Python reference, by default docs/python-reference.md, from the docstrings of the package
in this checkout. It needs the library that `make build` makes.

A docstring is paragraphs. One that is headed "Parameters" or "Attributes" has entries of the form
"name, other_name : meaning", and one that begins with "Returns" says what comes back.
"""

import importlib
import inspect
import os
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]
MODULES = "bellfit", "bellfit.plot", "bellfit.dask", "bellfit.sklearn"

# These come first, so that what classes share is told under the one that is used most.
LEADING = "GPRegressor", "BayesianLinearRegressor", "GPClassifier", "BayesianLinearClassifier"

OPENING = """# Python reference

This page lists every public name of the package, with the text that `help()` shows.
[Python](python.md) is the introduction.

<!-- scripts/python_reference.py writes this page from the docstrings. Edit those instead. -->"""


@dataclass(frozen=True)
class Entry:
    """A class, a function, or a member of a class."""

    name: str
    value: Any

    @property
    def paragraphs(self) -> list[str]:
        return inspect.cleandoc(self.value.__doc__ or "").split("\n\n")

    def meanings(self, heading: str) -> dict[str, str]:
        """The entries of the paragraph "Parameters" or "Attributes"."""
        text = "\n".join(one for one in self.paragraphs if heading_of(one) == heading)
        return dict(re.findall(r"^([\w, ]+) : (.*)", re.sub(r"\n +", " ", text), re.MULTILINE))

    @property
    def signature(self) -> inspect.Signature | None:
        """Without self or types. An attribute has none, nor has a class that users do not make."""
        function = self.value.__init__ if inspect.isclass(self.value) else self.value
        if not inspect.isfunction(function):
            return None
        parameters = inspect.signature(function).parameters.values()
        plain = [one.replace(annotation=one.empty) for one in parameters if one.name != "self"]
        if not function.__module__.startswith("bellfit"):  # its arguments grow with its own library
            plain = [one for one in plain if one.name in self.meanings("Parameters")]
        return inspect.Signature(plain)

    def members(self) -> Iterator["Entry"]:
        """The public methods and properties that Bellfit defines, methods first."""
        found = inspect.getmembers(self.value) if inspect.isclass(self.value) else []
        for name, value in sorted(found, key=lambda pair: not callable(pair[1])):
            function = value.func if isinstance(value, cached_property) else value
            module = getattr(getattr(function, "fget", function), "__module__", None) or ""
            if module.startswith("bellfit") and not name.startswith("_"):
                yield Entry(f"{self.name}.{name}", value)

    @property
    def title(self) -> str:
        """Links ignore case, so the word tells the class Backtest from the function backtest."""
        return f"class {self.name}" if inspect.isclass(self.value) else self.name

    @property
    def link(self) -> str:
        anchor = self.title.lower().replace(".", "").replace(" ", "-")
        return f"[`{self.name.split('.')[-1]}`](#{anchor})"


def heading_of(paragraph: str) -> str | None:
    match = re.match(r"(\w+)\n-+\n", paragraph)
    return match[1] if match else None


def entries_of(module_name: str) -> list[Entry]:
    module = importlib.import_module(module_name)
    prefix = f"{module_name}.".removeprefix("bellfit.")
    names = [name for name in LEADING if name in module.__all__]
    names += sorted(set(module.__all__) - set(names), key=lambda name: (name[0].isupper(), name))
    values = {name: getattr(module, name) for name in names}
    return [Entry(prefix + name, one) for name, one in values.items() if not inspect.ismodule(one)]


def markdown(text: str) -> str:
    """Puts quoted text in backquotes too, so that its marks are not read as Markdown."""
    return re.sub(
        r'`[^`]*`|("[^"]*")', lambda found: f"`{found[1]}`" if found[1] else found[0], text
    )


def table(heading: str, meanings: dict[str, str]) -> str:
    rows = [f"| {heading.removesuffix('s')} | Meaning |", "|---|---|"]
    for names, meaning in meanings.items():
        cell = markdown(meaning[0].upper() + meaning[1:])
        rows.append(f"| `{names.replace(', ', '`, `')}` | {cell.replace('|', '&#124;')} |")
    return "\n".join(rows)


def call_of(entry: Entry) -> str:
    call = f"{entry.name.split('.')[-1]}{entry.signature}"
    lines = re.findall(r"(.{1,92}(?:,|\)$)) ?", call)
    return "```\n" + "\n    ".join(lines) + "\n```"


def describe(entry: Entry, depth: int, model: Entry | None = None) -> Iterator[str]:
    """`model` is an earlier class, whose parameters and attributes are not told again."""
    yield f"{'#' * depth} {entry.title}"
    if entry.signature is not None:
        yield call_of(entry)
    for paragraph in entry.paragraphs:
        if (heading := heading_of(paragraph)) is None:
            yield markdown(paragraph)
            continue
        told = model.meanings(heading) if model else {}
        meanings = entry.meanings(heading)
        own = {names: text for names, text in meanings.items() if told.get(names) != text}
        if own:
            yield table(heading, own)
        if model and own != meanings:
            yield f"The {'other ' if own else ''}{heading.lower()} are as for {model.link}."


def describe_with_members(entry: Entry, first: Entry, told: dict[Any, Entry]) -> Iterator[str]:
    """`told` has the members that the page has described already. Those get only a link."""
    yield from describe(entry, 3, first if entry.name in LEADING[1:] else None)
    members = list(entry.members())
    links = [told.setdefault(one.value, one).link for one in members]
    if links:
        yield f"Methods and properties: {', '.join(links)}."
    for member in members:
        if told[member.value] is member:
            yield from describe(member, 4)


def page() -> str:
    parts = [OPENING]
    told: dict[Any, Entry] = {}
    for name in MODULES:
        entries = entries_of(name)
        parts += describe(Entry(name, importlib.import_module(name)), 2)
        parts.append(f"Contents: {', '.join(entry.link for entry in entries)}.")
        for entry in entries:
            parts += describe_with_members(entry, entries[0], told)
    return "\n\n".join(parts) + "\n"


if __name__ == "__main__":
    sys.path.insert(0, str(ROOT / "python"))
    os.environ.setdefault("BELLFIT_LIBRARY", str(ROOT / "build" / "libbellfit.so"))
    Path(sys.argv[1] if sys.argv[1:] else ROOT / "docs" / "python-reference.md").write_text(page())
