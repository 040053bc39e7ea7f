#!/bin/sh
# Usage: reactor.sh RUNS
# Stands in for a laboratory in the guide to experiments. It fills in each empty yield of RUNS, whose
# first columns are temp, hours, catalyst and yield. The best is 85, at 62 degrees for 7 hours with B.
set -eu
filled=$(LC_ALL=C awk -F, -v OFS=, '
    NR > 1 && $4 == "" {
        distance = (($1 - 62) / 25) ^ 2 + (($2 - 7) / 6) ^ 2
        $4 = sprintf("%.1f", 30 + ($3 == "B" ? 55 : 45) * exp(-distance))
    }
    { print }' "$1")
echo "$filled" > "$1"
