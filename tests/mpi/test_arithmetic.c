/* What the reductions compute, against plain C. With EVCL_TEST_ROUNDS above 1, for every dtype. */
#include "ranks.h"

#include <complex.h>

enum {
    LONGEST = 4200 /* enough bytes for more than one rank to own a piece */
};

/* A short array has one owner, so only one rank compiles its kernel. */
static int usual_length(void)
{
    return test_rounds(1) > 1 && ranks <= 4 ? LONGEST : 250;
}

static bool is_complex(evcl_dtype dtype)
{
    return dtype >= EVCL_COMPLEX64;
}

static evcl_dtype component(evcl_dtype dtype)
{
    return dtype == EVCL_COMPLEX64 ? EVCL_FLOAT32 : dtype == EVCL_COMPLEX128 ? EVCL_FLOAT64 : dtype;
}

/* Small enough for every sum and product to be exact. A rank now and then has a NaN. */
static double complex term(evcl_dtype dtype, int from, int64_t i)
{
    int64_t mixed = (i * 2654435761 + (from + 1) * (i % 89 + 1) * 40503) >> 7;
    if (dtype == EVCL_BOOL)
        return (double)(mixed & 1);
    if (dtype >= EVCL_FLOAT16 && i % 101 == from)
        return NAN;
    double real = (double)(mixed % (from < 4 ? 4 : 2)) - (dtype < EVCL_UINT8 || dtype > EVCL_UINT64);
    return is_complex(dtype) ? real + (double)(mixed / 4 % 3 - 1) * I : real;
}

static bool is_less(double complex a, double complex b)
{
    return creal(a) < creal(b) || (creal(a) == creal(b) && cimag(a) < cimag(b));
}

static double complex reference(evcl_dtype dtype, evcl_reduce_op op, int64_t i)
{
    double complex total = term(dtype, 0, i);
    for (int from = 1; from < ranks; from++) {
        double complex other = term(dtype, from, i);
        if (op == EVCL_REDUCE_MIN || op == EVCL_REDUCE_MAX)
            total =
                isnan(creal(other)) || (op == EVCL_REDUCE_MIN ? is_less(other, total) : is_less(total, other))
                    ? other
                    : total;
        else
            total = op == EVCL_REDUCE_PROD ? total * other : total + other;
    }
    return dtype == EVCL_BOOL ? total != 0 : op == EVCL_REDUCE_MEAN ? total / ranks : total;
}

/* The caller frees the result, which has the same bits on every rank. */
static void *all_reduce(evcl_dtype dtype, evcl_reduce_op op, const void *elements, int64_t length)
{
    evcl_array x = {0};
    size_t bytes = (size_t)length * evcl_dtype_size(dtype);
    evcl_upload(q, &x, dtype, EVCL_SHAPE(length), elements, bytes, NULL);
    evcl_mpi_all_reduce(q, comm, &x, x, EVCL_PARAMS(all_reduce, .reduction = op), NULL);
    void *found = fetch(HERE, x), *first = fetch(HERE, x);
    MPI_Bcast(first, (int)bytes, MPI_BYTE, 0, MPI_COMM_WORLD);
    require(memcmp(found, first, bytes) == 0);
    free(first);
    evcl_free(&x);
    return found;
}

static void check(evcl_dtype dtype, evcl_reduce_op op)
{
    static double elements[2 * LONGEST];
    const int64_t length = usual_length();
    int parts = is_complex(dtype) ? 2 : 1;
    evcl_dtype real = component(dtype);
    if (!everywhere(real != EVCL_FLOAT64 || device_info().has_float64))
        return;
    note_case("reduction %d of %s", (int)op, evcl_dtype_name(dtype));
    for (int64_t i = 0; i < length * parts; i++)
        store_element(elements, real, i, (i % parts ? cimag : creal)(term(dtype, rank, i / parts)));
    void *found = all_reduce(dtype, op, elements, length);
    /* Only the division rounds: once to float16, else within OpenCL's bound. */
    double tolerance = op != EVCL_REDUCE_MEAN ? 0
                       : real == EVCL_FLOAT16 ? 0x1p-11
                       : real == EVCL_FLOAT32 ? 0x3p-23
                                              : 0x1p-51;
    for (int64_t i = 0; i < length * parts; i++) {
        double complex whole = reference(dtype, op, i / parts);
        double expected = i % parts ? cimag(whole) : creal(whole), got = load_element(found, real, i);
        bool right = isnan(creal(whole)) ? i % parts || isnan(got)
                                         : fabs(got - expected) <= tolerance * fabs(expected);
        if (!right)
            fail_at(HERE, "number %lld is %.17g instead of %.17g", (long long)i, got, expected);
    }
    free(found);
}

TEST(every_reduction)
{
    static const evcl_dtype sample[] = {[EVCL_REDUCE_SUM] = EVCL_BOOL,
                                        [EVCL_REDUCE_PROD] = EVCL_COMPLEX64,
                                        [EVCL_REDUCE_MIN] = EVCL_FLOAT32,
                                        [EVCL_REDUCE_MAX] = EVCL_FLOAT64,
                                        [EVCL_REDUCE_MEAN] = EVCL_FLOAT16};
    for (evcl_reduce_op op = EVCL_REDUCE_SUM; op <= EVCL_REDUCE_MEAN; op++)
        for (evcl_dtype dtype = op == EVCL_REDUCE_MEAN ? EVCL_FLOAT16 : EVCL_BOOL; dtype <= EVCL_COMPLEX128;
             dtype++)
            if (test_rounds(1) > 1 || dtype == sample[op])
                check(dtype, op);
}

TEST(integers_wrap)
{
    int8_t *found = all_reduce(EVCL_INT8, EVCL_REDUCE_SUM, &(int8_t){127}, 1);
    assert_int_equal((uint8_t)*found, (uint8_t)(127 * ranks));
    free(found);
}

/* In float16, 2048 + 1 is 2048 again. */
TEST(float16_is_rounded_once)
{
    uint16_t own;
    store_element(&own, EVCL_FLOAT16, 0, rank == 0 ? 2048 : rank <= 2);
    void *found = all_reduce(EVCL_FLOAT16, EVCL_REDUCE_SUM, &own, 1);
    require(load_element(found, EVCL_FLOAT16, 0) == (ranks > 2 ? 2050 : 2048));
    free(found);
}

TEST(floats_add_in_rank_order)
{
    static float own[LONGEST], expected[LONGEST];
    const int length = usual_length();
    for (int from = 0; from < ranks; from++) {
        begin_round("floats", from);
        for (int i = 0; i < length; i++) {
            float number = ldexpf((float)random_between(-(1 << 24), 1 << 24), (int)random_between(-20, 0));
            expected[i] += number;
            own[i] = from == rank ? number : own[i];
        }
    }
    float *found = all_reduce(EVCL_FLOAT32, EVCL_REDUCE_SUM, own, length);
    for (int i = 0; i < length; i++) /* with more than 8, any order is within this */
        require(fabsf(found[i] - expected[i]) <= (ranks <= 8 ? 0 : 2.0F * (float)(ranks * ranks)));
    free(found);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        MPI_TEST(every_reduction),
        MPI_TEST(integers_wrap),
        MPI_TEST(float16_is_rounded_once),
        MPI_TEST(floats_add_in_rank_order),
    };
    start_mpi();
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    MPI_Finalize();
    return failures;
}
