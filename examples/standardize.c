/* Scales each column of a .npy matrix to mean 0 and standard deviation 1. A constant column becomes zeros.
 *
 * Every edge is listed, so this also runs under EVCL_DEPENDENCIES=checked. The save is the only wait. */
#include <evcl/evcl.h>

#include <stdio.h>

static evcl_event standardize(evcl_queue *q, evcl_array *out, evcl_array x, evcl_event loaded)
{
    /* Measuring from the first row keeps the digits of columns that lie far from zero, and makes a constant
     * column exactly zero. Integers become floats first, and float16 gets room for its differences. */
    evcl_array wide = {0}, mean = {0}, deviation = {0}, divisor = {0};
    evcl_dtype dtype = x.dtype == EVCL_FLOAT16   ? EVCL_FLOAT32
                       : x.dtype >= EVCL_FLOAT32 ? x.dtype
                                                 : EVCL_DTYPE_DEFAULT;
    if (!dtype)
        dtype = evcl_context_default_float(evcl_queue_context(q));
    evcl_event widened = loaded;
    if (dtype == x.dtype)
        wide = evcl_retain(x);
    else
        widened = evcl_astype(q, &wide, x, dtype, EVCL_AFTER(loaded));
    evcl_event shifted = evcl_subtract(q, out, wide, evcl_slice(wide, 0, 0, 1, 1), EVCL_AFTER(widened));
    evcl_free(&wide);

    evcl_event averaged =
        evcl_mean(q, &mean, *out, EVCL_PARAMS(mean, .axes = EVCL_AXES(0)), EVCL_AFTER(shifted));
    evcl_event spread =
        evcl_std(q, &deviation, *out, EVCL_PARAMS(std, .axes = EVCL_AXES(0)), EVCL_AFTER(shifted));
    evcl_event guarded = evcl_where(q, &divisor, deviation, deviation, evcl_int(1), EVCL_AFTER(spread));
    evcl_event centred = evcl_subtract(q, out, *out, mean, EVCL_AFTER(averaged, spread));
    return evcl_divide(q, out, *out, divisor, EVCL_AFTER(centred, guarded));
}

static int run(evcl_queue *q, const char *input, const char *output)
{
    evcl_array x = {0}, scaled = {0};
    evcl_event loaded = evcl_load(q, &x, input, NULL);
    if (evcl_event_status(loaded) == EVCL_OK && x.ndim != 2)
        return fprintf(stderr, "standardize: %s has %d axes, but a matrix has 2\n", input, x.ndim), 1;
    evcl_event done = standardize(q, &scaled, x, loaded);
    if (evcl_save(q, output, scaled, EVCL_AFTER(done)) != EVCL_OK)
        return fprintf(stderr, "standardize: %s\n", evcl_message(q)), 1;
    return 0;
}

int main(int argc, char **argv)
{
    if (argc != 3)
        return fputs("usage: standardize INPUT.npy OUTPUT.npy\n", stderr), 2;
    evcl_context *ctx;
    evcl_queue *q;
    int result = 1;
    if (evcl_context_create(&ctx, NULL) == EVCL_OK && evcl_queue_create(&q, ctx, NULL) == EVCL_OK)
        result = run(q, argv[1], argv[2]);
    else
        fprintf(stderr, "standardize: %s\n", evcl_message(NULL));
    evcl_context_destroy(ctx);
    return result;
}
