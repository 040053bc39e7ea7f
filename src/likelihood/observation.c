/* Turns rows into a family's observations, and checks that it allows them. */
#include "common/spelling.h"
#include "likelihood/family.h"
#include "likelihood/warp.h"

bf_observation bf_observation_of(const bf_likelihood *likelihood, double value, double detail,
                                 double noise) {
    return (bf_observation){.value = value,
                            .size = likelihood->has_sizes ? detail : 1,
                            .side = likelihood->has_sizes ? 0 : detail,
                            .noise = likelihood->slope * noise,
                            .degrees = likelihood->degrees};
}

/* Returns -1 or 1 if a warped value is beyond the floor or the ceiling, or with `is_strict` false
 * at it; else 0. */
static double side_of_bounds(const bf_likelihood *likelihood, double value, bool is_strict) {
    const double bounds[] = {likelihood->bounds.low, likelihood->bounds.high};
    for (size_t k = 0; k < BF_LENGTH(bounds); k++) {
        double side = k == 0 ? -1 : 1;
        if (isfinite(bounds[k])) {
            double excess = side * (value - bf_likelihood_warp(likelihood, bounds[k]));
            if (excess > 0 || (excess == 0 && !is_strict)) {
                return side;
            }
        }
    }
    return 0;
}

double bf_side_of_row(const bf_likelihood *likelihood, const bf_block *rows, size_t row) {
    double own = likelihood->has_sizes ? 0 : rows->values[BF_DETAIL][row];
    return own != 0 ? own : side_of_bounds(likelihood, rows->values[BF_TARGET][row], false);
}

static bf_observation unprepared(const bf_likelihood *likelihood, const bf_block *rows, size_t row,
                                 double noise) {
    double known = rows->values[BF_NOISE][row];
    bf_observation observation =
        bf_observation_of(likelihood, rows->values[BF_TARGET][row], rows->values[BF_DETAIL][row],
                          known != 0 ? hypot(noise, known) : noise);
    if (likelihood->family == &BF_NORMAL_FAMILY) {
        observation.side = bf_side_of_row(likelihood, rows, row);
    }
    return observation;
}

bf_observation bf_observation_at(const bf_likelihood *likelihood, const bf_block *rows, size_t row,
                                 double noise) {
    bf_observation observation = unprepared(likelihood, rows, row, noise);
    likelihood->family->prepare(&observation);
    return observation;
}

/* Says what a warped row should have been; NULL if the likelihood allows it. */
static const char *fault_of(const bf_likelihood *likelihood, const bf_block *rows, size_t row) {
    const bf_family *family = likelihood->family;
    bf_observation observation = unprepared(likelihood, rows, row, 0);
    if (family == &BF_NORMAL_FAMILY) {
        double side = side_of_bounds(likelihood, observation.value, true);
        return side == 0  ? NULL
               : side < 0 ? "a target that is not below --floor"
                          : "a target that is not above --ceiling";
    }
    if (observation.side != 0) {
        return "an exact value, since only --family normal takes a limit";
    }
    return family->fault != NULL ? family->fault(&observation) : NULL;
}

size_t bf_first_impossible_row(const bf_likelihood *likelihood, const bf_block *rows) {
    for (size_t i = 0; i < rows->inputs.rows; i++) {
        if (fault_of(likelihood, rows, i) != NULL) {
            return i;
        }
    }
    return SIZE_MAX;
}

/* A censored row has a probability and no density, so it has no Jacobian. */
static bf_status warp_block(const bf_likelihood *likelihood, const char *column, bf_block *block,
                            bf_error *error) {
    const bf_warp *warp = likelihood->warp;
    double *targets = block->values[BF_TARGET];
    double log_jacobian = 0;
    for (size_t i = 0; i < block->inputs.rows; i++) {
        double z = bf_likelihood_warp(likelihood, targets[i]);
        if (!isfinite(z)) {
            return BF_FAIL(error, BF_ERROR_DATA, "%s %zu, column '%s': %s needs %s, not %g",
                           block->place_word, block->places[i], column,
                           bf_flag_of(warp->option).text, warp->domain, targets[i]);
        }
        targets[i] = z;
        if (bf_side_of_row(likelihood, block, i) == 0) {
            log_jacobian += block->values[BF_COUNT][i] * bf_likelihood_log_jacobian(likelihood, z);
        }
    }
    block->log_jacobian = log_jacobian;
    return BF_OK;
}

static bool checks_rows(const bf_likelihood *likelihood) {
    bf_likelihood_traits traits = bf_traits_of(likelihood);
    return !likelihood->is_chosen && (!traits.adds_normal_noise || traits.has_bounds);
}

static bf_status observe(const void *context, const char *column, bf_block *block,
                         bf_error *error) {
    const bf_likelihood *likelihood = context;
    if (likelihood->warp != NULL) {
        BF_TRY(warp_block(likelihood, column, block, error));
    }
    size_t i = checks_rows(likelihood) ? bf_first_impossible_row(likelihood, block) : SIZE_MAX;
    if (i == SIZE_MAX) {
        return BF_OK;
    }
    double detail = block->values[BF_DETAIL][i];
    const char *mark = likelihood->has_sizes || detail == 0 ? "" : detail < 0 ? "<" : ">";
    bf_set_message(error, "%s %zu, column '%s': --family %s needs %s, not %s%.15g",
                   block->place_word, block->places[i], column, likelihood->family->name,
                   fault_of(likelihood, block, i), mark, block->observed[i]);
    if (likelihood->has_sizes) {
        bf_append_message(error, " in %.15g", detail);
    }
    return BF_ERROR_DATA;
}

bf_observer bf_likelihood_observer(const bf_likelihood *likelihood) {
    return (bf_observer){likelihood->warp != NULL || checks_rows(likelihood) ? observe : NULL,
                         likelihood};
}
