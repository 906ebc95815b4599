/* One computation as plain calls, as a recording of those, and as a program. */
#include "areas.h"

#include "stopwatch.h"

#include <math.h>

enum {
    SMALL_COUNT = 1000,
    SMALL_RUNS = 1000
};

typedef enum way {
    PLAIN,
    RECORDED,
    PROGRAM,
    INTERPRETED,
    WAYS
} way;

static const char text[] = "total = sum(x*y + (1 - k)*x*x)";

typedef struct computation {
    evcl_queue *q;
    evcl_array x, y, total;
    evcl_recording *recording;
    evcl_program *program;
    int runs;
} computation;

static void call_plainly(const computation *work)
{
    evcl_array a = {0}, b = {0};
    evcl_scope_begin(work->q);
    evcl_multiply(work->q, &a, work->x, work->y, NULL);
    evcl_multiply(work->q, &b, evcl_float(0.75), work->x, NULL);
    evcl_multiply(work->q, &b, b, work->x, NULL);
    evcl_add(work->q, &a, a, b, NULL);
    evcl_sum(work->q, EVCL_OUT(work->total), a, NULL, NULL);
    evcl_scope_end(work->q, NULL);
}

static bool run(const void *subject, int how)
{
    const computation *work = subject;
    evcl_array total = work->total;
    const evcl_names *names = EVCL_NAMES(evcl_let("x", work->x), evcl_let("y", work->y),
                                         evcl_let("k", evcl_float(0.25)), evcl_bind("total", &total));
    for (int i = 0; i < work->runs; i++)
        if (how == PLAIN)
            call_plainly(work);
        else if (how == RECORDED)
            evcl_replay(work->q, work->recording, NULL, NULL);
        else if (how == PROGRAM)
            evcl_program_run(work->q, work->program, names, NULL, NULL);
        else
            evcl_eval(work->q, text, names, NULL, NULL);
    return finish(work->q);
}

static bool check(const computation *work, const workload *data)
{
    double expected = 0, size = 0, found;
    for (int64_t i = 0; i < evcl_size(work->x); i++) {
        double x = data->host_x[i], term = x * data->host_y[i] + 0.75 * x * x;
        expected += term;
        size += fabs(term);
    }
    for (int how = 0; how < WAYS; how++) {
        evcl_fill(work->q, EVCL_OUT(work->total), evcl_float(NAN), NULL);
        if (!run(work, how) ||
            !check_result(evcl_read_double(work->q, &found, work->total, NULL) == EVCL_OK &&
                              fabs(found - expected) <= 1e-5 * size,
                          "ways"))
            return false;
    }
    return true;
}

static bool compare(const workload *data, const char *size, int64_t count, int runs, int repeats)
{
    static const char *const names[WAYS] = {"plain", "recorded", "program", "interpreted"};
    computation work = {data->q, evcl_slice(data->x, 0, 0, count, 1), evcl_slice(data->y, 0, 0, count, 1),
                        .runs = runs};
    evcl_empty(work.q, &work.total, EVCL_FLOAT32, EVCL_SHAPE_0D, NULL);
    evcl_record_begin(work.q);
    call_plainly(&work);
    evcl_record_end(work.q, &work.recording);
    double seconds[WAYS];
    entrant entrants[WAYS];
    for (int how = 0; how < WAYS; how++)
        entrants[how] = (entrant){run, &work, how};
    bool ok = check_unqueued(evcl_program_create(&work.program, data->ctx, text)) && check(&work, data) &&
              race(entrants, WAYS, repeats, seconds);
    for (int how = 0; ok && how < WAYS; how++)
        report((finding){.seconds = seconds[how],
                         .unit = "times the program's",
                         .figure = seconds[how] / seconds[PROGRAM]},
               "%s_%s", size, names[how]);
    evcl_program_destroy(work.program);
    evcl_recording_destroy(work.recording);
    evcl_free(&work.total);
    return ok;
}

bool bench_ways(const ceiling *kernels, int repeats)
{
    const workload *data = kernels->data;
    return compare(data, "large", data->count, 1, repeats) &&
           compare(data, "small", data->count < SMALL_COUNT ? data->count : SMALL_COUNT, SMALL_RUNS, repeats);
}
