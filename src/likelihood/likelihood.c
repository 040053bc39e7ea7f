#include "likelihood/likelihood.h"

#include "common/spelling.h"
#include "likelihood/family.h"
#include "likelihood/warp.h"

#include <string.h>

static const bf_family *const FAMILIES[] = {
    &BF_NORMAL_FAMILY,   &BF_STUDENT_FAMILY, &BF_POISSON_FAMILY, &BF_NEGBINOMIAL_FAMILY,
    &BF_BINOMIAL_FAMILY, &BF_PROBIT_FAMILY,  &BF_GAMMA_FAMILY,   &BF_BETA_FAMILY};

static const bf_warp *const WARPS[] = {&BF_LOG_WARP, &BF_POWER_WARP};

/* Where an estimate of the degrees of freedom starts: the usual fixed choice for robustness. */
static const double FIRST_DEGREES = 4;

/* Each option that belongs to a family, and the family that it implies where none is named. */
static const struct {
    const char *option;
    const bf_family *family;
    const bf_family *other; /* that takes it too */
} OWN_OPTIONS[] = {
    {"degrees", &BF_STUDENT_FAMILY, NULL}, {"exposure", &BF_NEGBINOMIAL_FAMILY, &BF_POISSON_FAMILY},
    {"trials", &BF_BINOMIAL_FAMILY, NULL}, {"event", &BF_BINOMIAL_FAMILY, NULL},
    {"link", &BF_BINOMIAL_FAMILY, NULL},   {"censored", &BF_NORMAL_FAMILY, NULL},
    {"floor", &BF_NORMAL_FAMILY, NULL},    {"ceiling", &BF_NORMAL_FAMILY, NULL},
};

const bf_likelihood BF_PLAIN_LIKELIHOOD = {
    .family = &BF_NORMAL_FAMILY, .slope = 1, .degrees = NAN, .bounds = {-INFINITY, INFINITY}};

const bf_family *bf_family_named(const char *name, const char *link) {
    for (size_t i = 0; name != NULL && i < BF_LENGTH(FAMILIES); i++) {
        if (strcmp(FAMILIES[i]->name, name) == 0 &&
            (link == NULL || strcmp(FAMILIES[i]->link->name, link) == 0)) {
            return FAMILIES[i];
        }
    }
    return NULL;
}

const bf_warp *bf_warp_named(const char *name) {
    for (size_t i = 0; i < BF_LENGTH(WARPS); i++) {
        if (strcmp(WARPS[i]->name, name) == 0) {
            return WARPS[i];
        }
    }
    return NULL;
}

static const bf_warp *warp_asked(const bf_options *options) {
    double exponent = bf_option_number(options, BF_POWER_WARP.option);
    if (bf_option_flag(options, BF_LOG_WARP.option) || exponent == 0) {
        return &BF_LOG_WARP;
    }
    return exponent > 0 ? &BF_POWER_WARP : NULL;
}

/* With its usual link. NULL if the options neither name nor imply one. */
static const bf_family *family_asked(const bf_options *options) {
    const bf_family *family = bf_family_named(bf_option_text(options, "family"), NULL);
    for (size_t i = 0; family == NULL && i < BF_LENGTH(OWN_OPTIONS); i++) {
        family = bf_option_given(options, OWN_OPTIONS[i].option) ? OWN_OPTIONS[i].family : NULL;
    }
    return family == NULL && warp_asked(options) != NULL ? &BF_NORMAL_FAMILY : family;
}

static double number_or(const bf_options *options, const char *name, double fallback) {
    return bf_option_given(options, name) ? bf_option_number(options, name) : fallback;
}

bf_likelihood bf_likelihood_asked(const bf_options *options) {
    bf_likelihood likelihood = BF_PLAIN_LIKELIHOOD;
    const bf_family *usual = family_asked(options);
    if (usual == NULL) {
        return likelihood;
    }
    const bf_family *linked = bf_family_named(usual->name, bf_option_text(options, "link"));
    likelihood.family = linked != NULL ? linked : usual;
    likelihood.warp = warp_asked(options);
    if (likelihood.warp == &BF_POWER_WARP) {
        likelihood.box_cox.exponent = bf_option_number(options, BF_POWER_WARP.option);
    }
    likelihood.degrees =
        usual->has_heavy_tails ? number_or(options, "degrees", FIRST_DEGREES) : NAN;
    likelihood.bounds =
        (bf_range){number_or(options, "floor", -INFINITY), number_or(options, "ceiling", INFINITY)};
    likelihood.has_sizes = bf_detail_is_size(bf_detail_asked(options));
    return likelihood;
}

bool bf_likelihood_is_open(const bf_options *options) {
    const bf_family *family = family_asked(options);
    bool is_named = bf_family_named(bf_option_text(options, "family"), NULL) != NULL;
    return family == NULL || (!is_named && family == &BF_NEGBINOMIAL_FAMILY);
}

bool bf_likelihood_may_warp(const bf_options *options) {
    bf_likelihood asked = bf_likelihood_asked(options);
    return bf_traits_of(&asked).is_normal && asked.warp == NULL &&
           !bf_option_is(options, BF_POWER_WARP.option, "none");
}

bool bf_likelihood_makes_manual(const bf_options *options) {
    return bf_option_flag(options, BF_LOG_WARP.option);
}

static bf_status fail_for_family(const char *option, const char *needed, const char *other,
                                 const bf_family *family, bf_error *error) {
    return BF_FAIL(error, BF_ERROR_USAGE, "%s goes with --family %s%s%s, not with %s",
                   bf_flag_of(option).text, needed, other != NULL ? " or " : "",
                   other != NULL ? other : "", family->name);
}

static bf_status check_bounds(const bf_likelihood *likelihood, bf_error *error) {
    if (!(likelihood->bounds.low < likelihood->bounds.high)) {
        return BF_FAIL(error, BF_ERROR_USAGE, "--floor must be below --ceiling");
    }
    const double bounds[] = {likelihood->bounds.low, likelihood->bounds.high};
    for (size_t k = 0; likelihood->warp != NULL && k < BF_LENGTH(bounds); k++) {
        if (isfinite(bounds[k]) && !isfinite(bf_likelihood_warp(likelihood, bounds[k]))) {
            return BF_FAIL(error, BF_ERROR_USAGE, "%s needs %s, so %s cannot be %g",
                           bf_flag_of(likelihood->warp->option).text, likelihood->warp->domain,
                           k == 0 ? "--floor" : "--ceiling", bounds[k]);
        }
    }
    return BF_OK;
}

bf_status bf_likelihood_check_options(const bf_options *options, bf_error *error) {
    static const char *const NOISES[] = {"noise", "noise_column"};
    const bf_family *family = family_asked(options);
    bf_likelihood asked = bf_likelihood_asked(options);
    for (size_t i = 0; family != NULL && i < BF_LENGTH(OWN_OPTIONS); i++) {
        const bf_family *other = OWN_OPTIONS[i].other;
        if (bf_option_given(options, OWN_OPTIONS[i].option) && family != OWN_OPTIONS[i].family &&
            family != other) {
            return fail_for_family(OWN_OPTIONS[i].option, OWN_OPTIONS[i].family->name,
                                   other != NULL ? other->name : NULL, family, error);
        }
    }
    bool has_log = bf_option_flag(options, BF_LOG_WARP.option);
    if (has_log && bf_option_given(options, BF_POWER_WARP.option)) {
        return BF_FAIL(error, BF_ERROR_USAGE, "--log-target is --warp 0: give one");
    }
    if (asked.warp != NULL && asked.family != &BF_NORMAL_FAMILY) {
        return fail_for_family((has_log ? &BF_LOG_WARP : &BF_POWER_WARP)->option,
                               BF_NORMAL_FAMILY.name, NULL, asked.family, error);
    }
    for (size_t i = 0; bf_traits_of(&asked).has_link && i < BF_LENGTH(NOISES); i++) {
        if (bf_option_given(options, NOISES[i])) {
            return fail_for_family(NOISES[i], BF_NORMAL_FAMILY.name, BF_STUDENT_FAMILY.name,
                                   asked.family, error);
        }
    }
    return check_bounds(&asked, error);
}

bf_status bf_likelihood_unset(bf_options *options, bf_error *error) {
    for (size_t i = 0; i < BF_LENGTH(WARPS); i++) {
        BF_TRY(bf_options_set(options, WARPS[i]->option, NULL, error));
    }
    for (size_t i = 0; i < BF_LENGTH(OWN_OPTIONS); i++) {
        BF_TRY(bf_options_set(options, OWN_OPTIONS[i].option, NULL, error));
    }
    return bf_options_set(options, "family", NULL, error);
}

bf_likelihood bf_likelihood_for(bf_target_kind kind, double typical) {
    static const bf_family *const FOR_KIND[] = {[BF_YES_OR_NO] = &BF_BINOMIAL_FAMILY,
                                                [BF_COUNTS] = &BF_POISSON_FAMILY,
                                                [BF_WIDE_COUNTS] = &BF_NEGBINOMIAL_FAMILY,
                                                [BF_HEAVY_TAILS] = &BF_STUDENT_FAMILY};
    bf_likelihood likelihood = BF_PLAIN_LIKELIHOOD;
    likelihood.family = FOR_KIND[kind];
    likelihood.degrees = likelihood.family->has_heavy_tails ? FIRST_DEGREES : NAN;
    if (!isnan(typical)) {
        double linked = likelihood.family->link->to_scale(typical);
        likelihood.slope = 1 / likelihood.family->link->slope(linked);
        likelihood.shift = linked - likelihood.slope * typical;
    }
    return likelihood;
}

bf_likelihood bf_likelihood_with_power(bf_box_cox box_cox) {
    bf_likelihood likelihood = BF_PLAIN_LIKELIHOOD;
    likelihood.warp = &BF_POWER_WARP;
    likelihood.box_cox = box_cox;
    return likelihood;
}

static bool have_same_warp(const bf_likelihood *a, const bf_likelihood *b) {
    const bf_box_cox *first = &a->box_cox;
    const bf_box_cox *second = &b->box_cox;
    return a->warp == b->warp && first->exponent == second->exponent &&
           first->typical == second->typical && first->range.low == second->range.low &&
           first->range.high == second->range.high;
}

static bool has_bounds(const bf_likelihood *likelihood) {
    return isfinite(likelihood->bounds.low) || isfinite(likelihood->bounds.high);
}

bf_likelihood_traits bf_traits_of(const bf_likelihood *likelihood) {
    const bf_family *family = likelihood->family;
    bool adds_normal_noise = family == &BF_NORMAL_FAMILY;
    return (bf_likelihood_traits){
        .is_normal = adds_normal_noise && !likelihood->has_limits && !has_bounds(likelihood),
        .adds_normal_noise = adds_normal_noise,
        .has_link = family->link != &BF_IDENTITY_LINK,
        .has_bounds = has_bounds(likelihood),
        .has_noise = family->parameter != NULL,
        .has_degrees = family->has_heavy_tails,
        .is_discrete = family->is_discrete,
        .is_binary = family->is_discrete && family->link->highest == 1 && !likelihood->has_sizes};
}

bool bf_likelihood_is_plain(const bf_likelihood *likelihood) {
    return likelihood->family->link == &BF_IDENTITY_LINK && likelihood->warp == NULL &&
           !has_bounds(likelihood);
}

bool bf_likelihoods_share_scale(const bf_likelihood *a, const bf_likelihood *b) {
    return have_same_warp(a, b) && a->family->link == b->family->link && a->shift == b->shift &&
           a->slope == b->slope;
}

const char *bf_likelihood_difference(const bf_likelihood *a, const bf_likelihood *b) {
    if (!have_same_warp(a, b)) {
        return (a->warp == &BF_LOG_WARP || b->warp == &BF_LOG_WARP ? &BF_LOG_WARP : &BF_POWER_WARP)
            ->option;
    }
    if (a->bounds.low != b->bounds.low || a->bounds.high != b->bounds.high) {
        return a->bounds.low != b->bounds.low ? "floor" : "ceiling";
    }
    bool has_same_tails = !a->family->has_heavy_tails || a->degrees == b->degrees;
    return a->family == b->family && has_same_tails && bf_likelihoods_share_scale(a, b) ? NULL
                                                                                        : "family";
}

double bf_usual_sd_per_scale(const bf_likelihood *likelihood) {
    return bf_student_half_width(0.5, likelihood->degrees) / bf_student_half_width(0.5, INFINITY);
}

double bf_likelihood_warp(const bf_likelihood *likelihood, double target) {
    return likelihood->warp != NULL ? likelihood->warp->to_scale(&likelihood->box_cox, target)
                                    : target;
}

double bf_likelihood_unwarp(const bf_likelihood *likelihood, double value) {
    return likelihood->warp != NULL ? likelihood->warp->from_scale(&likelihood->box_cox, value)
                                    : value;
}

double bf_likelihood_log_jacobian(const bf_likelihood *likelihood, double value) {
    return likelihood->warp != NULL ? likelihood->warp->log_jacobian(&likelihood->box_cox, value)
                                    : 0;
}

double bf_likelihood_to_scale(const bf_likelihood *likelihood, double target) {
    return likelihood->warp != NULL
               ? likelihood->warp->to_scale(&likelihood->box_cox, target)
               : bf_off_link(likelihood, likelihood->family->link->to_scale(target));
}

double bf_likelihood_from_scale(const bf_likelihood *likelihood, double value) {
    return likelihood->warp != NULL
               ? likelihood->warp->from_scale(&likelihood->box_cox, value)
               : likelihood->family->link->from_scale(bf_on_link(likelihood, value));
}
