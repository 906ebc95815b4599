/* More than 2^31 elements and bytes. It needs two ranks. */
#include "ranks.h"

enum {
    PERIOD = 251 * 4099 /* of the values, and no power of two is a multiple of it */
};

static const int64_t length = (INT64_C(1) << 31) + 5 * MIB + 3;

/* Sets x[i] to `factor` * (i % 251) + `shift`, or checks that it is. */
static void visit(evcl_array x, int factor, int shift, evcl_map_access access)
{
    static uint8_t period[PERIOD];
    void *mapped;
    for (int i = 0; i < PERIOD; i++)
        period[i] = (uint8_t)(factor * (i % 251) + shift);
    check_status(HERE, evcl_map(q, &mapped, x, access, NULL), EVCL_OK, q, "");
    for (int64_t at = 0; at < length; at += PERIOD) {
        size_t bytes = (size_t)(length - at < PERIOD ? length - at : PERIOD);
        if (access == EVCL_MAP_READ)
            require(memcmp((char *)mapped + at, period, bytes) == 0);
        else
            memcpy((char *)mapped + at, period, bytes);
    }
    evcl_unmap(q, mapped, NULL);
}

TEST(positions_do_not_overflow)
{
    if (!everywhere(device_info().largest_buffer_bytes >= (uint64_t)length))
        skip();
    assert_ok(evcl_mpi_comm_create(&comm, ctx, MPI_COMM_WORLD, NULL));
    evcl_array x = {0};
    evcl_empty(q, &x, EVCL_UINT8, EVCL_SHAPE(length), NULL);
    visit(x, 1, rank, EVCL_MAP_READ_WRITE);
    evcl_array own = evcl_shard(x, rank, ranks);
    evcl_mpi_all_reduce(q, comm, &x, x, NULL, NULL);
    evcl_mpi_reduce_scatter(q, comm, &own, x, NULL, NULL);
    evcl_mpi_all_gather(q, comm, &x, own, NULL, NULL);
    visit(x, ranks * ranks, ranks * ranks * (ranks - 1) / 2, EVCL_MAP_READ);

    visit(x, 3, rank, EVCL_MAP_READ_WRITE);
    evcl_mpi_broadcast_from(q, comm, &x, x, 1, NULL, NULL);
    visit(x, 3, 1, EVCL_MAP_READ);

    if (rank == 0) {
        visit(x, 5, 0, EVCL_MAP_READ_WRITE);
        evcl_mpi_send(q, comm, x, 1, NULL);
    } else if (rank == 1) {
        evcl_mpi_receive(q, comm, &x, EVCL_UINT8, EVCL_SHAPE(length), 0, NULL);
        visit(x, 5, 0, EVCL_MAP_READ);
    }
    assert_finishes(q);
    evcl_mpi_comm_destroy(comm);
}

int main(void)
{
    const struct CMUnitTest tests[] = {DEVICE_TEST(positions_do_not_overflow)};
    start_mpi();
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    MPI_Finalize();
    return failures;
}
