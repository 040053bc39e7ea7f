#include "io/tables/rows/totals.h"

#include "common/calendar.h"
#include "io/tables/rows/summary_label.h"
#include "io/tables/rows/sums.h"
#include "io/tables/rows/typed_row.h"

enum {
    MOST_IN_SUCCESSION = 8, /* summaries, with no ordinary row between them */
    LABEL_CELLS = 4,        /* only a total's label may stand after so many cells */
    FEW_PARTS = 3,          /* whose sum one of several columns may meet by chance */
    LONGEST_BLOCK = 24,     /* of statistics under a table */
    /* Once a label has failed so many times more than it has passed, it is a level. The search ends
     * when so many labels have. */
    MOST_FAILURES = 16
};

/* A row that is labelled like a summary, or lacks a label. */
typedef struct {
    size_t row;
    size_t cell;
    text_span text;
    summary_label label;
    size_t vote;          /* the index of its text among the labels */
    bool is_out_of_place; /* in a column of values */
    bool is_borne_out;
} candidate;

/* Rows with the same label share one fate, so that none agrees or disagrees by chance. */
typedef struct {
    size_t rows;
    size_t passes;
    size_t failures;
} label_vote;

typedef struct {
    record_stream *stream;
    bool is_last;
    bf_arena arena;
    candidate *candidates;
    size_t count;
    bool *is_candidate; /* for each row */
    bf_dictionary labels;
    label_vote *votes;
    /* Among many titles such as "Total Recall", a few agree by chance, so they also vote as one. */
    label_vote lone_names[SUMMARY_KIND_COUNT];
} totals_search;

typedef bool (*candidate_test)(const record_stream *stream, candidate *found);

static bool has_summary_label(const record_stream *stream, candidate *found) {
    const row_pattern *pattern = &stream->pattern;
    text_span record = stream->records[found->row];
    const char *start = has_summary_word(record) ? record.start : NULL;
    for (size_t j = 0; j < TYPED_CELLS && start != NULL; j++) {
        csv_cell cell = cell_at(&stream->syntax, start, record.end);
        found->cell = j;
        found->text = span_trimmed(cell.text);
        found->label = read_summary_label(found->text);
        found->is_out_of_place = has_bit(pattern->valued, j) || j < pattern->margin;
        bool may_label = j < pattern->margin + LABEL_CELLS ? found->label.kind != NO_SUMMARY
                                                           : found->label.kind == SUMMARY_TOTAL;
        /* "5 min" is a number. */
        if (may_label && (is_word_letter(*found->text.start)
                              ? !is_missing(found->text, false, stream->settings)
                              : kind_of_text(found->text, stream->settings) == CELL_WORD)) {
            return true;
        }
        start = cell.next;
    }
    return false;
}

static bool lacks_label(const record_stream *stream, candidate *found) {
    text_span record = stream->records[found->row];
    if (stream->pattern.margin == 0 && record.start < record.end &&
        (bf_is_digit(*record.start) || is_word_letter(*record.start))) {
        return false; /* as for nearly all rows, and quickly */
    }
    found->cell = stream->pattern.margin;
    found->text = nth_cell(&stream->syntax, record, found->cell).text;
    found->label = (summary_label){SUMMARY_OF_ALL, found->text, false};
    return span_length(found->text) == 0 && shape_of(&stream->syntax, record).filled > 0;
}

static bf_status find_candidates(totals_search *search, candidate_test test, bf_error *error) {
    const record_stream *stream = search->stream;
    BF_TRY(BF_NEW(&search->arena, search->is_candidate, stream->count, error));
#pragma omp parallel for schedule(static) num_threads(records_threads(stream))
    for (size_t row = 0; row < stream->count; row++) {
        search->is_candidate[row] = test(stream, &(candidate){.row = row});
    }
    for (size_t row = 0; row < stream->count; row++) {
        if (!search->is_candidate[row]) {
            continue;
        }
        candidate found = {.row = row};
        test(stream, &found);
        BF_TRY(bf_dictionary_add(&search->labels, found.text.start, span_length(found.text),
                                 &search->arena, &found.vote, error));
        BF_TRY(BF_MAKE_ROOM(&search->arena, search->candidates, search->count, error));
        search->candidates[search->count++] = found;
    }
    return BF_OK;
}

/* The nearest unbroken run of ordinary rows on one side of the row. */
static row_range run_beside(const totals_search *search, size_t row, bool is_above) {
    const bool *marks = search->is_candidate;
    row_range run = {row, row, marks};
    if (is_above) {
        while (run.end > 0 && marks[run.end - 1] && row - run.end < MOST_IN_SUCCESSION) {
            run.end--;
        }
        for (run.first = run.end; run.first > 0 && !marks[run.first - 1];) {
            run.first--;
        }
        return run;
    }
    while (run.first < search->stream->count && marks[run.first] &&
           run.first - row <= MOST_IN_SUCCESSION) {
        run.first++;
    }
    for (run.end = run.first; run.end < search->stream->count && !marks[run.end];) {
        run.end++;
    }
    return run;
}

static bool is_bare(const candidate *own) {
    return span_length(own->text) > 0 && span_length(own->label.subject) == 0;
}

/* Whether no other row has its label. */
static bool is_lone(const totals_search *search, const candidate *own) {
    return search->votes[own->vote].rows == 1;
}

/* Whether that label is also more than a bare word. */
static bool is_lone_name(const totals_search *search, const candidate *own) {
    return span_length(own->label.subject) > 0 && is_lone(search, own);
}

/* A total may leave some columns unsummed. A weaker label needs more of them to agree. */
static bool agrees(const totals_search *search, const candidate *own, row_range range) {
    agreement found = compare_with_rows(search->stream, own->row, range);
    bool is_long = range.end - range.first > FEW_PARTS;
    bool are_means = 2 * found.means > found.compared && range.first < own->row;
    switch (own->label.kind) {
    case SUMMARY_TOTAL:
        return (found.large_sums > 0 &&
                (is_bare(own) || is_long || 2 * found.sums >= found.compared)) ||
               (found.sums > 0 && found.sums == found.compared);
    case SUMMARY_OF_ALL:
        return (2 * found.sums > found.compared &&
                (found.large_sums > 0 || found.sums == found.compared)) ||
               (are_means && span_length(own->text) > 0 &&
                (found.means > 1 || !is_lone(search, own)));
    default:
        return are_means;
    }
}

/* The total of a group of one row only repeats it. */
static bool repeats_lone_row(const totals_search *search, const candidate *own) {
    row_range above = run_beside(search, own->row, true);
    if (own->label.kind != SUMMARY_TOTAL || above.end - above.first != 1) {
        return false;
    }
    agreement found = compare_with_rows(search->stream, own->row, above);
    return found.repeats > 0 && found.repeats >= found.compared;
}

/* Whether it is the only "North Total", under rows of "North", as spreadsheets label subtotals. */
static bool names_its_group(const totals_search *search, const candidate *own) {
    const record_stream *stream = search->stream;
    size_t wanted = repeats_lone_row(search, own) ? 1 : 2;
    bool is_named = (own->label.kind == SUMMARY_TOTAL || own->label.kind == SUMMARY_MEAN) &&
                    own->row >= wanted && is_lone_name(search, own);
    for (size_t up = 1; is_named && up <= wanted; up++) {
        text_span above = nth_text(&stream->syntax, stream->records[own->row - up], own->cell);
        is_named = span_equals(own->label.subject, above);
    }
    return is_named;
}

static bool is_borne_out(const totals_search *search, const candidate *own) {
    const record_stream *stream = search->stream;
    if (own->label.kind == SUMMARY_OTHER) {
        return false;
    }
    row_range above = run_beside(search, own->row, true);
    bool is_at_an_end = own->row == 0 || own->row + 1 == stream->count;
    return names_its_group(search, own) || agrees(search, own, above) ||
           agrees(search, own, run_beside(search, own->row, false)) ||
           (is_at_an_end &&
            agrees(search, own, (row_range){0, stream->count, search->is_candidate}));
}

/* "Total Recall" and "Pro Max" are names. */
static bool is_plainly_a_total(const candidate *own) {
    return own->label.kind == SUMMARY_TOTAL && (is_bare(own) || own->label.is_word_last);
}

/* Whether the rows that it would sum may have begun in an earlier batch. */
static bool is_cut_off(const totals_search *search, const candidate *own) {
    return search->stream->rows_given > 0 && run_beside(search, own->row, true).first == 0;
}

static void hold_vote(totals_search *search) {
    size_t passes = 0;
    size_t trials = 0;
    for (size_t i = 0; i < search->count && trials < MOST_FAILURES * (passes + MOST_FAILURES);
         i++) {
        candidate *own = &search->candidates[i];
        label_vote *vote = &search->votes[own->vote];
        if (vote->failures >= vote->passes + MOST_FAILURES) {
            continue;
        }
        const candidate *previous = i > 0 ? own - 1 : NULL;
        bool follows_total = previous != NULL && previous->row + 1 == own->row &&
                             previous->is_borne_out && previous->vote != own->vote;
        own->is_borne_out = (follows_total && (is_bare(own) || is_plainly_a_total(own))) ||
                            is_borne_out(search, own);
        bool fails =
            !own->is_borne_out && !repeats_lone_row(search, own) && !is_cut_off(search, own);
        trials++;
        passes += own->is_borne_out;
        vote->passes += own->is_borne_out;
        vote->failures += fails;
        if (is_lone_name(search, own) && !follows_total) {
            search->lone_names[own->label.kind].passes += own->is_borne_out;
            search->lone_names[own->label.kind].failures += fails;
        }
    }
}

/* The first of the candidates that no ordinary row follows, or their count. */
static size_t first_at_foot(const totals_search *search) {
    const record_stream *stream = search->stream;
    size_t first = search->count;
    for (size_t row = stream->count; search->is_last && row-- > (stream->rows_given == 0);) {
        if (search->is_candidate[row]) {
            first--;
        } else if (shape_of(&stream->syntax, stream->records[row]).filled > 0) {
            break;
        }
    }
    return first;
}

static row_fate judge(const totals_search *search, const candidate *own, bool is_at_foot) {
    const record_stream *stream = search->stream;
    label_vote vote = search->votes[own->vote];
    label_vote peers = search->lone_names[own->label.kind];
    bool is_passed = vote.passes > vote.failures &&
                     (!is_lone_name(search, own) || peers.passes >= peers.failures);
    bool is_lone_footer = is_at_foot && is_bare(own) && is_lone(search, own);
    bool is_suspect =
        (is_plainly_a_total(own) && (is_bare(own) || is_lone(search, own))) || is_lone_footer;
    if (own->is_out_of_place) {
        bool is_first = shape_of(&stream->syntax, stream->records[own->row]).first == own->cell;
        bool is_total = is_passed || (is_first && (is_at_foot || own->label.kind == SUMMARY_TOTAL));
        return is_total || stream->settings->totals == YES ? ROW_DROPPED : ROW_KEPT;
    }
    if (reads_points(stream->settings)) {
        return ROW_KEPT;
    }
    if (is_passed || (is_lone_footer && own->label.kind == SUMMARY_TOTAL) ||
        (stream->settings->totals == YES && (is_suspect || is_plainly_a_total(own)))) {
        return ROW_DROPPED;
    }
    return is_suspect ? ROW_LIKE_TOTAL : ROW_KEPT;
}

/* The first row of a block such as Mean, Std Dev and N, which ends the table after a blank line. It
 * starts with a bare summary label, and has mostly such. The number of rows if there is none. */
static size_t find_last_block(const totals_search *search) {
    const record_stream *stream = search->stream;
    if (!search->is_last || reads_points(stream->settings)) {
        return stream->count;
    }
    size_t labelled = 0;
    for (size_t i = search->count; i-- > 0;) {
        const candidate *own = &search->candidates[i];
        size_t length = stream->count - own->row;
        if (length > LONGEST_BLOCK || !is_bare(own) || !is_lone(search, own)) {
            break;
        }
        labelled++;
        if (records_follow_gap(stream, own->row)) {
            return labelled > 1 && 2 * labelled >= length ? own->row : stream->count;
        }
    }
    return stream->count;
}

static void drop_row(record_stream *stream, size_t row) {
    stream->fates[row] = ROW_DROPPED;
    stream->has_totals = true;
    add_line(&stream->noted[LINES_OF_TOTALS], stream->lines[row]);
}

static bf_status drop_candidates(totals_search *search, candidate_test test, bf_error *error) {
    record_stream *stream = search->stream;
    BF_TRY(find_candidates(search, test, error));
    if (search->count == 0) {
        return BF_OK;
    }
    BF_TRY(BF_NEW(&search->arena, search->votes, search->labels.count, error));
    for (size_t i = 0; i < search->count; i++) {
        search->votes[search->candidates[i].vote].rows++;
    }
    hold_vote(search);
    size_t foot = first_at_foot(search);
    size_t block = find_last_block(search);
    for (size_t i = 0; i < search->count && search->candidates[i].row < block; i++) {
        size_t row = search->candidates[i].row;
        row_fate fate = judge(search, &search->candidates[i], i >= foot);
        if (fate == ROW_DROPPED) {
            drop_row(stream, row);
        } else if (fate == ROW_LIKE_TOTAL) {
            stream->fates[row] = ROW_LIKE_TOTAL;
        }
    }
    for (size_t row = block; row < stream->count; row++) {
        drop_row(stream, row);
    }
    records_close_gaps(stream, bf_min(block, search->candidates[0].row));
    return BF_OK;
}

static bf_status search_with(candidate_test test, record_stream *stream, bool is_last,
                             bf_error *error) {
    totals_search search = {.stream = stream, .is_last = is_last};
    bf_status status = drop_candidates(&search, test, error);
    bf_arena_free(&search.arena);
    return status;
}

/* For speed, the middle of a long file is searched only where there is a reason. A total that is
 * missed there has a word among numbers, which is an error, or is left to the running sums. */
bf_status drop_totals(record_stream *stream, bool is_last, bf_error *error) {
    bool is_likely = stream->rows_given == 0 || stream->has_totals;
    if (stream->settings->totals == NO) {
        return BF_OK;
    }
    if (is_likely || is_last || stream->pattern.worded != 0 || stream->has_odd_rows) {
        BF_TRY(search_with(has_summary_label, stream, is_last, error));
    }
    return is_likely && stream->count > 0 ? search_with(lacks_label, stream, is_last, error)
                                          : BF_OK;
}
