#include "model/model.h"

#include <math.h>
#include <string.h>

/* Relative. Fractional counts add up differently in another order. */
static const double COUNT_TOLERANCE = 1e-9;

static bf_status make_room_for_members(bf_model *model, size_t more, bf_error *error) {
    bf_member **members = NULL;
    BF_TRY(BF_NEW(&model->arena, members, model->member_count + more, error));
    for (size_t k = 0; k < model->member_count; k++) {
        members[k] = model->members[k];
    }
    model->members = members;
    return BF_OK;
}

bf_status bf_model_add_member(bf_model *model, const bf_options *options, bf_member **member,
                              bf_error *error) {
    BF_TRY(make_room_for_members(model, 1, error));
    bf_member **place = &model->members[model->member_count++];
    BF_TRY(bf_member_new(options, &model->roles.inputs, &model->arena, place, error));
    *member = *place;
    return BF_OK;
}

static bool are_same_input(const bf_input *a, const bf_input *b) {
    bool same =
        strcmp(a->name, b->name) == 0 && a->type == b->type && a->levels.count == b->levels.count;
    for (size_t i = 0; same && i < a->levels.count; i++) {
        same = strcmp(a->levels.items[i], b->levels.items[i]) == 0;
    }
    return same;
}

static bool have_same_columns(const bf_model *a, const bf_model *b) {
    bool same = a->roles.inputs.count == b->roles.inputs.count;
    for (size_t d = 0; same && d < a->roles.inputs.count; d++) {
        const bf_input *input = &a->roles.inputs.items[d];
        same = are_same_input(input, &b->roles.inputs.items[d]) &&
               (input->type == BF_COLUMN_CATEGORY ||
                (a->ranges[d].low == b->ranges[d].low && a->ranges[d].high == b->ranges[d].high));
    }
    for (bf_role role = BF_TARGET; same && role < BF_ROLE_COUNT; role++) {
        same = bf_are_same_text(a->roles.columns[role], b->roles.columns[role]);
    }
    return same;
}

/* Offsets and known noise are on a member's scale, so members that share them must share that. */
bool bf_model_admits(const bf_model *model, const bf_member *member) {
    const bf_member *lead = bf_lead(model);
    double rows = bf_model_row_count(model);
    bool needs_same_scale = model->roles.columns[BF_OFFSET] != NULL ||
                            model->roles.columns[BF_NOISE] != NULL || lead->options->mean != NULL;
    return rows > 0 && fabs(member->statistics.target.count - rows) <= COUNT_TOLERANCE * rows &&
           member->statistics.hash == lead->statistics.hash &&
           member->options->mean == lead->options->mean &&
           (!needs_same_scale ||
            bf_likelihoods_share_scale(&lead->likelihood, &member->likelihood));
}

static bool leads(const bf_member *a, const bf_member *b) {
    return a->weight != b->weight
               ? a->weight > b->weight
               : bf_member_integrated_evidence(a) > bf_member_integrated_evidence(b);
}

/* Inserts a member by its weight, in a list that has room for one more. */
static void insert_member(bf_model *model, bf_member *member) {
    size_t place = model->member_count++;
    for (; place > 0 && leads(member, model->members[place - 1]); place--) {
        model->members[place] = model->members[place - 1];
    }
    model->members[place] = member;
}

static bf_status take_warnings(bf_model *model, const bf_model *other, bf_error *error) {
    for (size_t i = 0; i < other->warnings.count; i++) {
        const char *warning = other->warnings.items[i];
        if (bf_strings_find(&model->warnings, warning) == SIZE_MAX) {
            BF_TRY(bf_strings_add(&model->warnings, &model->arena, error, "%s", warning));
        }
    }
    return BF_OK;
}

bf_status bf_model_join(bf_model *model, bf_model *other, double share, bf_error *error) {
    bf_model **end = &model->joined;
    while (*end != NULL) {
        end = &(*end)->joined;
    }
    *end = other;
    if (!(share > 0 && share < 1)) {
        return BF_FAIL(error, BF_ERROR_USAGE, "a member's share must lie between 0 and 1, not %g",
                       share);
    }
    bool is_admitted = have_same_columns(model, other);
    for (size_t k = 0; k < other->member_count; k++) {
        is_admitted &= bf_model_admits(model, other->members[k]);
    }
    if (!is_admitted) {
        return BF_FAIL(error, BF_ERROR_DATA,
                       "members must have the same rows and columns, and with an offset or a noise "
                       "column the same scale");
    }
    BF_TRY(take_warnings(model, other, error));
    BF_TRY(make_room_for_members(model, other->member_count, error));
    for (size_t k = 0; k < model->member_count; k++) {
        model->members[k]->weight *= 1 - share;
    }
    for (size_t k = 0; k < other->member_count; k++) {
        other->members[k]->weight *= share;
        insert_member(model, other->members[k]);
    }
    other->member_count = 0;
    return BF_OK;
}

void bf_model_free(bf_model *model) {
    if (model != NULL) {
        for (size_t k = 0; k < model->member_count; k++) {
            bf_member_release(model->members[k]);
        }
        bf_model_free(model->joined);
        bf_arena_free(&model->by_arena);
        bf_arena_free(&model->level_arena);
        bf_arena_free(&model->arena);
    }
}

bool bf_model_is_mixture(const bf_model *model) {
    return model->member_count > 1 || bf_lead(model)->node_count > 0;
}

bool bf_model_is_plain(const bf_model *model) {
    bool is_plain = true;
    for (size_t k = 0; k < model->member_count; k++) {
        is_plain &= bf_likelihood_is_plain(&model->members[k]->likelihood);
    }
    return is_plain;
}

double bf_model_integrated_evidence(const bf_model *model) {
    double total = bf_member_integrated_evidence(bf_lead(model));
    for (size_t k = 1; k < model->member_count; k++) {
        total = bf_log_add(total, bf_member_integrated_evidence(model->members[k]));
    }
    return total - log((double)model->member_count);
}

const bf_member *bf_model_node_at(const bf_model *model, const double *weights, double place) {
    for (size_t k = 0;; k++) {
        double weight = weights != NULL ? weights[k] : model->members[k]->weight;
        if (place <= weight || k + 1 == model->member_count) {
            return bf_node_at_place(model->members[k], place / weight);
        }
        place -= weight;
    }
}
