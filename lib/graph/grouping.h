/* Decides which steps of a recording are planned together, and plans them. */
#ifndef EVI_GROUPING_H
#define EVI_GROUPING_H

#include "graph/graph.h"
#include "runtime/submit/recording.h"

/* A call's statements, as they were built. */
typedef struct evi_recorded_graph {
    size_t count, buffer_count;
    evi_statement *statements;
    const evi_virtual_buffer *buffers;
} evi_recorded_graph;

/* Of an array, as positions of steps: 0 for none, and SIZE_MAX if it outlives the recording. */
typedef struct evi_array_life {
    size_t last_read, last_use;
} evi_array_life;

/* A recorded step, in the order in which a replay submits them. */
typedef struct evi_placed_step {
    evi_step *step;
    size_t group;
    size_t position;       /* counts from 1 */
    bool is_needed;        /* something reads what it writes */
    evi_array_life *lives; /* for each of its accesses, if it has a graph */
} evi_placed_step;

/* All the recording's steps, in an order that keeps its edges and has the members of each group in a row. A
 * step without a graph is a group by itself. NULL if memory ran out. */
evi_placed_step *evi_group_steps(const evi_recording *recording, evi_arena *memory);

/* Gives a call without operands the buffers, accesses and commands of a group. `scratch` has a zero for each
 * of the recording's buffers. */
bool evi_plan_group(evi_call *call, const evi_recording *recording, const evi_placed_step *steps,
                    size_t count, int *scratch);

#endif
