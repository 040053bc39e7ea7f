/* The graphical model. */
#include "io/pictures/figures/figures.h"

#include <math.h>

/* Places in the diagram. */
enum {
    ABOVE_LEFT,
    ABOVE_MIDDLE,
    LEFT = 3,
    MIDDLE,
    NOISE,
    INPUT,
    TARGET
};

static void add_coefficients(const model_view *m, diagram *graph, size_t place) {
    bool is_fixed = model_option_is(m, "estimate", "mle");
    graph->nodes[place] =
        (diagram_node){"w", "weights", is_fixed ? NODE_FIXED : NODE_RANDOM, 1U << TARGET};
    if (prior_obstacle(m) == NULL) {
        graph->nodes[place - LEFT] =
            (diagram_node){"m\u2080, S\u2080", "prior", NODE_FIXED, 1U << place};
    }
}

/* Returns the node of the family's own parameter. It has no symbol if there is none. */
static diagram_node scatter_node(const model_view *m) {
    static const char *const PARAMETERS[][3] = {{"normal", "\u03C3", "noise"},
                                                {"student", "\u03C3, \u03BD", "noise"},
                                                {"negbinomial", "\u03B1", "dispersion"},
                                                {"gamma", "k", "shape"},
                                                {"beta", "\u03C6", "precision"}};
    for (size_t k = 0; k < BF_LENGTH(PARAMETERS); k++) {
        if (strcmp(PARAMETERS[k][0], bf_model_family(m->model)) == 0) {
            return (diagram_node){PARAMETERS[k][1], PARAMETERS[k][2], NODE_FIXED, 1U << TARGET};
        }
    }
    return (diagram_node){0};
}

bf_status draw_graph(model_view *m, figure *f) {
    picture_context *ctx = m->ctx;
    bool is_averaged = m->is_gp && strcmp(bf_summary_string(m->summary, "hyper"), "average") == 0;
    bool is_conjugate = !m->is_gp && is_plain_normal(m) &&
                        model_option_is(m, "estimate", "bayes") &&
                        isfinite(bf_summary_number(m->summary, "degrees_of_freedom"));
    bool is_noise_random =
        is_conjugate || (is_averaged && (bf_model_option(m->model, "noise") == NULL ||
                                         model_option_is(m, "noise", "varying")));
    diagram *graph = NULL;
    chart *c = NULL;
    BF_TRY(BF_NEW(ctx->arena, graph, 1, ctx->error));
    BF_TRY(figure_add(f, NULL, ctx->arena, &c, ctx->error));
    c->graph = graph;
    graph->plate = format_text(ctx, "n = 1 \u2026 %s",
                               whole_number(ctx, bf_summary_number(m->summary, "rows")));
    graph->nodes[INPUT] =
        (diagram_node){"x\u2099", m->input_count == 1 ? m->inputs->axis.label : "inputs",
                       NODE_FIXED, 1U << TARGET};
    graph->nodes[TARGET] =
        (diagram_node){"y\u2099", bf_model_column(m->model, "target"), NODE_OBSERVED, 0};
    graph->nodes[NOISE] = scatter_node(m);
    graph->nodes[NOISE].kind = is_noise_random ? NODE_RANDOM : NODE_FIXED;
    if (m->is_gp) {
        graph->nodes[ABOVE_MIDDLE] = (diagram_node){
            "\u03B8", "kernel", is_averaged ? NODE_RANDOM : NODE_FIXED, 1U << MIDDLE};
        graph->nodes[MIDDLE] = (diagram_node){"f", "function", NODE_RANDOM, 1U << TARGET};
    }
    if (bf_model_coefficient_count(m->model) > 0) {
        add_coefficients(m, graph, m->is_gp ? LEFT : MIDDLE);
    }
    if (is_conjugate && prior_obstacle(m) == NULL) {
        graph->nodes[NOISE].children |= 1U << MIDDLE;
    }
    f->title = "The graphical model";
    f->columns = 2;
    f->caption =
        "A circle is random, and a shaded one is observed. A value without a circle is fixed, or "
        "estimated as one number. The plate repeats for each row.";
    return BF_OK;
}
