/* Under normal noise, rows at one place tell of the function only through their mean. What their
 * scatter around that mean tells of the noise is a separate factor of the likelihood. */
#ifndef BF_LIKELIHOOD_SCATTER_H
#define BF_LIKELIHOOD_SCATTER_H

/* A log density, with its derivative and its information by the log of the noise sd. */
typedef struct {
    double log_density;
    double gradient;
    double information;
} bf_scatter_terms;

/* Returns that factor for `count` rows, whose squared deviations from their mean sum to `squares`.
 * Each row's variance is noise^2 + known_variance. */
bf_scatter_terms bf_normal_scatter(double count, double squares, double noise,
                                   double known_variance);

/* Returns the like factor for a normal site that stands in for other rows: their density over its
 * own, as the log of the noise moves by `change` from where the two were matched. There it has the
 * value `log_ratio` and the slope `pull`, which then fades. `extra` rows' worth of scatter add
 * their curvature. */
bf_scatter_terms bf_matched_terms(double log_ratio, double pull, double extra, double change);

#endif
