/* The commands that make a model: fit, update and merge. */
#include "cli/session.h"

#include "cli/origin.h"
#include "io/tables/description.h"

/* Opens the model's file before the work, so that a bad path does not waste a long fit. *out stays
 * NULL if the model is not to be saved. */
static bf_status open_model_output(session *s, size_t first_input, FILE **out) {
    const char *path = session_value(s, "output");
    *out = NULL;
    if (path != NULL && is_standard_output(path)) {
        return BF_FAIL(s->error, BF_ERROR_USAGE,
                       "a model is saved to a file, not to standard output");
    }
    return path != NULL ? session_write(s, "output", first_input, out) : BF_OK;
}

static bf_status save_and_print(session *s, const bf_model *model, FILE *out) {
    progress_clear(&s->progress);
    if (out != NULL) {
        void *bytes = NULL;
        size_t size = 0;
        BF_TRY(bf_model_to_bytes(model, &bytes, &size, s->error));
        fwrite(bytes, 1, size, out);
        bf_free(bytes);
    }
    BF_TRY(bf_model_summary(model, s->options, &s->summary, s->error));
    /* Saved first, so that a closed pipe cannot lose the model. */
    BF_TRY(session_commit(s));
    bool is_text_wanted = out == NULL || session_value(s, "quiet") == NULL;
    if (is_text_wanted && s->reader_count > 0 && session_value(s, "json") == NULL) {
        print_unusual_reading(stdout, &s->readers[0]->table);
    }
    return session_print_summary(s, is_text_wanted);
}

bf_status run_fit(session *s) {
    const bf_model *like = NULL;
    table_reader *reader = NULL;
    FILE *out = NULL;
    if (session_value(s, "like") != NULL) {
        BF_TRY(session_load(s, session_value(s, "like"), &like));
    }
    BF_TRY(session_read(s, s->arguments.operands[0], like, &reader));
    BF_TRY(open_model_output(s, 0, &out));
    BF_TRY(record_origin(s, reader));
    session_show_progress(s);
    const bf_table *data = reader->header;
    bf_model **model = session_new_model(s);
    BF_TRY(session_name_file(s, reader,
                             like != NULL ? bf_fit_like(like, data, s->options, model, s->error)
                                          : bf_fit(data, s->options, model, s->error)));
    BF_TRY(save_and_print(s, *model, out));
    session_warn_of_zone(s, reader);
    if (session_value(s, "json") == NULL && session_value(s, "quiet") == NULL) {
        print_text_plot(s);
    }
    return BF_OK;
}

bf_status run_update(session *s) {
    const bf_model *earlier = NULL;
    table_reader *reader = NULL;
    FILE *out = NULL;
    BF_TRY(session_load(s, s->arguments.operands[0], &earlier));
    BF_TRY(session_read(s, s->arguments.operands[1], earlier, &reader));
    BF_TRY(open_model_output(s, 1, &out));
    BF_TRY(record_origin(s, reader));
    session_show_progress(s);
    bf_model **model = session_new_model(s);
    BF_TRY(session_name_file(s, reader,
                             bf_update(earlier, reader->header, s->options, model, s->error)));
    BF_TRY(save_and_print(s, *model, out));
    if (out == NULL) {
        session_warn(s, "nothing was saved; -o %s would replace the model",
                     s->arguments.operands[0]);
    }
    return BF_OK;
}

bf_status run_merge(session *s) {
    size_t count = s->arguments.operand_count;
    FILE *out = NULL;
    if (session_value(s, "output") == NULL) {
        return BF_FAIL(s->error, BF_ERROR_USAGE, "merge needs -o MODEL");
    }
    BF_TRY(session_load_all(s));
    BF_TRY(open_model_output(s, count, &out));
    bf_model **model = session_new_model(s);
    BF_TRY(bf_merge((const bf_model *const *)s->models, count, s->options, model, s->error));
    return save_and_print(s, *model, out);
}
