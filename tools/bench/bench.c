/* `evcl bench`: its options, and each job beside its ceiling. */
#include "../cli/commands.h"
#include "../cli/options.h"
#include "areas.h"
#include "jobs.h"
#include "startup.h"
#include "stopwatch.h"
#include "sweep.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define USUAL_JOBS "usual"

typedef struct area {
    const char *name;
    bool (*run)(const ceiling *kernels, int repeats);
    bool by_default;
} area;

static const area areas[] = {
    {"snippets", bench_snippets, true},
    {"recurrence", bench_recurrence, true},
    {"scans", bench_scans, true},
    {"selection", bench_selection, true},
    {"sorting", bench_sorting, true},
    {"indexing", bench_indexing, true},
    {"shaping", bench_shaping, true},
    {"random", bench_random, true},
    {"fft", bench_fft, true},
    {"matmul", bench_matmul, true},
    {"convolution", bench_convolution, true},
    {"chains", bench_chains, true},
    {"small_adds", bench_small_adds, true},
    {"launch", bench_launch, true},
    {"transfers", bench_transfers, true},
    {"devices", bench_devices, true},
    {"startup", bench_startup, true},
    {"footprint", bench_footprint, true},
    {"scaling", bench_scaling, true},
    {"networks", bench_networks, false},
    {"sweep", bench_sweep, false},
    {"ways", bench_ways, false},
    {"bookkeeping", bench_bookkeeping, false},
    {"loops", bench_loops, false},
    {"memory", bench_memory, false},
    {0},
};

typedef struct options {
    const char *device, *data_folder;
    int log2_count, repeats;
    bool json;
    char **names; /* of the jobs to run; none for all */
    int name_count;
} options;

static void print_usage(FILE *stream)
{
    fputs("usage: evcl bench [--device DEVICE] [--size LOG2] [--repeats COUNT] [--json] [--save-data FOLDER] "
          "[JOB...]\n"
          "\n"
          "Checks each job, then times it beside the fastest hand-written kernel that moves the same bytes.\n"
          "A name that ends in +1 is the job on views at an odd offset.\n"
          "\n"
          "  --size LOG2      2^LOG2 elements, from 12 to 31; by default 24 on a CPU and up to 28 on a GPU\n"
          "  --repeats COUNT  take the median of this many runs; by default 15, and fewer of a slow job\n"
          "  --json           print an object for the device, then one for each job, each on its own line\n"
          "  --save-data FOLDER  write the inputs there, for other programs to time the same jobs\n"
          "\n"
          "Jobs:",
          stream);
    for (const job *listed = jobs; listed->name; listed++)
        fprintf(stream, " %s", listed->name);
    for (const area *listed = areas; listed->name; listed++)
        fprintf(stream, listed->by_default ? " %s" : " (%s)", listed->name);
    fputs("\nThose in brackets are long, and only run when they are named. \"" USUAL_JOBS
          "\" names all the others.\n"
          "The sweep ranks awkward layouts and dtypes by their distance from the ceiling.\n"
          "sweep:PATTERN, with * and ?, picks some of them.\n",
          stream);
}

static bool is_job(const char *name)
{
    for (const job *listed = jobs; listed->name; listed++)
        if (strcmp(listed->name, name) == 0)
            return true;
    for (const area *listed = areas; listed->name; listed++)
        if (strcmp(listed->name, name) == 0)
            return true;
    return strcmp(name, USUAL_JOBS) == 0;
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
        if (sweep_select(word)) {
            static char sweep[] = "sweep";
            parsed->names[parsed->name_count++] = sweep;
            continue;
        }
        if (strcmp(word, "--json") == 0) {
            parsed->json = true;
            continue;
        }
        if (strcmp(word, "--size") == 0)
            valid = parse_option_number("bench", word, value, 12, 31, &parsed->log2_count);
        else if (strcmp(word, "--repeats") == 0)
            valid = parse_option_number("bench", word, value, 1, MOST_REPEATS, &parsed->repeats);
        else if (strcmp(word, "--device") == 0 && *value)
            parsed->device = value;
        else if (strcmp(word, "--save-data") == 0 && *value)
            parsed->data_folder = value;
        else
            valid =
                (fprintf(stderr, "evcl bench: '%s' is neither a job nor a complete option\n", word), false);
        if (!valid)
            return false;
        i++;
    }
    return true;
}

static bool is_selected(const options *chosen, const char *name, bool by_default)
{
    for (int i = 0; i < chosen->name_count; i++)
        if (strcmp(chosen->names[i], name) == 0 || (by_default && strcmp(chosen->names[i], USUAL_JOBS) == 0))
            return true;
    return by_default && chosen->name_count == 0;
}

/* A whole call as a user sees it: allocating the result, waiting for it and freeing it. */
static bool run_once(const job *timed, const operands *in, bool check)
{
    evcl_array result;
    timed->run(in, &result);
    bool done = finish(in->q) && (!check || job_check(timed, in, result));
    evcl_free(&result);
    return done;
}

typedef struct trial {
    const job *timed;
    const operands *in;
    const ceiling *kernels;
} trial;

static bool run_ours(const void *subject, int variant)
{
    const trial *both = subject;
    (void)variant;
    return run_once(both->timed, both->in, false);
}

static bool run_ceiling(const void *subject, int variant)
{
    const trial *both = subject;
    return ceiling_run(both->kernels, both->timed->moves, variant);
}

static bool measure(const job *timed, const ceiling *kernels, bool odd, int repeats)
{
    double seconds[1 + CEILING_VARIANTS];
    const operands in = operands_of(kernels->data, odd);
    /* An earlier job may have left the right answer in z. */
    evcl_fill(in.q, EVCL_OUT(kernels->data->z), evcl_float(NAN), NULL);
    if (!run_once(timed, &in, true))
        return false;
    const trial both = {timed, &in, kernels};
    entrant entrants[1 + CEILING_VARIANTS] = {{run_ours, &both, 0}};
    for (int variant = 0; variant < CEILING_VARIANTS; variant++)
        entrants[1 + variant] = (entrant){run_ceiling, &both, variant};
    if (!race(entrants, 1 + CEILING_VARIANTS, repeats, seconds))
        return false;
    double best = INFINITY, more = 1 + timed->also_written;
    for (int variant = 0; variant < CEILING_VARIANTS; variant++)
        best = fmin(best, seconds[1 + variant]);
    report((finding){.seconds = seconds[0],
                     .bytes = (double)in.count * traffic_bytes(timed->moves) * more,
                     .rival = "ceiling",
                     .rival_seconds = best * more},
           "%s%s", timed->name, odd ? "+1" : "");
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
    bool ok = workload_open(&data, chosen->device, log2_count) &&
              (!chosen->data_folder || workload_save(&data, chosen->data_folder)) &&
              ceiling_open(&kernels, &data);
    if (ok)
        report_begin(chosen->json, data.ctx, log2_count, chosen->repeats);
    report_area("basic");
    for (const job *timed = jobs; ok && timed->name; timed++)
        if (is_selected(chosen, timed->name, true))
            ok = measure(timed, &kernels, false, chosen->repeats) &&
                 measure(timed, &kernels, true, chosen->repeats);
    for (const area *timed = areas; ok && timed->name; timed++)
        if (is_selected(chosen, timed->name, timed->by_default)) {
            report_area(timed->name);
            ok = timed->run(&kernels, chosen->repeats);
        }
    ceiling_close(&kernels);
    workload_close(&data);
    return ok;
}

int bench_command(int argc, char **argv)
{
    options chosen;
    if (argc > 0 && (strcmp(argv[0], "--help") == 0 || strcmp(argv[0], "-h") == 0))
        return print_usage(stdout), EXIT_SUCCESS;
    if (argc > 0 && strcmp(argv[0], CHILD_OPTION) == 0)
        return startup_child(argc - 1, argv + 1);
    if (!parse_options(argc, argv, &chosen))
        return print_usage(stderr), EXIT_USAGE;
    startup_note_environment();
    int index;
    evcl_device_info info = {.size = sizeof info};
    if (evcl_device_choose(chosen.device, &index) != EVCL_OK || evcl_device_describe(index, &info) != EVCL_OK)
        return fprintf(stderr, "%s\n", evcl_message(NULL)), EXIT_FAILURE;
    return run_jobs(&chosen, &info) ? EXIT_SUCCESS : EXIT_FAILURE;
}
