"""Usage: wheel_licenses.py FOLDER

Adds to an unpacked, repaired wheel the licence of each library in it, from the Debian or Ubuntu
package that the library came from.
"""

import re
import shutil
import subprocess
import sys
from pathlib import Path

SHARE = Path("/usr/share")

# A file of each library that is compiled in, where auditwheel does not see it.
COMPILED_IN = ["fast_float.h"]


def original_name(library: Path) -> str:
    """Removes the hash that auditwheel has put into a library's name."""
    return re.sub(r"-[0-9a-f]{8}(?=\.)", "", library.name)


def packages_of(name: str) -> set[str]:
    """Finds the packages that have a file of this name. It may be listed under /lib and found under
    /usr/lib, which is why auditwheel's own list of packages has gaps."""
    search = subprocess.run(["dpkg-query", "--search", f"*/{name}"], capture_output=True, text=True)
    if search.returncode != 0:
        sys.exit(f"{name} is from none of the system's packages, so its licence is unknown.")
    return set(re.findall(r"^([a-z0-9.+-]+)[:,]", search.stdout, re.MULTILINE))


def licences_of(package: str) -> list[Path]:
    """Finds a package's copyright file, and the common licences to which that only refers."""
    own = SHARE / "doc" / package / "copyright"
    names = re.findall(r"common-licenses/([\w.-]*\w)", own.read_text(errors="replace"))
    return [own, *(path for name in set(names) for path in SHARE.glob(f"common-licenses/{name}"))]


def add_licences(wheel: Path) -> None:
    (metadata,) = wheel.glob("*.dist-info")
    for name in [*map(original_name, wheel.glob("*.libs/*")), *COMPILED_IN]:
        for package in packages_of(name):
            folder = metadata / "licenses" / package
            folder.mkdir(parents=True, exist_ok=True)
            for text in licences_of(package):
                shutil.copyfile(text, folder / text.name)


if __name__ == "__main__":
    if shutil.which("dpkg-query"):
        add_licences(Path(sys.argv[1]))
    else:
        print("Without dpkg the wheel lacks its libraries' licences: do not pass it on.")
