#include "runtime/memory/staging.h"

#include "runtime/device/pinned.h"
#include "runtime/device/settings.h"
#include "runtime/order/runs.h"
#include "runtime/submit/call.h"

#include <stdlib.h>
#include <string.h>

enum {
    CHUNK_BYTES = 2 << 20,
    SMALLEST_WORTH_STAGING = 16 << 20,
    USUAL_COPIERS = 6
};

/* Its node cannot retire before `done`, and holds the buffer and the events. */
typedef struct evi_staged_job {
    evi_link link;
    evi_node *node;
    bool upload;
    cl_mem buffer;
    size_t offset, bytes;
    void *host;
    cl_event start, done; /* the job waits for the first, and completes the second */
} evi_staged_job;

bool evi_staging_configure(evi_staging *staging, const evi_device *device, evi_error *error)
{
    uint64_t copiers = device->info.shares_host_memory ? 0 : EVI_MIN(USUAL_COPIERS, evi_os_processors());
    if (!evi_setting_number(&copiers, "EVCL_STAGING", error))
        return false;
    staging->copier_count = (int)copiers;
    return copiers <= EVI_MOST_COPIERS ||
           evi_fail(error, EVCL_ERROR_ARGUMENT, "EVCL_STAGING must be from 0 to %d", EVI_MOST_COPIERS);
}

/* Whether work in flight may write an upload's host memory. What the application's commands do is unknown. */
static bool may_yet_be_written(const evi_call *call, const evi_command *upload)
{
    const evi_context *context = call->context;
    return !upload->private_host && (upload->shared_host || call->queue->wrapped ||
                                     (context->graph.pinned_count && call->edges.count) ||
                                     evi_hazards_have_write(&context->host_hazards, &context->graph,
                                                            evi_range_at(upload->host, upload->bytes)));
}

static bool needs_staging(const evi_call *call, const evi_command *command, bool gated)
{
    bool upload = command->kind == EVI_COMMAND_UPLOAD, asked = call->context->staging.copier_count > 0;
    if ((!upload && command->kind != EVI_COMMAND_DOWNLOAD) || command->pinned)
        return false;
    return (asked && command->bytes >= SMALLEST_WORTH_STAGING) ||
           (gated && call->queue->wrapped && call->context->device.quirks.gated_transfers_abort) ||
           (upload && (asked || call->context->device.quirks.reads_uploads_early) &&
            may_yet_be_written(call, command));
}

bool evi_staging_reroute(evi_call *call, bool gated)
{
    for (size_t i = 0; i < call->commands.count; i++) {
        if (!needs_staging(call, &call->commands.items[i], gated))
            continue;
        if (!evi_vector_reserve(&call->commands, 2))
            return evi_fail_host_memory(&call->error);
        evi_command transfer = call->commands.items[i];
        transfer.kind =
            transfer.kind == EVI_COMMAND_UPLOAD ? EVI_COMMAND_STAGED_UPLOAD : EVI_COMMAND_STAGED_DOWNLOAD;
        evi_vector_splice(&call->commands, i, 1, 3);
        call->commands.items[i] = call->commands.items[i + 2] = (evi_command){.kind = EVI_COMMAND_JOIN};
        call->commands.items[i + 1] = transfer;
    }
    return true;
}

cl_int evi_staging_add(evi_context *context, evi_node *node, const evi_command *transfer)
{
    evi_error ignored = {0};
    evi_staged_job *job = evi_watcher_wake(context, &ignored) ? malloc(sizeof *job) : NULL;
    if (!job)
        return CL_OUT_OF_HOST_MEMORY;
    cl_int code;
    *job = (evi_staged_job){.node = node,
                            .upload = transfer->kind == EVI_COMMAND_STAGED_UPLOAD,
                            .buffer = node->blocks[transfer->buffers[0]].block->buffer,
                            .offset = transfer->offset,
                            .bytes = transfer->bytes,
                            .host = transfer->host,
                            .start = evi_node_event(node),
                            .done = clCreateUserEvent(context->cl, &code)};
    if (code != CL_SUCCESS) {
        free(job);
        return code;
    }
    node->events[node->event_count] = job->done;
    evi_list_append(&context->staging.jobs, &job->link);
    return CL_SUCCESS;
}

/* One thread's contiguous share of a job. */
typedef struct share {
    const evi_context *context;
    evi_copier *copier;
    const evi_staged_job *job;
    size_t begin, end;
    cl_int code;
    cl_event moving; /* the chunk that the device has, or NULL */
} share;

static cl_int prepare(const evi_context *context, evi_copier *copier)
{
    cl_int code = CL_SUCCESS;
    if (!copier->queue)
        copier->queue = clCreateCommandQueue(context->cl, context->device.id, 0, &code);
    if (copier->queue && !copier->pinned)
        copier->pinned =
            evi_pinned_create(context, copier->queue, (size_t)2 * CHUNK_BYTES, &copier->memory, &code);
    return code;
}

/* Chunks take turns in the two halves of the pinned memory: the device moves one while the host copies the
 * other. */
static char *half_for(const share *work, size_t at)
{
    return (char *)work->copier->memory + (at - work->begin) % ((size_t)2 * CHUNK_BYTES);
}

static size_t length_at(const share *work, size_t at)
{
    return EVI_MIN(work->end - at, CHUNK_BYTES);
}

static cl_int start_chunk(share *work, size_t at)
{
    const evi_staged_job *job = work->job;
    cl_command_queue queue = work->copier->queue;
    size_t offset = job->offset + at, length = length_at(work, at);
    char *half = half_for(work, at);
    cl_int code =
        job->upload
            ? clEnqueueWriteBuffer(queue, job->buffer, CL_FALSE, offset, length, half, 0, NULL, &work->moving)
            : clEnqueueReadBuffer(queue, job->buffer, CL_FALSE, offset, length, half, 0, NULL, &work->moving);
    return code == CL_SUCCESS ? clFlush(queue) : code;
}

static cl_int end_chunk(share *work)
{
    if (!work->moving)
        return CL_SUCCESS;
    cl_int code;
    EVI_CL_INSIST(code, clWaitForEvents(1, &work->moving));
    cl_int state = evi_cl_event_state(work->moving);
    clReleaseEvent(work->moving);
    work->moving = NULL;
    return state < CL_COMPLETE ? state : code;
}

static void *move_share(void *argument)
{
    share *work = argument;
    char *host = work->job->host;
    cl_int code = prepare(work->context, work->copier);
    if (code == CL_SUCCESS && !work->job->upload && work->begin < work->end)
        code = start_chunk(work, work->begin);
    for (size_t at = work->begin; at < work->end && code == CL_SUCCESS; at += CHUNK_BYTES) {
        size_t next = work->job->upload ? at : at + CHUNK_BYTES;
        if (work->job->upload)
            memcpy(half_for(work, at), host + at, length_at(work, at));
        code = end_chunk(work);
        if (code == CL_SUCCESS && next < work->end)
            code = start_chunk(work, next);
        if (code == CL_SUCCESS && !work->job->upload)
            memcpy(host + at, half_for(work, at), length_at(work, at));
    }
    cl_int last = end_chunk(work);
    work->code = code == CL_SUCCESS ? last : code;
    return NULL;
}

static cl_int move(evi_context *context, const evi_staged_job *job)
{
    size_t chunks = (job->bytes + CHUNK_BYTES - 1) / CHUNK_BYTES;
    int count = job->bytes < SMALLEST_WORTH_STAGING ? 1 : EVI_MAX(context->staging.copier_count, 1);
    share shares[EVI_MOST_COPIERS];
    evi_thread threads[EVI_MOST_COPIERS];
    bool started[EVI_MOST_COPIERS] = {0};
    for (int i = 0; i < count; i++) {
        size_t begin = chunks * (size_t)i / (size_t)count * CHUNK_BYTES,
               end = chunks * (size_t)(i + 1) / (size_t)count * CHUNK_BYTES;
        shares[i] = (share){
            context, &context->staging.copiers[i], job, begin, EVI_MIN(end, job->bytes), CL_SUCCESS, NULL};
        started[i] = i > 0 && evi_thread_start(&threads[i], move_share, &shares[i]);
    }
    cl_int code = CL_SUCCESS;
    for (int i = 0; i < count; i++) {
        if (started[i])
            evi_thread_join(&threads[i]);
        else
            move_share(&shares[i]);
        code = code == CL_SUCCESS ? shares[i].code : code;
    }
    return code;
}

bool evi_staging_run_one(evi_context *context)
{
    EVI_LIST_EACH (job, &context->staging.jobs, evi_staged_job, link) {
        if (job->node->gated || evi_cl_event_state(job->start) > CL_COMPLETE)
            continue;
        evi_list_remove(&context->staging.jobs, &job->link);
        evi_context_unlock(context);
        cl_int code = move(context, job);
        evi_context_lock(context);
        if (code != CL_SUCCESS)
            evi_node_fail(&context->graph, job->node, (evi_failure){.code = code, .origin = job->node->name});
        evi_cl_complete(job->done);
        free(job);
        return true;
    }
    return false;
}

void evi_staging_release(evi_staging *staging)
{
    for (const evi_copier *copier = staging->copiers; copier < staging->copiers + EVI_MOST_COPIERS;
         copier++) {
        if (copier->pinned) {
            evi_cl_unmap(copier->queue, copier->pinned, copier->memory);
            evi_cl_finish(copier->queue);
            clReleaseMemObject(copier->pinned);
        }
        if (copier->queue)
            clReleaseCommandQueue(copier->queue);
    }
}
