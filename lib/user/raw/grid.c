#include "user/raw/grid.h"

#include "runtime/device/context.h"

#include <inttypes.h>

enum {
    LARGEST_DEFAULT_GROUP = 64
};

static bool read_sizes(size_t *sizes, const evcl_shape *given, const char *field, size_t dimensions,
                       int64_t lowest, evi_error *error)
{
    if (given->ndim && (size_t)given->ndim != dimensions)
        return evi_fail(error, EVCL_ERROR_SHAPE, "params.%s has %d dimensions, but the global size has %zu",
                        field, given->ndim, dimensions);
    for (int i = 0; i < given->ndim; i++) {
        if (given->dims[i] < lowest)
            return evi_fail(error, EVCL_ERROR_SHAPE, "params.%s is %s, and none may be below %" PRId64, field,
                            EVI_SHAPE_TEXT(given), lowest);
        sizes[i] = (size_t)given->dims[i];
    }
    return true;
}

static bool read_global(evi_grid *grid, const evcl_shape *given, int64_t elements, evi_error *error)
{
    if (given->ndim < 0 || given->ndim > 3)
        return evi_fail(error, EVCL_ERROR_SHAPE, "params.global_size has %d dimensions, and the limit is 3",
                        given->ndim);
    if (!given->ndim && elements < 0)
        return evi_fail(error, EVCL_ERROR_ARGUMENT,
                        "params.global_size is needed, since no pointer is given an array");
    *grid = (evi_grid){.dimensions = (size_t)EVI_MAX(given->ndim, 1),
                       .global = {(size_t)elements, 1, 1},
                       .local = {0, 1, 1}};
    return read_sizes(grid->global, given, "global_size", grid->dimensions, 0, error) &&
           (evi_dims_count(given->ndim, given->dims, 1) >= 0 ||
            evi_fail(error, EVCL_ERROR_SHAPE, "params.global_size, %s, overflows", EVI_SHAPE_TEXT(given)));
}

static evi_shape_text sizes_text(const size_t *sizes, size_t dimensions)
{
    const int64_t dims[] = {(int64_t)sizes[0], (int64_t)sizes[1], (int64_t)sizes[2]};
    return evi_dims_text((int)dimensions, dims);
}

static bool check_local(const evi_grid *grid, const evi_raw_kernel *kernel, evi_error *error)
{
    const size_t *required = evi_signature_of(kernel->program)->required_group;
    if (required[0] && memcmp(required, grid->local, sizeof grid->local) != 0)
        return evi_fail(error, EVCL_ERROR_SHAPE, "the kernel requires a local size of %s, not %s",
                        sizes_text(required, 3).text, sizes_text(grid->local, grid->dimensions).text);
    size_t room = (size_t)kernel->info.largest_group;
    for (int i = 0; i < 3; room /= grid->local[i++]) {
        if (grid->local[i] > EVI_MIN(room, kernel->largest_extents[i]))
            return evi_fail(error, EVCL_ERROR_UNSUPPORTED,
                            "the local size %s is too large: this kernel's work-groups can have %" PRId64
                            " work-items, within %s",
                            sizes_text(grid->local, grid->dimensions).text, kernel->info.largest_group,
                            sizes_text(kernel->largest_extents, 3).text);
        if (grid->global[i] % grid->local[i] != 0)
            return evi_fail(error, EVCL_ERROR_SHAPE, "the local size %s does not divide the global size %s",
                            sizes_text(grid->local, grid->dimensions).text,
                            sizes_text(grid->global, grid->dimensions).text);
    }
    return true;
}

/* A driver that compiles for each local size would pick a new one for almost each global size. */
static size_t one_of_few_sizes(const evi_grid *grid, const evi_raw_kernel *kernel)
{
    size_t size = LARGEST_DEFAULT_GROUP;
    while (size > 1 && (grid->global[0] % size != 0 || size > (size_t)kernel->info.largest_group))
        size /= 2;
    return size;
}

bool evi_grid_resolve(evi_grid *grid, const evi_context *context, const evi_raw_kernel *kernel,
                      const evcl_raw_run_params *params, int64_t elements, evi_error *error)
{
    if (!read_global(grid, &params->global_size, elements, error) ||
        !read_sizes(grid->local, &params->local_size, "local_size", grid->dimensions, 1, error) ||
        !read_sizes(grid->offset, &params->global_offset, "global_offset", grid->dimensions, 0, error))
        return false;
    const size_t *required = evi_signature_of(kernel->program)->required_group;
    if (!grid->local[0] && required[0])
        memcpy(grid->local, required, grid->dimensions * sizeof *required);
    if (!grid->local[0] && context->device.quirks.compiles_for_each_group)
        grid->local[0] = one_of_few_sizes(grid, kernel);
    return !grid->local[0] || check_local(grid, kernel, error);
}
