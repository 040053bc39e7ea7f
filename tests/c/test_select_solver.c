/* Which solver a problem gets. */
#include "select/solver_choice.h"
#include "tests/c/selection.h"

#include "model/model.h"

static bf_status choose(selection *s, size_t sites, size_t inputs, const char *kernel,
                        bf_options *options) {
    make_rows(s, sites, inputs, 1, 1);
    if (strstr(kernel, "category") != NULL) {
        make_category(s, 1, 2);
    }
    pose(s, kernel, options);
    return bf_choose_solver(&s->problem, NULL, &s->spec, &last_error);
}

TEST(the_solver_follows_the_size_the_kernel_and_the_options) {
    static const struct {
        size_t sites;
        size_t inputs;
        const char *kernel;
        const char *option;
        const char *value;
        const char *expected;
    } CASES[] = {
        {2000, 1, "matern32", NULL, NULL, "exact"},
        {2001, 1, "matern32", NULL, NULL, "statespace"},
        {4000, 2, "matern32", NULL, NULL, "exact"},
        {4001, 2, "matern32", NULL, NULL, "vecchia"},
        {4000, 2, "matern32 * category", NULL, NULL, "exact"},
        {4001, 2, "matern32 * category", NULL, NULL, "statespace"},
        {4001, 2, "matern32", "hyper", "average", "exact"},
        {4001, 1, "matern32", "solver", "exact", "exact"},
        {50, 2, "matern32", "neighbors", "5", "vecchia"},
        {50, 2, "matern32", "inducing", "5", "sparse"},
    };
    for (size_t i = 0; i < BF_LENGTH(CASES); i++) {
        selection s;
        OK(choose(&s, CASES[i].sites, CASES[i].inputs, CASES[i].kernel,
                  OPTIONS(CASES[i].option, CASES[i].value)));
        CHECK(strcmp(s.problem.solver->name, CASES[i].expected) == 0, "case %zu got %s", i,
              s.problem.solver->name);
        tear_down(&s);
    }
}

TEST(a_solver_that_is_asked_for_must_take_the_kernel) {
    selection s;
    FAILS(choose(&s, 50, 2, "matern32", OPTIONS("solver", "statespace")), BF_ERROR_USAGE,
          "matern32");
    tear_down(&s);
}

/* Returns the solver that a whole fit gives to a wave in noise. It has as many rows as the trial
 * takes, since with fewer the outcome is more a matter of chance. */
static const char *solver_after_trial(const char *kernel, const char *noise) {
    enum {
        ROWS = BF_TRIAL_ROWS
    };
    selection s;
    bf_model *model = NULL;
    make_rows(&s, ROWS, 2, strtod(noise, NULL), 2);
    add_wave(&s, 8, 1);
    s.options = OPTIONS("kernel", kernel, "noise", noise);
    OK(bf_fit_arrays(ROWS, 2, s.x, 1, (ptrdiff_t)s.rows.inputs.stride, s.y, s.options, &model,
                     &last_error));
    const char *name = bf_lead(model)->gp->problem.solver->name;
    bf_model_free(model);
    tear_down(&s);
    return name;
}

TEST(the_trial_gives_smooth_noisy_rows_to_the_sparse_solver) {
    assert_string_equal(solver_after_trial("se(sd=1, length=3)", "1"), "sparse");
    assert_string_equal(solver_after_trial("matern12(sd=1, length=3)", "0.05"), "vecchia");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_solver_follows_the_size_the_kernel_and_the_options),
        cmocka_unit_test(a_solver_that_is_asked_for_must_take_the_kernel),
        cmocka_unit_test(the_trial_gives_smooth_noisy_rows_to_the_sparse_solver),
    };
    RUN_TESTS(tests);
}
