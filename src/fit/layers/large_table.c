/* Tells a large table from a small one, a map and a series. */
#include "fit/layers/layers.h"

#include "select/tuning.h"

enum {
    /* With fewer, neighbours reach far enough in every direction, and users predict into gaps, of
     * which a row that is left out says little. */
    FEWEST_INPUTS = 3,
    /* With more at each time, the rows are a table that has a date, and no series. */
    MOST_SITES_PER_TIME = 8,
    /* Among more, a number that is named as a time is mostly the hour of the day or the like. */
    MOST_INPUTS_OF_A_SERIES = 8
};

static bool may_be_axis(const bf_inputs *inputs, size_t d) {
    return inputs->items[d].type == BF_COLUMN_DATE ||
           (bf_is_time(&inputs->items[d]) && bf_own_count(inputs) <= MOST_INPUTS_OF_A_SERIES);
}

/* A series needs the choice of kernel, for its cycles. */
static bf_status find_series(bf_call *call, bool *is_series) {
    const bf_inputs *inputs = call->member->inputs;
    bf_matrix sites = call->member->gp->problem.sites.inputs;
    for (size_t d = 0; d < bf_own_count(inputs); d++) {
        double *times = NULL;
        size_t distinct = 1;
        if (!may_be_axis(inputs, d)) {
            continue;
        }
        BF_TRY(BF_COPY(&call->scratch, times, bf_at(sites, 0, d), sites.rows, call->error));
        bf_sort_numbers(times, sites.rows);
        for (size_t i = 1; i < sites.rows; i++) {
            distinct += times[i] != times[i - 1];
        }
        *is_series |= distinct * MOST_SITES_PER_TIME > sites.rows;
    }
    return BF_OK;
}

bf_status bf_find_large_table(bf_call *call, bool *is_large_table) {
    const bf_member *member = call->member;
    bool is_series = false;
    *is_large_table = member->spec.is_automatic && !member->spec.has_groups &&
                      member->gp->problem.solver->streaming == NULL &&
                      bf_member_site_count(member) > BF_ALWAYS_EXACT_SITES &&
                      bf_own_count(member->inputs) >= FEWEST_INPUTS &&
                      bf_inputs_count_numbers(member->inputs) > 1;
    if (*is_large_table) {
        BF_TRY(find_series(call, &is_series));
    }
    *is_large_table &= !is_series;
    return BF_OK;
}
