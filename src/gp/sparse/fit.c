#include "gp/sparse/fit.h"

#include "gp/rows.h"

#include <math.h>

static void transfer_sums(bf_archive *archive, const bf_basis *basis,
                          bf_sparse_statistics *statistics) {
    bf_matrix inducing = statistics->inducing;
    bf_matrix centers = bf_matrix_of(statistics->centers, basis->factor_count + 1, 1);
    bf_archive_matrix(archive, "sparse.inducing", SIZE_MAX, basis->inputs->count, &inducing);
    bf_check_saved_points(archive, basis->inputs, inducing, "sparse.inducing");
    bf_archive_matrix(archive, "sparse.centers", centers.rows, 1, &centers);
    size_t width = inducing.rows + basis->term_count + 1;
    bf_matrix gram = statistics->sums.gram;
    bf_archive_matrix(archive, "sparse.gram", width, width, &gram);
    if (bf_is_loading(archive)) {
        bf_archive_rebuild(archive,
                           bf_sparse_statistics_new(inducing, basis, centers.data, archive->arena,
                                                    statistics, archive->error));
        statistics->sums.gram = gram;
    }
    bf_archive_number(archive, "sparse.missed", &statistics->sums.missed);
    bf_archive_number(archive, "sparse.count", &statistics->sums.count);
    bf_archive_number(archive, "sparse.log_noise", &statistics->sums.log_noise);
}

size_t bf_sparse_transfer(bf_archive *archive, bf_gp *gp, size_t dual_columns) {
    bf_sparse_fit *fit = gp->own;
    if (archive->is_reading) {
        bf_archive_record(archive, BF_NEW(archive->arena, fit, 1, archive->error));
        gp->own = fit;
    }
    if (fit == NULL) {
        return 0;
    }
    transfer_sums(archive, gp->basis, &fit->statistics);
    bf_archive_number(archive, "sparse.rows_seen", &gp->rows_seen);
    bf_archive_check(archive, gp->rows_seen >= 1 && isfinite(gp->rows_seen), "sparse.rows_seen");
    bf_archive_matrix(archive, "sparse.remainders", gp->problem.sites.all.rows, dual_columns,
                      &fit->remainders);
    return fit->statistics.inducing.rows;
}

void bf_sparse_put_summary(const bf_gp *gp, bf_summary *summary) {
    bf_summary_set(summary, "inducing", bf_json_count(gp != NULL ? (double)gp->dual.rows : NAN));
}

void bf_sparse_describe(const bf_gp *gp, bf_text *text) {
    bf_text_add(text, " (approximate; its evidence is a lower bound), with %zu inducing point%s",
                gp->dual.rows, gp->dual.rows == 1 ? "" : "s");
}
