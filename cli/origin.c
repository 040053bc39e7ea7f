#include "cli/origin.h"

#include "common/names.h"
#include "io/shell_line.h"

/* Adds the command without --like, and without the options of the groups listed. */
static void add_command(shell_line *line, const arguments *given, size_t first_operand,
                        const char *groups_left_out) {
    shell_add(line, given->command->name);
    for (size_t i = first_operand; i < given->operand_count; i++) {
        shell_add_path(line, given->operands[i]);
    }
    for (const given_option *one = given->options; one < given->options + given->option_count;
         one++) {
        if (!share_a_word(one->which.groups, groups_left_out) &&
            strcmp(one->which.name, "like") != 0) {
            shell_add_option(line, one->which.name, *one->which.value != '\0' ? one->value : NULL);
        }
    }
}

bf_status record_origin(session *s, table_reader *reader) {
    shell_line line = {.error = s->error};
    const char *text = NULL;
    add_command(&line, &s->arguments, s->arguments.operand_count - 1, "all saves json summary");
    if (session_value(s, "like") != NULL) { /* last, so that a merge can name another */
        shell_add_option(&line, "like", NULL);
        shell_add_path(&line, session_value(s, "like"));
    }
    BF_TRY(shell_finish(&line, &s->arena, &text));
    bool is_text = bf_utf8_length(text, strlen(text)) == strlen(text);
    return is_text ? bf_table_set_origin(reader->header, text, s->error) : BF_OK;
}

bf_status command_as_typed(session *s, const char **command_line) {
    shell_line line = {.error = s->error};
    shell_add(&line, "bellfit ");
    add_command(&line, &s->arguments, 0, "all writes");
    shell_add(&line, " -o report.html");
    return shell_finish(&line, &s->arena, command_line);
}
