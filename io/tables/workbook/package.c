#include "io/tables/workbook/package.h"

#include "common/arena.h"

#include <expat.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    PIECE = 1 << 16,
    MOST_DEPTH = 64
};

typedef struct {
    XML_Parser parser;
    xml_listener listener;
    byte_buffer text;
    int depth;
    int ignored_depth; /* of the element whose content is being passed over, or 0 */
    bf_status status;
    bf_error *error;
} parsing;

static bf_status fail_damaged(const char *part, const char *cause, bf_error *error) {
    return BF_FAIL(error, BF_ERROR_DATA, "the workbook is damaged (%.80s: %s)", part, cause);
}

bf_status package_open(package *opened, const byte_buffer *packed, bf_error *error) {
    zip_error_t cause;
    zip_error_init(&cause);
    zip_source_t *source = zip_source_buffer_create(packed->bytes, packed->size, 0, &cause);
    opened->archive = source != NULL ? zip_open_from_source(source, ZIP_RDONLY, &cause) : NULL;
    opened->size = (double)packed->size;
    bf_status status = BF_OK;
    if (opened->archive == NULL) {
        zip_source_free(source);
        status = fail_damaged("its zip archive", zip_error_strerror(&cause), error);
    }
    zip_error_fini(&cause);
    return status;
}

void package_close(package *opened) {
    if (opened->archive != NULL) {
        zip_discard(opened->archive);
    }
}

bool package_has(const package *opened, const char *part) {
    return zip_name_locate(opened->archive, part, ZIP_FL_NOCASE) >= 0;
}

part_name package_resolve(const char *source, const char *target) {
    part_name part = {""};
    const char *folder_end = *target != '/' ? strrchr(source, '/') : NULL;
    size_t length = folder_end != NULL ? (size_t)(folder_end - source) : 0;
    snprintf(part.text, sizeof part.text, "%.*s", (int)length, source);
    while (*target != '\0') {
        size_t step = strcspn(target, "/\\");
        length = strlen(part.text);
        if (step == 2 && strncmp(target, "..", 2) == 0) {
            char *slash = strrchr(part.text, '/');
            *(slash != NULL ? slash : part.text) = '\0';
        } else if (step > 1 || (step == 1 && *target != '.')) {
            snprintf(part.text + length, sizeof part.text - length, "%s%.*s", length > 0 ? "/" : "",
                     (int)step, target);
        }
        target += step + (target[step] != '\0');
    }
    return part;
}

part_name package_links_of(const char *source) {
    part_name part;
    const char *slash = strrchr(source, '/');
    const char *name = slash != NULL ? slash + 1 : source;
    snprintf(part.text, sizeof part.text, "%.*s_rels/%s.rels", (int)(name - source), source, name);
    return part;
}

static const char *local_name(const char *name) {
    const char *colon = strrchr(name, ':');
    return colon != NULL ? colon + 1 : name;
}

const char *xml_attribute(const char **attributes, const char *name) {
    for (; *attributes != NULL; attributes += 2) {
        if (strcmp(local_name(attributes[0]), name) == 0) {
            return attributes[1];
        }
    }
    return "";
}

bool xml_is_true(const char **attributes, const char *name) {
    const char *value = xml_attribute(attributes, name);
    return strcmp(value, "1") == 0 || strcmp(value, "true") == 0;
}

static void settle(parsing *state, bf_status status) {
    state->status = status;
    if (status != BF_OK) {
        XML_StopParser(state->parser, XML_FALSE);
    }
}

/* Where a part offers alternatives, each Choice needs some program's extension, so only the
 * Fallback counts. */
static void on_start(void *context, const char *name, const char **attributes) {
    parsing *state = context;
    state->text.size = 0;
    if (++state->depth > MOST_DEPTH) {
        settle(state, fail_damaged("its XML", "nested too deeply", state->error));
    } else if (state->ignored_depth == 0 && strcmp(local_name(name), "Choice") == 0) {
        state->ignored_depth = state->depth;
    } else if (state->status == BF_OK && state->ignored_depth == 0) {
        settle(state, state->listener.start(state->listener.context, local_name(name), attributes,
                                            state->error));
    }
}

static void on_text(void *context, const char *text, int length) {
    parsing *state = context;
    if (state->status == BF_OK) {
        settle(state, buffer_append(&state->text, text, (size_t)length, state->error));
    }
}

static void on_end(void *context, const char *name) {
    parsing *state = context;
    on_text(state, "", 1);
    if (state->status == BF_OK && state->listener.end != NULL && state->ignored_depth == 0) {
        settle(state, state->listener.end(state->listener.context, local_name(name),
                                          state->text.bytes, state->error));
    }
    state->text.size = 0;
    state->ignored_depth = state->ignored_depth == state->depth ? 0 : state->ignored_depth;
    state->depth--;
}

/* Workbooks have none, and its entities could grow without bound. */
static void on_document_type(void *context, const char *name, const char *system_id,
                             const char *public_id, int has_subset) {
    (void)system_id, (void)public_id, (void)has_subset;
    parsing *state = context;
    settle(state, fail_damaged(name, "it declares a document type", state->error));
}

static bf_status feed(const package *opened, const char *part, zip_file_t *file, parsing *state) {
    double unpacked = 0;
    XML_SetUserData(state->parser, state);
    XML_SetElementHandler(state->parser, on_start, on_end);
    XML_SetCharacterDataHandler(state->parser, on_text);
    XML_SetStartDoctypeDeclHandler(state->parser, on_document_type);
    for (zip_int64_t count = 1; count > 0;) {
        void *piece = NULL;
        BF_TRY(BF_ASSIGN(piece, XML_GetBuffer(state->parser, PIECE), state->error));
        count = zip_fread(file, piece, PIECE);
        if (count < 0) {
            return fail_damaged(part, zip_file_strerror(file), state->error);
        }
        unpacked += (double)count;
        BF_TRY(check_unpacked_size(unpacked, opened->size, state->error));
        if (XML_ParseBuffer(state->parser, (int)count, count == 0) != XML_STATUS_OK) {
            BF_TRY(state->status);
            return fail_damaged(part, XML_ErrorString(XML_GetErrorCode(state->parser)),
                                state->error);
        }
    }
    return BF_OK;
}

bf_status package_parse(const package *opened, const char *part, xml_listener listener,
                        bf_error *error) {
    zip_file_t *file = zip_fopen(opened->archive, part, ZIP_FL_NOCASE);
    if (file == NULL) {
        return fail_damaged(part, zip_strerror(opened->archive), error);
    }
    parsing state = {.parser = XML_ParserCreate(NULL), .listener = listener, .error = error};
    bf_status status =
        state.parser != NULL ? feed(opened, part, file, &state) : BF_FAIL_MEMORY(error);
    XML_ParserFree(state.parser);
    free(state.text.bytes);
    zip_fclose(file);
    return status;
}
