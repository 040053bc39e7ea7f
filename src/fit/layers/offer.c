#include "fit/layers/offer.h"

#include "base/sort.h"

enum {
    DIGITS = 6,
    MOST_BUMPS = 8,
    MOST_OFFERED_TERMS = 1000
};

/* The share of the rows on each side that lie beyond the bumps, since a few wild values would
 * otherwise spread those thin. */
static const double TAIL = 0.005;

static size_t offered_terms(const bf_offer *o) {
    return o->count > 0 ? o->groups[o->count - 1].first + o->groups[o->count - 1].count : 0;
}

bf_status bf_offer_add(bf_offer *o, size_t source, size_t terms, bool widens, bf_text *text) {
    size_t first = widens ? o->groups[o->count - 1].first : offered_terms(o);
    if (first + terms > MOST_OFFERED_TERMS) {
        return BF_OK;
    }
    o->groups[o->count] = (bf_column_group){.first = first, .count = terms};
    o->effects[o->count].source = source;
    return bf_text_finish(text, &o->effects[o->count++].text, o->call->error);
}

static bool is_category(const bf_offer *o, size_t source) {
    return o->inputs->items[source].type == BF_COLUMN_CATEGORY;
}

size_t bf_offer_plain_terms(const bf_offer *o, size_t source) {
    return is_category(o, source) ? o->inputs->items[source].levels.count - 1 : 1;
}

/* A line in a number, or an effect for each level of a category. */
static bf_status offer_plain(bf_offer *o, size_t source) {
    size_t terms = bf_offer_plain_terms(o, source);
    bf_text text = {.arena = &o->call->scratch};
    bf_expr_add_input(&text, o->inputs, bf_usual_form(o->inputs, source));
    return terms > 0 && terms < BF_MOST_BROAD_LEVELS ? bf_offer_add(o, source, terms, false, &text)
                                                     : BF_OK;
}

/* Finds the range of a column without its tails, and counts the values in that. */
static bf_status survey(const bf_offer *o, size_t form, bf_range *range, size_t *values) {
    size_t rows = o->points.rows;
    size_t tail = (size_t)(TAIL * (double)rows);
    const double *x = bf_at(o->points, 0, form);
    size_t *order = NULL;
    BF_TRY(bf_sort_order(x, rows, &o->call->scratch, &order, o->call->error));
    *range = (bf_range){x[order[tail]], x[order[rows - 1 - tail]]};
    *values = 1;
    for (size_t i = tail + 1; i < rows - tail; i++) {
        *values += x[order[i]] != x[order[i - 1]];
    }
    return BF_OK;
}

static bf_status offer_bumps(bf_offer *o, size_t source, bf_range range, size_t count) {
    size_t form = bf_usual_form(o->inputs, source);
    double spacing = (range.high - range.low) / (double)count;
    double bandwidth = 1.25 * spacing;
    bf_text text = {.arena = &o->call->scratch};
    bf_text_add(&text, "rbf(");
    bf_expr_add_input(&text, o->inputs, form);
    for (size_t k = 0; k < count; k++) {
        double center = range.low + ((double)k + 0.5) * spacing;
        bf_text_add(&text, k == 0 ? ", centers=[" : ", ");
        bf_expr_add_point(&text, o->inputs, &form, 1, &center, true, BF_EXACT_DIGITS);
    }
    bf_text_add(&text, "], bandwidth=");
    bf_expr_add_point(&text, o->inputs, &form, 1, &bandwidth, false, DIGITS);
    bf_text_add(&text, ")");
    return bf_offer_add(o, source, count, false, &text);
}

/* A coarse curve and a fine one, as far as the number has values for them beside its line. */
static bf_status offer_curves(bf_offer *o, size_t source) {
    bf_range range;
    size_t values = 0;
    BF_TRY(survey(o, bf_usual_form(o->inputs, source), &range, &values));
    if (values > 2) {
        BF_TRY(offer_bumps(o, source, range, bf_min(values - 2, 3)));
    }
    return values > MOST_BUMPS + 4 ? offer_bumps(o, source, range, MOST_BUMPS) : BF_OK;
}

bf_status bf_offer_new(bf_call *call, const bf_inputs *inputs, bf_matrix points, bf_offer *o) {
    bf_text constant = {.arena = &call->scratch};
    *o = (bf_offer){.call = call, .inputs = inputs, .points = points};
    BF_TRY(BF_NEW(&call->scratch, o->effects, MOST_OFFERED_TERMS, call->error));
    BF_TRY(BF_NEW(&call->scratch, o->groups, MOST_OFFERED_TERMS, call->error));
    bf_text_add(&constant, "1");
    return bf_offer_add(o, SIZE_MAX, 1, false, &constant);
}

bf_status bf_offer_inputs(bf_offer *o, size_t except) {
    size_t own = bf_own_count(o->inputs);
    for (size_t d = 0; d < own; d++) {
        if (d != except) {
            BF_TRY(offer_plain(o, d));
        }
    }
    for (size_t d = 0; d < own; d++) {
        if (d != except && !is_category(o, d)) {
            BF_TRY(offer_curves(o, d));
        }
    }
    return BF_OK;
}

/* An effect that was widened is within the wider one. */
static bool is_written(const bf_offer *o, size_t k, bool is_all) {
    bool is = is_all || o->groups[k].turn > 0;
    for (size_t j = k + 1; j < o->count && o->groups[j].first == o->groups[k].first; j++) {
        is &= !is_all && o->groups[j].turn == 0;
    }
    return is;
}

static bf_status write_sum(const bf_offer *o, bool is_all, bf_arena *arena, const char **sum) {
    bf_text text = {.arena = arena};
    for (size_t k = 0; k < o->count; k++) {
        if (is_written(o, k, is_all)) {
            bf_text_add(&text, "%s%s", k > 0 ? " + " : "", o->effects[k].text);
        }
    }
    return bf_text_finish(&text, sum, o->call->error);
}

bf_status bf_offer_write_taken(const bf_offer *o, bf_arena *arena, const char **sum) {
    return write_sum(o, false, arena, sum);
}

bf_status bf_offer_basis(const bf_offer *o, bf_basis *basis, double **centers) {
    bf_call *call = o->call;
    const char *text = NULL;
    BF_TRY(write_sum(o, true, &call->scratch, &text));
    BF_TRY(bf_basis_from_text(text, o->inputs, true, &call->scratch, basis, call->error));
    BF_TRY(BF_REQUIRE(basis->term_count == offered_terms(o), call->error));
    BF_TRY(BF_NEW(&call->scratch, *centers, basis->factor_count, call->error));
    for (size_t f = 0; f < basis->factor_count; f++) {
        const bf_factor *factor = &basis->factors[f];
        (*centers)[f] =
            factor->kind == BF_FACTOR_COLUMN ? *bf_at(o->points, 0, *factor->columns) : 0;
    }
    return BF_OK;
}
