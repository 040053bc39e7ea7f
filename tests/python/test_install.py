"""The wheel in a clean environment, and a source build that lacks a library."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import BUILD, ROOT

CLEAN = {
    name: value
    for name, value in os.environ.items()
    if name not in ("BELLFIT_LIBRARY", "PYTHONPATH")
}

USE = """
import bellfit, bellfit.sklearn, numpy as np
x = np.linspace(0, 6, 40)[:, None]
model = bellfit.GPRegressor().fit(x, np.sin(x[:, 0]))
model.save("m.bf")
print(model.predict([[2.5]])[0])
maps = open("/proc/self/maps").read().split()
print(*{one for one in maps if "libopenblas" in one or "libsleef" in one or "libjansson" in one})
for extra in "plot", "dask":
    try:
        __import__(f"bellfit.{extra}")
    except ImportError as error:
        print(error)
"""


def shell(*words):
    result = subprocess.run(words, capture_output=True, text=True, env=CLEAN)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def test_the_wheel_installs_and_brings_its_libraries_and_the_command():
    wheels = list((BUILD / "dist").glob("*.whl"))
    if not wheels:
        pytest.skip("there is no wheel; run make wheel")
    shell(sys.executable, "-m", "venv", "--without-pip", "clean")
    python = Path("clean/bin/python").absolute()
    shell(sys.executable, "-m", "pip", "--python", python, "install", "--no-compile", *wheels)
    mean, libraries, *hints = shell(python, "-c", USE).splitlines()
    assert float(mean) == pytest.approx(0.598472, abs=1e-4)
    assert len(libraries.split()) == 3
    assert all("/clean/" in library for library in libraries.split())
    assert [hint.split()[-1] for hint in hints] == ["'bellfit[plot]'", "'bellfit[dask]'"]
    printed = shell("clean/bin/bellfit", "predict", "m.bf", "--at", "x1=2.5")
    assert float(printed.split()[1].split(",")[1]) == pytest.approx(float(mean), rel=1e-12)
    assert list(Path("clean").rglob("bellfit/py.typed"))


def test_a_source_build_names_the_package_that_it_lacks():
    command = ["cmake", "-S", ROOT, "-B", "out", "-DSLEEF_INCLUDE_DIR=OFF"]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode != 0
    assert "libsleef-dev" in result.stderr
