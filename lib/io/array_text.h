/* A host array as NumPy's print(x) or repr(x) shows it, whatever the locale. `params` is never NULL, and
 * holds the user's values, with 0 for a default and -1 for a zero. */
#ifndef EVI_ARRAY_TEXT_H
#define EVI_ARRAY_TEXT_H

#include "base/text.h"

#include <evcl/io.h>

/* Refuses values out of range (EVCL_ERROR_ARGUMENT). The other functions take only what passes. */
bool evi_array_text_check(const evcl_format_params *params, evi_error *error);

/* The lengths that are shown: an axis that is shortened has 2 * edge_items, its first and its last ones. */
evcl_shape evi_array_text_shown_shape(const evcl_shape *shape, const evcl_format_params *params);

/* Appends the text. `shown` holds the elements of the shown shape in C order (NULL if there are none). */
void evi_array_text(evi_text *text, evcl_dtype dtype, const evcl_shape *shape, const void *shown,
                    const evcl_format_params *params);

#endif
