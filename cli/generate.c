/* The points of --at, --grid and --ahead. They are written out as CSV in memory, so that they then
 * take the same path as a file's. */
#include "cli/points.h"

#include "common/memory.h"
#include "io/numbers.h"
#include "io/point_set.h"

static void write_quoted(FILE *out, const char *text, char after) {
    putc('"', out);
    for (; *text != '\0'; text++) {
        fprintf(out, *text == '"' ? "%c\"" : "%c", *text);
    }
    putc('"', out);
    putc(after, out);
}

static void write_axis_value(FILE *out, const grid_axis *values, size_t index, char after) {
    char number[NUMBER_SIZE];
    if (values->is_date) {
        fputs(bf_format_date(values->values[index], values->detail).text, out);
    } else {
        fwrite(number, 1, (size_t)(number_write(number, values->values[index]) - number), out);
    }
    putc(after, out);
}

/* The last axis varies fastest. */
static void write_points(FILE *out, const point_set *set, size_t combinations) {
    size_t width = set->names.count;
    size_t listed = bf_max(1, point_set_listed(set));
    for (size_t j = 0; j < width; j++) {
        write_quoted(out, set->names.items[j], j + 1 < width ? ',' : '\n');
    }
    for (size_t row = 0; row < listed * combinations; row++) {
        for (size_t j = 0; j < set->listed_width; j++) {
            write_quoted(out, set->listed.items[row / combinations * set->listed_width + j],
                         j + 1 < width ? ',' : '\n');
        }
        for (size_t a = 0, period = combinations; a < set->axis_count; a++) {
            period /= set->axes[a].count;
            write_axis_value(out, &set->axes[a], row / period % set->axes[a].count,
                             a + 1 < set->axis_count ? ',' : '\n');
        }
    }
}

static void choose_detail(grid_axis *values) {
    for (size_t i = 0; values->is_date && i < values->count; i++) {
        bf_date_detail needed = bf_date_detail_of(values->values[i]);
        values->detail = needed > values->detail ? needed : values->detail;
    }
}

bf_status generate_points(session *s, const bf_model *model, table_reader **reader) {
    point_set set;
    BF_TRY(point_set_read(s->io_options, model, "at grid ahead", &s->arena, &set, s->error));
    double combinations = 1;
    for (size_t a = 0; a < set.axis_count; a++) {
        combinations *= (double)set.axes[a].count;
        choose_detail(&set.axes[a]);
    }
    double total = combinations * (double)bf_max(1, point_set_listed(&set));
    FILE *file = NULL;
    size_t size = 0;
    BF_TRY(bf_require_memory(total * (double)set.names.count * 8, s->error, "a grid of %.0f points",
                             total));
    BF_TRY(BF_ASSIGN(file, open_memstream(&s->generated, &size), s->error));
    write_points(file, &set, (size_t)combinations);
    if (ferror(file) | (fclose(file) != 0) || s->generated == NULL) {
        return BF_FAIL_MEMORY(s->error);
    }
    return session_read_generated(s, size, model, reader);
}
