#include "likelihood/recipe.h"

#include "likelihood/statistics.h"
#include "likelihood/warp.h"

static double warped_bound(const bf_likelihood *likelihood, double bound) {
    return isinf(bound) ? bound : bf_likelihood_warp(likelihood, bound);
}

bf_recipe bf_recipe_of(const bf_likelihood *likelihood) {
    const bf_family *family = likelihood->family;
    const bf_warp *warp = likelihood->warp;
    bf_range bounds = likelihood->bounds;
    double tails = family->has_heavy_tails ? bf_student_sd(likelihood->degrees) : 1;
    bf_recipe recipe = {.family_name = family->name,
                        .pools_parts = bf_pools_parts(likelihood, false),
                        .warp_name = warp != NULL ? warp->name : "identity",
                        .bounds = {bounds.low, bounds.high, warped_bound(likelihood, bounds.low),
                                   warped_bound(likelihood, bounds.high)},
                        .skew = warp == &BF_LOG_WARP ? 2 : 0,
                        .link_name = family->link->name,
                        .shift = likelihood->shift,
                        .slope = likelihood->slope,
                        .sd_per_noise = likelihood->slope * tails};
    if (warp != NULL && warp->list_constants != NULL) {
        recipe.constant_count = warp->list_constants(&likelihood->box_cox, recipe.constants);
    }
    return recipe;
}
