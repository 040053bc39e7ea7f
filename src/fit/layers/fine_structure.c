/* Finds inputs along which the broad part's residuals vary over short distances, as house prices do
 * along a longitude. A thin sample cannot show that, and no climb from a long length reaches it. */
#include "fit/layers/layers.h"

#include "base/sort.h"

enum {
    SITES_IN_A_BIN = 30
};

/* In standard errors, of the bins' scatter beyond chance. */
static const double CLEAR = 6;

/* In sds of the input: a length that may hide fine structure, and the one that takes its place. */
static const double LONG_LENGTH = 0.5;
static const double SHORT_LENGTH = 0.05;

/* Bins the sites along an input, keeping equal values together, and tells how far the bins' means
 * scatter beyond chance. Each bin counts by its own variance, since the noise may be uneven. */
static double scatter_of_bins(const double *x, const size_t *order, const bf_sites *rest) {
    double bins = 0;
    double total = 0;
    double sum = 0;
    double squares = 0;
    for (size_t i = 0, first = 0; i < rest->all.rows; i++) {
        sum += rest->residual[order[i]];
        squares += pow(rest->residual[order[i]], 2);
        bool ends = i + 1 == rest->all.rows || x[order[i + 1]] != x[order[i]];
        if (ends && i + 1 - first >= SITES_IN_A_BIN && squares > 0) {
            total += sum * sum / squares;
            bins++;
            first = i + 1;
            sum = squares = 0;
        }
    }
    return bins > 0 ? (total - bins) / sqrt(2 * bins) : 0;
}

bf_status bf_shorten_lengths(const bf_layering *l, const bf_sites *rest, bool *has_shortened) {
    bf_call *call = l->call;
    const bf_gp *gp = call->member->gp;
    for (size_t p = 0; p < gp->kernel.parameter_count; p++) {
        const bf_parameter *parameter = &gp->kernel.parameters[p];
        if (parameter->kind != BF_PARAMETER_LENGTH) {
            continue;
        }
        size_t column =
            parameter->column != SIZE_MAX ? parameter->column : *parameter->leaf->columns;
        double sd = bf_moments_scale(l->extents[column].moments, false);
        const double *x = bf_at(rest->inputs, 0, column);
        size_t *order = NULL;
        if (gp->problem.values[p] < LONG_LENGTH * sd) {
            continue;
        }
        BF_TRY(bf_sort_order(x, rest->all.rows, &call->scratch, &order, call->error));
        if (scatter_of_bins(x, order, rest) > CLEAR) {
            gp->problem.values[p] = SHORT_LENGTH * sd;
            *has_shortened = true;
        }
    }
    return BF_OK;
}
