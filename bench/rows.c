/* Usage: bench_rows ROWS
 * Writes CSV rows of y = 5 + 2 a + 3 b + noise, in whole numbers, fast enough to feed a pipe. */
#include "base/random.h"

#include <stdio.h>
#include <stdlib.h>

static char *put_number(char *text, unsigned value, char separator) {
    if (value >= 10) {
        text = put_number(text, value / 10, separator) - 1;
    }
    *text++ = (char)('0' + value % 10);
    *text++ = separator;
    return text;
}

int main(int argc, char **argv) {
    static char buffer[1 << 16];
    char *end = buffer;
    puts("a,b,y");
    for (uint64_t row = argc > 1 ? strtoull(argv[1], NULL, 10) : 0; row > 0; row--) {
        uint64_t bits = bf_mix_bits(row);
        unsigned a = bits & 0xFFF;
        unsigned b = bits >> 12 & 0xFFF;
        unsigned noise = (unsigned)((bits >> 24) % 11); /* its mean is the intercept */
        end = put_number(end, a, ',');
        end = put_number(end, b, ',');
        end = put_number(end, 2 * a + 3 * b + noise, '\n');
        if (row == 1 || end > buffer + sizeof buffer - 64) {
            fwrite(buffer, 1, (size_t)(end - buffer), stdout);
            end = buffer;
        }
    }
    return fflush(stdout) != 0;
}
