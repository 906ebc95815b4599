/* Functions that are written in the language itself, in library/. A program is linked with those that its
 * words may name. A call runs in its place, as one of the program's own functions does. */
#ifndef EVI_LIBRARY_H
#define EVI_LIBRARY_H

#include "lang/machine.h"

typedef struct evi_library_function {
    const char *names; /* as in a descriptor */
    /* NULL, or the keywords and strings that it adds to the functions of those names. It gets the calls that
     * they refuse, with the function as its first argument. */
    const char *extends_for;
    const char *parameters; /* for the manual */
    const char *source;
} evi_library_function;

/* The last part of one of a function's names. */
typedef struct evi_library_word {
    const char *text;
    const evi_library_function *function;
} evi_library_word;

/* Written by tools/api/library.py. The functions end with a zeroed row, and the words are sorted. */
extern const evi_library_function evi_library[];
extern const evi_library_word evi_library_words[];
extern const size_t evi_library_word_count;

/* As evi_script_compile(). */
bool evi_compile_with_library(evi_script *script, const char *text, evi_error *error);

/* NULL if there is none of that name. */
const evi_linked *evi_find_linked(const evi_script *script, const char *name);

/* After a call with `count` arguments was refused, when the stack had that height. If an extension can take
 * it, clears the error and puts that in the callee's place. */
bool evi_hand_to_extension(evi_machine *m, size_t height, int count);

#endif
