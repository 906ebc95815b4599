/* evcl-mpi-bench: an all-reduce of float32 beside MPI_Allreduce, under mpirun. Every result is checked. */
#include "report.h"

#include <evcl/mpi.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char usage[] =
    "usage: mpirun -n RANKS evcl-mpi-bench [--size LOG2_ELEMENTS] [--repeats N] [--segment BYTES] [--small]\n"
    "                                      [--json]\n"
    "--small times only the all-reduce of 1 KiB.\n";

enum {
    PERIOD = 1021, /* of the values, whose sums are exact */
    WARM_UP_ROUNDS = 2,
    MOST_REPEATS = 999,
    SMALL_LOG2_COUNT = 8,
    SMALL_REPEATS = MOST_REPEATS
};

typedef enum way {
    BY_EVCL,
    BY_MPI,      /* on host buffers */
    IN_SEQUENCE, /* download, MPI_Allreduce in place, upload */
    WAYS
} way;

typedef struct job {
    evcl_queue *q;
    evcl_mpi_comm *comm;
    int rank, ranks, count;
    bool in_place;
    evcl_array x, out;
    float *host_x, *host_out; /* pinned */
} job;

static bool finish(const job *task)
{
    if (evcl_finish(task->q) == EVCL_OK)
        return true;
    fprintf(stderr, "rank %d: %s\n", task->rank, evcl_message(task->q));
    return false;
}

static void upload(const job *task, evcl_array to, const float *from)
{
    evcl_upload(task->q, &to, EVCL_FLOAT32, evcl_shape_of(to), from, evcl_nbytes(to), NULL);
}

static bool download(const job *task, float *to, evcl_array from)
{
    return evcl_wait(evcl_download(task->q, to, evcl_nbytes(from), from, NULL)) == EVCL_OK || finish(task);
}

/* The outputs start as this rank's own values, which are no right answer for more than one. */
static bool prepare(const job *task, way how)
{
    memcpy(task->host_out, task->host_x, evcl_nbytes(task->x));
    if (how != BY_MPI)
        upload(task, task->out, task->host_x);
    return finish(task);
}

static bool check(const job *task, way how)
{
    if (how != BY_MPI && !download(task, task->host_out, task->out))
        return false;
    float expected[PERIOD];
    for (int i = 0, first = task->ranks * (task->ranks + 1) / 2; i < PERIOD; i++)
        expected[i] = (float)(first + task->ranks * i);
    for (int at = 0; at < task->count; at += PERIOD) {
        size_t bytes = (size_t)(task->count - at < PERIOD ? task->count - at : PERIOD) * sizeof(float);
        if (memcmp((const void *)(task->host_out + at), (const void *)expected, bytes) != 0)
            return fprintf(stderr, "rank %d: the sums from element %d on are wrong\n", task->rank, at), false;
    }
    return true;
}

static bool all_reduce(const job *task, way how)
{
    evcl_array out = task->out, x = task->in_place ? out : task->x;
    if (how == BY_EVCL)
        evcl_mpi_all_reduce(task->q, task->comm, &out, x, NULL, NULL);
    else if (how == BY_MPI || download(task, task->host_out, x))
        MPI_Allreduce(how == BY_MPI && !task->in_place ? task->host_x : MPI_IN_PLACE, task->host_out,
                      task->count, MPI_FLOAT, MPI_SUM, MPI_COMM_WORLD);
    if (how == IN_SEQUENCE)
        upload(task, out, task->host_out);
    return finish(task);
}

/* The ways take turns. Each time is from one barrier to the next, so it is that of the slowest rank. */
static bool time_all(const job *task, int repeats, double medians[WAYS])
{
    static double sorted[WAYS][MOST_REPEATS];
    for (int round = -WARM_UP_ROUNDS; round < repeats; round++)
        for (way how = 0; how < WAYS; how++) {
            if (!prepare(task, how))
                return false;
            MPI_Barrier(MPI_COMM_WORLD);
            double start = MPI_Wtime();
            if (!all_reduce(task, how))
                return false;
            MPI_Barrier(MPI_COMM_WORLD);
            double seconds = MPI_Wtime() - start;
            if (!check(task, how))
                return false;
            int at = round < 0 ? 0 : round;
            for (; at > 0 && sorted[how][at - 1] > seconds; at--)
                sorted[how][at] = sorted[how][at - 1];
            sorted[how][at] = seconds;
            medians[how] = sorted[how][repeats / 2];
        }
    return true;
}

static bool measure(job task, int log2_count, int repeats, const char *name)
{
    evcl_context *ctx = evcl_queue_context(task.q);
    task.count = 1 << log2_count;
    size_t bytes = (size_t)task.count * sizeof(float);
    void *host[2];
    if (evcl_host_alloc(&host[0], ctx, bytes) != EVCL_OK || evcl_host_alloc(&host[1], ctx, bytes) != EVCL_OK)
        return fprintf(stderr, "rank %d: %s\n", task.rank, evcl_message(NULL)), false;
    task.host_x = host[0];
    task.host_out = host[1];
    for (int i = 0; i < task.count; i++)
        task.host_x[i] = (float)(i % PERIOD + task.rank + 1);
    evcl_upload(task.q, &task.x, EVCL_FLOAT32, EVCL_SHAPE(task.count), task.host_x, bytes, NULL);
    evcl_empty_like(task.q, &task.out, EVCL_FLOAT32, task.x, NULL);

    double seconds[WAYS];
    if (!finish(&task) || !time_all(&task, repeats, seconds))
        return false;
    for (way rival = BY_MPI; task.rank == 0 && rival < WAYS; rival++)
        report((finding){.seconds = seconds[BY_EVCL],
                         .bytes = (double)bytes,
                         .rival = rival == BY_MPI ? "MPI_Allreduce" : "in sequence",
                         .rival_seconds = seconds[rival],
                         .unit = "times as long",
                         .figure = seconds[BY_EVCL] / seconds[rival]},
               "%s_%d_ranks%s", name, task.ranks, rival == BY_MPI ? "" : "_staged");
    evcl_free(&task.x);
    evcl_free(&task.out);
    evcl_host_free(ctx, host[0]);
    evcl_host_free(ctx, host[1]);
    return true;
}

static bool read_number(const char *text, long lowest, long highest, long *number)
{
    char *end;
    *number = text ? strtol(text, &end, 10) : 0;
    return text && end != text && !*end && *number >= lowest && *number <= highest;
}

int main(int argc, char **argv)
{
    long log2_count = 24, repeats = 21, segment = 0;
    bool json = false, only_small = false;
    for (int i = 1; i < argc; i++) {
        if (strcmp(argv[i], "--json") == 0)
            json = true;
        else if (strcmp(argv[i], "--small") == 0)
            only_small = true;
        else if (!((strcmp(argv[i], "--size") == 0 && read_number(argv[i + 1], 0, 28, &log2_count)) ||
                   (strcmp(argv[i], "--repeats") == 0 &&
                    read_number(argv[i + 1], 1, MOST_REPEATS, &repeats)) ||
                   (strcmp(argv[i], "--segment") == 0 && read_number(argv[i + 1], 1, 1 << 30, &segment))))
            return fputs(usage, stderr), 2;
        else
            i++;
    }
    int level;
    evcl_context *ctx;
    job task = {0};
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &task.rank);
    MPI_Comm_size(MPI_COMM_WORLD, &task.ranks);
    if (evcl_mpi_context_create(&ctx, MPI_COMM_WORLD, NULL) != EVCL_OK ||
        evcl_queue_create(&task.q, ctx, NULL) != EVCL_OK ||
        evcl_mpi_comm_create(&task.comm, ctx, MPI_COMM_WORLD,
                             EVCL_PARAMS(mpi_comm, .segment_bytes = (uint64_t)segment)) != EVCL_OK) {
        fprintf(stderr, "rank %d: %s\n", task.rank, evcl_message(NULL));
        return MPI_Abort(MPI_COMM_WORLD, 1);
    }
    if (task.rank == 0)
        report_begin(json, ctx, (int)log2_count, (int)repeats);
    report_area("mpi");
    bool good = only_small || measure(task, (int)log2_count, (int)repeats, "apart");
    task.in_place = true;
    good = good && (only_small || measure(task, (int)log2_count, (int)repeats, "in_place")) &&
           measure(task, SMALL_LOG2_COUNT, repeats > 1 ? SMALL_REPEATS : 1, "1KiB");
    if (!good)
        return MPI_Abort(MPI_COMM_WORLD, 1);
    evcl_mpi_comm_destroy(task.comm);
    evcl_context_destroy(ctx);
    return MPI_Finalize();
}
