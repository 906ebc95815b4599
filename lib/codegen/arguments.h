/* The one struct argument of a generated kernel, params_t in clsrc/item/cursor.cl, as 64-bit words. Its
 * buffers come before it: one for each stream that has memory. */
#ifndef EVI_ARGUMENTS_H
#define EVI_ARGUMENTS_H

#include "codegen/schedule.h"

size_t evi_argument_words(const evi_kernel *kernel);
int evi_argument_buffers(const evi_kernel *kernel);

void evi_arguments_pack(uint64_t *words, const evi_kernel *kernel, const evi_geometry *geometry,
                        const evi_loop *loop, const uint64_t *scalars);

/* Where a stream's offset and a scalar word lie among the words. */
size_t evi_argument_offset_word(const evi_kernel *kernel, int stream);
size_t evi_argument_scalar_word(const evi_kernel *kernel, int word);

/* The word for a scalar that is converted to `dtype`: its value, or with `part` 1, its imaginary part. */
uint64_t evi_argument_scalar(const evcl_array *scalar, evcl_dtype dtype, int part);

enum {
    EVI_GEOMETRY_WORDS = 7,
    EVI_MAX_ARGUMENT_WORDS =
        EVI_GEOMETRY_WORDS + (EVI_MAX_STREAMS + 1) * (EVI_MAX_LOOP_AXES + 1) + EVI_MAX_SCALAR_WORDS
};

#endif
