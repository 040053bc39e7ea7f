#include "io/shell_line.h"

#include "common/spelling.h"

#include <stdlib.h>
#include <string.h>

void shell_add_part(shell_line *line, const char *text, size_t length) {
    if (line->status == BF_OK) {
        line->status = buffer_append(&line->text, text, length, line->error);
    }
}

void shell_add(shell_line *line, const char *text) {
    shell_add_part(line, text, strlen(text));
}

static void add_quoted(shell_line *line, const char *word) {
    static const char PLAIN[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,/:@%";
    bool is_plain = *word != '\0' && word[strspn(word, PLAIN)] == '\0';
    shell_add(line, is_plain ? "" : "'");
    for (; *word != '\0'; word++) {
        shell_add_part(line, *word == '\'' ? "'\\''" : word, *word == '\'' ? 4 : 1);
    }
    shell_add(line, is_plain ? "" : "'");
}

void shell_add_path(shell_line *line, const char *path) {
    shell_add(line, path[0] == '-' && path[1] != '\0' ? " ./" : " ");
    add_quoted(line, path);
}

void shell_add_option(shell_line *line, const char *name, const char *value) {
    shell_add(line, " ");
    shell_add(line, bf_flag_of(name).text);
    if (value != NULL) {
        shell_add(line, strncmp(value, "--", 2) == 0 ? "=" : " ");
        add_quoted(line, value);
    }
}

bf_status shell_finish(shell_line *line, bf_arena *arena, const char **text) {
    shell_add_part(line, "", 1);
    if (line->status == BF_OK) {
        line->status = BF_COPY_TEXT(arena, *text, line->text.bytes, line->error);
    }
    free(line->text.bytes);
    return line->status;
}
