/* How a snippet's text uses its names. Wherever that is in doubt, the answer is the one that is always right:
 * a global pointer, which is also read. */
#ifndef EVI_USAGE_H
#define EVI_USAGE_H

#include "user/snippets/c_walk.h"
#include "user/snippets/snippet.h"

/* Takes a snippet with its text and arguments, and fills in the rest. */
bool evi_snippet_analyse(evi_snippet *snippet, evi_error *error);

/* If the walk is at the x of an x[i] that is passed as an element, moves it to the i. */
bool evi_c_walk_skip_element(evi_c_walk *walk, const evi_snippet_part *part);

#endif
