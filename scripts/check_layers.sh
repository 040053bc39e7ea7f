#!/bin/sh
# Checks the rules under "Layers" in docs/architecture.md.
set -eu
cd "$(dirname "$0")/.."

layers="base simd linalg optimize frame expr basis kernel archive summary likelihood linear gp infer"
layers="$layers spec select model predict diagnose assess explain fit store engine by backtest"
layers="$layers decide export"
solvers="exact statespace vecchia sparse"
most_files=20
most_cli_lines=5000
status=0

fail() {
    echo "$1" >&2
    status=1
}

any_of() {
    echo "($(echo "$*" | sed 's/^ *//; s/ *$//; s/  */|/g'))"
}

# forbid RULE PATTERN ALLOWED FOLDER...: only paths that begin as ALLOWED may hold the pattern.
forbid() {
    rule=$1 pattern=$2 allowed=$3
    shift 3
    if grep -rniIE "$pattern" "$@" | grep -vE "^$allowed"; then
        fail "^ $rule"
    fi
}

forbid_includes() {
    forbid "$1 may not include that" "#include \"$(any_of "$2")" '$' "$1"
}

later=$layers
for layer in $layers; do
    later=${later#*"$layer"}
    forbid_includes "src/$layer" "$(any_of "$later io cli")/ bellfit_io"
done
forbid_includes common "$(any_of "$layers io cli")/ bellfit_io"
forbid_includes io "$(any_of "$layers cli")/"
forbid_includes cli "$(any_of "$layers")/"
forbid "only src/linalg may name BLAS or LAPACK" '#include "linalg/lapack' src/linalg/ src

for folder in src/*/; do
    echo "$folder" | grep -qxE "src/$(any_of "$layers")/" || fail "$folder is not among the layers"
done

# A solver's name may be an everyday word too, so it counts only where it can mean the solver.
listing='src/gp/solvers\.[ch] src/base/option_table\.c cli/command_table\.c'
choosing='src/spec/ src/select/solver_ src/select/tuning\.h'
for solver in $solvers; do
    names="bf_${solver}_solver|gp/$solver/|(solver|name)\W+$solver\b|named\(\"$solver"
    [ "$solver" = exact ] || names="$names|_${solver}_|\"$solver\b|$solver (solver|gp)"
    forbid "ask a solver's traits, not whether it is $solver" "$names" \
        "$(any_of "src/gp/$solver/ $listing $choosing")" src common io cli
done
forbid "ask a solver's traits, not which one it is" \
    'gp/solvers\.h|[=!]= bf_\w+_solver\b|strcmp\([^;]*solver->name' \
    "$(any_of "src/gp/\w+/solver\.c $listing $choosing")" src

forbid "only src/likelihood may look inside a likelihood" \
    'likelihood/(warp|family)\.h|(\.|->)warp\b|likelihood(\.|->)family' src/likelihood/ src
forbid "ask the likelihood, not whether the target is a log" \
    'log[_-]target|\bis_log\b|log_warp|scale[^;]*, "log"' \
    "$(any_of 'src/likelihood/ src/base/option_table\.c')" src common io cli
forbid "ask the model's scale, not whether the target is a log" '[[(]"log_target"[])]' '$' python

for folder in $(find src -type d); do
    [ "$(find "$folder" -maxdepth 1 -name '*.c' | wc -l)" -le $most_files ] ||
        fail "$folder has more than $most_files C files"
done
[ "$(find cli -name '*.[ch]' -exec cat {} + | wc -l)" -lt $most_cli_lines ] ||
    fail "cli has $most_cli_lines lines or more"

exit $status
