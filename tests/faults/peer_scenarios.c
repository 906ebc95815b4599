/* Work that spans contexts. Without EVCL_STAGING they read each other's memory, and with it they copy. */
#include "turns.h"

/* A second context, and its array 10, 11, ... 15. */
static evcl_context *peer_context;
static evcl_queue *peer;
static evcl_array theirs;

static void begin_with_peer(void)
{
    static const float values[] = {10, 11, 12, 13, 14, 15};
    layer_arm(false);
    assert_ok(evcl_context_create(&peer_context, EVCL_PARAMS(context, .no_disk_cache = true)));
    assert_ok(evcl_queue_create(&peer, peer_context, NULL));
    theirs = (evcl_array){0};
    assert_ok(
        evcl_wait(evcl_upload(peer, &theirs, EVCL_FLOAT32, EVCL_SHAPE(6), values, sizeof values, NULL)));
    layer_arm(true);
}

static bool both_finished(void)
{
    judge(HERE, evcl_finish(q), q);
    return finished(peer);
}

static void assert_peers_ramp(evcl_array x, double first, double step)
{
    evcl_queue *own = q;
    q = peer;
    assert_ramp(x, first, step);
    q = own;
}

static void end_with_peer(void)
{
    assert_peers_ramp(theirs, 10, 1);
    evcl_context_destroy(peer_context);
}

static void copies_between_contexts(void)
{
    evcl_array back = {0};
    begin_with_peer();
    evcl_copy(q, &out[0], theirs, NULL);
    if (judge(HERE, evcl_finish(q), q)) /* or else timing would decide whether the next one is gated */
        evcl_copy(peer, &back, part(out[0], 1, 6), NULL);
    if (both_finished())
        assert_peers_ramp(back, 11, 1);
    end_with_peer();
}

static void an_all_reduce(void)
{
    begin_with_peer();
    evcl_all_reduce(EVCL_QUEUES(q, peer), out, (evcl_array[]){in.x, theirs}, NULL, NULL);
    if (both_finished()) {
        assert_ramp(out[0], 11, 2);
        assert_peers_ramp(out[1], 11, 2);
    }
    end_with_peer();
}

static void a_reduce_scatter_in_segments(void)
{
    begin_with_peer();
    evcl_reduce_scatter(EVCL_QUEUES(q, peer), out, (evcl_array[]){in.x, theirs},
                        EVCL_PARAMS(reduce_scatter, .segment_bytes = 8), NULL);
    if (both_finished()) {
        assert_values(out[0], 11, 13, 15);
        assert_peers_ramp(out[1], 17, 2);
    }
    end_with_peer();
}

static void an_all_gather_and_a_broadcast(void)
{
    begin_with_peer();
    evcl_all_gather(EVCL_QUEUES(q, peer), out, (evcl_array[]){part(in.x, 0, 1), part(theirs, 0, 2)}, NULL,
                    NULL);
    evcl_broadcast_from(EVCL_QUEUES(q, peer), out + 2, in.x, 0, NULL, NULL);
    if (both_finished()) {
        assert_values(out[0], 1, 10, 11);
        assert_peers_ramp(out[3], 1, 1);
    }
    end_with_peer();
}

static void splitting_a_device(void)
{
    evcl_context *halves[2];
    if (went_well(evcl_context_create_split(halves, 2, EVCL_PARAMS(context, .no_disk_cache = true))))
        require(evcl_context_cl_device(halves[0]) != evcl_context_cl_device(halves[1]));
    else
        require(!halves[0] && !halves[1]);
    evcl_context_destroy(halves[0]);
    evcl_context_destroy(halves[1]);
}

const scenario peer_scenarios[] = {
    {SCENARIO(copies_between_contexts)},
    {SCENARIO(an_all_reduce)},
    {SCENARIO(a_reduce_scatter_in_segments), .is_long = true},
    {SCENARIO(an_all_gather_and_a_broadcast), .is_long = true},
    {SCENARIO(splitting_a_device)},
    {0},
};
