/* The images and samplers behind raw launches.
 *
 * An image holds a copy of an array for one launch. It goes with a temporary of the same size, its token, and
 * so the pool decides when one can be used again, and its cap bounds how many there are. */
#ifndef EVI_IMAGES_H
#define EVI_IMAGES_H

#include "base/vector.h"
#include "runtime/device/opencl.h"
#include "runtime/device/registry.h"

enum {
    EVI_MAX_IMAGES = 16 /* of one kernel */
};

/* The numbers of a command that copies to or from an image. */
typedef struct evi_image_copy {
    struct evi_image_form {
        int64_t rank, order, type;
        int64_t extents[3]; /* width first, and 1 past the rank */
    } form;
    int64_t slot, item_bytes, inward;
} evi_image_copy;

typedef struct evi_image {
    cl_mem cl, token;
    uint64_t token_offset;
    struct evi_image_form form;
    uint64_t last_user; /* a node's serial */
} evi_image;

typedef struct evi_sampler {
    cl_sampler cl;
    cl_filter_mode filter;
    cl_addressing_mode addressing;
    bool normalized;
} evi_sampler;

typedef struct evi_images {
    EVI_VECTOR(evi_image) images; /* the oldest first */
    EVI_VECTOR(evi_sampler) samplers;
    cl_mem filled[EVI_MAX_IMAGES]; /* by slot, for the kernel of the call that is being enqueued */
} evi_images;

/* The command, whose operands are a contiguous array and the token. */
extern const struct evi_external evi_image_copier;

bool evi_device_has_images(cl_device_id device);

cl_mem_object_type evi_image_type(int64_t rank);
cl_mem evi_image_create(cl_context context, const struct evi_image_form *form, cl_int *code);

/* It lasts as long as the context, whose lock this needs. NULL after an error. */
cl_sampler evi_sampler_get(evi_context *context, evi_sampler wanted, evi_error *error);

void evi_images_release(evi_images *images);

#endif
