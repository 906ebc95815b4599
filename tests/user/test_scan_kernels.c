/* Scans from snippets, against plain loops on the host. */
#include "support/replays.h"

#define SCAN(list, ...) make_scan(EVCL_PARAMS(scan_kernel, .arguments = list, __VA_ARGS__))
#define INTS(...) VECTOR(EVCL_INT32, __VA_ARGS__)

static evcl_scan_kernel *make_scan(const evcl_scan_kernel_params *params)
{
    evcl_scan_kernel *kernel;
    assert_ok(evcl_scan_kernel_create(&kernel, ctx, params));
    return kernel;
}

/* h = h * factor + x, as maps that are composed: the factor is the high word, and the addend the low one. Any
 * two elements that change places change the result. */
static evcl_scan_kernel *make_hash(void)
{
    return SCAN("const uint *x, uint *after, uint *before", .accumulator = EVCL_UINT64,
                .input = "(ulong)(x[i] | 1) << 32 | x[i]",
                .combine = "(a >> 32) * (b >> 32) << 32 | (uint)(a * (b >> 32) + b)", .neutral = "1UL << 32",
                .output = "after[i] = item; before[i] = prev_item");
}

static void check_hash(const evcl_scan_kernel *kernel, int64_t rows, int64_t columns, int axis)
{
    int64_t size = rows * columns, stride = axis ? 1 : columns;
    uint32_t *values = allocate((size_t)size * sizeof *values);
    for (int64_t i = 0; i < size; i++)
        values[i] = (uint32_t)random_between(0, UINT32_MAX);
    evcl_array x = {0}, after = {0}, before = {0};
    evcl_upload(q, &x, EVCL_UINT32, EVCL_SHAPE(rows, columns), values, (size_t)size * sizeof *values, NULL);
    evcl_scan_run(q, kernel, EVCL_ARGS(x, evcl_output(&after), evcl_output(&before)),
                  EVCL_PARAMS(scan_run, .axes = EVCL_AXES(axis)), NULL);
    assert_finishes(q);
    uint32_t *afters = fetch(HERE, after), *befores = fetch(HERE, before);
    for (int64_t i = 0; i < size; i++) {
        uint32_t previous = (axis ? i % columns : i / columns) ? values[i - stride] : 0;
        values[i] += previous * (values[i] | 1);
        require(befores[i] == previous && afters[i] == values[i]);
    }
    free(values);
    free(afters);
    free(befores);
}

TEST(an_operator_need_not_commute)
{
    const int64_t cases[][3] = {{1, 1, 1},    {1, 1000003, 1}, {3, 200001, 1}, {500, 77, 1},
                                {77, 500, 0}, {100001, 19, 0}, {1, 9000001, 1}};
    const evcl_scan_kernel *kernel = make_hash();
    /* Only a GPU has another way to scan the longest. */
    for (size_t i = 0; i < COUNT(cases) - (device_info().type == EVCL_DEVICE_CPU); i++) {
        begin_round("hash", (int)i);
        check_hash(kernel, cases[i][0], cases[i][1], (int)cases[i][2]);
    }
}

TEST(segments_and_a_scatter_sum_runs_of_keys)
{
    const evcl_scan_kernel *kernel =
        SCAN("const int *x, const int *key, int *sums, int *lead",
             .preamble = "int plus(int a, int b) { return a + b; }", .combine = "plus(a, b)", .neutral = "0",
             .segments = "i == 0 || key[i] != key[i - 1]",
             .output = "if (i == n - 1 || key[i] != key[i + 1]) sums[key[i]] = item; lead[i] = prev_item");
    evcl_array sums = INTS(9, 9, 9, 9), lead = {0};
    evcl_scan_run(q, kernel,
                  EVCL_ARGS(INTS(1, 2, 3, 4, 5, 6), INTS(3, 3, 0, 1, 1, 1), sums, evcl_output(&lead)), NULL,
                  NULL);
    assert_values(sums, 3, 15, 9, 3);
    assert_values(lead, 0, 1, 0, 0, 4, 9);
}

static evcl_scan_kernel *make_fill_forward(void)
{
    return SCAN("T *x", .combine = "isnan(b) ? a : b", .neutral = "NAN", .output = "x[i] = item",
                .name = "fill_forward");
}

TEST(a_generic_kernel_runs_in_place_and_backwards)
{
    const evcl_scan_kernel *kernel = make_fill_forward();
    evcl_array x = FLOATS(NAN, 1, NAN, 2, NAN, NAN), y = FLOATS(NAN, 1, NAN, 2, NAN, NAN);
    evcl_scan_run(q, kernel, EVCL_ARGS(evcl_reshape(x, EVCL_SHAPE(2, 3))), NULL, NULL);
    assert_values(x, NAN, 1, 1, 2, 2, 2);
    evcl_scan_run(q, kernel, EVCL_ARGS(y), EVCL_PARAMS(scan_run, .range = EVCL_RANGE(EVCL_NONE, 0, -1)),
                  NULL);
    assert_values(y, NAN, 1, 2, 2, NAN, NAN);
    evcl_scan_run(q, kernel, EVCL_ARGS(part(y, 0, 0)), NULL, NULL);
    assert_finishes(q);
}

TEST(a_recording_outlives_its_kernel_and_follows_a_gate)
{
    evcl_scan_kernel *kernel = make_fill_forward();
    const evcl_array recorded = FLOATS(0, 0, 0), other = FLOATS(4, NAN, NAN);
    begin_recording();
    evcl_scan_run(q, kernel, EVCL_ARGS(recorded), NULL, NULL);
    evcl_recording *recording = end_recording();
    evcl_scan_kernel_destroy(kernel);
    evcl_event gate = evcl_gate_create(ctx);
    assert_held(evcl_replay(q, recording, SWAPS({recorded, other}), EVCL_AFTER(gate)));
    evcl_gate_open(gate);
    assert_values(other, 4, 4, 4);
    assert_refused(evcl_scan_run(q, kernel, EVCL_ARGS(other), NULL, NULL), EVCL_ERROR_HANDLE,
                   "the scan kernel");
}

TEST(faults_are_named)
{
    evcl_scan_kernel *kernel;
    assert_fails(evcl_scan_kernel_create(
                     &kernel, ctx,
                     EVCL_PARAMS(scan_kernel, .arguments = "int *x", .combine = "a + b", .neutral = "0")),
                 EVCL_ERROR_ARGUMENT, "params.output is NULL");
    require(!kernel);
    const evcl_array x = FLOATS(1, 2, 3, 4);
    kernel = SCAN("float *x", .combine = "a + oops", .neutral = "0", .output = "x[i] = item");
    assert_refused(evcl_scan_run(q, kernel, EVCL_ARGS(x), NULL, NULL), EVCL_ERROR_COMPILE, "combine:1");
    kernel = make_fill_forward();
    assert_refused(evcl_scan_run(q, kernel, EVCL_ARGS(x, x), NULL, NULL), EVCL_ERROR_ARGUMENT,
                   "takes 1 argument");
    assert_refused(evcl_scan_run(q, kernel, EVCL_ARGS(evcl_reshape(x, EVCL_SHAPE(2, 2))),
                                 EVCL_PARAMS(scan_run, .axes = EVCL_AXES(0), .range = EVCL_RANGE(0, 2, 1)),
                                 NULL),
                   EVCL_ERROR_ARGUMENT, "a range needs all axes");
    assert_values(x, 1, 2, 3, 4);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(an_operator_need_not_commute),
        DEVICE_TEST(segments_and_a_scatter_sum_runs_of_keys),
        DEVICE_TEST(a_generic_kernel_runs_in_place_and_backwards),
        DEVICE_TEST(a_recording_outlives_its_kernel_and_follows_a_gate),
        DEVICE_TEST(faults_are_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
