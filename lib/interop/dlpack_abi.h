/* The layout of DLPack's structs, so that the library builds without its header. The tests use the real one.
 */
#ifndef EVI_DLPACK_ABI_H
#define EVI_DLPACK_ABI_H

#include <stdint.h>

enum {
    EVI_DL_MAJOR_VERSION = 1,
    EVI_DL_OPENCL = 4,   /* a device type */
    EVI_DL_READ_ONLY = 1 /* a flag */
};

typedef enum evi_dl_type_code {
    EVI_DL_INT = 0,
    EVI_DL_UINT = 1,
    EVI_DL_FLOAT = 2,
    EVI_DL_BFLOAT = 4,
    EVI_DL_COMPLEX = 5,
    EVI_DL_BOOL = 6
} evi_dl_type_code;

typedef struct evi_dl_tensor {
    void *data;
    int32_t device_type, device_id;
    int32_t ndim;
    uint8_t type_code, bits;
    uint16_t lanes;
    int64_t *shape, *strides;
    uint64_t byte_offset;
} evi_dl_tensor;

struct DLManagedTensor {
    evi_dl_tensor tensor;
    void *manager;
    void (*deleter)(struct DLManagedTensor *self);
};

struct DLManagedTensorVersioned {
    uint32_t major, minor;
    void *manager;
    void (*deleter)(struct DLManagedTensorVersioned *self);
    uint64_t flags;
    evi_dl_tensor tensor;
};

#endif
