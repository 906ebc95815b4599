#include "codegen/arguments.h"

#include "base/vector.h"

size_t evi_argument_words(const evi_kernel *kernel)
{
    const evi_kernel_form *form = &kernel->form;
    /* C has no empty arrays, so there is always one scalar. */
    return (size_t)EVI_GEOMETRY_WORDS + form->rank + (size_t)form->stream_count * (form->rank + 1) +
           EVI_MAX(form->scalar_words, 1);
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
    const int64_t sharing[EVI_GEOMETRY_WORDS] = {geometry->units, geometry->units_per_item,
                                                 geometry->steps, geometry->steps_per_part,
                                                 geometry->parts, geometry->team};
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

void evi_arguments_pack_idle(uint64_t *words, const evi_kernel *kernel)
{
    /* No units, and ones wherever the kernel may divide. */
    for (size_t i = 0; i < evi_argument_words(kernel); i++)
        words[i] = i != 0;
}
