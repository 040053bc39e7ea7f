/* Every option of libbellfit-io: those below, and then the table reader's. */
#include "io/options.h"

#include "io/tables/reading_options.h"

static const io_option OPTIONS[] = {
    {"at", "x=1,z=2", "", "report plot",
     "Draw the density of a new observation here, and hold inputs at these values. Repeat it for "
     "more.",
     VALUE_TEXT, false},
    {"grid", "x=0:10:200", "", "report plot",
     "Draw this input from first to last, at so many points.", VALUE_TEXT, false},
    {"along", "A,B", "", "plot",
     "The inputs to draw along, or for contours the coefficients. Default: the strongest, or the "
     "first.",
     VALUE_TEXT, false},
    {"draws", "N", "5", "report plot",
     "How many functions to draw from the prior and from the posterior.", VALUE_COUNT, false},
    {"width", "PIXELS", "", "plot",
     "The picture's width; its text keeps its size. Default: up to 800.", VALUE_COUNT, false},
    {"ahead", "N", "", "report plot", "Also draw the next N steps of time.", VALUE_COUNT, false},
    {"step", "SIZE", "", "report plot",
     "The step of --ahead; for dates, a duration such as 7d. Default: the data's own.", VALUE_TEXT,
     false},
    {"data_name", "TEXT", "new data", "report plot text_plot",
     "What to call the rows that are given, such as their file.", VALUE_TEXT, true},
    {"command", "TEXT", "", "report plot",
     "The command line that asked for the picture. A report lists it after the commands that make "
     "its models again.",
     VALUE_TEXT, true},
    {"columns", "N", "80", "text_plot", "The terminal's width, of which up to 160 is used.",
     VALUE_COUNT, true},
    {"lines", "N", "24", "text_plot", "The terminal's height.", VALUE_COUNT, true},
    {"color", "", "", "text_plot", "Use ANSI colours.", VALUE_FLAG, true},
    {"unicode", "", "", "text_plot", "Draw with Braille and box characters instead of ASCII.",
     VALUE_FLAG, true},
    {"keep_empty_rows", "", "", "read",
     "Keep rows whose cells are all empty, so that results line up with the file's rows.",
     VALUE_FLAG, true},
};

bool io_option_at(size_t index, io_option *found) {
    if (index < BF_LENGTH(OPTIONS)) {
        *found = OPTIONS[index];
        return true;
    }
    const reading_option *row = reading_option_at(index - BF_LENGTH(OPTIONS));
    if (row != NULL) {
        value_kind kind = *row->value == '\0' ? VALUE_FLAG : VALUE_READING;
        *found = (io_option){row->name, row->value, row->fallback, "read", row->help, kind, false};
    }
    return row != NULL;
}

const char *bf_io_option_describe(size_t index, bf_option_field field) {
    io_option option;
    if (!io_option_at(index, &option)) {
        return NULL;
    }
    const char *fields[] = {[BF_OPTION_NAME] = option.name,
                            [BF_OPTION_VALUE] = option.value,
                            [BF_OPTION_DEFAULT] = option.fallback,
                            [BF_OPTION_HELP] = option.help,
                            [BF_OPTION_CALLS] = option.calls};
    return (size_t)field < BF_LENGTH(fields) ? fields[field] : NULL;
}

static const char *next_word(const char *words) {
    words += strcspn(words, " ");
    return words + strspn(words, " ");
}

bool share_a_word(const char *a, const char *b) {
    for (; *a != '\0'; a = next_word(a)) {
        size_t length = strcspn(a, " ");
        for (const char *word = b; *word != '\0'; word = next_word(word)) {
            if (strcspn(word, " ") == length && strncmp(a, word, length) == 0) {
                return true;
            }
        }
    }
    return false;
}
