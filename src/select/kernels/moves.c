#include "select/kernels/moves.h"

#include "select/hyperparameters/objective.h"

#include <math.h>
#include <string.h>

enum {
    USUAL_CYCLES = 3,
    MOST_TERMS = 8,
    MOST_FACTORS = 4,
    MOST_COLUMNS_IN_TURN = 12,
    /* With fewer sites, some cycle fits by chance, and two scales cannot be told apart. */
    FEWEST_FOR_A_CYCLE = 12,
    FEWEST_FOR_TWO_SCALES = 20,
    SCALE_STEP = 4,
    DIGITS = 12
};

static const char *const SMOOTHNESSES[] = {"se", "matern52", "matern32", "matern12"};

typedef struct {
    bf_contest *contest;
    const bf_trial *parent;
    const bf_kernel *kernel;
    bool is_wide;
    bf_arena scratch;
    bf_status status; /* after a failure the remaining calls do nothing */
} mover;

static const char *finish(mover *m, bf_text *text) {
    const char *result = "";
    m->status = m->status == BF_OK ? bf_text_finish(text, &result, m->contest->error) : m->status;
    return m->status == BF_OK ? result : "";
}

#define WRITE(m, ...) finish(m, bf_text_with(&(bf_text){.arena = &(m)->scratch}, __VA_ARGS__))

static const char *print_with(mover *m, const bf_kernel_node *node, bf_print_style style,
                              const bf_kernel_node *replaced, const char *replacement) {
    bf_text text = {.arena = &m->scratch};
    bf_kernel_printer printer = {m->kernel, m->parent->values, DIGITS,     style,
                                 &text,     replaced,          replacement};
    bf_kernel_print_node(&printer, node, " + ");
    return finish(m, &text);
}

static const char *print(mover *m, const bf_kernel_node *node) {
    return print_with(m, node, BF_PRINT_STARTS, NULL, NULL);
}

static const char *column_name(mover *m, size_t column) {
    bf_text text = {.arena = &m->scratch};
    bf_expr_add_name(&text, m->kernel->inputs->items[column].name);
    return finish(m, &text);
}

static const char *value_along(mover *m, size_t column, double value, bool is_place) {
    bf_text text = {.arena = &m->scratch};
    bf_expr_add_point(&text, m->kernel->inputs, &column, 1, &value, is_place, DIGITS);
    return finish(m, &text);
}

static void propose(mover *m, const char *text, double noise, double least) {
    m->status = m->status == BF_OK ? bf_contest_propose(m->contest, text, noise, least) : m->status;
}

static void propose_replacing(mover *m, const bf_kernel_node *node, const char *replacement) {
    propose(m, print_with(m, m->kernel->root, BF_PRINT_STARTS, node, replacement), m->parent->noise,
            -INFINITY);
}

/* The sum may have been tried from other starts, and have stopped at a worse mode. */
static void propose_adding(mover *m, const char *term) {
    if (m->kernel->summands < MOST_TERMS) {
        const char *rest = print(m, m->kernel->root);
        bool comes_first = strncmp(term, "linear", strlen("linear")) == 0; /* in the summary too */
        propose(m, WRITE(m, "%s + %s", comes_first ? term : rest, comes_first ? rest : term),
                m->parent->noise, m->parent->log_evidence + 1);
    }
}

static size_t smoothness_of(const bf_kernel_node *node) {
    size_t index = 0;
    while (index < BF_LENGTH(SMOOTHNESSES) &&
           strcmp(SMOOTHNESSES[index], bf_node_name(node)) != 0) {
        index++;
    }
    return index;
}

static size_t count_terms(const mover *m, bool (*has)(const bf_kernel_node *),
                          bool (*lacks)(const bf_kernel_node *)) {
    size_t count = 0;
    for (size_t k = 0; k < m->kernel->summands; k++) {
        const bf_kernel_node *term = bf_kernel_summand(m->kernel, k);
        count +=
            bf_node_find(term, has) != NULL && (lacks == NULL || bf_node_find(term, lacks) == NULL);
    }
    return count;
}

/* The smooth terms may have taken up the cycle, so they start afresh. */
static void propose_with_cycle(mover *m, const char *cycle) {
    const char *text = cycle;
    for (size_t k = m->kernel->summands; k-- > 0;) {
        const bf_kernel_node *term = bf_kernel_summand(m->kernel, k);
        bool is_kept = bf_node_find(term, bf_node_is_cycle) != NULL;
        text = WRITE(m, "%s + %s",
                     print_with(m, term, is_kept ? BF_PRINT_STARTS : BF_PRINT_SHAPE, NULL, NULL),
                     text);
    }
    propose(m, text, 0, -INFINITY);
}

/* With categories, the short list lets the cycle differ between levels, and may later drop that.
 * Where that makes a state too large, the levels share it. */
static void propose_cycle(mover *m, size_t column, double period) {
    const char *name = column_name(m, column);
    const char *start = value_along(m, column, period, false);
    const char *cycle = WRITE(m, "periodic(%s, period~%s) * matern32(%s)", name, start, name);
    if (m->is_wide) {
        propose_adding(m, cycle);
        propose_adding(m, WRITE(m, "cosine(%s, period~%s) * matern32(%s)", name, start, name));
    } else {
        size_t before = m->contest->count;
        bool has_levels = bf_inputs_have_category(m->kernel->inputs);
        if (has_levels) {
            propose_with_cycle(m, WRITE(m, "%s * category", cycle));
        }
        if (!has_levels ||
            (m->contest->count == before && bf_solver_is_sequential(m->contest->whole->solver))) {
            propose_with_cycle(m, cycle);
        }
    }
}

static bool has_period_near(const mover *m, size_t column, double period, double span) {
    bool found = false;
    for (size_t p = 0; p < m->kernel->parameter_count; p++) {
        const bf_parameter *parameter = &m->kernel->parameters[p];
        double harmonic = m->parent->values[p] / period;
        found |= parameter->kind == BF_PARAMETER_PERIOD && parameter->column == column &&
                 harmonic > 0.6 && harmonic < 6.5 &&
                 fabs(remainder(harmonic, 1)) < fmax(0.03, m->parent->values[p] / span);
    }
    return found;
}

/* A large problem's sample is too thin to whiten, and its spectrum too costly to measure twice. */
static bool is_large(const bf_contest *c) {
    return !c->whole->solver->is_dense &&
           c->whole->sites.all.rows > 3 * bf_min(c->sample.sites.all.rows, BF_SMALL_SAMPLE);
}

static bf_status measure_peaks(mover *m, size_t column, bool is_whitened, bf_peaks *peaks) {
    bf_contest *c = m->contest;
    bf_period_search search;
    BF_TRY(bf_period_search_new(&c->whole->sites, m->kernel->inputs, column, 1, &search, c->error));
    search.has_harmonics = true;
    search.is_whitened = is_whitened;
    search.high =
        (c->estimation.extents[column].range.high - c->estimation.extents[column].range.low) /
        (is_whitened ? 3 : 2);
    if (is_whitened) {
        double *whitened = NULL;
        BF_TRY(bf_contest_whiten(c, m->parent, &m->scratch, &whitened));
        search.inputs = c->sample.sites.inputs;
        search.target = whitened;
    }
    return bf_find_periods(&search, peaks, c->error);
}

static bf_status find_peaks(mover *m, size_t column, bool is_whitened, bf_peaks *peaks) {
    bf_peaks *known = &m->contest->peaks[column];
    if (is_whitened) {
        return measure_peaks(m, column, true, peaks);
    }
    BF_TRY(known->periods[0] == 0 ? measure_peaks(m, column, false, known) : BF_OK);
    *peaks = *known;
    return BF_OK;
}

static void propose_cycles(mover *m, size_t column) {
    bf_range range = m->contest->estimation.extents[column].range;
    size_t before = m->contest->count;
    bool has_cycle = count_terms(m, bf_node_is_cycle, NULL) > 0;
    bool is_raw = is_large(m->contest) || m->contest->is_final;
    for (int source = !is_raw && (has_cycle || m->is_wide);
         source < (is_raw ? 1 : 2) && range.low < range.high; source++) {
        bf_peaks peaks = {0};
        m->status = m->status == BF_OK ? find_peaks(m, column, source == 1, &peaks) : m->status;
        for (size_t k = 0; m->status == BF_OK && k < BF_PEAK_COUNT &&
                           m->contest->count < before + (m->is_wide ? 4 : 2);
             k++) {
            if ((peaks.is_clear[k] || m->is_wide) &&
                !has_period_near(m, column, peaks.periods[k], range.high - range.low)) {
                propose_cycle(m, column, peaks.periods[k]);
            }
        }
    }
}

/* The children but one. */
static const char *print_without(mover *m, const bf_kernel_node *node,
                                 const bf_kernel_node *dropped) {
    const char *text = "";
    for (const bf_kernel_node *child = node->first; child != NULL; child = child->next) {
        if (child != dropped) {
            const char *joint = *text == '\0' ? "" : node->kind == BF_EXPR_SUM ? " + " : " * ";
            text = WRITE(m, "%s%s%s", text, joint, print(m, child));
        }
    }
    return text;
}

/* The short list keeps a smooth term, even beside a line: few rows cannot show that there is
 * nothing else. It drops a cycle or its drift, and what a later term has made needless. More
 * rows only confirm a part, unless it is a fine scale that inducing points cannot follow. */
static bool may_drop(const mover *m, const bf_kernel_node *node, const bf_kernel_node *child) {
    if (m->contest->is_final) {
        return m->contest->whole->solver->streaming != NULL && node->kind == BF_EXPR_SUM &&
               bf_node_is_stationary(child) &&
               count_terms(m, bf_node_is_stationary, bf_node_is_cycle) > 1;
    }
    if (node->kind == BF_EXPR_PRODUCT) {
        return m->is_wide || bf_node_find(node, bf_node_is_cycle) != NULL;
    }
    size_t cycles = count_terms(m, bf_node_is_cycle, NULL);
    bool is_cycle = bf_node_find(child, bf_node_is_cycle) != NULL;
    return m->is_wide ||
           (cycles > 0 && (is_cycle ? cycles > 1 : m->kernel->summands == cycles + 1));
}

static void vary_parts(mover *m, const bf_kernel_node *node, bool is_in_cycle) {
    size_t own = smoothness_of(node);
    /* Refitting two scales of many lengths each costs much, and gains little. */
    bool is_settled = is_in_cycle || (node->column_count > 1 && !m->contest->is_final &&
                                      count_terms(m, bf_node_is_stationary, bf_node_is_cycle) > 1);
    for (size_t k = 0; bf_node_is_stationary(node) && k < BF_LENGTH(SMOOTHNESSES); k++) {
        /* On dense rows, a Matern's length is far too long for se. */
        bool starts_afresh = k == 0 && node->column_count == 1 && !is_in_cycle;
        const char *arguments = strchr(
            print_with(m, node, starts_afresh ? BF_PRINT_SHAPE : BF_PRINT_STARTS, NULL, NULL), '(');
        if (arguments != NULL && (m->is_wide || (!is_settled && (k + 1 == own || k == own + 1)))) {
            propose_replacing(m, node, WRITE(m, "%s%s", SMOOTHNESSES[k], arguments));
        }
    }
    is_in_cycle |= node->kind == BF_EXPR_PRODUCT && bf_node_find(node, bf_node_is_cycle) != NULL;
    for (const bf_kernel_node *child = node->first; child != NULL; child = child->next) {
        if (bf_node_is_change(node) || may_drop(m, node, child)) {
            propose_replacing(m, node, print_without(m, node, child));
        }
        vary_parts(m, child, is_in_cycle);
    }
}

static double typical_length(const mover *m, const bf_kernel_node *leaf) {
    double sum = 0;
    for (size_t k = 0; k < leaf->slots[1].count; k++) {
        sum += log(m->parent->values[leaf->slots[1].first + k]);
    }
    return exp(sum / (double)leaf->slots[1].count);
}

/* When more rows shorten the finer of two scales, the coarser stays where the thin sample put it,
 * and may miss all that lies between them. It stays too, since it is what bridges wide gaps. */
static void propose_middle_scale(mover *m, const bf_kernel_node *fine,
                                 const bf_kernel_node *coarse) {
    if (!bf_node_is_stationary(fine) || !bf_node_is_stationary(coarse) ||
        count_terms(m, bf_node_is_stationary, bf_node_is_cycle) > 2 ||
        typical_length(m, coarse) < SCALE_STEP * SCALE_STEP * typical_length(m, fine)) {
        return;
    }
    bf_trial stretched = *m->parent;
    const bf_trial *parent = m->parent;
    if (m->status == BF_OK) {
        m->status = BF_COPY(&m->scratch, stretched.values, parent->values,
                            m->kernel->parameter_count, m->contest->error);
    }
    for (size_t k = 0; m->status == BF_OK && k < fine->slots[1].count; k++) {
        stretched.values[fine->slots[1].first + k] *= SCALE_STEP;
    }
    m->parent = &stretched;
    const char *term = print(m, fine);
    m->parent = parent;
    propose_adding(m, term);
}

static const bf_kernel_node *coarsest_scale(const mover *m) {
    const bf_kernel_node *found = NULL;
    for (size_t k = 0; k < m->kernel->summands; k++) {
        const bf_kernel_node *term = bf_kernel_summand(m->kernel, k);
        if (bf_node_is_stationary(term) &&
            (found == NULL || typical_length(m, term) > typical_length(m, found))) {
            found = term;
        }
    }
    return found;
}

/* The coarser scale may instead follow the finer one down, and leave nothing where it was. */
static void propose_lost_scale(mover *m) {
    const bf_gp_problem *start = m->contest->whole;
    mover earlier = {.contest = m->contest,
                     .parent = &(bf_trial){.values = start->values},
                     .kernel = start->kernel};
    const bf_kernel_node *lost = coarsest_scale(&earlier);
    const bf_kernel_node *kept = coarsest_scale(m);
    if (lost != NULL && kept != NULL &&
        count_terms(m, bf_node_is_stationary, bf_node_is_cycle) == 2 &&
        typical_length(&earlier, lost) > SCALE_STEP * typical_length(m, kept)) {
        propose_adding(m, print(&earlier, lost));
    }
    m->status = m->status == BF_OK ? earlier.status : m->status;
    bf_arena_free(&earlier.scratch);
}

static void propose_usual(mover *m) {
    const bf_inputs *inputs = m->kernel->inputs;
    bool has_trend = count_terms(m, bf_node_is_linear, NULL) > 0 ||
                     bf_option_given(m->contest->estimation.definition, "basis");
    if (!has_trend) {
        propose_adding(m, "linear");
    }
    if (m->contest->sample.sites.all.rows < FEWEST_FOR_TWO_SCALES) {
        return;
    }
    if (count_terms(m, bf_node_is_stationary, bf_node_is_cycle) < 2) {
        propose_adding(m, "matern32");
    }
    if (m->contest->is_final) {
        propose_lost_scale(m);
    }
    size_t terms = m->kernel->summands;
    for (size_t i = 0; m->contest->is_final && i < terms; i++) {
        for (size_t k = 0; k < terms; k++) {
            propose_middle_scale(m, bf_kernel_summand(m->kernel, i),
                                 bf_kernel_summand(m->kernel, k));
        }
    }
    for (size_t d = 0; d < inputs->count; d++) {
        if (inputs->items[d].type == BF_COLUMN_CATEGORY && m->is_wide) {
            propose_adding(m, WRITE(m, "category(%s, correlation=0)", column_name(m, d)));
        }
    }
}

static size_t count_children(const bf_kernel_node *node) {
    size_t count = 0;
    for (const bf_kernel_node *child = node->first; child != NULL; child = child->next) {
        count++;
    }
    return count;
}

static void propose_products(mover *m, const bf_kernel_node *term, size_t column) {
    const char *name = column_name(m, column);
    const char *own = print(m, term);
    const bf_kernel_node *cycle = bf_node_find(m->kernel->root, bf_node_is_cycle);
    bf_range range = m->contest->estimation.extents[column].range;
    if (count_children(term) >= MOST_FACTORS) {
        return;
    }
    /* A size that grows, from 0 somewhere before the rows. Higher powers than a square run wild. */
    if (bf_node_find(term, bf_node_is_linear) == NULL || bf_node_is_linear(term)) {
        const char *start = value_along(m, column, range.low - (range.high - range.low) / 3, true);
        propose_replacing(m, term, WRITE(m, "%s * linear(%s, center~%s)", own, name, start));
    }
    if (bf_node_find(term, bf_node_is_stationary) == NULL || !bf_node_has_column(term, column)) {
        propose_replacing(m, term, WRITE(m, "%s * se(%s)", own, name));
    }
    if (cycle != NULL && cycle->columns[0] == column &&
        bf_node_find(term, bf_node_is_cycle) == NULL) {
        const char *period =
            value_along(m, column, m->parent->values[cycle->slots[1].first], false);
        propose_replacing(m, term,
                          WRITE(m, "%s * periodic(%s, period~%s, length~4)", own, name, period));
    }
}

static void propose_wide(mover *m, size_t column) {
    static const char *const ADDED[] = {"se", "matern32", "matern12", "linear"};
    const char *name = column_name(m, column);
    bool is_axis = bf_is_axis(m->kernel->inputs, column);
    for (size_t k = 0; k < BF_LENGTH(ADDED); k += is_axis ? 1 : 3) {
        propose_adding(m, WRITE(m, "%s(%s)", ADDED[k], name));
    }
    for (size_t k = 0; k < m->kernel->summands; k++) {
        const bf_kernel_node *term = bf_kernel_summand(m->kernel, k);
        propose_products(m, term, column);
        if (is_axis && bf_node_find(term, bf_node_is_change) == NULL) {
            propose_replacing(m, term,
                              WRITE(m, "change(%s, %s, %s)", name, print(m, term), print(m, term)));
        }
    }
    propose_adding(m, WRITE(m, "change(%s, constant(sd=0), constant)", name));
}

bf_status bf_propose_moves(bf_contest *c, const bf_trial *parent, bf_moves moves) {
    mover m = {.contest = c,
               .parent = parent,
               .kernel = &parent->kernel,
               .is_wide = moves == BF_MOVES_WIDE};
    const bf_inputs *inputs = m.kernel->inputs;
    bool has_room = c->sample.sites.all.rows >= FEWEST_FOR_A_CYCLE &&
                    (m.is_wide || count_terms(&m, bf_node_is_cycle, NULL) < USUAL_CYCLES);
    if (moves != BF_MOVES_CYCLES) {
        propose_usual(&m);
        vary_parts(&m, m.kernel->root, false);
    }
    for (size_t d = 0; d < inputs->count; d++) {
        bool is_axis = bf_is_axis(inputs, d);
        bool is_tried = m.is_wide && inputs->items[d].type != BF_COLUMN_CATEGORY &&
                        (is_axis || inputs->count <= MOST_COLUMNS_IN_TURN);
        if (has_room && (is_tried || (is_axis && moves == BF_MOVES_CYCLES))) {
            m.is_wide = is_tried && is_axis;
            propose_cycles(&m, d);
            m.is_wide = moves == BF_MOVES_WIDE;
        }
        if (is_tried) {
            propose_wide(&m, d);
        }
    }
    bf_arena_free(&m.scratch);
    return m.status;
}
