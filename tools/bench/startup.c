/* Whole processes: the README's example with its kernels cached, beside one that only creates an OpenCL
 * context and a queue. */
#include "startup.h"

#include "../cli/commands.h"
#include "../os/system.h"
#include "areas.h"
#include "base/os_draft.h"
#include "stopwatch.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The main() of examples/quickstart.c. */
int quickstart(void);

typedef enum role {
    EXAMPLE,
    BARE_CONTEXT,
    COUNT_COMPILES,
    ROLES
} role;

static const char *const role_names[ROLES] = {"example", "context", "compiles"};

enum {
    MOST_LISTED = 64,
    TEXT_BYTES = 256
};

static bool has_driver(cl_device_id device, const char *driver)
{
    char version[TEXT_BYTES] = "";
    clGetDeviceInfo(device, CL_DRIVER_VERSION, sizeof version, version, NULL);
    return strstr(version, driver) != NULL;
}

/* Any device of the driver will do, since what it costs to start is the driver. */
static cl_device_id find_device(const char *driver)
{
    cl_platform_id platforms[MOST_LISTED];
    cl_uint count = 0;
    clGetPlatformIDs(MOST_LISTED, platforms, &count);
    for (cl_uint i = 0; i < count && i < MOST_LISTED; i++) {
        cl_device_id device;
        if (clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, 1, &device, NULL) == CL_SUCCESS &&
            has_driver(device, driver))
            return device;
    }
    return NULL;
}

static bool create_bare_context(const char *driver)
{
    cl_int code = CL_DEVICE_NOT_FOUND;
    cl_device_id device = find_device(driver);
    cl_context context = device ? clCreateContext(NULL, 1, &device, NULL, NULL, &code) : NULL;
    cl_command_queue queue = context ? clCreateCommandQueue(context, device, 0, &code) : NULL;
    if (queue)
        clReleaseCommandQueue(queue);
    if (context)
        clReleaseContext(context);
    return check_opencl("starting", code);
}

static bool print_compiles(void)
{
    evcl_context *ctx;
    evcl_queue *q;
    evcl_array x = {0}, total = {0};
    evcl_counters counters = {.size = sizeof counters};
    if (!check_unqueued(evcl_context_create(&ctx, NULL)))
        return false;
    bool ok = check_unqueued(evcl_queue_create(&q, ctx, NULL));
    if (ok) {
        evcl_event filled = evcl_full(q, &x, EVCL_FLOAT32, EVCL_SHAPE(100), evcl_int(1), NULL);
        evcl_sum(q, &total, x, NULL, EVCL_AFTER(filled));
    }
    ok = ok && finish(q) && check_unqueued(evcl_context_counters(ctx, &counters));
    printf("%llu\n", (unsigned long long)counters.compiles);
    evcl_context_destroy(ctx);
    return ok;
}

int startup_child(int argc, char **argv)
{
    if (argc == 3 && set_environment("EVCL_DEVICE", argv[1])) {
        if (strcmp(argv[0], role_names[EXAMPLE]) == 0)
            return quickstart();
        if (strcmp(argv[0], role_names[BARE_CONTEXT]) == 0)
            return create_bare_context(argv[2]) ? EXIT_SUCCESS : EXIT_FAILURE;
        if (strcmp(argv[0], role_names[COUNT_COMPILES]) == 0)
            return print_compiles() ? EXIT_SUCCESS : EXIT_FAILURE;
    }
    return fputs("evcl bench: " CHILD_OPTION " is only for the benchmark's own use\n", stderr), EXIT_USAGE;
}

/* The Khronos loader cuts this variable short as it reads it, so children would see only the first driver. */
#define DRIVER_LIST "OCL_ICD_FILENAMES"
static char *driver_list;

void startup_note_environment(void)
{
    const char *drivers = getenv(DRIVER_LIST);
    driver_list = drivers ? strdup(drivers) : NULL;
}

typedef struct children {
    char device[16];
    evcl_device_info info;
} children;

/* Runs a child to its end, and gives the number that it printed, or 0. */
static bool play(const children *work, role played, long *printed)
{
    const char *const arguments[] = {"bench",      CHILD_OPTION,      role_names[played],
                                     work->device, work->info.driver, NULL};
    char output[TEXT_BYTES] = "";
    const int file = evi_os_temporary_file();
    if (file < 0)
        return fprintf(stderr, "evcl bench: cannot make a temporary file: %s\n", evi_os_error_text()), false;
    const child_ending ending = run_child(arguments, file, -1, 0);
    const bool was_read = evi_os_seek(file, 0) && evi_os_read(file, output, sizeof output - 1) >= 0;
    evi_os_close(file);
    *printed = strtol(output, NULL, 10);
    return (was_read && ending.how == CHILD_EXITED && ending.status == 0) ||
           (fputs("evcl bench: a child process failed\n", stderr), false);
}

static bool run_process(const void *subject, int played)
{
    long printed;
    return play(subject, (role)played, &printed) &&
           check_result(played != EXAMPLE || printed == 15000, "the example");
}

bool bench_startup(const ceiling *kernels, int repeats)
{
    children work = {.info.size = sizeof work.info};
    int index;
    long compiles;
    double seconds[2];
    if (!check_unqueued(evcl_device_choose(kernels->data->device, &index)) ||
        !check_unqueued(evcl_device_describe(index, &work.info)))
        return false;
    if (driver_list)
        set_environment(DRIVER_LIST, driver_list);
    snprintf(work.device, sizeof work.device, "%d", index);
    const entrant entrants[] = {{run_process, &work, EXAMPLE}, {run_process, &work, BARE_CONTEXT}};
    if (!race(entrants, 2, repeats, seconds) || !run_process(&work, COUNT_COMPILES) ||
        !play(&work, COUNT_COMPILES, &compiles))
        return false;
    report((finding){.seconds = seconds[0],
                     .rival = "bare context",
                     .rival_seconds = seconds[1],
                     .unit = "ms more",
                     .figure = 1e3 * (seconds[0] - seconds[1])},
           "startup");
    report((finding){.unit = "kernels compiled", .figure = (double)compiles}, "second_process");
    return true;
}
