/* What a warp must do: a rising map z = to_scale(y) of the target. Each is one file, and is listed
 * in likelihood.c. */
#ifndef BF_LIKELIHOOD_WARP_H
#define BF_LIKELIHOOD_WARP_H

#include "likelihood/convert.h"

typedef struct bf_warp {
    const char *name;   /* in the file */
    const char *noun;   /* the scale, in words */
    const char *units;  /* values on the scale, in words */
    const char *option; /* that asks for it */
    const char *domain; /* the targets that it takes, in words */

    /* Returns z, which is not finite outside the domain. */
    double (*to_scale)(const bf_box_cox *b, double y);
    double (*from_scale)(const bf_box_cox *b, double z);
    /* Returns log dy/dz. */
    double (*log_jacobian)(const bf_box_cox *b, double z);

    /* These three give a statistic of y where z is normal. */
    double (*mean)(const bf_box_cox *b, double center, double sd);
    double (*sd)(const bf_box_cox *b, double center, double sd);
    double (*crps)(const bf_box_cox *b, double center, double sd, double y);

    /* Optional. Writes the constants of a bf_recipe, and returns their count. */
    size_t (*list_constants)(const bf_box_cox *b, double *constants);

    /* As the functions of likelihood.h and convert.h that have these names. The first two may be
     * NULL, where general means serve. */
    void (*name_net_target)(const char *target, const char *offset, bf_text *text);
    void (*convert_moments)(double *means, bf_matrix covariance);
    void (*convert_slope)(const bf_box_cox *b, const bf_slope_moments *moments, double *mean,
                          double *sd);
} bf_warp;

extern const bf_warp BF_LOG_WARP;
extern const bf_warp BF_POWER_WARP;

/* Finds a warp by its name; NULL if there is none. */
const bf_warp *bf_warp_named(const char *name);

#endif
