/* The priors and the starts of a GP's hyperparameters. */
#include "select/hyperparameters/change_places.h"
#include "select/hyperparameters/starts.h"
#include "tests/c/selection.h"

enum {
    ROWS = 120
};

static bf_starts starts_of(selection *s, bf_hyperparameters *h, bf_starts_kind kind, double noise) {
    bf_starts starts;
    list_hyperparameters(s, h);
    OK(bf_make_starts(h, kind, ROWS, noise, &s->arena, &starts, &last_error));
    return starts;
}

/* Returns the coordinate of the n-th free parameter of that kind, counting from 0. */
static size_t find(const bf_hyperparameters *h, bf_parameter_kind kind, size_t n) {
    size_t k = 0;
    while (k < h->kernel_count && !(bf_free_parameter_at(h, k)->kind == kind && n-- == 0)) {
        k++;
    }
    CHECK(k < h->kernel_count, "no such parameter");
    return k;
}

static bf_starts starts_in_units(selection *s, bf_hyperparameters *h, double x_unit,
                                 double y_unit) {
    make_rows(s, ROWS, 1, 0.3, 1);
    add_wave(s, 0.9, 1);
    for (size_t i = 0; i < ROWS; i++) {
        s->x[i] *= x_unit;
        s->y[i] *= y_unit;
    }
    pose(s, "matern32 + periodic * se", NULL);
    s->problem.target_scale = y_unit;
    return starts_of(s, h, BF_STARTS_USUAL, 0);
}

TEST(priors_and_starts_follow_a_change_of_units) {
    selection s[2];
    bf_hyperparameters h[2];
    bf_matrix plain = starts_in_units(&s[0], &h[0], 1, 1).thetas;
    bf_matrix scaled = starts_in_units(&s[1], &h[1], 1e6, 1e-3).thetas;
    assert_true(plain.columns > 1 && scaled.columns == plain.columns);
    for (size_t k = 0; k < h->count; k++) {
        bf_parameter_kind kind =
            k < h->kernel_count ? bf_free_parameter_at(h, k)->kind : BF_PARAMETER_SD;
        double shift = kind == BF_PARAMETER_SD                ? log(1e-3)
                       : kind == BF_PARAMETER_PERIODIC_LENGTH ? 0
                                                              : log(1e6);
        NEAR(h[1].priors[k].mean, h[0].priors[k].mean + shift, 1e-9);
        NEAR(h[1].priors[k].low, h[0].priors[k].low + shift, 1e-9);
        NEAR(h[1].priors[k].high, h[0].priors[k].high + shift, 1e-9);
        for (size_t i = 0; i < plain.columns; i++) {
            NEAR(*bf_at(scaled, k, i), *bf_at(plain, k, i) + shift, 1e-9);
        }
    }
    tear_down(&s[0]);
    tear_down(&s[1]);
}

TEST(lengths_step_down_from_the_prior_to_the_spacing) {
    selection s;
    bf_hyperparameters h;
    make_rows(&s, ROWS, 1, 1, 2);
    for (size_t i = 0; i < ROWS; i++) {
        s.x[i] = 0.25 * (double)i;
    }
    pose(&s, "se", NULL);
    bf_starts starts = starts_of(&s, &h, BF_STARTS_USUAL, 0);
    size_t k = find(&h, BF_PARAMETER_LENGTH, 0);
    double sd = 0.25 * ROWS / sqrt(12);
    NEAR(*bf_at(starts.thetas, k, 0), log(sd) + BF_LENGTH_PRIOR.shift, 0.01);
    NEAR(*bf_at(starts.thetas, k, starts.thetas.columns - 1), log(BF_SHORTEST_START_GAPS * 0.25),
         0.02);
    for (size_t i = starts.variants; i < starts.thetas.columns; i++) {
        double step = *bf_at(starts.thetas, k, i - starts.variants) - *bf_at(starts.thetas, k, i);
        assert_true(step > 0 && step <= BF_LENGTH_STEP);
    }
    tear_down(&s);
}

TEST(given_starts_are_kept_even_beyond_the_default_bounds) {
    selection s;
    bf_hyperparameters h;
    make_rows(&s, ROWS, 1, 1, 3);
    pose(&s, "se(sd~1e9, length~0.7)", NULL);
    bf_matrix thetas = starts_of(&s, &h, BF_STARTS_USUAL, 0.2).thetas;
    size_t sd = find(&h, BF_PARAMETER_SD, 0);
    assert_int_equal(thetas.columns, 1);
    NEAR(thetas.data[sd], log(1e9), 1e-12);
    NEAR(thetas.data[find(&h, BF_PARAMETER_LENGTH, 0)], log(0.7), 1e-12);
    NEAR(thetas.data[h.kernel_count], log(0.2), 1e-12);
    assert_true(h.priors[sd].high > log(1e9));
    tear_down(&s);
}

TEST(like_terms_start_apart_and_the_finer_starts_smaller) {
    selection s;
    bf_hyperparameters h;
    make_rows(&s, ROWS, 1, 1, 4);
    pose(&s, "se + se + se", NULL);
    bf_matrix thetas = starts_of(&s, &h, BF_STARTS_USUAL, 0).thetas;
    assert_true(thetas.columns > 0);
    for (size_t i = 0; i < thetas.columns; i++) {
        const double *theta = bf_at(thetas, 0, i);
        for (size_t n = 0; n < 2; n++) {
            assert_true(theta[find(&h, BF_PARAMETER_LENGTH, n)] >
                        theta[find(&h, BF_PARAMETER_LENGTH, n + 1)] + 0.3);
            assert_true(theta[find(&h, BF_PARAMETER_SD, n)] >
                        theta[find(&h, BF_PARAMETER_SD, n + 1)]);
        }
    }
    tear_down(&s);
}

TEST(each_column_is_short_in_turn) {
    selection s;
    bf_hyperparameters h;
    size_t turns[3] = {0};
    make_rows(&s, ROWS, 3, 1, 5);
    pose(&s, "se", NULL);
    bf_matrix thetas = starts_of(&s, &h, BF_STARTS_ONE_SHORT, 0).thetas;
    assert_int_equal(thetas.columns, 3 * BF_LENGTH(BF_ONE_SHORT_STARTS));
    for (size_t i = 0; i < thetas.columns; i++) {
        size_t short_ones = 0;
        for (size_t d = 0; d < 3; d++) {
            size_t k = find(&h, BF_PARAMETER_LENGTH, d);
            bool is_short = *bf_at(thetas, k, i) < h.priors[k].mean;
            short_ones += is_short;
            turns[d] += is_short;
        }
        assert_int_equal(short_ones, 1);
    }
    assert_true(turns[0] == turns[1] && turns[1] == turns[2]);
    tear_down(&s);
}

TEST(two_periods_start_at_two_planted_cycles) {
    selection s;
    bf_hyperparameters h;
    make_rows(&s, ROWS, 1, 0.1, 6);
    add_wave(&s, 0.5, 1);
    add_wave(&s, 1.3, 1);
    pose(&s, "cosine + cosine", NULL);
    const double *theta = starts_of(&s, &h, BF_STARTS_USUAL, 0).thetas.data;
    double first = exp(theta[find(&h, BF_PARAMETER_PERIOD, 0)]);
    double second = exp(theta[find(&h, BF_PARAMETER_PERIOD, 1)]);
    NEAR_RELATIVE(fmin(first, second), 0.5, 0.03);
    NEAR_RELATIVE(fmax(first, second), 1.3, 0.03);
    tear_down(&s);
}

TEST(places_are_guessed_at_a_step_and_at_a_change_of_roughness) {
    for (size_t is_roughness = 0; is_roughness < 2; is_roughness++) {
        selection s;
        double places[BF_PLACE_COUNT];
        make_rows(&s, 400, 1, 0.1, 7);
        for (size_t i = 0; i < 400; i++) {
            s.y[i] += s.x[i] < 7.5 ? 0 : is_roughness ? 20 * s.y[i] : 2;
        }
        pose(&s, "se", NULL);
        OK(bf_find_places(&s.problem.sites, 0, &s.arena, places, &last_error));
        NEAR(places[is_roughness], 7.5, 0.15);
        tear_down(&s);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(priors_and_starts_follow_a_change_of_units),
        cmocka_unit_test(lengths_step_down_from_the_prior_to_the_spacing),
        cmocka_unit_test(given_starts_are_kept_even_beyond_the_default_bounds),
        cmocka_unit_test(like_terms_start_apart_and_the_finer_starts_smaller),
        cmocka_unit_test(each_column_is_short_in_turn),
        cmocka_unit_test(two_periods_start_at_two_planted_cycles),
        cmocka_unit_test(places_are_guessed_at_a_step_and_at_a_change_of_roughness),
    };
    RUN_TESTS(tests);
}
