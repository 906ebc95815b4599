/* Uploads, downloads and text. */
#include "support/device.h"

#define F32 EVCL_FLOAT32

TEST(every_bit_of_every_dtype_survives_a_strided_round_trip)
{
    begin_round("bits", 0);
    for (evcl_dtype dtype = EVCL_BOOL; dtype <= EVCL_COMPLEX128; dtype++) {
        if ((dtype == EVCL_FLOAT64 || dtype == EVCL_COMPLEX128) && !device_info().has_float64)
            continue;
        enum {
            LENGTH = 67
        };
        unsigned char sent[LENGTH * 16];
        size_t item = evcl_dtype_size(dtype);
        for (size_t i = 0; i < sizeof sent; i++) /* many high bytes make NaNs with payloads */
            sent[i] = (unsigned char)(dtype == EVCL_BOOL ? one_in(2)
                                      : one_in(2)        ? 0xff
                                                         : random_between(0, 255));
        evcl_array x = {0};
        evcl_upload(q, &x, dtype, EVCL_SHAPE(LENGTH), sent, LENGTH * item, NULL);
        unsigned char *backwards = fetch(HERE, evcl_flip(x, EVCL_DEFAULT_AXES));
        for (size_t i = 0; i < LENGTH; i++)
            require_values(memcmp(backwards + i * item, sent + (LENGTH - 1 - i) * item, item) == 0);
        free(backwards);
    }
}

TEST(any_view_downloads_in_c_order)
{
    evcl_array x = ramp(F32, EVCL_SHAPE(3, 4), 0, 1);
    assert_values(evcl_index(x, 0, 1), 4, 5, 6, 7);
    assert_values(evcl_index(evcl_index(x, 0, 2), 0, 1), 9);
    assert_values(evcl_matrix_transpose(x), 0, 4, 8, 1, 5, 9, 2, 6, 10, 3, 7, 11);
    assert_values(evcl_diagonal(x, 1, 0, 1), 1, 6, 11);
    assert_values(evcl_broadcast_to(evcl_slice(x, 1, 1, 2, 1), EVCL_SHAPE(3, 2)), 1, 1, 5, 5, 9, 9);
    assert_values(evcl_imag_view(evcl_reinterpret(x, EVCL_COMPLEX64)), 1, 3, 5, 7, 9, 11);
    assert_values(evcl_as_strided(x, EVCL_SHAPE(3, 2), (int64_t[]){1, 1}), 0, 1, 1, 2, 2, 3);
    assert_values(evcl_scalar(F32, &(float){2.5F}), 2.5);
}

TEST(an_upload_into_a_view_touches_nothing_else)
{
    evcl_array x = ramp(F32, EVCL_SHAPE(3, 4), 0, 0);
    static const float row[] = {1, 2, 3, 4}, corners[] = {5, 6, 7, 8};
    static const int16_t narrow[] = {-1, -2};
    evcl_upload(q, EVCL_OUT(evcl_index(x, 0, 1)), EVCL_DTYPE_DEFAULT, EVCL_SHAPE(4), row, sizeof row, NULL);
    evcl_array view = evcl_slice(evcl_slice(x, 0, EVCL_NONE, EVCL_NONE, -2), 1, 0, 4, 3);
    evcl_upload(q, &view, F32, EVCL_SHAPE(2, 2), corners, sizeof corners, NULL);
    evcl_upload(q, EVCL_OUT(part(evcl_index(x, 0, 0), 1, 3)), EVCL_INT16, EVCL_SHAPE(2), narrow,
                sizeof narrow, NULL);
    assert_values(x, 7, -1, -2, 8, 1, 2, 3, 4, 5, 0, 0, 6);
}

TEST(upload_reads_late_and_upload_now_at_once)
{
    static float host[2];
    evcl_array late = {0}, now = {0};
    evcl_event gate = evcl_gate_create(ctx);
    host[0] = host[1] = 1;
    evcl_upload(q, &late, F32, EVCL_SHAPE(2), host, sizeof host, EVCL_AFTER(gate));
    assert_held(evcl_upload_now(q, &now, F32, EVCL_SHAPE(2), host, sizeof host, EVCL_AFTER(gate)));
    host[0] = host[1] = 2;
    evcl_gate_open(gate);
    assert_values(late, 2, 2);
    assert_values(now, 1, 1);
}

TEST(transfers_over_one_host_range_are_ordered)
{
    static float host[6] = {0, 0, 0, 0, 5, 6};
    evcl_array a = FLOATS(1, 2, 3, 4), nines = FLOATS(9, 9), meeting = {0}, beside = {0};
    evcl_event gate = evcl_gate_create(ctx);
    evcl_download(q, host, 16, a, EVCL_AFTER(gate));
    assert_ok(evcl_wait(evcl_upload(new_queue(NULL), &beside, F32, EVCL_SHAPE(2), host + 4, 8, NULL)));
    assert_held(evcl_upload(new_queue(NULL), &meeting, F32, EVCL_SHAPE(3), host + 3, 12, NULL));
    evcl_event overwrite = evcl_download(new_queue(NULL), host + 4, 8, nines, NULL);
    assert_held(overwrite);
    evcl_gate_open(gate);
    assert_values(meeting, 4, 5, 6);
    assert_ok(evcl_wait(overwrite));
    require_values(host[3] == 4 && host[5] == 9);
}

/* NVIDIA's driver would read the host memory while the long sum still holds up the download. */
TEST(an_upload_sees_what_a_download_before_it_wrote)
{
    static float host;
    evcl_array ones = ramp(F32, EVCL_SHAPE(4 * MIB), 1, 0);
    for (int round = 1; round <= 8; round++) {
        evcl_array total = {0}, back = {0};
        evcl_event gate = evcl_gate_create(ctx);
        evcl_sum(q, &total, part(ones, 0, 4 * MIB - round), NULL, EVCL_AFTER(gate));
        evcl_download(q, &host, sizeof host, total, NULL);
        evcl_upload(q, &back, F32, EVCL_SHAPE_0D, &host, sizeof host, NULL);
        evcl_gate_open(gate);
        assert_values(back, (double)(4 * MIB - round));
    }
}

TEST(checked_mode_covers_host_memory)
{
    static float host[2];
    use_queue(EVCL_PARAMS(queue, .dependencies = EVCL_DEPENDENCIES_CHECKED));
    evcl_array a = FLOATS(1, 2), b = {0};
    evcl_event download = evcl_download(q, host, sizeof host, a, NULL);
    assert_refused(evcl_upload(q, &b, F32, EVCL_SHAPE(2), host, sizeof host, NULL), EVCL_ERROR_DEPENDENCY,
                   "host memory");
    assert_ok(evcl_wait(evcl_upload(q, &b, F32, EVCL_SHAPE(2), host, sizeof host, EVCL_AFTER(download))));
    assert_values(b, 1, 2);
}

TEST(dense_transfers_are_counted_and_need_no_kernel)
{
    assert_values(part(FLOATS(1, 2, 3), 1, 3), 2, 3);
    evcl_counters now = counters();
    require(now.operations == 2 && now.launches == 0 && now.allocations == 1);
    require(now.uploads == 1 && now.upload_bytes == 12 && now.downloads == 1 && now.download_bytes == 8);
}

static void assert_text(evcl_array x, const evcl_format_params *params, const char *expected)
{
    char *text = NULL;
    assert_ok(evcl_format(q, &text, x, params, NULL));
    if (has_values())
        assert_string_equal(text, expected);
    free(text);
}

TEST(arrays_are_formatted_as_numpy_prints_them)
{
    evcl_array x = ramp(EVCL_INT32, EVCL_SHAPE(2, 3), 8, 1);
    assert_text(x, NULL, "[[ 8  9 10]\n [11 12 13]]");
    assert_text(evcl_matrix_transpose(x), NULL, "[[ 8 11]\n [ 9 12]\n [10 13]]");
    assert_text(evcl_index(x, 0, 1), EVCL_PARAMS(format, .repr = true), "array([11, 12, 13], dtype=int32)");
    assert_text(part(x, 0, 0), NULL, "[]");
    assert_text(evcl_index(FLOATS(2.5), 0, 0), NULL, "2.5");
    assert_text(FLOATS(0.123456, 2), EVCL_PARAMS(format, .precision = 2), "[0.12 2.  ]");
}

TEST(only_the_elements_shown_leave_the_device)
{
    evcl_array x = ramp(EVCL_INT32, EVCL_SHAPE(100, 100), 0, 1);
    assert_text(evcl_reshape(x, EVCL_SHAPE(-1)), NULL, "[   0    1    2 ... 9997 9998 9999]");
    assert_text(evcl_flip(x, EVCL_AXES(0)), EVCL_PARAMS(format, .edge_items = 1),
                "[[9900 ... 9999]\n ...\n [   0 ...   99]]");
    assert_int_equal(counters().download_bytes, (6 + 4) * sizeof(int32_t));
}

TEST(a_failed_format_gives_no_text)
{
    char before[] = "before", *text = before;
    evcl_array x = FLOATS(1);
    assert_int_equal(evcl_format(q, &text, evcl_index(x, 0, 1), NULL, NULL), EVCL_ERROR_BOUNDS);
    check_status(HERE, evcl_take_error(q), EVCL_ERROR_BOUNDS, q, "evcl_format");
    assert_int_equal(evcl_format(q, &text, x, EVCL_PARAMS(format, .line_width = -5), NULL),
                     EVCL_ERROR_ARGUMENT);
    check_status(HERE, evcl_take_error(q), EVCL_ERROR_ARGUMENT, q, "line_width");
    assert_int_equal(evcl_format(q, NULL, x, NULL, NULL), EVCL_ERROR_ARGUMENT);
    assert_null(text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(every_bit_of_every_dtype_survives_a_strided_round_trip),
        DEVICE_TEST(any_view_downloads_in_c_order),
        DEVICE_TEST(an_upload_into_a_view_touches_nothing_else),
        DEVICE_TEST(upload_reads_late_and_upload_now_at_once),
        DEVICE_TEST(transfers_over_one_host_range_are_ordered),
        DEVICE_TEST(an_upload_sees_what_a_download_before_it_wrote),
        DEVICE_TEST(checked_mode_covers_host_memory),
        DEVICE_TEST(dense_transfers_are_counted_and_need_no_kernel),
        DEVICE_TEST(arrays_are_formatted_as_numpy_prints_them),
        DEVICE_TEST(only_the_elements_shown_leave_the_device),
        DEVICE_TEST(a_failed_format_gives_no_text),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
