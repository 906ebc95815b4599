/* Maps in tiles through snippets and replays, and the kernels that they share. tests/numpy/test_schedules.py
 * has the layouts. */
#include "support/replays.h"
#include "support/user_kernels.h"

/* Element [i, j] is first + i + j * rows. It lies `offset` elements into its buffer. */
static evcl_array transposed_ramp(int64_t rows, int64_t columns, int64_t offset, double first)
{
    const evcl_array memory = ramp(I32, EVCL_SHAPE(offset + rows * columns), first - (double)offset, 1);
    return evcl_matrix_transpose(evcl_reshape(part(memory, offset, EVCL_NONE), EVCL_SHAPE(columns, rows)));
}

/* Requires z[i, j] = first + i + j * rows + slope * (i * columns + j). */
static void check_transposed(evcl_array z, int64_t first, int64_t slope)
{
    const int64_t rows = z.shape[0], columns = z.shape[1];
    int32_t *found = fetch(HERE, z);
    for (int64_t n = 0; n < rows * columns; n++)
        if (found[n] != first + n / columns + n % columns * rows + slope * n)
            fail_at(HERE, "element %lld is %d", (long long)n, found[n]);
    free(found);
}

TEST(a_snippet_counts_in_c_order_and_other_sizes_compile_nothing)
{
    evcl_elementwise_kernel *kernel =
        ELEMENTWISE("const int *x, int *z", "int k = 0; while (k < 2) k++; z[i] = x[i] + k * i");
    static const int64_t shapes[][2] = {{130, 301}, {1000, 259}, {67, 1025}};
    evcl_counters first = {0};
    for (size_t s = 0; s < COUNT(shapes); s++) {
        evcl_array z = {0};
        RUN(kernel, transposed_ramp(shapes[s][0], shapes[s][1], 0, 5), evcl_output(&z));
        check_transposed(z, 5, 2);
        first = s ? first : counters();
    }
    assert_int_equal(counters().compiles + counters().cache_loads, first.compiles + first.cache_loads);
}

/* The recorded kernel relies on alignment, and the CPU's is large enough to bypass its caches. */
TEST(a_replay_takes_arrays_at_odd_offsets)
{
    const int64_t rows = evcl_context_schedule(ctx) == EVCL_SCHEDULE_CPU ? 16401 : 131, columns = 512;
    const evcl_array x = transposed_ramp(rows, columns, 0, 0), other = transposed_ramp(rows, columns, 3, 7);
    const evcl_array memory = ramp(I32, EVCL_SHAPE(rows * columns + 2), -1, 0);
    const evcl_array shifted = evcl_reshape(part(memory, 1, -1), EVCL_SHAPE(rows, columns));
    evcl_array z = {0};
    begin_recording();
    evcl_copy(q, &z, x, NULL);
    evcl_recording *recording = end_recording();
    evcl_replay(q, recording, NULL, NULL);
    check_transposed(z, 0, 0);
    evcl_replay(q, recording, SWAPS({x, other}, {z, shifted}), NULL);
    check_transposed(shifted, 7, 0);
    assert_values(evcl_index(memory, 0, 0), -1);
    assert_values(evcl_index(memory, 0, -1), -1);
}

/* Columns that were scanned twice would read their own results. */
TEST(a_scan_in_place_does_each_column_once)
{
    enum {
        ROWS = 3,
        COLUMNS = 11003
    };
    evcl_array x = ramp(F32, EVCL_SHAPE(ROWS, COLUMNS), 1, 0);
    evcl_cumulative_sum(q, &x, x, EVCL_PARAMS(cumulative_sum, .axes = EVCL_AXES(0)), NULL);
    for (int row = 0; row < ROWS; row++)
        assert_ramp(evcl_index(x, 0, row), row + 1, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(a_snippet_counts_in_c_order_and_other_sizes_compile_nothing),
        DEVICE_TEST(a_replay_takes_arrays_at_odd_offsets),
        DEVICE_TEST(a_scan_in_place_does_each_column_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
