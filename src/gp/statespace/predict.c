/* A point lies between two steps. With A1 and A2 the transitions from the one and to the other,
 * u = A1^T h and v = A2 (b - A1 G u), its mean is u^T m + v^T r, and the rows explain the variance
 * u^T G u + v^T N v. */
#include "gp/statespace/statespace.h"

#include "gp/gp.h"

#include <string.h>

/* A model that averages has a smoother, and so a probe, for each member. */
typedef struct probe_list {
    bf_probe probe;
    struct probe_list *next;
} probe_list;

enum {
    PAST,
    FUTURE,
    PAST_WEIGHED,
    FUTURE_WEIGHED,
    VECTORS
};

bf_probe *bf_statespace_probe(const bf_query *query) {
    probe_list *item = query->work;
    while (item != NULL && item->probe.segment.smoother != query->state) {
        item = item->next;
    }
    return item != NULL ? &item->probe : NULL;
}

static bf_status add_probe(bf_query *query, bf_arena *arena, bf_error *error) {
    const bf_smoother *s = query->state;
    size_t height = s->line.form.chain.height;
    size_t features = bf_min(query->capacity, BF_TILE_ROWS) * bf_markov_width(&s->line.form);
    probe_list *item = NULL;
    BF_TRY(BF_NEW(arena, item, 1, error));
    bf_probe *probe = &item->probe;
    BF_TRY(bf_segment_new(s, arena, &probe->segment, error));
    BF_TRY(BF_NEW(arena, probe->features, 2 * features, error));
    BF_TRY(BF_NEW(arena, probe->h, (6 + VECTORS) * height, error));
    probe->feature_slopes = probe->features + features;
    probe->b = probe->h + height;
    probe->growths = probe->b + height;
    probe->cross = probe->growths + 2 * height;
    probe->corrected = probe->cross + height;
    probe->vectors = probe->corrected + height;
    item->next = query->work;
    query->work = item;
    return BF_OK;
}

bf_status bf_statespace_prepare(bf_query *query, bf_arena *arena, bf_error *error) {
    BF_TRY(bf_gp_state(query->gp, &query->state, error));
    const bf_smoother *s = query->state;
    if (bf_statespace_probe(query) == NULL) {
        BF_TRY(add_probe(query, arena, error));
    }
    return query->keeps_vectors
               ? bf_query_size_vectors(query, 2 * s->line.form.chain.height, true, arena, error)
               : BF_OK;
}

void bf_probe_features(bf_probe *probe, const bf_evaluator *view, bf_matrix points) {
    const bf_timeline *line = &probe->segment.smoother->line;
    bf_markov_features(&line->form, points, line->problem->sites.inputs,
                       (bf_markov_variable){SIZE_MAX, view->slope_column}, probe->features,
                       view->slope_column != SIZE_MAX ? probe->feature_slopes : NULL);
}

static bool is_leaf(const bf_kernel_node *node) {
    return node->kind == BF_EXPR_CALL;
}

/* The view is of one term, or of a sum of them. */
static bool has_summand(const bf_kernel_node *view, size_t summand) {
    for (const bf_kernel_node *term = view->first; view->kind == BF_EXPR_SUM && term != NULL;
         term = term->next) {
        if (has_summand(term, summand)) {
            return true;
        }
    }
    return bf_node_find(view, is_leaf)->summand == summand;
}

/* A slope along time adds F^T h and -F b, where A = exp(gap F), and the growth of b. */
static void set_vectors(bf_probe *probe, const bf_evaluator *view, size_t i, double time) {
    const bf_markov *form = &probe->segment.smoother->line.form;
    const bf_chain *chain = &form->chain;
    const double *features = probe->features + i * bf_markov_width(form);
    const double *seen = view->slope_column != SIZE_MAX
                             ? probe->feature_slopes + i * bf_markov_width(form)
                             : features;
    bool is_whole = view->root == view->kernel->root;
    const double *growths = probe->growths;
    const double *gains = growths + chain->height;
    bf_markov_growths(form, time, probe->growths, probe->growths + chain->height);
    double speed = view->slope_column == form->time ? 1 / form->unit : 0;
    for (size_t j = 0, top = 0; j < chain->orders; top += bf_round_up(chain->widths[j++], BF_PAD)) {
        size_t above = top + bf_round_up(chain->widths[j], BF_PAD);
        for (size_t w = 0; w < chain->widths[j]; w++) {
            bool counts = is_whole || has_summand(view->root, form->features[w].summand);
            double own = counts ? seen[w] : 0;
            double moving = counts ? speed * features[w] : 0;
            double higher = j + 1 < form->features[w].orders
                                ? chain->weights[above + w] * growths[above + w]
                                : 0;
            double rise = growths[top + w] * (own + chain->rates[w] * moving) +
                          gains[top + w] * form->unit * moving;
            probe->h[top + w] = j == 0 ? own - chain->rates[w] * moving : j == 1 ? moving : 0;
            probe->b[top + w] = chain->weights[top + w] * rise - higher * moving;
        }
    }
}

/* Most points follow the one before closely. */
static size_t first_step_after(const bf_timeline *line, double time, size_t guess) {
    size_t low = 0;
    size_t high = line->targets.rows;
    if (guess == 0 || bf_timeline_time(line, guess - 1) <= time) {
        low = guess;
        size_t near = guess + BF_PAD;
        high = near < high && bf_timeline_time(line, near) > time ? near : high;
    }
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (bf_timeline_time(line, middle) > time) {
            high = middle;
        } else {
            low = middle + 1;
        }
    }
    return low;
}

/* out = G x or N x, and returns x^T out. */
static double weigh(const bf_markov *form, const double *state, const double *x, double *out) {
    const bf_simd_loops *simd = bf_simd();
    size_t height = form->chain.height;
    memset(out, 0, height * sizeof(double));
    for (size_t k = 0; k < form->chain.size; k++) {
        simd->add_scaled(height, x[form->places[k]], state + k * height, out);
    }
    return simd->dot(height, x, out);
}

static void carry(bf_probe *probe, double gap, bool is_transposed, const double *from, double *to) {
    const bf_markov *form = &probe->segment.smoother->line.form;
    memcpy(to, from, form->chain.height * sizeof(double));
    bf_simd()->chain_move(&form->chain, gap / form->unit, is_transposed, 1, to,
                          probe->segment.run.work);
}

static size_t offset_of(bf_probe *probe) {
    return bf_segment_seek(&probe->segment, probe->next) *
           bf_markov_state_size(&probe->segment.smoother->line.form);
}

static double gap_after(const bf_probe *probe, double time) {
    const bf_timeline *line = &probe->segment.smoother->line;
    return probe->next < line->targets.rows ? bf_timeline_time(line, probe->next) - time : 0;
}

double bf_probe_point(bf_probe *probe, const bf_evaluator *view, size_t i, double time) {
    const bf_timeline *line = &probe->segment.smoother->line;
    size_t height = line->form.chain.height;
    double *v = probe->vectors;
    set_vectors(probe, view, i, time);
    probe->next = first_step_after(line, time, probe->next);
    size_t offset = offset_of(probe);
    double before = probe->next > 0 ? time - bf_timeline_time(line, probe->next - 1) : 0;
    carry(probe, before, true, probe->h, v + PAST * height);
    double explained = weigh(&line->form, probe->segment.filtered + offset, v + PAST * height,
                             v + PAST_WEIGHED * height);
    carry(probe, before, false, v + PAST_WEIGHED * height, probe->cross);
    for (size_t k = 0; k < height; k++) {
        probe->cross[k] = probe->b[k] - probe->cross[k];
    }
    carry(probe, gap_after(probe, time), false, probe->cross, v + FUTURE * height);
    return explained + weigh(&line->form, probe->segment.smoothed + offset, v + FUTURE * height,
                             v + FUTURE_WEIGHED * height);
}

void bf_probe_correct(bf_probe *probe, double time) {
    size_t height = probe->segment.smoother->line.form.chain.height;
    carry(probe, gap_after(probe, time), true, probe->vectors + FUTURE_WEIGHED * height,
          probe->corrected);
    for (size_t k = 0; k < height; k++) {
        probe->corrected[k] = probe->h[k] - probe->corrected[k];
    }
}

static double shift_of(bf_probe *probe, size_t target) {
    const bf_chain *chain = &probe->segment.smoother->line.form.chain;
    size_t at = offset_of(probe) + (chain->size + target) * chain->height;
    return bf_simd()->dot(chain->height, probe->vectors + PAST * chain->height,
                          probe->segment.filtered + at) +
           bf_simd()->dot(chain->height, probe->vectors + FUTURE * chain->height,
                          probe->segment.smoothed + at);
}

void bf_statespace_predict(bf_query *query, bf_matrix points) {
    bf_probe *probe = bf_statespace_probe(query);
    const bf_markov *form = &probe->segment.smoother->line.form;
    size_t rank = form->chain.targets - 1;
    size_t bytes = 2 * form->chain.height * sizeof(double);
    for (size_t i = 0; i < points.rows; i++) {
        if (i % BF_TILE_ROWS == 0) {
            bf_probe_features(probe, query->evaluator,
                              bf_rows_of(points, i, bf_min(BF_TILE_ROWS, points.rows - i)));
        }
        double explained = bf_probe_point(probe, query->evaluator, i % BF_TILE_ROWS,
                                          *bf_at(points, i, form->time));
        query->mean[i] += shift_of(probe, rank);
        if (query->wants_spread) {
            query->explained[i] = explained;
        }
        for (size_t k = 0; query->wants_spread && k < rank; k++) {
            *bf_at(query->loadings, k, i) += shift_of(probe, k);
        }
        if (query->keeps_vectors) {
            memcpy(bf_at(query->left, 0, i), probe->vectors, bytes);
            memcpy(bf_at(query->right, 0, i), probe->vectors + PAST_WEIGHED * form->chain.height,
                   bytes);
        }
    }
}
