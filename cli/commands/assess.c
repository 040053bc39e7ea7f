/* The commands that print what is known of saved models: show, score and compare. */
#include "cli/session.h"

bf_status run_show(session *s) {
    BF_TRY(session_load_all(s));
    BF_TRY(bf_model_summary(s->models[0], s->options, &s->summary, s->error));
    return session_print_summary(s, true);
}

bf_status run_score(session *s) {
    const bf_model *model = NULL;
    table_reader *reader = NULL;
    BF_TRY(session_load(s, s->arguments.operands[0], &model));
    if (s->arguments.operand_count > 1) {
        BF_TRY(session_read(s, s->arguments.operands[1], model, &reader));
    }
    const bf_table *data = reader != NULL ? reader->header : NULL;
    BF_TRY(session_name_file(s, reader, bf_score(model, data, s->options, &s->summary, s->error)));
    return session_print_summary(s, true);
}

bf_status run_compare(session *s) {
    BF_TRY(session_load_all(s));
    BF_TRY(bf_compare((const bf_model *const *)s->models, s->arguments.operands, s->model_count,
                      s->options, &s->summary, s->error));
    return session_print_summary(s, true);
}
