/* A model of members that differ in engine, kernel and likelihood is the mixture of those members.
 * Each is also fitted alone, and the tests mix their results by the textbook's formulas. */
#include "tests/c/check.h"

#include "model/model.h"

enum {
    PARTS = 3,
    ROWS = 40, /* that are fitted; the rest are the points */
    POINTS = SAMPLE_ROWS - ROWS
};

static const double WEIGHTS[PARTS] = {0.2, 0.5, 0.3};

typedef struct {
    sample_data data;
    bf_table *rows;
    bf_table *points;
    bf_model *parts[PARTS];
    bf_model *mixed;
} fixture;

static bf_model *fit_with(const bf_table *rows, bf_options *options) {
    bf_model *model = NULL;
    OK(bf_fit(rows, options, &model, &last_error));
    bf_options_free(options);
    return model;
}

static bf_model *fit_part(const bf_table *rows, size_t k) {
    static const char *const SETTINGS[PARTS][7] = {
        {"model", "linear"},
        {"kernel", "se", "hyper", "average"},
        {"kernel", "matern32", "hyper", "map", "log_target", "true"}};
    return fit_with(rows, options_from(SETTINGS[k]));
}

static int set_up(void **state) {
    static fixture f;
    f.data = make_sample(3);
    for (size_t i = 0; i < SAMPLE_ROWS; i++) {
        f.data.y[i] += 4;
    }
    f.rows = table_of(&f.data, 0, ROWS);
    f.points = table_of(&f.data, ROWS, POINTS);
    f.mixed = fit_part(f.rows, 0);
    double total = 0;
    for (size_t k = 0; k < PARTS; k++) {
        f.parts[k] = fit_part(f.rows, k);
        total += WEIGHTS[k];
        if (k > 0) {
            OK(bf_model_join(f.mixed, fit_part(f.rows, k), WEIGHTS[k] / total, &last_error));
        }
    }
    *state = &f;
    return 0;
}

static int tear_down(void **state) {
    fixture *f = *state;
    for (size_t k = 0; k < PARTS; k++) {
        bf_model_free(f->parts[k]);
    }
    bf_model_free(f->mixed);
    bf_table_free(f->rows);
    bf_table_free(f->points);
    return 0;
}

typedef struct {
    double at[SAMPLE_ROWS];
} column;

static column predicted(const bf_model *model, const bf_table *points, const char *name) {
    column result;
    OK(bf_predict(model, points, NULL, 1, &name, (double *[]){result.at}, &last_error));
    return result;
}

static column scored(const bf_model *model, const bf_table *data, bool loo, const char *name) {
    column result;
    bf_options *options = OPTIONS("loo", loo ? "true" : "false");
    OK(bf_score_rows(model, data, options, 1, &name, (double *[]){result.at}, &last_error));
    bf_options_free(options);
    return result;
}

/* Returns the parts' mean probability below the targets. */
static column mixed_probability(const fixture *f, const bf_table *data, bool loo) {
    column below = {{0}};
    for (size_t k = 0; k < PARTS; k++) {
        column z = scored(f->parts[k], data, loo, "z_score");
        for (size_t i = 0; i < bf_table_row_count(data); i++) {
            below.at[i] += WEIGHTS[k] * erfc(-z.at[i] * M_SQRT1_2) / 2;
        }
    }
    return below;
}

/* The same at the fixture's points, for other targets. */
static column probability_below(const fixture *f, const column *targets) {
    sample_data data = f->data;
    memcpy(data.y + ROWS, targets->at, POINTS * sizeof(double));
    bf_table *table = table_of(&data, ROWS, POINTS);
    column below = mixed_probability(f, table, false);
    bf_table_free(table);
    return below;
}

static void check_moments(bf_model *const *parts, const bf_model *mixed, const bf_table *points,
                          const char *mean_name, const char *sd_name) {
    column mean = {{0}};
    column square = {{0}};
    for (size_t k = 0; k < PARTS; k++) {
        column own_mean = predicted(parts[k], points, mean_name);
        column own_sd = predicted(parts[k], points, sd_name);
        for (size_t i = 0; i < POINTS; i++) {
            mean.at[i] += WEIGHTS[k] * own_mean.at[i];
            square.at[i] += WEIGHTS[k] * (pow(own_mean.at[i], 2) + pow(own_sd.at[i], 2));
        }
    }
    column actual_mean = predicted(mixed, points, mean_name);
    column actual_sd = predicted(mixed, points, sd_name);
    for (size_t i = 0; i < POINTS; i++) {
        NEAR(actual_mean.at[i], mean.at[i], 1e-10);
        NEAR(actual_sd.at[i], sqrt(square.at[i] - pow(mean.at[i], 2)), 1e-10);
    }
}

TEST(moments_and_slopes_are_the_mixtures) {
    const fixture *f = *state;
    check_moments(f->parts, f->mixed, f->points, "mean", "sd");
    check_moments(f->parts, f->mixed, f->points, "slope_x1", "slope_x1_sd");
}

TEST(quantiles_have_their_probability) {
    const fixture *f = *state;
    static const char *const NAMES[] = {"lower", "median", "upper"};
    for (size_t q = 0; q < BF_LENGTH(NAMES); q++) {
        column quantile = predicted(f->mixed, f->points, NAMES[q]);
        column below = probability_below(f, &quantile);
        for (size_t i = 0; i < POINTS; i++) {
            NEAR(below.at[i], 0.025 + 0.475 * (double)q, 1e-8);
        }
    }
}

TEST(densities_mix_for_new_rows_and_for_rows_left_out) {
    const fixture *f = *state;
    for (int loo = 0; loo < 2; loo++) {
        const bf_table *data = loo ? f->rows : f->points;
        column left = scored(f->mixed, data, loo, "log_density");
        column z = scored(f->mixed, data, loo, "z_score");
        column below = mixed_probability(f, data, loo);
        column parts[PARTS];
        for (size_t k = 0; k < PARTS; k++) {
            parts[k] = scored(f->parts[k], data, loo, "log_density");
        }
        for (size_t i = 0; i < bf_table_row_count(data); i++) {
            double density = 0;
            for (size_t k = 0; k < PARTS; k++) {
                density += WEIGHTS[k] * exp(parts[k].at[i]);
            }
            NEAR(left.at[i], log(density), 1e-10);
            NEAR(erfc(-z.at[i] * M_SQRT1_2) / 2, below.at[i], 1e-10);
        }
    }
}

/* By the midpoint rule, over 2.5 units on either side of each target. */
TEST(the_crps_is_its_integral) {
    enum {
        STEPS = 300
    };
    const fixture *f = *state;
    const double width = 2.5 / STEPS;
    double integral = 0;
    for (int step = -STEPS; step < STEPS; step++) {
        column places;
        for (size_t i = 0; i < POINTS; i++) {
            places.at[i] = fmax(1e-3, f->data.y[ROWS + i] + (step + 0.5) * width);
        }
        column below = probability_below(f, &places);
        for (size_t i = 0; i < POINTS; i++) {
            integral += pow(below.at[i] - (step >= 0), 2) * width / POINTS;
        }
    }
    bf_summary *score = NULL;
    OK(bf_score(f->mixed, f->points, NULL, &score, &last_error));
    NEAR_RELATIVE(bf_summary_number(score, "crps"), integral, 1e-3);
    bf_summary_free(score);
}

TEST(draws_have_the_covariance) {
    enum {
        DRAWS = 40000
    };
    const fixture *f = *state;
    static double draws[POINTS][DRAWS];
    double covariance[POINTS][POINTS];
    bf_options *options = OPTIONS("noisy", "true");
    OK(bf_sample(f->mixed, f->points, options, DRAWS, draws[0], &last_error));
    OK(bf_predict_covariance(f->mixed, f->points, options, covariance[0], &last_error));
    bf_options_free(options);
    column mean = predicted(f->mixed, f->points, "mean");
    column sd = predicted(f->mixed, f->points, "sd");
    for (size_t i = 0; i < POINTS; i++) {
        NEAR_RELATIVE(sqrt(covariance[i][i]), sd.at[i], 1e-3);
        for (size_t j = 0; j <= i; j++) {
            double sum = 0;
            for (size_t d = 0; d < DRAWS; d++) {
                sum += (draws[i][d] - mean.at[i]) * (draws[j][d] - mean.at[j]);
            }
            /* Five standard errors, at a kurtosis of 17. */
            NEAR(sum / DRAWS, covariance[i][j], 20 / sqrt(DRAWS) * sd.at[i] * sd.at[j]);
        }
    }
}

TEST(one_point_at_a_time_is_the_same) {
    const fixture *f = *state;
    column mean = predicted(f->mixed, f->points, "mean");
    column sd = predicted(f->mixed, f->points, "sd");
    bf_workspace *workspace = NULL;
    OK(bf_workspace_new(f->mixed, 2, &workspace, &last_error));
    for (size_t i = 0; i < POINTS; i++) {
        double own[2];
        OK(bf_predict_point(workspace, f->data.x[ROWS + i], &own[0], &own[1], NULL, &last_error));
        NEAR(own[0], mean.at[i], 1e-10);
        NEAR(own[1], sd.at[i], 1e-10);
    }
    bf_workspace_free(workspace);
}

TEST(an_update_and_a_file_keep_every_member) {
    const fixture *f = *state;
    bf_model *parts[PARTS];
    bf_model *updated = NULL;
    bf_model *loaded = NULL;
    void *bytes = NULL;
    size_t size = 0;
    for (size_t k = 0; k < PARTS; k++) {
        OK(bf_update(f->parts[k], f->points, NULL, &parts[k], &last_error));
    }
    OK(bf_update(f->mixed, f->points, NULL, &updated, &last_error));
    OK(bf_model_to_bytes(updated, &bytes, &size, &last_error));
    OK(bf_model_from_bytes(bytes, size, &loaded, &last_error));
    check_moments(parts, updated, f->points, "mean", "sd");
    check_moments(parts, loaded, f->points, "mean", "sd");
    for (size_t k = 0; k < PARTS; k++) {
        bf_model_free(parts[k]);
    }
    bf_model_free(updated);
    bf_model_free(loaded);
    bf_free(bytes);
}

TEST(the_summary_follows_the_heaviest_member) {
    const fixture *f = *state;
    double evidence = 0;
    for (size_t k = 0; k < PARTS; k++) {
        evidence += exp(summary_number(f->parts[k], "log_evidence_integrated")) / PARTS;
    }
    NEAR(summary_number(f->mixed, "log_evidence_integrated"), log(evidence), 1e-10);
    NEAR(summary_number(f->mixed, "log_evidence"), summary_number(f->parts[1], "log_evidence"), 0);
    NEAR(summary_number(f->mixed, "members.0.weight"), 0.5, 1e-15);
    NEAR(summary_number(f->mixed, "members.1.warp"), 0, 0);
    NEAR(summary_number(f->mixed, "members.2.weight"), 0.2, 1e-15);
}

/* A point estimate is sure of its function, so that 70% of the probability is at one value. */
TEST(quantiles_pass_a_member_without_spread) {
    const fixture *f = *state;
    bf_model *mixed = fit_with(f->rows, OPTIONS("model", "linear", "estimate", "mle"));
    bf_model *gp = fit_with(f->rows, OPTIONS("kernel", "se", "hyper", "map"));
    column line = predicted(mixed, f->points, "mean");
    column mean = predicted(gp, f->points, "mean");
    column sd = predicted(gp, f->points, "latent_sd");
    OK(bf_model_join(mixed, gp, 0.3, &last_error));
    column lower = predicted(mixed, f->points, "latent_lower");
    column upper = predicted(mixed, f->points, "latent_upper");
    const double z = 1.382994127100638; /* has 0.025 / 0.3 above it */
    for (size_t i = 0; i < POINTS; i++) {
        NEAR(lower.at[i], fmin(line.at[i], mean.at[i] - z * sd.at[i]), 1e-9);
        NEAR(upper.at[i], fmax(line.at[i], mean.at[i] + z * sd.at[i]), 1e-9);
    }
    bf_model_free(mixed);
}

TEST(a_mixture_tells_of_every_member) {
    const fixture *f = *state;
    bf_summary *summary = NULL;
    OK(bf_model_summary(f->mixed, NULL, &summary, &last_error));
    assert_non_null(strstr(bf_summary_text(summary), "50% GP (described below)"));
    assert_non_null(strstr(bf_summary_text(summary), "30% GP, in logs"));
    assert_non_null(strstr(bf_summary_text(summary), "20% Bayesian linear regression"));
    bf_summary_free(summary);
    assert_int_equal(bf_model_kept_row_count(f->mixed), 0); /* the linear member keeps none */

    bf_table *rows = table_of(&f->data, 0, ROWS);
    OK(bf_table_add_warning(rows, "of both", &last_error));
    bf_model *model = fit_part(rows, 0);
    OK(bf_table_add_warning(rows, "of the second", &last_error));
    OK(bf_model_join(model, fit_part(rows, 0), 0.5, &last_error));
    assert_string_equal(bf_model_warning(model, 0), "of both");
    assert_string_equal(bf_model_warning(model, 1), "of the second");
    assert_null(bf_model_warning(model, 2));
    bf_model_free(model);
    bf_table_free(rows);
}

TEST(members_must_read_their_columns_alike) {
    const fixture *f = *state;
    sample_data stretched = f->data;
    stretched.x[0][0] = 100;
    bf_table *rows = table_of(&stretched, 0, ROWS);
    bf_model *model = fit_part(rows, 0);
    FAILS(bf_model_join(model, fit_part(f->rows, 0), 0.5, &last_error), BF_ERROR_DATA, "same rows");
    FAILS(bf_model_join(model, fit_part(rows, 0), 1, &last_error), BF_ERROR_USAGE, "share");
    bf_model_free(model);
    model = fit_with(rows, OPTIONS("model", "linear", "noise_column", "x1"));
    bf_model *logs =
        fit_with(rows, OPTIONS("model", "linear", "noise_column", "x1", "log_target", "true"));
    FAILS(bf_model_join(model, logs, 0.5, &last_error), BF_ERROR_DATA, "the same scale");
    bf_model_free(model);
    bf_table_free(rows);
}

TEST(other_rows_cannot_join_nor_can_a_mixture_merge) {
    const fixture *f = *state;
    bf_model *model = fit_part(f->rows, 0);
    FAILS(bf_model_join(model, fit_part(f->points, 0), 0.5, &last_error), BF_ERROR_DATA,
          "the same rows");
    OK(bf_model_join(model, fit_part(f->rows, 0), 0.5, &last_error));
    bf_model *made = NULL;
    FAILS(bf_merge((const bf_model *[]){model, model}, 2, NULL, &made, &last_error), BF_ERROR_DATA,
          "an average");
    FAILS(bf_fit_like(model, f->points, NULL, &made, &last_error), BF_ERROR_USAGE, "an average");
    FAILS(bf_change_prior(model, NULL, &made, &last_error), BF_ERROR_USAGE, "only a linear");
    assert_null(made);
    bf_model_free(model);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(moments_and_slopes_are_the_mixtures),
        cmocka_unit_test(quantiles_have_their_probability),
        cmocka_unit_test(densities_mix_for_new_rows_and_for_rows_left_out),
        cmocka_unit_test(the_crps_is_its_integral),
        cmocka_unit_test(draws_have_the_covariance),
        cmocka_unit_test(one_point_at_a_time_is_the_same),
        cmocka_unit_test(an_update_and_a_file_keep_every_member),
        cmocka_unit_test(the_summary_follows_the_heaviest_member),
        cmocka_unit_test(quantiles_pass_a_member_without_spread),
        cmocka_unit_test(a_mixture_tells_of_every_member),
        cmocka_unit_test(members_must_read_their_columns_alike),
        cmocka_unit_test(other_rows_cannot_join_nor_can_a_mixture_merge),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
