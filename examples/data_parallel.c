/* Trains one small network on all ranks of `mpirun -n 4 data_parallel`. Each rank has a shard of the samples.
 * The gradient of the last layer is summed over the ranks while that of the first is computed.
 *
 * Each rank then trains the network again on all samples, alone. The exit status is 0 only if the weights
 * agree on every rank, and the network has learned. */
#include <evcl/evcl.h>
#include <evcl/mpi.h>

#include <math.h>
#include <stdio.h>

enum {
    SAMPLES = 240,
    INPUTS = 3, /* a point in a square, and a constant 1 for the biases */
    WIDTH = 16,
    WEIGHTS = (INPUTS + 1) * WIDTH,
    STEPS = 100
};

static const double rate = 0.1;

/* The two runs add their samples in different orders, so they round differently. */
static const float tolerance = 1e-4F;

static float points[SAMPLES][INPUTS], targets[SAMPLES];

static void make_samples(void)
{
    for (int i = 0; i < SAMPLES; i++) {
        float x = points[i][0] = 2 * (float)i / (SAMPLES - 1) - 1, y = points[i][1] = sinf(2.4F * (float)i);
        points[i][2] = 1;
        targets[i] = sinf(2 * x) - 0.5F * y;
    }
}

/* The first rows of `weights` are the first layer, and the last is the second. */
static float loss(const float *weights)
{
    float total = 0;
    for (int i = 0; i < SAMPLES; i++) {
        float error = -targets[i];
        for (int unit = 0; unit < WIDTH; unit++) {
            float input = 0;
            for (int k = 0; k < INPUTS; k++)
                input += points[i][k] * weights[k * WIDTH + unit];
            error += tanhf(input) * weights[INPUTS * WIDTH + unit];
        }
        total += error * error;
    }
    return total / SAMPLES;
}

static void descend(evcl_queue *q, evcl_array weights, evcl_array gradient)
{
    evcl_eval(q, "w -= rate * g",
              EVCL_NAMES(evcl_let("w", weights), evcl_let("g", gradient),
                         evcl_let("rate", evcl_float(rate / SAMPLES))),
              NULL, NULL);
}

/* Gradient descent on the mean squared error, alone if `comm` is NULL. Nothing here waits. */
static void train(evcl_queue *q, evcl_mpi_comm *comm, evcl_array weights, evcl_array x, evcl_array target)
{
    evcl_array w1 = evcl_slice(weights, 0, 0, INPUTS, 1), w2 = evcl_index(weights, 0, INPUTS);
    evcl_array hidden = {0}, error = {0}, g1 = {0}, g2 = {0};
    for (int step = 0; step < STEPS; step++) {
        evcl_eval(q, "hidden = tanh(x @ w1); error = hidden @ w2 - target; g2 = error @ hidden",
                  EVCL_NAMES(evcl_let("x", x), evcl_let("target", target), evcl_let("w1", w1),
                             evcl_let("w2", w2), evcl_bind("hidden", &hidden), evcl_bind("error", &error),
                             evcl_bind("g2", &g2)),
                  NULL, NULL);
        if (comm)
            evcl_mpi_all_reduce(q, comm, &g2, g2, NULL, NULL);
        /* This does not touch g2, so it runs while that travels. */
        evcl_eval(q, "g1 = x.T @ (outer(error, w2) * (1 - hidden * hidden))",
                  EVCL_NAMES(evcl_let("x", x), evcl_let("w2", w2), evcl_let("hidden", hidden),
                             evcl_let("error", error), evcl_bind("g1", &g1)),
                  NULL, NULL);
        if (comm)
            evcl_mpi_all_reduce(q, comm, &g1, g1, NULL, NULL);
        descend(q, w2, g2);
        descend(q, w1, g1);
    }
    evcl_free(&hidden);
    evcl_free(&error);
    evcl_free(&g1);
    evcl_free(&g2);
}

static bool run(evcl_queue *q, evcl_mpi_comm *comm, int rank, int ranks)
{
    static float start[WEIGHTS], together[WEIGHTS], alone[WEIGHTS];
    for (int i = 0; i < WEIGHTS; i++) /* only those of rank 0 count */
        start[i] = 0.5F * sinf(1.7F * (float)(i * i + rank));
    evcl_array x = {0}, target = {0}, weights = {0};
    const evcl_shape shape = EVCL_SHAPE(INPUTS + 1, WIDTH);
    evcl_upload(q, &x, EVCL_FLOAT32, EVCL_SHAPE(SAMPLES, INPUTS), points, sizeof points, NULL);
    evcl_upload(q, &target, EVCL_FLOAT32, EVCL_SHAPE(SAMPLES), targets, sizeof targets, NULL);
    evcl_upload(q, &weights, EVCL_FLOAT32, shape, start, sizeof start, NULL);
    evcl_mpi_broadcast_from(q, comm, &weights, weights, 0, NULL, NULL);
    evcl_download(q, start, sizeof start, weights, NULL);

    train(q, comm, weights, evcl_shard(x, rank, ranks), evcl_shard(target, rank, ranks));
    evcl_download(q, together, sizeof together, weights, NULL);

    evcl_upload(q, &weights, EVCL_FLOAT32, shape, start, sizeof start, NULL);
    train(q, NULL, weights, x, target);
    evcl_download(q, alone, sizeof alone, weights, NULL);
    if (evcl_finish(q) != EVCL_OK)
        return fprintf(stderr, "rank %d: %s\n", rank, evcl_message(q)), false;

    float largest = 0;
    for (int i = 0; i < WEIGHTS; i++)
        if (!isnan(largest) && !(fabsf(together[i] - alone[i]) <= largest))
            largest = fabsf(together[i] - alone[i]);
    if (rank == 0)
        printf("%d steps on %d ranks took the loss from %.4f to %.4f\nthe weights differ from one process's "
               "by %.1e at most\n",
               STEPS, ranks, loss(start), loss(together), largest);
    return largest <= tolerance && loss(together) < loss(start) / 4;
}

int main(int argc, char **argv)
{
    int level, rank, ranks;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);

    evcl_context *ctx;
    evcl_queue *q;
    evcl_mpi_comm *comm;
    if (evcl_mpi_context_create(&ctx, MPI_COMM_WORLD, NULL) != EVCL_OK ||
        evcl_queue_create(&q, ctx, NULL) != EVCL_OK ||
        evcl_mpi_comm_create(&comm, ctx, MPI_COMM_WORLD, NULL) != EVCL_OK) {
        fprintf(stderr, "rank %d: %s\n", rank, evcl_message(NULL));
        return MPI_Abort(MPI_COMM_WORLD, 1);
    }
    make_samples();
    int good = run(q, comm, rank, ranks);
    evcl_mpi_comm_destroy(comm);
    evcl_context_destroy(ctx);

    MPI_Allreduce(MPI_IN_PLACE, &good, 1, MPI_INT, MPI_LAND, MPI_COMM_WORLD);
    if (rank == 0)
        puts(good ? "all ranks agree" : "FAILED");
    MPI_Finalize();
    return !good;
}
