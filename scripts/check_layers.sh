#!/bin/sh
# Each folder of src/ may include only those before it, the tool none of them, and only linalg/
# may name BLAS or LAPACK.
set -eu
cd "$(dirname "$0")/.."

layers="base simd linalg optimize frame expr basis kernel linear gp select model"
status=0
forbid() {
    if grep -rnE "#include \"($2)" "$1"; then
        status=1
    fi
}

later=$layers
for layer in $layers; do
    later=${later#"$layer"}
    later=${later# }
    forbid "src/$layer" "($(echo "$later cli" | sed 's/^ //; s/ /|/g'))/"
    [ "$layer" = linalg ] || forbid "src/$layer" "linalg/lapack"
done
forbid cli "($(echo "$layers" | tr ' ' '|'))/"
forbid common "($(echo "$layers cli" | tr ' ' '|'))/"

[ $status -eq 0 ] || echo "These includes cross the layers in docs/architecture.md." >&2
exit $status
