/* The automatic fit of a large table, which has two layers. A local solver learns a kernel's terms
 * only from each point's neighbours. So a broad part, which adds up the effects of single inputs,
 * is the GP's basis, and is learnt from all the rows. A local part, the kernel, has the rest. */
#ifndef BF_FIT_LAYERS_LAYERS_H
#define BF_FIT_LAYERS_LAYERS_H

#include "fit/gp_steps.h"
#include "fit/layers/offer.h"

/* ---- large_table.c ---- */

/* Finds whether the call's GP is an automatic fit of many rows of several inputs, which it holds.
 */
bf_status bf_find_large_table(bf_call *call, bool *is_large_table);

/* ---- broad.c ---- */

/* Writes a basis of the lines, curves and level effects that the GP's sites support. `turns` has an
 * entry for each own input: the lower, the more its effect explains, and SIZE_MAX if it has none.
 */
bf_status bf_write_broad_part(bf_call *call, const char **basis, size_t *turns);

/* ---- calibrate.c ---- */

/* Learns the width and the shape of the errors, if the GP is a normal one of a large table. */
bf_status bf_fit_calibrate(bf_call *call);

/* ---- layers.c ---- */

/* A GP that has just got its rows and its solver. */
typedef struct {
    bf_call *call;
    const bf_gp_source *source;
    const bf_member *guide; /* an earlier fit of the same rows; may be NULL */
    const bf_extent *extents;
    bf_trend *trend;
} bf_layering;

/* If layers suit the rows, gives the GP both and their values, and sets `has_broad_part`. */
bf_status bf_fit_try_layers(const bf_layering *l);

/* ---- fine_structure.c ---- */

/* Shortens the local part's long lengths along which those sites' residuals have fine structure. */
bf_status bf_shorten_lengths(const bf_layering *l, const bf_sites *rest, bool *has_shortened);

#endif
