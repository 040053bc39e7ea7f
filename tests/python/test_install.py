"""Installs outside the checkout, from the wheel and from a git URL; and a build that must fail."""

import json
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pytest
from helpers import BUILD, ROOT

CLEAN = {
    name: value
    for name, value in os.environ.items()
    if name not in ("BELLFIT_LIBRARY", "PYTHONPATH")
}

USE = """
import bellfit, bellfit.sklearn, numpy as np
x = np.linspace(0, 6, 40)
np.savetxt("rows.csv", np.c_[x, np.sin(x)], delimiter=",", header="x,depth", comments="")
model = bellfit.GPRegressor().fit(bellfit.read("rows.csv"), "depth")
model.save("m.bf")
model.report("report.html")
print(model.predict([[2.5]])[0])
print(*{line.split()[-1] for line in open("/proc/self/maps") if ".so" in line})
for extra in "plot", "dask":
    try:
        __import__(f"bellfit.{extra}")
    except ImportError as error:
        print(error)
"""

# Words of each library's licence. A library that joins the wheel needs a line here.
LICENCES = {
    "libbellfit": "The Bellfit contributors",
    "libbz2": "Julian R Seward",
    "libcctz": "Google",
    "libcrypto": "The OpenSSL Project",
    "libgfortran": "GCC RUNTIME LIBRARY EXCEPTION",
    "libgomp": "GNU GENERAL PUBLIC LICENSE",
    "libjansson": "Petri Lehtinen",
    "liblzma": "Lasse Collin",
    "libopenblas": "The OpenBLAS Project",
    "libquadmath": "GNU LESSER GENERAL PUBLIC LICENSE",
    "libsleef": "Boost Software License",
    "libzip": "Dieter Baron",
    "libzstd": "Facebook",
}

OWN = ["libbellfit.", "libbellfit-io."]
OTHERS = ["libopenblas", "libsleef", "libjansson", "libzip"]

# `make wheel` has tried the optimised build, which takes several times as long.
QUICK_BUILD = {
    "SKBUILD_CMAKE_BUILD_TYPE": "None",
    "CMAKE_BUILD_PARALLEL_LEVEL": str(len(os.sched_getaffinity(0))),
}


def shell(*words, **environment):
    result = subprocess.run(words, capture_output=True, text=True, env=CLEAN | environment)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def built_wheel():
    return next((BUILD / "dist").glob("*.whl"), None) or pytest.skip("run make wheel first")


def git_url():
    """Commits the working tree to a new repository, so that what is not yet committed is tested."""
    shell("git", "init", "--quiet", "--bare", "bellfit.git")
    author = "-c", "user.name=Test", "-c", "user.email=test@example.invalid"
    git = "git", "--git-dir", Path("bellfit.git").absolute(), "--work-tree", ROOT, *author
    shell(*git, "add", "--all")
    shell(*git, "commit", "--quiet", "--no-gpg-sign", "--no-verify", "--message", "Working tree")
    return f"git+{Path('bellfit.git').absolute().as_uri()}"


def install(source, *flags, **environment):
    pip = sys.executable, "-m", "pip", "--python", "clean/bin/python"
    shell(*pip, "install", "--no-compile", *flags, source, **environment)


def use_installed():
    """Fits a file and writes its report, by the package and by the command. Returns where each
    library that the package loaded lies."""
    python = Path("clean/bin/python").absolute()
    mean, libraries, *hints = shell(python, "-c", USE).splitlines()
    assert float(mean) == pytest.approx(np.sin(2.5), abs=1e-4)
    assert [hint.split()[-1] for hint in hints] == ["'bellfit[plot]'", "'bellfit[dask]'"]
    shell("clean/bin/bellfit", "fit", "rows.csv", "-o", "command.bf")
    shell("clean/bin/bellfit", "report", "command.bf", "-o", "command.html")
    for page in Path("report.html"), Path("command.html"):
        assert all(part in page.read_text() for part in ("<svg", "depth", "</html>"))
        page.unlink()
    printed = shell("clean/bin/bellfit", "predict", "m.bf", "--at", "x=2.5")
    assert float(printed.split()[1].split(",")[1]) == pytest.approx(float(mean), rel=1e-12)
    assert list(Path("clean").rglob("bellfit/py.typed"))
    return libraries.split()


def lies_within(name, libraries):
    (path,) = (one for one in libraries if Path(one).name.startswith(name))
    return "/clean/" in path


def test_the_wheel_and_an_install_from_a_git_url_each_fit_a_file_and_write_its_report():
    """One environment serves both, so that the dependencies are installed once."""
    wheel = built_wheel()
    shell(sys.executable, "-m", "venv", "--without-pip", "clean")
    install(wheel)
    libraries = use_installed()
    assert all(lies_within(name, libraries) for name in OWN + OTHERS)

    install(git_url(), "--force-reinstall", "--no-deps", "--no-cache-dir", **QUICK_BUILD)
    (record,) = Path("clean").rglob("bellfit-*.dist-info/direct_url.json")
    assert json.loads(record.read_text())["vcs_info"]["vcs"] == "git"
    libraries = use_installed()
    assert [name for name in OWN + OTHERS if lies_within(name, libraries)] == OWN


@pytest.mark.skipif(not shutil.which("dpkg-query"), reason="the licences come from Debian packages")
def test_the_wheel_has_the_licence_of_each_library():
    with zipfile.ZipFile(built_wheel()) as wheel:
        names = wheel.namelist()
        texts = [
            wheel.read(name).decode(errors="replace") for name in names if "/licenses/" in name
        ]
    text = " ".join(" ".join(texts).split())
    libraries = [Path(name).name for name in names if ".so" in Path(name).suffixes]
    assert len(libraries) > 6
    for library in libraries:
        (words,) = (words for name, words in LICENCES.items() if library.startswith(name))
        assert words in text, library
    assert "fast_float" in text  # compiled in


def test_a_source_build_names_the_package_that_it_lacks():
    command = ["cmake", "-S", ROOT, "-B", "out", "-DSLEEF_INCLUDE_DIR=OFF"]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode != 0
    assert "libsleef-dev" in result.stderr
