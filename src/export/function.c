/* Writes the function that gives a node's mean and variance on its member's scale, as
 * predict/predictor.c and predict/unseen.c do. */
#include "export/export.h"

/* The sizes of a member's posterior, and how the code refers to its parts. */
typedef struct {
    bf_coder *code;
    const bf_member *member;
    bf_posterior_tables tables;
    const char *basis;
    const char *kernel; /* NULL if there is none */
    const char *weights;
    const char *loadings;
    const char *own_sds;
} function_writer;

static const char *write_table(const function_writer *w, const char *name, const char *comment,
                               bf_matrix values) {
    return values.rows > 0 ? bf_code_table(w->code, name, comment, values) : NULL;
}

/* Adds the variance that the weights give a vector of terms, apart from any kernel. */
static void add_loadings(const function_writer *w, const char *sum, const char *terms,
                         bf_text *body) {
    if (w->loadings != NULL) {
        bf_text_add(body, "%s += squared_image(%zu, %zu, %s, %s);\n", sum, w->tables.rank,
                    w->tables.terms, w->loadings, terms);
    }
    if (w->own_sds != NULL) {
        bf_text_add(body, "%s += squared_products(%zu, %s, %s);\n", sum, w->tables.terms,
                    w->own_sds, terms);
    }
}

static const char *write_new_level(const function_writer *w) {
    bf_coder *code = w->code;
    size_t inputs = w->member->inputs->count;
    size_t terms = w->tables.terms;
    bf_text body = {.arena = code->arena};
    bf_text_add(&body,
                "    double *gaps = terms + %zu;\n"
                "    double *moved = gaps + %zu;\n"
                "    double sum = 0;\n"
                "    for (long level = 0; level < levels; level++) {\n"
                "        for (int d = 0; d < %zu; d++) {\n"
                "            moved[d] = d == input ? (double)level : x[d];\n"
                "        }\n"
                "        %s(moved, gaps);\n"
                "        for (int t = 0; t < %zu; t++) {\n"
                "            gaps[t] -= terms[t];\n"
                "        }\n"
                "        sum += square(dot(%zu, %s, gaps));\n",
                terms, terms, inputs, w->basis, terms, terms, w->weights);
    add_loadings(w, "        sum", "gaps", &body);
    bf_text_add(&body, "    }\n    return sum / levels * (levels + 1) / (levels - 1);\n");
    code->work = bf_max(code->work, 2 * terms + inputs);
    bf_signature signature = {
        "Returns the variance of a new level's departure from the average of the others.",
        "static double", bf_code_name(code, "new_level"),
        bf_code_format(code, "%sconst double *x, int input, double levels, double *terms",
                       code->node_parameter)};
    return bf_code_function(code, signature, &body);
}

/* A calendar term has no new levels. */
static void add_new_levels(const function_writer *w, bf_text *body) {
    bf_coder *code = w->code;
    const bf_basis *basis = &w->member->resolved.basis;
    const char *function = NULL;
    for (size_t f = 0; f < basis->factor_count; f++) {
        const bf_input *input = bf_factor_input(basis, f);
        size_t column = *basis->factors[f].columns;
        size_t levels = input->levels.count;
        if (basis->factors[f].kind != BF_FACTOR_LEVEL || input->transform != NULL) {
            continue;
        }
        function = function == NULL && levels > 1 ? write_new_level(w) : function;
        double scale = bf_member_target_scale(w->member);
        bf_text_add(body, "    f.variance += x[%zu] < %zu ? 0 : %s;\n", column, levels,
                    levels > 1 ? bf_code_format(code, "%s(%sx, %zu, %zu, terms)", function,
                                                code->node_argument, column, levels)
                               : bf_code_number(code, scale * scale));
    }
}

static void add_kernel_mean(const function_writer *w, bf_text *body) {
    const bf_posterior_tables *tables = &w->tables;
    const char *sites =
        write_table(w, "sites", "The points at which the kernel is centred.", tables->centers);
    bf_text_add(body,
                "    double *cross = work + %zu;\n"
                "    for (long i = 0; i < %zu; i++) {\n"
                "        cross[i] = %s(%s%s + %zu * i, x);\n"
                "    }\n"
                "    f.mean += dot(%zu, %s, cross);\n",
                tables->terms, tables->sites, w->kernel, w->code->node_argument, sites,
                w->member->inputs->count, tables->sites,
                write_table(w, "dual", "The weight of each site in the mean.", tables->dual));
}

static void add_lifts(const function_writer *w, bf_text *body) {
    const bf_posterior_tables *tables = &w->tables;
    const char *centers = write_table(w, "lift_sites", "The points that hold the mean monotone.",
                                      tables->lift_centers);
    const char *dual =
        write_table(w, "lifts", "The weight of each in the mean.", tables->lift_dual);
    bf_text_add(body,
                "    for (long i = 0; i < %zu; i++) {\n"
                "        f.mean += %s[i] * %s(%s%s + %zu * i, x);\n"
                "    }\n",
                tables->lift_dual.rows, dual, w->kernel, w->code->node_argument, centers,
                w->member->inputs->count);
}

/* A member's nodes share the straight lines that a monotone fit may add to the mean. */
static void add_tilts(bf_coder *code, const bf_monotone *held, bf_text *body) {
    for (size_t d = 0; held != NULL && d < held->tilts.rows; d++) {
        double slope = *bf_at(held->tilts, d, BF_TILT_SLOPE);
        if (slope != 0) {
            bf_text_add(body, "    f.mean += %s * %s;\n", bf_code_number(code, slope),
                        bf_code_minus(code, bf_code_format(code, "x[%zu]", d),
                                      *bf_at(held->tilts, d, BF_TILT_PLACE)));
        }
    }
}

/* Whitening uses up the kernel's values, so it comes last. */
static void add_kernel_variance(const function_writer *w, bf_text *body) {
    const bf_posterior_tables *tables = &w->tables;
    if (w->loadings != NULL) {
        bf_text_add(body,
                    "    f.variance += trend_variance(%zu, %zu, %s, terms, %zu, %s, cross);\n",
                    tables->rank, tables->terms, w->loadings, tables->sites,
                    write_table(w, "corrections", "What each site adds to each row of loadings.",
                                tables->corrections));
    }
    bf_text_add(
        body, "    double left = %s(%sx, x) - whiten(%zu, %s, cross);\n", w->kernel,
        w->code->node_argument, tables->sites,
        write_table(w, "root", "The Cholesky factor of the sites' covariance.", tables->root));
    if (tables->doubt_root.rows > 0) {
        bf_text_add(body, "    left += whiten(%zu, %s, cross);\n", tables->sites,
                    write_table(w, "doubt_root", "That of their whitened values' precision.",
                                tables->doubt_root));
    }
    bf_text_add(body, "    f.variance += left < 0 ? 0 : left;\n");
}

static void add_statements(const function_writer *w, bf_text *body) {
    const bf_posterior_tables *tables = &w->tables;
    bf_text_add(body, "    double *terms = work;\n    %s(x, terms);\n", w->basis);
    bf_text_add(body, "    moments f = {dot(%zu, %s, terms), 0};\n", tables->terms, w->weights);
    if (tables->sites > 0) {
        add_kernel_mean(w, body);
    } else if (w->kernel != NULL) {
        bf_text_add(body, "    f.variance = %s(%sx, x);\n", w->kernel, w->code->node_argument);
    }
    if (tables->lift_dual.rows > 0) {
        add_lifts(w, body);
    }
    add_tilts(w->code, bf_node_at(w->member, 0)->monotone, body);
    bf_text_add(body, "    if (!wants_sd) {\n        return f;\n    }\n");
    if (tables->sites > 0) {
        add_kernel_variance(w, body);
    } else {
        add_loadings(w, "    f.variance", "terms", body);
    }
    add_new_levels(w, body);
    bf_text_add(body, "    return f;\n");
}

bf_status bf_write_function(bf_coder *code, const bf_member *member,
                            const bf_posterior_tables *tables, const char **name, bf_error *error) {
    function_writer w = {.code = code, .member = member, .tables = *tables};
    bf_text body = {.arena = code->arena};
    w.basis = bf_write_basis(code, bf_code_name(code, "basis"), &member->resolved.basis,
                             member->statistics.centers);
    if (bf_member_has_kernel(member)) {
        BF_TRY(bf_write_kernel(code, member, &w.kernel, error));
    }
    w.weights = write_table(&w, "weights", "The mean weight of each term.", w.tables.weights);
    w.loadings = write_table(&w, "loadings", "A root of the weights' covariance, by rows.",
                             w.tables.loadings);
    w.own_sds = write_table(&w, "own_sds", "The sd that each weight shares with no other.",
                            w.tables.own_sds);
    code->work = bf_max(code->work, w.tables.terms + w.tables.sites);
    add_statements(&w, &body);
    bf_signature signature = {
        "Returns the mean and the variance of the function, on the model's scale.",
        "static moments", bf_code_name(code, "function"),
        bf_code_format(code, "%sconst double *x, int wants_sd, double *work",
                       code->node_parameter)};
    *name = bf_code_function(code, signature, &body);
    return BF_OK;
}
