/* Vector loops, written once and compiled for each instruction set. */
#ifndef BF_SIMD_SIMD_H
#define BF_SIMD_SIMD_H

#include "base/double_double.h"
#include "common/status.h"
#include "simd/chain.h"

/* The widest vector, in doubles. Counts described as padded are multiples of it. */
enum {
    BF_PAD = 8,
    BF_LANE_BLOCK = 4,
    BF_LEAF_SIZE = 32
};

/* Which points of a and b the element (i, j) of a tile pairs. */
typedef enum {
    BF_PAIR_ALL,      /* a[i] with b[j] */
    BF_PAIR_DIAGONAL, /* a[i] with b[i], in one column */
    /* BF_PAD sets of points are interleaved, and each meets only itself: a[i] with
     * b[j * BF_PAD + i % BF_PAD]. */
    BF_PAIR_LANES
} bf_pairing;

/* One input over a tile of pairs, whose element (i, j) is at i + j * rows. */
typedef struct {
    const double *a;
    const double *b;
    size_t rows; /* padded */
    size_t columns;
    bf_pairing pairing;
} bf_span;

static inline size_t bf_partner(bf_pairing pairing, size_t i, size_t j) {
    return pairing == BF_PAIR_ALL ? j : pairing == BF_PAIR_DIAGONAL ? i : j * BF_PAD + i % BF_PAD;
}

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
    /* out = (add ? out : 0) + the sum of (scales[d] delta_d)^2, over spans of one shape */
    void (*add_squares)(const bf_span *spans, size_t count, const double *scales, bool add,
                        double *out);
    /* out = weight (scale delta)^2 */
    void (*weigh_squares)(const bf_span *span, double scale, const double *weight, double *out);
    /* With a mix = the sum of scales[d] delta_d over two or three spans: out += mix^2 */
    void (*add_mixed_squares)(const bf_span *spans, size_t count, const double *scales,
                              double *out);
    /* out = weight mix (scale delta_own) */
    void (*weigh_mixed_products)(const bf_span *spans, size_t count, const double *scales,
                                 size_t own, double scale, const double *weight, double *out);
    /* out = (add ? out : 0) + the sum of scales[d] (a_d - centers[d])(b_d - centers[d]) */
    void (*add_products)(const bf_span *spans, size_t count, const double *centers,
                         const double *scales, bool add, double *out);
    /* out = tile (delta == 0 ? same : different); they may be one */
    void (*weigh_matches)(const bf_span *span, double same, double different, const double *tile,
                          double *out);
    /* With angle = pi delta / period: sin(angle), cos(angle) and the angle; the last two may be
     * NULL together. */
    void (*waves)(const bf_span *span, double period, double *sine, double *cosine, double *angle);
    /* The derivative of the rational quadratic `value` by log alpha. */
    void (*rq_shape_slope)(size_t count, const double *squares, const double *value, double alpha,
                           double *out);
    /* For a tile D: returns sum(weight * D), and adds D v to row_sums and D^T u to column_sums. */
    double (*contract)(size_t rows, size_t columns, const double *tile, const double *weight,
                       const double *u, const double *v, double *row_sums, double *column_sums);

    /* On BF_PAD matrices at once. Entry k of a vector is at k * BF_PAD + lane, and a matrix's rows
     * are `stride` apart. Sizes and counts are multiples of BF_LANE_BLOCK. */
    /* The lower triangle becomes L, with the inverses of its diagonal; infinite if singular. */
    void (*lane_cholesky)(size_t size, double *matrix, size_t stride);
    /* x = L^-1 x, for each of `count` vectors that are `stride` apart */
    void (*lane_solve)(size_t size, const double *factor, size_t stride, size_t count,
                       double *vectors);
    /* weights = L^-T weights */
    void (*lane_solve_back)(size_t size, const double *factor, size_t stride, double *weights);
    /* y += D x, for the part of a symmetric D that a tile holds: `rows` rows from `top`, in a block
     * of columns from `left`, and the mirror image of those above the block. */
    void (*lane_multiply)(size_t top, size_t rows, size_t left, const double *tile, const double *x,
                          double *y);
    void (*lane_dot)(size_t size, const double *a, const double *b, double *sums);

    /* The sums of min((leaf - point)^2, cap) for BF_LEAF_SIZE points, which lie dimension by
     * dimension. */
    void (*leaf_distances)(size_t dimensions, const double *leaf, const double *point,
                           const double *caps, double *squares);
    /* Returns a bit for each of them whose square is in the range, and whose rank is below
     * `before`. */
    uint32_t (*leaf_matches)(const double *squares, bf_range range, const uint32_t *ranks,
                             uint32_t before);

    /* See chain.h. `work` has BF_CHAIN_WORK vectors. */
    /* Takes the sites into the state, and into the tangent's if there is one. */
    void (*chain_filter)(const bf_chain *chain, const bf_chain_steps *steps, double *state,
                         const bf_chain_tangent *tangent, double *work);
    /* Takes site i into a smoother's state. Writes its entry of K^-1 and its row of K^-1 y. */
    void (*chain_smooth)(const bf_chain *chain, const bf_chain_steps *steps, size_t i,
                         double *state, double *precision, double *dual, double *work);
    /* Moves a smoother's state back in time. */
    void (*chain_retreat)(const bf_chain *chain, double gap, double *state, double *work);
    /* x = A x or A^T x, for each of the vectors */
    void (*chain_move)(const bf_chain *chain, double gap, bool is_transposed, size_t count,
                       double *vectors, double *work);

    /* Element by element, for any count. Outputs may be inputs. */
    /* out = scale a b */
    void (*multiply)(size_t count, double scale, const double *a, const double *b, double *out);
    /* y += scale x */
    void (*add_scaled)(size_t count, double scale, const double *x, double *y);
    /* out = sin(2 pi (number x / period + phase)), for a whole number */
    void (*harmonic)(size_t count, const double *x, double period, double number, double phase,
                     double *out);
    /* For j in turn, over `count` rows: column j of b becomes w[j] (scale times itself, plus w[k]
     * times column k for each k < j), where w is row j of the size x size `rows`. */
    void (*substitute)(size_t count, size_t size, double scale, const double *rows, double *b,
                       ptrdiff_t stride);
    /* b = L^-1 b for `count` columns, each with the same result as if it were alone. */
    void (*solve_lower)(size_t size, const double *lower, size_t lower_stride, size_t count,
                        double *b, size_t stride);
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
