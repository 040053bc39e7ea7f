/* How well a model predicts rows that it has not seen. */
#include "io/pictures/context.h"

#include <math.h>

/* How many rows can be left out in a few seconds: under a solver that predicts each from 60
 * neighbours, and otherwise. */
static const double NEIGHBOR_BUDGET = 2e5;
static const double MOST_LEFT_OUT = 1e6;

static bf_status limit_rows(const model_view *m) {
    double neighbors = bf_summary_number(m->summary, "prediction_neighbors");
    double most = fmin(MOST_LEFT_OUT, ceil(NEIGHBOR_BUDGET * pow(60 / neighbors, 2)));
    const char *given = io_option_text(m->ctx->options, "loo_rows");
    return given != NULL
               ? bf_options_set(m->ctx->model_options, "loo_rows", given, m->ctx->error)
               : bf_options_set_number(m->ctx->model_options, "loo_rows", most, m->ctx->error);
}

double scored_weight(const row_scores *scores, size_t k) {
    return scores->rows->counts != NULL ? scores->rows->counts[scores->indices[k]] : 1;
}

static void keep_scored(row_scores *scores) {
    double *columns[] = {scores->mean, scores->lower, scores->upper, scores->z};
    for (size_t i = 0; i < scores->rows->count; i++) {
        if (isnan(scores->mean[i])) {
            continue;
        }
        for (size_t j = 0; j < BF_LENGTH(columns); j++) {
            columns[j][scores->count] = columns[j][i];
        }
        scores->observed[scores->count] = scores->rows->target[i];
        scores->indices[scores->count++] = i;
    }
}

/* A limit is covered if some of the values beyond it are. */
static bool is_covered(const row_scores *scores, size_t k) {
    point_sign sign = scores->rows->signs[scores->indices[k]];
    return (sign == SIGN_ABOVE || scores->observed[k] >= scores->lower[k]) &&
           (sign == SIGN_BELOW || scores->observed[k] <= scores->upper[k]);
}

bool may_be_outlier(const model_view *m, const row_scores *scores, size_t k) {
    bool is_drawn =
        m->family.is_discrete || has_bound(m) || is_limit(scores->rows->signs[scores->indices[k]]);
    return !is_drawn || !is_covered(scores, k);
}

/* As in bf_score, a limit has no error. */
static void add_up(const model_view *m, row_scores *scores) {
    double mean = 0;
    double exact = 0;
    for (size_t k = 0; k < scores->count; k++) {
        point_sign sign = scores->rows->signs[scores->indices[k]];
        double weight = scored_weight(scores, k);
        double value = scores->observed[k];
        double before = mean;
        scores->total += weight;
        scores->outliers +=
            weight * (fabs(scores->z[k]) > OUTLIER_Z && may_be_outlier(m, scores, k));
        scores->coverage += weight * is_covered(scores, k);
        if (is_limit(sign)) {
            scores->limits += weight;
            continue;
        }
        exact += weight;
        mean += weight / exact * (value - mean);
        scores->spread += weight * (value - before) * (value - mean);
        scores->rmse += weight * pow(value - scores->mean[k], 2);
    }
    scores->spread = sqrt(scores->spread / exact);
    scores->rmse = sqrt(scores->rmse / exact);
    scores->coverage /= scores->total;
}

/* Adds the scores of a target that is yes or no, unless some row cannot be left out. */
static bf_status score_classes(const model_view *m, row_scores *scores) {
    picture_context *ctx = m->ctx;
    bf_summary *summary = NULL;
    scores->log_loss = scores->brier = scores->auc = NAN;
    if (!m->family.is_binary) {
        return BF_OK;
    }
    if (!m->is_gp || !scores->are_left_out) {
        BF_TRY(bf_options_set(ctx->model_options, "loo_rows", NULL, ctx->error));
    }
    bf_status status =
        bf_score(m->model, scores->rows->table, ctx->model_options, &summary, ctx->error);
    if (status == BF_OK) {
        scores->log_loss = bf_summary_number(summary, "log_loss");
        scores->brier = bf_summary_number(summary, "brier");
        scores->auc = bf_summary_number(summary, "auc");
        bf_summary_free(summary);
    }
    return status == BF_ERROR_DATA ? BF_OK : status;
}

bf_status score_rows(const model_view *m, const row_set *rows, row_scores *scores) {
    static const char *const NAMES[] = {"mean", "lower", "upper", "z_score"};
    picture_context *ctx = m->ctx;
    *scores = (row_scores){.rows = rows, .are_left_out = rows == &m->training};
    size_t count = scores->rows->count;
    double *results[BF_LENGTH(NAMES)];
    for (size_t j = 0; j < BF_LENGTH(NAMES); j++) {
        BF_TRY(BF_NEW(ctx->arena, results[j], count, ctx->error));
    }
    BF_TRY(BF_NEW(ctx->arena, scores->observed, count, ctx->error));
    BF_TRY(BF_NEW(ctx->arena, scores->indices, count, ctx->error));
    BF_TRY(limit_rows(m));
    BF_TRY(prepare_query(ctx, ctx->probability, false, scores->are_left_out));
    BF_TRY(bf_score_rows(m->model, scores->rows->table, ctx->model_options, BF_LENGTH(NAMES), NAMES,
                         results, ctx->error));
    scores->mean = results[0];
    scores->lower = results[1];
    scores->upper = results[2];
    scores->z = results[3];
    keep_scored(scores);
    add_up(m, scores);
    scores->is_sample =
        scores->are_left_out && scores->total < 0.999 * bf_summary_number(m->summary, "rows");
    return score_classes(m, scores);
}

bf_status score_model(model_view *m) {
    return m->scores.rows != NULL || !has_rows(m)
               ? BF_OK
               : score_rows(m, m->new_rows.count > 0 ? &m->new_rows : &m->training, &m->scores);
}

bool has_random_residuals(const model_view *m) {
    return m->family.is_discrete || has_bound(m) || m->scores.limits > 0;
}

bool has_quantile_residuals(const model_view *m) {
    return !m->family.is_normal || has_random_residuals(m);
}

const char *scored_rows_text(const model_view *m) {
    const row_scores *scores = &m->scores;
    const char *count = whole_number(m->ctx, scores->total);
    const char *noun = scores->total == 1 ? "row" : "rows";
    if (!scores->are_left_out) {
        size_t seen_count = scores->rows->seen_count;
        return format_text(m->ctx, "the %s %s of %s%s", count, noun, scores->rows->label,
                           seen_count == 0
                               ? ""
                               : format_text(m->ctx,
                                             " (the model has seen %s of them, which flatters it)",
                                             whole_number(m->ctx, (double)seen_count)));
    }
    return format_text(m->ctx, "%s %s%s, each left out in turn", count,
                       scores->is_sample ? "of the " : "", scores->is_sample ? "rows" : noun);
}

/* By bisection. */
double central_z(double probability) {
    interval z = {0, 10};
    for (int step = 0; step < 50; step++) {
        double middle = (z.low + z.high) / 2;
        *(erf(middle * M_SQRT1_2) < probability ? &z.low : &z.high) = middle;
    }
    return z.high;
}

double coverage_at(const row_scores *scores, double probability) {
    double z = central_z(probability);
    double covered = 0;
    for (size_t k = 0; k < scores->count; k++) {
        covered += scored_weight(scores, k) * (fabs(scores->z[k]) <= z);
    }
    return covered / scores->total;
}

bf_status scored_values(const model_view *m, const double *column, double **values) {
    BF_TRY(BF_NEW(m->ctx->arena, *values, m->scores.count, m->ctx->error));
    for (size_t k = 0; k < m->scores.count; k++) {
        (*values)[k] = column[m->scores.indices[k]];
    }
    return BF_OK;
}
