/* A recording: calls that were planned, and kept rather than submitted. It has a graph and hazards of its
 * own, so its edges come from the same rules as live ones. Everything here needs the context's lock. */
#ifndef EVI_RECORDING_H
#define EVI_RECORDING_H

#include "base/arena.h"
#include "runtime/submit/call.h"

/* A buffer that a kernel takes, and which of its words has the offset into it, in elements of `dtype`. */
typedef struct evi_buffer_argument {
    int buffer;
    uint16_t offset_word, dtype;
} evi_buffer_argument;

/* What it takes to point a kernel at other memory. */
typedef struct evi_relocation {
    size_t command;
    evi_buffer_argument buffers[EVI_MAX_STREAMS];
    const evi_program *generated; /* NULL for a kernel that is right for any offsets */
    cl_kernel general; /* assumes no alignment and no small index; compiled when it is first needed */

    /* A raw kernel's: log2 of the bytes that its pointers are aligned to, and whether it takes no offsets. */
    uint8_t alignments[EVI_MAX_STREAMS];
    bool immovable;
} evi_relocation;

typedef struct evi_step {
    evi_node *node; /* in the recording's graph: its name and its edges */
    bool has_dependents;
    evi_summary summary;
    const struct evi_recorded_graph *graph; /* if it can be fused, until the recording ends */
    evi_arena memory;                       /* of that */
    EVI_VECTOR(size_t) buffers;             /* the recording's buffer for each of the call's */
    EVI_VECTOR(evi_call_access) accesses;
    EVI_VECTOR(evi_command) commands;
    EVI_VECTOR(uint64_t) words;
    evi_variable_uses variables;
    EVI_VECTOR(evi_relocation) relocations;
} evi_step;

typedef struct evi_recorded_buffer {
    evi_block *block; /* owned */
    evi_hazards hazards;
    evi_range used; /* spans every access */
    bool read, written;
    bool allocated; /* by the recording */
    bool freed;     /* again before its end, so that nothing outside can see it */
    bool scratch;   /* its uses are ordered in every mode: those of a freed one, and of a random stream */

    /* While the recording is being closed. */
    size_t last_step, new_index;
} evi_recorded_buffer;

typedef struct evi_recording {
    evi_object object;
    uint32_t id, context_id; /* which its events carry */

    bool poisoned; /* a call was refused */
    evi_dag graph;
    evi_hazards host_hazards;
    EVI_VECTOR(evi_step *) steps; /* step i has serial i + 1 */
    EVI_VECTOR(evi_recorded_buffer) buffers;
    evi_intervals buffer_of_block;  /* by the block's address: its index there */
    EVI_VECTOR(evi_ticket) outside; /* live work that every replay follows */
    evi_variable_uses variables;    /* of every call, also if fusion has dropped it */
    size_t recorded_buffers;        /* those behind them are the temporaries of fused steps */
} evi_recording;

evi_step *evi_step_create(void);
void evi_step_destroy(evi_step *step);

/* Whether the event is of one of the recording's steps. Its ticket then has EVI_RECORDED_SERIAL too. */
bool evi_recording_owns(const evi_recording *recording, evcl_event event, evi_ticket *ticket);

/* The index of the block among the recording's buffers, or SIZE_MAX. */
size_t evi_recording_find_buffer(const evi_recording *recording, const evi_block *block);

/* What evi_call_end() does in place of submitting. */
evi_ticket evi_record(evi_call *call);

/* Makes the call's buffers, which all have blocks, the recording's too. */
bool evi_recording_enrol_buffers(evi_recording *recording, evi_call *call);

/* recording_close.c. Between the first and the last of these, steps may be replaced. */

/* Finds the buffers that were freed. */
void evi_recording_close(evi_recording *recording);

/* Moves the plan of a call that is to replace some steps into call->step, and allocates its temporaries. */
bool evi_recording_keep_plan(evi_recording *recording, evi_call *call);

/* Frees the steps' graphs, and the freed buffers that no step uses any more. */
void evi_recording_release_unused(evi_context *context, evi_recording *recording);

extern const evi_object_kind evi_recording_kind;

#endif
