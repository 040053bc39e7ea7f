#include "fit/gp_rows.h"

#include "common/memory.h"
#include "frame/reservoir.h"
#include "select/solver_choice.h"

#include <math.h>
#include <string.h>

enum {
    SAMPLED_ROWS = 1 << 15,
    MOST_PASSES = 3
};

/* Of the noise's variance, at the average row. */
static const double MUCH_MISSED = 0.5;

static bool is_sparse(const bf_model *model) {
    return model->gp->problem.solver == &BF_SPARSE_SOLVER;
}

bool bf_model_has_sample(const bf_model *model) {
    return model->gp->approximation.rows_seen > SAMPLED_ROWS;
}

/* Numbers the levels of points from another model as the call's model has them. */
static void renumber_levels(const bf_inputs *from, const bf_inputs *to, bf_matrix points) {
    for (size_t d = 0; d < points.columns; d++) {
        for (size_t i = 0; from->items[d].type == BF_COLUMN_CATEGORY && i < points.rows; i++) {
            double *value = bf_at(points, i, d);
            *value =
                (double)bf_find_level(&to->items[d], from->items[d].levels.items[(size_t)*value]);
        }
    }
}

/* They have no places, since they are not from this table. */
static void append_rows_of(const bf_call *call, const bf_model *part, bf_block *all) {
    const bf_block *old = &part->gp->rows;
    size_t first = all->inputs.rows;
    for (size_t i = 0; i < old->inputs.rows; i++) {
        bf_block_copy_row(old, i, all, first + i);
        all->places[first + i] = 0;
    }
    renumber_levels(&part->roles.inputs, &call->model->roles.inputs,
                    bf_rows_of(all->inputs, first, old->inputs.rows));
    all->inputs.rows += old->inputs.rows;
    bf_pad_points(all->inputs);
}

static bf_status rows_of(bf_call *call, const bf_model *part, bf_arena *arena, bf_block *rows) {
    BF_TRY(bf_block_new(part->gp->rows.inputs.rows, part->roles.inputs.count, arena, rows,
                        call->error));
    append_rows_of(call, part, rows);
    return BF_OK;
}

static bf_status open_reservoir(bf_call *call, bf_reservoir *reservoir) {
    const bf_model *model = call->model;
    return bf_reservoir_new(SAMPLED_ROWS, model->roles.inputs.count,
                            bf_option_whole(model->definition, "seed"),
                            &model->gp->cache->row_arena, reservoir, call->error);
}

static bf_status sample_part(bf_call *call, const bf_model *part, bf_reservoir *reservoir) {
    bf_arena scratch = {0};
    bf_block rows;
    bf_status status = rows_of(call, part, &scratch, &rows);
    if (status == BF_OK) {
        bf_reservoir_add(reservoir, &rows,
                         bf_model_has_sample(part) ? part->gp->approximation.rows_seen
                                                   : (double)rows.inputs.rows);
    }
    bf_arena_free(&scratch);
    return status;
}

static bf_status read_sample(bf_call *call, const bf_gp_source *source, bf_block *rows) {
    bf_reservoir reservoir;
    BF_TRY(open_reservoir(call, &reservoir));
    for (size_t k = 0; k < source->part_count; k++) {
        BF_TRY(sample_part(call, source->parts[k], &reservoir));
    }
    BF_TRY(source->rows != NULL ? bf_reservoir_add_rows(&reservoir, source->rows, call->error)
                                : BF_OK);
    call->model->gp->approximation.rows_seen = reservoir.seen;
    *rows = reservoir.rows;
    return BF_OK;
}

static size_t count_rows(const bf_gp_source *source) {
    size_t count = source->rows->census.kept;
    for (size_t k = 0; k < source->part_count; k++) {
        count += source->parts[k]->gp->rows.inputs.rows;
    }
    return count;
}

static bf_status require_room(bf_call *call, const bf_gp_source *source) {
    const bf_model *model = call->model;
    size_t count = count_rows(source);
    bf_status status = bf_require_memory(bf_gp_row_memory((double)count, model->roles.inputs.count,
                                                          model->resolved.basis.term_count),
                                         call->error, "a GP that holds %zu rows", count);
    if (status != BF_OK && call->error != NULL) {
        bf_set_message(call->error, "%s; --solver sparse holds only a sample",
                       call->error->message);
    }
    return status;
}

bf_status bf_gp_read_rows(bf_call *call, const bf_gp_source *source, bf_block *rows) {
    bf_model *model = call->model;
    bf_status room = is_sparse(model) ? BF_OK : require_room(call, source);
    bool may_stream = source->like == NULL && bf_solver_asked(model->definition) == NULL &&
                      bf_option_number(model->definition, "noise") != 0 &&
                      !bf_option_is(model->definition, "hyper", "average");
    if (room != BF_OK && may_stream) {
        model->gp->problem.solver = &BF_SPARSE_SOLVER;
        room = bf_strings_add(&model->warnings, &model->arena, call->error,
                              "the rows do not fit in memory, so the sparse solver streamed them; "
                              "it may miss fine structure");
    }
    BF_TRY(room);
    if (is_sparse(model)) {
        return read_sample(call, source, rows);
    }
    BF_TRY(bf_block_new(count_rows(source), model->roles.inputs.count, &model->gp->cache->row_arena,
                        rows, call->error));
    for (size_t k = 0; k < source->part_count; k++) {
        append_rows_of(call, source->parts[k], rows);
    }
    return bf_rows_append(source->rows, rows, call->error);
}

bf_status bf_gp_take_rows(bf_call *call, const bf_gp_source *source, size_t kept,
                          const bf_trend *trend) {
    bf_block rows;
    BF_TRY(bf_gp_read_rows(call, source, &rows));
    return bf_gp_set_rows(call->model->gp, &rows, kept, trend, call->error);
}

static bf_status start_summary_like(bf_call *call, const bf_model *like) {
    bf_model *model = call->model;
    const bf_sparse_summary *old = &like->gp->approximation.summary;
    bf_sparse_summary *summary = &model->gp->approximation.summary;
    BF_TRY(bf_sparse_summary_new(old->inducing, &model->resolved.basis, old->centers, &model->arena,
                                 summary, call->error));
    renumber_levels(&like->roles.inputs, &model->roles.inputs, summary->inducing);
    bf_pad_points(summary->inducing);
    return BF_OK;
}

static bf_status summarise_part(bf_call *call, const bf_model *part, bool keeps_values) {
    bf_model *model = call->model;
    bf_sparse_summary *summary = &model->gp->approximation.summary;
    if (keeps_values) {
        return bf_sparse_summary_merge(&part->resolved.basis, &part->gp->approximation.summary,
                                       &model->resolved.basis, summary, call->error);
    }
    bf_block rows;
    BF_TRY(rows_of(call, part, &call->scratch, &rows));
    return bf_sparse_summary_add_rows(&model->gp->problem, &model->resolved.basis, &rows, NULL,
                                      NULL, summary, call->error);
}

static bf_status summarise_all(bf_call *call, const bf_gp_source *source, double usual,
                               bf_strays *strays) {
    bf_gp *gp = call->model->gp;
    BF_TRY(bf_strays_new(gp->rows.inputs.columns, usual, &call->scratch, strays, call->error));
    for (size_t k = 0; k < source->part_count; k++) {
        BF_TRY(summarise_part(call, source->parts[k], source->like != NULL));
    }
    return bf_sparse_summary_add_rows(&gp->problem, &call->model->resolved.basis, NULL,
                                      source->rows, strays, &gp->approximation.summary,
                                      call->error);
}

/* Empties the summary, if any of the strays become inducing points. */
static bf_status take_in_strays(bf_call *call, const bf_strays *strays, bool *has_grown) {
    bf_model *model = call->model;
    const bf_gp_problem *problem = &model->gp->problem;
    bf_sparse_summary *summary = &model->gp->approximation.summary;
    bf_matrix inducing = summary->inducing;
    BF_TRY(bf_sparse_extend(problem, strays->points, bf_sparse_most_inducing(problem),
                            &call->scratch, &inducing, call->error));
    *has_grown = inducing.rows > summary->inducing.rows;
    return *has_grown ? bf_sparse_summary_new(inducing, &model->resolved.basis, summary->centers,
                                              &model->arena, summary, call->error)
                      : BF_OK;
}

static bf_status warn_of_missed_rows(bf_call *call, size_t strays) {
    bf_model *model = call->model;
    const bf_sparse_sums *sums = &model->gp->approximation.summary.sums;
    if (strays > 0) {
        return bf_strings_add(
            &model->warnings, &model->arena, call->error,
            "the inducing points do not reach %zu of the rows, so the model learns little from "
            "those; fit all the rows anew, with more --inducing or with --solver vecchia",
            strays);
    }
    if (sums->missed > MUCH_MISSED * sums->count) {
        return bf_strings_add(
            &model->warnings, &model->arena, call->error,
            "the inducing points miss much of the function's variance at the rows; fit them all "
            "anew, with more --inducing or with --solver vecchia");
    }
    return BF_OK;
}

/* A part to be merged must keep the inducing points of the model that it is like. */
bf_status bf_gp_summarise_rows(bf_call *call, const bf_gp_source *source, const bf_trend *trend) {
    bf_model *model = call->model;
    bf_gp *gp = model->gp;
    double usual = 0;
    bf_strays strays;
    BF_TRY(gp->approximation.rows_seen == 0 ? bf_gp_take_rows(call, source, 0, trend) : BF_OK);
    if (source->like != NULL) {
        const bf_sparse_sums *earlier = &source->like->gp->approximation.summary.sums;
        usual = earlier->missed / earlier->count;
        BF_TRY(start_summary_like(call, source->like));
    } else {
        BF_TRY(bf_gp_start_summary(gp, trend, bf_option_whole(model->definition, "seed"),
                                   &model->arena, &usual, call->error));
    }
    bool may_grow = source->like == NULL || source->part_count > 0;
    BF_TRY(summarise_all(call, source, usual, &strays));
    for (int pass = 1; may_grow && strays.count > 0 && pass < MOST_PASSES; pass++) {
        BF_TRY(take_in_strays(call, &strays, &may_grow));
        BF_TRY(may_grow ? summarise_all(call, source, usual, &strays) : BF_OK);
    }
    return warn_of_missed_rows(call, strays.count);
}

static bool are_same_cell(const bf_input *a, double x, const bf_input *b, double y) {
    return a->type == b->type &&
           (a->type == BF_COLUMN_CATEGORY
                ? strcmp(a->levels.items[(size_t)x], b->levels.items[(size_t)y]) == 0
                : x == y);
}

static bool have_same_inducing(const bf_model *a, const bf_model *b) {
    bf_matrix first = a->gp->approximation.summary.inducing;
    bf_matrix second = b->gp->approximation.summary.inducing;
    bool same = first.rows == second.rows && first.columns == second.columns;
    for (size_t d = 0; same && d < first.columns; d++) {
        const bf_input *inputs[2] = {&a->roles.inputs.items[d], &b->roles.inputs.items[d]};
        same = strcmp(inputs[0]->name, inputs[1]->name) == 0;
        for (size_t i = 0; same && i < first.rows; i++) {
            same = are_same_cell(inputs[0], *bf_at(first, i, d), inputs[1], *bf_at(second, i, d));
        }
    }
    return same;
}

static bool are_same_numbers(const double *a, const double *b, size_t count) {
    bool same = true;
    for (size_t i = 0; i < count; i++) {
        same &= a[i] == b[i];
    }
    return same;
}

const char *bf_sparse_difference(const bf_model *a, const bf_model *b) {
    const bf_gp_problem *first = &a->gp->problem;
    const bf_gp_problem *second = &b->gp->problem;
    size_t count = first->kernel->parameter_count;
    bool same = count == second->kernel->parameter_count && first->noise == second->noise &&
                are_same_numbers(first->values, second->values, count);
    for (size_t p = 0; same && p < count; p++) {
        same = first->kernel->parameters[p].leaf->type == second->kernel->parameters[p].leaf->type;
    }
    if (!same) {
        return "kernel or noise";
    }
    same = have_same_inducing(a, b) && are_same_numbers(a->gp->approximation.summary.centers,
                                                        b->gp->approximation.summary.centers,
                                                        a->resolved.basis.factor_count + 1);
    return same ? NULL : "inducing points or centring";
}
