#include "codegen/kernel.h"

#include "codegen/sizes.h"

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
    append(key, kernel->callees, kernel->form.callee_count * sizeof(evi_callee));
    append(key, kernel->body.nodes, (size_t)kernel->body.count * sizeof(evi_expression));
}

static const unsigned char *extract(void *to, const unsigned char *from, size_t length)
{
    memcpy(to, from, length);
    return from + length;
}

void evi_kernel_from_key(evi_kernel *kernel, const unsigned char *key, size_t length)
{
    const unsigned char *at = extract(&kernel->form, key, sizeof kernel->form);
    at = extract(kernel->streams, at, kernel->form.stream_count * sizeof(evi_stream));
    at = extract(kernel->fields, at, kernel->form.field_count * sizeof(evi_field));
    at = extract(kernel->callees, at, kernel->form.callee_count * sizeof(evi_callee));
    size_t rest = length - (size_t)(at - key);
    extract(kernel->body.nodes, at, rest);
    kernel->body.count = (int)(rest / sizeof(evi_expression));
}

static evcl_dtype held_as(const evi_kernel *kernel, int field)
{
    return evi_dtype_widened(evi_body_dtype(&kernel->body, kernel->fields[field].element));
}

int evi_kernel_state_bytes(const evi_kernel *kernel)
{
    size_t bytes = 0;
    for (int f = 0; f < kernel->form.field_count; f++)
        bytes += evi_dtype_size(held_as(kernel, f));
    return (int)bytes;
}

int evi_kernel_padded_state_bytes(const evi_kernel *kernel)
{
    int64_t bytes = 0, strictest = 1;
    for (int f = 0; f < kernel->form.field_count; f++) {
        int64_t alignment = (int64_t)evi_dtype_size(evi_dtype_real(held_as(kernel, f)));
        bytes = evi_divide_up(bytes, alignment) * alignment + (int64_t)evi_dtype_size(held_as(kernel, f));
        strictest = EVI_MAX(strictest, alignment);
    }
    return (int)(evi_divide_up(bytes, strictest) * strictest);
}

uint32_t evi_kernel_gathered_dtypes(const evi_kernel *kernel)
{
    bool has_pointer = false;
    uint32_t dtypes = 0;
    for (int s = 0; s < kernel->form.stream_count; s++)
        has_pointer |= kernel->streams[s].role == EVI_ROLE_READ_ANYWHERE;
    for (int n = 0; has_pointer && n < kernel->body.count; n++)
        dtypes |= (uint32_t)(kernel->body.nodes[n].op == EVI_OP_GATHER) << kernel->body.nodes[n].dtype;
    return dtypes;
}

void evi_kernel_assume_nothing(evi_kernel *kernel)
{
    kernel->form.wide_index = true;
    for (evi_stream *stream = kernel->streams; stream < kernel->streams + kernel->form.stream_count; stream++)
        if (stream->access == EVI_ACCESS_ALIGNED || stream->access == EVI_ACCESS_STREAMING)
            stream->access = EVI_ACCESS_CONTIGUOUS;
}
