/* How well a model predicts rows that it has not seen. */
#include "io/pictures/studio.h"

#include <math.h>

/* Rows to leave out in a few seconds: under a solver that predicts each from 60 neighbours, and
 * otherwise. */
static const double NEIGHBOR_BUDGET = 2e5;
static const double MOST_LEFT_OUT = 1e6;

static bf_status limit_rows(const subject *m) {
    double neighbors = bf_summary_number(m->summary, "prediction_neighbors");
    double most = fmin(MOST_LEFT_OUT, ceil(NEIGHBOR_BUDGET * pow(60 / neighbors, 2)));
    return io_option_text(m->st->options, "loo_rows") != NULL
               ? BF_OK
               : bf_options_set_number(m->st->model_options, "loo_rows", most, m->st->error);
}

static double weight_of(const row_checks *checks, size_t k) {
    return checks->rows->counts != NULL ? checks->rows->counts[checks->indices[k]] : 1;
}

static void keep_scored(row_checks *checks) {
    double *columns[] = {checks->mean, checks->lower, checks->upper, checks->z};
    for (size_t i = 0; i < checks->rows->count; i++) {
        if (isnan(checks->mean[i])) {
            continue;
        }
        for (size_t j = 0; j < BF_LENGTH(columns); j++) {
            columns[j][checks->count] = columns[j][i];
        }
        checks->observed[checks->count] = checks->rows->target[i];
        checks->indices[checks->count++] = i;
    }
}

static void add_up(row_checks *checks) {
    double mean = 0;
    for (size_t k = 0; k < checks->count; k++) {
        double weight = weight_of(checks, k);
        double value = checks->observed[k];
        double before = mean;
        checks->total += weight;
        mean += weight / checks->total * (value - mean);
        checks->spread += weight * (value - before) * (value - mean);
        checks->rmse += weight * pow(value - checks->mean[k], 2);
        checks->far_out += weight * (fabs(checks->z[k]) > FAR_OUT);
        checks->coverage += weight * (value >= checks->lower[k] && value <= checks->upper[k]);
    }
    checks->spread = sqrt(checks->spread / checks->total);
    checks->rmse = sqrt(checks->rmse / checks->total);
    checks->coverage /= checks->total;
}

bf_status subject_check(subject *m) {
    static const char *const NAMES[] = {"mean", "lower", "upper", "z_score"};
    studio *st = m->st;
    row_checks *checks = &m->checks;
    if (checks->rows != NULL || !subject_has_rows(m)) {
        return BF_OK;
    }
    checks->are_left_out = m->others.count == 0;
    checks->rows = checks->are_left_out ? &m->training : &m->others;
    size_t count = checks->rows->count;
    double *results[BF_LENGTH(NAMES)];
    for (size_t j = 0; j < BF_LENGTH(NAMES); j++) {
        BF_TRY(BF_NEW(st->arena, results[j], count, st->error));
    }
    BF_TRY(BF_NEW(st->arena, checks->observed, count, st->error));
    BF_TRY(BF_NEW(st->arena, checks->indices, count, st->error));
    BF_TRY(limit_rows(m));
    BF_TRY(studio_ask(st, st->level, false, checks->are_left_out));
    BF_TRY(bf_score_rows(m->model, checks->rows->table, st->model_options, BF_LENGTH(NAMES), NAMES,
                         results, st->error));
    checks->mean = results[0];
    checks->lower = results[1];
    checks->upper = results[2];
    checks->z = results[3];
    keep_scored(checks);
    add_up(checks);
    checks->is_sample =
        checks->are_left_out && checks->total < 0.999 * bf_summary_number(m->summary, "rows");
    return BF_OK;
}

const char *checked_rows_text(const subject *m) {
    const row_checks *checks = &m->checks;
    const char *count = whole_number(m->st, checks->total);
    const char *noun = checks->total == 1 ? "row" : "rows";
    if (!checks->are_left_out) {
        size_t known = checks->rows->known;
        return phrase(m->st, "the %s %s of %s%s", count, noun, checks->rows->label,
                      known == 0
                          ? ""
                          : phrase(m->st, " (the model has seen %s of them, which flatters it)",
                                   whole_number(m->st, (double)known)));
    }
    return phrase(m->st, "%s %s%s, each left out in turn", count,
                  checks->is_sample ? "of the " : "", checks->is_sample ? "rows" : noun);
}

double coverage_at(const row_checks *checks, double level) {
    /* The z with that probability within it, by bisection. */
    interval z = {0, 10};
    for (int step = 0; step < 50; step++) {
        double middle = (z.low + z.high) / 2;
        *(erf(middle * M_SQRT1_2) < level ? &z.low : &z.high) = middle;
    }
    double covered = 0;
    for (size_t k = 0; k < checks->count; k++) {
        covered += weight_of(checks, k) * (fabs(checks->z[k]) <= z.high);
    }
    return covered / checks->total;
}

bf_status checked_values(const subject *m, const double *column, double **values) {
    BF_TRY(BF_NEW(m->st->arena, *values, m->checks.count, m->st->error));
    for (size_t k = 0; k < m->checks.count; k++) {
        (*values)[k] = column[m->checks.indices[k]];
    }
    return BF_OK;
}
