/* --help and --version, from the tables of commands and options. */
#include "cli/command.h"

#include "common/spelling.h"

#include <string.h>

enum {
    WIDTH = 96,
    HELP_COLUMN = 30
};

/* Continues a line at `column`, and returns the column reached. */
static int print_wrapped(const char *text, int column, int indent) {
    while (*text != '\0') {
        int length = (int)strcspn(text, " ");
        if (column > indent && column + 1 + length > WIDTH) {
            column = printf("\n%*s", indent, "") - 1;
        }
        column += printf("%s%.*s", column > indent ? " " : "", length, text);
        text += length;
        text += strspn(text, " ");
    }
    return column;
}

static void print_option(const option *described) {
    int column = printf("  %s%s %s", strcmp(described->name, "output") == 0 ? "-o, " : "",
                        bf_flag_of(described->name).text, described->value);
    if (column + 2 > HELP_COLUMN) {
        column = printf("\n") - 1;
    }
    printf("%*s", HELP_COLUMN - column, "");
    column = print_wrapped(described->help, HELP_COLUMN, HELP_COLUMN);
    if (*described->value != '\0' && *described->fallback != '\0') {
        char fallback[64];
        snprintf(fallback, sizeof fallback, "Default: %s.", described->fallback);
        print_wrapped(fallback, column, HELP_COLUMN);
    }
    putchar('\n');
}

/* A command that takes the options of a prior lists them apart. */
static int section_of(const command *chosen, const option *described) {
    if (share_a_word(described->groups, "all")) {
        return 3;
    }
    if (share_a_word(described->groups, "read")) {
        return 2;
    }
    return share_a_word(chosen->groups, "prior") && share_a_word(described->groups, "prior");
}

void print_help(const command *chosen) {
    static const char *const HEADINGS[] = {"Options", "A prior in place of MODEL",
                                           "Reading a table (all of it is detected unless given)",
                                           "General"};
    printf("Usage: bellfit %s %s [options]\n\n", chosen->name, chosen->operands);
    print_wrapped(chosen->details, print_wrapped(chosen->purpose, 0, 0), 0);
    putchar('\n');
    for (int section = 0; section < (int)BF_LENGTH(HEADINGS); section++) {
        bool is_started = false;
        option described;
        for (size_t i = 0; option_at(i, &described); i++) {
            if (command_takes(chosen, &described) && section_of(chosen, &described) == section) {
                if (!is_started) {
                    printf("\n%s:\n", HEADINGS[section]);
                }
                is_started = true;
                print_option(&described);
            }
        }
    }
}

void print_overview(FILE *out) {
    fputs("Bellfit: regression with error bars that can be trusted.\n\n"
          "Usage: bellfit COMMAND [arguments]\n\n",
          out);
    for (size_t i = 0; command_at(i) != NULL; i++) {
        fprintf(out, "  %-12s %s\n", command_at(i)->name, command_at(i)->purpose);
    }
    fputs("\nFor example:\n"
          "  bellfit fit data.csv --target y -o model.bf\n"
          "  bellfit predict model.bf new.csv\n\n"
          "A GP's fit is automatic unless you give a kernel, basis, noise, prior or solver.\n"
          "'bellfit COMMAND --help' lists a command's options, and 'bellfit --version' describes "
          "the build.\n",
          out);
}

void print_version(void) {
    printf("bellfit %s\nBLAS: %s\nBLAS core: %s\nVector path: %s (this CPU has: %s)\n",
           bf_version(), bf_build_info("blas"), bf_build_info("blas_core"),
           bf_build_info("vector_path"), bf_build_info("vector_paths"));
}
