/* Blocks from malloc() that are large enough to be staged in pieces, with a ragged last piece. */
#include "support/replays.h"

#define U8 EVCL_UINT8
#define BYTES ((size_t)(48 * MIB + 12345))
#define SHAPE EVCL_SHAPE((int64_t)BYTES)

/* At odd addresses, each with a zero byte on either side. */
static uint8_t *sent, *received;

/* The period is prime, so a piece in the wrong place shows. */
static void write_pattern(unsigned phase)
{
    for (size_t i = 0; i < BYTES; i++)
        sent[i] = (uint8_t)(1 + (i + phase) % 251);
}

static void assert_received(void)
{
    require(memcmp(received, sent, BYTES) == 0 && received[-1] == 0 && received[BYTES] == 0);
    memset(received, 0, BYTES);
}

TEST(a_round_trip_counts_each_byte_once)
{
    evcl_array x = {0};
    write_pattern(0);
    evcl_upload(q, &x, U8, SHAPE, sent, BYTES, NULL);
    evcl_event download = evcl_download(q, received, BYTES, x, NULL);
    assert_int_equal(counters().host_waits, 0);
    assert_ok(evcl_wait(download));
    assert_received();
    require(counters().upload_bytes == BYTES && counters().download_bytes == BYTES);

    uint8_t last;
    assert_ok(evcl_wait(evcl_download(q, &last, 1, evcl_index(x, 0, -1), NULL)));
    assert_int_equal(last, sent[BYTES - 1]);
}

TEST(the_host_is_touched_only_between_the_wait_list_and_the_event)
{
    use_queue(EXPLICIT);
    evcl_array x = {0};
    evcl_event first = evcl_gate_create(ctx), second = evcl_gate_create(ctx);
    write_pattern(1);
    evcl_event upload = evcl_upload(q, &x, U8, SHAPE, sent, BYTES, EVCL_AFTER(first));
    evcl_event download = evcl_download(q, received, BYTES, x, EVCL_AFTER(upload, second));
    evcl_free(&x);
    assert_held(upload);
    write_pattern(2);
    evcl_gate_open(first);
    assert_ok(evcl_wait(upload));
    memset(sent, 0, BYTES);
    assert_held(download);
    require(received[0] == 0 && received[BYTES - 1] == 0);
    evcl_gate_open(second);
    assert_ok(evcl_wait(download));
    write_pattern(2);
    assert_received();
}

TEST(a_gated_transfer_does_not_hold_up_others)
{
    evcl_array held = {0}, wide = {0};
    write_pattern(3);
    evcl_event gate = evcl_gate_create(ctx),
               upload = evcl_upload(q, &held, U8, SHAPE, sent, BYTES, EVCL_AFTER(gate));
    evcl_empty(q, &wide, U8, EVCL_SHAPE((int64_t)BYTES + 3), NULL);
    evcl_upload(q, EVCL_OUT(part(wide, 3, EVCL_NONE)), U8, SHAPE, sent, BYTES, NULL);
    assert_ok(evcl_wait(evcl_download(q, received, BYTES, part(wide, 3, EVCL_NONE), NULL)));
    assert_received();
    assert_held(upload);
    evcl_gate_open(gate);
    assert_ok(evcl_wait(evcl_download(q, received, BYTES, held, NULL)));
    assert_received();
}

TEST(transfers_of_several_queues_run_at_once)
{
    const size_t half = BYTES / 2;
    evcl_queue *queues[] = {q, new_queue(NULL)};
    evcl_event gate = evcl_gate_create(ctx);
    write_pattern(4);
    for (size_t i = 0; i < 2; i++) {
        evcl_array x = {0};
        size_t bytes = i ? BYTES - half : half;
        evcl_upload(queues[i], &x, U8, EVCL_SHAPE((int64_t)bytes), sent + i * half, bytes, EVCL_AFTER(gate));
        evcl_download(queues[1 - i], received + i * half, bytes, x, NULL);
    }
    evcl_gate_open(gate);
    assert_finishes(queues[0]);
    assert_finishes(queues[1]);
    assert_received();
}

TEST(reversed_views_and_replays)
{
    evcl_array x = {0};
    evcl_empty(q, &x, U8, SHAPE, NULL);
    x = evcl_flip(x, EVCL_AXES(0));
    begin_recording();
    evcl_upload(q, &x, U8, SHAPE, sent, BYTES, NULL);
    evcl_download(q, received, BYTES, x, NULL);
    evcl_recording *recording = end_recording();
    write_pattern(5);
    assert_ok(evcl_wait(evcl_replay(q, recording, NULL, NULL)));
    assert_received();

    write_pattern(6);
    evcl_upload(q, &x, U8, SHAPE, sent, BYTES, NULL);
    assert_ok(evcl_wait(evcl_download(q, received, BYTES, x, NULL)));
    assert_received();
}

TEST(a_failed_import_fails_the_transfer_without_a_hang)
{
    evcl_array x = {0};
    cl_event user = clCreateUserEvent(evcl_context_cl(ctx), NULL);
    evcl_event upload = evcl_upload(q, &x, U8, SHAPE, sent, BYTES, EVCL_AFTER(evcl_event_import(ctx, user)));
    clSetUserEventStatus(user, CL_INVALID_VALUE);
    clReleaseEvent(user);
    assert_fails(evcl_wait(upload), EVCL_ERROR_DEVICE, "imported event");
}

TEST(destroying_the_context_completes_gated_transfers)
{
    evcl_array x = {0};
    write_pattern(7);
    evcl_upload(q, &x, U8, SHAPE, sent, BYTES, EVCL_AFTER(evcl_gate_create(ctx)));
    evcl_download(q, received, BYTES, x, NULL);
    evcl_context_destroy(ctx);
    assert_received();
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(a_round_trip_counts_each_byte_once),
        DEVICE_TEST(the_host_is_touched_only_between_the_wait_list_and_the_event),
        DEVICE_TEST(a_gated_transfer_does_not_hold_up_others),
        DEVICE_TEST(transfers_of_several_queues_run_at_once),
        DEVICE_TEST(reversed_views_and_replays),
        DEVICE_TEST(a_failed_import_fails_the_transfer_without_a_hang),
        DEVICE_TEST(destroying_the_context_completes_gated_transfers),
    };
    uint8_t *blocks[] = {allocate(BYTES + 2), allocate(BYTES + 2)};
    sent = blocks[0] + 1;
    received = blocks[1] + 1;
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    free(blocks[0]);
    free(blocks[1]);
    return failures;
}
