/* Lets the commands that fill a temporary write an existing array instead, which saves the copy between them.
 */
#ifndef EVI_REDIRECT_H
#define EVI_REDIRECT_H

#include "graph/fusion.h"

/* Whether the term loads all of a temporary that no output of the call has taken. */
bool evi_loads_whole_temporary(const evi_call *call, const evi_term *term);

/* Whether the call's commands so far, or the stores, use what `memory` holds now. */
bool evi_needs_old_values(evi_terms *terms, const evi_stores *stores, const evi_operand *memory);

/* evi_fuse() for the last stores of a call. No command may be added afterwards. */
bool evi_fuse_last(evi_terms *terms, evi_stores *stores);

#endif
