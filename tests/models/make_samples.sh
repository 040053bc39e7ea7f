#!/bin/sh
# Usage: make_samples.sh BELLFIT FOLDER
set -eu
bellfit=$1
folder=$2
rows=$(dirname "$0")/rows.csv

sample() {
    name=$1
    shift
    "$bellfit" fit "$rows" --quiet --inputs a,b -o "$folder/$name.bf" "$@"
    "$bellfit" predict "$folder/$name.bf" "$rows" -o "$folder/$name.csv"
}

mkdir -p "$folder"
sample linear --model linear --basis 'poly(a, degree=2) + a*b + b + log(b) + rbf(a, centers=2)'
sample linear_mle --model linear --estimate mle --basis 'sqrt(a) + fourier(b, period=3)'
sample linear_weighted --model linear --noise-column s --count-column n --offset o --prior ard
echo '{"mean": [0, 1], "covariance": [[2, 1], [1, 3]]}' |
    sample linear_prior --model linear --estimate map --no-intercept --prior /dev/stdin
sample gp_exact
sample gp_exact_trend --kernel 'rq(a) + se(b) * periodic(a, period=6) + linear(b)' --basis b \
    --noise-column s --count-column n --offset o
sample linear_typed --model linear --inputs a,g,t --basis 'a*g + g + a + fourier(t, period=1y)' \
    --missing -99
sample gp_exact_typed --inputs g,t
sample gp_exact_search --kernel search --candidates 9 --hyper map
sample gp_exact_varying --kernel 'change(a, se(b), linear(b))' --noise varying --hyper ml
sample gp_exact_log --target b --inputs a --log-target
sample gp_statespace --inputs a,g --kernel 'matern32(a) * category + periodic(a, period=6)' \
    --basis g --solver statespace --hyper map
sample gp_statespace_averaged --inputs a --kernel matern52 --solver statespace
sample gp_vecchia --inputs a,b,g --neighbors 3 --noise-column s
sample gp_sparse --inputs a,b,g --inducing 6 --basis b --count-column n
# Rings of neighbours need more rows.
awk -v OFS=, 'BEGIN { print "a,b,y"
    for (i = 0; i < 400; i++) print i % 20 / 2, int(i / 20) / 5, sin(i % 20 / 3) + sin(i * i) / 9 }' |
    "$bellfit" fit - --quiet --neighbors 20 --kernel 'matern12(sd=1, length=3)' --noise 0.01 \
        -o "$folder/gp_vecchia_rings.bf"
"$bellfit" predict "$folder/gp_vecchia_rings.bf" "$rows" -o "$folder/gp_vecchia_rings.csv"
