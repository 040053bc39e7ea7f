/* Every vector path that this CPU has, against the same formulas in higher precision. */
#include "simd/simd.h"
#include "tests/c/check.h"

enum {
    COUNT = 64,
    COLUMNS = 3
};

#define FOR_EACH_PATH(simd) for (size_t path = 0; ((simd) = bf_simd_path(path)) != NULL; path++)

static long double profile_at(bf_profile profile, long double square) {
    long double r = sqrtl(square);
    switch (profile) {
    case BF_PROFILE_SE:
        return expl(-square / 2);
    case BF_PROFILE_MATERN12:
        return expl(-r);
    case BF_PROFILE_MATERN32:
        return (1 + sqrtl(3) * r) * expl(-sqrtl(3) * r);
    case BF_PROFILE_MATERN52:
        return (1 + sqrtl(5) * r + 5 * square / 3) * expl(-sqrtl(5) * r);
    default:
        return powl(1 + square / (2 * 0.75L), -0.75L);
    }
}

TEST(profiles_and_slopes) {
    const bf_simd_loops *simd = NULL;
    double squares[COUNT];
    double value[COUNT];
    double slope[COUNT];
    for (size_t i = 0; i < COUNT; i++) {
        squares[i] = 0.01 * pow(1.15, (double)i);
    }
    FOR_EACH_PATH(simd) {
        for (bf_profile profile = 0; profile < BF_PROFILE_COUNT; profile++) {
            simd->profiles[profile](COUNT, squares, 2, 0.75, value, slope);
            for (size_t i = 0; i < COUNT; i++) {
                long double step = 1e-6L * squares[i];
                long double rise =
                    profile_at(profile, squares[i] + step) - profile_at(profile, squares[i] - step);
                NEAR_RELATIVE(value[i], 2 * profile_at(profile, squares[i]), 1e-14);
                NEAR_RELATIVE(slope[i], -2 * rise / step, 1e-8);
            }
        }
    }
}

TEST(profiles_at_zero_and_infinite_distance) {
    const bf_simd_loops *simd = NULL;
    const double squares[BF_PAD] = {0, INFINITY};
    double value[BF_PAD];
    double slope[BF_PAD];
    FOR_EACH_PATH(simd) {
        for (bf_profile profile = 0; profile < BF_PROFILE_COUNT; profile++) {
            simd->profiles[profile](BF_PAD, squares, 2, 0.75, value, slope);
            assert_true(value[0] == 2 && isfinite(slope[0]));
            assert_true(value[1] == 0 && slope[1] == 0);
        }
    }
}

TEST(tiles_of_pairs) {
    const bf_simd_loops *simd = NULL;
    double a[COUNT];
    double b[COUNT];
    double out[4][COUNT * COLUMNS];
    bf_random random = {1};
    for (size_t i = 0; i < COUNT; i++) {
        a[i] = 1e9 + 10 * bf_random_normal(&random);
        b[i] = 1e9 + 10 * bf_random_normal(&random);
    }
    FOR_EACH_PATH(simd) {
        for (int paired = 0; paired < 2; paired++) {
            bf_span span = {a, b, COUNT, paired ? 1 : COLUMNS, paired};
            simd->add_squares(&span, 1, &(double){0.5}, false, out[0]);
            simd->add_products(&span, 1, &(double){1e9}, &(double){3}, false, out[1]);
            simd->waves(&span, 1.7, out[2], NULL, NULL);
            simd->weigh_squares(&span, 0.5, out[2], out[3]);
            for (size_t at = 0; at < COUNT * span.columns; at++) {
                long double first = a[at % COUNT];
                long double second = b[paired ? at : at / COUNT];
                long double square = (first - second) * (first - second) / 4;
                NEAR_RELATIVE(out[0][at], square, 1e-15);
                NEAR_RELATIVE(out[1][at], 3 * (first - 1e9) * (second - 1e9), 1e-15);
                NEAR(out[2][at], sinl(acosl(-1) * (first - second) / 1.7), 1e-13);
                NEAR_RELATIVE(out[3][at], out[2][at] * square, 1e-15);
            }
        }
    }
}

TEST(harmonics_keep_their_phase_far_from_zero) {
    const bf_simd_loops *simd = NULL;
    double x[COUNT];
    for (size_t i = 0; i < COUNT; i++) {
        x[i] = 20000 + 0.37 * (double)i;
    }
    FOR_EACH_PATH(simd) {
        double out[COUNT] = {0};
        simd->harmonic(COUNT - 3, x, 0.7, 23, 0.25, out);
        for (size_t i = 0; i < COUNT; i++) {
            NEAR(out[i], i < COUNT - 3 ? cosl(2 * acosl(-1) * 23 * x[i] / 0.7) : 0, 1e-11);
        }
    }
}

TEST(ragged_counts_touch_nothing_beyond) {
    const bf_simd_loops *simd = NULL;
    FOR_EACH_PATH(simd) {
        for (size_t count = 0; count < COUNT; count++) {
            double x[COUNT];
            double y[COUNT];
            for (size_t i = 0; i < COUNT; i++) {
                x[i] = (double)i;
                y[i] = 1;
            }
            double n = (double)count;
            NEAR(simd->dot(count, x, y), n * (n - 1) / 2, 0);
            simd->add_scaled(count, 2, x, y);
            simd->multiply(count, 3, x, y, y);
            for (size_t i = 0; i < COUNT; i++) {
                NEAR(y[i], i < count ? 3 * x[i] * (1 + 2 * x[i]) : 1, 0);
            }
        }
    }
}

/* Whole numbers of 50 bits have products that only 128-bit integers hold exactly. */
TEST(gram_has_thirty_digits) {
    enum {
        ROWS = 512,
        WIDTH = 7
    };
    const bf_simd_loops *simd = NULL;
    static double x[WIDTH][ROWS];
    double norms[WIDTH];
    bf_random random = {2};
    for (size_t j = 0; j < WIDTH; j++) {
        for (size_t i = 0; i < ROWS; i++) {
            x[j][i] = round(0x1p50 * (bf_random_uniform(&random) - 0.3));
        }
        norms[j] = sqrt(bf_simd()->dot(ROWS, x[j], x[j]));
    }
    FOR_EACH_PATH(simd) {
        double high[WIDTH][WIDTH] = {0};
        double low[WIDTH][WIDTH] = {0};
        simd->dd_add_gram(ROWS, WIDTH, x[0], ROWS, norms, (bf_dd_row){high[0], low[0]});
        double plain[2][WIDTH * WIDTH] = {0};
        simd->add_plain_gram(ROWS, WIDTH, x[0], ROWS, (bf_dd_row){plain[0], plain[1]});
        for (size_t at = 0; at < (size_t)WIDTH * WIDTH; at++) {
            size_t p = at / WIDTH;
            size_t q = at % WIDTH;
            __int128 exact = 0;
            for (size_t i = 0; p <= q && i < ROWS; i++) {
                exact += (__int128)x[p][i] * (__int128)x[q][i];
            }
            NEAR(plain[0][at], (double)exact, 2e-15 * norms[p] * norms[q]);
            NEAR((double)(exact - (__int128)high[p][q]), low[p][q], 1e-29 * norms[p] * norms[q]);
        }
    }
}

TEST(double_double_rows) {
    const bf_simd_loops *simd = NULL;
    const double tiny = 0x1p-40;
    FOR_EACH_PATH(simd) {
        double high[2][3] = {{1, 1, 1}};
        double low[2][3] = {0};
        bf_dd_row x = {high[0], low[0]};
        bf_dd_row y = {high[1], low[1]};
        assert_false(simd->dd_shift(3, high[0], -tiny, x));
        assert_true(simd->dd_shift(3, high[0], 0x1p-90, y));
        assert_true(y.high[2] == 1 + tiny && y.low[2] == -0x1p-90);
        simd->dd_multiply(3, x, x);
        assert_true(x.high[2] == 1 + 2 * tiny && x.low[2] == tiny * tiny);
        simd->dd_add_scaled(3, bf_dd_of(-1), x, y);
        assert_true(y.high[2] == -tiny - tiny * tiny - 0x1p-90 && y.low[2] == 0);
        simd->dd_rotate(3, bf_dd_of(0), bf_dd_of(1), x, y);
        assert_true(y.high[2] == -1 - 2 * tiny && y.low[2] == -tiny * tiny);
    }
}

/* Sizes on both sides of a band and of a panel, with whole tiles of columns and some left over. */
TEST(a_solved_column_is_right_and_the_same_alone) {
    enum {
        MOST = 530,
        WIDTH = 19
    };
    static double lower[MOST][MOST];
    static double solved[WIDTH][MOST];
    static const size_t sizes[] = {0, 1, 5, 24, 25, 143, 168, 241, MOST - 1};
    for (size_t k = 0; k < MOST; k++) {
        for (size_t i = 0; i < MOST; i++) {
            lower[k][i] = i < k ? NAN : i == k ? 2 + cos((double)k) : sin((double)(i * k + i)) / 30;
        }
    }
    const bf_simd_loops *simd = NULL;
    FOR_EACH_PATH(simd) {
        for (size_t s = 0; s < BF_LENGTH(sizes); s++) {
            for (size_t i = 0; i < (size_t)WIDTH * MOST; i++) {
                solved[i / MOST][i % MOST] = cos((double)i);
            }
            simd->solve_lower(sizes[s], lower[0], MOST, WIDTH, solved[0], MOST);
            for (size_t j = 0; j < WIDTH; j++) {
                double alone[MOST];
                for (size_t i = 0; i < MOST; i++) {
                    alone[i] = cos((double)(j * MOST + i));
                }
                for (size_t i = 0; i < sizes[s]; i++) {
                    double product = 0;
                    for (size_t k = 0; k <= i; k++) {
                        product += lower[k][i] * solved[j][k];
                    }
                    assert_true(fabs(product - alone[i]) < 1e-14);
                }
                simd->solve_lower(sizes[s], lower[0], MOST, 1, alone, MOST);
                assert_memory_equal(alone, solved[j], sizeof alone);
            }
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(profiles_and_slopes),
        cmocka_unit_test(profiles_at_zero_and_infinite_distance),
        cmocka_unit_test(tiles_of_pairs),
        cmocka_unit_test(harmonics_keep_their_phase_far_from_zero),
        cmocka_unit_test(ragged_counts_touch_nothing_beyond),
        cmocka_unit_test(gram_has_thirty_digits),
        cmocka_unit_test(double_double_rows),
        cmocka_unit_test(a_solved_column_is_right_and_the_same_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
