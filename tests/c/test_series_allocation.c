/* Series, levels and backtests from C, whole and with allocations failing. */
#include "tests/c/check.h"
#include "tests/c/failing_allocation.h"

enum {
    DAYS = 56,
    ROWS = 2 * DAYS,
    STEP_DAY = 30,
    FAILURES = 40 /* spread over the allocations, since each attempt makes several fits */
};

static const double FIRST_DAY = 18000;

typedef struct {
    double times[ROWS];
    double shops[ROWS];
    double prices[ROWS];
    double sales[ROWS];
} history;

typedef struct {
    bf_model *models[4];
    bf_summary *summaries[3];
    bf_table *forecasts;
    double means[ROWS];
    double next;
} results;

/* Both shops have a weekly cycle, a step and an effect of the price. The first has an outlier. */
static bf_table *table_of_shops(history *h) {
    static const char *const NAMES[] = {"north", "south"};
    bf_random random = {3};
    bf_table *table = NULL;
    for (size_t i = 0; i < ROWS; i++) {
        size_t day = i / 2;
        h->times[i] = FIRST_DAY + (double)day;
        h->shops[i] = (double)(i % 2);
        h->prices[i] = bf_random_normal(&random);
        h->sales[i] = 50 + 20 * h->shops[i] + 6 * (day % 7 == 3) + 30 * (day >= STEP_DAY) -
                      2 * h->prices[i] + 0.3 * bf_random_normal(&random) + 40 * (i == 10);
    }
    OK(bf_table_new(ROWS, &table, &last_error));
    OK(bf_table_add_dates(table, "date", h->times, 1, &last_error));
    OK(bf_table_add_categories(table, "shop", h->shops, 1, NAMES, 2, &last_error));
    OK(bf_table_add_numbers(table, "price", h->prices, 1, &last_error));
    OK(bf_table_add_numbers(table, "y", h->sales, 1, &last_error));
    return table;
}

static bf_status use_everything(const bf_table *table, const bf_options *options,
                                const bf_options *using, results *r) {
    bf_error *error = &last_error;
    double draws[ROWS];
    BF_TRY(bf_fit(table, options, &r->models[0], error));
    BF_TRY(bf_predict(r->models[0], table, using, 1, (const char *[]){"mean"},
                      (double *[]){r->means}, error));
    BF_TRY(bf_sample(r->models[0], table, using, 1, draws, error));
    BF_TRY(bf_score(r->models[0], table, using, &r->summaries[0], error));
    BF_TRY(bf_model_summary(r->models[0], using, &r->summaries[1], error));
    BF_TRY(bf_model_of_level(r->models[0], "south", &r->models[1], error));
    BF_TRY(bf_model_ahead(r->models[1], NULL, 1, &r->next, error));
    BF_TRY(bf_update(r->models[0], table, using, &r->models[2], error));
    BF_TRY(bf_merge((const bf_model *const *)r->models, 1, using, &r->models[3], error));
    return bf_backtest(table, options, &r->summaries[2], &r->forecasts, error);
}

static void release(results *r) {
    for (size_t k = 0; k < BF_LENGTH(r->models); k++) {
        bf_model_free(r->models[k]);
    }
    for (size_t k = 0; k < BF_LENGTH(r->summaries); k++) {
        bf_summary_free(r->summaries[k]);
    }
    bf_table_free(r->forecasts);
}

static void check_results(const history *h, const results *r) {
    assert_int_equal(bf_model_level_count(r->models[0]), 2);
    assert_string_equal(bf_model_level(r->models[0], 1), "south");
    assert_null(bf_model_level_failure(r->models[0], 1));
    NEAR(r->next, FIRST_DAY + DAYS, 0);
    NEAR(bf_model_zone_offset(r->models[1], FIRST_DAY), 1.0 / 24, 0);
    for (size_t i = 1; i < ROWS; i += 2) {
        NEAR(r->means[i], h->sales[i], 1.5);
    }
    assert_int_equal(bf_table_row_count(r->forecasts), 2 * 3);
    assert_true(bf_summary_number(r->summaries[2], "rmse") < 1.5);
}

TEST(a_model_for_each_series_survives_failures) {
    history h;
    results whole = {0};
    bf_table *table = table_of_shops(&h);
    bf_options *using = OPTIONS("threads", "1");
    bf_options *options = OPTIONS("by", "shop", "ahead", "3", "origins", "1", "threads", "1");
    OK(bf_options_set_zone(options, "plus one", 1, &(double){0}, &(double){1.0 / 24}, &last_error));
    allocations = 0;
    OK(use_everything(table, options, using, &whole));
    size_t total = allocations;
    check_results(&h, &whole);
    release(&whole);
    for (size_t k = 0; k < total; k += total / FAILURES) {
        results r = {0};
        allocations = 0;
        failing = k;
        bf_status status = use_everything(table, options, using, &r);
        failing = SIZE_MAX;
        CHECK(status == BF_ERROR_MEMORY, "allocation %zu: %s", k, last_error.message);
        release(&r);
    }
    bf_options_free(options);
    bf_options_free(using);
    bf_table_free(table);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_model_for_each_series_survives_failures)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
