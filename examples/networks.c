/* Trains ten small networks at once, each to fit its own curve, until every loss is low. One step of all ten
 * is recorded and then replayed. They share only the inputs, which none writes, so the device may overlap
 * them.
 *
 * `networks STEPS` limits the training. */
#include <evcl/evcl.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    NETWORKS = 10,
    SAMPLES = 64,
    INPUTS = 2, /* a position from -1 to 1, and a constant 1 for the biases */
    WIDTH = 32,
    STEPS_PER_LOOK = 50
};

static const float low_loss = 0.002F;

/* Two hidden layers, by gradient descent with momentum on the mean squared error. */
static const char step[] = "h1 = tanh(x @ w1); h2 = tanh(h1 @ w2)\n"
                           "error = h2 @ w3 - target; loss = mean(error * error)\n"
                           "d2 = outer(error, w3) * (1 - h2 * h2); d1 = (d2 @ w2.T) * (1 - h1 * h1)\n"
                           "v1 = 0.9 * v1 + x.T @ d1; v2 = 0.9 * v2 + h1.T @ d2; v3 = 0.9 * v3 + error @ h2\n"
                           "w1 = w1 - rate * v1; w2 = w2 - rate * v2; w3 = w3 - rate * v3";

typedef struct network {
    evcl_array target, weights[3], velocities[3], loss;
    float first_loss, last_loss;
} network;

static float position(int sample)
{
    return 2 * (float)sample / (SAMPLES - 1) - 1;
}

static evcl_array upload(evcl_queue *q, evcl_shape shape, const float *values, size_t bytes)
{
    evcl_array array = {0};
    evcl_upload_now(q, &array, EVCL_FLOAT32, shape, values, bytes, NULL);
    return array;
}

static evcl_array make_inputs(evcl_queue *q)
{
    float inputs[SAMPLES][INPUTS];
    for (int i = 0; i < SAMPLES; i++) {
        inputs[i][0] = 2 * position(i);
        inputs[i][1] = 1;
    }
    return upload(q, EVCL_SHAPE(SAMPLES, INPUTS), inputs[0], sizeof inputs);
}

static void make_network(evcl_queue *q, network *net, int number, evcl_array stream)
{
    const evcl_shape shapes[] = {EVCL_SHAPE(INPUTS, WIDTH), EVCL_SHAPE(WIDTH, WIDTH), EVCL_SHAPE(WIDTH)};
    float curve[SAMPLES];
    for (int i = 0; i < SAMPLES; i++)
        curve[i] = sinf((2 + 0.3F * (float)number) * position(i) + (float)number);
    net->target = upload(q, EVCL_SHAPE(SAMPLES), curve, sizeof curve);
    for (int layer = 0; layer < 3; layer++) {
        evcl_array *weights = &net->weights[layer];
        evcl_random_normal(q, weights, stream, EVCL_FLOAT32, shapes[layer], NULL);
        evcl_multiply(q, weights, *weights, evcl_float(1 / sqrt((double)shapes[layer].dims[0])), NULL);
        evcl_zeros(q, &net->velocities[layer], EVCL_FLOAT32, shapes[layer], NULL);
    }
}

static void enqueue_step(evcl_queue *q, network *net, evcl_array x)
{
    evcl_eval(q, step,
              EVCL_NAMES(evcl_let("x", x), evcl_let("target", net->target),
                         evcl_let("rate", evcl_float(0.03 / SAMPLES)), evcl_bind("loss", &net->loss),
                         evcl_bind("w1", &net->weights[0]), evcl_bind("v1", &net->velocities[0]),
                         evcl_bind("w2", &net->weights[1]), evcl_bind("v2", &net->velocities[1]),
                         evcl_bind("w3", &net->weights[2]), evcl_bind("v3", &net->velocities[2])),
              NULL, NULL);
}

static bool losses_are_low(const network *nets)
{
    bool low = true;
    for (int i = 0; i < NETWORKS; i++)
        low &= nets[i].last_loss < low_loss;
    return low;
}

/* The number of steps taken, or -1 after an error. The host waits only to look at the losses. */
static long train(evcl_queue *q, network *nets, evcl_array x, long most_steps)
{
    evcl_recording *recording;
    evcl_record_begin(q);
    for (int i = 0; i < NETWORKS; i++)
        enqueue_step(q, &nets[i], x);
    evcl_record_end(q, &recording);
    for (long steps = 1;; steps++) {
        evcl_replay(q, recording, NULL, NULL);
        if (steps > 1 && steps % STEPS_PER_LOOK && steps < most_steps)
            continue;
        for (int i = 0; i < NETWORKS; i++)
            evcl_download(q, &nets[i].last_loss, sizeof(float), nets[i].loss, NULL);
        if (evcl_finish(q) != EVCL_OK)
            return -1;
        for (int i = 0; steps == 1 && i < NETWORKS; i++)
            nets[i].first_loss = nets[i].last_loss;
        if (losses_are_low(nets) || steps == most_steps)
            return steps;
    }
}

static bool train_and_report(evcl_queue *q, long most_steps)
{
    network nets[NETWORKS] = {0};
    evcl_array stream = {0};
    evcl_random_seed(q, &stream, evcl_int(1), NULL);
    for (int i = 0; i < NETWORKS; i++)
        make_network(q, &nets[i], i, stream);
    long steps = train(q, nets, make_inputs(q), most_steps);
    if (steps < 0)
        return fprintf(stderr, "%s\n", evcl_message(q)), false;
    for (int i = 0; i < NETWORKS; i++)
        printf("network %d: loss %.5f -> %.5f\n", i, nets[i].first_loss, nets[i].last_loss);
    printf("%ld steps\n", steps);
    return losses_are_low(nets) || (fputs("networks: some losses are still high\n", stderr), false);
}

int main(int argc, char **argv)
{
    char *end = "";
    long most_steps = argc > 1 ? strtol(argv[1], &end, 10) : 5000;
    if (argc > 2 || *end || most_steps < 1)
        return fputs("usage: networks [STEPS], the most to take\n", stderr), 2;
    evcl_context *ctx;
    evcl_queue *q;
    if (evcl_context_create(&ctx, NULL) != EVCL_OK || evcl_queue_create(&q, ctx, NULL) != EVCL_OK)
        return fprintf(stderr, "%s\n", evcl_message(NULL)), 1;
    bool ok = train_and_report(q, most_steps);
    evcl_context_destroy(ctx);
    return !ok;
}
