/* Open addressing, at most half full. */
#include "common/dictionary.h"

#include <string.h>

static uint32_t *slot_for(const bf_dictionary *dictionary, const char *text, size_t length) {
    uint64_t hash = length;
    for (size_t i = 0; i < length; i++) {
        hash = (hash ^ (unsigned char)text[i]) * 0x9E3779B97F4A7C15U;
    }
    for (size_t place = (size_t)(hash >> 32);; place++) {
        uint32_t *slot = &dictionary->slots[place & (dictionary->slot_count - 1)];
        const char *held = *slot != 0 ? dictionary->texts[*slot - 1] : NULL;
        if (held == NULL || (strncmp(held, text, length) == 0 && held[length] == '\0')) {
            return slot;
        }
    }
}

size_t bf_dictionary_find(const bf_dictionary *dictionary, const char *text, size_t length) {
    return dictionary->count == 0 ? SIZE_MAX : (size_t)*slot_for(dictionary, text, length) - 1;
}

static bf_status make_room(bf_dictionary *dictionary, bf_arena *arena, bf_error *error) {
    if (2 * dictionary->count < dictionary->slot_count) {
        return BF_OK;
    }
    bf_dictionary larger = {.count = dictionary->count,
                            .slot_count = bf_max(16, 2 * dictionary->slot_count)};
    BF_TRY(BF_NEW(arena, larger.slots, larger.slot_count, error));
    BF_TRY(BF_NEW(arena, larger.texts, larger.slot_count / 2, error));
    for (size_t i = 0; i < larger.count; i++) {
        larger.texts[i] = dictionary->texts[i];
        *slot_for(&larger, larger.texts[i], strlen(larger.texts[i])) = (uint32_t)i + 1;
    }
    *dictionary = larger;
    return BF_OK;
}

bf_status bf_dictionary_add(bf_dictionary *dictionary, const char *text, size_t length,
                            bf_arena *arena, size_t *index, bf_error *error) {
    *index = bf_dictionary_find(dictionary, text, length);
    if (*index != SIZE_MAX) {
        return BF_OK;
    }
    BF_TRY(make_room(dictionary, arena, error));
    *index = dictionary->count;
    BF_TRY(BF_ASSIGN(dictionary->texts[*index], bf_arena_text(arena, text, length), error));
    *slot_for(dictionary, text, length) = (uint32_t)++dictionary->count;
    return BF_OK;
}
