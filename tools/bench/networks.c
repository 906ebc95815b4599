/* The layers of networks in float32 and float16: attention of heads of 1024x64, and 3x3 convolutions of 64
 * channels of 56x56. A workload of 2^23 elements or more has 64 heads and 32 images. */
#include "areas.h"

#include "stopwatch.h"

#include <math.h>
#include <stdio.h>

enum {
    TOKENS = 1024,
    DEPTH = 64,
    CHANNELS = 64,
    SIDE = 56,
    MOST_IMAGES = 32
};

typedef struct layer {
    const char *name, *program;
    const char *check; /* sets `actual` to a part of z, and `expected` to the same by other operations */
    double flops;      /* for each image, or each two heads */
} layer;

#define ATTENTION_FLOPS (8.0 * TOKENS * TOKENS * DEPTH)
#define CONVOLUTION_FLOPS (18.0 * CHANNELS * CHANNELS * SIDE * SIDE)
#define UNFUSED(mask)                                                           \
    "p = " mask "(exp(float32(q[-1]) @ float32(k[-1]).T / 8)); actual = z[-1];" \
    "expected = p / sum(p, axis=1, keepdims=True) @ float32(v[-1])"

static const layer layers[] = {
    {"attention", "z = evcl.attention(q, k, v)", UNFUSED(""), ATTENTION_FLOPS},
    {"attention_causal", "z = evcl.attention(q, k, v, causal=True)", UNFUSED("tril"), ATTENTION_FLOPS / 2},
    {"conv2d", "z = evcl.conv2d(x, w, padding=1)",
     "actual = z[:, :, -2, 1]; expected = einsum('ncij,mcij->nm', x[:, :, -3:, :3], w, dtype=float32)",
     CONVOLUTION_FLOPS},
    {"conv2d_input_gradient", "z = evcl.conv2d_input_gradient(g, w, x.shape, padding=1)",
     "actual = z[:, :, -2, 1]; expected = einsum('nmij,mcij->nc', g[:, :, -3:, :3], w[:, :, ::-1, ::-1], "
     "dtype=float32)",
     CONVOLUTION_FLOPS},
    {"conv2d_weight_gradient", "z = evcl.conv2d_weight_gradient(g, x, w.shape, padding=1)",
     "actual = z[:, :, 0, 1]; expected = einsum('nmyx,ncyx->mc', g[:, :, 1:], x[:, :, :-1], dtype=float32)",
     CONVOLUTION_FLOPS},
    {"max_pool2d", "z = evcl.max_pool2d(x, 3, stride=2, padding=1)",
     "actual = z[:, :, -1, 1]; expected = float32(max(x[:, :, -3:, 1:4], axis=(2, 3)))", 0},
};

typedef struct layer_job {
    evcl_queue *q;
    evcl_program *program;
    const evcl_names *names;
} layer_job;

static bool run_layer(const void *subject, int variant)
{
    const layer_job *job = subject;
    (void)variant;
    evcl_program_run(job->q, job->program, job->names, NULL, NULL);
    return finish(job->q);
}

static bool check_layer(const layer_job *job, const layer *timed, double tolerance)
{
    char text[512];
    evcl_array error = {0};
    double value = NAN;
    snprintf(text, sizeof text, "%s; linalg.vector_norm(actual - expected) / linalg.vector_norm(expected)",
             timed->check);
    evcl_eval(job->q, text, job->names, EVCL_PARAMS(eval, .result = &error), NULL);
    evcl_read_double(job->q, &value, error, NULL);
    evcl_free(&error);
    return finish(job->q) && check_result(value < tolerance, timed->name);
}

static bool bench_dtype(const workload *data, evcl_dtype dtype, int64_t images, int repeats)
{
    const evcl_shape heads = EVCL_SHAPE(2 * images, TOKENS, DEPTH),
                     batch = EVCL_SHAPE(images, CHANNELS, SIDE, SIDE);
    const evcl_shape shapes[] = {heads, heads, heads, batch, batch, EVCL_SHAPE(CHANNELS, CHANNELS, 3, 3)};
    evcl_array in[sizeof shapes / sizeof *shapes] = {0}, stream = {0}, z = {0};
    evcl_random_seed(data->q, &stream, evcl_int(1), NULL);
    for (size_t i = 0; i < sizeof in / sizeof *in; i++)
        evcl_random_normal(data->q, &in[i], stream, dtype, shapes[i], NULL);
    layer_job job = {data->q, NULL,
                     EVCL_NAMES(evcl_bind("z", &z), evcl_let("q", in[0]), evcl_let("k", in[1]),
                                evcl_let("v", in[2]), evcl_let("x", in[3]), evcl_let("g", in[4]),
                                evcl_let("w", in[5]))};
    bool ok = finish(data->q);
    for (const layer *timed = layers; ok && timed < layers + sizeof layers / sizeof *layers; timed++) {
        double seconds;
        ok = check_unqueued(evcl_program_create(&job.program, data->ctx, timed->program)) &&
             run_layer(&job, 0) && check_layer(&job, timed, dtype == EVCL_FLOAT32 ? 1e-5 : 1e-3) &&
             race(&(entrant){run_layer, &job, 0}, 1, repeats, &seconds);
        if (ok)
            report((finding){.seconds = seconds,
                             .unit = timed->flops > 0 ? "Gop/s" : NULL,
                             .figure = timed->flops * (double)images / seconds * 1e-9},
                   "%s_%s", timed->name, evcl_dtype_name(dtype));
        evcl_program_destroy(job.program);
        evcl_free(&z);
    }
    for (size_t i = 0; i < sizeof in / sizeof *in; i++)
        evcl_free(&in[i]);
    evcl_free(&stream);
    return ok;
}

bool bench_networks(const ceiling *kernels, int repeats)
{
    const int64_t share = kernels->data->count >> 18, images = share < 1             ? 1
                                                               : share > MOST_IMAGES ? MOST_IMAGES
                                                                                     : share;
    return bench_dtype(kernels->data, EVCL_FLOAT32, images, repeats) &&
           bench_dtype(kernels->data, EVCL_FLOAT16, images, repeats);
}
