/* The periodogram, against sums of sines and planted cycles. */
#include "select/spectrum/detrend.h"
#include "select/spectrum/power.h"
#include "tests/c/selection.h"

static bf_period_request request_for(selection *s) {
    bf_period_request request;
    pose(s, "se(x1)", NULL);
    OK(bf_period_request_new(&s->problem.sites, &s->inputs, 0, 1, &request, &last_error));
    return request;
}

static bf_peaks peaks_of(bf_period_request request) {
    bf_peaks peaks;
    OK(bf_find_periods(&request, &peaks, &last_error));
    return peaks;
}

static bool has_period(const bf_peaks *peaks, double period) {
    bool found = false;
    for (size_t k = 0; k < BF_PEAK_COUNT; k++) {
        found |= fabs(peaks->periods[k] / period - 1) < 0.01;
    }
    return found;
}

static void space_evenly(selection *s) {
    for (size_t i = 0; i < s->rows.inputs.rows; i++) {
        s->x[i] = (double)i;
    }
}

/* Returns the power at entry k of every `stride`-th row from `first`, by the definition. */
static double power_by_sum(const selection *s, double span, size_t k, size_t first, size_t stride) {
    double real = 0;
    double imaginary = 0;
    for (size_t i = first; i < s->rows.inputs.rows; i += stride) {
        double angle = 2 * M_PI * (double)k / BF_OVERSAMPLING * s->x[i] / span;
        real += s->y[i] * cos(angle);
        imaginary += s->y[i] * sin(angle);
    }
    return real * real + imaginary * imaginary;
}

/* Measures the spectrum, and then detrends the selection's own target. */
static bf_spectrum spectrum_of(selection *s) {
    bf_spectrum spectrum;
    bf_period_request request = request_for(s);
    OK(bf_measure_spectrum(&request, &s->arena, &spectrum, &last_error));
    OK(bf_remove_trends(s->rows.inputs, 0, s->y, &last_error));
    return spectrum;
}

TEST(gaps_ignore_order_and_ties) {
    selection s;
    bf_gaps gaps;
    make_rows(&s, 7, 2, 1, 1);
    memcpy(s.x, (double[]){13, 0, 3, 1, 3, 6, 25}, 7 * sizeof(double)); /* 1, 2, 3, 7 and 12 */
    bf_matrix_fill(bf_columns(s.rows.inputs, 1, 1), 4);
    pose(&s, "se", NULL);
    OK(bf_measure_gaps(&s.problem.sites, 0, 9, &gaps, &last_error));
    assert_true(gaps.median == 3 && gaps.mean == 5 && gaps.count == 5 && !gaps.is_even);
    OK(bf_measure_gaps(&s.problem.sites, 1, 9, &gaps, &last_error));
    assert_true(gaps.median == 9 && gaps.count == 1);
    tear_down(&s);
}

/* Two facts define a least-squares residual: it is orthogonal to the terms, and differs from the
 * target by a combination of them, whose third differences are here 0. */
TEST(detrending_leaves_the_residual_of_a_parabola) {
    enum {
        ROWS = 50
    };
    selection s;
    double removed[ROWS];
    make_rows(&s, ROWS, 1, 1, 2);
    space_evenly(&s);
    memcpy(removed, s.y, sizeof removed);
    OK(bf_remove_trends(s.rows.inputs, 0, s.y, &last_error));
    for (int degree = 0; degree <= 2; degree++) {
        double product = 0;
        for (size_t i = 0; i < ROWS; i++) {
            product += s.y[i] * pow(s.x[i] / ROWS, degree);
        }
        NEAR(product, 0, 1e-12);
    }
    for (size_t i = 0; i < ROWS; i++) {
        removed[i] -= s.y[i];
    }
    for (size_t i = 3; i < ROWS; i++) {
        NEAR(removed[i] - 3 * removed[i - 1] + 3 * removed[i - 2] - removed[i - 3], 0, 1e-13);
    }
    tear_down(&s);
}

TEST(power_is_the_squared_fourier_sum_of_each_level) {
    for (size_t levels = 1; levels <= 3; levels++) {
        selection s;
        make_rows(&s, 90, 2, 1, levels);
        make_category(&s, 1, levels);
        bf_spectrum spectrum = spectrum_of(&s);
        assert_true(spectrum.count > 90 * BF_OVERSAMPLING / 2);
        for (size_t k = 0; k < spectrum.count; k++) {
            double expected = 0;
            for (size_t level = 0; level < levels; level++) {
                expected += power_by_sum(&s, spectrum.span, k, level, levels);
            }
            NEAR(spectrum.power[k], expected, 1e-8);
        }
        tear_down(&s);
    }
}

/* A cubic B-spline multiplies each amplitude by the fourth power of a sinc. Aliases add under 1e-4
 * of a typical amplitude in the lowest quarter of the frequencies. */
TEST(the_fast_transform_gives_the_power_under_a_spline) {
    enum {
        ROWS = 7000
    };
    selection s;
    make_rows(&s, ROWS, 1, 1, 3);
    bf_spectrum spectrum = spectrum_of(&s);
    assert_true(ROWS * (double)spectrum.count > BF_MOST_DIRECT_WORK);
    double cells = exp2(ceil(log2(BF_GRID_CELLS_PER_FREQUENCY * (double)spectrum.count)));
    for (size_t k = 1; k < spectrum.count / 4; k += 97) {
        double angle = M_PI * (double)k / cells;
        NEAR(sqrt(spectrum.power[k]),
             sqrt(power_by_sum(&s, spectrum.span, k, 0, 1)) * pow(sin(angle) / angle, 4),
             3e-4 * sqrt(ROWS));
    }
    tear_down(&s);
}

TEST(a_cycle_beneath_a_steep_trend_comes_first) {
    for (uint64_t seed = 1; seed <= 20; seed++) {
        selection s;
        make_rows(&s, 200, 1, 0.5, seed);
        double period = 0.3 + bf_random_uniform(&s.random);
        add_wave(&s, period, 1);
        for (size_t i = 0; i < 200; i++) {
            s.y[i] += 5 * s.x[i] * s.x[i];
        }
        bf_peaks peaks = peaks_of(request_for(&s));
        NEAR(10 / peaks.periods[0], 10 / period, 0.15); /* in cycles over the span */
        assert_true(peaks.is_clear[0]);
        tear_down(&s);
    }
}

TEST(noise_seldom_has_a_clear_peak) {
    int clear = 0;
    for (uint64_t seed = 1; seed <= 100; seed++) {
        selection s;
        make_rows(&s, 200, 1, 1, seed);
        space_evenly(&s);
        clear += peaks_of(request_for(&s)).is_clear[0];
        tear_down(&s);
    }
    CHECK(clear <= 15, "%d of 100 are clear", clear);
}

TEST(bounds_pass_over_a_stronger_cycle) {
    selection s;
    make_rows(&s, 300, 1, 0.1, 4);
    space_evenly(&s);
    add_wave(&s, 5.3, 3);
    add_wave(&s, 17, 1);
    bf_period_request request = request_for(&s);
    NEAR_RELATIVE(peaks_of(request).periods[0], 5.3, 0.005);
    request.low = 10;
    request.high = 30;
    NEAR_RELATIVE(peaks_of(request).periods[0], 17, 0.005);
    tear_down(&s);
}

/* On daily rows, a period of 7/3 repeats every week too, and is wrong between the rows. */
TEST(a_week_is_offered_in_place_of_its_third_harmonic) {
    selection s;
    make_rows(&s, 300, 1, 0.2, 5);
    space_evenly(&s);
    add_wave(&s, 7, 0.5);
    add_wave(&s, 7.0 / 3, 2);
    bf_period_request request = request_for(&s);
    NEAR_RELATIVE(peaks_of(request).periods[0], 7.0 / 3, 0.005);
    request.has_harmonics = true;
    bf_peaks peaks = peaks_of(request);
    assert_true(has_period(&peaks, 7));
    assert_false(has_period(&peaks, 7.0 / 3));
    tear_down(&s);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(gaps_ignore_order_and_ties),
        cmocka_unit_test(detrending_leaves_the_residual_of_a_parabola),
        cmocka_unit_test(power_is_the_squared_fourier_sum_of_each_level),
        cmocka_unit_test(the_fast_transform_gives_the_power_under_a_spline),
        cmocka_unit_test(a_cycle_beneath_a_steep_trend_comes_first),
        cmocka_unit_test(noise_seldom_has_a_clear_peak),
        cmocka_unit_test(bounds_pass_over_a_stronger_cycle),
        cmocka_unit_test(a_week_is_offered_in_place_of_its_third_harmonic),
    };
    RUN_TESTS(tests);
}
