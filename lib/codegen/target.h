/* What the generator knows about a device. */
#ifndef EVI_TARGET_H
#define EVI_TARGET_H

#include <stdbool.h>
#include <stdint.h>

typedef struct evi_target {
    bool gpu_schedule;
    bool doubles;
    bool clang_vectors;     /* the compiler is Clang, and its vector builtins beat OpenCL's */
    bool guard_vector_math; /* the library's vector functions cannot be trusted with extreme lanes */
    bool guard_halves;      /* vload_half and vstore_half fault on an unaligned vector */
    bool own_math;          /* use clsrc/item/float32_math.cl */
    int gpu_group;          /* the work-group size of the GPU schedule, a power of two */
    int compute_units;
    int64_t cache_bytes;
} evi_target;

#endif
