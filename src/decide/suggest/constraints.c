/* Reads linear constraints, such as "a + b + c = 1, 0 <= 2*a - b/3 <= 5".
 *
 *   list       = constraint {"," constraint}
 *   constraint = sum ("=" | "<=" | ">=") sum {("=" | "<=" | ">=") sum}
 *   sum        = ["+" | "-"] term {("+" | "-") term}
 *   term       = factor {["*" | "/"] factor}, of which at most one is no number
 *   factor     = number | name | "(" sum ")"
 */
#include "decide/suggest/space.h"

#include "common/calendar.h"

#include <string.h>

enum {
    DEEPEST = 16
};

static const char NOT_IN_A_NAME[] = " \t+-*/^=<>,()`";

typedef struct {
    bf_call *call;
    bf_space *space;
    const char *start; /* of the constraint in hand */
    const char *rest;
    int depth;
} parser;

/* A linear form has a weight for each input, and then its constant. */
static bf_status new_form(const parser *p, double constant, double **form) {
    BF_TRY(BF_NEW(&p->call->scratch, *form, p->space->count + 1, p->call->error));
    (*form)[p->space->count] = constant;
    return BF_OK;
}

static bool is_constant(const parser *p, const double *form) {
    return bf_simd()->dot(p->space->count, form, form) == 0;
}

static char peek(parser *p) {
    p->rest += strspn(p->rest, " \t");
    return *p->rest;
}

static bool accept(parser *p, const char *symbol) {
    peek(p);
    bool found = strncmp(p->rest, symbol, strlen(symbol)) == 0;
    p->rest += found ? strlen(symbol) : 0;
    return found;
}

static bf_status fail(const parser *p, const char *problem) {
    return BF_FAIL(p->call->error, BF_ERROR_USAGE, "--constraint '%.120s', at character %zu: %s",
                   p->start, (size_t)(p->rest - p->start) + 1, problem);
}

static bf_status parse_name(parser *p, double *form) {
    const bf_inputs *inputs = &p->space->roles->inputs;
    bool is_quoted = accept(p, "`");
    size_t length = strcspn(p->rest, is_quoted ? "`" : NOT_IN_A_NAME);
    const char *name = NULL;
    size_t input = 0;
    if (length == 0 || (is_quoted && p->rest[length] != '`')) {
        return fail(p,
                    is_quoted ? "this backquote is never closed" : "expected a number or a name");
    }
    BF_TRY(BF_ASSIGN(name, bf_arena_text(&p->call->scratch, p->rest, length), p->call->error));
    BF_TRY(bf_find_own_input(inputs, "constraint", name, &input, p->call->error));
    if (inputs->items[input].type == BF_COLUMN_CATEGORY) {
        return fail(p, "a category has no place in a sum; --bounds chooses among its levels");
    }
    form[input] = 1;
    p->rest += length + is_quoted;
    return BF_OK;
}

static bf_status parse_sum(parser *p, double **form);

static bf_status parse_factor(parser *p, double **form) {
    if (accept(p, "(")) {
        BF_TRY(parse_sum(p, form));
        return accept(p, ")") ? BF_OK : fail(p, "expected ')'");
    }
    BF_TRY(new_form(p, 0, form));
    if (!bf_is_digit(p->rest[*p->rest == '.'])) {
        return parse_name(p, *form);
    }
    char *end = NULL;
    (*form)[p->space->count] = bf_scan_number(p->rest, &end);
    p->rest = end;
    return BF_OK;
}

static bf_status parse_term(parser *p, double **form) {
    size_t constant = p->space->count;
    BF_TRY(parse_factor(p, form));
    while (peek(p) != '\0' && strchr("+-=<>,)", peek(p)) == NULL) {
        bool divides = accept(p, "/");
        bool is_power = !divides && !accept(p, "*") && peek(p) == '^';
        double *other = NULL;
        if (!is_power) {
            BF_TRY(parse_factor(p, &other));
        }
        if (is_power || (!is_constant(p, other) && (divides || !is_constant(p, *form)))) {
            return fail(p, "it must be linear, as in 2*a + b <= 1");
        }
        double scale = is_constant(p, other) ? other[constant] : (*form)[constant];
        *form = is_constant(p, other) ? *form : other;
        for (size_t k = 0; k <= constant; k++) {
            (*form)[k] = divides ? (*form)[k] / scale : (*form)[k] * scale;
        }
    }
    return BF_OK;
}

static bf_status parse_sum(parser *p, double **form) {
    if (++p->depth > DEEPEST) {
        return fail(p, "it is nested too deep");
    }
    BF_TRY(new_form(p, 0, form));
    do {
        double sign = !accept(p, "+") && accept(p, "-") ? -1 : 1;
        double *term = NULL;
        BF_TRY(parse_term(p, &term));
        bf_simd()->add_scaled(p->space->count + 1, sign, term, *form);
    } while (peek(p) == '+' || peek(p) == '-');
    p->depth--;
    return BF_OK;
}

/* Adds lesser <= greater, or their equality. An input in a constraint is spread evenly, since the
 * nearest setting that meets it is found on that scale. */
static bf_status add_constraint(parser *p, const double *lesser, const double *greater,
                                bool is_equality) {
    bf_space *space = p->space;
    bf_constraint added = {.is_equality = is_equality};
    BF_TRY(new_form(p, 0, &added.weights));
    for (size_t k = 0; k <= space->count; k++) {
        added.weights[k] = lesser[k] - greater[k];
        if (!(fabs(added.weights[k]) <= BF_LARGEST_VALUE)) {
            return fail(p, "its numbers must be finite");
        }
    }
    if (is_constant(p, added.weights)) {
        return fail(p, "it needs an input");
    }
    for (size_t j = 0; j < space->count; j++) {
        space->dimensions[j].origin = added.weights[j] == 0 ? space->dimensions[j].origin : NAN;
    }
    added.bound = -added.weights[space->count];
    BF_TRY(BF_ASSIGN(added.text,
                     bf_arena_text(&p->call->scratch, p->start, (size_t)(p->rest - p->start)),
                     p->call->error));
    BF_TRY(BF_MAKE_ROOM(&p->call->scratch, space->constraints, space->constraint_count,
                        p->call->error));
    space->constraints[space->constraint_count++] = added;
    return BF_OK;
}

static bf_status parse_constraint(parser *p) {
    double *left = NULL;
    peek(p);
    p->start = p->rest;
    BF_TRY(parse_sum(p, &left));
    do {
        bool is_at_most = accept(p, "<=");
        bool is_at_least = !is_at_most && accept(p, ">=");
        bool is_equality = !is_at_most && !is_at_least;
        double *right = NULL;
        if (is_equality && !accept(p, "==") && !accept(p, "=")) {
            return fail(p, "expected =, <= or >=");
        }
        BF_TRY(parse_sum(p, &right));
        BF_TRY(
            add_constraint(p, is_at_least ? right : left, is_at_least ? left : right, is_equality));
        left = right;
    } while (peek(p) != '\0' && peek(p) != ',');
    return BF_OK;
}

bf_status bf_read_constraints(bf_call *call, bf_space *space) {
    parser p = {call, space, .rest = bf_option_text(call->options, "constraint")};
    for (bool has_more = p.rest != NULL; has_more; has_more = accept(&p, ",")) {
        BF_TRY(parse_constraint(&p));
    }
    return BF_OK;
}
