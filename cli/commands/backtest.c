/* backtest: forecasts from earlier origins, beside what then happened. */
#include "cli/result_table.h"

bf_status run_backtest(session *s) {
    table_reader *reader = NULL;
    FILE *forecasts = NULL;
    FILE *picture = NULL;
    BF_TRY(session_read(s, s->arguments.operands[0], NULL, &reader));
    /* The files are opened before the work, so that a bad path does not waste it. */
    BF_TRY(open_side_output(s, "output", &forecasts));
    BF_TRY(open_side_output(s, "picture", &picture));
    session_show_progress(s);
    BF_TRY(session_name_file(
        s, reader, bf_backtest(reader->header, s->options, &s->summary, &s->table, s->error)));
    progress_clear(&s->progress);
    session_warn_of_zone(s, reader);
    if (forecasts != NULL) {
        BF_TRY(write_result_table(s, s->table, (source_rows){0}, forecasts));
    }
    BF_TRY(write_summary_picture(s, picture));
    BF_TRY(session_commit(s));
    return session_print_summary(s, true);
}
