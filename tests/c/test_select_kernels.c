/* Candidate kernels: which are proposed, how they score, and which wins. */
#include "select/kernels/choose.h"
#include "select/kernels/moves.h"
#include "select/kernels/scores.h"
#include "tests/c/selection.h"

static void add(bf_candidates *set, const char *kernel) {
    OK(bf_candidates_add(set, kernel, 0, -INFINITY));
}

static void open_set(selection *s, const char *first, bf_candidates *set) {
    bf_peaks *peaks = NULL;
    pose(s, first, NULL);
    OK(BF_NEW(&s->arena, peaks, s->inputs.count, &last_error));
    OK(bf_candidates_open(set, &s->problem, &s->estimation, peaks, &last_error));
    add(set, first);
}

static void close_set(selection *s, bf_candidates *set) {
    bf_candidates_close(set);
    tear_down(s);
}

static const char *shape_of(selection *s, const bf_kernel *kernel) {
    const char *shape = NULL;
    bf_text text = {.arena = &s->arena};
    bf_kernel_printer printer = {.kernel = kernel, .style = BF_PRINT_SHAPE, .text = &text};
    bf_kernel_print_node(&printer, kernel->root, " + ");
    OK(bf_text_finish(&text, &shape, &last_error));
    return shape;
}

/* Fits the set's only kernel, and returns the shapes that the moves from it add, a line each. */
static const char *shapes_after(selection *s, bf_candidates *set, bf_moves moves) {
    const char *shapes = NULL;
    bf_text text = {.arena = &s->arena};
    OK(bf_candidates_fit(set));
    OK(bf_propose_moves(set, set->items[0], moves));
    bf_text_add(&text, "\n");
    for (size_t i = 1; i < set->count; i++) {
        bf_text_add(&text, "%s\n", shape_of(s, &set->items[i]->kernel));
    }
    OK(bf_text_finish(&text, &shapes, &last_error));
    return shapes;
}

static double period_of(const bf_kernel *kernel, const double *values) {
    const bf_kernel_node *cycle = bf_node_find(kernel->root, bf_node_is_cycle);
    CHECK(cycle != NULL, "the kernel has no cycle");
    return values[bf_leaf_index(cycle, BF_PARAMETER_PERIOD, 0)];
}

TEST(a_candidate_that_is_no_kernel_is_an_error) {
    selection s;
    bf_candidates set;
    make_rows(&s, 30, 1, 1, 1);
    open_set(&s, "se", &set);
    FAILS(bf_candidates_add(&set, "se(x1", 0, -INFINITY), BF_ERROR_USAGE, "a candidate kernel");
    FAILS(bf_candidates_add(&set, "se + wiggle", 0, -INFINITY), BF_ERROR_USAGE, "wiggle");
    FAILS(bf_candidates_add(&set, "se(x9)", 0, -INFINITY), BF_ERROR_USAGE, "x9");
    assert_int_equal(set.count, 1);
    close_set(&s, &set);
}

TEST(a_move_that_writes_no_kernel_keeps_its_error) {
    selection s;
    bf_candidates set;
    make_rows(&s, 30, 1, 1, 1);
    open_set(&s, "se", &set);
    OK(bf_candidates_fit(&set));
    bf_proposer p = {.set = &set, .parent = set.items[0], .kernel = &set.items[0]->kernel};
    bf_propose_adding(&p, "linear(");
    bf_propose_adding(&p, "linear");
    FAILS(p.status, BF_ERROR_USAGE, "a candidate kernel");
    assert_int_equal(set.count, 1);
    bf_arena_free(&p.scratch);
    close_set(&s, &set);
}

TEST(valid_kernels_of_no_use_are_passed_over) {
    static const struct {
        const char *kernel;
        bool is_added;
    } CASES[] = {{"periodic(x1, period~2) * se(x1) + linear(x2)", true},
                 {"linear(x2) + se(x1, length~5) * periodic(x1, period~2.001)", false},
                 {"periodic(x1, period~3) * se(x1) + linear(x2)", true},
                 {"periodic(x1, period~2) + se(x1) * linear(x2)", true},
                 {"periodic(x1, period~2) * se(x2) + linear(x1)", true},
                 {"linear(x1) + linear(x2)", true},
                 {"linear(x1) + linear(x1)", false},
                 {"matern12(x1, length~1e-200)", false}};
    selection s;
    bf_candidates set;
    make_rows(&s, 30, 2, 1, 1);
    open_set(&s, "se", &set);
    for (size_t i = 0; i < BF_LENGTH(CASES); i++) {
        size_t before = set.count;
        add(&set, CASES[i].kernel);
        CHECK(set.count == before + CASES[i].is_added, "%s", CASES[i].kernel);
    }
    set.most = set.count;
    add(&set, "matern52");
    assert_int_equal(set.count, set.most);
    close_set(&s, &set);
}

TEST(the_short_list_changes_one_thing_and_inherits_the_rest) {
    selection s;
    bf_candidates set;
    make_rows(&s, 40, 1, 0.2, 2);
    add_wave(&s, 7, 1);
    open_set(&s, "matern52", &set);
    assert_string_equal(shapes_after(&s, &set, BF_MOVES_USUAL),
                        "\nlinear(x1) + matern52(x1)\nmatern52(x1) + matern32(x1)\n"
                        "se(x1)\nmatern32(x1)\n");
    const bf_candidate *parent = set.items[0];
    const bf_candidate *rougher = set.items[set.count - 1];
    for (size_t p = 0; p < parent->kernel.parameter_count; p++) {
        NEAR_RELATIVE(rougher->values[p], parent->values[p], 1e-11);
        assert_true(rougher->kernel.parameters[p].is_free);
    }
    assert_true(rougher->noise == parent->noise);
    close_set(&s, &set);
}

TEST(search_adds_products_and_changes_and_drops_terms) {
    static const char *const EXPECTED[] = {
        "\nlinear(x1)\n", "\nse(x1)\n", "\nlinear(x1) + matern12(x1)\n",
        "\nlinear(x1) + se(x1) * linear(x1)\n", "\nlinear(x1) + change(x1, se(x1), se(x1))\n"};
    selection s;
    bf_candidates set;
    make_rows(&s, 40, 1, 0.2, 2);
    add_wave(&s, 7, 1);
    open_set(&s, "linear + se", &set);
    const char *shapes = shapes_after(&s, &set, BF_MOVES_WIDE);
    for (size_t i = 0; i < BF_LENGTH(EXPECTED); i++) {
        CHECK(strstr(shapes, EXPECTED[i]) != NULL, "no%sin%s", EXPECTED[i], shapes);
    }
    close_set(&s, &set);
}

/* Since a candidate that does not parse fails the fit, no input may lead to one. */
TEST(every_move_parses_under_awkward_names_types_and_units) {
    static const struct {
        const char *name;
        bf_column_type type;
        double unit;
        double origin;
    } CASES[] = {
        {"a `b`, (c) + d", BF_COLUMN_NUMBER, 1, 0}, {"se", BF_COLUMN_NUMBER, 1, -1e9},
        {"2020", BF_COLUMN_NUMBER, 1e110, 0},       {"7d", BF_COLUMN_NUMBER, 1e-110, 0},
        {"when", BF_COLUMN_DATE, 1e-5, 18000},      {"when", BF_COLUMN_DATE, 3e5, -719000}};
    for (size_t c = 0; c < BF_LENGTH(CASES); c++) {
        selection s;
        bf_candidates set;
        make_rows(&s, 40, 2, 0.2, c);
        make_category(&s, 1, 2);
        add_wave(&s, 2, 1);
        s.inputs.items[0].name = CASES[c].name;
        s.inputs.items[0].type = CASES[c].type;
        for (size_t i = 0; i < 40; i++) {
            s.x[i] = CASES[c].origin + CASES[c].unit * s.x[i];
        }
        open_set(&s, "matern52 * category", &set);
        shapes_after(&s, &set, BF_MOVES_WIDE);
        size_t children = set.count;
        assert_true(children > 10);
        OK(bf_candidates_fit(&set));
        for (size_t i = 1; i < children; i++) {
            if (isfinite(set.items[i]->score)) {
                OK(bf_propose_moves(&set, set.items[i], BF_MOVES_WIDE));
            }
        }
        assert_true(set.count > 5 * children);
        close_set(&s, &set);
    }
}

TEST(a_cycle_is_proposed_only_where_there_is_one) {
    for (int amplitude = 0; amplitude < 2; amplitude++) {
        selection s;
        bf_candidates set;
        make_rows(&s, 150, 1, 0.3, 3);
        add_wave(&s, 0.8, amplitude);
        open_set(&s, "matern52", &set);
        shapes_after(&s, &set, BF_MOVES_CYCLES);
        assert_int_equal(set.count > 1, amplitude);
        if (amplitude > 0) {
            NEAR_RELATIVE(period_of(&set.items[1]->kernel, set.items[1]->values), 0.8, 0.01);
        }
        close_set(&s, &set);
    }
}

TEST(a_score_is_the_integrated_evidence_less_a_penalty) {
    for (int slope = 0; slope < 2; slope++) {
        selection s;
        bf_candidates set;
        bf_hyperparameters h;
        make_rows(&s, 30, 1, 0.2, 4);
        add_wave(&s, 5, 0.5);
        for (size_t i = 0; i < 30; i++) {
            s.y[i] += slope * 0.3 * (s.x[i] - 5);
        }
        open_set(&s, GRID_KERNEL, &set);
        /* This line is too small to change the evidence. */
        add(&set, GRID_KERNEL " + linear(sd=1e-9, center=0)");
        OK(bf_candidates_fit(&set));
        list_hyperparameters(&s, &h);
        double integral = integrate_on_grid(&s, h.priors).log_integral;
        NEAR(set.items[0]->score, integral - BF_PENALTY_FOR_EXTREME_SMOOTHNESS, 0.4);
        NEAR(set.items[1]->score - set.items[0]->score,
             slope * BF_STRONG_LINE_BONUS - BF_PENALTY_FOR_LINE, 1e-6);
        assert_ptr_equal(bf_candidates_best(&set, NULL), set.items[slope]);
        close_set(&s, &set);
    }
}

TEST(a_cycle_that_only_imitates_variation_is_ruled_out) {
    selection s;
    bf_candidates set;
    make_rows(&s, 30, 1, 1, 5);
    open_set(&s, "periodic(period=2) * se(length=4)", &set);
    add(&set, "periodic(period=2) * matern32(length=1)");
    add(&set, "periodic(period=7)");
    OK(bf_candidates_fit(&set));
    assert_true(isfinite(set.items[0]->score));
    assert_true(isfinite(set.items[1]->log_evidence) && set.items[1]->score == -INFINITY);
    assert_true(isfinite(set.items[2]->log_evidence) && set.items[2]->score == -INFINITY);
    close_set(&s, &set);
}

TEST(auto_finds_a_planted_line_and_cycle) {
    selection s;
    bf_runners_up others = {0};
    make_rows(&s, 120, 1, 0.1, 6);
    add_wave(&s, 1.1, 0.5);
    for (size_t i = 0; i < 120; i++) {
        s.y[i] += 0.3 * (s.x[i] - 5);
    }
    pose(&s, "matern52", NULL);
    OK(bf_choose_kernel(&s.problem, &s.kernel, &s.estimation, &s.arena, &others, &last_error));
    assert_true(bf_node_has(s.kernel.root, bf_node_is_linear));
    NEAR_RELATIVE(period_of(&s.kernel, s.problem.values), 1.1, 0.01);
    NEAR_RELATIVE(s.estimation.start_noise, 0.1, 0.2);
    assert_true(others.kernels.count > 1 && others.tried > (double)others.kernels.count);
    for (size_t k = 1; k < others.kernels.count; k++) {
        assert_true(others.gaps[k] > others.gaps[k - 1] - BF_SCORE_TIE);
    }
    tear_down(&s);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_candidate_that_is_no_kernel_is_an_error),
        cmocka_unit_test(a_move_that_writes_no_kernel_keeps_its_error),
        cmocka_unit_test(valid_kernels_of_no_use_are_passed_over),
        cmocka_unit_test(the_short_list_changes_one_thing_and_inherits_the_rest),
        cmocka_unit_test(search_adds_products_and_changes_and_drops_terms),
        cmocka_unit_test(every_move_parses_under_awkward_names_types_and_units),
        cmocka_unit_test(a_cycle_is_proposed_only_where_there_is_one),
        cmocka_unit_test(a_score_is_the_integrated_evidence_less_a_penalty),
        cmocka_unit_test(a_cycle_that_only_imitates_variation_is_ruled_out),
        cmocka_unit_test(auto_finds_a_planted_line_and_cycle),
    };
    RUN_TESTS(tests);
}
