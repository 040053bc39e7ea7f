#include "assess/folds.h"

#include "model/engine.h"
#include "model/kept_table.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A group's rows err together, so the scores of fewer groups are rough however many rows they have.
 */
enum {
    MANY_GROUPS = 200
};

typedef struct {
    const char *text;
    size_t level;
} label;

typedef struct {
    bf_call *call;
    bf_outcome_pass *pass;
    const bf_model *model;
    const bf_table *table;
    size_t target;   /* the table's column */
    label *labels;   /* of the groups that have rows, sorted */
    size_t *folds;   /* by row; SIZE_MAX where the model does not use it */
    bf_table masked; /* the table, in which only some rows keep their targets */
    double *targets;
} folding;

static int compare_labels(const void *a, const void *b) {
    return strcmp(((const label *)a)->text, ((const label *)b)->text);
}

/* Gives each row its level of the column. Rows that have none are one more group. */
static bf_status find_groups(folding *f, const bf_rows *rows, bf_column column) {
    bf_arena *arena = &f->call->scratch;
    bf_error *error = f->call->error;
    bool *is_met = NULL;
    BF_TRY(BF_NEW(arena, f->folds, f->table->rows, error));
    BF_TRY(BF_NEW(arena, f->labels, column.level_count + 1, error));
    BF_TRY(BF_NEW(arena, is_met, column.level_count + 1, error));
    for (size_t i = 0; i < f->table->rows; i++) {
        double cell = bf_cell(&column, i);
        size_t level = isnan(cell) ? column.level_count : (size_t)cell;
        f->folds[i] = bf_rows_use(rows, f->table, i) ? level : SIZE_MAX;
        if (f->folds[i] != SIZE_MAX && !is_met[level]) {
            is_met[level] = true;
            f->labels[f->pass->groups++] =
                (label){isnan(cell) ? BF_MISSING_LEVEL : column.levels[level], level};
        }
    }
    qsort(f->labels, f->pass->groups, sizeof *f->labels, compare_labels);
    return BF_OK;
}

/* Groups are dealt out in the order of their labels, so the order of the rows plays no part. */
static bf_status deal_groups(folding *f, bf_fold_request request) {
    bf_call *call = f->call;
    size_t index = 0;
    size_t *fold_of_level = NULL;
    bf_rows rows;
    BF_TRY(bf_call_bind(call, f->model, f->table, BF_TO_FIT, &rows));
    BF_TRY(bf_table_choose(f->table, request.column, &index, call->error));
    BF_TRY(bf_table_check_levels(f->table, index, call->error));
    f->target = rows.sources[f->model->roles.inputs.count + BF_TARGET];
    bf_column column = f->table->columns[index];
    if (column.type != BF_COLUMN_CATEGORY) {
        BF_TRY(bf_label_numbers(&column, f->table->rows, &call->scratch, call->error));
    }
    BF_TRY(find_groups(f, &rows, column));
    size_t groups = f->pass->groups;
    if (groups < 2) {
        return BF_FAIL(call->error, BF_ERROR_DATA,
                       "column '%.100s' has only one value, so leaving that out leaves no rows",
                       request.column);
    }
    f->pass->folds = groups <= request.most_alone ? groups : request.folds;
    BF_TRY(BF_NEW(&call->scratch, fold_of_level, column.level_count + 1, call->error));
    for (size_t k = 0; k < groups; k++) {
        fold_of_level[f->labels[k].level] = k % f->pass->folds;
    }
    for (size_t i = 0; i < f->table->rows; i++) {
        f->folds[i] = f->folds[i] != SIZE_MAX ? fold_of_level[f->folds[i]] : SIZE_MAX;
    }
    return BF_OK;
}

/* Keeps the targets within the fold, or else those outside it, and returns their number. */
static size_t mask(const folding *f, size_t fold, bool keeps_within) {
    size_t kept = 0;
    for (size_t i = 0; i < f->table->rows; i++) {
        bool is_kept = f->folds[i] != SIZE_MAX && (f->folds[i] == fold) == keeps_within;
        f->targets[i] = is_kept ? bf_cell(&f->table->columns[f->target], i) : NAN;
        kept += is_kept;
    }
    return kept;
}

bf_status bf_fit_members_to_part(const bf_call *call, const bf_model *reader, const bf_model *model,
                                 const bf_table *part, bf_model **rest) {
    double total = 0;
    size_t k = 0;
    do {
        const bf_member *member = reader->members[k];
        bf_call own = bf_call_begin(call->options, call->error);
        bf_model *fitted = NULL;
        BF_TRY(bf_call_end(&own, member->engine->fit_to_part(&own, reader, member, part), &fitted));
        total += member->weight;
        /* The doubt of filled inputs is read as a noise column, which would bar other scales. */
        fitted->roles.columns[BF_NOISE] = model->roles.columns[BF_NOISE];
        if (k == 0) {
            *rest = fitted;
        } else {
            BF_TRY(bf_model_join(*rest, fitted, member->weight / total, call->error));
        }
    } while (++k < reader->member_count);
    (*rest)->roles.columns[BF_NOISE] = reader->roles.columns[BF_NOISE];
    return BF_OK;
}

static bf_status visit_fold(const folding *f, size_t fold, size_t *visited) {
    bf_model *rest = NULL;
    mask(f, fold, false);
    bf_status status = bf_fit_members_to_part(f->call, f->model, f->pass->model, &f->masked, &rest);
    if (status == BF_OK) {
        bf_outcome_pass part = *f->pass;
        bf_call own = bf_call_begin(f->call->options, f->call->error);
        part.model = rest;
        part.data = &f->masked;
        *visited += mask(f, fold, true);
        status = bf_call_end(&own, bf_visit_new_rows(&own, &part), NULL);
    }
    bf_model_free(rest);
    if (status == BF_ERROR_DATA) {
        bf_prefix_message(f->call->error, "without the group '%.60s'%s: ", f->labels[fold].text,
                          f->pass->folds < f->pass->groups ? " and others" : "");
    }
    return status;
}

static bf_status visit_folds(folding *f, bf_fold_request request) {
    bf_call *call = f->call;
    BF_TRY(deal_groups(f, request));
    f->masked = *f->table;
    BF_TRY(BF_COPY(&call->scratch, f->masked.columns, f->table->columns, f->table->names.count,
                   call->error));
    BF_TRY(BF_NEW(&call->scratch, f->targets, f->table->rows, call->error));
    f->masked.columns[f->target].values = f->targets;
    f->masked.columns[f->target].stride = 1;
    for (size_t fold = 0, visited = 0; fold < f->pass->folds; fold++) {
        if (visited >= request.enough_rows &&
            fold * f->pass->groups >= MANY_GROUPS * f->pass->folds) {
            break;
        }
        BF_TRY(bf_options_report(call->options, "leaving out groups", call->error));
        BF_TRY(visit_fold(f, fold, &visited));
    }
    return BF_OK;
}

bf_status bf_visit_folds(bf_call *call, bf_fold_request request, bf_outcome_pass *pass) {
    folding f = {.call = call, .pass = pass, .model = pass->model, .table = pass->data};
    bf_model reader;
    if (pass->data != NULL) {
        return visit_folds(&f, request);
    }
    BF_TRY(bf_make_table_of_kept_rows(call, pass->model, &reader));
    if (!bf_table_has(call->table, request.column)) {
        return BF_FAIL(call->error, BF_ERROR_USAGE,
                       "the model keeps no column '%.100s', so --loo-by needs its training rows as "
                       "the data",
                       request.column);
    }
    f.model = &reader;
    f.table = call->table;
    return visit_folds(&f, request);
}
