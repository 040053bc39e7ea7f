"""The wheel in a clean environment, and a source build that lacks a library."""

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


def shell(*words):
    result = subprocess.run(words, capture_output=True, text=True, env=CLEAN)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def wheel_in(folder):
    return next((BUILD / folder).glob("*.whl"), None) or pytest.skip("run make wheel first")


def use_installed(wheel, *flags):
    """Fits a file and writes its report. Returns where each library that was loaded lies."""
    python = Path("clean/bin/python").absolute()
    shell(sys.executable, "-m", "pip", "--python", python, "install", "--no-compile", *flags, wheel)
    mean, libraries, *hints = shell(python, "-c", USE).splitlines()
    assert float(mean) == pytest.approx(np.sin(2.5), abs=1e-4)
    assert [hint.split()[-1] for hint in hints] == ["'bellfit[plot]'", "'bellfit[dask]'"]
    page = Path("report.html").read_text()
    assert all(part in page for part in ("<svg", "depth", "</html>"))
    printed = shell("clean/bin/bellfit", "predict", "m.bf", "--at", "x=2.5")
    assert float(printed.split()[1].split(",")[1]) == pytest.approx(float(mean), rel=1e-12)
    assert list(Path("clean").rglob("bellfit/py.typed"))
    Path("report.html").unlink()
    return libraries.split()


def lies_within(name, libraries):
    (path,) = (one for one in libraries if Path(one).name.startswith(name))
    return "/clean/" in path


def test_the_wheel_and_an_install_from_source_bring_both_libraries_and_the_command():
    wheel, from_source = wheel_in("dist"), wheel_in("wheel/bare")
    shell(sys.executable, "-m", "venv", "--without-pip", "clean")
    own, others = (
        ["libbellfit.", "libbellfit-io."],
        ["libopenblas", "libsleef", "libjansson", "libzip"],
    )
    libraries = use_installed(wheel)
    assert all(lies_within(name, libraries) for name in own + others)
    libraries = use_installed(from_source, "--force-reinstall", "--no-deps")
    assert [name for name in own + others if lies_within(name, libraries)] == own


@pytest.mark.skipif(not shutil.which("dpkg-query"), reason="the licences come from Debian packages")
def test_the_wheel_has_the_licence_of_each_library():
    with zipfile.ZipFile(wheel_in("dist")) as wheel:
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
