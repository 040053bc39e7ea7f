#include "cli/reference/reference.h"

#include "common/spelling.h"

#include <ctype.h>
#include <string.h>

/* Prints the choices in lower case of a value such as "FILE|flat|ard". */
static void print_choices(const char *value) {
    for (const char *word = value; *word != '\0';) {
        int length = (int)strcspn(word, "|");
        if (islower((unsigned char)*word) && strchr(value, '|') != NULL) {
            printf(" %.*s", length, word);
        }
        word += length + (word[length] == '|');
    }
}

static void print_values(const command *chosen) {
    option described;
    for (size_t i = 0; option_at(i, &described); i++) {
        if (command_takes(chosen, &described) && *described.value != '\0') {
            printf("        %s) words='", bf_flag_of(described.name).text);
            print_choices(described.value);
            puts(strstr(described.value, "FILE|") != NULL ? "' files=-f ;;" : "' ;;");
        }
    }
}

static void print_flags(const command *chosen) {
    option described;
    fputs("        *) [[ $word == -* ]] && words='", stdout);
    for (size_t i = 0; option_at(i, &described); i++) {
        if (command_takes(chosen, &described)) {
            printf(" %s", bf_flag_of(described.name).text);
        }
    }
    puts("' ;;");
}

/* Where there are no words, bash offers files. */
void print_completion(void) {
    puts("# Bash completion for bellfit.\n_bellfit() {\n    local word=$2 before=$3 words= files=\n"
         "    [[ $before == = ]] && before=${COMP_WORDS[COMP_CWORD - 2]}\n"
         "    case ${COMP_WORDS[1]} in");
    for (size_t i = 0; command_at(i) != NULL; i++) {
        printf("    %s) case $before in\n", command_at(i)->name);
        print_values(command_at(i));
        print_flags(command_at(i));
        puts("        esac ;;");
    }
    fputs("    esac\n    [[ $COMP_CWORD == 1 || $before == help ]] && words='--help --version",
          stdout);
    for (size_t i = 0; command_at(i) != NULL; i++) {
        printf(" %s", command_at(i)->name);
    }
    fputs("'\n    [[ $COMP_CWORD == 2 && $before == plot && $word != -* ]] && words='", stdout);
    for (size_t i = 0; bf_io_plot_kind(i) != NULL; i++) {
        printf(" %s", bf_io_plot_kind(i));
    }
    puts("'\n    mapfile -t COMPREPLY < <(compgen $files -W \"$words\" -- \"$word\")\n}\n"
         "complete -o default -F _bellfit bellfit");
}
