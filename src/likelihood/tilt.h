/* What rows say about the function at one place, in the terms of a normal fit. All values are on
 * the model's scale. */
#ifndef BF_LIKELIHOOD_TILT_H
#define BF_LIKELIHOOD_TILT_H

#include "base/special.h"
#include "base/student.h"
#include "likelihood/likelihood.h"

/* A normal distribution of the function at a place, without any offset. */
typedef struct {
    double mean;
    double variance;
} bf_belief;

/* Some of a block's rows, which share their inputs. */
typedef struct {
    const bf_likelihood *likelihood;
    const bf_block *rows;
    size_t first;
    size_t end;
    double noise;
    size_t left_out;  /* a row of which one copy does not count; else SIZE_MAX */
    bool counts_once; /* each row does, whatever its count */
} bf_site_rows;

/* A belief times the rows' likelihood. */
typedef struct {
    double log_mass; /* the log of its integral: the rows' density under the belief */
    bf_belief moments;
    /* The log mass's slope by the belief's mean, and the precision of the normal observation that
     * would narrow the belief as much. See bf_usable_precision. */
    double slope;
    double precision;
} bf_tilted;

bf_tilted bf_tilt(const bf_site_rows *site, bf_belief belief);

/* Returns the log density of one copy of a row, given the function with its offset. */
bf_log_terms bf_row_log_density(const bf_likelihood *likelihood, const bf_block *rows, size_t row,
                                double function, double noise);

/* Returns the precision of a normal observation that can stand for a log density with that slope
 * and curvature. The two are the same, except where heavy tails make the curvature small or
 * negative. */
double bf_usable_precision(const bf_likelihood *likelihood, double slope, double curvature);

/* Returns the belief without one copy of a row, from that with it. Both include the offset. This
 * takes the row for normal around the mean, so it suits a row that is one of many. */
bf_belief bf_belief_without_row(const bf_likelihood *likelihood, const bf_block *rows, size_t row,
                                double noise, bf_belief belief);

/* Returns a row's warped target if the function, with its offset, had that value and no noise. */
double bf_row_center(const bf_likelihood *likelihood, const bf_block *rows, size_t row,
                     double function);

/* Returns the function's value, without the offset, that a row alone points to. */
double bf_row_start(const bf_likelihood *likelihood, const bf_block *rows, size_t row);

/* Returns a normal observation of the function that has the row's pull and its expected
 * information, near the value `function`. Its variance leaves out the noise. Neither includes the
 * offset. `usual` is a typical value of the function. */
bf_belief bf_working_row(const bf_likelihood *likelihood, const bf_block *rows, size_t row,
                         double function, double usual, double noise);

/* Returns a row's log density at a belief's mean, less the mean of that over the belief. */
double bf_loss_from_spread(const bf_likelihood *likelihood, const bf_block *rows, size_t row,
                           double noise, bf_belief belief);

#endif
