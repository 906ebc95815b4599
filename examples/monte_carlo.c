/* Estimates pi from the share of random points in a square that fall inside a circle.
 *
 * One round is recorded and then replayed, and each replay draws fresh points. Nothing comes back from the
 * device but the estimate and its standard error, from the same points on every device. */
#include <evcl/evcl.h>

#include <stdio.h>
#include <stdlib.h>

enum {
    POINTS = 1 << 20, /* in each round */
    DEFAULT_ROUNDS = 100,
    MOST_ROUNDS = 1000000
};

static evcl_status estimate(evcl_queue *q, long rounds, float result[2])
{
    evcl_array stream = {0}, hits = {0}, points = {0}, summary = {0};
    evcl_random_seed(q, &stream, evcl_int(2025), NULL);
    evcl_event counted = evcl_zeros(q, &hits, EVCL_INT64, EVCL_SHAPE_0D, NULL);

    evcl_recording *round;
    evcl_record_begin(q);
    evcl_event drawn = evcl_random_uniform(q, &points, stream, EVCL_FLOAT32, EVCL_SHAPE(2, POINTS), NULL);
    evcl_eval(q, "x, y = points[0], points[1]; hits += count_nonzero(x * x + y * y < 1)",
              EVCL_NAMES(evcl_let("points", points), evcl_let("hits", hits)), NULL, EVCL_AFTER(drawn));
    evcl_record_end(q, &round);
    for (long i = 0; i < rounds; i++)
        counted = evcl_replay(q, round, NULL, EVCL_AFTER(counted));
    evcl_recording_destroy(round);

    evcl_event summed = evcl_eval(q, "p = float32(hits) / n; summary = 4 * stack([p, sqrt(p * (1 - p) / n)])",
                                  EVCL_NAMES(evcl_bind("summary", &summary), evcl_let("hits", hits),
                                             evcl_let("n", evcl_int((int64_t)rounds * POINTS))),
                                  NULL, EVCL_AFTER(counted));
    evcl_download(q, result, 2 * sizeof *result, summary, EVCL_AFTER(summed));
    return evcl_finish(q);
}

int main(int argc, char **argv)
{
    char *end = NULL;
    long rounds = argc > 1 ? strtol(argv[1], &end, 10) : DEFAULT_ROUNDS;
    if (argc > 2 || (end && *end) || rounds < 1 || rounds > MOST_ROUNDS)
        return fprintf(stderr, "usage: monte_carlo [ROUNDS], from 1 to %d\n", MOST_ROUNDS), 2;
    evcl_context *ctx;
    evcl_queue *q = NULL;
    float result[2] = {0};
    bool done = evcl_context_create(&ctx, NULL) == EVCL_OK && evcl_queue_create(&q, ctx, NULL) == EVCL_OK &&
                estimate(q, rounds, result) == EVCL_OK;
    if (done)
        printf("pi is %.6f +- %.6f, from %ld rounds of %d points\n", result[0], result[1], rounds, POINTS);
    else
        fprintf(stderr, "monte_carlo: %s\n", evcl_message(q));
    evcl_context_destroy(ctx);
    return !done;
}
