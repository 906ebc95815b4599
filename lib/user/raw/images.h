/* Arrays as the images of a raw launch, and its samplers. */
#ifndef EVI_RAW_IMAGES_H
#define EVI_RAW_IMAGES_H

#include "runtime/submit/call.h"
#include "user/raw/signature.h"

typedef struct evi_raw_image {
    const evi_parameter *parameter;
    evi_operand operand, token;
    struct evi_image_form form;
} evi_raw_image;

/* Checks an array against the parameter and the device. */
bool evi_raw_image_bind(evi_raw_image *image, evi_call *call, const evi_parameter *parameter,
                        const evcl_array *array);

/* Add the commands that come before the kernel's, and those that come after. */
bool evi_raw_images_fill(evi_call *call, evi_raw_image *images, size_t count);
bool evi_raw_images_return(evi_call *call, const evi_raw_image *images, size_t count);

/* For a marker from evcl_sampler(). NULL after an error. */
cl_sampler evi_raw_sampler(evi_call *call, const evi_parameter *parameter, const evcl_array *marker);

#endif
