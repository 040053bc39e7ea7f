/* Holds a fitted model monotone in the inputs that its options name. model/monotone.h says what a
 * step is, and docs/monotone.md describes the method.
 *
 * Only the mean moves. Conditioning on the slope's sign by expectation propagation would narrow the
 * intervals too, but it makes every plateau climb. On curves with plateaus it therefore has a
 * larger error, and its intervals cover less. */
#ifndef BF_FIT_MONOTONE_MONOTONE_H
#define BF_FIT_MONOTONE_MONOTONE_H

#include "model/call.h"

/* Holds each member of the call's model, if the options ask for that. It warns of rows that go
 * against the shape, and of any fall that is left. It sets *is_strained if there is one, or if the
 * lead ripples so finely that holding it has bent it badly. */
bf_status bf_hold_monotone(bf_call *call, bool *is_strained);

/* Holds the call's member in a few rounds, which may leave slight falls. That is enough to score a
 * fit to a part of the rows. */
bf_status bf_hold_roughly(bf_call *call);

#endif
