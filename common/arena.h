/* Memory that is released all at once, so that an early return leaks nothing. */
#ifndef BF_COMMON_ARENA_H
#define BF_COMMON_ARENA_H

#include "common/status.h"

/* Starts as {0}. */
typedef struct {
    struct bf_allocation *newest;
} bf_arena;

/* Zeroed and aligned for any vector; NULL on failure. */
void *bf_arena_take(bf_arena *arena, size_t count, size_t size);
void *bf_arena_copy(bf_arena *arena, const void *source, size_t count, size_t size);
char *bf_arena_text(bf_arena *arena, const char *text, size_t length);
/* Makes room for one more item in an array that has only ever grown this way. */
void *bf_arena_grow(bf_arena *arena, void *items, size_t count, size_t size);
void bf_arena_free(bf_arena *arena);

/* These set `pointer`, and yield a status. */
#define BF_NEW(arena, pointer, count, error)                                                       \
    BF_ASSIGN(pointer, bf_arena_take(arena, count, sizeof *(pointer)), error)
#define BF_COPY(arena, pointer, source, count, error)                                              \
    BF_ASSIGN(pointer, bf_arena_copy(arena, source, count, sizeof *(pointer)), error)
#define BF_COPY_TEXT(arena, pointer, text, error)                                                  \
    BF_ASSIGN(pointer, bf_arena_text(arena, text, SIZE_MAX), error)
#define BF_MAKE_ROOM(arena, pointer, count, error)                                                 \
    BF_ASSIGN(pointer, bf_arena_grow(arena, pointer, count, sizeof *(pointer)), error)
#define BF_ASSIGN(pointer, memory, error)                                                          \
    (((pointer) = (memory)) != NULL ? BF_OK : BF_FAIL_MEMORY(error))

static inline size_t bf_min(size_t a, size_t b) {
    return a < b ? a : b;
}

static inline size_t bf_max(size_t a, size_t b) {
    return a > b ? a : b;
}

static inline size_t bf_round_up(size_t count, size_t multiple) {
    return (count + multiple - 1) / multiple * multiple;
}

#endif
