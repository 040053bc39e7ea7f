/* States at every step would take too much memory. So they are kept at the ends of segments,
 * without their padding, and a segment is run again when it is needed. */
#include "gp/statespace/statespace.h"

#include "gp/gp.h"
#include "gp/regression.h"

#include <math.h>
#include <string.h>

enum {
    SHORTEST_SEGMENT = 8
};

static const double CHECKPOINT_DOUBLES = 32e6;

/* A segment in full should not take more than the checkpoints do. */
static size_t segment_steps_for(double state, size_t sites) {
    double steps = fmin(2 * state * (double)sites / CHECKPOINT_DOUBLES, sqrt((double)sites) / 2);
    return bf_max(SHORTEST_SEGMENT, (size_t)ceil(steps));
}

double bf_smoother_memory(double states, size_t targets, size_t sites) {
    double state = states * (states + (double)targets);
    double steps = (double)segment_steps_for(state, sites);
    return 2 * state * ((double)sites / steps + 4 * steps);
}

static size_t packed_size(const bf_markov *form) {
    return form->chain.size * (form->chain.size + form->chain.targets);
}

static void pack(const bf_markov *form, const double *state, double *packed) {
    for (size_t j = 0; j < form->chain.size + form->chain.targets; j++) {
        for (size_t i = 0; i < form->chain.size; i++) {
            *packed++ = state[j * form->chain.height + form->places[i]];
        }
    }
}

static void unpack(const bf_markov *form, const double *packed, double *state) {
    for (size_t j = 0; j < form->chain.size + form->chain.targets; j++) {
        for (size_t i = 0; i < form->chain.size; i++) {
            state[j * form->chain.height + form->places[i]] = *packed++;
        }
    }
}

bf_status bf_segment_new(const bf_smoother *smoother, bf_arena *arena, bf_segment *segment,
                         bf_error *error) {
    size_t steps = smoother->segment_steps;
    size_t state = bf_markov_state_size(&smoother->line.form);
    *segment = (bf_segment){.smoother = smoother, .index = SIZE_MAX};
    BF_TRY(bf_run_new(&smoother->line, steps, arena, &segment->run, error));
    BF_TRY(BF_NEW(arena, segment->filtered, (steps + 1) * state, error));
    BF_TRY(BF_NEW(arena, segment->smoothed, (steps + 1) * state, error));
    BF_TRY(BF_NEW(arena, segment->precisions, steps, error));
    return BF_NEW(arena, segment->duals, steps * smoother->line.form.chain.targets, error);
}

static void load_run(bf_segment *segment, size_t index) {
    const bf_smoother *s = segment->smoother;
    size_t first = index * s->segment_steps;
    bf_run_load(&segment->run, &s->line, first,
                bf_min(s->segment_steps, s->line.targets.rows - first), SIZE_MAX);
}

static bf_chain_steps one_step(const bf_chain *chain, bf_chain_steps steps, size_t i) {
    steps.count = 1;
    steps.gaps += i;
    steps.features += i * steps.feature_stride;
    steps.growths = steps.growths != NULL ? steps.growths + i * chain->height : NULL;
    steps.noises += i;
    steps.targets += i * chain->targets;
    steps.gains += i * chain->height;
    steps.variances += i;
    steps.innovations += i * chain->targets;
    return steps;
}

/* Successive states are `stride` apart. With 0, only the filter's last and the smoother's first
 * remain. */
static void replay(bf_segment *segment, size_t index, size_t stride) {
    const bf_smoother *s = segment->smoother;
    const bf_markov *form = &s->line.form;
    const bf_simd_loops *simd = bf_simd();
    bf_run *run = &segment->run;
    load_run(segment, index);
    size_t count = run->steps.count;
    unpack(form, s->before + index * packed_size(form), segment->filtered);
    if (stride == 0) {
        simd->chain_filter(&form->chain, &run->steps, segment->filtered, NULL, run->work);
    }
    for (size_t i = 0; stride > 0 && i < count; i++) {
        double *state = segment->filtered + (i + 1) * stride;
        bf_chain_steps step = one_step(&form->chain, run->steps, i);
        memcpy(state, state - stride, stride * sizeof(double));
        simd->chain_filter(&form->chain, &step, state, NULL, run->work);
    }
    unpack(form, s->beyond + index * packed_size(form), segment->smoothed + count * stride);
    for (size_t i = count; i-- > 0;) {
        double *state = segment->smoothed + i * stride;
        size_t step = index * s->segment_steps + i;
        memmove(state, state + stride, stride * sizeof(double));
        if (step + 1 < s->line.targets.rows) {
            double gap = bf_timeline_time(&s->line, step + 1) - bf_timeline_time(&s->line, step);
            simd->chain_retreat(&form->chain, gap / form->unit, state, run->work);
        }
        simd->chain_smooth(&form->chain, &run->steps, i, state, &segment->precisions[i],
                           segment->duals + i * form->chain.targets, run->work);
    }
}

size_t bf_segment_seek(bf_segment *segment, size_t step) {
    const bf_smoother *s = segment->smoother;
    if (segment->index != step / s->segment_steps) {
        segment->index = step / s->segment_steps;
        replay(segment, segment->index, bf_markov_state_size(&s->line.form));
    }
    return step % s->segment_steps;
}

static bool run_forwards(bf_smoother *s, bf_segment *segment) {
    const bf_markov *form = &s->line.form;
    bf_run *run = &segment->run;
    bool is_sound = true;
    for (size_t k = 0; is_sound && k < s->segments; k++) {
        pack(form, segment->filtered, s->before + k * packed_size(form));
        load_run(segment, k);
        bf_simd()->chain_filter(&form->chain, &run->steps, segment->filtered, NULL, run->work);
        for (size_t i = 0; i < run->steps.count; i++) {
            is_sound &= run->steps.variances[i] > 0;
        }
    }
    return is_sound;
}

/* The fit misses a site's mean by its noise variance times alpha. */
static void note_residuals(const bf_segment *segment, size_t index, double *residuals) {
    const bf_smoother *s = segment->smoother;
    const bf_chain *chain = &s->line.form.chain;
    const bf_chain_steps *steps = &segment->run.steps;
    for (size_t i = 0; i < steps->count; i++) {
        double noise = steps->noises[i];
        for (size_t w = 0; steps->jitter > 0 && w < chain->widths[0]; w++) {
            double feature = steps->features[i * steps->feature_stride + w];
            double growth = steps->growths != NULL ? steps->growths[i * chain->height + w] : 1;
            noise += steps->jitter * chain->weights[w] * growth * feature * feature;
        }
        residuals[bf_timeline_site(&s->line, index * s->segment_steps + i)] =
            noise * segment->duals[(i + 1) * chain->targets - 1];
    }
}

static void note_left_out(const bf_segment *segment, size_t index, bf_smoothed_sites results) {
    const bf_smoother *s = segment->smoother;
    size_t columns = s->line.targets.columns;
    for (size_t i = 0; i < segment->run.steps.count; i++) {
        size_t site = bf_timeline_site(&s->line, index * s->segment_steps + i);
        bf_leave_site_out(segment->precisions[i], segment->duals + i * columns, 1, columns,
                          &results.errors[site], &results.variances[site]);
    }
}

static bf_status run_both_ways(bf_smoother *s, bf_arena *scratch, bool *is_sound,
                               bf_smoothed_sites results, bf_error *error) {
    bf_segment segment;
    BF_TRY(bf_segment_new(s, scratch, &segment, error));
    *is_sound = run_forwards(s, &segment);
    for (size_t k = s->segments; *is_sound && k-- > 0;) {
        pack(&s->line.form, segment.smoothed, s->beyond + k * packed_size(&s->line.form));
        replay(&segment, k, 0);
        if (results.residuals != NULL) {
            note_residuals(&segment, k, results.residuals);
        }
        if (results.errors != NULL) {
            note_left_out(&segment, k, results);
        }
    }
    return BF_OK;
}

bf_status bf_smoother_new(const bf_gp_problem *problem, bf_matrix remainders, bf_arena *arena,
                          bf_smoother **smoother, bf_smoothed_sites results, bf_error *error) {
    bf_smoother *s = NULL;
    BF_TRY(bf_solver_require_memory(problem, remainders.rows, 1, error));
    BF_TRY(BF_NEW(arena, s, 1, error));
    s->line = (bf_timeline){.problem = problem, .targets = remainders};
    BF_TRY(bf_timeline_order(problem, arena, &s->line.order, error));
    BF_TRY(bf_markov_new(problem->kernel, problem->values, SIZE_MAX, remainders.columns, arena,
                         &s->line.form, error));
    size_t packed = packed_size(&s->line.form);
    s->segment_steps = segment_steps_for((double)packed, remainders.rows);
    s->segments = remainders.rows / s->segment_steps + 1;
    BF_TRY(BF_NEW(arena, s->before, s->segments * packed, error));
    BF_TRY(BF_NEW(arena, s->beyond, s->segments * packed, error));
    bf_arena scratch = {0};
    bool is_sound = false;
    bf_status status = run_both_ways(s, &scratch, &is_sound, results, error);
    bf_arena_free(&scratch);
    *smoother = is_sound ? s : NULL;
    return status;
}

static bf_status leave_out(const bf_smoother *s, const size_t *sites, size_t count, double *errors,
                           double *variances, bf_arena *scratch, bf_error *error) {
    size_t total = s->line.targets.rows;
    size_t columns = s->line.targets.columns;
    size_t *slots = NULL; /* by site, from 1 */
    bf_segment segment;
    BF_TRY(bf_segment_new(s, scratch, &segment, error));
    BF_TRY(BF_NEW(scratch, slots, total, error));
    for (size_t k = 0; k < count; k++) {
        slots[sites[k]] = k + 1;
    }
    for (size_t step = 0; step < total; step++) {
        size_t slot = slots[bf_timeline_site(&s->line, step)];
        if (slot > 0) {
            size_t i = bf_segment_seek(&segment, step);
            bf_leave_site_out(segment.precisions[i], segment.duals + i * columns, 1, columns,
                              &errors[slot - 1], &variances[slot - 1]);
        }
    }
    return BF_OK;
}

bf_status bf_statespace_leave_out(const bf_gp *gp, const size_t *sites, size_t count,
                                  double *errors, double *variances, bf_error *error) {
    const void *state = NULL;
    BF_TRY(bf_gp_state(gp, &state, error));
    bf_arena scratch = {0};
    bf_status status = leave_out(state, sites, count, errors, variances, &scratch, error);
    bf_arena_free(&scratch);
    return status;
}

bf_status bf_statespace_leave_each_out(bf_evidence *evidence, double *errors, double *variances,
                                       bf_error *error) {
    bf_matrix targets = bf_trend_and_residual(&evidence->problem->sites);
    bf_arena scratch = {0};
    bf_matrix remainders;
    BF_TRY(bf_matrix_new(targets.rows, targets.columns, &scratch, &remainders, error));
    bf_remainders(bf_statespace_update(evidence), targets, remainders);
    bf_status status =
        bf_smoother_new(evidence->problem, remainders, &scratch, &(bf_smoother *){NULL},
                        (bf_smoothed_sites){NULL, errors, variances}, error);
    bf_arena_free(&scratch);
    return status;
}
