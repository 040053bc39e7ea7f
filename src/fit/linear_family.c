/* Fits a linear member whose rows are not normal, with a pass over them for each step. */
#include "diagnose/departures.h"
#include "diagnose/diagnose.h"
#include "fit/fit.h"
#include "infer/linear_mode.h"
#include "likelihood/tilt.h"
#include "predict/predictor.h"

/* In log density, beyond 1 for each term: more than a mild skew loses. */
static const double LOPSIDED_LOSS = 2;

static bf_status add_sample(void *context, const bf_linear_point *point, double *sums,
                            bf_error *error) {
    return bf_add_linear_sums(point, ((const bf_fit_source *)context)->sample, NULL, sums, error);
}

static bf_status add_rows(void *context, const bf_linear_point *point, double *sums,
                          bf_error *error) {
    const bf_fit_source *source = context;
    return bf_add_linear_sums(point, source->is_sample_whole ? source->sample : NULL, source->rows,
                              sums, error);
}

/* Puts an earlier member's memory in the terms and centres of the call's. */
static bf_status recall(bf_call *call, const bf_member *earlier, bf_linear_memory *memory) {
    const bf_member *member = call->member;
    bf_row_statistics old = {.gram = earlier->memory.gram, .centers = earlier->statistics.centers};
    bf_row_statistics own;
    BF_TRY(bf_row_statistics_widen(&earlier->resolved.basis, &old, &member->resolved.basis,
                                   &call->scratch, &own, call->error));
    BF_TRY(bf_row_statistics_regroup(&member->resolved.basis, &own, (bf_level_terms){0},
                                     &call->scratch, &own, call->error));
    BF_TRY(bf_row_statistics_shift(&member->resolved.basis, member->statistics.centers, &own,
                                   call->error));
    *memory = earlier->memory;
    memory->gram = own.gram;
    return BF_OK;
}

typedef struct {
    bf_member *member;
    bf_predictor predictor;
} outlier_search;

static bf_status find_outliers(void *context, const bf_block *block, size_t worker,
                               bf_error *error) {
    (void)worker;
    outlier_search *search = context;
    bf_member *member = search->member;
    double far = bf_outlying_distance(member->statistics.target.count);
    double usual = bf_usual_sd_per_scale(&member->likelihood);
    BF_TRY(bf_predictor_run(&search->predictor, block, BF_WHOLE_VIEW, false, error));
    for (size_t i = 0; i < block->inputs.rows; i++) {
        double z = (block->values[BF_TARGET][i] - search->predictor.mean[i]) /
                   (usual * bf_predictor_noise(&search->predictor, block, i));
        if (fabs(z) > far) {
            bf_list_outlier(&member->review, block->places[i], z);
        }
    }
    return BF_OK;
}

static bf_status list_outliers(bf_call *call, const bf_fit_source *source) {
    outlier_search search = {.member = call->member};
    bf_pass pass = {find_outliers, &search, 1, BF_BLOCK_ROWS};
    BF_TRY(bf_predictor_new(call->member, (bf_predictor_request){.capacity = BF_BLOCK_ROWS},
                            &call->scratch, &search.predictor, call->error));
    return source->is_sample_whole ? bf_block_scan(source->sample, &pass, call->error)
                                   : bf_rows_scan(source->rows, &pass, call->error);
}

typedef struct {
    const bf_member *member;
    bf_predictor predictor;
    double loss; /* the rows' log density at the mode, less its mean over the posterior */
} loss_search;

static bf_status add_losses(void *context, const bf_block *block, size_t worker, bf_error *error) {
    (void)worker;
    loss_search *search = context;
    const bf_predictor *p = &search->predictor;
    BF_TRY(bf_predictor_run(&search->predictor, block, BF_WHOLE_VIEW, false, error));
    for (size_t i = 0; i < block->inputs.rows; i++) {
        search->loss += block->values[BF_COUNT][i] *
                        bf_loss_from_spread(&search->member->likelihood, block, i,
                                            search->member->posterior.noise_sd,
                                            (bf_belief){p->mean[i], p->variance[i]});
    }
    return BF_OK;
}

/* Under a posterior that is truly normal, the loss is at most a half for each term. It is far more
 * where the rows bound the function on one side only, as zeros do. */
static bf_status warn_if_lopsided(bf_call *call, const bf_block *sample) {
    loss_search search = {.member = call->member};
    bf_predictor_request request = {.capacity = BF_BLOCK_ROWS, .wants_spread = true};
    BF_TRY(bf_predictor_new(call->member, request, &call->scratch, &search.predictor, call->error));
    BF_TRY(bf_block_scan(sample, &(bf_pass){add_losses, &search, 1, BF_BLOCK_ROWS}, call->error));
    if (search.loss < LOPSIDED_LOSS + (double)call->member->resolved.basis.term_count) {
        return BF_OK;
    }
    return BF_WARN(call, "some rows, such as a level with no events, bound a coefficient on one "
                         "side only, so its interval and the means there reach too far to the "
                         "other; a GP, or a smaller --prior-sd, does better");
}

bf_status bf_fit_linear_family(bf_call *call, const bf_fit_source *source) {
    bf_member *member = call->member;
    const bf_member *earlier = source->part_count > 0 ? *source->parts : NULL;
    bool has_degrees = bf_traits_of(&member->likelihood).has_degrees;
    bf_fit_source own = *source;
    bf_linear_memory memory;
    bf_linear_job job = {
        .basis = &member->resolved.basis,
        .statistics = &member->statistics,
        .request = bf_spec_linear_request(&member->spec),
        .learns_degrees = has_degrees && member->spec.learns_degrees,
        .rows = source->passes != NULL ? *source->passes : (bf_sums_source){add_rows, &own},
        .sample = {source->sample != NULL && !source->is_sample_whole ? add_sample : NULL, &own},
        .options = call->options};
    /* The steps' Gram matrices are dense, and stand beside the member's. */
    BF_TRY(bf_row_statistics_regroup(job.basis, job.statistics, (bf_level_terms){0},
                                     &call->model->level_arena, &member->statistics, call->error));
    if (earlier != NULL) {
        BF_TRY(recall(call, earlier, &memory));
        job.earlier = &memory;
        job.earlier_function = earlier->function;
    }
    bf_linear_fit fit;
    BF_TRY(bf_fit_linear_mode(&job, &member->likelihood, &call->model->arena, &fit, call->error));
    member->posterior = fit.posterior;
    member->memory = fit.memory;
    member->function = fit.function;
    member->review.censored = fit.censored + (earlier != NULL ? earlier->review.censored : 0);
    if (has_degrees && source->passes == NULL) {
        BF_TRY(list_outliers(call, source));
    }
    if (bf_traits_of(&member->likelihood).is_discrete && !bf_member_plugs_in(member) &&
        source->sample != NULL) {
        BF_TRY(warn_if_lopsided(call, source->sample));
    }
    BF_TRY(bf_warn_of_linear_fit(call));
    if (earlier == NULL) {
        return BF_OK;
    }
    return BF_WARN(call,
                   "the earlier rows count through a normal approximation to their likelihood, "
                   "so a fit to all the rows would differ: by much if the new rows move the "
                   "coefficients far");
}
