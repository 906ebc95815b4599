/* A product of two matrices as commands that CLBlast enqueues. */
#include "ops/linalg/product.h"

#include "ops/indexing/operands.h"
#include "ops/linalg/blas_user.h"
#include "ops/linalg/tuning.h"

#include <evcl/view.h>

#include <inttypes.h>

enum {
    USUAL_GROUP = 256, /* work-items that CLBlast's parameters count on; it prints if it cannot have them */
    WIDEST_VECTOR_BYTES = 128
};

static bool is_within_reach(const evi_operand *operand)
{
    evi_range extent;
    return evi_array_extent(&operand->view, &extent) &&
           extent.end / (int64_t)evi_dtype_size(operand->view.dtype) <= INT32_MAX &&
           evi_array_size(&operand->view) <= INT32_MAX;
}

bool evi_clblast_could_run(const evi_product *product)
{
    return product->call->context->device.target.gpu_group >= USUAL_GROUP && is_within_reach(&product->x) &&
           is_within_reach(&product->y) && is_within_reach(&product->out);
}

/* The application's own host memory need not be aligned as a buffer is. */
static bool is_aligned(cl_mem buffer)
{
    void *host = NULL;
    return clGetMemObjectInfo(buffer, CL_MEM_HOST_PTR, sizeof host, &host, NULL) == CL_SUCCESS &&
           (uintptr_t)host % WIDEST_VECTOR_BYTES == 0;
}

static bool is_column_major(const evcl_array *view)
{
    int row = view->ndim - 2;
    return view->strides[row] == 1 && view->strides[row + 1] >= view->shape[row];
}

static bool takes_layout(const evi_call *call, const evi_operand *operand)
{
    const evi_block *block = call->buffers.items[operand->buffer].block;
    const evcl_array transposed = evcl_matrix_transpose(operand->view);
    return (is_column_major(&operand->view) || is_column_major(&transposed)) &&
           (!block || !block->wrapped || is_aligned(block->buffer));
}

typedef struct bound_gemm {
    evi_gemm gemm;
    const cl_mem *buffers;
} bound_gemm;

static cl_int send_gemm(const void *subject, cl_command_queue queue, cl_event *done)
{
    const bound_gemm *bound = subject;
    return evi_clblast_gemm(&bound->gemm, bound->buffers, queue, done);
}

/* Only a replay's swap can move a matrix to where CLBlast cannot use it. */
static cl_int check_places(const bound_gemm *bound)
{
    const evi_gemm *gemm = &bound->gemm;
    const int64_t lines[] = {gemm->transposed[EVI_GEMM_A] ? gemm->m : gemm->k,
                             gemm->transposed[EVI_GEMM_B] ? gemm->k : gemm->n, gemm->n};
    const int64_t sizes[] = {gemm->m * gemm->k, gemm->k * gemm->n, gemm->m * gemm->n};
    for (int i = EVI_GEMM_A; i <= EVI_GEMM_C; i++) {
        if (gemm->offsets[i] + (lines[i] - 1) * gemm->leading[i] + sizes[i] / lines[i] > INT32_MAX)
            return CL_INVALID_BUFFER_SIZE;
        if (!is_aligned(bound->buffers[i]))
            return CL_INVALID_HOST_PTR;
    }
    return CL_SUCCESS;
}

static cl_int enqueue_gemm(const evi_external *self, const evi_external_work *work)
{
    bound_gemm bound = {.buffers = work->buffers};
    (void)self;
    memcpy(&bound.gemm, work->words, sizeof bound.gemm);
    cl_int code = check_places(&bound);
    return code == CL_SUCCESS
               ? evi_send_gated(&evi_blas_user_of(work->context)->side_queues, work, send_gemm, &bound)
               : code;
}

/* From the pool, where CLBlast would ask the driver for new memory each time. */
static bool take_scratch(evi_call *call, evi_blas_user *user, evi_gemm gemm, const evi_operand *matrices,
                         evi_operand *scratch)
{
    /* A matrix at an offset needs more, and a replay may move it to one. */
    for (int i = EVI_GEMM_A; i <= EVI_GEMM_C; i++)
        gemm.offsets[i] = call->step || matrices[i].view.offset;
    if (memcmp(&gemm, &user->last_measured, sizeof gemm) != 0) {
        size_t bytes = 0;
        if (!evi_cl_check(&call->error, "asking CLBlast for its scratch size",
                          evi_clblast_scratch_bytes(&gemm, user->own_queue, &bytes)))
            return false;
        user->last_measured = gemm;
        user->last_scratch_bytes = (int64_t)bytes;
    }
    return evi_call_temporary(call, EVCL_UINT8, &EVCL_SHAPE(user->last_scratch_bytes), scratch);
}

static bool add_gemm(evi_call *call, evi_blas_user *user, const evi_gemm *gemm, const evi_operand *matrices)
{
    static const evi_external external = {enqueue_gemm};
    int64_t words[sizeof *gemm / sizeof(int64_t)];
    evi_operand scratch;
    memcpy(words, gemm, sizeof words);
    if (!take_scratch(call, user, *gemm, matrices, &scratch))
        return false;
    if (call->explanation)
        evi_text_printf(call->explanation,
                        "/* ==== CLBlast: %s gemm, m %" PRId64 ", n %" PRId64 ", k %" PRId64 " ==== */\n\n",
                        evcl_dtype_name((evcl_dtype)gemm->dtype), gemm->m, gemm->n, gemm->k);
    const evi_operand *const operands[] = {&matrices[EVI_GEMM_A], &matrices[EVI_GEMM_B],
                                           &matrices[EVI_GEMM_C], &scratch};
    evi_call_discard(call, scratch.buffer);
    return evi_call_add_external(call, &external, operands, EVI_GEMM_BUFFERS, words + EVI_GEMM_BUFFERS,
                                 (int)EVI_COUNT(words) - EVI_GEMM_BUFFERS);
}

static evi_operand piece_of(const evi_operand *matrix, int64_t row, int64_t height, int64_t column,
                            int64_t width)
{
    const evi_operand rows = evi_part_of(matrix, 0, row, height);
    return evi_part_of(&rows, 1, column, width);
}

static bool add_pieces(evi_call *call, evi_blas_user *user, const evi_operand *whole)
{
    const evi_operand *a = &whole[EVI_GEMM_A], *b = &whole[EVI_GEMM_B], *c = &whole[EVI_GEMM_C];
    const int64_t side = EVI_LONGEST_GEMM, depth = evi_clblast_depth(call->context);
    evi_gemm gemm = {.dtype = c->view.dtype};
    for (int i = EVI_GEMM_A; i <= EVI_GEMM_C; i++)
        gemm.leading[i] = whole[i].view.strides[is_column_major(&whole[i].view)];
    for (int i = EVI_GEMM_A; i <= EVI_GEMM_B; i++)
        gemm.transposed[i] = !is_column_major(&whole[i].view);
    for (int64_t row = 0; row < evi_rows(c); row += side)
        for (int64_t column = 0; column < evi_columns(c); column += side)
            for (int64_t term = 0; term < evi_columns(a); term += depth) {
                const evi_operand pieces[] = {piece_of(a, row, side, term, depth),
                                              piece_of(b, term, depth, column, side),
                                              piece_of(c, row, side, column, side)};
                gemm.m = evi_rows(&pieces[EVI_GEMM_C]);
                gemm.n = evi_columns(&pieces[EVI_GEMM_C]);
                gemm.k = evi_columns(&pieces[EVI_GEMM_A]);
                gemm.accumulates = term > 0;
                if (!add_gemm(call, user, &gemm, pieces))
                    return false;
            }
    return true;
}

static evi_operand transpose(const evi_operand *matrix)
{
    return (evi_operand){evcl_matrix_transpose(matrix->view), matrix->buffer};
}

/* An output in C order is the column-major y.T @ x.T, which saves CLBlast from transposing it. */
static bool multiply_by_clblast(const evi_product *product)
{
    evi_call *call = product->call;
    evi_blas_user *user = evi_blas_prepare(call->context, product->out.view.dtype, &call->error);
    if (!user)
        return false;
    if (is_column_major(&product->out.view))
        return add_pieces(call, user, (const evi_operand[]){product->x, product->y, product->out});
    return add_pieces(
        call, user,
        (const evi_operand[]){transpose(&product->y), transpose(&product->x), transpose(&product->out)});
}

const evi_product_method evi_by_clblast = {
    .batch_axes = 0, .takes = takes_layout, .run = multiply_by_clblast};
