/* Wraps the parts of a snippet in functions that a generated kernel can call. */
#ifndef EVI_SOURCE_H
#define EVI_SOURCE_H

#include "user/snippets/snippet.h"

/* Takes an instance with its types and its lowered parts, and gives it a function for each other part. False
 * if memory ran out. */
bool evi_instance_write(evi_instance *instance, const evi_snippet *snippet);

#endif
