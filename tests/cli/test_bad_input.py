"""Each fault gets one line that names it, and loses nothing."""

import json
import os
import resource
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
from helpers import BUILD, fit_linear, output, refused, run, write
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

LINEAR = ("--model", "linear")


@pytest.mark.parametrize(
    ("options", "says", "status"),
    [
        (("--kernal", "se"), "did you mean '--kernel'", 2),
        (("--priorsd", "1"), "did you mean '--prior-sd'", 2),
        (("--ahead", "3"), "fit does not take --ahead", 2),
        (("--noise",), "needs a value", 2),
        (("--noise", "-1"), "not negative", 2),
        (("--prior-sd", "-1"), "positive", 2),
        (("--model", "tree"), "gp|linear", 2),
        (("--level", "95"), "between 0 and 1", 2),
        (("--threads", "two"), "whole number", 2),
        (("--target", "yy"), "did you mean 'y'", 1),
        (("--inputs", "a,bb"), "did you mean 'b'", 1),
        (("--kernel", "se(aa)"), "did you mean 'a'", 1),
        (("--kernel", "se(a, length=2"), ["expected ',' or ')'", "character 15", "length=2>>>"], 2),
        (("--kernel", "se(a) + * se(b)"), ["character 9", "+ >>>* se"], 2),
        (("--kernel", "matern25"), "did you mean 'matern52'", 2),
        (("--kernel", "se(a, lenght=1)"), "did you mean 'length'", 2),
        (("--kernel", "se(length=-1)"), "length must be a positive number", 2),
        (("--kernel", "se(length=[1, 2, 3])"), "takes 2 values", 2),
        (("--kernel", "se(sd=1, sd=2)"), "twice", 2),
        (("--kernel", "se(length~bounded(5, 1, 2))"), "low <= start <= high", 2),
        (("--kernel", "2 * se"), "constant(sd=2)", 2),
        (("--kernel", "(" * 500), "nested", 2),
        (("--kernel", "se(y)"), "is the target", 2),
        (("--basis", "poly(a)"), "needs degree=", 2),
        (("--basis", "poly(a, degree=2.5)"), "whole number", 2),
        (("--basis", "ploy(a, degree=2)"), "did you mean 'poly'", 2),
        (("--basis", "rbf(a, centers=999) * rbf(b, centers=999)"), "at most 4096 terms", 2),
        (("--basis", "b", "--inputs", "a"), "--inputs leaves out", 2),
        ((*LINEAR, "--kernel", "se"), "--kernel is for GPs", 2),
        (("--estimate", "mle"), "--model linear", 2),
        ((*LINEAR, "--estimate", "mle", "--prior-sd", "1"), "takes no prior", 2),
        (("--no-intercept", "--intercept-sd", "1"), "contradicts", 2),
        (("--prior", "absent.json"), "absent.json", 1),
        (("extra.csv",), "unexpected argument", 2),
    ],
)
@pytest.mark.usefixtures("curve")
def test_options_and_expressions(options, says, status):
    Path("m.bf").write_text("precious")
    refused("fit", "data.csv", "-o", "m.bf", *options, says=says, status=status)
    assert Path("m.bf").read_text() == "precious"
    assert sorted(os.listdir()) == ["data.csv", "m.bf", "new.csv"]


def test_commands_files_and_targets():
    refused("fitt", says="did you mean 'fit'", status=2)
    refused("fit", says="too few arguments", status=2)
    refused("fit", "absent.csv", says=["absent.csv", "No such file"], status=1)
    refused("fit", ".", says="directory", status=1)
    refused("fit", write(p=[1], q=[2], r=[3]), says=["--target", "p, q, r"], status=2)
    refused("fit", write(x=[1], y=[2]), says="BELLFIT_SIMD", env={"BELLFIT_SIMD": "mmx"})


@pytest.mark.parametrize("model", ["gp", "linear"])
def test_values_outside_their_domain(model):
    write(x=[1, 2, 0], y=[1, 2, 3], w=[1, -2, 1])
    start = ("fit", "data.csv", "--model", model, "--noise", 1)
    refused(*start, "--noise-column", "w", says=["line 3", "column 'w'", "negative sd"], status=1)
    refused(
        *start, "--count-column", "w", says=["line 3", "column 'w'", "negative count"], status=1
    )
    refused(*start, "--basis", "log(x)", says=["line 4", "column 'x'", "positive"], status=1)


@pytest.mark.parametrize(
    ("prior", "says"),
    [
        ({"mean": [0, 0], "covariance": np.eye(2).tolist()}, "wrong size: 2, for a model of 3"),
        ({"mean": [0, 0, 0], "covariance": np.eye(2).tolist()}, "sizes differ"),
        ({"mean": [0, 0, 0], "covariance": [[1, 0.5, 0], [0, 1, 0], [0, 0, 1]]}, "not symmetric"),
        ({"mean": [0, 0, 0], "covariance": [[1, 2, 0], [2, 1, 0], [0, 0, 1]]}, "indefinite"),
        ({"mean": [0, "a", 0], "covariance": np.eye(3).tolist()}, "only numbers"),
        ([1, 2], "a prior needs"),
    ],
)
@pytest.mark.usefixtures("curve")
def test_priors(prior, says):
    Path("prior.json").write_text(json.dumps(prior))
    refused("fit", "data.csv", *LINEAR, "--prior", "prior.json", says=says, status=1)


@pytest.mark.usefixtures("curve")
def test_damaged_and_newer_models():
    fit_linear()
    whole = Path("m.bf").read_bytes()
    for content, says in [
        (whole[:-9], "damaged"),
        (whole[:-9] + bytes([whole[-9] ^ 1]) + whole[-8:], "damaged"),
        (whole.replace(b'"version":"2"', b'"version":"3"'), "newer Bellfit"),
        (b"", "empty"),
        (b"a,b\n" * 50, "not a Bellfit model"),
    ]:
        Path("m.bf").write_bytes(content)
        refused("predict", "m.bf", "new.csv", says=["m.bf", says], status=1)


def test_too_large_for_memory_is_refused():
    write(x=np.arange(700000), y=np.arange(700000) % 7)
    says = ["700000 distinct rows", "GB of memory"]
    refused("fit", "data.csv", "--solver", "exact", says=says, status=1, timeout=60)
    fit_linear()
    refused("predict", "m.bf", "data.csv", "--covariance", "c.csv", says="GB of memory", status=1)


@pytest.mark.usefixtures("curve")
def test_outputs_survive_failures():
    fit_linear()
    Path("out").write_text("precious")
    Path("late.csv").write_text("a,b\n" + "1,2\n" * 100000 + "1,oops\n")
    refused("predict", "m.bf", "late.csv", "-o", "out", says="line 100002")

    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (500, 500))

    refused("fit", "data.csv", "-o", "out", says="cannot write out", preexec_fn=limit_file_size)
    refused(
        "predict",
        "m.bf",
        "new.csv",
        "-o",
        "out",
        says="cannot write out",
        preexec_fn=limit_file_size,
    )
    refused("predict", "m.bf", "new.csv", "-o", "out", "--covariance", "no/c.csv", says="no/c.csv")
    refused("fit", "data.csv", "-o", "data.csv", says="would replace", status=2)
    refused("predict", "m.bf", "new.csv", "-o", "q", "--covariance", "./q", says="would replace")
    with open("data.csv") as data:
        command = [BUILD / "bellfit", "fit", "-", "-o", "data.csv"]
        assert subprocess.run(command, stdin=data, capture_output=True).returncode == 2
    assert Path("out").read_text() == "precious"
    assert sorted(os.listdir()) == ["data.csv", "late.csv", "m.bf", "new.csv", "out"]


@pytest.mark.usefixtures("curve")
def test_an_interrupt_leaves_no_partial_file():
    fit_linear()
    command = [BUILD / "bellfit", "predict", "m.bf", "-", "-o", "out.csv"]
    with subprocess.Popen(command, stdin=subprocess.PIPE) as process:
        process.stdin.write(b"a,b\n" + b"1,2\n" * 600000)
        process.stdin.flush()
        while len(os.listdir()) == 3 and process.poll() is None:
            time.sleep(0.01)
        process.send_signal(signal.SIGTERM)
        assert process.wait() == -signal.SIGTERM
    assert sorted(os.listdir()) == ["data.csv", "m.bf", "new.csv"]


@pytest.mark.usefixtures("curve")
def test_a_closed_pipe_ends_the_run_quietly_and_damages_nothing():
    def into_closed_pipe(*words):
        reading, writing = os.pipe()
        os.close(reading)
        with open(writing, "wb") as pipe:
            done = subprocess.run([BUILD / "bellfit", *words], stdout=pipe, stderr=subprocess.PIPE)
        assert (done.returncode, done.stderr) == (-signal.SIGPIPE, b"")

    fit_linear()
    into_closed_pipe("fit", "data.csv", *LINEAR, "-o", "again.bf")
    assert output("predict", "again.bf", "new.csv") == output("predict", "m.bf", "new.csv")
    Path("c.csv").write_text("precious")
    into_closed_pipe("predict", "m.bf", "data.csv", "--covariance", "c.csv")
    assert Path("c.csv").read_text() == "precious"
    assert sorted(os.listdir()) == ["again.bf", "c.csv", "data.csv", "m.bf", "new.csv"]


@pytest.mark.usefixtures("curve")
def test_saving_keeps_links_and_permissions():
    Path("real.bf").write_text("old")
    Path("real.bf").chmod(0o600)
    Path("m.bf").symlink_to("real.bf")
    fit_linear()
    assert Path("m.bf").is_symlink()
    assert Path("real.bf").stat().st_mode & 0o777 == 0o600
    assert "40 rows" in output("show", "real.bf")


PIECES = (
    "se rq periodic linear features constant poly rbf log a b ( ( ) ) [ ] , , + * ^ = ~ ` "
    "1 2 -1 1e300 sd length degree centers bounded"
)


@settings(
    max_examples=150,
    deadline=None,
    derandomize=True,
    database=None,
    suppress_health_check=list(HealthCheck),
)
@given(
    st.sampled_from(["--kernel", "--basis"]), st.lists(st.sampled_from(PIECES.split()), max_size=12)
)
def test_any_expression_is_fitted_or_refused(curve, option, pieces):
    result = run("fit", "data.csv", "--quiet", option, " ".join(pieces))
    assert (result.returncode, result.stderr.count("\n")) in [(0, 0), (1, 1), (2, 1)]
