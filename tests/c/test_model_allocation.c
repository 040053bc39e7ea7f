/* Monotone fits, groups, many levels and exporting, with a sample of their allocations failing. */
#include "tests/c/check.h"
#include "tests/c/failing_allocation.h"

#include <jansson.h>
#include <stdio.h>

enum {
    FEW_ROWS = 16,
    FEW_LEVELS = 4,
    MANY_ROWS = 170,
    MANY_LEVELS = 128, /* the fewest that are set apart */
    MOST_FAILURES = 25 /* of one step, spread over its allocations */
};

typedef struct {
    double x[MANY_ROWS];
    double sites[MANY_ROWS];
    double y[MANY_ROWS];
    char names[MANY_LEVELS][8];
    const char *levels[MANY_LEVELS];
} columns;

/* What every step starts from. */
typedef struct {
    const bf_table *table;
    const bf_options *definition;
    const bf_options *using;
    bf_model *model;
    void *bytes;
    size_t size;
} start;

typedef struct {
    bf_model *model;
    bf_summary *summary;
    void *bytes;
    char *code;
} results;

typedef bf_status (*step)(const start *s, results *r);

static bf_table *table_of_sites(columns *c, size_t rows, size_t levels) {
    bf_random random = {5};
    bf_table *table = NULL;
    for (size_t k = 0; k < levels; k++) {
        snprintf(c->names[k], sizeof c->names[k], "s%u", (unsigned char)k);
        c->levels[k] = c->names[k];
    }
    for (size_t i = 0; i < rows; i++) {
        c->x[i] = 6 * bf_random_uniform(&random);
        c->sites[i] = (double)(i % levels);
        c->y[i] = c->x[i] / 3 + sin(c->x[i]) + sin(c->sites[i]) + 0.2 * bf_random_normal(&random);
    }
    OK(bf_table_new(rows, &table, &last_error));
    OK(bf_table_add_numbers(table, "x", c->x, 1, &last_error));
    OK(bf_table_add_categories(table, "site", c->sites, 1, c->levels, levels, &last_error));
    OK(bf_table_add_numbers(table, "y", c->y, 1, &last_error));
    return table;
}

static bf_status fit(const start *s, results *r) {
    return bf_fit(s->table, s->definition, &r->model, &last_error);
}

static bf_status save(const start *s, results *r) {
    return bf_model_to_bytes(s->model, &r->bytes, &(size_t){0}, &last_error);
}

static bf_status load_and_predict(const start *s, results *r) {
    double upper[MANY_ROWS];
    json_set_alloc_funcs(__real_malloc, free); /* its parser is guarded as a whole */
    bf_status loaded = bf_model_from_bytes(s->bytes, s->size, &r->model, &last_error);
    json_set_alloc_funcs(malloc, free);
    BF_TRY(loaded);
    BF_TRY(bf_predict(r->model, s->table, s->using, 1, (const char *[]){"upper"},
                      (double *[]){upper}, &last_error));
    return bf_sample(r->model, s->table, s->using, 1, upper, &last_error);
}

static bf_status update(const start *s, results *r) {
    return bf_update(s->model, s->table, s->using, &r->model, &last_error);
}

static bf_status leave_out(const start *s, results *r) {
    return bf_score(s->model, s->table, s->using, &r->summary, &last_error);
}

static bf_status export(const start *s, results *r) {
    return bf_export(s->model, s->using, &r->code, &last_error);
}

static bf_status attempt(step take, const start *s, size_t fails_at) {
    results r = {0};
    allocations = 0;
    failing = fails_at;
    bf_status status = take(s, &r);
    failing = SIZE_MAX;
    bf_model_free(r.model);
    bf_summary_free(r.summary);
    bf_free(r.bytes);
    bf_free(r.code);
    return status;
}

static void fail_some(step take, const start *s) {
    OK(attempt(take, s, SIZE_MAX)); /* builds what the model keeps for later calls */
    OK(attempt(take, s, SIZE_MAX));
    size_t total = allocations;
    assert_true(total > 0);
    for (size_t k = 0; k < total; k += 1 + total / MOST_FAILURES) {
        CHECK(attempt(take, s, k) == BF_ERROR_MEMORY, "allocation %zu: %s", k, last_error.message);
    }
}

/* Frees both sets of options. */
static void fail_each_step(size_t rows, size_t levels, bf_options *definition, bf_options *using) {
    static const step STEPS[] = {fit, save, load_and_predict, update, leave_out, export};
    columns c;
    bf_table *table = table_of_sites(&c, rows, levels);
    start s = {table, definition, .using = using};
    OK(bf_options_set(definition, "threads", "1", &last_error));
    OK(bf_options_set(using, "threads", "1", &last_error));
    OK(bf_fit(table, definition, &s.model, &last_error));
    OK(bf_model_to_bytes(s.model, &s.bytes, &s.size, &last_error));
    for (size_t k = 0; k < BF_LENGTH(STEPS); k++) {
        fail_some(STEPS[k], &s);
    }
    bf_free(s.bytes);
    bf_model_free(s.model);
    bf_table_free(table);
    bf_options_free(definition);
    bf_options_free(using);
}

TEST(monotone_fits_survive_failures) {
    fail_each_step(FEW_ROWS, 1,
                   OPTIONS("model", "linear", "basis", "poly(x, degree=3)", "increasing", "x"),
                   OPTIONS("loo", "true"));
    fail_each_step(FEW_ROWS, 1, OPTIONS("kernel", "se(x)", "hyper", "map", "increasing", "x"),
                   OPTIONS("loo", "true"));
}

TEST(groups_survive_failures) {
    fail_each_step(FEW_ROWS, FEW_LEVELS,
                   OPTIONS("kernel", "se(x)", "hyper", "map", "group", "site", "group_basis", "x"),
                   OPTIONS("loo_by", "site"));
}

TEST(levels_that_are_set_apart_survive_failures) {
    fail_each_step(MANY_ROWS, MANY_LEVELS, OPTIONS("model", "linear", "basis", "x + site"),
                   OPTIONS("loo", "true"));
}

TEST(a_statespace_gp_survives_failures_while_it_is_exported) {
    fail_each_step(FEW_ROWS, 1,
                   OPTIONS("kernel", "matern32(x)", "hyper", "map", "solver", "statespace"),
                   OPTIONS("loo", "true"));
}

int main(void) {
    json_set_alloc_funcs(malloc, free); /* the wrapped one */
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(monotone_fits_survive_failures),
        cmocka_unit_test(groups_survive_failures),
        cmocka_unit_test(levels_that_are_set_apart_survive_failures),
        cmocka_unit_test(a_statespace_gp_survives_failures_while_it_is_exported),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
