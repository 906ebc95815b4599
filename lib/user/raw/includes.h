/* Expands the #include lines of a user's OpenCL C. The compiler then reads no file, so the text alone decides
 * what a kernel is, and a cache key over it covers the headers.
 *
 * Conditions are left to the compiler: every #include is expanded, and one that cannot be becomes an #error.
 */
#ifndef EVI_INCLUDES_H
#define EVI_INCLUDES_H

#include "base/text.h"

typedef struct evi_expansion {
    evi_text text;             /* with #line directives that keep every file's own name and numbers */
    bool wants_device_library; /* an #include <evcl/device.h> was taken out */
} evi_expansion;

/* Appends to `out`, which starts zeroed and whose text the caller frees. `name` is what messages call the
 * text. It reads files, so call it without the context's lock. */
bool evi_includes_expand(evi_expansion *out, const char *text, const char *name, const char *const *folders,
                         size_t folder_count, evi_error *error);

#endif
