/* Chooses a kernel for --kernel auto and --kernel search. */
#ifndef BF_SELECT_KERNELS_CHOOSE_H
#define BF_SELECT_KERNELS_CHOOSE_H

#include "select/hyperparameters/estimate.h"

/* The kernels that came closest, best first. Starts as {0}. */
typedef struct {
    bf_strings kernels;
    bf_strings shapes; /* the same without values */
    double *gaps;      /* how far each one's score was behind the winner's */
    double tried;      /* kernels in all */
    double sites;      /* on which they were compared */
    bool is_cut_short; /* by the time limit */
} bf_runners_up;

/* Replaces `kernel`, which is the problem's, with the best that moves from it reach. Sets the
 * problem's values and the estimation's starts from that kernel's rough fit. If the estimation
 * already has starts, the kernel must have values, and only a second round is run. */
bf_status bf_choose_kernel(bf_gp_problem *problem, bf_kernel *kernel, bf_estimation *estimation,
                           bf_arena *arena, bf_runners_up *runners_up, bf_error *error);

#endif
