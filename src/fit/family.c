/* The parts of a likelihood that the rows dictate, before any fit. */
#include "fit/fit.h"

#include "frame/labels.h"
#include "frame/stream.h"
#include "gp/rows.h"

#include <string.h>

/* Relative: how near the target's variance must be to the most that its mean and range allow. */
static const double BINARY_TOLERANCE = 1e-12;

/* A stream's preview may lack a rare class, so the whole column is read for it. */
static bf_status find_classes_in_stream(bf_call *call, const bf_table *data, size_t column) {
    bool *wanted = NULL;
    bf_table *whole = NULL;
    BF_TRY(BF_NEW(&call->scratch, wanted, data->names.count, call->error));
    wanted[column] = true;
    bf_status status = bf_table_collect(data, wanted, &whole, call->error);
    if (status == BF_OK) {
        status = bf_find_classes(whole, column, call->options, &call->model->arena,
                                 &call->model->roles, call->error);
    }
    bf_table_free(whole);
    return status;
}

bf_status bf_fit_read_classes(bf_call *call, const bf_table *data) {
    bf_roles *roles = &call->model->roles;
    const char *event = bf_option_text(call->options, "event");
    size_t column = 0;
    BF_TRY(bf_table_find(data, roles->columns[BF_TARGET], &column, call->error));
    if (data->columns[column].type != BF_COLUMN_CATEGORY) {
        return event == NULL || strcmp(event, "1") == 0
                   ? BF_OK
                   : BF_FAIL(call->error, BF_ERROR_DATA,
                             "--event picks one of two words, but column '%.100s' holds numbers; "
                             "see --type",
                             roles->columns[BF_TARGET]);
    }
    /* A preview has no lines, which the error for a third class needs. */
    if (data->next != NULL && data->rewind != NULL && bf_count_classes(data, column) != 2) {
        return find_classes_in_stream(call, data, column);
    }
    return bf_find_classes(data, column, call->options, &call->model->arena, roles, call->error);
}

/* Only a target that is 0 or 1 has that variance within that range. */
static bool is_binary(const bf_call *call, const bf_rows *rows) {
    const bf_roles *roles = &call->model->roles;
    bf_moments target = call->member->statistics.target;
    bf_range range = bf_screen_range(&rows->census.screens[roles->inputs.count + BF_TARGET]);
    double most = target.count * target.mean * (1 - target.mean);
    return roles->classes.count > 0 ||
           (range.low == 0 && range.high == 1 && bf_fit_may_take_link(call->member, roles) &&
            fabs(target.squares - most) <= BINARY_TOLERANCE * target.count);
}

static bf_status take_limits(bf_call *call, const bf_rows *rows) {
    bf_member *member = call->member;
    bf_likelihood likelihood = member->likelihood;
    likelihood.has_limits |= rows->census.has_limits;
    bf_member_take_likelihood(member, likelihood);
    if (bf_member_is_normal(member)) {
        return BF_OK;
    }
    if (bf_traits_of(&likelihood).has_noise && member->spec.noise == 0) {
        return BF_FAIL(call->error, BF_ERROR_USAGE,
                       "--noise 0 interpolates, which needs --family normal and no censored rows");
    }
    if (!bf_rows_can_repeat(rows)) {
        return BF_FAIL(call->error, BF_ERROR_DATA,
                       "limits such as <0.5 need the rows more than once, which a pipe allows only "
                       "if its first rows have one; use a file");
    }
    return BF_OK;
}

bf_status bf_fit_settle_family(bf_call *call, const bf_rows *rows) {
    bf_member *member = call->member;
    BF_TRY(take_limits(call, rows));
    if (!member->spec.chooses_family || !bf_member_is_normal(member) || !is_binary(call, rows)) {
        return BF_OK;
    }
    double mean = member->statistics.target.mean;
    bool keeps_units = member->spec.is_automatic && mean > 0 && mean < 1;
    bf_likelihood likelihood = bf_likelihood_for(BF_YES_OR_NO, keeps_units ? mean : NAN);
    likelihood.is_chosen = true;
    likelihood.keeps_units = keeps_units;
    bf_member_take_likelihood(member, likelihood);
    member->review.reason = "the target is yes or no";
    return BF_OK;
}

/* Fails, naming the row, if a new one rules out the family that was chosen. */
static bf_status check_new_rows(bf_call *call, bf_rows rows) {
    bf_likelihood strict = call->member->likelihood;
    strict.is_chosen = false;
    rows.observer = bf_likelihood_observer(&strict);
    return bf_rows_scan(&rows, &(bf_pass){.workers = 1, .block_rows = BF_BLOCK_ROWS}, call->error);
}

bf_status bf_fit_keep_family(bf_call *call, const bf_member *earlier, bf_rows *rows,
                             bool *must_refit) {
    bf_member *member = call->member;
    bool has_all_rows = member->engine->keeps_rows && !bf_gp_has_sample(earlier->gp);
    bf_status status = earlier->likelihood.is_chosen ? check_new_rows(call, *rows) : BF_OK;
    *must_refit = status == BF_ERROR_DATA && has_all_rows;
    if (*must_refit) {
        bf_likelihood plain = member->spec.likelihood;
        plain.has_limits = earlier->likelihood.has_limits;
        bf_member_take_likelihood(member, plain);
        member->review.reason = NULL;
        BF_TRY(BF_WARN(
            call, "the new rows rule out the %s that the model had chosen, so it was fitted anew",
            bf_traits_of(&earlier->likelihood).has_bounds ? "floor or ceiling" : "family"));
    } else {
        BF_TRY(status);
    }
    BF_TRY(take_limits(call, rows));
    if (bf_member_is_normal(earlier) && !bf_member_is_normal(member) && !has_all_rows) {
        return BF_FAIL(call->error, BF_ERROR_DATA,
                       "the new rows are the first to be censored, and the model does not keep the "
                       "earlier ones; fit all the rows anew");
    }
    return BF_OK;
}
