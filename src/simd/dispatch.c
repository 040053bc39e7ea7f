/* Chooses the vector path, once. */
#include "simd/simd.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#if defined(__x86_64__)
extern const bf_simd_loops bf_loops_baseline;
extern const bf_simd_loops bf_loops_avx2;
extern const bf_simd_loops bf_loops_avx512;
#else
extern const bf_simd_loops bf_loops_neon;
#endif

static struct {
    const bf_simd_loops *paths[3];
    size_t count;
    char names[64];
    const bf_simd_loops *chosen;
    bool is_request_unmet;
} cpu;

static void offer(const bf_simd_loops *path) {
    size_t used = strlen(cpu.names);
    snprintf(cpu.names + used, sizeof cpu.names - used, "%s%s", used > 0 ? " " : "", path->name);
    cpu.paths[cpu.count++] = path;
}

static void choose_path(void) {
#if defined(__x86_64__)
    offer(&bf_loops_baseline);
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
        offer(&bf_loops_avx2);
    }
    if (__builtin_cpu_supports("avx512f")) {
        offer(&bf_loops_avx512);
    }
#else
    offer(&bf_loops_neon);
#endif
    cpu.chosen = cpu.paths[cpu.count - 1];
    const char *request = getenv("BELLFIT_SIMD");
    if (request == NULL || *request == '\0') {
        return;
    }
    cpu.is_request_unmet = true;
    for (size_t i = 0; i < cpu.count; i++) {
        if (strcmp(request, cpu.paths[i]->name) == 0) {
            cpu.chosen = cpu.paths[i];
            cpu.is_request_unmet = false;
        }
    }
}

const bf_simd_loops *bf_simd(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, choose_path);
    return cpu.chosen;
}

bf_status bf_simd_check(bf_error *error) {
    bf_simd();
    if (cpu.is_request_unmet) {
        return BF_FAIL(error, BF_ERROR_USAGE,
                       "BELLFIT_SIMD must name a vector path of this CPU: %s", cpu.names);
    }
    return BF_OK;
}

const bf_simd_loops *bf_simd_path(size_t index) {
    bf_simd();
    return index < cpu.count ? cpu.paths[index] : NULL;
}

const char *bf_simd_path_names(void) {
    bf_simd();
    return cpu.names;
}
