/* The values of a Markov form's features. */
#include "gp/statespace/markov.h"

#include <math.h>

/* One atom over a tile of points. */
typedef struct {
    double sine[BF_TILE_ROWS];
    double cosine[BF_TILE_ROWS];
    double angle[BF_TILE_ROWS];
    const bf_atom *wave; /* that those belong to */
    double value[BF_TILE_ROWS];
    double slope[BF_TILE_ROWS];
} atom_tile;

static bool is_same_wave(const bf_atom *a, const bf_atom *b) {
    return a != NULL && a->parameter == b->parameter && a->column == b->column &&
           a->number == b->number;
}

static void evaluate_wave(const bf_markov *form, const bf_atom *atom, const bf_span *span,
                          bf_markov_variable variable, atom_tile *tile) {
    double period = form->values[atom->parameter] / atom->number;
    if (!is_same_wave(tile->wave, atom)) {
        bf_simd()->waves(span, period / 2, tile->sine, tile->cosine, tile->angle);
        tile->wave = atom;
    }
    double by_period = variable.parameter == atom->parameter;
    double by_column = variable.column == atom->column ? 2 * M_PI / period : 0;
    bool is_sine = atom->kind == BF_ATOM_SINE;
    for (size_t i = 0; i < span->rows; i++) {
        tile->value[i] = is_sine ? tile->sine[i] : tile->cosine[i];
        tile->slope[i] =
            (is_sine ? tile->cosine[i] : -tile->sine[i]) * (by_column - by_period * tile->angle[i]);
    }
}

static void evaluate_atom(const bf_markov *form, const bf_atom *atom, const bf_span *span,
                          bf_markov_variable variable, atom_tile *tile) {
    if (atom->kind == BF_ATOM_COSINE || atom->kind == BF_ATOM_SINE) {
        evaluate_wave(form, atom, span, variable, tile);
        return;
    }
    bool is_line = atom->kind == BF_ATOM_LINE;
    double slope = (variable.column == atom->column) - (variable.parameter == atom->parameter);
    for (size_t i = 0; i < span->rows; i++) {
        tile->value[i] =
            is_line ? span->a[i] - form->values[atom->parameter] : span->a[i] == atom->number;
        tile->slope[i] = is_line ? slope : 0;
    }
}

static void evaluate_tile(const bf_markov *form, bf_matrix points, bf_matrix origin,
                          bf_markov_variable variable, double *features, double *slopes) {
    size_t width = bf_markov_width(form);
    size_t rows = bf_round_up(points.rows, BF_PAD);
    atom_tile tile;
    tile.wave = NULL;
    for (size_t w = 0; w < form->chain.widths[0]; w++) {
        const bf_feature *feature = &form->features[w];
        double value[BF_TILE_ROWS] = {0};
        double slope[BF_TILE_ROWS] = {0};
        for (size_t i = 0; i < rows; i++) {
            value[i] = 1;
        }
        for (const bf_atom *atom = feature->atoms; atom < feature->atoms + feature->atom_count;
             atom++) {
            bf_span span = {bf_at(points, 0, atom->form), bf_at(origin, 0, atom->form), rows, 1,
                            BF_PAIR_ALL};
            evaluate_atom(form, atom, &span, variable, &tile);
            for (size_t i = 0; i < rows; i++) {
                slope[i] = slope[i] * tile.value[i] + value[i] * tile.slope[i];
                value[i] *= tile.value[i];
            }
        }
        for (size_t i = 0; i < points.rows; i++) {
            features[i * width + w] = value[i];
        }
        for (size_t i = 0; slopes != NULL && i < points.rows; i++) {
            slopes[i * width + w] = slope[i];
        }
    }
}

void bf_markov_features(const bf_markov *form, bf_matrix points, bf_matrix origin,
                        bf_markov_variable variable, double *features, double *slopes) {
    size_t width = bf_markov_width(form);
    for (size_t top = 0; top < points.rows; top += BF_TILE_ROWS) {
        evaluate_tile(form, bf_rows_of(points, top, bf_min(BF_TILE_ROWS, points.rows - top)),
                      origin, variable, features + top * width,
                      slopes != NULL ? slopes + top * width : NULL);
    }
}

/* Returns the power of the age in the coefficient of gap^order, and its slope by the time. */
static bf_tangent growth_of(const bf_markov *form, const bf_kernel_node *leaf, size_t order,
                            double time) {
    const double *values = form->values;
    double rate = 1 / values[bf_leaf_index(leaf, BF_PARAMETER_LINEAR_LENGTH, 0)];
    double age = (time - values[bf_leaf_index(leaf, BF_PARAMETER_ORIGIN, 0)]) * rate;
    size_t power = 2 * bf_node_traits(leaf).wandering_order - 1 - order;
    double lower = age < 0 ? 0 : power == 1 ? 1 : power == 2 ? age : age * age;
    return (bf_tangent){lower * age, (double)power * lower * rate};
}

void bf_markov_growths(const bf_markov *form, double time, double *growths, double *slopes) {
    const bf_chain *chain = &form->chain;
    for (size_t j = 0, top = 0; j < chain->orders; top += bf_round_up(chain->widths[j++], BF_PAD)) {
        for (size_t w = 0; w < chain->widths[j]; w++) {
            const bf_kernel_node *leaf = form->features[w].wanderer;
            bf_tangent growth = leaf != NULL ? growth_of(form, leaf, j, time) : (bf_tangent){1, 0};
            growths[top + w] = growth.value;
            if (slopes != NULL) {
                slopes[top + w] = growth.slope;
            }
        }
    }
}
