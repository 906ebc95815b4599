/* Whether the host's time is linear in the number of marks, recorded calls, host allocations and events. */
#include "areas.h"

#include "stopwatch.h"

#include <stdlib.h>

enum {
    FEW = 10 * 1000,
    MANY = 10 * FEW
};

typedef struct books {
    evcl_context *ctx;
    evcl_queue *q;
    evcl_array rows; /* MANY of them, all zero */
} books;

static evcl_array row(const books *work, int index)
{
    return evcl_index(work->rows, 0, index);
}

static bool mark_each_operation(const void *subject, int count)
{
    const books *work = subject;
    evcl_array x = row(work, 0);
    for (int i = 0; i < count; i++) {
        evcl_negative(work->q, &x, x, NULL);
        evcl_mark(work->q, NULL);
    }
    return finish(work->q);
}

static bool record(const books *work, int count, bool new_outputs)
{
    evcl_recording *recording = NULL;
    evcl_record_begin(work->q);
    for (int i = 0; i < count; i++) {
        evcl_array out = new_outputs ? (evcl_array){0} : evcl_retain(row(work, i));
        evcl_negative(work->q, &out, row(work, i), NULL);
        evcl_free(&out);
    }
    evcl_record_end(work->q, &recording);
    evcl_replay(work->q, recording, NULL, NULL);
    evcl_recording_destroy(recording);
    return finish(work->q);
}

static bool record_new_outputs(const void *subject, int count)
{
    return record(subject, count, true);
}

static bool record_row_writes(const void *subject, int count)
{
    return record(subject, count, false);
}

static bool allocate_host_memory(const void *subject, int count)
{
    const books *work = subject;
    static void *pointers[MANY];
    bool ok = true;
    for (int i = 0; ok && i < count; i++)
        ok = check_unqueued(evcl_host_alloc(&pointers[i], work->ctx, 64));
    for (int i = 0; ok && i < count; i++)
        ok = check_unqueued(evcl_host_free(work->ctx, pointers[i]));
    return ok;
}

static bool join_events(const void *subject, int count)
{
    const books *work = subject;
    static evcl_event events[MANY];
    evcl_event gate = evcl_gate_create(work->ctx);
    for (int i = 0; i < count; i++)
        events[i] = evcl_negative(work->q, EVCL_OUT(row(work, i)), row(work, i), EVCL_AFTER(gate));
    evcl_join(work->q, &(evcl_wait_list){(size_t)count, events});
    evcl_gate_open(gate);
    return finish(work->q);
}

bool bench_bookkeeping(const ceiling *kernels, int repeats)
{
    static const struct {
        const char *name;
        bool (*run)(const void *subject, int count);
    } kinds[] = {{"marks", mark_each_operation},
                 {"recorded_outputs", record_new_outputs},
                 {"recorded_rows", record_row_writes},
                 {"host_allocations", allocate_host_memory},
                 {"wait_list", join_events}};
    books work = {.ctx = kernels->data->ctx};
    if (!check_unqueued(evcl_queue_create(&work.q, work.ctx, EVCL_PARAMS(queue, .timing = true))))
        return false;
    evcl_zeros(work.q, &work.rows, EVCL_FLOAT32, EVCL_SHAPE(MANY, 4), NULL);
    bool ok = finish(work.q);
    for (size_t i = 0; ok && i < sizeof kinds / sizeof *kinds; i++) {
        double seconds[2];
        if (!(ok = race((entrant[]){{kinds[i].run, &work, FEW}, {kinds[i].run, &work, MANY}}, 2, repeats,
                        seconds)))
            break;
        report((finding){.seconds = seconds[0]}, "%s_10000", kinds[i].name);
        report((finding){.seconds = seconds[1],
                         .unit = "times as long as a tenth",
                         .figure = seconds[1] / seconds[0]},
               "%s_100000", kinds[i].name);
    }
    evcl_free(&work.rows);
    evcl_queue_destroy(work.q);
    evcl_pool_trim(work.ctx);
    return ok;
}
