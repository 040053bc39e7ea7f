/* Chooses the terms of the broad part by least squares on the sites. */
#include "fit/layers/layers.h"

enum {
    MOST_PAIRED_INPUTS = 10,
    MOST_TERMS_OF_A_PAIR = 12,
    MOST_TERMS = 150,      /* each adds to the cost of every step of the fit */
    MOST_CELLS = 1 << 24,  /* sites times terms, which the model keeps */
    SAMPLED_SITES = 32768, /* that choose the terms */
};

/* Of a term, in residual variances. Chance alone gains 1, and 2 would break even. */
static const double PRICE = 3;

/* In the same units. There are dozens of pairs, and few are real, so chance would bring some in. */
static const double FEE_OF_A_PAIR = 12;

/* One input's plain effect, for each level of another. The product of two numbers is left to the
 * local part, since it runs away at the edges of the rows. */
static bf_status offer_pair(bf_offer *o, size_t first, size_t second) {
    size_t terms = bf_offer_plain_terms(o, first) * bf_offer_plain_terms(o, second);
    bf_text text = {.arena = &o->call->scratch};
    bool has_category = o->inputs->items[first].type == BF_COLUMN_CATEGORY ||
                        o->inputs->items[second].type == BF_COLUMN_CATEGORY;
    if (terms > MOST_TERMS_OF_A_PAIR || !has_category) {
        return BF_OK;
    }
    bf_expr_add_input(&text, o->inputs, bf_usual_form(o->inputs, first));
    bf_text_add(&text, " * ");
    bf_expr_add_input(&text, o->inputs, bf_usual_form(o->inputs, second));
    return bf_offer_add(o, first, terms, false, &text);
}

/* Pairs the inputs whose own effects were taken first. */
static bf_status offer_pairs(bf_offer *o, const size_t *turns) {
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

/* Of the terms and the target. */
static bf_status make_gram(const bf_offer *o, const bf_sites *sites, bf_matrix *gram) {
    bf_call *call = o->call;
    bf_basis basis;
    double *centers = NULL;
    bf_matrix block;
    BF_TRY(bf_offer_basis(o, &basis, &centers));
    size_t terms = basis.term_count;
    BF_TRY(bf_matrix_new(terms + 1, terms + 1, &call->scratch, gram, call->error));
    BF_TRY(bf_matrix_new(BF_BLOCK_ROWS, terms + 1, &call->scratch, &block, call->error));
    for (size_t top = 0; top < sites->all.rows; top += BF_BLOCK_ROWS) {
        block.rows = bf_min(BF_BLOCK_ROWS, sites->all.rows - top);
        bf_basis_values(&basis, centers, bf_rows_of(sites->inputs, top, block.rows),
                        bf_columns(block, 0, terms));
        bf_matrix_copy(bf_matrix_of(sites->residual + top, block.rows, 1),
                       bf_columns(block, terms, 1));
        bf_add_square(1, block, BF_TRANSPOSED, *gram);
    }
    bf_matrix_mirror(*gram);
    return BF_OK;
}

static bf_status choose_effects(bf_offer *o, const bf_sites *sites) {
    bf_call *call = o->call;
    size_t most = bf_min(MOST_TERMS, 1 + MOST_CELLS / bf_member_site_count(call->member));
    bf_forward_selection selection = {.rows = (double)sites->all.rows,
                                      .price = PRICE,
                                      .most = most,
                                      .groups = o->groups,
                                      .group_count = o->count};
    for (size_t k = 0; k < o->count; k++) {
        o->groups[k].turn = 0;
    }
    BF_TRY(make_gram(o, sites, &selection.gram));
    return bf_select_forward(&selection, &call->scratch, call->error);
}

bf_status bf_write_broad_part(bf_call *call, const char **basis, size_t *turns) {
    const bf_member *member = call->member;
    const bf_sites *all = &member->gp->problem.sites;
    bf_sites sites;
    bf_offer o;
    BF_TRY(bf_sites_sample(all, bf_min(all->all.rows, SAMPLED_SITES), member->spec.seed,
                           &call->scratch, &sites, call->error));
    BF_TRY(bf_offer_new(call, member->inputs, sites.inputs, &o));
    BF_TRY(bf_offer_inputs(&o, SIZE_MAX));
    BF_TRY(choose_effects(&o, &sites));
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
        BF_TRY(choose_effects(&o, &sites));
    }
    return bf_offer_write_taken(&o, &call->model->arena, basis);
}
