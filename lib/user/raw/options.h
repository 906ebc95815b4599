/* A user's build options, taken apart. Drivers disagree on quoting, and a definition that they make would
 * reach the device library too. So evcl sees to -D, -U and -I itself. */
#ifndef EVI_OPTIONS_H
#define EVI_OPTIONS_H

#include "base/text.h"
#include "base/vector.h"

typedef struct evi_options {
    evi_text definitions; /* as lines of source */
    evi_text for_compiler;
    bool names_standard;
    EVI_VECTOR(const char *) folders;
    char *words; /* which those point into */
} evi_options;

/* Adds to `options`, which must be freed whatever this returns. */
bool evi_options_parse(evi_options *options, const char *text, evi_error *error);
void evi_options_free(evi_options *options);

#endif
