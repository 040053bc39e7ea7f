/* Moves that add a drifting cycle. Its period comes from the periodogram of the target, or of the
 * residuals after they are whitened by the parent. */
#include "select/kernels/moves.h"

#include "select/hyperparameters/objective.h"
#include "select/kernels/scores.h"

#include <math.h>

static double span_of(const bf_candidates *set, size_t column) {
    bf_range range = set->estimation.extents[column].range;
    return range.high - range.low;
}

/* Proposes the parent plus a cycle. Its other terms may have taken up that cycle, so those without
 * one of their own start afresh. */
static void propose_restarting(bf_proposer *p, const char *cycle) {
    const char *text = cycle;
    for (size_t k = p->kernel->summands; k-- > 0;) {
        const bf_kernel_node *term = bf_kernel_summand(p->kernel, k);
        bool is_kept = bf_node_has(term, bf_node_is_cycle);
        text = BF_WRITE(p, "%s + %s",
                        is_kept ? bf_write_part(p, term) : bf_write_bare_part(p, term), text);
    }
    bf_propose(p, text);
}

/* Proposes a drifting cycle of that period. With categories, the short list lets it differ between
 * levels, and may later drop that. Where that makes a sequential solver's state too large, the
 * levels share the cycle. */
static void propose_cycle(bf_proposer *p, size_t column, double period, bool tries_faint) {
    const char *name = bf_write_column(p, column);
    const char *start = bf_write_distance(p, column, period);
    const char *cycle = BF_WRITE(p, "periodic(%s, period~%s) * matern32(%s)", name, start, name);
    if (tries_faint) {
        bf_propose_adding(p, cycle);
        bf_propose_adding(p,
                          BF_WRITE(p, "cosine(%s, period~%s) * matern32(%s)", name, start, name));
        return;
    }
    size_t before = p->set->count;
    bool has_category = bf_inputs_have_category(p->kernel->inputs);
    if (has_category) {
        propose_restarting(p, BF_WRITE(p, "%s * category", cycle));
    }
    if (!has_category ||
        (p->set->count == before && bf_solver_is_sequential(p->set->whole->solver))) {
        propose_restarting(p, cycle);
    }
}

/* Tells whether the period is that of one of the parent's cycles, or of a low harmonic of one. */
static bool is_covered(const bf_proposer *p, size_t column, double period) {
    bool found = false;
    for (size_t k = 0; k < p->kernel->parameter_count; k++) {
        const bf_parameter *parameter = &p->kernel->parameters[k];
        double ratio = p->parent->values[k] / period;
        double resolution = p->parent->values[k] / span_of(p->set, column);
        found |= parameter->kind == BF_PARAMETER_PERIOD && parameter->column == column &&
                 ratio > BF_LEAST_COVERED_RATIO && ratio < BF_MOST_COVERED_RATIO &&
                 fabs(remainder(ratio, 1)) < fmax(BF_COVERED_RATIO_TOLERANCE, resolution);
    }
    return found;
}

static bf_status measure_peaks(bf_proposer *p, size_t column, bool is_whitened, bf_peaks *peaks) {
    const bf_candidates *set = p->set;
    bf_period_request request;
    BF_TRY(bf_period_request_new(&set->whole->sites, p->kernel->inputs, column, 1, &request,
                                 set->error));
    request.has_harmonics = true;
    request.is_whitened = is_whitened;
    request.high =
        span_of(set, column) / (is_whitened ? BF_REPEATS_IN_RESIDUALS : BF_REPEATS_IN_TARGET);
    if (is_whitened) {
        double *whitened = NULL;
        BF_TRY(bf_candidate_whiten(set, p->parent, &p->scratch, &whitened));
        request.inputs = set->sample.sites.inputs;
        request.target = whitened;
    } else if (bf_own_count(p->kernel->inputs) == 1) {
        bf_reach_below_spacing(&request, BF_FINEST_SHARE_OF_SPACING * request.spacing);
    }
    return bf_find_periods(&request, peaks, set->error);
}

/* Proposes cycles at the peaks in turn, while the set has fewer than `most` candidates. */
static void propose_at_peaks(bf_proposer *p, size_t column, const bf_peaks *peaks, bool tries_faint,
                             size_t most) {
    for (size_t k = 0; p->status == BF_OK && k < BF_PEAK_COUNT && p->set->count < most; k++) {
        if ((peaks->is_clear[k] || tries_faint) && !is_covered(p, column, peaks->periods[k])) {
            propose_cycle(p, column, peaks->periods[k], tries_faint);
        }
    }
}

/* Tells whether the subsample can be whitened. A large problem's is too thin, or else too large. */
static bool can_whiten(const bf_candidates *set) {
    size_t sample = bf_min(set->sample.sites.all.rows, BF_SMALL_SAMPLE);
    bool is_thin = !set->whole->solver->is_dense &&
                   set->whole->sites.all.rows > BF_MOST_WHITENED_THINNING * sample;
    return !is_thin && !set->is_second_round;
}

void bf_propose_cycles(bf_proposer *p, size_t column, bool tries_faint) {
    if (p->status != BF_OK || !(span_of(p->set, column) > 0)) {
        return;
    }
    size_t most = p->set->count;
    most += tries_faint ? BF_SEARCH_CYCLE_CANDIDATES : BF_SHORT_LIST_CYCLE_CANDIDATES;
    bool whitens = can_whiten(p->set);
    if (!whitens || (!tries_faint && bf_count_cycles(p) == 0)) {
        bf_peaks *known = &p->set->peaks[column]; /* the same for every parent */
        if (known->periods[0] == 0) {
            p->status = measure_peaks(p, column, false, known);
        }
        propose_at_peaks(p, column, known, tries_faint, most);
    }
    if (whitens && p->status == BF_OK) {
        bf_peaks peaks = {0};
        p->status = measure_peaks(p, column, true, &peaks);
        propose_at_peaks(p, column, &peaks, tries_faint, most);
    }
}
