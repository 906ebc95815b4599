/* A recording: calls that were planned, and kept rather than submitted. It has a graph and hazards of its
 * own, so its edges come from the same rules as live ones. Everything here needs the context's lock. */
#ifndef EVI_RECORDING_H
#define EVI_RECORDING_H

#include "runtime/call.h"

/* A word of a kernel's arguments that holds a variable, or one part of a complex one. */
typedef struct evi_variable_use {
    size_t word;
    uint32_t id;
    evcl_dtype given, dtype; /* of the recorded scalar, and what it was converted to */
    int part;                /* or EVI_WHOLE_ELEMENT */
} evi_variable_use;

enum {
    EVI_WHOLE_ELEMENT = -1 /* as it lies in memory */
};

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
    EVI_VECTOR(size_t) buffers; /* the recording's buffer for each of the call's */
    EVI_VECTOR(evi_call_access) accesses;
    EVI_VECTOR(evi_command) commands;
    EVI_VECTOR(uint64_t) words;
    EVI_VECTOR(evi_variable_use) variables;
    EVI_VECTOR(evi_relocation) relocations;
} evi_step;

typedef struct evi_recorded_buffer {
    evi_block *block; /* owned */
    evi_hazards hazards;
    evi_range used; /* spans every access */
    bool read, written;
    bool allocated; /* by the recording */
    bool scratch;   /* and freed again before its end */
} evi_recorded_buffer;

typedef struct evi_recording {
    evi_object object;
    uint32_t id, context_id; /* which its events carry */

    bool spoiled; /* a call was refused */
    evi_graph graph;
    evi_hazards host_hazards;
    EVI_VECTOR(evi_step *) steps; /* step i has serial i + 1 */
    EVI_VECTOR(evi_recorded_buffer) buffers;
    evi_intervals buffer_of_block;  /* by the block's address: its index there */
    EVI_VECTOR(evi_ticket) outside; /* live work that every replay follows */
} evi_recording;

evi_step *evi_step_create(void);
void evi_step_destroy(evi_step *step);

/* Whether the event is of one of the recording's steps. Its ticket then has EVI_RECORDED_SERIAL too. */
bool evi_recording_owns(const evi_recording *recording, evcl_event event, evi_ticket *ticket);

/* The index of the block among the recording's buffers, or SIZE_MAX. */
size_t evi_recording_find_buffer(const evi_recording *recording, const evi_block *block);

/* What evi_call_end() does in place of submitting. */
evi_ticket evi_record(evi_call *call);

extern const evi_object_kind evi_recording_kind;

#endif
