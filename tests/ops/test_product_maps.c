/* The maps that a matrix product takes in, through lib/launch/product.h. Each case computes
 * maximum((scale * x) @ y + bias, floor) + residual, on small integers, so that every step is exact. */
#include "support/replays.h"

#include "launch/product.h"

#include <math.h>

#define F32 EVCL_FLOAT32

typedef struct layer {
    evcl_array scale, x, y, bias, floor, residual;
} layer;

typedef struct operands {
    evi_operand scale, bias, floor, residual;
} operands;

static evi_ref scale_x(void *subject, int which, evi_task *task, evi_ref element)
{
    const operands *in = subject;
    evi_body *body = &task->kernel.body;
    if (which == 1)
        return element;
    return evi_body_binary(body, EVI_OP_MULTIPLY, evi_body_cast(body, element, F32),
                           evi_task_read(task, &in->scale, F32));
}

static evi_ref activate(void *subject, evi_task *task, evi_ref sum)
{
    const operands *in = subject;
    evi_body *body = &task->kernel.body;
    sum = evi_body_binary(body, EVI_OP_ADD, sum, evi_task_read(task, &in->bias, F32));
    sum = evi_body_binary(body, EVI_OP_MAXIMUM, sum, evi_task_read(task, &in->floor, F32));
    return evi_body_binary(body, EVI_OP_ADD, sum, evi_task_read(task, &in->residual, F32));
}

static evcl_event run_layer(evcl_array *out, const layer *l)
{
    evi_call call;
    operands in;
    evi_product product = {
        .call = &call, .dtype = F32, .map_input = scale_x, .map_output = activate, .subject = &in};
    const evcl_shape shape = evcl_shape_of(*out);
    if (evi_call_begin(&call, "layer", q, out, NULL) && evi_call_input(&call, "x", &l->x, &product.x) &&
        evi_call_input(&call, "y", &l->y, &product.y) &&
        evi_call_input(&call, "scale", &l->scale, &in.scale) &&
        evi_call_input(&call, "bias", &l->bias, &in.bias) &&
        evi_call_input(&call, "floor", &l->floor, &in.floor) &&
        evi_call_input(&call, "residual", &l->residual, &in.residual) &&
        evi_call_output(&call, F32, &shape, &product.out))
        evi_product_launch(&product);
    return evi_call_end(&call);
}

static evcl_array integers(evcl_dtype dtype, evcl_shape shape)
{
    size_t count = 1;
    for (int axis = 0; axis < shape.ndim; axis++)
        count *= (size_t)shape.dims[axis];
    double *values = allocate((count + 1) * sizeof *values);
    for (size_t i = 0; i < count; i++)
        values[i] = (double)random_between(-4, 4);
    evcl_array array = vector_of(dtype, values, count);
    free(values);
    return evcl_reshape(array, shape);
}

/* For an int8 x of shape (batch, m, k), a y of (k, n), and a bias of (n). */
static double *on_host(const layer *l, double scale, double least)
{
    const int64_t k = l->y.shape[0], n = l->y.shape[1], count = evcl_size(l->residual);
    int8_t *x = fetch(HERE, l->x);
    float *y = fetch(HERE, l->y), *bias = fetch(HERE, l->bias), *residual = fetch(HERE, l->residual);
    double *expected = allocate((size_t)count * sizeof *expected);
    for (int64_t at = 0; at < count; at++) {
        const int8_t *row = x + at / n * k;
        double sum = bias[at % n];
        for (int64_t term = 0; term < k; term++)
            sum += scale * row[term] * y[term * n + at % n];
        expected[at] = fmax(sum, least) + residual[at];
    }
    free(x);
    free(y);
    free(bias);
    free(residual);
    return expected;
}

static layer make_layer(int64_t batch, int64_t m, int64_t n, int64_t k)
{
    begin_round("layer", (int)(m + n + k));
    return (layer){.scale = evcl_float(2),
                   .x = integers(EVCL_INT8, EVCL_SHAPE(batch, m, k)),
                   .y = integers(F32, EVCL_SHAPE(k, n)),
                   .bias = integers(F32, EVCL_SHAPE(n)),
                   .floor = evcl_float(-3),
                   .residual = integers(F32, EVCL_SHAPE(batch, m, n))};
}

static void check_and_free(place at, evcl_array out, double *expected)
{
    check_values(at, out, expected, (size_t)evcl_size(out));
    free(expected);
}

/* Returns the number of launches. */
static uint64_t check_layer(place at, evcl_array out, const layer *l)
{
    double *expected = on_host(l, 2, -3);
    const uint64_t before = counters().launches;
    run_layer(&out, l);
    const uint64_t launches = counters().launches - before;
    check_and_free(at, out, expected);
    return launches;
}

static evcl_array nans(evcl_shape shape)
{
    return ramp(F32, shape, NAN, 0);
}

TEST(a_layer_is_one_kernel_also_in_place)
{
    for (int64_t n = 36; n <= 37; n++) {
        const layer l = make_layer(2, 45, n, 50);
        assert_int_equal(check_layer(HERE, nans(EVCL_SHAPE(2, 45, n)), &l), 1);
        assert_int_equal(check_layer(HERE, l.residual, &l), 1);
    }
}

TEST(a_transposed_output_keeps_the_maps_on_their_operands)
{
    const layer l = make_layer(2, 45, 37, 50);
    assert_int_equal(check_layer(HERE, evcl_matrix_transpose(nans(EVCL_SHAPE(2, 37, 45))), &l), 1);
}

TEST(the_output_may_overlap_what_a_map_reads)
{
    layer l = make_layer(2, 45, 37, 50);
    const evcl_array out = l.residual;
    l.residual = evcl_flip(out, EVCL_AXES(1));
    check_layer(HERE, out, &l);
}

TEST(parts_vectors_and_empty_sums_are_mapped_too)
{
    const int64_t shapes[][3] = {{6, 7, 70000}, {45, 1, 50}, {5, 4, 0}};
    for (size_t i = 0; i < COUNT(shapes); i++) {
        const layer l = make_layer(1, shapes[i][0], shapes[i][1], shapes[i][2]);
        check_layer(HERE, nans(evcl_shape_of(l.residual)), &l);
    }
}

TEST(a_replay_swaps_the_variables_of_both_maps)
{
    layer l = make_layer(2, 45, 37, 50);
    evcl_array out = nans(evcl_shape_of(l.residual));
    l.scale = evcl_variable(1, l.scale);
    l.floor = evcl_variable(2, l.floor);
    begin_recording();
    run_layer(&out, &l);
    evcl_recording *recording = end_recording();
    evcl_replay(q, recording, SWAPS({l.scale, evcl_float(-5)}, {l.floor, evcl_float(7)}), NULL);
    check_and_free(HERE, out, on_host(&l, -5, 7));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(a_layer_is_one_kernel_also_in_place),
        DEVICE_TEST(a_transposed_output_keeps_the_maps_on_their_operands),
        DEVICE_TEST(the_output_may_overlap_what_a_map_reads),
        DEVICE_TEST(parts_vectors_and_empty_sums_are_mapped_too),
        DEVICE_TEST(a_replay_swaps_the_variables_of_both_maps),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
