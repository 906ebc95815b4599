/* DLPack, through its own header, with the other library played by raw OpenCL. */
#include "support/device.h"

#include <dlpack/dlpack.h>
#include <pthread.h>

#ifndef DLPACK_MAJOR_VERSION /* a header from before 1.0, as Debian 12 has */
typedef struct DLManagedTensorVersioned {
    struct {
        uint32_t major, minor;
    } version;
    void *manager_ctx;
    void (*deleter)(struct DLManagedTensorVersioned *self);
    uint64_t flags;
    DLTensor dl_tensor;
} DLManagedTensorVersioned;
#define DLPACK_FLAG_BITMASK_READ_ONLY 1
#endif

enum {
    BOOL_CODE = 6 /* kDLBool, which such a header lacks too */
};

static int deletions;

static void count_deletion(DLManagedTensorVersioned *self)
{
    (void)self;
    counters(); /* which would hang if the context were locked */
    deletions++;
}

static void count_legacy_deletion(DLManagedTensor *self)
{
    (void)self;
    deletions++;
}

/* The int32 numbers from 0 to 1023. */
static cl_mem new_buffer(cl_mem_flags flags)
{
    int32_t values[1024];
    for (int32_t i = 0; i < (int32_t)COUNT(values); i++)
        values[i] = i;
    cl_mem buffer =
        clCreateBuffer(evcl_context_cl(ctx), flags | CL_MEM_COPY_HOST_PTR, sizeof values, values, NULL);
    require(buffer);
    return buffer;
}

#define LENGTHS(...) ((int64_t[]){__VA_ARGS__})
#define INT32_TENSOR(buffer, ...) \
    ((DLTensor){.data = (buffer), .device = {kDLOpenCL, 0}, .dtype = {kDLInt, 32, 1}, __VA_ARGS__})

static DLManagedTensorVersioned managed(DLTensor tensor)
{
    return (DLManagedTensorVersioned){.version = {1, 3}, .deleter = count_deletion, .dl_tensor = tensor};
}

/* Element (row, column) of a float32 tensor, read without evcl once `after` has completed. */
static float raw_element(const DLTensor *tensor, int64_t row, int64_t column, cl_event after)
{
    cl_context context;
    cl_device_id devices[16];
    float value;
    require(clGetMemObjectInfo(tensor->data, CL_MEM_CONTEXT, sizeof(cl_context), &context, NULL) ==
                CL_SUCCESS &&
            clGetContextInfo(context, CL_CONTEXT_DEVICES, sizeof devices, devices, NULL) == CL_SUCCESS);
    cl_command_queue queue = clCreateCommandQueue(context, devices[tensor->device.device_id], 0, NULL);
    int64_t at = (int64_t)tensor->byte_offset + 4 * (row * tensor->strides[0] + column * tensor->strides[1]);
    require(clEnqueueReadBuffer(queue, tensor->data, CL_TRUE, (size_t)at, sizeof value, &value, after != NULL,
                                after ? &after : NULL, NULL) == CL_SUCCESS);
    clReleaseCommandQueue(queue);
    return value;
}

TEST(an_exported_view_is_read_by_raw_opencl)
{
    evcl_array x = ramp(EVCL_FLOAT32, EVCL_SHAPE(3, 4), 0, 0);
    const float values[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11};
    evcl_event gate = evcl_gate_create(ctx);
    evcl_upload(q, &x, EVCL_FLOAT32, EVCL_SHAPE(3, 4), values, sizeof values, EVCL_AFTER(gate));
    DLManagedTensorVersioned *versioned;
    DLManagedTensor *legacy;
    evcl_array view = evcl_slice(part(x, 1, 3), 1, EVCL_NONE, EVCL_NONE, -2);
    assert_held(evcl_to_dlpack(q, &versioned, view, NULL));
    cl_event ready;
    assert_ok(evcl_event_export(&ready, ctx, evcl_to_dlpack_legacy(q, &legacy, view, NULL)));
    assert_ok(evcl_gate_open(gate));

    require(versioned->version.major == 1 && versioned->flags == 0);
    const DLTensor tensors[] = {versioned->dl_tensor, legacy->dl_tensor};
    for (size_t i = 0; i < COUNT(tensors); i++) {
        const DLTensor *tensor = &tensors[i];
        require(tensor->device.device_type == kDLOpenCL && tensor->ndim == 2);
        require(tensor->shape[0] == 2 && tensor->shape[1] == 2);
        require(raw_element(tensor, 0, 0, ready) == 7 && raw_element(tensor, 0, 1, ready) == 5);
        require(raw_element(tensor, 1, 0, ready) == 11 && raw_element(tensor, 1, 1, ready) == 9);
    }
    clReleaseEvent(ready);
    versioned->deleter(versioned);
    legacy->deleter(legacy);
}

TEST(every_dtype_has_its_code_both_ways)
{
    static const struct {
        evcl_dtype dtype;
        uint8_t code, bits;
    } cases[] = {
        {EVCL_BOOL, BOOL_CODE, 8},        {EVCL_INT8, kDLInt, 8},         {EVCL_INT16, kDLInt, 16},
        {EVCL_INT32, kDLInt, 32},         {EVCL_INT64, kDLInt, 64},       {EVCL_UINT8, kDLUInt, 8},
        {EVCL_UINT16, kDLUInt, 16},       {EVCL_UINT32, kDLUInt, 32},     {EVCL_UINT64, kDLUInt, 64},
        {EVCL_FLOAT16, kDLFloat, 16},     {EVCL_BFLOAT16, kDLBfloat, 16}, {EVCL_FLOAT32, kDLFloat, 32},
        {EVCL_COMPLEX64, kDLComplex, 64}, {EVCL_FLOAT64, kDLFloat, 64},   {EVCL_COMPLEX128, kDLComplex, 128}};
    for (size_t i = 0; i < COUNT(cases) - (device_info().has_float64 ? 0 : 2); i++) {
        note_case("%s", evcl_dtype_name(cases[i].dtype));
        evcl_array x = {0}, back = {0};
        DLManagedTensor *tensor;
        evcl_empty(q, &x, cases[i].dtype, EVCL_SHAPE(3), NULL);
        assert_ok(evcl_wait(evcl_to_dlpack_legacy(q, &tensor, evcl_index(x, 0, 2), NULL)));
        const DLDataType type = tensor->dl_tensor.dtype;
        require(type.code == cases[i].code && type.bits == cases[i].bits && type.lanes == 1);
        require(tensor->dl_tensor.ndim == 0 && tensor->dl_tensor.byte_offset == 2U * cases[i].bits / 8);
        assert_ok(evcl_wait(evcl_from_dlpack_legacy(q, &back, tensor, NULL)));
        require(back.dtype == cases[i].dtype && back.ndim == 0 && back.offset == 2);
        require(evcl_array_cl(back) == evcl_array_cl(x));
        evcl_free(&x);
        evcl_free(&back);
        require(pool_stats().used_bytes == 0);
    }
}

static void *delete_tensor(void *tensor)
{
    ((DLManagedTensorVersioned *)tensor)->deleter(tensor);
    return NULL;
}

static void delete_on_another_thread(DLManagedTensorVersioned *tensor)
{
    pthread_t thread;
    require(pthread_create(&thread, NULL, delete_tensor, tensor) == 0 && pthread_join(thread, NULL) == 0);
}

TEST(a_tensor_outlives_its_array_and_its_context)
{
    for (int destroy_context = 0; destroy_context < 2; destroy_context++) {
        evcl_array x = ramp(EVCL_FLOAT32, EVCL_SHAPE(2, 2), 5, 1);
        DLManagedTensorVersioned *tensor;
        assert_ok(evcl_wait(evcl_to_dlpack(q, &tensor, x, NULL)));
        evcl_free(&x);
        if (destroy_context)
            use_context(NULL);
        evcl_array next =
            ramp(EVCL_FLOAT32, EVCL_SHAPE(2, 2), 0, 0); /* would take the buffer, if it were free */
        require(raw_element(&tensor->dl_tensor, 1, 1, NULL) == 8);
        evcl_free(&next);
        delete_on_another_thread(tensor);
        require(pool_stats().used_bytes == 0);
    }
}

TEST(imports_follow_offsets_and_strides)
{
    cl_mem buffer = new_buffer(CL_MEM_READ_WRITE);
    cl_mem half =
        clCreateSubBuffer(buffer, 0, CL_BUFFER_CREATE_TYPE_REGION, &(cl_buffer_region){2048, 2048}, NULL);
    DLManagedTensor tensors[] = {
        {.dl_tensor = INT32_TENSOR(buffer, .ndim = 2, .shape = LENGTHS(2, 2), .byte_offset = 12)},
        {.dl_tensor = INT32_TENSOR(buffer, .ndim = 2, .shape = LENGTHS(2, 2), .strides = LENGTHS(-1, 10),
                                   .byte_offset = 4)},
        {.dl_tensor = INT32_TENSOR(half, .ndim = 2, .shape = LENGTHS(1, 2), .strides = LENGTHS(INT64_MIN, 1),
                                   .byte_offset = 8)},
        {.dl_tensor = INT32_TENSOR(NULL, .ndim = 2, .shape = LENGTHS(0, 2))},
    };
    evcl_array x[COUNT(tensors)] = {0};
    for (size_t i = 0; i < COUNT(tensors); i++)
        evcl_from_dlpack_legacy(q, &x[i], &tensors[i], NULL);
    assert_values(x[0], 3, 4, 5, 6);
    assert_values(evcl_index(x[1], 1, 1), 11, 10);
    assert_values(x[2], 514, 515);
    assert_shape(x[3], 0, 2);

    DLManagedTensor *empty;
    assert_ok(evcl_wait(evcl_to_dlpack_legacy(q, &empty, part(x[0], 1, 1), NULL)));
    require(!empty->dl_tensor.data && empty->dl_tensor.byte_offset == 0 && empty->dl_tensor.shape[0] == 0);
    empty->deleter(empty);
    use_context(NULL); /* while the tensors are there */
    clReleaseMemObject(half);
    clReleaseMemObject(buffer);
}

TEST(work_follows_the_producer_and_the_deleter_follows_the_work)
{
    cl_mem buffer = new_buffer(CL_MEM_READ_WRITE);
    cl_command_queue queue = clCreateCommandQueue(evcl_context_cl(ctx), evcl_context_cl_device(ctx), 0, NULL);
    cl_event gate = clCreateUserEvent(evcl_context_cl(ctx), NULL), produced;
    const int32_t seven = 7;
    require(clEnqueueFillBuffer(queue, buffer, &seven, sizeof seven, 0, 8, 1, &gate, &produced) ==
            CL_SUCCESS);
    DLManagedTensorVersioned tensor = managed(INT32_TENSOR(buffer, .ndim = 1, .shape = LENGTHS(3)));
    evcl_array x = {0};
    int32_t values[3];
    deletions = 0;
    evcl_from_dlpack(q, &x, &tensor, EVCL_AFTER(evcl_event_import(ctx, produced)));
    evcl_event read = evcl_download(q, values, sizeof values, x, NULL);
    evcl_free(&x);
    assert_held(read);
    require(deletions == 0);
    clSetUserEventStatus(gate, CL_COMPLETE);
    assert_finishes(q);
    require(deletions == 1 && values[0] == 7 && values[1] == 7 && values[2] == 2);
    clReleaseEvent(gate);
    clReleaseEvent(produced);
    clReleaseCommandQueue(queue);
    clReleaseMemObject(buffer);
}

TEST(the_deleter_waits_for_every_user_of_the_tensor)
{
    cl_mem buffer = new_buffer(CL_MEM_READ_WRITE);
    DLManagedTensor tensor = {INT32_TENSOR(buffer, .ndim = 1, .shape = LENGTHS(2)), NULL,
                              count_legacy_deletion};
    evcl_array x = {0}, neighbour = {0};
    deletions = 0;
    evcl_from_dlpack_legacy(q, &neighbour, &tensor, NULL);
    evcl_from_dlpack_legacy(q, &x, &tensor, NULL);

    evcl_recording *recording;
    int32_t values[2];
    assert_ok(evcl_record_begin(q));
    evcl_download(q, values, sizeof values, x, NULL);
    assert_ok(evcl_record_end(q, &recording));
    evcl_free(&x);
    require(deletions == 0);
    evcl_recording_destroy(recording);
    require(deletions == 1); /* whereas another array over the buffer does not hold it up */

    DLManagedTensorVersioned *passed_on;
    evcl_from_dlpack_legacy(q, &x, &tensor, NULL);
    evcl_to_dlpack(q, &passed_on, x, NULL);
    evcl_free(&x);
    assert_finishes(q);
    require(deletions == 1);
    use_context(NULL);
    require(deletions == 2); /* the neighbour */
    passed_on->deleter(passed_on);
    require(deletions == 3);
    clReleaseMemObject(buffer);
}

TEST(read_only_crosses_both_ways)
{
    cl_mem buffer = new_buffer(CL_MEM_READ_ONLY);
    DLManagedTensorVersioned own = managed(INT32_TENSOR(buffer, .ndim = 0)), *tensor;
    DLManagedTensor *legacy;
    evcl_array x = {0}, y = {0};
    evcl_from_dlpack(q, &x, &own, NULL);
    require(x.flags == EVCL_ARRAY_READ_ONLY);
    evcl_free(&x);
    clReleaseMemObject(buffer);

    x = evcl_broadcast_to(FLOATS(1, 2), EVCL_SHAPE(3, 2));
    assert_refused(evcl_to_dlpack_legacy(q, &legacy, x, NULL), EVCL_ERROR_ARGUMENT, "read-only");
    require(!legacy);
    assert_ok(evcl_wait(evcl_to_dlpack(q, &tensor, x, NULL)));
    require(tensor->flags == DLPACK_FLAG_BITMASK_READ_ONLY && tensor->dl_tensor.strides[0] == 0);
    evcl_from_dlpack(q, &y, tensor, NULL);
    assert_refused(evcl_fill(q, EVCL_OUT(evcl_index(y, 0, 0)), evcl_int(0), NULL), EVCL_ERROR_ARGUMENT,
                   "read-only");
    assert_values(evcl_index(y, 0, 2), 1, 2);
}

TEST(bad_tensors_are_refused_and_stay_the_callers)
{
    cl_mem buffer = new_buffer(CL_MEM_READ_WRITE), write_only = new_buffer(CL_MEM_WRITE_ONLY);
    const DLDevice opencl = {kDLOpenCL, 0};
    const struct {
        DLTensor tensor;
        evcl_status status;
        const char *cause;
    } cases[] = {
        {{.data = &deletions, .device = {kDLCPU, 0}, .dtype = {kDLInt, 32, 1}},
         EVCL_ERROR_UNSUPPORTED,
         "kDLOpenCL"},
        {{.data = buffer, .device = opencl, .dtype = {kDLBfloat, 32, 1}}, EVCL_ERROR_DTYPE, "type code 4"},
        {{.data = buffer, .device = opencl, .dtype = {kDLFloat, 32, 4}}, EVCL_ERROR_DTYPE, "4 lanes"},
        {{.data = buffer, .device = opencl, .dtype = {kDLInt, 12, 1}}, EVCL_ERROR_DTYPE, "12 bits"},
        {{.data = buffer, .device = opencl, .dtype = {kDLInt, 0, 1}}, EVCL_ERROR_DTYPE, "0 bits"},
        {INT32_TENSOR(buffer, .ndim = 17), EVCL_ERROR_SHAPE, "17 axes"},
        {INT32_TENSOR(buffer, .ndim = -1), EVCL_ERROR_SHAPE, "-1 axes"},
        {INT32_TENSOR(buffer, .ndim = 1), EVCL_ERROR_ARGUMENT, "shape is NULL"},
        {INT32_TENSOR(buffer, .ndim = 1, .shape = LENGTHS(-2)), EVCL_ERROR_SHAPE, ""},
        {INT32_TENSOR(NULL, .ndim = 0), EVCL_ERROR_ARGUMENT, "data is NULL"},
        {INT32_TENSOR(write_only, .ndim = 0), EVCL_ERROR_ARGUMENT, "write-only"},
        {INT32_TENSOR(buffer, .byte_offset = 2), EVCL_ERROR_ARGUMENT, "not aligned"},
        {INT32_TENSOR(buffer, .byte_offset = 4096), EVCL_ERROR_BOUNDS, "outside"},
        {INT32_TENSOR(buffer, .byte_offset = UINT64_MAX - 3), EVCL_ERROR_BOUNDS, "outside"},
        {INT32_TENSOR(buffer, .ndim = 1, .shape = LENGTHS(1025)), EVCL_ERROR_BOUNDS, "outside"},
        {INT32_TENSOR(buffer, .ndim = 1, .shape = LENGTHS(2), .strides = LENGTHS(-1)), EVCL_ERROR_BOUNDS,
         "outside"},
        {INT32_TENSOR(buffer, .ndim = 1, .shape = LENGTHS(3), .strides = LENGTHS(INT64_MAX)),
         EVCL_ERROR_BOUNDS, "outside"},
    };
    evcl_array x = {0};
    deletions = 0;
    for (size_t i = 0; i < COUNT(cases); i++) {
        note_case("case %zu", i);
        DLManagedTensorVersioned tensor = managed(cases[i].tensor);
        assert_refused(evcl_from_dlpack(q, &x, &tensor, NULL), cases[i].status, cases[i].cause);
    }
    DLManagedTensorVersioned tensor = managed(INT32_TENSOR(buffer, .ndim = 0)), *none;
    assert_refused(evcl_from_dlpack(q, NULL, &tensor, NULL), EVCL_ERROR_ARGUMENT, "out is NULL");
    assert_refused(evcl_from_dlpack(q, &x, NULL, NULL), EVCL_ERROR_ARGUMENT, "tensor is NULL");
    assert_refused(evcl_to_dlpack(q, NULL, FLOATS(1), NULL), EVCL_ERROR_ARGUMENT, "tensor is NULL");
    assert_refused(evcl_to_dlpack(q, &none, evcl_int(1), NULL), EVCL_ERROR_ARGUMENT, "scalar");
    assert_refused(evcl_to_dlpack(q, &none, x, NULL), EVCL_ERROR_HANDLE, "zeroed");
    use_context(NULL);
    assert_refused(evcl_from_dlpack(q, &x, &tensor, NULL), EVCL_ERROR_HANDLE, "another OpenCL context");
    tensor.version.major = 2;
    assert_refused(evcl_from_dlpack(q, &x, &tensor, NULL), EVCL_ERROR_UNSUPPORTED, "DLPack 2");
    require(deletions == 0 && !x.dtype && !none);
    clReleaseMemObject(buffer);
    clReleaseMemObject(write_only);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(an_exported_view_is_read_by_raw_opencl),
        DEVICE_TEST(every_dtype_has_its_code_both_ways),
        DEVICE_TEST(a_tensor_outlives_its_array_and_its_context),
        DEVICE_TEST(imports_follow_offsets_and_strides),
        DEVICE_TEST(work_follows_the_producer_and_the_deleter_follows_the_work),
        DEVICE_TEST(the_deleter_waits_for_every_user_of_the_tensor),
        DEVICE_TEST(read_only_crosses_both_ways),
        DEVICE_TEST(bad_tensors_are_refused_and_stay_the_callers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
