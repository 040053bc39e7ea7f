#include "optimize/scalar.h"

#include <math.h>

typedef struct {
    double x;
    double value;
} sample;

/* The best point so far, between two worse ones. At an end of the range two coincide. */
typedef struct {
    sample left;
    sample best;
    sample right;
} bracket;

static bf_status evaluate(const bf_scalar_problem *problem, double x, sample *point,
                          bf_error *error) {
    point->x = x;
    BF_TRY(problem->value(problem->context, x, &point->value, error));
    point->value = isnan(point->value) ? -INFINITY : point->value;
    return BF_OK;
}

static bf_status scan(const bf_scalar_problem *problem, bracket *b, bf_error *error) {
    double spacing = (problem->high - problem->low) / (double)(problem->grid - 1);
    sample previous;
    BF_TRY(evaluate(problem, problem->low, &previous, error));
    *b = (bracket){previous, previous, previous};
    for (size_t i = 1; i < problem->grid; i++) {
        sample point;
        BF_TRY(evaluate(problem, problem->low + (double)i * spacing, &point, error));
        if (point.value > b->best.value) {
            *b = (bracket){previous, point, point};
        } else if (b->right.x == b->best.x) {
            b->right = point;
        }
        previous = point;
    }
    return BF_OK;
}

/* The vertex of the parabola through the bracket, or every third time a golden section, since
 * parabolas alone can creep in from one side. Never nearer a known point than the tolerance. */
static double next_point(bracket b, int iteration, double tolerance) {
    double below = b.best.x - b.left.x;
    double above = b.right.x - b.best.x;
    double left_pull = above * (b.best.value - b.left.value);
    double right_pull = below * (b.best.value - b.right.value);
    double move = 0.5 * (above * left_pull - below * right_pull) / (left_pull + right_pull);
    if (!isfinite(move) || iteration % 3 == 2) {
        move = 0.382 * (above > below ? above : -below);
    }
    if (fabs(move) < tolerance) {
        move = above > below ? tolerance : -tolerance;
    }
    return b.best.x + move;
}

bf_status bf_maximise_scalar(const bf_scalar_problem *problem, double *best_x, double *best_value,
                             bf_error *error) {
    bracket b;
    BF_TRY(scan(problem, &b, error));
    for (int i = 0; i < 100 && b.right.x - b.left.x > 3 * problem->tolerance; i++) {
        sample point;
        BF_TRY(evaluate(problem, next_point(b, i, problem->tolerance), &point, error));
        bool is_left = point.x < b.best.x;
        if (point.value > b.best.value) {
            b = is_left ? (bracket){b.left, point, b.best} : (bracket){b.best, point, b.right};
        } else {
            b = is_left ? (bracket){point, b.best, b.right} : (bracket){b.left, b.best, point};
        }
    }
    *best_x = b.best.x;
    *best_value = b.best.value;
    return BF_OK;
}
