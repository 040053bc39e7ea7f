/* The filter's innovations whiten the trend and the residual. Each parameter's derivative is
 * carried through the filter beside the state, on the remainders, whose squares hold all that the
 * trend adds to the gradient. The information is that of the innovations (Harvey, 1989): the sum of
 * dv dv^T / S + dS dS^T / (2 S^2). */
#include "gp/statespace/statespace.h"

#include "base/sort.h"
#include "base/threads.h"
#include "gp/regression.h"

#include <math.h>
#include <string.h>

enum {
    RUN_STEPS = 256,
    /* Threads meet after so many steps. */
    ROUND_STEPS = 4096
};

typedef struct {
    const size_t *order;
    bf_regression regression;
} workspace;

bf_status bf_timeline_order(const bf_gp_problem *problem, bf_arena *arena, const size_t **order,
                            bf_error *error) {
    bf_matrix inputs = problem->sites.inputs;
    const double *times = bf_at(inputs, 0, bf_markov_time(problem->kernel));
    size_t step = 1;
    while (step < inputs.rows && times[step - 1] <= times[step]) {
        step++;
    }
    size_t *sorted = NULL;
    if (step < inputs.rows) {
        BF_TRY(bf_sort_order(times, inputs.rows, arena, &sorted, error));
    }
    *order = sorted;
    return BF_OK;
}

bf_status bf_run_new(const bf_timeline *line, size_t capacity, bf_arena *arena, bf_run *run,
                     bf_error *error) {
    const bf_chain *chain = &line->form.chain;
    size_t width = bf_markov_width(&line->form);
    size_t featured = line->form.has_atoms ? capacity : 1;
    BF_TRY(
        bf_matrix_new(featured, line->problem->sites.inputs.columns, arena, &run->points, error));
    BF_TRY(BF_NEW(arena, run->features, 2 * featured * width, error));
    BF_TRY(BF_NEW(arena, run->gaps, capacity * (3 + 2 * chain->targets), error));
    BF_TRY(BF_NEW(arena, run->work, (BF_CHAIN_WORK + capacity) * chain->height, error));
    run->growths = NULL;
    if (line->form.wanders) {
        BF_TRY(BF_NEW(arena, run->growths, capacity * chain->height, error));
    }
    run->feature_slopes = run->features + featured * width;
    run->noises = run->gaps + capacity;
    run->targets = run->noises + capacity;
    bf_matrix_fill(bf_matrix_of(run->features, chain->widths[0], 1), 1);
    run->steps = (bf_chain_steps){.gaps = run->gaps,
                                  .features = run->features,
                                  .feature_stride = line->form.has_atoms ? width : 0,
                                  .growths = run->growths,
                                  .noises = run->noises,
                                  .jitter = line->problem->jitter,
                                  .targets = run->targets,
                                  .gains = run->work + BF_CHAIN_WORK * chain->height,
                                  .variances = run->targets + capacity * chain->targets};
    run->steps.innovations = run->steps.variances + capacity;
    return BF_OK;
}

void bf_run_load(bf_run *run, const bf_timeline *line, size_t first, size_t count,
                 size_t parameter) {
    bf_matrix inputs = line->problem->sites.inputs;
    size_t columns = line->targets.columns;
    double scale = 1 / line->form.unit;
    double before = count > 0 ? bf_timeline_time(line, first - (first > 0)) : 0;
    run->steps.count = count;
    for (size_t i = 0; i < count; i++) {
        size_t site = bf_timeline_site(line, first + i);
        double time = *bf_at(inputs, site, line->form.time);
        run->gaps[i] = (time - before) * scale;
        before = time;
        if (run->growths != NULL) {
            bf_markov_growths(&line->form, time, run->growths + i * line->form.chain.height, NULL);
        }
        run->noises[i] = bf_site_noise(line->problem, site, 0);
        for (size_t k = 0; k < columns; k++) {
            run->targets[i * columns + k] = *bf_at(line->targets, site, k);
        }
        for (size_t d = 0; line->form.has_atoms && d < inputs.columns; d++) {
            *bf_at(run->points, i, d) = *bf_at(inputs, site, d);
        }
    }
    if (line->form.has_atoms) {
        bf_markov_features(&line->form, bf_rows_of(run->points, 0, count), inputs,
                           (bf_markov_variable){parameter, SIZE_MAX}, run->features,
                           parameter != SIZE_MAX ? run->feature_slopes : NULL);
    }
}

/* The filter runs forwards, so it knows only that side of an origin. */
static bf_status check_origins(const bf_gp_problem *problem, bf_error *error) {
    const bf_kernel *kernel = problem->kernel;
    bf_matrix sites = problem->sites.inputs;
    for (const bf_parameter *p = kernel->parameters;
         p < kernel->parameters + kernel->parameter_count; p++) {
        if (p->kind == BF_PARAMETER_ORIGIN &&
            bf_range_of(sites.rows, bf_at(sites, 0, p->column)).low < p->value) {
            return BF_FAIL(error, BF_ERROR_USAGE,
                           "the statespace solver needs brownian's origin at or before the first "
                           "row; leave the origin out, or choose another solver");
        }
    }
    return BF_OK;
}

bf_status bf_statespace_open(bf_evidence *evidence, bf_arena *arena, bf_error *error) {
    workspace *w = NULL;
    BF_TRY(check_origins(evidence->problem, error));
    BF_TRY(BF_NEW(arena, w, 1, error));
    evidence->work = w;
    evidence->count = (double)evidence->problem->sites.all.rows;
    BF_TRY(bf_timeline_order(evidence->problem, arena, &w->order, error));
    return bf_regression_new(evidence->problem, arena, &w->regression, error);
}

bf_matrix bf_statespace_update(const bf_evidence *evidence) {
    return ((const workspace *)evidence->work)->regression.update;
}

/* A filter that is under way. */
typedef struct {
    bf_timeline line;
    bf_run run;
    double *state;
} filter;

static bf_status open_filter(const bf_evidence *evidence, size_t varied, bf_arena *arena, filter *f,
                             bf_error *error) {
    const bf_gp_problem *problem = evidence->problem;
    f->line = (bf_timeline){.problem = problem,
                            .order = ((const workspace *)evidence->work)->order,
                            .targets = bf_trend_and_residual(&problem->sites)};
    BF_TRY(bf_markov_new(problem->kernel, problem->values, varied, f->line.targets.columns, arena,
                         &f->line.form, error));
    BF_TRY(bf_run_new(&f->line, bf_min(RUN_STEPS, f->line.targets.rows), arena, &f->run, error));
    return BF_NEW(arena, f->state, bf_markov_state_size(&f->line.form), error);
}

/* False if a variance is not positive. Logs are slow, so it takes one of each short product. */
static bool add_innovations(const bf_chain_steps *steps, bf_regression *regression) {
    double product = 1;
    bool is_sound = true;
    for (size_t i = 0; i < steps->count; i++) {
        double scale = 1 / sqrt(steps->variances[i]);
        is_sound &= steps->variances[i] > 0;
        bf_regression_add(regression, steps->innovations + i * regression->stack.columns, 1, scale);
        product *= scale;
        if (!(product > 1e-150 && product < 1e150) || i + 1 == steps->count) {
            regression->log_determinant -= 2 * log(product);
            product = 1;
        }
    }
    return is_sound;
}

static bf_status find_value(bf_evidence *evidence, bf_arena *scratch, bf_error *error) {
    const bf_gp_problem *problem = evidence->problem;
    bf_regression *regression = &((workspace *)evidence->work)->regression;
    size_t total = problem->sites.all.rows;
    filter f;
    BF_TRY(open_filter(evidence, SIZE_MAX, scratch, &f, error));
    bf_regression_reset(regression);
    for (size_t first = 0; first < total; first += RUN_STEPS) {
        bf_run_load(&f.run, &f.line, first, bf_min(RUN_STEPS, total - first), SIZE_MAX);
        bf_simd()->chain_filter(&f.line.form.chain, &f.run.steps, f.state, NULL, f.run.work);
        if (!add_innovations(&f.run.steps, regression)) {
            return BF_OK;
        }
    }
    evidence->log_evidence = bf_regression_finish(regression, problem->is_flat, (double)total);
    evidence->quadratic = regression->quadratic;
    return BF_OK;
}

bf_status bf_statespace_value(bf_evidence *evidence, bf_error *error) {
    const bf_gp_problem *problem = evidence->problem;
    evidence->log_evidence = -INFINITY;
    if (!(bf_markov_size(problem->kernel, problem->values) <= BF_MOST_STATES)) {
        return BF_OK;
    }
    bf_arena scratch = {0};
    bf_status status = find_value(evidence, &scratch, error);
    bf_arena_free(&scratch);
    return status;
}

/* One parameter's own filter. */
typedef struct {
    filter f;
    size_t parameter;   /* of the kernel; else SIZE_MAX */
    size_t noise_index; /* else SIZE_MAX */
    bf_chain_tangent tangent;
    double *noise_slopes; /* of all the noise's parameters, each for a run */
    double gradient;
    char padding[64];
} variation;

static bool moves_features(const bf_gp_problem *problem, size_t parameter) {
    if (parameter == SIZE_MAX) {
        return false;
    }
    bf_parameter_kind kind = problem->kernel->parameters[parameter].kind;
    return kind == BF_PARAMETER_PERIOD || kind == BF_PARAMETER_CENTER;
}

static bf_status open_variation(const bf_evidence *evidence, bf_arena *arena, variation *v,
                                bf_error *error) {
    BF_TRY(open_filter(evidence, v->parameter, arena, &v->f, error));
    const bf_markov *form = &v->f.line.form;
    bool moves = moves_features(evidence->problem, v->parameter);
    v->parameter = moves ? v->parameter : SIZE_MAX;
    v->tangent = (bf_chain_tangent){.rates = form->rate_slopes,
                                    .weights = form->weight_slopes,
                                    .features = moves ? v->f.run.feature_slopes : NULL};
    if (v->noise_index != SIZE_MAX) {
        BF_TRY(BF_NEW(arena, v->noise_slopes,
                      RUN_STEPS * bf_noise_parameter_count(evidence->problem), error));
        v->tangent.noises = v->noise_slopes + RUN_STEPS * v->noise_index;
    }
    BF_TRY(BF_NEW(arena, v->tangent.state, bf_markov_state_size(form), error));
    BF_TRY(BF_NEW(arena, v->tangent.variances, RUN_STEPS, error));
    return BF_NEW(arena, v->tangent.innovations, RUN_STEPS * form->chain.targets, error);
}

/* Turns each row of [H r] into one of Z, in place, since the update is upper triangular. */
static void take_remainders(bf_matrix update, size_t count, double *targets) {
    size_t rank = update.rows - 1;
    for (double *row = targets; row < targets + count * (rank + 1); row += rank + 1) {
        for (size_t j = rank + 1; j-- > 0;) {
            double sum = j == rank ? row[rank] : 0;
            for (size_t k = 0; k <= j && k < rank; k++) {
                sum -= row[k] * *bf_at(update, k, j);
            }
            row[j] = sum;
        }
    }
}

/* Writes two scores for each step, whose products sum to the information. */
static void vary_run(variation *v, bf_matrix update, size_t first, size_t count, double *scores) {
    filter *f = &v->f;
    const bf_chain_steps *steps = &f->run.steps;
    size_t columns = update.rows;
    bf_run_load(&f->run, &f->line, first, count, v->parameter);
    take_remainders(update, count, f->run.targets);
    for (size_t i = 0; v->noise_index != SIZE_MAX && i < count; i++) {
        bf_site_noise_slopes(f->line.problem, bf_timeline_site(&f->line, first + i),
                             v->noise_slopes + i, RUN_STEPS);
    }
    bf_simd()->chain_filter(&f->line.form.chain, steps, f->state, &v->tangent, f->run.work);
    for (size_t i = 0; i < count; i++) {
        const double *innovations = steps->innovations + i * columns;
        const double *slopes = v->tangent.innovations + i * columns;
        double precision = 1 / steps->variances[i];
        double growth = v->tangent.variances[i] * precision;
        double sum = 0;
        for (size_t k = 0; k < columns; k++) {
            sum += innovations[k] * (0.5 * growth * innovations[k] - slopes[k]);
        }
        v->gradient += sum * precision - 0.5 * growth;
        scores[2 * i] = M_SQRT1_2 * growth;
        scores[2 * i + 1] = slopes[columns - 1] * sqrt(precision);
    }
}

static bf_status open_variations(const bf_evidence *evidence, size_t count, bf_arena *arena,
                                 variation **variations, bf_error *error) {
    const bf_kernel *kernel = evidence->problem->kernel;
    BF_TRY(BF_NEW(arena, *variations, count, error));
    for (size_t p = 0, k = 0; k < count; p++) {
        bool is_noise = p >= kernel->parameter_count;
        if (is_noise || kernel->parameters[p].is_free) {
            variation *v = &(*variations)[k++];
            v->parameter = is_noise ? SIZE_MAX : p;
            v->noise_index = is_noise ? p - kernel->parameter_count : SIZE_MAX;
            BF_TRY(open_variation(evidence, arena, v, error));
        }
    }
    return BF_OK;
}

static bf_status differentiate(const bf_evidence *evidence, double *gradient, bf_matrix information,
                               bf_arena *scratch, bf_error *error) {
    size_t total = evidence->problem->sites.all.rows;
    size_t count = information.rows;
    variation *variations = NULL;
    bf_matrix scores;
    BF_TRY(open_variations(evidence, count, scratch, &variations, error));
    BF_TRY(bf_matrix_new(2 * bf_min(ROUND_STEPS, total), count, scratch, &scores, error));
    double work =
        10 * (double)(scores.rows * count * bf_markov_state_size(&variations->f.line.form));
    bf_matrix_zero(information);
    for (size_t start = 0; start < total; start += ROUND_STEPS) {
        size_t end = bf_min(total, start + ROUND_STEPS);
#pragma omp parallel for schedule(dynamic) num_threads(bf_threads_for(work))
        for (size_t k = 0; k < count; k++) {
            for (size_t first = start; first < end; first += RUN_STEPS) {
                vary_run(&variations[k], bf_statespace_update(evidence), first,
                         bf_min(RUN_STEPS, end - first), bf_at(scores, 2 * (first - start), k));
            }
        }
        bf_add_square(1, bf_rows_of(scores, 0, 2 * (end - start)), BF_TRANSPOSED, information);
    }
    bf_matrix_mirror(information);
    for (size_t k = 0; k < count; k++) {
        gradient[k] = variations[k].gradient;
    }
    return BF_OK;
}

bf_status bf_statespace_derivatives(bf_evidence *evidence, double *gradient, bf_matrix information,
                                    bf_error *error) {
    bf_arena scratch = {0};
    bf_status status = differentiate(evidence, gradient, information, &scratch, error);
    bf_arena_free(&scratch);
    return status;
}
