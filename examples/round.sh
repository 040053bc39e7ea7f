#!/bin/sh
# Usage: bellfit predict ... | ./round.sh
# Shows simple CSV in columns, with fractions rounded to four significant digits. It is for reading:
# it does not understand quoted cells.
LC_ALL=C exec awk -F, '
    {
        for (i = 1; i <= NF; i++) {
            text = $i
            if (text ~ /^-?[0-9]+(\.[0-9]+|(\.[0-9]+)?e[-+]?[0-9]+)$/)
                text = sprintf(text * text >= 1e6 ? "%.0f" : "%.4g", text)
            cell[NR, i] = text
            if (length(text) > width[i]) width[i] = length(text)
        }
        if (NF > columns) columns = NF
    }
    END {
        for (row = 1; row <= NR; row++) {
            line = ""
            for (i = 1; i <= columns; i++) line = line sprintf("  %" width[i] "s", cell[row, i])
            sub(/ +$/, "", line)
            print substr(line, 3)
        }
    }'
