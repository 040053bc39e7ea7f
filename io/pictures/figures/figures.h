/* The kinds of picture. Each function adds one model's charts to a figure, and sets its title and
 * caption. */
#ifndef BELLFIT_IO_PICTURES_FIGURES_FIGURES_H
#define BELLFIT_IO_PICTURES_FIGURES_FIGURES_H

#include "io/pictures/studio.h"

/* ---- kinds.c ---- */

typedef struct {
    const char *name;
    /* Why it does not apply, or NULL. */
    const char *(*obstacle)(const subject *m);
    bf_status (*draw)(subject *m, figure *f);
    /* Optional: all the models at once, where there are several. */
    bf_status (*draw_together)(studio *st, figure *f);
    bool takes_along;
} figure_kind;

/* NULL past the last. */
const figure_kind *kind_at(size_t index);

bf_status kind_named(const char *name, const figure_kind **kind, bf_error *error);

/* Of `count` models from the first. If the kind does not apply, the error lists those that do. */
bf_status make_figure(const figure_kind *kind, subject *first, size_t count, figure *f);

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

bf_status curve_of(const slice *points, size_t input, curve *found);

/* How many points follow the function over the range. */
size_t points_to_follow(const subject *m, size_t input, interval range);

/* Starts a chart of the target along an input, which hovering follows at `x`. */
bf_status add_curve_chart(const subject *m, figure *f, const char *title, size_t input,
                          const double *x, size_t count, chart **c);

/* A line in its band, or along a category points with their ranges. */
void add_estimate(chart *c, layer mean, const double *lower, const double *upper,
                  const char *band_label);

/* The training rows and any others. With `level` below SIZE_MAX, only those at that level of the
 * category `by`, in its colour. */
bf_status add_rows(const subject *m, chart *c, size_t input, size_t by, size_t level);

/* Sets the y axis to hold the rows, and as much of the rest as leaves them room. */
void frame_rows(const subject *m, chart *c, double band_width);

double narrowest_band(const curve *k);

/* ---- fit.c ---- */

typedef enum {
    FIT_CURVE, /* one input, or a number and a few levels */
    FIT_MAP,
    FIT_AGREEMENT
} fit_form;

fit_form form_of_fit(const subject *m);

/* The number or date of a curve, and else its category. */
size_t curve_input(const subject *m);

/* With `is_plain`, one band and no more charts. */
bf_status add_fit_chart(const subject *m, figure *f, const char *title, bool is_plain);

const char *fit_obstacle(const subject *m);
bf_status draw_fit(subject *m, figure *f);

/* ---- density.c ---- */

/* At the points of --at: sideways on a curve's chart, or in charts of their own. */
bf_status add_sideways_densities(const subject *m, chart *c, size_t input);
bf_status add_density_charts(const subject *m, figure *f);

/* ---- maps.c ---- */

/* A grid over two inputs. */
typedef struct {
    slice points;
    size_t inputs[2];
    size_t counts[2];
    const double *values[2];
} plane;

/* The earlier input goes across, unless it is a latitude. */
bf_status plane_over(const subject *m, size_t one, size_t other, bool is_fine, plane *grid);
bf_status add_map(const plane *grid, figure *f, const char *title, const char *name,
                  const double *values, color_scale scale, chart **added);

const char *map_obstacle(const subject *m);
bf_status draw_map(subject *m, figure *f);

/* ---- checks.c ---- */

bf_status add_agreement_chart(subject *m, figure *f, const char *title);
const char *checks_obstacle(const subject *m);
bf_status draw_residuals(subject *m, figure *f);
bf_status draw_calibration(subject *m, figure *f);

/* ---- draws.c ---- */

bf_status add_draws_chart(const subject *m, figure *f, const char *title, bool from_prior);
const char *prior_draws_note(const subject *m);
const char *prior_obstacle(const subject *m);
const char *draws_obstacle(const subject *m);
bf_status draw_draws(subject *m, figure *f);

/* ---- rivals.c ---- */

/* The models, the most probable first if they can be compared. */
bf_status rank_rivals(studio *st, size_t **order);
const char *probability_text(studio *st, size_t index);
const char *overlay_obstacle(const studio *st);
bf_status draw_overlay(studio *st, figure *f);
bf_status draw_probabilities(studio *st, figure *f);
bf_status draw_side_by_side(studio *st, figure *f);
bf_status draw_comparison(studio *st, figure *f);

/* ---- A file each ---- */

/* How many components vary at all. */
size_t varying_components(const subject *m);
const char *components_obstacle(const subject *m);
bf_status draw_components(subject *m, figure *f);

const char *effects_obstacle(const subject *m);
bf_status draw_effects(subject *m, figure *f);

const char *coefficients_obstacle(const subject *m);
bf_status draw_coefficients(subject *m, figure *f);

const char *contours_obstacle(const subject *m);
bf_status draw_contours(subject *m, figure *f);

const char *covariance_obstacle(const subject *m);
bf_status draw_covariance(subject *m, figure *f);

bf_status draw_graph(subject *m, figure *f);

/* ---- beliefs.c ---- */

/* See bf_model_coefficients_from. */
typedef struct {
    size_t count;
    double *center;
    double *scale;
    double degrees;
} belief;

bf_status belief_from(const subject *m, const char *source, belief *found);
bf_status coefficient_names(const subject *m, const char ***names);

#endif
