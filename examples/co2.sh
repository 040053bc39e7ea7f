#!/bin/sh
# Usage: co2.sh BELLFIT MODEL REPORT
# Fits 44 years of Mauna Loa CO2, forecasts the next year, and writes a report that sets ten years'
# forecast beside what was then measured. The trend and the yearly cycle are found from the data.
set -eu
bellfit=$1
model=$2
report=$3
data=$(dirname "$0")/co2.csv
later=$(dirname "$0")/co2_later.csv

printf "\n\$ bellfit fit %s -o %s\n\n" "$data" "$model"
"$bellfit" fit "$data" -o "$model"

printf '\n$ bellfit predict %s --ahead 12    (rounded here)\n\n' "$model"
forecast=$("$bellfit" predict "$model" --ahead 12)
echo "$forecast" | LC_ALL=C awk -F, '
    NR == 1 { printf "%9s %9s %9s %9s %9s\n", $1, $2, $3, $4, $5; next }
            { printf "%9.2f %9.2f %9.2f %9.2f %9.2f\n", $1, $2, $3, $4, $5 }'

printf '\n$ bellfit report %s --ahead 120 --data %s -o %s\n' "$model" "$later" "$report"
"$bellfit" report "$model" --ahead 120 --data "$later" -o "$report"
