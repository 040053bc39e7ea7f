"""Builds the tool of an earlier commit."""

import os
import shutil
import subprocess
from pathlib import Path

from bench.measure import BUILD, ROOT

FIRST_RELEASE = "f74eed8"
CACHE = BUILD / "baseline"


def output_of(*command: object, given: bytes | None = None) -> bytes:
    words = [str(word) for word in command]
    return subprocess.run(words, input=given, stdout=subprocess.PIPE, check=True, cwd=ROOT).stdout


def build_commit(commit: str, cache: Path) -> Path:
    """Returns the commit's tool, which is built in the cache unless it is there already."""
    name = output_of("git", "rev-parse", "--verify", f"{commit}^{{commit}}").decode().strip()
    source = cache / name
    tool = source / "build" / "bellfit"
    if not tool.exists():
        print(f"Building {commit} in {source}", flush=True)
        shutil.rmtree(source, ignore_errors=True)
        source.mkdir(parents=True)
        output_of("tar", "-x", "-C", source, given=output_of("git", "archive", name))
        output_of("cmake", "-S", source, "-B", tool.parent)
        output_of("cmake", "--build", tool.parent, "--parallel", os.cpu_count() or 1)
    return tool
