/* The broad term that an automatic fit keeps under a local solver. A whole fit of enough rows to
 * need one would take many seconds. */
#include "gp/solvers.h"
#include "select/kernels/moves.h"
#include "tests/c/check.h"

static void build(const char *text, const bf_inputs *inputs, bf_arena *arena, bf_candidate *made) {
    bf_expr *expr = NULL;
    OK(bf_expr_parse(text, "kernel", arena, &expr, &last_error));
    OK(bf_kernel_build(expr, inputs, (bf_kernel_hints){0}, arena, &made->kernel, &last_error));
    OK(bf_kernel_given_values(&made->kernel, arena, &made->values, &last_error));
}

static void check_bridge(bool is_automatic, const char *first_winner, const char *second_winner,
                         const char *expected) {
    bf_spec spec = {.is_automatic = is_automatic};
    bf_candidates set = {.estimation.spec = &spec, .is_second_round = true, .error = &last_error};
    bf_inputs inputs = {0};
    bf_candidate first = {0};
    bf_candidate second = {0};
    bf_text text = {.arena = &set.arena};
    OK(bf_inputs_add(&inputs, "a", BF_COLUMN_NUMBER, &set.arena, &last_error));
    OK(bf_inputs_add(&inputs, "b", BF_COLUMN_NUMBER, &set.arena, &last_error));
    build(first_winner, &inputs, &set.arena, &first);
    build(second_winner, &inputs, &set.arena, &second);
    bf_gp_problem whole = {
        .kernel = &first.kernel, .values = first.values, .solver = bf_local_solver()};
    set.whole = &whole;
    OK(bf_add_bridging_term(&set, &second, &text));
    assert_string_equal(bf_text_peek(&text), expected);
    bf_arena_free(&set.arena);
}

static const char TWO_SCALES[] = "se(a, sd~1, length~0.5) + matern52(a, sd~3, length~8)";

static void only_its_sd_stays_free(void **state) {
    (void)state;
    check_bridge(true, TWO_SCALES, "se(a, sd~1, length~0.4)", " + matern52(a, sd~3, length=8)");
}

static void near_scales_and_manual_fits_get_none(void **state) {
    (void)state;
    check_bridge(true, TWO_SCALES, "se(a, sd~1, length~0.6)", "");
    check_bridge(false, TWO_SCALES, "se(a, sd~1, length~0.4)", "");
}

static void km_are_compared_as_degrees(void **state) {
    (void)state;
    const char *sphere = "se(sphere(a, b), sd~3, length~200)";
    check_bridge(true, sphere, "se(sd~1, length~[0.2, 0.2])", "");
    check_bridge(true, sphere, "se(sd~1, length~[0.1, 0.1])",
                 " + se(sphere(a, b), sd~3, length=200)");
    check_bridge(true, "se(sd~3, length~[90, 90])", sphere, ""); /* which would tear it */
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(only_its_sd_stays_free),
                                       cmocka_unit_test(near_scales_and_manual_fits_get_none),
                                       cmocka_unit_test(km_are_compared_as_degrees)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
