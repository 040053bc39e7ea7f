/* Writes the expressions of new candidates from the parts of a fitted one, their parent. After a
 * failure, every call does nothing and every text is empty, so callers check only at the end. */
#ifndef BF_SELECT_KERNELS_PROPOSER_H
#define BF_SELECT_KERNELS_PROPOSER_H

#include "select/kernels/candidates.h"

typedef struct {
    bf_candidates *set;
    const bf_candidate *parent;
    const bf_kernel *kernel; /* the parent's */
    bool is_wide;            /* it makes the moves of `search`, and not only the short list */
    bf_arena scratch;        /* holds the texts */
    bf_status status;
} bf_proposer;

/* Returns a text, formatted as by printf. */
#define BF_WRITE(p, ...)                                                                           \
    bf_write_text(p, bf_text_with(&(bf_text){.arena = &(p)->scratch}, __VA_ARGS__))
const char *bf_write_text(bf_proposer *p, bf_text *text);

/* Returns a part of the parent, with its fitted values as starts or with no values. */
const char *bf_write_part(bf_proposer *p, const bf_kernel_node *node);
const char *bf_write_bare_part(bf_proposer *p, const bf_kernel_node *node);

/* Returns a part of any kernel, with those values as starts. */
const char *bf_write_part_of(bf_proposer *p, const bf_kernel *kernel, const double *values,
                             const bf_kernel_node *node);

/* These return an input's name, a distance along it, and a place on it. */
const char *bf_write_column(bf_proposer *p, size_t column);
const char *bf_write_distance(bf_proposer *p, size_t column, double value);
const char *bf_write_place(bf_proposer *p, size_t column, double value);

/* Proposes a whole kernel, whose noise starts afresh. */
void bf_propose(bf_proposer *p, const char *text);

/* Proposes the parent with one of its nodes replaced. */
void bf_propose_replacing(bf_proposer *p, const bf_kernel_node *node, const char *replacement);

/* These propose the parent plus a term. A trend goes first, which is its place in the summary. */
void bf_propose_adding(bf_proposer *p, const char *term);
void bf_propose_adding_trend(bf_proposer *p, const char *term);

/* These count the parent's terms that have a cycle, and those that have lengths and no cycle. */
size_t bf_count_cycles(const bf_proposer *p);
size_t bf_count_stationary_terms(const bf_proposer *p);

#endif
