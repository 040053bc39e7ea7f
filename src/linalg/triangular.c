/* Solves with a lower triangle L. The dtrsm of OpenBLAS runs at little over half the speed of its
 * dgemm, so the triangle is halved until it is small, which leaves nearly all the work to dgemm. */
#include "linalg/lapack.h"
#include "linalg/matrix.h"
#include "simd/simd.h"

enum {
    SMALL_ON_THE_LEFT = 32,
    SMALL_ON_THE_RIGHT = 24
};

typedef struct {
    bf_matrix first;
    bf_matrix below;
    bf_matrix second;
} halves;

static halves halves_of(bf_matrix lower, size_t size, size_t unit) {
    size_t half = bf_round_up(size / 2, unit);
    size_t rest = size - half;
    return (halves){bf_part(lower, 0, 0, half, half), bf_part(lower, half, 0, rest, half),
                    bf_part(lower, half, half, rest, rest)};
}

void bf_solve_lower(bf_matrix lower, bf_form form, bf_matrix b) {
    const char *letter = form == BF_PLAIN ? "N" : "T";
    /* The others repack the whole triangle, which a few columns do not repay. */
    if (b.columns <= 3) {
        for (size_t j = 0; j < b.columns; j++) {
            dtrsv_("L", letter, "N", INT(b.rows), lower.data, STRIDE(lower), bf_at(b, 0, j), INT(1),
                   1, 1, 1);
        }
        return;
    }
    if (b.rows <= SMALL_ON_THE_LEFT) {
        dtrsm_("L", "L", letter, "N", INT(b.rows), INT(b.columns), REAL(1), lower.data,
               STRIDE(lower), b.data, STRIDE(b), 1, 1, 1, 1);
        return;
    }
    halves h = halves_of(lower, b.rows, 16);
    bf_matrix top = bf_rows_of(b, 0, h.first.rows);
    bf_matrix bottom = bf_rows_of(b, h.first.rows, h.second.rows);
    bool is_plain = form == BF_PLAIN;
    bf_solve_lower(is_plain ? h.first : h.second, form, is_plain ? top : bottom);
    bf_multiply(-1, h.below, form, is_plain ? top : bottom, BF_PLAIN, 1, is_plain ? bottom : top);
    bf_solve_lower(is_plain ? h.second : h.first, form, is_plain ? bottom : top);
}

/* With L itself, the columns are solved from the last to the first. */
static void solve_small(double scale, bf_matrix lower, bf_form form, bf_matrix b) {
    double rows[SMALL_ON_THE_RIGHT * SMALL_ON_THE_RIGHT];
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

void bf_solve_right(double scale, bf_matrix lower, bf_form form, bf_matrix b) {
    if (b.rows == 0 || b.columns == 0) {
        return;
    }
    if (b.columns <= SMALL_ON_THE_RIGHT) {
        solve_small(scale, lower, form, b);
        return;
    }
    halves h = halves_of(lower, b.columns, 12);
    bf_matrix left = bf_columns(b, 0, h.first.rows);
    bf_matrix right = bf_columns(b, h.first.rows, h.second.rows);
    bool is_plain = form == BF_PLAIN;
    bf_solve_right(scale, is_plain ? h.second : h.first, form, is_plain ? right : left);
    bf_multiply(-1, is_plain ? right : left, BF_PLAIN, h.below, form, scale,
                is_plain ? left : right);
    bf_solve_right(1, is_plain ? h.first : h.second, form, is_plain ? left : right);
}
