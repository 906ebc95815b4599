/* Blocked factorisations from C: the memory that they take, and that the caller never waits for a panel. */
#include "support/device.h"

#define F32 EVCL_FLOAT32
#define PADDING 20 /* one part in so many is allowed for aligned columns, pivots and the pool's rounding */

typedef struct job {
    const char *name;
    evcl_event (*run)(evcl_array *out, evcl_array a, const evcl_wait_list *wait_for);
    int64_t rows, columns;
} job;

static evcl_event lu_factor(evcl_array *out, evcl_array a, const evcl_wait_list *wait_for)
{
    return evcl_lu_factor(q, &out[0], &out[1], a, NULL, wait_for);
}

static evcl_event solve(evcl_array *out, evcl_array a, const evcl_wait_list *wait_for)
{
    return evcl_solve(q, out, a, evcl_index(a, 0, 0), NULL, wait_for);
}

static evcl_event inv(evcl_array *out, evcl_array a, const evcl_wait_list *wait_for)
{
    return evcl_inv(q, out, a, NULL, wait_for);
}

static evcl_event cholesky(evcl_array *out, evcl_array a, const evcl_wait_list *wait_for)
{
    return evcl_cholesky(q, out, a, NULL, wait_for);
}

static evcl_event qr(evcl_array *out, evcl_array a, const evcl_wait_list *wait_for)
{
    return evcl_qr(q, &out[0], &out[1], a, NULL, wait_for);
}

static evcl_event eigh(evcl_array *out, evcl_array a, const evcl_wait_list *wait_for)
{
    return evcl_eigh(q, &out[0], &out[1], a, NULL, wait_for);
}

static evcl_event svd(evcl_array *out, evcl_array a, const evcl_wait_list *wait_for)
{
    return evcl_svd(q, &out[0], &out[1], &out[2], a, false, NULL, wait_for);
}

#define JOB(function, rows, columns)       \
    {                                      \
#function, function, rows, columns \
    }
static const job jobs[] = {JOB(lu_factor, 1024, 1024), JOB(solve, 1024, 1024), JOB(inv, 1024, 1024),
                           JOB(cholesky, 1024, 1024),  JOB(qr, 1024, 1024),    JOB(qr, 16384, 64),
                           JOB(qr, 64, 16384),         JOB(eigh, 512, 512),    JOB(svd, 512, 512)};

static evcl_array diagonal_matrix(int64_t rows, int64_t columns)
{
    double *values = allocate((size_t)(rows * columns) * sizeof *values);
    for (int64_t i = 0; i < rows && i < columns; i++)
        values[i * columns + i] = (double)(i + 1);
    const evcl_array matrix = vector_of(F32, values, (size_t)(rows * columns));
    free(values);
    return evcl_reshape(matrix, EVCL_SHAPE(rows, columns));
}

TEST(a_factorisation_takes_one_more_copy_and_never_waits)
{
    for (const job *j = jobs; j < jobs + COUNT(jobs); j++) {
        use_context(NULL);
        note_case("%s of %d by %d", j->name, (int)j->rows, (int)j->columns);
        evcl_array a = diagonal_matrix(j->rows, j->columns), out[3] = {0};
        evcl_event gate = evcl_gate_create(ctx), done = j->run(out, a, EVCL_AFTER(gate));
        assert_held(done);
        evcl_gate_open(gate);
        assert_finishes(q);

        assert_ok(evcl_pool_trim(ctx));
        assert_ok(
            evcl_pool_set_cap(ctx, pool_stats().used_bytes + evcl_nbytes(a) + evcl_nbytes(a) / PADDING));
        j->run(out, a, NULL);
        assert_finishes(q);
    }
}

TEST(with_less_memory_a_call_is_refused)
{
    evcl_array a = diagonal_matrix(1024, 1024), x = {0};
    assert_ok(evcl_pool_set_cap(ctx, pool_stats().used_bytes + evcl_nbytes(a) / 2));
    assert_refused(solve(&x, a, NULL), EVCL_ERROR_OUT_OF_MEMORY, "");
    assert_int_equal(x.dtype, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {DEVICE_TEST(a_factorisation_takes_one_more_copy_and_never_waits),
                                       DEVICE_TEST(with_less_memory_a_call_is_refused)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
