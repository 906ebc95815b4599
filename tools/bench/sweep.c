#include "sweep.h"

#include "report.h"
#include "stopwatch.h"
#include "sweep_check.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    SMALLEST_CEILING = 1 << 12 /* elements */
};

static bool selected[MOST_CASES], selective;

/* NOLINTNEXTLINE(misc-no-recursion): as deep as the name and the pattern are long */
static bool fits_pattern(const char *name, const char *pattern)
{
    if (*pattern == '*')
        return fits_pattern(name, pattern + strspn(pattern, "*")) ||
               (*name && fits_pattern(name + 1, pattern));
    return *name ? (*pattern == '?' || *pattern == *name) && fits_pattern(name + 1, pattern + 1) : !*pattern;
}

bool sweep_select(const char *word)
{
    static const char prefix[] = "sweep:";
    bool matches = false;
    for (int i = 0; strncmp(word, prefix, strlen(prefix)) == 0 && sweep_cases[i].name; i++)
        if (fits_pattern(sweep_cases[i].name, word + strlen(prefix)))
            selected[i] = selective = matches = true;
    return matches;
}

typedef struct trial {
    sweep_job job;
    evcl_queue *q;
    evcl_array x, y;
    ceiling kernels;
    traffic moves;
} trial;

static evcl_array operand_of(const sweep_job *job, evcl_array buffer, int k)
{
    return evcl_as_strided(evcl_slice(buffer, 0, job->offsets[k], EVCL_NONE, 1), job->shape, job->strides[k]);
}

static evcl_event enqueue(const trial *timed, evcl_array *out)
{
    const sweep_case *row = timed->job.row;
    const evcl_axes axes = row->axis == ALL_AXES ? EVCL_DEFAULT_AXES : EVCL_AXES(row->axis);
    const evcl_reduce_params *along = EVCL_PARAMS(reduce, .axes = axes);
    switch (row->operation) {
    case SWEEP_COPY:
        return evcl_copy(timed->q, out, timed->x, NULL);
    case SWEEP_ADD:
        return evcl_add(timed->q, out, timed->x, timed->y, NULL);
    case SWEEP_DOT:
        return evcl_vecdot(timed->q, out, timed->x, timed->y, along, NULL);
    case SWEEP_SUM:
        return evcl_sum(timed->q, out, timed->x, along, NULL);
    case SWEEP_MEAN:
        return evcl_mean(timed->q, out, timed->x, along, NULL);
    case SWEEP_MAX:
        return evcl_max(timed->q, out, timed->x, along, NULL);
    case SWEEP_ARGMAX:
        return evcl_argmax(timed->q, out, timed->x, along, NULL);
    case SWEEP_SCAN:
        return evcl_cumulative_sum(timed->q, out, timed->x, EVCL_PARAMS(cumulative_sum, .axes = axes), NULL);
    default:
        return evcl_sort(timed->q, out, timed->x, EVCL_PARAMS(sort, .axes = axes), NULL);
    }
}

/* Variant -1 is evcl's. */
static bool run(const void *subject, int variant)
{
    const trial *timed = subject;
    if (variant >= 0)
        return ceiling_run(&timed->kernels, timed->moves, variant);
    evcl_array result = {0};
    enqueue(timed, &result);
    evcl_free(&result);
    return finish(timed->q);
}

/* The hand-written kernel whose writes are the nearest share of its bytes. */
static traffic traffic_like(double read, double written, bool two_operands)
{
    return written < read / 8      ? (two_operands ? READ2 : READ)
           : written > read * 0.75 ? READ_WRITE
           : two_operands          ? READ2_WRITE
                                   : NARROW;
}

static bool resize_ceiling(const ceiling *kernels, traffic moves, int64_t count)
{
    cl_int code = CL_SUCCESS;
    for (int variant = 0; variant < CEILING_VARIANTS && code == CL_SUCCESS; variant++)
        code = clSetKernelArg(kernels->kernels[moves][variant], 3, sizeof count, &count);
    return check_opencl("resizing", code);
}

/* The ceiling runs on the nearest power of two, and its time is scaled to the job's bytes. */
static bool race_ceiling(trial *timed, const ceiling *kernels, int repeats, finding *found)
{
    workload resized = *kernels->data;
    double elements = found->bytes / traffic_bytes(timed->moves), seconds[1 + CEILING_VARIANTS];
    elements = fmax(elements, SMALLEST_CEILING);
    resized.count = (int64_t)fmin(exp2(round(log2(elements))), (double)resized.count);
    timed->kernels = *kernels;
    timed->kernels.data = &resized;
    entrant entrants[1 + CEILING_VARIANTS];
    for (int i = 0; i <= CEILING_VARIANTS; i++)
        entrants[i] = (entrant){run, timed, i - 1};
    bool raced = resize_ceiling(kernels, timed->moves, resized.count) &&
                 race(entrants, 1 + CEILING_VARIANTS, repeats, seconds);
    timed->kernels.data = NULL;
    if (!resize_ceiling(kernels, timed->moves, kernels->data->count) || !raced)
        return false;
    found->seconds = seconds[0];
    found->rival_seconds = INFINITY;
    for (int i = 1; i <= CEILING_VARIANTS; i++)
        found->rival_seconds = fmin(found->rival_seconds, seconds[i] * elements / (double)resized.count);
    return true;
}

static bool measure(const sweep_job *job, evcl_array buffer, const ceiling *kernels, int repeats,
                    finding *found)
{
    trial timed = {
        .job = *job, .q = kernels->data->q, .x = operand_of(job, buffer, 0), .y = operand_of(job, buffer, 1)};
    evcl_array result = {0};
    enqueue(&timed, &result);
    bool right = finish(timed.q) && sweep_check(timed.q, job, result);
    double read = (double)job->spanned * (double)evcl_dtype_size(buffer.dtype);
    double written = (double)evcl_nbytes(result);
    evcl_free(&result);
    timed.moves = traffic_like(read, written, job->row->y != ABSENT);
    *found = (finding){.bytes = read + written, .rival = "ceiling"};
    return right && race_ceiling(&timed, kernels, repeats, found);
}

typedef struct outcome {
    const char *name;
    finding found;
} outcome;

static int furthest_first(const void *a, const void *b)
{
    const finding *x = &((const outcome *)a)->found, *y = &((const outcome *)b)->found;
    double difference = x->rival_seconds / x->seconds - y->rival_seconds / y->seconds;
    return (difference > 0) - (difference < 0);
}

bool bench_sweep(const ceiling *kernels, int repeats)
{
    const workload *data = kernels->data;
    evcl_device_info info = {.size = sizeof info};
    evcl_context_device(data->ctx, &info);
    outcome outcomes[MOST_CASES];
    size_t count = 0;
    evcl_array buffer = {0};
    bool ok = true;
    for (const sweep_case *row = sweep_cases; ok && row->name; row++) {
        /* Every dtype gets as many bytes as float32, and so is as far beyond the caches. */
        int64_t room = data->count * 4 / (int64_t)evcl_dtype_size(row->dtype);
        const sweep_job job = sweep_job_of(row, room);
        if (!job.row || (selective && !selected[row - sweep_cases]) ||
            (row->dtype == EVCL_FLOAT64 && !info.has_float64))
            continue;
        if (buffer.dtype != row->dtype) {
            evcl_free(&buffer);
            ok = sweep_upload(data->q, &buffer, row->dtype, 2 * room + 1);
        }
        outcomes[count].name = row->name;
        ok = ok && measure(&job, buffer, kernels, repeats, &outcomes[count++].found);
    }
    evcl_free(&buffer);
    qsort(outcomes, ok ? count : 0, sizeof *outcomes, furthest_first);
    for (size_t i = 0; ok && i < count; i++)
        report(outcomes[i].found, "sweep:%s", outcomes[i].name);
    return ok;
}
