/* evcl_upload_cached(). */
#include "support/device.h"

#define F32 EVCL_FLOAT32

enum {
    LENGTH = 1024
};

static float data[LENGTH];

static evcl_array upload_data(const evcl_wait_list *after)
{
    evcl_array x = {0};
    evcl_event event = evcl_upload_cached(q, &x, F32, EVCL_SHAPE(LENGTH), data, sizeof data, after);
    check_status(HERE, evcl_event_status(event), EVCL_OK, q, "");
    return x;
}

static void write_ramp(int first)
{
    for (int i = 0; i < LENGTH; i++)
        data[i] = (float)(first + i);
}

/* Whether the ramp from `first` was in the cache. */
static bool hits(int first)
{
    uint64_t uploads = counters().uploads;
    write_ramp(first);
    evcl_array x = upload_data(NULL);
    assert_ramp(x, first, 1);
    evcl_free(&x);
    return counters().uploads == uploads;
}

TEST(the_same_bytes_from_anywhere_give_the_same_buffer)
{
    static float copy[LENGTH];
    write_ramp(0);
    memcpy(copy, data, sizeof data);
    evcl_array first = upload_data(NULL), second = {0};
    evcl_upload_cached(new_queue(NULL), &second, F32, EVCL_SHAPE(4, LENGTH / 4), copy, sizeof copy, NULL);
    assert_shape(second, 4, LENGTH / 4);
    assert_ptr_equal(evcl_array_cl(first), evcl_array_cl(second));
    evcl_free(&first);
    assert_ramp(second, 0, 1);
    evcl_free(&second);
    assert_true(hits(0));
    assert_int_equal(counters().upload_bytes, sizeof data);
}

TEST(any_changed_byte_gives_another_buffer)
{
    write_ramp(0);
    evcl_array original = upload_data(NULL);
    for (size_t at = 0; at < sizeof data; at += 273) { /* the last one is the last byte */
        ((unsigned char *)data)[at] ^= 1;
        evcl_array changed = upload_data(NULL);
        void *found = fetch(HERE, changed);
        assert_memory_equal(found, data, sizeof data);
        free(found);
        ((unsigned char *)data)[at] ^= 1;
    }
    assert_ramp(original, 0, 1);
}

TEST(the_array_is_read_only_and_must_be_new)
{
    write_ramp(0);
    evcl_array x = upload_data(NULL), existing = ramp(F32, EVCL_SHAPE(LENGTH), 0, 0), empty = {0};
    assert_refused(evcl_fill(q, EVCL_OUT(part(x, 0, 4)), evcl_int(0), NULL), EVCL_ERROR_ARGUMENT,
                   "read-only");
    assert_true(upload_data(NULL).flags & EVCL_ARRAY_READ_ONLY);
    assert_refused(evcl_upload_cached(q, &existing, F32, EVCL_SHAPE(LENGTH), data, sizeof data, NULL),
                   EVCL_ERROR_ARGUMENT, "zeroed");
    assert_refused(evcl_upload_cached(q, &empty, F32, EVCL_SHAPE(3), data, sizeof data, NULL),
                   EVCL_ERROR_ARGUMENT, "bytes");
    assert_ok(evcl_wait(evcl_upload_cached(q, &empty, F32, EVCL_SHAPE(0), NULL, 0, NULL)));
    assert_shape(empty, 0);
}

TEST(the_bytes_are_those_at_the_time_of_the_call)
{
    evcl_event gate = evcl_gate_create(ctx);
    write_ramp(0);
    evcl_array x = upload_data(EVCL_AFTER(gate));
    assert_false(hits(5));
    evcl_gate_open(gate);
    assert_ramp(x, 0, 1);
    assert_true(hits(0));
}

TEST(a_hit_follows_its_own_wait_list_only)
{
    static float seen[LENGTH];
    use_queue(EXPLICIT);
    evcl_array x = {0};
    evcl_event first = evcl_gate_create(ctx), second = evcl_gate_create(ctx);
    write_ramp(3);
    upload_data(EVCL_AFTER(first));
    evcl_event hit =
        evcl_upload_cached(q, &x, F32, EVCL_SHAPE(LENGTH), data, sizeof data, EVCL_AFTER(second));
    evcl_event download = evcl_download(q, seen, sizeof seen, x, EVCL_AFTER(hit));
    assert_held(hit);
    evcl_gate_open(second);

    assert_ok(evcl_wait(download));
    assert_memory_equal(seen, data, sizeof data);
}

TEST(the_least_recently_used_goes_at_the_bound)
{
    use_context(EVCL_PARAMS(context, .upload_cache_bytes = 3 * sizeof data));
    require(!hits(1) && !hits(2) && !hits(3) && hits(1));
    require(!hits(4));
    require(hits(1) && hits(3) && hits(4) && !hits(2));

    write_ramp(9);
    evcl_array evicted = upload_data(NULL);
    for (int i = 10; i < 30; i++)
        require(!hits(i) && pool_stats().used_bytes <= 4 * sizeof data);
    assert_ramp(evicted, 9, 1);
}

TEST(data_beyond_the_bound_are_uploaded_but_not_kept)
{
    use_context(EVCL_PARAMS(context, .upload_cache_bytes = sizeof data - 1));
    require(!hits(1) && !hits(1));
    assert_int_equal(pool_stats().used_bytes, 0);
}

TEST(trimming_empties_the_cache_but_spares_live_arrays)
{
    write_ramp(7);
    evcl_array live = upload_data(NULL);
    require(!hits(1) && hits(1));
    assert_finishes(q);
    assert_ok(evcl_pool_trim(ctx));
    assert_int_equal(pool_stats().used_bytes + pool_stats().cached_bytes, sizeof data);
    require(!hits(1) && !hits(7));
    assert_ramp(live, 7, 1);
}

TEST(a_failed_wait_list_does_not_poison_the_data_for_others)
{
    cl_event user = clCreateUserEvent(evcl_context_cl(ctx), NULL);
    write_ramp(1);
    upload_data(EVCL_AFTER(evcl_event_import(ctx, user)));
    clSetUserEventStatus(user, CL_INVALID_VALUE);
    clReleaseEvent(user);
    assert_int_equal(evcl_finish(q), EVCL_ERROR_DEVICE);
    write_ramp(1);
    assert_ramp(upload_data(NULL), 1, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(the_same_bytes_from_anywhere_give_the_same_buffer),
        DEVICE_TEST(any_changed_byte_gives_another_buffer),
        DEVICE_TEST(the_array_is_read_only_and_must_be_new),
        DEVICE_TEST(the_bytes_are_those_at_the_time_of_the_call),
        DEVICE_TEST(a_hit_follows_its_own_wait_list_only),
        DEVICE_TEST(the_least_recently_used_goes_at_the_bound),
        DEVICE_TEST(data_beyond_the_bound_are_uploaded_but_not_kept),
        DEVICE_TEST(trimming_empties_the_cache_but_spares_live_arrays),
        DEVICE_TEST(a_failed_wait_list_does_not_poison_the_data_for_others),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
