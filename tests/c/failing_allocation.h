/* The linker routes allocations through here, to count them and to fail each in turn. Under the
 * sanitizers this also shows that no failure leaks. */
#ifndef BELLFIT_TESTS_FAILING_ALLOCATION_H
#define BELLFIT_TESTS_FAILING_ALLOCATION_H

#include <errno.h>
#include <stdint.h>
#include <stdlib.h>

static size_t allocations;
static size_t failing = SIZE_MAX;

static void *refuse(void) {
    errno = ENOMEM;
    return NULL;
}

// NOLINTBEGIN(bugprone-reserved-identifier)
void *__real_malloc(size_t size);
void *__real_calloc(size_t count, size_t size);
void *__real_realloc(void *memory, size_t size);

void *__wrap_malloc(size_t size) {
    return allocations++ == failing ? refuse() : __real_malloc(size);
}

void *__wrap_calloc(size_t count, size_t size) {
    return allocations++ == failing ? refuse() : __real_calloc(count, size);
}

void *__wrap_realloc(void *memory, size_t size) {
    return allocations++ == failing ? refuse() : __real_realloc(memory, size);
}
// NOLINTEND(bugprone-reserved-identifier)

#endif
