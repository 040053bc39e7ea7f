#include "gp/row_finder.h"

#include "base/random.h"
#include "base/sort.h"

#include <string.h>

static size_t width_of(const bf_block *block) {
    return block->inputs.columns + BF_ROLE_COUNT;
}

/* Returns the cell in column j, of the inputs and then the roles, if that tells rows apart. */
static double cell_of(const bf_row_finder *finder, const bf_block *block, size_t i, size_t j) {
    size_t inputs = block->inputs.columns;
    double value = j < inputs ? *bf_at(block->inputs, i, j) : block->values[j - inputs][i];
    bool is_ignored = j == inputs + BF_COUNT || (j == inputs + BF_NOISE && !finder->has_noise);
    return is_ignored ? 0 : value + 0.0; /* turns -0 into 0 */
}

static double key_of(const bf_row_finder *finder, const bf_block *block, size_t i) {
    uint64_t hash = 0;
    for (size_t j = 0; j < width_of(block); j++) {
        uint64_t bits = 0;
        memcpy(&bits, &(double){cell_of(finder, block, i, j)}, sizeof bits);
        hash = bf_mix_bits(hash + bits + 1);
    }
    return (double)(hash >> 11);
}

bf_status bf_row_finder_new(const bf_block *rows, bool has_noise, bf_arena *arena,
                            bf_row_finder *finder, bf_error *error) {
    finder->rows = rows;
    finder->has_noise = has_noise;
    BF_TRY(BF_NEW(arena, finder->keys, rows->inputs.rows, error));
    for (size_t i = 0; i < rows->inputs.rows; i++) {
        finder->keys[i] = key_of(finder, rows, i);
    }
    return bf_sort_order(finder->keys, rows->inputs.rows, arena, &finder->order, error);
}

static bool are_equal(const bf_row_finder *finder, size_t i, const bf_block *b, size_t k) {
    const bf_block *a = finder->rows;
    size_t j = 0;
    while (j < width_of(a) && cell_of(finder, a, i, j) == cell_of(finder, b, k, j)) {
        j++;
    }
    return j == width_of(a);
}

size_t bf_find_row(const bf_row_finder *finder, const bf_block *block, size_t i) {
    size_t count = finder->rows->inputs.rows;
    double key = key_of(finder, block, i);
    size_t low = 0;
    for (size_t high = count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (finder->keys[finder->order[middle]] < key) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    for (; low < count && finder->keys[finder->order[low]] == key; low++) {
        if (are_equal(finder, finder->order[low], block, i)) {
            return finder->order[low];
        }
    }
    return SIZE_MAX;
}
