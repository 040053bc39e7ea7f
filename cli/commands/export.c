/* export: a model as code. */
#include "cli/session.h"

bf_status run_export(session *s) {
    FILE *out = NULL;
    BF_TRY(session_load_all(s));
    BF_TRY(session_write(s, "output", 0, &out));
    BF_TRY(bf_export(s->models[0], s->options, &s->picture, s->error));
    fputs(s->picture, out);
    return BF_OK;
}
