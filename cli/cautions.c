#include "cli/cautions.h"

#include "common/calendar.h"

static const char *const RESULTS[CAUTION_KINDS] = {
    [CAUTION_OUTSIDE] = "outside", [CAUTION_BETWEEN] = "between", [CAUTION_ROUGH] = "rough"};

static void count_marks(const double *marks, size_t rows, caution *found) {
    for (size_t i = 0; i < rows; i++) {
        if (marks[i] > 0) {
            size_t input = (size_t)marks[i] - 1;
            found->input = found->rows++ == 0 ? input : found->input;
            found->has_other_inputs |= input != found->input;
        }
    }
}

bf_status count_cautions(session *s, const bf_model *model, const bf_table *batch,
                         cautions *found) {
    size_t rows = bf_table_row_count(batch);
    if (rows >= found->room) {
        found->room = 2 * rows + 1;
        for (size_t k = 0; k < CAUTION_KINDS; k++) {
            BF_TRY(BF_NEW(&s->arena, found->marks[k], found->room, s->error));
        }
    }
    BF_TRY(bf_predict(model, batch, NULL, CAUTION_KINDS, RESULTS, found->marks, s->error));
    for (size_t k = 0; k < CAUTION_KINDS; k++) {
        count_marks(found->marks[k], rows, &found->kinds[k]);
    }
    return BF_OK;
}

/* Writes the least and the greatest value of an input in the model's rows, around `joint`. */
static bf_error range_text(const bf_model *model, size_t input, const char *joint) {
    bf_error text;
    double range[3];
    bf_model_input_range(model, input, range);
    if (bf_model_input_type(model, input) == BF_COLUMN_DATE && bf_is_in_calendar(range[0]) &&
        bf_is_in_calendar(range[2])) {
        bf_set_message(&text, "%s %s %s",
                       bf_format_date(range[0], bf_date_detail_of(range[0])).text, joint,
                       bf_format_date(range[2], bf_date_detail_of(range[2])).text);
    } else {
        bf_set_message(&text, "%.10g %s %.10g", range[0], joint, range[2]);
    }
    return text;
}

static void warn_of_outside(const session *s, const bf_model *model, caution found) {
    if (bf_model_level_count(model) > 0) { /* each of which has its own range */
        session_warn(s,
                     "%zu %s far outside the fitted rows of %s level, the first in '%.80s'; that "
                     "is extrapolation, so the intervals may not hold",
                     found.rows, found.rows == 1 ? "point is" : "points are",
                     found.rows == 1 ? "its" : "their", bf_model_input_name(model, found.input));
        return;
    }
    session_warn(s,
                 "%zu %s far outside the fitted rows, %sin '%.80s', which ran from %s; that is "
                 "extrapolation, so the intervals may not hold",
                 found.rows, found.rows == 1 ? "point is" : "points are",
                 found.has_other_inputs ? "the first " : "",
                 bf_model_input_name(model, found.input),
                 range_text(model, found.input, "to").message);
}

static void warn_of_between(const session *s, const bf_model *model, caution found) {
    session_warn(s,
                 "%zu %s between the only two levels of %s'%.80s' (%s); two levels cannot show "
                 "curvature, so the intervals may not hold",
                 found.rows, found.rows == 1 ? "point is" : "points are",
                 found.has_other_inputs ? "an input, the first of " : "",
                 bf_model_input_name(model, found.input),
                 range_text(model, found.input, "and").message);
}

void warn_of_cautions(const session *s, const bf_model *model, const cautions *found) {
    const caution *kinds = found->kinds;
    bool uses_rows = session_value(s, "from_prior") == NULL;
    if (kinds[CAUTION_OUTSIDE].rows > 0 && uses_rows && session_value(s, "ahead") == NULL) {
        warn_of_outside(s, model, kinds[CAUTION_OUTSIDE]);
    }
    if (kinds[CAUTION_BETWEEN].rows > 0 && uses_rows) {
        warn_of_between(s, model, kinds[CAUTION_BETWEEN]);
    }
    if (kinds[CAUTION_ROUGH].rows > 0 && session_value(s, "gradient") != NULL) {
        session_warn(s,
                     "a rough part of the chosen kernel has no derivative by '%.80s', so slopes "
                     "leave it out; for the whole slope, fit a smoother one such as --kernel "
                     "matern32",
                     bf_model_input_name(model, kinds[CAUTION_ROUGH].input));
    }
}
