/* What a model file holds; docs/model-file.md describes it. Each function here both writes and
 * reads. While writing, they must not change the model. */
#include "store/format.h"

#include "base/option_table.h"
#include "common/names.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static void transfer_given_prior(bf_archive *archive, bf_options *definition) {
    const bf_given_prior *given = &definition->prior;
    bf_matrix mean = bf_matrix_of(given->mean, given->count, 1);
    bf_matrix covariance = bf_matrix_of(given->covariance, given->count, given->count);
    bf_archive_matrix(archive, "given_prior.mean", SIZE_MAX, 1, &mean);
    bf_archive_matrix(archive, "given_prior.covariance", mean.rows, mean.rows, &covariance);
    if (bf_is_loading(archive)) {
        bf_archive_rebuild(archive, bf_options_set_prior(definition, mean.rows, mean.data,
                                                         covariance.data, archive->error));
    }
}

static void transfer_option(bf_archive *archive, bf_options *definition, size_t index) {
    const bf_option *option = &BF_OPTIONS[index];
    char key[64];
    snprintf(key, sizeof key, "option.%s", option->name);
    const char *value = definition->values[index];
    bf_archive_text(archive, key, &value);
    if (value == NULL || archive->status != BF_OK) {
        return;
    }
    if (option->type == BF_TYPE_PRIOR && strcmp(value, "flat") != 0 && strcmp(value, "ard") != 0) {
        transfer_given_prior(archive, definition); /* never a path: loading opens no other file */
    } else if (archive->is_reading) {
        bf_archive_rebuild(archive,
                           bf_options_set(definition, option->name, value, archive->error));
    }
}

/* A column of numbers that is named by its name needs no fields of its own. */
static void transfer_input(bf_archive *archive, size_t index, bf_input *input) {
    char key[64];
    snprintf(key, sizeof key, "input.%zu.type", index + 1);
    const char *type = input->type != BF_COLUMN_NUMBER ? bf_type_name(input->type) : NULL;
    bf_archive_text(archive, key, &type);
    if (bf_is_loading(archive) && type != NULL) {
        input->type =
            strcmp(type, bf_type_name(BF_COLUMN_DATE)) == 0 ? BF_COLUMN_DATE : BF_COLUMN_CATEGORY;
        bf_archive_check(archive, strcmp(type, bf_type_name(input->type)) == 0, key);
    }
    snprintf(key, sizeof key, "input.%zu.position", index + 1);
    bf_digits digits = bf_digits_of((double)input->position, 9);
    const char *position = input->position != 0 ? digits.text : NULL;
    bf_archive_text(archive, key, &position);
    if (bf_is_loading(archive) && position != NULL) {
        input->position = bf_position_in(position) + 1;
    }
    if (input->type == BF_COLUMN_CATEGORY) {
        snprintf(key, sizeof key, "input.%zu.levels", index + 1);
        bf_archive_strings(archive, key, &input->levels);
        for (size_t i = 1; i < input->levels.count; i++) {
            bf_archive_check(archive,
                             strcmp(input->levels.items[i - 1], input->levels.items[i]) < 0, key);
        }
    }
}

static void transfer_inputs(bf_archive *archive, bf_inputs *inputs) {
    bf_strings names = {0};
    if (!archive->is_reading) {
        bf_archive_record(archive, bf_inputs_names(inputs, archive->arena, &names, archive->error));
    }
    bf_archive_strings(archive, "inputs", &names);
    for (size_t d = 0; archive->status == BF_OK && d < names.count; d++) {
        if (archive->is_reading) {
            bf_archive_rebuild(archive, bf_inputs_add(inputs, names.items[d], BF_COLUMN_NUMBER,
                                                      archive->arena, archive->error));
        }
        if (archive->status == BF_OK) {
            transfer_input(archive, d, &inputs->items[d]);
        }
    }
}

static void transfer_definition(bf_archive *archive, bf_model *model) {
    for (size_t i = 0; i < BF_OPTION_COUNT; i++) {
        if (bf_option_defines_model(i)) {
            transfer_option(archive, model->definition, i);
        }
    }
    if (bf_is_loading(archive)) {
        bf_archive_rebuild(archive, bf_definition_check(model->definition, archive->error));
    }
    for (bf_role role = BF_TARGET; role < BF_ROLE_COUNT; role++) {
        bf_archive_text(archive, bf_role_option(role), &model->roles.columns[role]);
    }
    transfer_inputs(archive, &model->roles.inputs);
    bf_archive_strings(archive, "left_out", &model->roles.left_out);
    bf_archive_strings(archive, "left_out_reasons", &model->roles.reasons);
    bf_archive_check(archive, model->roles.left_out.count == model->roles.reasons.count,
                     "left_out");
    bf_archive_strings(archive, "warnings", &model->warnings);
    bf_archive_text(archive, "reading", &model->reading);
    bf_matrix missing = bf_matrix_of(model->missing, model->roles.inputs.count + BF_ROLE_COUNT, 1);
    bf_archive_matrix(archive, "missing_cells", missing.rows, 1, &missing);
    if (bf_is_loading(archive)) {
        model->missing = missing.data;
    }
    bf_archive_number(archive, "rows_skipped", &model->skipped);
    bf_archive_strings(archive, "origins", &model->origins);
    bf_matrix ranges = bf_matrix_of((double *)model->ranges, 2, model->roles.inputs.count);
    bf_archive_matrix(archive, "input_ranges", 2, ranges.columns, &ranges);
    if (bf_is_loading(archive)) {
        model->ranges = (bf_range *)ranges.data;
    }
}

static void transfer_basis(bf_archive *archive, bf_model *model) {
    bf_resolved *resolved = &model->resolved;
    const char *text = resolved->basis.text;
    bf_archive_text(archive, "basis", &text);
    bf_archive_check(archive, text != NULL, "basis");
    if (bf_is_loading(archive)) {
        bf_archive_rebuild(archive, bf_basis_from_text(text, &model->roles.inputs,
                                                       bf_model_has_intercept(model), &model->arena,
                                                       &resolved->basis, archive->error));
    }
    bf_archive_number(archive, "common_noise", &resolved->common_noise);
    bf_archive_number(archive, "basis_log_occam_factor", &resolved->log_occam_factor);
}

static void transfer_gram(bf_archive *archive, const char *high_key, const char *low_key,
                          size_t size, bf_precise *gram) {
    bf_matrix high = bf_matrix_of(gram->high, size, size);
    bf_matrix low = bf_matrix_of(gram->low, size, size);
    bf_archive_matrix(archive, high_key, size, size, &high);
    bf_archive_matrix(archive, low_key, size, size, &low);
    if (bf_is_loading(archive)) {
        *gram = (bf_precise){high.data, low.data, size, size};
    }
}

static void transfer_summary(bf_archive *archive, bf_model *model) {
    bf_row_summary *summary = &model->summary;
    const bf_basis *basis = &model->resolved.basis;
    size_t size = basis->term_count + 1;
    bf_matrix centers = bf_matrix_of(summary->centers, basis->factor_count + 1, 1);
    bf_matrix tail = bf_matrix_of(summary->tail.values, summary->tail.count, 1);
    transfer_gram(archive, "summary.gram_high", "summary.gram_low", size, &summary->gram);
    if (!isnan(model->resolved.common_noise)) {
        transfer_gram(archive, "summary.counted_high", "summary.counted_low", size,
                      &summary->counted);
    }
    bf_archive_matrix(archive, "summary.centers", centers.rows, 1, &centers);
    bf_archive_matrix(archive, "summary.largest_inputs", SIZE_MAX, 1, &tail);
    bf_archive_check(archive, tail.rows <= BF_TAIL_SIZE, "summary.largest_inputs");
    for (size_t f = 0; bf_is_loading(archive) && f < basis->factor_count; f++) {
        bf_archive_check(archive, basis->factors[f].own_term != 0 || centers.data[f] == 0,
                         "summary.centers");
    }
    if (bf_is_loading(archive)) {
        summary->centers = centers.data;
        summary->tail.count = tail.rows;
        memcpy(summary->tail.values, tail.data, tail.rows * sizeof(double));
    }
    bf_archive_number(archive, "rows", &summary->target.count);
    bf_archive_number(archive, "target_mean", &summary->target.mean);
    bf_archive_number(archive, "target_squares", &summary->target.squares);
    bf_archive_number(archive, "log_noise_sum", &summary->log_noise);
    bf_archive_number(archive, "log_target_sum", &summary->log_target);
    bf_archive_bits(archive, "target_hash", &summary->hash);
    bf_archive_check(archive,
                     summary->target.count >= 0 &&
                         (summary->target.count == 0) == (model->roles.columns[BF_TARGET] == NULL),
                     "rows");
}

void bf_transfer_weights(bf_archive *archive, const char *centered_key, const char *plain_key,
                         size_t terms, bf_weights *weights) {
    bf_archive_matrix(archive, centered_key, SIZE_MAX, terms, &weights->centered);
    bf_archive_matrix(archive, plain_key, weights->centered.rows, terms, &weights->plain);
    bf_archive_check(archive, weights->centered.rows > 0, centered_key);
}

static void transfer_posterior(bf_archive *archive, bf_model *model) {
    bf_posterior *posterior = &model->posterior;
    size_t terms = model->resolved.basis.term_count;
    bf_transfer_weights(archive, "posterior.centered", "posterior.plain", terms,
                        &posterior->weights);
    if (bf_definition_request(model->definition).prior.kind != BF_PRIOR_FLAT) {
        bf_transfer_weights(archive, "prior.centered", "prior.plain", terms, &posterior->prior);
    }
    bf_archive_number(archive, "noise_sd", &posterior->noise_sd);
    bf_archive_number(archive, "degrees", &posterior->degrees);
    bf_archive_number(archive, "log_evidence", &posterior->log_evidence);
    bf_archive_number(archive, "log_occam_factor", &posterior->log_occam_factor);
    bf_archive_number(archive, "r_squared", &posterior->r_squared);
    bf_archive_flag(archive, "converged", &posterior->converged);
    bf_archive_number(archive, "log_likelihood", &posterior->log_likelihood);
    bf_archive_number(archive, "residual_sd", &posterior->residual_sd);
    bf_archive_number(archive, "ridge", &posterior->ridge);
    bf_archive_number(archive, "weights_noise", &posterior->map_noise);
    bf_archive_number(archive, "noise_squares", &posterior->squares);
    bf_archive_number(archive, "noise_square_count", &posterior->square_count);
}

static void transfer_model(bf_archive *archive, bf_model *model) {
    transfer_definition(archive, model);
    transfer_basis(archive, model);
    transfer_summary(archive, model);
    transfer_posterior(archive, model);
    if (bf_option_is(model->definition, "model", "gp")) {
        bf_transfer_gp(archive, model);
    }
}

bf_status bf_model_to_bytes(const bf_model *model, void **bytes, size_t *size, bf_error *error) {
    BF_TRY(BF_REQUIRE(model != NULL && bytes != NULL && size != NULL, error));
    if (model->definition->mean != NULL ||
        (model->gp != NULL && bf_kernel_has_callback(&model->gp->kernel))) {
        return BF_FAIL(error, BF_ERROR_USAGE,
                       "a model with a callback kernel or mean function cannot be saved");
    }
    bf_arena scratch = {0};
    bf_archive archive;
    bf_archive_create(&archive, &scratch, error);
    transfer_model(&archive, (bf_model *)model);
    bf_archive_to_bytes(&archive, bytes, size);
    bf_arena_free(&scratch);
    return bf_archive_close(&archive);
}

static bf_status load(bf_call *call, const void *bytes, size_t size) {
    BF_TRY(bf_call_new_model(call, NULL));
    bf_archive archive;
    bf_archive_open(&archive, bytes, size, &call->model->arena, call->error);
    transfer_model(&archive, call->model);
    return bf_archive_close(&archive);
}

bf_status bf_model_from_bytes(const void *bytes, size_t size, bf_model **model, bf_error *error) {
    BF_TRY(BF_REQUIRE(bytes != NULL && model != NULL, error));
    bf_call call = bf_call_begin(NULL, error);
    return bf_call_end(&call, load(&call, bytes, size), model);
}
