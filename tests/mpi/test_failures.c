/* One rank, the odd one, differs or fails. All must hear of it, lose nothing, and be able to go on. It needs
 * two ranks. */
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier): for RTLD_NEXT */
#include "ranks.h"

#include <evcl/interop.h>

#include <dlfcn.h>
#include <stdatomic.h>

enum {
    LENGTH = SEGMENT_BYTES
};

static int odd_rank;
static bool odd;
#define FOR_EACH_ODD_RANK for (odd_rank = 0; odd = odd_rank == rank, odd_rank < ranks; odd_rank++)

static void assert_usable(void)
{
    evcl_array x = OWN_RAMP(LENGTH), shifted = {0};
    evcl_mpi_send_receive(q, comm, &shifted, x, next, previous, NULL);
    evcl_mpi_all_reduce(q, comm, &x, x, NULL, NULL);
    assert_summed(x);
    assert_ramp(shifted, previous, 1);
    evcl_free(&x);
    evcl_free(&shifted);
}

/* The odd rank has `own_status`, and the others its number. All have the cause. */
#define assert_failed(event, own_status, cause) check_failed(HERE, event, own_status, cause)
static void check_failed(place at, evcl_event event, evcl_status own_status, const char *cause)
{
    char name[32];
    evcl_status expected = odd ? own_status : EVCL_ERROR_PEER;
    snprintf(name, sizeof name, "rank %d ", odd_rank);
    check_status(at, evcl_wait(event), expected, NULL, "");
    check_status(at, evcl_finish(q), expected, q, cause);
    if (expected == EVCL_ERROR_PEER)
        check_status(at, expected, expected, q, name);
}

#define assert_disagreed(event, cause) assert_failed(event, EVCL_ERROR_PEER, cause)

TEST(ranks_that_disagree_all_fail)
{
    evcl_array x = OWN_RAMP(LENGTH), floats = evcl_reinterpret(x, EVCL_FLOAT32),
               matrix = evcl_reshape(x, EVCL_SHAPE(2, -1));
    FOR_EACH_ODD_RANK
    {
        evcl_array *other_dtype = odd ? &floats : &x, *other_shape = odd ? &matrix : &x,
                   empty = part(x, 0, odd ? 0 : 1);
        assert_disagreed(odd ? evcl_mpi_broadcast_from(q, comm, &x, x, 0, NULL, NULL)
                             : evcl_mpi_all_reduce(q, comm, &x, x, NULL, NULL),
                         "calls evcl_mpi_broadcast_from");
        assert_disagreed(
            evcl_mpi_all_reduce(q, comm, &x, x,
                                EVCL_PARAMS(all_reduce, .reduction = odd ? EVCL_REDUCE_MAX : EVCL_REDUCE_SUM),
                                NULL),
            "asks for the maximum");
        assert_disagreed(
            evcl_mpi_all_reduce(q, comm, &x, x, EVCL_PARAMS(all_reduce, .segment_bytes = odd ? 64 : 0), NULL),
            "segments of 64 bytes");
        assert_disagreed(evcl_mpi_broadcast_from(q, comm, &x, x, odd, NULL, NULL), "has root 1");
        assert_disagreed(evcl_mpi_all_reduce(q, comm, other_dtype, *other_dtype, NULL, NULL),
                         "has dtype float32");
        assert_disagreed(evcl_mpi_all_reduce(q, comm, other_shape, *other_shape, NULL, NULL),
                         "has shape (2,16384)");
        assert_disagreed(evcl_mpi_all_reduce(q, comm, &empty, empty, NULL, NULL), "has shape (0,)");
        evcl_array joined = {0};
        assert_disagreed(evcl_mpi_all_gather(q, comm, &joined, empty, NULL, NULL), "a result of shape (0,)");
        evcl_free(&joined);
        assert_ramp(x, rank, 1);
    }
    evcl_mpi_all_gather(q, comm, &x, part(x, 0, 1), NULL, NULL);
    check_status(HERE, evcl_finish(q), EVCL_ERROR_PEER, q, "the lengths of their x add up to");
    assert_ramp(x, rank, 1);
    assert_usable();
}

/* Their elements have left with the votes before any rank knows. */
TEST(small_calls_that_fail_write_nothing)
{
    evcl_array x = OWN_RAMP(LENGTH), small = part(x, 0, SMALL_LENGTH), shorter = part(x, 0, 3);
    FOR_EACH_ODD_RANK
    {
        evcl_array *other_length = odd ? &shorter : &small, *large = odd ? &x : &small;
        assert_disagreed(evcl_mpi_all_reduce(q, comm, other_length, *other_length, NULL, NULL),
                         "has shape (3,)");
        assert_disagreed(evcl_mpi_all_reduce(q, comm, large, *large, NULL, NULL), "has shape (32768,)");
        assert_disagreed(evcl_mpi_broadcast_from(q, comm, &small, small, odd, NULL, NULL), "has root 1");
        evcl_mpi_all_gather(q, comm, &small, *large, NULL, NULL);
        check_status(HERE, evcl_finish(q), EVCL_ERROR_PEER, q, "the lengths of their x add up to");

        evcl_event gate = evcl_gate_create(ctx);
        evcl_event event = evcl_mpi_all_reduce(q, comm, &small, small, NULL, odd ? EVCL_AFTER(gate) : NULL);
        evcl_gate_fail(gate, EVCL_ERROR_IO, "the disk is full");
        assert_failed(event, EVCL_ERROR_IO, "the disk is full");
        assert_ramp(x, rank, 1);
    }
    assert_usable();
}

TEST(a_refusal_reaches_all)
{
    evcl_array x = OWN_RAMP(LENGTH), freed = OWN_RAMP(1), gone = freed,
               other = ramp(EVCL_INT64, EVCL_SHAPE(LENGTH), 0, 0);
    evcl_free(&freed);
    FOR_EACH_ODD_RANK
    {
#define SUM(out, in, params, wait_for)                             \
    (odd ? evcl_mpi_all_reduce(q, comm, out, in, params, wait_for) \
         : evcl_mpi_all_reduce(q, comm, &x, x, NULL, NULL))
        assert_failed(SUM(&x, gone, NULL, NULL), EVCL_ERROR_HANDLE, "freed");
        assert_failed(SUM(&x, evcl_int(1), NULL, NULL), EVCL_ERROR_ARGUMENT, "x is a scalar");
        assert_failed(SUM(NULL, x, NULL, NULL), EVCL_ERROR_ARGUMENT, "evcl_mpi_all_reduce: out is NULL");
        assert_failed(SUM(&other, x, NULL, NULL), EVCL_ERROR_DTYPE, "out has dtype int64");
        assert_failed(SUM(EVCL_OUT(part(x, 0, 1)), x, NULL, NULL), EVCL_ERROR_SHAPE, "out has shape (1,)");
        assert_failed(SUM(EVCL_OUT(evcl_read_only(x)), x, NULL, NULL), EVCL_ERROR_ARGUMENT,
                      "evcl_mpi_all_reduce: out is read-only");
        assert_failed(SUM(&x, x, EVCL_PARAMS(all_reduce, .reduction = 9), NULL), EVCL_ERROR_ARGUMENT,
                      "params.reduction is 9");
        assert_failed(SUM(&x, x, EVCL_PARAMS(all_reduce, .reduction = EVCL_REDUCE_MEAN), NULL),
                      EVCL_ERROR_DTYPE, "the mean needs");
        assert_failed(SUM(&x, x, NULL, EVCL_AFTER(evcl_gate_create(NULL))), EVCL_ERROR_ARGUMENT, "wait list");
        assert_failed(evcl_mpi_broadcast_from(q, comm, &x, x, odd ? ranks : 0, NULL, NULL),
                      EVCL_ERROR_ARGUMENT, "root is");
        assert_failed(evcl_mpi_reduce_scatter(q, comm, EVCL_OUT(evcl_shard(x, rank, ranks)),
                                              odd ? evcl_index(x, 0, 0) : x, NULL, NULL),
                      EVCL_ERROR_SHAPE, "no axis");

        if (odd)
            evcl_add(q, &(evcl_array){0}, x, part(x, 0, 2), NULL);
        assert_failed(evcl_mpi_all_reduce(q, comm, &x, x, NULL, NULL), EVCL_ERROR_SHAPE, "do not broadcast");

        if (odd)
            evcl_record_begin(q);
        assert_failed(evcl_mpi_all_reduce(q, comm, &x, x, NULL, NULL), EVCL_ERROR_ARGUMENT, "recording");
        if (odd) {
            evcl_record_end(q, NULL);
            evcl_take_error(q);
        }

        evcl_event event = evcl_mpi_all_reduce(odd ? NULL : q, comm, &x, x, NULL, NULL);
        assert_fails(evcl_wait(event), odd ? EVCL_ERROR_ARGUMENT : EVCL_ERROR_PEER,
                     odd ? "" : "the queue is NULL");
        evcl_finish(q);

        evcl_event gate = evcl_gate_create(ctx);
        event = SUM(&x, x, NULL, EVCL_AFTER(gate));
        evcl_gate_fail(gate, EVCL_ERROR_IO, "the disk is full");
        assert_failed(event, EVCL_ERROR_IO, "the disk is full");
        assert_ramp(x, rank, 1);
    }
    assert_usable();
}

TEST(a_send_and_a_receive_that_disagree_both_fail)
{
    evcl_array x = OWN_RAMP(4), floats = evcl_reinterpret(x, EVCL_FLOAT32);
    if (rank < 2) {
#define PAIR(sent, out, shape) \
    (rank ? evcl_mpi_send(q, comm, sent, 0, NULL) : evcl_mpi_receive(q, comm, out, 0, shape, 1, NULL))
        odd_rank = 1;
        odd = rank == odd_rank;
        assert_disagreed(PAIR(part(x, 0, 3), &x, EVCL_SHAPE(4)),
                         "rank 1 has shape (3,), but rank 0 has shape (4,)");
        assert_disagreed(PAIR(floats, &x, EVCL_SHAPE(4)),
                         "rank 1 has dtype float32, but rank 0 has dtype int32");
        assert_failed(PAIR(evcl_slice(x, 1, 0, 1, 1), &x, EVCL_SHAPE(4)), EVCL_ERROR_SHAPE,
                      "x cannot be used");
        odd_rank = 0;
        odd = rank == odd_rank;
        assert_failed(PAIR(x, &(evcl_array){0}, EVCL_SHAPE(4)), EVCL_ERROR_DTYPE, "needs the dtype");
        assert_failed(PAIR(x, &x, ((evcl_shape){.ndim = 99})), EVCL_ERROR_SHAPE, "99");
    }
    assert_refused(evcl_mpi_send(q, comm, x, ranks, NULL), EVCL_ERROR_ARGUMENT, "to is");
    assert_refused(evcl_mpi_receive(q, comm, &x, 0, EVCL_SHAPE(4), MPI_ANY_SOURCE, NULL), EVCL_ERROR_ARGUMENT,
                   "from is");
    assert_ramp(x, rank, 1);
    assert_usable();
}

/* An overlap makes a rank ask its pool for memory: before the vote to reduce, and after it to gather. */
TEST(running_out_of_memory_on_the_way_fails_all)
{
    evcl_array x = OWN_RAMP((int64_t)LENGTH * ranks + 1);
    FOR_EACH_ODD_RANK
    {
        evcl_array tail = part(x, 1, EVCL_NONE), own = evcl_shard(part(x, 0, -1), rank, ranks);
        assert_ok(evcl_pool_set_cap(evcl_mpi_work_context(comm), odd));
        assert_failed(evcl_mpi_all_reduce(q, comm, &tail, part(x, 0, -1), NULL, NULL),
                      EVCL_ERROR_OUT_OF_MEMORY, "the pool's cap");
        assert_failed(evcl_mpi_all_gather(q, comm, &tail, own, NULL, NULL), EVCL_ERROR_OUT_OF_MEMORY,
                      "the pool's cap");
        assert_ok(evcl_pool_set_cap(evcl_mpi_work_context(comm), 0));
    }
    assert_usable();
}

static atomic_bool downloads_fail, uploads_fail;

cl_int clEnqueueReadBuffer(cl_command_queue command_queue, cl_mem buffer, cl_bool blocking_read,
                           size_t offset, size_t size, void *ptr, cl_uint num_events_in_wait_list,
                           const cl_event *event_wait_list, cl_event *event)
{
    __typeof__(clEnqueueReadBuffer) *real;
    *(void **)&real = dlsym(RTLD_NEXT, __func__);
    return downloads_fail ? CL_INVALID_OPERATION
                          : real(command_queue, buffer, blocking_read, offset, size, ptr,
                                 num_events_in_wait_list, event_wait_list, event);
}

cl_int clEnqueueWriteBuffer(cl_command_queue command_queue, cl_mem buffer, cl_bool blocking_write,
                            size_t offset, size_t size, const void *ptr, cl_uint num_events_in_wait_list,
                            const cl_event *event_wait_list, cl_event *event)
{
    __typeof__(clEnqueueWriteBuffer) *real;
    *(void **)&real = dlsym(RTLD_NEXT, __func__);
    return uploads_fail ? CL_INVALID_OPERATION
                        : real(command_queue, buffer, blocking_write, offset, size, ptr,
                               num_events_in_wait_list, event_wait_list, event);
}

/* Only the odd rank's arrays need transfers on a CPU, so it alone asks for a second vote. */
TEST(a_failed_transfer_of_a_small_array_fails_all)
{
    FOR_EACH_ODD_RANK
    {
        for (int uploading = 0; uploading < 2; uploading++) {
            evcl_array x = odd ? wrapped_ramp(SMALL_LENGTH) : OWN_RAMP(SMALL_LENGTH),
                       out = odd ? wrapped_ramp(SMALL_LENGTH) : OWN_RAMP(SMALL_LENGTH);
            const char *cause = uploading ? "enqueueing an upload" : "enqueueing a download";
            int other = (odd_rank + 1) % ranks, peer = odd ? other : odd_rank;
            assert_finishes(q);
            atomic_store(uploading ? &uploads_fail : &downloads_fail, odd);
            if (odd_rank != 0 || !uploading) /* the kernel of rank 0 writes its result */
                assert_failed(evcl_mpi_all_reduce(q, comm, &out, x, NULL, NULL), EVCL_ERROR_DEVICE, cause);
            assert_failed(evcl_mpi_broadcast_from(q, comm, &out, x, odd_rank, NULL, NULL), EVCL_ERROR_DEVICE,
                          cause);
            assert_failed(
                evcl_mpi_all_gather(q, comm, EVCL_OUT(part(out, 0, ranks)), part(x, 0, 1), NULL, NULL),
                EVCL_ERROR_DEVICE, cause);
            if (odd || rank == other)
                assert_failed(odd == uploading
                                  ? evcl_mpi_receive(q, comm, &out, 0, EVCL_SHAPE(SMALL_LENGTH), peer, NULL)
                                  : evcl_mpi_send(q, comm, x, peer, NULL),
                              EVCL_ERROR_DEVICE, cause);
            downloads_fail = uploads_fail = false;
            assert_ramp(x, rank, 1);
        }
    }
    assert_usable();
}

TEST(creation_fails_on_all_or_on_none)
{
    evcl_mpi_comm *second = comm;
    FOR_EACH_ODD_RANK
    {
        assert_fails(evcl_mpi_comm_create(&second, odd ? NULL : ctx, MPI_COMM_WORLD, NULL),
                     odd ? EVCL_ERROR_ARGUMENT : EVCL_ERROR_PEER, "context is NULL");
        assert_null(second);
    }
    assert_fails(evcl_mpi_comm_create(&second, ctx, MPI_COMM_WORLD,
                                      EVCL_PARAMS(mpi_comm, .segment_bytes = rank ? 0 : 1024)),
                 EVCL_ERROR_PEER, "rank 0 has segments of 1024 bytes");
    assert_fails(evcl_mpi_comm_create(&second, ctx, MPI_COMM_WORLD,
                                      EVCL_PARAMS(mpi_comm, .segment_bytes = UINT64_MAX)),
                 EVCL_ERROR_ARGUMENT, "more than 1 GiB");
    assert_fails(evcl_mpi_comm_create(NULL, ctx, MPI_COMM_WORLD, NULL), EVCL_ERROR_ARGUMENT, "comm is NULL");
    assert_fails(evcl_mpi_comm_create(&second, ctx, MPI_COMM_NULL, NULL), EVCL_ERROR_ARGUMENT,
                 "MPI_COMM_NULL");
}

/* MPI's profiling interface lets a program stand in for any of its functions. */
static atomic_int large_sends_until_failure;

int MPI_Isend(const void *buf, int count, MPI_Datatype datatype, int dest, int tag, MPI_Comm mpi,
              MPI_Request *request)
{
    if (count > 2048 && atomic_fetch_sub(&large_sends_until_failure, 1) == 1)
        return MPI_ERR_OTHER;
    return PMPI_Isend(buf, count, datatype, dest, tag, mpi, request);
}

TEST(a_failure_of_mpi_ends_every_call_on_every_rank)
{
    evcl_array x = OWN_RAMP(LENGTH);
    odd_rank = ranks - 1;
    odd = rank == odd_rank;
    large_sends_until_failure = odd ? 2 : 0;
    for (int call = 0; call < 2; call++)
        assert_failed(evcl_mpi_all_reduce(q, comm, &x, x, NULL, NULL), EVCL_ERROR_IO, "MPI_Isend failed");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        MPI_TEST(ranks_that_disagree_all_fail),
        MPI_TEST(small_calls_that_fail_write_nothing),
        MPI_TEST(a_refusal_reaches_all),
        MPI_TEST(a_send_and_a_receive_that_disagree_both_fail),
        MPI_TEST(running_out_of_memory_on_the_way_fails_all),
        MPI_TEST(a_failed_transfer_of_a_small_array_fails_all),
        MPI_TEST(creation_fails_on_all_or_on_none),
        MPI_TEST(a_failure_of_mpi_ends_every_call_on_every_rank),
    };
    start_mpi();
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    MPI_Finalize();
    return failures;
}
