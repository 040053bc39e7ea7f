/* Groups from a program, whose labels may be plain numbers. */
#include "tests/c/check.h"

enum {
    GROUPS = 10
};

/* The second input becomes the label, and shifts the target. */
static sample_data make_grouped_sample(void) {
    sample_data data = make_sample(3);
    for (size_t i = 0; i < SAMPLE_ROWS; i++) {
        data.y[i] += 2 * sin(7.0 * (double)(i % GROUPS)) - data.x[i][1] / 2;
        data.x[i][1] = 0.5 * (double)(i % GROUPS);
    }
    return data;
}

static void check_model(bf_options *options) {
    sample_data data = make_grouped_sample();
    bf_model *model = fit_sample(&data, options);
    assert_int_equal(bf_model_input_count(model), 1);
    assert_string_equal(bf_model_group(model, 0), "x2");
    assert_null(bf_model_group(model, 1));
    NEAR(summary_number(model, "groups.0.count"), GROUPS, 0);

    /* A known group, a new one, and none. */
    const double points[3][2] = {{2, 1.5}, {2, 99}, {2, NAN}};
    double sds[3];
    double unseen[3];
    bf_table *table = NULL;
    OK(bf_table_new(3, &table, &last_error));
    OK(bf_table_add_matrix(table, 2, points[0], 2, 1, &last_error));
    OK(bf_predict(model, table, NULL, 2, (const char *[]){"sd", "unseen"},
                  (double *[]){sds, unseen}, &last_error));
    assert_true(sds[0] < sds[1]);
    NEAR(sds[2], sds[1], 1e-12);
    assert_true(unseen[0] == 0 && unseen[1] == 2 && unseen[2] == 0);

    bf_workspace *workspace = NULL;
    double mean = 0;
    double sd = 0;
    OK(bf_workspace_new(model, 1, &workspace, &last_error));
    OK(bf_predict_point(workspace, points[0], &mean, &sd, NULL, &last_error));
    NEAR(sd, sds[2], 1e-9);

    bf_summary *score = NULL;
    bf_options *by_group = OPTIONS("loo_by", "x2");
    OK(bf_score(model, NULL, by_group, &score, &last_error));
    NEAR(bf_summary_number(score, "rmse"), summary_number(model, "held_out.rmse"), 1e-9);
    bf_summary_free(score);
    bf_options_free(by_group);
    bf_workspace_free(workspace);
    bf_table_free(table);
    bf_model_free(model);
}

static void linear_model_takes_groups(void **state) {
    (void)state;
    check_model(OPTIONS("model", "linear", "group", "x2", "group_basis", "x1"));
}

static void automatic_fit_takes_groups(void **state) {
    (void)state;
    check_model(OPTIONS("group", "x2", "group_basis", "x1"));
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(linear_model_takes_groups),
                                       cmocka_unit_test(automatic_fit_takes_groups)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
