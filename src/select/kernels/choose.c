/* Both climb from the best kernel so far to its best neighbour. `auto` stops at the top of its
 * short list. `search` goes on from there, and once the best has no better neighbour, tries the
 * next. A thin sample hides roughness and faint parts, so for a large problem the winner then tries
 * the short list again, on far more sites and with the problem's own solver. */
#include "select/kernels/choose.h"

#include "gp/solver.h"
#include "select/kernels/moves.h"

#include <math.h>

enum {
    MOST_USUAL_ROUNDS = 6,
    /* The search ends after so many kernels in a row have led to nothing better. */
    PATIENCE = 6,
    RUNNERS_UP = 5,
    SHOWN_DIGITS = 6
};

static const double USUAL_TIME_LIMIT = 60;
/* In log evidence. */
static const double WORTHWHILE = 0.5;
static const double NEAR_PER_SITE = 0.3;

static bf_status expand(bf_contest *c, bf_trial *trial) {
    BF_TRY(bf_propose_moves(c, trial, (bf_moves)trial->expansions++));
    return bf_contest_run(c);
}

static bool has_budget(bf_contest *c) {
    return c->count < c->most &&
           bf_watch_seconds(c->estimation.watch) < c->estimation.watch->time_limit;
}

static bf_status try_short_list(bf_contest *c) {
    for (int rounds = 0; rounds < MOST_USUAL_ROUNDS && has_budget(c);) {
        bf_trial *best = bf_contest_best(c, BF_MOVES_COUNT);
        /* A cycle may have won only because the first kernel had the wrong smoothness. */
        bf_trial *first = c->trials[0];
        if (best != NULL && best->expansions == BF_MOVES_WIDE &&
            first->score > best->score - NEAR_PER_SITE * (double)c->sample.sites.all.rows) {
            best = first;
        }
        if (best == NULL || best->expansions == BF_MOVES_WIDE) {
            break;
        }
        rounds += best->expansions == BF_MOVES_USUAL;
        BF_TRY(expand(c, best));
    }
    return BF_OK;
}

static bf_status search(bf_contest *c) {
    for (int idle = 0; idle < PATIENCE && has_budget(c);) {
        bf_trial *next = bf_contest_best(c, BF_MOVES_COUNT);
        if (next == NULL) {
            break;
        }
        double before = bf_contest_best(c, BF_MOVES_COUNT + 1)->score;
        next->expansions = BF_MOVES_WIDE;
        BF_TRY(expand(c, next));
        idle = bf_contest_best(c, BF_MOVES_COUNT + 1)->score > before + WORTHWHILE ? 0 : idle + 1;
    }
    return BF_OK;
}

static bf_status print_trial(const bf_trial *trial, bf_print_style style, int digits,
                             bf_arena *arena, const char **result, bf_error *error) {
    bf_text text = {.arena = arena};
    bf_kernel_printer printer = {.kernel = &trial->kernel,
                                 .values = trial->values,
                                 .digits = digits,
                                 .style = style,
                                 .text = &text};
    bf_kernel_print_node(&printer, trial->kernel.root, " + ");
    return bf_text_finish(&text, result, error);
}

/* Uses up the trials' marks of expansion. */
static bf_status list_runners_up(bf_contest *c, const bf_trial *winner, bf_arena *arena,
                                 bf_runners_up *list) {
    BF_TRY(BF_NEW(arena, list->gaps, RUNNERS_UP, c->error));
    list->kernels = list->shapes = (bf_strings){0};
    list->sites = (double)c->sample.sites.all.rows;
    for (size_t i = 0; i < c->count; i++) {
        c->trials[i]->expansions = 0;
        c->trials[i]->key = bf_form_of(c, c->trials[i]->kernel.root, c->trials[i]->values);
        list->tried += isfinite(c->trials[i]->score) != 0;
    }
    for (const bf_trial *trial = winner; trial != NULL && list->kernels.count < RUNNERS_UP;
         trial = bf_contest_best(c, 1)) {
        for (size_t i = 0; i < c->count; i++) {
            c->trials[i]->expansions |= c->trials[i]->key == trial->key;
        }
        if (trial != winner) {
            const char *text = NULL;
            BF_TRY(print_trial(trial, BF_PRINT_FIXED, SHOWN_DIGITS, &c->arena, &text, c->error));
            list->gaps[list->kernels.count] = fmax(0, winner->score - trial->score);
            BF_TRY(bf_strings_add(&list->kernels, arena, c->error, "%s", text));
            BF_TRY(print_trial(trial, BF_PRINT_SHAPE, 0, &c->arena, &text, c->error));
            BF_TRY(bf_strings_add(&list->shapes, arena, c->error, "%s", text));
        }
    }
    return BF_OK;
}

/* Fitting the winner to all the rows costs about ten evaluations there, so time is kept for it. A
 * large problem gets half of all. */
static void set_budget(bf_contest *c) {
    const bf_options *definition = c->estimation.definition;
    bf_watch *watch = c->estimation.watch;
    double growth = (double)c->whole->sites.all.rows / (double)c->sample.sites.all.rows;
    double limit = bf_option_number(definition, "time_limit");
    if (bf_option_given(definition, "candidates")) {
        c->most = bf_option_whole(definition, "candidates");
    } else if (isnan(limit)) {
        limit = USUAL_TIME_LIMIT;
    }
    double cost = c->whole->solver->is_dense ? 2 * pow(growth, 3) : INFINITY;
    double reserve = 0.02 * limit + cost * bf_watch_seconds(watch);
    watch->time_limit = isnan(limit) ? INFINITY : fmax(limit / 2, limit - reserve);
}

static bf_status compete(bf_contest *c, bf_runners_up *runners_up) {
    bool is_search = bf_option_is(c->estimation.definition, "kernel", "search") && !c->is_final;
    const char *first = NULL;
    BF_TRY(print_trial(&(bf_trial){.kernel = *c->whole->kernel, .values = c->whole->values},
                       c->is_final ? BF_PRINT_STARTS : BF_PRINT_SHAPE, BF_EXACT_DIGITS, &c->arena,
                       &first, c->error));
    BF_TRY(bf_contest_propose(c, first, c->estimation.start_noise, -INFINITY));
    BF_TRY(bf_contest_run(c));
    BF_TRY(c->sample.solver->plan != NULL ? bf_contest_plan(c) : BF_OK);
    if (is_search) {
        set_budget(c);
    }
    BF_TRY(try_short_list(c));
    BF_TRY(is_search ? search(c) : BF_OK);
    runners_up->is_cut_short |=
        bf_watch_seconds(c->estimation.watch) >= c->estimation.watch->time_limit;
    return BF_OK;
}

static bf_status choose(bf_contest *c, bf_gp_problem *problem, bf_kernel *kernel,
                        bf_estimation *estimation, bf_arena *arena, bf_runners_up *runners_up) {
    BF_TRY(compete(c, runners_up));
    const bf_trial *winner = bf_contest_best(c, BF_MOVES_COUNT + 1);
    if (winner == NULL) {
        return BF_OK;
    }
    const char *text = NULL;
    bf_expr *expr = NULL;
    BF_TRY(list_runners_up(c, winner, arena, runners_up));
    BF_TRY(print_trial(winner, BF_PRINT_STARTS, BF_EXACT_DIGITS, arena, &text, c->error));
    BF_TRY(bf_expr_parse(text, "the chosen kernel", arena, &expr, c->error));
    BF_TRY(bf_kernel_build(expr, kernel->inputs, (bf_kernel_hints){.extents = estimation->extents},
                           arena, kernel, c->error));
    estimation->start_noise = winner->noise;
    estimation->start_size = c->sample.sites.all.rows;
    BF_TRY(BF_NEW(arena, problem->values, kernel->parameter_count, c->error));
    for (size_t p = 0; p < kernel->parameter_count; p++) {
        problem->values[p] = kernel->parameters[p].value;
    }
    return BF_OK;
}

static bf_status hold_contest(bf_gp_problem *problem, bf_kernel *kernel, bf_estimation *estimation,
                              bf_peaks *peaks, bf_arena *arena, bf_runners_up *runners_up,
                              bf_error *error) {
    bf_contest c;
    bf_status status = bf_contest_open(&c, problem, estimation, peaks, error);
    if (status == BF_OK) {
        status = choose(&c, problem, kernel, estimation, arena, runners_up);
    }
    bf_contest_close(&c);
    estimation->watch->time_limit = INFINITY;
    return status;
}

bf_status bf_choose_kernel(bf_gp_problem *problem, bf_kernel *kernel, bf_estimation *estimation,
                           bf_arena *arena, bf_runners_up *runners_up, bf_error *error) {
    const char *stage = estimation->watch->stage;
    bf_peaks *peaks = NULL;
    bool has_final = !problem->solver->is_dense && estimation->start_size == 0;
    BF_TRY(BF_NEW(arena, peaks, kernel->inputs->count, error));
    estimation->watch->stage = "choosing a kernel";
    BF_TRY(hold_contest(problem, kernel, estimation, peaks, arena, runners_up, error));
    if (has_final && estimation->start_size > 0 &&
        estimation->start_size < problem->sites.all.rows) {
        BF_TRY(hold_contest(problem, kernel, estimation, peaks, arena, runners_up, error));
    }
    estimation->watch->stage = stage;
    return BF_OK;
}
