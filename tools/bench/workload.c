#include "workload.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    SPARE_ELEMENTS = 16
};

static uint64_t next_bits(uint64_t *state, int count)
{
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return *state >> (64 - count);
}

/* Uniform in (0, 8): zeros can run faster than real data, and hide wrong indices. */
static float *random_floats(size_t count, uint64_t state)
{
    float *values = malloc(count * sizeof *values);
    for (size_t i = 0; values && i < count; i++)
        values[i] = ((float)(int32_t)next_bits(&state, 23) + 0.5F) * 0x1p-20F;
    return values;
}

static int32_t *random_keys(size_t count, uint64_t state)
{
    int32_t *keys = malloc(count * sizeof *keys);
    for (size_t i = 0; keys && i < count; i++)
        keys[i] = (int32_t)next_bits(&state, 31);
    return keys;
}

bool finish(evcl_queue *q)
{
    return evcl_finish(q) == EVCL_OK || (fprintf(stderr, "%s\n", evcl_message(q)), false);
}

bool check_unqueued(evcl_status status)
{
    return status == EVCL_OK || (fprintf(stderr, "%s\n", evcl_message(NULL)), false);
}

bool check_result(bool right, const char *job)
{
    return right || (fprintf(stderr, "evcl bench: %s gave a wrong result\n", job), false);
}

bool workload_open(workload *data, const char *device, int log2_count)
{
    *data =
        (workload){.device = device, .count = INT64_C(1) << log2_count, .rows = INT64_C(1) << log2_count / 2};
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
    data->host_keys = random_keys((size_t)data->count / 4, 3);
    if (!data->host_x || !data->host_y || !data->host_keys)
        return fputs("evcl bench: out of host memory; choose a smaller --size\n", stderr), false;
    evcl_upload(data->q, &data->x, EVCL_FLOAT32, shape, data->host_x, evcl_nbytes(data->x), NULL);
    evcl_upload(data->q, &data->y, EVCL_FLOAT32, shape, data->host_y, evcl_nbytes(data->y), NULL);
    evcl_upload(data->q, &data->keys, EVCL_INT32, EVCL_SHAPE(data->count / 4), data->host_keys,
                (size_t)data->count / 4 * sizeof(int32_t), NULL);
    return finish(data->q);
}

void workload_close(workload *data)
{
    evcl_context_destroy(data->ctx);
    free(data->host_x);
    free(data->host_y);
    free(data->host_keys);
}

static bool save(const char *folder, const char *name, const void *elements, size_t bytes)
{
    char path[PATH_MAX];
    errno = ENAMETOOLONG;
    FILE *file = snprintf(path, sizeof path, "%s/%s", folder, name) < PATH_MAX ? fopen(path, "wb") : NULL;
    bool written = file && fwrite(elements, 1, bytes, file) == bytes;
    if (file && fclose(file) != 0)
        written = false;
    return written || (fprintf(stderr, "evcl bench: cannot write %s: %s\n", path, strerror(errno)), false);
}

bool workload_save(const workload *data, const char *folder)
{
    return save(folder, "x.float32", data->host_x, evcl_nbytes(data->x)) &&
           save(folder, "y.float32", data->host_y, evcl_nbytes(data->y)) &&
           save(folder, "keys.int32", data->host_keys, evcl_nbytes(data->keys));
}
