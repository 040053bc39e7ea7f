#include "cli/numbers.h"

#include <charconv>
#include <cmath>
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

// Flattened, since a call for each cell would cost about as much as reading it.
__attribute__((flatten)) size_t number_read_run(const number_run *run, const char **start,
                                                const char *end) {
    const number_run cells = *run;
    const fast_float::parse_options format(fast_float::chars_format::general, cells.decimal);
    const bool is_spaced = cells.delimiter == ' ';
    const char *cell = *start;
    size_t count = 0;
    for (; count < cells.count && cell != nullptr; count++) {
        double value = 0;
        const auto [after, fault] =
            fast_float::from_chars_advanced(skip_spaces(cell, end, is_spaced), end, value, format);
        const bool is_whole =
            after == end || *after == cells.delimiter || (is_spaced && *after == '\t');
        if (fault != std::errc() || !is_whole || !std::isfinite(value)) {
            break;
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
