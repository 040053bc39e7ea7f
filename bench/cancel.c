/* Usage: bench_cancel ROWS COLUMNS SECONDS [OPTION VALUE]...
 * Fits a GP to random rows, and cancels it after so many seconds if it is still running. Prints the
 * longest time without a progress callback, which is the longest that Ctrl-C can wait. */
#include "base/random.h"
#include "common/arena.h"

#include <math.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    FIRST_OPTION = 4
};

typedef struct {
    double started;
    double limit;
    double latest;
    double longest;
    double longest_began;
    size_t calls;
} silences;

static void end_silence(silences *s) {
    double now = omp_get_wtime() - s->started;
    if (now - s->latest > s->longest) {
        s->longest = now - s->latest;
        s->longest_began = s->latest;
    }
    s->latest = now;
}

static bool note_call(const char *stage, void *context) {
    (void)stage;
    silences *s = context;
    end_silence(s);
    s->calls++;
    return s->latest < s->limit;
}

static bf_status fit(size_t rows, size_t columns, bf_options *options, silences *s, bf_arena *arena,
                     bf_error *error) {
    double *x = NULL;
    double *y = NULL;
    bf_random random = {1};
    BF_TRY(BF_NEW(arena, x, rows * columns, error));
    BF_TRY(BF_NEW(arena, y, rows, error));
    bf_random_normals(&random, rows * columns, x);
    for (size_t i = 0; i < rows; i++) {
        y[i] = sin(x[i * columns]) + 0.1 * bf_random_normal(&random);
    }
    bf_model *model = NULL;
    bf_options_set_progress(options, note_call, s);
    s->started = omp_get_wtime();
    bf_status status =
        bf_fit_arrays(rows, columns, x, (ptrdiff_t)columns, 1, y, options, &model, error);
    end_silence(s);
    bf_model_free(model);
    return status;
}

int main(int argc, char **argv) {
    if (argc < FIRST_OPTION || argc % 2 != 0) {
        fputs("usage: bench_cancel ROWS COLUMNS SECONDS [OPTION VALUE]...\n", stderr);
        return 2;
    }
    bf_error error;
    bf_arena arena = {0};
    bf_options *options = NULL;
    silences s = {.limit = strtod(argv[3], NULL)};
    bf_status status = bf_options_new(&options, &error);
    for (int i = FIRST_OPTION; status == BF_OK && i < argc; i += 2) {
        status = bf_options_set(options, argv[i], argv[i + 1], &error);
    }
    if (status == BF_OK) {
        status = fit(strtoul(argv[1], NULL, 10), strtoul(argv[2], NULL, 10), options, &s, &arena,
                     &error);
    }
    bf_options_free(options);
    bf_arena_free(&arena);
    if (status != BF_OK && status != BF_CANCELLED) {
        fprintf(stderr, "%s\n", error.message);
        return 1;
    }
    printf("%s after %.1f s and %zu callbacks; longest silence %.3f s, from %.1f s\n",
           status == BF_OK ? "finished" : "cancelled", s.latest, s.calls, s.longest,
           s.longest_began);
    return 0;
}
