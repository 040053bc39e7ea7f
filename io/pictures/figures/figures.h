/* The kinds of picture. Each has two functions:
 * - KIND_obstacle returns why it does not apply to a model, in words, or NULL if it does;
 * - draw_KIND adds the model's charts to a figure, and sets the title and the caption. */
#ifndef BELLFIT_IO_PICTURES_FIGURES_FIGURES_H
#define BELLFIT_IO_PICTURES_FIGURES_FIGURES_H

#include "io/pictures/context.h"

/* ---- kinds.c ---- */

typedef struct {
    const char *name;
    const char *(*obstacle)(const model_view *m);
    bf_status (*draw)(model_view *m, figure *f); /* NULL if it needs several models */
    /* Draws several models at once. If it is NULL, each gets its own charts. */
    bf_status (*draw_together)(picture_context *ctx, figure *f);
    bool takes_along;
} figure_kind;

/* Returns the kind at `index`, or NULL past the last. */
const figure_kind *kind_at(size_t index);

/* Finds a kind. The error lists them all. */
bf_status kind_named(const char *name, const figure_kind **kind, bf_error *error);

/* Makes a finished figure of `count` models, from `first` on. If the kind does not apply, the error
 * lists those that do. */
bf_status make_figure(const figure_kind *kind, model_view *first, size_t count, figure *f);

/* ---- row_marks.c ---- */

/* Adds points that stand for rows, with their own marks for limits and outliers. Point k is the row
 * indices[k], or if that is NULL the row k. */
bf_status add_row_marks(const model_view *m, chart *c, layer points, const row_set *rows,
                        const size_t *indices);

/* Sets the y axis to the `usual` range, widened for the outliers that lie within the `allowed` one.
 * The others are marked at its ends. */
bf_status fit_in_outliers(const model_view *m, chart *c, interval usual, interval allowed);

/* ---- curves.c ---- */

enum {
    MEAN,
    LOWER,
    UPPER,
    LATENT_LOWER,
    LATENT_UPPER,
    CURVE_RESULTS
};

/* A model's predictions along one input. */
typedef struct {
    size_t count;
    const double *x;
    double *y[CURVE_RESULTS];
} curve;

/* Predicts at points that lie along the input. Where the family shows the function, LOWER and UPPER
 * are its interval too. */
bf_status curve_of(const slice *points, size_t input, curve *found);

/* The same for a chart of the function in its interval. With a floor or a ceiling both are cut off
 * there, and MEAN is the median, since the mean of an observation may lie outside that interval. */
bf_status function_curve_of(const slice *points, size_t input, curve *found);

/* Cuts values of the function off at the target's floor and ceiling, if it has any. */
void cut_at_bounds(const model_view *m, size_t count, double *values);

/* Adds lines at the target's floor and ceiling, if it has any. */
void add_bounds(const model_view *m, chart *c);

/* Returns how many points it takes to follow the function over that range of the input. */
size_t curve_point_count(const model_view *m, size_t input, interval range);

/* Adds an empty chart of the target along an input. Hovering will stop at the `count` values of
 * `x`. */
bf_status add_curve_chart(const model_view *m, figure *f, const char *title, size_t input,
                          const double *x, size_t count, chart **c);

/* Adds a line in its band, or along a category, points with their ranges. */
void add_estimate(chart *c, layer mean, const double *lower, const double *upper,
                  const char *band_label);

/* Adds the training rows and the new rows as points. Unless `level` is SIZE_MAX, it adds only those
 * at that level of the category `by`, in the level's colour. */
bf_status add_rows(const model_view *m, chart *c, size_t input, size_t by, size_t level);

/* Sets the y axis to hold the rows, and as much of the bands as does not squeeze them. */
bf_status limit_y_to_rows(const model_view *m, chart *c, double band_width);

/* Returns the least width of the interval of a new observation. */
double narrowest_band(const curve *k);

/* ---- averages.c ---- */

/* Some rows that stand for them all. */
typedef struct {
    const row_set *rows;
    size_t *indices;
    size_t count;
    double share; /* of all the rows */
} row_sample;

/* Takes up to `most` complete rows, spread evenly over the target's ranks. There may be none. */
bf_status sample_rows(const model_view *m, size_t most, row_sample *sample);

/* Tells whether any input takes the rows' values while this one varies; those of --at do not. */
bool has_inputs_to_average(const model_view *m, size_t input);

/* Does as function_curve_of, but averages each point over the sample's values of such inputs. The
 * interval is that of the average, and allows for the rows that the sample leaves out. */
bf_status averaged_curve_of(const slice *points, size_t input, const row_sample *sample,
                            curve *found);

/* ---- fit.c ---- */

/* How a model's fit is shown, which depends on its inputs. */
typedef enum {
    FIT_CURVE, /* one input, or a number and a few levels */
    FIT_MAP,   /* two numbers */
    FIT_PARITY /* anything else: predicted against observed */
} fit_form;

fit_form form_of_fit(const model_view *m);

/* Returns the input that a FIT_CURVE runs along: its number or date, or else its category. */
size_t curve_input(const model_view *m);

/* Adds the chart of a FIT_CURVE. If `is_plain`, it has one band instead of three. */
bf_status add_fit_chart(const model_view *m, figure *f, const char *title, bool is_plain);

const char *fit_obstacle(const model_view *m);
bf_status draw_fit(model_view *m, figure *f);

/* ---- density.c ---- */

/* Says what the densities are of, as in "density of a new observation". */
const char *density_text(const model_view *m);

/* These add that density at each point of --at: sideways on a curve's chart, or in a chart of its
 * own. */
bf_status add_sideways_densities(const model_view *m, chart *c, size_t input);
bf_status add_density_charts(const model_view *m, figure *f);

/* ---- maps.c ---- */

/* A grid over two inputs. The first runs across, and varies fastest. */
typedef struct {
    slice points;
    size_t inputs[2];
    size_t counts[2];
    const double *values[2];
    const bool *is_far; /* by cell, from every row; NULL if none is, or the rows are not known */
} plane;

/* Makes a grid over two inputs. The earlier runs across, unless it is a latitude. */
bf_status plane_over(const model_view *m, size_t one, size_t other, bool is_fine, plane *grid);

/* Adds a chart that colours each cell of the grid by its value, which hovering calls `name`. Cells
 * far from every row are faded. */
bf_status add_map(const plane *grid, figure *f, const char *title, const char *name,
                  const double *values, colormap colors, chart **added);

/* Writes a space and a caption's sentence if any chart of the figure has such cells, or else "". */
const char *fading_note(const figure *f);

const char *map_obstacle(const model_view *m);
bf_status draw_map(model_view *m, figure *f);

/* ---- empty_regions.c ---- */

/* Sets the grid's `is_far`. */
bf_status find_far_cells(plane *grid);

/* ---- reliability.c: for a target that is yes or no, whose rows have been scored ---- */

/* These add a chart of the share of events: against the predicted probability, or along an input.
 */
bf_status add_reliability_chart(const model_view *m, figure *f, const char *title);
bf_status add_shares_along(const model_view *m, figure *f, size_t input);

/* Writes a space and a caption's sentences on those charts. */
const char *reliability_text(const model_view *m);

/* Adds a chart of how the predictions are spread in each class. */
bf_status add_prediction_histogram(const model_view *m, figure *f);

/* ---- diagnostics.c ---- */

/* Adds a chart of the observed target against the predicted one; for yes or no, the reliability
 * curve. */
bf_status add_parity_chart(model_view *m, figure *f, const char *title);

const char *diagnostics_obstacle(const model_view *m);
bf_status draw_residuals(model_view *m, figure *f);
bf_status draw_calibration(model_view *m, figure *f);

/* ---- draws.c ---- */

/* Adds a chart of functions drawn from the prior or from the posterior. */
bf_status add_draws_chart(const model_view *m, figure *f, const char *title, bool from_prior);

/* Returns a caption's sentence on how the prior's draws were shifted, or "" if they were not. */
const char *prior_draws_note(const model_view *m);

/* Returns why the model's prior cannot be drawn, or NULL. */
const char *prior_obstacle(const model_view *m);

const char *draws_obstacle(const model_view *m);
bf_status draw_draws(model_view *m, figure *f);

/* ---- comparison.c ---- */

/* Gives the models' indices: the most probable first, or as given if they cannot be compared. */
bf_status rank_models(picture_context *ctx, size_t **order);

/* Writes the posterior probability of a model, such as "12%". The models must be comparable. */
const char *probability_text(picture_context *ctx, size_t index);

/* The overlay has every model's curve on one chart. */
const char *overlay_obstacle(const picture_context *ctx);
bf_status draw_overlay(picture_context *ctx, figure *f);

/* These draw a bar for each model's probability; each model's prior and fit; and both. */
bf_status draw_probabilities(picture_context *ctx, figure *f);
bf_status draw_side_by_side(picture_context *ctx, figure *f);
bf_status draw_comparison(picture_context *ctx, figure *f);

/* ---- A file each ---- */

/* Counts the components other than the intercept and any remainder. */
size_t varying_components(const model_view *m);
const char *components_obstacle(const model_view *m);
bf_status draw_components(model_view *m, figure *f);

const char *effects_obstacle(const model_view *m);
bf_status draw_effects(model_view *m, figure *f);

const char *coefficients_obstacle(const model_view *m);
bf_status draw_coefficients(model_view *m, figure *f);

const char *contours_obstacle(const model_view *m);
bf_status draw_contours(model_view *m, figure *f);

const char *covariance_obstacle(const model_view *m);
bf_status draw_covariance(model_view *m, figure *f);

bf_status draw_graph(model_view *m, figure *f);

/* ---- coefficient_distribution.c ---- */

/* A Student-t or a normal over the coefficients: see bf_model_coefficients_from. */
typedef struct {
    size_t count;
    double *center;
    double *scale_matrix;
    double degrees;
} coefficient_distribution;

/* Gives the coefficients' "prior", "posterior" or "likelihood". */
bf_status distribution_from(const model_view *m, const char *source,
                            coefficient_distribution *found);

/* Lists the coefficients' names. */
bf_status coefficient_names(const model_view *m, const char ***names);

#endif
