#include "linalg/forward.h"

#include "simd/simd.h"

#include <math.h>

/* Of a column's own sum of squares. With less left, it is a mix of those that were taken. */
static const double LEAST_LEFT = 1e-8;

/* Projects columns `first` to before `end` out of all the others, and counts those that were new.
 */
static size_t project_out(bf_matrix gram, const double *squares, size_t first, size_t end) {
    size_t rank = 0;
    for (size_t k = first; k < end; k++) {
        double pivot = *bf_at(gram, k, k);
        if (!(pivot > LEAST_LEFT * squares[k])) {
            continue;
        }
        for (size_t j = 0; j < gram.columns; j++) {
            if (j != k) {
                bf_simd()->add_scaled(gram.rows, -*bf_at(gram, k, j) / pivot, bf_at(gram, 0, k),
                                      bf_at(gram, 0, j));
            }
        }
        bf_matrix_zero(bf_columns(gram, k, 1));
        rank++;
    }
    return rank;
}

/* Returns the variance of a row, from the sums of squares before and after a group. Their
 * logarithmic mean makes the test one of the likelihood ratio, which a large group can pass too. */
static double variance_between(double before, double after, double freedom) {
    double ratio = before / fmax(after, LEAST_LEFT * before);
    return (ratio > 1 + LEAST_LEFT ? (before - after) / log(ratio) : before) / fmax(1, freedom);
}

/* Returns what a group would take from the sum of squares, less its price. */
static double profit_of(const bf_forward_selection *s, const double *squares, bf_column_group group,
                        size_t taken, bf_matrix work) {
    size_t target = s->gram.columns - 1;
    size_t last = group.count;
    bf_matrix own = bf_part(work, 0, 0, last + 1, last + 1);
    for (size_t j = 0; j <= last; j++) {
        for (size_t i = 0; i <= last; i++) {
            *bf_at(own, i, j) = *bf_at(s->gram, i < last ? group.first + i : target,
                                       j < last ? group.first + j : target);
        }
    }
    double before = *bf_at(own, last, last);
    double rank = (double)project_out(own, squares + group.first, 0, last);
    double after = *bf_at(own, last, last);
    double variance = variance_between(before, after, s->rows - (double)taken - rank / 2);
    return before - after - (s->price * rank + group.fee) * variance;
}

static bf_column_group *most_profitable(const bf_forward_selection *s, const double *squares,
                                        size_t room, bf_matrix work) {
    bf_column_group *best = NULL;
    double most = LEAST_LEFT * squares[s->gram.columns - 1];
    for (bf_column_group *group = s->groups; group < s->groups + s->group_count; group++) {
        bool is_open = group->turn == 0 && group->count <= room;
        double profit = is_open ? profit_of(s, squares, *group, s->most - room, work) : 0;
        best = profit > most ? group : best;
        most = profit > most ? profit : most;
    }
    return best;
}

static void read_diagonal(bf_matrix gram, double *squares) {
    for (size_t k = 0; k < gram.columns; k++) {
        squares[k] = *bf_at(gram, k, k);
    }
}

bf_status bf_select_forward(const bf_forward_selection *s, bf_arena *scratch, bf_error *error) {
    bf_matrix work;
    double *squares = NULL;
    size_t room = s->most;
    BF_TRY(bf_matrix_new(s->gram.rows, s->gram.columns, scratch, &work, error));
    BF_TRY(BF_NEW(scratch, squares, s->gram.columns, error));
    read_diagonal(s->gram, squares);
    bf_column_group *next = s->groups;
    for (size_t turn = 1; next != NULL; turn++) {
        project_out(s->gram, squares, next->first, next->first + next->count);
        next->turn = turn;
        room -= next->count;
        next = most_profitable(s, squares, room, work);
    }
    return BF_OK;
}
