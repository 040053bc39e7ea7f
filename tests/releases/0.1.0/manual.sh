# The commands of release 0.1's manual, as they stood. Lines that it gave as options follow `fit`.
set -eu

# README.md
build/bellfit fit data.csv --target y -o model.bf       # a GP; says what trend, cycles and effects it found
build/bellfit predict model.bf new.csv                  # means, sds and intervals, as CSV
build/bellfit report model.bf -o report.html            # the finding, pictures and checks, on one page
build/bellfit fit data.csv --target y --model linear --basis 'poly(x, degree=3) + log(z)'

# docs/commands.md
bellfit sample --kernel 'matern32(sd=1, length=0.2)' --grid x=0:1:100 --draws 5
bellfit sample --basis 'rbf(x, centers=20, bandwidth=0.05)' --prior-sd 1 --grid x=0:1:100
bellfit fit january.csv --model linear --basis 'rbf(x, centers=20)' -o january.bf
bellfit fit february.csv --like january.bf -o february.bf
bellfit merge january.bf february.bf -o both.bf

# docs/expressions.md
bellfit fit data.csv --basis  'dose + dose*age + poly(age, degree=3) + log(`mass (g)`)'
bellfit fit data.csv --kernel 'se(year) + se(year) * periodic(year, period=1) + rq(year)'
bellfit fit data.csv --kernel 'se(a, b, sd=1.5, length=[0.7, 2]) + linear(c)'
bellfit fit days.csv --kernel 'se(date, length=10y) * periodic(date, period=1y)'
bellfit fit days.csv --basis  'date + fourier(date, period=1w) + rbf(date, centers=[2020-03-01], bandwidth=14d)'

# docs/pictures.md
bellfit report model.bf -o report.html
bellfit plot effects model.bf -o effects.svg
