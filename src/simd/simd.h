/* Vector loops, written once and compiled for each instruction set. */
#ifndef BF_SIMD_SIMD_H
#define BF_SIMD_SIMD_H

#include "base/double_double.h"
#include "common/status.h"

/* The widest vector, in doubles. Counts described as padded are multiples of it. */
enum {
    BF_PAD = 8
};

/* One input over a tile of pairs: element (i, j), at i + j * rows, pairs a[i] with b[j]. If
 * `paired`, there is one column, and element i pairs a[i] with b[i]. */
typedef struct {
    const double *a;
    const double *b;
    size_t rows; /* padded */
    size_t columns;
    bool paired;
} bf_span;

/* Turns squared distances r^2 into values k, and if `slope` is not NULL into -2 dk/d(r^2), which
 * times (delta / length)^2 is the derivative by log length. `value` may be `squares`. */
typedef void (*bf_profile_loop)(size_t count, const double *squares, double variance, double shape,
                                double *value, double *slope);

typedef enum {
    BF_PROFILE_SE,
    BF_PROFILE_MATERN12,
    BF_PROFILE_MATERN32,
    BF_PROFILE_MATERN52,
    BF_PROFILE_RQ,
    BF_PROFILE_COUNT
} bf_profile;

typedef struct {
    double low;
    double high;
} bf_range;

/* A row of double-double numbers. */
typedef struct {
    double *high;
    double *low;
} bf_dd_row;

typedef struct {
    const char *name;

    /* Over tiles, with delta = a - b. Counts are padded. */
    bf_profile_loop profiles[BF_PROFILE_COUNT];
    /* out = (add ? out : 0) + (scale delta)^2 */
    void (*add_squares)(const bf_span *span, double scale, bool add, double *out);
    /* out = weight (scale delta)^2 */
    void (*weigh_squares)(const bf_span *span, double scale, const double *weight, double *out);
    /* out = (add ? out : 0) + scale (a - center)(b - center) */
    void (*add_products)(const bf_span *span, double center, double scale, bool add, double *out);
    /* tile *= delta == 0 ? same : different */
    void (*weigh_matches)(const bf_span *span, double same, double different, double *tile);
    /* With angle = pi delta / period: sin(angle), cos(angle) and the angle; the last two may be
     * NULL together. */
    void (*waves)(const bf_span *span, double period, double *sine, double *cosine, double *angle);
    /* The derivative of the rational quadratic `value` by log alpha. */
    void (*rq_shape_slope)(size_t count, const double *squares, const double *value, double alpha,
                           double *out);
    /* For a tile D: returns sum(weight * D), and adds D v to row_sums and D^T u to column_sums. */
    double (*contract)(size_t rows, size_t columns, const double *tile, const double *weight,
                       const double *u, const double *v, double *row_sums, double *column_sums);

    /* Element by element, for any count. Outputs may be inputs. */
    /* out = scale a b */
    void (*multiply)(size_t count, double scale, const double *a, const double *b, double *out);
    /* y += scale x */
    void (*add_scaled)(size_t count, double scale, const double *x, double *y);
    double (*dot)(size_t count, const double *a, const double *b);
    /* Of at least one value. Both ends are NaN unless all are finite. */
    bf_range (*range)(size_t count, const double *x);

    /* In double-double, for any count. */
    /* out = x - center, exactly; returns whether any low part is not 0 */
    bool (*dd_shift)(size_t count, const double *x, double center, bf_dd_row out);
    /* y *= x */
    void (*dd_multiply)(size_t count, bf_dd_row x, bf_dd_row y);
    /* y += scale x */
    void (*dd_add_scaled)(size_t count, bf_dd scale, bf_dd_row x, bf_dd_row y);
    /* (x, y) = (c x + s y, c y - s x) */
    void (*dd_rotate)(size_t count, bf_dd c, bf_dd s, bf_dd_row x, bf_dd_row y);
    /* Adds the upper triangle of X^T X to the row-major `gram`, `width` wide. Column j of X
     * starts at x + j * stride, has `rows` (padded) values, and has the norm norms[j]. */
    void (*dd_add_gram)(size_t rows, size_t width, const double *x, size_t stride,
                        const double *norms, bf_dd_row gram);
    /* The same, with the block's own sums rounded to doubles. */
    void (*add_plain_gram)(size_t rows, size_t width, const double *x, size_t stride,
                           bf_dd_row gram);
} bf_simd_loops;

/* The best loops that this CPU runs, or those that BELLFIT_SIMD names. */
const bf_simd_loops *bf_simd(void);

/* Fails if BELLFIT_SIMD names a path that this CPU does not have. */
bf_status bf_simd_check(bf_error *error);

/* The paths that this CPU runs, slowest first; NULL past the last. */
const bf_simd_loops *bf_simd_path(size_t index);

/* Their names, separated by spaces. */
const char *bf_simd_path_names(void);

#endif
