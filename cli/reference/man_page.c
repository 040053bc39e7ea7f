#include "cli/reference/reference.h"

#include "common/spelling.h"

#include <string.h>

/* Quotes and hyphens stay the ones that a shell takes. */
static void print_roff(const char *text) {
    static const char SPECIAL[] = "\\-'^~`";
    static const char *const ESCAPES[] = {"\\e", "\\-", "\\(aq", "\\(ha", "\\(ti", "\\(ga"};
    for (; *text != '\0'; text++) {
        const char *special = strchr(SPECIAL, *text);
        if (special != NULL) {
            fputs(ESCAPES[special - SPECIAL], stdout);
        } else {
            putchar(*text);
        }
    }
}

static void print_entry(const option *described) {
    printf(".TP\n\\fB%s", strcmp(described->name, "output") == 0 ? "\\-o\\fR, \\fB" : "");
    print_roff(bf_flag_of(described->name).text);
    fputs("\\fR \\fI", stdout);
    print_roff(described->value);
    fputs("\\fR\n\\&", stdout);
    print_roff(described->help);
    if (*described->value != '\0' && *described->fallback != '\0') {
        fputs(" Default: ", stdout);
        print_roff(described->fallback);
        putchar('.');
    }
    putchar('\n');
}

/* Prints a command's options that are not in the group, or with no command those that are. */
static void print_entries(const command *chosen, const char *group) {
    option described;
    for (size_t i = 0; option_at(i, &described); i++) {
        bool is_shared = share_a_word(described.groups, group);
        if (chosen == NULL ? is_shared : !is_shared && command_takes(chosen, &described)) {
            print_entry(&described);
        }
    }
}

static void print_command(const command *chosen) {
    printf(".SS bellfit %s ", chosen->name);
    print_roff(chosen->operands);
    putchar('\n');
    print_roff(chosen->purpose);
    fputs(*chosen->details != '\0' ? " " : "", stdout);
    print_roff(chosen->details);
    putchar('\n');
    print_entries(chosen, "all read");
}

void print_man_page(void) {
    printf(".TH BELLFIT 1 \"\" \"Bellfit %s\"\n.nh\n.ad l\n", bf_version());
    puts(
        ".SH NAME\nbellfit \\- Bayesian linear regression and Gaussian-process regression\n"
        ".SH SYNOPSIS\n.B bellfit\n.IR COMMAND \" [\" arguments ]\n"
        ".SH DESCRIPTION\nBellfit fits a model to a table, with no scaling or starting values, and "
        "predicts with intervals. Results go to standard output, and warnings and errors to "
        "standard error.\n.SH COMMANDS");
    for (size_t i = 0; command_at(i) != NULL; i++) {
        print_command(command_at(i));
    }
    puts(".SH READING A TABLE\nAll of this is detected unless it is given.");
    print_entries(NULL, "read");
    puts(".SH GENERAL OPTIONS");
    print_entries(NULL, "all");
    puts(".SH EXIT STATUS\n0 when done, 1 when it could not be done, and 2 for wrong usage.\n"
         ".SH ENVIRONMENT\n.TP\n.B OMP_NUM_THREADS\nThe default number of threads.\n"
         ".TP\n.B NO_COLOR\nTurns off the colours of the text chart.\n"
         ".TP\n.B BELLFIT_SIMD\nForces a vector path; bellfit \\-\\-version lists them.\n"
         ".SH EXAMPLES\n.nf\nbellfit fit data.csv \\-\\-target y \\-o model.bf\n"
         "bellfit predict model.bf new.csv\nbellfit report model.bf \\-o report.html\n.fi");
}
