"""What is installed, and what is promised to later releases."""

import json
import os
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from helpers import (
    BUILD,
    ROOT,
    assert_close,
    coefficients,
    fit,
    flags_by_command,
    output,
    report,
)
from safetensors import safe_open


def shell(command, **env):
    environment = {**os.environ, **env}
    result = subprocess.run(command, shell=True, capture_output=True, text=True, env=environment)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.fixture
def prefix():
    shell(f"cmake --install '{BUILD}' --prefix '{Path('prefix').resolve()}'")
    return Path("prefix").resolve()


def built_against(prefix, compiler, name, library):
    """Builds an example by pkg-config and by CMake, shared and static. Yields each's command."""
    folder = next(prefix.rglob("bellfit.pc")).parent
    example = shutil.copy(ROOT / "examples" / name, ".")
    target = library.replace("-", "_")
    Path("CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.18)\n"
        f"project(user {'C' if compiler == 'cc' else 'CXX'})\nfind_package(bellfit REQUIRED)\n"
        + "".join(
            f"add_executable({kind} {example})\ntarget_link_libraries({kind} bellfit::{kind})\n"
            for kind in (target, f"{target}_static")
        )
    )
    shell(f"cmake -S . -B out -DCMAKE_PREFIX_PATH='{prefix}' && cmake --build out")
    build = f"{compiler} {example} -Wall -Wextra -Werror -pthread"
    shell(f"{build} $(pkg-config --cflags --libs {library})", PKG_CONFIG_PATH=str(folder))
    yield f"LD_LIBRARY_PATH='{folder.parent}' ./a.out"
    yield f"out/{target}"
    for shared in folder.parent.glob("*.so*"):
        shared.unlink()
    shell(f"{build} $(pkg-config --cflags --libs --static {library})", PKG_CONFIG_PATH=str(folder))
    yield "./a.out"
    yield f"out/{target}_static"


@pytest.mark.parametrize(
    ("compiler", "name", "word", "x"),
    [("cc", "fit_arrays.c", 2, 2.5), ("c++", "shared_model.cpp", 3, 4)],
)
def test_installed_library_by_pkg_config_and_by_cmake(prefix, compiler, name, word, x):
    (printed,) = {shell(command) for command in built_against(prefix, compiler, name, "bellfit")}
    assert float(printed.split()[word]) == pytest.approx(np.sin(x), abs=0.05)
    assert shell("prefix/bin/bellfit --version") == output("--version")


def test_installed_io_library_by_pkg_config_and_by_cmake(prefix):
    data = ROOT / "examples" / "wave.csv"
    output("fit", data, "-o", "m.bf")
    expected, _ = output("report", "m.bf").split('<section id="summary">')
    for command in built_against(prefix, "cc", "report_from_file.c", "bellfit-io"):
        assert shell(f"{command} '{data}' page.html") == "Fitted 12 rows of y\n"
        assert Path("page.html").read_text().startswith(expected)
        Path("page.html").unlink()


@pytest.mark.skipif(shutil.which("localedef") is None, reason="localedef is absent")
def test_a_programs_locale_does_not_change_its_report():
    Path("comma.txt").write_text('LC_NUMERIC\ndecimal_point ","\ngrouping -1\nEND LC_NUMERIC\n')
    shell("localedef -c -i comma.txt ./comma; test -f comma/LC_NUMERIC")  # warns of what it lacks
    Path("start.c").write_text(
        "#include <locale.h>\n#include <stdio.h>\n__attribute__((constructor)) void start(void) "
        '{ setlocale(LC_NUMERIC, ""); printf("%.1f ", 0.5); }'
    )
    flags = f"-I'{ROOT}/include' -L'{BUILD}' -Wl,-rpath,'{BUILD}' -lbellfit-io -lbellfit"
    shell(f"cc start.c '{ROOT}/examples/report_from_file.c' {flags}")
    for name, half in ("C", "0.5"), ("comma", "0,5"):
        command = f"./a.out '{ROOT}/examples/wave.csv' {name}.html"
        assert shell(command, LOCPATH=os.getcwd(), LC_ALL=name).startswith(half)
    assert Path("comma.html").read_text() == Path("C.html").read_text()


def test_the_io_manual_shows_the_example():
    example = (ROOT / "examples" / "report_from_file.c").read_text()
    shown = re.search(r"```c\n(.*?)```", (ROOT / "docs" / "c-io.md").read_text(), re.DOTALL)[1]
    assert example.endswith(shown)


def test_the_man_page_and_the_completion_have_every_option(prefix):
    page = shell(f"groff -man -Tascii -P-cbou -ww '{prefix}/share/man/man1/bellfit.1' 2>&1")
    assert "warning:" not in page

    def complete(*words):
        script = prefix / "share" / "bash-completion" / "completions" / "bellfit"
        Path("try.sh").write_text(
            f'. "{script}"; COMP_WORDS=(bellfit "$@"); COMP_CWORD=$#\n'
            '_bellfit bellfit "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; echo "${COMPREPLY[@]}"'
        )
        return shell(f"bash try.sh {shlex.join(words)}").split()

    for command, flags in flags_by_command().items():
        assert sorted(complete(command, "--")) == sorted(flags)
        assert all(name in page for name in (f"bellfit {command}", *flags))
    assert complete("s") == ["score", "show", "sample", "suggest", "sensitivity"]
    assert complete("fit", "data.csv", "--solver", "s") == ["statespace", "sparse"]
    assert complete("plot", "ca") == ["calibration"]
    Path("first.json").touch()
    assert sorted(complete("fit", "--prior", "f")) == ["first.json", "flat"]
    assert complete("fit", "") == complete("fit", "--target", "") == []


def declared_in(header):
    text = (ROOT / "include" / header).read_text()
    return set(re.findall(r"^BF_API .*?(bf_\w+)\(", text, re.MULTILINE))


def symbols_of(library, flags):
    return set(shell(f"nm --format=just-symbols {flags} '{BUILD / library}'").split())


@pytest.mark.parametrize(
    ("library", "flags", "header"),
    [
        ("libbellfit.so", "--dynamic", "bellfit.h"),
        ("libbellfit-io.so", "--dynamic", "bellfit_io.h"),
        ("libbellfit-io.a", "--extern-only", "bellfit_io.h"),
    ],
)
def test_a_library_exports_exactly_its_header(library, flags, header):
    assert symbols_of(library, f"{flags} --defined-only") == declared_in(header)


def test_the_io_library_calls_only_the_public_api():
    called = {name for name in symbols_of("libbellfit-io.a", "-u") if name.startswith("bf_")}
    assert "bf_predict" in called
    assert called <= declared_in("bellfit.h")


def test_the_core_library_needs_nothing_that_is_for_files():
    needed = re.findall(r"NEEDED +lib(\S+?)\.so", shell(f"objdump -p '{BUILD}/libbellfit.so'"))
    assert "sleef" in needed
    assert not {"bellfit-io", "zip", "expat", "stdc++", "c++"} & set(needed)


@pytest.mark.usefixtures("curve")
def test_a_model_opens_as_safetensors():
    summary = fit("--basis", "b", "--hyper", "map")
    with safe_open("m.bf", "numpy") as file:
        metadata, weights = file.metadata(), file.get_tensor("posterior.plain")
        assert file.get_tensor("gp.rows").shape == (7, 40)
    assert (metadata["format"], metadata["version"]) == ("bellfit", "2")
    assert json.loads(metadata["model"])["kernel"] == summary["kernel"]
    assert_close(weights[:, -1], coefficients(summary), 0)
    assert_close(weights[:, :-1] @ weights[:, :-1].T, summary["covariance"], 1e-14)
    assert report("show", "m.bf") == summary


def test_the_demo_forecasts_the_seasons():
    lines = shell(f"'{ROOT}/examples/co2.sh' '{BUILD}/bellfit' co2.bf co2.html").splitlines()
    year, mean = np.array([line.split()[:2] for line in lines[-14:-2]], dtype=float).T
    assert "<h1>How co2 depends on year</h1>" in Path("co2.html").read_text()
    assert_close(year, 2002 + (np.arange(12) + 0.5) / 12, 1e-5)
    assert mean.argmax() == 4  # May, as in nearly every year of the record
    assert 371 < mean.mean() < 374


def test_every_option_is_in_the_manual():
    manual = (ROOT / "docs" / "commands.md").read_text()
    for command, flags in flags_by_command().items():
        assert f"`{command} " in manual
        for flag in flags:
            assert re.search(rf"`{flag}[` ]", manual), flag
