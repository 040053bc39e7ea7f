/* The points of predict, sample and kernel. Those of --at, --grid and --ahead are written out as
 * CSV in memory, so that they then take the same path as a file's. */
#include "cli/session.h"

#include "cli/numbers.h"
#include "cli/table/writer.h"
#include "common/memory.h"

#include <math.h>
#include <string.h>

/* Evenly spaced values of one column. */
typedef struct {
    double first;
    double last;
    size_t count;
} axis;

/* Every listed point (--at) at every combination of the axes. */
typedef struct {
    const char **names; /* of the listed points' columns, and then the axes' */
    size_t name_count;
    double *listed; /* a row per point */
    size_t listed_count;
    size_t listed_width;
    axis *axes;
    size_t axis_count;
} point_set;

bool has_generated_points(const session *s) {
    return session_value(s, "at") != NULL || session_value(s, "grid") != NULL ||
           session_value(s, "ahead") != NULL;
}

/* Reads "name=" and moves past it. Backquotes protect a name that has '=' or ','. */
static const char *read_name(const char **text, bf_arena *arena) {
    const char *start = *text + strspn(*text, " ");
    const char *closing = *start == '`' ? strchr(start + 1, '`') : NULL;
    const char *equals = strchr(closing != NULL ? closing : start, '=');
    if (equals == NULL || equals == start) {
        return NULL;
    }
    const char *end = closing != NULL ? closing : equals;
    start += closing != NULL;
    while (closing == NULL && end[-1] == ' ') {
        end--;
    }
    *text = equals + 1;
    return bf_arena_text(arena, start, (size_t)(end - start));
}

/* Reads a finite number up to `separator` or the end, and moves past it; to NULL at the end. */
static bool read_value(const char **text, char separator, double *value) {
    if (*text == NULL) {
        return false;
    }
    const char *end = strchr(*text, separator);
    text_span span = {*text, end != NULL ? end : *text + strlen(*text)};
    *text = end != NULL ? end + 1 : NULL;
    return span_is_number(span, value) && isfinite(*value);
}

static size_t find_name(const point_set *set, const char *name) {
    size_t index = 0;
    while (index < set->name_count && strcmp(set->names[index], name) != 0) {
        index++;
    }
    return index;
}

static bf_status add_name(session *s, point_set *set, const char *name) {
    if (find_name(set, name) < set->name_count) {
        return BF_FAIL(s->error, BF_ERROR_USAGE,
                       "column '%s' is given twice by --at, --grid or --ahead", name);
    }
    BF_TRY(BF_MAKE_ROOM(&s->arena, set->names, set->name_count, s->error));
    set->names[set->name_count++] = name;
    return BF_OK;
}

static bf_status read_point(session *s, const char *whole, point_set *set) {
    size_t found = 0;
    for (const char *text = whole; text != NULL; found++) {
        const char *name = read_name(&text, &s->arena);
        double value = 0;
        if (name == NULL || !read_value(&text, ',', &value)) {
            return BF_FAIL(s->error, BF_ERROR_USAGE,
                           "--at takes numbers as in 'x=1,z=2', not '%.80s'", whole);
        }
        if (set->listed_count == 0) {
            BF_TRY(add_name(s, set, name));
            set->listed_width++;
        }
        if (found == set->listed_width || find_name(set, name) != found) {
            break;
        }
        size_t place = set->listed_count * set->listed_width + found;
        BF_TRY(BF_MAKE_ROOM(&s->arena, set->listed, place, s->error));
        set->listed[place] = value;
        if (text == NULL && found + 1 == set->listed_width) {
            set->listed_count++;
            return BF_OK;
        }
    }
    return BF_FAIL(s->error, BF_ERROR_USAGE,
                   "each --at must name the same columns in the same order");
}

static bf_status add_axis(session *s, point_set *set, const char *name, axis values) {
    BF_TRY(add_name(s, set, name));
    BF_TRY(BF_MAKE_ROOM(&s->arena, set->axes, set->axis_count, s->error));
    set->axes[set->axis_count++] = values;
    return BF_OK;
}

static bf_status read_grid(session *s, const char *whole, point_set *set) {
    const char *text = whole;
    const char *name = read_name(&text, &s->arena);
    axis values = {0};
    double count = 0;
    if (name == NULL || !read_value(&text, ':', &values.first) ||
        !read_value(&text, ':', &values.last) || !read_value(&text, ':', &count) || text != NULL ||
        count < 1 || count > 1e15 || count != floor(count)) {
        return BF_FAIL(s->error, BF_ERROR_USAGE,
                       "--grid takes name=first:last:count, as in 'x=0:10:200', not '%.80s'",
                       whole);
    }
    values.count = (size_t)count;
    return add_axis(s, set, name, values);
}

static bf_status read_ahead(session *s, const bf_model *model, point_set *set) {
    size_t count = 0;
    double last = 0;
    double step = 0;
    const char *given = session_value(s, "step");
    BF_TRY(arguments_count(&s->arguments, "ahead", 0, &count, s->error));
    if (model == NULL) {
        return BF_FAIL(s->error, BF_ERROR_USAGE, "--ahead needs a fitted model; use --grid");
    }
    BF_TRY(bf_model_spacing(model, &last, &step, s->error));
    if (given != NULL && (!read_value(&given, ',', &step) || given != NULL || step <= 0)) {
        return BF_FAIL(s->error, BF_ERROR_USAGE, "--step must be a positive number, not '%.60s'",
                       session_value(s, "step"));
    }
    if (isnan(step)) {
        return BF_FAIL(s->error, BF_ERROR_USAGE,
                       "the model saw only one value of its input, so give --step");
    }
    return add_axis(s, set, bf_model_input_name(model, 0),
                    (axis){last + step, last + (double)count * step, count});
}

static bf_status read_each(session *s, const char *name, point_set *set,
                           bf_status (*read)(session *, const char *, point_set *)) {
    for (size_t i = 0; i < s->arguments.option_count; i++) {
        if (strcmp(s->arguments.options[i].which.name, name) == 0) {
            BF_TRY(read(s, s->arguments.options[i].value, set));
        }
    }
    return BF_OK;
}

/* Weighting both ends makes 0:1:11 give 0.3, not 0.30000000000000004. */
static double axis_value(axis values, size_t index) {
    if (index == 0 || index + 1 == values.count) {
        return index == 0 ? values.first : values.last;
    }
    long double steps = (long double)(values.count - 1);
    return (double)((values.first * (steps - index) + values.last * (long double)index) / steps);
}

/* The last axis varies fastest. */
static void write_points(FILE *out, const point_set *set, size_t total, double *point) {
    for (size_t j = 0; j < set->name_count; j++) {
        putc('"', out);
        for (const char *letter = set->names[j]; *letter != '\0'; letter++) {
            fprintf(out, *letter == '"' ? "%c\"" : "%c", *letter);
        }
        fputs(j + 1 < set->name_count ? "\"," : "\"\n", out);
    }
    for (size_t row = 0; row < total; row++) {
        size_t rest = row;
        for (size_t a = set->axis_count; a-- > 0; rest /= set->axes[a].count) {
            point[set->listed_width + a] = axis_value(set->axes[a], rest % set->axes[a].count);
        }
        for (size_t j = 0; j < set->listed_width; j++) {
            point[j] = set->listed[rest * set->listed_width + j];
        }
        write_numbers(out, true, point, set->name_count, 1);
    }
}

static bf_status generate(session *s, const bf_model *model, table_reader **reader) {
    point_set set = {0};
    BF_TRY(read_each(s, "at", &set, read_point));
    BF_TRY(read_each(s, "grid", &set, read_grid));
    if (session_value(s, "ahead") != NULL) {
        BF_TRY(read_ahead(s, model, &set));
    }
    double total = fmax(1, (double)set.listed_count);
    for (size_t a = 0; a < set.axis_count; a++) {
        total *= (double)set.axes[a].count;
    }
    double *point = NULL;
    FILE *file = NULL;
    size_t size = 0;
    BF_TRY(bf_require_memory(total * (double)set.name_count * 8, s->error, "a grid of %.0f points",
                             total));
    BF_TRY(BF_NEW(&s->arena, point, set.name_count, s->error));
    BF_TRY(BF_ASSIGN(file, open_memstream(&s->generated, &size), s->error));
    write_points(file, &set, (size_t)total, point);
    if (ferror(file) | (fclose(file) != 0) || s->generated == NULL) {
        return BF_FAIL_MEMORY(s->error);
    }
    BF_TRY(BF_ASSIGN(file, fmemopen(s->generated, size, "rb"), s->error));
    BF_TRY(session_read_file(s, file, "the points", reader));
    (*reader)->is_generated = true;
    return BF_OK;
}

bf_status open_points(session *s, const char *path, const bf_model *model, table_reader **reader) {
    if (session_value(s, "step") != NULL && session_value(s, "ahead") == NULL) {
        return BF_FAIL(s->error, BF_ERROR_USAGE, "--step goes with --ahead");
    }
    if ((path != NULL) == has_generated_points(s)) {
        return BF_FAIL(s->error, BF_ERROR_USAGE, "give the points %s as a file or with --at%s",
                       path != NULL ? "in one way only:" : "either",
                       model != NULL ? ", --grid or --ahead" : " or --grid");
    }
    return path != NULL ? session_read(s, path, reader) : generate(s, model, reader);
}

bf_status find_used_columns(session *s, const bf_model *model, const table_reader *reader,
                            bool wants_noise, bool **used) {
    BF_TRY(BF_NEW(&s->arena, *used, reader->column_count, s->error));
    BF_TRY(session_blame(s, reader, bf_model_columns_used(model, reader->header, *used, s->error)));
    const char *noise = bf_model_column(model, "noise_column");
    bool has_noise = noise == NULL;
    for (size_t j = 0; !has_noise && j < reader->column_count; j++) {
        has_noise = strcmp(reader->names[j], noise) == 0;
    }
    if (wants_noise && !has_noise) {
        session_warn(s, "there is no column '%s', so only the common noise is included", noise);
    }
    return BF_OK;
}

size_t count_missing(const double *results, size_t rows, size_t stride) {
    size_t count = 0;
    for (size_t i = 0; i < rows; i++) {
        count += isnan(results[i * stride]) != 0;
    }
    return count;
}

void warn_of_missing_inputs(const session *s, size_t count) {
    if (count > 0) {
        session_warn(s, "%zu %s a missing value, so %s results are empty", count,
                     count == 1 ? "row has" : "rows have", count == 1 ? "its" : "their");
    }
}
