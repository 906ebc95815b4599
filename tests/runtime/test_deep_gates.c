/* What crashed Intel's GPU driver. No value is read, since ci/portability runs that driver without its GPU.
 */
#include "support/device.h"

TEST(gated_uploads_that_overlap_on_the_host_end)
{
    static float host[200000];
    evcl_array start = {0}, whole = {0};
    evcl_event gate = evcl_gate_create(ctx);
    evcl_upload(q, &start, EVCL_FLOAT32, EVCL_SHAPE(20000), host, 20000 * sizeof *host, EVCL_AFTER(gate));
    evcl_upload(q, &whole, EVCL_FLOAT32, EVCL_SHAPE(200000), host, sizeof host, EVCL_AFTER(gate));
    assert_ok(evcl_gate_open(gate));
    assert_finishes(q);
}

TEST(a_long_chain_behind_a_gate_ends)
{
    evcl_array x = FLOATS(0);
    evcl_event gate = evcl_gate_create(ctx), last = gate;
    for (int i = 0; i < 100 * 1000; i++)
        last = evcl_add(q, &x, x, x, EVCL_AFTER(last));
    require(!evcl_done(last));
    assert_ok(evcl_gate_open(gate));
    assert_ok(evcl_wait(last));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(gated_uploads_that_overlap_on_the_host_end),
        DEVICE_TEST(a_long_chain_behind_a_gate_ends),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
