/* Independent chains of narrow kernels, in order and side by side. */
#include "runtime.h"

#include "stopwatch.h"

#include <stdio.h>

enum {
    CHAINS = 10,
    LINKS = 8
};

typedef struct chains {
    evcl_queue *queues[2]; /* in order, and concurrent */
    evcl_array input, outputs[CHAINS];
} chains;

/* Each link overwrites the output of the one before. The remainder of a few huge numbers by a tiny one is a
 * long kernel that keeps one compute unit busy. */
static bool run_chains(const void *subject, int variant)
{
    const chains *work = subject;
    evcl_array divisor = evcl_float(work->input.dtype == EVCL_FLOAT64 ? 3e-308 : 3e-38);
    for (int link = 0; link < LINKS; link++)
        for (int chain = 0; chain < CHAINS; chain++)
            evcl_remainder(work->queues[variant], EVCL_OUT(work->outputs[chain]), work->input, divisor, NULL);
    return finish(work->queues[variant]);
}

bool bench_chains(const ceiling *kernels, int repeats)
{
    const workload *data = kernels->data;
    chains work = {0};
    evcl_dtype dtype = evcl_context_default_float(data->ctx);
    evcl_full(data->q, &work.input, dtype, EVCL_SHAPE(512), evcl_float(dtype == EVCL_FLOAT64 ? 1e308 : 1e38),
              NULL);
    for (int chain = 0; chain < CHAINS; chain++)
        evcl_empty_like(data->q, &work.outputs[chain], dtype, work.input, NULL);
    bool ok = finish(data->q);
    for (int i = 0; ok && i < 2; i++)
        ok = check_unqueued(evcl_queue_create(
            &work.queues[i], data->ctx,
            EVCL_PARAMS(queue, .dependencies = EVCL_DEPENDENCIES_INFERRED, .in_order = !i)));
    double seconds[2];
    ok = ok && race((entrant[]){{run_chains, &work, 0}, {run_chains, &work, 1}}, 2, repeats, seconds);
    if (ok)
        printf("chains: %d of %d narrow kernels, in order %.2f ms, concurrent %.2f ms: %.2f times\n", CHAINS,
               LINKS, seconds[0] * 1e3, seconds[1] * 1e3, seconds[0] / seconds[1]);
    evcl_queue_destroy(work.queues[0]);
    evcl_queue_destroy(work.queues[1]);
    return ok;
}
