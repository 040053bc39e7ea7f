/* bf_suggest: reads the goal, the space and the earlier runs, and has the new ones chosen. */
#include "decide/suggest/suggest.h"

#include "frame/units.h"

#include <string.h>

enum {
    MOST_RUNS = 10000,
    POOL_SIZE = 1024, /* and some more for each run */
    POOL_PER_RUN = 4,
    FEWEST_FIRST_RUNS = 10
};

/* By default a first design has so many runs for each input that varies, and for the mean. */
static const double FIRST_RUNS_PER_INPUT = 2;

/* In places, along every continuous input. A setting within the first distance of a done run
 * repeats it. New runs keep the second distance from open ones, or less where there are many, as a
 * run beside one that has failed would fail too. Listed candidates need only differ. */
static const double SAME_SETTING = 2 * BF_ROUNDING_SHARE;
static const double OPEN_SPACING = 0.02;
static const double SAME_CANDIDATE = 1e-9;

const char *const BF_GOAL_OPTIONS[BF_GOAL_COUNT] = {"maximize", "minimize", "aim", "explore"};

void bf_choose_run(bf_campaign *c, const double *point, size_t pool_index) {
    if (c->pool.rows != NULL) {
        c->chosen_rows[bf_chosen_runs(c).columns] = c->pool.rows[pool_index];
    }
    memcpy(bf_at(c->open, 0, c->open.columns++), point, c->open.rows * sizeof *point);
    bf_taken_add(&c->near_open, point);
}

bf_status bf_fail_for_want_of_settings(const bf_campaign *c, size_t available) {
    bool counts_done = c->near_done.places.columns > 0;
    return BF_FAIL(
        c->call->error, BF_ERROR_DATA, "--runs is %zu, but %s %zu distinct %s%s%s%s", c->wanted,
        !c->pool.is_whole ? "the search found only"
        : available == 1  ? "there is only"
                          : "there are only",
        available, c->pool.rows != NULL ? "candidate" : "setting", available == 1 ? "" : "s",
        counts_done || c->first_chosen > 0 ? " left to try" : "",
        counts_done ? "; --allow-repeats allows those that have a result already" : "");
}

static bf_status check_aim(const bf_campaign *c) {
    for (size_t k = 0; c->goal == BF_AIM && k < c->model->member_count; k++) {
        if (!isfinite(bf_likelihood_to_scale(&c->model->members[k]->likelihood, c->aim))) {
            return BF_FAIL(c->call->error, BF_ERROR_USAGE,
                           "--aim is %g, a value that this model's function cannot take",
                           bf_option_number(c->call->options, "aim"));
        }
    }
    return BF_OK;
}

static bf_status read_goal(bf_campaign *c) {
    const bf_options *options = c->call->options;
    size_t count = 0;
    for (bf_goal goal = 0; goal < BF_GOAL_COUNT; goal++) {
        if (goal == BF_AIM ? bf_option_given(options, BF_GOAL_OPTIONS[goal])
                           : bf_option_flag(options, BF_GOAL_OPTIONS[goal])) {
            c->goal = goal;
            count++;
        }
    }
    c->aim = bf_option_number(options, "aim") / c->size;
    if (c->model == NULL) {
        return BF_OK; /* a first design is the same for every goal */
    }
    if (count != 1) {
        return BF_FAIL(c->call->error, BF_ERROR_USAGE,
                       "give %s of --maximize, --minimize, --aim and --explore",
                       count == 0 ? "one" : "only one");
    }
    if (bf_option_given(options, "target")) {
        return BF_FAIL(c->call->error, BF_ERROR_USAGE,
                       "--target is for a first design; the model's is '%.80s'",
                       c->model->roles.columns[BF_TARGET]);
    }
    return check_aim(c);
}

static bf_status read_held(bf_campaign *c) {
    const bf_roles *roles = c->space.roles;
    BF_TRY(bf_read_point(c->call, roles, "at", &c->space.base));
    BF_TRY(
        BF_COPY(&c->call->scratch, c->held, c->space.base, bf_cell_count(roles), c->call->error));
    bf_default_other_cells(roles, c->space.base);
    c->size = bf_detail_is_size(roles->detail) ? c->space.base[roles->inputs.count + BF_DETAIL] : 1;
    return BF_OK;
}

static bf_status read_listed(bf_campaign *c, const bf_table *table, const char *what,
                             bf_matrix *points) {
    const bf_roles *roles = c->space.roles;
    for (size_t j = 0; j < bf_own_count(&roles->inputs); j++) {
        const char *name = roles->inputs.items[j].name;
        if (isnan(c->space.base[j]) && !bf_table_has(table, name)) {
            return BF_FAIL(c->call->error, BF_ERROR_DATA,
                           "the %s have no column '%.80s'; add it, or hold it with --at", what,
                           name);
        }
    }
    if (c->model != NULL) {
        BF_TRY(bf_check_units(c->model->reading, table->reading, c->call->error));
    }
    return bf_read_points(c->call, roles, table, c->space.base, points);
}

/* The ranges must hold any candidates, and also the rows, which are moved into the space. */
static bf_status find_ranges(const bf_campaign *c, bf_matrix candidates, bf_range **ranges) {
    size_t count = bf_own_count(&c->space.roles->inputs);
    BF_TRY(BF_NEW(&c->call->scratch, *ranges, count, c->call->error));
    for (size_t j = 0; j < count; j++) {
        bf_range range = c->model != NULL ? c->model->ranges[j] : (bf_range){NAN, NAN};
        for (size_t i = 0; i < candidates.columns; i++) {
            double value = *bf_at(candidates, j, i);
            range = (bf_range){fmin(range.low, value), fmax(range.high, value)};
        }
        (*ranges)[j] = range.low <= range.high ? range : (bf_range){0, 0};
    }
    return BF_OK;
}

static bf_status read_space(bf_campaign *c, bf_matrix *candidates) {
    bf_call *call = c->call;
    bf_range *ranges = NULL;
    if (c->candidates != NULL) {
        BF_TRY(read_listed(c, c->candidates, "candidates", candidates));
    }
    BF_TRY(find_ranges(c, *candidates, &ranges));
    BF_TRY(bf_read_dimensions(call, c->model, ranges, &c->space));
    if (c->space.count == 0) {
        return BF_FAIL(call->error, BF_ERROR_DATA, "there is no input to choose");
    }
    BF_TRY(bf_read_constraints(call, &c->space));
    return bf_prepare_space(call, &c->space);
}

static bf_status read_run_count(bf_campaign *c) {
    double runs = bf_option_number(c->call->options, "runs");
    if (isnan(runs)) {
        double varying = 0;
        for (size_t j = 0; j < c->space.count; j++) {
            varying += bf_value_count(&c->space.dimensions[j]) > 1;
        }
        runs = c->model != NULL ? 1 : fmax(FEWEST_FIRST_RUNS, FIRST_RUNS_PER_INPUT * (varying + 1));
    }
    if (!(runs >= 1 && runs <= MOST_RUNS)) {
        return BF_FAIL(c->call->error, BF_ERROR_USAGE, "--runs must be from 1 to %d", MOST_RUNS);
    }
    c->wanted = (size_t)runs;
    return BF_OK;
}

static bf_status make_pool(bf_campaign *c, bf_matrix candidates, bf_strings *warnings) {
    bf_call *call = c->call;
    if (c->candidates == NULL) {
        return bf_make_pool(call, &c->space, POOL_SIZE + POOL_PER_RUN * c->wanted, &c->random,
                            &c->pool);
    }
    size_t incomplete = 0;
    for (size_t i = 0; i < candidates.columns; i++) {
        incomplete += bf_first_open_input(c->space.roles, bf_at(candidates, 0, i)) != SIZE_MAX;
    }
    if (incomplete > 0) {
        BF_TRY(bf_strings_add(warnings, &call->scratch, call->error,
                              "%zu of the candidates %s left out for a missing input", incomplete,
                              incomplete == 1 ? "was" : "were"));
    }
    return bf_pool_of_candidates(call, &c->space, candidates, &c->pool);
}

/* Appends a setting whose own inputs lie `stride` apart. It gets the base's other cells. */
static void add_setting(const bf_space *space, const double *inputs, size_t stride,
                        bf_matrix *points) {
    double *point = bf_at(*points, 0, points->columns);
    for (size_t k = 0; k < points->rows; k++) {
        point[k] = k < space->count ? inputs[k * stride] : space->base[k];
    }
    points->columns += bf_first_open_input(space->roles, point) == SIZE_MAX;
}

static bf_status list_earlier_runs(bf_campaign *c, const bf_table *table) {
    bf_call *call = c->call;
    size_t cells = bf_cell_count(c->space.roles);
    bf_matrix none = {0};
    bf_matrix rows = c->model != NULL ? bf_lead(c->model)->gp->rows.inputs : none;
    bf_matrix unfinished = c->model != NULL ? c->model->unfinished.runs : none;
    bf_matrix pending = none;
    if (table != NULL) {
        BF_TRY(read_listed(c, table, "pending runs", &pending));
    }
    BF_TRY(bf_matrix_new(cells, rows.rows, &call->scratch, &c->done, call->error));
    BF_TRY(bf_matrix_new(cells, unfinished.columns + pending.columns + c->wanted, &call->scratch,
                         &c->open, call->error));
    c->done.columns = c->open.columns = 0;
    for (size_t i = 0; i < rows.rows; i++) {
        add_setting(&c->space, bf_at(rows, i, 0), rows.stride, &c->done);
    }
    for (size_t i = 0; i < unfinished.columns; i++) {
        add_setting(&c->space, bf_at(unfinished, 0, i), 1, &c->open);
    }
    for (size_t i = 0; i < pending.columns; i++) {
        add_setting(&c->space, bf_at(pending, 0, i), 1, &c->open);
    }
    c->first_chosen = c->open.columns;
    return BF_NEW(&call->scratch, c->chosen_rows, c->wanted, call->error);
}

/* Few rows of a function without noise can look noisy to a fit. So noise counts only where the
 * user has stated it, or where repeated runs have differed. */
static bool is_surely_noisy(const bf_member *lead) {
    const bf_spec *spec = &lead->spec;
    bool is_stated =
        spec->has_noise_column || spec->noise_kind == BF_NOISE_VARYING ||
        (spec->noise_kind == BF_NOISE_FIXED && !bf_has_negligible_noise(&lead->gp->problem)) ||
        (!bf_traits_of(&lead->likelihood).adds_normal_noise && !lead->likelihood.is_chosen);
    return is_stated || (lead->gp->problem.solver->streaming == NULL &&
                         lead->gp->rows.inputs.rows > bf_member_site_count(lead));
}

static bf_status mark_taken(bf_campaign *c) {
    bool may_repeat = c->done.columns == 0 || bf_option_flag(c->call->options, "allow_repeats") ||
                      is_surely_noisy(bf_lead(c->model));
    double same = c->pool.is_whole ? SAME_CANDIDATE : SAME_SETTING;
    /* Along one input, the runs then close off at most half of the range. */
    double spacing = fmin(OPEN_SPACING, 0.25 / (double)(c->open.columns + c->wanted));
    bf_matrix barred = bf_columns(c->done, 0, may_repeat ? 0 : c->done.columns);
    BF_TRY(bf_taken_new(c->call, &c->space, barred, 0, same, &c->near_done));
    return bf_taken_new(c->call, &c->space, c->open, c->wanted,
                        c->pool.is_whole ? same : fmax(same, spacing), &c->near_open);
}

static bf_status suggest(bf_campaign *c, const bf_table *pending, bf_summary **summary) {
    bf_call *call = c->call;
    bf_roles *roles = NULL;
    bf_matrix listed = {0};
    bf_strings warnings = {0};
    BF_TRY(bf_simd_check(call->error));
    if (c->model != NULL) {
        BF_TRY(bf_require_posterior(c->model, "suggesting runs", call->error));
    } else {
        BF_TRY(BF_NEW(&call->scratch, roles, 1, call->error));
        BF_TRY(bf_roles_of_design(call, c->candidates, roles));
    }
    c->space.roles = c->model != NULL ? &c->model->roles : roles;
    BF_TRY(read_held(c));
    BF_TRY(read_goal(c));
    BF_TRY(read_space(c, &listed));
    BF_TRY(read_run_count(c));
    BF_TRY(make_pool(c, listed, &warnings));
    if (c->model == NULL && !bf_option_given(call->options, "runs")) {
        c->wanted = bf_min(c->wanted, c->pool.points.columns);
    }
    BF_TRY(list_earlier_runs(c, pending));
    BF_TRY(mark_taken(c));
    BF_TRY((c->model != NULL ? bf_search_runs : bf_make_design)(c));
    return bf_report_runs(c, warnings, summary);
}

bf_status bf_suggest(const bf_model *model, const bf_table *candidates, const bf_table *pending,
                     const bf_options *options, bf_summary **summary, bf_table **runs,
                     bf_error *error) {
    BF_TRY(BF_REQUIRE(runs != NULL, error));
    bf_call call = bf_call_begin(options, error);
    bf_summary *made = NULL;
    /* The rows are part of the seed, so that each round of a campaign looks at new points. */
    uint64_t round = model != NULL ? (uint64_t)fmin(bf_model_row_count(model), UINT32_MAX) : 0;
    bf_campaign c = {
        .call = &call,
        .model = model,
        .candidates = candidates,
        .random = bf_random_start(bf_option_whole(options, "seed"), BF_STREAM_SUBSAMPLE, round)};
    bf_status status = suggest(&c, pending, &made);
    return bf_end_decision(&call, status, made, summary, runs);
}
