/* The settings of the inputs among which runs are chosen. A setting is a point, of which only the
 * own inputs matter here. */
#ifndef BF_DECIDE_SUGGEST_SPACE_H
#define BF_DECIDE_SUGGEST_SPACE_H

#include "decide/points.h"

#include <math.h>

/* The values that one input may take. One that is held has a single choice. */
typedef struct {
    bf_range range;
    double origin;         /* by which its values are spread and compared; see bf_log_origin_of */
    const double *choices; /* in rising order; NULL if it takes the whole range */
    size_t choice_count;
    bool is_category;
    bool is_integer;
    bool is_given; /* by an option, and not by the rows */
} bf_dimension;

/* weights . x <= bound, or = bound */
typedef struct {
    double *weights; /* by input */
    double bound;
    bool is_equality;
    const char *text;
} bf_constraint;

typedef struct {
    const bf_roles *roles;
    double *base; /* a point with the cells that every run shares */
    size_t count;
    bf_dimension *dimensions; /* by own input */
    bf_constraint *constraints;
    size_t constraint_count;
    double *work; /* for bf_settle, so a space serves one thread */
} bf_space;

/* ---- dimension.c ---- */

/* Counts its values; infinite for a whole range of numbers. */
static inline double bf_value_count(const bf_dimension *d) {
    return d->choices != NULL ? (double)d->choice_count
           : d->is_integer    ? d->range.high - d->range.low + 1
                              : INFINITY;
}

static inline bool bf_is_continuous(const bf_dimension *d) {
    return isinf(bf_value_count(d));
}

/* Convert between a value and its place, which runs from 0 to 1 over the range. */
double bf_place_of(const bf_dimension *d, double value);
double bf_value_at(const bf_dimension *d, double place);

/* Returns a value that it may take. Uniform places give all its values the same chance. */
double bf_value_for_share(const bf_dimension *d, double share);

/* Returns the nearest value that it may take, at or below `value` if `side` is -1 and at or above
 * if that is 1; NaN if there is none. For a whole range of numbers, those are round ones. */
double bf_allowed_value(const bf_dimension *d, double value, double side);

/* Numbers are rounded to at most this share of their range, which no one sets more finely. */
#define BF_ROUNDING_SHARE 1e-4

/* ---- bounds.c ---- */

/* Makes the columns of a first design: those that the option `bounds` names, and those of any
 * candidates. */
bf_status bf_roles_of_design(bf_call *call, const bf_table *candidates, bf_roles *roles);

/* Reads the options `bounds` and `integer` into a space whose roles and base are set. `ranges` are
 * the defaults, by input, and may be NULL; so may the model. */
bf_status bf_read_dimensions(bf_call *call, const bf_model *model, const bf_range *ranges,
                             bf_space *space);

/* ---- constraints.c ---- */

/* Reads the option `constraint`. */
bf_status bf_read_constraints(bf_call *call, bf_space *space);

/* ---- settle.c ---- */

/* Makes the space's room for work, and fails if its constraints contradict its ranges or each
 * other. */
bf_status bf_prepare_space(bf_call *call, bf_space *space);

/* Moves a point to a setting nearby that the space allows, and returns false if it finds none. The
 * input `kept`, unless that is SIZE_MAX, stays as it is. If it `rounds`, numbers become round ones
 * wherever the constraints allow. */
bool bf_settle(const bf_space *space, double *point, size_t kept, bool rounds);

/* Tells whether a point from a list meets what the options demand. */
bool bf_is_allowed(const bf_space *space, const double *point);

/* ---- pool.c ---- */

/* Settings to choose runs from. */
typedef struct {
    bf_matrix points;
    bool is_whole; /* there are no others */
    size_t *rows;  /* of each point in the table of candidates; NULL without one */
} bf_pool;

/* Lists every setting if they are few, and otherwise `count` that are spread over the space. */
bf_status bf_make_pool(bf_call *call, const bf_space *space, size_t count, bf_random *random,
                       bf_pool *pool);

/* Keeps the candidates that are complete and allowed. */
bf_status bf_pool_of_candidates(bf_call *call, const bf_space *space, bf_matrix candidates,
                                bf_pool *pool);

/* ---- taken.c ---- */

/* Points near which no run may be. */
typedef struct {
    const bf_space *space;
    double radius;    /* in places, along each continuous input */
    bf_matrix places; /* a column for each point, in the order of their keys */
    double *keys;
    double *own; /* room for one point's places */
} bf_taken;

/* Makes a set of those points, with room for so many more. */
bf_status bf_taken_new(bf_call *call, const bf_space *space, bf_matrix points, size_t more,
                       double radius, bf_taken *taken);
void bf_taken_add(bf_taken *taken, const double *point);
bool bf_is_taken(const bf_taken *taken, const double *point);

#endif
