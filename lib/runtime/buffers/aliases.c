#include "runtime/buffers/aliases.h"

#include "runtime/device/context.h"

enum {
    LEAST_ALIGNMENT = 128 /* below which a driver may work on a copy */
};

bool evi_context_computes_in_host_memory(const evi_context *context)
{
    return context->device.quirks.computes_in_host_pages && !context->staging.copier_count;
}

static void *pages_of(cl_mem buffer)
{
    void *pages = NULL;
    clGetMemObjectInfo(buffer, CL_MEM_HOST_PTR, sizeof pages, (void *)&pages, NULL);
    return (uintptr_t)pages % LEAST_ALIGNMENT == 0 ? pages : NULL;
}

evi_block *evi_alias_create(evi_context *context, const evi_context *origin, const evi_block *block)
{
    evi_error ignored = {0}; /* the way through host memory is always open */
    /* Between the devices of one OpenCL context a driver moves whole buffers, which would lose what the
     * origin writes to other parts meanwhile. */
    if (context->cl == origin->cl && context->device.id == origin->device.id)
        return evi_pool_wrap(&context->pool, block->buffer, block->bytes, &ignored);
    void *pages = evi_context_computes_in_host_memory(context) && evi_context_computes_in_host_memory(origin)
                      ? pages_of(block->buffer)
                      : NULL;
    cl_mem buffer =
        pages ? clCreateBuffer(context->cl, CL_MEM_READ_ONLY | CL_MEM_USE_HOST_PTR, block->bytes, pages, NULL)
              : NULL;
    return buffer ? evi_pool_adopt_host(&context->pool, buffer, NULL, block->bytes, &ignored) : NULL;
}
