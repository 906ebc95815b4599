/* Checks of scans, sorts, selection, indexing, shaping and random numbers. */
#include "check.h"

enum {
    COUNT = 1000003, /* enough for many work-groups, and a multiple of nothing */
    SHORT = 1000,
    BINS = 100
};

static void scans(void)
{
    const double *x = whole_numbers(COUNT, -9, 9);
    evcl_array values = to_device(F32, EVCL_SHAPE(COUNT), x);
    /* Work-groups that look back at each other can go wrong on some runs only. */
    for (int run = 0; run < 4; run++) {
        double sum = 0;
        evcl_cumulative_sum(q, fresh(), values, NULL, NULL);
        EXPECT("a long running sum", result, COUNT, EXACTLY, sum += x[i]);
    }
    const int64_t used = (int64_t)SHORT * BINS;
    double *sums = scratch(BINS, sizeof *sums);
    evcl_array matrix = evcl_reshape(evcl_slice(values, 0, 0, used, 1), EVCL_SHAPE(SHORT, BINS));
    evcl_cumulative_sum(q, fresh(), matrix, EVCL_PARAMS(cumulative_sum, .axes = EVCL_AXES(0)), NULL);
    EXPECT("running sums of columns", result, used, EXACTLY, sums[i % BINS] += x[i]);
}

/* The stable order of whole numbers that lie within BINS of 0, by counting. */
static double *stable_order(const double *keys, int64_t count)
{
    double *order = scratch(count, sizeof *order);
    int64_t starts[2 * BINS + 2] = {0};
    for (int64_t i = 0; i < count; i++)
        starts[(int)keys[i] + BINS + 1]++;
    for (int key = 1; key <= 2 * BINS; key++)
        starts[key] += starts[key - 1];
    for (int64_t i = 0; i < count; i++)
        order[starts[(int)keys[i] + BINS]++] = (double)i;
    return order;
}

static void sorting(void)
{
    const double *x = whole_numbers(COUNT, -BINS, BINS), *order = stable_order(x, SHORT);
    evcl_array values = to_device(F32, EVCL_SHAPE(COUNT), x);
    evcl_argsort(q, fresh(), values, NULL, NULL);
    expect_values("a long stable argsort", result, stable_order(x, COUNT), COUNT, EXACTLY);
    evcl_sort(q, fresh(), evcl_slice(values, 0, 0, SHORT, 1), NULL, NULL);
    EXPECT("a short sort", result, SHORT, EXACTLY, x[(int)order[i]]);
    evcl_array sorted = VECTOR(F32, -1, 2, 2, 5);
    evcl_searchsorted(q, fresh(), sorted, VECTOR(F32, -3, 2, 3, NAN), NULL, NULL);
    EXPECT_LIST("searchsorted", result, 0, 1, 3, 4);
}

static void selection(void)
{
    const double *x = whole_numbers(COUNT, 1, 1000), *mask = whole_numbers(COUNT, 0, 1);
    double *chosen = scratch(COUNT, sizeof *chosen);
    int64_t count = 0;
    for (int i = 0; i < COUNT; i++)
        if (mask[i] != 0)
            chosen[count++] = x[i];
    evcl_select_by_mask(q, fresh(), to_device(F32, EVCL_SHAPE(COUNT), x),
                        to_device(EVCL_BOOL, EVCL_SHAPE(COUNT), mask), NULL, NULL);
    expect_values("x[mask]", result, chosen, count, EXACTLY);
}

static void indexing(void)
{
    const double *x = whole_numbers(COUNT, -9, 9), *bins = whole_numbers(COUNT, 0, BINS - 1);
    evcl_array values = to_device(F32, EVCL_SHAPE(COUNT), x),
               indices = to_device(I32, EVCL_SHAPE(COUNT), bins);
    double sums[BINS] = {0}, counts[BINS] = {0}, last[BINS] = {0};
    evcl_array target = to_device(F32, EVCL_SHAPE(BINS), sums);
    for (int i = 0; i < COUNT; i++) {
        sums[(int)bins[i]] += x[i];
        counts[(int)bins[i]]++;
        last[(int)bins[i]] = x[i];
    }
    evcl_take(q, fresh(), values, indices, NULL, NULL);
    EXPECT("take", result, COUNT, EXACTLY, x[(int)bins[i]]);
    evcl_scatter_add(q, &target, indices, values, NULL, NULL);
    expect_values("atomic float sums", target, sums, BINS, EXACTLY);
    evcl_put(q, &target, indices, values, NULL, NULL);
    expect_values("the last of several puts", target, last, BINS, EXACTLY);
    evcl_bincount_bounded(q, fresh(), NULL, indices, EVCL_PARAMS(bincount, .capacity = BINS), NULL);
    expect_values("bincount", result, counts, BINS, EXACTLY);
    evcl_take(q, fresh(), evcl_slice(values, 0, 0, BINS - 1, 1), indices, NULL, NULL);
    require(evcl_finish(q) == EVCL_ERROR_BOUNDS, "an index past the end was not reported");
}

static void shaping(void)
{
    evcl_array x = VECTOR(F32, 1, 2, 3);
    evcl_concat(q, fresh(), EVCL_ARGS(x, VECTOR(F32, 4, 5)), NULL, NULL);
    EXPECT_LIST("concat", result, 1, 2, 3, 4, 5);
    evcl_pad(q, fresh(), x, EVCL_SHAPE(3), EVCL_SHAPE(1), EVCL_PARAMS(pad, .mode = EVCL_PAD_REFLECT), NULL);
    EXPECT_LIST("pad", result, 2, 3, 2, 1, 2, 3, 2);
    evcl_diag(q, fresh(), x, 0, NULL);
    EXPECT_LIST("diag", result, 1, 0, 0, 0, 2, 0, 0, 0, 3);
    evcl_insert(q, fresh(), x, VECTOR(I32, 3, 1), VECTOR(F32, 8, 9), NULL, NULL);
    EXPECT_LIST("insert", result, 1, 9, 2, 3, 8);
}

/* Word i of the stream that <evcl/random.h> specifies for a 32-bit seed. */
static uint32_t philox_word(uint32_t seed, int64_t i)
{
    uint32_t counter[4] = {(uint32_t)(i / 4)}, key[2] = {seed};
    for (int round = 0; round < 10; round++, key[0] += 0x9e3779b9, key[1] += 0xbb67ae85) {
        uint64_t first = UINT64_C(0xd2511f53) * counter[0], second = UINT64_C(0xcd9e8d57) * counter[2];
        counter[0] = (uint32_t)(second >> 32) ^ counter[1] ^ key[0];
        counter[1] = (uint32_t)second;
        counter[2] = (uint32_t)(first >> 32) ^ counter[3] ^ key[1];
        counter[3] = (uint32_t)first;
    }
    return counter[i % 4];
}

static void random_numbers(void)
{
    evcl_array stream = {0};
    evcl_random_seed(q, &stream, evcl_int(42), NULL);
    for (int64_t drawn = 0; drawn <= SHORT; drawn += SHORT) {
        evcl_random_uniform(q, fresh(), stream, F32, EVCL_SHAPE(SHORT), NULL);
        EXPECT("a uniform draw", result, SHORT, EXACTLY, (philox_word(42, drawn + i) >> 8) * 0x1p-24);
    }
}

const check primitive_checks[] = {
    {"scans", "running sums of a long vector and of columns", scans},
    {"sorting", "long and short sorts, and searching", sorting},
    {"selection", "selection by a mask", selection},
    {"indexing", "take, put, atomic sums, counting and an index out of range", indexing},
    {"shaping", "joining, padding and inserting", shaping},
    {"random", "the bits of Philox", random_numbers},
    {0},
};
