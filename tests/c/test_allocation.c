/* The library, with each allocation failing in turn. */
#include "tests/c/check.h"
#include "tests/c/failing_allocation.h"

#include <jansson.h>

enum {
    ROWS = 12
};

typedef struct {
    bf_model *models[3];
    bf_summary *summaries[3];
    void *bytes;
    char *json;
    bf_options *scoring;
} results;

static bf_status use_everything(const bf_table *table, const bf_options *options, results *r) {
    bf_error *error = &last_error;
    double values[ROWS * ROWS];
    size_t size = 0;
    BF_TRY(bf_fit(table, options, &r->models[0], error));
    BF_TRY(bf_model_to_bytes(r->models[0], &r->bytes, &size, error));
    json_set_alloc_funcs(__real_malloc, free); /* its parser is guarded as a whole */
    bf_status loaded = bf_model_from_bytes(r->bytes, size, &r->models[1], error);
    json_set_alloc_funcs(malloc, free);
    BF_TRY(loaded);
    BF_TRY(bf_predict(r->models[1], table, NULL, 1, (const char *[]){"upper"}, (double *[]){values},
                      error));
    BF_TRY(bf_predict_covariance(r->models[1], table, NULL, values, error));
    BF_TRY(bf_sample(r->models[1], table, NULL, 2, values, error));
    BF_TRY(bf_update(r->models[1], table, NULL, &r->models[2], error));
    BF_TRY(bf_score(r->models[1], table, r->scoring, &r->summaries[0], error));
    BF_TRY(bf_compare((const bf_model *const *)r->models, NULL, 2, NULL, &r->summaries[1], error));
    BF_TRY(bf_model_summary(r->models[2], NULL, &r->summaries[2], error));
    return bf_summary_json(r->summaries[2], &r->json, error);
}

static bf_status attempt(const bf_table *table, const bf_options *options, size_t fails_at) {
    results r = {.scoring = OPTIONS("loo", "true")};
    allocations = 0;
    failing = fails_at;
    bf_status status = use_everything(table, options, &r);
    failing = SIZE_MAX;
    for (size_t i = 0; i < BF_LENGTH(r.models); i++) {
        bf_model_free(r.models[i]);
        bf_summary_free(r.summaries[i]);
    }
    bf_free(r.bytes);
    bf_free(r.json);
    bf_options_free(r.scoring);
    return status;
}

static void fail_some(bf_options *options, size_t step) {
    sample_data data = make_sample(1);
    bf_table *table = table_of(&data, 0, ROWS);
    OK(attempt(table, options, SIZE_MAX));
    size_t total = allocations;
    assert_true(total > 100);
    for (size_t k = 0; k < total; k += step) {
        CHECK(attempt(table, options, k) == BF_ERROR_MEMORY, "allocation %zu: %s", k,
              last_error.message);
    }
    bf_table_free(table);
    bf_options_free(options);
}

static void fail_each_in_turn(bf_options *options) {
    fail_some(options, 1);
}

TEST(linear_model_survives_each_failure) {
    fail_each_in_turn(
        OPTIONS("model", "linear", "basis", "x1*x2 + rbf(x1, centers=2, bandwidth=3)"));
}

TEST(gp_survives_each_failure) {
    fail_each_in_turn(OPTIONS("kernel", "se(x1, length=2) * cosine(x2, period=9)", "hyper", "map"));
}

TEST(choosing_and_averaging_survive_failures) {
    fail_some(OPTIONS("kernel", "search", "candidates", "12", "noise", "varying", "threads", "1"),
              53);
}

TEST(large_solvers_survive_each_failure) {
    static const char *const SOLVERS[] = {"statespace", "vecchia", "sparse"};
    for (size_t k = 0; k < BF_LENGTH(SOLVERS); k++) {
        fail_each_in_turn(
            OPTIONS("kernel", "matern32(x1, length=2)", "hyper", "map", "solver", SOLVERS[k]));
    }
}

TEST(families_survive_failures) {
    fail_some(OPTIONS("model", "linear", "family", "student"), 3);
    fail_some(OPTIONS("kernel", "matern32(x1)", "family", "student", "threads", "1"), 97);
}

static void predict_without_allocating(const char *solver) {
    sample_data data = make_sample(1);
    bf_model *model = fit_sample(
        &data, OPTIONS("basis", "poly(x2, degree=2)", "kernel", "matern52(x1)", "solver", solver));
    bf_workspace *workspace = NULL;
    double mean = 0;
    double sd = 0;
    OK(bf_workspace_new(model, 2, &workspace, &last_error));
    allocations = 0;
    OK(bf_predict_point(workspace, data.x[0], &mean, &sd, NULL, &last_error));
    assert_int_equal(allocations, 0);
    NEAR(mean, data.y[0], 3 * sd);
    bf_workspace_free(workspace);
    bf_model_free(model);
}

TEST(predicting_a_point_allocates_nothing) {
    predict_without_allocating("exact");
    predict_without_allocating("statespace");
    predict_without_allocating("vecchia");
    predict_without_allocating("sparse");
}

int main(void) {
    json_set_alloc_funcs(malloc, free); /* the wrapped one */
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(linear_model_survives_each_failure),
        cmocka_unit_test(gp_survives_each_failure),
        cmocka_unit_test(choosing_and_averaging_survive_failures),
        cmocka_unit_test(large_solvers_survive_each_failure),
        cmocka_unit_test(families_survive_failures),
        cmocka_unit_test(predicting_a_point_allocates_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
