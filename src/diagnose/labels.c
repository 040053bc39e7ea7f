/* Warns of a column that looks like the label of a subject or a batch, and of groups that say
 * little. */
#include "diagnose/diagnose.h"

#include "common/names.h"
#include "gp/groups.h"

#include <ctype.h>
#include <math.h>
#include <string.h>
#include <strings.h>

enum {
    FEWEST_GROUPS = 5,
    /* Without a name to go by, so many are needed to tell a label's jumps from a setting's curve.
     * Fewer levels of a category are well served by an effect each. */
    FEWEST_DOUBTFUL_GROUPS = 10,
    MOST_LINES = 32,
    MOST_GROUPS = 2048,
    MOST_ROWS = 1 << 14,
    FIRST_YEAR = 1500,
    LAST_YEAR = 2200
};

/* Of the mean square between the levels to that within them. Chance seldom gives the first. */
static const double NAMED_RATIO = 3;
static const double UNNAMED_RATIO = 8;

/* Von Neumann's ratio of the levels' means is 2 if their order means nothing, and near 0 on a
 * curve.
 */
static const double JAGGED = 1.5;

/* In its sds: an input's mean this far from 0 leaves a line through 0 nearly level over the rows.
 */
static const double FAR_FROM_ZERO = 10;

static const char *const LABEL_WORDS[] = {
    "id",       "subject",   "subj",     "patient", "participant", "person",    "individual",
    "animal",   "mouse",     "rat",      "litter",  "donor",       "batch",     "lot",
    "site",     "plot",      "block",    "cluster", "school",      "classroom", "clinic",
    "hospital", "household", "operator", "rater",   "lab",         "plate",     "specimen"};

/* These say nothing of what is numbered. */
static const char *const NUMBER_WORDS[] = {"no", "nr", "num", "number", "code", "name"};

static bool is_among(const char *const *words, size_t count, const unsigned char *word,
                     size_t length) {
    bool found = false;
    for (size_t i = 0; i < count; i++) {
        found |=
            strlen(words[i]) == length && strncasecmp(words[i], (const char *)word, length) == 0;
    }
    return found;
}

/* By the last word that says what it is: 'PatientID' and 'batch_no' are labels, 'batch size' is
 * not.
 */
static bool is_named_as_label(const char *name) {
    bool is_label = false;
    for (const unsigned char *word = (const unsigned char *)name; *word != '\0';) {
        size_t length = 1;
        while (isalpha(*word) && isalpha(word[length]) &&
               !(isupper(word[length]) && islower(word[length - 1]))) {
            length++;
        }
        if (isalpha(*word) && !is_among(NUMBER_WORDS, BF_LENGTH(NUMBER_WORDS), word, length)) {
            is_label = is_among(LABEL_WORDS, BF_LENGTH(LABEL_WORDS), word, length);
        }
        word += length;
    }
    return is_label;
}

/* The targets at each value of a column, which is whole numbers or a category. */
typedef struct {
    bf_moments *levels; /* by value, from the least */
    size_t span;
    size_t count; /* of those that have rows */
    double rows;
    bf_range range;
} tally;

static bf_range whole_range(const bf_column *column, size_t rows) {
    bf_range range = {INFINITY, -INFINITY};
    for (size_t i = 0; i < rows; i++) {
        double value = bf_cell(column, i);
        if (!isnan(value) && value != floor(value)) {
            return (bf_range){NAN, NAN};
        }
        range = isnan(value) ? range : bf_range_merge(range, (bf_range){value, value});
    }
    return range;
}

/* Labels that lie far apart are numbered as they come. */
static bf_status count_levels(bf_column column, const double *targets, size_t rows, bf_arena *arena,
                              tally *t, bf_error *error) {
    double first = t->range.low;
    t->span = (size_t)fmin(t->range.high - first + 1, MOST_GROUPS + 1);
    if (t->span > MOST_GROUPS) {
        BF_TRY(bf_label_numbers(&column, rows, arena, error));
        first = 0;
        t->span = column.level_count;
    }
    BF_TRY(BF_NEW(arena, t->levels, t->span, error));
    for (size_t i = 0; i < rows; i++) {
        double value = bf_cell(&column, i);
        if (!isnan(value) && isfinite(targets[i])) {
            bf_moments *level = &t->levels[(size_t)(value - first)];
            t->count += level->count == 0;
            t->rows++;
            *level = bf_moments_merge(*level, (bf_moments){1, targets[i], 0});
        }
    }
    return BF_OK;
}

static double variance_ratio(const tally *t) {
    bf_moments all = {0};
    double within = 0;
    for (size_t k = 0; k < t->span; k++) {
        all = bf_moments_merge(all, t->levels[k]);
        within += t->levels[k].squares;
    }
    return (all.squares - within) / (double)(t->count - 1) /
           (within / (t->rows - (double)t->count));
}

static double jaggedness(const tally *t) {
    bf_moments means = {0};
    double steps = 0;
    for (size_t k = 0; k < t->span; k++) {
        means = bf_moments_merge(means, (bf_moments){1, t->levels[k].mean, 0});
        steps += k > 0 ? pow(t->levels[k].mean - t->levels[k - 1].mean, 2) : 0;
    }
    return steps / means.squares;
}

/* Tells whether whole numbers count up by one, a run of rows at a time, and are no times. */
static bool is_serial(const bf_column *column, size_t rows, bf_range range, const char *name) {
    bool counts_up = range.high - range.low + 1 >= FEWEST_DOUBTFUL_GROUPS;
    for (size_t i = 1; counts_up && i < rows; i++) {
        double step = bf_cell(column, i) - bf_cell(column, i - 1);
        counts_up = step == 0 || step == 1;
    }
    return counts_up && !bf_is_time(&(bf_input){.name = name}) &&
           (range.low < FIRST_YEAR || range.high > LAST_YEAR);
}

static void remove_line(const bf_column *input, size_t rows, double *y) {
    bf_moments x = {0};
    double products = 0;
    for (size_t i = 0; i < rows; i++) {
        if (isfinite(bf_cell(input, i) + y[i])) {
            x = bf_moments_merge(x, (bf_moments){1, bf_cell(input, i), 0});
        }
    }
    for (size_t i = 0; i < rows; i++) {
        double product = (bf_cell(input, i) - x.mean) * y[i];
        products += isfinite(product) ? product : 0;
    }
    for (size_t i = 0; i < rows; i++) {
        double part = (bf_cell(input, i) - x.mean) * products / x.squares;
        y[i] -= isfinite(part) ? part : 0;
    }
}

/* Takes a line in each of the other numbers out of the target, in turn, since their effects would
 * hide those of the groups. */
static bf_status find_remainders(const bf_rows *rows, size_t label, size_t count, bf_arena *arena,
                                 double **remainders, bf_error *error) {
    const bf_table *table = rows->table;
    const bf_inputs *inputs = &rows->roles->inputs;
    const bf_column *target = &table->columns[rows->sources[inputs->count + BF_TARGET]];
    BF_TRY(BF_NEW(arena, *remainders, count, error));
    for (size_t i = 0; i < count; i++) {
        (*remainders)[i] = bf_cell(target, i);
    }
    for (size_t d = 0; d < bf_min(bf_own_count(inputs), MOST_LINES); d++) {
        if (rows->sources[d] != label && inputs->items[d].type != BF_COLUMN_CATEGORY) {
            remove_line(&table->columns[rows->sources[d]], count, *remainders);
        }
    }
    return BF_OK;
}

/* Sets *groups to their number if the table's column j looks like their label. */
static bf_status examine(const bf_rows *rows, size_t j, bf_arena *scratch, size_t *groups,
                         bf_error *error) {
    const bf_column *column = &rows->table->columns[j];
    const char *name = rows->table->names.items[j];
    bool is_named = is_named_as_label(name);
    bool is_number = column->type == BF_COLUMN_NUMBER;
    size_t count = bf_min(rows->table->rows, MOST_ROWS);
    double *remainders = NULL;
    if (is_named ? column->type == BF_COLUMN_DATE
                 : !(is_number && rows->wanted[j] && bf_own_count(&rows->roles->inputs) > 1)) {
        return BF_OK;
    }
    tally t = {.range = whole_range(column, count)};
    if (!(t.range.low < t.range.high && isfinite(t.range.high - t.range.low)) ||
        !(is_named || is_serial(column, count, t.range, name))) {
        return BF_OK;
    }
    BF_TRY(find_remainders(rows, j, count, scratch, &remainders, error));
    BF_TRY(count_levels(*column, remainders, count, scratch, &t, error));
    if (t.count >= (is_named && is_number ? FEWEST_GROUPS : FEWEST_DOUBTFUL_GROUPS) &&
        t.rows >= 2 * (double)t.count &&
        (is_named ? variance_ratio(&t) > NAMED_RATIO
                  : variance_ratio(&t) > UNNAMED_RATIO && jaggedness(&t) > JAGGED)) {
        *groups = t.count;
    }
    return BF_OK;
}

/* A user who has ignored a column, or given it a role or a kernel's levels, has thought about it.
 */
static bool is_settled(const bf_call *call, const bf_strings *ignored, const char *name) {
    const char *kernel = call->member->spec.kernel;
    bool settled =
        bf_match_name(ignored->items, ignored->count, name).index != SIZE_MAX ||
        (kernel != NULL && strstr(kernel, "category") != NULL && strstr(kernel, name) != NULL);
    for (bf_role role = BF_TARGET; role < BF_ROLE_COUNT; role++) {
        settled |= bf_are_same_text(call->model->roles.columns[role], name);
    }
    return settled;
}

bf_status bf_warn_of_labels(bf_call *call, const bf_table *table, const bf_rows *rows) {
    const bf_inputs *inputs = &call->model->roles.inputs;
    bf_strings ignored;
    BF_TRY(bf_option_list(call->options, "ignore", &call->scratch, &ignored, call->error));
    for (size_t j = 0; inputs->groups == 0 && j < table->names.count; j++) {
        const char *name = table->names.items[j];
        size_t groups = 0;
        bf_rows seen = *rows;
        seen.table = rows->wanted[j] ? rows->table : table; /* only a preview has unread columns */
        if (!is_settled(call, &ignored, name)) {
            BF_TRY(examine(&seen, j, &call->scratch, &groups, call->error));
        }
        if (groups > 0) {
            bool is_quantity = rows->wanted[j] && table->columns[j].type == BF_COLUMN_NUMBER;
            return BF_WARN(call,
                           "column '%.100s' looks like the label of a subject or batch%s; if the "
                           "rows of each of its %zu values belong together, give --group %.100s",
                           name, is_quantity ? ", but is fitted as a quantity" : "", groups, name);
        }
    }
    return BF_OK;
}

static bf_status warn_of_far_origin(bf_call *call) {
    const bf_gp *gp = call->member->gp;
    const bf_matrix points = gp->rows.inputs;
    for (size_t k = 0; k < gp->kernel.summands; k++) {
        const bf_kernel_node *line =
            bf_group_term_of(&gp->kernel, bf_kernel_summand(&gp->kernel, k)).varied;
        if (line == NULL || !bf_node_is_linear(line)) {
            continue;
        }
        bf_moments x = bf_moments_of(points.rows, bf_at(points, 0, *line->columns), NULL);
        double center = gp->problem.values[bf_leaf_index(line, BF_PARAMETER_CENTER, 0)];
        if (fabs(x.mean - center) > FAR_FROM_ZERO * bf_moments_scale(x, false)) {
            return BF_WARN(call,
                           "each group's slope turns about %s = %g, far from the rows, so it can "
                           "hardly be told from the group's level; subtract about %.4g from that "
                           "column",
                           gp->kernel.inputs->items[*line->columns].name, center, x.mean - center);
        }
    }
    return BF_OK;
}

/* A row's neighbours stand for one set of groups well, but not for a second or a curve besides. */
static bf_status warn_of_local_solver(bf_call *call) {
    const bf_gp *gp = call->member->gp;
    bool has_more =
        call->member->inputs->groups > 1 || bf_count_group_terms(&gp->kernel) < gp->kernel.summands;
    if (!gp->problem.solver->is_local || !has_more) {
        return BF_OK;
    }
    return BF_WARN(
        call,
        "the %s solver sees few rows at a time, so the groups' sds and the coefficients' "
        "intervals are rough; it suits --model linear with one --group",
        gp->problem.solver->name);
}

bf_status bf_warn_of_groups(bf_call *call) {
    const bf_inputs *inputs = &call->model->roles.inputs;
    for (size_t d = bf_own_count(inputs); bf_is_group(inputs, d); d++) {
        size_t count = inputs->items[d].levels.count;
        if ((double)count == call->member->statistics.target.count &&
            bf_spec_learns_noise(&call->member->spec)) {
            BF_TRY(BF_WARN(call,
                           "no two rows share a group of column '%s', so its sd cannot be told "
                           "from the noise's",
                           inputs->items[d].name));
        } else if (count < FEWEST_GROUPS) {
            BF_TRY(BF_WARN(call,
                           "column '%s' has only %zu %s, which %s little of how groups vary; the "
                           "intervals for the population and for a new group rest on the prior",
                           inputs->items[d].name, count, count == 1 ? "group" : "groups",
                           count == 1 ? "says" : "say"));
        }
    }
    BF_TRY(warn_of_local_solver(call));
    return warn_of_far_origin(call);
}
