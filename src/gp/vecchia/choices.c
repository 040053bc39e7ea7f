/* The Vecchia solver's choices, in the model file and the summary. */
#include "gp/vecchia/vecchia.h"

#include <math.h>

_Static_assert(BF_METRIC_FIELDS == 5,
               "saved models have this shape; give a new field its own array");

static void transfer_choices(bf_archive *archive, bf_gp *gp, bf_vecchia_choices *choices) {
    double sites = (double)gp->problem.sites.all.rows;
    double neighbors = (double)choices->prediction_neighbors;
    double in_gaps = (double)choices->gap_neighbors;
    double rings = (double)choices->rings;
    bf_archive_number(archive, "vecchia.gap_neighbors", &in_gaps);
    bf_archive_number(archive, "vecchia.prediction_neighbors", &neighbors);
    bf_archive_number(archive, "vecchia.rings", &rings);
    bf_archive_check(archive, rings >= 0 && rings <= BF_MOST_RINGS, "vecchia.rings");
    double has_cells = choices->has_cells;
    bf_archive_optional_number(archive, "vecchia.has_cells", 0, &has_cells);
    bf_archive_number(archive, "vecchia.variance_factor", &gp->variance_factor);
    bf_archive_matrix(archive, "vecchia.metric", BF_METRIC_FIELDS, SIZE_MAX, &choices->metric);
    bf_archive_check(archive, neighbors >= 1 && neighbors <= sites, "vecchia.prediction_neighbors");
    bf_archive_check(archive, in_gaps >= neighbors && in_gaps <= sites, "vecchia.gap_neighbors");
    for (size_t k = 0; archive->status == BF_OK && k < choices->metric.columns; k++) {
        double input = *bf_at(choices->metric, BF_METRIC_INPUT, k);
        bf_archive_check(archive,
                         input >= 0 && input < (double)gp->basis->inputs->count &&
                             *bf_at(choices->metric, BF_METRIC_CAP, k) >= 0,
                         "vecchia.metric");
    }
    if (bf_is_loading(archive)) {
        choices->prediction_neighbors = (size_t)neighbors;
        choices->gap_neighbors = (size_t)in_gaps;
        choices->rings = (size_t)rings;
        choices->has_cells = has_cells != 0;
    }
}

size_t bf_vecchia_transfer(bf_archive *archive, bf_gp *gp, size_t dual_columns) {
    (void)dual_columns;
    bf_vecchia_choices *choices = gp->own;
    if (archive->is_reading) {
        bf_archive_record(archive, BF_NEW(archive->arena, choices, 1, archive->error));
        gp->own = choices;
    }
    if (choices != NULL) {
        transfer_choices(archive, gp, choices);
    }
    return gp->problem.sites.all.rows;
}

void bf_vecchia_put_summary(const bf_gp *gp, bf_summary *summary) {
    static const char *const KEYS[] = {"neighbors", "prediction_neighbors", "gap_neighbors"};
    double counts[] = {NAN, NAN, NAN};
    if (gp != NULL) {
        counts[0] = (double)bf_vecchia_neighbors(&gp->problem);
        counts[1] = (double)bf_vecchia_choices_of(gp)->prediction_neighbors;
        counts[2] = (double)bf_vecchia_choices_of(gp)->gap_neighbors;
    }
    for (size_t i = 0; i < BF_LENGTH(KEYS); i++) {
        bf_summary_set(summary, KEYS[i], bf_json_count(counts[i]));
    }
    bf_summary_set(summary, "variance_factor",
                   bf_json_number(gp != NULL ? gp->variance_factor : NAN));
}

void bf_vecchia_describe(const bf_gp *gp, bf_text *text) {
    const bf_vecchia_choices *choices = bf_vecchia_choices_of(gp);
    bf_text_add(text, " (approximate), with %zu neighbors, and %zu to predict",
                bf_vecchia_neighbors(&gp->problem), choices->prediction_neighbors);
    if (choices->gap_neighbors > choices->prediction_neighbors) {
        bf_text_add(text, " (%zu in gaps)", choices->gap_neighbors);
    }
}
