/* When calls run, proved with gates. */
#include "ranks.h"

enum {
    LENGTH = SEGMENT_BYTES, /* four segments */
    MANY = 40
};

static evcl_event sum_in_place(evcl_array *x, const evcl_wait_list *wait_for)
{
    return evcl_mpi_all_reduce(q, comm, x, *x, NULL, wait_for);
}

TEST(one_rank_holds_up_all_but_no_other_work)
{
    static int32_t written[LENGTH], seen[LENGTH];
    for (int i = 0; i < LENGTH; i++)
        written[i] = rank + i;
    for (evcl_dependencies mode = EVCL_DEPENDENCIES_INFERRED; mode <= EVCL_DEPENDENCIES_CHECKED; mode++) {
        use_queue(EVCL_PARAMS(queue, .dependencies = mode));
        bool listing = mode != EVCL_DEPENDENCIES_INFERRED;
        evcl_array x = ramp(EVCL_INT32, EVCL_SHAPE(LENGTH), 0, 0), out = {0};
        evcl_event gate = rank == ranks - 1 ? evcl_gate_create(ctx) : (evcl_event){0};
        uint64_t waits = counters().host_waits;
        evcl_event write =
            evcl_upload(q, &x, EVCL_INT32, EVCL_SHAPE(LENGTH), written, sizeof written, EVCL_AFTER(gate));
        evcl_event sum = evcl_mpi_all_reduce(q, comm, &out, x, NULL, listing ? EVCL_AFTER(write) : NULL);
        evcl_event read = evcl_download(q, seen, sizeof seen, out, listing ? EVCL_AFTER(sum) : NULL);
        evcl_free(&x);
        evcl_free(&out);
        assert_int_equal(counters().host_waits, waits);
        evcl_array bystander = ramp(EVCL_INT32, EVCL_SHAPE(LENGTH), 5, 0);
        assert_held(sum);
        assert_held(read);
        MPI_Barrier(MPI_COMM_WORLD);
        evcl_gate_open(gate);
        assert_finishes(q);
        for (int i = 0; i < LENGTH; i++)
            require(seen[i] == ranks * i + ranks * (ranks - 1) / 2);
        assert_ramp(bystander, 5, 0);
    }
}

/* The small ones have one shape and the others another, so only their values tell if two were matched
 * wrongly. */
TEST(calls_match_in_call_order_however_their_gates_open)
{
    evcl_array xs[MANY];
    evcl_event gates[MANY];
    int order[MANY];
    for (int i = 0; i < MANY; i++)
        xs[i] = ramp(EVCL_INT32, EVCL_SHAPE(i % 2 ? SMALL_LENGTH : LENGTH), 1000 * i + rank, 1);
    for (int i = 0; i < MANY; i++) {
        gates[i] = evcl_gate_create(ctx);
        sum_in_place(&xs[i], EVCL_AFTER(gates[i]));
    }
    begin_round("gates", rank);
    random_permutation(order, MANY);
    for (int i = 0; i < MANY; i++) {
        evcl_gate_open(gates[order[i]]);
        MPI_Barrier(MPI_COMM_WORLD);
    }
    assert_finishes(q);
    for (int i = 0; i < MANY; i++)
        assert_ramp(xs[i], ranks * (1000 * i + (ranks - 1) / 2.0), ranks);
}

TEST(earlier_calls_may_wait_for_a_later_one)
{
    evcl_array xs[MANY], last = OWN_RAMP(LENGTH);
    evcl_event gate = evcl_gate_create(ctx), first = {0};
    for (int i = 0; i < MANY; i++)
        xs[i] = OWN_RAMP(3);
    for (int i = MANY; i-- > 0;)
        first = sum_in_place(&xs[i], rank == 0 ? EVCL_AFTER(gate) : NULL);
    use_queue(NULL); /* the lanes of the other are all taken by gated work */
    assert_ok(evcl_wait(sum_in_place(&last, NULL)));
    assert_summed(last);
    assert_held(first);
    MPI_Barrier(MPI_COMM_WORLD);
    evcl_gate_open(gate);
    for (int i = 0; i < MANY; i++)
        assert_summed(xs[i]);
}

TEST(many_receives_may_come_before_their_sends)
{
    evcl_array xs[MANY], outs[MANY] = {{0}}, total = OWN_RAMP(LENGTH);
    for (int i = 0; i < MANY; i++)
        xs[i] = ramp(EVCL_INT32, EVCL_SHAPE(LENGTH), 1000 * i + rank, 1);
    for (int i = 0; i < MANY; i++)
        evcl_mpi_receive(q, comm, &outs[i], EVCL_INT32, EVCL_SHAPE(LENGTH), (rank + i) % ranks, NULL);
    for (int i = 0; i < MANY; i++) {
        if (i == rank) /* collectives have an order of their own */
            sum_in_place(&total, NULL);
        evcl_mpi_send(q, comm, xs[i], (rank + (ranks - 1) * i) % ranks, NULL);
    }
    assert_finishes(q);
    for (int i = 0; i < MANY; i++)
        assert_ramp(outs[i], 1000 * i + (rank + i) % ranks, 1);
    assert_summed(total);
}

TEST(a_later_send_overtakes_a_gated_one)
{
    evcl_array a = OWN_RAMP(3), b = ramp(EVCL_INT32, EVCL_SHAPE(3), 100, 1), got_a = {0}, got_b = {0};
    evcl_event gate = evcl_gate_create(ctx);
    evcl_mpi_send(q, comm, a, next, EVCL_AFTER(gate));
    evcl_mpi_send(q, comm, b, next, NULL);
    evcl_event first = evcl_mpi_receive(q, comm, &got_a, EVCL_INT32, EVCL_SHAPE(3), previous, NULL);
    assert_ok(evcl_wait(evcl_mpi_receive(q, comm, &got_b, EVCL_INT32, EVCL_SHAPE(3), previous, NULL)));
    assert_held(first);
    MPI_Barrier(MPI_COMM_WORLD);
    evcl_gate_open(gate);
    assert_ramp(got_a, previous, 1);
    assert_ramp(got_b, 100, 1);
}

TEST(a_line_of_ranks_shifts_in_place_on_an_in_order_queue)
{
    use_queue(EVCL_PARAMS(queue, .in_order = true));
    evcl_array x = OWN_RAMP(LENGTH);
    evcl_mpi_send_receive(q, comm, &x, x, next ? next : MPI_PROC_NULL, rank ? previous : MPI_PROC_NULL, NULL);
    assert_ramp(x, rank ? previous : 0, 1);
}

TEST(communicators_are_independent_of_each_other_and_of_the_application)
{
    MPI_Comm half;
    MPI_Request stray;
    evcl_mpi_comm *second;
    int32_t word;
    int caught;
    MPI_Irecv(&word, 1, MPI_INT32_T, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &stray);
    MPI_Comm_split(MPI_COMM_WORLD, rank % 2, rank, &half);
    assert_ok(evcl_mpi_comm_create(&second, ctx, half, NULL));
    MPI_Comm_free(&half);
    evcl_array x = OWN_RAMP(LENGTH), y = OWN_RAMP(LENGTH);
    for (int turn = 0; turn < 2; turn++)
        if (turn == rank / 2 % 2)
            sum_in_place(&x, NULL);
        else
            evcl_mpi_broadcast_from(q, second, &y, y, 0, NULL, NULL);
    assert_summed(x);
    assert_ramp(y, rank % 2, 1);
    evcl_mpi_comm_destroy(second);
    MPI_Test(&stray, &caught, MPI_STATUS_IGNORE);
    require(!caught);
    MPI_Cancel(&stray);
    MPI_Wait(&stray, MPI_STATUS_IGNORE);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        MPI_TEST(one_rank_holds_up_all_but_no_other_work),
        MPI_TEST(calls_match_in_call_order_however_their_gates_open),
        MPI_TEST(earlier_calls_may_wait_for_a_later_one),
        MPI_TEST(many_receives_may_come_before_their_sends),
        MPI_TEST(a_later_send_overtakes_a_gated_one),
        MPI_TEST(a_line_of_ranks_shifts_in_place_on_an_in_order_queue),
        MPI_TEST(communicators_are_independent_of_each_other_and_of_the_application),
    };
    start_mpi();
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    MPI_Finalize();
    return failures;
}
