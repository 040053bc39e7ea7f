"""The manual's links resolve, and it keeps up with the warnings and the summary's fields."""

import re

import pytest
from helpers import ROOT, fit, write

PAGES = [*sorted(ROOT.glob("*.md")), *sorted((ROOT / "docs").rglob("*.md"))]
SOURCE_FOLDERS = "cli", "io", "python", "src"
STRING = r'"(?:[^"\\\n]|\\.)*"'


def prose(page):
    return re.sub(r"^ *```.*?^ *```", "", page.read_text(), flags=re.DOTALL | re.MULTILINE)


def anchors(page):
    """The anchors that GitHub gives the headings. It numbers those that repeat."""
    found = []
    for heading in re.findall(r"^#+ (.*)", prose(page), re.MULTILINE):
        words = re.sub(r"\[(.*?)\]\(.*?\)", r"\1", heading).lower()
        found.append(re.sub(r"[^\w -]", "", words).replace(" ", "-"))
    return {f"{one}-{n}" if (n := found[:k].count(one)) else one for k, one in enumerate(found)}


def resolves(page, link):
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    return target.exists() and (not anchor or anchor in anchors(target))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_resolve(page):
    links = re.findall(r"\]\(([^)\s]+)\)", re.sub(r"`[^`\n]*`", "", prose(page)))
    assert [link for link in links if "://" not in link and not resolves(page, link)] == []


def source():
    """All of the product's code, with adjacent string literals joined."""
    files = (path for name in SOURCE_FOLDERS for path in (ROOT / name).rglob("*"))
    code = "\n".join(path.read_text() for path in files if path.suffix in (".c", ".py"))
    return re.sub(r'"\s*\n\s*f?"', "", code)


def quoted_phrases():
    """The fixed parts of the warnings in the first column of each table."""
    cells = re.findall(r"^\| (`.*?) \|", prose(ROOT / "docs" / "warnings.md"), re.MULTILINE)
    quotes = re.findall(r"`(.*?)`", " ".join(cells))
    return {phrase.strip() for quote in quotes for phrase in quote.split("…")} - {""}


def test_quoted_warnings_are_in_the_source():
    code, phrases = source(), quoted_phrases()
    assert len(phrases) > 100
    assert sorted(phrase for phrase in phrases if phrase not in code) == []


def test_every_warning_is_explained():
    call = r"\b(?:WARN|BF_WARN|session_warn|reader_warn)\(|bf_strings_add\(\s*[&\w>-]*warnings,"
    formats = re.findall(rf'(?:{call})[^";]*({STRING})', source())
    sentences = [text for text in formats if len(re.findall(r" [a-z]+", text)) > 3]
    phrases = [phrase for phrase in quoted_phrases() if len(phrase) > 10]
    assert len(sentences) > 50
    assert [text for text in sentences if not any(phrase in text for phrase in phrases)] == []


def test_every_field_of_the_summary_is_listed(random):
    write(x=random.uniform(0, 1, 20), y=random.normal(0, 1, 20))
    manual = (ROOT / "docs" / "commands.md").read_text()
    assert [field for field in fit() if f"`{field}`" not in manual] == []
