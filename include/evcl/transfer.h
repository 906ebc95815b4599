/* Moving elements between host memory and any view. On the host they lie in C order, and `bytes` must be
 * exactly their size.
 *
 * Host memory is touched between a transfer's wait list and its event, and must live that long. A context
 * orders its transfers over the same host range as it orders uses of an array. */
#ifndef EVCL_TRANSFER_H
#define EVCL_TRANSFER_H

#include <evcl/array.h>
#include <evcl/event.h>

/* `dtype` and `shape` describe the host's data. EVCL_DTYPE_DEFAULT takes the dtype of an existing output. */
EVCL_API evcl_event evcl_upload(evcl_queue *q, evcl_array *out, evcl_dtype dtype, evcl_shape shape,
                                const void *host, size_t bytes, const evcl_wait_list *wait_for);

/* The same, but it copies the data during the call, so they may be on the stack or change right after. */
EVCL_API evcl_event evcl_upload_now(evcl_queue *q, evcl_array *out, evcl_dtype dtype, evcl_shape shape,
                                    const void *host, size_t bytes, const evcl_wait_list *wait_for);

/* As evcl_upload_now() into a zeroed *out, but the array is read-only, and data that were uploaded this way
 * before give the same buffer again with no transfer. The bytes at the time of the call are compared in full.
 * Free the array as any other. The context keeps the most recently used up to params.upload_cache_bytes, on
 * the device and on the host; evcl_pool_trim() and a lack of memory drop them. */
EVCL_API evcl_event evcl_upload_cached(evcl_queue *q, evcl_array *out, evcl_dtype dtype, evcl_shape shape,
                                       const void *host, size_t bytes, const evcl_wait_list *wait_for);

EVCL_API evcl_event evcl_download(evcl_queue *q, void *host, size_t bytes, evcl_array x,
                                  const evcl_wait_list *wait_for);

/* WAITS. These read an array of one element and of any dtype, and convert it as Python's float(), int(),
 * bool() and complex() do. So a float is truncated to an integer, which must fit, and a complex element is
 * refused as a double or an int64. After a failure the value is 0, and the queue keeps the cause too. */
EVCL_API evcl_status evcl_read_double(evcl_queue *q, double *value, evcl_array x,
                                      const evcl_wait_list *wait_for);
EVCL_API evcl_status evcl_read_int64(evcl_queue *q, int64_t *value, evcl_array x,
                                     const evcl_wait_list *wait_for);
EVCL_API evcl_status evcl_read_bool(evcl_queue *q, bool *value, evcl_array x, const evcl_wait_list *wait_for);

/* `parts` gets the real and the imaginary part. */
EVCL_API evcl_status evcl_read_complex(evcl_queue *q, double parts[2], evcl_array x,
                                       const evcl_wait_list *wait_for);

#endif
