/* What an evcl_raw_kernel stands for. Its programs belong to the context, and outlive it. */
#ifndef EVI_RAW_KERNEL_H
#define EVI_RAW_KERNEL_H

#include "runtime/device/objects.h"
#include "user/raw/program.h"

typedef struct evi_raw_kernel {
    evi_object object;
    evi_raw_source source;
    evi_program *program, *twin; /* see priming.h for the second, which is made on first use */
    evcl_raw_kernel_info info;
    size_t largest_extents[3]; /* of a work-group */
} evi_raw_kernel;

extern const evi_object_kind evi_raw_kernel_kind;

#endif
