#include "runtime/submit/host_step.h"

#include "base/os_thread.h"

#include <stdlib.h>
#include <string.h>

/* A command's words. */
enum {
    BYTES_AT = EVI_HOST_ARRAYS, /* after the offsets */
    NUMBERS_AT = 2 * EVI_HOST_ARRAYS
};

struct evi_host_run {
    const evi_host_step *step;
    evi_host_work work;
    enum {
        DOWNLOADING,
        COMPUTING,
        UPLOADING
    } stage;
    evi_thread thread;
    atomic_bool computed;
};

bool evi_call_add_host_step(evi_call *call, const evi_host_step *step,
                            const evi_operand operands[EVI_HOST_ARRAYS],
                            const int64_t numbers[EVI_HOST_NUMBERS])
{
    const evi_operand *listed[EVI_HOST_ARRAYS];
    int64_t words[EVI_HOST_ARRAYS + EVI_HOST_NUMBERS];
    for (int i = 0; i < EVI_HOST_ARRAYS; i++) {
        listed[i] = &operands[i];
        words[i] = operands[i].buffer == EVI_NO_BUFFER ? 0 : (int64_t)evcl_nbytes(operands[i].view);
    }
    memcpy(words + EVI_HOST_ARRAYS, numbers, EVI_HOST_NUMBERS * sizeof *numbers);
    return evi_call_ok(call) &&
           evi_call_add_external(call, &step->external, listed, EVI_HOST_ARRAYS, words, EVI_COUNT(words));
}

static void *compute(void *argument)
{
    evi_host_run *run = argument;
    run->step->compute(&run->work);
    atomic_store(&run->computed, true);
    return NULL;
}

static evi_host_run *begin(const evi_command *command, const uint64_t *words)
{
    evi_host_run *run = calloc(1, sizeof *run);
    if (!run)
        return NULL;
    run->step = (const evi_host_step *)command->external;
    memcpy(run->work.numbers, words + NUMBERS_AT, sizeof run->work.numbers);
    for (int i = 0; run && i < EVI_HOST_ARRAYS; i++)
        if (words[BYTES_AT + i] && !(run->work.arrays[i] = calloc(1, words[BYTES_AT + i])))
            evi_host_run_abandon(&run);
    return run;
}

static evi_command transfer(const evi_host_run *run, const evi_command *command, const uint64_t *words,
                            int array)
{
    return (evi_command){.kind = array ? EVI_COMMAND_UPLOAD : EVI_COMMAND_DOWNLOAD,
                         .buffer_count = 1,
                         .buffers = {command->buffers[array]},
                         .host = run->work.arrays[array],
                         .private_host = true,
                         .bytes = words[BYTES_AT + array]};
}

size_t evi_host_run_advance(evi_host_run **run, const evi_command *command, const uint64_t *words,
                            evi_command transfers[EVI_HOST_ARRAYS], evi_error *error)
{
    evi_host_run *own = *run;
    size_t count = 0;
    words += command->first_word;
    if (!own) {
        if ((*run = begin(command, words)))
            transfers[count++] = transfer(*run, command, words, 0);
        else
            evi_error_set_host_memory(error);
    } else if (own->stage == DOWNLOADING) {
        if (evi_thread_start(&own->thread, compute, own))
            own->stage = COMPUTING;
        else
            evi_error_set(error, EVCL_ERROR_OUT_OF_MEMORY,
                          "a thread for its work on the host cannot be started");
    } else if (own->stage == UPLOADING) {
        evi_host_run_abandon(run);
    } else if (atomic_load(&own->computed)) {
        evi_thread_join(&own->thread);
        own->stage = UPLOADING;
        *error = own->work.error;
        for (int i = 1; i < EVI_HOST_ARRAYS && error->status == EVCL_OK; i++)
            if (own->work.arrays[i])
                transfers[count++] = transfer(own, command, words, i);
    }
    return count;
}

bool evi_host_run_is_computing(const evi_host_run *run)
{
    return run && run->stage == COMPUTING;
}

void evi_host_run_abandon(evi_host_run **run)
{
    evi_host_run *own = *run;
    if (!own)
        return;
    atomic_store(&own->work.abandoned, true);
    if (own->stage == COMPUTING)
        evi_thread_join(&own->thread);
    for (int i = 0; i < EVI_HOST_ARRAYS; i++)
        free(own->work.arrays[i]);
    free(own);
    *run = NULL;
}
