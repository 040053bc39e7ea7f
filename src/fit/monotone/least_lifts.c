/* A convex quadratic over x >= 0, by an active set in the manner of Lawson and Hanson. It frees the
 * coordinate that most wants to grow, solves for the free ones, and walks towards that solution
 * until one of them meets 0. */
#include "fit/monotone/holding.h"

#include "linalg/cholesky.h"

#include <math.h>

/* Added to the diagonal. It bounds the lifts where no function can clear all the floors, whose
 * rounding errors would otherwise show in the mean. */
static const double RIDGE = 1e-6;

/* In sds. A need is met within this, which is far less than a step's margin. */
static const double MET = 1e-5;

enum {
    MOST_TURNS_PER_COORDINATE = 4
};

typedef struct {
    bf_matrix correlation;
    const double *needs;
    double *x;
    size_t *chosen; /* the free coordinates */
    size_t count;
    size_t factored; /* so many of the first have their rows in the root */
    bf_matrix root;
    double *solution;
    bool *is_barred; /* it adds nothing to the free ones but rounding */
} active_set;

/* Adds the missing rows of the Cholesky factor. A coordinate whose pivot fails is barred. */
static void extend_root(active_set *s) {
    while (s->factored < s->count) {
        size_t k = s->factored;
        for (size_t j = 0; j < k; j++) {
            s->solution[j] = *bf_at(s->correlation, s->chosen[j], s->chosen[k]);
        }
        bf_solve_lower(bf_part(s->root, 0, 0, k, k), BF_PLAIN, bf_matrix_of(s->solution, k, 1));
        double pivot = 1 + RIDGE - bf_simd()->dot(k, s->solution, s->solution);
        if (!(pivot > RIDGE / 2)) {
            s->is_barred[s->chosen[k]] = true;
            s->x[s->chosen[k]] = 0;
            s->chosen[k] = s->chosen[--s->count];
            continue;
        }
        for (size_t j = 0; j < k; j++) {
            *bf_at(s->root, k, j) = s->solution[j];
        }
        *bf_at(s->root, k, k) = sqrt(pivot);
        s->factored++;
    }
}

/* Takes the k-th free coordinate out, and rotates the later rows of the root back to a triangle. */
static void bind(active_set *s, size_t k) {
    s->x[s->chosen[k]] = 0;
    s->factored = --s->count;
    for (size_t i = k; i < s->count; i++) {
        s->chosen[i] = s->chosen[i + 1];
        for (size_t j = 0; j <= i + 1; j++) {
            *bf_at(s->root, i, j) = *bf_at(s->root, i + 1, j);
        }
    }
    for (size_t j = k; j < s->count; j++) {
        double *left = bf_at(s->root, 0, j);
        double *right = bf_at(s->root, 0, j + 1);
        double length = hypot(left[j], right[j]);
        double cosine = left[j] / length;
        double sine = right[j] / length;
        for (size_t i = j; i < s->count; i++) {
            double turned = cosine * left[i] + sine * right[i];
            right[i] = cosine * right[i] - sine * left[i];
            left[i] = turned;
        }
    }
}

/* Walks towards the free coordinates' solution. Returns false if one met 0 on the way. */
static bool walk(active_set *s) {
    extend_root(s);
    for (size_t k = 0; k < s->count; k++) {
        s->solution[k] = s->needs[s->chosen[k]];
    }
    bf_cholesky_solve(bf_part(s->root, 0, 0, s->count, s->count),
                      bf_matrix_of(s->solution, s->count, 1));
    double share = 1;
    size_t blocking = SIZE_MAX;
    for (size_t k = 0; k < s->count; k++) {
        double x = s->x[s->chosen[k]];
        if (s->solution[k] < 0 && x / (x - s->solution[k]) <= share) {
            share = x / (x - s->solution[k]);
            blocking = k;
        }
    }
    for (size_t k = 0; k < s->count; k++) {
        double *x = &s->x[s->chosen[k]];
        *x = fmax(0, *x + share * (s->solution[k] - *x));
    }
    if (blocking != SIZE_MAX) {
        s->is_barred[s->chosen[blocking]] = share == 0;
        bind(s, blocking);
    }
    return blocking == SIZE_MAX;
}

/* Returns the bound coordinate whose need is least met; SIZE_MAX if all are met. */
static size_t neediest(const active_set *s) {
    size_t size = s->correlation.rows;
    size_t found = SIZE_MAX;
    double most = MET;
    for (size_t j = 0; j < size; j++) {
        if (s->x[j] == 0 && !s->is_barred[j]) {
            double unmet = s->needs[j] - bf_simd()->dot(size, bf_at(s->correlation, 0, j), s->x);
            found = unmet > most ? j : found;
            most = fmax(most, unmet);
        }
    }
    return found;
}

bf_status bf_find_least_lifts(bf_matrix correlation, const double *needs, double *x,
                              bf_arena *scratch, bf_error *error) {
    size_t size = correlation.rows;
    active_set s = {.correlation = correlation, .needs = needs, .x = x};
    BF_TRY(BF_NEW(scratch, s.chosen, size + 1, error));
    BF_TRY(BF_NEW(scratch, s.solution, size + 1, error));
    BF_TRY(BF_NEW(scratch, s.is_barred, size, error));
    BF_TRY(bf_matrix_new(size + 1, size + 1, scratch, &s.root, error));
    for (size_t j = 0; j < size; j++) {
        s.chosen[s.count] = j;
        s.count += x[j] > 0;
    }
    for (size_t turn = 0; turn < MOST_TURNS_PER_COORDINATE * (size + 1); turn++) {
        if (walk(&s)) {
            size_t next = neediest(&s);
            if (next == SIZE_MAX || s.count == size) {
                break;
            }
            s.chosen[s.count++] = next;
        }
    }
    return BF_OK;
}
