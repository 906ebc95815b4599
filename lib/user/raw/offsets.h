/* Makes a kernel's pointers start at the first elements of views.
 *
 * OpenCL passes only whole buffers, or sub-buffers at aligned offsets. So the kernel gets a last parameter
 * with an offset in bytes for each buffer, and its body starts by adding them. A kernel that wraps the user's
 * would need no parsing, but PoCL shares the local variables of a called kernel among work-groups. */
#ifndef EVI_OFFSETS_H
#define EVI_OFFSETS_H

#include "user/raw/signature.h"

/* Appends `text` so changed, with no line moved. False if macros hide the kernel's head. It cannot see what
 * they expand to, so the result may fail to build, or build without the parameter. */
bool evi_offsets_splice(evi_text *source, const char *text, const char *name, const evi_signature *signature);

/* Whether a kernel that was built from that has the parameter. */
bool evi_offsets_arrived(cl_kernel kernel, const evi_signature *signature, evi_error *error);

#endif
