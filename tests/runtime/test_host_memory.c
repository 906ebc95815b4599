/* Pinned memory, mirrors and mappings. */
#include "support/device.h"

#define F32 EVCL_FLOAT32

enum {
    LENGTH = 5000,
    BYTES = LENGTH * (int)sizeof(float)
};

/* Holds 0, 1, 2 and so on. */
static float *pinned_ramp(void)
{
    void *memory;
    assert_ok(evcl_host_alloc(&memory, ctx, BYTES));
    float *values = memory;
    for (int i = 0; i < LENGTH; i++)
        values[i] = (float)i;
    return values;
}

static float *map(evcl_array x, evcl_map_access access)
{
    void *first;
    check_status(HERE, evcl_map(q, &first, x, access, NULL), EVCL_OK, q, "");
    require(first);
    return first;
}

TEST(pinned_memory_is_aligned_and_transfers_from_any_offset)
{
    float *sent = pinned_ramp(), *received = pinned_ramp();
    require((uintptr_t)sent % 128 == 0 && (uintptr_t)received % 128 == 0);
    evcl_array x = {0};
    evcl_upload(q, &x, F32, EVCL_SHAPE(3), sent + 101, 12, NULL);
    evcl_download(q, received + 1, 12, x, NULL);
    assert_finishes(q);
    require_values(received[0] == 0 && received[1] == 101 && received[3] == 103 && received[4] == 4);
    assert_ok(evcl_host_free(ctx, sent)); /* the other is left to the context's end */
}

TEST(pinned_memory_lasts_until_its_transfers_end)
{
    float *sent = pinned_ramp(), *received = pinned_ramp();
    evcl_array x = {0};
    evcl_event gate = evcl_gate_create(ctx);
    evcl_upload(q, &x, F32, EVCL_SHAPE(LENGTH), sent, BYTES, EVCL_AFTER(gate));
    evcl_event download = evcl_download(q, received, BYTES, x, NULL);
    assert_ok(evcl_host_free(ctx, sent));
    assert_ok(evcl_host_free(ctx, received));
    float *next[] = {pinned_ramp(), pinned_ramp()};
    memset(next[0], 0, BYTES);
    memset(next[1], 0, BYTES);
    assert_held(download);
    evcl_gate_open(gate);
    assert_finishes(q);
    assert_ramp(x, 0, 1);
    require(next[0][LENGTH - 1] == 0 && next[1][LENGTH - 1] == 0);
}

TEST(bad_allocations_and_frees)
{
    void *memory = &memory;
    assert_fails(evcl_host_alloc(&memory, ctx, SIZE_MAX), EVCL_ERROR_OUT_OF_MEMORY, "evcl_host_alloc");
    assert_null(memory);
    assert_fails(evcl_host_alloc(NULL, ctx, 16), EVCL_ERROR_ARGUMENT, "NULL");
    assert_ok(evcl_host_alloc(&memory, ctx, 0));
    assert_ok(evcl_host_free(ctx, memory));
    assert_ok(evcl_host_free(ctx, NULL));

    float *values = pinned_ramp(), plain = 0;
    assert_fails(evcl_host_free(ctx, &plain), EVCL_ERROR_HANDLE, "evcl_host_free");
    assert_fails(evcl_host_free(ctx, values + 1), EVCL_ERROR_HANDLE, "evcl_host_free");
    assert_ok(evcl_host_free(ctx, values));
    assert_fails(evcl_host_free(ctx, values), EVCL_ERROR_HANDLE, "evcl_host_free");
}

TEST(a_mirror_copies_nothing_where_memory_is_shared)
{
#ifdef _WIN32 /* under Wine it copies: see the quirk lacks_destructors */
    skip();
#endif
    for (int start = 0; start <= 3; start += 3) {
        float *host = pinned_ramp() + start;
        const evcl_shape shape = EVCL_SHAPE(LENGTH - start);
        const size_t bytes = (size_t)shape.dims[0] * sizeof *host;
        const evcl_counters before = counters();
        evcl_array x = {0};
        evcl_mirror(q, &x, F32, shape, host, NULL);
        evcl_upload(q, &x, F32, shape, host, bytes, NULL);
        for (int round = 1; round <= 2; round++) {
            evcl_add(q, &x, x, evcl_int(10), NULL);
            evcl_download(q, host, bytes, x, NULL);
            assert_finishes(q);
            require_values(host[0] == (round == 1 ? start + 10 : 110) && host[99] == start + 99 + 10 * round);
            host[0] = 100;
            evcl_upload(q, &x, F32, shape, host, bytes, NULL);
        }
        assert_finishes(q);
        /* A GPU's driver is told of each transfer, and sees for itself that there is nothing to copy. */
        bool shared = device_info().shares_host_memory && device_info().type == EVCL_DEVICE_CPU;
        assert_int_equal(counters().upload_bytes - before.upload_bytes, shared ? 0 : 3 * bytes);
        assert_int_equal(counters().download_bytes - before.download_bytes, shared ? 0 : 2 * bytes);
        require(start == 0 || host[-1] == start - 1);
    }
}

TEST(transfers_of_a_mirror_keep_their_order)
{
    float *host = pinned_ramp();
    static float elsewhere[LENGTH];
    evcl_array x = {0}, source = FLOATS(7, 8);
    evcl_event gate = evcl_gate_create(ctx);
    evcl_download(q, host, 8, source, EVCL_AFTER(gate));
    evcl_mirror(q, &x, F32, EVCL_SHAPE(LENGTH), host, NULL);
    assert_held(evcl_upload(q, &x, F32, EVCL_SHAPE(LENGTH), host, BYTES, NULL));
    evcl_add(q, &x, x, evcl_int(1), NULL);
    assert_held(evcl_download(q, host, BYTES, x, NULL));
    evcl_download(q, elsewhere, BYTES, x, NULL);
    evcl_gate_open(gate);
    assert_finishes(q);
    require_values(host[0] == 8 && host[2] == 3);
    require_values(memcmp((const void *)elsewhere, (const void *)host, BYTES) == 0);

    evcl_download(q, host, BYTES, evcl_flip(x, EVCL_AXES(0)), NULL);
    assert_finishes(q);
    require_values(host[0] == LENGTH && host[LENGTH - 1] == 8);
}

TEST(a_mirror_outlives_the_free_of_its_memory)
{
    float *host = pinned_ramp();
    evcl_array x = {0};
    evcl_mirror(q, &x, F32, EVCL_SHAPE(LENGTH), host, NULL);
    evcl_upload(q, &x, F32, EVCL_SHAPE(LENGTH), host, BYTES, NULL);
    assert_finishes(q);
    assert_ok(evcl_host_free(ctx, host));
    memset(pinned_ramp(), 0, BYTES);
    assert_ramp(x, 0, 1);
}

TEST(what_cannot_be_mirrored)
{
    float *host = pinned_ramp(), plain[2] = {0};
    evcl_array x = {0}, existing = FLOATS(1, 2);
    assert_refused(evcl_mirror(q, &x, F32, EVCL_SHAPE(2), plain, NULL), EVCL_ERROR_ARGUMENT,
                   "evcl_host_alloc");
    assert_refused(evcl_mirror(q, &x, F32, EVCL_SHAPE(LENGTH), host + 1, NULL), EVCL_ERROR_ARGUMENT,
                   "evcl_mirror");
    assert_refused(evcl_mirror(q, &existing, F32, EVCL_SHAPE(2), host, NULL), EVCL_ERROR_ARGUMENT, "zeroed");
    assert_int_equal(x.dtype, 0);
}

TEST(views_are_mapped_at_their_strides)
{
    evcl_array x = ramp(F32, EVCL_SHAPE(6, 8), 0, 1);
    const evcl_array views[] = {x, evcl_matrix_transpose(x), evcl_flip(part(x, 1, 4), EVCL_DEFAULT_AXES),
                                evcl_slice(part(x, 2, 5), 1, 7, 0, -3),
                                evcl_broadcast_to(evcl_index(x, 0, 3), EVCL_SHAPE(2, 8))};
    for (const evcl_array *view = views; view < views + COUNT(views); view++) {
        note_case("view %d", (int)(view - views));
        float *first = map(*view, EVCL_MAP_READ);
        for (int64_t i = 0; i < view->shape[0]; i++)
            for (int64_t j = 0; j < view->shape[1]; j++) {
                int64_t distance = i * view->strides[0] + j * view->strides[1];
                require_values(first[distance] == (float)(view->offset + distance));
            }
        assert_ok(evcl_event_status(evcl_unmap(q, first, NULL)));
    }
}

TEST(writes_through_a_mapping_reach_later_work)
{
    evcl_array x = FLOATS(0, 1, 2, 3, 4, 5);
    evcl_add(q, &x, x, evcl_int(10), NULL);
    float *first = map(evcl_slice(x, 0, 4, 0, -2), EVCL_MAP_READ_WRITE);
    require_values(first[0] == 14 && first[-2] == 12);
    first[0] = 40;
    first[-2] = 20;
    uint64_t waits = counters().host_waits;
    evcl_event gate = evcl_gate_create(ctx), unmap = evcl_unmap(q, first, EVCL_AFTER(gate));
    assert_int_equal(counters().host_waits, waits);
    assert_held(unmap);
    assert_held(evcl_add(new_queue(NULL), &x, x, evcl_int(1), NULL));
    evcl_gate_open(gate);
    assert_values(x, 11, 12, 21, 14, 41, 16);
}

static void open_gate(evcl_status status, void *gate)
{
    (void)status;
    evcl_gate_open(*(evcl_event *)gate);
}

TEST(mapping_waits_for_its_wait_list_and_its_array_only)
{
    evcl_array x = FLOATS(1, 2), slow = ramp(F32, EVCL_SHAPE(4 * MIB), 0, 0);
    evcl_join(q, EVCL_AFTER(evcl_gate_create(ctx)));
    for (int listing = 0; listing <= 1; listing++) {
        static evcl_event gate;
        gate = evcl_gate_create(ctx);
        evcl_event add = evcl_add(q, &x, x, evcl_int(1), EVCL_AFTER(gate));
        evcl_on_complete(evcl_add(q, &slow, slow, evcl_int(1), NULL), open_gate, &gate);
        if (listing)
            use_queue(EXPLICIT);
        void *first;
        assert_ok(evcl_map(q, &first, x, EVCL_MAP_READ, listing ? EVCL_AFTER(add) : NULL));
        require(evcl_done(add));
        require_values(*(float *)first == 2 + listing);
        assert_ok(evcl_wait(evcl_unmap(q, first, NULL)));
    }
}

TEST(conflicts_with_a_mapping_are_refused)
{
    evcl_array x = FLOATS(1, 2, 3, 4, 5, 6, 7, 8), y = {0};
    void *second;
    float *first = map(x, EVCL_MAP_READ), *again = map(x, EVCL_MAP_READ);
    evcl_add(q, &y, x, evcl_int(1), NULL);
    assert_ramp(y, 2, 1);
    assert_kept(evcl_map(q, &second, x, EVCL_MAP_READ_WRITE, NULL), EVCL_ERROR_DEPENDENCY, "evcl_map");
    evcl_unmap(q, first, NULL);
    assert_refused(evcl_fill(q, &x, evcl_int(0), NULL), EVCL_ERROR_DEPENDENCY, "evcl_fill");
    evcl_unmap(q, again, NULL);

    first = map(part(x, 0, 4), EVCL_MAP_READ_WRITE);
    assert_refused(evcl_add(q, &y, x, evcl_int(1), NULL), EVCL_ERROR_DEPENDENCY, "evcl_add");
    evcl_unmap(q, first, NULL);
    evcl_fill(q, EVCL_OUT(part(x, 4, 8)), evcl_int(0), NULL);
    assert_values(x, 1, 2, 3, 4, 0, 0, 0, 0);
}

TEST(a_mapping_outlives_the_free_of_its_array)
{
    evcl_array x = FLOATS(1, 2);
    float *first = map(x, EVCL_MAP_READ_WRITE);
    evcl_free(&x);
    assert_ok(evcl_pool_trim(ctx));
    evcl_array next = FLOATS(8, 9);
    require_values(first[1] == 2);
    first[0] = -1;
    assert_ok(evcl_wait(evcl_unmap(q, first, NULL)));
    assert_values(next, 8, 9);
    map(next, EVCL_MAP_READ); /* left to the context's end */
}

TEST(a_mapping_ends_in_spite_of_an_error)
{
    for (int listing = 0; listing <= 1; listing++) {
        evcl_array x = FLOATS(1, 2);
        float *first = map(x, EVCL_MAP_READ_WRITE);
        first[0] = 5;
        evcl_event refused = evcl_fill(listing ? new_queue(NULL) : q, NULL, evcl_int(0), NULL);
        evcl_unmap(q, first, listing ? EVCL_AFTER(refused) : NULL);
        assert_int_equal(evcl_take_error(q), EVCL_ERROR_ARGUMENT);
        assert_values(x, 5, 2);
    }
}

TEST(bad_mappings)
{
    evcl_array x = FLOATS(1, 2);
    void *first = &first;
    assert_ok(evcl_map(q, &first, part(x, 1, 1), EVCL_MAP_READ, NULL));
    assert_null(first);
    assert_ok(evcl_wait(evcl_unmap(q, first, NULL)));
    assert_kept(evcl_map(q, NULL, x, EVCL_MAP_READ, NULL), EVCL_ERROR_ARGUMENT, "NULL");
    assert_kept(evcl_map(q, &first, x, (evcl_map_access)0, NULL), EVCL_ERROR_ARGUMENT, "access");
    assert_kept(evcl_map(q, &first, evcl_int(1), EVCL_MAP_READ, NULL), EVCL_ERROR_ARGUMENT, "scalar");
    assert_kept(evcl_map(q, &first, evcl_read_only(x), EVCL_MAP_READ_WRITE, NULL), EVCL_ERROR_ARGUMENT,
                "read-only");
    first = map(x, EVCL_MAP_READ);
    evcl_unmap(q, first, NULL);
    assert_refused(evcl_unmap(q, first, NULL), EVCL_ERROR_HANDLE, "evcl_unmap");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(pinned_memory_is_aligned_and_transfers_from_any_offset),
        DEVICE_TEST(pinned_memory_lasts_until_its_transfers_end),
        DEVICE_TEST(bad_allocations_and_frees),
        DEVICE_TEST(a_mirror_copies_nothing_where_memory_is_shared),
        DEVICE_TEST(transfers_of_a_mirror_keep_their_order),
        DEVICE_TEST(a_mirror_outlives_the_free_of_its_memory),
        DEVICE_TEST(what_cannot_be_mirrored),
        DEVICE_TEST(views_are_mapped_at_their_strides),
        DEVICE_TEST(writes_through_a_mapping_reach_later_work),
        DEVICE_TEST(mapping_waits_for_its_wait_list_and_its_array_only),
        DEVICE_TEST(conflicts_with_a_mapping_are_refused),
        DEVICE_TEST(a_mapping_outlives_the_free_of_its_array),
        DEVICE_TEST(a_mapping_ends_in_spite_of_an_error),
        DEVICE_TEST(bad_mappings),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
