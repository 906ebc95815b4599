#include "ceiling.h"

#include "base/embedded.h"

#include <stdio.h>

extern const evi_embedded_file ceiling_sources[];

static const struct {
    const char *kernel;
    int bytes;
} traffics[TRAFFIC_KINDS] = {
    [WRITE] = {"write", 4},   [READ_WRITE] = {"read_write", 8}, [READ2_WRITE] = {"read2_write", 12},
    [NARROW] = {"narrow", 6}, [WIDEN] = {"widen", 5},           [READ] = {"read", 4},
    [READ2] = {"read2", 8},
};

int traffic_bytes(traffic kind)
{
    return traffics[kind].bytes;
}

bool check_opencl(const char *action, cl_int code)
{
    if (code != CL_SUCCESS)
        fprintf(stderr, "evcl bench: %s the hand-written OpenCL failed with OpenCL error %d\n", action, code);
    return code == CL_SUCCESS;
}

static cl_int create_kernel(ceiling *kernels, int kind, int variant)
{
    const workload *data = kernels->data;
    const cl_mem buffers[] = {evcl_array_cl(data->z), evcl_array_cl(data->x), evcl_array_cl(data->y)};
    char name[32];
    snprintf(name, sizeof name, "%s_%d", traffics[kind].kernel, variant);
    cl_int code;
    cl_kernel kernel = kernels->kernels[kind][variant] = clCreateKernel(kernels->program, name, &code);
    for (cl_uint i = 0; i < 3 && code == CL_SUCCESS; i++)
        code = clSetKernelArg(kernel, i, sizeof(cl_mem), &buffers[i]);
    return code == CL_SUCCESS ? clSetKernelArg(kernel, 3, sizeof data->count, &data->count) : code;
}

bool ceiling_open(ceiling *kernels, const workload *data)
{
    evcl_device_info info = {.size = sizeof info};
    evcl_context_device(data->ctx, &info);
    cl_device_id device = evcl_context_cl_device(data->ctx);
    size_t largest_group = 1;
    clGetDeviceInfo(device, CL_DEVICE_MAX_WORK_GROUP_SIZE, sizeof largest_group, &largest_group, NULL);
    *kernels = (ceiling){.data = data,
                         .cpu = info.type == EVCL_DEVICE_CPU,
                         .group = 256,
                         .compute_units = (size_t)info.compute_units};
    while (kernels->group > (kernels->cpu ? 1 : largest_group))
        kernels->group /= 2;

    cl_int code;
    const char *source = (const char *)ceiling_sources[0].text;
    kernels->queue = clCreateCommandQueue(evcl_context_cl(data->ctx), device, 0, &code);
    if (code == CL_SUCCESS)
        kernels->program = clCreateProgramWithSource(evcl_context_cl(data->ctx), 1, &source, NULL, &code);
    if (code == CL_SUCCESS)
        code = clBuildProgram(kernels->program, 1, &device, kernels->cpu ? "-w -DCPU" : "-w", NULL, NULL);
    for (int i = 0; i < TRAFFIC_KINDS * CEILING_VARIANTS && code == CL_SUCCESS; i++)
        code = create_kernel(kernels, i / CEILING_VARIANTS, i % CEILING_VARIANTS);
    return check_opencl("building", code);
}

static size_t work_items(const ceiling *kernels, traffic kind, int variant)
{
    size_t count = (size_t)kernels->data->count, items = 1;
    if (kernels->cpu) {
        while (items < 16 * kernels->compute_units && items < count / 64)
            items *= 2;
        return items;
    }
    if (kind != READ && kind != READ2)
        return count / 4 >> variant;
    items = kernels->compute_units * kernels->group * (8U << 2 * variant);
    return items < count / 4 ? items : count / 4;
}

bool ceiling_run(const ceiling *kernels, traffic kind, int variant)
{
    size_t items = work_items(kernels, kind, variant);
    cl_int code = clEnqueueNDRangeKernel(kernels->queue, kernels->kernels[kind][variant], 1, NULL, &items,
                                         &kernels->group, 0, NULL, NULL);
    return check_opencl("running", code == CL_SUCCESS ? clFinish(kernels->queue) : code);
}

void ceiling_close(ceiling *kernels)
{
    for (int i = 0; i < TRAFFIC_KINDS * CEILING_VARIANTS; i++)
        if (kernels->kernels[i / CEILING_VARIANTS][i % CEILING_VARIANTS])
            clReleaseKernel(kernels->kernels[i / CEILING_VARIANTS][i % CEILING_VARIANTS]);
    if (kernels->program)
        clReleaseProgram(kernels->program);
    if (kernels->queue)
        clReleaseCommandQueue(kernels->queue);
}
