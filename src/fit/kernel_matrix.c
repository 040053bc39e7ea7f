/* Kernel matrices between tables of points. */
#include "fit/unfitted.h"

#include <math.h>

static bf_status read_points(bf_call *call, const bf_table *table, bf_block *block) {
    bf_rows rows;
    BF_TRY(bf_call_bind(call, call->model, table, BF_TO_PREDICT, &rows));
    BF_TRY(bf_call_read_all(call, &rows, block));
    return bf_kernel_check_domain(&call->member->gp->kernel, block, call->error);
}

static bf_status kernel_matrix(bf_call *call, const char *expression, const bf_table *x,
                               const bf_table *z, double *matrix) {
    bf_expressions expressions;
    bf_extent *extents = NULL;
    bf_block first;
    bf_block second;
    bf_evaluator evaluator;
    BF_TRY(bf_unfitted_start_kernel(call, expression));
    BF_TRY(bf_unfitted_read_columns(call, x, &expressions, &extents));
    BF_TRY(bf_unfitted_build_kernel(call, expressions.kernel, extents));
    BF_TRY(read_points(call, x, &first));
    BF_TRY(read_points(call, z, &second));
    const bf_gp *gp = call->member->gp;
    if (x == z) {
        BF_TRY(bf_kernel_check_callbacks(&gp->kernel, first.inputs, call->error));
    }
    BF_TRY(
        bf_evaluator_new(&gp->kernel, gp->problem.values, &call->scratch, &evaluator, call->error));
    /* Row-major K(X, Z) is column-major K(Z, X). */
    bf_matrix result = bf_matrix_of(matrix, z->rows, x->rows);
    bf_kernel_fill(&evaluator, second.inputs, first.inputs, result);
    for (size_t j = 0; j < first.inputs.rows; j++) {
        for (size_t i = 0; i < second.inputs.rows; i++) {
            if (!isfinite(*bf_at(result, i, j))) {
                return BF_FAIL(call->error, BF_ERROR_DATA,
                               "the kernel is not finite between points %zu and %zu",
                               first.rows[j] + 1, second.rows[i] + 1);
            }
        }
    }
    bf_spread_matrix(&second, &first, result);
    return BF_OK;
}

bf_status bf_kernel_matrix(const char *expression, const bf_table *x, const bf_table *z,
                           const bf_options *options, double *matrix, bf_error *error) {
    BF_TRY(BF_REQUIRE(expression != NULL && x != NULL && matrix != NULL, error));
    bf_call call = bf_call_begin(options, error);
    return bf_call_end(&call, kernel_matrix(&call, expression, x, z != NULL ? z : x, matrix), NULL);
}
