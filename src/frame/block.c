#include "frame/block.h"

#include "simd/simd.h"

#include <math.h>

bf_status bf_block_new(size_t capacity, size_t inputs, bf_arena *arena, bf_block *block,
                       bf_error *error) {
    bf_matrix all;
    BF_TRY(bf_matrix_new(capacity, inputs + BF_ROLE_COUNT, arena, &all, error));
    *block = (bf_block){.inputs = bf_part(all, 0, 0, 0, inputs), .place_word = "row"};
    for (bf_role role = BF_TARGET; role < BF_ROLE_COUNT; role++) {
        block->values[role] = bf_at(all, 0, inputs + role);
    }
    BF_TRY(BF_NEW(arena, block->rows, capacity, error));
    return BF_NEW(arena, block->places, capacity, error);
}

void bf_block_copy_row(const bf_block *source, size_t from, bf_block *destination, size_t to) {
    for (size_t d = 0; d < source->inputs.columns; d++) {
        *bf_at(destination->inputs, to, d) = *bf_at(source->inputs, from, d);
    }
    for (bf_role role = BF_TARGET; role < BF_ROLE_COUNT; role++) {
        destination->values[role][to] = source->values[role][from];
    }
    destination->rows[to] = source->rows[from];
    destination->places[to] = source->places[from];
    destination->place_word = source->place_word;
}

/* Gathers a column at a time, which lets the memory serve many rows at once. */
void bf_block_gather(const bf_block *rows, const size_t *order, bf_block *sorted) {
    bf_matrix from = bf_block_cells(rows);
    bf_matrix to = bf_block_cells(sorted);
    for (size_t j = 0; j < from.columns; j++) {
        for (size_t i = 0; i < from.rows; i++) {
            *bf_at(to, i, j) = *bf_at(from, order[i], j);
        }
    }
    for (size_t i = 0; i < from.rows; i++) {
        sorted->rows[i] = rows->rows[order[i]];
        sorted->places[i] = rows->places[order[i]];
    }
    sorted->place_word = rows->place_word;
}

bf_block bf_block_part(const bf_block *block, size_t first, size_t count) {
    bf_block part = *block;
    part.inputs = bf_rows_of(block->inputs, first, count);
    for (bf_role role = BF_TARGET; role < BF_ROLE_COUNT; role++) {
        part.values[role] += first;
    }
    part.observed = block->observed != NULL ? block->observed + first : NULL;
    part.rows += first;
    part.places += first;
    return part;
}

void bf_spread_matrix(const bf_block *rows, const bf_block *columns, bf_matrix whole) {
    /* Backwards, since every entry moves to a later place. */
    size_t columns_left = columns->inputs.rows;
    for (size_t j = whole.columns; j-- > 0;) {
        bool has_column = columns_left > 0 && columns->rows[columns_left - 1] == j;
        columns_left -= has_column;
        size_t rows_left = has_column ? rows->inputs.rows : 0;
        for (size_t i = whole.rows; i-- > 0;) {
            bool has_row = rows_left > 0 && rows->rows[rows_left - 1] == i;
            rows_left -= has_row;
            *bf_at(whole, i, j) = has_row ? *bf_at(whole, rows_left, columns_left) : NAN;
        }
    }
}

void bf_pad_points(bf_matrix points) {
    for (size_t d = 0; d < points.columns; d++) {
        for (size_t i = points.rows; i < bf_round_up(points.rows, BF_PAD); i++) {
            *bf_at(points, i, d) = *bf_at(points, points.rows - 1, d);
        }
    }
}

void bf_get_point(bf_matrix points, size_t row, double *point) {
    for (size_t d = 0; d < points.columns; d++) {
        point[d] = *bf_at(points, row, d);
    }
}
