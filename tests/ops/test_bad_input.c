/* Each bad call gives the right status and names its cause, enqueues nothing, and leaves its output alone. */
#include "support/device.h"

#define F32 EVCL_FLOAT32
#define HUGE_LENGTH (INT64_C(1) << 40)

static evcl_array x, kept, fresh;

#define REFUSE(call, status, cause)                       \
    do {                                                  \
        uint64_t before = counters().operations;          \
        assert_refused(call, EVCL_ERROR_##status, cause); \
        check_untouched(HERE, before);                    \
    } while (0)

static void check_untouched(place at, uint64_t operations)
{
    if (counters().operations != operations || fresh.dtype || fresh.ndim || fresh.flags)
        fail_at(at, "the refused call has had an effect");
    check_ramp(at, kept, 100, 1);
}

static void make_arrays(void)
{
    x = ramp(F32, EVCL_SHAPE(3, 4), 0, 1);
    kept = ramp(F32, EVCL_SHAPE(3, 4), 100, 1);
    fresh = (evcl_array){0};
}

static void assert_still_usable(void)
{
    evcl_add(q, &fresh, x, kept, NULL);
    assert_ramp(fresh, 100, 2);
    assert_finishes(q);
}

TEST(shapes_that_do_not_fit)
{
    make_arrays();
    evcl_array five = FLOATS(1, 2, 3, 4, 5), row = evcl_index(x, 0, 0);
    REFUSE(evcl_add(q, &kept, x, five, NULL), SHAPE, "evcl_add: shapes (3,4) and (5,) do not broadcast");
    REFUSE(evcl_where(q, &fresh, x, row, five, NULL), SHAPE, "do not broadcast");
    REFUSE(evcl_add(q, &kept, row, row, NULL), SHAPE, "out has shape (3,4), but the result has shape (4,)");
    REFUSE(evcl_sum(q, &kept, x, NULL, NULL), SHAPE, "out has shape (3,4)");
    REFUSE(evcl_fill(q, &kept, five, NULL), SHAPE, "(5,)");
    REFUSE(evcl_copy(q, EVCL_OUT(evcl_index(kept, 0, 0)), x, NULL), SHAPE, "does not broadcast");
    REFUSE(evcl_dot(q, &fresh, x, x, NULL, NULL), SHAPE, "two vectors");
    REFUSE(evcl_dot(q, &fresh, row, five, NULL, NULL), SHAPE, "5");
    REFUSE(evcl_vecdot(q, &fresh, x, part(five, 0, 1), NULL, NULL), SHAPE, "length");
    assert_still_usable();
}

TEST(bad_axes)
{
    make_arrays();
    REFUSE(evcl_sum(q, &fresh, x, EVCL_PARAMS(sum, .axes = EVCL_AXES(2)), NULL), SHAPE,
           "evcl_sum: axis 2 is out of range");
    REFUSE(evcl_argmax(q, &fresh, x, EVCL_PARAMS(argmax, .axes = EVCL_AXES(-3)), NULL), SHAPE, "axis -3");
    REFUSE(evcl_var(q, &fresh, x, EVCL_PARAMS(var, .axes = EVCL_AXES(1, -1)), NULL), SHAPE, "twice");
    REFUSE(evcl_mean(q, &fresh, x, EVCL_PARAMS(mean, .axes = {.count = 17}), NULL), SHAPE, "17");
    REFUSE(evcl_negative(q, &kept, evcl_flip(x, EVCL_AXES(7)), NULL), SHAPE,
           "x comes from a failed evcl_flip: axis 7");
    REFUSE(evcl_fill(q, EVCL_OUT(evcl_index(kept, 0, 3)), evcl_int(0), NULL), BOUNDS,
           "out comes from a failed evcl_index");
    REFUSE(evcl_negative(q, EVCL_OUT(evcl_index(kept, 0, 3)), x, NULL), BOUNDS, "index 3");
    assert_still_usable();
}

TEST(sizes_that_are_negative_or_overflow)
{
    make_arrays();
    REFUSE(evcl_zeros(q, &fresh, F32, EVCL_SHAPE(-1, -1), NULL), SHAPE, "negative");
    REFUSE(evcl_zeros(q, &fresh, F32, EVCL_SHAPE(HUGE_LENGTH, HUGE_LENGTH), NULL), SHAPE, "overflows");
    REFUSE(evcl_empty(q, &fresh, F32, EVCL_SHAPE(INT64_C(1) << 62), NULL), SHAPE, "overflows");
    REFUSE(evcl_ones(q, &fresh, F32, (evcl_shape){.ndim = 17}, NULL), SHAPE, "17");
    REFUSE(evcl_eye(q, &fresh, F32, -2, 2, 0, NULL), SHAPE, "negative");
    REFUSE(evcl_linspace(q, &fresh, F32, evcl_int(0), evcl_int(1), -1, true, NULL), SHAPE, "count");
    REFUSE(evcl_arange(q, &fresh, F32, evcl_int(0), evcl_float(1e300), evcl_int(1), NULL), SHAPE,
           "overflows");
    evcl_array tall = evcl_broadcast_to(FLOATS(1), EVCL_SHAPE(HUGE_LENGTH, 1));
    REFUSE(evcl_add(q, &fresh, tall, evcl_matrix_transpose(tall), NULL), SHAPE, "overflows");
    assert_still_usable();
}

TEST(memory_running_out)
{
    make_arrays();
    REFUSE(evcl_zeros(q, &fresh, F32, EVCL_SHAPE(HUGE_LENGTH, 1024), NULL), OUT_OF_MEMORY, "largest buffer");
    evcl_array big = ramp(F32, EVCL_SHAPE(MIB), 0, 1);
    assert_ok(evcl_pool_set_cap(ctx, 6 * MIB));
    uint64_t used = pool_stats().used_bytes;
    REFUSE(evcl_add(q, &fresh, big, big, NULL), OUT_OF_MEMORY, "cap");
    /* Only the copy that makes the overlap safe does not fit. */
    REFUSE(evcl_copy(q, &big, evcl_flip(big, EVCL_DEFAULT_AXES), NULL), OUT_OF_MEMORY, "cap");
    assert_int_equal(pool_stats().used_bytes, used);
    assert_ramp(big, 0, 1);
    assert_still_usable();
}

TEST(freed_arrays)
{
    make_arrays();
    evcl_array gone = ramp(F32, EVCL_SHAPE(3, 4), 0, 1), stale = gone;
    evcl_free(&gone);
    REFUSE(evcl_add(q, &kept, gone, x, NULL), HANDLE, "x is a zeroed array");
    evcl_array successor = ramp(F32, EVCL_SHAPE(3, 4), 50, 1); /* may take both the handle and the buffer */
    REFUSE(evcl_add(q, &kept, x, stale, NULL), HANDLE, "y was freed");
    REFUSE(evcl_fill(q, &stale, evcl_int(0), NULL), HANDLE, "out was freed");
    REFUSE(evcl_sum(q, &fresh, part(stale, 0, 0), NULL, NULL), HANDLE, "freed");
    REFUSE(evcl_zeros_like(q, &fresh, F32, stale, NULL), HANDLE, "freed");
    REFUSE(evcl_copy(q, &kept, evcl_retain(stale), NULL), HANDLE, "freed");
    evcl_free(&stale);
    assert_ramp(successor, 50, 1);
    assert_still_usable();
}

TEST(views_past_their_buffer)
{
    make_arrays();
    evcl_array moved = x, stretched = kept, damaged = x;
    moved.offset = 1;
    stretched.strides[0] = 5;
    REFUSE(evcl_copy(q, &kept, moved, NULL), BOUNDS, "past its buffer");
    REFUSE(evcl_copy(q, &stretched, x, NULL), BOUNDS, "out");
    REFUSE(evcl_sum(q, &fresh, evcl_as_strided(x, EVCL_SHAPE(2), (int64_t[]){-1}), NULL, NULL), BOUNDS,
           "past its buffer");
    damaged.strides[0] = INT64_MIN;
    REFUSE(evcl_copy(q, &kept, damaged, NULL), BOUNDS, "overflow");
    damaged = x;
    damaged.ndim = 1000;
    REFUSE(evcl_copy(q, &fresh, damaged, NULL), BOUNDS, "invalid");
    REFUSE(evcl_add(q, &fresh, damaged, x, NULL), BOUNDS, "invalid");
    REFUSE(evcl_fill(q, &damaged, evcl_int(0), NULL), BOUNDS, "invalid");
    damaged = x;
    damaged.dtype = (evcl_dtype)77;
    REFUSE(evcl_max(q, &fresh, damaged, NULL, NULL), BOUNDS, "invalid");
    assert_still_usable();
}

TEST(arrays_of_another_context)
{
    make_arrays();
    evcl_context *other;
    evcl_queue *other_queue;
    evcl_array foreign = {0};
    assert_ok(evcl_context_create(&other, NULL));
    assert_ok(evcl_queue_create(&other_queue, other, NULL));
    assert_ok(evcl_wait(evcl_empty(other_queue, &foreign, F32, EVCL_SHAPE(3, 4), NULL)));
    REFUSE(evcl_add(q, &kept, x, foreign, NULL), HANDLE, "y belongs to another context");
    REFUSE(evcl_copy(q, &foreign, x, NULL), HANDLE, "out belongs to another context");
    evcl_context_destroy(other);
    REFUSE(evcl_add(q, &kept, foreign, x, NULL), HANDLE, "destroyed");
    assert_still_usable();
}

TEST(outputs_that_cannot_be_written)
{
    make_arrays();
    REFUSE(evcl_negative(q, NULL, x, NULL), ARGUMENT, "out is NULL");
    REFUSE(evcl_negative(q, EVCL_OUT(evcl_read_only(kept)), x, NULL), ARGUMENT, "read-only");
    REFUSE(evcl_sum(q, EVCL_OUT(evcl_float(0)), x, NULL, NULL), ARGUMENT, "scalar");
    REFUSE(evcl_copy(q, EVCL_OUT(evcl_as_strided(kept, EVCL_SHAPE(3, 4), ((int64_t[]){3, 1}))), x, NULL),
           ARGUMENT, "overlap");
    REFUSE(evcl_add(q, EVCL_OUT(evcl_reinterpret(kept, EVCL_INT32)), x, x, NULL), DTYPE, "same_kind");
    REFUSE(evcl_fill(q, &kept, evcl_complex(1, 1), NULL), DTYPE, "same_kind");
    REFUSE(evcl_fill(q, &fresh, evcl_int(1), NULL), ARGUMENT, "evcl_full");
    assert_still_usable();
}

TEST(bad_operands)
{
    make_arrays();
    evcl_array bytes = VECTOR(EVCL_UINT8, 1, 2);
    REFUSE(evcl_bitwise_and(q, &kept, x, x, NULL), DTYPE, "not defined for float32");
    REFUSE(evcl_add(q, &fresh, bytes, evcl_int(300), NULL), DTYPE, "300 does not fit in uint8");
    REFUSE(evcl_add(q, &kept, x, evcl_none(), NULL), ARGUMENT, "y cannot be omitted");
    REFUSE(evcl_zeros(q, &fresh, (evcl_dtype)99, EVCL_SHAPE(1), NULL), DTYPE, "99");
    REFUSE(evcl_astype(q, &fresh, x, (evcl_dtype)99, NULL), DTYPE, "99");
    REFUSE(evcl_sum(q, &fresh, x, EVCL_PARAMS(sum, .dtype = (evcl_dtype)99), NULL), DTYPE, "99");
    REFUSE(evcl_max(q, &fresh, x, EVCL_PARAMS(max, .dtype = F32), NULL), ARGUMENT, "params.dtype");
    REFUSE(evcl_vector_norm(q, &fresh, x, EVCL_PARAMS(vector_norm, .ord = x), NULL), ARGUMENT, "params.ord");
    REFUSE(evcl_arange(q, &fresh, F32, evcl_int(0), evcl_int(5), evcl_int(0), NULL), ARGUMENT,
           "step is zero");
    REFUSE(evcl_arange(q, &fresh, F32, evcl_int(0), x, evcl_int(1), NULL), ARGUMENT, "stop must be a scalar");
    REFUSE(evcl_negative(q, &kept, x, &(evcl_wait_list){2, NULL}), ARGUMENT, "wait list");
    assert_still_usable();
}

TEST(bad_transfers)
{
    make_arrays();
    float host[13] = {0};
    REFUSE(evcl_upload(q, &kept, F32, EVCL_SHAPE(3, 4), host, 52, NULL), ARGUMENT, "bytes is 52");
    REFUSE(evcl_upload_now(q, &fresh, F32, EVCL_SHAPE(3, 4), NULL, 48, NULL), ARGUMENT, "host is NULL");
    REFUSE(evcl_upload(q, &kept, F32, EVCL_SHAPE(12), host, 48, NULL), SHAPE, "(12,)");
    REFUSE(evcl_upload(q, &fresh, EVCL_DTYPE_DEFAULT, EVCL_SHAPE(12), host, 48, NULL), DTYPE, "dtype");
    REFUSE(evcl_download(q, host, 44, kept, NULL), ARGUMENT, "takes 48");
    REFUSE(evcl_download(q, NULL, 48, kept, NULL), ARGUMENT, "host is NULL");
    require(host[0] == 0);
    assert_still_usable();
}

TEST(params_of_other_sizes)
{
    make_arrays();
    REFUSE(evcl_sum(q, &fresh, x, &(evcl_sum_params){.keepdims = true}, NULL), ARGUMENT, "size field is 0");
    REFUSE(evcl_sum(q, &fresh, x, &(evcl_sum_params){.size = SIZE_MAX}, NULL), ARGUMENT, "size field");
    REFUSE(evcl_sum(q, &fresh, x, EVCL_PARAMS(sum, .reserved = 1), NULL), ARGUMENT, "reserved");
    struct {
        evcl_sum_params known;
        uint64_t later;
    } newer = {{.size = sizeof newer}, 1};
    REFUSE(evcl_sum(q, &fresh, x, &newer.known, NULL), UNSUPPORTED, "does not know");

    evcl_array total = {0};
    newer.later = 0;
    evcl_sum(q, &total, x, &newer.known, NULL);
    assert_values(total, 66);
    const evcl_sum_params older = {.size = offsetof(evcl_sum_params, keepdims), .keepdims = true};
    assert_ok(evcl_wait(evcl_sum(q, &fresh, x, &older, NULL)));
    assert_int_equal(fresh.ndim, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(shapes_that_do_not_fit),
        DEVICE_TEST(bad_axes),
        DEVICE_TEST(sizes_that_are_negative_or_overflow),
        DEVICE_TEST(memory_running_out),
        DEVICE_TEST(freed_arrays),
        DEVICE_TEST(views_past_their_buffer),
        DEVICE_TEST(arrays_of_another_context),
        DEVICE_TEST(outputs_that_cannot_be_written),
        DEVICE_TEST(bad_operands),
        DEVICE_TEST(bad_transfers),
        DEVICE_TEST(params_of_other_sizes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
