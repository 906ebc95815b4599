/* What reaches a raw kernel, and what is refused on the way. */
#include "support/raw.h"
#include "support/replays.h"

#define F32 EVCL_FLOAT32

TEST(a_view_at_any_offset_arrives_without_a_copy)
{
    evcl_raw_kernel *axpy = axpy_kernel();
    evcl_array x = ramp(F32, EVCL_SHAPE(40), 0, 1);
    for (int offset = 0; offset < 36; offset += 7) {
        evcl_array y = ramp(F32, EVCL_SHAPE(offset + 5), 100, 0);
        evcl_counters before = counters();
        launch(axpy, evcl_int(2), part(x, offset + 1, offset + 4), part(y, offset + 1, offset + 4));
        require(counters().launches == before.launches + 1 && counters().allocations == before.allocations);
        assert_values(part(y, offset, offset + 5), 100, 102 + 2 * offset, 104 + 2 * offset, 106 + 2 * offset,
                      100);
    }
    launch(axpy, evcl_float(1), part(x, 1, 3), part(x, 1, 3));
    assert_values(part(x, 0, 4), 0, 2, 4, 3);
}

TEST(wrong_arguments_are_refused_by_name)
{
    evcl_raw_kernel *axpy = axpy_kernel();
    evcl_array x = FLOATS(1, 2, 3, 4), y = FLOATS(5, 6, 7, 8), freed = FLOATS(1), stale = freed,
               one = evcl_int(1);
    evcl_free(&freed);
    const evcl_status argument = EVCL_ERROR_ARGUMENT;
    assert_refused(launch(axpy, one, x), argument,
                   "evcl_raw_run(axpy): the kernel takes 3 arguments, but was given 2");
    assert_refused(evcl_raw_run(q, axpy, NULL, NULL, NULL), argument, "given 0");
    assert_refused(evcl_raw_run(q, axpy, &(evcl_arguments){3, NULL}, NULL, NULL), argument, "values is NULL");
    assert_refused(launch(axpy, x, x, y), argument, "float a takes a scalar, but was given an array");
    assert_refused(launch(axpy, one, one, y), argument,
                   "global float *x takes an array, but was given a scalar");
    assert_refused(launch(axpy, one, evcl_local_memory(4), y), argument, "given evcl_local_memory()");
    assert_refused(launch(axpy, evcl_layout_of(x), x, y), argument, "given evcl_layout_of()");
    assert_refused(launch(axpy, evcl_complex(1, 1), x, y), EVCL_ERROR_DTYPE, "float a cannot take");
    assert_refused(launch(axpy, evcl_by_value(&(double){1}, 8), x, y), EVCL_ERROR_DTYPE,
                   "4 bytes, but was given 8");
    assert_refused(launch(axpy, evcl_by_value(NULL, 4), x, y), argument, "is NULL");
    assert_refused(launch(axpy, one, VECTOR(EVCL_INT32, 1), y), EVCL_ERROR_DTYPE, "x points to float");
    assert_refused(launch(axpy, one, x, evcl_read_only(y)), argument, "y is read-only");
    assert_refused(launch(axpy, one, stale, y), EVCL_ERROR_HANDLE, "x was freed");
    assert_refused(launch(axpy, one, x, freed), EVCL_ERROR_HANDLE, "y is a zeroed array");
    assert_refused(launch(axpy, one, evcl_index(x, 0, 9), y), EVCL_ERROR_BOUNDS, "9");
    assert_refused(launch(axpy, one, evcl_slice(x, 0, 0, 4, 2), y), argument, "x is not contiguous");
    assert_refused(launch(axpy, one, x, evcl_output(&freed)), argument, "evcl_output() of a zeroed array");
    assert_values(y, 5, 6, 7, 8);

    launch(axpy, evcl_by_value(&(float){2}, sizeof(float)), evcl_read_only(x), y);
    assert_values(y, 7, 10, 13, 16);
}

TEST(other_operations_refuse_the_markers)
{
    evcl_array x = FLOATS(1), out = {0};
    evcl_array markers[] = {evcl_local_memory(4), evcl_by_value(&x, 4), evcl_layout_of(x)};
    for (size_t i = 0; i < COUNT(markers); i++) {
        evcl_add(q, &out, x, markers[i], NULL);
        require(evcl_take_error(q) != EVCL_OK && !out.dtype);
        evcl_free(&markers[i]);
    }
    assert_values(x, 1);
}

static const char many_types[] = DEVICE_LIBRARY CL(
    typedef float real; typedef struct {
        int count;
        float weight;
        long big;
    } item;
    kernel void types(global real *const restrict out, char small, ulong large, real r, cfloat_t z, float2 w,
                      item it, int4 v, constant float4 *quads, global const item *items,
                      global const uchar *flags, global const void *optional) {
        const float values[] = {small,
                                large >> 60,
                                r,
                                z.real,
                                z.imag,
                                w.x,
                                w.y,
                                it.count * it.weight + it.big,
                                v.w,
                                quads[0].y,
                                items[0].count,
                                flags[0],
                                optional == 0};
        for (int i = 0; i < 13; i++)
            out[i] = values[i];
    });

static void good_arguments(evcl_array *values)
{
    static const struct {
        int32_t count;
        float weight;
        int64_t big;
    } item = {3, 0.5F, 40};
    static const int32_t vector[] = {1, 2, 3, 4};
    const evcl_array good[] = {part(ramp(F32, EVCL_SHAPE(14), 0, 0), 1, 14),
                               evcl_int(-128),
                               evcl_uint(UINT64_MAX),
                               evcl_bool(true),
                               evcl_complex(1.5, -2),
                               evcl_complex(3, 4),
                               evcl_by_value(&item, sizeof item),
                               evcl_by_value(vector, sizeof vector),
                               part(ramp(F32, EVCL_SHAPE(12), 0, 1), 4, 12),
                               part(ramp(EVCL_INT32, EVCL_SHAPE(8), 10, 1), 2, 6),
                               part(VECTOR(EVCL_BOOL, 0, 1), 1, 2),
                               evcl_none()};
    memcpy(values, good, sizeof good);
}

static evcl_event launch_with(const evcl_raw_kernel *kernel, int place_changed, evcl_array value)
{
    evcl_array values[12];
    good_arguments(values);
    values[place_changed] = value;
    return evcl_raw_run(q, kernel, &(evcl_arguments){COUNT(values), values}, ONE_ITEM, NULL);
}

TEST(scalars_structs_vectors_and_typedefs_arrive)
{
    evcl_raw_kernel *types = raw_kernel(many_types, "types", NULL);
    evcl_array out = ramp(F32, EVCL_SHAPE(13), 0, 0);
    launch_with(types, 0, out);
    assert_values(out, -128, 15, 1, 1.5, -2, 3, 4, 41.5, 4, 5, 12, 1, 1);

    assert_refused(launch_with(types, 0, VECTOR(EVCL_INT32, 1)), EVCL_ERROR_DTYPE, "out points to real");
    assert_refused(launch_with(types, 1, evcl_int(128)), EVCL_ERROR_DTYPE, "small does not fit in int8");
    assert_refused(launch_with(types, 2, evcl_int(-1)), EVCL_ERROR_DTYPE, "large does not fit");
    assert_refused(launch_with(types, 2, evcl_float(1)), EVCL_ERROR_DTYPE, "large cannot take");
    assert_refused(launch_with(types, 6, evcl_by_value(&out, 12)), EVCL_ERROR_DTYPE, "item it has 16 bytes");
    assert_refused(launch_with(types, 7, evcl_int(1)), EVCL_ERROR_ARGUMENT, "int4 v takes evcl_by_value()");
    assert_refused(launch_with(types, 8, part(out, 1, 5)), EVCL_ERROR_ARGUMENT, "multiple of 16 bytes");
    assert_refused(launch_with(types, 9, part(out, 1, 5)), EVCL_ERROR_ARGUMENT, "multiple of 8 bytes");
}

TEST(a_replay_swaps_variables_of_every_width_and_checks_alignment)
{
    evcl_raw_kernel *types = raw_kernel(many_types, "types", NULL);
    evcl_array values[12], quads = ramp(F32, EVCL_SHAPE(20), 50, 1);
    good_arguments(values);
    for (uint32_t i = 1; i <= 4; i++)
        values[i] = evcl_variable(i, values[i]);
    begin_recording();
    evcl_raw_run(q, types, &(evcl_arguments){COUNT(values), values}, ONE_ITEM, NULL);
    evcl_recording *recording = end_recording();
    evcl_replay(q, recording,
                SWAPS({values[1], evcl_int(7)}, {values[2], evcl_int(INT64_C(1) << 61)},
                      {values[4], evcl_complex(8, 9)}, {values[8], part(quads, 8, 16)}),
                NULL);
    assert_values(values[0], 7, 2, 1, 8, 9, 3, 4, 41.5, 4, 59, 12, 1, 1);
    assert_refused(evcl_replay(q, recording, SWAPS({values[8], part(quads, 1, 9)}), NULL),
                   EVCL_ERROR_ARGUMENT, "not aligned");
}

static const char gather[] = DEVICE_LIBRARY CL(
    kernel void gather(global const int *x, evcl_layout layout, global int *flat, global int *by_index) {
        long i = get_global_id(0), plane = layout.shape[1] * layout.shape[2];
        flat[i] = x[evcl_offset(layout, i)];
        long a = i / plane, b = i % plane / layout.shape[2], c = i % layout.shape[2];
        by_index[i] = x[layout.ndim == 1   ? evcl_offset_1d(layout, a)
                        : layout.ndim == 2 ? evcl_offset_2d(layout, a, b)
                                           : evcl_offset_3d(layout, a, b, c)];
    });

static evcl_array random_view(evcl_array x)
{
    for (int axis = x.ndim - 1; axis >= 0; axis--) {
        int64_t step = random_between(1, 2) * (one_in(3) ? -1 : 1);
        x = one_in(4) ? evcl_index(x, axis, random_between(0, 4))
                      : evcl_slice(x, axis, random_between(0, 4), EVCL_NONE, step);
    }
    evcl_axes order = {.count = x.ndim};
    random_permutation(order.axis, x.ndim);
    return x.ndim ? evcl_permute_dims(x, order) : evcl_broadcast_to(x, EVCL_SHAPE(2, 3));
}

TEST(random_views_are_read_through_their_layouts)
{
    evcl_raw_kernel *kernel = raw_kernel(gather, "gather", NULL);
    evcl_array whole = ramp(EVCL_INT32, EVCL_SHAPE(5, 5, 5, 5), 0, 1);
    for (int round = 0; round < test_rounds(40); round++) {
        begin_round("layouts", round);
        evcl_array x = random_view(whole);
        const evcl_shape shape = evcl_shape_of(x);
        evcl_array flat = ramp(EVCL_INT32, shape, 0, 0), by_index = ramp(EVCL_INT32, shape, 0, 0);
        evcl_raw_run(q, kernel, EVCL_ARGS(x, evcl_layout_of(x), flat, by_index),
                     GRID(.local_size = EVCL_SHAPE(1)), NULL);
        int32_t *got = fetch(HERE, flat), *indexed = fetch(HERE, by_index);
        for (int64_t i = 0, at[EVCL_MAX_DIMS]; i < evcl_size(x); i++) {
            int64_t expected = x.offset;
            unravel(&shape, i, at);
            for (int axis = 0; axis < x.ndim; axis++)
                expected += at[axis] * x.strides[axis];
            require(got[i] == expected && (x.ndim > 3 || indexed[i] == expected));
        }
        free(got);
        free(indexed);
    }
    evcl_array flipped = evcl_flip(whole, EVCL_AXES(0));
    assert_refused(launch(kernel, flipped, evcl_layout_of(whole), whole, whole), EVCL_ERROR_ARGUMENT,
                   "not contiguous");
    assert_refused(launch(kernel, whole, whole, whole, whole), EVCL_ERROR_ARGUMENT, "takes evcl_layout_of()");
    assert_refused(launch(kernel, whole, evcl_layout_of((evcl_array){0}), whole, whole), EVCL_ERROR_ARGUMENT,
                   "zeroed");
}

TEST(a_kernel_from_a_template_macro_still_takes_offsets)
{
    static const char source[] = "#define DEFINE(T) kernel void twice_##T(global T x[]) { \\\n"
                                 "    x[get_global_id(0)] *= 2; }\n"
                                 "DEFINE(int) DEFINE(float)\n";
    evcl_raw_kernel *twice = raw_kernel(source, "twice_float", NULL);
    evcl_array x = FLOATS(1, 2, 3);
    launch(twice, part(x, 1, 2));
    require(counters().launches == 1);
    assert_values(x, 1, 4, 3);
}

TEST(a_kernel_that_another_calls_still_takes_offsets)
{
    static const char source[] = "kernel void negate(global float *x) { *x = -*x; }\n"
                                 "kernel void second(global float *x) { negate(x + 1); }";
    evcl_array x = FLOATS(1, 2, 3);
    launch(raw_kernel(source, "negate", NULL), part(x, 2, 3));
    require(counters().launches == 1);
    assert_values(x, 1, 2, -3);
}

TEST(a_kernel_whose_head_is_hidden_gets_copies)
{
    static const char source[] = DEVICE_LIBRARY
        "#define HEAD kernel void shift(global const float *x, global float *y, evcl_layout layout)\n"
        "HEAD\n"
        "{ y[evcl_offset(layout, get_global_id(0))] += x[get_global_id(0)]; }\n";
    evcl_raw_kernel *shift = raw_kernel(source, "shift", NULL);
    evcl_array x = FLOATS(10, 20, 30), y = ramp(F32, EVCL_SHAPE(5), 0, 1);
    evcl_array odd = evcl_slice(y, 0, 1, 5, 2), tail = part(x, 1, 3), back = evcl_slice(y, 0, 4, 2, -1);
    launch(shift, tail, odd, evcl_layout_of(odd));
    assert_values(y, 0, 21, 2, 33, 4);
    launch(shift, tail, tail, evcl_layout_of(tail));
    assert_values(x, 10, 40, 60);
    assert_refused(launch(shift, tail, back, evcl_layout_of(back)), EVCL_ERROR_UNSUPPORTED,
                   "negative stride");
    assert_refused(launch(shift, part(x, 0, 2), tail, evcl_layout_of(tail)), EVCL_ERROR_UNSUPPORTED,
                   "overlaps");

    evcl_array head = part(x, 0, 2), middle = part(y, 1, 3);
    begin_recording();
    launch(shift, head, middle, evcl_layout_of(middle));
    evcl_recording *recording = end_recording();
    evcl_replay(q, recording, SWAPS({head, FLOATS(1, 2)}, {middle, part(y, 3, 5)}), NULL);
    assert_values(y, 0, 21, 2, 34, 6);
    assert_refused(evcl_replay(q, recording, SWAPS({head, tail}), NULL), EVCL_ERROR_UNSUPPORTED,
                   "recorded offset");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(a_view_at_any_offset_arrives_without_a_copy),
        DEVICE_TEST(wrong_arguments_are_refused_by_name),
        DEVICE_TEST(other_operations_refuse_the_markers),
        DEVICE_TEST(scalars_structs_vectors_and_typedefs_arrive),
        DEVICE_TEST(a_replay_swaps_variables_of_every_width_and_checks_alignment),
        DEVICE_TEST(random_views_are_read_through_their_layouts),
        DEVICE_TEST(a_kernel_from_a_template_macro_still_takes_offsets),
        DEVICE_TEST(a_kernel_that_another_calls_still_takes_offsets),
        DEVICE_TEST(a_kernel_whose_head_is_hidden_gets_copies),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
