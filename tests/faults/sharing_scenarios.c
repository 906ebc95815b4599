/* Sharing with other processes, played within one, and with other libraries. */
#include "turns.h"

static void hand_over(evcl_shared_event *own, evcl_shared_event *opened)
{
    evcl_shared_handle handle;
    evcl_shared_array_create(q, &out[0], EVCL_FLOAT32, EVCL_SHAPE(6), NULL, NULL);
    if (!judge(HERE, evcl_take_error(q), q))
        return;
    assert_ok(evcl_shared_array_export(&handle, out[0]));
    evcl_shared_array_open(q, &out[1], handle.text, EVCL_PARAMS(shared_array, .always_copy = true), NULL);
    evcl_shared_array_acquire(q, &out[1], EVCL_AFTER(evcl_shared_event_await(q, opened, 1, NULL)));
    evcl_upload_now(q, &out[0], EVCL_FLOAT32, EVCL_SHAPE(6), (float[]){1, 2, 3, 4, 5, 6}, 24, NULL);
    /* Whatever has failed by now, this must end the wait. */
    evcl_shared_event_signal(q, own, 1, EVCL_AFTER(evcl_shared_array_publish(q, out[0], NULL)));
}

static void sharing_an_array(void)
{
    evcl_shared_event *own, *opened = NULL;
    evcl_shared_handle handle;
    if (went_well(evcl_shared_event_create(&own, ctx)) && went_well(evcl_shared_event_export(&handle, own)) &&
        went_well(evcl_shared_event_open(&opened, ctx, handle.text)))
        hand_over(own, opened);
    if (finished(q))
        assert_ramp(out[1], 1, 1);
    evcl_shared_event_destroy(own);
    evcl_shared_event_destroy(opened);
}

static void sharing_by_dlpack(void)
{
    struct DLManagedTensorVersioned *tensor;
    evcl_event exported = evcl_to_dlpack(q, &tensor, part(in.x, 2, 6), NULL);
    evcl_from_dlpack(q, &out[0], tensor, EVCL_AFTER(exported));
    bool refused = tensor && !out[0].dtype;
    if (finished(q))
        assert_ramp(out[0], 3, 1);
    if (refused) /* the tensor is still good, and this time evcl takes it */
        assert_ok(evcl_wait(evcl_from_dlpack(q, &out[0], tensor, NULL)));
}

const scenario sharing_scenarios[] = {
    {SCENARIO(sharing_an_array)},
    {SCENARIO(sharing_by_dlpack)},
    {0},
};
