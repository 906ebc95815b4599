/* `evcl bench`: times each job and its ceiling in turns, so that a noisy machine slows both alike. */
#include "../commands.h"
#include "jobs.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum {
    MOST_REPEATS = 999,
    WARM_UP_ROUNDS = 2
};

typedef struct options {
    const char *device;
    int log2_count, repeats;
    char **names; /* of the jobs to run; none for all */
    int name_count;
} options;

static void print_usage(FILE *stream)
{
    fputs("usage: evcl bench [--device DEVICE] [--size LOG2] [--repeats COUNT] [JOB...]\n"
          "\n"
          "Checks each job, then times it beside the fastest hand-written kernel that moves the same bytes.\n"
          "A name that ends in +1 is the job on views at an odd offset.\n"
          "\n"
          "  --size LOG2      2^LOG2 elements, from 12 to 31; by default 24 on a CPU and up to 28 on a GPU\n"
          "  --repeats COUNT  take the median of this many runs; by default 15\n"
          "\n"
          "Jobs:",
          stream);
    for (const job *listed = jobs; listed->name; listed++)
        fprintf(stream, " %s", listed->name);
    fputc('\n', stream);
}

static bool parse_number(const char *option, const char *text, int low, int high, int *value)
{
    char *end;
    long number = strtol(text, &end, 10);
    *value = (int)number;
    if (*end || number < low || number > high)
        return fprintf(stderr, "evcl bench: %s takes a number from %d to %d, not '%s'\n", option, low, high,
                       text),
               false;
    return true;
}

static bool is_job(const char *name)
{
    for (const job *listed = jobs; listed->name; listed++)
        if (strcmp(listed->name, name) == 0)
            return true;
    return false;
}

static bool parse_options(int argc, char **argv, options *parsed)
{
    *parsed = (options){.repeats = 15, .names = argv};
    for (int i = 0; i < argc; i++) {
        const char *word = argv[i], *value = i + 1 < argc ? argv[i + 1] : "";
        bool valid = true;
        if (is_job(word)) {
            parsed->names[parsed->name_count++] = argv[i];
            continue;
        }
        if (strcmp(word, "--size") == 0)
            valid = parse_number(word, value, 12, 31, &parsed->log2_count);
        else if (strcmp(word, "--repeats") == 0)
            valid = parse_number(word, value, 1, MOST_REPEATS, &parsed->repeats);
        else if (strcmp(word, "--device") == 0 && *value)
            parsed->device = value;
        else
            valid =
                (fprintf(stderr, "evcl bench: '%s' is neither a job nor a complete option\n", word), false);
        if (!valid)
            return false;
        i++;
    }
    return true;
}

static bool is_selected(const options *chosen, const job *candidate)
{
    for (int i = 0; i < chosen->name_count; i++)
        if (strcmp(chosen->names[i], candidate->name) == 0)
            return true;
    return chosen->name_count == 0;
}

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static int ascending(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double median(double *values, int count)
{
    qsort(values, (size_t)count, sizeof *values, ascending);
    return values[count / 2];
}

/* A whole call as a user sees it: allocating the result, waiting for it and freeing it. */
static bool run_once(const job *timed, const operands *in, bool check)
{
    evcl_array result;
    timed->run(in, &result);
    bool done = evcl_finish(in->q) == EVCL_OK;
    if (!done)
        fprintf(stderr, "%s\n", evcl_message(in->q));
    done = done && (!check || job_check(timed, in, result));
    evcl_free(&result);
    return done;
}

static bool measure(const job *timed, const ceiling *kernels, bool odd, int repeats)
{
    double seconds[1 + CEILING_VARIANTS][WARM_UP_ROUNDS + MOST_REPEATS];
    const operands in = operands_of(kernels->data, odd);
    /* An earlier job may have left the right answer in z. */
    evcl_fill(in.q, EVCL_OUT(kernels->data->z), evcl_float(NAN), NULL);
    if (!run_once(timed, &in, true))
        return false;
    for (int round = 0; round < WARM_UP_ROUNDS + repeats; round++)
        for (int entrant = 0; entrant <= CEILING_VARIANTS; entrant++) {
            double start = now();
            if (!(entrant ? ceiling_run(kernels, timed->moves, entrant - 1) : run_once(timed, &in, false)))
                return false;
            seconds[entrant][round] = now() - start;
        }
    double ours = median(seconds[0] + WARM_UP_ROUNDS, repeats), best = INFINITY;
    for (int entrant = 1; entrant <= CEILING_VARIANTS; entrant++)
        best = fmin(best, median(seconds[entrant] + WARM_UP_ROUNDS, repeats));
    double gigabytes = (double)in.count * traffic_bytes(timed->moves) / 1e9;
    printf("%s%-*s %9.3f %9.1f %13.1f %6.0f%%\n", timed->name, 14 - (int)strlen(timed->name), odd ? "+1" : "",
           ours * 1e3, gigabytes / ours, gigabytes / best, 100 * best / ours);
    fflush(stdout);
    return true;
}

static int default_size(const evcl_device_info *info)
{
    int log2_count = info->type == EVCL_DEVICE_GPU ? 28 : 24;
    while (log2_count > 12 && (UINT64_C(8) << log2_count > info->largest_buffer_bytes ||
                               UINT64_C(24) << log2_count > info->memory_bytes))
        log2_count--;
    return log2_count;
}

static bool run_jobs(const options *chosen, const evcl_device_info *info)
{
    workload data;
    ceiling kernels = {0};
    int log2_count = chosen->log2_count ? chosen->log2_count : default_size(info);
    bool ok = workload_open(&data, chosen->device, log2_count) && ceiling_open(&kernels, &data);
    if (ok) {
        printf("%s (%s, driver %s), %s schedule, 2^%d float32 elements, median of %d\n", info->name,
               info->platform, info->driver,
               evcl_context_schedule(data.ctx) == EVCL_SCHEDULE_GPU ? "GPU" : "CPU", log2_count,
               chosen->repeats);
        printf("%-14s %9s %9s %13s %7s\n", "job", "ms", "GB/s", "ceiling GB/s", "ratio");
    }
    for (const job *timed = jobs; ok && timed->name; timed++)
        if (is_selected(chosen, timed))
            ok = measure(timed, &kernels, false, chosen->repeats) &&
                 measure(timed, &kernels, true, chosen->repeats);
    ceiling_close(&kernels);
    workload_close(&data);
    return ok;
}

int bench_command(int argc, char **argv)
{
    options chosen;
    if (argc > 0 && (strcmp(argv[0], "--help") == 0 || strcmp(argv[0], "-h") == 0))
        return print_usage(stdout), EXIT_SUCCESS;
    if (!parse_options(argc, argv, &chosen))
        return print_usage(stderr), EXIT_USAGE;
    int index;
    evcl_device_info info = {.size = sizeof info};
    if (evcl_device_choose(chosen.device, &index) != EVCL_OK || evcl_device_describe(index, &info) != EVCL_OK)
        return fprintf(stderr, "%s\n", evcl_message(NULL)), EXIT_FAILURE;
    return run_jobs(&chosen, &info) ? EXIT_SUCCESS : EXIT_FAILURE;
}
