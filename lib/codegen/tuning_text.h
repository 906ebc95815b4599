/* The numbers of a tuning that users may set, by name. */
#ifndef EVI_TUNING_TEXT_H
#define EVI_TUNING_TEXT_H

#include "base/text.h"
#include "codegen/tuning.h"

#include <evcl/tuning.h>

/* False past the last that applies to the target. */
bool evi_tuning_describe(const evi_target *target, int index, evcl_tuning_number *number);

/* Applies text such as "builtin, tile_bytes=8192". `source` names it in messages. */
bool evi_tuning_read(evi_tuning *tuning, const evi_target *target, const char *text, const char *source,
                     evi_error *error);

/* All of the target's numbers, in that form. */
void evi_tuning_write(evi_text *text, const evi_target *target);

#endif
