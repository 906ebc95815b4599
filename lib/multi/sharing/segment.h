/* The shared memory behind an array or an event, and the handle that names it. Nothing here needs a lock. */
#ifndef EVI_SEGMENT_H
#define EVI_SEGMENT_H

#include "base/error.h"
#include "base/os_region.h"

#include <evcl/sharing.h>

#include <stdatomic.h>

typedef enum evi_segment_kind {
    EVI_SEGMENT_ARRAY,
    EVI_SEGMENT_EVENT
} evi_segment_kind;

enum {
    /* Of the handle's text and of the header. Processes of different releases meet here: raise it with any
     * change to either. */
    EVI_SEGMENT_VERSION = 1,
    EVI_SEGMENT_HEADER_BYTES = 4096 /* before an array's elements */
};

/* Other processes can write it at any time: copy a field before checking it. */
typedef struct evi_segment_header {
    uint64_t nonce;

    evcl_dtype dtype; /* of an array */
    evcl_shape shape;

    _Atomic uint64_t count; /* of an event */
    atomic_uint ended;      /* not 0 once the count is final, and `reason` says why */
    char reason[1024];
    uint32_t creator; /* its process id */
} evi_segment_header;

typedef struct evi_segment {
    evi_region region;
    evi_segment_kind kind;
    uint64_t nonce;
} evi_segment;

static inline evi_segment_header *evi_segment_header_of(const evi_segment *segment)
{
    return segment->region.memory;
}

static inline char *evi_segment_data(const evi_segment *segment)
{
    return (char *)segment->region.memory + EVI_SEGMENT_HEADER_BYTES;
}

bool evi_segment_create(evi_segment *segment, evi_segment_kind kind, size_t data_bytes, evi_error *error);
bool evi_segment_open(evi_segment *segment, evi_segment_kind kind, const char *handle, evi_error *error);
evcl_shared_handle evi_segment_handle(const evi_segment *segment);
void evi_segment_release(const evi_segment *segment);

/* Zeroes the caller's handle, which must not be NULL. */
bool evi_shared_handle_clear(evcl_shared_handle *handle, evi_error *error);

#endif
