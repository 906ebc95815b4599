#include "ranks.h"

#include <evcl/interop.h>

int rank, ranks, previous, next;
evcl_mpi_comm *comm;

void start_mpi(void)
{
    int level;
    setenv("CMOCKA_TEST_ABORT", "1", 1);
    MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    previous = (rank + ranks - 1) % ranks;
    next = (rank + 1) % ranks;
    if (rank)
        require(freopen("/dev/null", "w", stdout));
}

int open_comm(void **state)
{
    open_device(state);
    assert_ok(evcl_mpi_comm_create(&comm, ctx, MPI_COMM_WORLD,
                                   EVCL_PARAMS(mpi_comm, .segment_bytes = SEGMENT_BYTES)));
    return 0;
}

int close_comm(void **state)
{
    evcl_mpi_comm_destroy(comm);
    return close_device(state);
}

evcl_array wrapped_ramp(int64_t length)
{
    evcl_array values = OWN_RAMP(length), x = {0};
    void *elements = fetch(HERE, values);
    cl_mem buffer =
        clCreateBuffer(evcl_context_cl(ctx), CL_MEM_COPY_HOST_PTR, evcl_nbytes(values), elements, NULL);
    assert_ok(evcl_array_wrap(&x, ctx, buffer, EVCL_INT32, EVCL_SHAPE(length)));
    clReleaseMemObject(buffer);
    free(elements);
    evcl_free(&values);
    return x;
}

bool everywhere(bool condition)
{
    int all = condition;
    MPI_Allreduce(MPI_IN_PLACE, &all, 1, MPI_INT, MPI_LAND, MPI_COMM_WORLD);
    return all;
}
