/* Matrix products of several dtypes and kinds of shape. */
#include "areas.h"

#include "stopwatch.h"

#include <math.h>

enum {
    LARGEST_SIDE = 4096,
    BATCH_SIDE = 64,
    CHECKED_ELEMENTS = 64
};

typedef struct product {
    const char *job;
    evcl_dtype dtype;
    int64_t batch, rows, columns, terms;
} product;

typedef struct matrices {
    const workload *data;
    evcl_array x, y, z;
} matrices;

static bool multiply(const void *subject, int variant)
{
    const matrices *m = subject;
    (void)variant;
    evcl_matmul(m->data->q, EVCL_OUT(m->z), m->x, m->y, NULL, NULL);
    return finish(m->data->q);
}

/* It keeps the sums of float16 in range. */
static double scale_of(const product *p)
{
    return p->dtype == EVCL_FLOAT16 ? 0.125 : 1;
}

static bool is_right(const matrices *m, const product *p)
{
    const workload *data = m->data;
    const int64_t rows = p->batch * p->rows;
    const bool integers = p->dtype == EVCL_INT32;
    const double tolerance = integers                    ? 0
                             : p->dtype == EVCL_BFLOAT16 ? 8e-3
                             : p->dtype == EVCL_FLOAT16  ? 2e-3
                                                         : 1e-4;
    bool right = true;
    for (int64_t i = 0; right && i < CHECKED_ELEMENTS; i++) {
        int64_t row = i * (rows - 1) / (CHECKED_ELEMENTS - 1),
                column = (p->columns - 1 + 37 * i) % p->columns;
        const float *x = data->host_x + row * p->terms,
                    *y = data->host_y + row / p->rows * p->terms * p->columns + column;
        double sum = 0, found = 0;
        for (int64_t term = 0; term < p->terms; term++) {
            const double a = x[term] * scale_of(p), b = y[term * p->columns];
            sum += integers ? trunc(a) * trunc(b) : a * b;
        }
        const evcl_array z =
            evcl_index(evcl_reshape(m->z, EVCL_SHAPE(rows * p->columns)), 0, row * p->columns + column);
        evcl_read_double(data->q, &found, z, NULL);
        right = finish(data->q) && fabs(found - sum) <= tolerance * fabs(sum);
    }
    return check_result(right, p->job);
}

static evcl_array stack_of(evcl_array elements, int64_t batch, int64_t rows, int64_t columns)
{
    return evcl_reshape(evcl_slice(elements, 0, 0, batch * rows * columns, 1),
                        EVCL_SHAPE(batch, rows, columns));
}

static bool time_product(const workload *data, const product *p, int repeats)
{
    matrices m = {.data = data};
    double seconds;
    evcl_astype(data->q, &m.x, stack_of(data->x, p->batch, p->rows, p->terms), p->dtype, NULL);
    if (scale_of(p) != 1)
        evcl_multiply(data->q, &m.x, m.x, evcl_float(scale_of(p)), NULL);
    evcl_astype(data->q, &m.y, stack_of(data->y, p->batch, p->terms, p->columns), p->dtype, NULL);
    evcl_empty(data->q, &m.z, p->dtype, EVCL_SHAPE(p->batch, p->rows, p->columns), NULL);
    const bool ok =
        finish(data->q) && race(&(entrant){multiply, &m, 0}, 1, repeats, &seconds) && is_right(&m, p);
    if (ok)
        report((finding){.seconds = seconds,
                         .unit = "Gop/s",
                         .figure = 2e-9 * (double)(evcl_size(m.z) * p->terms) / seconds},
               "%s", p->job);
    evcl_free(&m.x);
    evcl_free(&m.y);
    evcl_free(&m.z);
    return ok;
}

bool bench_matmul(const ceiling *kernels, int repeats)
{
    const workload *data = kernels->data;
    const int64_t quarter = data->rows / 4 > BATCH_SIDE ? data->rows / 4 : BATCH_SIDE;
    const int64_t side = quarter < LARGEST_SIDE ? quarter : LARGEST_SIDE, area = side * side;
    const product products[] = {
        {"matmul", EVCL_FLOAT32, 1, side, side, side},
        {"matmul_batch", EVCL_FLOAT32, area / BATCH_SIDE / BATCH_SIDE, BATCH_SIDE, BATCH_SIDE, BATCH_SIDE},
        {"matmul_odd", EVCL_FLOAT32, 1, side - 1, side - 3, side - 5},
        {"matmul_thin", EVCL_FLOAT32, 1, 16, side, side},
        {"matmul_tall", EVCL_FLOAT32, 1, area / 32, 32, 32},
        {"matmul_deep", EVCL_FLOAT32, 1, 32, 32, area / 32},
        {"matmul_float16", EVCL_FLOAT16, 1, side, side, side},
        {"matmul_bfloat16", EVCL_BFLOAT16, 1, side, side, side},
        {"matmul_float64", EVCL_FLOAT64, 1, side, side, side},
        {"matmul_int32", EVCL_INT32, 1, side / 2, side / 2, side / 2},
    };
    evcl_device_info info = {.size = sizeof info};
    bool ok = check_unqueued(evcl_context_device(data->ctx, &info));
    for (size_t i = 0; ok && i < sizeof products / sizeof *products; i++)
        if (products[i].dtype != EVCL_FLOAT64 || info.has_float64)
            ok = time_product(data, &products[i], repeats);
    return ok;
}
