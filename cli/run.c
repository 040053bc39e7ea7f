/* From a command line to an exit status. */
#include "cli/session.h"

#include "common/spelling.h"

#include <string.h>

enum {
    EXIT_DONE = 0,
    EXIT_FAILED = 1,
    EXIT_WRONG_USAGE = 2
};

static bf_status find_command(const char *name, const command **chosen, bf_error *error) {
    bf_spelling spelling = bf_spelling_start(name);
    for (size_t i = 0; (*chosen = command_at(i)) != NULL; i++) {
        if (strcmp((*chosen)->name, name) == 0) {
            return BF_OK;
        }
        bf_spelling_consider(&spelling, (*chosen)->name);
    }
    bf_spelling_consider(&spelling, "--version");
    bf_spelling_consider(&spelling, "--help");
    return BF_FAIL(error, BF_ERROR_USAGE, "unknown command '%.60s'%s; see 'bellfit --help'", name,
                   bf_spelling_hint(&spelling));
}

static bf_status run(session *s, int count, char **words) {
    const command *chosen = NULL;
    bool wants_help = strcmp(words[0], "--help") == 0 || strcmp(words[0], "-h") == 0 ||
                      strcmp(words[0], "help") == 0;
    if (strcmp(words[0], "--version") == 0) {
        print_version();
        return BF_OK;
    }
    if (wants_help && count == 1) {
        print_overview(stdout);
        return BF_OK;
    }
    BF_TRY(find_command(words[wants_help], &chosen, s->error));
    if (!wants_help) {
        BF_TRY(session_begin(s, chosen, count - 1, words + 1));
    }
    if (wants_help || session_value(s, "help") != NULL) {
        print_help(chosen);
        return BF_OK;
    }
    return chosen->run(s);
}

int run_command_line(int count, char **words) {
    if (count < 1) {
        print_overview(stderr);
        return EXIT_WRONG_USAGE;
    }
    bf_error error = {""};
    session s = {.error = &error};
    bf_status status = run(&s, count, words);
    if (status == BF_OK) {
        status = session_commit(&s);
    }
    session_end(&s);
    if (status == BF_OK) {
        return EXIT_DONE;
    }
    fflush(stdout);
    fprintf(stderr, "bellfit: %s\n", error.message);
    return status == BF_ERROR_USAGE ? EXIT_WRONG_USAGE : EXIT_FAILED;
}
