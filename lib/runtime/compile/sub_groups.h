/* The sub-groups of AMD's and Intel's devices. Only clsrc/group/sub_group.cl and its users know whether a
 * kernel has them: its arguments and its launch are the same either way. */
#ifndef EVI_SUB_GROUPS_H
#define EVI_SUB_GROUPS_H

#include "runtime/compile/programs.h"

/* Chooses their width, from the device and EVCL_SUB_GROUP. */
bool evi_sub_groups_configure(evi_programs *programs, const evi_device *device, evi_error *error);

/* Gives a source that can use them their width, if they pass a probe. Call it as those of compiler.h. */
bool evi_sub_groups_offer(evi_context *context, evi_text *source, evi_error *error);

#endif
