/* Products of square matrices: evcl against calling CLBlast directly, and evcl's own kernel. */
#include "areas.h"

#include "stopwatch.h"

#include <dlfcn.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    LARGEST_SIDE = 2048,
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

static bool is_right(const matrices *m)
{
    const workload *data = m->kernels->data;
    int64_t side = m->x.shape[0];
    float *z = malloc(evcl_nbytes(m->z));
    evcl_download(data->q, z, evcl_nbytes(m->z), m->z, NULL);
    bool right = finish(data->q);
    for (int64_t i = 0; right && i < CHECKED_ELEMENTS; i++) {
        int64_t row = i * (side - 1) / (CHECKED_ELEMENTS - 1), column = (side - 1 + 37 * i) % side;
        double sum = 0;
        for (int64_t term = 0; term < side; term++)
            sum += (double)data->host_x[row * side + term] * data->host_y[term * side + column];
        right = fabs(z[row * side + column] - sum) <= 1e-4 * fabs(sum);
    }
    free(z);
    return right || (fputs("evcl bench: the matrix product is wrong\n", stderr), false);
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

static evcl_array viewed(evcl_array matrix, evcl_dtype dtype, evcl_shape shape)
{
    return evcl_reshape(evcl_reinterpret(matrix, dtype), shape);
}

static bool time_own_kernel(const matrices *square, const char *label, evcl_dtype dtype, evcl_shape shape,
                            int repeats)
{
    const matrices m = {.kernels = square->kernels,
                        .x = viewed(square->x, dtype, shape),
                        .y = viewed(square->y, dtype, shape),
                        .z = viewed(square->z, dtype, shape)};
    double seconds;
    if (!race(&(entrant){run_evcl, &m, 0}, 1, repeats, &seconds))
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
    int64_t side = data->rows < LARGEST_SIDE ? data->rows : LARGEST_SIDE, batched = side < 64 ? side : 64;
    matrices m = {.kernels = kernels,
                  .x = square_of(data->x, side),
                  .y = square_of(data->y, side),
                  .z = square_of(data->z, side)};
    /* Room for all three matrices, padded. */
    evcl_empty(data->q, &m.scratch, EVCL_FLOAT32, EVCL_SHAPE(3, side + 128, side + 128), NULL);
    bool ok = time_against_clblast(&m, repeats) &&
              time_own_kernel(&m, "batch", EVCL_FLOAT32, EVCL_SHAPE(-1, batched, batched), repeats) &&
              time_own_kernel(&m, "int32", EVCL_INT32, EVCL_SHAPE(side, side), repeats);
    evcl_free(&m.scratch);
    return ok;
}
