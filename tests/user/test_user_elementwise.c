/* Elementwise kernels from snippets. */
#include "support/user_kernels.h"

TEST(a_snippet_runs_at_every_size)
{
    evcl_elementwise_kernel *axpy = AXPY;
    static const int64_t sizes[] = {0, 1, 15, 16, 17, 255, 40001};
    for (size_t s = 0; s < COUNT(sizes); s++) {
        evcl_array x = ramp(F32, EVCL_SHAPE(sizes[s]), 0, 1), y = ramp(F32, EVCL_SHAPE(sizes[s]), 5, 2),
                   z = {0};
        RUN(axpy, evcl_int(3), x, y, evcl_output(&z));
        assert_shape(z, sizes[s]);
        assert_ramp(z, 5, 5);
    }
}

TEST(plain_arithmetic_shares_the_builtins_kernel)
{
    evcl_array x = FLOATS(1, 2, 3), y = FLOATS(10, 20, 30), z = {0};
    evcl_add(q, &z, x, y, NULL);
    evcl_counters before = counters();
    RUN(ELEMENTWISE("const float *x, const float *y, float *z", "z[i] = x[i] + y[i];"), x, z, z);
    RUN(ELEMENTWISE("T x, T y, out T z", "z = x + y"), z, y, z);
    assert_values(z, 22, 44, 66);
    assert_int_equal(counters().compiles + counters().cache_loads, before.compiles + before.cache_loads);
}

TEST(views_broadcast_and_i_counts_in_c_order)
{
    evcl_elementwise_kernel *kernel = ELEMENTWISE("const int *row, int column, int *z, out long count",
                                                  "z[i] = row[i] + column + 100 * (i % 7); count = n");
    evcl_array z = ramp(I32, EVCL_SHAPE(3, 2), 0, 0), count = {0};
    RUN(kernel, evcl_flip(INTS(1, 2, 3), EVCL_DEFAULT_AXES), evcl_expand_dims(INTS(10, 20), 1),
        evcl_matrix_transpose(z), evcl_output(&count));
    assert_values(z, 13, 323, 112, 422, 211, 521);
    assert_values(count, 6, 6, 6, 6, 6, 6);
}

static int collatz_steps(int64_t value)
{
    int steps = 0;
    for (; value != 1; steps++)
        value = value % 2 ? 3 * value + 1 : value / 2;
    return steps;
}

/* The preamble also takes names that the generated kernel has. */
TEST(loops_and_preambles_with_any_names)
{
    enum {
        SIZE = 1000
    };
    evcl_elementwise_kernel *kernel =
        ELEMENTWISE("const int32_t *start, unsigned short *steps",
                    "T value = start[i];\n"
                    "if (value == 7) return;\n"
                    "for (steps[i] = 0; value != 1; steps[i]++) value = apply(value); // to the end",
                    .preamble = "typedef long T, index_t;\n#define WIDTH(start) ((start) % 2)\n"
                                "T advance(T x) { return 3 * x + 1; }\n"
                                "T apply(index_t x) { return WIDTH(x) ? advance(x) : x / 2; }");
    evcl_array steps = ramp(EVCL_UINT16, EVCL_SHAPE(SIZE), 999, 0);
    RUN(kernel, ramp(I32, EVCL_SHAPE(SIZE), 1, 1), steps);
    uint16_t *found = fetch(HERE, steps);
    for (int i = 0; i < SIZE; i++)
        assert_int_equal(found[i], i + 1 == 7 ? 999 : collatz_steps(i + 1));
    free(found);
}

TEST(complex_half_and_bool_elements)
{
    evcl_elementwise_kernel *kernel =
        ELEMENTWISE("cfloat_t a, const cfloat_t *x, const complex64 *all, cfloat_t *z, half *part, bool *odd",
                    "z[i] = cfloat_add(cfloat_mul(a, x[i]), all[n - 1 - i]);"
                    "part[i] = z[i].imag; odd[i] = (int)z[i].real & 2");
    evcl_array x = evcl_reinterpret(FLOATS(1, 2, 3, 4, -1, 0), EVCL_COMPLEX64), z = {0}, part = {0},
               odd = {0};
    RUN(kernel, evcl_complex(0, 2), x, x, evcl_output(&z), evcl_output(&part), evcl_output(&odd));
    assert_values(evcl_reinterpret(z, F32), -5, 2, -5, 10, 1, 0);
    assert_values(part, 2, 10, 0);
    assert_values(evcl_reinterpret(odd, EVCL_UINT8), 1, 1, 0);
}

TEST(bfloat16_elements_and_pointers)
{
    evcl_elementwise_kernel *kernel = ELEMENTWISE("T x, const bfloat16 *all, out T z, bfloat16 *back",
                                                  "z = x + evcl_load_bfloat16(n - 1 - i, all);"
                                                  "evcl_store_bfloat16(x + 256, n - 1 - i, back)");
    evcl_array x = {0}, z = {0}, back = {0}, wide[2] = {0};
    evcl_astype(q, &x, FLOATS(1, 3, 256), EVCL_BFLOAT16, NULL);
    evcl_zeros_like(q, &back, EVCL_DTYPE_DEFAULT, x, NULL);
    RUN(kernel, x, x, evcl_output(&z), back);
    assert_int_equal(z.dtype, EVCL_BFLOAT16);
    evcl_astype(q, &wide[0], z, F32, NULL);
    evcl_astype(q, &wide[1], back, F32, NULL);
    assert_values(wide[0], 256, 6, 256);
    assert_values(wide[1], 512, 260, 256);
}

TEST(generic_types_follow_the_arguments)
{
    evcl_elementwise_kernel *halve = ELEMENTWISE("T x, T y, out T z", "z = (x + y) / 2");
    evcl_array whole = {0}, real = {0};
    RUN(halve, INTS(-8, 2), evcl_int(1), evcl_output(&whole));
    RUN(halve, VECTOR(EVCL_INT16, -8, 2), FLOATS(1), evcl_output(&real));
    assert_int_equal(whole.dtype, I32);
    assert_values(whole, -3, 1);
    assert_int_equal(real.dtype, F32);
    assert_values(real, -3.5, 1.5);
}

static bool is_multiple(int64_t value, int64_t step)
{
    return step != 0 && value % step == 0;
}

TEST(a_range_is_a_slice_of_the_positions)
{
    evcl_elementwise_kernel *mark = ELEMENTWISE("int *z", "z[i] = i");
    for (int round = 0; round < test_rounds(60); round++) {
        begin_round("range", round);
        int64_t n = random_between(0, 70), step = random_between(2, 9) * (one_in(2) ? 1 : -1);
        int64_t start = random_between(0, 80), stop = random_between(0, 80);
        evcl_array z = ramp(I32, EVCL_SHAPE(n), -1, 0);
        RUN_OVER(mark, start, stop, step, z);
        int32_t *found = fetch(HERE, z);
        start = step < 0 && start >= n ? n - 1 : start;
        for (int64_t i = 0; i < n; i++) {
            bool inside = step > 0 ? start <= i && i < stop : stop < i && i <= start;
            require(found[i] == (inside && is_multiple(i - start, step) ? i : -1));
        }
        free(found);
    }
    evcl_array matrix = ramp(I32, EVCL_SHAPE(3, 2), -1, 0);
    RUN_OVER(mark, 1, EVCL_NONE, 2, evcl_matrix_transpose(matrix));
    assert_values(matrix, -1, 3, 1, -1, -1, 5);
}

TEST(neighbours_are_read_before_they_are_written)
{
    evcl_elementwise_kernel *slope = ELEMENTWISE("const int *x, int *z", "z[i] = x[i + 1] - x[i - 1]");
    evcl_array x = INTS(0, 1, 4, 9, 16, 25), z = {0};
    RUN_OVER(slope, 1, -1, 1, evcl_flip(x, EVCL_DEFAULT_AXES), evcl_output(&z));
    assert_values(z, 0, -16, -12, -8, -4, 0);
    RUN_OVER(slope, 1, -1, 1, x, x);
    assert_values(x, 0, 4, 8, 12, 16, 25);
}

TEST(atomics_write_anywhere_in_any_view)
{
    evcl_elementwise_kernel *count =
        ELEMENTWISE("const int *key, int *bins", "atomic_inc(&bins[key[i] % 3])");
    evcl_array bins = INTS(0, -1, 0, -1, 0), keys = INTS(0, 1, 1, 2, 1, 1);
    RUN(count, ramp(I32, EVCL_SHAPE(50000), 0, 1), evcl_slice(bins, 0, 0, 5, 2));
    assert_values(bins, 16667, -1, 16667, -1, 16666);
    RUN(count, keys, keys);
    assert_values(keys, 1, 5, 2, 2, 1, 1);
    RUN(count, part(keys, 0, 0), bins);
    assert_values(bins, 16667, -1, 16667, -1, 16666);
}

/* Each of these would be wrong if x[i] were taken to be this element, or z to be assigned. */
TEST(doubtful_uses_keep_their_meaning)
{
    evcl_array x = INTS(1, 2, 3, 4), z = INTS(5, 5, 5, 5), sums = {0}, next = {0}, hidden = {0};
    RUN(ELEMENTWISE("const int *x, int *z",
                    "int sum = 0; for (int i = 0; i < n; i++) sum += x[i]; z[i] = sum"),
        x, evcl_output(&sums));
    assert_values(sums, 10, 10, 10, 10);
    RUN(ELEMENTWISE("const int *x, const int *y, int *next, int *hidden, int *z",
                    "next[i] = i < 3 ? (&(x[i]))[1] : 0; hidden[i] = FIRST + y[i];"
                    "if (i & 1) { z[i] = 0; } /* z[i] = 1; */",
                    .preamble = "#define FIRST ELEMENT(0)\n#define ELEMENT(k) y[k]"),
        x, x, evcl_output(&next), evcl_output(&hidden), z);
    assert_values(next, 2, 3, 4, 0);
    assert_values(hidden, 2, 3, 4, 5);
    assert_values(z, 5, 0, 5, 0);
}

TEST(a_shape_stands_in_for_arrays)
{
    evcl_array z = {0};
    evcl_elementwise_run(q, ELEMENTWISE("int *z", "z[i] = i"), EVCL_ARGS(evcl_output(&z)),
                         EVCL_PARAMS(elementwise_run, .shape = EVCL_SHAPE(2, 20)), NULL);
    assert_shape(z, 2, 20);
    assert_ramp(z, 0, 1);
}

TEST(const_tells_reads_from_writes)
{
    evcl_elementwise_kernel *axpy = AXPY;
    evcl_array x = FLOATS(1, 2), held = {0}, other = {0};
    evcl_event gate = evcl_gate_create(ctx);
    evcl_event first = evcl_elementwise_run(q, axpy, EVCL_ARGS(evcl_int(1), x, x, evcl_output(&held)), NULL,
                                            EVCL_AFTER(gate));
    assert_ok(evcl_wait(RUN(axpy, evcl_int(2), x, x, evcl_output(&other))));
    evcl_event overwrite = RUN(axpy, evcl_int(9), other, other, x);
    assert_held(first);
    assert_held(overwrite);
    evcl_gate_open(gate);
    assert_values(held, 2, 4);
    assert_values(x, 30, 60);
}

TEST(a_recording_outlives_its_kernel)
{
    evcl_elementwise_kernel *kernel = ELEMENTWISE("int a, const int *x, int *z", "z[i] += a * x[n - 1 - i]");
    evcl_array x = INTS(1, 2, 3), z = INTS(0, 0, 0), a = evcl_variable(1, evcl_int(1));
    evcl_recording *recording;
    evcl_record_begin(q);
    RUN(kernel, a, x, z);
    assert_ok(evcl_record_end(q, &recording));
    evcl_elementwise_kernel_destroy(kernel);
    evcl_replay(q, recording, NULL, NULL);
    const evcl_swap swaps[] = {{a, evcl_int(10)}, {x, part(INTS(0, 4, 5, 6), 1, 4)}};
    evcl_replay(q, recording, EVCL_PARAMS(replay, .swap_count = 2, .swaps = swaps), NULL);
    assert_values(z, 63, 52, 41);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(a_snippet_runs_at_every_size),
        DEVICE_TEST(plain_arithmetic_shares_the_builtins_kernel),
        DEVICE_TEST(views_broadcast_and_i_counts_in_c_order),
        DEVICE_TEST(loops_and_preambles_with_any_names),
        DEVICE_TEST(complex_half_and_bool_elements),
        DEVICE_TEST(bfloat16_elements_and_pointers),
        DEVICE_TEST(generic_types_follow_the_arguments),
        DEVICE_TEST(a_range_is_a_slice_of_the_positions),
        DEVICE_TEST(neighbours_are_read_before_they_are_written),
        DEVICE_TEST(atomics_write_anywhere_in_any_view),
        DEVICE_TEST(doubtful_uses_keep_their_meaning),
        DEVICE_TEST(a_shape_stands_in_for_arrays),
        DEVICE_TEST(const_tells_reads_from_writes),
        DEVICE_TEST(a_recording_outlives_its_kernel),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
