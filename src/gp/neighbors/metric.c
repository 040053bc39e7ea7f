#include "gp/neighbors/metric.h"

#include "frame/statistics.h"
#include "gp/groups.h"

#include <math.h>
#include <string.h>

/* Sets levels far apart, so that only the cap counts. */
static const double LEVEL_SPACING = 1e6;
static const double FARTHEST = 1e100;
static const int SCALE_BITS = 8;

/* In place of a cap, for a column that is part of the next coordinate. */
static const double PART = 0;

typedef struct {
    size_t longitude;
    size_t latitude;
    double slope; /* as below, by km */
} sphere;

typedef struct {
    const bf_gp_problem *problem;
    bf_matrix metric; /* so far */
    double *slopes;   /* by input: squared, and relative to the target's variance */
    double *jumps;    /* likewise, between levels */
    /* The squared distance also has 2 crossings[d, e] delta_d delta_e, for d < e. It has no columns
     * unless a leaf is rotated. */
    bf_matrix crossings;
    sphere *spheres;
    size_t sphere_count;
} builder;

static double value_of(const builder *b, const bf_kernel_node *leaf, bf_parameter_kind kind,
                       size_t d) {
    return b->problem->values[bf_leaf_index(leaf, kind, d)];
}

static double variance_of(const builder *b, const bf_kernel_node *node) {
    bool is_product = node->kind == BF_EXPR_PRODUCT;
    double variance = node->first == NULL || is_product;
    for (const bf_kernel_node *child = node->first; child != NULL; child = child->next) {
        double own = variance_of(b, child);
        variance = is_product ? variance * own : variance + own;
    }
    return node->kind == BF_EXPR_CALL ? variance * pow(value_of(b, node, BF_PARAMETER_SD, 0), 2)
                                      : variance;
}

/* On a grid, the last bits of a scale would break the ties between neighbours, and those bits
 * depend on the threads and the processor. */
static double coarsened(double scale) {
    int exponent = 0;
    double fraction = frexp(scale, &exponent);
    return ldexp(round(ldexp(fraction, SCALE_BITS)), exponent - SCALE_BITS);
}

static double *add_coordinate(builder *b, size_t input, double shift, double scale, double period,
                              double cap) {
    double *fields = bf_at(b->metric, 0, b->metric.columns++);
    fields[BF_METRIC_INPUT] = (double)input;
    fields[BF_METRIC_CENTER] = *bf_at(b->problem->sites.inputs, 0, input) - shift;
    fields[BF_METRIC_SCALE] = coarsened(fmax(fmin(scale, FARTHEST), -FARTHEST));
    fields[BF_METRIC_PERIOD] = period;
    fields[BF_METRIC_CAP] = cap;
    return fields;
}

/* Adds the sine of an input in degrees, or with a shift of 90 its cosine. */
static void add_wave(builder *b, size_t input, double shift, double scale, double cap) {
    add_coordinate(b, input, 0, scale, 360, cap)[BF_METRIC_CENTER] = -shift;
}

static void add_sphere(builder *b, sphere s) {
    double radius = BF_EARTH_RADIUS * sqrt(s.slope);
    for (int shift = 0; shift <= 90; shift += 90) {
        add_wave(b, s.latitude, 90, 1, PART);
        add_wave(b, s.longitude, shift, radius, INFINITY);
    }
    add_wave(b, s.latitude, 0, radius, INFINITY);
}

/* Leaves on one sphere share its coordinates. */
static void note_sphere(builder *b, const bf_kernel_node *leaf, double variance) {
    sphere own = {leaf->columns[leaf->longitude], leaf->columns[leaf->longitude + 1], 0};
    sphere *s = b->spheres;
    b->spheres[b->sphere_count] = own;
    while (s->longitude != own.longitude || s->latitude != own.latitude) {
        s++;
    }
    b->sphere_count += s == b->spheres + b->sphere_count;
    s->slope += variance / pow(value_of(b, leaf, BF_PARAMETER_LENGTH, leaf->longitude), 2);
}

static void note_crossings(builder *b, const bf_kernel_node *leaf, double variance) {
    bf_rotation rotation = bf_leaf_rotation(leaf, b->problem->values);
    for (size_t d = 0; d < leaf->column_count; d++) {
        for (size_t e = d + 1; e < leaf->column_count; e++) {
            double *crossing = bf_at(b->crossings, bf_min(leaf->columns[d], leaf->columns[e]),
                                     bf_max(leaf->columns[d], leaf->columns[e]));
            for (size_t i = 0; i <= d; i++) {
                *crossing += variance * rotation.axes[i][d] * rotation.axes[i][e];
            }
        }
    }
}

/* Adds the coordinate that begins with input d, and takes what it accounts for from the later
 * inputs. That is one step of Cholesky's factorisation of the slopes and crossings. */
static void add_line(builder *b, size_t d) {
    double scale = sqrt(b->slopes[d]);
    for (size_t e = d + 1; e < b->crossings.columns; e++) {
        double share = *bf_at(b->crossings, d, e) / scale;
        if (share == 0) {
            continue;
        }
        add_coordinate(b, e, 0, share, 0, PART);
        b->slopes[e] -= share * share;
        for (size_t f = e + 1; f < b->crossings.columns; f++) {
            *bf_at(b->crossings, e, f) -= share * *bf_at(b->crossings, d, f) / scale;
        }
    }
    add_coordinate(b, d, 0, scale, 0, INFINITY);
}

/* Of a kernel whose form is not known, every input is taken to vary over its sd. */
static void add_plain_input(builder *b, size_t input, double variance) {
    bf_matrix inputs = b->problem->sites.inputs;
    bf_moments moments = bf_moments_of(inputs.rows, bf_at(inputs, 0, input), NULL);
    b->slopes[input] += variance / pow(bf_moments_scale(moments, false), 2);
}

static void add_leaf(builder *b, const bf_kernel_node *leaf, double variance) {
    if (leaf->geometry == BF_GEOMETRY_SPHERE) {
        note_sphere(b, leaf, variance);
    } else if (leaf->geometry == BF_GEOMETRY_ROTATED) {
        note_crossings(b, leaf, variance);
    }
    for (size_t d = 0; d < leaf->column_count; d++) {
        size_t input = leaf->columns[d];
        if (bf_is_on_sphere(leaf, d)) {
            continue;
        }
        if (bf_node_is_stationary(leaf) || bf_node_is_linear(leaf)) {
            bf_parameter_kind length =
                bf_node_is_linear(leaf) ? BF_PARAMETER_LINEAR_LENGTH : BF_PARAMETER_LENGTH;
            b->slopes[input] += variance / pow(value_of(b, leaf, length, d), 2);
        } else if (bf_node_is_cycle(leaf)) {
            double period = value_of(b, leaf, BF_PARAMETER_PERIOD, d);
            double radius =
                sqrt(variance) / (bf_node_traits(leaf).has_harmonics
                                      ? value_of(b, leaf, BF_PARAMETER_PERIODIC_LENGTH, d)
                                      : 1);
            add_coordinate(b, input, 0, radius, period, INFINITY);
            add_coordinate(b, input, period / 4, radius, period, INFINITY);
        } else if (bf_node_is_category(leaf)) {
            b->jumps[input] += 2 * variance * (1 - value_of(b, leaf, BF_PARAMETER_CORRELATION, d));
        } else {
            add_plain_input(b, input, variance);
        }
    }
    for (size_t d = 0; leaf->basis != NULL && d < b->problem->sites.inputs.columns; d++) {
        if (bf_node_has_column(leaf, d)) {
            add_plain_input(b, d, variance);
        }
    }
}

/* `outer` is the variance of the factors that multiply the node. */
static void add_node(builder *b, const bf_kernel_node *node, double outer) {
    double variance = outer * variance_of(b, node);
    if (node->kind == BF_EXPR_CALL) {
        add_leaf(b, node, variance);
        outer *= pow(value_of(b, node, BF_PARAMETER_SD, 0), 2);
    }
    for (const bf_kernel_node *child = node->first; variance > 0 && child != NULL;
         child = child->next) {
        add_node(b, child,
                 node->kind == BF_EXPR_PRODUCT ? variance / variance_of(b, child) : outer);
    }
}

bf_status bf_metric_new(const bf_gp_problem *problem, bf_arena *arena, bf_matrix *metric,
                        bf_error *error) {
    size_t inputs = problem->sites.inputs.columns;
    builder b = {.problem = problem};
    BF_TRY(bf_matrix_new(BF_METRIC_FIELDS, 2 * inputs * (1 + problem->kernel->parameter_count),
                         arena, &b.metric, error));
    BF_TRY(BF_NEW(arena, b.slopes, 2 * inputs, error));
    BF_TRY(BF_NEW(arena, b.spheres, problem->kernel->parameter_count + 1, error));
    if (bf_node_has(problem->kernel->root, bf_node_is_rotated)) {
        BF_TRY(bf_matrix_new(inputs, inputs, arena, &b.crossings, error));
    }
    b.jumps = b.slopes + inputs;
    b.metric.columns = 0;
    add_node(&b, problem->kernel->root, pow(problem->target_scale, -2));
    bf_add_slope_jumps(problem, b.jumps);
    for (size_t d = 0; d < inputs; d++) {
        if (b.slopes[d] > 0) {
            add_line(&b, d);
        }
        if (b.jumps[d] > 0) {
            add_coordinate(&b, d, 0, LEVEL_SPACING * sqrt(b.jumps[d]), 0, b.jumps[d]);
        }
    }
    for (size_t k = 0; k < b.sphere_count; k++) {
        add_sphere(&b, b.spheres[k]);
    }
    *metric = b.metric;
    return BF_OK;
}

size_t bf_metric_caps(bf_matrix metric, double *caps) {
    size_t count = 0;
    for (size_t k = 0; k < metric.columns; k++) {
        double cap = *bf_at(metric, BF_METRIC_CAP, k);
        if (cap != PART && caps != NULL) {
            caps[count] = cap;
        }
        count += cap != PART;
    }
    return count;
}

void bf_metric_place(bf_matrix metric, bf_matrix points, size_t i, double *coordinates) {
    double factor = 1;
    double addend = 0;
    for (size_t k = 0; k < metric.columns; k++) {
        const double *fields = bf_at(metric, 0, k);
        double x = *bf_at(points, i, (size_t)fields[BF_METRIC_INPUT]) - fields[BF_METRIC_CENTER];
        if (fields[BF_METRIC_PERIOD] != 0) {
            x = sin(2 * M_PI * remainder(x / fields[BF_METRIC_PERIOD], 1));
        }
        x *= fields[BF_METRIC_SCALE];
        if (fields[BF_METRIC_CAP] != PART) {
            x = factor * x + addend;
            *coordinates++ = x < FARTHEST ? (x > -FARTHEST ? x : -FARTHEST) : FARTHEST;
            factor = 1;
            addend = 0;
        } else if (fields[BF_METRIC_PERIOD] != 0) {
            factor *= x;
        } else {
            addend += x;
        }
    }
}
