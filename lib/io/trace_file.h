/* A trace as text: a Graphviz graph, or a timeline in the Trace Event JSON that Perfetto reads. */
#ifndef EVI_TRACE_FILE_H
#define EVI_TRACE_FILE_H

#include "base/text.h"
#include "base/vector.h"

/* What an operation worked on. */
typedef struct evi_summary {
    evcl_dtype dtype; /* of its largest array; 0 if it had none, and then the shape is unset */
    evcl_shape shape;
    uint64_t bytes; /* of all its arrays */
} evi_summary;

typedef struct evi_traced_operation {
    uint64_t serial;
    const char *name;
    evi_summary summary;
    uint32_t queue; /* 0 for a gate or an imported event */
    int lane;
    bool foreign, timed;
    uint64_t start, end;   /* in nanoseconds */
    size_t last_dependent; /* keeps edges from being logged twice */
} evi_traced_operation;

typedef struct evi_traced_edge {
    size_t from, to; /* indices of operations */
    bool listed;
} evi_traced_edge;

typedef struct evi_trace_log {
    const char *device;
    bool incomplete;
    EVI_VECTOR(evi_traced_operation) operations;
    EVI_VECTOR(evi_traced_edge) edges;
} evi_trace_log;

void evi_trace_write_graph(evi_text *text, const evi_trace_log *log);
void evi_trace_write_timeline(evi_text *text, const evi_trace_log *log);

#endif
