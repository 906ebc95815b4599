/* What users' OpenCL C gets from #include <evcl/device.h>: the files under clsrc/evcl/. */
#ifndef EVI_DEVICE_HEADER_H
#define EVI_DEVICE_HEADER_H

#include "base/text.h"
#include "codegen/target.h"

/* Appends an #undef for every macro that the source defines from byte `from` on. */
void evi_hide_macros(evi_text *source, size_t from);

/* Appends the device library, at most once to a source. It may start the source, or follow a generated kernel
 * whose macros are hidden: it has instances of the templates of its own, under other names. It leaves only
 * the macros of device.h defined, and contraction off. */
void evi_device_header_add(evi_text *source, const evi_target *target);

#endif
