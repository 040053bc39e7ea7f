"""Usage: tutorial.py BELLFIT FOLDER

Runs the commands of docs/tutorial.md. Writes the page with their new output to FOLDER, and the
pictures that they make to FOLDER/pictures. `make tutorial` gives it docs/.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BLOCK = re.compile(r"(?<=```console\n).*?(?=```)", re.DOTALL)
COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*)\n", re.MULTILINE)


def transcript(block: str, folder: str, bellfit: Path) -> str:
    environment = {**os.environ, "PATH": f"{bellfit.parent}{os.pathsep}{os.environ['PATH']}"}
    text = ""
    for command in COMMAND.findall(block):
        printed = subprocess.check_output(
            ["bash", "-o", "pipefail", "-c", command], cwd=folder, env=environment, text=True
        )
        text += f"$ {command}\n{printed}"
    return text


def main(bellfit: Path, destination: Path) -> None:
    page = (ROOT / "docs" / "tutorial.md").read_text()
    with tempfile.TemporaryDirectory() as folder:
        for data in (ROOT / "examples").glob("*.csv"):
            shutil.copy(data, folder)
        page = BLOCK.sub(lambda block: transcript(block[0], folder, bellfit), page)
        (destination / "pictures").mkdir(parents=True, exist_ok=True)
        for picture in Path(folder).glob("*.svg"):
            shutil.copy(picture, destination / "pictures")
    (destination / "tutorial.md").write_text(page)


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(Path(sys.argv[1]).resolve(), Path(sys.argv[2]))
