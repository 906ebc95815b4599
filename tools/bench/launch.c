/* The cost of a small call over a raw launch with the same arguments, wait list, event and flush. */
#include "areas.h"

#include "stopwatch.h"

enum {
    LAUNCHES = 1000,
    SMALL_COUNT = 64,
    COMPARED_COUNT = 1024 /* of the small adds that other libraries are timed on */
};

typedef enum way {
    BUILTIN,
    SNIPPET,
    PREPARED,
    NEW_ARRAY, /* prepared, with one argument changed before each run */
    NEW_RANGE,
    REPLAYED,
    WRAPPED, /* a builtin on the application's queue, where launches cannot share events */
    WAYS
} way;

static const char *const way_names[WAYS] = {"builtin",   "snippet",  "prepared", "new_array",
                                            "new_range", "replayed", "wrapped"};

typedef struct launches {
    const ceiling *kernels;
    evcl_array x, y, z, other_x;
    evcl_recording *recording;
    evcl_elementwise_kernel *snippet;
    evcl_prepared *prepared;
    cl_command_queue queue;
    cl_kernel kernel;

    evcl_queue *wrapped; /* over `queue` */

    /* Enqueue behind a user event, and leave the device's time out. That is the host's cost alone, with the
     * release of the events; without it, a CPU driver's threads compete for the cores and have to be woken.
     */
    bool host_only;
} launches;

static bool run_raw_launches(const void *subject, int variant)
{
    const launches *work = subject;
    const cl_mem buffers[] = {evcl_array_cl(work->x), evcl_array_cl(work->y), evcl_array_cl(work->z)};
    const cl_long words[14] = {SMALL_COUNT};
    cl_int code = CL_SUCCESS;
    cl_event gate =
                 work->host_only ? clCreateUserEvent(evcl_context_cl(work->kernels->data->ctx), &code) : NULL,
             previous = gate;
    (void)variant;
    if (gate)
        clRetainEvent(gate);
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
    if (gate) {
        stopwatch_pause();
        clSetUserEventStatus(gate, CL_COMPLETE);
        clFinish(work->queue);
        clReleaseEvent(gate);
        stopwatch_resume();
    }
    return check_opencl("launching", code == CL_SUCCESS ? clFinish(work->queue) : code);
}

static evcl_queue *queue_of(const launches *work, way how)
{
    return how == WRAPPED ? work->wrapped : work->kernels->data->q;
}

static evcl_event enqueue_small_add(const launches *work, way how, int number, const evcl_wait_list *after)
{
    evcl_queue *q = queue_of(work, how);
    if (how == BUILTIN || how == WRAPPED)
        return evcl_add(q, EVCL_OUT(work->z), work->x, work->y, after);
    if (how == SNIPPET)
        return evcl_elementwise_run(q, work->snippet, EVCL_ARGS(work->x, work->y, work->z), NULL, after);
    if (how == NEW_ARRAY)
        evcl_prepared_set_argument(work->prepared, 0, number % 2 ? work->x : work->other_x);
    if (how == NEW_RANGE)
        evcl_prepared_set_range(work->prepared, EVCL_RANGE(0, SMALL_COUNT - 1 + number % 2, 1));
    return evcl_prepared_run(q, work->prepared, after);
}

static evcl_event enqueue_small_adds(const launches *work, way how, evcl_event previous)
{
    for (int i = 0; i < LAUNCHES; i++)
        previous = enqueue_small_add(work, how, i, EVCL_AFTER(previous));
    return previous;
}

/* Work behind one of evcl's own gates would not reach the driver at all. So it follows one more launch, which
 * is held up in the wrapped queue. */
static bool run_our_launches(const void *subject, int how)
{
    const launches *work = subject;
    cl_event gate =
        work->host_only ? clCreateUserEvent(evcl_context_cl(work->kernels->data->ctx), NULL) : NULL;
    evcl_event last = {0};
    if (gate) {
        clEnqueueBarrierWithWaitList(work->queue, 1, &gate, NULL);
        last = evcl_subtract(work->wrapped, EVCL_OUT(work->z), work->x, work->y, NULL);
    }
    last = how == REPLAYED ? evcl_replay(queue_of(work, REPLAYED), work->recording, NULL, EVCL_AFTER(last))
                           : enqueue_small_adds(work, (way)how, last);
    if (gate) {
        cl_event end = NULL;
        evcl_event_export(&end, work->kernels->data->ctx, last);
        stopwatch_pause();
        clSetUserEventStatus(gate, CL_COMPLETE);
        clReleaseEvent(gate);
        if (end) {
            clWaitForEvents(1, &end);
            clReleaseEvent(end);
        }
        stopwatch_resume();
    }
    return finish(work->kernels->data->q) && finish(work->wrapped);
}

static bool check_sums(const launches *work, bool (*run)(const void *, int), int variant, const char *name)
{
    const workload *data = work->kernels->data;
    float sums[COMPARED_COUNT];
    evcl_fill(data->q, EVCL_OUT(work->z), evcl_int(-1), NULL);
    bool right = finish(data->q) && run(work, variant);
    evcl_download(data->q, sums, evcl_nbytes(work->z), work->z, NULL);
    right = right && finish(data->q);
    for (int64_t i = 0; right && i < evcl_size(work->z); i++)
        right = sums[i] == data->host_x[i] + data->host_y[i];
    return check_result(right, name);
}

static bool run_small_adds(const void *subject, int variant)
{
    const launches *work = subject;
    (void)variant;
    for (int i = 0; i < LAUNCHES; i++)
        enqueue_small_add(work, BUILTIN, i, NULL);
    return finish(work->kernels->data->q);
}

static launches first_elements(const ceiling *kernels, int64_t count)
{
    const workload *data = kernels->data;
    return (launches){.kernels = kernels,
                      .x = evcl_slice(data->x, 0, 0, count, 1),
                      .y = evcl_slice(data->y, 0, 0, count, 1),
                      .z = evcl_slice(data->z, 0, 0, count, 1)};
}

bool bench_small_adds(const ceiling *kernels, int repeats)
{
    const launches work = first_elements(kernels, COMPARED_COUNT);
    double seconds;
    if (!check_sums(&work, run_small_adds, 0, "small_adds") ||
        !race(&(entrant){run_small_adds, &work, 0}, 1, repeats, &seconds))
        return false;
    report((finding){.seconds = seconds}, "small_adds");
    return true;
}

static bool time_launches(launches *work, bool host_only, int repeats)
{
    double seconds[WAYS + 1];
    entrant entrants[WAYS + 1] = {[WAYS] = {run_raw_launches, work, 0}};
    for (int how = 0; how < WAYS; how++)
        entrants[how] = (entrant){run_our_launches, work, how};
    work->host_only = host_only;
    for (int how = 0; host_only && how < WAYS; how++)
        if (!check_sums(work, run_our_launches, how, way_names[how]))
            return false;
    if (!race(entrants, WAYS + 1, repeats, seconds))
        return false;
    for (int how = 0; how < WAYS; how++)
        report((finding){.seconds = seconds[how],
                         .rival = "raw launches",
                         .rival_seconds = seconds[WAYS],
                         .unit = "us more for each",
                         .figure = (seconds[how] - seconds[WAYS]) * 1e6 / LAUNCHES},
               "%s_%s", host_only ? "enqueue" : "launch", way_names[how]);
    return true;
}

static bool prepare_ours(launches *work)
{
    const workload *data = work->kernels->data;
    if (!check_unqueued(evcl_elementwise_kernel_create(
            &work->snippet, data->ctx,
            EVCL_PARAMS(elementwise_kernel, .arguments = "const float *x, const float *y, float *z",
                        .body = "z[i] = x[i] + y[i]"))))
        return false;
    evcl_copy(data->q, &work->other_x, work->x, NULL);
    evcl_elementwise_prepare(data->q, &work->prepared, work->snippet, EVCL_ARGS(work->x, work->y, work->z),
                             NULL);
    evcl_record_begin(data->q);
    enqueue_small_adds(work, SNIPPET, (evcl_event){0}); /* builtins would fuse into one launch */
    evcl_record_end(data->q, &work->recording);
    return finish(data->q);
}

bool bench_launch(const ceiling *kernels, int repeats)
{
    const workload *data = kernels->data;
    launches work = first_elements(kernels, SMALL_COUNT);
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
    bool ok = prepare_ours(&work) && check_opencl("preparing", code) &&
              check_unqueued(evcl_queue_wrap(&work.wrapped, data->ctx, work.queue, NULL)) &&
              time_launches(&work, true, repeats) && time_launches(&work, false, repeats);
    evcl_queue_destroy(work.wrapped);
    if (work.kernel)
        clReleaseKernel(work.kernel);
    if (work.queue)
        clReleaseCommandQueue(work.queue);
    evcl_recording_destroy(work.recording);
    evcl_prepared_destroy(work.prepared);
    evcl_elementwise_kernel_destroy(work.snippet);
    evcl_free(&work.other_x);
    return ok;
}
