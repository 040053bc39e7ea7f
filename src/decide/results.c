/* The tables and summaries that decisions return. */
#include "decide/points.h"

#include <math.h>

bf_status bf_add_result_column(bf_table *table, const bf_input *like, double **values,
                               bf_error *error) {
    bf_strings levels = {0};
    bf_text name = {.arena = &table->arena};
    bf_text_add(&name, "%s", like->name);
    while (!name.failed && bf_strings_find(&table->names, bf_text_peek(&name)) != SIZE_MAX) {
        bf_text_add(&name, "_");
    }
    const char *distinct = NULL;
    BF_TRY(bf_text_finish(&name, &distinct, error));
    BF_TRY(bf_strings_add_all(&levels, &like->levels, &table->arena, error));
    BF_TRY(BF_NEW(&table->arena, *values, table->rows, error));
    bf_matrix_fill(bf_matrix_of(*values, table->rows, 1), NAN);
    return bf_table_add(table, distinct,
                        (bf_column){*values, 1, like->type, levels.items, levels.count, NULL},
                        error);
}

json_t *bf_put_numbers(bf_summary *summary, json_t *parent, const char *key, const double *values,
                       size_t count, size_t stride) {
    json_t *list = bf_summary_put(summary, parent, key, json_array());
    for (size_t i = 0; i < count; i++) {
        bf_summary_put(summary, list, NULL, bf_json_number(values[i * stride]));
    }
    return list;
}

void bf_put_axis(bf_summary *summary, json_t *object, const bf_input *input) {
    bf_summary_put(summary, object, "name", bf_json_text(input->name));
    bf_summary_put(summary, object, "type", bf_json_text(bf_type_name(input->type)));
    json_t *levels = bf_summary_put(summary, object, "levels", json_array());
    for (size_t k = 0; k < input->levels.count; k++) {
        bf_summary_put(summary, levels, NULL, bf_json_text(input->levels.items[k]));
    }
}

void bf_put_heading(bf_call *call, bf_summary *summary, const char *kind, const char *target) {
    bf_summary_set(summary, "kind", bf_json_text(kind));
    bf_summary_set(summary, "target", bf_json_text(target));
    bf_summary_set(summary, "level", bf_json_number(bf_option_number(call->options, "level")));
}

bf_status bf_end_decision(bf_call *call, bf_status status, bf_summary *made, bf_summary **summary,
                          bf_table **table) {
    bf_summary *finished = NULL;
    status = bf_summary_finish(made, status, &finished, call->error);
    if (status == BF_OK && table != NULL) {
        *table = call->table;
        call->table = NULL;
    }
    if (status == BF_OK && summary != NULL) {
        *summary = finished;
    } else {
        bf_summary_free(finished);
    }
    return bf_call_end(call, status, NULL);
}
