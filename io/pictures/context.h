/* What pictures are made from: the models, their rows, and the caller's options.
 *
 * Here a "level" is always a category's value, and a "probability" is that of an interval, which
 * the option `level` sets. Arrays and texts live in the context's arena. */
#ifndef BELLFIT_IO_PICTURES_CONTEXT_H
#define BELLFIT_IO_PICTURES_CONTEXT_H

#include "io/options.h"
#include "io/pictures/chart.h"

typedef struct picture_context picture_context;

/* Rows of data, in a model's columns. A category holds indices of the model's levels, or NaN. */
typedef struct {
    const char *label; /* in legends and captions */
    size_t count;
    const double **inputs;
    const double *target;
    const double *net_target; /* what a fit shows: the target per size, and without any offset */
    const double *sizes;      /* each row's exposure or trials, or NULL */
    point_sign *signs;        /* which rows are limits, and which outliers */
    const double *noise;      /* each row's known sd, or NULL */
    const double *counts;     /* how many rows each stands for, or NULL */
    const size_t *lines;      /* in the file, or NULL */
    size_t seen_count;        /* how many of them are among the rows that the model keeps */
    const bf_table *table;    /* NULL for the rows that the model keeps */
} row_set;

enum {
    OUTLIER_Z = 3 /* chance puts about one row in 370 beyond this */
};

/* How well a model predicts a set of rows. The arrays have only the rows that were scored. */
typedef struct {
    const row_set *rows;
    bool are_left_out; /* they are training rows, each predicted from the others */
    bool is_sample;    /* not every training row was scored */
    size_t count;
    size_t *indices; /* into `rows` */
    double *observed;
    double *mean;
    double *lower;
    double *upper;
    double *z;
    /* These are weighted by the rows' counts. */
    double total;
    double outliers; /* rows beyond OUTLIER_Z */
    double limits;   /* rows that are censored, which the next two leave out */
    double rmse;
    double spread; /* the sd of what was observed */
    double coverage;
    /* These are NaN unless the target is yes or no. */
    double log_loss;
    double brier;
    double auc;
} row_scores;

/* How one input of a model is drawn. */
typedef struct {
    chart_axis axis;
    interval observed;  /* its range among the training rows */
    interval span;      /* the range to draw */
    const double *grid; /* the points of --grid, or NULL */
    size_t grid_count;
    double held;     /* its value while other inputs vary */
    double strength; /* the sd of the prediction as it varies */
} input_view;

/* How a model's target scatters. */
typedef struct {
    const char *link;        /* "log", "logit" or "probit"; NULL if there is none */
    const char *size_column; /* the exposure or the trials; NULL if there is none */
    bool is_normal;
    bool is_binary;
    bool is_discrete;
    /* No one interval of a new observation suits all rows, so a fit shows the function's. */
    bool shows_function;
    double floor; /* NaN if there is none */
    double ceiling;
} family_view;

/* A model, and all that is worked out once in order to draw it. */
typedef struct {
    picture_context *ctx;
    const bf_model *model;
    const char *name;
    bf_summary *summary;
    bool is_gp;
    family_view family;
    const char *target; /* the label of the net target */
    size_t input_count;
    size_t numeric_count; /* how many inputs are numbers or dates */
    input_view *inputs;
    size_t *ranking;    /* the inputs' indices, the strongest first */
    double **at_points; /* for each input, its value at each point of --at; NULL if it has none */
    size_t at_count;

    row_set training;  /* empty if the model keeps no rows, and the caller did not give them */
    row_set new_rows;  /* the caller's rows, if they are not the training rows */
    row_scores scores; /* empty until score_model is called */
} model_view;

/* The state of one call that makes a report or a plot. */
struct picture_context {
    const bf_io_options *options;
    bf_options *model_options; /* for the calls to libbellfit */
    bf_arena *arena;
    bf_error *error;
    bool lost_text;        /* format_text ran out of memory */
    double probability;    /* within intervals */
    bool has_parity_chart; /* predicted against observed is drawn already */
    model_view *models;
    size_t count;
    bf_summary *comparison; /* NULL if there is one model, or the models cannot be compared */
    bf_error why_no_comparison;
    const bf_summary *answer; /* if not NULL, it is drawn, and there are no models */
};

/* ---- context.c ---- */

/* The arguments of bf_io_report. */
typedef struct {
    const bf_model *const *models;
    const char *const *names;
    size_t count;
    const bf_table *data;
    const bf_io_options *options;
} picture_request;

/* Fills in a context whose arena and error are set. Close it even if this fails. */
bf_status context_open(picture_context *ctx, const picture_request *request);
void context_close(picture_context *ctx);

/* Fails if any text so far could not be made for lack of memory. */
bf_status context_check_texts(const picture_context *ctx);

/* ---- facts.c ---- */

/* These read a field of a summary, by a path in which %zu stands for `index`. Where there is no
 * such field they return NaN and "". */
double number_at(const bf_summary *summary, const char *path, size_t index);
const char *text_at(const bf_summary *summary, const char *path, size_t index);

/* Returns whether the list of texts at such a path has `text`. */
bool list_at_has(const bf_summary *summary, const char *path, size_t index, const char *text);

/* Returns whether the component is the intercept alone. */
bool is_intercept_component(const model_view *m, size_t component);

/* Returns whether it only makes up what a link or a bound adds to the sum of the others. */
bool is_remainder_component(const model_view *m, size_t component);

/* Reads one of the summary's "solver_traits". */
bool solver_has_trait(const model_view *m, const char *trait);

/* Returns whether an option of the model's fit had that value. */
bool model_option_is(const model_view *m, const char *name, const char *value);

/* Returns the shortest period among the model's components, or NaN if none has one. */
double shortest_period(const model_view *m);

/* ---- target.c ---- */

/* Sets the model's family, and the label of its target. */
void view_target(model_view *m);

/* Returns whether the noise is normal, and no training row is censored. */
bool is_plain_normal(const model_view *m);

/* Tell whether the target has a floor or a ceiling, and name those that it has. */
bool has_bound(const model_view *m);
const char *bounds_text(const model_view *m);

/* Writes the value 0 or 1 of a target that is yes or no, as its word if it has one. */
const char *class_text(const model_view *m, size_t index);

/* Writes "cases / years" for "cases", if the model has an exposure or trials. */
const char *per_size_text(const model_view *m, const char *quantity);

/* Says what the function is: a "probability", a "rate", a "mean" or just a "function". */
const char *function_noun(const model_view *m);

/* ---- scale.c ---- */

/* Returns whether the model's parts add up on another scale than the target's own. */
bool has_nonlinear_scale(const model_view *m);

/* Names that scale, such as "log" or "scaled logit". */
const char *scale_text(const model_view *m);

/* Writes " in log units" or the like, or "" on the target's own scale. */
const char *scale_units_text(const model_view *m);

/* Writes a space and a sentence on how an automatic fit scaled its link, or "" if it has none. */
const char *scaled_link_note(const model_view *m);

/* Returns the value of the target that lies `shift` further along the model's scale. */
double shifted_on_scale(const model_view *m, double target, double shift);

/* Returns whether a log axis shows this range of the target better than a linear one. */
bool suits_log_axis(const model_view *m, interval range);

/* Names the net target on the model's scale: "y", or "the log of y". */
const char *scaled_target_text(const model_view *m);

/* ---- words.c ---- */

/* Formats text as printf does. Without memory it returns "", and context_check_texts then fails. */
const char *format_text(picture_context *ctx, const char *format, ...) BF_PRINTF(2);

/* Returns `list` with item number `index` of `count` added, so as to build "a, b and c". */
const char *list_with(picture_context *ctx, const char *list, const char *item, size_t index,
                      size_t count);

/* Writes a number with the digits that tell it from values `step` away. */
const char *rounded(picture_context *ctx, double value, double step);

/* Writes a number to about three digits. */
const char *short_number(picture_context *ctx, double value);

/* These write "12,345" and "95%". */
const char *whole_number(picture_context *ctx, double count);
const char *percent(picture_context *ctx, double share);

/* Names the way in which the page's reader would give rows: a flag, or an argument. */
const char *data_source_text(const picture_context *ctx);

/* Writes a value of an input: a number, a date or a level. */
const char *value_text(picture_context *ctx, const input_view *input, double value);

/* Writes "a = 1 and b = 2" for the inputs that --at names, other than `varying`; "" if none. */
const char *given_values_text(const model_view *m, size_t varying);

/* Writes a space and a sentence on where the inputs are held, apart from the two that vary, either
 * of which may be SIZE_MAX. Returns "" if no input is held. */
const char *held_text(const model_view *m, size_t first, size_t second);

/* ---- rows.c ---- */

/* Sets the training rows and the new rows, from those that the model keeps and from `data`, which
 * may be NULL. */
bf_status take_rows(model_view *m, const bf_table *data);

static inline bool has_rows(const model_view *m) {
    return m->training.count + m->new_rows.count > 0;
}

/* ---- outliers.c ---- */

/* Gives their sign to the training rows that the summary lists as outliers. */
bf_status mark_outliers(model_view *m);

/* ---- inputs.c ---- */

/* Sets the view of each input, their ranking, and the points of --at. Needs the rows. */
bf_status view_inputs(model_view *m);

void sort_numbers(double *values, size_t count);

/* Finds in `names` those that --along lists, of which there may be up to `most`, and gives their
 * indices. *count is 0 if the option was not given. */
bf_status read_along(picture_context *ctx, const char *const *names, size_t name_count, size_t most,
                     size_t *chosen, size_t *count);

/* Chooses up to `most` inputs to draw along: those of --along, or else the strongest. A category
 * can be one only if `takes_levels`. */
bf_status choose_axes(const model_view *m, bool takes_levels, size_t most, size_t *chosen,
                      size_t *count);

/* ---- slice.c ---- */

/* Points at which some inputs vary, and the rest are held. */
typedef struct {
    const model_view *of;
    size_t count;
    const double **columns; /* for each input, its values; NULL where it is held */
    double *held;
    double probability; /* within the intervals to predict */
    bool from_prior;
} slice;

/* Makes `count` points at which every input is held. */
bf_status slice_new(const model_view *m, size_t count, slice *points);

/* Makes points along one input: at its levels, or at `count` steps over the range, which are even
 * along the input's axis. */
bf_status slice_along(const model_view *m, size_t input, interval range, size_t count,
                      slice *points);

/* The same over the input's span, or at the points of --grid. */
bf_status slice_across(const model_view *m, size_t input, size_t count, slice *points);

/* Makes `count` values from one end of the range to the other. */
bf_status evenly_spaced(picture_context *ctx, interval range, size_t count, bool is_date,
                        double **values);

/* These call bf_predict, bf_sample and bf_predict_covariance at the points, and allocate the
 * results. */
bf_status slice_predict(const slice *points, size_t count, const char *const *names,
                        double **results);
bf_status slice_draw(const slice *points, size_t draws, double **values);
bf_status slice_covariance(const slice *points, double **covariance);

/* Gives the density of a new observation: of targets[i] at point i. */
bf_status slice_density(const slice *points, const double *targets, double **densities);

/* Sets the model options that differ between calls to libbellfit, and lets the caller cancel. */
bf_status prepare_query(picture_context *ctx, double probability, bool from_prior, bool leaves_out);

/* ---- scores.c ---- */

/* Scores the new rows, or the training rows, each left out in turn. */
bf_status score_rows(const model_view *m, const row_set *rows, row_scores *scores);

/* Returns how many rows the scored one at `k` stands for. */
double scored_weight(const row_scores *scores, size_t k);

/* Where z is partly drawn at random, a row within its interval is no outlier, whatever it drew. */
bool may_be_outlier(const model_view *m, const row_scores *scores, size_t k);

/* Returns the z that has that probability between it and -z, under a standard normal. */
double central_z(double probability);

/* Returns whether z is drawn at random for some rows, from the range that a whole number, a bound
 * or a limit leaves open. */
bool has_random_residuals(const model_view *m);

/* Returns whether z is more than a distance in sds, and so is called a quantile residual. */
bool has_quantile_residuals(const model_view *m);

/* Fills m->scores, once: from the new rows if there are any, and else from the training rows, each
 * left out in turn. */
bf_status score_model(model_view *m);

/* Describes the rows that were scored, as in "521 rows, each left out in turn". */
const char *scored_rows_text(const model_view *m);

/* Returns the share of the scored rows that lie within the central interval of that probability. */
double coverage_at(const row_scores *scores, double probability);

/* Picks from a column of the rows the values of those that were scored. */
bf_status scored_values(const model_view *m, const double *column, double **values);

#endif
