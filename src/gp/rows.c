#include "gp/rows.h"

#include "common/memory.h"
#include "frame/reservoir.h"

#include <math.h>
#include <stdlib.h>

enum {
    /* A solver that streams keeps this many rows: enough for its hyperparameters and pictures. */
    SAMPLED_ROWS = 1 << 15
};

bool bf_gp_has_sample(const bf_gp *gp) {
    return gp->rows_seen > SAMPLED_ROWS && !gp->has_stand_ins;
}

/* [H, prior mean] = terms [B m], and the residual is what the prior mean leaves. */
static bf_status add_trend(const bf_trend *trend, bf_sites *sites, bf_arena *scratch,
                           bf_error *error) {
    bf_precise precise = trend->prior.map;
    bf_matrix map = bf_matrix_of(precise.high, precise.columns, precise.rows);
    size_t rank = sites->trend.columns;
    bf_matrix terms;
    BF_TRY(bf_matrix_new(BF_BLOCK_ROWS, map.columns, scratch, &terms, error));
    for (size_t top = 0; top < sites->all.rows; top += BF_BLOCK_ROWS) {
        terms.rows = bf_min(BF_BLOCK_ROWS, sites->all.rows - top);
        bf_basis_values(trend->basis, trend->statistics->centers,
                        bf_rows_of(sites->inputs, top, terms.rows), terms);
        bf_multiply(1, terms, BF_PLAIN, bf_rows_of(map, 0, rank), BF_TRANSPOSED, 0,
                    bf_rows_of(sites->trend, top, terms.rows));
        bf_multiply(-1, terms, BF_PLAIN, bf_rows_of(map, rank, 1), BF_TRANSPOSED, 1,
                    bf_matrix_of(sites->residual + top, terms.rows, 1));
    }
    return BF_OK;
}

static bf_status check_interpolable(const bf_gp *gp, bf_error *error) {
    const bf_block *rows = &gp->rows;
    for (size_t first = 0, end = 0; gp->problem.noise == 0 && first < rows->inputs.rows;
         first = end) {
        end = bf_site_end(rows, first);
        for (size_t row = first; rows->values[BF_NOISE][first] == 0 && row < end; row++) {
            if (bf_row_value(rows, row) == bf_row_value(rows, first)) {
                continue;
            }
            size_t earlier = bf_min(rows->places[first], rows->places[row]);
            size_t later = bf_max(rows->places[first], rows->places[row]);
            if (earlier == 0) { /* it came from a model, not from this table */
                return BF_FAIL(error, BF_ERROR_DATA,
                               "%s %zu has the same inputs as one of the model's rows but another "
                               "target, which --noise 0 does not allow",
                               rows->place_word, later);
            }
            return BF_FAIL(error, BF_ERROR_DATA,
                           "%ss %zu and %zu have the same inputs but different targets, which "
                           "--noise 0 does not allow",
                           rows->place_word, earlier, later);
        }
    }
    return BF_OK;
}

/* Puts the distinct new rows after the first `kept`, which are distinct already. */
static bf_status append_distinct(const bf_block *rows, size_t kept, bf_arena *arena,
                                 bf_block *result, bf_error *error) {
    bf_block added;
    bf_block sorted;
    BF_TRY(bf_block_new(rows->inputs.rows - kept, rows->inputs.columns, arena, &added, error));
    for (size_t i = kept; i < rows->inputs.rows; i++) {
        bf_block_copy_row(rows, i, &added, added.inputs.rows++);
    }
    BF_TRY(bf_distinct_rows(&added, arena, &sorted, error));
    BF_TRY(bf_block_new(kept + sorted.inputs.rows, rows->inputs.columns, arena, result, error));
    for (size_t i = 0; i < kept + sorted.inputs.rows; i++) {
        bf_block_copy_row(i < kept ? rows : &sorted, i < kept ? i : i - kept, result,
                          result->inputs.rows++);
    }
    bf_pad_points(result->inputs);
    return BF_OK;
}

/* The doubles that so many rows take, on their way to being a GP's. */
static double row_memory(double rows, size_t inputs, size_t terms) {
    size_t block = inputs + BF_ROLE_COUNT + 2;
    return rows * (double)(2 * block + inputs + terms + 4);
}

static bf_status set_rows(bf_gp *gp, const bf_block *rows, size_t kept, const bf_trend *trend,
                          bf_arena *scratch, bf_error *error) {
    bf_sites *sites = &gp->problem.sites;
    bf_arena *arena = &gp->cache->row_arena;
    BF_TRY(bf_kernel_check_domain(&gp->kernel, rows, error));
    if (kept > 0) {
        BF_TRY(append_distinct(rows, kept, arena, &gp->rows, error));
    } else {
        BF_TRY(bf_distinct_rows(rows, arena, &gp->rows, error));
    }
    if (!gp->has_stand_ins) {
        BF_TRY(check_interpolable(gp, error));
    }
    BF_TRY(bf_sites_of(&gp->rows, bf_prior_rank(&trend->prior), gp->has_stand_ins, arena, sites,
                       error));
    BF_TRY(bf_kernel_check_callbacks(&gp->kernel, sites->inputs, error));
    gp->problem.is_flat = trend->prior.is_flat;
    BF_TRY(add_trend(trend, sites, scratch, error));
    if (gp->has_stand_ins) {
        bf_simd()->add_scaled(sites->all.rows, -1, sites->residual, sites->base);
    }
    return BF_OK;
}

bf_status bf_gp_set_rows(bf_gp *gp, const bf_block *rows, size_t kept, const bf_trend *trend,
                         bf_error *error) {
    bf_block given = *rows;
    bf_arena scratch = gp->cache->row_arena; /* the rows that it had go last */
    gp->cache->row_arena = (bf_arena){0};
    bf_status status = set_rows(gp, &given, kept, trend, &scratch, error);
    bf_arena_free(&scratch);
    return status;
}

bf_status bf_rows_of_stand_ins(const bf_gp_problem *problem, bf_arena *arena, bf_block *rows,
                               bf_error *error) {
    const bf_sites *sites = &problem->sites;
    BF_TRY(bf_block_new(sites->all.rows, sites->inputs.columns, arena, rows, error));
    rows->inputs.rows = sites->all.rows;
    bf_matrix_copy(sites->inputs, rows->inputs);
    bf_pad_points(rows->inputs);
    for (size_t i = 0; i < sites->all.rows; i++) {
        rows->values[BF_TARGET][i] = sites->base[i] + sites->residual[i];
        rows->values[BF_NOISE][i] = sqrt(bf_site_noise(problem, i, 0));
        rows->values[BF_COUNT][i] = 1;
    }
    return BF_OK;
}

void bf_renumber_levels(const bf_inputs *from, const bf_inputs *to, bf_matrix points) {
    for (size_t d = 0; d < points.columns; d++) {
        for (size_t i = 0; from->items[d].type == BF_COLUMN_CATEGORY && i < points.rows; i++) {
            double *value = bf_at(points, i, d);
            *value =
                (double)bf_find_level(&to->items[d], from->items[d].levels.items[(size_t)*value]);
        }
    }
}

/* The rows have no places, since they are not from the table that is being fitted. */
static void append_rows_of(const bf_gp *part, const bf_inputs *inputs, bf_block *all) {
    const bf_block *old = &part->rows;
    size_t first = all->inputs.rows;
    for (size_t i = 0; i < old->inputs.rows; i++) {
        bf_block_copy_row(old, i, all, first + i);
        all->places[first + i] = 0;
    }
    bf_renumber_levels(part->basis->inputs, inputs,
                       bf_rows_of(all->inputs, first, old->inputs.rows));
    all->inputs.rows += old->inputs.rows;
    bf_pad_points(all->inputs);
}

bf_status bf_gp_copy_rows(const bf_gp *part, const bf_inputs *inputs, bf_arena *arena,
                          bf_block *rows, bf_error *error) {
    BF_TRY(bf_block_new(part->rows.inputs.rows, inputs->count, arena, rows, error));
    append_rows_of(part, inputs, rows);
    return BF_OK;
}

static bf_status sample_part(const bf_gp *part, const bf_inputs *inputs, bf_reservoir *reservoir,
                             bf_error *error) {
    bf_arena scratch = {0};
    bf_block rows;
    bf_status status = bf_gp_copy_rows(part, inputs, &scratch, &rows, error);
    if (status == BF_OK) {
        bf_reservoir_add(reservoir, &rows,
                         bf_gp_has_sample(part) ? part->rows_seen : (double)rows.inputs.rows);
    }
    bf_arena_free(&scratch);
    return status;
}

static bf_status read_sample(bf_gp *gp, const bf_gp_source *source, bf_block *rows,
                             bf_error *error) {
    const bf_inputs *inputs = gp->basis->inputs;
    bf_reservoir reservoir;
    BF_TRY(bf_reservoir_new(SAMPLED_ROWS, inputs->count, source->seed, &gp->cache->row_arena,
                            &reservoir, error));
    for (size_t k = 0; k < source->part_count; k++) {
        BF_TRY(sample_part(source->parts[k], inputs, &reservoir, error));
    }
    if (source->rows != NULL) {
        BF_TRY(bf_reservoir_add_rows(&reservoir, source->rows, error));
    }
    gp->rows_seen = reservoir.seen;
    *rows = reservoir.rows;
    return BF_OK;
}

static size_t count_rows(const bf_gp_source *source) {
    size_t count = source->rows != NULL ? source->rows->census.kept : 0;
    for (size_t k = 0; k < source->part_count; k++) {
        count += source->parts[k]->rows.inputs.rows;
    }
    return count;
}

bf_status bf_gp_require_room(const bf_gp *gp, const bf_gp_source *source, bf_error *error) {
    if (bf_gp_streams(gp)) {
        return BF_OK;
    }
    size_t count = count_rows(source);
    bf_status status = bf_require_memory(
        row_memory((double)count, gp->basis->inputs->count, gp->basis->term_count), error,
        "a GP that holds %zu rows", count);
    if (status != BF_OK && error != NULL && !gp->has_stand_ins) {
        bf_set_message(error, "%s; --solver %s holds only a sample", error->message,
                       bf_streaming_solver()->name);
    }
    return status;
}

static void add_doubts(bf_doubts doubts, bf_block *rows) {
    for (size_t i = 0; doubts.count > 0 && i < rows->inputs.rows; i++) {
        const bf_doubt *own = bsearch(bf_at(rows->inputs, i, doubts.input), doubts.items,
                                      doubts.count, sizeof *own, bf_compare_numbers);
        rows->values[BF_NOISE][i] = hypot(rows->values[BF_NOISE][i], own != NULL ? own->sd : 0);
    }
}

bf_status bf_gp_read_rows(bf_gp *gp, const bf_gp_source *source, bf_block *rows, bf_error *error) {
    const bf_inputs *inputs = gp->basis->inputs;
    if (bf_gp_streams(gp)) {
        return read_sample(gp, source, rows, error);
    }
    BF_TRY(bf_gp_require_room(gp, source, error));
    BF_TRY(bf_block_new(count_rows(source), inputs->count, &gp->cache->row_arena, rows, error));
    for (size_t k = 0; k < source->part_count; k++) {
        append_rows_of(source->parts[k], inputs, rows);
    }
    if (source->rows != NULL) {
        BF_TRY(bf_rows_append(source->rows, rows, error));
    }
    if (!gp->has_stand_ins) {
        add_doubts(source->doubts, rows);
    }
    return BF_OK;
}

bf_status bf_gp_take_rows(bf_gp *gp, const bf_gp_source *source, size_t kept, const bf_trend *trend,
                          bf_error *error) {
    bf_block rows;
    BF_TRY(bf_gp_read_rows(gp, source, &rows, error));
    return bf_gp_set_rows(gp, &rows, kept, trend, error);
}

void bf_check_saved_points(bf_archive *archive, const bf_inputs *inputs, bf_matrix points,
                           const char *key) {
    bf_archive_check(archive, points.rows > 0, key);
    for (size_t d = 0; bf_is_loading(archive) && d < inputs->count; d++) {
        const bf_input *input = &inputs->items[d];
        bf_range range = bf_range_of(points.rows, bf_at(points, 0, d));
        bf_archive_check(archive,
                         !isnan(range.low) &&
                             (input->type != BF_COLUMN_CATEGORY ||
                              (range.low >= 0 && !bf_is_unseen(input, range.high))),
                         key);
    }
}
