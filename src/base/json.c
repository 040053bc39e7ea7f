#include "base/json.h"

#include <math.h>
#include <stdlib.h>

json_t *bf_json_number(double value) {
    return isfinite(value) ? json_real(value) : json_null();
}

json_t *bf_json_count(double count) {
    return count == floor(count) && count < 0x1p62 ? json_integer((json_int_t)count)
                                                   : bf_json_number(count);
}

json_t *bf_json_text(const char *text) {
    return text != NULL ? json_string(text) : json_null();
}

char *bf_json_dump(const json_t *root, size_t flags) {
    /* Into the library's own memory, since the host program may have replaced Jansson's malloc. */
    size_t size = json_dumpb(root, NULL, 0, flags);
    char *text = size > 0 ? calloc(size + 1, 1) : NULL;
    if (text != NULL && json_dumpb(root, text, size, flags) != size) {
        free(text);
        return NULL;
    }
    return text;
}
