/* The families of operations on arrays. */
#include "turns.h"

#define F32 EVCL_FLOAT32
#define LAST (LONG_LENGTH - 1)

/* The ends and a few between, which is enough to tell that every pass has run. */
static evcl_array sampled(evcl_array x)
{
    return evcl_slice(x, 0, EVCL_NONE, EVCL_NONE, LAST / 3);
}

static void creation(void)
{
    evcl_full(q, &out[0], F32, EVCL_SHAPE(3), evcl_int(4), NULL);
    evcl_arange(q, &out[1], F32, evcl_int(0), evcl_int(4), evcl_int(1), NULL);
    evcl_eye(q, &out[2], F32, 2, 2, 0, NULL);
    if (!finished(q))
        return;
    assert_ramp(out[0], 4, 0);
    assert_ramp(out[1], 0, 1);
    assert_values(out[2], 1, 0, 0, 1);
}

static void reductions(void)
{
    evcl_sum(q, &out[0], in.falling, NULL, NULL);
    evcl_var(q, &out[1], in.matrix, EVCL_PARAMS(var, .axes = EVCL_AXES(0)), NULL);
    if (!finished(q))
        return;
    assert_values(out[0], (double)LONG_LENGTH * LAST / 2);
    assert_ramp(out[1], 2.25, 0);
}

static void scans(void)
{
    evcl_cumulative_sum(q, &out[0], in.falling, NULL, NULL);
    evcl_diff(q, &out[1], in.x, EVCL_PARAMS(diff, .prepend = evcl_int(0)), NULL);
    if (!finished(q))
        return;
    assert_values(evcl_index(out[0], 0, -1), (double)LONG_LENGTH * LAST / 2);
    assert_ramp(out[1], 1, 0);
}

static void sorts(void)
{
    evcl_sort(q, &out[0], in.falling, NULL, NULL);
    evcl_argsort(q, &out[1], in.order, NULL, NULL);
    if (!finished(q))
        return;
    assert_ramp(sampled(out[0]), 0, LAST / 3.0);
    assert_values(out[1], 1, 2, 0);
}

static void ranks_and_runs(void)
{
    evcl_top_k(q, &out[0], &out[1], in.order, 2, NULL, NULL);
    evcl_unique_counts(q, &out[2], &out[3], in.order, NULL, NULL);
    evcl_searchsorted(q, &out[4], in.x, in.x, NULL, NULL);
    evcl_reduce_by_key(q, &out[5], &out[6], in.order, part(in.x, 0, 3), NULL, NULL);
    if (!finished(q))
        return;
    assert_values(out[1], 0, 2);
    assert_ramp(out[2], 0, 1);
    assert_ramp(out[4], 0, 1);
    assert_values(out[6], 1, 2, 3);
}

static void indexing(void)
{
    evcl_take(q, &out[0], in.x, in.order, NULL, NULL);
    evcl_scatter_add(q, &out[0], in.order, part(in.x, 0, 3), NULL, NULL);
    if (finished(q))
        assert_values(out[0], 5, 4, 3);
}

static void putting_and_counting(void)
{
    evcl_copy(q, &out[0], in.x, NULL);
    evcl_put(q, &out[0], in.order, part(in.x, 0, 3), NULL, NULL);
    evcl_bincount(q, &out[1], in.order, NULL, NULL);
    evcl_histogram(q, &out[2], &out[3], in.x, EVCL_PARAMS(histogram, .bins = 2), NULL);
    if (!finished(q))
        return;
    assert_values(out[0], 2, 3, 1, 4, 5, 6);
    assert_values(out[1], 1, 1, 1);
    assert_values(out[2], 3, 3);
}

static void selection(void)
{
    evcl_greater(q, &out[0], in.x, evcl_int(3), NULL);
    evcl_select_by_mask(q, &out[1], in.x, out[0], NULL, NULL);
    if (finished(q))
        assert_values(out[1], 4, 5, 6);
}

static void shaping(void)
{
    evcl_concat(q, &out[0], EVCL_ARGS(in.x, in.x, in.x), NULL, NULL);
    evcl_pad(q, &out[1], in.x, EVCL_SHAPE(1), EVCL_SHAPE(0), EVCL_PARAMS(pad, .mode = EVCL_PAD_EDGE), NULL);
    evcl_roll(q, &out[2], in.x, EVCL_SHAPE(1), NULL, NULL);
    evcl_repeat(q, &out[3], part(in.x, 0, 3), in.order, NULL, NULL);
    if (!finished(q))
        return;
    assert_ramp(part(out[0], 12, 18), 1, 1);
    assert_values(out[1], 1, 1, 2, 3, 4, 5, 6);
    assert_values(out[2], 6, 1, 2, 3, 4, 5);
    assert_values(out[3], 1, 1, 3);
}

/* The first word of Philox for a zero key and counter is 0x6627e8d5, and a float takes its top 24 bits. */
static void random_numbers(void)
{
    evcl_random_seed(q, &out[0], evcl_int(0), NULL);
    evcl_random_uniform(q, &out[1], out[0], F32, EVCL_SHAPE(4), NULL);
    if (!finished(q))
        return;
    assert_values(out[0], 0, 1, 0);
    assert_values(part(out[1], 0, 1), 0x0.6627e8p0);
}

static void assert_close_to_x(evcl_array found)
{
    float *values = fetch(HERE, found);
    for (int i = 0; i < 6; i++)
        require(fabsf(values[i] - (float)(i + 1)) < 1e-4F);
    free(values);
}

static void there_and_back(int64_t length)
{
    if (!HAS_VKFFT)
        skip();
    evcl_rfft(q, &out[0], in.x, EVCL_PARAMS(rfft, .n = length), NULL);
    evcl_irfft(q, &out[1], out[0], EVCL_PARAMS(irfft, .n = length), NULL);
    if (finished(q))
        assert_close_to_x(out[1]);
}

static void an_fft(void)
{
    there_and_back(6);
}

static void an_fft_of_a_prime_length(void)
{
    there_and_back(211);
}

static void small_products(void)
{
    evcl_matmul(q, &out[0], in.matrix, evcl_matrix_transpose(in.matrix), NULL, NULL);
    if (finished(q))
        assert_values(out[0], 14, 32, 32, 77);
}

static void a_product_in_tiles_and_parts(void)
{
    evcl_ones(q, &out[0], F32, EVCL_SHAPE(8, 100000), NULL);
    evcl_matmul(q, &out[1], out[0], evcl_matrix_transpose(out[0]), NULL, NULL);
    if (finished(q))
        assert_ramp(out[1], 100000, 0);
}

static void small_systems(void)
{
    const evcl_array a = evcl_slice(in.matrix, 1, 0, 2, 1);
    evcl_solve_triangular(q, &out[0], a, evcl_index(a, 1, 1),
                          EVCL_PARAMS(solve_triangular, .status = &out[1]), NULL);
    evcl_solve(q, &out[2], a, evcl_index(a, 1, 0), NULL, NULL);
    if (!finished(q))
        return;
    assert_values(out[0], 0, 1);
    assert_values(out[1], 0);
    assert_values(out[2], 1, 0);
}

static void a_blocked_factorisation(void)
{
    evcl_eye(q, &out[0], F32, 130, 130, 0, NULL);
    evcl_solve(q, &out[1], evcl_slice(out[0], 0, EVCL_NONE, EVCL_NONE, -1),
               part(in.falling, LAST - 129, LAST + 1), NULL, NULL);
    if (finished(q))
        assert_ramp(out[1], 0, 1);
}

static void sweeps_of_jacobi(void)
{
    evcl_eye(q, &out[0], F32, 66, 66, 0, NULL);
    evcl_svdvals(q, &out[1], out[0], NULL, NULL);
    if (finished(q))
        assert_ramp(out[1], 1, 0);
}

static void a_step_on_the_host(void)
{
    evcl_eigvals(q, &out[0], evcl_reshape(in.x, EVCL_SHAPE(6, 1, 1)), NULL, NULL);
    skip_if_missing(q, "needs LAPACKE");
    evcl_real(q, &out[1], out[0], NULL);
    if (finished(q))
        assert_ramp(out[1], 1, 1);
}

static void convolution_and_interpolation(void)
{
    evcl_convolve(q, &out[0], in.x, part(in.x, 0, 2), NULL, NULL);
    evcl_interp(q, &out[1], in.x, in.x, in.x, NULL, NULL);
    if (!finished(q))
        return;
    assert_values(out[0], 1, 4, 7, 10, 13, 16, 12);
    assert_ramp(out[1], 1, 1);
}

const scenario array_scenarios[] = {
    {SCENARIO(creation), .is_long = true},
    {SCENARIO(reductions)},
    {SCENARIO(scans)},
    {SCENARIO(sorts), .is_long = true},
    {SCENARIO(ranks_and_runs), .is_long = true},
    {SCENARIO(indexing)},
    {SCENARIO(putting_and_counting), .is_long = true},
    {SCENARIO(selection)},
    {SCENARIO(shaping), .is_long = true},
    {SCENARIO(random_numbers)},
    {SCENARIO(an_fft)},
    {SCENARIO(an_fft_of_a_prime_length), .is_long = true},
    {SCENARIO(small_products)},
    {SCENARIO(a_product_in_tiles_and_parts), .is_long = true},
    {SCENARIO(small_systems), .is_long = true},
    {SCENARIO(a_blocked_factorisation), .is_long = true},
    {SCENARIO(sweeps_of_jacobi), .is_long = true},
    {SCENARIO(a_step_on_the_host), .is_long = true},
    {SCENARIO(convolution_and_interpolation), .is_long = true},
    {0},
};
