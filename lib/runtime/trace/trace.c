#include "runtime/trace/trace.h"

#include "runtime/order/queue.h"

#include <evcl/timing.h>

#include <stdlib.h>
#include <string.h>

enum {
    MOST_OPERATIONS = 1000 * 1000
};

struct evi_trace {
    char *path;
    evi_trace_log log;
    evi_tickets next_edges;
    size_t next_listed;
};

void evi_summary_add(evi_summary *summary, const evcl_array *array, evi_range extent)
{
    int64_t size = evi_array_size(array);
    /* A broadcast view is only read once. */
    summary->bytes +=
        (uint64_t)EVI_MIN(size * (int64_t)evi_dtype_size(array->dtype), extent.end - extent.begin);
    if (!summary->dtype || size > evi_shape_count(&summary->shape)) {
        summary->dtype = array->dtype;
        summary->shape = evi_array_shape(array);
    }
}

void evi_trace_release(evi_trace *trace)
{
    if (!trace)
        return;
    evi_vector_free(&trace->log.operations);
    evi_vector_free(&trace->log.edges);
    evi_vector_free(&trace->next_edges);
    free(trace->path);
    free(trace);
}

static bool fail_to_write(const char *path, evi_error *error)
{
    return evi_fail(error, EVCL_ERROR_IO, "cannot write the trace '%.800s': %s", path, evi_os_error_text());
}

/* Shows now, rather than after the run, whether the path will do. */
static bool check_path(const char *path, evi_error *error)
{
    evi_draft draft;
    bool writable = evi_draft_open(&draft, path, true) || fail_to_write(path, error);
    evi_draft_close(&draft);
    return writable;
}

static bool write_file(const evi_trace *trace, evi_error *error)
{
    size_t length = strlen(trace->path);
    evi_text text = {0};
    (length >= 4 && strcmp(trace->path + length - 4, ".dot") == 0
         ? evi_trace_write_graph
         : evi_trace_write_timeline)(&text, &trace->log);
    bool written = text.failed
                       ? evi_fail_host_memory(error)
                       : evi_os_replace_file(trace->path, &(evi_piece){text.data, text.length}, 1, true) ||
                             fail_to_write(trace->path, error);
    evi_text_free(&text);
    return written;
}

static bool begin(evi_context *context, const char *path, evi_error *error)
{
    if (!path)
        return evi_fail(error, EVCL_ERROR_ARGUMENT, "path is NULL");
    if (context->trace)
        return evi_fail(error, EVCL_ERROR_ARGUMENT, "a trace is running already");
    evi_trace *trace = calloc(1, sizeof *trace);
    if (!trace)
        return evi_fail_host_memory(error);
    evi_small_vector_init(&trace->next_edges);
    trace->log.device = context->device.info.name;
    trace->path = strdup(path);
    if (!(trace->path ? check_path(path, error) : evi_fail_host_memory(error))) {
        evi_trace_release(trace);
        return false;
    }
    context->trace = trace;
    context->graph.keeps_history = true;
    return true;
}

bool evi_trace_begin_from_environment(evi_context *context, evi_error *error)
{
    const char *path = evi_os_environment("EVCL_TRACE");
    if (!path)
        return true;
    unsigned number = evi_registry_count_trace();
    const char *dot = strrchr(evi_os_last_part(path), '.');
    const char *extension = dot ? dot : path + strlen(path);
    evi_text numbered = {0};
    evi_text_printf(&numbered, "%.*s.%u%s", (int)(extension - path), path, number, extension);
    bool begun = numbered.failed ? evi_fail_host_memory(error)
                                 : begin(context, number == 1 ? path : numbered.data, error);
    evi_text_free(&numbered);
    return begun;
}

evi_tickets *evi_trace_edges(evi_trace *trace, const evi_tickets *edges, size_t listed)
{
    trace->next_edges.count = 0;
    trace->next_listed = listed;
    for (size_t i = 0; i < edges->count; i++)
        trace->log.incomplete |= !evi_vector_push(&trace->next_edges, edges->items[i]);
    return &trace->next_edges;
}

static evi_traced_operation *find(const evi_trace *trace, uint64_t serial)
{
    /* Every node since the first is in the log, so serials are consecutive. */
    const evi_trace_log *log = &trace->log;
    uint64_t index = log->operations.count ? serial - log->operations.items[0].serial : 0;
    return index < log->operations.count ? &log->operations.items[index] : NULL;
}

void evi_trace_add(evi_trace *trace, const evi_node *node, const evi_summary *summary)
{
    evi_trace_log *log = &trace->log;
    evi_traced_operation operation = {.serial = node->ticket.serial,
                                      .name = node->name,
                                      .queue = node->queue ? node->queue->id : 0,
                                      .lane = node->lane,
                                      .foreign = node->lane >= EVCL_MAX_LANES};
    if (summary && summary->dtype)
        operation.summary = *summary;
    log->incomplete = log->incomplete || log->operations.count == MOST_OPERATIONS ||
                      !evi_vector_push(&log->operations, operation);
    size_t to = log->operations.count - 1;
    for (size_t i = 0; summary && !log->incomplete && i < trace->next_edges.count; i++) {
        evi_traced_operation *from = find(trace, trace->next_edges.items[i].serial);
        if (!from || from->last_dependent == to)
            continue;
        from->last_dependent = to;
        log->incomplete =
            !evi_vector_push(&log->edges, (evi_traced_edge){(size_t)(from - log->operations.items), to,
                                                            i < trace->next_listed});
    }
}

void evi_trace_set_times(evi_trace *trace, const evi_node *node, const evi_times *times)
{
    evi_traced_operation *operation = find(trace, times->serial);
    if (operation) {
        operation->lane = node->lane; /* which held work only gets when it is enqueued */
        operation->timed = true;
        operation->start = times->start;
        operation->end = times->end;
    }
}

bool evi_trace_end(evi_context *context, evi_error *error)
{
    evi_trace *trace = context->trace;
    if (!trace)
        return evi_fail(error, EVCL_ERROR_ARGUMENT, "no trace is running");
    context->trace = NULL;
    context->graph.keeps_history = false;
    evi_context_unlock(context);
    bool written = write_file(trace, error);
    evi_trace_release(trace);
    evi_context_lock(context);
    return written;
}

evcl_status evcl_trace_begin(evcl_context *ctx, const char *path)
{
    evi_error error = {.operation = __func__};
    evi_context *context = evi_context_enter(evi_id_of(ctx), &error);
    if (context) {
        begin(context, path, &error);
        evi_context_leave(context);
    }
    return evi_error_report(&error);
}

evcl_status evcl_trace_end(evcl_context *ctx)
{
    evi_error error = {.operation = __func__};
    evi_context *context = evi_context_enter(evi_id_of(ctx), &error);
    if (context) {
        if (context->trace) {
            context->counters.host_waits++;
            evi_dag_drain_ungated(context);
        }
        evi_trace_end(context, &error);
        evi_context_leave(context);
    }
    return evi_error_report(&error);
}
