/* Collects the operations of a running trace. lib/io/trace_file.h writes them. It needs the context's lock.
 */
#ifndef EVI_TRACE_H
#define EVI_TRACE_H

#include "io/trace_file.h"
#include "layout/extent.h"
#include "runtime/trace/timings.h"

typedef struct evi_trace evi_trace;

/* Counts an operand's bytes, and describes the operation by it if it is the largest so far. */
void evi_summary_add(evi_summary *summary, const evcl_array *array, evi_range extent);

bool evi_trace_begin_from_environment(evi_context *context, evi_error *error);

/* Starts the edges of the next node with `edges`, of which the first `listed` were listed. More that are
 * inferred can be appended to the result. */
evi_tickets *evi_trace_edges(evi_trace *trace, const evi_tickets *edges, size_t listed);

/* `summary` is NULL for a root. */
void evi_trace_add(evi_trace *trace, const evi_node *node, const evi_summary *summary);

void evi_trace_set_times(evi_trace *trace, const evi_node *node, const evi_times *times);

/* Writes the file and stops. It drops the lock. */
bool evi_trace_end(evi_context *context, evi_error *error);

void evi_trace_release(evi_trace *trace);

#endif
