#include "runtime.h"

#include "stopwatch.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool check_unqueued(evcl_status status)
{
    return status == EVCL_OK || (fprintf(stderr, "%s\n", evcl_message(NULL)), false);
}

enum {
    CHAINS = 10,
    LINKS = 8
};

typedef struct chains {
    evcl_queue *queues[2]; /* in order, and concurrent */
    evcl_array input, outputs[CHAINS];
} chains;

/* Each link overwrites the output of the one before. The remainder of a few huge numbers by a tiny one is a
 * long kernel that keeps one compute unit busy. */
static bool run_chains(const void *subject, int variant)
{
    const chains *work = subject;
    evcl_array divisor = evcl_float(work->input.dtype == EVCL_FLOAT64 ? 3e-308 : 3e-38);
    for (int link = 0; link < LINKS; link++)
        for (int chain = 0; chain < CHAINS; chain++)
            evcl_remainder(work->queues[variant], EVCL_OUT(work->outputs[chain]), work->input, divisor, NULL);
    return finish(work->queues[variant]);
}

static bool bench_chains(const ceiling *kernels, int repeats)
{
    const workload *data = kernels->data;
    chains work = {0};
    evcl_dtype dtype = evcl_context_default_float(data->ctx);
    evcl_full(data->q, &work.input, dtype, EVCL_SHAPE(512), evcl_float(dtype == EVCL_FLOAT64 ? 1e308 : 1e38),
              NULL);
    for (int chain = 0; chain < CHAINS; chain++)
        evcl_empty_like(data->q, &work.outputs[chain], dtype, work.input, NULL);
    bool ok = finish(data->q);
    for (int i = 0; ok && i < 2; i++)
        ok = check_unqueued(evcl_queue_create(
            &work.queues[i], data->ctx,
            EVCL_PARAMS(queue, .dependencies = EVCL_DEPENDENCIES_INFERRED, .in_order = !i)));
    double seconds[2];
    ok = ok && race((entrant[]){{run_chains, &work, 0}, {run_chains, &work, 1}}, 2, repeats, seconds);
    if (ok)
        printf("chains: %d of %d narrow kernels, in order %.2f ms, concurrent %.2f ms: %.2f times\n", CHAINS,
               LINKS, seconds[0] * 1e3, seconds[1] * 1e3, seconds[0] / seconds[1]);
    evcl_queue_destroy(work.queues[0]);
    evcl_queue_destroy(work.queues[1]);
    return ok;
}

enum {
    LAUNCHES = 1000,
    SMALL_COUNT = 64
};

typedef struct launches {
    const ceiling *kernels;
    evcl_array x, y, z;
    evcl_recording *recording;
    cl_command_queue queue;
    cl_kernel kernel;
} launches;

static bool run_raw_launches(const void *subject, int variant)
{
    const launches *work = subject;
    const cl_mem buffers[] = {evcl_array_cl(work->x), evcl_array_cl(work->y), evcl_array_cl(work->z)};
    const cl_long words[14] = {SMALL_COUNT};
    cl_event previous = NULL;
    cl_int code = CL_SUCCESS;
    (void)variant;
    for (int i = 0; i < LAUNCHES && code == CL_SUCCESS; i++) {
        for (cl_uint k = 0; k < 3; k++)
            clSetKernelArg(work->kernel, k, sizeof(cl_mem), &buffers[k]);
        clSetKernelArg(work->kernel, 3, sizeof words, words);
        cl_event event = NULL;
        code = clEnqueueNDRangeKernel(work->queue, work->kernel, 1, NULL, &work->kernels->group,
                                      &work->kernels->group, previous != NULL, previous ? &previous : NULL,
                                      &event);
        clFlush(work->queue);
        if (previous)
            clReleaseEvent(previous);
        previous = event;
    }
    if (previous)
        clReleaseEvent(previous);
    return check_opencl("launching", code == CL_SUCCESS ? clFinish(work->queue) : code);
}

static void enqueue_small_adds(const launches *work)
{
    evcl_array z = work->z;
    evcl_event previous = {0};
    for (int i = 0; i < LAUNCHES; i++)
        previous = evcl_add(work->kernels->data->q, &z, work->x, work->y, EVCL_AFTER(previous));
}

static bool run_our_launches(const void *subject, int replayed)
{
    const launches *work = subject;
    if (replayed)
        evcl_replay(work->kernels->data->q, work->recording, NULL, NULL);
    else
        enqueue_small_adds(work);
    return finish(work->kernels->data->q);
}

static bool bench_launch(const ceiling *kernels, int repeats)
{
    const workload *data = kernels->data;
    launches work = {.kernels = kernels,
                     .x = evcl_slice(data->x, 0, 0, SMALL_COUNT, 1),
                     .y = evcl_slice(data->y, 0, 0, SMALL_COUNT, 1),
                     .z = evcl_slice(data->z, 0, 0, SMALL_COUNT, 1)};
    evcl_record_begin(data->q);
    enqueue_small_adds(&work);
    evcl_record_end(data->q, &work.recording);
    /* The kind of OpenCL queue that evcl has on this device. */
    cl_int code;
    cl_context context = evcl_context_cl(data->ctx);
    cl_device_id device = evcl_context_cl_device(data->ctx);
    work.queue = kernels->cpu
                     ? clCreateCommandQueue(context, device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, &code)
                     : NULL;
    if (!work.queue)
        work.queue = clCreateCommandQueue(context, device, 0, &code);
    if (work.queue)
        work.kernel = clCreateKernel(kernels->program, "small_add", &code);
    double seconds[3];
    bool ok = finish(data->q) && check_opencl("preparing", code) &&
              race((entrant[]){{run_raw_launches, &work, 0},
                               {run_our_launches, &work, 0},
                               {run_our_launches, &work, 1}},
                   3, repeats, seconds);
    const double micro = 1e6 / LAUNCHES;
    if (ok)
        printf(
            "launch: each of a chain of %d small adds, raw %.2f us, evcl_add %+.2f us, replayed %+.2f us\n",
            LAUNCHES, seconds[0] * micro, (seconds[1] - seconds[0]) * micro,
            (seconds[2] - seconds[0]) * micro);
    if (work.kernel)
        clReleaseKernel(work.kernel);
    if (work.queue)
        clReleaseCommandQueue(work.queue);
    evcl_recording_destroy(work.recording);
    return ok;
}

typedef struct transfers {
    const ceiling *kernels;
    bool upload;
    size_t bytes;
    void *hosts[2];       /* from malloc, and evcl's */
    evcl_array arrays[2]; /* z, and the mirror of evcl's host memory */
} transfers;

static bool run_raw_transfer(const void *subject, int pinned)
{
    const transfers *work = subject;
    cl_command_queue queue = work->kernels->queue;
    cl_mem buffer = evcl_array_cl(work->arrays[0]);
    return check_opencl("transferring with",
                        work->upload ? clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, work->bytes,
                                                            work->hosts[pinned], 0, NULL, NULL)
                                     : clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, work->bytes,
                                                           work->hosts[pinned], 0, NULL, NULL));
}

static bool run_our_transfer(const void *subject, int pinned)
{
    const transfers *work = subject;
    evcl_queue *q = work->kernels->data->q;
    evcl_array array = work->arrays[pinned];
    if (work->upload)
        evcl_upload(q, &array, array.dtype, evcl_shape_of(array), work->hosts[pinned], work->bytes, NULL);
    else
        evcl_download(q, work->hosts[pinned], work->bytes, array, NULL);
    return finish(q);
}

static bool time_transfers(const transfers *work, int repeats)
{
    const entrant entrants[] = {{run_raw_transfer, work, 0},
                                {run_our_transfer, work, 0},
                                {run_raw_transfer, work, 1},
                                {run_our_transfer, work, 1}};
    double seconds[4], gigabytes = (double)work->bytes / 1e9;
    evcl_counters before = {.size = sizeof before}, after = before;
    if (!race(entrants, 4, repeats, seconds) ||
        !check_unqueued(evcl_context_counters(work->kernels->data->ctx, &before)) ||
        !run_our_transfer(work, 1) ||
        !check_unqueued(evcl_context_counters(work->kernels->data->ctx, &after)))
        return false;
    printf("%s: %zu MiB, malloc %.1f GB/s (raw %.1f, %.2f times), evcl's host memory ",
           work->upload ? "upload" : "download", work->bytes >> 20, gigabytes / seconds[1],
           gigabytes / seconds[0], seconds[0] / seconds[1]);
    if (after.upload_bytes + after.download_bytes == before.upload_bytes + before.download_bytes)
        printf("no copy (%.1f us)\n", seconds[3] * 1e6);
    else
        printf("%.1f GB/s (raw %.1f, %.0f%%)\n", gigabytes / seconds[3], gigabytes / seconds[2],
               100 * seconds[2] / seconds[3]);
    return true;
}

static bool bench_transfers(const ceiling *kernels, int repeats)
{
    const workload *data = kernels->data;
    int64_t count = data->count < 1 << 26 ? data->count : 1 << 26;
    transfers work = {.kernels = kernels,
                      .upload = true,
                      .bytes = (size_t)count * sizeof(float),
                      .arrays = {evcl_slice(data->z, 0, 0, count, 1)}};
    work.hosts[0] = malloc(work.bytes);
    if (!work.hosts[0])
        return fputs("evcl bench: out of host memory\n", stderr), false;
    bool ok = check_unqueued(evcl_host_alloc(&work.hosts[1], data->ctx, work.bytes));
    for (int i = 0; ok && i < 2; i++)
        memcpy(work.hosts[i], data->host_x, work.bytes);
    if (ok)
        evcl_mirror(data->q, &work.arrays[1], EVCL_FLOAT32, EVCL_SHAPE(count), work.hosts[1], NULL);
    ok = ok && time_transfers(&work, repeats);
    work.upload = false;
    ok = ok && time_transfers(&work, repeats);
    /* Once more from nothing, since a raw download may have covered up for ours. */
    for (int i = 0; ok && i < 2; i++) {
        if (i == 0)
            memset(work.hosts[0], 0, work.bytes);
        ok = run_our_transfer(&work, i) &&
             (memcmp(work.hosts[i], data->host_x, work.bytes) == 0 ||
              (fputs("evcl bench: a transfer changed the data\n", stderr), false));
    }
    evcl_free(&work.arrays[1]);
    evcl_host_free(data->ctx, work.hosts[1]);
    free(work.hosts[0]);
    return ok;
}

static double resident_mebibytes(void)
{
    char line[256] = "", *second;
    FILE *file = fopen("/proc/self/statm", "r");
    if (file && !fgets(line, sizeof line, file))
        line[0] = '\0';
    if (file)
        fclose(file);
    strtol(line, &second, 10);
    return (double)strtol(second, NULL, 10) * (double)sysconf(_SC_PAGESIZE) / (1 << 20);
}

/* A chain that allocates and frees its results, and never waits. */
static bool bench_memory(const ceiling *kernels, int repeats)
{
    enum {
        OPERATIONS = 10 * 1000 * 1000,
        REPORTS = 5
    };
    evcl_queue *q = kernels->data->q;
    evcl_array count = {0};
    (void)repeats;
    evcl_zeros(q, &count, EVCL_INT32, EVCL_SHAPE_0D, NULL);
    printf("memory: resident MiB after each %d operations:", OPERATIONS / REPORTS);
    for (int i = 1; i <= OPERATIONS; i++) {
        evcl_array next = {0};
        evcl_add(q, &next, count, evcl_int(1), NULL);
        evcl_free(&count);
        count = next;
        if (i % (OPERATIONS / REPORTS) == 0)
            printf(" %.1f", resident_mebibytes());
    }
    putchar('\n');
    int32_t total = 0;
    evcl_download(q, &total, sizeof total, count, NULL);
    return finish(q) && (total == OPERATIONS || (fputs("evcl bench: operations were lost\n", stderr), false));
}

const runtime_job runtime_jobs[] = {
    {"chains", bench_chains, true},
    {"launch", bench_launch, true},
    {"transfers", bench_transfers, true},
    {"memory", bench_memory, false},
    {0},
};
