/* Damage to a model file is always noticed, and never crashes the loader. */
#include "tests/c/check.h"

#include <stdio.h>
#include <zlib.h>

typedef struct {
    unsigned char *bytes;
    size_t size;
} file;

static file save(bf_options *options) {
    sample_data data = make_sample(1);
    bf_table *table = table_of(&data, 0, 9);
    bf_model *model = NULL;
    void *bytes = NULL;
    size_t size = 0;
    OK(bf_fit(table, options, &model, &last_error));
    OK(bf_model_to_bytes(model, &bytes, &size, &last_error));
    bf_model_free(model);
    bf_table_free(table);
    bf_options_free(options);
    return (file){bytes, size};
}

/* Loads a copy of exactly that size, and if that works, uses the model. */
static bf_status load(file f) {
    bf_model *model = NULL;
    bf_summary *summary = NULL;
    double results[2];
    void *copy = malloc(f.size + (f.size == 0));
    CHECK(copy != NULL, "out of memory");
    bf_status status =
        bf_model_from_bytes(memcpy(copy, f.bytes, f.size), f.size, &model, &last_error);
    if (status == BF_OK) {
        bf_predict_arrays(model, 1, 2, (double[]){1}, 0, 0, results, results + 1, NULL);
        bf_model_summary(model, NULL, &summary, NULL);
    }
    bf_summary_free(summary);
    bf_model_free(model);
    free(copy);
    return status;
}

static unsigned char *after(file f, const char *key) {
    return (unsigned char *)strstr((char *)f.bytes + 8, key) + strlen(key);
}

/* As docs/model-file.md defines it. */
static void set_checksum(file f, unsigned char *digits) {
    size_t at = (size_t)(digits - f.bytes);
    char text[9];
    uLong sum = crc32_z(crc32_z(0, f.bytes, at), digits + 8, f.size - at - 8);
    snprintf(text, sizeof text, "%08lx", sum);
    memcpy(digits, text, 8);
}

TEST(every_flipped_byte_and_every_cut_is_noticed) {
    file f = save(OPTIONS("kernel", "matern52", "hyper", "map"));
    OK(load(f));
    for (size_t i = 0; i < f.size; i++) {
        f.bytes[i] ^= 0x10;
        assert_int_equal(load(f), BF_ERROR_FORMAT);
        f.bytes[i] ^= 0x10;
        assert_int_equal(load((file){f.bytes, i}), BF_ERROR_FORMAT);
    }
    bf_free(f.bytes);
}

TEST(a_newer_version_is_named) {
    file f = save(OPTIONS("model", "linear"));
    *after(f, "\"version\":\"") = '7';
    FAILS(load(f), BF_ERROR_VERSION, "version 7, from a newer Bellfit");
    bf_free(f.bytes);
}

TEST(a_wrong_header_with_a_right_checksum_does_no_harm) {
    file files[] = {
        save(OPTIONS("basis", "x2", "kernel", "se", "hyper", "map", "noise", "varying")),
        save(OPTIONS("model", "linear", "basis", "poly(x1, degree=2) + x1*x2"))};
    for (size_t k = 0; k < BF_LENGTH(files); k++) {
        file f = files[k];
        unsigned char *checksum = after(f, "\"checksum\":\"");
        uint64_t header_size = 0;
        size_t refused = 0;
        memcpy(&header_size, f.bytes, sizeof header_size);
        set_checksum(f, checksum);
        OK(load(f));
        for (size_t i = 0; i < 3 * (8 + header_size); i++) {
            unsigned char original = f.bytes[i / 3];
            f.bytes[i / 3] = (unsigned char)"019"[i % 3];
            set_checksum(f, checksum);
            refused += load(f) != BF_OK;
            f.bytes[i / 3] = original;
        }
        assert_true(refused > header_size);
        bf_free(f.bytes);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_flipped_byte_and_every_cut_is_noticed),
        cmocka_unit_test(a_newer_version_is_named),
        cmocka_unit_test(a_wrong_header_with_a_right_checksum_does_no_harm),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
