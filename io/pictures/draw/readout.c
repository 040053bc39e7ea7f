/* The values behind each chart, for page.js. */
#include "io/pictures/draw/draw.h"

#include "io/numbers.h"

#include <math.h>

enum {
    MOST_ALONG_A_CURVE = 700,
    SHOWN_DIGITS = 4, /* of a column's range */
    HIDDEN_DIGITS = 2
};

static int digits_to_show(const double *values, size_t count) {
    interval range = interval_with(interval_empty(), count, values);
    double size = fmax(fabs(range.low), fabs(range.high));
    double leading = interval_width(range) > 0 ? floor(log10(size / interval_width(range))) : 0;
    return SHOWN_DIGITS + (int)fmax(0, fmin(leading + 1, 11));
}

/* With 0 digits, as few as read back the same. */
static void put_value(FILE *out, double value, int digits) {
    char text[NUMBER_SIZE];
    if (!isfinite(value)) {
        fputs("null", out);
    } else if (digits == 0) {
        fwrite(text, 1, (size_t)(number_write(text, value) - text), out);
    } else {
        fprintf(out, "%.*g", digits, value);
    }
}

static void put_levels(FILE *out, const chart_axis *axis) {
    fputs(",\"levels\":[", out);
    for (size_t i = 0; i < axis->level_count; i++) {
        fputs(i > 0 ? "," : "", out);
        put_json_text(out, axis->levels[i]);
    }
    putc(']', out);
}

static void put_item(FILE *out, const readout *r, size_t index) {
    const readout_item *item = &r->items[index];
    bf_column_type type = item->axis != NULL ? item->axis->type : BF_COLUMN_NUMBER;
    size_t count = r->rule != NEAREST_CELL || index == 0 ? r->count
                   : index == 1                          ? r->rows
                                                         : r->count * r->rows;
    size_t shown = r->rule == NEAREST_X ? bf_min(count, MOST_ALONG_A_CURVE) : count;
    bool is_exact = type == BF_COLUMN_DATE || (r->rule == NEAREST_X && index == 0) ||
                    (r->rule == NEAREST_CELL && index < 2);
    int digits = digits_to_show(item->values, count);
    fputs("{\"name\":", out);
    put_json_text(out, item->name);
    fprintf(out, ",\"digits\":%d%s%s", digits, type == BF_COLUMN_DATE ? ",\"date\":true" : "",
            item->axis != NULL && item->axis->is_percent ? ",\"percent\":true" : "");
    if (type == BF_COLUMN_CATEGORY) {
        put_levels(out, item->axis);
    }
    fputs(",\"values\":[", out);
    for (size_t k = 0; k < shown; k++) {
        size_t i = shown < count ? k * (count - 1) / (shown - 1) : k;
        fputs(k > 0 ? "," : "", out);
        put_value(out, item->values[i], is_exact ? 0 : digits + HIDDEN_DIGITS);
    }
    fputs("]}", out);
}

void put_readouts(FILE *out, const figure *f) {
    static const char *const RULES[] = {"x", "y", "point", "cell"};
    putc('[', out);
    for (const chart *c = f->first; c != NULL; c = c->next) {
        fprintf(out, "%s{\"nearest\":\"%s\",\"columns\":[", c != f->first ? ",\n" : "",
                RULES[c->hover.rule]);
        for (size_t k = 0; k < c->hover.item_count; k++) {
            fputs(k > 0 ? "," : "", out);
            put_item(out, &c->hover, k);
        }
        fputs("]}", out);
    }
    putc(']', out);
}
