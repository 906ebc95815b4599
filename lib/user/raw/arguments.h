/* Checks the arguments of a raw launch against the kernel's parameters. */
#ifndef EVI_RAW_ARGUMENTS_H
#define EVI_RAW_ARGUMENTS_H

#include "user/raw/images.h"

#include <evcl/arguments.h>

typedef struct evi_raw_pointer {
    const evi_parameter *parameter;
    evi_operand operand;
} evi_raw_pointer;

typedef struct evi_raw_arguments {
    size_t pointer_count, image_count;
    evi_raw_pointer pointers[EVI_MAX_STREAMS];
    evi_raw_image images[EVI_MAX_IMAGES];
    int64_t first_array_size; /* -1 without one */
    uint64_t local_bytes;
} evi_raw_arguments;

/* Appends their words, as runtime/submit/raw_command.h has them, to the call's. */
bool evi_raw_arguments_bind(evi_raw_arguments *bound, evi_call *call, const evi_signature *signature,
                            const evcl_arguments *arguments);

/* Appends one more argument. Returns its zeroed bytes if it is passed by value; NULL after an error. */
uint64_t *evi_raw_arguments_add_value(evi_call *call, size_t bytes);

#endif
