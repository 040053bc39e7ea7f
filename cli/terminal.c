#define _GNU_SOURCE /* NOLINT: for fopencookie */

#include "cli/terminal.h"

#include "common/visible.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/ioctl.h>
#include <unistd.h>

bool is_terminal(FILE *stream) {
    return isatty(fileno(stream)) != 0;
}

/* Returns NULL for a variable that is empty, too. */
static const char *variable(const char *name) {
    const char *value = getenv(name);
    return value != NULL && *value != '\0' ? value : NULL;
}

static bool has_unicode(void) {
    const char *locale = variable("LC_ALL");
    locale = locale != NULL ? locale : variable("LC_CTYPE");
    locale = locale != NULL ? locale : variable("LANG");
    const char *encoding = locale != NULL ? strrchr(locale, '.') : NULL;
    return encoding != NULL && strncasecmp(encoding, ".utf", 4) == 0;
}

static bool has_color(void) {
    const char *kind = variable("TERM");
    return variable("NO_COLOR") == NULL && (kind == NULL || strcmp(kind, "dumb") != 0);
}

/* A size of 0 is unknown, and leaves the default. */
static bf_status set_size(bf_io_options *options, const char *name, size_t size, bf_error *error) {
    char text[32];
    snprintf(text, sizeof text, "%zu", bf_min(size, INT32_MAX));
    return bf_io_options_set(options, name, size > 0 ? text : NULL, error);
}

bf_status describe_terminal(bf_io_options *options, bf_error *error) {
    struct winsize size = {0};
    ioctl(fileno(stdout), TIOCGWINSZ, &size);
    size_t asked = variable("COLUMNS") != NULL ? strtoul(variable("COLUMNS"), NULL, 10) : 0;
    bool takes_asked = asked > 0 && (size.ws_col == 0 || asked < size.ws_col);
    BF_TRY(set_size(options, "columns", takes_asked ? asked : size.ws_col, error));
    BF_TRY(set_size(options, "lines", size.ws_row, error));
    BF_TRY(bf_io_options_set(options, "color", has_color() ? "true" : NULL, error));
    return bf_io_options_set(options, "unicode", has_unicode() ? "true" : NULL, error);
}

/* A write may end within a character, whose bytes are then held until the rest of it comes. */
typedef struct {
    FILE *target;
    char held[4];
    size_t held_count;
} visible_stream;

static void pass_held_bytes(visible_stream *stream) {
    bf_put_visible(stream->target, stream->held, stream->held_count, BF_KEEP_LINES);
    stream->held_count = 0;
}

static ssize_t write_visibly(void *context, const char *bytes, size_t size) {
    visible_stream *stream = context;
    for (size_t i = 0; i < size; i++) {
        bool continues = (bytes[i] & 0xC0) == 0x80;
        if (!continues || stream->held_count == sizeof stream->held) {
            pass_held_bytes(stream);
        }
        stream->held[stream->held_count++] = bytes[i];
        if (bf_utf8_read(stream->held, stream->held_count, &(uint32_t){0}) > 0) {
            pass_held_bytes(stream);
        }
    }
    return ferror(stream->target) ? 0 : (ssize_t)size;
}

static int close_visible_stream(void *context) {
    pass_held_bytes(context);
    free(context);
    return 0;
}

FILE *open_visible_stream(FILE *target) {
    const cookie_io_functions_t functions = {.write = write_visibly, .close = close_visible_stream};
    visible_stream *stream = calloc(1, sizeof *stream);
    FILE *out = stream != NULL ? fopencookie(stream, "w", functions) : NULL;
    if (out == NULL) {
        free(stream);
        return NULL;
    }
    stream->target = target;
    /* `target` does the buffering, so that warnings keep their place. */
    setvbuf(out, NULL, _IONBF, 0);
    return out;
}

void print_json_text(const char *json) {
    bf_put_visible(stdout, json, SIZE_MAX, BF_KEEP_LINES);
    putchar('\n');
}
