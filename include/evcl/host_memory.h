/* Host memory that transfers fast or not at all, and mapping arrays to the host. */
#ifndef EVCL_HOST_MEMORY_H
#define EVCL_HOST_MEMORY_H

#include <evcl/array.h>
#include <evcl/event.h>

/* Memory that the device reaches directly: pinned on a discrete GPU. It is aligned to at least 128 bytes, and
 * lasts until evcl_host_free() or the end of the context. Pinning is slow and waits for the driver, so
 * allocate once and reuse. On a failure *host is NULL and evcl_message(NULL) has the cause. */
EVCL_API evcl_status evcl_host_alloc(void **host, evcl_context *ctx, size_t bytes);

/* Safe with transfers and mirrors outstanding: the memory goes when they do. NULL is ignored; any other
 * pointer that evcl_host_alloc() did not give for this context is an error. */
EVCL_API evcl_status evcl_host_free(evcl_context *ctx, void *host);

/* A new array that mirrors the C-order elements at `host`, which lie in memory from evcl_host_alloc(). On a
 * device that shares the host's memory it is that very memory, and evcl_upload() and evcl_download() between
 * the two copy nothing. On others it is an array like any other, so its values are undefined until the first
 * upload.
 *
 * A program is right on both if it treats the pair as one: upload after writing on the host, download before
 * reading there, and leave the host's side alone while operations use the array. */
EVCL_API evcl_event evcl_mirror(evcl_queue *q, evcl_array *out, evcl_dtype dtype, evcl_shape shape,
                                void *host, const evcl_wait_list *wait_for);

typedef enum evcl_map_access {
    EVCL_MAP_READ = 1,
    EVCL_MAP_READ_WRITE
} evcl_map_access;

/* Blocks until the wait list and the work on x have ended, and points *first at the first element of x. The
 * others follow at the strides of x. Devices that share the host's memory copy nothing. An empty array gives
 * NULL.
 *
 * Until evcl_unmap(), operations may not write any part of the buffer of x, nor read it if it is mapped for
 * writing. A failure is kept by the queue like that of any operation. */
EVCL_API evcl_status evcl_map(evcl_queue *q, void **first, evcl_array x, evcl_map_access access,
                              const evcl_wait_list *wait_for);

/* Ends a mapping, and does not block. It does so even if the queue has an error or the wait list is refused.
 * Only if memory or the driver fails this very call does the mapping stay, to be ended again. */
EVCL_API evcl_event evcl_unmap(evcl_queue *q, void *first, const evcl_wait_list *wait_for);

#endif
