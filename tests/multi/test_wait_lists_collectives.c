/* Collectives start after their wait lists, and their events cover every member. Only listed edges hold here.
 */
#include "support/gated.h"
#include "support/members.h"

enum {
    LENGTH = 12
};

/* The inputs only get their values behind a gate of the last member, which this returns through *gate. */
static evcl_event late_ramps(evcl_array *xs, evcl_event *gate)
{
    evcl_array ramps[MOST_MEMBERS];
    evcl_event copies[MOST_MEMBERS];
    make_ramps(ramps, LENGTH);
    *gate = evcl_gate_create(evcl_queue_context(queues[members - 1]));
    for (int m = members - 1; m >= 0; m--) {
        become(m);
        xs[m] = ramp(EVCL_FLOAT32, EVCL_SHAPE(LENGTH), -1, 0);
        copies[m] = evcl_copy(q, &xs[m], ramps[m], EVCL_AFTER(*gate));
    }
    return evcl_join(q, &(evcl_wait_list){(size_t)members, copies});
}

static void release(evcl_event gate, evcl_event event)
{
    assert_ok(evcl_gate_open(gate));
    assert_ok(evcl_wait(event));
    for (int m = 0; m < members; m++) {
        become(m);
        assert_int_equal(counters().in_flight, 0);
    }
}

static void for_each_group(void (*attempt)(evcl_array *outs, const evcl_array *xs, evcl_event gate,
                                           evcl_event ready))
{
    for (int count = 1; count <= 4; count++) {
        form_group(count, MIXED, EXPLICIT);
        note_case("%d members", count);
        evcl_array xs[MOST_MEMBERS], outs[MOST_MEMBERS] = {{0}};
        evcl_event gate, ready = late_ramps(xs, &gate);
        attempt(outs, xs, gate, ready);
    }
}

static void all_reduce(evcl_array *outs, const evcl_array *xs, evcl_event gate, evcl_event ready)
{
    release(gate, GATED(evcl_all_reduce, &group, outs, xs, EVCL_PARAMS(all_reduce, .segment_bytes = 8),
                        EVCL_AFTER(ready)));
    for (int m = 0; m < members; m++)
        assert_sum_of_ramps(m, outs[m]);
}

static void reduce_scatter(evcl_array *outs, const evcl_array *xs, evcl_event gate, evcl_event ready)
{
    release(gate, GATED(evcl_reduce_scatter, &group, outs, xs, NULL, EVCL_AFTER(ready)));
    for (int m = 0; m < members; m++) {
        become(m);
        assert_shape(outs[m], LENGTH / members);
        assert_ramp(outs[m], 5 * members * (members - 1) + m * LENGTH, members);
    }
}

static void all_gather(evcl_array *outs, const evcl_array *xs, evcl_event gate, evcl_event ready)
{
    release(gate, GATED(evcl_all_gather, &group, outs, xs, NULL, EVCL_AFTER(ready)));
    for (int m = 0; m < members; m++) {
        become(m);
        for (int giver = 0; giver < members; giver++)
            assert_ramp(evcl_shard(outs[m], giver, members), 10 * giver, 1);
    }
}

static void broadcast(evcl_array *outs, const evcl_array *xs, evcl_event gate, evcl_event ready)
{
    int root = members / 2;
    release(gate, GATED(evcl_broadcast_from, &group, outs, xs[root], root, NULL, EVCL_AFTER(ready)));
    for (int m = 0; m < members; m++) {
        become(m);
        assert_ramp(outs[m], 10 * root, 1);
    }
}

TEST(collectives_follow_their_wait_lists)
{
    for_each_group(all_reduce);
    for_each_group(reduce_scatter);
    for_each_group(all_gather);
    for_each_group(broadcast);
}

TEST(so_does_one_of_nothing)
{
    form_group(2, MIXED, EXPLICIT);
    evcl_array xs[2];
    make_ramps(xs, 0);
    evcl_event gate = evcl_gate_create(ctx);
    release(gate, GATED(evcl_all_reduce, &group, xs, xs, NULL, EVCL_AFTER(gate)));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GROUP_TEST(collectives_follow_their_wait_lists),
        GROUP_TEST(so_does_one_of_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
