/* A program written for release 0.1, and compiled against its header. Results are checked against
 * closed forms, so a changed signature, layout or enum shows as a wrong number. */
#include <0.1.0/bellfit.h>

#include "tests/c/assertions.h"

#include <dlfcn.h>
#include <stdio.h>

enum {
    ROWS = 6,
    FUNCTIONS_DECLARED = 89
};

/* Least squares gives y = 1 + 2 x, with a residual sum of squares of 4. */
static const double X[ROWS] = {0, 1, 2, 3, 4, 5};
static const double Y[ROWS] = {2, 2, 5, 7, 8, 12};
static const double TOLERANCE = 1e-9;

static bf_table *rows_from(size_t first, size_t count) {
    bf_table *table = NULL;
    OK(bf_table_new(count, &table, &last_error));
    OK(bf_table_add_numbers(table, "x", X + first, 1, &last_error));
    OK(bf_table_add_numbers(table, "y", Y + first, 1, &last_error));
    return table;
}

/* Frees the table and the options. */
static bf_model *fit(bf_table *table, bf_options *options) {
    bf_model *model = NULL;
    OK(bf_fit(table, options, &model, &last_error));
    bf_table_free(table);
    bf_options_free(options);
    return model;
}

static bf_options *least_squares(void) {
    return OPTIONS("model", "linear", "prior", "flat");
}

/* Frees the model. */
static void check_line(bf_model *model) {
    double mean[2];
    double covariance[2][2];
    assert_int_equal(bf_model_coefficient_count(model), 2);
    bf_model_coefficients(model, mean, covariance[0]);
    NEAR(mean[0], 1, TOLERANCE);
    NEAR(mean[1], 2, TOLERANCE);
    /* s^2 / Sxx, and a t with 4 degrees of freedom has twice that variance. */
    NEAR(covariance[1][1], 2 / 17.5, TOLERANCE);
    bf_model_free(model);
}

TEST(every_declared_function_is_exported_under_the_same_soname) {
    void *library = dlopen("libbellfit.so.0", RTLD_NOW | RTLD_NOLOAD);
    FILE *header = fopen(HEADER_PATH, "r");
    CHECK(library != NULL && header != NULL, "the library or the header is missing");
    size_t count = 0;
    for (char line[256]; fgets(line, sizeof line, header) != NULL;) {
        char *name = strchr(line, '(');
        if (strncmp(line, "BF_API ", strlen("BF_API ")) != 0 || name == NULL) {
            continue;
        }
        *name = '\0';
        while (name[-1] != ' ' && name[-1] != '*') {
            name--;
        }
        CHECK(dlsym(library, name) != NULL, "%s is not exported", name);
        count++;
    }
    fclose(header);
    dlclose(library);
    assert_int_equal(count, FUNCTIONS_DECLARED);
}

TEST(an_error_is_a_message_and_nothing_beyond_it_is_touched) {
    struct {
        unsigned char before[64];
        bf_error error;
        unsigned char after[1024];
    } guarded, untouched;
    char long_name[4000] = "";
    bf_options *options = OPTIONS("seed", "1");
    bf_model *model = NULL;
    memset(&guarded, 0xA5, sizeof guarded);
    untouched = guarded;
    memset(long_name, 'q', sizeof long_name - 1);
    assert_int_equal(bf_model_load(long_name, &model, &guarded.error), BF_ERROR_FILE);
    assert_non_null(memchr(guarded.error.message, '\0', sizeof guarded.error.message));
    assert_int_equal(bf_options_set(options, "prior_sd", "-1", &guarded.error), BF_ERROR_USAGE);
    assert_non_null(strstr(guarded.error.message, "--prior-sd"));
    assert_memory_equal(guarded.before, untouched.before, sizeof guarded.before);
    assert_memory_equal(guarded.after, untouched.after, sizeof guarded.after);
    assert_int_equal(bf_model_from_bytes("no model at all", 15, &model, NULL), BF_ERROR_FORMAT);
    bf_options_free(options);
}

TEST(options_and_the_build_are_described) {
    size_t index = 0;
    while (strcmp(bf_option_describe(index, BF_OPTION_NAME), "level") != 0) {
        index++;
    }
    assert_string_equal(bf_option_describe(index, BF_OPTION_VALUE), "P");
    assert_string_equal(bf_option_describe(index, BF_OPTION_DEFAULT), "0.95");
    assert_non_null(strstr(bf_option_describe(index, BF_OPTION_CALLS), "predict"));
    assert_non_null(strstr(bf_build_info("vector_paths"), bf_build_info("vector_path")));
    assert_true(strcmp(bf_version(), BF_VERSION) >= 0);
}

TEST(a_line_is_saved_and_loaded) {
    bf_model *model = NULL;
    bf_model *copy = NULL;
    bf_options *options = least_squares();
    void *bytes = NULL;
    size_t size = 0;
    OK(bf_fit_arrays(ROWS, 1, X, 1, 1, Y, options, &model, &last_error));
    OK(bf_model_to_bytes(model, &bytes, &size, &last_error));
    OK(bf_model_from_bytes(bytes, size, &copy, &last_error));
    check_line(copy);
    OK(bf_model_save(model, MODEL_PATH, &last_error));
    OK(bf_model_load(MODEL_PATH, &copy, &last_error));
    check_line(copy);
    check_line(model);
    remove(MODEL_PATH);
    bf_free(bytes);
    bf_options_free(options);
}

TEST(a_line_is_updated_and_merged) {
    bf_model *parts[2] = {fit(rows_from(0, 3), OPTIONS("model", "linear"))};
    bf_model *wholes[2] = {NULL};
    bf_table *rest = rows_from(3, 3);
    bf_options *options = least_squares();
    OK(bf_fit_like(parts[0], rest, NULL, &parts[1], &last_error));
    OK(bf_merge((const bf_model *const *)parts, 2, NULL, &wholes[0], &last_error));
    OK(bf_update(parts[0], rest, NULL, &wholes[1], &last_error));
    for (size_t k = 0; k < 2; k++) {
        bf_model *flat = NULL;
        OK(bf_change_prior(wholes[k], options, &flat, &last_error));
        check_line(flat);
        bf_model_free(wholes[k]);
        bf_model_free(parts[k]);
    }
    bf_table_free(rest);
    bf_options_free(options);
}

TEST(a_line_is_summarised_and_scored) {
    bf_model *model = fit(rows_from(0, ROWS), least_squares());
    bf_table *table = rows_from(0, ROWS);
    bf_summary *summary = NULL;
    char *json = NULL;
    double means[ROWS];
    OK(bf_model_summary(model, NULL, &summary, &last_error));
    NEAR(bf_summary_number(summary, "coefficients.1.mean"), 2, TOLERANCE);
    assert_string_equal(bf_summary_string(summary, "model"), "linear");
    assert_int_equal(bf_summary_length(summary, "coefficients"), 2);
    assert_non_null(strstr(bf_summary_text(summary), bf_model_coefficient_name(model, 0)));
    OK(bf_summary_json(summary, &json, &last_error));
    assert_non_null(strstr(json, "\"degrees_of_freedom\""));
    bf_free(json);
    bf_summary_free(summary);
    OK(bf_score(model, table, NULL, &summary, &last_error));
    NEAR(bf_summary_number(summary, "rmse"), sqrt(4.0 / ROWS), TOLERANCE);
    OK(bf_score_rows(model, table, NULL, 1, (const char *[]){"mean"}, (double *[]){means},
                     &last_error));
    NEAR(means[4], 9, TOLERANCE);
    OK(bf_model_ahead(model, NULL, 2, means, &last_error));
    NEAR(means[1], 7, TOLERANCE);
    bf_summary_free(summary);
    bf_table_free(table);
    bf_model_free(model);
}

TEST(columns_keep_their_types) {
    static const char *const LEVELS[] = {"south", "north"};
    static const double SITES[ROWS] = {0, 1, 1, 0, 1, 0};
    bf_table *table = NULL;
    double range[3];
    OK(bf_table_new(ROWS, &table, &last_error));
    OK(bf_table_add_dates(table, "day", X, 1, &last_error));
    OK(bf_table_add_categories(table, "site", SITES, 1, LEVELS, 2, &last_error));
    OK(bf_table_add_numbers(table, "y", Y, 1, &last_error));
    OK(bf_table_set_reading(table, "by hand", &last_error));
    OK(bf_table_set_origin(table, "a notebook", &last_error));
    OK(bf_table_add_warning(table, "smudged", &last_error));
    bf_model *model = fit(table, OPTIONS("model", "linear", "inputs", "day,site"));
    assert_int_equal(bf_model_input_count(model), 2);
    assert_string_equal(bf_model_input_name(model, 1), "site");
    assert_int_equal(bf_model_input_type(model, 0), BF_COLUMN_DATE);
    assert_int_equal(bf_model_input_type(model, 1), BF_COLUMN_CATEGORY);
    assert_string_equal(bf_model_input_level(model, 1, 0), "north");
    assert_string_equal(bf_model_column(model, "target"), "y");
    assert_string_equal(bf_model_option(model, "model"), "linear");
    assert_string_equal(bf_model_reading(model), "by hand");
    assert_string_equal(bf_model_origin(model, 0), "a notebook");
    assert_string_equal(bf_model_warning(model, 0), "smudged");
    bf_model_input_range(model, 0, range);
    assert_true(range[0] == 0 && range[2] == 5);
    bf_model_free(model);
}

typedef struct {
    size_t next_row;
    size_t failing_row;
    bf_table *batch;
} stream;

static bf_status next_rows(const bool *wanted, const bf_table **batch, void *context,
                           bf_error *error) {
    stream *s = context;
    assert_true(wanted[0] && wanted[1]);
    if (s->next_row == s->failing_row) {
        snprintf(error->message, sizeof error->message, "the tape broke");
        return BF_ERROR_DATA;
    }
    bf_table_free(s->batch);
    *batch = s->batch = s->next_row < ROWS ? rows_from(s->next_row, 2) : NULL;
    s->next_row += 2;
    return BF_OK;
}

static bf_status rewind_rows(void *context, bf_error *error) {
    (void)error;
    ((stream *)context)->next_row = 0;
    return BF_OK;
}

TEST(a_stream_gives_rows_or_its_own_error) {
    stream s = {.next_row = ROWS, .failing_row = SIZE_MAX};
    bf_table *table = rows_from(0, 0);
    bf_options *options = least_squares();
    bf_model *model = NULL;
    bf_table_set_stream(table, next_rows, rewind_rows, &s);
    OK(bf_fit(table, options, &model, &last_error));
    check_line(model);
    s.failing_row = 4;
    FAILS(bf_fit(table, options, &model, &last_error), BF_ERROR_DATA, "the tape broke");
    bf_table_free(s.batch);
    bf_table_free(table);
    bf_options_free(options);
}

static double bell(const double *x, const double *z, size_t dimensions, void *context) {
    return dimensions == 1 ? exp(-pow((*x - *z) / *(const double *)context, 2) / 2) : NAN;
}

static double ramp(const double *x, size_t dimensions, void *context) {
    return dimensions == 1 ? *x * *(const double *)context : NAN;
}

/* Frees the options. They give the GP se(sd=1, length=2) with a noise sd of 1, and the known mean
 * `slope` x. It is fitted to the rows (0, 2) and (1, 2), and predicts halfway between them. */
static void check_gp_of_two_rows(bf_options *options, double slope) {
    double between = exp(-1.0 / 32);
    double row_sum = 2 + exp(-1.0 / 8);
    double mean = slope / 2 + between * (4 - slope) / row_sum;
    double variance = 1 - 2 * between * between / row_sum;
    double x = 0.5;
    double out[3];
    bf_workspace *workspace = NULL;
    bf_table *point = NULL;
    OK(bf_options_set(options, "no_intercept", "true", &last_error));
    OK(bf_options_set_number(options, "noise", 1, &last_error));
    bf_model *model = fit(rows_from(0, 2), options);
    OK(bf_predict_arrays(model, 1, 1, &x, 1, 1, &out[0], &out[1], &last_error));
    NEAR(out[0], mean, TOLERANCE);
    NEAR(out[1], sqrt(variance + 1), TOLERANCE);
    OK(bf_workspace_new(model, 1, &workspace, &last_error));
    OK(bf_predict_point(workspace, &x, &out[1], NULL, &out[2], &last_error));
    NEAR(out[1], mean, TOLERANCE);
    NEAR(out[2], sqrt(variance), TOLERANCE);
    OK(bf_table_new(1, &point, &last_error));
    OK(bf_table_add_numbers(point, "x", &x, 1, &last_error));
    OK(bf_predict(model, point, NULL, 1, (const char *[]){"latent_upper"}, (double *[]){out},
                  &last_error));
    NEAR(out[0], mean + 1.959963984540054 * sqrt(variance), TOLERANCE);
    OK(bf_predict_covariance(model, point, NULL, out, &last_error));
    NEAR(out[0], variance, TOLERANCE);
    assert_int_equal(bf_model_kept_row_count(model), 2);
    bf_workspace_free(workspace);
    bf_table_free(point);
    bf_model_free(model);
}

TEST(a_gp_predicts_with_a_built_in_kernel_or_with_callbacks) {
    double length = 2;
    double slope = 3;
    check_gp_of_two_rows(OPTIONS("kernel", "se(sd=1, length=2)"), 0);
    bf_options *options = OPTIONS("kernel", "bell(sd=1)");
    OK(bf_options_add_kernel_function(options, "bell", bell, &length, &last_error));
    bf_options_set_mean_function(options, ramp, &slope);
    check_gp_of_two_rows(options, slope);
}

static bool count_down(const char *stage, void *context) {
    assert_true(strlen(stage) > 0);
    return --*(int *)context > 0;
}

TEST(the_progress_callback_cancels) {
    int calls_left = 3;
    bf_table *table = rows_from(0, ROWS);
    bf_options *options = OPTIONS("threads", "1");
    bf_model *model = NULL;
    bf_options_set_progress(options, count_down, &calls_left);
    assert_int_equal(bf_fit(table, options, &model, &last_error), BF_CANCELLED);
    assert_int_equal(calls_left, 0);
    bf_table_free(table);
    bf_options_free(options);
}

/* The evidence is the density of the targets under the kernel's matrix plus the noise. */
TEST(the_evidence_is_a_gaussian_density) {
    bf_table *table = rows_from(0, ROWS);
    bf_options *options = OPTIONS("kernel", "se(length=2)", "noise", "1", "no_intercept", "true");
    double covariance[ROWS][ROWS];
    double density = 0;
    double evidence = 0;
    double slope = 0;
    double log_sd = log(3);
    bf_gaussian *gaussian = NULL;
    bf_surface *surface = NULL;
    OK(bf_kernel_matrix("se(x, sd=3, length=2)", table, NULL, NULL, covariance[0], &last_error));
    NEAR(covariance[1][3], 9 * exp(-0.5), TOLERANCE);
    for (size_t i = 0; i < ROWS; i++) {
        covariance[i][i] += 1;
    }
    OK(bf_gaussian_new(ROWS, (double[ROWS]){0}, covariance[0], &gaussian, &last_error));
    OK(bf_gaussian_log_density(gaussian, Y, &density, &last_error));
    OK(bf_surface_new(table, options, &surface, &last_error));
    assert_int_equal(bf_surface_dimension(surface), 1);
    OK(bf_surface_at(surface, NULL, &log_sd, &evidence, NULL, &last_error));
    NEAR(evidence, density, TOLERANCE);
    OK(bf_surface_climb(surface, NULL, &(double){-5}, &(double){5}, &log_sd, NULL, &last_error));
    OK(bf_surface_at(surface, NULL, &log_sd, &evidence, &slope, &last_error));
    assert_true(evidence > density && fabs(slope) < 0.05);
    bf_surface_free(surface);
    bf_gaussian_free(gaussian);
    bf_table_free(table);
    bf_options_free(options);
}

TEST(a_prior_is_drawn_from) {
    enum {
        DRAWS = 3
    };
    bf_table *points = NULL;
    bf_options *options = OPTIONS("model", "linear", "noise", "1", "seed", "7");
    bf_model *model = NULL;
    double values[ROWS][DRAWS];
    double weights[2][DRAWS];
    OK(bf_table_new(ROWS, &points, &last_error));
    OK(bf_table_add_matrix(points, 1, X, 1, 1, &last_error));
    OK(bf_options_set_prior(options, 2, (double[]){4, 0}, (double[]){0, 0, 0, 1}, &last_error));
    OK(bf_prior_model(points, options, &model, &last_error));
    OK(bf_sample(model, points, options, DRAWS, values[0], &last_error));
    OK(bf_sample_weights(model, options, DRAWS, weights[0], &last_error));
    for (size_t k = 0; k < DRAWS; k++) {
        assert_true(weights[1][k] != 0);
        NEAR(values[5][k], 4 + 5 * weights[1][k], TOLERANCE);
    }
    bf_model_free(model);
    bf_table_free(points);
    bf_options_free(options);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_declared_function_is_exported_under_the_same_soname),
        cmocka_unit_test(an_error_is_a_message_and_nothing_beyond_it_is_touched),
        cmocka_unit_test(options_and_the_build_are_described),
        cmocka_unit_test(a_line_is_saved_and_loaded),
        cmocka_unit_test(a_line_is_updated_and_merged),
        cmocka_unit_test(a_line_is_summarised_and_scored),
        cmocka_unit_test(columns_keep_their_types),
        cmocka_unit_test(a_stream_gives_rows_or_its_own_error),
        cmocka_unit_test(a_gp_predicts_with_a_built_in_kernel_or_with_callbacks),
        cmocka_unit_test(the_progress_callback_cancels),
        cmocka_unit_test(the_evidence_is_a_gaussian_density),
        cmocka_unit_test(a_prior_is_drawn_from),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
