/* Which inputs have an effect, by a vote of the members and their nodes.
 *
 * An effect is the sd of the change in the mean when the input is swapped between rows, over root
 * 2. For an input that acts alone, that is the sd of its own effect. */
#include "explain/fitted_parts.h"

#include <math.h>

/* Chance gives a part of T terms an sd of about root T noise sds over the root of the rows. So many
 * more count as negligible, up to a share of the noise sd, and down to one of the target's scale
 * for rounding. */
static const double SPARE_SDS = 1.5;
static const double MOST_NEGLIGIBLE = 0.5;
static const double LEAST_NEGLIGIBLE = 1e-5;

/* Where noise alone is a member, its weight has allowed for chance once already. In bench/noise.py
 * this finds a faint line in 13 more tables of 100 than SPARE_SDS, and one in pure noise in 1 more.
 */
static const double SPARE_SDS_BESIDE_NOISE = 1;

/* About so many nodes vote, of all the members together. Each costs as much as the effects do. */
static const double VOTERS = 9;

/* Of the largest effect within a term. A very long length still leaves an input about so much. */
static const double FAINT_INPUT = 0.05;

bool bf_reads_no_input(const bf_member *member) {
    bool reads = member->resolved.basis.term_count > 1;
    for (size_t d = 0; d < bf_own_count(member->inputs); d++) {
        reads |= bf_node_form_of(member->gp->kernel.root, member->inputs, d, 0) != SIZE_MAX;
    }
    return !reads;
}

static double spare_sds(const bf_model *model) {
    for (size_t k = 0; k < model->member_count; k++) {
        if (bf_reads_no_input(model->members[k])) {
            return SPARE_SDS_BESIDE_NOISE;
        }
    }
    return SPARE_SDS;
}

/* Returns the sd that chance alone could give a fitted part of so many terms, under that noise. */
static double chance_sd(const bf_fitted_parts *fit, size_t terms, double noise) {
    const bf_member *lead = fit->member;
    double sds = sqrt((double)bf_max(1, terms)) + fit->spare_sds;
    return fmax(LEAST_NEGLIGIBLE * lead->gp->problem.target_scale,
                fmin(MOST_NEGLIGIBLE, sds / sqrt(lead->statistics.target.count)) * noise);
}

/* Returns the effect that a member or node could owe to noise that it took for signal. Where that
 * noise is fitted at a row, and lost when any input is swapped, it is the noise's sd over root 2.
 */
static double borrowed_effect(const bf_member *member, const bf_member *voter, bf_range noise) {
    double taken = pow(noise.high, 2) - pow(bf_member_typical_noise(voter), 2);
    return bf_is_noise_in_doubt(member, noise) ? sqrt(fmax(0, taken) / 2) : 0;
}

static bool stands_out(const bf_fitted_parts *fit, const bf_member *member, const bf_member *voter,
                       size_t input, double effect) {
    bf_range plausible = bf_plausible_noise(fit->model, member);
    double noise = voter == member ? plausible.high : bf_member_typical_noise(voter);
    return effect >= borrowed_effect(member, voter, plausible) +
                         chance_sd(fit, bf_count_reading_terms(member, input), noise);
}

/* A probe, with the means to swap its rows' values. */
typedef struct {
    bf_probe *probe;
    size_t *partners;
    double *swapped;
} swapper;

static bf_status swapper_new(const bf_fitted_parts *fit, bf_probe *probe, swapper *s) {
    size_t count = probe->points.inputs.rows;
    s->probe = probe;
    BF_TRY(BF_NEW(fit->scratch, s->partners, count, fit->error));
    for (size_t i = 0; i < count; i++) {
        size_t other =
            i > 0 ? bf_mix_bits(i) % i : 0; /* Sattolo's shuffle leaves no row in place */
        s->partners[i] = i;
        s->partners[i] = s->partners[other];
        s->partners[other] = i;
    }
    return BF_NEW(fit->scratch, s->swapped, count, fit->error);
}

/* Gives an input's effect on the view to which the probe is turned. */
static bf_status find_effect(const swapper *s, size_t input, double *effect, bf_error *error) {
    bf_matrix points = s->probe->points.inputs;
    for (size_t i = 0; i < points.rows; i++) {
        s->swapped[i] = *bf_at(points, s->partners[i], input);
    }
    BF_TRY(bf_probe_change(s->probe, input, s->swapped, effect, error));
    *effect /= sqrt(2 * (double)points.rows);
    return BF_OK;
}

static bf_status poll_nodes(bf_fitted_parts *fit, const bf_member *member, const swapper *s) {
    size_t voters = (size_t)ceil(VOTERS * member->weight);
    for (size_t k = 0; k < voters; k++) {
        const bf_member *node = bf_node_at_place(member, ((double)k + 0.5) / (double)voters);
        BF_TRY(bf_probe_turn(s->probe, node, BF_WHOLE_VIEW, fit->error));
        for (size_t d = 0; d < bf_own_count(member->inputs); d++) {
            double effect = 0;
            BF_TRY(find_effect(s, d, &effect, fit->error));
            fit->support[d] +=
                stands_out(fit, member, node, d, effect) ? member->weight / (double)voters : 0;
        }
    }
    return BF_OK;
}

/* Without nodes a member votes as a whole. It may have taken some of the noise for signal, so it is
 * held to the most noise that is plausible. */
static bf_status poll_member(bf_fitted_parts *fit, const bf_member *member, bf_probe *probe) {
    swapper s;
    BF_TRY(swapper_new(fit, probe, &s));
    for (size_t d = 0; d < bf_own_count(member->inputs); d++) {
        double effect = 0;
        BF_TRY(find_effect(&s, d, &effect, fit->error));
        fit->effects[d] += member->weight * effect;
        fit->support[d] += member->node_count == 0 && stands_out(fit, member, member, d, effect)
                               ? member->weight
                               : 0;
    }
    return member->node_count > 0 ? poll_nodes(fit, member, &s) : BF_OK;
}

bf_status bf_weigh_effects(bf_fitted_parts *fit) {
    fit->spare_sds = spare_sds(fit->model);
    fit->negligible = chance_sd(fit, 1, fit->noise);
    BF_TRY(poll_member(fit, fit->member, &fit->probe));
    for (size_t k = 1; k < fit->model->member_count; k++) {
        const bf_member *member = fit->model->members[k];
        bf_probe probe;
        BF_TRY(bf_probe_new(member, &fit->member->gp->rows, SIZE_MAX, fit->scratch, &probe,
                            fit->error));
        BF_TRY(poll_member(fit, member, &probe));
    }
    return BF_OK;
}

/* Keeps, of the inputs that a term uses, those whose effect on it is not faint. */
static bf_status drop_faint_inputs(bf_fitted_parts *fit, bool *uses) {
    size_t count = bf_own_count(fit->member->inputs);
    double *effects = NULL;
    double largest = 0;
    swapper s;
    BF_TRY(swapper_new(fit, &fit->probe, &s));
    BF_TRY(BF_NEW(fit->scratch, effects, count, fit->error));
    for (size_t d = 0; d < count; d++) {
        if (uses[d]) {
            BF_TRY(find_effect(&s, d, &effects[d], fit->error));
            largest = fmax(largest, effects[d]);
        }
    }
    /* An input stays with a term that gives it much of its whole effect, however small. */
    for (size_t d = 0; d < count; d++) {
        uses[d] &= effects[d] >= fmin(FAINT_INPUT * largest, BF_MAJORITY * fit->effects[d]);
    }
    return BF_OK;
}

bf_status bf_find_used_inputs(bf_fitted_parts *fit, size_t index) {
    const bf_inputs *inputs = fit->member->inputs;
    const bf_kernel_node *term = bf_component_kernel(fit->member, index);
    bf_term_finding *found = &fit->terms[index];
    size_t read = 0;
    size_t relevant = 0;
    BF_TRY(BF_NEW(fit->scratch, found->uses, bf_own_count(inputs), fit->error));
    for (size_t d = 0; d < bf_own_count(inputs); d++) {
        found->uses[d] = bf_node_form_of(term, inputs, d, 0) != SIZE_MAX;
        read += found->uses[d];
        relevant += found->uses[d] && bf_is_relevant(fit, d);
    }
    found->is_unsupported = read > 0 && relevant == 0;
    found->reads_one_input = read == 1;
    for (size_t d = 0; relevant > 0 && d < bf_own_count(inputs); d++) {
        found->uses[d] &= bf_is_relevant(fit, d);
    }
    return relevant > 1 ? drop_faint_inputs(fit, found->uses) : BF_OK;
}
