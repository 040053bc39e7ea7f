/* The report's last section: the commands that make its models again.
 *
 * The tool saves with each table of a model, as its origin, the command that read it: "fit DATA
 * OPTIONS", with any "--like MODEL" last, or "update DATA OPTIONS". Rows that came from a program
 * have no such origin, and their command is put together from the model's options. */
#include "io/pictures/page/page.h"

#include "io/shell_line.h"

/* Adds the options of the model's fit that differ from their defaults. */
static void add_fit_options(shell_line *lines, const bf_model *model) {
    const char *name = NULL;
    for (size_t i = 0; (name = bf_option_describe(i, BF_OPTION_NAME)) != NULL; i++) {
        const char *value = strcmp(name, "target") == 0 ? bf_model_column(model, "target")
                                                        : bf_model_option(model, name);
        if (value != NULL && share_a_word(bf_option_describe(i, BF_OPTION_CALLS), "fit") &&
            strcmp(value, bf_option_describe(i, BF_OPTION_DEFAULT)) != 0) {
            bool is_flag = *bf_option_describe(i, BF_OPTION_VALUE) == '\0';
            bool is_file = strcmp(name, "prior") == 0 && !share_a_word(value, "flat ard");
            shell_add_option(lines, name, is_flag ? NULL : is_file ? "PRIOR.json" : value);
        }
    }
}

static bool starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

/* Returns the end of the flag --like in a command, or NULL. Quoted text is a path or a value. */
static const char *end_of_like_flag(const char *command) {
    bool is_quoted = false;
    for (const char *at = command; *at != '\0'; at++) {
        if (!is_quoted && starts_with(at, " --like ")) {
            return at + strlen(" --like");
        }
        if (!is_quoted && starts_with(at, "\\'")) {
            at++;
        } else if (*at == '\'') {
            is_quoted = !is_quoted;
        }
    }
    return NULL;
}

/* Adds the commands that bring the table at `index` into the model at `path`. */
static void add_step(shell_line *lines, const bf_model *model, size_t index, const char *path) {
    const char *origin = bf_model_origin(model, index);
    bool is_fit = starts_with(origin, "fit ");
    shell_add(lines, "bellfit ");
    const char *like_end = index > 0 ? end_of_like_flag(origin) : NULL;
    if (is_fit && like_end != NULL) {
        shell_add_part(lines, origin, (size_t)(like_end - origin));
        shell_add_path(lines, path);
    } else if (is_fit) {
        shell_add(lines, origin);
    } else if (index == 0) {
        shell_add(lines, "fit DATA");
        add_fit_options(lines, model);
    } else {
        shell_add(lines, "update");
        shell_add_path(lines, path);
        shell_add(lines, starts_with(origin, "update ") ? origin + strlen("update") : " DATA");
    }
    if (is_fit && index > 0) {
        shell_add(lines, " -o part.bf\nbellfit merge");
        shell_add_path(lines, path);
        shell_add(lines, " part.bf");
    }
    shell_add(lines, " -o");
    shell_add_path(lines, path);
    shell_add(lines, "\n");
}

bf_status put_commands(picture_context *ctx, FILE *out) {
    shell_line lines = {.error = ctx->error};
    const char *text = NULL;
    for (const model_view *m = ctx->models; m < ctx->models + ctx->count; m++) {
        size_t count = 0;
        for (; bf_model_origin(m->model, count) != NULL; count++) {
            add_step(&lines, m->model, count, m->name);
        }
        shell_add(&lines, count == BF_MOST_ORIGINS ? "# Any later steps were not recorded.\n" : "");
    }
    shell_add(&lines, io_option_or_default(ctx->options, "command"));
    BF_TRY(shell_finish(&lines, ctx->arena, &text));
    fputs("<section id=\"reproduce\"><h2>To reproduce</h2>\n<pre>", out);
    put_escaped(out, text);
    fputs("</pre>\n</section>\n", out);
    return BF_OK;
}
