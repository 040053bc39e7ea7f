/* Writes a model as C code. */
#include "model/call.h"

bf_status bf_export(const bf_model *model, const bf_options *options, char **code,
                    bf_error *error) {
    BF_TRY(BF_REQUIRE(model != NULL && code != NULL, error));
    (void)options;
    return BF_FAIL(error, BF_ERROR_DATA, "this model cannot be exported");
}
