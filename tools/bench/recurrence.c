/* A step of a recurrence as one expression, which reads and writes three arrays and sums over them; and what
 * an expression costs the host. */
#include "areas.h"

#include "stopwatch.h"

#include <math.h>
#include <stdio.h>

enum {
    SMALL_CALLS = 1000
};

static const char step[] =
    "c = a; d = b; a = (c + d) * fac1 / k; b = c * fac2; f += a*b + a*a; k = sqrt(sum(a * b))";

typedef struct recurrence {
    const ceiling *kernels;
    evcl_program *program;
    evcl_array a, b, f, k;
} recurrence;

/* With these factors a and b stay 1, and k the root of their length. */
static evcl_event enqueue_step(const recurrence *state, bool compiled, evcl_event after)
{
    recurrence s = *state;
    evcl_queue *q = s.kernels->data->q;
    const evcl_names *names = EVCL_NAMES(
        evcl_bind("a", &s.a), evcl_bind("b", &s.b), evcl_bind("f", &s.f), evcl_bind("k", &s.k),
        evcl_let("fac1", evcl_float(sqrt((double)evcl_size(s.a)) / 2)), evcl_let("fac2", evcl_int(1)));
    return compiled ? evcl_program_run(q, s.program, names, NULL, EVCL_AFTER(after))
                    : evcl_eval(q, step, names, NULL, EVCL_AFTER(after));
}

static bool run_step(const void *subject, int variant)
{
    const recurrence *state = subject;
    (void)variant;
    enqueue_step(state, true, (evcl_event){0});
    return finish(state->kernels->data->q);
}

static bool run_ceiling(const void *subject, int variant)
{
    return ceiling_run(((const recurrence *)subject)->kernels, READ_WRITE, variant);
}

/* Behind a gate, and without the device's time. */
static bool run_small_steps(const void *subject, int compiled)
{
    const recurrence *state = subject;
    evcl_event gate = evcl_gate_create(state->kernels->data->ctx), previous = gate;
    for (int i = 0; i < SMALL_CALLS; i++)
        previous = enqueue_step(state, compiled, previous);
    stopwatch_pause();
    evcl_gate_open(gate);
    bool finished = finish(state->kernels->data->q);
    stopwatch_resume();
    return finished;
}

static bool begin(recurrence *state, int64_t count)
{
    evcl_queue *q = state->kernels->data->q;
    evcl_array *const arrays[] = {&state->a, &state->b, &state->f, &state->k};
    for (int i = 0; i < 4; i++) {
        evcl_free(arrays[i]);
        evcl_full(q, arrays[i], EVCL_FLOAT32, i < 3 ? EVCL_SHAPE(count) : EVCL_SHAPE_0D,
                  evcl_float(i < 3 ? 1 : sqrt((double)count)), NULL);
    }
    float last = 0, k = 0;
    enqueue_step(state, true, (evcl_event){0});
    evcl_download(q, &last, sizeof last, evcl_index(state->f, 0, -1), NULL);
    evcl_download(q, &k, sizeof k, state->k, NULL);
    return finish(q) && ((fabs(last / 3.0 - 1) < 1e-6 && fabs(k / sqrt((double)count) - 1) < 1e-6) ||
                         (fputs("evcl bench: the recurrence is wrong\n", stderr), false));
}

static bool time_one_pass(recurrence *state, int repeats)
{
    int64_t count = state->kernels->data->count;
    entrant entrants[1 + CEILING_VARIANTS] = {{run_step, state, 0}};
    double seconds[1 + CEILING_VARIANTS], best = INFINITY;
    for (int variant = 0; variant < CEILING_VARIANTS; variant++)
        entrants[1 + variant] = (entrant){run_ceiling, state, variant};
    if (!begin(state, count) || !race(entrants, 1 + CEILING_VARIANTS, repeats, seconds))
        return false;
    for (int variant = 0; variant < CEILING_VARIANTS; variant++)
        best = fmin(best, seconds[1 + variant]);
    report((finding){.seconds = seconds[0],
                     .bytes = 3.0 * (double)count * traffic_bytes(READ_WRITE),
                     .rival = "ceiling",
                     .rival_seconds = 3 * best},
           "recurrence");
    return true;
}

static bool time_the_host(recurrence *state, int repeats)
{
    double seconds[2];
    if (!begin(state, 64) ||
        !race((entrant[]){{run_small_steps, state, 0}, {run_small_steps, state, 1}}, 2, repeats, seconds))
        return false;
    for (int compiled = 0; compiled < 2; compiled++)
        report((finding){.unit = "us of the host's time", .figure = seconds[compiled] * 1e6 / SMALL_CALLS},
               "recurrence_%s", compiled ? "program_run" : "eval");
    return true;
}

bool bench_recurrence(const ceiling *kernels, int repeats)
{
    recurrence state = {.kernels = kernels};
    bool ok = check_unqueued(evcl_program_create(&state.program, kernels->data->ctx, step)) &&
              time_one_pass(&state, repeats) && time_the_host(&state, repeats);
    evcl_array *const arrays[] = {&state.a, &state.b, &state.f, &state.k};
    for (int i = 0; i < 4; i++)
        evcl_free(arrays[i]);
    evcl_program_destroy(state.program);
    return ok;
}
