/* Chooses a series' terms by forward selection on whitened rows. */
#include "fit/series/scout.h"

#include "fit/layers/offer.h"
#include "linalg/cholesky.h"

enum {
    MOST_TERMS = 300,
    MOST_CELLS = 1 << 24, /* rows times terms, which each member keeps */
    MOST_WEEKDAY_HARMONICS = 16,
    SLOW_WEEKLY_HARMONICS = 6
};

/* The numbers of harmonics that are offered for a cycle. */
static const size_t ORDERS[] = {1, 2, 3, 4, 6, 8, 11, 16, 23};

/* In residual variances: of a term, which chance alone gives 1; and of an effect that must be
 * taken.
 */
static const double PRICE = 2;
static const double FEE_OF_A_GIVEN = -1e9;

/* Likewise, for each effect of another input and for the days of the month, since there are many.
 */
static const double FEE_OF_AN_INPUT = 3;
static const double FEE_OF_MONTHDAYS = 15;

/* Many terms fit few rows by chance. With this many, each after an effect's first costs 1 more. */
static const double FEW_ROWS = 50;

/* Of each term's own sum of squares. It lets terms that repeat others share their weight. */
static const double RIDGE = 1e-10;

/* A run of the offer's effects. */
typedef struct {
    size_t first;
    size_t end;
} run;

typedef struct {
    bf_scout *scout;
    bf_offer offer;
    run calendar[BF_MOST_CALENDAR_PERIODS];
    run found[BF_MOST_CYCLES];
    run monthdays;
    bf_basis basis;
    double *centers;
    bf_matrix block; /* some rows of the terms, and of the target */
} choice;

static void add_form(const choice *c, const bf_transform *transform, bf_text *text) {
    const bf_scout *s = c->scout;
    size_t time = s->series->time;
    bf_expr_add_input(text, &s->inputs,
                      transform != NULL ? bf_find_derived(&s->inputs, time, transform) : time);
}

/* Writes "name(t, key=value". */
static void open_call(const choice *c, const char *name, const char *key, double value,
                      bool is_place, bf_text *text) {
    const bf_scout *s = c->scout;
    bf_expr_open_call(text, name, &s->inputs, &s->series->time, 1);
    bf_text_add(text, ", %s=", key);
    bf_expr_add_point(text, &s->inputs, &s->series->time, 1, &value, is_place, BF_EXACT_DIGITS);
}

static bf_status add_effect(choice *c, size_t terms, bool widens, double fee, bf_text *text) {
    size_t before = c->offer.count;
    BF_TRY(bf_offer_add(&c->offer, c->scout->series->time, terms, widens, text));
    if (c->offer.count > before) {
        c->offer.groups[before].fee = fee;
    }
    return BF_OK;
}

/* Offers a cycle's first harmonics, or with `by_weekday` how those differ between the days. */
static bf_status offer_waves(choice *c, double period, size_t order, bool by_weekday, bool widens,
                             double fee) {
    bf_text text = {.arena = &c->scout->call->scratch};
    if (by_weekday) {
        add_form(c, &BF_WEEKDAY_TRANSFORM, &text);
        bf_text_add(&text, " * ");
    }
    open_call(c, "fourier", "period", period, false, &text);
    bf_text_add(&text, ", order=%zu)", order);
    return add_effect(c, 2 * order * (by_weekday ? BF_WEEKDAY_TRANSFORM.level_count - 1 : 1),
                      widens, fee, &text);
}

/* Offers more and more harmonics, up to `most`. */
static bf_status offer_orders(choice *c, double period, size_t most, bool by_weekday, double fee) {
    for (size_t k = 0; k < BF_LENGTH(ORDERS) && (k > 0 ? ORDERS[k - 1] : 0) < most; k++) {
        BF_TRY(offer_waves(c, period, bf_min(ORDERS[k], most), by_weekday, k > 0, fee));
    }
    return BF_OK;
}

/* Even rows cannot show the phase of a wave of two steps, which only a kernel's prior makes up for.
 */
static size_t most_harmonics(const bf_scout *s, double period) {
    double half = fmin(1000, period / s->series->step / 2);
    return bf_is_basis_cycle(s, period) ? (size_t)ceil(half - 0.25) - 1 : (size_t)(half + 0.25);
}

static bf_status offer_levels(choice *c, const bf_transform *transform, double fee) {
    bf_text text = {.arena = &c->scout->call->scratch};
    add_form(c, transform, &text);
    return add_effect(c, transform->level_count - 1, false, fee, &text);
}

/* A week is a level for each day, and for each its own shape of the daily cycle. Such a shape ends
 * where it starts, so slower waves give the rise or fall within each day. */
static bf_status offer_calendar_cycle(choice *c, const bf_calendar_period *cycle) {
    const bf_scout *s = c->scout;
    if (cycle->period != BF_WEEKDAY_TRANSFORM.period || !bf_may_show_weekdays(s)) {
        return offer_orders(c, cycle->period, most_harmonics(s, cycle->period), false, cycle->fee);
    }
    BF_TRY(offer_levels(c, &BF_WEEKDAY_TRANSFORM, cycle->fee));
    size_t daily = s->calendar->period == 1 ? most_harmonics(s, 1) : 0;
    BF_TRY(
        offer_orders(c, cycle->period, daily > 0 ? SLOW_WEEKLY_HARMONICS : 0, false, cycle->fee));
    return offer_orders(c, 1, bf_min(daily, MOST_WEEKDAY_HARMONICS), true, cycle->fee);
}

/* The line comes first, and then the steps. */
static bf_status offer_givens(choice *c) {
    const bf_scout *s = c->scout;
    for (size_t k = 0; k <= s->step_count; k++) {
        bf_text text = {.arena = &s->call->scratch};
        if (k == 0) {
            add_form(c, NULL, &text);
        } else {
            open_call(c, "step", "at", s->steps[k - 1], true, &text);
            bf_text_add(&text, ")");
        }
        BF_TRY(add_effect(c, 1, false, FEE_OF_A_GIVEN, &text));
    }
    for (size_t k = 0; k < s->found_count; k++) {
        c->found[k].first = c->offer.count;
        BF_TRY(offer_waves(c, s->found[k].period, s->found[k].harmonics, false, false,
                           FEE_OF_A_GIVEN));
        c->found[k].end = c->offer.count;
    }
    return BF_OK;
}

static bf_status offer_all(choice *c, bool uses_time) {
    const bf_scout *s = c->scout;
    BF_TRY(bf_offer_new(s->call, &s->inputs, s->rows.inputs, &c->offer));
    BF_TRY(offer_givens(c));
    for (size_t k = 0; uses_time && k < s->calendar_count; k++) {
        c->calendar[k].first = c->offer.count;
        BF_TRY(offer_calendar_cycle(c, &s->calendar[k]));
        c->calendar[k].end = c->offer.count;
    }
    c->monthdays.first = c->offer.count;
    if (uses_time && bf_may_show_monthdays(s)) {
        BF_TRY(offer_levels(c, &BF_MONTHDAY_TRANSFORM, FEE_OF_MONTHDAYS));
    }
    c->monthdays.end = c->offer.count;
    BF_TRY(bf_offer_inputs(&c->offer, s->series->time));
    for (size_t k = c->monthdays.end; k < c->offer.count; k++) {
        bf_column_group *effect = &c->offer.groups[k];
        effect->fee = FEE_OF_AN_INPUT + (double)(effect->count - 1) * FEW_ROWS / (double)s->count;
    }
    return bf_offer_basis(&c->offer, &c->basis, &c->centers);
}

static void load_block(choice *c, size_t top) {
    const bf_scout *s = c->scout;
    size_t terms = c->basis.term_count;
    c->block.rows = bf_min(BF_BLOCK_ROWS, s->count - top);
    bf_basis_values(&c->basis, c->centers, bf_rows_of(s->rows.inputs, top, c->block.rows),
                    bf_columns(c->block, 0, terms));
    bf_matrix_copy(bf_matrix_of(s->targets + top, c->block.rows, 1),
                   bf_columns(c->block, terms, 1));
}

static bf_status make_gram(choice *c, bf_arena *arena, bf_matrix *gram) {
    bf_scout *s = c->scout;
    size_t columns = c->basis.term_count + 1;
    bf_whitener wide;
    BF_TRY(bf_whitener_new(s->count, s->whitener.gaps, columns, arena, &wide, s->call->error));
    BF_TRY(bf_matrix_new(columns, columns, arena, gram, s->call->error));
    BF_TRY(
        bf_matrix_new(bf_min(s->count, BF_BLOCK_ROWS), columns, arena, &c->block, s->call->error));
    wide.values = s->whitener.values;
    wide.noises = s->whitener.noises;
    for (size_t top = 0; top < s->count; top += BF_BLOCK_ROWS) {
        load_block(c, top);
        bf_whitener_add_rows(&wide, top, c->block, *gram);
    }
    bf_matrix_mirror(*gram);
    return BF_OK;
}

/* Leaves in the Gram matrix's last column the weights of the terms that were taken, and 0 for the
 * others. */
static bf_status solve_for_taken(const choice *c, bf_matrix gram, bf_arena *arena) {
    size_t terms = c->basis.term_count;
    bool *is_taken = NULL;
    BF_TRY(BF_NEW(arena, is_taken, terms + 1, c->scout->call->error));
    for (const bf_column_group *g = c->offer.groups; g < c->offer.groups + c->offer.count; g++) {
        for (size_t t = g->first; g->turn > 0 && t < g->first + g->count; t++) {
            is_taken[t] = *bf_at(gram, t, t) > 0;
        }
    }
    c->scout->term_count = 0;
    for (size_t t = 0; t < terms; t++) {
        c->scout->term_count += is_taken[t];
    }
    is_taken[terms] = true;
    for (size_t j = 0; j <= terms; j++) {
        for (size_t i = 0; i < terms; i++) {
            double *cell = bf_at(gram, i, j);
            *cell = is_taken[i] && is_taken[j] ? *cell * (1 + RIDGE * (i == j)) : i == j;
        }
    }
    bf_matrix weights = bf_part(gram, 0, terms, terms, 1);
    if (bf_cholesky(bf_part(gram, 0, 0, terms, terms))) {
        bf_cholesky_solve(bf_part(gram, 0, 0, terms, terms), weights);
    } else {
        bf_matrix_zero(weights);
    }
    return BF_OK;
}

/* Adds to the moments those of a run of effects' values in the block. */
static void measure_run(const choice *c, run effects, bf_matrix weights, bf_moments *moments) {
    if (effects.first == effects.end) {
        return;
    }
    double values[BF_BLOCK_ROWS];
    const bf_column_group *last = &c->offer.groups[effects.end - 1];
    size_t first = c->offer.groups[effects.first].first;
    size_t count = last->first + last->count - first;
    bf_multiply(1, bf_columns(c->block, first, count), BF_PLAIN, bf_rows_of(weights, first, count),
                BF_PLAIN, 0, bf_matrix_of(values, c->block.rows, 1));
    *moments = bf_moments_merge(*moments, bf_moments_of(c->block.rows, values, NULL));
}

static void find_residuals(choice *c, bf_matrix weights) {
    bf_scout *s = c->scout;
    bf_moments calendar[BF_MOST_CALENDAR_PERIODS] = {0};
    bf_moments found[BF_MOST_CYCLES] = {0};
    for (size_t top = 0; top < s->count; top += BF_BLOCK_ROWS) {
        if (s->count > BF_BLOCK_ROWS) {
            load_block(c, top);
        }
        bf_matrix residuals = bf_matrix_of(s->residuals + top, c->block.rows, 1);
        bf_matrix_copy(bf_columns(c->block, weights.rows, 1), residuals);
        bf_multiply(-1, bf_columns(c->block, 0, weights.rows), BF_PLAIN, weights, BF_PLAIN, 1,
                    residuals);
        for (size_t k = 0; k < s->calendar_count; k++) {
            measure_run(c, c->calendar[k], weights, &calendar[k]);
            s->calendar[k].size = sqrt(calendar[k].squares / (double)s->count);
        }
        for (size_t k = 0; k < s->found_count; k++) {
            measure_run(c, c->found[k], weights, &found[k]);
            s->found[k].size = sqrt(found[k].squares / (double)s->count);
        }
    }
}

/* Tells whether any of the effects was taken, and takes them back unless they `stay`. */
static bool settle_run(const choice *c, run effects, bool stay) {
    bool is_taken = false;
    for (size_t k = effects.first; k < effects.end; k++) {
        is_taken |= c->offer.groups[k].turn > 0;
        c->offer.groups[k].turn *= stay;
    }
    return is_taken;
}

/* The kernels have the line, the periods that were found, and a short series' calendar cycles. */
static bf_status write_basis(const choice *c) {
    bf_scout *s = c->scout;
    settle_run(c, (run){1, 2}, false);
    for (size_t k = 0; k < s->found_count; k++) {
        settle_run(c, c->found[k], false);
    }
    s->has_calendar_terms = settle_run(c, c->monthdays, true);
    for (size_t k = 0; k < s->calendar_count; k++) {
        bf_calendar_period *cycle = &s->calendar[k];
        cycle->is_taken = settle_run(c, c->calendar[k], bf_is_basis_cycle(s, cycle->period));
        s->has_calendar_terms |= cycle->is_taken;
    }
    return bf_offer_write_taken(&c->offer, &s->call->scratch, &s->basis);
}

static bf_status choose(choice *c, bf_arena *arena) {
    bf_scout *s = c->scout;
    bf_matrix gram;
    bf_forward_selection selection = {
        .rows = (double)s->count,
        .price = PRICE,
        .most = bf_min(bf_min(MOST_TERMS, 2 * s->count / 3 + 1), MOST_CELLS / s->count),
        .groups = c->offer.groups,
        .group_count = c->offer.count};
    BF_TRY(make_gram(c, arena, &gram));
    BF_TRY(bf_matrix_new(gram.rows, gram.rows, arena, &selection.gram, s->call->error));
    bf_matrix_copy(gram, selection.gram);
    BF_TRY(bf_select_forward(&selection, arena, s->call->error));
    BF_TRY(solve_for_taken(c, gram, arena));
    find_residuals(c, bf_part(gram, 0, gram.rows - 1, gram.rows - 1, 1));
    return write_basis(c);
}

bf_status bf_choose_series_terms(bf_scout *s, bool uses_time) {
    choice c = {.scout = s};
    bf_arena arena = {0};
    BF_TRY(bf_options_report(s->call->options, "surveying the series", s->call->error));
    BF_TRY(offer_all(&c, uses_time));
    bf_status status = choose(&c, &arena);
    bf_arena_free(&arena);
    return status;
}
