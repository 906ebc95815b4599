/* Ownership, and the pool. */
#include "support/device.h"

#define F32 EVCL_FLOAT32

static evcl_array empty(int64_t bytes)
{
    evcl_array x = {0};
    check_status(HERE, evcl_event_status(evcl_empty(q, &x, EVCL_UINT8, EVCL_SHAPE(bytes), NULL)), EVCL_OK, q,
                 "");
    return x;
}

TEST(a_buffer_lives_until_its_last_share_is_freed)
{
    evcl_array a = FLOATS(1, 2, 3), copy = a, tail = evcl_retain(part(a, 1, 3));
    evcl_free(&a);
    assert_int_equal(a.dtype, 0);
    assert_values(tail, 2, 3);
    assert_ok(evcl_array_status(copy));
    assert_int_not_equal(pool_stats().used_bytes, 0);
    evcl_free(&tail);
    assert_fails(evcl_array_status(copy), EVCL_ERROR_HANDLE, "freed");
    assert_int_equal(pool_stats().used_bytes, 0);
}

TEST(freeing_what_has_no_buffer_does_nothing)
{
    evcl_array kept = FLOATS(1), zeroed = {0}, scalar = evcl_retain(evcl_int(1)), none = empty(0),
               stale = none;
    uint64_t used = pool_stats().used_bytes;
    evcl_free(NULL);
    evcl_free(&zeroed);
    evcl_free(&scalar);
    evcl_free(&none);
    evcl_free(&stale);
    assert_int_equal(pool_stats().used_bytes, used);
    assert_int_equal(pool_stats().allocations, 1);
    assert_values(kept, 1);
}

TEST(statistics_and_trimming)
{
    evcl_array a = empty(MIB), b = empty(2 * MIB);
    evcl_free(&a);
    evcl_pool_stats stats = pool_stats();
    require(stats.used_bytes == 2 * MIB && stats.cached_bytes == MIB && stats.peak_bytes == 3 * MIB);
    require(stats.allocations == 2 && stats.reuses == 0 && stats.cap_bytes == device_info().memory_bytes);
    a = empty(MIB - 100);
    stats = pool_stats();
    require(stats.allocations == 2 && stats.reuses == 1 && stats.cached_bytes == 0);
    evcl_free(&b);
    assert_ok(evcl_pool_trim(ctx));
    stats = pool_stats();
    require(stats.used_bytes == MIB && stats.cached_bytes == 0 && stats.peak_bytes == 3 * MIB);
    assert_ok(evcl_array_status(a));
}

TEST(the_cap_counts_cached_memory_and_spares_live_arrays)
{
    use_context(EVCL_PARAMS(context, .pool_cap_bytes = 4 * MIB));
    evcl_array a = empty(3 * MIB), b = {0};
    assert_refused(evcl_empty(q, &b, EVCL_UINT8, EVCL_SHAPE(MIB + 1), NULL), EVCL_ERROR_OUT_OF_MEMORY, "cap");
    evcl_free(&a);
    a = ramp(F32, EVCL_SHAPE(MIB), 0, 1); /* fits exactly, once the cached buffer has gone */
    assert_int_equal(pool_stats().peak_bytes, 4 * MIB);
    assert_ok(evcl_pool_set_cap(ctx, MIB));
    assert_ramp(a, 0, 1);
    assert_refused(evcl_empty(q, &b, EVCL_UINT8, EVCL_SHAPE(1), NULL), EVCL_ERROR_OUT_OF_MEMORY, "cap");
    assert_ok(evcl_pool_set_cap(ctx, 0));
    assert_shape(empty(8 * MIB), 8 * MIB);
}

TEST(a_freed_buffer_keeps_its_values_for_work_in_flight)
{
    for (int mode = EVCL_DEPENDENCIES_INFERRED; mode <= EVCL_DEPENDENCIES_CHECKED; mode++) {
        note_case("mode %d", mode);
        const evcl_queue_params *params = EVCL_PARAMS(queue, .dependencies = (evcl_dependencies)mode);
        use_queue(params);
        evcl_array a = ramp(F32, EVCL_SHAPE(1000), 0, 1), copy = {0}, nines = {0};
        evcl_event gate = evcl_gate_create(ctx);
        evcl_copy(q, &copy, a, EVCL_AFTER(gate));
        evcl_free(&a);
        assert_ok(evcl_pool_trim(ctx));
        assert_ok(evcl_wait(evcl_full(new_queue(params), &nines, F32, EVCL_SHAPE(1000), evcl_int(9), NULL)));
        evcl_gate_open(gate);
        assert_finishes(q);
        assert_ramp(copy, 0, 1);
        assert_ramp(nines, 9, 0);
    }
}

TEST(the_pool_does_not_tie_independent_chains_together)
{
    evcl_array x = ramp(F32, EVCL_SHAPE(1000), 0, 1), temporary = {0}, first = {0}, second = {0};
    evcl_event gate = evcl_gate_create(ctx);
    evcl_add(q, &temporary, x, evcl_int(1), EVCL_AFTER(gate));
    evcl_event held = evcl_add(q, &first, temporary, evcl_int(1), NULL);
    evcl_free(&temporary);
    evcl_add(q, &temporary, x, evcl_int(10), NULL);
    evcl_add(q, &second, temporary, evcl_int(10), NULL);
    assert_ramp(second, 20, 1);
    assert_held(held);
    evcl_gate_open(gate);
    assert_ramp(first, 2, 1);
}

TEST(a_chain_reuses_its_own_busy_buffers)
{
    evcl_array x = ramp(F32, EVCL_SHAPE(1000), 0, 1);
    evcl_event gate = evcl_gate_create(ctx);
    for (int i = 0; i < 200; i++) {
        evcl_array next = {0};
        evcl_add(q, &next, x, evcl_int(1), EVCL_AFTER(gate));
        evcl_free(&x);
        x = next;
    }
    assert_in_range(pool_stats().allocations, 2, 3);
    evcl_gate_open(gate);
    assert_ramp(x, 200, 1);
}

TEST(at_the_cap_a_busy_buffer_is_reused_after_its_work)
{
    use_context(EVCL_PARAMS(context, .pool_cap_bytes = 8 * MIB + 4096));
    use_queue(EVCL_PARAMS(queue, .dependencies = EVCL_DEPENDENCIES_EXPLICIT));
    evcl_array a = ramp(F32, EVCL_SHAPE(MIB), 0, 1), copy = {0}, nines = {0};
    evcl_event gate = evcl_gate_create(ctx);
    evcl_copy(q, &copy, a, EVCL_AFTER(gate));
    evcl_free(&a);
    assert_held(evcl_full(q, &nines, F32, EVCL_SHAPE(MIB), evcl_int(9), NULL));
    evcl_gate_open(gate);
    assert_finishes(q);
    assert_ramp(copy, 0, 1);
    assert_ramp(nines, 9, 0);
}

TEST(at_the_cap_a_call_fails_rather_than_waits_for_a_gate)
{
    use_context(EVCL_PARAMS(context, .pool_cap_bytes = 6 * MIB));
    evcl_array a = {0}, b = {0};
    evcl_event gate = evcl_gate_create(ctx);
    evcl_ones(q, &a, F32, EVCL_SHAPE(MIB / 2), EVCL_AFTER(gate));
    evcl_free(&a);
    assert_refused(evcl_ones(q, &b, F32, EVCL_SHAPE(5 * MIB / 4), NULL), EVCL_ERROR_OUT_OF_MEMORY, "gate");
    evcl_gate_open(gate);
    evcl_ones(q, &b, F32, EVCL_SHAPE(5 * MIB / 4), NULL);
    assert_ramp(b, 1, 0);
}

TEST(results_of_changing_sizes_stay_under_the_cap)
{
    use_context(EVCL_PARAMS(context, .pool_cap_bytes = 12 * MIB));
    evcl_array x = ramp(F32, EVCL_SHAPE(MIB), 1, 0), total = ramp(F32, EVCL_SHAPE(4), 0, 0);
    begin_round("sizes", 0);
    for (int i = 0; i < 200; i++) {
        evcl_array result = {0};
        evcl_add(q, &result, part(x, 0, random_between(4, MIB)), evcl_int(i), NULL);
        evcl_add(q, &total, total, part(result, 0, 4), NULL);
        evcl_free(&result);
    }
    assert_ramp(total, 20100, 0);
    assert_in_range(pool_stats().peak_bytes, 0, 12 * MIB);
}

TEST(operations_return_their_scratch_memory)
{
    evcl_array x = ramp(F32, EVCL_SHAPE(MIB), 1, 0), total = ramp(F32, EVCL_SHAPE_0D, 0, 0);
    uint64_t used = pool_stats().used_bytes;
    evcl_copy(q, &x, evcl_flip(x, EVCL_DEFAULT_AXES), NULL);
    evcl_sum(q, &total, x, NULL, NULL);
    assert_values(total, MIB);
    assert_int_not_equal(pool_stats().cached_bytes, 0);
    assert_int_equal(pool_stats().used_bytes, used);
}

TEST(an_operation_on_an_empty_view_does_not_keep_its_buffer_busy)
{
    use_context(EVCL_PARAMS(context, .pool_cap_bytes = MIB));
    evcl_array whole = empty(MIB), nothing = {0};
    evcl_event gate = evcl_gate_create(ctx);
    evcl_event copied = evcl_copy(q, &nothing, part(whole, 2, 2), EVCL_AFTER(gate));
    evcl_free(&whole);
    empty(1000);
    assert_in_range(pool_stats().used_bytes, 1000, 1024);
    assert_held(copied);
}

TEST(at_the_cap_a_small_array_does_not_take_a_large_busy_buffer)
{
    const int64_t cap = (int64_t)32 * MIB;
    use_context(EVCL_PARAMS(context, .pool_cap_bytes = (uint64_t)cap));
    evcl_array whole = empty(cap);
    for (int i = 0; i < 8; i++) /* whether or not this has ended, the result must be the same */
        evcl_fill(q, &whole, evcl_int(i), NULL);
    evcl_free(&whole);
    empty(cap / 2);
    empty(cap / 4);
    assert_int_equal(pool_stats().used_bytes, cap / 2 + cap / 4);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(a_buffer_lives_until_its_last_share_is_freed),
        DEVICE_TEST(freeing_what_has_no_buffer_does_nothing),
        DEVICE_TEST(statistics_and_trimming),
        DEVICE_TEST(the_cap_counts_cached_memory_and_spares_live_arrays),
        DEVICE_TEST(a_freed_buffer_keeps_its_values_for_work_in_flight),
        DEVICE_TEST(the_pool_does_not_tie_independent_chains_together),
        DEVICE_TEST(a_chain_reuses_its_own_busy_buffers),
        DEVICE_TEST(at_the_cap_a_busy_buffer_is_reused_after_its_work),
        DEVICE_TEST(at_the_cap_a_call_fails_rather_than_waits_for_a_gate),
        DEVICE_TEST(an_operation_on_an_empty_view_does_not_keep_its_buffer_busy),
        DEVICE_TEST(at_the_cap_a_small_array_does_not_take_a_large_busy_buffer),
        DEVICE_TEST(results_of_changing_sizes_stay_under_the_cap),
        DEVICE_TEST(operations_return_their_scratch_memory),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
