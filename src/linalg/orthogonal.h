/* The QR and singular value decompositions. */
#ifndef BF_LINALG_ORTHOGONAL_H
#define BF_LINALG_ORTHOGONAL_H

#include "linalg/matrix.h"

/* The doubles of work that bf_qr needs for each column. */
enum {
    BF_QR_WORK = 33
};

/* Leaves R in the upper triangle of a tall matrix, and rubbish below it. */
void bf_qr(bf_matrix tall, double *work);

/* matrix = U diag(values) V^T, with U square. Overwrites the matrix. */
bf_status bf_svd(bf_matrix matrix, double *values, bf_matrix left, bf_arena *scratch,
                 bf_error *error);

#endif
