/* Choosing a device, and ending things while calls are in flight. With an argument, MPI gets one thread. */
#include "ranks.h"

#include <evcl/interop.h>

enum {
    LENGTH = SEGMENT_BYTES
};

/* Meson gives PoCL two devices for this. */
TEST(ranks_take_turns_among_the_devices_of_one_model)
{
    evcl_context *own, *expected;
    int count, alike[64], alike_count = 0;
    const evcl_device_info best = device_info();
    assert_ok(evcl_device_count(&count));
    for (int i = 0; i < count && alike_count < (int)COUNT(alike); i++) {
        evcl_device_info info = {.size = sizeof info};
        assert_ok(evcl_device_describe(i, &info));
        if (strcmp(info.name, best.name) == 0 && strcmp(info.platform, best.platform) == 0)
            alike[alike_count++] = i;
    }
    require(alike_count > 0);
    require(alike_count > 1 || !getenv("POCL_DEVICES") || !strstr(best.platform, "Portable"));
    char indices[2][16];
    snprintf(indices[0], sizeof indices[0], "%d", alike[rank % alike_count]);
    snprintf(indices[1], sizeof indices[1], "%d", alike[0]);
    for (int by_index = 0; by_index < 2; by_index++) {
        assert_ok(evcl_mpi_context_create(&own, MPI_COMM_WORLD,
                                          EVCL_PARAMS(context, .device = by_index ? indices[1] : best.name)));
        assert_ok(evcl_context_create(&expected, EVCL_PARAMS(context, .device = indices[by_index])));
        assert_ptr_equal(evcl_context_cl_device(own), evcl_context_cl_device(expected));
        evcl_context_destroy(own);
        evcl_context_destroy(expected);
    }
    assert_fails(evcl_mpi_context_create(&own, MPI_COMM_WORLD, EVCL_PARAMS(context, .device = "no such")),
                 EVCL_ERROR_NO_DEVICE, "no such");
}

TEST(destroying_the_communicator_completes_its_calls)
{
    evcl_array x = OWN_RAMP(LENGTH), shifted = {0};
    evcl_mpi_send_receive(q, comm, &shifted, x, next, previous, NULL);
    evcl_mpi_all_reduce(q, comm, &x, x, NULL, NULL);
    evcl_mpi_comm_destroy(comm);
    assert_summed(x);
    assert_ramp(shifted, previous, 1);
    assert_refused(evcl_mpi_all_reduce(q, comm, &x, x, NULL, NULL), EVCL_ERROR_HANDLE, "was destroyed");
    assert_refused(evcl_mpi_send(q, NULL, x, 0, NULL), EVCL_ERROR_ARGUMENT, "the communicator is NULL");
    assert_null(evcl_mpi_work_context(comm));
}

TEST(calls_that_a_leaving_rank_never_made_fail)
{
    evcl_array x = OWN_RAMP(LENGTH), y = OWN_RAMP(LENGTH), z = OWN_RAMP(LENGTH),
               small = OWN_RAMP(SMALL_LENGTH);
    evcl_mpi_all_reduce(q, comm, &z, z, NULL, NULL);
    assert_summed(z);
    int leaver = ranks - 1;
    for (int again = 0; again < 2 && rank != leaver; again++) { /* before and after the news has come */
        evcl_event gate = evcl_gate_create(ctx);
        const evcl_event unmatched[] = {
            evcl_mpi_all_reduce(q, comm, &x, x, NULL, EVCL_AFTER(gate)),
            evcl_mpi_all_reduce(q, comm, &small, small, NULL, EVCL_AFTER(gate)),
            evcl_mpi_send(q, comm, z, leaver, EVCL_AFTER(gate)),
            evcl_mpi_send(q, comm, part(z, 0, SMALL_LENGTH), leaver, EVCL_AFTER(gate)),
            evcl_mpi_receive(q, comm, &y, 0, EVCL_SHAPE(LENGTH), leaver, EVCL_AFTER(gate))};
        evcl_gate_open(gate);
        if (!again)
            MPI_Barrier(MPI_COMM_WORLD);
        for (size_t i = 0; i < COUNT(unmatched); i++)
            assert_fails(evcl_wait(unmatched[i]), EVCL_ERROR_PEER, "has destroyed its communicator");
        evcl_finish(q);
    }
    if (rank == leaver)
        MPI_Barrier(MPI_COMM_WORLD);
    evcl_event alone = evcl_mpi_send(q, comm, z, rank, NULL);
    evcl_mpi_comm_destroy(comm);
    assert_fails(evcl_wait(alone), EVCL_ERROR_PEER, "has destroyed its communicator");
    evcl_finish(q);
    assert_ramp(x, rank, 1);
    assert_ramp(y, rank, 1);
    assert_ramp(small, rank, 1);
}

TEST(destroying_the_context_completes_its_calls)
{
    static int32_t seen[LENGTH];
    evcl_array x = OWN_RAMP(LENGTH);
    evcl_mpi_all_reduce(q, comm, &x, x, NULL, EVCL_AFTER(evcl_gate_create(ctx)));
    evcl_download(q, seen, sizeof seen, x, NULL);
    use_context(NULL);
    for (int i = 0; i < LENGTH; i++)
        require(seen[i] == ranks * i + ranks * (ranks - 1) / 2);
    x = OWN_RAMP(1);
    assert_refused(evcl_mpi_all_reduce(q, comm, &x, x, NULL, NULL), EVCL_ERROR_HANDLE,
                   "not of the communicator's context");
}

/* It comes last. */
TEST(finalizing_completes_the_calls_and_destroys_the_communicators)
{
    evcl_mpi_comm *second;
    assert_ok(evcl_mpi_comm_create(&second, ctx, MPI_COMM_WORLD, NULL));
    evcl_array x = OWN_RAMP(LENGTH), y = OWN_RAMP(LENGTH);
    evcl_mpi_all_reduce(q, comm, &x, x, NULL, NULL);
    evcl_mpi_all_reduce(q, second, &y, y, NULL, NULL);
    if (rank == 0)
        evcl_mpi_comm_destroy(second);
    MPI_Finalize();
    assert_summed(x);
    assert_summed(y);
    assert_refused(evcl_mpi_all_reduce(q, comm, &x, x, NULL, NULL), EVCL_ERROR_HANDLE, "MPI finalized");
    assert_fails(evcl_mpi_comm_create(&second, ctx, MPI_COMM_WORLD, NULL), EVCL_ERROR_ARGUMENT,
                 "MPI was finalized");
}

TEST(mpi_must_be_started_for_threads)
{
    int level;
    assert_fails(evcl_mpi_comm_create(&comm, ctx, MPI_COMM_WORLD, NULL), EVCL_ERROR_ARGUMENT,
                 "not initialized");
    MPI_Init_thread(NULL, NULL, MPI_THREAD_SINGLE, &level);
    if (level != MPI_THREAD_MULTIPLE)
        assert_fails(evcl_mpi_comm_create(&comm, ctx, MPI_COMM_WORLD, NULL), EVCL_ERROR_UNSUPPORTED,
                     "MPI_THREAD_MULTIPLE");
    MPI_Finalize();
}

int main(int argc, char **argv)
{
    const struct CMUnitTest single[] = {DEVICE_TEST(mpi_must_be_started_for_threads)};
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(ranks_take_turns_among_the_devices_of_one_model),
        MPI_TEST(destroying_the_communicator_completes_its_calls),
        MPI_TEST(calls_that_a_leaving_rank_never_made_fail),
        MPI_TEST(destroying_the_context_completes_its_calls),
        MPI_TEST(finalizing_completes_the_calls_and_destroys_the_communicators),
    };
    if (argc > 1 && argv[1])
        return cmocka_run_group_tests(single, NULL, NULL);
    start_mpi();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
