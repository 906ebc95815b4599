/* What a raw kernel takes. It is plain data, because the disk cache keeps it: drivers only tell it for a
 * program that was built from source. */
#ifndef EVI_SIGNATURE_H
#define EVI_SIGNATURE_H

#include "base/text.h"
#include "runtime/device/opencl.h"

/* Part of every cache key. Change it with these structs. */
#define EVI_SIGNATURE_FORMAT "signature 2"

typedef enum evi_space {
    EVI_SPACE_GLOBAL,
    EVI_SPACE_CONSTANT,
    EVI_SPACE_LOCAL,
    EVI_SPACE_VALUE,
    EVI_SPACE_IMAGE,
    EVI_SPACE_SAMPLER
} evi_space;

/* The type of a value, or the type that a pointer points to. */
typedef struct evi_c_type_facts {
    evcl_dtype dtype;          /* of its lanes; 0 for void and for structs */
    uint32_t lanes;            /* or an image's dimensions */
    uint32_t bytes, alignment; /* 0 where they are not known */
} evi_c_type_facts;

typedef struct evi_parameter {
    evi_space space;
    bool written;
    evi_c_type_facts facts;
    char name[128], type[128]; /* the type without the pointer's star */
} evi_parameter;

typedef struct evi_signature {
    char operation[64]; /* names launches in messages and traces */
    bool takes_offsets; /* after its own parameters; see offsets.h */
    size_t required_group[3];
    uint64_t own_local_bytes;
    size_t count, buffer_count, image_count;
    evi_parameter parameters[];
} evi_signature;

static inline bool evi_takes_buffer(const evi_parameter *parameter)
{
    return parameter->space == EVI_SPACE_GLOBAL || parameter->space == EVI_SPACE_CONSTANT;
}

static inline size_t evi_signature_bytes(size_t count)
{
    return sizeof(evi_signature) + count * sizeof(evi_parameter);
}

/* To be freed; NULL after an error. It has the facts of OpenCL's own types only. */
evi_signature *evi_signature_query(cl_kernel kernel, cl_device_id device, const char *name, evi_error *error);

/* Only the compiler knows what a typedef or a struct is. This appends a kernel that writes the facts of each
 * such parameter to its place in an array of evi_c_type_facts. False if there are none to ask for. */
#define EVI_PROBE_NAME "evcl_probe"
bool evi_signature_add_probe(evi_text *source, const evi_signature *signature, bool doubles);

#endif
