/* What the generator knows about a device. */
#ifndef EVI_TARGET_H
#define EVI_TARGET_H

#include <stdbool.h>
#include <stdint.h>

/* Each has a row in tuning.c. */
typedef enum evi_family {
    EVI_FAMILY_CPU,
    EVI_FAMILY_NVIDIA, /* and GPUs of no other family */
    EVI_FAMILY_AMD_GPU,
    EVI_FAMILY_INTEL_GPU
} evi_family;

/* The generations of matrix units, in the order of EVCL_MATRIX_UNITS' values. */
typedef enum evi_matrix_units {
    EVI_UNITS_NONE,
    EVI_UNITS_AMPERE, /* and NVIDIA's later ones, but for the next */
    EVI_UNITS_HOPPER,
    EVI_UNITS_XE, /* Intel's with sub-groups of 8 */
    EVI_UNITS_XE2,
    EVI_UNITS_CDNA,
    EVI_UNITS_RDNA3,
    EVI_UNITS_RDNA4
} evi_matrix_units;

/* Intel's work-items share the 128 registers of a thread, so a kernel that needs many must ask. */
typedef enum evi_registers {
    EVI_REGISTERS_ENOUGH,
    EVI_REGISTERS_FEW,       /* it can only take narrow sub-groups, and smaller tiles */
    EVI_REGISTERS_ON_REQUEST /* it can have twice as many */
} evi_registers;

typedef struct evi_target {
    evi_family family;
    bool gpu_schedule;
    bool doubles;
    bool clang_vectors;     /* the compiler is Clang, and its vector builtins beat OpenCL's */
    bool guard_vector_math; /* the library's vector functions cannot be trusted with extreme lanes */
    bool own_math;          /* use clsrc/item/float32_math.cl */
    bool slow_barriers;     /* a CPU: long code between barriers takes seconds to compile */
    int gpu_group;          /* the work-group size of the GPU schedule, a power of two */
    int look_back_polls;    /* how often a work-group may poll for an earlier one's result; 0 for never */
    evi_registers registers;
    evi_matrix_units matrix_units;
    bool models_matrix_units; /* in plain C, for tests */
    int register_bytes;       /* of a CPU's vectors */
    int compute_units;        /* see runtime/device/units.h */
    int64_t cache_bytes;
    const struct evi_tuning *tuning; /* NULL for the family's built-in one */
} evi_target;

#endif
