/* Any bytes as a table: read every column, and write the rows back. */
#include "io/tables/writer.h"

#include <stdlib.h>

static void read_all(table_reader *reader, bool wants_columns, FILE *out) {
    bf_error error;
    bool *wanted = malloc(reader->layout.column_count);
    const bf_table *batch = reader->header;
    if (wanted == NULL) {
        return;
    }
    memset(wanted, wants_columns, reader->layout.column_count);
    while (batch != NULL && reader_next(reader, wanted, &batch, &error) == BF_OK) {
        write_rows(out, reader, (row_results){(double[]){0.5}, 1, 0, 0}, &error);
    }
    free(wanted);
}

/* The size picks a flag, so that any file serves as a seed. */
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    static const char *const FLAGS[][2] = {
        {"header", "no"},      {"header", "yes"},      {"units", "yes"},
        {"skip", "1"},         {"names", "a,b"},       {"delimiter", "space"},
        {"decimal", "comma"},  {"quote", "none"},      {"missing", "-99"},
        {"type", "1=date"},    {"type", "2=category"}, {"date_order", "mdy"},
        {"short_rows", "true"}};
    static FILE *out;
    out = out != NULL ? out : fopen("/dev/null", "w");
    FILE *file = size > 0 ? fmemopen((void *)bytes, size, "rb") : NULL;
    if (file == NULL) {
        return 0;
    }
    bf_error error;
    bf_arena arena = {0};
    table_reader reader;
    read_settings settings = NO_READ_SETTINGS;
    size_t flag = size % (2 * BF_LENGTH(FLAGS) + 1);
    if (flag < BF_LENGTH(FLAGS)) {
        settings_apply(&settings, FLAGS[flag][0], FLAGS[flag][1], &arena, &error);
    }
    settings.keeps_empty_rows = size % 2 == 0;
    if (reader_open(&reader, file, "input", &settings, &error) == BF_OK) {
        read_all(&reader, size % 3 != 0, out);
    }
    reader_close(&reader);
    bf_arena_free(&arena);
    return 0;
}
