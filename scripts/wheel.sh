#!/bin/sh
# Usage: wheel.sh VENV BUILD
# Makes BUILD/dist/bellfit-*.whl, which carries the native libraries that it needs.
set -eu
PATH=$(cd "$1/bin" && pwd):$PATH
build=$2

rm -rf "$build/wheel/bare" "$build/dist"
CMAKE_BUILD_PARALLEL_LEVEL=$(getconf _NPROCESSORS_ONLN) python -m pip wheel . --quiet --no-deps \
    --no-build-isolation --config-settings "build-dir=$build/wheel/cmake" --wheel-dir "$build/wheel/bare"
auditwheel repair --wheel-dir "$build/dist" "$build"/wheel/bare/*.whl 2>"$build/wheel/repair.log" ||
    { cat "$build/wheel/repair.log" >&2 && exit 1; }
ls "$build"/dist/*.whl
