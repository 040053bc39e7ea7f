/* An error's details: its errno, and the options that it names. */
#include "common/status.h"
#include "tests/c/check.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

/* Lists the options as "name name ", after checking that each lies where it is said to. */
static const char *options_in(const bf_error *error, const char *warning) {
    static char list[512];
    const char *text = error != NULL ? error->message : warning;
    bf_option_mention mention;
    int length = 0;
    list[0] = '\0';
    for (size_t k = 0; error != NULL ? bf_error_option(error, k, &mention)
                                     : bf_warning_option(warning, k, &mention);
         k++) {
        assert_true(mention.start + mention.length <= strlen(text));
        assert_memory_equal(text + mention.start, "--", 2);
        assert_int_equal(mention.length, 2 + strlen(mention.name));
        length += snprintf(list + length, sizeof list - (size_t)length, "%s ", mention.name);
    }
    return list;
}

TEST(a_wrong_value_names_its_option) {
    bf_error error;
    bf_options *options = NULL;
    assert_int_equal(bf_options_new(&options, NULL), BF_OK);
    assert_int_equal(bf_options_set(options, "prior_sd", "--noise", &error), BF_ERROR_USAGE);
    assert_string_equal(options_in(&error, NULL), "prior_sd ");
    assert_int_equal(bf_error_errno(&error), 0);
    assert_int_equal(bf_options_set(options, "prior", "absent --seed", &error), BF_ERROR_FILE);
    assert_string_equal(options_in(&error, NULL), "prior ");
    assert_int_equal(bf_error_errno(&error), ENOENT);
    bf_options_free(options);
}

TEST(a_file_fault_keeps_its_errno_in_a_copy) {
    bf_error error;
    bf_model *model = NULL;
    assert_int_equal(bf_model_load("absent --seed 3.bf", &model, &error), BF_ERROR_FILE);
    bf_error copy = error;
    assert_int_equal(bf_error_errno(&copy), ENOENT);
    assert_string_equal(options_in(&copy, NULL), "");
    assert_int_equal(bf_model_load(".", &model, &error), BF_ERROR_FILE);
    assert_int_equal(bf_error_errno(&error), EISDIR);

    char path[3000] = {0};
    memset(path, 'a', sizeof path - 1);
    assert_int_equal(bf_model_load(path, &model, &error), BF_ERROR_FILE);
    assert_int_equal(bf_error_errno(&error), ENAMETOOLONG);
}

TEST(the_callers_own_text_has_no_details) {
    bf_error error;
    bf_set_message(&error, "give --seed");
    bf_append_errno(&error, EIO);
    error.message[0] = 'G';
    assert_int_equal(bf_error_errno(&error), 0);
    assert_string_equal(options_in(&error, NULL), "");

    bf_error passed;
    memset(error.message, '-', sizeof error.message);
    memcpy(error.message, "--seed\n", strlen("--seed\n"));
    bf_copy_error(&passed, &error);
    assert_memory_equal(passed.message, "--seed\\n-", 9);
    assert_true(strnlen(passed.message, sizeof passed.message) < sizeof passed.message);
    assert_string_equal(options_in(&passed, NULL), "");
    assert_int_equal(bf_error_errno(NULL), 0);
}

TEST(the_users_text_is_never_an_option) {
    static const char *const NAMES[] = {"--noise", "a --noise", "it's --noise", "x' --noise '",
                                        "'",       "a' ",       "` --noise",    ""};
    for (size_t k = 0; k < BF_LENGTH(NAMES); k++) {
        bf_error error;
        bf_set_message(&error, "%d%% of a GP's '%.*s' and '%s' needs %s (--log-target)", 5, 40,
                       NAMES[k], NAMES[k], "--prior-sd");
        bf_prefix_message(&error, "%s: ", NAMES[k]);
        bf_append_message(&error, " %s", NAMES[k]);
        assert_string_equal(options_in(&error, NULL), "prior_sd log_target ");
    }
}

TEST(an_option_that_is_cut_off_is_not_named) {
    for (int width = 940; width < 1030; width++) {
        bf_error error;
        bf_set_message(&error, "--seed --prior-sd and");
        bf_prefix_message(&error, "%*s", width, "");
        const char *found = options_in(&error, NULL);
        assert_true(strncmp(found, "seed prior_sd ", strlen(found)) == 0);
    }
}

TEST(a_warning_names_options_outside_quotes) {
    assert_string_equal(options_in(NULL, "'it's --noise' or `a --seed` was left out; see --inputs"),
                        "inputs ");
    assert_string_equal(options_in(NULL, "the rows' a--b, -- and --1; try --noise varying"),
                        "noise ");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_wrong_value_names_its_option),
        cmocka_unit_test(a_file_fault_keeps_its_errno_in_a_copy),
        cmocka_unit_test(the_callers_own_text_has_no_details),
        cmocka_unit_test(the_users_text_is_never_an_option),
        cmocka_unit_test(an_option_that_is_cut_off_is_not_named),
        cmocka_unit_test(a_warning_names_options_outside_quotes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
