/* Sparse matrices, their files and their solvers. */
#include "turns.h"

/* in.x on the diagonal. */
static evcl_csr diagonal(void)
{
    const evcl_array counting = evcl_slice(in.falling, 0, -1, -8, -1);
    return (evcl_csr){{6, 6}, in.x, part(counting, 0, 6), counting};
}

/* Makes its arrays those of `out`, which the turn frees. */
static void adopt(const evcl_csr *matrix, int first)
{
    out[first] = matrix->data;
    out[first + 1] = matrix->indices;
    out[first + 2] = matrix->indptr;
}

static void assembly(void)
{
    evcl_csr a = {0};
    evcl_csr_from_coo(q, &a, part(in.x, 0, 3), in.order, in.order, EVCL_SHAPE(3, 3), NULL, NULL);
    adopt(&a, 0);
    if (!finished(q))
        return;
    assert_values(a.data, 2, 3, 1);
    assert_values(a.indptr, 0, 1, 2, 3);
}

static void a_sparse_product(void)
{
    const evcl_csr a = diagonal();
    evcl_csr_matmul(q, &out[0], &a, in.x, NULL);
    if (finished(q))
        assert_values(out[0], 1, 4, 9, 16, 25, 36);
}

static void assert_near_ones(evcl_array x)
{
    float *values = fetch(HERE, x);
    for (int i = 0; i < 6; i++)
        require(fabsf(values[i] - 1) < 1e-4F);
    free(values);
}

static void a_solve(void)
{
    const evcl_csr a = diagonal();
    evcl_cg(q, &out[0], evcl_csr_operator(&a), in.x,
            EVCL_PARAMS(cg, .preconditioner = evcl_jacobi(&a), .rounds = &out[1]), NULL);
    if (!finished(q))
        return;
    assert_near_ones(out[0]);
    assert_values(out[1], 1);
}

static void a_solve_with_a_recorded_operator(void)
{
    evcl_recording *scaling;
    evcl_empty(q, &out[1], EVCL_FLOAT32, EVCL_SHAPE(6), NULL);
    evcl_record_begin(q);
    evcl_multiply(q, &out[2], out[1], in.x, NULL);
    if (evcl_record_end(q, &scaling) == EVCL_OK)
        evcl_bicgstab(q, &out[0], evcl_recorded_operator(scaling, out[1], out[2]), in.x,
                      EVCL_PARAMS(bicgstab, .rtol = 1e-6), NULL);
    evcl_recording_destroy(scaling);
    if (finished(q))
        assert_near_ones(out[0]);
}

static void a_recorded_solve(void)
{
    const evcl_csr a = diagonal();
    evcl_recording *solve;
    evcl_record_begin(q);
    evcl_gmres(q, &out[0], evcl_csr_operator(&a), in.x, EVCL_PARAMS(gmres, .preconditioner = evcl_jacobi(&a)),
               NULL);
    if (evcl_record_end(q, &solve) == EVCL_OK)
        evcl_replay(q, solve, NULL, NULL);
    evcl_recording_destroy(solve);
    if (finished(q))
        assert_near_ones(out[0]);
}

static void a_solve_in_a_program(void)
{
    const evcl_csr a = diagonal();
    evcl_csr twice = {0};
    evcl_eval(q,
              "B = 2 * A\ndef scaled(v):\n    return v / b\nx = sparse.linalg.gmres(B, 2 * b, M=scaled)[0]",
              EVCL_NAMES(evcl_let_csr("A", &a), evcl_let("b", in.x), evcl_bind("x", &out[0]),
                         evcl_bind_csr("B", &twice)),
              NULL, NULL);
    adopt(&twice, 1);
    if (!finished(q))
        return;
    assert_near_ones(out[0]);
    assert_ramp(twice.data, 2, 2);
}

static void loading_matrix_market(void)
{
    static const char text[] =
        "%%MatrixMarket matrix coordinate integer symmetric\n2 2 3\n2 1 5\n1 1 7\n2 1 1\n";
    const path file = path_of("%s/given.mtx", folder.text);
    evcl_csr a = {0};
    write_file(file.text, text, strlen(text));
    evcl_csr_load(q, &a, file.text, NULL);
    adopt(&a, 0);
    if (!finished(q))
        return;
    assert_values(a.data, 7, 6, 6);
    assert_values(a.indices, 0, 1, 0);
    assert_values(a.indptr, 0, 2, 3);
}

static void a_matrix_through_a_file(void)
{
    const path file = path_of("%s/%s", folder.text, (const char *)playing->subject);
    const evcl_csr a = diagonal();
    evcl_csr back = {0};
    if (evcl_csr_save(q, file.text, &a, NULL) == EVCL_OK)
        evcl_csr_load(q, &back, file.text, NULL);
    skip_if_missing(q, "lacks libzip");
    adopt(&back, 0);
    if (!finished(q))
        return;
    assert_ramp(back.data, 1, 1);
    assert_ramp(back.indices, 0, 1);
    assert_ramp(back.indptr, 0, 1);
}

const scenario sparse_scenarios[] = {
    {SCENARIO(assembly), .is_long = true},
    {SCENARIO(a_sparse_product), .is_long = true},
    {SCENARIO(a_solve), .is_long = true},
    {SCENARIO(a_solve_with_a_recorded_operator), .is_long = true},
    {SCENARIO(a_recorded_solve), .is_long = true},
    {SCENARIO(a_solve_in_a_program), .is_long = true},
    {SCENARIO(loading_matrix_market)},
    {"a_matrix_through_mtx", a_matrix_through_a_file, "a.mtx", .is_long = true},
    {"a_matrix_through_npz", a_matrix_through_a_file, "a.npz", .is_long = true},
    {0},
};
