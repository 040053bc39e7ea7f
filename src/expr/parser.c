/* Recursive descent over the grammar in expr.h. */
#include "expr/expr.h"

#include "common/calendar.h"

#include <math.h>
#include <string.h>

enum {
    DEEPEST = 32
};

typedef struct {
    const char *label;
    const char *text;
    size_t position;
    int depth;
    bf_arena *arena;
    bf_error *error;
} parser;

static bf_status parse_sum(parser *p, bf_expr **node);

static bool starts_word(char letter) {
    return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') || letter == '_' ||
           (unsigned char)letter >= 0x80;
}

static size_t word_length(const char *text) {
    size_t length = 0;
    while (starts_word(text[length]) ||
           (length > 0 && (bf_is_digit(text[length]) || text[length] == '.'))) {
        length++;
    }
    return length;
}

void bf_expr_add_name(bf_text *text, const char *name) {
    if (*name != '\0' && name[word_length(name)] == '\0') {
        bf_text_add(text, "%s", name);
        return;
    }
    bf_text_add(text, "`");
    for (; *name != '\0'; name++) {
        bf_text_add(text, *name == '`' ? "%c`" : "%c", *name);
    }
    bf_text_add(text, "`");
}

static char peek(parser *p) {
    p->position += strspn(p->text + p->position, " \t\r\n");
    return p->text[p->position];
}

static bool accept(parser *p, char letter) {
    bool found = peek(p) == letter;
    p->position += found;
    return found;
}

static bf_expr here(parser *p) {
    peek(p);
    return (bf_expr){.label = p->label, .source = p->text, .position = p->position};
}

static bf_status fail_expecting(parser *p, const char *wanted) {
    bf_expr place = here(p);
    return BF_EXPR_FAIL(&place, p->error, "expected %s", wanted);
}

static bf_status new_node(parser *p, bf_expr_kind kind, bf_expr **node) {
    BF_TRY(BF_NEW(p->arena, *node, 1, p->error));
    **node = here(p);
    (*node)->kind = kind;
    return BF_OK;
}

static bool is_at_number(parser *p) {
    peek(p);
    const char *text = p->text + p->position;
    text += *text == '-';
    return bf_is_digit(text[0]) || (text[0] == '.' && bf_is_digit(text[1]));
}

/* Nothing else begins as a date does, since there is no subtraction. */
static bf_status read_date(parser *p, bf_expr *node) {
    const char *start = p->text + p->position;
    const char *end = bf_scan_iso_date(start, start + strnlen(start, 64), &node->number);
    if (end == NULL) {
        return fail_expecting(p, "a date that exists, as 2001-02-03 or 2001-02-03T04:05");
    }
    node->measure = BF_MEASURE_DATE;
    p->position += (size_t)(end - start);
    return BF_OK;
}

static bf_status read_number(parser *p, bf_expr *node) {
    if (!is_at_number(p)) {
        return fail_expecting(p, "a number");
    }
    const char *start = p->text + p->position;
    if (strspn(start, "0123456789") == 4 && start[4] == '-') {
        return read_date(p, node);
    }
    char *end = NULL;
    node->number = bf_scan_number(start, &end);
    size_t letters = word_length(end);
    const bf_time_unit *unit = bf_find_time_unit(end, letters);
    node->number = unit != NULL ? bf_duration_days(node->number, unit) : node->number;
    node->measure = unit != NULL ? BF_MEASURE_DURATION : BF_MEASURE_NUMBER;
    if (!isfinite(node->number)) {
        return fail_expecting(p, "a finite number");
    }
    if ((letters > 0 && unit == NULL) || *end == '.' ||
        strspn(start, "0123456789.eE+-") < (size_t)(end - start)) {
        return fail_expecting(p, "a plain number, a duration in " BF_TIME_UNIT_NAMES
                                 ", or a column's name in backquotes");
    }
    p->position += (size_t)(end - start) + letters;
    return BF_OK;
}

/* Between backquotes, where two in a row stand for one. */
static bf_status read_quoted_name(parser *p, bf_expr *node) {
    bf_text name = {.arena = p->arena};
    do {
        const char *start = p->text + p->position + 1;
        const char *end = strchr(start, '`');
        if (end == NULL) {
            return BF_EXPR_FAIL(node, p->error, "this backquote is never closed");
        }
        bf_text_add(&name, "%.*s%s", (int)(end - start), start, end[1] == '`' ? "`" : "");
        p->position = (size_t)(end - p->text) + 1;
    } while (p->text[p->position] == '`');
    return bf_text_finish(&name, &node->name, p->error);
}

static bf_status parse_argument(parser *p, bf_expr **node) {
    BF_TRY(parse_sum(p, node));
    char relation = peek(p);
    if ((*node)->kind == BF_EXPR_NAME && (accept(p, '=') || accept(p, '~'))) {
        const bf_expr *key = *node;
        BF_TRY(parse_sum(p, node));
        (*node)->key = key;
        (*node)->is_start = relation == '~';
    }
    return BF_OK;
}

static bf_status parse_items(parser *p, bf_expr *parent) {
    bool is_call = parent->kind == BF_EXPR_CALL;
    if (is_call && accept(p, ')')) {
        return BF_OK;
    }
    bf_expr **link = &parent->first;
    do {
        BF_TRY(is_call ? parse_argument(p, link) : parse_sum(p, link));
        link = &(*link)->next;
    } while (accept(p, ','));
    return accept(p, is_call ? ')' : ']')
               ? BF_OK
               : fail_expecting(p, is_call ? "',' or ')'" : "',' or ']'");
}

static bf_status parse_name_or_call(parser *p, bf_expr **node) {
    BF_TRY(new_node(p, BF_EXPR_NAME, node));
    if (peek(p) == '`') {
        return read_quoted_name(p, *node);
    }
    const char *start = p->text + p->position;
    size_t length = word_length(start);
    if (length == 0) {
        return fail_expecting(p, "a name, a number or '('");
    }
    BF_TRY(BF_ASSIGN((*node)->name, bf_arena_text(p->arena, start, length), p->error));
    p->position += length;
    if (!accept(p, '(')) {
        return BF_OK;
    }
    (*node)->kind = BF_EXPR_CALL;
    return parse_items(p, *node);
}

static bf_status parse_primary(parser *p, bf_expr **node) {
    if (accept(p, '(')) {
        BF_TRY(parse_sum(p, node));
        return accept(p, ')') ? BF_OK : fail_expecting(p, "')'");
    }
    if (peek(p) == '[') {
        BF_TRY(new_node(p, BF_EXPR_LIST, node));
        p->position++;
        return parse_items(p, *node);
    }
    if (is_at_number(p)) {
        BF_TRY(new_node(p, BF_EXPR_NUMBER, node));
        return read_number(p, *node);
    }
    return parse_name_or_call(p, node);
}

/* Replaces *node by a new parent of it. */
static bf_status wrap(parser *p, bf_expr_kind kind, bf_expr **node) {
    bf_expr *child = *node;
    BF_TRY(new_node(p, kind, node));
    (*node)->position = child->position;
    (*node)->first = child;
    return BF_OK;
}

static bf_status parse_power(parser *p, bf_expr **node) {
    BF_TRY(parse_primary(p, node));
    if (!accept(p, '^')) {
        return BF_OK;
    }
    BF_TRY(wrap(p, BF_EXPR_POWER, node));
    return read_number(p, *node);
}

static bf_status parse_chain(parser *p, char symbol, bf_expr_kind kind,
                             bf_status (*parse_operand)(parser *, bf_expr **), bf_expr **node) {
    BF_TRY(parse_operand(p, node));
    if (peek(p) != symbol) {
        return BF_OK;
    }
    BF_TRY(wrap(p, kind, node));
    for (bf_expr *last = (*node)->first; accept(p, symbol); last = last->next) {
        BF_TRY(parse_operand(p, &last->next));
    }
    return BF_OK;
}

static bf_status parse_product(parser *p, bf_expr **node) {
    return parse_chain(p, '*', BF_EXPR_PRODUCT, parse_power, node);
}

static bf_status parse_sum(parser *p, bf_expr **node) {
    if (++p->depth > DEEPEST) {
        bf_expr place = here(p);
        return BF_EXPR_FAIL(&place, p->error, "nested more than %d deep", DEEPEST);
    }
    BF_TRY(parse_chain(p, '+', BF_EXPR_SUM, parse_product, node));
    p->depth--;
    return BF_OK;
}

bf_status bf_expr_parse(const char *text, const char *label, bf_arena *arena, bf_expr **root,
                        bf_error *error) {
    parser p = {.label = label, .arena = arena, .error = error};
    BF_TRY(BF_COPY_TEXT(arena, p.text, text, error));
    bf_expr *node = NULL;
    BF_TRY(parse_sum(&p, &node));
    if (peek(&p) != '\0') {
        return fail_expecting(&p, "'+', '*' or the end");
    }
    *root = node;
    return BF_OK;
}
