#include "base/quasi_random.h"

static size_t next_prime(size_t number) {
    for (number++;; number++) {
        size_t divisor = 2;
        while (divisor * divisor <= number && number % divisor != 0) {
            divisor++;
        }
        if (divisor * divisor > number) {
            return number;
        }
    }
}

static size_t random_below(bf_random *random, size_t limit) {
    return (size_t)(bf_random_uniform(random) * (double)limit);
}

/* Each digit goes through its own random linear map. The points whose leading digit is k are the
 * first so many, moved by that digit's share of a cell. */
static void fill_coordinate(bf_random *random, size_t count, size_t base, double *values,
                            size_t stride) {
    double cell = 1;
    values[0] = 0;
    for (size_t filled = 1; filled < count; filled *= base) {
        size_t factor = 1 + random_below(random, base - 1);
        size_t shift = random_below(random, base);
        cell /= (double)base;
        for (size_t k = bf_min(base, (count + filled - 1) / filled); k-- > 0;) {
            double move = (double)((k * factor + shift) % base) * cell;
            for (size_t i = 0; i < filled && k * filled + i < count; i++) {
                values[(k * filled + i) * stride] = values[i * stride] + move;
            }
        }
    }
    for (size_t i = 0; i < count; i++) {
        values[i * stride] += cell * bf_random_uniform(random);
    }
}

void bf_quasi_random_points(bf_random *random, size_t count, size_t dimensions, double *points) {
    size_t base = 1;
    for (size_t d = 0; count > 0 && d < dimensions; d++) {
        base = next_prime(base);
        fill_coordinate(random, count, base, points + d, dimensions);
    }
}

double bf_radical_inverse(size_t index, size_t base) {
    double value = 0;
    for (double cell = 1; index > 0; index /= base) {
        cell /= (double)base;
        value += (double)(index % base) * cell;
    }
    return value;
}
