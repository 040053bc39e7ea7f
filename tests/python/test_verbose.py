"""Reports of progress."""

import re
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from bellfit import GPRegressor


def shares(text):
    return [int(one) for one in re.findall(r"about (\d+)% in \d+ s$", text, re.MULTILINE)]


def test_a_fit_names_its_stages_and_a_share_that_rises(curve, capsys):
    quiet = GPRegressor().fit(curve.x, curve.y)
    assert capsys.readouterr() == ("", "")
    model = GPRegressor(verbose=True).fit(curve.x, curve.y)
    printed = capsys.readouterr()
    assert printed.out == ""
    assert "bellfit: choosing a kernel, about" in printed.err
    found = shares(printed.err)
    assert found == sorted(found)
    assert 0 <= found[0] < found[-1] < 100
    assert np.array_equal(model.predict(curve.z), quiet.predict(curve.z))


def test_it_reports_from_any_thread_and_for_levels(curve, capsys):
    X = {"a": curve.x[:, 0], "site": np.arange(40) % 4}
    with ThreadPoolExecutor(1) as pool:
        pool.submit(GPRegressor("se", by="site", threads=1, verbose=True).fit, X, curve.y).result()
    assert "bellfit: fitting each level, about 0%" in capsys.readouterr().err
