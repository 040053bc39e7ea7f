#!/bin/sh
# Usage: make_samples.sh BELLFIT FOLDER
# Writes simulated rows, a model of each kind, and what each predicts at points.csv.
set -eu
bellfit=$(realpath "$1")
mkdir "$2" # never over a released version
cd "$2"
export LC_ALL=C

# Writes rows $1 to $2. The sines of squares stand for noise, since each awk has its own rand.
simulate() {
    awk -v first="$1" -v last="$2" 'BEGIN {
        printf "g,many,t,a,b,c,gap,lon,lat,s,o,n,side,y,holed,growth,"
        print "count,events,word,share,limit,piled,uneven"
        for (i = first; i <= last; i++) {
            a = 1 + (i * 0.618034 % 1) * 4; b = 1 + (i * 0.414214 % 1) * 2; c = i * 0.732051 % 1
            e = sin(i * i); f = sin(a) + b / 2; y = f + (i % 3 == 1) / 2 + e / 5
            printf "%s,L%03d,%d-%02d-15,%.2f,%.2f,%.2f,%s,%.1f,%.1f,", substr("pqr", i % 3 + 1, 1),
                i % 128, 2020 + int(i / 12), i % 12 + 1, a, b, c, i % 7 ? sprintf("%.2f", b) : "",
                a * 30, b * 20
            printf "%.2f,%.1f,%d,%s,%.3f,%s,%.3f,", 0.1 + i % 3 / 20, i % 4 / 10, 1 + i % 2,
                i % 5 ? "none" : "right", y, i % 8 ? sprintf("%.3f", y) : "", exp(a + e / 3)
            printf "%d,%d,%s,%.3f,%s,%.3f,%.3f\n", exp(f + e / 2),
                int((1 + i % 2) * (f + e + 2) / 5.5 + 0.5), (f + e > 1 ? "yes" : "no"), 1 / (1 + exp(1 - y)),
                (y < 0.5 ? "<0.5" : sprintf("%.3f", y)), (y < 0.5 ? 0.5 : y > 2 ? 2 : y),
                a + e * (0.05 + c * c)
        }
    }'
}

record() { "$bellfit" predict "$1.bf" points.csv --quiet -o "$1.csv"; }

# Usage: sample_of DATA NAME OPTION...
sample_of() {
    data=$1
    name=$2
    shift 2
    "$bellfit" fit "$data" --quiet --target y --inputs a,b -o "$name.bf" "$@"
    record "$name"
}

sample() { sample_of rows.csv "$@"; }
linear() { sample "$@" --model linear; }
gp() { sample "$@" --hyper map; }

simulate 0 23 > rows.csv
# Among the rows, beyond them, in a new level, and with a gap.
cat > points.csv <<'END'
g,many,t,a,b,c,gap,lon,lat,s,o,n,growth
p,L000,2020-01-15,1.00,1.00,0.00,1.00,30,20,0.10,0.0,1,3
q,L007,2021-03-28,2.50,2.20,0.40,2.20,75,44,0.15,0.1,2,12
r,L033,2022-02-15,4.10,1.30,0.90,,123,26,0.20,0.2,2,60
q,L069,2022-07-15,9.00,8.00,0.50,8.00,-90,-10,0.10,0.0,1,-1
new,L001,2021-10-31,3.00,2.00,0.20,2.00,90,40,0.10,0.3,1,20
END

# Linear models.
linear linear --basis 'poly(a, degree=2) + a*b + b + log(b) + rbf(a, centers=2)'
linear linear_mle --estimate mle --basis 'sqrt(a) + fourier(b, period=3)'
linear linear_weighted --noise-column s --count-column n --offset o --prior ard
echo '{"mean": [0, 1], "covariance": [[2, 1], [1, 3]]}' |
    linear linear_prior --estimate map --no-intercept --prior /dev/stdin
linear linear_typed --inputs a,g,t --basis 'a*g + g + a + fourier(t, period=1y)' --missing -99
linear linear_positions --inputs 4,5 --basis '`4` + `5`' --prior-sd 2 --intercept-sd 9 --ignore c
linear linear_ridge --estimate map --prior-sd 1 --noise 0.5
simulate 0 59 | cut -d, -f2,4,5,14 | "$bellfit" fit - --quiet --model linear -o linear_left_out.bf
record linear_left_out
linear linear_filled --inputs a,gap --missing-inputs fill
linear linear_unfinished --inputs a,g --target holed
linear linear_zone --inputs t --basis 't + weekday(t)' --zone Europe/Berlin
linear linear_groups --group g
linear linear_monotone --basis 'poly(a, degree=3) + b' --decreasing a --increasing b
linear linear_by --by n
# A level of one row, whose fit fails.
sed '2s/,0.0,1,right,/,0.0,7,right,/' rows.csv |
    sample_of - linear_by_failed --model linear --estimate mle --by n
simulate 0 169 | sample_of - linear_levels_apart --model linear --inputs a,many

# Each family, under both models.
for model in linear gp; do
    $model ${model}_student --family student
    $model ${model}_poisson --family poisson --target count --exposure n
    $model ${model}_negbinomial --family negbinomial --target count
    $model ${model}_binomial --family binomial --target word --event no
    $model ${model}_probit --family binomial --link probit --target events --trials n
    $model ${model}_gamma --family gamma --target growth
    $model ${model}_beta --family beta --target share
    $model ${model}_censored --censored side
    $model ${model}_limit_cells --target limit
    $model ${model}_bounded --target piled --floor 0.5 --ceiling 2
    $model ${model}_log --target growth --log-target
    $model ${model}_power --target growth --warp 0.5
done

# Each solver, and each kind of kernel.
gp gp_exact --kernel 'rq(a) + se(b) * periodic(a, period=6) + linear(b)' --basis b \
    --noise-column s --count-column n --offset o
sample gp_averaged --inputs a --kernel matern52 --hyper average
gp gp_search --kernel search --candidates 9 --time-limit 600 --seed 1
sample gp_varying --kernel 'change(a, se(b), linear(b))' --noise varying --hyper ml
gp gp_sphere --inputs lon,lat --kernel 'matern32(sphere(lon, lat))'
gp gp_rotated --kernel 'se(a, b, rotate=true)'
gp gp_transforms --inputs a,b,t --kernel 'se(log(a), inverse(b)) + category(month(t)) + brownian(t)'
gp gp_groups --group g --group-basis a
sample gp_monotone --inputs a --kernel matern52 --decreasing a
gp gp_statespace --inputs a,g --kernel 'matern32(a) * category + periodic(a, period=6)' \
    --basis g --solver statespace
gp gp_statespace_student --inputs a --kernel matern32 --solver statespace --family student --degrees 4
gp gp_vecchia --inputs a,b,g --neighbors 3 --noise-column s
gp gp_vecchia_poisson --neighbors 5 --family poisson --target count
gp gp_vecchia_sphere --inputs lon,lat --kernel 'matern32(sphere(lon, lat))' --neighbors 5
gp gp_vecchia_rotated --kernel 'matern32(a, b, rotate=true)' --neighbors 5
simulate 0 399 | sample_of - gp_vecchia_rings --neighbors 20 --noise 0.01 \
    --kernel 'matern12(sd=1, length=3)'
gp gp_sparse --inputs a,b,g --inducing 6 --basis b --count-column n
gp gp_sparse_binomial --inducing 6 --family binomial --target word
simulate 0 29 | sample_of - gp_sparse_monotone --hyper map --inducing 6 --increasing b

# What an automatic fit chooses. These need more rows.
simulate 0 59 | sample_of - auto_members --inputs a,gap,g --members 3
simulate 0 59 | sample_of - auto_warp --target growth
simulate 0 59 | sample_of - auto_logs --inputs growth --target a --members 2
simulate 0 119 | sample_of - auto_varying --inputs a,c --target uneven --family normal --warp none
simulate 0 79 | sample_of - auto_bounded --target piled --members 1
simulate 0 79 | sample_of - auto_counts --inputs a --target count
simulate 0 59 | sample_of - auto_series --inputs t --time t --zone Europe/Berlin
simulate 0 59 | sample_of - auto_groups --inputs a --group g
gp gp_search_cut_short --kernel search --time-limit 0.000001
sample auto_cut_short --time-limit 0.000001
simulate 0 2099 | sample_of - auto_layers --inputs a,b,c
