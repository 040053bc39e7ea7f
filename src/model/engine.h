/* What differs between a linear member and a GP. Each kind has one table, in engine/, which lists
 * functions of the folders that fit, assess, explain and store. */
#ifndef BF_MODEL_ENGINE_H
#define BF_MODEL_ENGINE_H

#include "model/call.h"

struct bf_predictor;
struct bf_sums_source;

/* Where a fit's rows and hyperparameters come from. */
typedef struct {
    const bf_member *like;         /* NULL to estimate what the options leave free */
    const bf_member *const *parts; /* earlier members, whose rows come first */
    size_t part_count;
    bf_rows *rows; /* after a pass over them; NULL if there are no new rows */
    /* Fits of the same rows to start from, or NULL: under another family, and another kernel. */
    const bf_member *guide;
    const bf_member *sibling;
    bf_doubts doubts; /* for a GP */
    /* For a linear member, whose rows may come from any of these instead. */
    const bf_block *sample; /* of the new rows; NULL if there is none */
    bool is_sample_whole;
    const struct bf_sums_source *passes; /* NULL unless the caller makes them */
} bf_fit_source;

/* A row's target less its predicted centre, and the scale of that prediction. */
typedef struct {
    double error;
    double scale;
} bf_residual;

typedef struct bf_engine {
    const char *name; /* as the option `model` has it */
    /* It keeps rows, or a sample of them. If not, its row statistics are all that it needs. */
    bool keeps_rows;

    /* Fits the call's member, whose row statistics are made, and adds its warnings. */
    bf_status (*fit)(bf_call *call, const bf_fit_source *source);
    /* Makes the call's model from one member of another and some of that model's rows. A kernel
     * keeps its values. */
    bf_status (*fit_to_part)(bf_call *call, const bf_model *whole, const bf_member *member,
                             const bf_table *part);
    /* Tells whether the member's rows can be added to those of another that is like it. */
    bool (*can_merge)(const bf_member *member);
    /* Optional. Names what else than their columns, basis and options keeps two members from
     * merging; NULL if nothing. */
    const char *(*difference)(const bf_member *a, const bf_member *b);

    /* For a member that does not hold all its rows. Turns the residual of row i of the predictor's
     * latest run into what it would be had the row not been fitted. */
    bf_status (*leave_out_row)(const struct bf_predictor *predictor, const bf_block *block,
                               size_t i, bf_residual *residual, bf_error *error);

    /* Optional. Sets the summary's fields that are otherwise null. */
    bf_status (*put_summary)(bf_call *call, const bf_member *member, bf_summary *summary);
    /* Returns the first words of the summary's text. */
    const char *(*title)(const bf_member *member);
    /* Writes its lines of that text. */
    void (*describe)(const bf_member *member, bf_summary *summary);
    /* Optional. Writes the tables that end the text. */
    void (*describe_tables)(const bf_member *member, bf_summary *summary);

    /* Optional. Writes or reads what a model file holds beyond the posterior of the weights. */
    void (*transfer)(bf_archive *archive, bf_member *member);
} bf_engine;

const bf_engine *bf_engine_of(const bf_spec *spec);

#endif
