/* The cost of a small call over a raw launch with the same arguments, wait list, event and flush. */
#include "runtime.h"

#include "stopwatch.h"

#include <stdio.h>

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

    /* Enqueue behind a gate, and leave the device's time out. That is the host's cost alone, with the release
     * of the events; without it, a CPU driver's threads compete for the cores and have to be woken. */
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

static evcl_event enqueue_small_adds(const launches *work, evcl_event previous)
{
    evcl_array z = work->z;

    for (int i = 0; i < LAUNCHES; i++)
        previous = evcl_add(work->kernels->data->q, &z, work->x, work->y, EVCL_AFTER(previous));
    return previous;
}

static bool run_our_launches(const void *subject, int replayed)
{
    const launches *work = subject;
    const workload *data = work->kernels->data;
    evcl_event gate = work->host_only ? evcl_gate_create(data->ctx) : (evcl_event){0};
    evcl_event last = replayed ? evcl_replay(data->q, work->recording, NULL, EVCL_AFTER(gate))
                               : enqueue_small_adds(work, gate);
    if (work->host_only) {
        cl_event exported;
        stopwatch_pause();
        evcl_gate_open(gate);
        if (evcl_event_export(&exported, data->ctx, last) == EVCL_OK) {
            clWaitForEvents(1, &exported);
            clReleaseEvent(exported);
        }
        stopwatch_resume();
    }
    return finish(data->q);
}

static bool time_launches(launches *work, bool host_only, int repeats)
{
    double seconds[3];
    work->host_only = host_only;
    if (!race((entrant[]){{run_raw_launches, work, 0},
                          {run_our_launches, work, 0},
                          {run_our_launches, work, 1}},
              3, repeats, seconds))
        return false;
    const double micro = 1e6 / LAUNCHES;
    printf("launch, %s: raw %.2f us, evcl_add %+.2f us, replayed %+.2f us\n",
           host_only ? "host only" : "with the device", seconds[0] * micro, (seconds[1] - seconds[0]) * micro,
           (seconds[2] - seconds[0]) * micro);
    return true;
}

bool bench_launch(const ceiling *kernels, int repeats)
{
    const workload *data = kernels->data;
    launches work = {.kernels = kernels,
                     .x = evcl_slice(data->x, 0, 0, SMALL_COUNT, 1),
                     .y = evcl_slice(data->y, 0, 0, SMALL_COUNT, 1),
                     .z = evcl_slice(data->z, 0, 0, SMALL_COUNT, 1)};
    evcl_record_begin(data->q);
    enqueue_small_adds(&work, (evcl_event){0});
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
    bool ok = finish(data->q) && check_opencl("preparing", code) && time_launches(&work, true, repeats) &&
              time_launches(&work, false, repeats);
    if (work.kernel)
        clReleaseKernel(work.kernel);
    if (work.queue)
        clReleaseCommandQueue(work.queue);
    evcl_recording_destroy(work.recording);
    return ok;
}
