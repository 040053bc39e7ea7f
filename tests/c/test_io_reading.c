/* The options and the reader of bellfit_io.h. */
#include "tests/c/io_check.h"

#include <errno.h>
#include <unistd.h>

static const char TABLE[] =
    "day;site;mass;y\n13/01/2020;north;1,5 kg;2\n14/01/2020;south;2,5 kg;3\n"
    "15/01/2020;south;NA;4\n16/01/2020;north;4 kg;3,5\n";

static double cell(const bf_table *table, size_t row, size_t column) {
    ptrdiff_t stride = 0;
    const double *values = bf_table_column_values(table, column, &stride);
    CHECK(values != NULL && row < bf_table_row_count(table), "no such cell");
    return values[(ptrdiff_t)row * stride];
}

TEST(detects_the_dialect_and_the_types) {
    bf_io_reader *reader = open_text(TABLE, NULL, NULL);
    const bf_table *table = all_rows(reader);
    assert_int_equal(bf_table_row_count(table), 4);
    assert_int_equal(bf_table_column_count(table), 4);
    assert_string_equal(bf_table_column_name(table, 2), "mass");
    assert_int_equal(bf_table_column_type(table, 0), BF_COLUMN_DATE);
    assert_int_equal(bf_table_column_type(table, 1), BF_COLUMN_CATEGORY);
    NEAR(cell(table, 0, 0), 50 * 365 + 12 + 12, 0); /* 12 leap days, and 12 days of January */
    assert_string_equal(bf_table_column_level(table, 1, (size_t)cell(table, 2, 1)), "south");
    NEAR(cell(table, 1, 2), 2.5, 0);
    assert_true(isnan(cell(table, 2, 2)));
    assert_int_equal(bf_table_lines(table)[3], 5);
    bf_io_reader_free(reader);
}

TEST(limits_are_numbers_with_sides) {
    static const char TEXT[] = "x;y\n1;< 0,5\n2;1,5\n3;≥999\n4;999\n5;<=-2\n";
    static const double VALUES[] = {0.5, 1.5, 999, NAN, -2};
    static const double SIDES[] = {-1, 0, 1, 0, -1};
    bf_io_reader *reader = open_text(TEXT, NULL, IO_OPTIONS("missing", "999"));
    const bf_table *tables[] = {bf_io_reader_stream(reader), all_rows(reader)};
    for (size_t k = 0; k < 2; k++) {
        assert_null(bf_table_column_censoring(tables[k], 0));
        assert_non_null(bf_table_column_censoring(tables[k], 1));
        for (size_t row = 0; row < 5; row++) {
            double value = cell(tables[k], row, 1);
            CHECK(isnan(VALUES[row]) ? isnan(value) : value == VALUES[row], "row %zu", row);
            NEAR(bf_table_column_censoring(tables[k], 1)[row], SIDES[row], 0);
        }
    }
    bf_io_reader_free(reader);
}

TEST(only_a_batch_with_limits_has_sides) {
    enum {
        ROWS = 150000,
        CENSORED_ROW = 70001
    };
    static char text[8 * ROWS];
    char *end = text + sprintf(text, "x,y\n");
    for (int row = 0; row < ROWS; row++) {
        end += sprintf(end, "%d,%s%d\n", row % 7, row == CENSORED_ROW ? ">" : "", row % 5);
    }
    bf_io_reader *reader = open_text(text, NULL, NULL);
    size_t batches_with_sides = 0;
    const bf_table *batch = NULL;
    OK(bf_io_reader_next(reader, NULL, &batch, &last_error));
    while (batch != NULL) {
        const double *sides = bf_table_column_censoring(batch, 1);
        batches_with_sides += sides != NULL;
        for (size_t row = 0; sides != NULL && row < bf_table_row_count(batch); row++) {
            NEAR(sides[row], bf_table_lines(batch)[row] == CENSORED_ROW + 2, 0);
        }
        OK(bf_io_reader_next(reader, NULL, &batch, &last_error));
    }
    assert_int_equal(batches_with_sides, 1);
    bf_io_reader_free(reader);
}

TEST(a_limit_is_no_total_and_keeps_its_side_below_one) {
    static const char TEXT[] = "site,y\na,1011.17\nb,1223.31\nc,1107.23\nd,1301.42\n"
                               "rest,4643.13\ne,<1000\n"
                               "f,1011.17\ng,1223.31\nh,1107.23\ni,>3341.71\n";
    bf_io_reader *reader = open_text(TEXT, NULL, NULL);
    const bf_table *table = all_rows(reader);
    const double *sides = bf_table_column_censoring(table, 1);
    assert_int_equal(bf_table_row_count(table), 9);
    for (size_t row = 0; row < 9; row++) {
        NEAR(sides[row], (row == 8) - (row == 4), 0);
    }
    bf_io_reader_free(reader);
}

TEST(limits_alone_are_levels_except_in_the_target) {
    static const char TEXT[] = "age,y\n<30,<1\n>=30,<2\n<30,<1\n";
    bf_io_reader *reader = open_text(TEXT, NULL, IO_OPTIONS("target", "y"));
    const bf_table *table = all_rows(reader);
    assert_int_equal(bf_table_column_type(table, 0), BF_COLUMN_CATEGORY);
    assert_int_equal(bf_table_column_type(table, 1), BF_COLUMN_NUMBER);
    NEAR(cell(table, 1, 1), 2, 0);
    NEAR(bf_table_column_censoring(table, 1)[1], -1, 0);
    bf_io_reader_free(reader);
    reader = open_text(TEXT, NULL, IO_OPTIONS("target", "age"));
    assert_int_equal(bf_table_column_type(all_rows(reader), 0), BF_COLUMN_CATEGORY);
    bf_io_reader_free(reader);
}

TEST(options_repeat_and_reset) {
    bf_io_options *options = IO_OPTIONS("missing", "7", "missing", "8", "skip", "1");
    OK(bf_io_options_set(options, "skip", NULL, &last_error));
    FAILS(bf_io_options_set(options, "skip", "some", &last_error), BF_ERROR_USAGE, "skip");
    bf_io_reader *reader = open_text("x\n7\n8\n9\n", NULL, options);
    const bf_table *table = all_rows(reader);
    assert_string_equal(bf_table_column_name(table, 0), "x");
    assert_true(isnan(cell(table, 0, 0)) && isnan(cell(table, 1, 0)));
    NEAR(cell(table, 2, 0), 9, 0);
    bf_io_reader_free(reader);
}

TEST(bad_options_are_named) {
    bf_io_options *options = IO_OPTIONS("delimiter", "tab");
    FAILS(bf_io_options_set(options, "delimeter", ",", &last_error), BF_ERROR_USAGE, "delimiter");
    FAILS(bf_io_options_set(options, "solver", "auto", &last_error), BF_ERROR_USAGE, "unknown");
    FAILS(bf_io_options_set(options, "draws", "0", &last_error), BF_ERROR_USAGE, "whole number");
    FAILS(bf_io_options_set(options, "color", "red", &last_error), BF_ERROR_USAGE, "true or false");
    FAILS(bf_io_options_set(options, "level", "2", &last_error), BF_ERROR_USAGE, "level");
    bf_io_options_free(options);
}

TEST(every_described_option_can_be_set) {
    bf_io_options *options = IO_OPTIONS("threads", "1");
    const char *name = NULL;
    size_t count = 0;
    for (; (name = bf_io_option_describe(count, BF_OPTION_NAME)) != NULL; count++) {
        assert_true(strlen(bf_io_option_describe(count, BF_OPTION_HELP)) > 10);
        assert_true(*bf_io_option_describe(count, BF_OPTION_CALLS) != '\0');
        OK(bf_io_options_set(options, name, NULL, &last_error));
    }
    assert_true(count > 20);
    assert_null(bf_io_option_describe(0, (bf_option_field)7));
    bf_io_options_free(options);
}

TEST(unwanted_columns_may_hold_anything) {
    static const char TEXT[] = "x,y\n1,2\n2,3\nten,5\n";
    const bf_table *table = NULL;
    bf_io_reader *reader = open_text(TEXT, NULL, IO_OPTIONS("type", "x=number"));
    OK(bf_io_reader_read_all(reader, (bool[]){false, true}, &table, &last_error));
    assert_true(isnan(cell(table, 0, 0)));
    NEAR(cell(table, 2, 1), 5, 0);
    bf_io_reader_free(reader);
    reader = open_text(TEXT, NULL, IO_OPTIONS("type", "x=number"));
    FAILS(bf_io_reader_read_all(reader, NULL, &table, &last_error), BF_ERROR_DATA, "line 4");
    assert_non_null(strstr(last_error.message, "data.csv"));
    bf_io_reader_free(reader);
}

TEST(batches_add_up_to_the_file) {
    const size_t rows = 300000;
    FILE *file = tmpfile();
    CHECK(file != NULL, "no temporary file");
    fputs("x,site\n", file);
    for (size_t i = 0; i < rows; i++) {
        fprintf(file, "%zu,%s\n", i, i % 3 == 0 ? "every third row" : "any other row");
    }
    rewind(file);
    bf_io_reader *reader = NULL;
    const bf_table *batch = NULL;
    size_t seen = 0;
    size_t batches = 0;
    OK(bf_io_reader_open_file(file, "rows", NULL, NULL, &reader, &last_error));
    OK(bf_io_reader_next(reader, NULL, &batch, &last_error));
    for (; batch != NULL; batches++) {
        for (size_t i = 0; i < bf_table_row_count(batch); i++, seen++) {
            NEAR(cell(batch, i, 0), seen, 0);
            NEAR(cell(batch, i, 1), seen % 3 != 0, 0);
        }
        OK(bf_io_reader_next(reader, NULL, &batch, &last_error));
    }
    assert_true(batches > 1);
    assert_int_equal(seen, rows);
    assert_int_equal(bf_table_row_count(all_rows(reader)), 0);
    OK(bf_io_reader_rewind(reader, &last_error));
    assert_int_equal(bf_table_row_count(all_rows(reader)), rows);
    bf_io_reader_free(reader);
}

TEST(a_pipe_is_read_once) {
    int ends[2];
    bf_io_reader *reader = NULL;
    assert_int_equal(pipe(ends), 0);
    assert_int_equal(write(ends[1], TABLE, strlen(TABLE)), strlen(TABLE));
    close(ends[1]);
    OK(bf_io_reader_open_file(fdopen(ends[0], "r"), "the pipe", NULL, NULL, &reader, &last_error));
    OK(bf_io_reader_rewind(reader, &last_error));
    assert_int_equal(bf_table_row_count(all_rows(reader)), 4);
    FAILS(bf_io_reader_rewind(reader, &last_error), BF_ERROR_USAGE, "the pipe can be read only");
    bf_model *model = NULL;
    bf_options *options = OPTIONS("model", "linear");
    FAILS(bf_fit(bf_io_reader_stream(reader), options, &model, &last_error), BF_ERROR_USAGE,
          "the pipe can be read only");
    bf_options_free(options);
    bf_io_reader_free(reader);
}

TEST(a_fit_from_memory_starts_at_the_first_row) {
    enum {
        ROWS = 300000,
        ROW_SIZE = 16
    };
    static char text[ROWS * ROW_SIZE] = "x,y\n";
    for (size_t i = 0, used = strlen(text); i < ROWS; i++) {
        used += (size_t)snprintf(text + used, ROW_SIZE, "%zu,%zu\n", i, i % 7);
    }
    bf_io_reader *reader = open_text(text, NULL, NULL);
    const bf_table *batch = NULL;
    bf_model *model = NULL;
    bf_summary *summary = NULL;
    OK(bf_io_reader_next(reader, NULL, &batch, &last_error));
    bf_options *options = OPTIONS("model", "linear");
    OK(bf_fit(bf_io_reader_stream(reader), options, &model, &last_error));
    bf_options_free(options);
    OK(bf_model_summary(model, NULL, &summary, &last_error));
    NEAR(bf_summary_number(summary, "rows"), ROWS, 0);
    bf_summary_free(summary);
    bf_model_free(model);
    bf_io_reader_free(reader);
}

TEST(rows_in_another_unit_are_refused) {
    bf_model *model = fit_text("x,y\n1 kg,1\n2 kg,3\n3 kg,4\n", OPTIONS("model", "linear"));
    bf_io_reader *reader = open_text("x,y\n500 g,1\n900 g,2\n", NULL, NULL);
    bf_model *updated = NULL;
    FAILS(bf_update(model, bf_io_reader_stream(reader), NULL, &updated, &last_error), BF_ERROR_DATA,
          "column 'x' was read in g, but the model was fitted in kg");
    bf_io_reader_free(reader);
    bf_model_free(model);
}

TEST(a_model_says_how_to_read_its_columns) {
    static const char LATER[] = "note,day,y\n1,03/02/2020,1\n2,04/02/2020,2\n";
    bf_model *model = fit_text(TABLE, OPTIONS("model", "linear", "inputs", "day"));
    const bf_model *models[] = {model};
    const bf_table *table = NULL;
    bf_io_reader *reader = open_text(LATER, model, NULL);
    OK(bf_io_reader_read_for_models(reader, models, 1, &table, &last_error));
    assert_true(isnan(cell(table, 0, 0)));
    NEAR(cell(table, 1, 1) - cell(table, 0, 1), 1, 0); /* day first, as in training */
    NEAR(cell(table, 1, 2), 2, 0);
    bf_io_reader_free(reader);

    reader = open_text("x,y\n1,2\n", model, NULL);
    FAILS(bf_io_reader_read_for_models(reader, models, 1, &table, &last_error), BF_ERROR_DATA,
          "'day'");
    bf_io_reader_free(reader);
    bf_model_free(model);
}

TEST(bad_files_are_named) {
    static const char *const CONTENTS[] = {"", "\x1f\x8b\x08 cut short", "PK\x03\x04 cut short"};
    bf_io_reader *reader = NULL;
    FAILS(bf_io_reader_open("absent.csv", NULL, NULL, &reader, &last_error), BF_ERROR_FILE,
          "absent.csv");
    assert_int_equal(bf_error_errno(&last_error), ENOENT);
    assert_int_not_equal(bf_io_reader_open(".", NULL, NULL, &reader, NULL), BF_OK);
    for (size_t k = 0; k < sizeof CONTENTS / sizeof *CONTENTS; k++) {
        const char *bytes = CONTENTS[k];
        assert_int_not_equal(
            bf_io_reader_open_bytes(bytes, strlen(bytes), "bad", NULL, NULL, &reader, &last_error),
            BF_OK);
        CHECK(strncmp(last_error.message, "bad: ", 5) == 0, "message: %s", last_error.message);
        assert_int_not_equal(
            bf_io_reader_open_bytes(bytes, strlen(bytes), "bad", NULL, NULL, &reader, NULL), BF_OK);
    }
    assert_null(reader);
}

TEST(null_arguments_are_refused) {
    bf_io_reader *reader = open_text(TABLE, NULL, NULL);
    bf_io_reader *other = NULL;
    const bf_table *table = NULL;
    const bf_status statuses[] = {
        bf_io_options_new(NULL, NULL),
        bf_io_options_set(NULL, "skip", "1", NULL),
        bf_io_reader_open(NULL, NULL, NULL, &other, NULL),
        bf_io_reader_open_file(NULL, "name", NULL, NULL, &other, NULL),
        bf_io_reader_open_file(tmpfile(), NULL, NULL, NULL, &other, NULL),
        bf_io_reader_open_bytes(NULL, 3, "name", NULL, NULL, &other, NULL),
        bf_io_reader_open_bytes("x\n1", 3, "name", NULL, NULL, NULL, NULL),
        bf_io_reader_read_all(NULL, NULL, &table, NULL),
        bf_io_reader_read_all(reader, NULL, NULL, NULL),
        bf_io_reader_read_for_models(reader, (const bf_model *[]){NULL}, 1, &table, NULL),
        bf_io_reader_next(reader, NULL, NULL, NULL),
        bf_io_reader_rewind(NULL, NULL)};
    for (size_t k = 0; k < sizeof statuses / sizeof *statuses; k++) {
        CHECK(statuses[k] == BF_ERROR_USAGE, "call %zu", k);
    }
    assert_null(bf_io_reader_stream(NULL));
    bf_io_options_set_progress(NULL, NULL, NULL);
    bf_io_options_free(NULL);
    bf_io_reader_free(NULL);
    bf_io_reader_free(reader);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(detects_the_dialect_and_the_types),
        cmocka_unit_test(limits_are_numbers_with_sides),
        cmocka_unit_test(only_a_batch_with_limits_has_sides),
        cmocka_unit_test(a_limit_is_no_total_and_keeps_its_side_below_one),
        cmocka_unit_test(limits_alone_are_levels_except_in_the_target),
        cmocka_unit_test(options_repeat_and_reset),

        cmocka_unit_test(bad_options_are_named),
        cmocka_unit_test(every_described_option_can_be_set),
        cmocka_unit_test(unwanted_columns_may_hold_anything),
        cmocka_unit_test(batches_add_up_to_the_file),
        cmocka_unit_test(a_pipe_is_read_once),
        cmocka_unit_test(a_fit_from_memory_starts_at_the_first_row),
        cmocka_unit_test(rows_in_another_unit_are_refused),
        cmocka_unit_test(a_model_says_how_to_read_its_columns),
        cmocka_unit_test(bad_files_are_named),
        cmocka_unit_test(null_arguments_are_refused)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
