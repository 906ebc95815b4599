/* Plain calls in a recording become the kernels of the same steps in an expression. */
#include "support/programs.h"
#include "support/replays.h"

#define F32 EVCL_FLOAT32

static uint64_t launches_of_replay(const evcl_recording *recording)
{
    uint64_t before = counters().launches;
    assert_ok(evcl_wait(evcl_replay(q, recording, NULL, NULL)));
    return counters().launches - before;
}

static uint64_t launches_of(const char *text, const evcl_names *names)
{
    uint64_t before = counters().launches;
    assert_ok(evcl_wait(eval(text, names)));
    return counters().launches - before;
}

TEST(a_sum_of_products_needs_no_temporary)
{
    evcl_array x = ramp(F32, EVCL_SHAPE(1 << 20), 1, 0), y = ramp(F32, EVCL_SHAPE(1 << 20), 2, 0);
    evcl_array a = {0}, b = {0}, c = {0}, total = {0};
    uint64_t used = pool_stats().used_bytes;
    begin_recording();
    evcl_scope_begin(q);
    evcl_multiply(q, &a, x, y, NULL);
    evcl_multiply(q, &b, x, x, NULL);
    evcl_add(q, &c, a, b, NULL);
    evcl_sum(q, &total, c, NULL, NULL);
    evcl_scope_end(q, EVCL_ARGS(total));
    evcl_recording *recording = end_recording();
    require(pool_stats().used_bytes < used + MIB);
    assert_int_equal(
        launches_of_replay(recording),
        launches_of("z = sum(x*y + x*x)", EVCL_NAMES(LET(x), LET(y), evcl_bind("z", &(evcl_array){0}))));
    assert_values(total, 3 << 20);
}

TEST(arrays_that_live_on_are_written)
{
    evcl_array x = FLOATS(1, 2), kept = {0}, old = FLOATS(0, 0), z = {0};
    begin_recording();
    evcl_add(q, &kept, x, x, NULL);
    evcl_negative(q, &old, kept, NULL);
    evcl_multiply(q, &z, old, kept, NULL);
    assert_int_equal(launches_of_replay(end_recording()), 1);
    assert_values(kept, 2, 4);
    assert_values(old, -2, -4);
    assert_values(z, -4, -16);
}

TEST(a_freed_array_is_written_for_a_call_that_cannot_fuse)
{
    evcl_array x = FLOATS(1, 3, 2), a = {0}, sorted = {0}, z = {0};
    begin_recording();
    evcl_scope_begin(q);
    evcl_negative(q, &a, x, NULL);
    evcl_add(q, &a, a, a, NULL);
    evcl_sort(q, &sorted, a, NULL, NULL);
    evcl_add(q, &z, sorted, a, NULL);
    evcl_multiply(q, &z, z, evcl_int(2), NULL);
    evcl_scope_end(q, EVCL_ARGS(z));
    evcl_replay(q, end_recording(), NULL, NULL);
    assert_values(z, -16, -20, -12);
}

TEST(an_older_array_that_is_freed_inside_keeps_its_values_between_replays)
{
    evcl_array doubling = FLOATS(1), z = {0};
    begin_recording();
    evcl_copy(q, &z, doubling, NULL);
    evcl_add(q, &doubling, doubling, doubling, NULL);
    evcl_free(&doubling);
    evcl_recording *recording = end_recording();
    for (int i = 0; i < 4; i++)
        evcl_replay(q, recording, NULL, NULL);
    assert_values(z, 8);
}

TEST(an_array_in_the_memory_of_a_freed_one_is_written_after_that_is_read)
{
    evcl_array x = FLOATS(4, 3, 2, 1), sorted = {0}, t = {0}, b = {0}, m = {0}, c = {0};
    begin_recording();
    evcl_sort(q, &sorted, x, NULL, NULL);
    evcl_multiply(q, &t, sorted, evcl_int(2), NULL);
    evcl_free(&sorted);
    evcl_add(q, &b, t, evcl_int(1), NULL);
    evcl_sum(q, &m, b, NULL, NULL);
    evcl_add(q, &c, t, m, NULL);
    evcl_free(&t);
    evcl_free(&m);
    evcl_replay(q, end_recording(), NULL, NULL);
    assert_values(b, 3, 5, 7, 9);
    assert_values(c, 26, 28, 30, 32);
}

TEST(a_factor_may_be_a_broadcast_scalar)
{
    evcl_array w = ramp(F32, EVCL_SHAPE(2, 2), 1, 1), z = {0};
    evcl_matmul(q, &z, evcl_broadcast_to(evcl_scalar(F32, &(float){2}), EVCL_SHAPE(2, 2)), w, NULL, NULL);
    assert_values(z, 8, 12, 8, 12);
}

TEST(dead_work_is_dropped_but_its_swaps_are_still_accepted)
{
    evcl_array x = FLOATS(1, 2), unused = {0}, k = evcl_variable(3, evcl_float(2));
    begin_recording();
    evcl_multiply(q, &unused, x, k, NULL);
    evcl_free(&unused);
    evcl_recording *recording = end_recording();
    assert_int_equal(launches_of_replay(recording), 0);
    assert_ok(evcl_wait(evcl_replay(q, recording, SWAPS({k, evcl_float(1)}, {x, FLOATS(0, 0)}), NULL)));
}

TEST(variables_and_arrays_are_swapped_in_fused_kernels)
{
    evcl_array x = FLOATS(1, 2), t = {0}, z = {0};
    const evcl_array a = evcl_variable(0, evcl_float(1)), b = evcl_variable(1, evcl_float(1));
    begin_recording();
    evcl_multiply(q, &t, x, a, NULL);
    evcl_add(q, &t, t, b, NULL);
    evcl_add(q, &z, t, evcl_float(1), NULL);
    evcl_free(&t);
    evcl_recording *recording = end_recording();
    assert_int_equal(launches_of_replay(recording), 1);
    evcl_replay(q, recording,
                SWAPS({a, evcl_float(10)}, {b, evcl_float(100)}, {x, part(FLOATS(0, 3, 4), 1, 3)}), NULL);
    assert_values(z, 131, 141);
}

TEST(a_layer_of_a_network_is_one_kernel)
{
    evcl_array x = {0}, w = {0}, b = {0}, scaled = {0}, y = {0}, z = {0}, total = {0};
    const evcl_array scale = evcl_variable(0, evcl_float(2));
    evcl_ones(q, &x, F32, EVCL_SHAPE(24, 20), NULL);
    evcl_ones(q, &w, F32, EVCL_SHAPE(20, 3), NULL);
    evcl_copy(q, &b, FLOATS(1, -50, 3), NULL);
    begin_recording();
    evcl_multiply(q, &scaled, x, scale, NULL);
    evcl_matmul(q, &y, scaled, w, NULL, NULL);
    evcl_add(q, &y, y, b, NULL);
    evcl_maximum(q, &y, y, evcl_int(0), NULL);
    evcl_free(&scaled);
    const evcl_recording *recording = end_recording();
    uint64_t alone = launches_of("z = x @ w", EVCL_NAMES(LET(x), LET(w), evcl_bind("z", &total)));
    assert_int_equal(launches_of_replay(recording), alone);
    assert_values(evcl_index(y, 0, 23), 41, 0, 43);
    evcl_replay(q, recording, SWAPS({scale, evcl_float(3)}), NULL);
    assert_values(evcl_index(y, 0, 23), 61, 10, 63);
    for (int s = 1; s <= 2; s++) { /* the second run takes the plan from the cache */
        assert_int_equal(
            launches_of("z = maximum((s * x) @ w + b, s)",
                        EVCL_NAMES(LET(x), LET(w), LET(b), evcl_let("s", evcl_float(s)), evcl_bind("z", &z))),
            alone);
        assert_values(evcl_index(z, 0, 23), 20 * s + 1, s, 20 * s + 3);
    }
}

TEST(unrelated_chains_stay_apart_however_they_were_interleaved)
{
    evcl_queue *other = new_queue(NULL);
    evcl_array x = FLOATS(1, 2), y = FLOATS(3, 4);
    float seen[2] = {0};
    begin_recording();
    for (int i = 0; i < 3; i++) {
        evcl_add(q, &x, x, x, NULL);
        evcl_add(q, &y, y, y, NULL);
    }
    evcl_recording *recording = end_recording();
    assert_int_equal(launches_of_replay(recording), 2);
    evcl_event gate = evcl_gate_create(ctx);
    evcl_fill(other, &x, evcl_int(1), EVCL_AFTER(gate));
    evcl_event replayed = evcl_replay(q, recording, NULL, NULL);
    assert_ok(evcl_wait(evcl_download(other, seen, sizeof seen, y, NULL)));
    require(seen[0] == 192 && !evcl_done(replayed));
    evcl_gate_open(gate);
    assert_values(x, 8, 8);
}

TEST(reductions_of_one_array_share_a_pass)
{
    evcl_array x = FLOATS(1, 2, 3, 6), mean = {0}, deviation = {0}, most = {0}, t = {0}, z = {0}, same = {0};
    begin_recording();
    evcl_scope_begin(q);
    evcl_mean(q, &mean, x, NULL, NULL);
    evcl_var(q, &deviation, x, NULL, NULL);
    evcl_max(q, &most, x, NULL, NULL);
    evcl_subtract(q, &t, x, mean, NULL);
    evcl_multiply(q, &t, t, deviation, NULL);
    evcl_clip(q, &z, t, evcl_int(-5), most, NULL);
    evcl_scope_end(q, EVCL_ARGS(z));
    uint64_t replayed = launches_of_replay(end_recording());
    assert_int_equal(replayed, launches_of("same = clip((x - mean(x)) * var(x), -5, max(x))",
                                           EVCL_NAMES(LET(x), BIND(same))));
    assert_values(z, -5, -3.5, 0, 6);
}

TEST(a_long_loop_over_shifted_views_needs_few_buffers)
{
    enum {
        LENGTH = MIB,
        ROUNDS = 1200
    };
    evcl_array x = ramp(EVCL_UINT8, EVCL_SHAPE(LENGTH), 0, 0);
    uint64_t used = pool_stats().used_bytes;
    begin_recording();
    for (int i = 0; i < ROUNDS; i++) {
        evcl_array t = {0};
        evcl_add(q, &t, part(x, 0, -1), evcl_int(1), NULL);
        evcl_copy(q, EVCL_OUT(part(x, 1, LENGTH)), t, NULL);
        evcl_free(&t);
    }
    evcl_recording *recording = end_recording();
    require(pool_stats().used_bytes < used + 40 * MIB);
    evcl_replay(q, recording, NULL, NULL);
    assert_values(part(x, 0, 3), 0, 1, 2);
    assert_values(part(x, -1, LENGTH), ROUNDS % 256);
}

TEST(a_dropped_recording_compiles_each_calls_own_kernels)
{
    evcl_array x = FLOATS(1, 2);
    for (int live = 0; live <= 1; live++) {
        evcl_array t = {0}, z = {0};
        evcl_counters before = counters();
        if (!live)
            begin_recording();
        evcl_square(q, &t, x, NULL);
        evcl_subtract(q, &z, t, x, NULL);
        evcl_free(&t);
        if (!live)
            assert_ok(evcl_record_end(q, NULL));
        else
            require(counters().compiles == before.compiles && counters().cache_loads == before.cache_loads);
    }
}

TEST(writes_to_the_memory_of_a_random_stream_are_kept)
{
    evcl_array stream = {0}, saved = {0}, inner = {0}, x = {0}, first = {0}, difference = {0};
    evcl_random_seed(q, &stream, evcl_int(7), NULL);
    evcl_copy(q, &saved, stream, NULL);
    begin_recording();
    evcl_random_uniform(q, &first, stream, F32, EVCL_SHAPE(8), NULL);
    evcl_copy(q, &stream, saved, NULL);
    evcl_random_seed(q, &inner, evcl_int(7), NULL);
    evcl_random_uniform(q, &x, inner, F32, EVCL_SHAPE(8), NULL);
    evcl_free(&inner);
    evcl_array equal = {0}; /* which may get the memory of `inner` */
    evcl_copy(q, &equal, x, NULL);
    evcl_recording *recording = end_recording();
    evcl_replay(q, recording, NULL, NULL);
    evcl_replay(q, recording, NULL, NULL);
    evcl_subtract(q, &difference, equal, first, NULL);
    assert_ramp(difference, 0, 0);
}

TEST(a_swapped_variable_goes_through_every_conversion)
{
    if (!device_info().has_float64)
        skip();
    evcl_array t = {0}, z = {0}, k = evcl_variable(0, evcl_float(1));
    begin_recording();
    evcl_full(q, &t, EVCL_FLOAT64, EVCL_SHAPE(2), k, NULL);
    evcl_astype(q, &z, t, EVCL_UINT8, NULL);
    evcl_free(&t);
    evcl_replay(q, end_recording(), SWAPS({k, evcl_int(300)}), NULL);
    assert_values(z, 255, 255);
}

TEST(a_long_chain_of_costly_functions_is_cut_into_kernels_that_compile_quickly)
{
    evcl_array x = VECTOR(EVCL_INT32, 1000, -1000);
    begin_recording();
    for (int i = 0; i < 64; i++)
        evcl_floor_divide(q, &x, x, evcl_int(2), NULL);
    assert_int_equal(launches_of_replay(end_recording()), 4);
    assert_values(x, 0, -1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(a_sum_of_products_needs_no_temporary),
        DEVICE_TEST(arrays_that_live_on_are_written),
        DEVICE_TEST(a_freed_array_is_written_for_a_call_that_cannot_fuse),
        DEVICE_TEST(an_older_array_that_is_freed_inside_keeps_its_values_between_replays),
        DEVICE_TEST(an_array_in_the_memory_of_a_freed_one_is_written_after_that_is_read),
        DEVICE_TEST(a_factor_may_be_a_broadcast_scalar),
        DEVICE_TEST(dead_work_is_dropped_but_its_swaps_are_still_accepted),
        DEVICE_TEST(variables_and_arrays_are_swapped_in_fused_kernels),
        DEVICE_TEST(a_layer_of_a_network_is_one_kernel),
        DEVICE_TEST(unrelated_chains_stay_apart_however_they_were_interleaved),
        DEVICE_TEST(reductions_of_one_array_share_a_pass),
        DEVICE_TEST(a_long_loop_over_shifted_views_needs_few_buffers),
        DEVICE_TEST(a_dropped_recording_compiles_each_calls_own_kernels),
        DEVICE_TEST(writes_to_the_memory_of_a_random_stream_are_kept),
        DEVICE_TEST(a_swapped_variable_goes_through_every_conversion),
        DEVICE_TEST(a_long_chain_of_costly_functions_is_cut_into_kernels_that_compile_quickly),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
