/* The decisions and exporting from C: whole, cancelled, and with allocations failing. */
#include "tests/c/check.h"
#include "tests/c/failing_allocation.h"

enum {
    POINTS = 5,
    MOST_FAILURES = 60 /* of one call, spread over its allocations */
};

typedef struct {
    const bf_model *model;
    const bf_table *points;
    bf_options *options;
    bf_summary *summary;
    bf_table *table;
    char *code;
    double values[2][POINTS];
} question;

typedef bf_status (*asking)(question *q);

static bf_status contrast(question *q) {
    return bf_contrast(q->model, q->points, q->options, 2,
                       (const char *[]){"difference", "difference_sd"},
                       (double *[]){q->values[0], q->values[1]}, &last_error);
}

static bf_status suggest(question *q) {
    return bf_suggest(q->model, NULL, q->points, q->options, &q->summary, &q->table, &last_error);
}

static bf_status choose(question *q) {
    return bf_suggest(q->model, q->points, NULL, q->options, NULL, &q->table, &last_error);
}

static bf_status design(question *q) {
    return bf_suggest(NULL, NULL, NULL, q->options, &q->summary, &q->table, &last_error);
}

static bf_status invert(question *q) {
    return bf_invert(q->model, q->points, q->options, &q->summary, &q->table, &last_error);
}

static bf_status analyse(question *q) {
    return bf_sensitivity(q->model, q->options, &q->summary, &last_error);
}

static bf_status export(question *q) {
    return bf_export(q->model, q->options, &q->code, &last_error);
}

static bf_status ask(asking call, question q, size_t fails_at) {
    allocations = 0;
    failing = fails_at;
    bf_status status = call(&q);
    failing = SIZE_MAX;
    assert_true(status == BF_OK || (q.summary == NULL && q.table == NULL && q.code == NULL));
    bf_summary_free(q.summary);
    bf_table_free(q.table);
    bf_free(q.code);
    return status;
}

static bool cancel(const char *stage, void *context) {
    (void)stage;
    (void)context;
    return false;
}

static void fail_each(asking call, const bf_model *model, const bf_table *points,
                      bf_options *options) {
    question q = {model, points, .options = options};
    OK(bf_options_set(options, "threads", "1", &last_error));
    OK(bf_options_set(options, "curves", "true", &last_error));
    OK(ask(call, q, SIZE_MAX));
    OK(ask(call, q, SIZE_MAX));
    for (size_t k = 0, total = allocations; k < total; k += 1 + total / MOST_FAILURES) {
        CHECK(ask(call, q, k) == BF_ERROR_MEMORY, "allocation %zu: %s", k, last_error.message);
    }
    bf_options_set_progress(options, cancel, NULL);
    assert_int_equal(ask(call, q, SIZE_MAX), call == export ? BF_OK : BF_CANCELLED);
    bf_options_free(options);
}

static void fail_each_question(bf_options *definition) {
    sample_data data = make_sample(1);
    data.y[POINTS] = NAN;
    bf_model *model = fit_sample(&data, definition);
    bf_table *points = table_of(&data, 0, POINTS);
    fail_each(contrast, model, points, OPTIONS("versus", "x1=2"));
    fail_each(contrast, model, points, OPTIONS("versus", "x1=2", "averaged", "true"));
    fail_each(suggest, model, points,
              OPTIONS("aim", "1", "runs", "2", "integer", "x1", "constraint", "x1 + x2 <= 5"));
    fail_each(choose, model, points, OPTIONS("explore", "true", "allow_repeats", "true"));
    fail_each(invert, model, points, OPTIONS("solve", "x1", "replicates", "2"));
    fail_each(analyse, model, points, OPTIONS("vary", "x1=lognormal(2, 0.2)", "at", "x2=1"));
    fail_each(export, model, points, OPTIONS("name", "lab"));
    bf_table_free(points);
    bf_model_free(model);
}

TEST(each_question_survives_failures) {
    fail_each_question(OPTIONS("model", "linear", "basis", "log(x1) * x2"));
    fail_each_question(OPTIONS("kernel", "se", "hyper", "map", "family", "student"));
    fail_each(design, NULL, NULL, OPTIONS("bounds", "a=0:1,b=0:1,c=p|q", "constraint", "a+b=1"));
}

static double line_of(const double *x, size_t dimensions, void *context) {
    (void)dimensions;
    (void)context;
    return 100 * x[0];
}

TEST(a_mean_function_counts_in_a_contrast_and_cannot_be_exported) {
    sample_data data = make_sample(2);
    bf_options *definition = OPTIONS("model", "linear", "basis", "x2", "inputs", "x1,x2");
    bf_options_set_mean_function(definition, line_of, NULL);
    bf_model *model = fit_sample(&data, definition);
    bf_table *points = table_of(&data, 0, POINTS);
    question q = {model, points, .options = OPTIONS("versus", "x1=2")};
    OK(contrast(&q));
    NEAR(q.values[0][0], 100 * (data.x[0][0] - 2), 1e-9);
    NEAR(q.values[1][0], 0, 1e-9);
    assert_int_equal(export(&q), BF_ERROR_DATA);
    bf_options_free(q.options);
    bf_table_free(points);
    bf_model_free(model);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_question_survives_failures),
        cmocka_unit_test(a_mean_function_counts_in_a_contrast_and_cannot_be_exported)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
