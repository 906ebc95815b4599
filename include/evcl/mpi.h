/* Collectives, sends and receives between processes, on MPI. This is libevcl-mpi (`pkg-config evcl-mpi`), and
 * <evcl/evcl.h> does not include it.
 *
 * Each call returns at once. A thread of the communicator does the work after the wait list and the inferred
 * edges, as with any operation. Arrays may be any views, of any length; `out` has the dtype of x and may
 * overlap it. Every rank that gets an element gets the same bits, whatever its device.
 *
 * Collectives match in the order that each rank calls them, and run as soon as all ranks are ready: a later
 * one overtakes an earlier one that is still waiting. Sends and receives match in call order for each pair of
 * ranks, apart from the collectives.
 *
 * If the ranks disagree on the operation, its params, the root, the dtype or the shape, or if one of them
 * refuses the call or has a failure in its wait list, the call fails on all of them and writes nothing. The
 * queues of the others get EVCL_ERROR_PEER, with that rank and its cause. An output that such a call has
 * allocated is undefined, and must still be freed. A device that fails later also fails the call on all
 * ranks, and leaves the outputs undefined. The communicator stays usable, unless MPI itself has failed.
 *
 * A queue that is recording refuses these calls. */
#ifndef EVCL_MPI_H
#define EVCL_MPI_H

#include <evcl/collective.h>
#include <evcl/context.h>

#include <mpi.h>

/* Threads may share a communicator if they keep the order of its calls the same on all ranks. */
typedef struct evcl_mpi_comm evcl_mpi_comm;

/* As evcl_context_create(), but the ranks of one machine take turns among the devices of the same model as
 * the one that it would choose. A selector that is an index names just that device. Every rank of `comm` must
 * call it. */
EVCL_API evcl_status evcl_mpi_context_create(evcl_context **ctx, MPI_Comm comm,
                                             const evcl_context_params *params);

typedef struct evcl_mpi_comm_params {
    size_t size;

    /* The most of an array that travels in one piece, and the default of each call: up to 1 GiB, and the same
     * on all ranks. By default 4 MiB, or 16 KiB for each rank if that is more. The communicator keeps 12
     * to 14 times this as scratch memory on the host, and as much again on a device that has its own memory.
     */
    uint64_t segment_bytes;

    /* For evcl_mpi_work_context(), such as its kernel cache. By default it takes the schedule of `ctx`. */
    const evcl_context_params *work_context;
} evcl_mpi_comm_params;

/* A communicator for the queues of `ctx`, over a duplicate of `mpi`. Every rank must call it, and it fails on
 * all or on none: *comm is then NULL, and evcl_message(NULL) has the cause. MPI must have been started by
 * MPI_Init_thread() with MPI_THREAD_MULTIPLE. */
EVCL_API evcl_status evcl_mpi_comm_create(evcl_mpi_comm **comm, evcl_context *ctx, MPI_Comm mpi,
                                          const evcl_mpi_comm_params *params);

/* Blocks until this rank's calls have ended and all ranks have come here, so open their gates first. Calls
 * that wait for one that this rank never made then fail. MPI_Finalize() destroys the communicators that are
 * left. NULL and a destroyed communicator are ignored. */
EVCL_API void evcl_mpi_comm_destroy(evcl_mpi_comm *comm);

/* The context on the same device in which the communicator runs its kernels and transfers, for its counters,
 * its pool and traces. It goes with the communicator, and is NULL for a destroyed one. */
EVCL_API evcl_context *evcl_mpi_work_context(const evcl_mpi_comm *comm);

/* Combines the x of all ranks, element by element: in rank order up to 8 ranks, and in the fixed order of
 * evcl_sum() beyond. float16 is combined in float32 and rounded once. */
EVCL_API evcl_event evcl_mpi_all_reduce(evcl_queue *q, evcl_mpi_comm *comm, evcl_array *out, evcl_array x,
                                        const evcl_all_reduce_params *params, const evcl_wait_list *wait_for);

/* The same, but each rank gets only its evcl_shard() of the result. x needs an axis. */
EVCL_API evcl_event evcl_mpi_reduce_scatter(evcl_queue *q, evcl_mpi_comm *comm, evcl_array *out, evcl_array x,
                                            const evcl_reduce_scatter_params *params,
                                            const evcl_wait_list *wait_for);

/* Joins the x of all ranks along the first axis, in rank order. One without axes counts as length 1. Their
 * lengths may differ only if `out` exists, since a zeroed one gets its shape before any rank is asked. */
EVCL_API evcl_event evcl_mpi_all_gather(evcl_queue *q, evcl_mpi_comm *comm, evcl_array *out, evcl_array x,
                                        const evcl_all_gather_params *params, const evcl_wait_list *wait_for);

/* Gives every rank the x of `root`. On the others, x only gives the dtype and the shape. */
EVCL_API evcl_event evcl_mpi_broadcast_from(evcl_queue *q, evcl_mpi_comm *comm, evcl_array *out, evcl_array x,
                                            int root, const evcl_broadcast_from_params *params,
                                            const evcl_wait_list *wait_for);

/* A send ends when it has been received, as MPI_Ssend() does. A peer may be this rank, or MPI_PROC_NULL for
 * none: nothing is then sent or written. */
EVCL_API evcl_event evcl_mpi_send(evcl_queue *q, evcl_mpi_comm *comm, evcl_array x, int to,
                                  const evcl_wait_list *wait_for);

/* `dtype` and `shape` are those of the sender's x. EVCL_DTYPE_DEFAULT takes the dtype of an existing `out`.
 */
EVCL_API evcl_event evcl_mpi_receive(evcl_queue *q, evcl_mpi_comm *comm, evcl_array *out, evcl_dtype dtype,
                                     evcl_shape shape, int from, const evcl_wait_list *wait_for);

/* Both at once, for ranks that would otherwise wait for each other: on an in-order queue, or when the two
 * views overlap or interleave. What comes has the dtype and the shape of an existing `out`, else those of x.
 * The halves match on their own, so one may take place although the other fails the call. */
EVCL_API evcl_event evcl_mpi_send_receive(evcl_queue *q, evcl_mpi_comm *comm, evcl_array *out, evcl_array x,
                                          int to, int from, const evcl_wait_list *wait_for);

#endif
