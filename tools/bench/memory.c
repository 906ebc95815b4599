/* Memory over long loops: what is resident, and what the pool holds. */
#include "../os/system.h"
#include "areas.h"

#include <stdio.h>
#include <stdlib.h>

static double resident_mebibytes(void)
{
    return (double)resident_bytes() / (1 << 20);
}

/* A chain that allocates and frees its results, and never waits. */
static bool measure_long_chain(evcl_queue *q)
{
    enum {
        OPERATIONS = 10 * 1000 * 1000,
        SETTLED_AFTER_ONE_IN = 5
    };
    evcl_array count = {0};
    evcl_zeros(q, &count, EVCL_INT32, EVCL_SHAPE_0D, NULL);
    double first = 0;
    for (int i = 1; i <= OPERATIONS; i++) {
        evcl_array next = {0};
        evcl_add(q, &next, count, evcl_int(1), NULL);
        evcl_free(&count);
        count = next;
        if (i == OPERATIONS / SETTLED_AFTER_ONE_IN)
            first = resident_mebibytes();
    }
    report((finding){.unit = "MiB more than after a fifth of 10^7 operations",
                     .figure = resident_mebibytes() - first},
           "resident_memory");
    int32_t total = 0;
    evcl_download(q, &total, sizeof total, count, NULL);
    return finish(q) && (total == OPERATIONS || (fputs("evcl bench: operations were lost\n", stderr), false));
}

enum {
    FLOATS_PER_MIB = 1 << 18
};

static evcl_array ones(evcl_queue *q, int64_t count)
{
    evcl_array x = {0};
    evcl_ones(q, &x, EVCL_FLOAT32, EVCL_SHAPE(count), NULL);
    return x;
}

/* Each loop returns the most mebibytes that were live. */

static double grow(evcl_queue *q)
{
    evcl_array chunk = ones(q, FLOATS_PER_MIB / 16), all = ones(q, 0);
    for (int round = 0; round < 1000; round++) {
        evcl_array longer = {0};
        evcl_concat(q, &longer, EVCL_ARGS(all, chunk), NULL, NULL);
        evcl_free(&all);
        all = longer;
    }
    return 2.0 * (double)evcl_size(all) / FLOATS_PER_MIB;
}

static double vary(evcl_queue *q)
{
    for (int64_t round = 0; round < 1000; round++) {
        evcl_array x = ones(q, FLOATS_PER_MIB + round * 2654435761 % (INT64_C(31) * FLOATS_PER_MIB));
        evcl_free(&x);
    }
    return 32;
}

static double shrink(evcl_queue *q)
{
    static char text[1000 * 32];
    for (int line = 0, length = 0; line < 1000; line++)
        length += sprintf(text + length, "z = (z[1:] + z[:-1]) / 2\n");
    evcl_eval(
        q, text,
        EVCL_NAMES(evcl_let("z", ones(q, 4 * (int64_t)FLOATS_PER_MIB)), evcl_bind("z", &(evcl_array){0})),
        NULL, NULL);
    return 12;
}

static double accumulate(evcl_queue *q)
{
    evcl_array x = ones(q, 32 * (int64_t)FLOATS_PER_MIB), sum = ones(q, evcl_size(x));
    for (int round = 0; round < 300; round++) {
        evcl_array t = {0};
        evcl_add(q, &t, x, x, NULL);
        evcl_add(q, &sum, sum, t, NULL);
        evcl_free(&t);
    }
    return 96;
}

static double map_often(evcl_queue *q)
{
    const evcl_array x = ones(q, 16);
    for (int round = 0; round < 200 * 1000; round++) {
        void *first;
        evcl_map(q, &first, x, EVCL_MAP_READ, NULL);
        evcl_unmap(q, first, NULL);
    }
    return 0;
}

static double pass_a_closed_gate(evcl_queue *q)
{
    evcl_array x = ones(q, 1 << 14);
    evcl_event gate = evcl_gate_create(evcl_queue_context(q));
    evcl_join(q, EVCL_AFTER(gate));
    for (int round = 0; round < 300 * 1000; round++)
        evcl_negative(q, &x, x, NULL);
    evcl_gate_open(gate);
    return 0;
}

/* In a context of its own, so that the pool's peak is the loop's. */
static bool measure_loop(const char *device, const char *name, double (*loop)(evcl_queue *q))
{
    evcl_context *ctx = NULL;
    evcl_queue *q;
    evcl_pool_stats stats = {.size = sizeof stats};
    bool ok = check_unqueued(evcl_context_create(&ctx, EVCL_PARAMS(context, .device = device))) &&
              check_unqueued(evcl_queue_create(&q, ctx, NULL));
    double before = resident_mebibytes(), live = ok ? loop(q) : 0, more = resident_mebibytes() - before;
    if ((ok = ok && finish(q) && check_unqueued(evcl_pool_describe(ctx, &stats)))) {
        report((finding){.unit = "MiB more are resident", .figure = more}, "resident_%s", name);
        if (live > 0)
            report((finding){.unit = "% of twice the live bytes plus 256 MiB",
                             .figure = 100 * (double)stats.peak_bytes / (1 << 20) / (2 * live + 256)},
                   "pool_%s", name);
    }
    evcl_context_destroy(ctx);
    return ok;
}

bool bench_loops(const ceiling *kernels, int repeats)
{
    const char *device = kernels->data->device;
    (void)repeats;
    return measure_loop(device, "growing", grow) && measure_loop(device, "varying", vary) &&
           measure_loop(device, "shrinking", shrink) && measure_loop(device, "accumulating", accumulate) &&
           measure_loop(device, "mapping", map_often) &&
           measure_loop(device, "closed_gate", pass_a_closed_gate);
}

bool bench_memory(const ceiling *kernels, int repeats)
{
    (void)repeats;
    return measure_long_chain(kernels->data->q);
}
