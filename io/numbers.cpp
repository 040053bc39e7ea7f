#include "io/numbers.h"

#include <charconv>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <fast_float/fast_float.h>

const char *number_read(const char *start, const char *end, double *value) {
    if (end - start > 1 && start[0] == '+' && start[1] != '-') {
        start++;
    }
    const auto result = fast_float::from_chars(start, end, *value);
    // A number out of range has become infinity or zero, which the caller judges.
    return result.ec == std::errc::invalid_argument ? nullptr : result.ptr;
}

static const char *skip_spaces(const char *start, const char *end, bool tabs_too) {
    while (start < end && (*start == ' ' || (tabs_too && *start == '\t'))) {
        start++;
    }
    return start;
}

// Appends the digits among the next 8 bytes to `number`, all at once, and returns how many.
static int take_digits(const char *text, uint64_t &number) {
    static const uint64_t SCALES[] = {1,      10,      100,      1000,     10000,
                                      100000, 1000000, 10000000, 100000000};
    const uint64_t ones = 0x0101010101010101;
    uint64_t bytes = 0;
    std::memcpy(&bytes, text, sizeof bytes);
    bytes ^= '0' * ones;
    const uint64_t others = (bytes | (bytes + 0x76 * ones)) & 0x80 * ones;
    const int count = others != 0 ? __builtin_ctzll(others) / 8 : 8;
    bytes = count > 0 ? bytes << (64 - 8 * count) : 0;
    bytes = (bytes * 10 + (bytes >> 8)) & 0x00FF00FF00FF00FF;
    bytes = (bytes * 100 + (bytes >> 16)) & 0x0000FFFF0000FFFF;
    number = number * SCALES[count] + ((bytes * 10000 + (bytes >> 32)) & 0xFFFFFFFF);
    return count;
}

// Reads up to 8 digits on each side of the mark without a branch on their number or sign, which
// no CPU can predict. One division of exact doubles rounds correctly. NULL for any other text.
static const char *read_short_number(const char *start, const char *end, const number_run &cells,
                                     double &value) {
    static const double DIVISORS[2][9] = {{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8},
                                          {-1, -1e1, -1e2, -1e3, -1e4, -1e5, -1e6, -1e7, -1e8}};
    if (end - start < 19) {
        return nullptr;
    }
    uint64_t digits = 0;
    const bool is_negative = *start == '-';
    const int whole = take_digits(start + is_negative, digits);
    const char *after = start + is_negative + whole;
    int fraction = 0;
    if (*after == cells.decimal) {
        fraction = take_digits(after + 1, digits);
        after += 1 + fraction;
    }
    value = static_cast<double>(static_cast<int64_t>(digits)) / DIVISORS[is_negative][fraction];
    return *after == cells.delimiter && whole > 0 && whole + fraction <= 15 ? after : nullptr;
}

// Flattened, since a call for each cell would cost about as much as reading it.
__attribute__((flatten)) size_t number_read_run(const number_run *run, const char **start,
                                                const char *end) {
    const number_run cells = *run;
    const fast_float::parse_options format(fast_float::chars_format::general, cells.decimal);
    const bool is_spaced = cells.delimiter == ' ';
    const char *cell = *start;
    bool are_short = true;
    size_t count = 0;
    for (; count < cells.count && cell != nullptr; count++) {
        double value = 0;
        const char *after = are_short ? read_short_number(cell, end, cells, value) : nullptr;
        if (after == nullptr) {
            const auto result = fast_float::from_chars_advanced(skip_spaces(cell, end, is_spaced),
                                                                end, value, format);
            after = result.ptr;
            are_short = after - cell <= 12;
            const bool is_whole =
                after == end || *after == cells.delimiter || (is_spaced && *after == '\t');
            if (result.ec == std::errc::invalid_argument || !is_whole || !std::isfinite(value)) {
                break;
            }
        }
        cells.values[count * cells.stride] = value;
        cell = (is_spaced ? skip_spaces(after, end, true) : after) == end ? nullptr : after + 1;
    }
    *start = cell;
    return count;
}

char *number_write(char buffer[NUMBER_SIZE], double value) {
    if (std::isnan(value)) {
        return buffer;
    }
    char *end = buffer + NUMBER_SIZE;
    // The shortest form of 100000 is 1e+05, which people do not expect in a table.
    if (std::fabs(value) >= 1e-4 && std::fabs(value) < 1e15) {
        return std::to_chars(buffer, end, value, std::chars_format::fixed).ptr;
    }
    return std::to_chars(buffer, end, value).ptr;
}
