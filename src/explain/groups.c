/* What a summary says of groups. */
#include "explain/explain.h"

#include "gp/groups.h"

#include <math.h>
#include <string.h>

enum {
    DIGITS = 4
};

/* Names what varies as its coefficient is named: "intercept", "day" or "day*drug". */
static void name_term(const bf_inputs *inputs, bf_group_term term, bf_text *text) {
    if (term.varied != NULL) {
        bf_text_add(text, "%s",
                    term.varied->basis != NULL ? term.varied->basis->text
                                               : inputs->items[*term.varied->columns].name);
    }
    for (size_t d = 1; d < term.levels->column_count; d++) {
        bf_text_add(text, "%s%s", text->length > 0 ? "*" : "",
                    inputs->items[term.levels->columns[d]].name);
    }
    bf_text_add(text, "%s", text->length == 0 ? "intercept" : "");
}

/* Returns the interval of the sd over its value; NaN if it was fixed. */
static bf_range relative_interval(const bf_member *member, bf_group_term term,
                                  bf_summary *summary) {
    const bf_kernel_node *leaves[] = {term.levels, term.varied};
    for (size_t k = 0; k < BF_LENGTH(leaves) && leaves[k] != NULL; k++) {
        bf_text unused = {.arena = &summary->arena};
        bf_estimate_row row;
        if (bf_hyperparameter_at(member, bf_leaf_index(leaves[k], BF_PARAMETER_SD, 0),
                                 bf_summary_number(summary, "level"), &unused, &row)) {
            return (bf_range){row.lower / row.value, row.upper / row.value};
        }
    }
    return (bf_range){NAN, NAN};
}

/* A group's part is a component too, which is worded here by its meaning and not by its kernel. */
static void word_component(size_t index, const char *group, const char *term, bf_summary *summary) {
    json_t *entry = json_array_get(json_object_get(summary->root, "components"), index);
    bool is_level = strcmp(term, "intercept") == 0;
    bf_text words = {.arena = &summary->arena};
    if (entry == NULL) {
        return;
    }
    bf_text_add(&words, "each %s's departure in %s%s", group, is_level ? "level" : "the effect of ",
                is_level ? "" : term);
    bf_summary_put(summary, entry, "kind", json_string("group"));
    bf_summary_put(summary, entry, "description", words.failed ? NULL : json_string(words.data));
}

void bf_put_groups(const bf_member *member, bf_summary *summary) {
    const bf_kernel *kernel = &member->gp->kernel;
    json_t *list = bf_summary_set(summary, "groups", json_array());
    for (size_t k = 0; member->inputs->groups > 0 && k < kernel->summands; k++) {
        bf_group_term term = bf_group_term_of(kernel, bf_kernel_summand(kernel, k));
        if (term.levels == NULL) {
            continue;
        }
        const bf_input *group = &member->inputs->items[*term.levels->columns];
        double sd = bf_group_term_sd(term, member->gp->problem.values);
        bf_range interval = relative_interval(member, term, summary);
        bf_text name = {.arena = &summary->arena};
        name_term(member->inputs, term, &name);
        json_t *entry = bf_summary_put(summary, list, NULL, json_object());
        bf_summary_put(summary, entry, "name", json_string(group->name));
        bf_summary_put(summary, entry, "term", name.failed ? NULL : json_string(name.data));
        bf_summary_put(summary, entry, "sd", bf_json_number(sd));
        bf_summary_put(summary, entry, "lower", bf_json_number(sd * interval.low));
        bf_summary_put(summary, entry, "upper", bf_json_number(sd * interval.high));
        bf_summary_put(summary, entry, "count", bf_json_count((double)group->levels.count));
        word_component(k, group->name, bf_text_peek(&name), summary);
    }
}

static const char *text_of(const json_t *entry, const char *key) {
    return json_string_value(json_object_get(entry, key));
}

void bf_describe_groups(bf_summary *summary) {
    static const char *const NUMBERS[] = {"sd", "lower", "upper"};
    const json_t *groups = json_object_get(summary->root, "groups");
    size_t widths[2] = {strlen("Group"), strlen("Term")};
    if (json_array_size(groups) == 0) {
        return;
    }
    for (size_t k = 0; k < json_array_size(groups); k++) {
        widths[0] = bf_max(widths[0], bf_visible_width(text_of(json_array_get(groups, k), "name")));
        widths[1] = bf_max(widths[1], bf_visible_width(text_of(json_array_get(groups, k), "term")));
    }
    bf_text_add(&summary->text, "\n");
    bf_summary_add_padded(summary, "Group", widths[0] + 2);
    bf_summary_add_padded(summary, "Term", widths[1]);
    bf_text_add(&summary->text, " %13s %17g%% interval\n", "sd",
                100 * bf_summary_number(summary, "level"));
    for (size_t k = 0; k < json_array_size(groups); k++) {
        const json_t *entry = json_array_get(groups, k);
        bf_summary_add_padded(summary, text_of(entry, "name"), widths[0] + 2);
        bf_summary_add_padded(summary, text_of(entry, "term"), widths[1]);
        for (size_t i = 0; i < BF_LENGTH(NUMBERS); i++) {
            const json_t *value = json_object_get(entry, NUMBERS[i]);
            double number = json_is_number(value) ? json_number_value(value) : NAN;
            bf_text_add(&summary->text, " %13s", bf_summary_digits(number, DIGITS).text);
        }
        bf_text_add(&summary->text, "\n");
    }
}
