/* Prefix sums of float64: the harmonic numbers 1 + 1/2 + ... + 1/n, and how far they lie above log(n). That
 * distance tends to the Euler-Mascheroni constant, 0.577215664902. */
#include <evcl/evcl.h>
#include <math.h>
#include <stdio.h>

enum {
    DECADES = 7,
    TERMS = 10000000
};

int main(void)
{
    evcl_context *ctx;
    evcl_queue *q;
    evcl_status status = evcl_context_create(&ctx, NULL);
    if (status == EVCL_OK)
        status = evcl_queue_create(&q, ctx, NULL);
    if (status != EVCL_OK)
        return fprintf(stderr, "%s\n", evcl_message(NULL)), 1;

    evcl_array terms = {0}, sums = {0};
    evcl_event ready =
        evcl_arange(q, &terms, EVCL_FLOAT64, evcl_int(1), evcl_int(TERMS + 1), evcl_int(1), NULL);
    ready = evcl_reciprocal(q, &terms, terms, EVCL_AFTER(ready));
    /* With the initial 0, element n is the sum of the first n terms. */
    ready = evcl_cumulative_sum(q, &sums, terms, EVCL_PARAMS(cumulative_sum, .include_initial = true),
                                EVCL_AFTER(ready));

    double harmonic[DECADES] = {0};
    for (int i = 0, n = 10; i < DECADES; i++, n *= 10)
        evcl_download(q, &harmonic[i], sizeof harmonic[i], evcl_index(sums, 0, n), EVCL_AFTER(ready));
    status = evcl_finish(q);
    if (status != EVCL_OK)
        fprintf(stderr, "%s\n", evcl_message(q));
    for (int i = 0, n = 10; status == EVCL_OK && i < DECADES; i++, n *= 10)
        printf("n = %8d  sum = %15.12f  sum - log(n) = %.12f\n", n, harmonic[i], harmonic[i] - log(n));
    evcl_context_destroy(ctx);
    return status != EVCL_OK;
}
