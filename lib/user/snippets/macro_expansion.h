/* Expands plain macros, so that a text which uses them can be lowered. It gives up on conditionals, #undef,
 * pasting, strings, variadic or recursive macros and very long results, and the compiler then gets the text
 * as it is. */
#ifndef EVI_MACRO_EXPANSION_H
#define EVI_MACRO_EXPANSION_H

#include "base/text.h"

/* Adds each text's tokens, without any directives. False if it gave up, or memory ran out. */
bool evi_expand_macros(evi_text *plain_preamble, evi_text *plain_part, const char *preamble,
                       const char *part);

#endif
