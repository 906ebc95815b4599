/* The device library: the files under clsrc/, embedded at build time. */
#ifndef EVI_LIBRARY_H
#define EVI_LIBRARY_H

#include "base/dtype.h"
#include "base/text.h"
#include "codegen/target.h"

/* How OpenCL C spells a dtype. For a complex one, all but `stored` describe its parts. */
typedef struct evi_c_type {
    const char *scalar, *stored, *lowest, *highest;
} evi_c_type;

const evi_c_type *evi_c_type_of(evcl_dtype dtype);

/* Appends the macros that tell the other files about the device and the work-group's size. */
void evi_library_add_target(evi_text *source, const evi_target *target, int group_size);

/* Appends one file, such that compiler messages name it and its own line numbers. */
void evi_library_add_file(evi_text *source, const char *path);

/* Appends the templates of item/ for each dtype whose bit is set, at width 1 and at `width`. `with_math` says
 * whether the transcendental functions are needed. */
void evi_library_add_dtypes(evi_text *source, const evi_target *target, uint32_t dtypes, int width,
                            bool with_math);

/* Appends another template, for a dtype and a width that the above has been appended for. */
void evi_library_add_template(evi_text *source, const char *path, evcl_dtype dtype, int lanes);

/* What every generated kernel starts with. */
void evi_library_add_prelude(evi_text *source);

#endif
