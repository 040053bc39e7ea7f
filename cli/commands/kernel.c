/* kernel: the matrix K(X, Z). */
#include "cli/points.h"

#include "common/memory.h"
#include "common/names.h"
#include "io/tables/writer.h"

/* Z's inputs are X's, whatever other columns it has. */
static void mark_same_columns(const table_reader *x, const bool *x_used, const table_reader *z,
                              bool *z_used) {
    for (size_t i = 0; i < x->layout.column_count; i++) {
        bf_match match =
            bf_match_column(z->layout.names, z->layout.column_count, x->layout.names[i]);
        if (x_used[i] && match.index != SIZE_MAX) {
            z_used[match.index] = true;
        }
    }
}

static bf_status open_both(session *s, table_reader **x, table_reader **z) {
    const char *const *paths = s->arguments.operands + 1;
    if (paths[0] == NULL || (paths[1] == NULL && !has_generated_points(s))) {
        BF_TRY(open_points(s, paths[0], NULL, x));
        *z = *x;
        return BF_OK;
    }
    BF_TRY(session_read_points(s, paths[0], NULL, x));
    return open_points(s, paths[1], NULL, z);
}

bf_status run_kernel(session *s) {
    const char *expression = s->arguments.operands[0];
    table_reader *x = NULL;
    table_reader *z = NULL;
    const bf_table *first = NULL;
    const bf_table *second = NULL;
    bool *used = NULL;
    BF_TRY(open_both(s, &x, &z));
    BF_TRY(BF_NEW(&s->arena, used, x->layout.column_count + z->layout.column_count, s->error));
    BF_TRY(session_name_file(
        s, x, bf_expression_columns_used(expression, x->header, s->options, used, s->error)));
    BF_TRY(session_name_file(s, x, reader_rest(x, used, &first, s->error)));
    if (z != x) {
        mark_same_columns(x, used, z, used + x->layout.column_count);
        BF_TRY(session_name_file(s, z,
                                 reader_rest(z, used + x->layout.column_count, &second, s->error)));
    }
    size_t rows = x->stream.count;
    size_t columns = z->stream.count;
    double *matrix = NULL;
    FILE *out = NULL;
    BF_TRY(bf_require_memory((double)rows * (double)columns, s->error, "a matrix of %zu by %zu",
                             rows, columns));
    BF_TRY(BF_NEW(&s->arena, matrix, rows * columns, s->error));
    BF_TRY(session_write(s, "output", 1, &out));
    BF_TRY(bf_kernel_matrix(expression, first, second, s->options, matrix, s->error));
    write_matrix(out, matrix, rows, columns);
    session_warn_of_reading(s, x);
    session_warn_of_reading(s, z != x ? z : NULL);
    if (count_missing(matrix, rows * columns, 1) > 0) {
        session_warn(s, "some points have a missing input, so their cells are empty");
    }
    return BF_OK;
}
