/* The public calls that give the details of an error or a warning. */
#include "common/flags.h"
#include "common/status.h"

int bf_error_errno(const bf_error *error) {
    return error != NULL ? bf_details_of(error).number : 0;
}

static void describe_flag(const char *message, size_t start, bf_option_mention *mention) {
    const size_t dashes = 2;
    *mention = (bf_option_mention){.start = start, .length = bf_flag_length(message + start)};
    const char *name = message + start + dashes;
    for (size_t i = 0; i + dashes < mention->length && i + 1 < sizeof mention->name; i++) {
        mention->name[i] = (char)(name[i] == '-' ? '_' : name[i]);
    }
}

bool bf_error_option(const bf_error *error, size_t index, bf_option_mention *mention) {
    if (error == NULL || mention == NULL) {
        return false;
    }
    bf_error_details details = bf_details_of(error);
    if (index < details.flag_count) {
        describe_flag(error->message, details.flag_starts[index], mention);
    }
    return index < details.flag_count;
}

/* A model's file keeps a warning as text alone, so its flags are found from that. */
bool bf_warning_option(const char *warning, size_t index, bf_option_mention *mention) {
    if (warning == NULL || mention == NULL) {
        return false;
    }
    const char *flag = bf_next_flag(warning, NULL);
    for (size_t k = 0; flag != NULL && k < index; k++) {
        flag = bf_next_flag(warning, flag);
    }
    if (flag != NULL) {
        describe_flag(warning, (size_t)(flag - warning), mention);
    }
    return flag != NULL;
}
