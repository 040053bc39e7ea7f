import os
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

pytest.register_assert_rewrite("helpers")

# The package is tested from its sources, by child processes too.
_ROOT = Path(__file__).resolve().parents[1]
os.environ["BELLFIT_LIBRARY"] = str(_ROOT / "build" / "libbellfit.so")
os.environ["PYTHONPATH"] = os.pathsep.join(str(_ROOT / name) for name in ("python", "tests"))
os.environ["OMP_WAIT_POLICY"] = "passive"  # tests share the cores, where spinning starves them
os.environ["MPLBACKEND"] = "Agg"


@pytest.fixture(autouse=True)
def _in_temporary_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def random():
    return np.random.default_rng(20)


@pytest.fixture
def curve(random):
    """data.csv has 40 rows of a, b and y, and new.csv has 7 points."""
    from helpers import write

    x, z = random.uniform(0.5, 4, size=(40, 2)), random.uniform(0.2, 5, size=(7, 2))
    y = 1 + np.sin(2 * x[:, 0]) + 0.5 * x[:, 1] + 0.3 * random.normal(size=40)
    write(a=x[:, 0], b=x[:, 1], y=y)
    write("new.csv", a=z[:, 0], b=z[:, 1])
    return SimpleNamespace(x=x, y=y, z=z)
