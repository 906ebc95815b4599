/* Finds the centres of clusters by k-means, in points that are drawn on the device around known centres.
 *
 * Each iteration is one run of a program. The host enqueues them all, and waits once. */
#include <evcl/evcl.h>

#include <math.h>
#include <stdio.h>

enum {
    CLUSTERS = 4,
    POINTS = 5000, /* in each cluster */
    ITERATIONS = 10
};

static const float known[CLUSTERS][2] = {{-4, -3}, {-2, 4}, {3, -4}, {5, 2}};
static const float tolerance = 0.05f; /* five standard errors of a cluster's mean */

/* k-means finds a local optimum, so the guesses matter. These start with many points in the wrong cluster. */
static const float guesses[CLUSTERS][2] = {{-1, -1}, {-4, 3}, {0, -1}, {0, 3}};

/* The axes are point, cluster and coordinate. */
static const char draw[] = "noise = evcl.random_normal(evcl.random_seed(1), (n, len(known), 2), float32)\n"
                           "points = reshape(known + 0.7 * noise, (-1, 1, 2))";
static const char iterate[] =
    "distances = sum((points - centres) ** 2, axis=2, keepdims=True)\n"
    "nearest = distances == min(distances, axis=1, keepdims=True)\n"
    "weights = nearest * ones_like(centres) # two sums of one shape share a kernel\n"
    "centres = sum(weights * points, axis=0) / sum(weights, axis=0)";

static evcl_status cluster(evcl_queue *q, const evcl_program *step, float found[CLUSTERS][2])
{
    evcl_array truth = {0}, points = {0}, centres = {0};
    const evcl_shape shape = EVCL_SHAPE(CLUSTERS, 2);
    evcl_event told = evcl_upload(q, &truth, EVCL_FLOAT32, shape, known, sizeof known, NULL);
    evcl_event drawn = evcl_eval(
        q, draw,
        EVCL_NAMES(evcl_bind("points", &points), evcl_let("known", truth), evcl_let("n", evcl_int(POINTS))),
        NULL, EVCL_AFTER(told));

    evcl_event moved = evcl_upload(q, &centres, EVCL_FLOAT32, shape, guesses, sizeof guesses, NULL);
    const evcl_names *names = EVCL_NAMES(evcl_bind("centres", &centres), evcl_let("points", points));
    for (int i = 0; i < ITERATIONS; i++)
        moved = evcl_program_run(q, step, names, NULL, EVCL_AFTER(drawn, moved));
    evcl_download(q, found, CLUSTERS * sizeof *found, centres, EVCL_AFTER(moved));
    return evcl_finish(q);
}

int main(void)
{
    evcl_context *ctx;
    evcl_program *step;
    evcl_queue *q = NULL;
    float found[CLUSTERS][2] = {{0}};
    bool done = evcl_context_create(&ctx, NULL) == EVCL_OK &&
                evcl_program_create(&step, ctx, iterate) == EVCL_OK &&
                evcl_queue_create(&q, ctx, NULL) == EVCL_OK && cluster(q, step, found) == EVCL_OK;
    if (!done)
        fprintf(stderr, "kmeans: %s\n", evcl_message(q));
    evcl_context_destroy(ctx);
    if (!done)
        return 1;

    int agreeing = 0;
    for (int i = 0; i < CLUSTERS; i++) {
        printf("found (%6.3f, %6.3f) for (%2g, %2g)\n", found[i][0], found[i][1], known[i][0], known[i][1]);
        agreeing += hypotf(found[i][0] - known[i][0], found[i][1] - known[i][1]) < tolerance;
    }
    printf("%d of %d centres agree\n", agreeing, CLUSTERS);
    return agreeing != CLUSTERS;
}
