#include "codegen/kernel.h"

#include <string.h>

static void append(evi_kernel_key *key, const void *bytes, size_t length)
{
    memcpy(key->bytes + key->length, bytes, length);
    key->length += length;
}

void evi_kernel_make_key(const evi_kernel *kernel, evi_kernel_key *key)
{
    key->length = 0;
    append(key, &kernel->form, sizeof kernel->form);
    append(key, kernel->streams, kernel->form.stream_count * sizeof(evi_stream));
    append(key, kernel->fields, kernel->form.field_count * sizeof(evi_field));
    append(key, kernel->body.nodes, (size_t)kernel->body.count * sizeof(evi_expression));
}

int evi_kernel_state_bytes(const evi_kernel *kernel)
{
    size_t bytes = 0;
    for (int f = 0; f < kernel->form.field_count; f++) {
        evcl_dtype dtype = evi_body_dtype(&kernel->body, kernel->fields[f].element);
        bytes += evi_dtype_size(dtype == EVCL_FLOAT16 ? EVCL_FLOAT32 : dtype);
    }
    return (int)bytes;
}

void evi_kernel_assume_nothing(evi_kernel *kernel)
{
    kernel->form.wide_index = true;
    for (evi_stream *stream = kernel->streams; stream < kernel->streams + kernel->form.stream_count; stream++)
        if (stream->access == EVI_ACCESS_ALIGNED || stream->access == EVI_ACCESS_STREAMING)
            stream->access = EVI_ACCESS_CONTIGUOUS;
}
