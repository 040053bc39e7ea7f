# Usage: fixed.sh ROWS. Fits in which nothing is searched for. Release 0.1 printed fixed.csv.
set -eu
rows=$1

predictions() {
    bellfit fit "$rows" --quiet -o m.bf "$@"
    bellfit predict m.bf --quiet --at a=2.5,b=2,g=p --at a=6,b=0.5,g=q | cut -d, -f4- | tail -n +2
}

gp() { predictions --inputs a,b,g --noise 0.3 --prior-sd 2 --intercept-sd 3 "$@"; }
linear() { predictions --inputs a,b,g --model linear "$@"; }

gp --solver exact --basis b --kernel 'se(a, b, sd=1, length=[1, 2]) * category(g, sd=1, correlation=0.5)'
gp --solver statespace --basis 'b + g' --kernel 'matern32(a, sd=1, length=2)'
gp --solver sparse --inducing 6 --basis g --kernel 'matern52(a, b, sd=1, length=2)'
linear --noise 0.3 --prior-sd 2 --basis 'poly(a, degree=2) + log(b) + g'
linear --estimate mle
linear --prior flat
