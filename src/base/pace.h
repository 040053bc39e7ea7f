/* How far a fit has come: for its time limit, and for its reports of progress. */
#ifndef BF_BASE_PACE_H
#define BF_BASE_PACE_H

#include "base/options.h"

#include <stdatomic.h>

/* Shares of the time limit, after which each kind of work stops. The rest of it is kept for
 * conditioning on the rows and checking them, which no model can do without. */
#define BF_LATE_TO_CHOOSE 0.3 /* trying further kernels */
#define BF_LATE_TO_BEGIN 0.5  /* another fit: of a family, a warp, a solver or a member */
#define BF_LATE_TO_CLIMB 0.65 /* improving hyperparameters */

struct bf_pace {
    double started; /* by bf_clock */
    double limit;   /* in seconds; INFINITY for none */
    atomic_bool is_cut_short;

    /* The present stretch of the work, as shares of all, and the reports within it. */
    double low;
    double high;
    double reports;
};

/* Returns seconds from some fixed moment. */
double bf_clock(void);

/* Returns the seconds until that share of the limit; INFINITY if the options have none. */
double bf_seconds_left(const bf_options *options, double share);

/* Tells whether those have passed, and if so notes that the fit is cut short. Any thread may ask.
 */
bool bf_is_late(const bf_options *options, double share);

/* The same for work of so many seconds, which must end within the limit. */
bool bf_lacks_time(const bf_options *options, double seconds);

bool bf_is_cut_short(const bf_options *options);

/* Ends the present stretch, and begins one that runs up to that share of the work. */
void bf_begin_stretch(const bf_options *options, double end);

/* Reports progress as bf_options_report does, with a share that the caller knows. */
bf_status bf_report_share(const bf_options *options, const char *stage, double share,
                          bf_error *error);

#endif
