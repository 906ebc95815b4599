#include "codegen/arguments.h"

#include "base/scalar.h"
#include "base/vector.h"

size_t evi_argument_offset_word(const evi_kernel *kernel, int stream)
{
    return (size_t)EVI_GEOMETRY_WORDS + kernel->form.rank + (size_t)stream;
}

size_t evi_argument_scalar_word(const evi_kernel *kernel, int word)
{
    return evi_argument_offset_word(kernel, kernel->form.stream_count * (kernel->form.rank + 1)) +
           (size_t)word;
}

size_t evi_argument_words(const evi_kernel *kernel)
{
    /* C has no empty arrays, so there is always one scalar. */
    return evi_argument_scalar_word(kernel, EVI_MAX(kernel->form.scalar_words, 1));
}

uint64_t evi_argument_scalar(const evcl_array *scalar, evcl_dtype dtype, int part)
{
    uint64_t element[2];
    if (evi_dtype_is_short_float(dtype)) { /* which kernels hold as float32 */
        const evcl_array rounded = evi_scalar_cast(scalar, dtype);
        evi_scalar_store(&rounded, EVCL_FLOAT32, element);
    } else {
        evi_scalar_store(scalar, dtype, element);
    }
    return dtype == EVCL_COMPLEX64 ? element[0] >> 32 * part : element[part];
}

int evi_argument_buffers(const evi_kernel *kernel)
{
    int count = 0;
    for (int s = 0; s < kernel->form.stream_count; s++)
        count += kernel->streams[s].role != EVI_ROLE_POSITION;
    return count;
}

static uint64_t *put(uint64_t *words, const int64_t *values, int count)
{
    for (int i = 0; i < count; i++)
        *words++ = (uint64_t)values[i];
    return words;
}

void evi_arguments_pack(uint64_t *words, const evi_kernel *kernel, const evi_geometry *geometry,
                        const evi_loop *loop, const uint64_t *scalars)
{
    const int64_t sharing[EVI_GEOMETRY_WORDS] = {
        geometry->units, geometry->units_per_item, geometry->steps, geometry->steps_per_part,
        geometry->parts, geometry->team,           geometry->phase};
    words = put(words, sharing, EVI_GEOMETRY_WORDS);
    words = put(words, loop->shape, loop->rank);
    for (int s = 0; s < loop->walk_count; s++)
        words = put(words, &loop->walks[s].offset, 1);
    for (int s = 0; s < loop->walk_count; s++)
        words = put(words, loop->walks[s].strides, loop->rank);
    words[0] = 0;
    for (int i = 0; i < kernel->form.scalar_words; i++)
        words[i] = scalars[i];
}
