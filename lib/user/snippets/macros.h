/* What the macros of a snippet could do to its text, found without expanding them. */
#ifndef EVI_MACROS_H
#define EVI_MACROS_H

#include "base/vector.h"
#include "ir/c_tokens.h"

typedef struct evi_macro {
    evi_c_token name;
    evi_c_reader definition; /* just past the name */
    bool reached;            /* by the text that was last traced */
} evi_macro;

typedef EVI_VECTOR(evi_macro) evi_macros;

/* Adds those that `text` defines. False if memory ran out. */
bool evi_macros_collect(evi_macros *macros, const char *text);

/* Marks those that `text` names, or that they name in turn. The two below look only at these. False if there
 * are none. */
bool evi_macros_trace(evi_macros *macros, const char *text);

/* Whether one has the name in its replacement, other than as a parameter. */
bool evi_macros_mention(const evi_macros *macros, const char *name);

/* Whether one is more than an expression of values: it might assign, take an address, paste or jump. */
bool evi_macros_are_opaque(const evi_macros *macros);

#endif
