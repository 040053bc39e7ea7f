/* The tool's fast reading of numbers, against the C library's. */
#include "tests/c/check.h"

#include "base/random.h"
#include "io/numbers.h"

TEST(any_short_text_is_read_as_strtod_reads_it_or_not_at_all) {
    static const char LETTERS[] =
        "01234567890123456789012345678901234567890123456789..-e/:\xB5\xFF";
    size_t accepted = 0;
    for (uint64_t trial = 1; trial < 300000; trial++) {
        char text[64] = "";
        size_t length = 1 + bf_mix_bits(trial) % 20;
        for (size_t i = 0; i < length; i++) {
            text[i] = LETTERS[bf_mix_bits(32 * trial + i) % (sizeof LETTERS - 1)];
        }
        if (trial % 3 == 0) {
            text[0] = '-';
        }
        memset(text + length, ',', 24);
        char *end = NULL;
        double expected = strtod(text, &end);
        double value = 0;
        const char *start = text;
        size_t count =
            number_read_run(&(number_run){&value, 1, 1, ',', '.'}, &start, text + length + 24);
        CHECK(count == (end == text + length && isfinite(expected)), "%s", text);
        CHECK(count == 0 || (value == expected && start == end + 1), "%s", text);
        accepted += count;
    }
    assert_true(accepted > 50000);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_short_text_is_read_as_strtod_reads_it_or_not_at_all)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
