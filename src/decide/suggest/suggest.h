/* Chooses the runs to make next. */
#ifndef BF_DECIDE_SUGGEST_SUGGEST_H
#define BF_DECIDE_SUGGEST_SUGGEST_H

#include "decide/nodes.h"
#include "decide/suggest/space.h"

typedef enum {
    BF_MAXIMIZE,
    BF_MINIMIZE,
    BF_AIM,
    BF_EXPLORE,
    BF_GOAL_COUNT
} bf_goal;

/* The option that asks for each. */
extern const char *const BF_GOAL_OPTIONS[BF_GOAL_COUNT];

/* What one call is asked for, and what it has chosen so far. */
typedef struct {
    bf_call *call;
    const bf_model *model;      /* NULL for a first design */
    const bf_table *candidates; /* may be NULL */
    bf_goal goal;
    double aim;         /* for the function, so for one unit of exposure or one trial */
    double size;        /* the exposure or the trials of each run; else 1 */
    const double *held; /* the point of `at` */
    size_t wanted;
    bf_random random;
    bf_space space;
    bf_pool pool;

    bf_matrix done; /* the rows that the model keeps, as points */
    /* The runs that failed or are under way, and then those that are chosen. */
    bf_matrix open;
    size_t first_chosen;
    size_t *chosen_rows; /* among any candidates */
    bf_taken near_done;  /* empty if runs may repeat those */
    bf_taken near_open;
    bf_matrix leaders; /* the done runs that the model rates best, moved into the space */
} bf_campaign;

static inline bf_matrix bf_chosen_runs(const bf_campaign *c) {
    return bf_columns(c->open, c->first_chosen, c->open.columns - c->first_chosen);
}

static inline bool bf_is_free(const bf_campaign *c, const double *point) {
    return !bf_is_taken(&c->near_open, point) && !bf_is_taken(&c->near_done, point);
}

/* ---- suggest.c ---- */

/* Adds a run. `pool_index` is SIZE_MAX if it is not from the pool. */
void bf_choose_run(bf_campaign *c, const double *point, size_t pool_index);

/* Fails, saying that there are fewer settings than runs. */
bf_status bf_fail_for_want_of_settings(const bf_campaign *c, size_t available);

/* ---- design.c ---- */

/* Chooses runs that fill the space, and the gaps between any open ones. */
bf_status bf_make_design(bf_campaign *c);

/* ---- acquisition.c ---- */

/* Scores points by the log of what a run there is expected to gain, beyond the open runs. */
typedef struct {
    const bf_campaign *campaign;
    bf_nodes nodes;
    bf_batch batch;
    double *records;   /* by node, on its scale: the highest merit of a run that is done */
    bf_matrix normals; /* a column for each imagined outcome of the open runs */
    bf_matrix covariance;
    double *variances; /* by point of a batch, that the open runs leave */
} bf_acquisition;

/* Also sets the campaign's leaders. */
bf_status bf_acquisition_new(bf_campaign *c, bf_acquisition *a);
bf_status bf_score_points(bf_acquisition *a, bf_matrix points, double *scores);

/* ---- search.c ---- */

/* Chooses each run in turn where the acquisition is highest. */
bf_status bf_search_runs(bf_campaign *c);

/* ---- cautions.c ---- */

bf_status bf_warn_of_runs(const bf_campaign *c, bf_strings *warnings);

/* ---- report.c ---- */

/* Makes the call's table of the runs, and their summary. */
bf_status bf_report_runs(const bf_campaign *c, bf_strings warnings, bf_summary **summary);

#endif
