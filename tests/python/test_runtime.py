"""Threads, signals and forks. Each runs in a process of its own."""

import subprocess
import sys
import textwrap
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from helpers import assert_close

from bellfit import GPRegressor

START = """
import os, signal, threading, time, numpy as np, bellfit
x = np.random.default_rng(0).normal(size=(3000, 5))
y = np.sin(x).sum(axis=1)
fixed = bellfit.GPRegressor("se(sd=1, length=1)", noise=0.1, solver="exact")
"""


def run_python(code):
    command = [sys.executable, "-W", "ignore", "-c", START + textwrap.dedent(code)]
    result = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert (result.returncode, result.stderr) == (0, "")
    return result.stdout.split()


@pytest.mark.parametrize(
    "endless",
    [
        "model.set_params(kernel='search', noise=None, candidates=10**6).fit(x, y)",
        "model.predict(np.broadcast_to(x[0], (10**7, 5)), return_std=True)",
    ],
)
def test_ctrl_c_stops_a_call_and_leaves_the_model(endless):
    """The timer's thread can run only if the call releases the GIL."""
    code = f"""
    model = fixed.fit(x[:2000], y[:2000])
    before = model.predict(x[:3])
    threading.Timer(1, os.kill, (os.getpid(), signal.SIGINT)).start()
    try:
        {endless}
    except KeyboardInterrupt:
        print("stopped", (model.predict(x[:3]) == before).all())
    """
    assert run_python(code) == ["stopped", "True"]


def test_threadpoolctl_limits_the_threads():
    code = """
    from threadpoolctl import threadpool_limits
    count = lambda: len(os.listdir("/proc/self/task"))
    before = count()
    with threadpool_limits(1):
        fixed.fit(x, y)
    print(count() - before)
    with threadpool_limits(3, user_api="openmp"):
        fixed.fit(x, y)
    print(count() - before)
    """
    assert run_python(code) == ["0", "2"]


def test_a_child_forked_after_a_fit_can_fit():
    code = """
    import multiprocessing
    fixed.set_params(threads=2)
    def evidence(rows):
        return fixed.fit(x[:rows], y[:rows]).log_evidence_
    expected = evidence(1500)
    with multiprocessing.get_context("fork").Pool(2) as pool:
        print(pool.map(evidence, [1500, 1500]) == [expected, evidence(1500)])
    """
    assert run_python(code) == ["True"]


@pytest.mark.parametrize("size", [1, 7])
def test_threads_share_a_model(curve, random, size):
    model, points = GPRegressor().fit(curve.x, curve.y), random.uniform(size=(300, size, 2))
    with ThreadPoolExecutor(8) as pool:
        found = list(pool.map(lambda some: model.predict(some, return_std=True), points))
    assert_close(np.hstack(found), model.predict(np.vstack(points), return_std=True), 1e-12)
