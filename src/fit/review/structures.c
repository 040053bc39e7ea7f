/* The structures that an automatic fit tries beside the kernel that it chose. With a few hundred
 * rows, that kernel's many lengths fit some of the noise, and so it is too sure of itself. These
 * are stiffer, each in its own way, so their average errs less and knows its doubt. */
#include "fit/review/review.h"

#include "kernel/geometry.h"
#include "select/tuning.h"

#include <string.h>

enum {
    DIGITS = 6,
    MOST_CATEGORIES = 12, /* for a term of its own each */
    MOST_ADDENDS = 30,    /* numbers, likewise */
    /* Among more, a line with a faint curve beside it does as well as the line alone. */
    MOST_SITES_FOR_A_LINE = 500,
    /* Among so few, a chosen kernel can predict even left-out noise. */
    FEW_SITES = 100
};

/* Of the lengths of the additive terms. That of the usual prior is three times as much. */
static const double STIFF_LOG_SD = 0.6;

/* A share of the plain mean's RMSE. A fit whose left-out RMSE is lower has found something, so
 * beyond FEW_SITES noise alone is not tried as a member. */
static const double CLEAR_SIGNAL = 0.8;

typedef struct {
    bf_call *call;
    const bf_inputs *inputs;
    bf_extent *extents;
    bf_text text;
    bf_structures *list;
    const bf_kernel_node *sphere; /* a leaf of the chosen kernel that has one, or NULL */
} writer;

static bool is_number(const writer *w, size_t d) {
    return w->inputs->items[d].type != BF_COLUMN_CATEGORY;
}

/* A term along a longitude would tear the sphere, so the latitude stands for the whole place. */
static bool is_axis(const writer *w, size_t d) {
    return is_number(w, d) && (w->sphere == NULL || d != w->sphere->columns[w->sphere->longitude]);
}

static bool is_place(const writer *w, size_t d) {
    return w->sphere != NULL && d == w->sphere->columns[w->sphere->longitude + 1];
}

static void add_place(writer *w) {
    const size_t *columns = w->sphere->columns + w->sphere->longitude;
    bf_expr_open_call(&w->text, "sphere", w->inputs, columns, 2);
    bf_text_add(&w->text, ")");
}

/* Writes "name(a, log(b)" for the own numbers from `first` to before `end`. */
static void open_call(writer *w, const char *name, size_t first, size_t end) {
    const char *joint = "";
    bf_text_add(&w->text, "%s%s(", w->text.length > 0 ? " + " : "", name);
    for (size_t d = first; d < end; d++) {
        if (!is_axis(w, d)) {
            continue;
        }
        bf_text_add(&w->text, "%s", joint);
        joint = ", ";
        if (is_place(w, d) && strcmp(name, "linear") != 0) {
            add_place(w);
        } else {
            bf_expr_add_input(&w->text, w->inputs, bf_last_form(w->inputs, d));
        }
    }
}

/* Writes the median of the usual prior on a length, in a term of so many columns. */
static void add_usual_length(writer *w, size_t d, size_t columns) {
    size_t form = bf_last_form(w->inputs, d);
    double scale = is_place(w, d) ? bf_sphere_scale(w->sphere, w->call->member->gp->rows.inputs)
                                  : bf_moments_scale(w->extents[form].moments, false);
    double length =
        scale * exp(BF_LENGTH_PRIOR.shift) * pow((double)columns, BF_LENGTH_POWER_OF_COLUMNS);
    bf_expr_add_point(&w->text, w->inputs, &form, 1, &length, false, DIGITS);
}

/* Writes a line in the numbers, and an effect for each level of each category. */
static void add_line(writer *w) {
    bool has_many = bf_inputs_count_categories(w->inputs) > MOST_CATEGORIES;
    if (bf_inputs_count_numbers(w->inputs) > 0) {
        open_call(w, "linear", 0, bf_own_count(w->inputs));
        bf_text_add(&w->text, ")");
    }
    for (size_t d = 0; !has_many && d < bf_own_count(w->inputs); d++) {
        if (!is_number(w, d)) {
            open_call(w, "category", 0, 0);
            bf_expr_add_input(&w->text, w->inputs, d);
            bf_text_add(&w->text, ", correlation=0)");
        }
    }
    if (has_many) {
        open_call(w, "category", 0, 0);
        bf_text_add(&w->text, ")");
    }
    /* Slopes that vary by group would otherwise take up what a treatment does to the slope. */
    if (w->call->member->spec.group_basis != NULL && bf_inputs_count_numbers(w->inputs) > 0 &&
        bf_inputs_have_category(w->inputs)) {
        open_call(w, "linear", 0, bf_own_count(w->inputs));
        bf_text_add(&w->text, ") * category(correlation=0)");
    }
}

static void close_joint_term(writer *w) {
    bf_text_add(&w->text, ")%s", bf_inputs_have_category(w->inputs) ? " * category" : "");
}

/* Writes a term in all the inputs, which count alike once they are standardised. */
static void add_isotropic(writer *w) {
    const char *joint = ", length=[";
    open_call(w, "matern32", 0, bf_own_count(w->inputs));
    for (size_t d = 0; d < bf_own_count(w->inputs); d++) {
        if (is_axis(w, d)) {
            bf_text_add(&w->text, "%s", joint);
            add_usual_length(w, d, bf_inputs_count_numbers(w->inputs));
            joint = ", ";
        }
    }
    bf_text_add(&w->text, "]");
    close_joint_term(w);
}

static void add_addends(writer *w) {
    for (size_t d = 0; d < bf_own_count(w->inputs); d++) {
        if (is_axis(w, d)) {
            open_call(w, "matern32", d, d + 1);
            bf_text_add(&w->text, ", length~lognormal(");
            add_usual_length(w, d, 1);
            bf_text_add(&w->text, ", %g))", STIFF_LOG_SD);
        }
    }
}

/* Lists what has been written, and starts anew. */
static bf_status finish(writer *w, bf_claim claim, bool varies_noise) {
    bf_structure *structure = &w->list->items[w->list->count++];
    *structure = (bf_structure){.claim = claim, .varies_noise = varies_noise};
    BF_TRY(bf_text_finish(&w->text, &structure->kernel, w->call->error));
    w->text = (bf_text){.arena = &w->call->scratch};
    return BF_OK;
}

static bf_status list_for_table(writer *w) {
    add_line(w);
    add_isotropic(w);
    BF_TRY(finish(w, BF_FLEXIBLE, false));
    if (bf_inputs_count_numbers(w->inputs) <= MOST_ADDENDS) {
        add_line(w);
        add_addends(w);
        BF_TRY(finish(w, BF_FLEXIBLE, false));
    }
    if (!w->call->member->review.has_uneven_noise) {
        return BF_OK;
    }
    add_line(w);
    add_isotropic(w);
    return finish(w, BF_FLEXIBLE, true);
}

/* Only the term that bridges gaps has lengths that an automatic fit does not estimate. */
bool bf_bridges_gaps(const bf_member *member) {
    const bf_kernel *kernel = &member->gp->kernel;
    bool bridges = false;
    for (size_t p = 0; member->gp->problem.solver->is_local && p < kernel->parameter_count; p++) {
        bridges |=
            kernel->parameters[p].kind == BF_PARAMETER_LENGTH && !kernel->parameters[p].is_free;
    }
    return bridges;
}

/* Near rows say little of wide gaps. A sum of scales soon falls back to its trend there, while one
 * rough term carries the values at the edge across. Their average has the doubt between the two. */
static bf_status list_for_gaps(writer *w) {
    bf_kernel_node rough = *bf_node_find(w->call->member->gp->kernel.root, bf_node_is_stationary);
    rough.type = bf_matern_type(0.5);
    bf_leaf_open_call(w->inputs, &rough, &w->text);
    close_joint_term(w);
    return finish(w, BF_FLEXIBLE, false);
}

static bool has_logged_input(const bf_inputs *inputs) {
    bool has = false;
    for (size_t d = 0; d < bf_own_count(inputs); d++) {
        has |= bf_last_form(inputs, d) != d;
    }
    return has;
}

static bf_status list_noise(writer *w) {
    bf_text_add(&w->text, "constant(sd=0)");
    return finish(w, BF_ONLY_NOISE, false);
}

bf_status bf_list_structures(bf_call *call, bf_held_out scores, bf_structures *list) {
    const bf_member *member = call->member;
    size_t sites = bf_member_site_count(member);
    writer w = {call, member->inputs,
                NULL, {.arena = &call->scratch},
                list, bf_node_find(member->gp->kernel.root, bf_node_has_sphere)};
    BF_TRY(BF_NEW(&call->scratch, w.extents, w.inputs->count, call->error));
    bf_extents_add(w.extents, &member->gp->rows);
    list->count = 0;
    if (bf_bridges_gaps(member)) {
        return list_for_gaps(&w);
    }
    if (member->gp->problem.has_broad_part) {
        return list_noise(&w);
    }
    if (bf_inputs_count_numbers(w.inputs) > 1) {
        BF_TRY(list_for_table(&w));
    } else if (has_logged_input(w.inputs)) {
        open_call(&w, "matern52", 0, bf_own_count(w.inputs));
        close_joint_term(&w);
        BF_TRY(finish(&w, BF_FLEXIBLE, false));
    }
    if (sites <= MOST_SITES_FOR_A_LINE) {
        add_line(&w);
        BF_TRY(finish(&w, BF_STRAIGHT, false));
    }
    if (sites > FEW_SITES && scores.rmse < CLEAR_SIGNAL * scores.spread) {
        return BF_OK;
    }
    return list_noise(&w);
}
