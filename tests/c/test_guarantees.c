/* Guarantees to a program for release 0.1. tests/python/test_guarantees.py has the others. */
#include "tests/c/check.h"

/* The example of that release's manual, whose name has since become that of a built-in kernel. */
static double brownian(const double *x, const double *z, size_t dimensions, void *context) {
    (void)dimensions;
    *(bool *)context = true;
    return fmin(x[0], z[0]);
}

static double evidence_with_brownian_named(const char *name, const char *kernel) {
    sample_data data = make_sample(1);
    bf_options *options = OPTIONS("kernel", kernel, "hyper", "map", "threads", "1");
    bool was_called = false;
    OK(bf_options_add_kernel_function(options, name, brownian, &was_called, &last_error));
    bf_model *model = fit_sample(&data, options);
    double evidence = summary_number(model, "log_evidence");
    assert_true(was_called);
    bf_model_free(model);
    return evidence;
}

TEST(a_callers_kernel_shadows_a_built_in_one) {
    NEAR(evidence_with_brownian_named("brownian", "brownian(x1) + se(x2)"),
         evidence_with_brownian_named("own", "own(x1) + se(x2)"), 0);
}

TEST(a_point_is_predicted_after_a_fit_that_warps_and_averages) {
    sample_data data = make_sample(1);
    for (size_t i = 0; i < SAMPLE_ROWS; i++) {
        data.y[i] = exp(2 * data.y[i]);
    }
    bf_model *model = fit_sample(&data, OPTIONS("threads", "1"));
    bf_workspace *workspace = NULL;
    double batch[2];
    double single[2];
    assert_true(summary_number(model, "warp") < 1);
    assert_true(summary_number(model, "members.1.weight") > 0);
    OK(bf_predict_arrays(model, 1, 2, data.x[0], 2, 1, batch, batch + 1, &last_error));
    OK(bf_workspace_new(model, 2, &workspace, &last_error));
    OK(bf_predict_point(workspace, data.x[0], single, single + 1, NULL, &last_error));
    NEAR_RELATIVE(single[0], batch[0], 1e-9);
    NEAR_RELATIVE(single[1], batch[1], 1e-9);
    bf_workspace_free(workspace);
    bf_model_free(model);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_callers_kernel_shadows_a_built_in_one),
        cmocka_unit_test(a_point_is_predicted_after_a_fit_that_warps_and_averages),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
