#!/bin/sh
# Usage: setup.sh GROUP...   (build, test, browser, lint, aarch64, clang)
# On Debian and Ubuntu, installs the groups' missing packages. Elsewhere it names missing
# programs, and CMake then names missing libraries.
set -eu

# "a|b" is met by either, and installs the first.
packages=""
programs=""
for group in "$@"; do
    case $group in
    build)
        packages="$packages gcc g++ libc6-dev cmake libopenblas-openmp-dev|libopenblas-pthread-dev"
        packages="$packages libsleef-dev libjansson-dev libfast-float-dev zlib1g-dev"
        packages="$packages libzip-dev libexpat1-dev libcctz-dev tzdata"
        programs="$programs cc c++ cmake"
        ;;
    test)
        packages="$packages libcmocka-dev pkgconf|pkg-config python3 python3-venv ca-certificates"
        packages="$packages groff-base git locales"
        programs="$programs pkg-config python3 groff git"
        ;;
    browser)
        # Ubuntu has it only as a snap. Without it, the report's tests say that they skipped.
        if grep -qx ID=debian /etc/os-release 2>/dev/null; then
            packages="$packages chromium fonts-liberation"
        fi
        ;;
    lint)
        packages="$packages clang-format clang-tidy libomp-dev"
        programs="$programs clang-format clang-tidy"
        ;;
    aarch64)
        packages="$packages gcc-aarch64-linux-gnu g++-aarch64-linux-gnu qemu-user"
        programs="$programs apt-get aarch64-linux-gnu-gcc qemu-aarch64"
        ;;
    clang)
        packages="$packages clang libclang-rt-dev libomp-dev"
        programs="$programs clang"
        ;;
    *)
        echo "setup.sh: unknown group '$group'" >&2
        exit 2
        ;;
    esac
done

missing=""
if ! command -v apt-get >/dev/null || ! command -v dpkg-query >/dev/null; then
    for program in $programs; do
        command -v "$program" >/dev/null || missing="$missing $program"
    done
    [ -z "$missing" ] && exit 0
    echo "Please install:$missing. The Debian packages needed are:$packages" >&2
    exit 1
fi

for choices in $packages; do
    # shellcheck disable=SC2046
    dpkg-query -W -f '${db:Status-Status}\n' $(echo "$choices" | tr '|' ' ') 2>/dev/null |
        grep -qx installed || missing="$missing ${choices%%|*}"
done
[ -z "$missing" ] && exit 0

as_root=""
if [ "$(id -u)" -ne 0 ]; then
    if ! command -v sudo >/dev/null; then
        echo "Packages are missing, and there is no sudo. As root, run: apt-get install$missing" >&2
        exit 1
    fi
    as_root=sudo
fi
echo "Installing missing packages:$missing"
$as_root apt-get update -qq || echo "Could not refresh every package list; trying anyway." >&2
# shellcheck disable=SC2086
$as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing
