#include "export/code.h"

#include "common/visible.h"

#include <math.h>
#include <string.h>

enum {
    LINE_WIDTH = 100
};

static const char *or_failure(bf_coder *code, const char *text) {
    code->text.failed |= text == NULL;
    return text != NULL ? text : "";
}

static bf_excerpt whole(const char *text) {
    return (bf_excerpt){text, strlen(text)};
}

const char *bf_code_format(bf_coder *code, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    int length = bf_format_list(NULL, 0, format, arguments);
    va_end(arguments);
    char *text = length >= 0 ? bf_arena_take(code->arena, (size_t)length + 1, 1) : NULL;
    if (text != NULL) {
        va_start(arguments, format);
        bf_format_list(text, (size_t)length + 1, format, arguments);
        va_end(arguments);
    }
    return or_failure(code, text);
}

const char *bf_code_take(bf_coder *code, const bf_text *text) {
    return or_failure(code, text->failed ? NULL : bf_text_peek(text));
}

static bf_digits literal_of(double value) {
    if (!isfinite(value)) {
        return isnan(value) ? (bf_digits){"NAN"}
               : value > 0  ? (bf_digits){"HUGE_VAL"}
                            : (bf_digits){"-HUGE_VAL"};
    }
    bf_digits digits = bf_digits_of(value, BF_EXACT_DIGITS);
    if (strpbrk(digits.text, ".e") == NULL) {
        memcpy(digits.text + strlen(digits.text), ".0", sizeof ".0");
    }
    return digits;
}

const char *bf_code_number(bf_coder *code, double value) {
    return bf_code_format(code, "%s", literal_of(value).text);
}

const char *bf_code_minus(bf_coder *code, const char *expression, double value) {
    return value == 0 ? expression
                      : bf_code_format(code, "(%s %c %s)", expression, value < 0 ? '+' : '-',
                                       literal_of(fabs(value)).text);
}

/* Tells whether two characters would open or close a comment, or begin a trigraph. */
static bool is_active_pair(const char *pair) {
    return strncmp(pair, "/*", 2) == 0 || strncmp(pair, "*/", 2) == 0 ||
           strncmp(pair, "??", 2) == 0;
}

const char *bf_code_quote(bf_coder *code, const char *text) {
    bf_text quoted = {.arena = code->arena};
    bf_text_add(&quoted, "\"");
    for (const char *letter = text; *letter != '\0'; letter++) {
        if (letter > text && is_active_pair(letter - 1)) {
            bf_text_add(&quoted, "\\u%04x", (unsigned)*letter);
        } else {
            bf_text_add(&quoted, "%s%c", *letter == '"' || *letter == '\\' ? "\\" : "", *letter);
        }
    }
    bf_text_add(&quoted, "\"");
    return or_failure(code, bf_visible_text(code->arena, bf_code_take(code, &quoted), BF_ONE_LINE));
}

const char *bf_code_helper(bf_coder *code, const char *part, const char *role) {
    part += *part == '{'; /* as a name has that no expression may use */
    const char *name = bf_code_format(code, "%.*s_%s", (int)strcspn(part, "}"), part, role);
    if (bf_find_helper(&code->helpers, whole(name)) == NULL) {
        code->unknown = part;
    }
    return name;
}

static bool are_same_values(bf_matrix a, bf_matrix b) {
    bool are_same = a.rows == b.rows && a.columns == b.columns;
    for (size_t k = 0; are_same && k < a.columns; k++) {
        are_same = memcmp(bf_at(a, 0, k), bf_at(b, 0, k), a.rows * sizeof(double)) == 0;
    }
    return are_same;
}

static bool differs_by_node(bf_matrix values) {
    return !are_same_values(bf_columns(values, 0, values.columns - 1),
                            bf_columns(values, values.columns > 1, values.columns - 1));
}

/* Fills lines with the numbers. */
static void add_numbers(bf_text *text, const double *values, size_t count, int indent) {
    char line[LINE_WIDTH + 1];
    for (size_t i = 0, length = 0; i < count; i++) {
        bf_digits literal = literal_of(values[i]);
        size_t width = strlen(literal.text) + strlen(" ,");
        if ((size_t)indent + length + width > LINE_WIDTH) {
            bf_text_add(text, "%*s%s\n", indent - 1, "", line);
            length = 0;
        }
        snprintf(line + length, sizeof line - length, " %s,", literal.text);
        length += width;
        if (i + 1 == count) {
            bf_text_add(text, "%*s%s\n", indent - 1, "", line);
        }
    }
}

static void add_table(bf_text *text, const char *name, const char *comment, bf_matrix values) {
    bf_text_add(text, "\n/* %s */\nstatic const double %s", comment, name);
    if (values.columns == 1) {
        bf_text_add(text, "[%zu] = {\n", values.rows);
        add_numbers(text, values.data, values.rows, 4);
    } else {
        bf_text_add(text, "[%zu][%zu] = {\n", values.columns, values.rows);
        for (size_t k = 0; k < values.columns; k++) {
            bf_text_add(text, "    {\n");
            add_numbers(text, bf_at(values, 0, k), values.rows, 8);
            bf_text_add(text, "    },\n");
        }
    }
    bf_text_add(text, "};\n");
}

static const char *find_or_add_table(bf_coder *code, const char *name, const char *comment,
                                     bf_matrix values) {
    for (size_t k = 0; k < code->table_count; k++) {
        if (are_same_values(code->tables[k].values, values)) {
            return code->tables[k].name;
        }
    }
    bf_written_table *tables = code->tables;
    if (BF_MAKE_ROOM(code->arena, tables, code->table_count, NULL) != BF_OK) {
        return or_failure(code, NULL);
    }
    name = bf_code_name(code, name);
    code->tables = tables;
    code->tables[code->table_count++] = (bf_written_table){name, values};
    code->constants += values.rows * values.columns;
    add_table(&code->text, name, comment, values);
    return name;
}

const char *bf_code_table(bf_coder *code, const char *name, const char *comment, bf_matrix values) {
    if (!differs_by_node(values)) {
        return find_or_add_table(code, name, comment, bf_columns(values, 0, 1));
    }
    return bf_code_format(code, "%s[k]", find_or_add_table(code, name, comment, values));
}

const char *bf_code_scalar(bf_coder *code, const char *name, const char *comment, double *values,
                           size_t nodes) {
    if (!differs_by_node(bf_matrix_of(values, 1, nodes))) {
        return bf_code_number(code, *values);
    }
    bf_matrix list = bf_matrix_of(values, nodes, 1);
    return bf_code_format(code, "%s[k]", find_or_add_table(code, name, comment, list));
}

/* Tells the compiler of each parameter that the body does not use. */
static void add_unused(bf_text *text, const char *parameters, bf_excerpt body) {
    for (const char *end = parameters; *end != '\0';) {
        end += 1 + strcspn(end + 1, ",");
        bf_excerpt name = {end, 0};
        while (name.start > parameters && bf_is_in_identifier(name.start[-1])) {
            name = (bf_excerpt){name.start - 1, name.length + 1};
        }
        if (!bf_code_mentions(body, name)) {
            bf_text_add(text, "    (void)%.*s;\n", (int)name.length, name.start);
        }
    }
}

const char *bf_code_function(bf_coder *code, bf_signature signature, const bf_text *body) {
    bf_excerpt statements = whole(bf_code_take(code, body));
    bf_need_helpers(&code->helpers, whole(signature.type));
    bf_need_helpers(&code->helpers, statements);
    if (signature.comment != NULL) {
        bf_text_add(&code->text, "\n/* %s */", signature.comment);
    }
    bf_text_add(&code->text, "\n%s %s(%s) {\n", signature.type, signature.name,
                signature.parameters);
    add_unused(&code->text, signature.parameters, statements);
    bf_text_add(&code->text, "%s}\n", statements.start);
    return signature.name;
}
