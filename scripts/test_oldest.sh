#!/bin/sh
# Usage: test_oldest.sh PYTHON FOLDER
# Builds the package and runs its tests with the lowest version of everything that pyproject.toml
# asks for, and of the data frames that the tests use. PYTHON should be the lowest that it allows.
# As always, the tests load the library in build/; the install is what tries the build backend.
set -eu
cd "$(dirname "$0")/.."
folder=$2

"$1" -m venv --clear "$folder/venv"
python=$folder/venv/bin/python
{
    grep -oE '"[a-z][^" ]*>=[0-9.]+"' pyproject.toml | tr -d '"'
    grep -E '^(openpyxl|pandas|polars|pyarrow)>=' tests/requirements.txt
} | sed 's/>=/==/' >"$folder/requirements.txt"
grep -E '^(hypothesis|pytest)>=' tests/requirements.txt >>"$folder/requirements.txt"

"$python" -m pip install --quiet --only-binary :all: -r "$folder/requirements.txt"
"$python" -m pip install --quiet --no-build-isolation --config-settings "build-dir=$folder/cmake" .
"$python" --version
cat "$folder/requirements.txt"
"$python" -m pytest tests/python
