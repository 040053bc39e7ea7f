#include "common/arena.h"

#include "common/system.h"

#include <stdlib.h>
#include <string.h>

enum {
    ALIGNMENT = 64
};

struct bf_allocation {
    struct bf_allocation *older;
};

static char *aligned(char *address, size_t alignment) {
    return address + (alignment - (uintptr_t)address % alignment) % alignment;
}

void *bf_arena_take(bf_arena *arena, size_t count, size_t size) {
    if (size != 0 && count > (PTRDIFF_MAX - 2 * (size_t)ALIGNMENT) / size) {
        return NULL;
    }
    struct bf_allocation *allocation = calloc(1, count * size + ALIGNMENT + sizeof *allocation);
    if (allocation == NULL) {
        return NULL;
    }
    allocation->older = arena->newest;
    arena->newest = allocation;
    char *memory = aligned((char *)(allocation + 1), ALIGNMENT);
    bf_ask_for_huge_pages(memory, count * size);
    return memory;
}

void *bf_arena_copy(bf_arena *arena, const void *source, size_t count, size_t size) {
    void *copy = bf_arena_take(arena, count, size);
    if (copy != NULL && count > 0) {
        memcpy(copy, source, count * size);
    }
    return copy;
}

char *bf_arena_text(bf_arena *arena, const char *text, size_t length) {
    length = length == SIZE_MAX ? strlen(text) : length;
    char *copy = bf_arena_take(arena, length + 1, 1);
    if (copy != NULL) {
        memcpy(copy, text, length);
    }
    return copy;
}

void *bf_arena_grow(bf_arena *arena, void *items, size_t count, size_t size) {
    if ((count & (count - 1)) != 0) { /* the capacity is the next power of two */
        return items;
    }
    void *larger = bf_arena_take(arena, bf_max(1, 2 * count), size);
    return larger != NULL && count > 0 ? memcpy(larger, items, count * size) : larger;
}

void bf_arena_free(bf_arena *arena) {
    /* The arena may live inside its own memory. */
    struct bf_allocation *allocation = arena->newest;
    arena->newest = NULL;
    while (allocation != NULL) {
        struct bf_allocation *older = allocation->older;
        free(allocation);
        allocation = older;
    }
}
