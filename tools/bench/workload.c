#include "workload.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    SPARE_ELEMENTS = 16
};

/* Uniform in (0, 8): zeros can run faster than real data, and hide wrong indices. */
static float *random_floats(size_t count, uint64_t state)
{
    float *values = malloc(count * sizeof *values);
    for (size_t i = 0; values && i < count; i++) {
        state = state * 6364136223846793005U + 1442695040888963407U;
        values[i] = ((float)(state >> 41) + 0.5F) * 0x1p-20F;
    }
    return values;
}

bool finish(evcl_queue *q)
{
    return evcl_finish(q) == EVCL_OK || (fprintf(stderr, "%s\n", evcl_message(q)), false);
}

bool check_unqueued(evcl_status status)
{
    return status == EVCL_OK || (fprintf(stderr, "%s\n", evcl_message(NULL)), false);
}

bool workload_open(workload *data, const char *device, int log2_count)
{
    *data = (workload){.count = INT64_C(1) << log2_count, .rows = INT64_C(1) << log2_count / 2};
    data->columns = data->count / data->rows;
    if (evcl_context_create(&data->ctx, EVCL_PARAMS(context, .device = device)) != EVCL_OK ||
        evcl_queue_create(&data->q, data->ctx,
                          EVCL_PARAMS(queue, .dependencies = EVCL_DEPENDENCIES_INFERRED)) != EVCL_OK)
        return fprintf(stderr, "%s\n", evcl_message(NULL)), false;

    const evcl_shape shape = EVCL_SHAPE(data->count + SPARE_ELEMENTS);
    evcl_empty(data->q, &data->x, EVCL_FLOAT32, shape, NULL);
    evcl_empty(data->q, &data->y, EVCL_FLOAT32, shape, NULL);
    evcl_empty(data->q, &data->z, EVCL_FLOAT32, shape, NULL);
    if (!finish(data->q))
        return false;
    data->host_x = random_floats((size_t)shape.dims[0], 1);
    data->host_y = random_floats((size_t)shape.dims[0], 2);
    if (!data->host_x || !data->host_y)
        return fputs("evcl bench: out of host memory; choose a smaller --size\n", stderr), false;
    evcl_upload(data->q, &data->x, EVCL_FLOAT32, shape, data->host_x, evcl_nbytes(data->x), NULL);
    evcl_upload(data->q, &data->y, EVCL_FLOAT32, shape, data->host_y, evcl_nbytes(data->y), NULL);
    return finish(data->q);
}

void workload_close(workload *data)
{
    evcl_context_destroy(data->ctx);
    free(data->host_x);
    free(data->host_y);
}
