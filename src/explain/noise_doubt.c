/* Whether the rows can tell signal from noise. */
#include "explain/fitted_parts.h"

#include <math.h>

/* In sds of the log noise: the ends of its plausible range, which holds 80%. */
static const double PLAUSIBLE_SDS = 1.28;

/* The lightest members whose noise lies at one end may be ignored, up to this weight. */
static const double IGNORED_WEIGHT = 0.15;

/* The noise is in doubt if its plausible sds differ by this factor, and by this share of the
 * target's variance. */
static const double DOUBTFUL_RATIO = 2.5;
static const double DOUBTFUL_SHARE = 0.25;

/* A term mimics noise if at most rows it correlates less than this with every other row. */
static const double MIMIC_CORRELATION = 0.25;

/* Rows for each site, from which repeats show the noise by themselves. */
static const double ENOUGH_REPEATS = 1.1;

/* Of the plain mean's error on left-out rows. A model that does better has found something, even if
 * no one input stands out. */
static const double CLEAR_GAIN = 0.9;

bool bf_beats_plain_mean(const bf_model *model) {
    return model->held_out.count > 0 && model->held_out.rmse <= CLEAR_GAIN * model->held_out.spread;
}

static bool learns_normal_noise(const bf_member *member) {
    return bf_member_is_normal(member) && bf_spec_learns_noise(&member->spec);
}

/* Without nodes the range is Laplace's, which can reach far too high above a small noise. So it is
 * trusted only under the error on left-out rows, which the noise cannot exceed. Noise that varies
 * has no one sd to doubt. */
bf_range bf_plausible_noise(const bf_model *model, const bf_member *member) {
    double noise = bf_member_typical_noise(member);
    bf_matrix spreads = member->gp->uncertainty.spreads;
    size_t index = member->gp->kernel.parameter_count;
    bool has_limit = model->held_out.count > 0;
    if (member->spec.noise_kind == BF_NOISE_VARYING && has_limit) {
        noise = fmin(noise, model->held_out.rmse); /* a few rows may have a huge one */
    }
    if (!learns_normal_noise(member) || member->spec.noise_kind == BF_NOISE_VARYING ||
        index >= spreads.columns || isnan(*bf_at(spreads, 0, index)) ||
        (member->node_count == 0 && !has_limit)) {
        return (bf_range){noise, noise};
    }
    const double *spread = bf_at(spreads, 0, index);
    double low = exp(spread[BF_SPREAD_CENTER] - PLAUSIBLE_SDS * spread[BF_SPREAD_BELOW]);
    double high = exp(spread[BF_SPREAD_CENTER] + PLAUSIBLE_SDS * spread[BF_SPREAD_ABOVE]);
    return (bf_range){fmin(noise, low),
                      fmax(noise, has_limit ? fmin(high, model->held_out.rmse) : high)};
}

bool bf_is_noise_in_doubt(const bf_member *member, bf_range noise) {
    double scale = bf_moments_scale(bf_member_moments(member), false);
    return learns_normal_noise(member) && noise.high > DOUBTFUL_RATIO * noise.low &&
           pow(noise.high, 2) - pow(noise.low, 2) > DOUBTFUL_SHARE * scale * scale;
}

/* Writes each point's greatest covariance with a site other than its own. Its own has the greatest
 * of all, so that is the second greatest. */
static void find_nearest(bf_evaluator *evaluator, bf_matrix sites, bf_matrix points, double *own,
                         double *nearest) {
    for (size_t top = 0; top < sites.rows; top += BF_TILE_ROWS) {
        bf_matrix some = bf_rows_of(sites, top, bf_min(BF_TILE_ROWS, sites.rows - top));
        bf_matrix tile = bf_kernel_tile(evaluator, some, points);
        for (size_t j = 0; j < points.rows; j++) {
            for (size_t i = 0; i < some.rows; i++) {
                double value = *bf_at(tile, i, j);
                double lesser = value < own[j] ? value : own[j];
                nearest[j] = lesser > nearest[j] ? lesser : nearest[j];
                own[j] = value > own[j] ? value : own[j];
            }
        }
    }
}

bf_status bf_check_for_mimicry(bf_fitted_parts *fit, size_t index) {
    const bf_member *member = fit->member;
    const bf_gp *gp = member->gp;
    const bf_kernel_node *term = bf_component_kernel(member, index);
    bf_matrix sites = gp->problem.sites.inputs;
    if (!learns_normal_noise(member) || !bf_node_has(term, bf_node_is_stationary) ||
        member->statistics.target.count > ENOUGH_REPEATS * (double)sites.rows) {
        return BF_OK;
    }
    bf_evaluator evaluator;
    bf_matrix points;
    size_t count = bf_min(sites.rows, BF_TILE_COLUMNS);
    BF_TRY(bf_evaluator_new(&gp->kernel, gp->problem.values, fit->scratch, &evaluator, fit->error));
    BF_TRY(bf_matrix_new(BF_TILE_COLUMNS, sites.columns, fit->scratch, &points, fit->error));
    for (size_t j = 0; j < BF_TILE_COLUMNS; j++) {
        size_t site = (2 * bf_min(j, count - 1) + 1) * sites.rows / (2 * count);
        bf_matrix_copy(bf_rows_of(sites, site, 1), bf_rows_of(points, j, 1));
    }
    double own[BF_TILE_COLUMNS] = {0};
    double nearest[BF_TILE_COLUMNS] = {0};
    size_t lone = 0;
    evaluator.root = term;
    find_nearest(&evaluator, sites, bf_rows_of(points, 0, count), own, nearest);
    for (size_t j = 0; j < count; j++) {
        lone += nearest[j] < MIMIC_CORRELATION * own[j];
    }
    fit->terms[index].mimics_noise = 2 * lone > count;
    return BF_OK;
}

/* Returns the range of noise sds that members of some weight find plausible. */
static bf_range noise_of_members(const bf_model *model) {
    bf_range all = bf_plausible_noise(model, bf_lead(model));
    for (size_t k = 1; k < model->member_count; k++) {
        bf_range own = bf_plausible_noise(model, model->members[k]);
        double as_low = 0;
        double as_high = 0;
        for (size_t j = 0; j < model->member_count; j++) {
            bf_range other = bf_plausible_noise(model, model->members[j]);
            as_low += other.low <= own.low ? model->members[j]->weight : 0;
            as_high += other.high >= own.high ? model->members[j]->weight : 0;
        }
        all.low = as_low > IGNORED_WEIGHT ? fmin(all.low, own.low) : all.low;
        all.high = as_high > IGNORED_WEIGHT ? fmax(all.high, own.high) : all.high;
    }
    return all;
}

/* Returns the first term that mimics noise and is not small beside it; SIZE_MAX if none. */
static size_t first_mimic(const bf_fitted_parts *fit) {
    for (size_t k = 0; k < fit->parts.columns; k++) {
        if (fit->terms[k].mimics_noise && fit->terms[k].sd > fit->negligible) {
            return k;
        }
    }
    return SIZE_MAX;
}

bf_status bf_put_noise_doubt(const bf_fitted_parts *fit) {
    bf_range noise = noise_of_members(fit->model);
    size_t mimic = first_mimic(fit);
    bool is_unsure = bf_is_noise_in_doubt(fit->member, noise);
    if (!is_unsure && mimic == SIZE_MAX) {
        return BF_OK;
    }
    bf_text words = {.arena = fit->scratch};
    bf_text_add(&words, "%ssignal and noise cannot be told apart: ",
                bf_beats_plain_mean(fit->model) ? "fine-scale " : "");
    if (is_unsure) {
        bf_text_add(&words, "the noise sd may be anything from %s to %s",
                    bf_digits_of(noise.low, 2).text, bf_digits_of(noise.high, 2).text);
    } else {
        bf_text_add(&words, "part %zu varies over less than the gaps between rows", mimic + 1);
    }
    const char *text = NULL;
    BF_TRY(bf_text_finish(bf_text_with(&words, "; repeated rows would tell"), &text, fit->error));
    bf_summary_set(fit->summary, "noise_doubt", json_string(text));
    return BF_OK;
}
