/* Checks of the layers of networks. */
#include "check.h"

enum {
    HEADS = 2,
    QUERIES = 70,
    KEYS = 150,
    DEPTH = 64,
    ANSWERS = HEADS * QUERIES * DEPTH
};

/* Whole numbers are exact in every dtype, so that the host needs no float16. */
static evcl_array converted(evcl_dtype dtype, evcl_shape shape, const double *values)
{
    evcl_array x = {0};
    evcl_astype(q, &x, to_device(F32, shape, values), dtype, NULL);
    return x;
}

static void expect_floats(const char *what, evcl_array x, const double *expected, int64_t count,
                          tolerance allowed)
{
    evcl_astype(q, fresh(), x, F32, NULL);
    expect_values(what, result, expected, count, allowed);
}

/* One query, which sees the first `seen` keys. Scores stay within 8, so that exp() needs no care. */
static void attend(double *answer, const double *query, const double *keys, const double *values, int seen)
{
    double total = 0;
    for (int j = 0; j < seen; j++) {
        double score = 0;
        for (int k = 0; k < DEPTH; k++)
            score += query[k] * keys[j * DEPTH + k];
        const double weight = exp(score / sqrt(DEPTH));
        total += weight;
        for (int k = 0; k < DEPTH; k++)
            answer[k] += weight * values[j * DEPTH + k];
    }
    for (int k = 0; k < DEPTH; k++)
        answer[k] /= total;
}

/* The heads share their keys and values. */
static void expect_attention(evcl_dtype dtype, bool causal, tolerance allowed)
{
    const double *query = whole_numbers(ANSWERS, -1, 1), *keys = whole_numbers((int64_t)KEYS * DEPTH, -1, 1),
                 *values = whole_numbers((int64_t)KEYS * DEPTH, -4, 4);
    double *expected = scratch(ANSWERS, sizeof *expected);
    for (int at = 0; at < ANSWERS; at += DEPTH)
        attend(expected + at, query + at, keys, values, causal ? at / DEPTH % QUERIES + 1 : KEYS);
    evcl_array found = {0};
    evcl_attention(q, &found, converted(dtype, EVCL_SHAPE(HEADS, QUERIES, DEPTH), query),
                   converted(dtype, EVCL_SHAPE(KEYS, DEPTH), keys),
                   converted(dtype, EVCL_SHAPE(KEYS, DEPTH), values),
                   EVCL_PARAMS(attention, .causal = causal), NULL);
    expect_floats(causal ? "causal attention" : "attention", found, expected, ANSWERS, allowed);
}

static void attention(void)
{
    expect_attention(F32, false, WITHIN(1e-4));
    expect_attention(EVCL_FLOAT16, true, WITHIN(1e-2));
}

enum {
    CHANNELS = 8,
    FILTERS = 16,
    SIDE = 21,
    OUT_SIDE = 11, /* with 3 by 3 taps, a stride of 2 and a padding of 1 */
    INPUTS = CHANNELS * SIDE * SIDE,
    WEIGHTS = FILTERS * CHANNELS * 9,
    OUTPUTS = FILTERS * OUT_SIDE * OUT_SIDE
};

static void convolution_layers(void)
{
    const double *x = whole_numbers(INPUTS, -4, 4), *w = whole_numbers(WEIGHTS, -4, 4),
                 *g = whole_numbers(OUTPUTS, -4, 4);
    double *y = scratch(OUTPUTS, sizeof *y), *by_x = scratch(INPUTS, sizeof *by_x),
           *by_w = scratch(WEIGHTS, sizeof *by_w);
    for (int at = 0; at < OUTPUTS; at++)
        for (int tap = 0; tap < CHANNELS * 9; tap++) {
            const int row = at / OUT_SIDE % OUT_SIDE * 2 - 1 + tap / 3 % 3,
                      column = at % OUT_SIDE * 2 - 1 + tap % 3;
            if (row < 0 || row >= SIDE || column < 0 || column >= SIDE)
                continue;
            const int input = (tap / 9 * SIDE + row) * SIDE + column,
                      weight = at / (OUT_SIDE * OUT_SIDE) * CHANNELS * 9 + tap;
            y[at] += x[input] * w[weight];
            by_x[input] += g[at] * w[weight];
            by_w[weight] += g[at] * x[input];
        }
    const evcl_array image = to_device(F32, EVCL_SHAPE(1, CHANNELS, SIDE, SIDE), x),
                     weight = to_device(F32, EVCL_SHAPE(FILTERS, CHANNELS, 3, 3), w),
                     gradient = to_device(F32, EVCL_SHAPE(1, FILTERS, OUT_SIDE, OUT_SIDE), g);
    const evcl_conv2d_params *how = EVCL_PARAMS(conv2d, .stride = EVCL_SHAPE(2), .padding = EVCL_SHAPE(1));
    evcl_conv2d(q, fresh(), image, weight, how, NULL);
    expect_values("conv2d", result, y, OUTPUTS, EXACTLY);
    evcl_conv2d_input_gradient(q, fresh(), gradient, weight, evcl_shape_of(image), how, NULL);
    expect_values("the input's gradient", result, by_x, INPUTS, EXACTLY);
    evcl_conv2d_weight_gradient(q, fresh(), gradient, image, evcl_shape_of(weight), how, NULL);
    expect_values("the weight's gradient", result, by_w, WEIGHTS, EXACTLY);
}

static void pooling(void)
{
    const evcl_array x = evcl_reshape(VECTOR(F32, 1, 2, -3, -4, 5, 8, -7, -6), EVCL_SHAPE(2, 4));
    evcl_max_pool2d(q, fresh(), x, EVCL_SHAPE(2), NULL, NULL);
    EXPECT_LIST("max_pool2d", result, 8, -3);
    evcl_mean_pool2d(q, fresh(), x, EVCL_SHAPE(2), NULL, NULL);
    expect_values("mean_pool2d", result, (const double[]){4, -5}, 2, WITHIN_ULPS(3, FLT_EPSILON));
}

const check network_checks[] = {
    {"attention", "float32, and float16 with a causal mask", attention},
    {"conv2d", "a layer with a stride and padding, and both of its gradients", convolution_layers},
    {"pooling", "maxima and means of windows", pooling},
    {0},
};
