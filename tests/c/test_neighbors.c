/* The tree's searches and orders against brute force, and the sorts that they rest on. */
#include "base/sort.h"
#include "gp/neighbors/tree.h"
#include "tests/c/check.h"

enum {
    POINTS = 1500,
    WANTED = 24
};

typedef struct {
    bf_arena arena;
    bf_matrix points;
    bf_tree tree;
    uint32_t ranks[POINTS]; /* by point */
} cloud;

/* On a grid, distances tie and points repeat. */
static void make_cloud(cloud *c, size_t dimensions, bool is_on_grid) {
    bf_random random = {dimensions};
    bf_matrix metric;
    *c = (cloud){0};
    OK(bf_matrix_new(POINTS, dimensions, &c->arena, &c->points, &last_error));
    OK(bf_matrix_new(BF_METRIC_FIELDS, dimensions, &c->arena, &metric, &last_error));
    for (size_t d = 0; d < dimensions; d++) {
        *bf_at(metric, BF_METRIC_INPUT, d) = (double)d;
        *bf_at(metric, BF_METRIC_SCALE, d) = 1;
        *bf_at(metric, BF_METRIC_CAP, d) = INFINITY;
        for (size_t i = 0; i < POINTS; i++) {
            double value = 8 * bf_random_normal(&random);
            *bf_at(c->points, i, d) = is_on_grid ? round(value) : value;
        }
    }
    OK(bf_tree_new(metric, c->points, &c->arena, &c->tree, &last_error));
    OK(bf_tree_order(&c->tree, SIZE_MAX, &last_error));
    for (size_t slot = 0; slot < POINTS; slot++) {
        c->ranks[c->tree.points[slot]] = c->tree.ranks[slot];
    }
}

static double square_between(const cloud *c, size_t i, size_t j) {
    double sum = 0;
    for (size_t d = 0; d < c->points.columns; d++) {
        sum += pow(*bf_at(c->points, i, d) - *bf_at(c->points, j, d), 2);
    }
    return sum;
}

static void check_nearest_earlier(const cloud *c, bf_search *search, size_t i) {
    bool is_found[POINTS] = {0};
    double reach = 0;
    bf_metric_place(c->tree.metric, c->points, i, search->point);
    search->before = c->ranks[i];
    bf_search_run(search);
    assert_int_equal(search->count, bf_min(WANTED, c->ranks[i]));
    for (size_t k = 0; k < search->count; k++) {
        uint32_t j = search->found[k];
        assert_true(c->ranks[j] < c->ranks[i] && !is_found[j]);
        is_found[j] = true;
        reach = fmax(reach, square_between(c, i, j));
    }
    for (size_t j = 0; j < POINTS; j++) {
        CHECK(is_found[j] || c->ranks[j] >= c->ranks[i] ||
                  square_between(c, i, j) >= reach * (1 - 1e-6),
              "point %zu is nearer to %zu", j, i);
    }
}

TEST(searches_find_the_nearest_earlier_points) {
    for (size_t k = 0; k < 6; k++) {
        cloud c;
        bf_search search;
        make_cloud(&c, 1 + k / 2 * k / 2, k % 2 == 1);
        OK(bf_search_new(&c.tree, WANTED, &c.arena, &search, &last_error));
        for (size_t i = 0; i < POINTS; i += 7) {
            check_nearest_earlier(&c, &search, i);
        }
        bf_arena_free(&c.arena);
    }
}

TEST(each_point_in_the_order_is_the_farthest) {
    for (size_t k = 0; k < 4; k++) {
        cloud c;
        size_t order[POINTS];
        double gaps[POINTS];
        make_cloud(&c, 1 + k, k % 2 == 1);
        for (size_t i = 0; i < POINTS; i++) {
            order[c.ranks[i]] = i;
            gaps[i] = INFINITY;
        }
        for (size_t rank = 1; rank < POINTS; rank++) {
            double widest = 0;
            for (size_t later = rank; later < POINTS; later++) {
                gaps[later] = fmin(gaps[later], square_between(&c, order[later], order[rank - 1]));
                widest = fmax(widest, gaps[later]);
            }
            NEAR_RELATIVE(gaps[rank], widest, 1e-12);
        }
        bf_arena_free(&c.arena);
    }
}

TEST(rings_reach_further_and_repeat_no_point) {
    cloud c;
    bf_search search;
    make_cloud(&c, 2, true);
    bf_tree_shuffle(&c.tree);
    OK(bf_search_new(&c.tree, WANTED, &c.arena, &search, &last_error));
    for (size_t i = 0; i < POINTS; i += 11) {
        bool is_found[POINTS] = {0};
        double reach = 0;
        bf_metric_place(c.tree.metric, c.points, i, search.point);
        search.rings = 0;
        bf_search_run(&search);
        double plain_reach = search.reach;
        search.rings = 2;
        bf_search_run(&search);
        assert_int_equal(search.count, WANTED);
        for (size_t k = 0; k < search.count; k++) {
            assert_false(is_found[search.found[k]]);
            is_found[search.found[k]] = true;
            reach = fmax(reach, square_between(&c, i, search.found[k]));
        }
        assert_true(is_found[i] && reach > plain_reach);
    }
    bf_arena_free(&c.arena);
}

static void check_sorting(size_t count, double grain) {
    bf_arena arena = {0};
    bf_random random = {count};
    double *values = NULL;
    size_t *order = NULL;
    OK(BF_NEW(&arena, values, count, &last_error));
    for (size_t i = 0; i < count; i++) {
        values[i] = grain * round(bf_random_normal(&random) / grain) + 0.0;
    }
    OK(bf_sort_order(values, count, &arena, &order, &last_error));
    for (size_t i = 1; i < count; i++) {
        double before = values[order[i - 1]];
        assert_true(before < values[order[i]] ||
                    (before == values[order[i]] && order[i - 1] < order[i]));
    }
    double third = values[order[count / 3]];
    NEAR(bf_select_number(values, count, count / 3), third, 0);
    bf_arena_free(&arena);
}

TEST(sorting_is_stable_and_selection_agrees) {
    for (size_t count = 1; count < 300000; count = 4 * count + 1) {
        check_sorting(count, 1e-12);
        check_sorting(count, 0.5);
    }
}

TEST(a_short_order_begins_alike_and_gives_every_rank_once) {
    cloud c;
    bool is_taken[POINTS] = {0};
    make_cloud(&c, 3, false);
    OK(bf_tree_order(&c.tree, WANTED, &last_error));
    for (size_t slot = 0; slot < POINTS; slot++) {
        uint32_t rank = c.tree.ranks[slot];
        assert_true(rank < POINTS && !is_taken[rank]);
        assert_true(rank >= WANTED || rank == c.ranks[c.tree.points[slot]]);
        is_taken[rank] = true;
    }
    bf_arena_free(&c.arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(searches_find_the_nearest_earlier_points),
        cmocka_unit_test(each_point_in_the_order_is_the_farthest),
        cmocka_unit_test(a_short_order_begins_alike_and_gives_every_rank_once),
        cmocka_unit_test(rings_reach_further_and_repeat_no_point),
        cmocka_unit_test(sorting_is_stable_and_selection_agrees),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
