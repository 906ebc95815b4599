/* A command that the host computes, on a thread of its own. Its call runs as one with a loop does, see
 * control.h, so neither the caller nor the helper thread waits for it. */
#ifndef EVI_HOST_STEP_H
#define EVI_HOST_STEP_H

#include "runtime/submit/external.h"

#include <stdatomic.h>

enum {
    EVI_HOST_ARRAYS = 5,
    EVI_HOST_NUMBERS = 8
};

typedef struct evi_host_work {
    void *arrays[EVI_HOST_ARRAYS]; /* a copy of the input, and then room for the outputs; NULL for an empty
                                      one */
    int64_t numbers[EVI_HOST_NUMBERS];
    atomic_bool abandoned; /* the results are no longer needed */
    evi_error error;       /* which fails the call */
} evi_host_work;

/* It must live as long as the context. `external` stays zeroed. */
typedef struct evi_host_step {
    evi_external external;
    void (*compute)(evi_host_work *work);
} evi_host_step;

/* The operands are whole temporaries of the call, or have no buffer. The first is read, and the others
 * written. */
bool evi_call_add_host_step(evi_call *call, const evi_host_step *step,
                            const evi_operand operands[EVI_HOST_ARRAYS],
                            const int64_t numbers[EVI_HOST_NUMBERS]);

static inline bool evi_is_host_step(const evi_command *command)
{
    return command->kind == EVI_COMMAND_EXTERNAL && !command->external->enqueue;
}

typedef struct evi_host_run evi_host_run;

/* Takes the step a stage further, once the transfers of the stage before have ended. Returns how many
 * transfers it has put into `transfers`. *run is NULL before the first stage and after the last. */
size_t evi_host_run_advance(evi_host_run **run, const evi_command *command, const uint64_t *words,
                            evi_command transfers[EVI_HOST_ARRAYS], evi_error *error);

/* `run` may be NULL in these two. */
bool evi_host_run_is_computing(const evi_host_run *run);

/* Waits until its thread has noticed. */
void evi_host_run_abandon(evi_host_run **run);

#endif
