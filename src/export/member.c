/* Writes the function that turns a member's nodes into the moments of a new observation, as
 * predict/member_marginals.c and likelihood/ do. In that code, `noise` is a variance. */
#include "export/export.h"

#include "likelihood/recipe.h"

#include <math.h>

typedef struct {
    bf_coder *code;
    const bf_member *member;
    bf_likelihood_traits traits;
    bf_recipe recipe;
    bf_error *error;
    const char *indent;
    bf_text body;
} member_writer;

static bf_text *new_line(member_writer *w) {
    return bf_text_with(&w->body, "%s", w->indent);
}

/* Writes the function that gives the log of bf_noise_factor, from a column of weights by node. */
static const char *write_shape(bf_coder *code, const char *name, const bf_noise_shape *shape,
                               bf_matrix weights) {
    bf_text body = {.arena = code->arena};
    const char *table = bf_code_table(code, bf_code_format(code, "%s_weights", name),
                                      "The weights of each input's effect.", weights);
    bf_text_add(&body, "    double sum = 0;\n");
    for (size_t d = 0, first = 0; first < shape->count; first += bf_noise_term_count(shape, d++)) {
        size_t count = bf_noise_term_count(shape, d);
        const double *range = bf_at(shape->axes, 1, d);
        if (count > 0 && shape->inputs->items[d].type == BF_COLUMN_CATEGORY) {
            bf_text_add(&body, "    sum += level_effect(%zu, %s + %zu, x[%zu]);\n", count, table,
                        first, d);
        } else if (count > 0) {
            bf_text_add(&body, "    sum += number_effect(%zu, %s + %zu, x[%zu], %s, %s);\n", count,
                        table, first, d, bf_code_number(code, range[0]),
                        bf_code_number(code, range[1]));
        }
    }
    bf_text_add(&body, "    return sum;\n");
    bf_signature signature = {"Returns the log of the factor by which the inputs scale an sd.",
                              "static double", bf_code_name(code, name),
                              bf_code_format(code, "%sconst double *x", code->node_parameter)};
    return bf_code_format(code, "%s(%sx)", bf_code_function(code, signature, &body),
                          code->node_argument);
}

static bf_status add_noise(member_writer *w) {
    bf_coder *code = w->code;
    const bf_noise_shape *shape = &w->member->gp->problem.noise_shape;
    size_t nodes = bf_node_count(w->member);
    double *variances = NULL;
    bf_matrix weights;
    BF_TRY(BF_NEW(code->arena, variances, nodes, w->error));
    BF_TRY(bf_matrix_new(shape->count, nodes, code->arena, &weights, w->error));
    for (size_t k = 0; k < nodes; k++) {
        const bf_member *node = bf_node_at(w->member, k);
        variances[k] = pow(node->posterior.noise_sd * bf_member_widening(node), 2);
        for (size_t j = 0; j < shape->count; j++) {
            *bf_at(weights, j, k) = node->gp->problem.noise_shape.weights[j];
        }
    }
    bf_text_add(new_line(w), "double noise = %s",
                bf_code_scalar(code, "noises", "The variance of the noise.", variances, nodes));
    if (shape->count > 0) {
        bf_text_add(&w->body, " * exp(2 * %s)", write_shape(code, "noise_shape", shape, weights));
    }
    bf_text_add(&w->body, ";\n");
    return BF_OK;
}

/* A calibration's shape has the mean and the variance of the normal that it replaces. */
static bf_status add_calibration(member_writer *w, const bf_calibration *c) {
    bf_coder *code = w->code;
    const char *by_inputs = "0";
    bf_matrix curves;
    BF_TRY(bf_matrix_new(c->curves.rows * c->curves.columns, 1, code->arena, &curves, w->error));
    bf_matrix_copy(c->curves, bf_matrix_of(curves.data, c->curves.rows, c->curves.columns));
    if (c->by_inputs.count > 0) {
        by_inputs = write_shape(code, "width_shape", &c->by_inputs,
                                bf_matrix_of(c->by_inputs.weights, c->by_inputs.count, 1));
    }
    bf_text_add(new_line(w),
                "double factor = calibration(%d, %s, f.mean, f.variance + noise, %s);\n",
                BF_WIDTH_KNOTS,
                bf_code_table(code, "curves", "The knots and heights of two broken lines.", curves),
                by_inputs);
    bf_text_add(new_line(w), "f.variance *= factor;\n");
    bf_text_add(new_line(w), "noise *= factor;\n");
    return BF_OK;
}

/* Adds the statements that set f, with any normal noise, and `noise` if the family has another. */
static bf_status add_node(member_writer *w, const char *function) {
    const bf_member *member = w->member;
    const bf_calibration *calibration = &member->gp->calibration;
    bf_text_add(new_line(w), "moments f = %s(%sx, %s, work);\n", function, w->code->node_argument,
                bf_likelihood_is_plain(&member->likelihood) ? "wants_sd" : "1");
    bf_text_add(new_line(w),
                "if (!isfinite(f.mean + f.variance)) {\n%s    return no_prediction;\n%s}\n",
                w->indent, w->indent);
    if (w->traits.has_noise) {
        BF_TRY(add_noise(w));
    }
    if (bf_is_calibrated(calibration)) {
        BF_TRY(add_calibration(w, calibration));
    }
    if (w->traits.adds_normal_noise) {
        bf_text_add(new_line(w), "f.variance += noise + doubt;\n");
    } else if (w->traits.has_noise) {
        bf_text_add(new_line(w), "noise += doubt;\n");
    } else if (member->inputs->fills && !member->spec.has_noise_column) {
        bf_text_add(new_line(w), "f.variance += doubt;\n");
    }
    return BF_OK;
}

static bf_status write_list(member_writer *w, const char *name, const char *comment,
                            const double *values, size_t count, const char **list) {
    double *kept = NULL;
    BF_TRY(BF_COPY(w->code->arena, kept, values, count, w->error));
    *list = count > 0 ? bf_code_table(w->code, name, comment, bf_matrix_of(kept, count, 1)) : "0";
    return BF_OK;
}

static bf_status observe_normal(member_writer *w, const char *f, const char **observation) {
    bf_coder *code = w->code;
    const bf_recipe *recipe = &w->recipe;
    const char *constants = NULL;
    const char *bounds = NULL;
    BF_TRY(write_list(w, "warp", "The constants of the warp.", recipe->constants,
                      recipe->constant_count, &constants));
    if (w->traits.has_bounds) {
        BF_TRY(write_list(w, "bounds", "The floor and the ceiling, and the same when warped.",
                          recipe->bounds, BF_LENGTH(recipe->bounds), &bounds));
        *observation = bf_code_format(code, "bounded_moments(%s, %s, %s, %s, %s)",
                                      bf_code_helper(code, recipe->warp_name, "unwarp"), constants,
                                      bounds, bf_code_number(code, recipe->skew), f);
    } else if (bf_is_warped(&w->member->likelihood)) {
        *observation = bf_code_format(
            code, "%s(%s, %s)", bf_code_helper(code, recipe->warp_name, "moments"), constants, f);
    } else {
        *observation = f;
    }
    return BF_OK;
}

/* Gives the expression for an observation's moments, from those of the function and the noise. */
static bf_status observe(member_writer *w, const char *f, const char *noise,
                         const char **observation) {
    bf_coder *code = w->code;
    const bf_recipe *recipe = &w->recipe;
    if (w->traits.adds_normal_noise) {
        return observe_normal(w, f, observation);
    }
    if (recipe->shift != 0 || recipe->slope != 1) {
        f = bf_code_format(code, "on_link(%s, %s, %s)", bf_code_number(code, recipe->shift),
                           bf_code_number(code, recipe->slope), f);
    }
    if (recipe->sd_per_noise != 1) {
        noise = bf_code_format(code, "%s * %s", bf_code_number(code, pow(recipe->sd_per_noise, 2)),
                               noise);
    }
    *observation = bf_code_format(
        code, "%s(%s(%s)%s%s)", bf_code_helper(code, recipe->family_name, "observation"),
        bf_code_helper(code, recipe->link_name, "rate"), f, w->traits.has_noise ? ", " : "",
        w->traits.has_noise ? noise : "");
    return BF_OK;
}

/* Only a lone node can be Student-t, and its variance so far is then the square of a scale. */
static bf_status add_lone_node(member_writer *w, const char *function, const char **observation) {
    const bf_member *node = bf_node_at(w->member, 0);
    bool is_student = w->recipe.pools_parts && !bf_member_plugs_in(node) &&
                      !bf_is_calibrated(&node->gp->calibration) && !isinf(node->posterior.degrees);
    BF_TRY(add_node(w, function));
    if (is_student) {
        bf_text_add(new_line(w), "f.variance *= %s; /* that of Student's t */\n",
                    bf_code_number(w->code, pow(bf_student_sd(node->posterior.degrees), 2)));
    }
    return observe(w, "f", "noise", observation);
}

static bf_status add_nodes(member_writer *w, const char *function, const char **observation) {
    size_t nodes = bf_node_count(w->member);
    bool pools_noise = w->recipe.pools_parts && w->traits.has_noise && !w->traits.adds_normal_noise;
    double *weights = NULL;
    BF_TRY(BF_NEW(w->code->arena, weights, nodes, w->error));
    for (size_t k = 0; k < nodes; k++) {
        weights[k] = bf_node_weight(w->member, k);
    }
    const char *weight = bf_code_scalar(
        w->code, "shares", "The weight of each set of hyperparameters.", weights, nodes);
    bf_text_add(&w->body, "    mixture all = {0, {0, 0}};\n%s    for (int k = 0; k < %zu; k++) {\n",
                pools_noise ? "    double mean_noise = 0;\n" : "", nodes);
    w->indent = "        ";
    BF_TRY(add_node(w, function));
    if (!w->recipe.pools_parts) {
        BF_TRY(observe(w, "f", "noise", observation));
        bf_text_add(new_line(w), "f = %s;\n", *observation);
    }
    if (pools_noise) {
        bf_text_add(new_line(w), "mean_noise += %s * noise;\n", weight);
    }
    bf_text_add(new_line(w), "mix(&all, %s, f.mean, f.variance);\n    }\n", weight);
    *observation = "all.whole";
    return w->recipe.pools_parts ? observe(w, "all.whole", "mean_noise", observation) : BF_OK;
}

bf_status bf_write_member(bf_coder *code, const bf_member *member,
                          const bf_posterior_tables *tables, const char **name, bf_error *error) {
    bool has_nodes = bf_node_count(member) > 1;
    member_writer w = {code,
                       member,
                       bf_traits_of(&member->likelihood),
                       bf_recipe_of(&member->likelihood),
                       error,
                       "    ",
                       {.arena = code->arena}};
    const char *function = NULL;
    const char *observation = NULL;
    code->node_parameter = has_nodes ? "int k, " : "";
    code->node_argument = has_nodes ? "k, " : "";
    BF_TRY(bf_write_function(code, member, tables, &function, error));
    BF_TRY((has_nodes ? add_nodes : add_lone_node)(&w, function, &observation));
    bf_text_add(&w.body, "    return %s;\n", observation);
    bf_signature signature = {"Returns the mean and the variance of a new observation.",
                              "static moments", bf_code_name(code, "member"),
                              "const double *x, double doubt, int wants_sd, double *work"};
    *name = bf_code_function(code, signature, &w.body);
    return BF_OK;
}
