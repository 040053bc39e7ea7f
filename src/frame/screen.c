#include "frame/screen.h"

#include <math.h>

static bool is_code(double value) {
    static const double CODES[] = {9.99,     99,      99.9,    99.99,    99.999,  999,   999.9,
                                   999.99,   999.999, 9999,    9999.9,   9999.99, 99999, 99999.9,
                                   99999.99, 999999,  9999999, 99999999, 32767,   32768, 65535};
    static const double NEGATIVE_CODES[] = {-0.99, -1, -9, -9.9, -88, -888, -8888, -9998};
    bool found = fabs(value) >= 1e20;
    for (size_t i = 0; i < BF_LENGTH(CODES); i++) {
        found |= fabs(value) == CODES[i];
    }
    for (size_t i = 0; i < BF_LENGTH(NEGATIVE_CODES); i++) {
        found |= value == NEGATIVE_CODES[i];
    }
    return found;
}

static void add_rest(bf_screen *screen, bf_range range, double count) {
    if (count > 0) {
        screen->rest = screen->rest_count > 0 ? bf_range_merge(screen->rest, range) : range;
        screen->rest_count += count;
    }
}

/* Of two codes with the same sign, the one nearer to 0 counts as an ordinary value. */
static void add_code(bf_screen *screen, bf_code code) {
    bf_code *held = &screen->codes[code.value > 0];
    if (held->value == code.value) {
        held->count += code.count;
        return;
    }
    bf_code lesser = fabs(code.value) < fabs(held->value) ? code : *held;
    *held = fabs(code.value) < fabs(held->value) ? *held : code;
    add_rest(screen, (bf_range){lesser.value, lesser.value}, lesser.count);
}

void bf_screen_add(bf_screen *screen, size_t count, const double *values, bf_range range) {
    bool has_low = range.low < 0 && is_code(range.low);
    bool has_high = range.high > 0 && is_code(range.high);
    if (values == NULL || (!has_low && !has_high)) {
        add_rest(screen, range, (double)count);
        return;
    }
    bf_screen own = {.codes = {{range.low, 0}, {range.high, 0}}, .rest = {INFINITY, -INFINITY}};
    for (size_t i = 0; i < count; i++) {
        double value = values[i];
        if ((has_low && value == range.low) || (has_high && value == range.high)) {
            own.codes[value > 0].count++;
        } else {
            own.rest.low = value < own.rest.low ? value : own.rest.low;
            own.rest.high = value > own.rest.high ? value : own.rest.high;
            own.rest_count++;
        }
    }
    bf_screen_merge(screen, &own);
}

void bf_screen_merge(bf_screen *screen, const bf_screen *other) {
    add_rest(screen, other->rest, other->rest_count);
    for (size_t k = 0; k < BF_LENGTH(other->codes); k++) {
        if (other->codes[k].count > 0) {
            add_code(screen, other->codes[k]);
        }
    }
}

bf_range bf_screen_range(const bf_screen *screen) {
    bf_range range = screen->rest_count > 0 ? screen->rest : (bf_range){INFINITY, -INFINITY};
    for (const bf_code *code = screen->codes; code < screen->codes + 2; code++) {
        range =
            code->count > 0 ? bf_range_merge(range, (bf_range){code->value, code->value}) : range;
    }
    return range;
}

static bool stands_apart(const bf_screen *screen, const bf_code *code) {
    bf_range rest = screen->rest;
    double width = rest.high - rest.low;
    double gap = code->value < 0 ? rest.low - code->value : code->value - rest.high;
    if (code->count == 0 || screen->rest_count < 3 || width == 0 || gap <= 0) {
        return false;
    }
    /* -1 is also a level of coded factors, and a point of many grids. */
    if (code->value == -1) {
        return rest.low >= 2 && code->count >= 2 && code->count < screen->rest_count;
    }
    bool is_only_negative = code->value < 0 && rest.low >= 0;
    return is_only_negative || gap > (code->count >= 2 ? 0.25 : 1) * width;
}

const bf_code *bf_screen_suspect(const bf_screen *screen) {
    for (size_t k = 0; k < BF_LENGTH(screen->codes); k++) {
        if (stands_apart(screen, &screen->codes[k])) {
            return &screen->codes[k];
        }
    }
    return NULL;
}
