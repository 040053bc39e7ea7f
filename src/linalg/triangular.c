/* Solves with a lower triangle L. The dtrsm of OpenBLAS runs at little over half the speed of its
 * dgemm, so the solves that take the time avoid it. */
#include "linalg/lapack.h"
#include "linalg/matrix.h"
#include "simd/simd.h"

enum {
    SMALL = 24
};

void bf_solve_lower(bf_matrix lower, bf_form form, bf_matrix b) {
    if (form == BF_PLAIN) {
        bf_simd()->solve_lower(b.rows, lower.data, lower.stride, b.columns, b.data, b.stride);
    } else if (b.columns > 3) {
        dtrsm_("L", "L", "T", "N", INT(b.rows), INT(b.columns), REAL(1), lower.data, STRIDE(lower),
               b.data, STRIDE(b), 1, 1, 1, 1);
    } else { /* dtrsm repacks the whole triangle, which a few columns do not repay */
        for (size_t j = 0; j < b.columns; j++) {
            dtrsv_("L", "T", "N", INT(b.rows), lower.data, STRIDE(lower), bf_at(b, 0, j), INT(1), 1,
                   1, 1);
        }
    }
}

/* With L itself, the columns are solved from the last to the first. */
static void solve_small(double scale, bf_matrix lower, bf_form form, bf_matrix b) {
    double rows[SMALL * SMALL];
    size_t last = b.columns - 1;
    for (size_t j = 0; j <= last; j++) {
        double *row = rows + j * b.columns;
        for (size_t k = 0; k <= j; k++) {
            row[k] = form == BF_PLAIN ? -*bf_at(lower, last - k, last - j) : -*bf_at(lower, j, k);
        }
        row[j] = -1 / row[j];
    }
    ptrdiff_t stride = (ptrdiff_t)b.stride;
    bf_simd()->substitute(b.rows, b.columns, scale, rows, bf_at(b, 0, form == BF_PLAIN ? last : 0),
                          form == BF_PLAIN ? -stride : stride);
}

/* The triangle is halved until it is small, which leaves nearly all the work to dgemm. */
void bf_solve_right(double scale, bf_matrix lower, bf_form form, bf_matrix b) {
    if (b.rows == 0 || b.columns == 0) {
        return;
    }
    if (b.columns <= SMALL) {
        solve_small(scale, lower, form, b);
        return;
    }
    size_t half = bf_round_up(b.columns / 2, SMALL / 2);
    size_t rest = b.columns - half;
    bf_matrix corners[2] = {bf_part(lower, 0, 0, half, half),
                            bf_part(lower, half, half, rest, rest)};
    bf_matrix sides[2] = {bf_columns(b, 0, half), bf_columns(b, half, rest)};
    size_t first = form == BF_PLAIN ? 1 : 0;
    bf_solve_right(scale, corners[first], form, sides[first]);
    bf_multiply(-1, sides[first], BF_PLAIN, bf_part(lower, half, 0, rest, half), form, scale,
                sides[1 - first]);
    bf_solve_right(1, corners[1 - first], form, sides[1 - first]);
}
