/* Lists the rows that lie far from a fit, and warns of them. */
#include "diagnose/departures.h"

#include "base/sort.h"

enum {
    FEWEST_ROWS = 12, /* for their median to measure the usual distance */
    MOST_NAMED = 5,
    ROWS_PER_OUTLIER = 10 /* any more are a part of the data */
};

/* In sds: how far a residual must be to count as an outlier, among few rows. */
static const double OUTLYING = 5;

/* The largest residuals stand apart if the least of them is this many times the next but one. */
static const double APART = 1.7;

static const double SD_PER_MEDIAN = 1.4826; /* of the absolute value of a normal */

/* Among very many rows, chance alone reaches further; and among few, the usual sd is unsure. */
double bf_outlying_distance(double rows) {
    return fmax(OUTLYING, sqrt(2 * log(fmax(1, rows))) + 1) * (1 + 10 / rows);
}

void bf_list_outlier(bf_review *review, size_t place, double z) {
    size_t k = review->outlier_count;
    if (place == 0) {
        return;
    }
    review->outlier_count = bf_min(k + 1, BF_MOST_OUTLIERS);
    for (; k > 0 && fabs(z) > fabs(review->outliers[k - 1].z); k--) {
        if (k < BF_MOST_OUTLIERS) {
            review->outliers[k] = review->outliers[k - 1];
        }
    }
    if (k < BF_MOST_OUTLIERS) {
        review->outliers[k] = (bf_outlier){(double)place, z};
    }
}

/* Returns the size beyond which rows stand apart from the rest: that at the lowest such gap above
 * `far`, or else at the top. `order` sorts the sizes. */
static double edge_of_the_rest(const double *sizes, const size_t *order, size_t count, double far) {
    size_t apart = bf_max(1, count / ROWS_PER_OUTLIER);
    while (apart > 1 &&
           sizes[order[count - apart]] <= fmax(far, APART * sizes[order[count - apart - 2]])) {
        apart--;
    }
    return APART * sizes[order[count - apart - 2]];
}

/* An outlier inflates the noise, so distances are measured by their median. */
bf_status bf_list_outliers(bf_distances distances, bool must_stand_apart, bf_arena *scratch,
                           bf_review *review, bf_error *error) {
    size_t count = distances.count;
    double *sizes = NULL;
    size_t *order = NULL;
    if (count < FEWEST_ROWS) {
        return BF_OK;
    }
    BF_TRY(BF_NEW(scratch, sizes, count, error));
    for (size_t i = 0; i < count; i++) {
        sizes[i] = fabs(distances.z[i]);
    }
    BF_TRY(bf_sort_order(sizes, count, scratch, &order, error));
    double usual = SD_PER_MEDIAN * sizes[order[count / 2]];
    double far = bf_outlying_distance((double)count);
    double edge = edge_of_the_rest(sizes, order, count, far * usual);
    double least = fmax(far * usual, must_stand_apart ? edge : fmin(edge, far));
    for (size_t i = 0; usual > 0 && i < count; i++) {
        if (fabs(distances.z[i]) > least) {
            bf_list_outlier(review, distances.places[i], distances.z[i] / usual);
        }
    }
    return BF_OK;
}

/* "line 32 is 900 times", or "lines 3, 8 and 9 are up to 14 times" */
static void name_outliers(const bf_review *review, bf_text *text) {
    size_t count = review->outlier_count;
    size_t named = bf_min(count, MOST_NAMED);
    bf_text_add(text, "%s%s ", review->has_lines ? "line" : "row", count > 1 ? "s" : "");
    for (size_t k = 0; k < named; k++) {
        bf_text_add(text, "%s%.0f",
                    k == 0           ? ""
                    : k + 1 == count ? " and "
                                     : ", ",
                    review->outliers[k].place);
    }
    bf_text_add(text, "%s %s %s times", named < count ? " and more" : "",
                count > 1 ? "are up to" : "is",
                bf_digits_of(round(fabs(review->outliers->z)), 6).text);
}

bf_status bf_warn_of_outliers(bf_call *call) {
    const bf_member *member = call->member;
    bf_text text = {.arena = &call->scratch};
    const char *names = NULL;
    if (member->review.outlier_count == 0) {
        return BF_OK;
    }
    name_outliers(&member->review, &text);
    BF_TRY(bf_text_finish(&text, &names, call->error));
    bool are_set_aside =
        member->spec.is_series && member->spec.chooses_family && bf_member_is_normal(member);
    if (bf_traits_of(&member->likelihood).has_degrees || are_set_aside) {
        return BF_WARN(call,
                       "%s as far from the fit as is usual; check for a mistake, though such "
                       "rows hardly move this fit",
                       names);
    }
    bool may_be_robust = bf_likelihood_is_plain(&member->likelihood) &&
                         bf_member_is_normal(member) &&
                         (!member->spec.chooses_family || member->spec.has_groups);
    return BF_WARN(
        call,
        "%s as far from the fit as is usual; check for a mistake%s, since one such row can "
        "bend the fit and widen every interval",
        names, may_be_robust ? " or give --family student" : "");
}
