#include "io/tables/rows/running_sums.h"

#include "io/tables/rows/sums.h"

#include <math.h>

/* Each step of a series that doubles is nearly the sum of those before it. So a total must be more
 * than twice the largest of its parts, which takes at least three. */
static const double TOTAL_TO_PART = 2.1;
/* Odds against chance, at which a row is in doubt, and at which it is a total without a label. */
static const double DOUBTFUL_ODDS = 30;
static const double CERTAIN_ODDS = 1e5;
/* Columns count as proportional if their largest parts' shares of the sums differ by so little. */
static const double LIKE_SHARES = 0.03;
/* No design takes so large a step that the rows before it have a smaller share than this. */
static const double LEAST_SHARE = 1e-3;
/* A decimal number read as a double is off by less than this share. */
static const double BINARY_ERROR = 1e-12;

enum {
    MOST_MULTIPLES = 12 /* of one price or dose, in a table's largest part */
};

static row_sums joined(row_sums first, const row_sums *second) {
    first.rows += second->rows;
    for (size_t k = 0; k < SUMMED_COLUMNS; k++) {
        first.sums[k] += second->sums[k];
        first.largest[k] = fmax(first.largest[k], second->largest[k]);
    }
    return first;
}

static void move_sums(row_sums *from, row_sums *to) {
    *to = joined(*to, from);
    *from = (row_sums){0};
}

static void add_row(row_sums *sums, const summed_columns *columns, size_t row) {
    sums->rows++;
    for (size_t k = 0; k < columns->count; k++) {
        double value = columns->values[k][row];
        sums->sums[k] += isnan(value) ? 0 : value;
        sums->largest[k] = fabs(value) > sums->largest[k] ? fabs(value) : sums->largest[k];
    }
}

static bool dwarfs(double value, const row_sums *parts, size_t column) {
    return fabs(value) > TOTAL_TO_PART * parts->largest[column];
}

static bool has_large_value(const row_sums *parts, const summed_columns *columns, size_t row) {
    bool is_large = false;
    for (size_t k = 0; k < columns->count; k++) {
        is_large |= dwarfs(columns->values[k][row], parts, k);
    }
    return is_large;
}

/* The place of the last digit that is not zero: 0.01 for 3.25, and 100 for 1200. */
static double last_place(double value) {
    double size = fabs(value);
    double place = pow(10, floor(log10(size)));
    while (fabs(remainder(size, place)) > BINARY_ERROR * size) {
        place /= 10;
    }
    return place;
}

/* The step between the values that such a sum could have: its last place, or else a larger amount
 * of which both it and the largest part are small multiples. */
static double step_between_sums(double stated, double largest) {
    double place = last_place(stated);
    for (int multiple = 1; multiple <= MOST_MULTIPLES && largest / multiple > place; multiple++) {
        if (fabs(remainder(stated, largest / multiple)) <= BINARY_ERROR * fabs(stated)) {
            return largest / multiple;
        }
    }
    return place;
}

/* The odds against the number's meeting its column's sum by chance; 0 if it does not meet it. */
static double odds_of_sum(const row_sums *parts, size_t column, double stated) {
    double sum = parts->sums[column];
    if (!isnormal(stated) || !is_within_largest_gap(sum, stated) ||
        !is_rounded_sum(sum, parts->rows, stated, fmin(last_place(stated), 1))) {
        return 0;
    }
    return fabs(stated) /
           fmax(step_between_sums(stated, parts->largest[column]), 2 * fabs(sum - stated));
}

static bool are_proportional(const row_sums *parts, size_t first, size_t second) {
    double share = fabs(parts->largest[first] / parts->sums[first]);
    double other = fabs(parts->largest[second] / parts->sums[second]);
    return share >= LEAST_SHARE && fabs(share / other - 1) <= LIKE_SHARES;
}

/* The odds over all columns, or 0. Where doses of 1, 2, 3 and 4 are followed by 10, a response in
 * proportion to them is a sum too. So such columns count once, by their shortest odds. */
static double odds_of_total(const row_sums *parts, const summed_columns *columns, size_t row) {
    double odds[SUMMED_COLUMNS] = {0};
    bool is_large = false;
    for (size_t k = 0; k < columns->count; k++) {
        odds[k] = odds_of_sum(parts, k, columns->values[k][row]);
        is_large |= odds[k] > 0 && dwarfs(columns->values[k][row], parts, k);
        for (size_t earlier = 0; earlier < k && odds[k] > 0; earlier++) {
            if (odds[earlier] > 0 && are_proportional(parts, earlier, k)) {
                odds[earlier] = fmin(odds[earlier], odds[k]);
                odds[k] = 0;
            }
        }
    }
    double product = is_large;
    for (size_t k = 0; k < columns->count; k++) {
        product *= fmax(odds[k], 1);
    }
    return product;
}

/* Tries the row as the total of the run, of the group and of all the rows. Each earlier miss was
 * another chance to meet a sum, and shortens the odds. */
static double best_odds(running_sums *sums, const summed_columns *columns, size_t row) {
    row_sums scopes[3] = {sums->run, joined(sums->run, &sums->group)};
    scopes[2] = joined(scopes[1], &sums->earlier);
    double odds = 0;
    bool is_large = false;
    for (size_t i = 0; i < BF_LENGTH(scopes); i++) {
        if (scopes[i].rows > TOTAL_TO_PART && has_large_value(&scopes[i], columns, row)) {
            odds = fmax(odds, odds_of_total(&scopes[i], columns, row) / (1 + sums->misses));
            is_large = true;
        }
    }
    sums->misses += is_large && odds < DOUBTFUL_ODDS;
    return odds;
}

/* Returns how the row is noted, or LINE_KIND_COUNT if it is an ordinary one. */
static line_kind judge(const record_stream *stream, size_t row, double odds) {
    bool is_labelled = stream->fates[row] == ROW_LIKE_TOTAL;
    bool needs_less = is_labelled || stream->settings->totals == YES;
    if (odds >= (needs_less ? DOUBTFUL_ODDS : CERTAIN_ODDS)) {
        return LINES_OF_TOTALS;
    }
    if (is_labelled) {
        return LINES_LIKE_TOTALS;
    }
    return odds >= DOUBTFUL_ODDS ? LINES_LIKE_SUMS : LINE_KIND_COUNT;
}

size_t mark_summed_rows(running_sums *sums, const summed_columns *columns, record_stream *stream) {
    size_t first_total = stream->count;
    for (size_t row = 0; row < stream->count; row++) {
        double odds = has_large_value(&sums->run, columns, row) ? best_odds(sums, columns, row) : 0;
        line_kind kind = judge(stream, row, odds);
        if (kind != LINE_KIND_COUNT) {
            add_line(&stream->noted[kind], stream->lines[row]);
        }
        if (odds >= DOUBTFUL_ODDS) {
            move_sums(&sums->run, &sums->group);
            move_sums(&sums->group, &sums->earlier);
        } else {
            if (stream->lines[row] != sums->last_line + 1) {
                move_sums(&sums->run, &sums->group);
            }
            add_row(&sums->run, columns, row);
        }
        if (kind == LINES_OF_TOTALS) {
            stream->fates[row] = ROW_DROPPED;
            first_total = bf_min(first_total, row);
        }
        sums->last_line = stream->lines[row];
    }
    return first_total;
}
