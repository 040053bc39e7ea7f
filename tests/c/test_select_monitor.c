/* A fit can be cancelled promptly. These tests count work, and bench/cancel.c measures time. */
#include "tests/c/selection.h"

#include <omp.h>
#include <sched.h>
#include <unistd.h>

enum {
    ROWS = 24,
    INPUTS = 130
};

/* With so few rows, only the matrices over the hyperparameters are large. */
static size_t large_factorisations;

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
bool __real_bf_cholesky(bf_matrix matrix);
bool __wrap_bf_cholesky(bf_matrix matrix);

void __real_bf_krylov_span(void *space, bf_matrix matrix, const double *g, const bool *is_held);
void __wrap_bf_krylov_span(void *space, bf_matrix matrix, const double *g, const bool *is_held);

void __wrap_bf_krylov_span(void *space, bf_matrix matrix, const double *g, const bool *is_held) {
    large_factorisations++;
    __real_bf_krylov_span(space, matrix, g, is_held);
}

bool __wrap_bf_cholesky(bf_matrix matrix) {
    large_factorisations += matrix.rows >= INPUTS;
    return __real_bf_cholesky(matrix);
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

typedef struct {
    size_t allowed; /* calls, after which it cancels */
    size_t calls;
    size_t factorisations; /* at the latest call */
    size_t most_between_calls;
} tally;

static void count_work(tally *t) {
    t->most_between_calls = bf_max(t->most_between_calls, large_factorisations - t->factorisations);
    t->factorisations = large_factorisations;
}

static bool note_call(const char *stage, void *context) {
    tally *t = context;
    count_work(t);
    return *stage != '\0' && ++t->calls <= t->allowed;
}

static bf_status fit_wide_table(tally *t) {
    selection s;
    bf_model *model = NULL;
    make_rows(&s, ROWS, INPUTS, 0.1, 1);
    add_wave(&s, 20, 1);
    s.options = OPTIONS("kernel", "se", "hyper", "map", "threads", "1");
    bf_options_set_progress(s.options, note_call, t);
    large_factorisations = 0;
    bf_status status = bf_fit_arrays(ROWS, INPUTS, s.x, 1, (ptrdiff_t)s.rows.inputs.stride, s.y,
                                     s.options, &model, &last_error);
    bf_model_free(model);
    tear_down(&s);
    return status;
}

TEST(a_wide_fit_asks_before_each_large_factorisation) {
    tally t = {.allowed = SIZE_MAX};
    OK(fit_wide_table(&t));
    count_work(&t);
    assert_true(large_factorisations > 20);
    assert_int_equal(t.most_between_calls, 1);
}

TEST(a_wide_fit_stops_at_whichever_call_cancels) {
    for (size_t allowed = 0; allowed < 60; allowed += 3) {
        tally t = {.allowed = allowed};
        FAILS(fit_wide_table(&t), BF_CANCELLED, "cancelled");
        assert_int_equal(t.calls, allowed + 1);
        assert_int_equal(large_factorisations, t.factorisations);
    }
}

typedef struct {
    bf_monitor monitor;
    atomic_bool other_has_started;
} unequal_tasks;

/* The caller's task ends once the other thread has one, and that runs until it is cancelled. */
static bf_status run_unequal_task(void *context, size_t index, bf_error *error) {
    (void)index;
    unequal_tasks *tasks = context;
    if (omp_get_thread_num() == 0 && omp_get_num_threads() > 1) {
        while (!tasks->other_has_started) {
            sched_yield();
        }
        return BF_OK;
    }
    tasks->other_has_started = true;
    for (;;) {
        BF_TRY(bf_monitor_check(&tasks->monitor, error));
        sched_yield();
    }
}

TEST(an_idle_caller_can_still_cancel_other_threads) {
    tally t = {.allowed = 1};
    unequal_tasks tasks = {0};
    bf_options *options = OPTIONS(NULL);
    bf_options_set_progress(options, note_call, &t);
    bf_monitor_start(&tasks.monitor, options);
    alarm(60); /* a failure would hang */
    FAILS(bf_monitor_run(&tasks.monitor, run_unequal_task, &tasks, 2, 2, &last_error), BF_CANCELLED,
          "cancelled while fitting");
    alarm(0);
    assert_int_equal(t.calls, 2);
    bf_options_free(options);
}

static bf_status fail_at_three(void *context, size_t index, bf_error *error) {
    ((bool *)context)[index] = true;
    return index == 3 ? BF_FAIL(error, BF_ERROR_NUMERIC, "task three failed") : BF_OK;
}

TEST(the_failure_of_any_task_is_given_back) {
    for (int threads = 1; threads <= 3; threads++) {
        bool has_run[6] = {false};
        bf_monitor monitor;
        bf_monitor_start(&monitor, NULL);
        FAILS(bf_monitor_run(&monitor, fail_at_three, has_run, 6, threads, &last_error),
              BF_ERROR_NUMERIC, "task three failed");
        assert_true(has_run[0] && has_run[1] && has_run[2]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_wide_fit_asks_before_each_large_factorisation),
        cmocka_unit_test(a_wide_fit_stops_at_whichever_call_cancels),
        cmocka_unit_test(an_idle_caller_can_still_cancel_other_threads),
        cmocka_unit_test(the_failure_of_any_task_is_given_back),
    };
    RUN_TESTS(tests);
}
