/* Both `auto` and `search` climb from the best kernel so far to the best that one move reaches.
 * `auto` stops when no move of its short list helps. `search` goes on from there with more moves,
 * and when the best kernel leads nowhere it tries the next best.
 *
 * A thin sample hides roughness and faint parts. So a large problem has a second round, in which
 * the winner tries the short list again, on far more sites and with the problem's own solver. */
#include "select/kernels/choose.h"

#include "base/pace.h"
#include "gp/groups.h"
#include "gp/solver.h"
#include "select/kernels/moves.h"
#include "select/kernels/scores.h"

#include <math.h>

enum {
    RUNNERS_UP = 5,
    SHOWN_DIGITS = 6
};

static bool has_moves_left(const bf_candidate *candidate) {
    return candidate->next_moves != BF_MOVES_NONE;
}

static bool is_unlisted(const bf_candidate *candidate) {
    return !candidate->is_listed;
}

static bf_status try_next_moves(bf_candidates *set, bf_candidate *parent) {
    BF_TRY(bf_propose_moves(set, parent, parent->next_moves++));
    return bf_candidates_fit(set);
}

static bool has_time(const bf_monitor *monitor) {
    return bf_monitor_seconds(monitor) < monitor->time_limit;
}

static bool has_budget(const bf_candidates *set) {
    return set->count < set->most && has_time(set->estimation.monitor);
}

static bf_status try_short_list(bf_candidates *set) {
    double margin = BF_FIRST_KERNEL_MARGIN_PER_SITE * (double)set->sample.sites.all.rows;
    for (int steps = 0; steps < BF_MOST_SHORT_LIST_STEPS && has_budget(set);) {
        bf_candidate *best = bf_candidates_best(set, has_moves_left);
        /* A cycle may have won only because the first kernel had the wrong smoothness. */
        if (best != NULL && best->next_moves == BF_MOVES_WIDE &&
            set->items[0]->score > best->score - margin) {
            best = set->items[0];
        }
        if (best == NULL || best->next_moves == BF_MOVES_WIDE) {
            break;
        }
        steps += best->next_moves == BF_MOVES_USUAL;
        BF_TRY(try_next_moves(set, best));
    }
    return BF_OK;
}

static bf_status search(bf_candidates *set) {
    for (int idle = 0; idle < BF_SEARCH_PATIENCE && has_budget(set);) {
        bf_candidate *next = bf_candidates_best(set, has_moves_left);
        if (next == NULL) {
            break;
        }
        double before = bf_candidates_best(set, NULL)->score;
        next->next_moves = BF_MOVES_WIDE;
        BF_TRY(try_next_moves(set, next));
        idle = bf_candidates_best(set, NULL)->score > before + BF_WORTHWHILE_GAIN ? 0 : idle + 1;
    }
    return BF_OK;
}

static bf_status print_kernel(const bf_kernel *kernel, const double *values, bf_print_style style,
                              int digits, bf_arena *arena, const char **result, bf_error *error) {
    bf_text text = {.arena = arena};
    bf_kernel_printer printer = {
        .kernel = kernel, .values = values, .digits = digits, .style = style, .text = &text};
    bf_kernel_print_node(&printer, kernel->root, " + ");
    return bf_text_finish(&text, result, error);
}

static bf_status add_runner_up(bf_candidates *set, const bf_candidate *candidate, double gap,
                               bf_arena *arena, bf_runners_up *list) {
    const char *fitted = NULL;
    const char *bare = NULL;
    BF_TRY(print_kernel(&candidate->kernel, candidate->values, BF_PRINT_FIXED, SHOWN_DIGITS,
                        &set->arena, &fitted, set->error));
    BF_TRY(
        print_kernel(&candidate->kernel, NULL, BF_PRINT_SHAPE, 0, &set->arena, &bare, set->error));
    list->gaps[list->kernels.count] = gap;
    BF_TRY(bf_strings_add(&list->kernels, arena, set->error, "%s", fitted));
    return bf_strings_add(&list->shapes, arena, set->error, "%s", bare);
}

/* Lists the best kernels after the winner. Of those whose fits reached one structure, only the best
 * is listed. */
static bf_status list_runners_up(bf_candidates *set, const bf_candidate *winner, bf_arena *arena,
                                 bf_runners_up *list) {
    BF_TRY(BF_NEW(arena, list->gaps, RUNNERS_UP, set->error));
    list->kernels = list->shapes = (bf_strings){0};
    list->sites = (double)set->sample.sites.all.rows;
    for (size_t i = 0; i < set->count; i++) {
        set->items[i]->structure = bf_candidate_structure(set, set->items[i]);
        list->tried += isfinite(set->items[i]->score) != 0;
    }
    for (const bf_candidate *next = winner; next != NULL && list->kernels.count < RUNNERS_UP;
         next = bf_candidates_best(set, is_unlisted)) {
        for (size_t i = 0; i < set->count; i++) {
            set->items[i]->is_listed |= set->items[i]->structure == next->structure;
        }
        if (next != winner) {
            BF_TRY(add_runner_up(set, next, fmax(0, winner->score - next->score), arena, list));
        }
    }
    return BF_OK;
}

/* Limits the search's candidates and time, once the first candidate has shown what a fit costs.
 * Part of the time limit is kept for fitting the winner to all the sites. An approximate solver's
 * final fit has no known cost, so half of the limit is kept for it. */
static void set_budget(bf_candidates *set) {
    const bf_spec *spec = set->estimation.spec;
    bf_monitor *monitor = set->estimation.monitor;
    double growth = (double)set->whole->sites.all.rows / (double)set->sample.sites.all.rows;
    double limit = spec->time_limit;
    if (spec->candidates > 0) {
        set->most = spec->candidates;
    } else if (isnan(limit)) {
        limit = BF_DEFAULT_TIME_LIMIT;
    }
    double cost =
        set->whole->solver->is_dense ? BF_FINAL_FIT_COST_FACTOR * pow(growth, 3) : INFINITY;
    double reserve = BF_SPARE_TIME_SHARE * limit + cost * bf_monitor_seconds(monitor);
    monitor->time_limit =
        isnan(limit) ? INFINITY : fmax(BF_LEAST_SEARCH_TIME_SHARE * limit, limit - reserve);
}

/* Writes a kernel without values, but for those that its groups' terms fix. */
static bf_status print_start(const bf_kernel *kernel, bf_arena *arena, const char **result,
                             bf_error *error) {
    bf_text text = {.arena = arena};
    bf_kernel_printer printer = {.kernel = kernel, .style = BF_PRINT_SHAPE, .text = &text};
    for (size_t k = 0; k < kernel->summands; k++) {
        const bf_kernel_node *term = bf_kernel_summand(kernel, k);
        bf_text_add(&text, "%s", k > 0 ? " + " : "");
        if (bf_is_group_term(kernel, term)) {
            bf_print_group_term(kernel, bf_group_term_of(kernel, term), &text);
        } else {
            bf_kernel_print_node(&printer, term, " + ");
        }
    }
    return bf_text_finish(&text, result, error);
}

static void limit_short_list(bf_monitor *monitor) {
    if (monitor->may_hurry) {
        monitor->time_limit =
            bf_monitor_seconds(monitor) + bf_seconds_left(monitor->options, BF_LATE_TO_CHOOSE);
    }
}

/* Fits the problem's own kernel, and then those that moves lead to. */
static bf_status explore(bf_candidates *set) {
    const char *first = NULL;
    if (set->is_second_round) {
        BF_TRY(print_kernel(set->whole->kernel, set->whole->values, BF_PRINT_STARTS,
                            BF_EXACT_DIGITS, &set->arena, &first, set->error));
    } else {
        BF_TRY(print_start(set->whole->kernel, &set->arena, &first, set->error));
    }
    BF_TRY(bf_candidates_add(set, first, set->estimation.start_noise, -INFINITY));
    BF_TRY(bf_candidates_fit(set));
    if (set->sample.solver->plan != NULL) {
        BF_TRY(bf_candidates_share_plan(set));
    }
    if (set->is_second_round || set->estimation.spec->kernel_choice != BF_KERNEL_SEARCH) {
        limit_short_list(set->estimation.monitor);
        return try_short_list(set);
    }
    set_budget(set);
    BF_TRY(try_short_list(set));
    return search(set);
}

/* What the caller of bf_choose_kernel wants changed, and where the results live. */
typedef struct {
    bf_gp_problem *problem;
    bf_kernel *kernel;
    bf_estimation *estimation;
    bf_runners_up *runners_up;
    bf_arena *arena;
} choice;

/* Writes the kernel to fit to all the sites, with the winner's values as its starts. */
static bf_status print_winner(bf_candidates *set, const bf_candidate *winner, bf_arena *arena,
                              const char **result) {
    bf_text text = {.arena = arena};
    bf_kernel_printer printer = {.kernel = &winner->kernel,
                                 .values = winner->values,
                                 .digits = BF_EXACT_DIGITS,
                                 .style = BF_PRINT_STARTS,
                                 .text = &text};
    bf_kernel_print_node(&printer, winner->kernel.root, " + ");
    BF_TRY(bf_add_bridging_term(set, winner, &text));
    return bf_text_finish(&text, result, set->error);
}

static bf_status adopt_winner(bf_candidates *set, const choice *c) {
    const bf_candidate *winner = bf_candidates_best(set, NULL);
    const bf_monitor *monitor = set->estimation.monitor;
    c->runners_up->is_cut_short |=
        monitor->may_hurry ? bf_is_late(monitor->options, BF_LATE_TO_CHOOSE) : !has_time(monitor);
    if (winner == NULL) {
        return BF_OK;
    }
    const char *text = NULL;
    bf_expr *expr = NULL;
    BF_TRY(list_runners_up(set, winner, c->arena, c->runners_up));
    BF_TRY(print_winner(set, winner, c->arena, &text));
    BF_TRY(bf_expr_parse(text, "the chosen kernel", c->arena, &expr, set->error));
    BF_TRY(bf_kernel_build(expr, c->kernel->inputs,
                           (bf_kernel_hints){.extents = c->estimation->extents}, c->arena,
                           c->kernel, set->error));
    c->estimation->start_noise = winner->noise;
    c->estimation->start_size = set->sample.sites.all.rows;
    return bf_kernel_given_values(c->kernel, c->arena, &c->problem->values, set->error);
}

static bf_status run_round(const choice *c, bf_peaks *peaks, bf_error *error) {
    bf_candidates set;
    bf_status status = bf_candidates_open(&set, c->problem, c->estimation, peaks, error);
    if (status == BF_OK) {
        status = explore(&set);
    }
    if (status == BF_OK) {
        status = adopt_winner(&set, c);
    }
    bf_candidates_close(&set);
    c->estimation->monitor->time_limit = INFINITY;
    return status;
}

bf_status bf_choose_kernel(bf_gp_problem *problem, bf_kernel *kernel, bf_estimation *estimation,
                           bf_arena *arena, bf_runners_up *runners_up, bf_error *error) {
    const choice c = {problem, kernel, estimation, runners_up, arena};
    const char *stage = estimation->monitor->stage;
    bf_peaks *peaks = NULL;
    bool may_repeat = !problem->solver->is_dense && estimation->start_size == 0;
    if (bf_own_count(kernel->inputs) == 0) {
        return BF_OK; /* there are only groups */
    }
    BF_TRY(BF_NEW(arena, peaks, kernel->inputs->count, error));
    estimation->monitor->stage = "choosing a kernel";
    BF_TRY(run_round(&c, peaks, error));
    may_repeat &= !(estimation->monitor->may_hurry && runners_up->is_cut_short);
    if (may_repeat && estimation->start_size > 0 &&
        estimation->start_size < problem->sites.all.rows) {
        BF_TRY(run_round(&c, peaks, error));
    }
    estimation->monitor->stage = stage;
    return BF_OK;
}
