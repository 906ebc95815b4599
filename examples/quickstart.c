#include <evcl/evcl.h>
#include <stdio.h>

int main(void)
{
    evcl_context *ctx;
    evcl_queue *q;
    evcl_status status = evcl_context_create(&ctx, NULL); /* EVCL_DEVICE, else the best device */
    if (status == EVCL_OK)
        status = evcl_queue_create(&q, ctx, NULL);
    if (status != EVCL_OK)
        return fprintf(stderr, "%s\n", evcl_message(NULL)), 1;

    evcl_array a = {0}, b = {0}, c = {0}, total = {0};
    evcl_event ea = evcl_full(q, &a, EVCL_FLOAT32, EVCL_SHAPE(100, 100), evcl_float(1.5), NULL);
    evcl_event eb = evcl_full(q, &b, EVCL_FLOAT32, EVCL_SHAPE(100), evcl_int(2), NULL); /* may overlap ea */
    evcl_event ec = evcl_multiply(q, &c, a, b, EVCL_AFTER(ea, eb)); /* broadcasts; allocates c */
    evcl_event es = evcl_sum(q, &total, evcl_slice(c, 0, 0, 100, 2), NULL, EVCL_AFTER(ec));

    double result;
    status = evcl_read_double(q, &result, total, EVCL_AFTER(es)); /* the only wait and the only check */
    if (status == EVCL_OK)
        printf("%g\n", result); /* prints 15000 */
    else
        fprintf(stderr, "%s\n", evcl_message(q));
    evcl_context_destroy(ctx); /* with its queues and arrays */
    return status != EVCL_OK;
}
