#include "optimize/scalar.h"

#include <math.h>

enum {
    MOST_REFINEMENTS = 100,
    GOLDEN_SECTION_EVERY = 3,
    /* No point comes nearer a known one than the tolerance, so a bracket cannot get below two. */
    TOLERANCES_IN_LAST_BRACKET = 3
};

static const double GOLDEN_SECTION = 0.382;

typedef struct {
    double x;
    double value;
} evaluation;

/* The best point so far, between two worse ones. At an end of the range two coincide. */
typedef struct {
    evaluation left;
    evaluation best;
    evaluation right;
} bracket;

static bf_status evaluate(const bf_scalar_problem *problem, double x, evaluation *point,
                          bf_error *error) {
    point->x = x;
    BF_TRY(problem->value(problem->context, x, &point->value, error));
    point->value = isnan(point->value) ? -INFINITY : point->value;
    return BF_OK;
}

static bf_status scan(const bf_scalar_problem *problem, bracket *b, bf_error *error) {
    double spacing = (problem->high - problem->low) / (double)(problem->grid - 1);
    evaluation previous;
    BF_TRY(evaluate(problem, problem->low, &previous, error));
    *b = (bracket){previous, previous, previous};
    for (size_t i = 1; i < problem->grid; i++) {
        evaluation point;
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

/* Returns the vertex of the parabola through the bracket, or now and then a golden section, since
 * parabolas alone can creep in from one side. It moves by at least the tolerance. */
static double next_point(bracket b, int iteration, double tolerance) {
    double below = b.best.x - b.left.x;
    double above = b.right.x - b.best.x;
    double left_pull = above * (b.best.value - b.left.value);
    double right_pull = below * (b.best.value - b.right.value);
    double move = 0.5 * (above * left_pull - below * right_pull) / (left_pull + right_pull);
    if (!isfinite(move) || (iteration + 1) % GOLDEN_SECTION_EVERY == 0) {
        move = GOLDEN_SECTION * (above > below ? above : -below);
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
    for (int i = 0; i < MOST_REFINEMENTS &&
                    b.right.x - b.left.x > TOLERANCES_IN_LAST_BRACKET * problem->tolerance;
         i++) {
        evaluation point;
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
