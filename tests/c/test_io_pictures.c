/* The reports and plots of bellfit_io.h. What they show is checked through the tool. */
#include "tests/c/io_check.h"

#include <errno.h>
#include <pthread.h>
#include <unistd.h>

static const char TABLE[] = "x,z,site,y\n1,5,a,2.1\n2,3,b,2.9\n3,8,a,4.4\n4,1,b,4.8\n5,9,a,6.3\n"
                            "6,2,b,6.7\n7,7,a,8.2\n8,4,b,8.8\n9,6,a,10.4\n";

static bf_model *fit_linear(const char *inputs) {
    return fit_text(TABLE, OPTIONS("model", "linear", "inputs", inputs));
}

static bf_status plot(const char *kind, const bf_model *model, const bf_table *data,
                      bf_io_options *options) {
    char *svg = NULL;
    bf_status status = bf_io_plot(kind, &model, NULL, 1, data, options, &svg, &last_error);
    assert_true(status == BF_OK ? strstr(svg, "</svg>") != NULL : svg == NULL);
    bf_free(svg);
    bf_io_options_free(options);
    return status;
}

/* Checks that the text has the words, and frees it. */
static void expect_words(char *text, const char *words) {
    CHECK(text != NULL && strstr(text, words) != NULL, "'%s' is absent", words);
    bf_free(text);
}

TEST(every_kind_is_drawn_or_says_why_not) {
    bf_model *linear = fit_linear("x,z,site");
    bf_model *gp = fit_text(TABLE, OPTIONS("kernel", "se(x) + se(z)", "hyper", "map"));
    bf_io_reader *reader = open_text(TABLE, NULL, NULL);
    const bf_table *rows = all_rows(reader);
    size_t count = 0;
    for (const char *kind = NULL; (kind = bf_io_plot_kind(count)) != NULL; count++) {
        if (strcmp(kind, "compare") == 0) {
            FAILS(plot(kind, gp, NULL, NULL), BF_ERROR_DATA, "two or more models; these do: fit");
            continue;
        }
        OK(plot(kind, linear, rows, NULL));
        if (strcmp(kind, "contours") != 0) {
            OK(plot(kind, gp, NULL, NULL));
        }
    }
    assert_true(count >= 12);
    FAILS(plot("residuals", linear, NULL, NULL), BF_ERROR_DATA, "keeps no rows");
    FAILS(plot("residual", linear, rows, NULL), BF_ERROR_USAGE, "'residuals'");
    bf_io_reader_free(reader);
    bf_model_free(linear);
    bf_model_free(gp);
}

TEST(a_report_compares_models_under_their_names) {
    bf_model *owned[] = {fit_linear("z"), fit_linear("x")};
    const bf_model *models[] = {owned[0], owned[1]};
    char *html = NULL;
    OK(bf_io_report(models, NULL, 2, NULL, NULL, &html, &last_error));
    expect_words(html, "The rows clearly favour model_2");
    OK(bf_io_report(models, (const char *[]){"a", "<b>"}, 2, NULL, NULL, &html, &last_error));
    expect_words(html, "The rows clearly favour &lt;b&gt;");
    bf_model_free(owned[0]);
    bf_model_free(owned[1]);
}

/* Its values are interleaved, and its levels are numbered otherwise than the model's. */
TEST(a_callers_table_draws_as_its_file_does) {
    static const double CELLS[] = {1.5, 1, 3, 2.5, 0, 3.1, 7.5, 1, 9, 8.5, 2, 9.2};
    static const char *const LEVELS[] = {"b", "a", "new"};
    bf_model *model = fit_linear("x,site");
    const bf_model *models[] = {model};
    bf_io_reader *reader =
        open_text("x,site,y\n1.5,a,3\n2.5,b,3.1\n7.5,a,9\n8.5,new,9.2\n", model, NULL);
    bf_table *table = NULL;
    char *svg[2];
    OK(bf_table_new(4, &table, &last_error));
    OK(bf_table_add_numbers(table, "x", CELLS, 3, &last_error));
    OK(bf_table_add_categories(table, "site", CELLS + 1, 3, LEVELS, 3, &last_error));
    FAILS(plot("fit", model, table, NULL), BF_ERROR_DATA, "'y'");
    OK(bf_table_add_numbers(table, "y", CELLS + 2, 3, &last_error));
    OK(bf_io_plot("fit", models, NULL, 1, table, NULL, &svg[0], &last_error));
    OK(bf_io_plot("fit", models, NULL, 1, all_rows(reader), NULL, &svg[1], &last_error));
    assert_string_equal(svg[0], svg[1]);
    expect_words(svg[0], "new data");
    bf_free(svg[1]);
    bf_table_free(table);
    bf_io_reader_free(reader);
    bf_model_free(model);
}

TEST(unsuitable_rows_are_refused) {
    static const char *const CASES[][2] = {{"z,site,y\n1,a,2\n2,b,3\n", "'x'"},
                                           {"x,site,y\nlow,a,2\nhigh,b,3\n", "'x'"},
                                           {"x,site,y\n1,a,low\n2,b,high\n", "'y'"}};
    bf_model *model = fit_linear("x,site");
    for (size_t k = 0; k < sizeof CASES / sizeof *CASES; k++) {
        bf_io_reader *reader = open_text(CASES[k][0], NULL, NULL);
        FAILS(plot("fit", model, bf_io_reader_stream(reader), NULL), BF_ERROR_USAGE, "stream");
        FAILS(plot("fit", model, all_rows(reader), NULL), BF_ERROR_DATA, CASES[k][1]);
        bf_io_reader_free(reader);
    }
    bf_model_free(model);
}

TEST(bad_requests_are_refused) {
    bf_model *model = fit_linear("x");
    const bf_model *models[] = {model, NULL};
    char *text = NULL;
    FAILS(plot("fit", model, NULL, IO_OPTIONS("width", "10")), BF_ERROR_USAGE, "--width");
    FAILS(plot("fit", model, NULL, IO_OPTIONS("step", "1")), BF_ERROR_USAGE, "--ahead");
    FAILS(plot("fit", model, NULL, IO_OPTIONS("at", "x=ten")), BF_ERROR_USAGE, "'ten'");
    FAILS(plot("fit", model, NULL, IO_OPTIONS("grid", "x=1:2")), BF_ERROR_USAGE, "first:last");
    FAILS(plot("effects", model, NULL, IO_OPTIONS("along", "w")), BF_ERROR_USAGE, "no 'w'");
    const bf_status statuses[] = {
        bf_io_report(models, NULL, 0, NULL, NULL, &text, NULL),
        bf_io_report(models, NULL, 2, NULL, NULL, &text, NULL),
        bf_io_report(models, (const char *[]){NULL}, 1, NULL, NULL, &text, NULL),
        bf_io_report(NULL, NULL, 1, NULL, NULL, &text, NULL),
        bf_io_report(models, NULL, 1, NULL, NULL, NULL, NULL),
        bf_io_plot(NULL, models, NULL, 1, NULL, NULL, &text, NULL),
        bf_io_plot("none", models, NULL, 1, NULL, NULL, &text, NULL),
        bf_io_text_plot(NULL, NULL, NULL, &text, NULL),
        bf_io_save_text(NULL, "page.html", NULL)};
    for (size_t k = 0; k < sizeof statuses / sizeof *statuses; k++) {
        CHECK(statuses[k] == BF_ERROR_USAGE, "call %zu", k);
    }
    assert_null(text);
    bf_model_free(model);
}

TEST(a_text_plot_keeps_to_its_columns) {
    bf_model *line = fit_linear("x");
    bf_model *plane = fit_linear("x,z");
    bf_io_options *options = IO_OPTIONS("columns", "50");
    char *text = NULL;
    FAILS(bf_io_text_plot(plane, NULL, options, &text, &last_error), BF_ERROR_DATA, "one input");
    OK(bf_io_text_plot(line, NULL, options, &text, &last_error));
    for (const char *row = text; *row != '\0'; row += strcspn(row, "\n") + 1) {
        assert_true(strcspn(row, "\n") <= 50);
    }
    expect_words(text, "10");
    OK(bf_io_options_set(options, "columns", "5", &last_error));
    OK(bf_io_text_plot(line, NULL, options, &text, &last_error));
    assert_string_equal(text, "");
    bf_free(text);
    bf_io_options_free(options);
    bf_model_free(line);
    bf_model_free(plane);
}

static bool count_down(const char *stage, void *context) {
    (void)stage;
    return (*(size_t *)context)-- > 0;
}

TEST(a_report_can_be_cancelled_at_each_step) {
    bf_model *model = fit_text(TABLE, OPTIONS("inputs", "x", "hyper", "map"));
    const bf_model *models[] = {model};
    bf_io_options *options = IO_OPTIONS("threads", "1");
    bf_status status = BF_CANCELLED;
    char *html = NULL;
    size_t steps = 0;
    for (; status == BF_CANCELLED; steps++) {
        size_t steps_left = steps;
        assert_null(html);
        bf_io_options_set_progress(options, count_down, &steps_left);
        status = bf_io_report(models, NULL, 1, NULL, options, &html, &last_error);
    }
    assert_true(steps > 3);
    expect_words(html, "How y depends on x");
    bf_io_options_free(options);
    bf_model_free(model);
}

static void *report_of(void *model) {
    char *html = NULL;
    bf_io_report((const bf_model *[]){model}, NULL, 1, NULL, NULL, &html, NULL);
    return html;
}

TEST(threads_may_draw_one_model) {
    bf_model *model = fit_text(TABLE, OPTIONS("inputs", "x", "hyper", "map"));
    pthread_t thread;
    void *other = NULL;
    assert_int_equal(pthread_create(&thread, NULL, report_of, model), 0);
    char *own = report_of(model);
    assert_int_equal(pthread_join(thread, &other), 0);
    CHECK(own != NULL && other != NULL && strcmp(own, other) == 0, "the reports differ");
    bf_free(own);
    bf_free(other);
    bf_model_free(model);
}

TEST(saving_replaces_a_file_or_gives_the_cause) {
    char path[] = "/tmp/bellfit-test-XXXXXX";
    char saved[16] = "";
    assert_int_equal(close(mkstemp(path)), 0);
    OK(bf_io_save_text("a longer page", path, &last_error));
    OK(bf_io_save_text("page", path, &last_error));
    FILE *file = fopen(path, "r");
    CHECK(file != NULL && fgets(saved, sizeof saved, file) != NULL, "cannot read %s", path);
    fclose(file);
    assert_string_equal(saved, "page");
    assert_int_equal(unlink(path), 0);
    FAILS(bf_io_save_text("page", "absent/page.html", &last_error), BF_ERROR_FILE, "absent/page");
    assert_int_equal(bf_error_errno(&last_error), ENOENT);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_kind_is_drawn_or_says_why_not),
                                       cmocka_unit_test(a_report_compares_models_under_their_names),
                                       cmocka_unit_test(a_callers_table_draws_as_its_file_does),
                                       cmocka_unit_test(unsuitable_rows_are_refused),
                                       cmocka_unit_test(bad_requests_are_refused),
                                       cmocka_unit_test(a_text_plot_keeps_to_its_columns),
                                       cmocka_unit_test(a_report_can_be_cancelled_at_each_step),
                                       cmocka_unit_test(threads_may_draw_one_model),
                                       cmocka_unit_test(saving_replaces_a_file_or_gives_the_cause)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
