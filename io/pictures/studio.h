/* What figures are made from: the models, their rows, and what the command line asks for. */
#ifndef BELLFIT_IO_PICTURES_STUDIO_H
#define BELLFIT_IO_PICTURES_STUDIO_H

#include "io/options.h"
#include "io/pictures/chart.h"

typedef struct studio studio;

/* Rows, by the model's columns. A category is an index of the model's levels, or NaN. */
typedef struct {
    const char *label;
    size_t count;
    const double **inputs;
    const double *target;
    const double *shown; /* the target less any offset */
    const double *noise; /* these three may be NULL */
    const double *counts;
    const size_t *lines;
    size_t known;          /* how many of them a GP has among its own */
    const bf_table *table; /* NULL for a GP's own */
} row_set;

enum {
    FAR_OUT = 3
};

/* How well rows are predicted. The arrays have only those that were scored. */
typedef struct {
    const row_set *rows;
    bool are_left_out;
    bool is_sample;
    size_t count;
    size_t *indices;
    double *observed;
    double *mean;
    double *lower;
    double *upper;
    double *z;
    /* Weighted by the counts. */
    double total;
    double far_out; /* beyond FAR_OUT sds */
    double rmse;
    double spread; /* the sd of what was observed */
    double coverage;
} row_checks;

typedef struct {
    chart_axis axis;
    interval known;     /* among the rows */
    interval span;      /* to draw */
    const double *grid; /* from --grid, or NULL */
    size_t grid_count;
    double held; /* while other inputs vary */
    double strength;
} input_view;

typedef struct {
    studio *st;
    const bf_model *model;
    const char *name;
    bf_summary *summary;
    bool is_gp;
    const char *target; /* as it is drawn */
    size_t input_count;
    input_view *inputs;
    size_t *ranking; /* of the inputs, the strongest first */
    size_t numbers;  /* how many are no category */
    double **marked; /* by input, the points of --at */
    size_t marked_count;

    row_set training;  /* none in a linear model without its data */
    row_set others;    /* the data, if they are not those */
    row_checks checks; /* made by subject_check */
} subject;

struct studio {
    const bf_io_options *options;
    bf_options *model_options; /* for the calls to libbellfit */
    bf_arena *arena;
    bf_error *error;
    bool lost_text; /* for lack of memory */
    double level;
    bool shows_agreement; /* predicted against observed is drawn already */
    subject *subjects;
    size_t count;
    bf_summary *comparison; /* NULL if the models cannot be compared */
    bf_error why_no_comparison;
};

/* ---- studio.c ---- */

/* The arguments of bf_io_report. */
typedef struct {
    const bf_model *const *models;
    const char *const *names;
    size_t count;
    const bf_table *data;
    const bf_io_options *options;
} picture_request;

/* Fills in `st`, whose arena and error are set. Close it even if this fails. */
bf_status studio_open(studio *st, const picture_request *request);
void studio_close(studio *st);

/* Fails if a text could not be made. */
bf_status studio_check(const studio *st);

/* A field of a summary, by a path with one %zu in it. */
double number_at(const bf_summary *summary, const char *path, size_t index);
const char *text_at(const bf_summary *summary, const char *path, size_t index);

bool list_at_has(const bf_summary *summary, const char *path, size_t index, const char *text);
bool is_intercept_component(const subject *m, size_t component);
bool solver_has_trait(const subject *m, const char *trait);

bool subject_option_is(const subject *m, const char *name, const char *value);

/* The shortest period among its components; NaN if there is none. */
double subject_period(const subject *m);

/* ---- scale.c ---- */

bool has_own_scale(const subject *m);
double shifted_on_scale(const subject *m, double target, double shift);
bool suits_log_axis(const subject *m, interval range);
const char *scaled_target_text(const subject *m);
const char *net_target_text(const subject *m);

/* ---- words.c ---- */

const char *phrase(studio *st, const char *format, ...) BF_PRINTF(2);

/* Adds an item to a list such as "a, b and c". */
const char *listed(studio *st, const char *list, const char *item, size_t index, size_t count);

/* With the digits that tell it from values `step` away. */
const char *rounded(studio *st, double value, double step);
const char *whole_number(studio *st, double count);
const char *percent(studio *st, double share);

/* Returns what the reader of a page knows the given rows as: a flag, or an argument. */
const char *data_source_text(const studio *st);

/* A value of an input. */
const char *value_text(studio *st, const input_view *input, double value);

/* "Other inputs are held at a = 1 and b = 2.", or "" if all but those two are none. */
const char *held_text(const subject *m, size_t first, size_t second);

/* ---- rows.c ---- */

bf_status subject_take_rows(subject *m, const bf_table *data);

static inline bool subject_has_rows(const subject *m) {
    return m->training.count + m->others.count > 0;
}

/* ---- inputs.c ---- */

bf_status subject_view_inputs(subject *m);

void sort_numbers(double *values, size_t count);

/* Reads --along, which may name up to `most` of the names. *count is 0 if it was not given. */
bf_status read_along(studio *st, const char *const *names, size_t name_count, size_t most,
                     size_t *chosen, size_t *count);

/* The inputs to draw along: those of --along, and else the strongest. Categories count only if
 * `takes_levels`. `chosen` has room for `most`. */
bf_status subject_axes(const subject *m, bool takes_levels, size_t most, size_t *chosen,
                       size_t *count);

/* ---- slice.c ---- */

/* Points at which some inputs vary, and the rest are held. */
typedef struct {
    const subject *of;
    size_t count;
    const double **columns; /* by input; NULL where it is held */
    double *held;
    double level; /* of intervals */
    bool from_prior;
} slice;

bf_status slice_new(const subject *m, size_t count, slice *points);

/* Along one input: its levels, or `count` even steps over the range. */
bf_status slice_along(const subject *m, size_t input, interval range, size_t count, slice *points);

/* The same over the input's span, or at the points of --grid. */
bf_status slice_across(const subject *m, size_t input, size_t count, slice *points);

bf_status evenly_spaced(studio *st, interval range, size_t count, bool is_date, double **values);

/* Each of these allocates its results. */
bf_status slice_predict(const slice *points, size_t count, const char *const *names,
                        double **results);
bf_status slice_draw(const slice *points, size_t draws, double **values);
bf_status slice_covariance(const slice *points, double **covariance);
bf_status slice_density(const slice *points, const double *targets, double **densities);

/* Sets the options that differ between calls. */
bf_status studio_ask(studio *st, double level, bool from_prior, bool leaves_out);

/* ---- checks.c ---- */

/* Scores the other rows if there are any, and else the training rows, each left out. */
bf_status subject_check(subject *m);

/* As in "521 rows, each left out in turn". */
const char *checked_rows_text(const subject *m);

/* Of the rows scored, the share within the interval of this level. */
double coverage_at(const row_checks *checks, double level);

/* A column of the rows, at those that were scored. */
bf_status checked_values(const subject *m, const double *column, double **values);

#endif
