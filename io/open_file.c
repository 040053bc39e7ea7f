/* The reading half of bellfit_io.h, around the reader in tables/. */
#include "io/open_file.h"

#include "common/names.h"
#include "io/plain_locale.h"

#include <errno.h>

bf_status name_file_in_error(const char *name, bf_status status, bf_error *error) {
    bool is_about_data = status == BF_ERROR_DATA || status == BF_ERROR_FILE;
    bf_option_mention first;
    if (is_about_data && !(bf_error_option(error, 0, &first) && first.start == 0)) {
        bf_prefix_message(error, "%s: ", name);
    }
    return status;
}

static bf_status next_batch(const bool *wanted, const bf_table **batch, void *context,
                            bf_error *error) {
    locale_t locale = enter_plain_locale();
    bf_status status = reader_next(context, wanted, batch, error);
    leave_plain_locale(locale);
    return status;
}

static bf_status fail_read_once(const table_reader *table, bf_error *error) {
    return BF_FAIL(error, BF_ERROR_USAGE, "%s can be read only once", table->label);
}

/* Serves the stream, whose every pass must start at the first row, though a pipe is not rewound. */
static bf_status next_in_pass(const bool *wanted, const bf_table **batch, void *context,
                              bf_error *error) {
    table_reader *table = context;
    if (!table->is_at_start && !table->is_in_pass) {
        return fail_read_once(table, error);
    }
    bf_status status = next_batch(wanted, batch, table, error);
    table->is_in_pass = status == BF_OK && *batch != NULL;
    return status;
}

static bf_status rewind_file(void *context, bf_error *error) {
    locale_t locale = enter_plain_locale();
    bf_status status = reader_rewind(context, error);
    leave_plain_locale(locale);
    return status;
}

/* Keeps of `given` only what says how to read a cell. */
static read_settings settings_of_generated_text(const read_settings *given) {
    return (read_settings){.delimiter = ',',
                           .decimal = '.',
                           .comment = "",
                           .has_skip = true,
                           .header = YES,
                           .units = NO,
                           .order = given->order,
                           .demands = given->demands,
                           .demand_count = given->demand_count,
                           .usual_order = given->usual_order,
                           .keeps_empty_rows = true,
                           .is_generated = true,
                           .threads = given->threads};
}

typedef struct {
    FILE *file; /* NULL once a reader has taken it over */
    const char *name;
    const bf_model *model;
    const bf_io_options *options;
    bool is_generated;
} file_to_open;

static bf_status start_reading(bf_io_reader *reader, file_to_open *source, bf_error *error) {
    table_reader *table = &reader->table;
    read_settings settings;
    const char *name = NULL;
    BF_TRY(BF_COPY_TEXT(&reader->arena, name, source->name, error));
    BF_TRY(io_options_settings(source->options, source->model, &reader->arena, &settings, error));
    if (source->is_generated) {
        settings = settings_of_generated_text(&settings);
    }
    FILE *file = source->file;
    source->file = NULL;
    BF_TRY(name_file_in_error(name, reader_open(table, file, name, &settings, error), error));
    bf_table_set_stream(table->header, next_in_pass, reader_can_rewind(table) ? rewind_file : NULL,
                        table);
    return BF_OK;
}

static bf_status open_reader(file_to_open source, bf_io_reader **reader, bf_error *error) {
    bf_arena arena = {0};
    bf_io_reader *fresh = NULL;
    bf_status status = BF_NEW(&arena, fresh, 1, error);
    if (status == BF_OK) {
        fresh->arena = arena;
        locale_t locale = enter_plain_locale();
        status = start_reading(fresh, &source, error);
        leave_plain_locale(locale);
    }
    if (source.file != NULL) {
        fclose(source.file);
    }
    if (status == BF_OK) {
        *reader = fresh;
    } else {
        bf_io_reader_free(fresh);
    }
    return status;
}

static bf_status open_memory(const void *bytes, size_t size, file_to_open source,
                             bf_io_reader **reader, bf_error *error) {
    BF_TRY(BF_ASSIGN(source.file, fmemopen((void *)(size > 0 ? bytes : ""), size, "rb"), error));
    return open_reader(source, reader, error);
}

bf_status bf_io_reader_open(const char *path, const bf_model *model, const bf_io_options *options,
                            bf_io_reader **reader, bf_error *error) {
    BF_TRY(BF_REQUIRE(path != NULL && reader != NULL, error));
    FILE *file = fopen(path, "rbe");
    if (file == NULL) {
        return BF_FAIL_ERRNO(error, errno, "cannot open %s", path);
    }
    return open_reader((file_to_open){file, path, model, options, false}, reader, error);
}

bf_status bf_io_reader_open_file(FILE *file, const char *name, const bf_model *model,
                                 const bf_io_options *options, bf_io_reader **reader,
                                 bf_error *error) {
    if (file != NULL && (name == NULL || reader == NULL)) {
        fclose(file);
    }
    BF_TRY(BF_REQUIRE(file != NULL && name != NULL && reader != NULL, error));
    return open_reader((file_to_open){file, name, model, options, false}, reader, error);
}

bf_status bf_io_reader_open_bytes(const void *bytes, size_t size, const char *name,
                                  const bf_model *model, const bf_io_options *options,
                                  bf_io_reader **reader, bf_error *error) {
    BF_TRY(BF_REQUIRE((bytes != NULL || size == 0) && name != NULL && reader != NULL, error));
    return open_memory(bytes, size, (file_to_open){NULL, name, model, options, false}, reader,
                       error);
}

bf_status open_generated_text(const char *text, size_t size, const char *name,
                              const bf_model *model, const bf_io_options *options,
                              bf_io_reader **reader, bf_error *error) {
    return open_memory(text, size, (file_to_open){NULL, name, model, options, true}, reader, error);
}

void bf_io_reader_free(bf_io_reader *reader) {
    if (reader != NULL) {
        reader_close(&reader->table);
        bf_arena_free(&reader->arena);
    }
}

const bf_table *bf_io_reader_stream(const bf_io_reader *reader) {
    return reader != NULL ? reader->table.header : NULL;
}

/* Turns a NULL `wanted` into one that marks every column. */
static bf_status want_all_by_default(bf_io_reader *reader, const bool **wanted, bf_error *error) {
    size_t count = bf_table_column_count(reader->table.header);
    if (*wanted == NULL && reader->every_column == NULL) {
        BF_TRY(BF_NEW(&reader->arena, reader->every_column, count, error));
        memset(reader->every_column, true, count);
    }
    *wanted = *wanted != NULL ? *wanted : reader->every_column;
    return BF_OK;
}

/* Copies what a model of the rows keeps: the warnings, and how the file was read. */
static bf_status copy_notes(const bf_table *from, bf_table *to, bf_error *error) {
    for (size_t i = 0; bf_table_warning(from, i) != NULL; i++) {
        BF_TRY(bf_table_add_warning(to, bf_table_warning(from, i), error));
    }
    const char *reading = bf_table_reading(from);
    return *reading != '\0' ? bf_table_set_reading(to, reading, error) : BF_OK;
}

bf_status bf_io_reader_read_all(bf_io_reader *reader, const bool *wanted, const bf_table **table,
                                bf_error *error) {
    BF_TRY(BF_REQUIRE(reader != NULL && table != NULL, error));
    BF_TRY(want_all_by_default(reader, &wanted, error));
    const bf_table *rows = NULL;
    locale_t locale = enter_plain_locale();
    bf_status status = reader_rest(&reader->table, wanted, &rows, error);
    leave_plain_locale(locale);
    BF_TRY(name_file_in_error(reader->table.label, status, error));
    BF_TRY(copy_notes(reader->table.header, reader->table.batch, error));
    *table = rows;
    return BF_OK;
}

/* Adds to `wanted` the columns that the model predicts from, and those that scoring adds. `used` is
 * scratch. */
static bf_status want_columns(const table_reader *table, const bf_model *model, bool *used,
                              bool *wanted, bf_error *error) {
    static const char *const SCORING_ROLES[] = {"target", "count_column", "censored"};
    const table_layout *layout = &table->layout;
    BF_TRY(bf_model_columns_used(model, table->header, used, error));
    for (size_t j = 0; j < layout->column_count; j++) {
        wanted[j] |= used[j];
    }
    for (size_t k = 0; k < BF_LENGTH(SCORING_ROLES); k++) {
        const char *name = bf_model_column(model, SCORING_ROLES[k]);
        size_t column = name != NULL
                            ? bf_match_column(layout->names, layout->column_count, name).index
                            : SIZE_MAX;
        if (column != SIZE_MAX) {
            wanted[column] = true;
        }
    }
    return BF_OK;
}

bf_status bf_io_reader_read_for_models(bf_io_reader *reader, const bf_model *const *models,
                                       size_t count, const bf_table **table, bf_error *error) {
    BF_TRY(BF_REQUIRE(reader != NULL && models != NULL && table != NULL, error));
    size_t columns = reader->table.layout.column_count;
    bool *wanted = NULL;
    BF_TRY(BF_NEW(&reader->arena, wanted, 2 * columns, error));
    for (size_t i = 0; i < count; i++) {
        BF_TRY(BF_REQUIRE(models[i] != NULL, error));
        bf_status status = want_columns(&reader->table, models[i], wanted + columns, wanted, error);
        BF_TRY(name_file_in_error(reader->table.label, status, error));
    }
    return bf_io_reader_read_all(reader, wanted, table, error);
}

bf_status bf_io_reader_next(bf_io_reader *reader, const bool *wanted, const bf_table **batch,
                            bf_error *error) {
    BF_TRY(BF_REQUIRE(reader != NULL && batch != NULL, error));
    BF_TRY(want_all_by_default(reader, &wanted, error));
    bf_status status = next_batch(wanted, batch, &reader->table, error);
    return name_file_in_error(reader->table.label, status, error);
}

bf_status bf_io_reader_rewind(bf_io_reader *reader, bf_error *error) {
    BF_TRY(BF_REQUIRE(reader != NULL, error));
    table_reader *table = &reader->table;
    if (!table->is_at_start && !reader_can_rewind(table)) {
        return fail_read_once(table, error);
    }
    return name_file_in_error(table->label, rewind_file(table, error), error);
}
