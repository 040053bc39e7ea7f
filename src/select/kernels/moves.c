#include "select/kernels/moves.h"

static void propose_terms(bf_proposer *p) {
    const bf_inputs *inputs = p->kernel->inputs;
    bool has_numbers = bf_inputs_count_numbers(inputs) > 0;
    bool has_trend =
        bf_node_has(p->kernel->root, bf_node_is_linear) || p->set->estimation.spec->basis != NULL;
    if (has_numbers && !has_trend) {
        bf_propose_adding_trend(p, bf_write_new_line(p));
    }
    if (p->set->sample.sites.all.rows < BF_FEWEST_SITES_FOR_TWO_STATIONARY_TERMS) {
        return;
    }
    if (has_numbers) {
        bf_propose_stationary_terms(p);
    }
    for (size_t d = 0; p->is_wide && d < inputs->count; d++) {
        if (inputs->items[d].type == BF_COLUMN_CATEGORY) {
            bf_propose_adding(p, BF_WRITE(p, "category(%s, correlation=0)", bf_write_column(p, d)));
        }
    }
}

bf_status bf_propose_moves(bf_candidates *set, const bf_candidate *parent, bf_moves moves) {
    bf_proposer p = {
        .set = set, .parent = parent, .kernel = &parent->kernel, .is_wide = moves == BF_MOVES_WIDE};
    const bf_inputs *inputs = p.kernel->inputs;
    const bf_kernel_node *sphere = bf_node_find(p.kernel->root, bf_node_has_sphere);
    bool may_add_cycle = set->sample.sites.all.rows >= BF_FEWEST_SITES_FOR_A_CYCLE &&
                         (p.is_wide || bf_count_cycles(&p) < BF_MOST_SHORT_LIST_CYCLES);
    /* The short list settles the geometry at its first step, and the later kernels inherit it. */
    bool is_first_step = set->count == 1 && moves == BF_MOVES_CYCLES;
    if ((is_first_step || p.is_wide) && set->estimation.spec->is_automatic) {
        bf_propose_geometries(&p);
    }
    if (moves != BF_MOVES_CYCLES) {
        propose_terms(&p);
        bf_propose_edits(&p);
    }
    for (size_t d = 0; d < bf_own_count(inputs); d++) {
        bool is_axis = bf_is_axis(inputs, d);
        if (sphere != NULL && sphere->columns[sphere->longitude] == d) {
            continue; /* a term along the longitude would tear the sphere */
        }
        bool is_searched = p.is_wide && inputs->items[d].type != BF_COLUMN_CATEGORY &&
                           (is_axis || bf_own_count(inputs) <= BF_MOST_SEARCHED_INPUTS);
        if (may_add_cycle && (is_searched || (is_axis && moves == BF_MOVES_CYCLES))) {
            bf_propose_cycles(&p, d, is_searched && is_axis);
        }
        if (is_searched) {
            bf_propose_compositions(&p, d);
        }
    }
    bf_arena_free(&p.scratch);
    return p.status;
}
