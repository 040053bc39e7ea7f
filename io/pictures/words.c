/* Phrases and numbers for titles, captions and the report's text. */
#include "io/pictures/context.h"

#include "common/calendar.h"

#include <math.h>

enum {
    MOST_HELD_NAMED = 12
};

const char *format_text(picture_context *ctx, const char *format, ...) {
    va_list values;
    va_start(values, format);
    size_t size = (size_t)vsnprintf(NULL, 0, format, values) + 1;
    va_end(values);
    char *text = bf_arena_take(ctx->arena, size, 1);
    if (text == NULL) {
        ctx->lost_text = true;
        return "";
    }
    va_start(values, format);
    vsnprintf(text, size, format, values);
    va_end(values);
    return text;
}

const char *list_with(picture_context *ctx, const char *list, const char *item, size_t index,
                      size_t count) {
    return format_text(ctx, "%s%s%s", list,
                       index == 0          ? ""
                       : index + 1 < count ? ", "
                                           : " and ",
                       item);
}

const char *rounded(picture_context *ctx, double value, double step) {
    if (!isfinite(value)) {
        return "undefined";
    }
    step = step > 0 && isfinite(step) ? step : fabs(value) / 1e4;
    int last = step > 0 ? (int)floor(log10(step)) : 0;
    int first = value != 0 ? (int)floor(log10(fabs(value))) : last;
    last = last < first - 14 ? first - 14 : last;
    if (first > 8 || last < -6) {
        return format_text(ctx, "%.*g", first > last ? first - last + 1 : 1, value);
    }
    double unit = pow(10, last);
    return format_text(ctx, "%.*f", last < 0 ? -last : 0, round(value / unit) * unit + 0.0);
}

const char *short_number(picture_context *ctx, double value) {
    return rounded(ctx, value, fabs(value) / 100);
}

const char *whole_number(picture_context *ctx, double count) {
    if (count != floor(count) || count < 1000 || count > 1e15) {
        return format_text(ctx, "%.6g", count);
    }
    return format_text(ctx, "%s,%03.0f", whole_number(ctx, floor(count / 1000)), fmod(count, 1000));
}

const char *percent(picture_context *ctx, double share) {
    return format_text(ctx, "%.10g%%", 100 * share);
}

const char *data_source_text(const picture_context *ctx) {
    return io_option_text(ctx->options, "command") != NULL ? "--data" : "the data argument";
}

const char *value_text(picture_context *ctx, const input_view *input, double value) {
    if (input->axis.type == BF_COLUMN_CATEGORY) {
        return isnan(value) ? "a new level" : input->axis.levels[(size_t)value];
    }
    if (input->axis.type == BF_COLUMN_DATE && bf_is_in_calendar(value)) {
        return format_text(ctx, "%s", bf_format_date(value, bf_date_detail_of(value)).text);
    }
    double width = interval_width(input->span);
    double digits = value != 0 ? 6 + floor(log10(fabs(value) / width)) : 1;
    return format_text(ctx, "%.*g", (int)fmax(6, fmin(digits, 15)), value);
}

static const char *held_value_text(picture_context *ctx, const input_view *input) {
    return format_text(ctx, "%s = %s", input->axis.label, value_text(ctx, input, input->held));
}

const char *given_values_text(const model_view *m, size_t varying) {
    size_t count = 0;
    const char *list = "";
    for (size_t d = 0; d < m->input_count; d++) {
        count += d != varying && m->at_points[d] != NULL;
    }
    for (size_t d = 0, index = 0; d < m->input_count; d++) {
        if (d != varying && m->at_points[d] != NULL) {
            list = list_with(m->ctx, list, held_value_text(m->ctx, &m->inputs[d]), index++, count);
        }
    }
    return list;
}

const char *held_text(const model_view *m, size_t first, size_t second) {
    picture_context *ctx = m->ctx;
    size_t count = m->input_count - (first < m->input_count) - (second < m->input_count);
    size_t named = bf_min(count, MOST_HELD_NAMED);
    const char *list = "";
    for (size_t k = 0, index = 0; k < m->input_count && index < named; k++) {
        const input_view *input = &m->inputs[m->ranking[k]];
        if (m->ranking[k] != first && m->ranking[k] != second) {
            list = list_with(ctx, list, held_value_text(ctx, input), index++, count);
        }
    }
    if (count == 0 || m->input_count == 1) {
        return "";
    }
    return format_text(ctx, " Inputs that do not vary are held at %s%s.", list,
                       named < count ? ", and the rest at typical values" : "");
}
