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
