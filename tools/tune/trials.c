#include "trials.h"

#include "../cli/options.h"

#include <string.h>

enum {
    CPU_SIZE_BITS = 24,
    GPU_SIZE_BITS = 26,
    ROOM_BITS = 8, /* all jobs together take under 2^8 bytes for each element */
    GPU_RUNS = 4   /* in a row, so that the wait weighs less */
};

/* clang-format off */
const tune_job tune_jobs[TUNE_JOBS] = {
    {"map", "r = a * a + a", " vector_bytes groups_per_unit ", EVCL_FLOAT32, JOB_VECTOR, false},
    {"sum", "r = sum(a)", " vector_bytes groups_per_unit ", EVCL_FLOAT32, JOB_VECTOR, false},
    {"column sums", "r = sum(a, axis=0)", " vector_bytes groups_per_unit totals_bytes reduction_strip ",
     EVCL_FLOAT32, JOB_MATRIX, false},
    {"transpose", "r = ascontiguousarray(a.T)", " vector_bytes groups_per_unit tile_bytes tile_side_bytes ",
     EVCL_FLOAT32, JOB_MATRIX, false},
    {"scan", "r = cumsum(a)", " vector_bytes scan_groups_per_unit ", EVCL_FLOAT32, JOB_VECTOR, false},
    {"column scans", "r = cumsum(a, axis=0)", " scan_groups_per_unit totals_bytes scan_strip ",
     EVCL_FLOAT32, JOB_MATRIX, false},
    {"sort", "r = sort(a)", " sort_groups_per_unit ", EVCL_INT32, JOB_KEYS, false},
    {"put", "r = zeros(4 * a.size, int32); r[a % r.size] = a", " window_bytes ", EVCL_INT32, JOB_KEYS, true},
    {"product", "r = a @ a", " product_block_rows product_row_bytes product_depth product_tile_area product_sums_bytes ",
     EVCL_FLOAT32, JOB_FACTOR, false},
    {"float16 product", "r = a @ a", " product_tile_area ", EVCL_FLOAT16, JOB_FACTOR, true},
    {"int32 product", "r = a @ a", " product_tile_area product_sums_bytes ", EVCL_INT32, JOB_FACTOR, true},
};
/* clang-format on */

static bool succeeded(evcl_status status, const evcl_queue *q)
{
    return status == EVCL_OK || complain("%s", without_function(evcl_message(q)));
}

static bool is_gpu(const evcl_context *ctx)
{
    return evcl_context_schedule(ctx) == EVCL_SCHEDULE_GPU;
}

bool testbed_open(testbed *bed, const char *device, int size_bits)
{
    *bed = (testbed){.size_bits = size_bits};
    evcl_device_info info = {.size = sizeof info};
    if (!succeeded(
            evcl_context_create(&bed->ctx, EVCL_PARAMS(context, .device = device, .tuning = "builtin")),
            NULL) ||
        !succeeded(evcl_context_device(bed->ctx, &info), NULL))
        return false;
    if (!size_bits) {
        bed->size_bits = info.type == EVCL_DEVICE_CPU ? CPU_SIZE_BITS : GPU_SIZE_BITS;
        while (UINT64_C(1) << (bed->size_bits + ROOM_BITS) > info.memory_bytes)
            bed->size_bits--;
    }
    return succeeded(evcl_queue_create(&bed->q, bed->ctx, NULL), NULL);
}

bool testbed_has_job(const testbed *bed, int job)
{
    return !tune_jobs[job].needs_gpu || is_gpu(bed->ctx);
}

/* No length is a power of two, so that every tile has an edge to get wrong. */
static evcl_shape shape_of(const testbed *bed, const tune_job *job)
{
    const int64_t count = INT64_C(1) << bed->size_bits, side = INT64_C(1) << bed->size_bits / 2;
    const int64_t factor_side = side / (is_gpu(bed->ctx) ? 2 : 4) - 8;
    switch (job->input) {
    case JOB_VECTOR:
        return EVCL_SHAPE(count - 3);
    case JOB_KEYS:
        return EVCL_SHAPE(count / 4 - 3);
    case JOB_MATRIX:
        return EVCL_SHAPE(count / side - 16, side + 16);
    default:
        return EVCL_SHAPE(factor_side, factor_side);
    }
}

bool testbed_prepare(testbed *bed, int job)
{
    const tune_job *j = &tune_jobs[job];
    evcl_array *input = &bed->jobs[job].input, *expected = &bed->jobs[job].expected;
    if (input->dtype)
        return true;
    /* Sums of -1, 0 and 1 are exact in any order, so right results are equal. */
    const char *scramble = j->input == JOB_KEYS ? "a[...] = k" : "a[...] = k % 3 - 1";
    char text[256] = "i = arange(a.size, dtype=int32).reshape(a.shape) * 747796405;"
                     "k = (i ^ (i >> 15)) * 277803737; ";
    strncat(text, scramble, sizeof text - strlen(text) - 1);
    evcl_zeros(bed->q, input, j->dtype, shape_of(bed, j), NULL);
    evcl_eval(bed->q, text, EVCL_NAMES(evcl_bind("a", input)), NULL, NULL);
    evcl_eval(bed->q, j->text, EVCL_NAMES(evcl_let("a", *input), evcl_bind("r", expected)), NULL, NULL);
    evcl_copy(bed->q, &bed->jobs[job].actual, *expected, NULL);
    return succeeded(evcl_finish(bed->q), bed->q);
}

bool candidate_open(candidate *c, const testbed *bed, const char *tuning)
{
    *c = (candidate){0};
    return succeeded(evcl_context_wrap(&c->ctx, evcl_context_cl(bed->ctx), evcl_context_cl_device(bed->ctx),
                                       EVCL_PARAMS(context, .tuning = tuning)),
                     NULL) &&
           succeeded(evcl_queue_create(&c->q, c->ctx, NULL), NULL);
}

void candidate_close(candidate *c)
{
    evcl_context_destroy(c->ctx);
    *c = (candidate){0};
}

static bool borrow(evcl_array *own, evcl_context *ctx, evcl_array array)
{
    evcl_shape shape = {.ndim = array.ndim};
    memcpy(shape.dims, array.shape, sizeof shape.dims);
    return evcl_array_wrap(own, ctx, evcl_array_cl(array), array.dtype, shape) == EVCL_OK;
}

static evcl_status run(const candidate *c, int job, int times)
{
    evcl_array output = c->jobs[job].output;
    while (times--)
        evcl_program_run(c->q, c->jobs[job].program,
                         EVCL_NAMES(evcl_let("a", c->jobs[job].input), evcl_bind("r", &output)), NULL, NULL);
    return evcl_finish(c->q);
}

const char *candidate_check(candidate *c, testbed *bed, int job)
{
    evcl_array *actual = &bed->jobs[job].actual, same = {0};
    const evcl_array expected = bed->jobs[job].expected;
    if (!borrow(&c->jobs[job].input, c->ctx, bed->jobs[job].input) ||
        !borrow(&c->jobs[job].output, c->ctx, *actual) ||
        evcl_program_create(&c->jobs[job].program, c->ctx, tune_jobs[job].text) != EVCL_OK)
        return evcl_message(NULL);
    /* The last candidate has left the right values there. */
    evcl_add(bed->q, actual, expected, evcl_int(100), NULL);
    if (evcl_finish(bed->q) != EVCL_OK)
        return evcl_message(bed->q);
    if (run(c, job, 1) != EVCL_OK)
        return evcl_message(c->q);
    bool right = false;
    evcl_eval(bed->q, "same = all(a == b)",
              EVCL_NAMES(evcl_let("a", *actual), evcl_let("b", expected), evcl_bind("same", &same)), NULL,
              NULL);
    const evcl_status status = evcl_read_bool(bed->q, &right, same, NULL);
    evcl_free(&same);
    return status != EVCL_OK ? evcl_message(bed->q) : right ? NULL : "its values are wrong";
}

bool candidate_run(const void *c, int job)
{
    const candidate *own = c;
    const int times = is_gpu(own->ctx) ? GPU_RUNS : 1;
    return succeeded(run(own, job, times), own->q);
}
