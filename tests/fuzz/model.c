/* Any bytes as a model file, with the checksum put right. A model that loads is then used. */
#include "tests/fuzz/questions.h"

#include <math.h>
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

/* One row, with each input at its least value or its first level, and a reading. */
static bf_table *point_for(const bf_model *model, double ranges[][3], const char **levels) {
    static const double NUMBERS[] = {0, 1};
    bf_table *point = NULL;
    bf_table_new(1, &point, NULL);
    for (size_t d = 0; d < bf_model_input_count(model); d++) {
        const char *name = bf_model_input_name(model, d);
        bf_model_input_range(model, d, ranges[d]);
        levels[d] = bf_model_input_level(model, d, 0);
        if (levels[d] != NULL) {
            bf_table_add_categories(point, name, NUMBERS, 1, levels + d, 1, NULL);
        } else if (bf_model_input_type(model, d) == BF_COLUMN_DATE) {
            bf_table_add_dates(point, name, ranges[d], 1, NULL);
        } else {
            bf_table_add_numbers(point, name, ranges[d], 1, NULL);
        }
    }
    bf_table_add_numbers(point, "observed", NUMBERS + 1, 1, NULL);
    return point;
}

/* Together the questions would be slow, so `choice` picks one. */
static void ask(const bf_model *model, size_t choice) {
    double ranges[MOST_INPUTS][3];
    const char *levels[MOST_INPUTS];
    bf_table *point = point_for(model, ranges, levels);
    const char *first = bf_model_input_name(model, 0);
    char versus[64];
    char *code = NULL;
    double draws[2];
    snprintf(versus, sizeof versus, "%s=2", first);
    switch (choice % 6) {
    case 0:
        ask_suggest(model, QUICK_OPTIONS("maximize", "true"));
        break;
    case 1:
        ask_invert(model, point, QUICK_OPTIONS("solve", first));
        break;
    case 2:
        ask_contrast(model, point, QUICK_OPTIONS("versus", versus));
        break;
    case 3:
        ask_sensitivity(model, QUICK_OPTIONS("seed", "1"));
        break;
    case 4:
        bf_sample(model, point, NULL, 2, draws, NULL);
        break;
    default:
        bf_export(model, NULL, &code, NULL);
    }
    bf_free(code);
    bf_table_free(point);
}

static void use(const bf_model *model, size_t choice) {
    static const double POINT[MOST_INPUTS] = {1, 1, 1, 1};
    double results[2];
    bf_summary *summary = NULL;
    bf_model *merged = NULL;
    char *json = NULL;
    if (bf_model_input_count(model) <= MOST_INPUTS) {
        bf_predict_arrays(model, 1, bf_model_input_count(model), POINT, 0, 1, results, results + 1,
                          NULL);
    }
    if (bf_model_input_count(model) > 0 && bf_model_input_count(model) <= MOST_INPUTS) {
        ask(model, choice);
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

size_t LLVMFuzzerMutate(uint8_t *bytes, size_t size, size_t most);

/* Nearly any change of bytes leaves a file that is refused at once. So most changes keep the
 * layout, and replace one digit of the header or one cell of an array. */
size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t most, unsigned seed) {
    static const double CELLS[] = {0, -1, 0.5, 3, 1e-300, 1e9, 1e300, -1e300, INFINITY, NAN};
    uint64_t length = UINT64_MAX;
    if (size > sizeof length) {
        memcpy(&length, bytes, sizeof length);
    }
    int kind = rand_r(&seed) % 4;
    if (kind == 0 || length == 0 || length >= size || size - length < 2 * sizeof length) {
        return LLVMFuzzerMutate(bytes, size, most);
    }
    uint8_t *header = bytes + sizeof length;
    size_t place = (size_t)rand_r(&seed);
    size_t value = (size_t)rand_r(&seed);
    if (kind > 1) {
        size_t cells = (size - sizeof length - length) / sizeof(double);
        memcpy(header + length + place % cells * sizeof(double),
               &CELLS[value % (sizeof CELLS / sizeof *CELLS)], sizeof(double));
        return size;
    }
    for (size_t i = place % length + 1; i < length; i++) {
        if (header[i - 1] == ':' && header[i] >= '0' && header[i] <= '9') {
            header[i] = (uint8_t)('0' + value % 10);
            break;
        }
    }
    return size;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    unsigned char *copy = malloc(size + (size == 0));
    bf_model *model = NULL;
    if (copy == NULL) {
        return 0;
    }
    set_checksum(memcpy(copy, bytes, size), size);
    if (bf_model_from_bytes(copy, size, &model, NULL) == BF_OK) {
        use(model, crc32_z(0, bytes, size));
    }
    bf_model_free(model);
    free(copy);
    return 0;
}
