/* Independent chains of narrow kernels, in order and side by side. */
#include "areas.h"

#include "stopwatch.h"

enum {
    CHAINS = 10,
    LINKS = 8,
    ELEMENTS = 32, /* one work-group on any device */
    ROUNDS = 200000
};

typedef struct chains {
    evcl_queue *queues[2]; /* in order, and concurrent */
    evcl_elementwise_kernel *kernel;
    int rounds;
    evcl_array states[CHAINS];
} chains;

/* Each link carries on from the one before, in a long loop that keeps one compute unit busy. */
static bool run_chains(const void *subject, int variant)
{
    const chains *work = subject;
    evcl_array rounds = evcl_int(work->rounds);
    for (int link = 0; link < LINKS; link++)
        for (int chain = 0; chain < CHAINS; chain++)
            evcl_elementwise_run(work->queues[variant], work->kernel, EVCL_ARGS(rounds, work->states[chain]),
                                 NULL, NULL);
    return finish(work->queues[variant]);
}

/* The map is chaotic, so the host cannot repeat it, and a link that was lost or came early shows in full. */
static bool ends_alike(const chains *work, evcl_queue *q)
{
    float ends[2][CHAINS] = {{0}};
    bool right = true;
    for (int variant = 0; right && variant < 2; variant++) {
        for (int chain = 0; chain < CHAINS; chain++)
            evcl_fill(q, EVCL_OUT(work->states[chain]), evcl_float(0.3), NULL);
        right = run_chains(work, variant);
        for (int chain = 0; chain < CHAINS; chain++)
            evcl_download(q, &ends[variant][chain], sizeof(float), evcl_index(work->states[chain], 0, -1),
                          NULL);
    }
    right = right && finish(q) && ends[0][0] != 0.3F;
    for (int i = 0; right && i < 2 * CHAINS; i++)
        right = ends[i % 2][i / 2] == ends[0][0];
    return check_result(right, "chains");
}

bool bench_chains(const ceiling *kernels, int repeats)
{
    const workload *data = kernels->data;
    /* A CPU takes the elements one after the other. */
    chains work = {.rounds = kernels->cpu ? ROUNDS / ELEMENTS : ROUNDS};
    for (int chain = 0; chain < CHAINS; chain++)
        evcl_full(data->q, &work.states[chain], EVCL_FLOAT32, EVCL_SHAPE(ELEMENTS), evcl_float(0.3), NULL);
    bool ok = finish(data->q) &&
              check_unqueued(evcl_elementwise_kernel_create(
                  &work.kernel, data->ctx,
                  EVCL_PARAMS(elementwise_kernel, .arguments = "int rounds, out float x",
                              .body = "for (int k = 0; k < rounds; k++) x = 3.7f * x * (1 - x);")));
    for (int i = 0; ok && i < 2; i++)
        ok = check_unqueued(evcl_queue_create(
            &work.queues[i], data->ctx,
            EVCL_PARAMS(queue, .dependencies = EVCL_DEPENDENCIES_INFERRED, .in_order = !i)));
    double seconds[2];
    ok = ok && ends_alike(&work, data->q) &&
         race((entrant[]){{run_chains, &work, 0}, {run_chains, &work, 1}}, 2, repeats, seconds);
    if (ok)
        report((finding){.seconds = seconds[1], .rival = "in order", .rival_seconds = seconds[0]}, "chains");
    evcl_elementwise_kernel_destroy(work.kernel);
    evcl_queue_destroy(work.queues[0]);
    evcl_queue_destroy(work.queues[1]);
    return ok;
}
