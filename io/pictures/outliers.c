/* Finds among the training rows the outliers that the summary lists.
 *
 * The summary names them by their places in the file. A GP keeps its rows without those, and --data
 * may be in another order, so the rows' residuals have a say too. */
#include "io/pictures/context.h"

#include <math.h>

enum {
    MOST_LISTED = 20 /* by a summary */
};

/* A row at a listed place with a smaller residual is some other row. */
static const double LEAST_LISTED_Z = 2;
/* Once the list is full, rows beyond this count too. Chance puts one in 16,000 there. */
static const double UNLISTED_Z = 4;

static bool is_at_listed_place(const model_view *m, size_t outlier, size_t row) {
    const row_set *rows = &m->training;
    double line = number_at(m->summary, "outliers.%zu.line", outlier);
    return isnan(line) ? number_at(m->summary, "outliers.%zu.row", outlier) == (double)(row + 1)
                       : rows->lines != NULL && line == (double)rows->lines[row];
}

/* Returns the row at the listed place, or else the furthest unmarked one on the listed side. In a
 * sample, that need not be an outlier at all. SIZE_MAX if there is none. */
static size_t find_row(const model_view *m, const row_scores *scores, size_t outlier) {
    const row_set *rows = &m->training;
    double side = copysign(1, number_at(m->summary, "outliers.%zu.z", outlier));
    double furthest = scores->is_sample ? UNLISTED_Z + 1 : LEAST_LISTED_Z;
    size_t found = SIZE_MAX;
    for (size_t k = 0; k < scores->count; k++) {
        size_t row = scores->indices[k];
        double distance = side * scores->z[k];
        if (rows->signs[row] != SIGN_NONE || !(distance > LEAST_LISTED_Z)) {
            continue;
        }
        if (rows->table != NULL && is_at_listed_place(m, outlier, row)) {
            return row;
        }
        found = distance > furthest ? row : found;
        furthest = fmax(furthest, distance);
    }
    return found;
}

bf_status mark_outliers(model_view *m) {
    size_t listed = bf_summary_length(m->summary, "outliers");
    point_sign *signs = m->training.signs;
    row_scores own = {0};
    if (listed == 0 || m->training.count == 0) {
        return BF_OK;
    }
    row_scores *scores = m->new_rows.count == 0 ? &m->scores : &own;
    BF_TRY(score_rows(m, &m->training, scores));
    for (size_t outlier = 0; outlier < listed; outlier++) {
        size_t row = find_row(m, scores, outlier);
        if (row != SIZE_MAX) {
            signs[row] = SIGN_OUTLIER;
        }
    }
    for (size_t k = 0; listed >= MOST_LISTED && k < scores->count; k++) {
        if (fabs(scores->z[k]) > UNLISTED_Z && signs[scores->indices[k]] == SIGN_NONE) {
            signs[scores->indices[k]] = SIGN_OUTLIER;
        }
    }
    return BF_OK;
}
