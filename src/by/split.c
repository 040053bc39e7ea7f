#include "by/split.h"

#include "base/pace.h"
#include "base/threads.h"
#include "frame/stream.h"
#include "spec/expressions.h"

#include <math.h>
#include <string.h>

/* Gives the split the levels that some row has, and each of the column's levels its part. */
static bf_status list_levels(bf_call *call, const bf_column *column, size_t rows, bf_split *split,
                             size_t **parts) {
    bf_strings present = {0};
    bf_inputs sorted;
    BF_TRY(BF_NEW(&call->scratch, *parts, column->level_count, call->error));
    BF_TRY(BF_NEW(&call->scratch, present.items, column->level_count, call->error));
    for (size_t i = 0; i < rows; i++) {
        double cell = bf_cell(column, i);
        if (!isnan(cell) && (*parts)[(size_t)cell]++ == 0) {
            present.items[present.count++] = column->levels[(size_t)cell];
        }
    }
    BF_TRY(bf_inputs_copy(&(bf_inputs){.items = &split->column, .count = 1}, &present,
                          &call->scratch, &sorted, call->error));
    split->column = *sorted.items;
    for (size_t k = 0; k < column->level_count; k++) {
        (*parts)[k] = bf_find_level(&split->column, column->levels[k]);
    }
    return BF_OK;
}

static bf_status deal_rows(bf_call *call, bf_column column, bf_split *split) {
    size_t rows = split->table->rows;
    size_t *parts = NULL;
    if (column.type != BF_COLUMN_CATEGORY) {
        BF_TRY(bf_label_numbers(&column, rows, &call->scratch, call->error));
    }
    BF_TRY(list_levels(call, &column, rows, split, &parts));
    size_t count = split->column.levels.count;
    BF_TRY(BF_NEW(&call->scratch, split->rows, rows, call->error));
    BF_TRY(BF_NEW(&call->scratch, split->starts, count + 2, call->error));
    for (size_t i = 0; i < rows; i++) {
        if (!isnan(bf_cell(&column, i))) {
            split->starts[parts[(size_t)bf_cell(&column, i)] + 2]++;
        }
    }
    for (size_t k = 2; k < count + 2; k++) {
        split->starts[k] += split->starts[k - 1];
    }
    for (size_t i = 0; i < rows; i++) {
        if (!isnan(bf_cell(&column, i))) {
            split->rows[split->starts[parts[(size_t)bf_cell(&column, i)] + 1]++] = i;
        }
    }
    return BF_OK;
}

bf_status bf_split_table(bf_call *call, const bf_table *data, const char *name, bool *wanted,
                         bf_split *split) {
    static const char *const ONE_LEVEL[] = {""};
    static const double FIRST = 0;
    bf_column column = {&FIRST, 0, BF_COLUMN_CATEGORY, ONE_LEVEL, 1, NULL};
    size_t index = 0;
    *split = (bf_split){
        .table = data, .wanted = wanted, .column = {.name = "", .type = BF_COLUMN_CATEGORY}};
    if (name != NULL) {
        BF_TRY(bf_table_choose(data, name, &index, call->error));
        split->column.name = data->names.items[index];
        wanted[index] = true;
    }
    if (data->next != NULL) {
        BF_TRY(bf_table_collect(data, wanted, &call->table, call->error));
        call->table->reading = data->reading;
        call->table->origin = data->origin;
        split->table = call->table;
    }
    if (name != NULL) {
        BF_TRY(bf_table_check_levels(split->table, index, call->error));
        column = split->table->columns[index];
    }
    return deal_rows(call, column, split);
}

bf_status bf_split_for_model(bf_call *call, const bf_model *model, const bf_table *data,
                             bf_purpose purpose, bf_rows *rows, bf_split *split) {
    BF_TRY(bf_call_bind(call, model, data, purpose, rows));
    return bf_split_table(call, data, model->by->column.name, rows->wanted, split);
}

static void add_item(bf_text *list, const char *name) {
    bool is_quoted = strchr(name, ',') != NULL || *name == ' ';
    bf_text_add(list, "%s%s%s%s", list->length > 0 ? "," : "", is_quoted ? "`" : "", name,
                is_quoted ? "`" : "");
}

static bf_status set_list(bf_options *options, const char *name, bf_text *list, bf_error *error) {
    const char *text = NULL;
    BF_TRY(bf_text_finish(list, &text, error));
    return bf_options_set(options, name, *text != '\0' ? text : NULL, error);
}

/* Makes options that leave the column of `by` out of the inputs. */
static bf_status set_column_aside(bf_call *call, const bf_table *data, bf_options **options) {
    const char *name = bf_option_text(call->options, "by");
    const char *ignored = bf_option_text(call->options, "ignore");
    bf_text list = {.arena = &call->scratch};
    size_t index = 0;
    BF_TRY(bf_options_copy(call->options, options, call->error));
    if (name == NULL) {
        return BF_OK;
    }
    BF_TRY(bf_table_choose(data, name, &index, call->error));
    bf_text_add(&list, "%s", ignored != NULL ? ignored : "");
    if (!bf_option_given(call->options, "inputs")) {
        add_item(&list, data->names.items[index]);
    }
    BF_TRY(set_list(*options, "ignore", &list, call->error));
    return bf_options_set(*options, "by", NULL, call->error);
}

/* A column may be constant or empty within one part, which must not then differ from the others. */
static bf_status fix_columns(bf_call *call, bf_options *options) {
    const bf_roles *roles = &call->model->roles;
    bf_text list = {.arena = &call->scratch};
    for (size_t d = 0; d < bf_own_count(&roles->inputs); d++) {
        add_item(&list, roles->inputs.items[d].name);
    }
    if (list.length > 0) {
        BF_TRY(bf_options_set(options, "ignore", NULL, call->error));
        BF_TRY(set_list(options, "inputs", &list, call->error));
    }
    return bf_options_set(options, "target", roles->columns[BF_TARGET], call->error);
}

bf_status bf_split_for_fit(bf_call *call, const bf_table *data, bf_options **options,
                           bf_split *split) {
    const char *name = bf_option_text(call->options, "by");
    bf_expressions expressions;
    bf_rows rows;
    size_t index = 0;
    BF_TRY(set_column_aside(call, data, options));
    BF_TRY(bf_call_new_model(call, *options));
    bf_roles *roles = &call->model->roles;
    BF_TRY(bf_spec_check(&call->member->spec, call->error));
    BF_TRY(bf_spec_read_columns(&call->member->spec, data, true, &call->model->arena, roles,
                                &expressions, call->error));
    BF_TRY(bf_table_find(data, roles->columns[BF_TARGET], &index, call->error));
    roles->classes.count = data->columns[index].type == BF_COLUMN_CATEGORY; /* for binding alone */
    BF_TRY(bf_call_bind(call, call->model, data, BF_TO_FIT, &rows));
    if (name != NULL && bf_table_choose(data, name, &index, NULL) == BF_OK && rows.wanted[index]) {
        return BF_FAIL(
            call->error, BF_ERROR_USAGE,
            "column '%.100s' cannot both be that of --by and have a use within each model",
            data->names.items[index]);
    }
    BF_TRY(fix_columns(call, *options));
    BF_TRY(bf_split_table(call, data, name, rows.wanted, split));
    return split->column.levels.count > 0
               ? BF_OK
               : BF_FAIL(call->error, BF_ERROR_DATA, "there are no rows%s",
                         name != NULL ? " with a value for --by" : "");
}

static bf_status gather(const double *cells, ptrdiff_t stride, const size_t *rows, bf_table *table,
                        const double **values, bf_error *error) {
    double *own = NULL;
    BF_TRY(BF_NEW(&table->arena, own, table->rows, error));
    for (size_t i = 0; i < table->rows; i++) {
        own[i] = cells[(ptrdiff_t)rows[i] * stride];
    }
    *values = own;
    return BF_OK;
}

static bf_status add_column(const bf_split *split, size_t part, size_t j, bf_table *table,
                            bf_error *error) {
    static const double ABSENT = NAN;
    const size_t *rows = bf_rows_of_part(split, part);
    bf_column column = split->table->columns[j];
    if (!split->wanted[j] || strcmp(split->table->names.items[j], split->column.name) == 0) {
        column = (bf_column){.values = &ABSENT, .type = column.type};
    } else {
        BF_TRY(gather(column.values, column.stride, rows, table, &column.values, error));
        column.stride = 1;
    }
    if (column.censoring != NULL) {
        BF_TRY(gather(column.censoring, 1, rows, table, &column.censoring, error));
    }
    return bf_table_add(table, split->table->names.items[j], column, error);
}

bf_status bf_table_of_part(const bf_split *split, size_t part, bf_table **table, bf_error *error) {
    const bf_table *whole = split->table;
    const size_t *rows = bf_rows_of_part(split, part);
    size_t *lines = NULL;
    BF_TRY(bf_table_new(split->starts[part + 1] - split->starts[part], table, error));
    BF_TRY(BF_NEW(&(*table)->arena, lines, (*table)->rows, error));
    for (size_t i = 0; i < (*table)->rows; i++) {
        lines[i] = whole->lines != NULL ? whole->lines[rows[i]] : rows[i] + 1;
    }
    (*table)->lines = lines;
    (*table)->counts_rows = whole->lines == NULL || whole->counts_rows;
    (*table)->reading = whole->reading;
    (*table)->origin = whole->origin;
    for (size_t j = 0; j < whole->names.count; j++) {
        BF_TRY(add_column(split, part, j, *table, error));
    }
    return BF_OK;
}

bf_status bf_blame_part(const bf_input *column, size_t part, bf_status status, bf_error *error) {
    if (bf_is_own_failure(status) && *column->name != '\0') {
        bf_prefix_message(error, "%.60s '%.60s': ", column->name, column->levels.items[part]);
    }
    return status;
}

typedef struct {
    const bf_call *call;
    const bf_options *options;
    const char *stage;
    bf_part_work work;
    void *context;
    size_t count;
    size_t failed; /* the earliest part that has */
    bf_status status;
} shared_work;

static void work_on_part(shared_work *all, size_t part) {
    bf_error error = {""};
    bf_lock();
    bool is_needed = part < all->failed;
    bf_unlock();
    if (!is_needed) {
        return;
    }
    bf_status status = bf_thread_index() == 0
                           ? bf_report_share(all->call->options, all->stage,
                                             (double)part / (double)all->count, &error)
                           : BF_OK;
    status = status == BF_OK ? all->work(all->context, part, all->options, &error) : status;
    bf_lock();
    if (status != BF_OK && part < all->failed) {
        all->failed = part;
        all->status = BF_FAIL_FROM(all->call->error, status, &error);
    }
    bf_unlock();
}

static bf_status share_out(shared_work all, bf_options *options, bf_dealing dealing) {
    BF_TRY(bf_options_set_number(options, "threads", 1, all.call->error));
    bf_options_set_progress(options, NULL, NULL);
    if (dealing == BF_IN_TURN) { // NOLINT(bugprone-branch-clone): the schedules differ
#pragma omp parallel for schedule(static, 1) num_threads(bf_threads_for(INFINITY))
        for (size_t part = 0; part < all.count; part++) {
            work_on_part(&all, part);
        }
    } else {
#pragma omp parallel for schedule(dynamic) num_threads(bf_threads_for(INFINITY))
        for (size_t part = 0; part < all.count; part++) {
            work_on_part(&all, part);
        }
    }
    return all.status;
}

bf_status bf_for_each_part(const bf_call *call, const bf_options *options, size_t count,
                           bf_dealing dealing, const char *stage, bf_part_work work,
                           void *context) {
    bf_options *own = NULL;
    bf_status status = bf_options_copy(options, &own, call->error);
    /* With too few parts to keep the threads busy, each part gets all of them in turn. */
    bool is_parallel = count > 1 && count >= (size_t)bf_threads_for(INFINITY);
    for (size_t part = 0; status == BF_OK && !is_parallel && part < count; part++) {
        status = work(context, part, own, call->error);
    }
    if (status == BF_OK && is_parallel) {
        status = share_out((shared_work){call, own, stage, work, context, count, SIZE_MAX, BF_OK},
                           own, dealing);
    }
    bf_options_free(own);
    return status;
}

bf_status bf_match_parts(bf_call *call, const bf_by *by, const bf_split *split, size_t **levels) {
    BF_TRY(BF_NEW(&call->scratch, *levels, split->column.levels.count, call->error));
    for (size_t part = 0; part < split->column.levels.count; part++) {
        size_t row = *bf_rows_of_part(split, part);
        bf_status status =
            bf_find_by_level(by, split->column.levels.items[part], &(*levels)[part], call->error);
        if (status != BF_OK) {
            const size_t *lines = split->table->lines;
            bf_prefix_message(call->error, "%s %zu: ", lines != NULL ? "line" : "row",
                              lines != NULL ? lines[row] : row + 1);
            return status;
        }
    }
    return BF_OK;
}
