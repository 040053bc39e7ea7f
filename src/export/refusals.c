/* The models that no source file can hold. */
#include "export/export.h"

#include "model/by.h"

#include <math.h>

/* They make 90 MB of source, and compilers need about a gigabyte for that. */
static const double MOST_CONSTANTS = 4e6;

static bf_status check_member(const bf_member *member, bf_error *error) {
    const bf_solver *solver = member->gp->problem.solver;
    if (member->options->mean != NULL || bf_kernel_has_callback(&member->gp->kernel)) {
        return BF_FAIL(error, BF_ERROR_DATA,
                       "this model cannot be exported, since its %s is a callback; fit it with %s",
                       member->options->mean != NULL ? "mean function" : "kernel",
                       member->options->mean != NULL ? "a basis or an offset instead"
                                                     : "built-in kernels");
    }
    if (solver->dense_form == NULL && bf_exported_sites(member) > 0) {
        return BF_FAIL(error, BF_ERROR_DATA,
                       "%s cannot be exported, since it searches its rows at each point; fit it "
                       "with --solver %s or --solver %s",
                       solver->title, bf_streaming_solver()->name, bf_dense_solver()->name);
    }
    return BF_OK;
}

/* Counts the entries of the tables that grow fastest. A solver that streams has two roots. */
static double constants_of(const bf_member *member) {
    bf_matrix map = bf_node_at(member, 0)->posterior.weights.centered;
    double sites = (double)bf_exported_sites(member);
    double roots = member->gp->problem.solver->streaming != NULL ? 2 : 1;
    double rows = bf_member_plugs_in(member) ? 1 : (double)map.rows;
    return (double)bf_node_count(member) *
           (rows * ((double)map.columns + sites) + roots * sites * (sites + 1) / 2);
}

static bf_status fail_as_too_large(const bf_model *model, double constants, bf_error *error) {
    const bf_member *lead = bf_lead(model);
    double one_node = constants_of(lead) / (double)bf_node_count(lead);
    char remedy[128] = "fewer terms";
    if (constants_of(lead) <= MOST_CONSTANTS) {
        snprintf(remedy, sizeof remedy, "--members 1");
    } else if (one_node <= MOST_CONSTANTS) {
        snprintf(remedy, sizeof remedy, "--hyper map");
    } else if (bf_exported_sites(lead) > lead->resolved.basis.term_count) {
        snprintf(remedy, sizeof remedy, "--solver %s --inducing 500", bf_streaming_solver()->name);
    }
    return BF_FAIL(error, BF_ERROR_DATA,
                   "this model cannot be exported, since its tables would take %.0f MB and a "
                   "source file may have %.0f MB; fit it with %s",
                   ceil(constants * sizeof(double) / 1e6), MOST_CONSTANTS * sizeof(double) / 1e6,
                   remedy);
}

bf_status bf_check_exportable(const bf_model *model, bf_error *error) {
    double constants = 0;
    if (bf_require_one_model(model, "export", error) != BF_OK) {
        return BF_ERROR_DATA;
    }
    for (size_t k = 0; k < model->member_count; k++) {
        BF_TRY(check_member(model->members[k], error));
        constants += constants_of(model->members[k]);
    }
    return constants <= MOST_CONSTANTS ? BF_OK : fail_as_too_large(model, constants, error);
}
