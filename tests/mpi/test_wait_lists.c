/* Each operation follows its wait list. Only listed edges order anything here. */
#include "../support/gated.h"
#include "ranks.h"

TEST(operations_follow_their_wait_lists)
{
    use_queue(EXPLICIT);
    const evcl_shape shape = EVCL_SHAPE(ranks);
    evcl_array x = ramp(EVCL_INT32, shape, -1, 0), values = OWN_RAMP(ranks);
    evcl_array total = {0}, shard = {0}, joined = {0}, copy = {0}, received = {0}, back = {0};
    int32_t *elements = fetch(HERE, values);
    evcl_event gate = evcl_gate_create(ctx);
    evcl_event e = evcl_upload(q, &x, EVCL_INT32, shape, elements, evcl_nbytes(x), EVCL_AFTER(gate));
    evcl_event summed = GATED(evcl_mpi_all_reduce, q, comm, &total, x, NULL, EVCL_AFTER(e));
    e = GATED(evcl_mpi_reduce_scatter, q, comm, &shard, x, NULL, EVCL_AFTER(e));
    e = GATED(evcl_mpi_all_gather, q, comm, &joined, shard, NULL, EVCL_AFTER(e));
    e = GATED(evcl_mpi_broadcast_from, q, comm, &copy, joined, 0, NULL, EVCL_AFTER(e));
    e = GATED(evcl_mpi_send_receive, q, comm, &back, copy, previous, next, EVCL_AFTER(e));
    GATED(evcl_mpi_send, q, comm, back, next, EVCL_AFTER(e));
    evcl_event later = evcl_gate_create(ctx);
    evcl_event last =
        GATED(evcl_mpi_receive, q, comm, &received, EVCL_INT32, shape, previous, EVCL_AFTER(later));
    evcl_gate_open(gate);
    assert_ok(evcl_wait_all(EVCL_AFTER(summed, e)));
    assert_summed(total);
    assert_summed(back);
    assert_held(last);
    evcl_gate_open(later);
    assert_ok(evcl_wait(last));
    assert_summed(received);
    assert_finishes(q);
    free(elements);
}

int main(void)
{
    const struct CMUnitTest tests[] = {MPI_TEST(operations_follow_their_wait_lists)};
    start_mpi();
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    MPI_Finalize();
    return failures;
}
