/* Products of square matrices: evcl against calling CLBlast directly, and evcl's own kernel. */
#include "areas.h"

#include "stopwatch.h"

#include <dlfcn.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

enum {
    LARGEST_SIDE = 2048,
    BATCH_SIDE = 64,
    ROW_MAJOR = 101, /* CLBlast's values, so that this builds without its header */
    COLUMN_MAJOR = 102,
    AS_IT_LIES = 111,
    CHECKED_ELEMENTS = 64
};

typedef cl_int sgemm(int layout, int a_transpose, int b_transpose, size_t m, size_t n, size_t k, float alpha,
                     cl_mem a, size_t a_offset, size_t a_leading, cl_mem b, size_t b_offset, size_t b_leading,
                     float beta, cl_mem c, size_t c_offset, size_t c_leading, cl_command_queue *queue,
                     cl_event *event, cl_mem scratch);

typedef struct matrices {
    const ceiling *kernels;
    evcl_array x, y, z, scratch;
    sgemm *direct;
} matrices;

static bool run_evcl(const void *subject, int variant)
{
    const matrices *m = subject;
    (void)variant;
    evcl_matmul(m->kernels->data->q, EVCL_OUT(m->z), m->x, m->y, NULL, NULL);
    return finish(m->kernels->data->q);
}

/* The plain call, or the fastest: y.T @ x.T in column-major order, with scratch memory at hand. */
static bool run_direct(const void *subject, int fastest)
{
    const matrices *m = subject;
    size_t side = (size_t)m->x.shape[0];
    cl_command_queue queue = m->kernels->queue;
    cl_mem x = evcl_array_cl(m->x), y = evcl_array_cl(m->y);
    cl_int code = m->direct(fastest ? COLUMN_MAJOR : ROW_MAJOR, AS_IT_LIES, AS_IT_LIES, side, side, side, 1,
                            fastest ? y : x, 0, side, fastest ? x : y, 0, side, 0, evcl_array_cl(m->z), 0,
                            side, &queue, NULL, fastest ? evcl_array_cl(m->scratch) : NULL);
    return check_opencl("CLBlastSgemm", code) && check_opencl("clFinish", clFinish(queue));
}

/* A term of a sum, as it wraps in a product of the same bits as int32. */
static uint32_t wrapped_product(const float *x, const float *y)
{
    uint32_t a, b;
    memcpy(&a, x, sizeof a);
    memcpy(&b, y, sizeof b);
    return a * b;
}

static bool is_right(const matrices *m)
{
    const workload *data = m->kernels->data;
    int64_t side = m->x.shape[m->x.ndim - 1], rows = evcl_size(m->z) / side; /* of the whole batch */
    bool right = true;
    for (int64_t i = 0; right && i < CHECKED_ELEMENTS; i++) {
        int64_t row = i * (rows - 1) / (CHECKED_ELEMENTS - 1), column = (side - 1 + 37 * i) % side;
        const float *x = data->host_x + row * side, *y = data->host_y + row / side * side * side + column;
        double sum = 0;
        uint32_t wrapped = 0;
        for (int64_t term = 0; term < side; term++) {
            sum += (double)x[term] * y[term * side];
            wrapped += wrapped_product(&x[term], &y[term * side]);
        }
        union {
            float real;
            uint32_t integer;
        } z;
        evcl_download(data->q, &z, sizeof z, evcl_index(data->z, 0, row * side + column), NULL);
        right = finish(data->q) &&
                (m->z.dtype == EVCL_INT32 ? z.integer == wrapped : fabs(z.real - sum) <= 1e-4 * fabs(sum));
    }
    return check_result(right, "a matrix product");
}

static double gigaflops(const matrices *m, double seconds)
{
    return 2e-9 * (double)evcl_size(m->z) * (double)m->x.shape[m->x.ndim - 1] / seconds;
}

/* Both use the parameters that evcl has given CLBlast. */
static bool time_against_clblast(matrices *m, int repeats)
{
    const entrant entrants[] = {{run_evcl, m, 0}, {run_direct, m, 0}, {run_direct, m, 1}};
    double seconds[3];
    if (!run_evcl(m, 0) || !is_right(m))
        return false;
    void *library = dlopen("libclblast.so.1", RTLD_NOW);
    void *function = library ? dlsym(library, "CLBlastSgemmWithTempBuffer") : NULL;
    memcpy(&m->direct, &function, sizeof function);
    if (!function)
        return fprintf(stderr, "evcl bench: %s\n", dlerror()), false;
    if (!race(entrants, 3, repeats, seconds) || !is_right(m))
        return false;
    report((finding){.seconds = seconds[0],
                     .rival = "CLBlast",
                     .rival_seconds = fmin(seconds[1], seconds[2]),
                     .unit = "Gop/s",
                     .figure = gigaflops(m, seconds[0])},
           "matmul");
    return true;
}

static evcl_array viewed(evcl_array whole, evcl_dtype dtype, evcl_shape shape)
{
    int64_t count = shape.dims[0] * shape.dims[1] * shape.dims[2];
    return evcl_reshape(evcl_slice(evcl_reinterpret(whole, dtype), 0, 0, count, 1), shape);
}

static bool time_own_kernel(const ceiling *kernels, const char *label, evcl_dtype dtype, evcl_shape batch,
                            int repeats)
{
    const matrices m = {.kernels = kernels,
                        .x = viewed(kernels->data->x, dtype, batch),
                        .y = viewed(kernels->data->y, dtype, batch),
                        .z = viewed(kernels->data->z, dtype, batch)};
    double seconds;
    if (!race(&(entrant){run_evcl, &m, 0}, 1, repeats, &seconds) || !is_right(&m))
        return false;
    report((finding){.seconds = seconds, .unit = "Gop/s", .figure = gigaflops(&m, seconds)}, "matmul_%s",
           label);
    return true;
}

static evcl_array square_of(evcl_array elements, int64_t side)
{
    return evcl_reshape(evcl_slice(elements, 0, 0, side * side, 1), EVCL_SHAPE(side, side));
}

bool bench_matmul(const ceiling *kernels, int repeats)
{
    const workload *data = kernels->data;
    int64_t side = data->rows < LARGEST_SIDE ? data->rows : LARGEST_SIDE;
    matrices m = {.kernels = kernels,
                  .x = square_of(data->x, side),
                  .y = square_of(data->y, side),
                  .z = square_of(data->z, side)};
    /* Room for all three matrices, padded. */
    evcl_empty(data->q, &m.scratch, EVCL_FLOAT32, EVCL_SHAPE(3, side + 128, side + 128), NULL);
    bool ok =
        time_against_clblast(&m, repeats) &&
        time_own_kernel(kernels, "batch", EVCL_FLOAT32,
                        EVCL_SHAPE(side * side / BATCH_SIDE / BATCH_SIDE, BATCH_SIDE, BATCH_SIDE), repeats) &&
        time_own_kernel(kernels, "int32", EVCL_INT32, EVCL_SHAPE(1, side / 2, side / 2), repeats);
    evcl_free(&m.scratch);
    return ok;
}
