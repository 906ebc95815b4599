/* Listing and choosing OpenCL devices. On a failure, evcl_message(NULL) has the cause. */
#ifndef EVCL_DEVICE_LIST_H
#define EVCL_DEVICE_LIST_H

#include <evcl/base.h>

typedef enum evcl_device_type {
    EVCL_DEVICE_CPU = 1,
    EVCL_DEVICE_GPU,
    EVCL_DEVICE_OTHER
} evcl_device_type;

/* Set `size` before asking: evcl_device_info info = {.size = sizeof info}. */
typedef struct evcl_device_info {
    size_t size;
    char name[256];
    char vendor[256];
    char platform[256];
    char driver[256];
    evcl_device_type type;
    int compute_units;
    bool has_float64;
    bool shares_host_memory;
    uint64_t memory_bytes;
    uint64_t largest_buffer_bytes;
} evcl_device_info;

/* Counts the usable devices of all platforms. Finding none is EVCL_ERROR_NO_DEVICE. */
EVCL_API evcl_status evcl_device_count(int *count);

/* Describes device `index`, counted from 0. */
EVCL_API evcl_status evcl_device_describe(int index, evcl_device_info *info);

/* The index of the device that a context would use. `selector` is an index; "gpu", "cpu" or "pocl"; or part
 * of a device's, platform's or vendor's name, in any case. NULL or "" takes the EVCL_DEVICE environment
 * variable, and without that every device matches. Among the matches a discrete GPU comes first, then an
 * integrated one, then a CPU; among equals, the one with the most float32 lanes times clock rate. */
EVCL_API evcl_status evcl_device_choose(const char *selector, int *index);

#endif
