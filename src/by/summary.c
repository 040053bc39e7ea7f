/* The summary of a model for each level. */
#include "by/split.h"
#include "explain/explain.h"

#include <math.h>

enum {
    MOST_LISTED = 20,
    WIDEST_NAME = 40
};

/* The fields that all the levels share. Every other is null, so that none passes for the whole's.
 */
static bool is_shared(const char *key) {
    static const char *const KEYS[] = {
        "model",    "target",   "offset",     "noise_column", "count_column", "censored",
        "exposure", "trials",   "net_target", "inputs",       "input_types",  "time",
        "zone",     "estimate", "level",      "warnings",     "increasing",   "decreasing"};
    return bf_strings_find(&(bf_strings){(const char **)KEYS, BF_LENGTH(KEYS)}, key) != SIZE_MAX;
}

static void clear_own_fields(bf_summary *summary) {
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach(summary->root, key, value) {
        if (!is_shared(key)) {
            bf_summary_set(summary, key, json_null());
        }
    }
    summary->covariance.data = NULL;
    summary->text = (bf_text){.arena = &summary->arena};
}

typedef struct {
    const bf_by *by;
    json_t **summaries;
} collection;

static bf_status summarise_level(void *context, size_t level, const bf_options *options,
                                 bf_error *error) {
    const collection *all = context;
    bf_model *model = NULL;
    bf_summary *own = NULL;
    if (all->by->models[level].size == 0) {
        return BF_OK;
    }
    bf_status status = bf_open_level(all->by, level, &model, error);
    status = status == BF_OK ? bf_model_summary(model, options, &own, error) : status;
    status =
        status == BF_OK ? BF_ASSIGN(all->summaries[level], bf_summary_fields(own), error) : status;
    bf_summary_free(own);
    bf_model_free(model);
    return status;
}

static bf_status put_levels(bf_call *call, const bf_by *by, bf_summary *summary) {
    const bf_strings *levels = &by->column.levels;
    collection all = {.by = by};
    BF_TRY(BF_NEW(&call->scratch, all.summaries, levels->count, call->error));
    bf_status status = bf_for_each_part(call, call->options, levels->count, BF_AS_THEY_COME,
                                        "describing each level", summarise_level, &all);
    json_t *object = bf_summary_set(summary, "by", json_object());
    for (size_t k = 0; k < levels->count; k++) {
        if (all.summaries[k] != NULL) {
            bf_summary_put(summary, object, levels->items[k], all.summaries[k]);
        }
    }
    return status;
}

static void describe_level(const bf_by *by, size_t k, size_t width, bf_summary *summary) {
    bf_level_facts facts = by->facts[k];
    bool is_scored = facts.held_out_rows > 0;
    bf_summary_add_padded(summary, by->column.levels.items[k], width);
    if (by->models[k].size == 0) {
        bf_text_add(&summary->text, " %9s\n", "failed");
        return;
    }
    bf_text_add(&summary->text, " %9.12g %14s %9s%s %9.0f\n", facts.rows,
                bf_summary_digits(is_scored ? facts.rmse : NAN, 3).text,
                bf_summary_digits(is_scored ? round(100 * facts.coverage) : NAN, 3).text,
                is_scored ? "%" : " ", facts.warnings);
}

static void describe_levels(const bf_by *by, bf_summary *summary) {
    size_t count = by->column.levels.count;
    size_t width = bf_max(BF_LABEL_WIDTH - 1, bf_visible_width(by->column.name));
    for (size_t k = 0; k < bf_min(count, MOST_LISTED); k++) {
        width = bf_max(width, bf_min(WIDEST_NAME, bf_visible_width(by->column.levels.items[k])));
    }
    bf_text_add(&summary->text, "\n");
    bf_summary_add_padded(summary, by->column.name, width);
    bf_text_add(&summary->text, " %9s %14s %10s %9s\n", "rows", "held-out RMSE", "coverage",
                "warnings");
    for (size_t k = 0; k < bf_min(count, MOST_LISTED); k++) {
        describe_level(by, k, width, summary);
    }
    if (count > MOST_LISTED) {
        bf_text_add(&summary->text, "and %zu more\n", count - MOST_LISTED);
    }
    bf_text_add(
        &summary->text,
        "\nFor one level's own summary, use show --only LEVEL, or only(level) in Python.\n");
}

static void describe_whole(const bf_model *model, bf_level_facts total, size_t failed,
                           bf_summary *summary) {
    const bf_by *by = model->by;
    bf_text *text = &summary->text;
    size_t count = by->column.levels.count - failed;
    bf_strings names = {0};
    bf_text_add(text, "%zu %s, one for each %s, of %.12g rows in all\n\n", count,
                count == 1 ? "model" : "models", by->column.name, total.rows);
    if (total.held_out_rows > 0) {
        bf_summary_start_line(summary, "Held out");
        bf_text_add(text, "95%% intervals cover %.1f%% of %.0f rows\n",
                    100 * total.coverage / total.held_out_rows, total.held_out_rows);
    }
    bf_summary_start_line(summary, "Target");
    bf_text_add(text, "%s\n", model->roles.columns[BF_TARGET]);
    bf_summary_start_line(summary, "Inputs");
    summary->failed |=
        bf_inputs_names(&model->roles.inputs, &summary->arena, &names, NULL) != BF_OK;
    bf_text_add_names(text, names.items, names.count, MOST_LISTED);
    bf_text_add(text, "\n");
    bf_describe_directions(bf_lead(model), summary);
    if (failed > 0) {
        bf_summary_start_line(summary, "Failed");
        bf_text_add(text, "%zu more, for which there is no model\n", failed);
    }
    describe_levels(by, summary);
}

bf_status bf_by_summarise(bf_call *call, const bf_model *model, bf_summary *summary) {
    const bf_by *by = model->by;
    bf_level_facts total = {0};
    clear_own_fields(summary);
    bf_summary_set(summary, "by_column", json_string(by->column.name));
    json_t *failures = bf_summary_set(summary, "by_failures", json_object());
    for (size_t k = 0; k < by->column.levels.count; k++) {
        total.rows += by->facts[k].rows;
        total.held_out_rows += by->facts[k].held_out_rows;
        total.coverage += by->facts[k].held_out_rows * by->facts[k].coverage;
        if (by->models[k].size == 0) {
            bf_summary_put(summary, failures, by->column.levels.items[k],
                           bf_json_text(by->notes.items[k]));
        }
    }
    bf_summary_set(summary, "rows", bf_json_count(total.rows));
    describe_whole(model, total, json_object_size(failures), summary);
    return bf_option_flag(call->options, "brief") ? BF_OK : put_levels(call, by, summary);
}
