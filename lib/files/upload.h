/* From a file to the device, with little host memory. */
#ifndef EVI_UPLOAD_H
#define EVI_UPLOAD_H

#include "runtime/submit/call.h"

/* An array whose elements are read once. */
typedef struct evi_element_stream {
    evcl_dtype dtype;
    evcl_shape shape;
    bool fortran_order;
    bool is_checked; /* only the disk can still fail it */

    /* Gives exactly `bytes`, which are whole elements. The context is not locked. */
    bool (*read)(void *source, void *data, size_t bytes, evi_error *error);
    void *source;
    void (*move_to)(void *source, int64_t offset); /* among the elements' bytes; NULL if it cannot */
} evi_element_stream;

/* Reads all of the stream now, and makes it an output of the call. It never waits for the call's edges. */
bool evi_upload_stream(evi_call *call, evcl_array *out, const evi_element_stream *stream);

#endif
