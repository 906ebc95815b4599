/* Large uploads and downloads, beside the driver's own. */
#include "areas.h"

#include "stopwatch.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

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
    double seconds[4];
    evcl_counters before = {.size = sizeof before}, after = before;
    if (!race(entrants, 4, repeats, seconds) ||
        !check_unqueued(evcl_context_counters(work->kernels->data->ctx, &before)) ||
        !run_our_transfer(work, 1) ||
        !check_unqueued(evcl_context_counters(work->kernels->data->ctx, &after)))
        return false;
    const char *name = work->upload ? "upload" : "download";
    uint64_t copied = after.upload_bytes + after.download_bytes - before.upload_bytes - before.download_bytes;
    report(
        (finding){
            .seconds = seconds[1], .bytes = (double)work->bytes, .rival = "raw", .rival_seconds = seconds[0]},
        "%s_malloc", name);
    report((finding){.seconds = seconds[3],
                     .bytes = (double)copied,
                     .rival = copied ? "raw" : NULL,
                     .rival_seconds = seconds[2],
                     .unit = "MiB copied",
                     .figure = (double)copied / (1 << 20)},
           "%s_host_memory", name);
    return true;
}

bool bench_transfers(const ceiling *kernels, int repeats)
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
