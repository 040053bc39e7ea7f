/* A model is its columns and a list of members, whose predictions it mixes by their weights. Each
 * member has its own kernel, basis and likelihood. The first is the lead: the summary, the
 * coefficients and the components describe that one. */
#ifndef BF_MODEL_MODEL_H
#define BF_MODEL_MODEL_H

#include "model/member.h"

struct bf_model {
    bf_arena arena;
    bf_arena level_arena; /* for what is made anew when a category gains levels */

    bf_roles roles;
    bf_range *ranges; /* by input */
    double skipped;   /* rows */
    double filled;    /* rows that lacked an input */
    double *missing;  /* cells, by column of a block */
    bf_unfinished unfinished;
    const char *reading; /* may be NULL */
    bf_strings origins;
    bf_strings warnings;
    bf_held_out held_out; /* of an automatic fit as a whole, in the target's units; else no rows */

    const struct bf_by *by; /* NULL unless this is the first of a model for each level */
    bf_arena by_arena;

    bf_member **members; /* heaviest first */
    size_t member_count;
    bf_model *joined; /* a chain of the models whose members it took, and whose memory those use */
};

static inline const bf_member *bf_lead(const bf_model *model) {
    return model->members[0];
}

/* Appends a member of weight 1, as bf_member_new makes it. */
bf_status bf_model_add_member(bf_model *model, const bf_options *options, bf_member **member,
                              bf_error *error);

/* Tells whether a member was fitted to the model's targets, and reads its columns alike. */
bool bf_model_admits(const bf_model *model, const bf_member *member);

/* Moves the members and the warnings of `other` into the model, where together those members get
 * the weight `share`, between 0 and 1. Both must have been fitted to the same rows and columns. It
 * takes over `other`, even if it fails. */
bf_status bf_model_join(bf_model *model, bf_model *other, double share, bf_error *error);

/* Does as bf_node_at_place, over the nodes of all the members. `weights` may be NULL, or stand in
 * for the members' own. */
const bf_member *bf_model_node_at(const bf_model *model, const double *weights, double place);

/* Tells whether predictions mix several members, or several nodes. */
bool bf_model_is_mixture(const bf_model *model);

/* Tells whether every member's likelihood is plain. */
bool bf_model_is_plain(const bf_model *model);

/* Returns the log of the mean of the members' integrated evidence. Each member is as likely as
 * another before the rows are seen, so their weights play no part. */
double bf_model_integrated_evidence(const bf_model *model);

/* Returns the number of rows that it was fitted to, which is 0 for a prior. */
static inline double bf_model_row_count(const bf_model *model) {
    return bf_lead(model)->statistics.target.count;
}

#endif
