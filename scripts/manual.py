"""Usage: manual.py BUILD FOLDER

Runs the commands of the tutorial and of each guide with the tool and libraries in BUILD. Writes the
pages with their new output to FOLDER, and the pictures that they make to FOLDER/pictures.
`make manual` gives it docs/.

A command is a line of a `console` block that starts with "$ ". Its warnings are shown after its
results, and a GP's summary is cut short at its kernel.
"""

import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
DOCS = ROOT / "docs"
PAGES = [DOCS / "tutorial.md", *sorted((DOCS / "guides").glob("*.md"))]
BLOCK = re.compile(r"(?<=```console\n).*?(?=```)", re.DOTALL)
COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*)\n", re.MULTILINE)
DETAILS = re.compile(r"^Kernel  .*", re.DOTALL | re.MULTILINE)


def imitate_checkout(folder: Path, build: Path) -> Path:
    """Lays out in `folder` what a reader has after `make demo`, and returns its examples/."""
    (folder / "build").symlink_to(build)
    (folder / "include").symlink_to(ROOT / "include")
    made_by_readers = shutil.ignore_patterns(*(ROOT / "examples/.gitignore").read_text().split())
    shutil.copytree(ROOT / "examples", folder / "examples", ignore=made_by_readers)
    return folder / "examples"


def run(commands: list[str], folder: Path) -> list[str]:
    """Runs the commands in one shell, and returns what each printed."""
    script = "".join(f"{command}\nprintf '\\0'; printf '\\0' >&2\n" for command in commands)
    shell = subprocess.run(
        ["bash", "-e", "-o", "pipefail", "-c", script],
        cwd=folder,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
    )
    *results, _ = shell.stdout.split("\0")
    *warnings, error = shell.stderr.split("\0")
    if shell.returncode != 0:
        raise RuntimeError(f"{commands[len(results)]}\nfailed with: {error}")
    return [
        DETAILS.sub("[...]\n", result) + warning
        for result, warning in zip(results, warnings, strict=True)
    ]


def with_new_output(page: str, folder: Path) -> str:
    """Runs a page's commands in `folder`, and returns the page with what they printed."""
    commands = [command for block in BLOCK.findall(page) for command in COMMAND.findall(block)]
    printed = iter(run(commands, folder))

    def transcript(block: re.Match[str]) -> str:
        return "".join(f"$ {command}\n{next(printed)}" for command in COMMAND.findall(block[0]))

    return BLOCK.sub(transcript, page)


def main(build: Path, destination: Path) -> None:
    for name in "guides", "pictures":
        (destination / name).mkdir(parents=True, exist_ok=True)
    for path in PAGES:
        with tempfile.TemporaryDirectory() as folder:
            examples = imitate_checkout(Path(folder), build)
            page = with_new_output(path.read_text(encoding="utf-8"), examples)
            (destination / path.relative_to(DOCS)).write_text(page, encoding="utf-8")
            for picture in examples.glob("*.svg"):
                shutil.copy(picture, destination / "pictures")


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(Path(sys.argv[1]).resolve(), Path(sys.argv[2]))
