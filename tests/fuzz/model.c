/* Any bytes as a model file, with the checksum put right. A model that loads is then used. */
#include "bellfit.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

enum {
    DIGITS = 8,
    MOST_INPUTS = 16
};

static void set_checksum(unsigned char *bytes, size_t size) {
    size_t at = 8 + strlen("{\"__metadata__\":{\"format\":\"bellfit\",\"checksum\":\"");
    char text[DIGITS + 1];
    if (size >= at + DIGITS) {
        uLong sum = crc32_z(crc32_z(0, bytes, at), bytes + at + DIGITS, size - at - DIGITS);
        snprintf(text, sizeof text, "%08lx", sum);
        memcpy(bytes + at, text, DIGITS);
    }
}

static void use(const bf_model *model) {
    static const double POINT[MOST_INPUTS] = {1, 1, 1, 1};
    double results[2];
    bf_summary *summary = NULL;
    bf_model *merged = NULL;
    char *json = NULL;
    if (bf_model_input_count(model) <= MOST_INPUTS) {
        bf_predict_arrays(model, 1, bf_model_input_count(model), POINT, 0, 1, results, results + 1,
                          NULL);
    }
    bf_model_ahead(model, NULL, 2, results, NULL);
    if (bf_model_summary(model, NULL, &summary, NULL) == BF_OK) {
        bf_summary_json(summary, &json, NULL);
    }
    bf_free(json);
    bf_summary_free(summary);
    bf_merge((const bf_model *[]){model, model}, 2, NULL, &merged, NULL);
    bf_model_free(merged);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    unsigned char *copy = malloc(size + (size == 0));
    bf_model *model = NULL;
    if (copy == NULL) {
        return 0;
    }
    set_checksum(memcpy(copy, bytes, size), size);
    if (bf_model_from_bytes(copy, size, &model, NULL) == BF_OK) {
        use(model);
    }
    bf_model_free(model);
    free(copy);
    return 0;
}
