#!/bin/sh
# Usage: wheel.sh VENV BUILD
# Makes BUILD/dist/bellfit-*.whl, which carries the native libraries that it needs, and their
# licences.
set -eu
PATH=$(cd "$1/bin" && pwd):$PATH
build=$2
work=$build/wheel

rm -rf "$work/bare" "$work/repaired" "$work/unpacked" "$build/dist"
CMAKE_BUILD_PARALLEL_LEVEL=$(getconf _NPROCESSORS_ONLN) python -m pip wheel . --quiet --no-deps \
    --no-build-isolation --config-settings "build-dir=$work/cmake" --wheel-dir "$work/bare"
auditwheel repair --wheel-dir "$work/repaired" "$work"/bare/*.whl 2>"$work/repair.log" ||
    { cat "$work/repair.log" >&2 && exit 1; }

wheel unpack --dest "$work/unpacked" "$work"/repaired/*.whl >/dev/null
python scripts/wheel_licenses.py "$work"/unpacked/*
mkdir "$build/dist"
wheel pack --dest-dir "$build/dist" "$work"/unpacked/* >/dev/null
ls "$build"/dist/*.whl
