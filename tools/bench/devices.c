/* Copies between contexts and all-reduces of 64 MiB, beside the same done by hand through the host. The other
 * members are further contexts on the same device, and then on another platform if there is one. */
#include "areas.h"

#include "stopwatch.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_MEMBERS = 4,
    LONGEST = 1 << 24,
    SHORT = 256
};

enum {
    OURS,
    BY_HAND
};

typedef struct team {
    const workload *data;
    int members;
    int64_t length;
    evcl_context *contexts[MOST_MEMBERS];
    evcl_queue *queues[MOST_MEMBERS];
    evcl_array xs[MOST_MEMBERS], outs[MOST_MEMBERS];
    float *hosts[MOST_MEMBERS];
} team;

static size_t bytes_of(const team *t)
{
    return (size_t)t->length * sizeof(float);
}

static evcl_array front(const team *t, evcl_array x)
{
    return evcl_slice(x, 0, 0, t->length, 1);
}

static void download(const team *t, int m, evcl_array x)
{
    evcl_download(t->queues[m], t->hosts[m], bytes_of(t), front(t, x), NULL);
}

static void upload(const team *t, int m, const float *host)
{
    evcl_upload(t->queues[m], EVCL_OUT(front(t, t->outs[m])), EVCL_FLOAT32, EVCL_SHAPE(t->length), host,
                bytes_of(t), NULL);
}

static bool finish_all(const team *t)
{
    bool ok = true;
    for (int m = 0; m < t->members; m++)
        ok = finish(t->queues[m]) && ok;
    return ok;
}

static bool copy(const void *subject, int variant)
{
    const team *t = subject;
    if (variant == OURS) {
        evcl_copy(t->queues[1], EVCL_OUT(front(t, t->outs[1])), front(t, t->xs[0]), NULL);
        return finish(t->queues[1]);
    }
    download(t, 0, t->xs[0]);
    bool ok = finish(t->queues[0]);
    upload(t, 1, t->hosts[0]);
    return finish(t->queues[1]) && ok;
}

static void add_on_host(float *restrict sum, const float *restrict term, int64_t length)
{
    for (int64_t i = 0; i < length; i++)
        sum[i] += term[i];
}

static bool all_reduce(const void *subject, int variant)
{
    const team *t = subject;
    evcl_array xs[MOST_MEMBERS], outs[MOST_MEMBERS];
    if (variant == OURS) {
        for (int m = 0; m < t->members; m++) {
            xs[m] = front(t, t->xs[m]);
            outs[m] = front(t, t->outs[m]);
        }
        evcl_all_reduce(&(evcl_queue_list){(size_t)t->members, t->queues}, outs, xs, NULL, NULL);
        return finish_all(t);
    }
    for (int m = 0; m < t->members; m++)
        download(t, m, t->xs[m]);
    bool ok = finish_all(t);
    for (int m = 1; m < t->members; m++)
        add_on_host(t->hosts[0], t->hosts[m], t->length);
    for (int m = 0; m < t->members; m++)
        upload(t, m, t->hosts[0]);
    return finish_all(t) && ok;
}

/* Ours runs once more into a cleared output, and must match what the other way leaves on the host. */
static bool time_job(const team *t, bool (*job)(const void *, int), int repeats, const char *name,
                     const char *suffix)
{
    const entrant entrants[] = {{job, t, OURS}, {job, t, BY_HAND}};
    double seconds[2];
    int last = t->members - 1;
    if (!race(entrants, 2, repeats, seconds) || !job(t, BY_HAND))
        return false;
    evcl_fill(t->queues[last], EVCL_OUT(t->outs[last]), evcl_int(0), NULL);
    bool ok = job(t, OURS);
    download(t, last, t->outs[last]);
    if (!finish_all(t) || !ok || !check_result(memcmp(t->hosts[last], t->hosts[0], bytes_of(t)) == 0, name))
        return false;
    report((finding){.seconds = seconds[OURS],
                     .bytes = t->length > SHORT ? (double)bytes_of(t) : 0,
                     .rival = "by hand",
                     .rival_seconds = seconds[BY_HAND]},
           "%s%s", name, suffix);
    return true;
}

static bool add_member(team *t, const char *device)
{
    int m = t->members++;
    if (!check_unqueued(evcl_context_create(&t->contexts[m], EVCL_PARAMS(context, .device = device))) ||
        !check_unqueued(evcl_queue_create(&t->queues[m], t->contexts[m], NULL)) ||
        !check_unqueued(evcl_host_alloc((void **)&t->hosts[m], t->contexts[m], bytes_of(t))))
        return false;
    evcl_upload(t->queues[m], &t->xs[m], EVCL_FLOAT32, EVCL_SHAPE(t->length),
                m % 2 ? t->data->host_y : t->data->host_x, bytes_of(t), NULL);
    evcl_zeros(t->queues[m], &t->outs[m], EVCL_FLOAT32, EVCL_SHAPE(t->length), NULL);
    return finish(t->queues[m]);
}

static bool time_team(const workload *data, const char *partner, const char *suffix, int repeats)
{
    int64_t length = data->count < LONGEST ? data->count : LONGEST;
    team t = {.data = data, .length = length};
    bool ok = add_member(&t, data->device) && add_member(&t, partner) &&
              time_job(&t, copy, repeats, "copy_across", suffix) &&
              time_job(&t, all_reduce, repeats, "all_reduce_2", suffix);
    t.length = length < SHORT ? length : SHORT;
    ok = ok && time_job(&t, all_reduce, repeats, "all_reduce_2_of_1_kib", suffix);
    t.length = length;
    ok = ok && add_member(&t, data->device) && add_member(&t, partner) &&
         time_job(&t, all_reduce, repeats, "all_reduce_4", suffix);
    for (int m = 0; m < t.members; m++)
        evcl_context_destroy(t.contexts[m]);
    return ok;
}

bool bench_devices(const ceiling *kernels, int repeats)
{
    const workload *data = kernels->data;
    evcl_device_info own = {.size = sizeof own}, other = own;
    if (!check_unqueued(evcl_context_device(data->ctx, &own)) || !time_team(data, data->device, "", repeats))
        return false;
    for (int index = 0; evcl_device_describe(index, &other) == EVCL_OK; index++)
        if (strcmp(other.platform, own.platform) != 0) {
            char partner[16];
            snprintf(partner, sizeof partner, "%d", index);
            fprintf(stderr, "evcl bench: the mixed jobs also use %s, of %s\n", other.name, other.platform);
            return time_team(data, partner, "_mixed", repeats);
        }
    return true;
}
