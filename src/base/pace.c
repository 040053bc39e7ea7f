#include "base/pace.h"

#include <math.h>
#include <omp.h>

/* Nobody knows how many steps a stretch will take. After so many reports it counts as half done. */
static const double USUAL_REPORTS = 150;

static _Thread_local double reported_share = NAN;

double bf_clock(void) {
    return omp_get_wtime();
}

static bf_pace *pace_of(const bf_options *options) {
    return options != NULL ? options->pace : NULL;
}

double bf_seconds_left(const bf_options *options, double share) {
    const bf_pace *pace = pace_of(options);
    return pace != NULL && isfinite(pace->limit) ? pace->started + share * pace->limit - bf_clock()
                                                 : INFINITY;
}

static bool has_less_than(const bf_options *options, double share, double seconds) {
    bool has_less = bf_seconds_left(options, share) <= seconds;
    if (has_less) {
        options->pace->is_cut_short = true;
    }
    return has_less;
}

bool bf_is_late(const bf_options *options, double share) {
    return has_less_than(options, share, 0);
}

bool bf_lacks_time(const bf_options *options, double seconds) {
    return has_less_than(options, 1, seconds);
}

bool bf_is_cut_short(const bf_options *options) {
    return pace_of(options) != NULL && options->pace->is_cut_short;
}

void bf_begin_stretch(const bf_options *options, double end) {
    bf_pace *pace = pace_of(options);
    if (pace != NULL) {
        pace->low = pace->high;
        pace->high = fmax(pace->high, end);
        pace->reports = 0;
    }
}

/* Under a time limit, the clock may say that it is further. */
static double next_share(bf_pace *pace) {
    pace->reports++;
    double within = pace->reports / (pace->reports + USUAL_REPORTS);
    double by_clock = fmin(0.99, (bf_clock() - pace->started) / pace->limit);
    return fmax(by_clock, pace->low + (pace->high - pace->low) * within);
}

bf_status bf_report_share(const bf_options *options, const char *stage, double share,
                          bf_error *error) {
    if (options == NULL || options->progress == NULL) {
        return BF_OK;
    }
    reported_share = share;
    bool goes_on = options->progress(stage, options->progress_context);
    reported_share = NAN;
    return goes_on ? BF_OK : BF_FAIL(error, BF_CANCELLED, "cancelled while %s", stage);
}

bf_status bf_options_report(const bf_options *options, const char *stage, bf_error *error) {
    bool is_known = pace_of(options) != NULL && options->progress != NULL;
    return bf_report_share(options, stage, is_known ? next_share(options->pace) : NAN, error);
}

double bf_progress_share(void) {
    return reported_share;
}
