/* Checks of the ways between host and device. They need no kernel. */
#include "check.h"

enum {
    SMALL = 3,
    LARGE = (1 << 20) + 1 /* past the size from which drivers treat a transfer differently */
};

static void round_trips(void)
{
    const int64_t lengths[] = {0, 1, 1000, LARGE};
    for (size_t k = 0; k < sizeof lengths / sizeof *lengths; k++) {
        const double *values = whole_numbers(lengths[k], 1, 1000);
        evcl_array x = to_device(I32, EVCL_SHAPE(lengths[k]), values);
        EXPECT("an upload and a download", x, lengths[k], EXACTLY, values[i]);
        if (lengths[k] > 1)
            EXPECT("a download at an offset", evcl_slice(x, 0, 7, EVCL_NONE, 1), lengths[k] - 7, EXACTLY,
                   values[i + 7]);
    }
}

/* A driver that blocks the caller hangs here, and one that reads the host's memory early uploads zeros. */
static void gated_transfers(void)
{
    evcl_queue *listed_only = new_queue(EVCL_DEPENDENCIES_EXPLICIT);
    for (int64_t length = SMALL; length <= LARGE; length += LARGE - SMALL) {
        const size_t bytes = (size_t)length * sizeof(float);
        float *sent = scratch(length, sizeof *sent), *passed = scratch(length, sizeof *passed);
        evcl_array x = {0}, y = {0};
        evcl_event gate = evcl_gate_create(ctx);
        evcl_event last =
            evcl_upload(listed_only, &x, F32, EVCL_SHAPE(length), sent, bytes, EVCL_AFTER(gate));
        last = evcl_download(listed_only, passed, bytes, x, EVCL_AFTER(last));
        last = evcl_upload(listed_only, &y, F32, EVCL_SHAPE(length), passed, bytes, EVCL_AFTER(last));
        expect_held("a transfer", last);
        for (int64_t i = 0; i < length; i++)
            sent[i] = (float)(i + 1);
        evcl_gate_open(gate);
        must_succeed(evcl_wait(last));
        EXPECT("host memory that was written before the gate opened", y, length, EXACTLY, i + 1);
    }
    must_finish(listed_only);
}

static void host_memory(void)
{
    const size_t bytes = LARGE * sizeof(float);
    void *memory;
    must_succeed(evcl_host_alloc(&memory, ctx, bytes));
    float *pinned = memory;
    evcl_mirror(q, fresh(), F32, EVCL_SHAPE(LARGE), pinned, NULL);
    must_finish(q);
    for (int i = 0; i < LARGE; i++)
        pinned[i] = (float)i;
    evcl_upload(q, &result, F32, EVCL_SHAPE(LARGE), pinned, bytes, NULL);
    EXPECT("a mirror of pinned memory", result, LARGE, EXACTLY, i);

    evcl_array x = VECTOR(F32, 1, 2, 3, 4);
    if (evcl_map(q, &memory, evcl_slice(x, 0, 1, 3, 1), EVCL_MAP_READ_WRITE, NULL) == EVCL_OK) {
        float *mapped = memory;
        mapped[0] *= 10;
        mapped[1] *= 10;
        evcl_unmap(q, mapped, NULL);
    }
    EXPECT_LIST("changes through a mapping", x, 1, 20, 30, 4);
}

static void foreign_work(void)
{
    evcl_array x = VECTOR(F32, 1, 2, 3, 4), y = VECTOR(F32, 0, 0, 0, 0);
    cl_event user = clCreateUserEvent(evcl_context_cl(ctx), NULL), exported;
    evcl_event imported = evcl_event_import(ctx, user);
    evcl_foreign foreign;
    const evcl_foreign_params uses = {sizeof uses, .read_count = 1, .reads = &x, .write_count = 1,
                                      .writes = &y};
    if (evcl_foreign_begin(q, &foreign, &uses, EVCL_AFTER(imported)) != EVCL_OK)
        must_finish(q);
    cl_int code = clEnqueueCopyBuffer(foreign.queue, evcl_array_cl(x), evcl_array_cl(y), 0, 0, evcl_nbytes(x),
                                      0, NULL, NULL);
    require(code == CL_SUCCESS, "clEnqueueCopyBuffer gave %d", code);
    evcl_event ended = evcl_foreign_end(q, &foreign, NULL);
    must_succeed(evcl_event_export(&exported, ctx, ended));
    expect_held("foreign work", ended);
    clSetUserEventStatus(user, CL_COMPLETE);
    code = clWaitForEvents(1, &exported);
    require(code == CL_SUCCESS, "clWaitForEvents on an exported event gave %d", code);
    clReleaseEvent(user);
    clReleaseEvent(exported);
    EXPECT_LIST("a copy by other OpenCL code", y, 1, 2, 3, 4);
}

const check transfer_checks[] = {
    {"transfers", "uploads and downloads, from no bytes to megabytes", round_trips},
    {"gated-transfers", "transfers neither block nor touch host memory behind a gate", gated_transfers},
    {"host-memory", "pinned, mirrored and mapped memory", host_memory},
    {"interop", "OpenCL's own events and commands among evcl's", foreign_work},
    {0},
};
