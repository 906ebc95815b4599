/* Dense linear algebra from C: statuses, failed events, ordering and replays. Its values over dtypes and
 * shapes are in numpy/test_dense.py and numpy/test_spectral.py. */
#include "support/replays.h"

#define F32 EVCL_FLOAT32
#define BATCH(...) evcl_reshape(FLOATS(__VA_ARGS__), EVCL_SHAPE(-1, 2, 2))

/* Powers of two keep the results exact. */
#define DEFINITE 4, 2, 2, 5
#define ITS_INVERSE 0.3125, -0.125, -0.125, 0.25
#define ITS_FACTOR 2, 0, 1, 2
#define SINGULAR 1, 1, 1, 1

static void assert_event_fails(evcl_event event, const char *cause)
{
    assert_fails(evcl_wait(event), EVCL_ERROR_NUMERICAL, cause);
    check_status(HERE, evcl_finish(q), EVCL_ERROR_NUMERICAL, q, cause);
}

TEST(a_failed_event_names_its_matrix_and_fails_what_follows)
{
    evcl_array a = BATCH(DEFINITE, DEFINITE, SINGULAR), out[5] = {0};
    evcl_event inverted = evcl_inv(q, &out[0], a, NULL, NULL);
    evcl_event later = evcl_inv(q, &out[1], part(a, 0, 1), NULL, EVCL_AFTER(inverted));
    require(evcl_wait(later) != EVCL_OK);
    assert_event_fails(inverted, "matrix 2 of the batch is singular: the pivot in column 1 is zero");
    assert_event_fails(evcl_cholesky(q, &out[2], a, NULL, NULL),
                       "matrix 2 of the batch is not positive definite");
    assert_event_fails(evcl_solve(q, &out[3], evcl_index(a, 0, 2), FLOATS(1, 2), NULL, NULL),
                       "the matrix is singular");
    assert_event_fails(evcl_eigvalsh(q, &out[4], BATCH(DEFINITE, 1, 0, NAN, 1), NULL, NULL),
                       "matrix 1 of the batch has an element that is not finite");
    assert_values(a, DEFINITE, DEFINITE, SINGULAR);
}

TEST(with_a_status_nothing_fails)
{
    evcl_array a = BATCH(SINGULAR, DEFINITE, 0, 1, 0, INFINITY), out[4] = {0}, status[4] = {0};
    evcl_inv(q, &out[0], a, EVCL_PARAMS(inv, .status = &status[0]), NULL);
    evcl_cholesky(q, &out[1], a, EVCL_PARAMS(cholesky, .status = &status[1]), NULL);
    evcl_eigvalsh(q, &out[2], a, EVCL_PARAMS(eigvalsh, .status = &status[2]), NULL);
    evcl_solve(q, &out[3], evcl_index(a, 0, 0), FLOATS(1, 2), EVCL_PARAMS(solve, .status = &status[3]), NULL);
    assert_finishes(q);
    assert_values(status[0], 2, 0, 1);
    assert_values(status[1], 2, 0, 1);
    assert_values(status[2], 0, 0, 2);
    assert_values(status[3], 2);
    require(status[0].dtype == EVCL_INT32 && status[3].ndim == 0);
    assert_values(part(out[0], 1, 2), ITS_INVERSE);
    assert_values(part(out[1], 1, 2), ITS_FACTOR);
}

TEST(a_refused_call_changes_nothing)
{
    evcl_array a = BATCH(DEFINITE, DEFINITE), out = BATCH(1, 2, 3, 4, 5, 6, 7, 8), fresh = {0};
    evcl_array status = VECTOR(EVCL_INT32, 7, 8, 9);
    assert_refused(evcl_inv(q, &out, a, EVCL_PARAMS(inv, .status = &status), NULL), EVCL_ERROR_SHAPE, "(3,)");
    assert_refused(evcl_inv(q, &fresh, a, EVCL_PARAMS(inv, .status = &status), NULL), EVCL_ERROR_SHAPE,
                   "(3,)");
    assert_refused(evcl_inv(q, NULL, a, NULL, NULL), EVCL_ERROR_ARGUMENT, "NULL");
    assert_refused(evcl_eigh(q, &fresh, NULL, a, NULL, NULL), EVCL_ERROR_ARGUMENT, "NULL");
    assert_refused(evcl_qr(q, &fresh, &out, a, EVCL_PARAMS(qr, .mode = (evcl_qr_mode)9), NULL),
                   EVCL_ERROR_ARGUMENT, "no evcl_qr_mode");
    assert_refused(evcl_cholesky(q, &out, a, EVCL_PARAMS(cholesky, .reserved = {1}), NULL),
                   EVCL_ERROR_ARGUMENT, "reserved");
    assert_refused(evcl_multi_dot(q, &fresh, NULL, NULL), EVCL_ERROR_ARGUMENT, "");
    assert_int_equal(fresh.dtype, 0);
    assert_ramp(out, 1, 1);
    assert_ramp(status, 7, 1);
}

TEST(a_batch_of_small_matrices_takes_one_launch)
{
    evcl_array a = evcl_broadcast_to(BATCH(DEFINITE), EVCL_SHAPE(1000, 2, 2)), b = FLOATS(8, 12),
               out[5] = {0};
    const uint64_t before = counters().launches;
    evcl_solve(q, &out[0], a, b, NULL, NULL);
    evcl_inv(q, &out[1], a, NULL, NULL);
    evcl_cholesky(q, &out[2], a, NULL, NULL);
    evcl_eigh(q, &out[3], &out[4], a, NULL, NULL);
    assert_int_equal(counters().launches, before + 4);
    assert_values(part(out[0], 999, 1000), 1, 2);
}

/* `a` is singular until the gate opens. */
static evcl_event change_behind(evcl_event gate, evcl_array *a, const float *values)
{
    *a = BATCH(SINGULAR);
    return evcl_upload(q, a, F32, evcl_shape_of(*a), values, evcl_nbytes(*a), EVCL_AFTER(gate));
}

TEST(gated_calls_return_at_once_and_hold_up_nothing_else)
{
    static const float definite[] = {DEFINITE};
    evcl_array a, inverse = {0}, factor = {0}, unrelated = {0}, other = BATCH(DEFINITE);
    evcl_event gate = evcl_gate_create(ctx), changed = change_behind(gate, &a, definite);
    evcl_event inverted = evcl_inv(q, &inverse, a, NULL, EVCL_AFTER(changed));
    evcl_event factored = evcl_cholesky(q, &factor, a, NULL, EVCL_AFTER(changed));
    assert_ok(evcl_wait(evcl_inv(q, &unrelated, other, NULL, NULL)));
    assert_held(inverted);
    assert_held(factored);
    evcl_gate_open(gate);
    assert_values(inverse, ITS_INVERSE);
    assert_values(factor, ITS_FACTOR);
}

TEST(lapack_runs_behind_the_event)
{
    static const float triangle[] = {3, 7, 0, 5};
    evcl_array a, values = {0}, failed = {0};
    evcl_event gate = evcl_gate_create(ctx), changed = change_behind(gate, &a, triangle);
    evcl_event solved = evcl_eigvals(q, &values, a, NULL, EVCL_AFTER(changed));
    if (evcl_event_status(solved) == EVCL_ERROR_UNSUPPORTED) {
        evcl_gate_open(gate);
        skip();
    }
    assert_held(solved);
    evcl_gate_open(gate);
    float *parts = fetch(HERE, values);
    require(parts[0] == 3 && parts[1] == 0 && parts[2] == 5 && parts[3] == 0);
    free(parts);
    assert_event_fails(evcl_eigvals(q, &failed, BATCH(DEFINITE, 1, INFINITY, 0, 1), NULL, NULL),
                       "matrix 1 of the batch has an element that is not finite");
}

TEST(a_replay_judges_its_own_matrices)
{
    evcl_array a = BATCH(DEFINITE, DEFINITE), bad = BATCH(DEFINITE, SINGULAR);
    evcl_array out = BATCH(SINGULAR, SINGULAR), spoilt = BATCH(SINGULAR, SINGULAR);
    begin_recording();
    evcl_inv(q, &out, a, NULL, NULL);
    evcl_recording *recording = end_recording();
    assert_event_fails(evcl_replay(q, recording, SWAPS({a, bad}, {out, spoilt}), NULL),
                       "matrix 1 of the batch");
    evcl_replay(q, recording, NULL, NULL);
    assert_values(out, ITS_INVERSE, ITS_INVERSE);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(a_failed_event_names_its_matrix_and_fails_what_follows),
        DEVICE_TEST(with_a_status_nothing_fails),
        DEVICE_TEST(a_refused_call_changes_nothing),
        DEVICE_TEST(a_batch_of_small_matrices_takes_one_launch),
        DEVICE_TEST(gated_calls_return_at_once_and_hold_up_nothing_else),
        DEVICE_TEST(lapack_runs_behind_the_event),
        DEVICE_TEST(a_replay_judges_its_own_matrices),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
