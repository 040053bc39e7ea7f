#!/bin/sh
# Usage: test_aarch64.sh FOLDER
# On Debian: cross-compiles for AArch64 in FOLDER, and runs the C tests under qemu-user. The arm64
# libraries are unpacked there, and not installed.
set -eu
mkdir -p "$1"
folder=$(cd "$1" && pwd)
root=$folder/root
libraries=$root/usr/lib/aarch64-linux-gnu

if [ ! -d "$libraries" ]; then
    mkdir -p "$folder/lists/partial" "$folder/debs"
    apt="apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o Dir::State::Lists=$folder/lists"
    apt="$apt -o Dir::Cache=$folder -o Dir::State::Status=/dev/null"
    $apt update
    (cd "$folder/debs" && $apt download libopenblas0-openmp libopenblas-openmp-dev libgfortran5 \
        libsleef3 libsleef-dev libjansson4 libjansson-dev zlib1g zlib1g-dev libcmocka0 libcmocka-dev)
    for package in "$folder"/debs/*.deb; do
        dpkg-deb -x "$package" "$root"
    done
    cp -L "$root"/lib/aarch64-linux-gnu/libz.so.1 "$libraries" 2>/dev/null || true
    ln -sf libz.so.1 "$libraries/libz.so"
fi

path=$libraries:$libraries/openblas-openmp
cmake -S . -B "$folder/build" --log-level=WARNING -DCMAKE_SYSTEM_NAME=Linux \
    -DCMAKE_SYSTEM_PROCESSOR=aarch64 -DCMAKE_C_COMPILER=aarch64-linux-gnu-gcc \
    -DCMAKE_CXX_COMPILER=aarch64-linux-gnu-g++ -DCMAKE_PREFIX_PATH="$root/usr" \
    -DCMAKE_LIBRARY_PATH="$libraries/openblas-openmp" -DCMAKE_EXE_LINKER_FLAGS="-Wl,-rpath-link,$path" \
    -DCMAKE_CROSSCOMPILING_EMULATOR="qemu-aarch64;-L;/usr/aarch64-linux-gnu;-E;LD_LIBRARY_PATH=$path" \
    -DBELLFIT_TESTS=ON -DBELLFIT_TOOL=OFF
jobs=$(getconf _NPROCESSORS_ONLN)
cmake --build "$folder/build" --parallel "$jobs" -- --no-print-directory
cd "$folder/build" && OMP_WAIT_POLICY=passive ctest --output-on-failure --parallel "$jobs"
