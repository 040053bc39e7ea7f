/* What a model file holds of each member. */
#include "store/format.h"

#include "base/option_table.h"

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

void bf_transfer_options(bf_archive *archive, bf_member *member) {
    for (size_t i = 0; i < BF_OPTION_COUNT; i++) {
        if (bf_option_defines_model(i)) {
            transfer_option(archive, member->options, i);
        }
    }
    if (bf_is_loading(archive)) {
        bf_member_parse_options(member);
        bf_archive_rebuild(archive, bf_spec_check(&member->spec, archive->error));
    }
}

static void transfer_basis(bf_archive *archive, bf_member *member) {
    bf_resolved *resolved = &member->resolved;
    const char *text = resolved->basis.text;
    bf_archive_text(archive, "basis", &text);
    bf_archive_check(archive, text != NULL, "basis");
    if (bf_is_loading(archive)) {
        bf_archive_rebuild(archive,
                           bf_basis_from_text(text, member->inputs, bf_member_has_intercept(member),
                                              archive->arena, &resolved->basis, archive->error));
    }
    bf_archive_number(archive, "common_noise", &resolved->common_noise);
    bf_archive_number(archive, "basis_log_occam_factor", &resolved->log_occam_factor);
}

static void transfer_gram(bf_archive *archive, const char *high_key, const char *low_key,
                          size_t size, size_t levels, bf_precise *gram) {
    size_t rows = size + levels;
    bf_matrix high = bf_matrix_of(gram->high, size, rows);
    bf_matrix low = bf_matrix_of(gram->low, size, rows);
    bf_archive_matrix(archive, high_key, size, rows, &high);
    bf_archive_matrix(archive, low_key, size, rows, &low);
    if (bf_is_loading(archive)) {
        *gram = (bf_precise){high.data, low.data, rows, size};
    }
}

/* The file holds the first of the levels' terms, which does not depend on how shapes are numbered.
 */
static void transfer_levels_apart(bf_archive *archive, const char *key, const bf_basis *basis,
                                  bf_level_terms *apart) {
    double first = (double)apart->first;
    bf_archive_optional_number(archive, key, 0, &first);
    bf_archive_check(archive, first >= 0 && first < (double)basis->term_count, key);
    if (bf_is_loading(archive)) {
        *apart = bf_basis_level_terms(basis, basis->terms[(size_t)first].shape);
        bf_archive_check(archive, (double)apart->first == first, key);
    }
}

static void transfer_statistics(bf_archive *archive, bf_member *member) {
    bf_row_statistics *statistics = &member->statistics;
    const bf_basis *basis = &member->resolved.basis;
    transfer_levels_apart(archive, "summary.levels_apart", basis, &statistics->apart);
    size_t size = basis->term_count + 1 - statistics->apart.count;
    size_t levels = statistics->apart.levels;
    bf_matrix centers = bf_matrix_of(statistics->centers, basis->factor_count + 1, 1);
    bf_matrix tail = bf_matrix_of(statistics->tail.values, statistics->tail.count, 1);
    transfer_gram(archive, "summary.gram_high", "summary.gram_low", size, levels,
                  &statistics->gram);
    if (!isnan(member->resolved.common_noise)) {
        transfer_gram(archive, "summary.counted_high", "summary.counted_low", size, levels,
                      &statistics->counted);
    }
    bf_archive_matrix(archive, "summary.centers", centers.rows, 1, &centers);
    bf_archive_matrix(archive, "summary.largest_inputs", SIZE_MAX, 1, &tail);
    bf_archive_check(archive, tail.rows <= BF_TAIL_SIZE, "summary.largest_inputs");
    for (size_t f = 0; bf_is_loading(archive) && f < basis->factor_count; f++) {
        bf_archive_check(archive, basis->factors[f].own_term != 0 || centers.data[f] == 0,
                         "summary.centers");
    }
    if (bf_is_loading(archive)) {
        statistics->centers = centers.data;
        statistics->tail.count = tail.rows;
        memcpy(statistics->tail.values, tail.data, tail.rows * sizeof(double));
    }
    bf_archive_number(archive, "rows", &statistics->target.count);
    bf_archive_number(archive, "target_mean", &statistics->target.mean);
    bf_archive_number(archive, "target_squares", &statistics->target.squares);
    bf_archive_number(archive, "log_noise_sum", &statistics->log_noise);
    bf_archive_bits(archive, "target_hash", &statistics->hash);
}

void bf_transfer_weights(bf_archive *archive, const char *centered_key, const char *plain_key,
                         size_t terms, bf_weights *weights) {
    bf_archive_matrix(archive, centered_key, SIZE_MAX, terms, &weights->centered);
    bf_archive_matrix(archive, plain_key, weights->centered.rows, terms, &weights->plain);
    bf_archive_check(archive, weights->centered.rows > 0, centered_key);
}

static void transfer_own_sds(bf_archive *archive, const char *key, bf_weights *weights) {
    bf_matrix sds = bf_matrix_of(weights->own_sds, weights->apart.count, 1);
    if (sds.rows > 0) {
        bf_archive_matrix(archive, key, sds.rows, 1, &sds);
    }
    if (bf_is_loading(archive)) {
        weights->own_sds = sds.data;
    }
}

static void transfer_posterior(bf_archive *archive, bf_member *member) {
    bf_posterior *posterior = &member->posterior;
    size_t terms = member->resolved.basis.term_count;
    bf_transfer_weights(archive, "posterior.centered", "posterior.plain", terms,
                        &posterior->weights);
    transfer_levels_apart(archive, "posterior.levels_apart", &member->resolved.basis,
                          &posterior->weights.apart);
    bf_archive_check(archive, posterior->weights.apart.count == 0 || !member->engine->keeps_rows,
                     "posterior.levels_apart");
    transfer_own_sds(archive, "posterior.own", &posterior->weights);
    if (member->spec.prior.kind != BF_PRIOR_FLAT) {
        bf_transfer_weights(archive, "prior.centered", "prior.plain", terms, &posterior->prior);
        if (bf_is_loading(archive)) {
            posterior->prior.apart = posterior->weights.apart;
        }
        transfer_own_sds(archive, "prior.own", &posterior->prior);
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

static void transfer_review(bf_archive *archive, bf_review *review) {
    _Static_assert(sizeof(bf_outlier) == 2 * sizeof(double), "the layout of review.outliers");
    bf_matrix outliers = bf_matrix_of((double *)review->outliers, 2, review->outlier_count);
    bf_archive_text(archive, "review.reason", &review->reason);
    bf_archive_number(archive, "review.censored", &review->censored);
    bf_archive_flag(archive, "review.has_lines", &review->has_lines);
    bf_archive_matrix(archive, "review.outliers", 2, SIZE_MAX, &outliers);
    bf_archive_check(archive, outliers.columns <= BF_MOST_OUTLIERS, "review.outliers");
    if (bf_is_loading(archive)) {
        review->outlier_count = outliers.columns;
        memcpy(review->outliers, outliers.data, outliers.columns * sizeof(bf_outlier));
    }
}

void bf_transfer_linear(bf_archive *archive, bf_member *member) {
    bf_linear_memory *memory = &member->memory;
    if (bf_member_is_normal(member)) {
        return;
    }
    transfer_gram(archive, "memory.gram_high", "memory.gram_low",
                  member->resolved.basis.term_count + 1, 0, &memory->gram);
    bf_archive_number(archive, "memory.constant", &memory->constant);
    bf_archive_number(archive, "memory.log_noise", &memory->modes[0]);
    bf_archive_number(archive, "memory.log_noise_precision", &memory->precisions[0]);
    bf_archive_number(archive, "memory.degrees", &memory->modes[1]);
    bf_archive_number(archive, "memory.degrees_precision", &memory->precisions[1]);
}

void bf_transfer_member(bf_archive *archive, bf_member *member) {
    bf_archive_optional_number(archive, "weight", 1, &member->weight);
    transfer_basis(archive, member);
    transfer_statistics(archive, member);
    bf_likelihood likelihood = archive->is_reading ? member->spec.likelihood : member->likelihood;
    bf_likelihood_transfer(archive, &likelihood, &member->statistics.log_jacobian);
    double varies_noise = member->varies_noise;
    bf_archive_optional_number(archive, "noise.varies", 0, &varies_noise);
    bf_archive_check(archive, varies_noise == 0 || member->engine->keeps_rows, "noise.varies");
    double is_series = member->spec.is_series;
    bf_archive_optional_number(archive, "series", 0, &is_series);
    bf_archive_check(archive,
                     is_series == 0 || archive->status != BF_OK ||
                         (member->spec.is_automatic && bf_time_input(member->inputs) != SIZE_MAX),
                     "series");
    if (bf_is_loading(archive)) {
        member->spec.is_series = is_series != 0;
        member->varies_noise = varies_noise != 0;
        bf_member_take_likelihood(member, likelihood);
    }
    if (!bf_member_is_normal(member)) {
        bf_archive_check(archive, member->statistics.apart.count == 0 || member->engine->keeps_rows,
                         "summary.levels_apart");
        bf_archive_number(archive, "function_rows", &member->function.count);
        bf_archive_number(archive, "function_mean", &member->function.mean);
        bf_archive_number(archive, "function_squares", &member->function.squares);
    }
    if (archive->version > 1) {
        transfer_review(archive, &member->review);
    }
    transfer_posterior(archive, member);
    if (member->engine->transfer != NULL) {
        member->engine->transfer(archive, member);
    }
}
