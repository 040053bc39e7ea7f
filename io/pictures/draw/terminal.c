/* A chart in text. Where the terminal has Unicode, a line gets the 2 by 4 dots of Braille. */
#include "io/pictures/draw/draw.h"

#include "common/visible.h"
#include "io/pictures/draw/ticks.h"

#include <math.h>
#include <string.h>

enum {
    FEWEST_COLUMNS = 24,
    MOST_COLUMNS = 160,
    FEWEST_PLOT_COLUMNS = 10,
    FEWEST_ROWS = 8,
    MOST_ROWS = 18
};

typedef struct {
    bool is_in_band;
    bool is_on_rule;
    bool has_point;
    point_sign sign;
    unsigned char dots;
} text_cell;

typedef struct {
    FILE *out;
    const chart *c;
    terminal screen;
    size_t margin;
    size_t columns;
    size_t rows;
    text_cell *cells; /* from the bottom row up */
    size_t points;    /* how many cells have one */
} text_grid;

/* NULL outside the chart. Both are shares of its axes. */
static text_cell *cell_of(const text_grid *s, double across, double up) {
    if (!(across >= 0 && across < 1 && up >= 0 && up < 1)) {
        return NULL;
    }
    return &s->cells[(size_t)(up * (double)s->rows) * s->columns +
                     (size_t)(across * (double)s->columns)];
}

static void add_dot(const text_grid *s, double across, double up) {
    static const unsigned char BITS[2][4] = {{0x40, 0x04, 0x02, 0x01}, {0x80, 0x20, 0x10, 0x08}};
    text_cell *cell = cell_of(s, across, up);
    if (cell != NULL) {
        cell->dots |= BITS[(size_t)(2 * across * (double)s->columns) % 2]
                          [(size_t)(4 * up * (double)s->rows) % 4];
    }
}

static double height_at(const text_grid *s, double value) {
    double share = axis_share(&s->c->y, value);
    return isnan(share) ? share : fmax(-0.1, fmin(1.1, share));
}

static void add_value(text_grid *s, const layer *l, size_t i) {
    int steps = 4 * (int)s->rows;
    double across = axis_share(&s->c->x, l->x[i]);
    double up = height_at(s, l->y[i]);
    text_cell *cell = cell_of(s, across, up);
    if (l->kind == MARK_POINTS && cell != NULL) {
        s->points += !cell->has_point;
        cell->has_point = true;
        cell->sign = l->sign > cell->sign ? l->sign : cell->sign;
    }
    for (int k = 0; l->kind == MARK_BAND && k <= steps; k++) {
        cell = cell_of(s, across, up + (height_at(s, l->end[i]) - up) * k / steps);
        if (cell != NULL) {
            cell->is_in_band = true;
        }
    }
    for (int k = 0; l->kind == MARK_LINE && i > 0 && k <= steps; k++) {
        add_dot(s, across + (axis_share(&s->c->x, l->x[i - 1]) - across) * k / steps,
                up + (height_at(s, l->y[i - 1]) - up) * k / steps);
    }
}

static bool is_level_rule(const layer *l) {
    return l->kind == MARK_RULE && l->x == NULL;
}

static void add_rule(const text_grid *s, double value) {
    text_cell *first = cell_of(s, 0, height_at(s, value));
    for (size_t column = 0; first != NULL && column < s->columns; column++) {
        first[column].is_on_rule = true;
    }
}

static void put_point(const text_grid *s, point_sign sign) {
    static const char *const SYMBOLS[][2] = {
        [SIGN_NONE] = {"o", "\u2022"},  [SIGN_BELOW] = {"v", "\u2193"},
        [SIGN_ABOVE] = {"^", "\u2191"}, [SIGN_OUTLIER] = {"x", "\u00D7"},
        [SIGN_OFF_BOTTOM] = {"!", "!"}, [SIGN_OFF_TOP] = {"!", "!"}};
    fputs(SYMBOLS[sign][s->screen.has_unicode], s->out);
}

/* Of a line, a band or a rule. */
static void put_symbol(const text_grid *s, mark kind, unsigned dots) {
    bool is_colored = s->screen.has_color && kind != MARK_RULE;
    fputs(!is_colored ? "" : kind == MARK_LINE ? "\033[1;36m" : "\033[34m", s->out);
    if (!s->screen.has_unicode) {
        putc(kind == MARK_RULE ? '-' : kind == MARK_LINE ? '*' : '.', s->out);
    } else if (kind == MARK_LINE) {
        fprintf(s->out, "\xE2%c%c", 0xA0 | dots >> 6, 0x80 | (dots & 0x3F));
    } else {
        fputs(kind == MARK_RULE ? "\u254C" : "\u2591", s->out);
    }
    fputs(is_colored ? "\033[0m" : "", s->out);
}

/* Points go on top, unless there are enough ordinary ones to hide the line. */
static void put_cell(const text_grid *s, text_cell cell) {
    if (cell.has_point && (cell.dots == 0 || s->points < s->columns || cell.sign != SIGN_NONE)) {
        put_point(s, cell.sign);
    } else if (cell.dots != 0 || cell.is_on_rule || cell.is_in_band) {
        put_symbol(s,
                   cell.dots != 0    ? MARK_LINE
                   : cell.is_on_rule ? MARK_RULE
                                     : MARK_BAND,
                   cell.dots);
    } else {
        putc(' ', s->out);
    }
}

/* Returns the cells that it took. */
static size_t put_name(const text_grid *s, const char *name, size_t room) {
    char visible[4 * MOST_COLUMNS + 1];
    const char *end = visible;
    size_t used = 0;
    bf_copy_visible(visible, sizeof visible, name, SIZE_MAX, BF_ONE_LINE);
    for (const char *next = visible; *next != '\0'; end = next) {
        size_t cells = (size_t)character_cells(next_character(&next));
        if (used + cells > room) {
            break;
        }
        used += cells;
    }
    fwrite(visible, 1, (size_t)(end - visible), s->out);
    return used;
}

static void put_plot(const text_grid *s, const ticks *upward) {
    for (size_t row = s->rows; row-- > 0;) {
        const char *label = "";
        for (const tick *t = upward->items; t < upward->items + upward->count; t++) {
            if (floor(axis_share(&s->c->y, t->value) * (double)s->rows) == (double)row) {
                label = t->label;
            }
        }
        fprintf(s->out, "%*.*s %s", (int)s->margin - 2, (int)s->margin - 2, label,
                !s->screen.has_unicode ? "|"
                : *label != '\0'       ? "\u2524"
                                       : "\u2502");
        const text_cell *cells = s->cells + row * s->columns;
        size_t end = s->columns;
        while (end > 0 && !cells[end - 1].is_in_band && !cells[end - 1].has_point &&
               !cells[end - 1].is_on_rule && cells[end - 1].dots == 0) {
            end--;
        }
        for (size_t column = 0; column < end; column++) {
            put_cell(s, cells[column]);
        }
        putc('\n', s->out);
    }
}

static size_t column_of(const text_grid *s, const tick *t) {
    return bf_min(s->columns - 1,
                  (size_t)fmax(0, axis_share(&s->c->x, t->value) * (double)s->columns));
}

static void put_tick_labels(const text_grid *s, const ticks *across, bool is_second_line) {
    size_t used = 0;
    for (const tick *t = across->items; t < across->items + across->count; t++) {
        const char *text = is_second_line ? t->second_line : t->label;
        size_t length = strlen(text);
        size_t end = bf_min(s->margin + column_of(s, t) + length / 2 + 1, s->margin + s->columns);
        if (length > 0 && end > used + length) {
            fprintf(s->out, "%*s", (int)(end - used), text);
            used = end;
        }
    }
    fputs(used > 0 ? "\n" : "", s->out);
}

static void put_bottom_axis(const text_grid *s) {
    ticks across = ticks_of(&s->c->x, (tick_room){(double)s->columns, 8, 1});
    bool is_fine = s->screen.has_unicode;
    fprintf(s->out, "%*s%s", (int)s->margin - 1, "", is_fine ? "\u2514" : "+");
    for (size_t column = 0, next = 0; column < s->columns; column++) {
        bool is_tick = next < across.count && column_of(s, &across.items[next]) <= column;
        next += is_tick;
        fputs(is_tick ? (is_fine ? "\u252C" : "+") : (is_fine ? "\u2500" : "-"), s->out);
    }
    putc('\n', s->out);
    put_tick_labels(s, &across, false);
    put_tick_labels(s, &across, true);
}

static void put_key(const text_grid *s) {
    size_t width = s->margin + s->columns;
    fprintf(s->out, "%*s", (int)s->margin, "");
    size_t used = s->margin + put_name(s, s->c->x.label, s->columns);
    for (const layer *l = s->c->layers + s->c->layer_count; l-- > s->c->layers;) {
        if (l->label == NULL || (l->kind != MARK_POINTS && l->kind != MARK_LINE &&
                                 l->kind != MARK_BAND && !is_level_rule(l))) {
            continue;
        }
        if (used + 5 + strlen(l->label) > width) {
            putc('\n', s->out);
            used = 0;
        }
        fputs("   ", s->out);
        if (l->kind == MARK_POINTS) {
            put_point(s, l->sign);
        } else {
            put_symbol(s, l->kind, 0x12);
        }
        putc(' ', s->out);
        used += 5 + put_name(s, l->label, width - used - 5);
    }
    putc('\n', s->out);
}

bf_status put_text_plot(const canvas *paper, const chart *c, terminal screen) {
    /* A third of the screen is left for the end of the summary above. */
    size_t rows = bf_max(FEWEST_ROWS, bf_min(MOST_ROWS, screen.lines * 2 / 3));
    ticks upward = ticks_of(&c->y, (tick_room){(double)rows, 2, 0});
    screen.columns = bf_min(screen.columns, MOST_COLUMNS);
    text_grid s = {.out = paper->out, .c = c, .screen = screen, .margin = 3, .rows = rows};
    for (size_t i = 0; i < upward.count; i++) {
        s.margin = bf_max(s.margin, strlen(upward.items[i].label) + 2);
    }
    if (screen.columns < FEWEST_COLUMNS || s.margin + FEWEST_PLOT_COLUMNS > screen.columns) {
        return BF_OK;
    }
    s.columns = screen.columns - s.margin - 1;
    BF_TRY(BF_NEW(paper->arena, s.cells, s.columns * rows, paper->error));
    for (const layer *l = c->layers; l < c->layers + c->layer_count; l++) {
        for (size_t i = 0; l->x != NULL && l->y != NULL && i < l->count; i++) {
            add_value(&s, l, i);
        }
        if (is_level_rule(l)) {
            add_rule(&s, *l->y);
        }
    }
    put_name(&s, c->y.label, screen.columns - 1);
    putc('\n', s.out);
    put_plot(&s, &upward);
    put_bottom_axis(&s);
    put_key(&s);
    return BF_OK;
}
