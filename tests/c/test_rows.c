/* What a model tells of its rows, its scores row by row, and what else its rows give. */
#include "tests/c/check.h"

#include "likelihood/predictive.h"

TEST(a_gp_returns_its_rows) {
    sample_data data = make_sample(1);
    bf_model *model = fit_sample(&data, OPTIONS("kernel", "se", "hyper", "map"));
    sample_data kept;
    double counts[SAMPLE_ROWS];
    double range[3];
    assert_int_equal(bf_model_kept_row_count(model), SAMPLE_ROWS);
    bf_model_kept_rows(model, kept.x[0], kept.y, NULL, NULL, counts);
    bf_model_input_range(model, 0, range);
    assert_true(range[0] == kept.x[0][0] && range[2] == kept.x[SAMPLE_ROWS - 1][0]);
    for (size_t i = 0; i < SAMPLE_ROWS; i++) {
        size_t matches = 0;
        for (size_t j = 0; j < SAMPLE_ROWS; j++) {
            matches += kept.x[j][0] == data.x[i][0] && kept.x[j][1] == data.x[i][1] &&
                       kept.y[j] == data.y[i];
        }
        assert_true(matches == 1 && counts[i] == 1);
    }
    bf_model_free(model);
}

TEST(ranges_and_origins_grow_with_the_rows) {
    sample_data data = make_sample(1);
    bf_table *parts[2] = {table_of(&data, 0, 5), table_of(&data, 5, SAMPLE_ROWS - 5)};
    bf_table *all = table_of(&data, 0, SAMPLE_ROWS);
    bf_options *options = OPTIONS("model", "linear");
    bf_model *models[3] = {NULL, NULL, fit_sample(&data, OPTIONS("model", "linear"))};
    double ranges[2][3];
    bool answers[2];
    OK(bf_table_set_origin(parts[1], "later", &last_error));
    OK(bf_fit(parts[0], options, &models[0], &last_error));
    OK(bf_update(models[0], parts[1], NULL, &models[1], &last_error));
    assert_string_equal(bf_model_origin(models[1], 0), "");
    assert_string_equal(bf_model_origin(models[1], 1), "later");
    assert_null(bf_model_origin(models[1], 2));
    for (size_t k = 0; k < 2; k++) {
        bf_model_input_range(models[1 + k], 1, ranges[k]);
        OK(bf_model_was_fitted_to(models[k], all, &answers[k], NULL, &last_error));
        bf_table_free(parts[k]);
    }
    assert_true(!answers[0] && answers[1] && bf_model_kept_row_count(models[1]) == 0);
    for (size_t k = 0; k < 3; k++) {
        NEAR(ranges[0][k], ranges[1][k], 1e-15);
        bf_model_free(models[k]);
    }
    bf_table_free(all);
    bf_options_free(options);
}

static void check_rows_against_total(bf_options *definition, bool has_own_rows, const char *most) {
    sample_data data = make_sample(2);
    bf_model *model = fit_sample(&data, definition);
    bf_table *table = has_own_rows ? NULL : table_of(&data, 0, SAMPLE_ROWS);
    bf_options *options = OPTIONS("loo", "true", "level", "0.6826894921370859", "loo_rows", most);
    bf_summary *summary = NULL;
    double densities[SAMPLE_ROWS];
    double z[SAMPLE_ROWS];
    double sums[3] = {0};
    OK(bf_score(model, table, options, &summary, &last_error));
    OK(bf_score_rows(model, table, options, 2, (const char *[]){"log_density", "z_score"},
                     (double *[]){densities, z}, &last_error));
    for (size_t i = 0; i < SAMPLE_ROWS; i++) {
        sums[0] += !isnan(z[i]);
        sums[1] += isnan(z[i]) ? 0 : densities[i];
        sums[2] += fabs(z[i]) < 1;
    }
    NEAR(sums[0], most != NULL ? strtod(most, NULL) : SAMPLE_ROWS, 0);
    NEAR(sums[1], bf_summary_number(summary, "log_likelihood"), 1e-10);
    NEAR(sums[2] / sums[0], bf_summary_number(summary, "coverage"), 1e-12);
    FAILS(bf_score_rows(model, table, options, 1, (const char *[]){"zscore"}, (double *[]){z},
                        &last_error),
          BF_ERROR_USAGE, "zscore");
    bf_summary_free(summary);
    bf_options_free(options);
    bf_table_free(table);
    bf_model_free(model);
}

TEST(rows_sum_to_the_score) {
    check_rows_against_total(OPTIONS("model", "linear"), false, NULL);
    check_rows_against_total(OPTIONS("kernel", "se", "hyper", "average"), true, NULL);
    check_rows_against_total(OPTIONS("kernel", "se", "neighbors", "9"), true, "25");
}

TEST(a_surface_has_the_evidence_of_a_fit_and_climbs_to_its_maximum) {
    static const double LOW[] = {-9, -9, -9, -9};
    static const double HIGH[] = {9, 9, 9, 9};
    sample_data data = make_sample(3);
    bf_table *table = table_of(&data, 0, SAMPLE_ROWS);
    bf_options *options = OPTIONS("kernel", "se");
    bf_model *fixed =
        fit_sample(&data, OPTIONS("kernel", "se(sd=2, length=[1, 3])", "noise", "0.5"));
    bf_model *best = fit_sample(&data, OPTIONS("kernel", "se", "hyper", "ml"));
    bf_surface *surface = NULL;
    double theta[] = {log(2), 0, log(3), log(0.5)};
    double gradient[4];
    double values[2];
    bool converged = false;
    FAILS(bf_surface_new(table, NULL, &surface, &last_error), BF_ERROR_USAGE, "--kernel");
    OK(bf_surface_new(table, options, &surface, &last_error));
    assert_int_equal(bf_surface_dimension(surface), 4);
    OK(bf_surface_at(surface, NULL, theta, &values[0], gradient, &last_error));
    NEAR(values[0], summary_number(fixed, "log_evidence"), 1e-10);
    theta[1] += 1e-6;
    OK(bf_surface_at(surface, NULL, theta, &values[1], NULL, &last_error));
    NEAR_RELATIVE(gradient[1], (values[1] - values[0]) / 1e-6, 1e-4);
    OK(bf_surface_climb(surface, NULL, LOW, HIGH, theta, &converged, &last_error));
    OK(bf_surface_at(surface, NULL, theta, &values[0], NULL, &last_error));
    assert_true(converged);
    NEAR(values[0], summary_number(best, "log_evidence"), 1e-3);
    bf_surface_free(surface);
    bf_model_free(fixed);
    bf_model_free(best);
    bf_options_free(options);
    bf_table_free(table);
}

TEST(a_change_of_prior_equals_a_fit_under_it) {
    sample_data data = make_sample(3);
    bf_options *options = OPTIONS("estimate", "mle");
    bf_model *models[3] = {fit_sample(&data, OPTIONS("model", "linear", "prior_sd", "0.1")),
                           fit_sample(&data, OPTIONS("model", "linear", "estimate", "mle"))};
    OK(bf_change_prior(models[0], options, &models[2], &last_error));
    NEAR(summary_number(models[2], "coefficients.2.sd"),
         summary_number(models[1], "coefficients.2.sd"), 1e-15);
    assert_string_equal(bf_model_warning(models[2], 0), bf_model_warning(models[1], 0));
    for (size_t k = 0; k < 3; k++) {
        bf_model_free(models[k]);
    }
    bf_options_free(options);
}

/* The expected values are SciPy's. */
TEST(z_scores_keep_the_tail) {
    static const double ONE = 1;
    static const double ZERO = 0;
    bf_mixture t = {1, &ONE, &ZERO, &ONE, 4};
    NEAR(bf_mixture_z_score(&t, 2.7764451051977934), 1.959963984540054, 1e-12);
    NEAR(bf_mixture_z_score(&t, -1e4), -8.089317469901024, 1e-9);
    NEAR(bf_mixture_z_score(&t, 0), 0, 1e-15);
    bf_options *options = OPTIONS("log_target", "true");
    bf_likelihood logs = bf_likelihood_asked(options);
    bf_distribution log_normal = {.likelihood = &logs, .mixture = {1, &ONE, &ZERO, &ONE, INFINITY}};
    NEAR(bf_predictive_z_score(&(bf_predictive){1, &ONE, &log_normal}, exp(60), 0, 0.5), 60, 1e-12);
    bf_options_free(options);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_gp_returns_its_rows),
        cmocka_unit_test(ranges_and_origins_grow_with_the_rows),
        cmocka_unit_test(rows_sum_to_the_score),
        cmocka_unit_test(a_surface_has_the_evidence_of_a_fit_and_climbs_to_its_maximum),
        cmocka_unit_test(a_change_of_prior_equals_a_fit_under_it),
        cmocka_unit_test(z_scores_keep_the_tail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
