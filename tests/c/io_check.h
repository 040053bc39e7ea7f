/* What the tests of bellfit_io.h share. They see only the public headers. */
#ifndef BELLFIT_TESTS_IO_CHECK_H
#define BELLFIT_TESTS_IO_CHECK_H

#include "bellfit_io.h"

#include "tests/c/assertions.h"

/* From names and values in turn. */
#define IO_OPTIONS(...) io_options_from((const char *[]){__VA_ARGS__, NULL})

static inline bf_io_options *io_options_from(const char *const *pairs) {
    bf_io_options *options = NULL;
    OK(bf_io_options_new(&options, &last_error));
    for (; *pairs != NULL; pairs += 2) {
        OK(bf_io_options_set(options, pairs[0], pairs[1], &last_error));
    }
    return options;
}

/* Opens text as the file "data.csv". Frees the options, which a reader may outlive. */
static inline bf_io_reader *open_text(const char *text, const bf_model *model,
                                      bf_io_options *options) {
    bf_io_reader *reader = NULL;
    OK(bf_io_reader_open_bytes(text, strlen(text), "data.csv", model, options, &reader,
                               &last_error));
    bf_io_options_free(options);
    return reader;
}

static inline const bf_table *all_rows(bf_io_reader *reader) {
    const bf_table *table = NULL;
    OK(bf_io_reader_read_all(reader, NULL, &table, &last_error));
    return table;
}

/* Fits to the text as a stream, and frees the options. */
static inline bf_model *fit_text(const char *text, bf_options *options) {
    bf_io_reader *reader = open_text(text, NULL, NULL);
    bf_model *model = NULL;
    OK(bf_fit(bf_io_reader_stream(reader), options, &model, &last_error));
    bf_io_reader_free(reader);
    bf_options_free(options);
    return model;
}

#endif
