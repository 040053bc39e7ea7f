/* The public calls, as a C program uses them. */
#include "tests/c/check.h"

#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct {
    const bf_model *model;
    const sample_data *data;
    double mean[SAMPLE_ROWS];
    double sd[SAMPLE_ROWS];
    bf_status status;
} predictions;

static void *predict_sample(void *context) {
    predictions *p = context;
    p->status =
        bf_predict_arrays(p->model, SAMPLE_ROWS, 2, p->data->x[0], 2, 1, p->mean, p->sd, NULL);
    return NULL;
}

/* Frees the second model. */
static void expect_same_predictions(const bf_model *a, bf_model *b, double tolerance) {
    sample_data points = make_sample(99);
    predictions first = {.model = a, .data = &points};
    predictions second = {.model = b, .data = &points};
    predict_sample(&first);
    predict_sample(&second);
    assert_true(first.status == BF_OK && second.status == BF_OK);
    for (size_t i = 0; i < SAMPLE_ROWS; i++) {
        NEAR(second.mean[i], first.mean[i], tolerance);
        NEAR(second.sd[i], first.sd[i], tolerance);
    }
    NEAR(summary_number(b, "log_evidence"), summary_number(a, "log_evidence"), 100 * tolerance);
    bf_model_free(b);
}

TEST(either_layout_and_negative_strides) {
    sample_data data = make_sample(1);
    double columns[3][SAMPLE_ROWS];
    for (size_t i = 0; i < SAMPLE_ROWS; i++) {
        columns[0][i] = data.x[i][0];
        columns[1][i] = data.x[i][1];
        columns[2][i] = data.y[SAMPLE_ROWS - 1 - i];
    }
    bf_model *model = fit_sample(&data, NULL);
    bf_model *other = NULL;
    NEAR(summary_number(model, "noise_sd"), 0.1, 0.03);
    OK(bf_fit_arrays(SAMPLE_ROWS, 2, columns[0], 1, SAMPLE_ROWS, data.y, NULL, &other,
                     &last_error));
    expect_same_predictions(model, other, 0);
    OK(bf_fit_arrays(SAMPLE_ROWS, 2, data.x[SAMPLE_ROWS - 1], -2, 1, columns[2], NULL, &other,
                     &last_error));
    expect_same_predictions(model, other, 1e-9);
    bf_model_free(model);
}

TEST(one_point_equals_the_batch) {
    sample_data data = make_sample(1);
    bf_model *models[] = {fit_sample(&data, OPTIONS("basis", "x2", "kernel", "matern32(x1)")),
                          fit_sample(&data, OPTIONS("model", "linear", "basis", "poly(degree=3)"))};
    for (size_t m = 0; m < BF_LENGTH(models); m++) {
        predictions batch = {.model = models[m], .data = &data};
        bf_workspace *workspace = NULL;
        predict_sample(&batch);
        OK(bf_workspace_new(models[m], 2, &workspace, &last_error));
        for (size_t i = 0; i < SAMPLE_ROWS; i++) {
            double mean = 0;
            double sd = 0;
            OK(bf_predict_point(workspace, data.x[i], &mean, &sd, NULL, &last_error));
            NEAR(mean, batch.mean[i], 1e-12);
            NEAR(sd, batch.sd[i], 1e-12);
        }
        FAILS(bf_predict_point(workspace, (double[]){1, INFINITY}, NULL, NULL, NULL, &last_error),
              BF_ERROR_DATA, "x2");
        OK(bf_predict_point(workspace, (double[]){1, NAN}, batch.mean, batch.sd, NULL,
                            &last_error));
        assert_true(isnan(batch.mean[0]) && isnan(batch.sd[0]));
        bf_workspace_free(workspace);
        bf_model_free(models[m]);
    }
}

TEST(arrays_keep_their_layout_when_a_model_uses_part_of_them) {
    sample_data data = make_sample(1);
    bf_model *second_only = fit_sample(&data, OPTIONS("model", "linear", "basis", "x2"));
    double weights[2];
    double mean = 0;
    bf_model_coefficients(second_only, weights, NULL);
    OK(bf_predict_arrays(second_only, 1, 2, (double[]){100, 3}, 2, 1, &mean, NULL, &last_error));
    NEAR(mean, weights[0] + 3 * weights[1], 1e-13);
    bf_model_free(second_only);

    bf_model *both = fit_sample(&data, OPTIONS("model", "linear"));
    expect_same_predictions(both, fit_sample(&data, OPTIONS("model", "linear", "inputs", "x2,x1")),
                            1e-10);
    FAILS(bf_predict_arrays(both, 1, 1, weights, 1, 1, &mean, NULL, &last_error), BF_ERROR_USAGE,
          "2 inputs");
    bf_model_free(both);
}

TEST(a_model_numbers_its_levels_in_sorted_order) {
    const char *const levels[] = {"west", "east"};
    const double site[] = {0, 1, 0, 1, 0, 1};
    const double y[] = {9.9, 1.9, 10, 2, 10.1, 2.1};
    const double east_then_west[] = {0, 1};
    double mean[2];
    bf_table *table = NULL;
    bf_model *model = NULL;
    OK(bf_table_new(6, &table, &last_error));
    OK(bf_table_add_categories(table, "site", site, 1, levels, 2, &last_error));
    OK(bf_table_add_numbers(table, "y", y, 1, &last_error));
    OK(bf_fit(table, NULL, &model, &last_error));
    bf_table_free(table);
    assert_int_equal(bf_model_input_type(model, 0), BF_COLUMN_CATEGORY);
    assert_string_equal(bf_model_input_level(model, 0, 0), "east");
    assert_string_equal(bf_model_input_level(model, 0, 1), "west");
    assert_null(bf_model_input_level(model, 0, 2));
    assert_null(bf_model_input_level(model, 1, 0));
    OK(bf_predict_arrays(model, 2, 1, east_then_west, 1, 1, mean, NULL, &last_error));
    NEAR(mean[0], 2, 0.05);
    NEAR(mean[1], 10, 0.05);
    bf_model_free(model);
}

/* Each solver builds part of a loaded model when it is first needed. Frees the options. */
static void share_among_threads(bf_options *options) {
    sample_data data = make_sample(1);
    bf_model *fitted = fit_sample(&data, options);
    bf_model *loaded = NULL;
    void *bytes = NULL;
    size_t size = 0;
    OK(bf_model_to_bytes(fitted, &bytes, &size, &last_error));
    OK(bf_model_from_bytes(bytes, size, &loaded, &last_error));
    predictions expected = {.model = fitted, .data = &data};
    predictions results[8];
    pthread_t threads[BF_LENGTH(results)];
    predict_sample(&expected);
    for (size_t t = 0; t < BF_LENGTH(results); t++) {
        results[t] = (predictions){.model = loaded, .data = &data};
        assert_int_equal(pthread_create(&threads[t], NULL, predict_sample, &results[t]), 0);
    }
    for (size_t t = 0; t < BF_LENGTH(results); t++) {
        pthread_join(threads[t], NULL);
        assert_memory_equal(results[t].mean, expected.mean, sizeof expected.mean);
        assert_memory_equal(results[t].sd, expected.sd, sizeof expected.sd);
    }
    bf_free(bytes);
    bf_model_free(fitted);
    bf_model_free(loaded);
}

TEST(threads_share_a_loaded_model) {
    share_among_threads(NULL);
    share_among_threads(OPTIONS("model", "linear"));
    share_among_threads(OPTIONS("kernel", "matern32(x1)", "solver", "statespace"));
    share_among_threads(OPTIONS("kernel", "matern32", "neighbors", "8"));
    share_among_threads(OPTIONS("kernel", "matern32", "inducing", "8"));
}

static double squared_exponential(const double *x, const double *z, size_t dimensions,
                                  void *context) {
    double sum = 0;
    for (size_t d = 0; d < dimensions; d++) {
        sum += pow((x[d] - z[d]) / *(double *)context, 2);
    }
    return exp(-sum / 2);
}

static double box(const double *x, const double *z, size_t dimensions, void *context) {
    (void)dimensions;
    (void)context;
    return fabs(x[0] - z[0]) < 1;
}

static double half_of_second(const double *x, size_t dimensions, void *context) {
    (void)context;
    return x[dimensions - 1] / 2;
}

TEST(callback_kernel_equals_its_built_in_twin) {
    sample_data data = make_sample(2);
    double length = 1.5;
    bf_options *options = OPTIONS("kernel", "mine(x1) + linear(x2)");
    OK(bf_options_add_kernel_function(options, "mine", squared_exponential, &length, &last_error));
    bf_model *own = fit_sample(&data, options);
    expect_same_predictions(
        own, fit_sample(&data, OPTIONS("kernel", "se(x1, length=1.5) + linear(x2)")), 1e-8);
    FAILS(bf_model_save(own, "unwritten.bf", &last_error), BF_ERROR_USAGE, "cannot be saved");
    bf_model_free(own);
}

/* The noise is large enough to hide the negative eigenvalues from a Cholesky factorisation. */
TEST(indefinite_callback_is_refused) {
    sample_data data = make_sample(2);
    bf_model *model = NULL;
    bf_options *options = OPTIONS("kernel", "box(x1, sd=1)", "noise", "100");
    OK(bf_options_add_kernel_function(options, "box", box, NULL, &last_error));
    FAILS(bf_fit_arrays(SAMPLE_ROWS, 2, data.x[0], 2, 1, data.y, options, &model, &last_error),
          BF_ERROR_DATA, "'box' is indefinite, not positive semi-definite");
    assert_null(model);
    bf_options_free(options);
}

TEST(mean_function_equals_a_fixed_coefficient) {
    sample_data data = make_sample(3);
    const char *kernel = "se(sd=1, length=[1.5, 30])";
    bf_options *with_mean = OPTIONS("kernel", kernel, "noise", "0.1", "no_intercept", "true");
    bf_options *with_prior =
        OPTIONS("kernel", kernel, "noise", "0.1", "no_intercept", "true", "basis", "x2");
    bf_options_set_mean_function(with_mean, half_of_second, NULL);
    OK(bf_options_set_prior(with_prior, 1, (double[]){0.5}, (double[]){0}, &last_error));
    bf_model *model = fit_sample(&data, with_mean);
    expect_same_predictions(model, fit_sample(&data, with_prior), 1e-11);
    FAILS(bf_model_save(model, "unwritten.bf", &last_error), BF_ERROR_USAGE, "cannot be saved");
    bf_model_free(model);
}

typedef struct {
    const sample_data *data;
    size_t next;
    bf_table *batch;
} stream;

static bf_status next_seven(const bool *wanted, const bf_table **batch, void *context,
                            bf_error *error) {
    (void)wanted;
    (void)error;
    stream *s = context;
    size_t rows = bf_min(7, SAMPLE_ROWS - s->next);
    bf_table_free(s->batch);
    s->batch = rows > 0 ? table_of(s->data, s->next, rows) : NULL;
    s->next += rows;
    *batch = s->batch;
    return BF_OK;
}

TEST(a_stream_gives_the_same_model) {
    static const char *const MODELS[] = {"linear", "gp"};
    sample_data data = make_sample(4);
    for (size_t m = 0; m < BF_LENGTH(MODELS); m++) {
        bf_options *options = OPTIONS("model", MODELS[m], "basis", "poly(x1, degree=4) + x2");
        bf_table *table = table_of(&data, 0, 0);
        bf_model *streamed = NULL;
        bf_table_set_stream(table, next_seven, NULL, &(stream){.data = &data});
        OK(bf_fit(table, options, &streamed, &last_error));
        expect_same_predictions(streamed, fit_sample(&data, options), 1e-10);
        bf_model_free(streamed);
        bf_table_free(table);
    }
}

static bool allow_three_steps(const char *stage, void *context) {
    return *stage != '\0' && ++*(int *)context <= 3;
}

TEST(progress_can_cancel) {
    sample_data data = make_sample(1);
    bf_options *options = OPTIONS("model", "gp");
    bf_model *model = NULL;
    int calls = 0;
    bf_options_set_progress(options, allow_three_steps, &calls);
    FAILS(bf_fit_arrays(SAMPLE_ROWS, 2, data.x[0], 2, 1, data.y, options, &model, &last_error),
          BF_CANCELLED, "cancelled");
    assert_int_equal(calls, 4);
    assert_null(model);
    bf_options_free(options);
}

static bf_status fit_with_threads(void) {
    static double x[400];
    bf_random_normals(&(bf_random){5}, BF_LENGTH(x), x);
    bf_options *options = OPTIONS("threads", "2", "kernel", "se(sd=1, length=1)", "noise", "1");
    bf_model *model = NULL;
    bf_status status = bf_fit_arrays(BF_LENGTH(x), 1, x, 1, 1, x, options, &model, &last_error);
    bf_model_free(model);
    bf_options_free(options);
    return status;
}

TEST(a_forked_child_can_fit) {
    OK(fit_with_threads());
    pid_t child = fork();
    if (child == 0) {
        alarm(60);
        _exit((int)fit_with_threads());
    }
    int status = -1;
    waitpid(child, &status, 0);
    assert_int_equal(status, 0);
}

TEST(bad_arguments) {
    sample_data data = make_sample(1);
    bf_options *options = OPTIONS("noise", "0.25", "model", "linear");
    bf_model *model = NULL;
    FAILS(bf_options_set(options, "kernal", "se", &last_error), BF_ERROR_USAGE,
          "did you mean 'kernel'");
    FAILS(bf_options_set_number(options, "noise", -1, &last_error), BF_ERROR_USAGE, "not negative");
    FAILS(bf_fit(NULL, options, &model, &last_error), BF_ERROR_USAGE, "NULL");
    assert_int_equal(bf_fit(NULL, options, &model, NULL), BF_ERROR_USAGE);
    data.x[4][1] = INFINITY;
    FAILS(bf_fit_arrays(SAMPLE_ROWS, 2, data.x[0], 2, 1, data.y, options, &model, &last_error),
          BF_ERROR_DATA, "row 5, column 'x2'");
    data.x[4][1] = NAN;
    model = fit_sample(&data, options);
    NEAR(summary_number(model, "noise_sd"), 0.25, 0); /* the failed call changed nothing */
    NEAR(summary_number(model, "rows_skipped"), 1, 0);
    assert_true(isnan(summary_number(model, "coefficients.3.mean")));
    assert_null(bf_model_coefficient_name(model, 3));
    bf_model_free(model);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(either_layout_and_negative_strides),
        cmocka_unit_test(one_point_equals_the_batch),
        cmocka_unit_test(arrays_keep_their_layout_when_a_model_uses_part_of_them),
        cmocka_unit_test(a_model_numbers_its_levels_in_sorted_order),
        cmocka_unit_test(threads_share_a_loaded_model),
        cmocka_unit_test(callback_kernel_equals_its_built_in_twin),
        cmocka_unit_test(indefinite_callback_is_refused),
        cmocka_unit_test(mean_function_equals_a_fixed_coefficient),
        cmocka_unit_test(a_stream_gives_the_same_model),
        cmocka_unit_test(progress_can_cancel),
        cmocka_unit_test(a_forked_child_can_fit),
        cmocka_unit_test(bad_arguments),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
