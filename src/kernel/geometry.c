#include "kernel/geometry.h"

#include <string.h>

static bool is_sphere(const bf_expr *argument) {
    return argument->key == NULL && argument->kind == BF_EXPR_CALL &&
           strcmp(argument->name, "sphere") == 0;
}

static bf_status check_sphere(const bf_expr *sphere, bool is_first, bf_error *error) {
    bool has_names = bf_expr_child_count(sphere) == 2;
    for (const bf_expr *column = sphere->first; column != NULL; column = column->next) {
        has_names &= column->kind == BF_EXPR_NAME && column->key == NULL;
    }
    if (!has_names) {
        return BF_EXPR_FAIL(sphere, error,
                            "sphere takes two columns of degrees, as in matern32(sphere(lon, lat), "
                            "length=500)");
    }
    if (!is_first) {
        return BF_EXPR_FAIL(sphere, error,
                            "a kernel takes one sphere; for two places, multiply two kernels");
    }
    return BF_OK;
}

bf_status bf_call_open_sphere(const bf_expr *call, bf_arena *arena, bf_expr *opened,
                              size_t *longitude, bf_error *error) {
    bf_expr **link = &opened->first;
    size_t position = 0;
    *opened = *call;
    *longitude = SIZE_MAX;
    for (const bf_expr *argument = call->first; argument != NULL; argument = argument->next) {
        if (is_sphere(argument)) {
            BF_TRY(check_sphere(argument, *longitude == SIZE_MAX, error));
            *longitude = position;
        }
        const bf_expr *end = is_sphere(argument) ? NULL : argument->next;
        for (const bf_expr *part = is_sphere(argument) ? argument->first : argument; part != end;
             part = part->next) {
            BF_TRY(BF_COPY(arena, *link, part, 1, error));
            link = &(*link)->next;
        }
        position += argument->key == NULL;
    }
    return BF_OK;
}

static bf_status check_place(const bf_inputs *inputs, const bf_kernel_node *leaf, bf_error *error) {
    if (!bf_node_is_stationary(leaf)) {
        return BF_EXPR_FAIL(leaf->source, error, "%s takes no sphere; se, rq and the Materns do",
                            bf_node_name(leaf));
    }
    for (size_t d = leaf->longitude; d < leaf->longitude + 2; d++) {
        const bf_input *input = &inputs->items[leaf->columns[d]];
        if (input->type != BF_COLUMN_NUMBER) {
            return BF_EXPR_FAIL(leaf->source, error, "sphere needs degrees, but '%.60s' is a %s",
                                input->name, bf_type_name(input->type));
        }
    }
    return BF_OK;
}

/* A tilt asks for rotation by itself. */
static bf_status read_rotation(bf_kernel_node *leaf, bf_error *error) {
    const bf_expr *rotate = bf_call_argument(leaf->source, "rotate");
    const bf_expr *tilt = bf_call_argument(leaf->source, "tilt");
    const bf_expr *cause = rotate != NULL ? rotate : tilt;
    bool is_rotated = true;
    if (cause == NULL) {
        return BF_OK;
    }
    BF_TRY(bf_call_flag(leaf->source, "rotate", &is_rotated, error));
    if (!is_rotated) {
        return tilt == NULL ? BF_OK : BF_EXPR_FAIL(tilt, error, "a tilt needs rotate=true");
    }
    if (leaf->geometry == BF_GEOMETRY_SPHERE) {
        return BF_EXPR_FAIL(cause->key, error,
                            "a sphere has one length in every direction, so it cannot be rotated; "
                            "over a small region, rotate the columns without it");
    }
    if (leaf->column_count < 2 || leaf->column_count > BF_MOST_ROTATED_COLUMNS) {
        return BF_EXPR_FAIL(cause->key, error, "rotate needs two or three columns, not %zu",
                            leaf->column_count);
    }
    leaf->geometry = BF_GEOMETRY_ROTATED;
    return BF_OK;
}

bf_status bf_leaf_read_columns(const bf_inputs *inputs, bf_kernel_node *leaf, bf_arena *arena,
                               bf_error *error) {
    bf_expr opened;
    size_t longitude = SIZE_MAX;
    BF_TRY(bf_call_open_sphere(leaf->source, arena, &opened, &longitude, error));
    BF_TRY(bf_call_columns(&opened, inputs, leaf->type->operands == BF_TAKES_CATEGORIES, arena,
                           &leaf->columns, &leaf->column_count, error));
    if (longitude != SIZE_MAX) {
        leaf->geometry = BF_GEOMETRY_SPHERE;
        leaf->longitude = longitude;
        BF_TRY(check_place(inputs, leaf, error));
    }
    if (bf_node_is_wandering(leaf)) {
        return bf_leaf_read_order(leaf, error);
    }
    return bf_node_is_stationary(leaf) ? read_rotation(leaf, error) : BF_OK;
}

void bf_leaf_open_call(const bf_inputs *inputs, const bf_kernel_node *leaf, bf_text *text) {
    bf_text_add(text, "%s(", bf_node_name(leaf));
    for (size_t d = 0; d < leaf->column_count; d++) {
        bool opens = bf_is_on_sphere(leaf, d) && d == leaf->longitude;
        bf_text_add(text, "%s%s", d > 0 ? ", " : "", opens ? "sphere(" : "");
        bf_expr_add_input(text, inputs, leaf->columns[d]);
        bf_text_add(text, "%s", bf_is_on_sphere(leaf, d) && !opens ? ")" : "");
    }
    bf_text_add(text, "%s", leaf->geometry == BF_GEOMETRY_ROTATED ? ", rotate=true" : "");
    bf_text_add(text, "%s", bf_node_traits(leaf).wandering_order == 2 ? ", order=2" : "");
}
