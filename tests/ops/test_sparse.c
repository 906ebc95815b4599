/* The C side of sparse matrices and solvers: wait lists, outputs, recordings, bindings and memory. The
 * results themselves are compared with SciPy's in tests/numpy/. */
#include "support/gated.h"
#include "support/replays.h"
#include "support/system.h"

#define F32 EVCL_FLOAT32
#define INDICES(...) VECTOR(EVCL_INT32, __VA_ARGS__)

static evcl_csr a, made;
static evcl_array result, count;
static evcl_event gate, arrival;

/* 4 1 .
 * 1 3 .
 * . . 5 */
static int open_matrix(void **state)
{
    open_device(state);
    a = (evcl_csr){{3, 3}, FLOATS(4, 1, 1, 3, 5), INDICES(0, 1, 0, 1, 2), INDICES(0, 2, 4, 5)};
    made = (evcl_csr){0};
    result = count = (evcl_array){0};
    return 0;
}

#define MATRIX_TEST(name) cmocka_unit_test_setup_teardown(name, open_matrix, close_device)

/* The matrix holds zeros until the gate opens. */
static void close_gate(void)
{
    static const float zeros[5], values[] = {4, 1, 1, 3, 5};
    evcl_csr_free(&made);
    evcl_free(&result);
    evcl_free(&count);
    assert_ok(evcl_wait(evcl_upload(q, &a.data, F32, EVCL_SHAPE(5), zeros, sizeof zeros, NULL)));
    gate = evcl_gate_create(ctx);
    arrival = evcl_upload(new_queue(EXPLICIT), &a.data, F32, EVCL_SHAPE(5), values, sizeof values,
                          EVCL_AFTER(gate));
}

static void open_gate(evcl_event event)
{
    evcl_gate_open(gate);
    assert_ok(evcl_wait(event));
}

#define BEHIND_GATE(function, ...) \
    (close_gate(), open_gate(GATED(function, q, __VA_ARGS__, EVCL_AFTER(arrival))))
#define BLOCKING(function, ...) \
    (close_gate(), assert_ok(evcl_wait(GATED_BLOCKING(gate, function, q, __VA_ARGS__, EVCL_AFTER(arrival)))))

TEST(conversions_follow_their_wait_lists)
{
    const evcl_array rows = INDICES(1, 0, 1, 0, 1), columns = INDICES(2, 1, 2, 0, 0),
                     dense = evcl_expand_dims(a.data, 0);
    use_queue(EXPLICIT);
    BLOCKING(evcl_csr_from_coo, &made, a.data, rows, columns, EVCL_SHAPE(2, 3), NULL);
    require(made.shape[0] == 2 && made.shape[1] == 3);
    assert_values(made.data, 3, 1, 5, 5);
    assert_values(made.indices, 0, 1, 0, 2);
    assert_values(made.indptr, 0, 2, 4);
    BEHIND_GATE(evcl_csr_from_coo_bounded, &made, &count, a.data, rows, columns, EVCL_SHAPE(2, 3),
                EVCL_PARAMS(csr, .capacity = 3));
    assert_values(made.data, 3, 1, 5);
    assert_values(made.indptr, 0, 2, 3);
    assert_values(count, 4);
    BLOCKING(evcl_csr_from_dense, &made, dense, NULL);
    assert_values(made.data, 4, 1, 1, 3, 5);
    BEHIND_GATE(evcl_csr_from_dense_bounded, &made, &count, dense, NULL);
    assert_values(made.indptr, 0, 5);
    BEHIND_GATE(evcl_csr_from_diagonals, &made, EVCL_ARGS(a.data, evcl_int(7)), (int64_t[]){1, 0},
                EVCL_SHAPE(3, 3), NULL);
    assert_values(made.data, 7, 4, 7, 1, 7);
    BEHIND_GATE(evcl_csr_to_dense, &result, &a);
    assert_values(result, 4, 1, 0, 1, 3, 0, 0, 0, 5);
    BEHIND_GATE(evcl_csr_rows, &result, &a);
    assert_values(result, 0, 0, 1, 1, 2);
    BEHIND_GATE(evcl_csr_check, &a);
}

TEST(arithmetic_follows_its_wait_lists)
{
    const evcl_array x = FLOATS(1, 2, 3);
    const evcl_csr wide = {{1, 5}, a.data, INDICES(4, 3, 2, 1, 0), INDICES(0, 5)};
    use_queue(EXPLICIT);
    BEHIND_GATE(evcl_csr_matmul, &result, &a, x);
    assert_values(result, 6, 7, 15);
    BEHIND_GATE(evcl_csr_diagonal, &result, &a, 0);
    assert_values(result, 4, 3, 5);
    BEHIND_GATE(evcl_csr_scale, &made, &a, evcl_expand_dims(x, 1));
    assert_values(made.data, 4, 1, 2, 6, 15);
    BEHIND_GATE(evcl_csr_transpose, &made, &wide);
    require(made.shape[0] == 5 && made.shape[1] == 1);
    assert_values(made.data, 5, 3, 1, 1, 4);
    BLOCKING(evcl_csr_add, &made, &a, &a, NULL);
    assert_values(made.data, 8, 2, 2, 6, 10);
    BEHIND_GATE(evcl_csr_add_bounded, &made, &count, &a, &a, NULL);
    assert_values(part(made.data, 0, 5), 8, 2, 2, 6, 10);
    assert_values(count, 5);
    BLOCKING(evcl_csr_matmul_csr, &made, &a, &a, NULL);
    assert_values(made.data, 17, 7, 7, 10, 25);
    BEHIND_GATE(evcl_csr_kron, &made, &a, &a, NULL);
    assert_values(part(made.data, 0, 4), 16, 4, 4, 1);
}

TEST(files_follow_their_wait_lists)
{
    const path name = path_of("%s/a.mtx", scratch_folder().text);
    evcl_file *file;
    use_queue(EXPLICIT);
    close_gate();
    assert_ok(GATED_BLOCKING(gate, evcl_csr_save, q, name.text, &a, EVCL_AFTER(arrival)));
    BEHIND_GATE(evcl_csr_load, &made, name.text);
    require(made.shape[0] == 3 && made.shape[1] == 3);
    assert_values(made.data, 4, 1, 1, 3, 5);
    assert_ok(evcl_file_open(&file, name.text, NULL));
    BEHIND_GATE(evcl_file_load_csr, &made, file);
    assert_values(made.indices, 0, 1, 0, 1, 2);
    assert_values(made.indptr, 0, 2, 4, 5);

    evcl_csr wrong = {.data = FLOATS(0, 0), .indptr = INDICES(7, 7, 7, 7)};
    assert_refused(evcl_file_load_csr(q, &wrong, file, NULL), EVCL_ERROR_SHAPE, "");
    require(!wrong.indices.dtype && !wrong.shape[0]);
    assert_values(wrong.indptr, 7, 7, 7, 7);
    wrong = (evcl_csr){.indices = a.indices, .indptr = part(a.indices, 0, 4)};
    assert_refused(evcl_file_load_csr(q, &wrong, file, NULL), EVCL_ERROR_ARGUMENT, "overlap");
    assert_refused(evcl_file_load_csr(q, NULL, file, NULL), EVCL_ERROR_ARGUMENT, "out is NULL");
    evcl_file_close(file);
    require(evcl_csr_save(q, name.text, NULL, NULL) == EVCL_ERROR_ARGUMENT);
    assert_fails(evcl_finish(q), EVCL_ERROR_ARGUMENT, "a is NULL");
}

/* x is near 1 2 3, which solves the matrix for this. */
#define RIGHT_SIDE FLOATS(6, 7, 15)

static void assert_solved(evcl_array x)
{
    float *values = fetch(HERE, x);
    assert_shape(x, 3);
    for (int i = 0; i < 3; i++)
        require(fabsf(values[i] - (float)(i + 1)) < 1e-4f);
    free(values);
}

TEST(solvers_follow_their_wait_lists)
{
    const evcl_array b = RIGHT_SIDE;
    use_queue(EXPLICIT);
    BEHIND_GATE(evcl_cg, &result, evcl_csr_operator(&a), b, EVCL_PARAMS(cg, .rounds = &count));
    assert_solved(result);
    assert_values(count, 3);
    BEHIND_GATE(evcl_bicgstab, &result, evcl_csr_operator(&a), b, NULL);
    assert_solved(result);
    BEHIND_GATE(evcl_gmres, &result, evcl_csr_operator(&a), b, NULL);
    assert_solved(result);
}

TEST(not_converging_fails_unless_info_is_asked_for)
{
    evcl_array info = {0}, residual = {0};
    double norm = 0;
    evcl_cg(q, &result, evcl_csr_operator(&a), RIGHT_SIDE,
            EVCL_PARAMS(cg, .maxiter = 2, .info = &info, .rounds = &count, .residual = &residual), NULL);
    assert_values(info, 2);
    assert_values(count, 2);
    require(evcl_read_double(q, &norm, residual, NULL) == EVCL_OK && norm > 1e-3 && norm < 3);
    evcl_cg(q, &result, evcl_csr_operator(&a), RIGHT_SIDE, EVCL_PARAMS(cg, .maxiter = 2), NULL);
    assert_fails(evcl_finish(q), EVCL_ERROR_NUMERICAL, "");
    require(strstr(evcl_message(q), "did not converge in 2 rounds"));
}

TEST(recordings_are_operators_and_hold_solves)
{
    evcl_array input = FLOATS(0, 0, 0), output = {0}, b = RIGHT_SIDE, scaled = FLOATS(0, 0, 0);
    const evcl_array diagonal = FLOATS(4, 3, 5);
    begin_recording();
    evcl_csr_matmul(q, &output, &a, input, NULL);
    evcl_recording *product = end_recording();
    begin_recording();
    evcl_divide(q, &scaled, scaled, diagonal, NULL);
    evcl_recording *division = end_recording();

    begin_recording();
    evcl_cg(q, &result, evcl_recorded_operator(product, input, output), b,
            EVCL_PARAMS(cg, .preconditioner = evcl_recorded_operator(division, scaled, scaled)), NULL);
    evcl_recording *solve = end_recording();
    evcl_recording_destroy(product);
    assert_ok(evcl_wait(evcl_replay(q, solve, SWAPS({b, FLOATS(0, 0, 0)}), NULL)));
    assert_values(result, 0, 0, 0);
    evcl_replay(q, solve, NULL, NULL);
    assert_solved(result);
    assert_refused(evcl_cg(q, &result, evcl_recorded_operator(product, input, output), b, NULL, NULL),
                   EVCL_ERROR_HANDLE, "recording");
    assert_refused(
        evcl_cg(q, &result, evcl_recorded_operator(division, part(scaled, 0, 2), scaled), b, NULL, NULL),
        EVCL_ERROR_SHAPE, "but b has length 3");
}

TEST(outputs_may_be_inputs)
{
    evcl_array x = FLOATS(1, 2, 3);
    evcl_csr_matmul(q, &x, &a, x, NULL);
    assert_values(x, 6, 7, 15);
    evcl_cg(q, &x, evcl_csr_operator(&a), x, NULL, NULL);
    assert_solved(x);
    evcl_csr cycle = {{3, 3}, FLOATS(1, 2, 3), INDICES(1, 2, 0), INDICES(0, 1, 2, 3)};
    evcl_csr_transpose(q, &cycle, &cycle, NULL);
    evcl_csr_scale(q, &cycle, &cycle, evcl_int(2), NULL);
    assert_values(cycle.data, 6, 2, 4);
    assert_values(cycle.indices, 2, 0, 1);
}

TEST(programs_take_and_give_matrices)
{
    evcl_program *program;
    const evcl_array x = FLOATS(1, 2, 3);
    const evcl_csr other = {{3, 3}, FLOATS(1, 1, 1, 1, 1), INDICES(0, 1, 2, 2, 2), INDICES(0, 1, 2, 5)};
    assert_ok(evcl_program_create(&program, ctx, "y = A @ x"));
    for (int run = 0; run < 2; run++) /* the second finds the plan of the first */
        evcl_program_run(
            q, program,
            EVCL_NAMES(evcl_let_csr("A", run ? &other : &a), evcl_let("x", x), evcl_bind("y", &result)), NULL,
            NULL);
    assert_values(result, 1, 2, 9);
    evcl_csr narrower = other;
    narrower.shape[1] = 2;
    assert_refused(
        evcl_program_run(q, program,
                         EVCL_NAMES(evcl_let_csr("A", &narrower), evcl_let("x", x), evcl_bind("y", &result)),
                         NULL, NULL),
        EVCL_ERROR_SHAPE, "cannot multiply");

    evcl_eval(q, "A = A * 2; B = A", EVCL_NAMES(evcl_bind_csr("A", &a), evcl_bind_csr("B", &made)), NULL,
              NULL);
    require(made.shape[0] == 3 && made.shape[1] == 3);
    assert_values(a.data, 8, 2, 2, 6, 10);
    assert_values(made.data, 8, 2, 2, 6, 10);
    assert_values(made.indptr, 0, 2, 4, 5);
    assert_refused(evcl_eval(q, "B = 1", EVCL_NAMES(evcl_bind_csr("B", &made)), NULL, NULL),
                   EVCL_ERROR_ARGUMENT, "is bound to a sparse matrix");
    assert_refused(evcl_eval(q, "A", EVCL_NAMES(evcl_let_csr("A", NULL)), NULL, NULL), EVCL_ERROR_ARGUMENT,
                   "is NULL");
    assert_refused(evcl_eval(q, "A", EVCL_NAMES(evcl_let_csr("A", &a), evcl_let("A", x)), NULL, NULL),
                   EVCL_ERROR_ARGUMENT, "bound twice");
}

TEST(bad_arguments_are_refused)
{
    const evcl_array x = FLOATS(1, 2, 3);
    const evcl_operator op = evcl_csr_operator(&a);
    assert_refused(evcl_csr_matmul(q, &result, NULL, x, NULL), EVCL_ERROR_ARGUMENT, "a is NULL");
    assert_refused(evcl_csr_matmul(q, NULL, &a, x, NULL), EVCL_ERROR_ARGUMENT, "out is NULL");
    assert_refused(evcl_csr_matmul(q, &result, &(evcl_csr){0}, x, NULL), EVCL_ERROR_HANDLE, "a.data");
    assert_refused(evcl_csr_transpose(q, NULL, &a, NULL), EVCL_ERROR_ARGUMENT, "out is NULL");
    assert_refused(evcl_csr_scale(q, &made, &a, FLOATS(1, 2), NULL), EVCL_ERROR_SHAPE, "does not broadcast");
    assert_refused(evcl_csr_from_dense(q, &made, x, NULL, NULL), EVCL_ERROR_SHAPE, "has 2 axes");
    assert_refused(evcl_csr_from_coo(q, &made, x, x, x, EVCL_SHAPE(9, 9), NULL, NULL), EVCL_ERROR_DTYPE,
                   "integers");
    assert_refused(evcl_csr_from_diagonals(q, &made, NULL, (int64_t[]){0}, EVCL_SHAPE(3, 3), NULL, NULL),
                   EVCL_ERROR_ARGUMENT, "diagonals is NULL");
    assert_refused(evcl_csr_add(q, &made, &a, &a, EVCL_PARAMS(csr, .capacity = 9), NULL), EVCL_ERROR_ARGUMENT,
                   "does not apply");
    assert_refused(evcl_csr_kron(q, &made, &a, &a, EVCL_PARAMS(csr, .index_dtype = EVCL_INT8), NULL),
                   EVCL_ERROR_DTYPE, "int32 or int64");
    assert_refused(evcl_cg(q, &result, (evcl_operator){0}, x, NULL, NULL), EVCL_ERROR_ARGUMENT,
                   "no operator");
    assert_refused(evcl_cg(q, &result, op, x, EVCL_PARAMS(cg, .restart = 2), NULL), EVCL_ERROR_ARGUMENT,
                   "does not apply");
    assert_refused(evcl_gmres(q, &result, op, x, EVCL_PARAMS(gmres, .rtol = NAN), NULL), EVCL_ERROR_ARGUMENT,
                   "rtol");
    require(!made.data.dtype && !made.shape[0] && !result.dtype);
    begin_recording();
    evcl_csr_add(q, &made, &a, &a, NULL, NULL);
    evcl_record_end(q, NULL);
    require(evcl_finish(q) == EVCL_ERROR_ARGUMENT && strstr(evcl_message(q), "recording"));
}

/* On 1-D diffusion, for which the rounds do not converge. */
TEST(a_solver_needs_only_its_vectors)
{
    const int64_t length = MIB / sizeof(float) * 2;
    evcl_array b = ramp(F32, EVCL_SHAPE(length), 0, 1), info = {0};
    evcl_csr_from_diagonals(q, &made, EVCL_ARGS(FLOATS(-1), FLOATS(2), FLOATS(-1)), (int64_t[]){-1, 0, 1},
                            EVCL_SHAPE(length, length), NULL, NULL);
    for (int64_t rounds = 1; rounds <= 16; rounds *= 16) {
        assert_finishes(q);
        evcl_free(&result);
        assert_ok(evcl_pool_trim(ctx));
        const evcl_pool_stats before = pool_stats();
        evcl_cg(q, &result, evcl_csr_operator(&made), b, EVCL_PARAMS(cg, .maxiter = rounds, .info = &info),
                NULL);
        assert_values(info, (double)rounds);
        const uint64_t taken = pool_stats().used_bytes + pool_stats().cached_bytes - before.used_bytes;
        require(taken > 4 * evcl_nbytes(b) && taken < 6 * evcl_nbytes(b));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        MATRIX_TEST(conversions_follow_their_wait_lists),
        MATRIX_TEST(arithmetic_follows_its_wait_lists),
        MATRIX_TEST(files_follow_their_wait_lists),
        MATRIX_TEST(solvers_follow_their_wait_lists),
        MATRIX_TEST(not_converging_fails_unless_info_is_asked_for),
        MATRIX_TEST(recordings_are_operators_and_hold_solves),
        MATRIX_TEST(outputs_may_be_inputs),
        MATRIX_TEST(programs_take_and_give_matrices),
        MATRIX_TEST(bad_arguments_are_refused),
        MATRIX_TEST(a_solver_needs_only_its_vectors),
    };
    if (!getenv("EVCL_TEST_FULL"))
        cmocka_set_test_filter("*wait_lists");
    return cmocka_run_group_tests(tests, NULL, NULL);
}
