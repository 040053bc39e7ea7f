#include "frame/unfinished.h"

#include "frame/block.h"

#include <math.h>
#include <string.h>

/* More than any campaign has. A larger table's gaps would only swell its model's file. */
enum {
    MOST_RUNS = 1024,
    MOST_CELLS = 1 << 15
};

bf_status bf_unfinished_next(bf_unfinished *list, const bf_inputs *inputs, bf_arena *arena,
                             double **run, bf_error *error) {
    size_t width = bf_own_count(inputs);
    if (list->runs.data == NULL && width > 0) {
        list->capacity = bf_min(MOST_RUNS, MOST_CELLS / width);
        list->runs = bf_matrix_of(NULL, width, 0);
        BF_TRY(BF_NEW(arena, list->runs.data, width * list->capacity, error));
    }
    *run = list->runs.columns < list->capacity ? bf_at(list->runs, 0, list->runs.columns) : NULL;
    return BF_OK;
}

bool bf_is_sound_run(const bf_inputs *inputs, const double *run) {
    bool is_sound = true;
    for (size_t d = 0; d < bf_own_count(inputs); d++) {
        const bf_input *input = &inputs->items[d];
        is_sound &= input->type == BF_COLUMN_CATEGORY ? bf_is_level(input->levels.count, run[d])
                                                      : fabs(run[d]) <= BF_LARGEST_VALUE;
    }
    return is_sound;
}

void bf_unfinished_keep(bf_unfinished *list, const bf_inputs *inputs) {
    const double *run = bf_at(list->runs, 0, list->runs.columns);
    bool is_kept = bf_is_sound_run(inputs, run);
    for (size_t i = 0; is_kept && i < list->runs.columns; i++) {
        is_kept = memcmp(run, bf_at(list->runs, 0, i), list->runs.rows * sizeof *run) != 0;
    }
    list->runs.columns += is_kept;
}

/* Returns NaN if the other model lacks the input, or this one the level. */
static double translated(const bf_input *input, const bf_inputs *their_inputs, const double *run) {
    size_t theirs = bf_inputs_find(their_inputs, input->name);
    if (theirs >= bf_own_count(their_inputs) || their_inputs->items[theirs].type != input->type) {
        return NAN;
    }
    if (input->type != BF_COLUMN_CATEGORY) {
        return run[theirs];
    }
    size_t level =
        bf_find_level(input, their_inputs->items[theirs].levels.items[(size_t)run[theirs]]);
    return level != SIZE_MAX ? (double)level : NAN;
}

bf_status bf_unfinished_add_all(bf_unfinished *list, const bf_inputs *inputs,
                                const bf_unfinished *more, const bf_inputs *their_inputs,
                                bf_arena *arena, bf_error *error) {
    for (size_t i = 0; i < more->runs.columns; i++) {
        double *run = NULL;
        BF_TRY(bf_unfinished_next(list, inputs, arena, &run, error));
        if (run == NULL) {
            break;
        }
        for (size_t d = 0; d < bf_own_count(inputs); d++) {
            run[d] = translated(&inputs->items[d], their_inputs, bf_at(more->runs, 0, i));
        }
        bf_unfinished_keep(list, inputs);
    }
    return BF_OK;
}
