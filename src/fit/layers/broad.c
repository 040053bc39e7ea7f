/* Chooses the terms of the broad part by least squares on the sites. */
#include "fit/layers/layers.h"

#include "base/sort.h"
#include "linalg/forward.h"

enum {
    DIGITS = 6,
    MOST_BUMPS = 8,
    MOST_PAIRED_INPUTS = 10,
    MOST_TERMS_OF_A_PAIR = 12,
    MOST_OFFERED_TERMS = 1000,
    MOST_TERMS = 150,      /* each adds to the cost of every step of the fit */
    MOST_CELLS = 1 << 24,  /* sites times terms, which the model keeps */
    SAMPLED_SITES = 32768, /* that choose the terms */
};

/* The share of the rows on each side that lie beyond the bumps, since a few wild values would
 * otherwise spread those thin. */
static const double TAIL = 0.005;

/* Of a term, in residual variances. Chance alone gains 1, and 2 would break even. */
static const double PRICE = 3;

/* In the same units. There are dozens of pairs, and few are real, so chance would bring some in. */
static const double FEE_OF_A_PAIR = 12;

typedef struct {
    size_t source;
    const char *text;
} effect;

typedef struct {
    bf_call *call;
    const bf_inputs *inputs;
    bf_sites sites;
    effect *effects;
    bf_column_group *groups; /* of each effect; the first is the constant */
    size_t count;
} offer;

static size_t offered_terms(const offer *o) {
    return o->count > 0 ? o->groups[o->count - 1].first + o->groups[o->count - 1].count : 0;
}

static bf_status add_effect(offer *o, size_t source, size_t terms, bf_text *text) {
    if (offered_terms(o) + terms > MOST_OFFERED_TERMS) {
        return BF_OK;
    }
    o->groups[o->count] = (bf_column_group){.first = offered_terms(o), .count = terms};
    o->effects[o->count].source = source;
    return bf_text_finish(text, &o->effects[o->count++].text, o->call->error);
}

static bool is_category(const offer *o, size_t source) {
    return o->inputs->items[source].type == BF_COLUMN_CATEGORY;
}

static size_t plain_terms(const offer *o, size_t source) {
    return is_category(o, source) ? o->inputs->items[source].levels.count - 1 : 1;
}

/* A line in a number, or an effect for each level of a category. */
static bf_status offer_plain(offer *o, size_t source) {
    size_t terms = plain_terms(o, source);
    bf_text text = {.arena = &o->call->scratch};
    bf_expr_add_input(&text, o->inputs, bf_usual_form(o->inputs, source));
    return terms > 0 && terms < BF_MOST_BROAD_LEVELS ? add_effect(o, source, terms, &text) : BF_OK;
}

/* Finds the range of a column without its tails, and counts the values in that. */
static bf_status survey(const offer *o, size_t form, bf_range *range, size_t *values) {
    size_t rows = o->sites.all.rows;
    size_t tail = (size_t)(TAIL * (double)rows);
    const double *x = bf_at(o->sites.inputs, 0, form);
    size_t *order = NULL;
    BF_TRY(bf_sort_order(x, rows, &o->call->scratch, &order, o->call->error));
    *range = (bf_range){x[order[tail]], x[order[rows - 1 - tail]]};
    *values = 1;
    for (size_t i = tail + 1; i < rows - tail; i++) {
        *values += x[order[i]] != x[order[i - 1]];
    }
    return BF_OK;
}

static bf_status offer_bumps(offer *o, size_t source, bf_range range, size_t count) {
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
    return add_effect(o, source, count, &text);
}

/* A coarse curve and a fine one, as far as the number has values for them beside its line. */
static bf_status offer_curves(offer *o, size_t source) {
    bf_range range;
    size_t values = 0;
    BF_TRY(survey(o, bf_usual_form(o->inputs, source), &range, &values));
    if (values > 2) {
        BF_TRY(offer_bumps(o, source, range, bf_min(values - 2, 3)));
    }
    return values > MOST_BUMPS + 4 ? offer_bumps(o, source, range, MOST_BUMPS) : BF_OK;
}

static bf_status offer_effects(offer *o) {
    size_t own = bf_own_count(o->inputs);
    bf_text constant = {.arena = &o->call->scratch};
    BF_TRY(BF_NEW(&o->call->scratch, o->effects, MOST_OFFERED_TERMS, o->call->error));
    BF_TRY(BF_NEW(&o->call->scratch, o->groups, MOST_OFFERED_TERMS, o->call->error));
    bf_text_add(&constant, "1");
    BF_TRY(add_effect(o, SIZE_MAX, 1, &constant));
    for (size_t d = 0; d < own; d++) {
        BF_TRY(offer_plain(o, d));
    }
    for (size_t d = 0; d < own; d++) {
        if (!is_category(o, d)) {
            BF_TRY(offer_curves(o, d));
        }
    }
    return BF_OK;
}

/* One input's plain effect, for each level of another. The product of two numbers is left to the
 * local part, since it runs away at the edges of the rows. */
static bf_status offer_pair(offer *o, size_t first, size_t second) {
    size_t terms = plain_terms(o, first) * plain_terms(o, second);
    bf_text text = {.arena = &o->call->scratch};
    if (terms > MOST_TERMS_OF_A_PAIR || !(is_category(o, first) || is_category(o, second))) {
        return BF_OK;
    }
    bf_expr_add_input(&text, o->inputs, bf_usual_form(o->inputs, first));
    bf_text_add(&text, " * ");
    bf_expr_add_input(&text, o->inputs, bf_usual_form(o->inputs, second));
    return add_effect(o, first, terms, &text);
}

/* Pairs the inputs whose own effects were taken first. */
static bf_status offer_pairs(offer *o, const size_t *turns) {
    size_t leading[MOST_PAIRED_INPUTS];
    size_t count = 0;
    for (size_t turn = 1; turn <= MOST_TERMS; turn++) {
        for (size_t d = 0; d < bf_own_count(o->inputs) && count < MOST_PAIRED_INPUTS; d++) {
            leading[count] = d;
            count += turns[d] == turn;
        }
    }
    for (size_t second = 1; second < count; second++) {
        for (size_t first = 0; first < second; first++) {
            BF_TRY(offer_pair(o, leading[first], leading[second]));
        }
    }
    return BF_OK;
}

/* Writes the sum of all the effects, or of those that were taken. */
static bf_status write_sum(const offer *o, bool is_all, bf_arena *arena, const char **sum) {
    bf_text text = {.arena = arena};
    for (size_t k = 0; k < o->count; k++) {
        if (is_all || o->groups[k].turn > 0) {
            bf_text_add(&text, "%s%s", k > 0 ? " + " : "", o->effects[k].text);
        }
    }
    return bf_text_finish(&text, sum, o->call->error);
}

/* Of the terms and the target. */
static bf_status make_gram(const offer *o, const bf_basis *basis, bf_matrix *gram) {
    bf_call *call = o->call;
    const bf_sites *sites = &o->sites;
    size_t terms = basis->term_count;
    double *centers = NULL;
    bf_matrix block;
    BF_TRY(bf_matrix_new(terms + 1, terms + 1, &call->scratch, gram, call->error));
    BF_TRY(bf_matrix_new(BF_BLOCK_ROWS, terms + 1, &call->scratch, &block, call->error));
    BF_TRY(BF_NEW(&call->scratch, centers, basis->factor_count, call->error));
    for (size_t f = 0; f < basis->factor_count; f++) {
        const bf_factor *factor = &basis->factors[f];
        centers[f] =
            factor->kind == BF_FACTOR_COLUMN ? *bf_at(sites->inputs, 0, *factor->columns) : 0;
    }
    for (size_t top = 0; top < sites->all.rows; top += BF_BLOCK_ROWS) {
        block.rows = bf_min(BF_BLOCK_ROWS, sites->all.rows - top);
        bf_basis_values(basis, centers, bf_rows_of(sites->inputs, top, block.rows),
                        bf_columns(block, 0, terms));
        bf_matrix_copy(bf_matrix_of(sites->residual + top, block.rows, 1),
                       bf_columns(block, terms, 1));
        bf_add_square(1, block, BF_TRANSPOSED, *gram);
    }
    bf_matrix_mirror(*gram);
    return BF_OK;
}

static bf_status choose_effects(offer *o) {
    bf_call *call = o->call;
    size_t most = bf_min(MOST_TERMS, 1 + MOST_CELLS / bf_member_site_count(call->member));
    bf_forward_selection selection = {.rows = (double)o->sites.all.rows,
                                      .price = PRICE,
                                      .most = most,
                                      .groups = o->groups,
                                      .group_count = o->count};
    const char *text = NULL;
    bf_basis basis;
    for (size_t k = 0; k < o->count; k++) {
        o->groups[k].turn = 0;
    }
    BF_TRY(write_sum(o, true, &call->scratch, &text));
    BF_TRY(bf_basis_from_text(text, o->inputs, true, &call->scratch, &basis, call->error));
    BF_TRY(BF_REQUIRE(basis.term_count == offered_terms(o), call->error));
    BF_TRY(make_gram(o, &basis, &selection.gram));
    return bf_select_forward(&selection, &call->scratch, call->error);
}

bf_status bf_write_broad_part(bf_call *call, const char **basis, size_t *turns) {
    const bf_member *member = call->member;
    const bf_sites *all = &member->gp->problem.sites;
    offer o = {.call = call, .inputs = member->inputs};
    BF_TRY(bf_sites_sample(all, bf_min(all->all.rows, SAMPLED_SITES), member->spec.seed,
                           &call->scratch, &o.sites, call->error));
    BF_TRY(offer_effects(&o));
    BF_TRY(choose_effects(&o));
    for (size_t d = 0; d < bf_own_count(o.inputs); d++) {
        turns[d] = SIZE_MAX;
    }
    for (size_t k = 1; k < o.count; k++) {
        size_t *turn = &turns[o.effects[k].source];
        *turn = o.groups[k].turn > 0 ? bf_min(*turn, o.groups[k].turn) : *turn;
    }
    size_t singles = o.count;
    BF_TRY(offer_pairs(&o, turns));
    for (size_t k = singles; k < o.count; k++) {
        o.groups[k].fee = FEE_OF_A_PAIR;
    }
    if (o.count > singles) {
        BF_TRY(choose_effects(&o));
    }
    return write_sum(&o, false, &call->model->arena, basis);
}
