#include "cli/recipe.h"

#include "common/names.h"
#include "common/spelling.h"

#include <stdlib.h>

static const char LIKE[] = " --like";

/* A failure is remembered until it is finished. */
typedef struct {
    session *s;
    byte_buffer text;
    bf_status status;
} script;

static void add_part(script *lines, const char *text, size_t length) {
    if (lines->status == BF_OK) {
        lines->status = buffer_append(&lines->text, text, length, lines->s->error);
    }
}

static void add_text(script *lines, const char *text) {
    add_part(lines, text, strlen(text));
}

static void add_quoted(script *lines, const char *word) {
    static const char PLAIN[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,/:@%";
    bool is_plain = *word != '\0' && word[strspn(word, PLAIN)] == '\0';
    add_text(lines, is_plain ? "" : "'");
    for (; *word != '\0'; word++) {
        add_part(lines, *word == '\'' ? "'\\''" : word, *word == '\'' ? 4 : 1);
    }
    add_text(lines, is_plain ? "" : "'");
}

static void add_path(script *lines, const char *path) {
    add_text(lines, path[0] == '-' && path[1] != '\0' ? " ./" : " ");
    add_quoted(lines, path);
}

static void add_option(script *lines, const option *which, const char *value) {
    add_text(lines, " ");
    add_text(lines, strcmp(which->name, "output") == 0 ? "-o" : bf_flag_of(which->name).text);
    if (*which->value != '\0') {
        add_text(lines, strncmp(value, "--", 2) == 0 ? "=" : " ");
        add_quoted(lines, value);
    }
}

static bf_status finish(script *lines, const char **text) {
    session *s = lines->s;
    add_part(lines, "", 1);
    bf_status status = lines->status != BF_OK
                           ? lines->status
                           : BF_COPY_TEXT(&s->arena, *text, lines->text.bytes, s->error);
    free(lines->text.bytes);
    return status;
}

/* Without the options of the groups listed. */
static void add_command(script *lines, size_t first_operand, const char *groups_left_out) {
    const arguments *given = &lines->s->arguments;
    add_text(lines, given->command->name);
    for (size_t i = first_operand; i < given->operand_count; i++) {
        add_path(lines, given->operands[i]);
    }
    for (const given_option *one = given->options; one < given->options + given->option_count;
         one++) {
        if (!groups_meet(one->which.groups, groups_left_out) &&
            strcmp(one->which.name, "like") != 0) {
            add_option(lines, &one->which, one->value);
        }
    }
}

bf_status note_origin(session *s, table_reader *reader) {
    script line = {.s = s};
    const char *text = NULL;
    add_command(&line, s->arguments.operand_count - 1, "all saves json summary");
    if (session_value(s, "like") != NULL) { /* last, so that a merge can name another */
        add_text(&line, LIKE);
        add_path(&line, session_value(s, "like"));
    }
    BF_TRY(finish(&line, &text));
    bool is_text = bf_utf8_length(text, strlen(text)) == strlen(text);
    return is_text ? bf_table_set_origin(reader->header, text, s->error) : BF_OK;
}

bf_status command_as_typed(session *s, const char **command_line) {
    script line = {.s = s};
    add_text(&line, "bellfit ");
    add_command(&line, 0, "all writes");
    add_text(&line, " -o report.html");
    return finish(&line, command_line);
}

/* For rows that came from a program. */
static void add_settings(script *lines, const bf_model *model) {
    option known;
    for (size_t i = 0; option_at(i, &known); i++) {
        const char *value = !known.is_library ? NULL
                            : strcmp(known.name, "target") == 0
                                ? bf_model_column(model, "target")
                                : bf_model_option(model, known.name);
        if (value != NULL && groups_meet(known.groups, "fit") &&
            strcmp(value, known.fallback) != 0) {
            bool is_file = strcmp(known.name, "prior") == 0 && !groups_meet(value, "flat ard");
            add_option(lines, &known, is_file ? "PRIOR.json" : value);
        }
    }
}

static bool starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

static void add_step(script *lines, const bf_model *model, size_t index, const char *path) {
    const char *origin = bf_model_origin(model, index);
    bool is_fit = starts_with(origin, "fit ");
    add_text(lines, "bellfit ");
    const char *like = index > 0 ? strstr(origin, LIKE) : NULL;
    if (is_fit && like != NULL) {
        add_part(lines, origin, (size_t)(like - origin) + strlen(LIKE));
        add_path(lines, path);
    } else if (is_fit) {
        add_text(lines, origin);
    } else if (index == 0) {
        add_text(lines, "fit DATA");
        add_settings(lines, model);
    } else {
        add_text(lines, "update");
        add_path(lines, path);
        add_text(lines, starts_with(origin, "update ") ? origin + strlen("update") : " DATA");
    }
    if (is_fit && index > 0) {
        add_text(lines, " -o part.bf\nbellfit merge");
        add_path(lines, path);
        add_text(lines, " part.bf");
    }
    add_text(lines, " -o");
    add_path(lines, path);
    add_text(lines, "\n");
}

bf_status recipe_of(session *s, const bf_model *model, const char *path, const char **commands) {
    script lines = {.s = s};
    size_t count = 0;
    for (; bf_model_origin(model, count) != NULL; count++) {
        add_step(&lines, model, count, path);
    }
    add_text(&lines, count == BF_MOST_ORIGINS ? "# Any later steps were not recorded.\n" : "");
    return finish(&lines, commands);
}
