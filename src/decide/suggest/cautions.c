/* Where the suggested runs may not be what the user meant. */
#include "decide/suggest/suggest.h"

#include "linalg/cholesky.h"

enum {
    SPARE_ROWS = 3, /* beyond the inputs, so that a rule among the rows is no accident */
    MOST_RULED_INPUTS = 100
};

/* Of the inputs' ranges: rounding moves rows so far off a rule that they obey. A run breaks the
 * rule if it lies so many times as far off, or so many sds of the rows. */
static const double ROUNDING = 1e-3;
static const double FAR_OFF = 30;

/* The best run often lies beyond what has been tried, and the default ranges cannot get there. */
static bf_status warn_of_edge(const bf_campaign *c, bf_strings *warnings) {
    const double *first = bf_chosen_runs(c).data;
    for (size_t j = 0; j < c->space.count; j++) {
        const bf_dimension *d = &c->space.dimensions[j];
        double leading = *bf_at(c->leaders, j, 0);
        if (!d->is_given && d->choices == NULL && leading == first[j] &&
            (leading == d->range.low || leading == d->range.high)) {
            return bf_strings_add(warnings, &c->call->scratch, c->call->error,
                                  "the best run so far and the next both have '%s' at an end of "
                                  "the rows' range; --bounds lets the search go further",
                                  c->space.roles->inputs.items[j].name);
        }
    }
    return BF_OK;
}

/* Writes each point's offsets from the done runs' mean, as shares of their ranges. An input that is
 * a category, or constant, gets 0. */
static void find_offsets(const bf_campaign *c, bf_matrix points, bf_matrix offsets) {
    for (size_t j = 0; j < c->space.count; j++) {
        double width = c->model->ranges[j].high - c->model->ranges[j].low;
        double mean = 0;
        for (size_t i = 0; i < c->done.columns; i++) {
            mean += *bf_at(c->done, j, i) / (double)c->done.columns;
        }
        for (size_t i = 0; !c->space.dimensions[j].is_category && width > 0 && i < points.columns;
             i++) {
            *bf_at(offsets, j, i) = (*bf_at(points, j, i) - mean) / width;
        }
    }
}

/* Wide bounds may take a run far from the rows, and that breaks no rule. */
static bool is_within_reach(const double *offsets, size_t count) {
    bf_range range = bf_range_of(count, offsets);
    return range.low >= -2 && range.high <= 2;
}

/* The parts of a mixture sum to one in every row, and the model knows nothing of other sums. */
static bf_status warn_of_broken_rule(const bf_campaign *c, bf_strings *warnings) {
    bf_call *call = c->call;
    size_t count = c->space.count;
    bf_matrix runs = bf_chosen_runs(c);
    bf_matrix rows;
    bf_matrix offsets;
    bf_matrix covariance;
    if (count < 2 || count > MOST_RULED_INPUTS || c->done.columns < count + SPARE_ROWS) {
        return BF_OK;
    }
    BF_TRY(bf_matrix_new(count, c->done.columns, &call->scratch, &rows, call->error));
    BF_TRY(bf_matrix_new(count, runs.columns, &call->scratch, &offsets, call->error));
    BF_TRY(bf_matrix_new(count, count, &call->scratch, &covariance, call->error));
    find_offsets(c, c->done, rows);
    find_offsets(c, runs, offsets);
    bf_add_square(1 / (double)rows.columns, rows, BF_PLAIN, covariance);
    for (size_t j = 0; j < count; j++) {
        *bf_at(covariance, j, j) += ROUNDING * ROUNDING;
    }
    bool is_factored = bf_cholesky(covariance);
    for (size_t i = 0; is_factored && i < runs.columns; i++) {
        double *own = bf_at(offsets, 0, i);
        bool counts = is_within_reach(own, count);
        bf_solve_lower(covariance, BF_PLAIN, bf_columns(offsets, i, 1));
        if (counts && bf_simd()->dot(count, own, own) > FAR_OFF * FAR_OFF * (double)count) {
            return bf_strings_add(warnings, &call->scratch, call->error,
                                  "the rows obey a linear rule among the inputs, as the parts of a "
                                  "mixture do, and a suggested run breaks it; state the rule with "
                                  "--constraint, such as 'a+b+c=1'");
        }
    }
    return BF_OK;
}

bf_status bf_warn_of_runs(const bf_campaign *c, bf_strings *warnings) {
    if (c->model == NULL || c->candidates != NULL) {
        return BF_OK;
    }
    if (c->goal == BF_MAXIMIZE || c->goal == BF_MINIMIZE) {
        BF_TRY(warn_of_edge(c, warnings));
    }
    return warn_of_broken_rule(c, warnings);
}
