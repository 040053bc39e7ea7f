#include "export/helpers.h"

#include <string.h>

extern const char BF_HELPERS_FOR_ALGEBRA[], BF_HELPERS_FOR_INPUTS[], BF_HELPERS_FOR_KERNELS[],
    BF_HELPERS_FOR_OBSERVATIONS[];

static bool are_same(bf_excerpt a, bf_excerpt b) {
    return a.length == b.length && memcmp(a.start, b.start, a.length) == 0;
}

/* Takes a comment, a word or else one character from the start of the code. */
static bf_excerpt take_token(bf_excerpt *code) {
    const char *start = code->start;
    size_t length = 1;
    if (strncmp(start, "/*", 2) == 0) {
        length = (size_t)(strstr(start + 2, "*/") + 2 - start);
    }
    while (bf_is_in_identifier(*start) && bf_is_in_identifier(start[length])) {
        length++;
    }
    *code = (bf_excerpt){start + length, code->length - length};
    return (bf_excerpt){start, length};
}

bool bf_code_mentions(bf_excerpt code, bf_excerpt name) {
    while (code.length > 0) {
        if (are_same(take_token(&code), name)) {
            return true;
        }
    }
    return false;
}

/* Returns the name of a function, a constant or a type; an empty one for a lone comment. */
static bf_excerpt name_defined_by(bf_excerpt code) {
    bf_excerpt name = {code.start, 0};
    for (int depth = 0; code.length > 0;) {
        bf_excerpt token = take_token(&code);
        depth += (*token.start == '{') - (*token.start == '}');
        if (depth == 0 && strchr("([=;", *token.start) != NULL) {
            break;
        }
        name = bf_is_in_identifier(*token.start) ? token : name;
    }
    return name;
}

static bf_status add_paragraphs(const char *file, bf_arena *arena, bf_helpers *helpers,
                                bf_error *error) {
    while (*file != '\0') {
        const char *gap = strstr(file, "\n\n");
        bf_excerpt text = {file, gap != NULL ? (size_t)(gap + 1 - file) : strlen(file)};
        BF_TRY(BF_MAKE_ROOM(arena, helpers->items, helpers->count, error));
        helpers->items[helpers->count++] = (bf_helper){name_defined_by(text), text, false};
        file += text.length + (gap != NULL);
    }
    return BF_OK;
}

bf_status bf_helpers_new(bf_arena *arena, bf_helpers *helpers, bf_error *error) {
    const char *const files[] = {BF_HELPERS_FOR_ALGEBRA, BF_HELPERS_FOR_INPUTS,
                                 BF_HELPERS_FOR_KERNELS, BF_HELPERS_FOR_OBSERVATIONS};
    *helpers = (bf_helpers){0};
    for (size_t k = 0; k < BF_LENGTH(files); k++) {
        BF_TRY(add_paragraphs(files[k], arena, helpers, error));
    }
    return BF_OK;
}

bf_helper *bf_find_helper(const bf_helpers *helpers, bf_excerpt name) {
    for (size_t k = 0; k < helpers->count; k++) {
        if (are_same(helpers->items[k].name, name)) {
            return &helpers->items[k];
        }
    }
    return NULL;
}

void bf_need_helpers(bf_helpers *helpers, bf_excerpt code) {
    while (code.length > 0) {
        bf_helper *helper = bf_find_helper(helpers, take_token(&code));
        if (helper != NULL) {
            helper->is_needed = true;
        }
    }
}

void bf_write_helpers(bf_helpers *helpers, bf_text *text) {
    for (size_t k = helpers->count; k-- > 0;) {
        if (helpers->items[k].is_needed) {
            bf_need_helpers(helpers, helpers->items[k].text);
        }
    }
    for (size_t k = 0; k < helpers->count; k++) {
        const bf_helper *helper = &helpers->items[k];
        if (helper->is_needed) {
            bf_text_add(text, "\n%.*s", (int)helper->text.length, helper->text.start);
        }
    }
}
