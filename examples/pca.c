/* Principal component analysis of a matrix with a row for each sample, from a .npy file or a table. It saves
 * the samples' scores on the first components, and prints the share of the variance that each explains. */
#include <evcl/evcl.h>

#include <stdio.h>
#include <stdlib.h>

/* The second mean removes the rounding error of the first. R has the data's singular values and right
 * vectors, and is small. A component's sign is arbitrary, so its largest element is made positive. */
static const char analyse[] =
    "centred = x - mean(x, axis=0)\n"
    "centred = centred - mean(centred, axis=0)\n"
    "_, s, vh = linalg.svd(linalg.qr(centred, mode='r'), full_matrices=False)\n"
    "axes = vh[:k]\n"
    "largest = take_along_axis(axes, argmax(abs(axes), axis=1, keepdims=True), axis=1)\n"
    "scores = centred @ conj(axes / sign(largest)).T\n"
    "shares = astype(where(s[:k] > 0, s[:k] / linalg.norm(s), 0) ** 2, float32)";

static int run(evcl_queue *q, const char *input, long count, const char *output)
{
    evcl_array x = {0}, scores = {0}, shares = {0};
    evcl_event loaded = evcl_load(q, &x, input, NULL);
    if (evcl_event_status(loaded) != EVCL_OK)
        return fprintf(stderr, "pca: %s\n", evcl_message(q)), 1;
    if (x.ndim != 2 || count > x.shape[0] || count > x.shape[1])
        return fprintf(stderr, "pca: %s is no matrix of at least %ld rows and columns\n", input, count), 1;
    float *explained = calloc((size_t)count, sizeof *explained);
    if (!explained)
        return perror("pca"), 1;

    const evcl_names *names = EVCL_NAMES(evcl_bind("scores", &scores), evcl_bind("shares", &shares),
                                         evcl_let("x", x), evcl_let("k", evcl_int(count)));
    evcl_event done = evcl_eval(q, analyse, names, NULL, EVCL_AFTER(loaded));
    evcl_download(q, explained, (size_t)count * sizeof *explained, shares, EVCL_AFTER(done));
    const bool saved = evcl_finish(q) == EVCL_OK && evcl_save(q, output, scores, EVCL_AFTER(done)) == EVCL_OK;
    for (long i = 0; saved && i < count; i++)
        printf("component %ld explains %.4f%% of the variance\n", i + 1, 100 * explained[i]);
    if (!saved)
        fprintf(stderr, "pca: %s\n", evcl_message(q));
    free(explained);
    return !saved;
}

int main(int argc, char **argv)
{
    char *end = NULL;
    const long count = argc == 4 ? strtol(argv[2], &end, 10) : 0;
    if (count < 1 || *end)
        return fputs("usage: pca INPUT COMPONENTS SCORES.npy\n", stderr), 2;
    evcl_context *ctx;
    evcl_queue *q;
    int result = 1;
    if (evcl_context_create(&ctx, NULL) == EVCL_OK && evcl_queue_create(&q, ctx, NULL) == EVCL_OK)
        result = run(q, argv[1], count, argv[3]);
    else
        fprintf(stderr, "pca: %s\n", evcl_message(NULL));
    evcl_context_destroy(ctx);
    return result;
}
