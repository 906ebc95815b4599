/* Many gates at once, of every kind: each holds up the work behind it, and no other. */
#include "support/device.h"

#define F32 EVCL_FLOAT32

enum {
    BRANCHES = 100
};

typedef enum gate_kind {
    PLAIN,
    IMPORTED,
    OF_ANOTHER_CONTEXT,
    DEFERRED
} gate_kind;

typedef struct branch {
    evcl_event gate, end;
    cl_event user_event;
    evcl_array x;
} branch;

static void begin_branch(branch *b, gate_kind kind, evcl_context *other, int number)
{
    evcl_deferred work;
    *b = (branch){.x = FLOATS(number)};
    evcl_event start = b->gate = kind == PLAIN || kind == OF_ANOTHER_CONTEXT
                                     ? evcl_gate_create(kind == PLAIN ? ctx : other)
                                     : (evcl_event){0};
    if (kind == IMPORTED)
        start = evcl_event_import(ctx, b->user_event = clCreateUserEvent(evcl_context_cl(ctx), NULL));
    if (kind == DEFERRED) {
        start = evcl_defer(q, &work, EVCL_PARAMS(defer, .name = "later"), NULL);
        b->gate = work.gate;
    }
    evcl_add(q, &b->x, b->x, b->x, EVCL_AFTER(start));
    b->end = evcl_add(q, &b->x, b->x, b->x, NULL);
}

static void end_branch(branch *b, int number)
{
    require(!evcl_done(b->end));
    if (b->user_event)
        require(clSetUserEventStatus(b->user_event, CL_COMPLETE) == CL_SUCCESS &&
                clReleaseEvent(b->user_event) == CL_SUCCESS);
    else
        assert_ok(evcl_gate_open(b->gate));
    assert_ok(evcl_wait(b->end));
    assert_values(b->x, 4 * number);
}

TEST(branches_end_in_the_order_that_their_gates_open)
{
    static branch branches[BRANCHES];
    int order[BRANCHES];
    evcl_context *other;
    assert_ok(evcl_context_create(&other, NULL));
    for (int round = 0; round < 2; round++) {
        begin_round("gates", round);
        random_permutation(order, BRANCHES);
        for (int i = 0; i < BRANCHES; i++) {
            order[i] = round ? order[i] : BRANCHES - 1 - i;
            begin_branch(&branches[i], round ? (gate_kind)(i % 4) : PLAIN, other, i);
        }
        for (int i = 0; i < BRANCHES; i++)
            end_branch(&branches[order[i]], order[i]);
    }
    evcl_context_destroy(other);
}

TEST(work_behind_two_gates_waits_for_both)
{
    evcl_array x = FLOATS(1), y = FLOATS(2), z = {0};
    evcl_event first = evcl_gate_create(ctx), second = evcl_gate_create(ctx);
    evcl_event early = evcl_add(q, &x, x, x, EVCL_AFTER(first));
    evcl_add(q, &y, y, y, EVCL_AFTER(second));
    evcl_event late = evcl_add(q, &z, x, y, NULL);
    evcl_gate_open(first);
    assert_ok(evcl_wait(early));
    assert_held(late);
    evcl_gate_open(second);
    assert_values(z, 6);
}

TEST(a_closed_gate_does_not_lift_the_backlog_limit_for_other_work)
{
    enum {
        BACKLOG = 32,
        GATED = 500
    };
    use_queue(EVCL_PARAMS(queue, .backlog = BACKLOG));
    evcl_array held = FLOATS(0), running = ramp(F32, EVCL_SHAPE(1 << 18), 0, 0);
    evcl_event gate = evcl_gate_create(ctx);
    for (int i = 0; i < GATED; i++)
        evcl_add(q, &held, held, evcl_int(1), EVCL_AFTER(gate));
    for (int i = 0; i < 1000; i++) {
        evcl_add(q, &running, running, evcl_int(1), NULL);
        require(counters().in_flight <= 1 + GATED + BACKLOG);
    }
    evcl_gate_open(gate);
    assert_values(held, GATED);
    assert_ramp(running, 1000, 0);
}

TEST(gated_uploads_may_overlap_on_the_host)
{
    static float host[200000];
    for (size_t i = 0; i < COUNT(host); i++)
        host[i] = (float)i;
    evcl_array start = {0}, whole = {0};
    evcl_event gate = evcl_gate_create(ctx);
    evcl_upload(q, &start, F32, EVCL_SHAPE(20000), host, 20000 * sizeof *host, EVCL_AFTER(gate));
    evcl_upload(q, &whole, F32, EVCL_SHAPE(200000), host, sizeof host, EVCL_AFTER(gate));
    evcl_gate_open(gate);
    assert_ramp(start, 0, 1);
    assert_ramp(whole, 0, 1);
}

TEST(a_long_wait_list_is_waited_for_in_full)
{
    static evcl_event events[1000];
    evcl_array x = ramp(F32, EVCL_SHAPE(COUNT(events)), 0, 1);
    evcl_event gate = evcl_gate_create(ctx);
    use_queue(EXPLICIT);
    for (int64_t i = 0; i < (int64_t)COUNT(events); i++)
        events[i] =
            evcl_add(q, EVCL_OUT(part(x, i, i + 1)), part(x, i, i + 1), evcl_int(1), EVCL_AFTER(gate));
    evcl_event all = evcl_add(q, &x, x, x, &(evcl_wait_list){COUNT(events), events});
    evcl_gate_open(gate);
    assert_ok(evcl_wait(all));
    assert_ramp(x, 2, 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(branches_end_in_the_order_that_their_gates_open),
        DEVICE_TEST(work_behind_two_gates_waits_for_both),
        DEVICE_TEST(a_closed_gate_does_not_lift_the_backlog_limit_for_other_work),
        DEVICE_TEST(gated_uploads_may_overlap_on_the_host),
        DEVICE_TEST(a_long_wait_list_is_waited_for_in_full),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
