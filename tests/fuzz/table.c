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
static read_settings choose_settings(size_t size, bf_arena *arena) {
    static const char *const FLAGS[][2] = {
        {"header", "no"},       {"header", "yes"},      {"units", "yes"},
        {"skip", "1"},          {"names", "a,b"},       {"delimiter", "space"},
        {"decimal", "comma"},   {"quote", "none"},      {"missing", "-99"},
        {"type", "1=date"},     {"type", "2=category"}, {"date_order", "mdy"},
        {"short_rows", "true"}, {"date", "1,2"},        {"date", "1,2,3,4"},
        {"date", "2,1"},        {"totals", "yes"},      {"not_missing", "NA"},
        {"date_order", "md"},   {"target", "y"}};
    read_settings settings = NO_READ_SETTINGS;
    size_t flag = size % (2 * BF_LENGTH(FLAGS) + 1);
    if (flag < BF_LENGTH(FLAGS)) {
        settings_apply(&settings, FLAGS[flag][0], FLAGS[flag][1], arena, &(bf_error){""});
    }
    settings.keeps_empty_rows = size % 2 == 0;
    settings.follows_model = size % 5 == 0;
    return settings;
}

static void read_text(const void *bytes, size_t size, size_t choice) {
    static FILE *out;
    out = out != NULL ? out : fopen("/dev/null", "w");
    FILE *file = size > 0 ? fmemopen((void *)bytes, size, "rb") : NULL;
    if (file == NULL) {
        return;
    }
    bf_error error;
    bf_arena arena = {0};
    table_reader reader;
    read_settings settings = choose_settings(choice, &arena);
    if (reader_open(&reader, file, "input", &settings, &error) == BF_OK) {
        read_all(&reader, choice % 3 != 0, out);
    }
    reader_close(&reader);
    bf_arena_free(&arena);
}

/* A rare input is also repeated until it has several batches, and is sampled from end to end. */
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    enum {
        LONG_FILE = 9 << 18,
        RARITY = 4001
    };
    static char repeated[LONG_FILE];
    size_t hash = 0;
    for (size_t i = 0; i < size; i++) {
        hash = (31 * hash + bytes[i]) % RARITY;
    }
    read_text(bytes, size, size);
    if (hash == 1) {
        for (size_t i = 0; i < LONG_FILE; i++) {
            repeated[i] = (char)bytes[i % size];
        }
        read_text(repeated, LONG_FILE, size);
    }
    return 0;
}
