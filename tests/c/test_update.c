/* An update extends a factor that is in memory, and must equal one that starts from a file. */
#include "model/model.h"
#include "tests/c/check.h"

static bf_model *reloaded(const bf_model *model) {
    bf_model *copy = NULL;
    void *bytes = NULL;
    size_t size = 0;
    OK(bf_model_to_bytes(model, &bytes, &size, &last_error));
    OK(bf_model_from_bytes(bytes, size, &copy, &last_error));
    bf_free(bytes);
    return copy;
}

static void add_rows(bf_model **model, const bf_table *rows) {
    bf_model *updated = NULL;
    OK(bf_update(*model, rows, NULL, &updated, &last_error));
    bf_model_free(*model);
    *model = updated;
}

static double score_of(const bf_model *model, const bf_table *rows, const char *loo) {
    bf_summary *summary = NULL;
    bf_options *options = OPTIONS("loo", loo);
    OK(bf_score(model, rows, options, &summary, &last_error));
    double value = bf_summary_number(summary, "log_density");
    bf_summary_free(summary);
    bf_options_free(options);
    return value;
}

static void compare_updates(bf_options *options, size_t first_new, const char *loo) {
    sample_data data = make_sample(2);
    bf_table *tables[] = {table_of(&data, 0, 19), table_of(&data, first_new, 1),
                          table_of(&data, 20, 9), table_of(&data, 29, 5)};
    bf_model *extended = NULL;
    OK(bf_fit(tables[0], options, &extended, &last_error));
    bf_model *rebuilt = reloaded(extended);
    for (size_t step = 1; step <= 2; step++) {
        add_rows(&extended, tables[step]);
        add_rows(&rebuilt, tables[step]);
        bf_model *copy = reloaded(rebuilt);
        bf_model_free(rebuilt);
        rebuilt = copy;
    }
    bf_model *saved = reloaded(extended);
    double expected = score_of(rebuilt, tables[3], "false");
    NEAR(score_of(extended, tables[3], "false"), expected, 1e-7 * fabs(expected));
    NEAR(score_of(saved, tables[3], "false"), expected, 1e-7 * fabs(expected));
    NEAR(bf_lead(extended)->posterior.log_evidence, bf_lead(rebuilt)->posterior.log_evidence, 1e-7);
    if (loo != NULL) {
        NEAR(score_of(extended, NULL, loo), score_of(rebuilt, NULL, loo), 1e-7);
        /* Only rows that were appended are out of order. */
        assert_true(*bf_at(bf_lead(extended)->gp->rows.inputs, 19, 0) == data.x[first_new][0]);
    }
    for (size_t i = 0; i < BF_LENGTH(tables); i++) {
        bf_table_free(tables[i]);
    }
    bf_model_free(extended);
    bf_model_free(rebuilt);
    bf_model_free(saved);
    bf_options_free(options);
}

TEST(new_rows_and_repeats) {
    compare_updates(OPTIONS("hyper", "map", "basis", "x1"), 19, "true");
    compare_updates(OPTIONS("hyper", "average", "noise", "varying"), 19, "true");
    compare_updates(OPTIONS("hyper", "map"), 3, "true");
    compare_updates(OPTIONS("kernel", "matern12(sd=1, length=1)", "noise", "0"), 3, NULL);
}

static bool stop_soon(const char *stage, void *calls) {
    assert_true(*stage != '\0');
    return ++*(int *)calls < 200;
}

TEST(a_search_can_be_cancelled) {
    sample_data data = make_sample(2);
    bf_table *table = table_of(&data, 0, 30);
    bf_options *options = OPTIONS("kernel", "search");
    bf_model *model = NULL;
    int calls = 0;
    bf_options_set_progress(options, stop_soon, &calls);
    FAILS(bf_fit(table, options, &model, &last_error), BF_CANCELLED, "choosing a kernel");
    assert_int_equal(calls, 200);
    bf_table_free(table);
    bf_options_free(options);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(new_rows_and_repeats),
                                       cmocka_unit_test(a_search_can_be_cancelled)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
