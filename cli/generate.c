/* The points of --at, --grid and --ahead. They are written out as CSV in memory, so that they then
 * take the same path as a file's. */
#include "cli/points.h"

#include "cli/future_file.h"
#include "common/memory.h"
#include "common/names.h"
#include "io/numbers.h"
#include "io/point_set.h"

#include <math.h>
#include <stdlib.h>

typedef struct {
    session *s;
    const bf_model *model; /* may be NULL */
    future_file future;    /* without a reader, unless --ahead has one */
    FILE *out;
    bool has_header;
    /* The series whose points are being written. */
    const char *level; /* of --by, where --ahead continues each; else NULL */
    point_set set;
    double step;         /* the first of --ahead */
    size_t listed_level; /* the column of --at that names levels, or SIZE_MAX */
    size_t stepless;     /* levels that have only one time */
    const char *first_stepless;
} generator;

static void write_quoted(FILE *out, const char *text, char after) {
    putc('"', out);
    for (; *text != '\0'; text++) {
        fprintf(out, *text == '"' ? "%c\"" : "%c", *text);
    }
    putc('"', out);
    putc(after, out);
}

static void write_number(FILE *out, double value) {
    char number[NUMBER_SIZE];
    fwrite(number, 1, (size_t)(number_write(number, value) - number), out);
}

/* A model's zone shows a time on its own clock, with the offset. */
static void write_date(const generator *g, double value, bf_date_detail detail) {
    double offset = g->model != NULL ? bf_model_zone_offset(g->model, value) : NAN;
    long minutes = isnan(offset) ? 0 : lround(offset * 24 * 60);
    if (isnan(offset) || detail == BF_SHOW_DAY) {
        fputs(bf_format_date(value, detail).text, g->out);
        return;
    }
    fprintf(g->out, "%s%c%02ld:%02ld",
            bf_format_date(value + (double)minutes / (24 * 60), detail).text,
            minutes < 0 ? '-' : '+', labs(minutes) / 60, labs(minutes) % 60);
}

static void write_axis_value(const generator *g, const grid_axis *values, size_t index,
                             char after) {
    if (values->is_date) {
        write_date(g, values->values[index], values->detail);
    } else {
        write_number(g->out, values->values[index]);
    }
    putc(after, g->out);
}

static size_t future_width(const generator *g) {
    return g->future.reader != NULL ? g->future.reader->layout.column_count : 0;
}

static void write_future_cells(const generator *g, size_t row) {
    for (size_t j = 0; j < future_width(g); j++) {
        const column_format *format = &g->future.reader->formats[j];
        if (!g->future.is_passed[j]) {
            continue;
        }
        double value = reader_values(g->future.reader, j)[row];
        if (format->type == BF_COLUMN_CATEGORY) {
            write_quoted(g->out, isnan(value) ? "" : format->levels.texts[(size_t)value], ',');
            continue;
        }
        if (format->type == BF_COLUMN_DATE && !isnan(value)) {
            write_date(g, value, bf_date_detail_of(value));
        } else {
            write_number(g->out, value);
        }
        putc(',', g->out);
    }
}

static bool has_column(const generator *g, const char *name) {
    bool has = bf_match_name(g->set.names.items, g->set.names.count, name).index != SIZE_MAX;
    for (size_t j = 0; j < future_width(g); j++) {
        has |= g->future.is_passed[j] && bf_are_same_name(g->future.reader->layout.names[j], name);
    }
    return has;
}

static bf_status check_future_inputs(const generator *g) {
    for (size_t j = 0; j < future_width(g); j++) {
        const char *name = g->future.reader->layout.names[j];
        if (g->future.is_passed[j] &&
            bf_match_name(g->set.names.items, g->set.names.count, name).index != SIZE_MAX) {
            return BF_FAIL(g->s->error, BF_ERROR_USAGE,
                           "'%.60s' is both in %s and in --at or --grid; give it once", name,
                           g->future.reader->label);
        }
    }
    for (size_t d = 0; session_value(g->s, "ahead") != NULL && d < bf_model_input_count(g->model);
         d++) {
        const char *name = bf_model_input_name(g->model, d);
        if (!has_column(g, name)) {
            return BF_FAIL(
                g->s->error, BF_ERROR_USAGE,
                "--ahead steps '%.60s', but the model also needs the future values of '%.60s': "
                "hold it with --at '%.60s=VALUE', or give a file with a row for each step",
                bf_model_input_name(g->model, bf_model_time(g->model)), name, name);
        }
    }
    return BF_OK;
}

static void write_names(generator *g) {
    if (g->level != NULL && g->listed_level == SIZE_MAX) {
        write_quoted(g->out, bf_model_column(g->model, "by"), ',');
    }
    for (size_t j = 0; g->future.reader != NULL && j < future_width(g); j++) {
        if (g->future.is_passed[j]) {
            write_quoted(g->out, g->future.reader->layout.names[j], ',');
        }
    }
    for (size_t j = 0; j < g->set.names.count; j++) {
        write_quoted(g->out, g->set.names.items[j], j + 1 < g->set.names.count ? ',' : '\n');
    }
    g->has_header = true;
}

static bf_status fail_without_row(const generator *g, const grid_axis *times, size_t step) {
    bf_error time;
    if (times->is_date) {
        bf_set_message(&time, "%s", bf_format_date(times->values[step], times->detail).text);
    } else {
        bf_set_message(&time, "%.12g", times->values[step]);
    }
    return BF_FAIL(
        g->s->error, BF_ERROR_DATA,
        "%s has no row for step %zu ahead%s%.60s%s, at %.40s; give it %s, or a lower --ahead",
        g->future.reader->label, step + 1, g->level != NULL ? " of '" : "",
        g->level != NULL ? g->level : "", g->level != NULL ? "'" : "", time.message,
        g->future.time != SIZE_MAX ? "a row at the time of each step" : "a row for each step");
}

/* The last axis varies fastest, and is that of --ahead if there is one. */
static bf_status write_combinations(generator *g, size_t listed, size_t combinations) {
    const point_set *set = &g->set;
    size_t start = g->future.reader != NULL ? future_file_start(&g->future, g->level) : 0;
    for (size_t k = 0, row = start; k < combinations; k++) {
        if (g->level != NULL && g->listed_level == SIZE_MAX) {
            write_quoted(g->out, g->level, ',');
        }
        if (g->future.reader != NULL) {
            const grid_axis *times = &set->axes[set->axis_count - 1];
            row = k % times->count == 0 ? start : g->future.next[row];
            future_file_seek(&g->future, start, times->values[k % times->count], g->step, &row);
            if (row == SIZE_MAX) {
                return fail_without_row(g, times, k % times->count);
            }
            write_future_cells(g, row);
        }
        for (size_t j = 0; j < set->listed_width; j++) {
            write_quoted(g->out, set->listed.items[listed * set->listed_width + j],
                         j + 1 < set->names.count ? ',' : '\n');
        }
        for (size_t a = 0, period = combinations; a < set->axis_count; a++) {
            period /= set->axes[a].count;
            write_axis_value(g, &set->axes[a], k / period % set->axes[a].count,
                             a + 1 < set->axis_count ? ',' : '\n');
        }
    }
    return BF_OK;
}

static void choose_detail(grid_axis *values) {
    for (size_t i = 0; values->is_date && i < values->count; i++) {
        bf_date_detail needed = bf_date_detail_of(values->values[i]);
        values->detail = needed > values->detail ? needed : values->detail;
    }
}

static bool is_own_point(const generator *g, size_t listed) {
    return g->listed_level == SIZE_MAX ||
           strcmp(g->set.listed.items[listed * g->set.listed_width + g->listed_level], g->level) ==
               0;
}

static bf_status write_series(generator *g, const bf_model *own, bf_arena *arena) {
    session *s = g->s;
    point_set *set = &g->set;
    double combinations = 1;
    BF_TRY(point_set_read(s->io_options, own, "at grid ahead", arena, set, s->error));
    for (size_t a = 0; a < set->axis_count; a++) {
        combinations *= (double)set->axes[a].count;
        choose_detail(&set->axes[a]);
    }
    if (g->future.reader != NULL) {
        double range[3];
        bf_model_input_range(own, bf_model_time(own), range);
        g->step = *set->axes[set->axis_count - 1].values - range[2];
    }
    size_t listed = bf_max(1, point_set_listed(set));
    double total = combinations * (double)listed;
    if (!g->has_header) {
        BF_TRY(check_future_inputs(g));
        BF_TRY(bf_require_memory(total * (double)set->names.count * 8, s->error,
                                 "a grid of %.0f points", total));
        write_names(g);
    }
    for (size_t k = 0; k < listed; k++) {
        if (is_own_point(g, k)) {
            BF_TRY(write_combinations(g, k, (size_t)combinations));
        }
    }
    return BF_OK;
}

/* Tells whether a level has a step to go on by. One that has not must not stop the others. */
static bool can_continue(generator *g, const bf_model *own) {
    double range[3] = {0, 0, 1};
    if (g->listed_level == SIZE_MAX && session_value(g->s, "step") == NULL &&
        bf_model_time(own) != SIZE_MAX) {
        bf_model_input_range(own, bf_model_time(own), range);
    }
    bool can = range[0] != range[2];
    g->first_stepless = !can && g->stepless++ == 0 ? g->level : g->first_stepless;
    return can;
}

static bf_status write_level(generator *g, const char *level) {
    bf_arena arena = {0};
    bf_model *own = NULL;
    g->level = level;
    bf_status status = bf_model_of_level(g->model, level, &own, g->s->error);
    status = status == BF_OK && can_continue(g, own) ? write_series(g, own, &arena) : status;
    bf_model_free(own);
    bf_arena_free(&arena);
    return status;
}

/* Continues the levels that --at names, or else all that have a model. */
static bf_status write_levels(generator *g) {
    session *s = g->s;
    point_set at;
    size_t failed = 0;
    BF_TRY(point_set_read(s->io_options, g->model, "at", &s->arena, &at, s->error));
    g->listed_level =
        bf_match_name(at.names.items, at.names.count, bf_model_column(g->model, "by")).index;
    for (size_t k = 0; g->listed_level != SIZE_MAX && k < point_set_listed(&at); k++) {
        const char *const *levels = at.listed.items + g->listed_level;
        size_t first = 0;
        while (strcmp(levels[first * at.listed_width], levels[k * at.listed_width]) != 0) {
            first++;
        }
        if (first == k) {
            BF_TRY(write_level(g, levels[k * at.listed_width]));
        }
    }
    for (size_t k = 0; g->listed_level == SIZE_MAX && k < bf_model_level_count(g->model); k++) {
        if (bf_model_level_failure(g->model, k) != NULL) {
            failed++;
        } else {
            BF_TRY(write_level(g, bf_model_level(g->model, k)));
        }
    }
    if (!g->has_header) {
        return BF_FAIL(s->error, BF_ERROR_USAGE, "each level has only one time, so give --step");
    }
    if (g->stepless > 0) {
        session_warn(s,
                     "%zu of the levels, the first '%.60s', had only one time and got no forecast; "
                     "give --step",
                     g->stepless, g->first_stepless);
    }
    if (failed > 0) {
        session_warn(s, "%zu of the levels %s no model, and so no forecast; show says why", failed,
                     failed == 1 ? "has" : "have");
    }
    return BF_OK;
}

bf_status generate_points(session *s, const char *future_path, const bf_model *model,
                          table_reader **reader) {
    generator g = {.s = s, .model = model, .listed_level = SIZE_MAX};
    bool has_levels =
        model != NULL && bf_model_level_count(model) > 0 && session_value(s, "ahead") != NULL;
    size_t size = 0;
    if (future_path != NULL) {
        BF_TRY(future_file_open(s, future_path, model, &g.future));
    }
    BF_TRY(BF_ASSIGN(g.out, open_memstream(&s->generated, &size), s->error));
    bf_status status = has_levels ? write_levels(&g) : write_series(&g, model, &s->arena);
    bool has_failed = (ferror(g.out) | (fclose(g.out) != 0)) != 0 || s->generated == NULL;
    BF_TRY(status);
    return has_failed ? BF_FAIL_MEMORY(s->error) : session_read_generated(s, size, model, reader);
}
