/* Moves that change how the parent's stationary leaves measure distance: on a sphere, or along
 * rotated axes. Only an automatic fit makes them. */
#include "select/kernels/moves.h"

#include <ctype.h>
#include <math.h>
#include <string.h>
#include <strings.h>

static const char *const LONGITUDES[] = {"lon", "lng", "long", "longitude", NULL};
static const char *const LATITUDES[] = {"lat", "latitude", NULL};

/* Longitudes may run from -180 to 180, from 0 to 360, or on across the date line. */
static const double FARTHEST_LONGITUDE = 360;

/* With fewer, the rows lie along some direction by chance. */
enum {
    FEWEST_SITES_TO_ROTATE = 20
};

typedef struct {
    bf_proposer *p;
    bf_geometry geometry; /* to which leaves are changed */
    /* Own inputs; SIZE_MAX unless the table has both. */
    size_t longitude;
    size_t latitude;
    bool has_changed;
} conversion;

/* Tells whether a word begins or ends before this byte, as in "start_lon" and "startLon". */
static bool is_word_edge(const char *name, size_t at) {
    unsigned char before = at > 0 ? (unsigned char)name[at - 1] : 0;
    unsigned char after = (unsigned char)name[at];
    return !isalpha(before) || !isalpha(after) || (islower(before) && isupper(after));
}

static bool has_word(const char *name, const char *word) {
    bool found = false;
    for (size_t at = 0; name[at] != '\0' && !found; at++) {
        found = strncasecmp(name + at, word, strlen(word)) == 0 && is_word_edge(name, at) &&
                is_word_edge(name, at + strlen(word));
    }
    return found;
}

/* Returns the first input of numbers that has one of the words in its name, and no value beyond
 * `farthest`; or SIZE_MAX. */
static size_t find_degrees(const bf_proposer *p, const char *const *words, double farthest) {
    const bf_inputs *inputs = p->kernel->inputs;
    for (size_t d = 0; d < bf_own_count(inputs); d++) {
        bf_range range = p->set->estimation.extents[d].range;
        bool fits = inputs->items[d].type == BF_COLUMN_NUMBER && range.low >= -farthest &&
                    range.high <= farthest;
        for (const char *const *word = words; fits && *word != NULL; word++) {
            if (has_word(inputs->items[d].name, *word)) {
                return d;
            }
        }
    }
    return SIZE_MAX;
}

/* Returns the position among the leaf's columns of any form of an own input, or SIZE_MAX. */
static size_t position_of(const conversion *c, const bf_kernel_node *leaf, size_t source) {
    for (size_t d = 0; d < leaf->column_count; d++) {
        if (c->p->kernel->inputs->items[leaf->columns[d]].source == source) {
            return d;
        }
    }
    return SIZE_MAX;
}

static bool can_convert(const conversion *c, const bf_kernel_node *leaf) {
    if (!bf_node_is_stationary(leaf) || leaf->geometry == c->geometry) {
        return false;
    }
    if (c->geometry == BF_GEOMETRY_SPHERE) {
        return position_of(c, leaf, c->longitude) != SIZE_MAX &&
               position_of(c, leaf, c->latitude) != SIZE_MAX;
    }
    return leaf->column_count >= 2 && leaf->column_count <= BF_MOST_ROTATED_COLUMNS &&
           bf_measure_along(c->p->kernel->inputs, leaf->columns, leaf->column_count, false) ==
               BF_MEASURE_NUMBER;
}

/* Returns the km in a degree of the longitude or the latitude, in the middle of the rows. */
static double km_per_degree(const conversion *c, size_t column) {
    double latitude = c->p->set->estimation.extents[c->latitude].moments.mean;
    return BF_KM_PER_DEGREE * (column == c->longitude ? cos(latitude * M_PI / 180) : 1);
}

/* Returns the leaf's length along its d-th column, in that column's units. */
static double length_along(const conversion *c, const bf_kernel_node *leaf, size_t d) {
    double length = c->p->parent->values[bf_leaf_index(leaf, BF_PARAMETER_LENGTH, d)];
    return bf_is_on_sphere(leaf, d) ? length / km_per_degree(c, leaf->columns[d]) : length;
}

/* Writes the columns and the lengths with which a leaf begins on the sphere. */
static void open_sphere(const conversion *c, const bf_kernel_node *leaf, const char **columns,
                        const char **lengths) {
    double east = length_along(c, leaf, position_of(c, leaf, c->longitude));
    double north = length_along(c, leaf, position_of(c, leaf, c->latitude));
    double km = sqrt(east * km_per_degree(c, c->longitude) * north * BF_KM_PER_DEGREE);
    *columns = BF_WRITE(c->p, "sphere(%s, %s)", bf_write_column(c->p, c->longitude),
                        bf_write_column(c->p, c->latitude));
    *lengths = BF_WRITE(c->p, "%s", bf_digits_of(km, BF_START_DIGITS).text);
}

static const char *join(bf_proposer *p, const char *list, const char *joint, const char *item) {
    return BF_WRITE(p, "%s%s%s", list, *list != '\0' ? joint : "", item);
}

/* The very first kernel gives no starts: with the wrong geometry, it may have seen only noise. */
static bool starts_afresh(const bf_proposer *p) {
    return p->parent == *p->set->items && !p->set->is_second_round;
}

static const char *write_leaf(conversion *c, const bf_kernel_node *leaf) {
    bf_proposer *p = c->p;
    bool is_to_sphere = c->geometry == BF_GEOMETRY_SPHERE;
    const char *columns = "";
    const char *lengths = "";
    if (is_to_sphere) {
        open_sphere(c, leaf, &columns, &lengths);
    }
    for (size_t d = 0; d < leaf->column_count; d++) {
        size_t column = leaf->columns[d];
        size_t source = p->kernel->inputs->items[column].source;
        if (!is_to_sphere || (source != c->longitude && source != c->latitude)) {
            columns = join(p, columns, ", ", bf_write_column(p, column));
            lengths =
                join(p, lengths, ", ", bf_write_distance(p, column, length_along(c, leaf, d)));
        }
    }
    const char *call =
        BF_WRITE(p, "%s(%s%s", bf_node_name(leaf), columns, is_to_sphere ? "" : ", rotate=true");
    size_t sd = bf_leaf_index(leaf, BF_PARAMETER_SD, 0);
    c->has_changed = true;
    if (starts_afresh(p)) {
        return BF_WRITE(p, "%s)", call);
    }
    if (p->kernel->parameters[sd].is_free) {
        call = BF_WRITE(p, "%s, sd~%s", call,
                        bf_digits_of(p->parent->values[sd], BF_START_DIGITS).text);
    }
    return BF_WRITE(p, "%s, length~[%s])", call, lengths);
}

/* Writes a line in a leaf's columns other than the longitude, where it would tear the sphere. */
static const char *write_line_without(bf_proposer *p, const bf_kernel_node *leaf,
                                      size_t longitude) {
    const char *columns = "";
    for (size_t d = 0; d < leaf->column_count; d++) {
        if (p->kernel->inputs->items[leaf->columns[d]].source != longitude) {
            columns = join(p, columns, ", ", bf_write_column(p, leaf->columns[d]));
        }
    }
    return *columns != '\0' ? BF_WRITE(p, "linear(%s)", columns) : "constant";
}

static const char *write_converted(conversion *c, const bf_kernel_node *node) {
    if (can_convert(c, node)) {
        return write_leaf(c, node);
    }
    if (c->geometry == BF_GEOMETRY_SPHERE && bf_node_is_linear(node) &&
        position_of(c, node, c->longitude) != SIZE_MAX) {
        return write_line_without(c->p, node, c->longitude);
    }
    if (node->kind == BF_EXPR_CALL) {
        return bf_write_part(c->p, node);
    }
    const char *text = "";
    for (const bf_kernel_node *child = node->first; child != NULL; child = child->next) {
        const char *part = write_converted(c, child);
        part = child->kind == BF_EXPR_SUM ? BF_WRITE(c->p, "(%s)", part) : part;
        text = join(c->p, text, node->kind == BF_EXPR_SUM ? " + " : " * ", part);
    }
    return text;
}

static void propose_conversion(conversion c) {
    const char *text = write_converted(&c, c.p->kernel->root);
    if (!c.has_changed) {
        return;
    }
    if (starts_afresh(c.p)) {
        bf_propose(c.p, text);
    } else {
        bf_propose_replacing(c.p, c.p->kernel->root, text);
    }
}

void bf_propose_geometries(bf_proposer *p) {
    conversion c = {.p = p,
                    .longitude = find_degrees(p, LONGITUDES, FARTHEST_LONGITUDE),
                    .latitude = find_degrees(p, LATITUDES, BF_POLE)};
    if (c.longitude != SIZE_MAX && c.latitude != SIZE_MAX && c.longitude != c.latitude) {
        c.geometry = BF_GEOMETRY_SPHERE;
        propose_conversion(c);
    }
    if (p->set->sample.sites.all.rows >= FEWEST_SITES_TO_ROTATE) {
        c.geometry = BF_GEOMETRY_ROTATED;
        propose_conversion(c);
    }
}

const char *bf_write_new_line(bf_proposer *p) {
    const bf_kernel_node *leaf = bf_node_find(p->kernel->root, bf_node_has_sphere);
    return leaf != NULL ? write_line_without(p, leaf, leaf->columns[leaf->longitude]) : "linear";
}

static bool has_geometry(const bf_kernel_node *node) {
    return node->geometry != BF_GEOMETRY_PLAIN;
}

const char *bf_write_new_matern(bf_proposer *p) {
    const bf_kernel_node *leaf = bf_node_find(p->kernel->root, has_geometry);
    if (leaf == NULL) {
        return "matern32";
    }
    bf_kernel_node like = *leaf;
    like.type = bf_matern_type(1.5);
    return bf_write_bare_part(p, &like);
}
