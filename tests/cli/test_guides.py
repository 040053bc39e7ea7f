"""The tutorial and the guides work as typed, and show what the tool prints.

`make manual` brings their output and pictures up to date.
"""

import re
import runpy
from decimal import Decimal
from pathlib import Path
from types import SimpleNamespace

import pytest
from helpers import BUILD, ROOT

manual = SimpleNamespace(**runpy.run_path(str(ROOT / "scripts" / "manual.py")))
GUIDES = [page for page in manual.PAGES if page.parent.name == "guides"]
NUMBER = re.compile(r"(?<![\w.-])-?\d+(?:\.\d+)?(?:e[-+]?\d+)?(?![\d-])")
# A search can turn on the last bit of a score, so a page may exempt a block from the comparison.
VARYING = re.compile(r"<!-- The output varies.*?-->\n```console\n.*?```", re.DOTALL)


def pictures_in(page):
    return set(re.findall(r"pictures/([\w-]+\.svg)", page))


def agree(shown, printed):
    """Whether two lines differ only in their spacing and in the last digits of their numbers."""
    if NUMBER.sub("#", shown).split() != NUMBER.sub("#", printed).split():
        return False
    for old, new in zip(NUMBER.findall(shown), NUMBER.findall(printed), strict=True):
        last_place = 10.0 ** Decimal(old).as_tuple().exponent
        if abs(float(new) - float(old)) > max(2.5 * last_place, 0.01 * abs(float(old)), 1e-5):
            return False
    return True


@pytest.fixture
def examples(tmp_path, monkeypatch):
    folder = manual.imitate_checkout(tmp_path, BUILD)
    monkeypatch.chdir(folder)
    return folder


@pytest.mark.parametrize("path", manual.PAGES, ids=lambda path: path.stem)
def test_commands_print_and_draw_what_the_page_shows(path, examples):
    page = path.read_text(encoding="utf-8")
    fresh = manual.with_new_output(page, examples)
    shown, printed = (VARYING.sub("", text).splitlines() for text in (page, fresh))
    assert [pair for pair in zip(shown, printed, strict=False) if not agree(*pair)] == []
    assert len(shown) == len(printed)
    assert {picture.name for picture in examples.glob("*.svg")} == pictures_in(page) != set()


@pytest.mark.filterwarnings("ignore:.*'NA' in line:bellfit.BellfitWarning")
@pytest.mark.filterwarnings("ignore:.*a level that the model has not seen:bellfit.BellfitWarning")
@pytest.mark.usefixtures("examples")
@pytest.mark.parametrize("path", GUIDES, ids=lambda path: path.stem)
def test_python_runs(path, capsys):
    blocks = re.findall(r"```python\n(.*?)```", path.read_text(encoding="utf-8"), re.DOTALL)
    exec("\n".join(blocks), {})
    printed = capsys.readouterr().out
    assert printed
    assert not re.search(r"\bnan\b", printed)


def test_the_readme_quotes_a_real_summary(examples):
    (block,) = manual.BLOCK.findall((ROOT / "README.md").read_text(encoding="utf-8"))
    command, *quoted = block.splitlines()
    (summary,) = manual.run([command.removeprefix("$ ")], examples.parent)
    for line in quoted:
        words = line.removesuffix("[...]").split()
        starts = [" ".join(whole.split()[: len(words)]) for whole in summary.splitlines()]
        assert any(agree(" ".join(words), start.removesuffix(",")) for start in starts), line


def test_each_picture_belongs_to_one_page():
    named = [name for path in manual.PAGES for name in pictures_in(path.read_text("utf-8"))]
    assert sorted(named) == sorted(path.name for path in (manual.DOCS / "pictures").iterdir())


def test_the_simulated_tables_are_those_of_their_script():
    runpy.run_path(str(ROOT / "scripts" / "simulate_examples.py"))["main"](Path())
    tables = list(Path().glob("*.csv"))
    assert tables
    for table in tables:
        assert table.read_text() == (ROOT / "examples" / table.name).read_text(), table


def test_drift_is_noticed():
    assert agree("RMSE  28.2, on 2025-01-01", "RMSE 28.3, on 2025-01-01")
    assert not agree("RMSE 28.2", "RMSE 29.2")
    assert not agree("slope 0.03", "slope -0.03")
    assert not agree("on 2025-01-01", "on 2025-01-02")
    assert not agree("rises by 3", "falls by 3")
