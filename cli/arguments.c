/* Reads a command line. */
#include "cli/command.h"

#include "common/spelling.h"

#include <string.h>

static bool is_spelt(const char *name, const char *typed) {
    for (; *name != '\0'; name++, typed++) {
        if (*typed != *name && !(*name == '_' && *typed == '-')) {
            return false;
        }
    }
    return *typed == '\0';
}

static bf_status find_option(const command *chosen, const char *flag, option *found,
                             bf_error *error) {
    const char *typed = flag + strspn(flag, "-");
    if (strcmp(flag, "-o") == 0 || strcmp(flag, "-h") == 0) {
        typed = flag[1] == 'o' ? "output" : "help";
    } else if (typed != flag + 2) {
        typed = flag;
    }
    bf_spelling spelling = bf_spelling_start(flag + strspn(flag, "-"));
    bool belongs_elsewhere = false;
    for (size_t i = 0; option_at(i, found); i++) {
        if (!command_takes(chosen, found)) {
            belongs_elsewhere |= is_spelt(found->name, typed);
        } else if (is_spelt(found->name, typed)) {
            return BF_OK;
        } else {
            bf_spelling_consider(&spelling, found->name);
        }
    }
    if (belongs_elsewhere) {
        return BF_FAIL(error, BF_ERROR_USAGE, "%s does not take %s; see 'bellfit %s --help'",
                       chosen->name, flag, chosen->name);
    }
    bf_flag nearest = bf_flag_of(spelling.nearest != NULL ? spelling.nearest : "");
    spelling.nearest = spelling.nearest != NULL ? nearest.text : NULL;
    return BF_FAIL(error, BF_ERROR_USAGE, "unknown option '%.60s'%s; see 'bellfit %s --help'", flag,
                   bf_spelling_hint(&spelling), chosen->name);
}

/* Reads the option at words[*index], and its value. */
static bf_status read_option(int count, char **words, int *index, bf_arena *arena,
                             arguments *parsed, bf_error *error) {
    const char *word = words[*index];
    const char *equals = strchr(word, '=');
    const char *flag = NULL;
    given_option *given = &parsed->options[parsed->option_count++];
    BF_TRY(BF_ASSIGN(flag, bf_arena_text(arena, word, strcspn(word, "=")), error));
    BF_TRY(find_option(parsed->command, flag, &given->which, error));
    if (*given->which.value == '\0') {
        given->value = "true";
        return equals == NULL ? BF_OK : BF_FAIL(error, BF_ERROR_USAGE, "%s takes no value", flag);
    }
    if (equals != NULL) {
        given->value = equals + 1;
        return BF_OK;
    }
    if (*index + 1 == count || strncmp(words[*index + 1], "--", 2) == 0) {
        return BF_FAIL(error, BF_ERROR_USAGE, "%s needs a value: %s %s", flag, flag,
                       given->which.value);
    }
    given->value = words[++*index];
    return BF_OK;
}

static bf_status check_operands(const arguments *parsed, bf_error *error) {
    const command *chosen = parsed->command;
    if (parsed->operand_count < chosen->least_operands) {
        return BF_FAIL(error, BF_ERROR_USAGE, "too few arguments: bellfit %s %s", chosen->name,
                       chosen->operands);
    }
    if (parsed->operand_count > chosen->most_operands) {
        return BF_FAIL(error, BF_ERROR_USAGE, "unexpected argument '%.60s': bellfit %s %s",
                       parsed->operands[chosen->most_operands], chosen->name, chosen->operands);
    }
    return BF_OK;
}

bf_status arguments_parse(const command *chosen, int count, char **words, bf_arena *arena,
                          arguments *parsed, bf_error *error) {
    *parsed = (arguments){.command = chosen};
    BF_TRY(BF_NEW(arena, parsed->operands, (size_t)count + 1, error));
    BF_TRY(BF_NEW(arena, parsed->options, (size_t)count, error));
    bool takes_options = true;
    for (int i = 0; i < count; i++) {
        if (takes_options && strcmp(words[i], "--") == 0) {
            takes_options = false;
        } else if (takes_options && words[i][0] == '-' && words[i][1] != '\0') {
            BF_TRY(read_option(count, words, &i, arena, parsed, error));
        } else {
            parsed->operands[parsed->operand_count++] = words[i];
        }
    }
    return arguments_value(parsed, "help") != NULL ? BF_OK : check_operands(parsed, error);
}

const char *arguments_value(const arguments *parsed, const char *name) {
    for (size_t i = parsed->option_count; i-- > 0;) {
        if (strcmp(parsed->options[i].which.name, name) == 0) {
            return parsed->options[i].value;
        }
    }
    return NULL;
}

bf_status arguments_count(const arguments *parsed, const char *name, size_t fallback, size_t *count,
                          bf_error *error) {
    const char *text = arguments_value(parsed, name);
    *count = fallback;
    return text != NULL ? read_count(name, text, count, error) : BF_OK;
}
