/* Arrays to and from DLPack tensors on kDLOpenCL, without a copy. Their `data` is a cl_mem, and `byte_offset`
 * leads to the first element. Both sides must use one OpenCL context: see evcl_context_wrap().
 *
 * This header only names DLPack's structs. To look inside them, include <dlpack/dlpack.h> before or after it.
 *
 * DLPack has no events for OpenCL, so the order is in these calls' wait lists and events; evcl_event_import()
 * and evcl_event_export() convert those. None of them can be recorded. */
#ifndef EVCL_DLPACK_H
#define EVCL_DLPACK_H

#include <evcl/array.h>
#include <evcl/event.h>

struct DLManagedTensorVersioned; /* of DLPack 1 */
struct DLManagedTensor;          /* the legacy form, which has no read-only flag */

/* A tensor over any view x, with its strides, negative ones too. A read-only array gives a read-only tensor,
 * and an empty one NULL data. `device_id` is the device's position in its OpenCL context. On a failure
 * *tensor is NULL.
 *
 * The tensor is there on return, but its elements may only be touched after the event. For dependencies the
 * call counts as writing x, or as reading it if it is read-only. evcl does not see the consumer's work: list
 * its events in later operations on x.
 *
 * The tensor keeps the buffer, even after evcl_free() and the end of the context. Call its deleter once, from
 * any thread, when the consumer's work has ended. */
EVCL_API evcl_event evcl_to_dlpack(evcl_queue *q, struct DLManagedTensorVersioned **tensor, evcl_array x,
                                   const evcl_wait_list *wait_for);

/* The same, but it refuses a read-only array. */
EVCL_API evcl_event evcl_to_dlpack_legacy(evcl_queue *q, struct DLManagedTensor **tensor, evcl_array x,
                                          const evcl_wait_list *wait_for);

/* An array over the tensor in *out, which must be zeroed. List the producer's unfinished work in `wait_for`:
 * for dependencies the call counts as writing the array. NULL strides mean C order. A read-only tensor or
 * buffer gives a read-only array. Arrays over one buffer are tracked as views of it.
 *
 * On success evcl owns the tensor. It calls the deleter once the array is freed and no work or recording uses
 * its buffer, or at the end of the context. That happens within some later call of evcl's, on any thread
 * and with no lock held. After a refusal, which leaves *out zeroed, the tensor is still yours to delete. */
EVCL_API evcl_event evcl_from_dlpack(evcl_queue *q, evcl_array *out, struct DLManagedTensorVersioned *tensor,
                                     const evcl_wait_list *wait_for);
EVCL_API evcl_event evcl_from_dlpack_legacy(evcl_queue *q, evcl_array *out, struct DLManagedTensor *tensor,
                                            const evcl_wait_list *wait_for);

#endif
