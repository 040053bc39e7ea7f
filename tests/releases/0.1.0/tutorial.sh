# The commands of release 0.1's tutorial, as they stood.
set -euo pipefail

bellfit fit line.csv --model linear --estimate mle -o mle.bf
bellfit plot fit mle.bf --data line.csv -o mle.svg
bellfit fit line.csv --model linear --prior-sd 1 --noise 1 -o bayes.bf --quiet
bellfit plot graph mle.bf bayes.bf -o graph.svg
bellfit plot contours bayes.bf -o contours.svg
for degree in 6 8; do \
    poly="wave.csv --model linear --basis poly(x,degree=$degree) --quiet"; \
    bellfit fit $poly --estimate mle -o mle$degree.bf; \
    bellfit fit $poly --estimate map --prior-sd 1 --noise 0.2 -o map$degree.bf; \
    bellfit fit $poly --prior-sd 1 --noise 0.2 -o bayes$degree.bf; \
    bellfit plot fit bayes$degree.bf mle$degree.bf map$degree.bf --data wave.csv \
        --grid x=-2:2:200 -o degree$degree.svg; \
  done
bellfit fit wave.csv --model linear --basis 'rbf(x, centers=12, bandwidth=0.6)' \
    --prior-sd 1 --noise 0.2 -o bumps.bf --quiet
bellfit plot draws bumps.bf --data wave.csv -o draws.svg
bellfit plot covariance bumps.bf -o covariance.svg
bellfit plot fit bumps.bf --data wave.csv --at x=-1 --at x=0.5 -o density.svg
bellfit predict bumps.bf --at x=-1 --at x=0.5 | cut -d, -f1-3
for bandwidth in 0.05 1; do \
    bellfit fit wave.csv --model linear --basis "rbf(x, centers=60, bandwidth=$bandwidth)" \
        --prior-sd 0.7 --noise 0.2 -o bandwidth$bandwidth.bf --quiet; \
  done
bellfit compare bandwidth0.05.bf bandwidth1.bf
bellfit plot compare bandwidth0.05.bf bandwidth1.bf --data wave.csv -o compare.svg
bellfit fit wave.csv -o gp.bf --quiet
bellfit plot fit gp.bf --grid x=-3:3:200 -o gp.svg
bellfit fit co2.csv -o co2.bf --quiet
bellfit plot fit co2.bf --ahead 120 -o co2.svg
bellfit plot components co2.bf --ahead 120 -o components.svg
bellfit plot calibration co2.bf -o calibration.svg
bellfit report co2.bf --ahead 120 -o co2.html
