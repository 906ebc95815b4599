/* Ten independent chains of operations on 100 x 100 arrays, as ten small networks would be, with one wait for
 * all. Every edge is listed, and the queues check that none is missing.
 *
 * `chains ROUNDS` sets their length. `EVCL_TRACE=chains.dot chains 1` draws them. */
#include "system.h"

#include <evcl/evcl.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    CHAINS = 10,
    SIDE = 100
};

static float results[CHAINS][SIDE * SIDE];

/* Starts from x = 0 and a = number, and repeats x = abs((x + a) * 3 - 40) / 4. */
static evcl_event enqueue_chain(evcl_queue *q, int number, long rounds)
{
    evcl_array x = {0}, a = {0};
    evcl_event e = evcl_zeros(q, &x, EVCL_FLOAT32, EVCL_SHAPE(SIDE, SIDE), NULL);
    evcl_event filled = evcl_empty_like(q, &a, EVCL_DTYPE_DEFAULT, x, NULL);
    filled = evcl_fill(q, &a, evcl_int(number), EVCL_AFTER(filled));
    for (long round = 0; round < rounds; round++) {
        e = evcl_add(q, &x, x, a, round ? EVCL_AFTER(e) : EVCL_AFTER(e, filled));
        e = evcl_multiply(q, &x, x, evcl_int(3), EVCL_AFTER(e));
        e = evcl_subtract(q, &x, x, evcl_int(40), EVCL_AFTER(e));
        e = evcl_abs(q, &x, x, EVCL_AFTER(e));
        e = evcl_divide(q, &x, x, evcl_int(4), EVCL_AFTER(e));
    }
    e = evcl_download(q, results[number], sizeof results[number], x, EVCL_AFTER(e));
    evcl_free(&x);
    evcl_free(&a);
    return e;
}

static void enqueue_all(evcl_queue *q, long rounds)
{
    for (int number = 0; number < CHAINS; number++)
        enqueue_chain(q, number, rounds);
}

static bool results_are_right(long rounds)
{
    bool right = true;
    for (int number = 0; number < CHAINS; number++) {
        float x = 0;
        for (long round = 0; round < rounds; round++)
            x = fabsf((x + (float)number) * 3 - 40) / 4;
        for (int i = 0; i < SIDE * SIDE; i++) {
            right &= fabsf(results[number][i] - x) < 1e-4F;
            results[number][i] = NAN;
        }
    }
    return right;
}

static bool time_chains(evcl_context *ctx, const char *label, bool in_order, bool replayed, long rounds)
{
    evcl_queue *q;
    evcl_recording *recording;
    if (evcl_queue_create(
            &q, ctx, EVCL_PARAMS(queue, .dependencies = EVCL_DEPENDENCIES_CHECKED, .in_order = in_order)) !=
        EVCL_OK)
        return fprintf(stderr, "%s\n", evcl_message(NULL)), false;
    /* Recording runs nothing, and compiles everything ahead of the clock. */
    evcl_record_begin(q);
    enqueue_all(q, rounds);
    evcl_record_end(q, &recording);

    double start = now_in_milliseconds();
    if (replayed)
        evcl_replay(q, recording, NULL, NULL);
    else
        enqueue_all(q, rounds);
    if (evcl_finish(q) != EVCL_OK)
        return fprintf(stderr, "%s\n", evcl_message(q)), false;
    printf("%-10s %8.2f ms\n", label, now_in_milliseconds() - start);
    evcl_recording_destroy(recording);
    evcl_queue_destroy(q);
    return results_are_right(rounds) || (fprintf(stderr, "chains: wrong results %s\n", label), false);
}

int main(int argc, char **argv)
{
    char *end = "";
    long rounds = argc > 1 ? strtol(argv[1], &end, 10) : 100;
    if (argc > 2 || *end || rounds < 1 || rounds > 1000)
        return fputs("usage: chains [ROUNDS], from 1 to 1000\n", stderr), 2;
    evcl_context *ctx;
    if (evcl_context_create(&ctx, NULL) != EVCL_OK)
        return fprintf(stderr, "%s\n", evcl_message(NULL)), 1;
    /* A trace is clearer with only the concurrent run in it. */
    bool ok = getenv("EVCL_TRACE") ? time_chains(ctx, "concurrent", false, false, rounds)
                                   : time_chains(ctx, "in order", true, false, rounds) &&
                                         time_chains(ctx, "concurrent", false, false, rounds) &&
                                         time_chains(ctx, "replayed", false, true, rounds);
    evcl_context_destroy(ctx);
    return !ok;
}
