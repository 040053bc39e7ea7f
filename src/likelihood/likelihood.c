#include "likelihood/likelihood.h"

#include "common/spelling.h"
#include "likelihood/family.h"
#include "likelihood/warp.h"

#include <math.h>
#include <string.h>

static const bf_family *const FAMILIES[] = {&BF_NORMAL_FAMILY};
static const bf_warp *const WARPS[] = {&BF_LOG_WARP};

bf_likelihood bf_plain_likelihood(void) {
    return (bf_likelihood){.family = &BF_NORMAL_FAMILY};
}

bf_likelihood bf_likelihood_asked(const bf_options *options) {
    bf_likelihood likelihood = bf_plain_likelihood();
    for (size_t i = 0; i < BF_LENGTH(WARPS); i++) {
        likelihood.warp = bf_option_flag(options, WARPS[i]->option) ? WARPS[i] : likelihood.warp;
    }
    return likelihood;
}

bf_status bf_likelihood_unset(bf_options *options, bf_error *error) {
    for (size_t i = 0; i < BF_LENGTH(WARPS); i++) {
        BF_TRY(bf_options_set(options, WARPS[i]->option, NULL, error));
    }
    return BF_OK;
}

bf_likelihood bf_likelihood_latent(bf_likelihood likelihood) {
    return (bf_likelihood){&BF_NORMAL_FAMILY, likelihood.warp};
}

bool bf_likelihood_is_plain(bf_likelihood likelihood) {
    return likelihood.family == &BF_NORMAL_FAMILY && likelihood.warp == NULL;
}

bool bf_likelihoods_share_scale(bf_likelihood a, bf_likelihood b) {
    return a.warp == b.warp;
}

const char *bf_likelihood_difference(bf_likelihood a, bf_likelihood b) {
    if (a.warp != b.warp) {
        return (a.warp != NULL ? a.warp : b.warp)->option;
    }
    return a.family != b.family ? "family" : NULL;
}

static bf_status observe(const void *context, const char *column, bf_block *block,
                         bf_error *error) {
    const bf_warp *warp = ((const bf_likelihood *)context)->warp;
    double *targets = block->values[BF_TARGET];
    double log_jacobian = 0;
    for (size_t i = 0; i < block->inputs.rows; i++) {
        double z = warp->to_scale(targets[i]);
        if (!isfinite(z)) {
            return BF_FAIL(error, BF_ERROR_DATA, "%s %zu, column '%s': %s needs %s, not %g",
                           block->place_word, block->places[i], column,
                           bf_flag_of(warp->option).text, warp->domain, targets[i]);
        }
        targets[i] = z;
        log_jacobian += block->values[BF_COUNT][i] * warp->log_jacobian(z);
    }
    block->log_jacobian = log_jacobian;
    return BF_OK;
}

bf_observer bf_likelihood_observer(const bf_likelihood *likelihood) {
    return (bf_observer){bf_likelihood_is_plain(*likelihood) ? NULL : observe, likelihood};
}

double bf_likelihood_to_scale(bf_likelihood likelihood, double target) {
    return likelihood.warp != NULL ? likelihood.warp->to_scale(target) : target;
}

double bf_likelihood_from_scale(bf_likelihood likelihood, double value) {
    return likelihood.warp != NULL ? likelihood.warp->from_scale(value) : value;
}

double bf_likelihood_draw(bf_likelihood likelihood, double function, double noise_sd,
                          bf_random *random) {
    return likelihood.family->draw(likelihood, function, noise_sd, random);
}

void bf_likelihood_convert_moments(bf_likelihood likelihood, double *means, bf_matrix covariance) {
    if (likelihood.warp != NULL) {
        likelihood.warp->convert_moments(means, covariance);
    }
}

void bf_likelihood_convert_slope(bf_likelihood likelihood, const bf_slope_moments *moments,
                                 double *mean, double *sd) {
    likelihood.warp->convert_slope(moments, mean, sd);
}

const char *bf_likelihood_scale(bf_likelihood likelihood) {
    return likelihood.warp != NULL ? likelihood.warp->noun : "";
}

const char *bf_likelihood_units(bf_likelihood likelihood) {
    return likelihood.warp != NULL ? likelihood.warp->units : "";
}

void bf_likelihood_name_net_target(bf_likelihood likelihood, const char *target, const char *offset,
                                   bf_text *text) {
    if (likelihood.warp != NULL) {
        likelihood.warp->name_net_target(target, offset, text);
    } else {
        bf_text_add(text, "%s \u2212 %s", target, offset);
    }
}

const char *bf_likelihood_advice_on_growth(bf_likelihood likelihood, double least) {
    return bf_likelihood_is_plain(likelihood) && least > 0 ? "--log-target" : NULL;
}

void bf_likelihood_put_summary(bf_likelihood likelihood, bf_summary *summary, json_t *object) {
    const bf_warp *warp = likelihood.warp;
    bf_summary_put(summary, object, "log_target", json_boolean(warp == &BF_LOG_WARP));
    bf_summary_put(summary, object, "family", json_string(likelihood.family->name));
    bf_summary_put(summary, object, "warp", bf_json_number(warp != NULL ? warp->power : NAN));
}

void bf_likelihood_transfer(bf_archive *archive, bf_likelihood *likelihood, double *log_jacobian) {
    const char *family = likelihood->family->name;
    const char *warp = likelihood->warp != NULL ? likelihood->warp->name : "none";
    bf_archive_text(archive, "family", &family);
    bf_archive_text(archive, "warp", &warp);
    bf_archive_number(archive, "log_target_sum", log_jacobian);
    if (bf_is_loading(archive) && family != NULL) {
        for (size_t i = 0; i < BF_LENGTH(FAMILIES); i++) {
            likelihood->family =
                strcmp(family, FAMILIES[i]->name) == 0 ? FAMILIES[i] : likelihood->family;
        }
        bf_archive_check(archive, strcmp(family, likelihood->family->name) == 0, "family");
    }
    if (bf_is_loading(archive) && warp != NULL) {
        likelihood->warp = NULL;
        for (size_t i = 0; i < BF_LENGTH(WARPS); i++) {
            likelihood->warp = strcmp(warp, WARPS[i]->name) == 0 ? WARPS[i] : likelihood->warp;
        }
        bf_archive_check(archive, likelihood->warp != NULL || strcmp(warp, "none") == 0, "warp");
    }
}
