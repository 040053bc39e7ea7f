/* What a user should know about the rows and columns that went in. */
#include "diagnose/diagnose.h"

#include "frame/suitability.h"

#include <math.h>

enum {
    MOST_LISTED = 8
};

void bf_text_add_missing(bf_text *text, const bf_roles *roles, const double *missing) {
    size_t listed = 0;
    for (size_t k = 0; k < roles->inputs.count + BF_ROLE_COUNT; k++) {
        if (missing[k] > 0 && bf_roles_column(roles, k) != NULL && listed++ < MOST_LISTED) {
            bf_text_add(text, "%s%s: %.0f", listed > 1 ? ", " : "", bf_roles_column(roles, k),
                        missing[k]);
        }
    }
    if (listed > MOST_LISTED) {
        bf_text_add(text, ", and %zu more columns", listed - MOST_LISTED);
    }
}

bf_status bf_warn_of_skipped(const bf_roles *roles, double skipped, const double *missing,
                             bf_strings *warnings, bf_arena *arena, bf_error *error) {
    if (skipped == 0) {
        return BF_OK;
    }
    bf_text list = {.arena = arena};
    const char *listed = NULL;
    bf_text_add_missing(&list, roles, missing);
    BF_TRY(bf_text_finish(&list, &listed, error));
    return bf_strings_add(warnings, arena, error, "%.0f %s skipped for a missing value (%s)",
                          skipped, skipped == 1 ? "row was" : "rows were", listed);
}

/* Small whole numbers of both signs often add up that way by chance, and so does a single large
 * value among small ones. Other totals may have been rounded. */
static bool ends_with_total(const bf_rows *rows, bf_moments target) {
    const bf_screen *screen = &rows->census.screens[rows->roles->inputs.count + BF_TARGET];
    double last = rows->census.last_target;
    double others = target.count * target.mean - last;
    double other_squares = target.squares + target.count * pow(target.mean, 2) - last * last;
    double gap = fabs(others - last) / fabs(last);
    if (target.count < 4) {
        return false;
    }
    if (screen->rest.low >= 0 && screen->codes[0].count == 0) {
        return gap < 1e-5 && other_squares < 0.9 * last * last;
    }
    return gap < 1e-9 && last != floor(last);
}

bf_status bf_warn_of_table(const bf_table *table, const bf_rows *rows, bf_moments target,
                           bf_strings *warnings, bf_arena *arena, bf_error *error) {
    const bf_census *census = &rows->census;
    BF_TRY(bf_strings_add_all(warnings, &table->warnings, arena, error));
    for (size_t k = 0, listed = 0; k < rows->roles->inputs.count + BF_ROLE_COUNT; k++) {
        const bf_screen *screen = &census->screens[k];
        const bf_code *code = bf_screen_suspect(screen);
        if (code != NULL && listed++ < MOST_LISTED) {
            BF_TRY(bf_strings_add(warnings, arena, error,
                                  "column '%s' has %.10g in %.0f %s, and otherwise runs from %g to "
                                  "%g; if that is a code for no value, give --missing %.10g",
                                  bf_roles_column(rows->roles, k), code->value, code->count,
                                  code->count == 1 ? "row" : "rows", screen->rest.low,
                                  screen->rest.high, code->value));
        }
    }
    if (!ends_with_total(rows, target)) {
        return BF_OK;
    }
    return bf_strings_add(warnings, arena, error,
                          "the target in %s %zu is the sum of all the others; if that is a totals "
                          "row, remove it",
                          census->place_word, census->last_place);
}

bf_status bf_warn_of_columns(bf_call *call, const bf_table *table, const bf_rows *rows) {
    const bf_roles *roles = &call->model->roles;
    for (size_t i = 0; i < bf_min(roles->left_out.count, MOST_LISTED); i++) {
        BF_TRY(BF_WARN(call, "column '%s' was left out (%s); --inputs names those to use",
                       roles->left_out.items[i], roles->reasons.items[i]));
    }
    if (roles->left_out.count > MOST_LISTED) {
        BF_TRY(
            BF_WARN(call, "%zu more columns were left out", roles->left_out.count - MOST_LISTED));
    }
    size_t target = rows->sources[roles->inputs.count + BF_TARGET];
    for (size_t d = 0; d < bf_own_count(&roles->inputs); d++) {
        if (bf_column_copies(table, rows->sources[d], target, bf_own_count(&roles->inputs) > 1)) {
            BF_TRY(BF_WARN(call,
                           "input '%s' is a copy of the target, so the fit looks better than "
                           "any forecast will be; leave it out with --ignore",
                           roles->inputs.items[d].name));
        }
    }
    return BF_OK;
}
