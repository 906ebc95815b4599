/* The wait lists and events of the calls that share arrays with other processes and libraries. Only listed
 * edges order anything here. */
#include "support/gated.h"
#include "support/peers.h"

/* Sets x to (1, 2) once the gate opens. */
static evcl_event write_after(evcl_event gate, evcl_array x)
{
    return evcl_upload_now(q, &x, EVCL_INT32, EVCL_SHAPE(2), (int32_t[]){1, 2}, 8, EVCL_AFTER(gate));
}

TEST(shared_arrays_and_events_follow_their_wait_lists)
{
    use_queue(EXPLICIT);
    for (int copies = 0; copies < 2; copies++) {
        const evcl_shared_array_params *params = EVCL_PARAMS(shared_array, .always_copy = copies);
        evcl_shared_event *event = new_shared_event();
        evcl_array x = {0}, y = {0};
        evcl_event gate = evcl_gate_create(ctx);
        evcl_event e =
            GATED(evcl_shared_array_create, q, &x, EVCL_INT32, EVCL_SHAPE(2), params, EVCL_AFTER(gate));
        e = GATED(evcl_shared_array_open, q, &y, array_handle(x).text, params, EVCL_AFTER(e));
        e = GATED(evcl_shared_array_publish, q, x, EVCL_AFTER(write_after(e, x)));
        GATED(evcl_shared_event_signal, q, event, 1, EVCL_AFTER(e));
        evcl_event reached_already = GATED(evcl_shared_event_await, q, event, 0, EVCL_AFTER(gate));
        e = GATED(evcl_shared_array_acquire, q, &y, EVCL_AFTER(evcl_shared_event_await(q, event, 1, NULL)));

        evcl_event later = evcl_gate_create(ctx);
        evcl_event still_held = evcl_shared_event_await(q, event, 1, EVCL_AFTER(later));
        assert_ok(evcl_gate_open(gate));
        assert_ok(evcl_wait(e));
        assert_values(y, 1, 2);
        assert_held(still_held);
        assert_ok(evcl_gate_open(later));
        assert_ok(evcl_wait_all(EVCL_AFTER(reached_already, still_held)));
    }
}

TEST(dlpack_follows_its_wait_lists)
{
    use_queue(EXPLICIT);
    evcl_array x = VECTOR(EVCL_INT32, 0, 0), y = {0}, z = {0};
    struct DLManagedTensorVersioned *tensor;
    struct DLManagedTensor *legacy;
    evcl_event gate = evcl_gate_create(ctx);
    evcl_event e = GATED(evcl_to_dlpack, q, &tensor, x, EVCL_AFTER(write_after(gate, x)));
    e = GATED(evcl_from_dlpack, q, &y, tensor, EVCL_AFTER(e));
    e = GATED(evcl_to_dlpack_legacy, q, &legacy, y, EVCL_AFTER(e));
    e = GATED(evcl_from_dlpack_legacy, q, &z, legacy, EVCL_AFTER(e));
    assert_ok(evcl_gate_open(gate));
    assert_ok(evcl_wait(e));
    assert_values(z, 1, 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(shared_arrays_and_events_follow_their_wait_lists),
        DEVICE_TEST(dlpack_follows_its_wait_lists),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
