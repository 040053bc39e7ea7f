/* A likelihood in words, in a summary and in a model file. */
#include "likelihood/family.h"
#include "likelihood/warp.h"

#include <string.h>

enum {
    DIGITS = 4
};

const char *bf_likelihood_name(const bf_likelihood *likelihood) {
    return likelihood->family->name;
}

static bool shows_link(const bf_likelihood *likelihood) {
    return bf_traits_of(likelihood).has_link && !likelihood->keeps_units;
}

const char *bf_likelihood_scale(const bf_likelihood *likelihood) {
    if (likelihood->warp != NULL && !likelihood->keeps_units) {
        return likelihood->warp->noun;
    }
    return shows_link(likelihood) ? likelihood->family->link->name : "";
}

const char *bf_likelihood_units(const bf_likelihood *likelihood) {
    if (likelihood->warp != NULL && !likelihood->keeps_units) {
        return likelihood->warp->units;
    }
    return shows_link(likelihood) ? likelihood->family->link->units : "";
}

void bf_likelihood_describe_scale(const bf_likelihood *likelihood, bf_text *text) {
    if (likelihood->warp == NULL) {
        return;
    }
    if (likelihood->box_cox.exponent == 0) {
        bf_text_add(text, ", modelled by its log");
    } else {
        bf_text_add(text, ", modelled by its power %g", likelihood->box_cox.exponent);
    }
    if (likelihood->box_cox.typical > 0) {
        bf_text_add(text, ", scaled to its own units near %s",
                    bf_digits_of(likelihood->box_cox.typical, DIGITS).text);
    }
}

static double parameter_of(const bf_likelihood *likelihood, double noise) {
    return likelihood->family->parameter_of(likelihood->slope * noise);
}

static bool has_own_parameter(const bf_likelihood *likelihood) {
    bf_likelihood_traits traits = bf_traits_of(likelihood);
    return traits.has_noise && !traits.adds_normal_noise;
}

void bf_likelihood_describe(const bf_likelihood *likelihood, double noise, bf_text *text) {
    const bf_family *family = likelihood->family;
    bf_text_add(text, "%s", family->name);
    if (bf_traits_of(likelihood).has_link) {
        bf_text_add(text, ", %s link%s", family->link->name,
                    likelihood->keeps_units ? " scaled to the target's units" : "");
    }
    if (has_own_parameter(likelihood)) {
        bf_text_add(text, ", %s %s", family->parameter,
                    bf_summary_digits(parameter_of(likelihood, noise), DIGITS).text);
    }
    if (family->has_heavy_tails) {
        bf_text_add(text, ", %s degrees of freedom", bf_digits_of(likelihood->degrees, 3).text);
    }
    if (isfinite(likelihood->bounds.low)) {
        bf_text_add(text, ", floor %s", bf_digits_of(likelihood->bounds.low, BF_EXACT_DIGITS).text);
    }
    if (isfinite(likelihood->bounds.high)) {
        bf_text_add(text, ", ceiling %s",
                    bf_digits_of(likelihood->bounds.high, BF_EXACT_DIGITS).text);
    }
}

void bf_likelihood_name_net_target(const bf_likelihood *likelihood, const char *target,
                                   const char *offset, bf_text *text) {
    const bf_link *link = likelihood->family->link;
    const bf_warp *warp = link == &BF_LOG_LINK ? &BF_LOG_WARP : likelihood->warp;
    if (warp != NULL && warp->name_net_target != NULL) {
        warp->name_net_target(target, offset, text);
    } else if (warp != NULL || link != &BF_IDENTITY_LINK) {
        bf_text_add(text, "%s at %s = 0", target, offset);
    } else {
        bf_text_add(text, "%s \u2212 %s", target, offset);
    }
}

const char *bf_likelihood_advice_on_growth(const bf_likelihood *likelihood, double least) {
    return bf_likelihood_is_plain(likelihood) && least > 0 ? "--log-target" : NULL;
}

double bf_likelihood_typical_sd(const bf_likelihood *likelihood, double noise, double typical) {
    if (likelihood->family == &BF_NORMAL_FAMILY) {
        return noise;
    }
    bf_observation observation = bf_observation_of(likelihood, typical, 1, noise);
    return likelihood->has_sizes
               ? NAN
               : sqrt(likelihood->family->variance(&observation, (bf_rate){typical, 0}));
}

void bf_likelihood_put_summary(const bf_likelihood *likelihood, double noise, bf_summary *summary,
                               json_t *object) {
    const bf_family *family = likelihood->family;
    const bf_warp *warp = likelihood->warp;
    bf_summary_put(summary, object, "log_target", json_boolean(warp == &BF_LOG_WARP));
    bf_summary_put(summary, object, "family", json_string(family->name));
    bf_summary_put(summary, object, "link", json_string(family->link->name));
    json_t *parameters = bf_summary_put(summary, object, "family_parameters", json_object());
    if (has_own_parameter(likelihood)) {
        bf_summary_put(summary, parameters, family->parameter,
                       bf_json_number(parameter_of(likelihood, noise)));
    }
    if (family->has_heavy_tails) {
        bf_summary_put(summary, parameters, "degrees", bf_json_number(likelihood->degrees));
    }
    if (likelihood->keeps_units && bf_traits_of(likelihood).has_link) {
        bf_summary_put(summary, parameters, "link_shift", bf_json_number(likelihood->shift));
        bf_summary_put(summary, parameters, "link_slope", bf_json_number(likelihood->slope));
    }
    bf_summary_put(summary, object, "floor", bf_json_number(likelihood->bounds.low));
    bf_summary_put(summary, object, "ceiling", bf_json_number(likelihood->bounds.high));
    bf_summary_put(summary, object, "warp",
                   bf_json_number(warp != NULL ? likelihood->box_cox.exponent : NAN));
}

static void transfer_names(bf_archive *archive, bf_likelihood *likelihood) {
    const char *family = likelihood->family->name;
    const char *link = likelihood->family->link->name;
    const char *warp = likelihood->warp != NULL ? likelihood->warp->name : "none";
    bf_archive_text(archive, "family", &family);
    bf_archive_text(archive, "link", &link);
    bf_archive_text(archive, "warp", &warp);
    if (bf_is_loading(archive) && family != NULL) {
        const bf_family *found = bf_family_named(family, link);
        bf_archive_check(archive, found != NULL, "family");
        likelihood->family = found != NULL ? found : likelihood->family;
    }
    if (bf_is_loading(archive) && warp != NULL) {
        likelihood->warp = bf_warp_named(warp);
        bf_archive_check(archive, likelihood->warp != NULL || strcmp(warp, "none") == 0, "warp");
    }
}

static void transfer_flag(bf_archive *archive, const char *key, bool *flag) {
    double number = *flag;
    bf_archive_optional_number(archive, key, 0, &number);
    if (bf_is_loading(archive)) {
        *flag = number != 0;
    }
}

static void transfer_box_cox(bf_archive *archive, bf_box_cox *b) {
    bf_archive_number(archive, "warp.power", &b->exponent);
    bf_archive_number(archive, "warp.typical", &b->typical);
    bf_archive_number(archive, "warp.low", &b->range.low);
    bf_archive_number(archive, "warp.high", &b->range.high);
    bool is_chosen = b->range.low > 0 && b->range.low <= b->typical &&
                     b->typical <= b->range.high && isfinite(b->range.high);
    bf_archive_check(archive,
                     b->exponent >= 0 && b->exponent <= 2 &&
                         (is_chosen || (b->typical == 0 && b->exponent > 0)),
                     "warp");
}

void bf_likelihood_transfer(bf_archive *archive, bf_likelihood *likelihood, double *log_jacobian) {
    transfer_names(archive, likelihood);
    if (likelihood->warp == &BF_POWER_WARP) {
        transfer_box_cox(archive, &likelihood->box_cox);
    }
    bf_archive_number(archive, "log_target_sum", log_jacobian);
    bf_archive_optional_number(archive, "family.shift", 0, &likelihood->shift);
    bf_archive_optional_number(archive, "family.slope", 1, &likelihood->slope);
    bf_archive_optional_number(archive, "family.degrees", NAN, &likelihood->degrees);
    bf_archive_optional_number(archive, "family.floor", -INFINITY, &likelihood->bounds.low);
    bf_archive_optional_number(archive, "family.ceiling", INFINITY, &likelihood->bounds.high);
    transfer_flag(archive, "family.has_limits", &likelihood->has_limits);
    transfer_flag(archive, "family.is_chosen", &likelihood->is_chosen);
    transfer_flag(archive, "family.keeps_units", &likelihood->keeps_units);
    bf_likelihood_traits traits = bf_traits_of(likelihood);
    bool is_scaled = likelihood->shift != 0 || likelihood->slope != 1;
    bf_archive_check(
        archive,
        isfinite(likelihood->shift) && isnormal(likelihood->slope) && likelihood->slope > 0 &&
            (traits.has_link || !is_scaled) && likelihood->bounds.low < likelihood->bounds.high &&
            (traits.adds_normal_noise || (likelihood->warp == NULL && !traits.has_bounds)) &&
            (!traits.has_degrees || likelihood->degrees > 0),
        "family");
}
