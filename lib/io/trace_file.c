#include "io/trace_file.h"

#include "layout/shape.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* A driver chose the device's name. What could end a string, in either format, is replaced. */
static void add_title(evi_text *text, const evi_trace_log *log)
{
    for (const char *c = log->device; *c; c++)
        evi_text_append(text, *c < ' ' || *c > '~' || *c == '"' || *c == '\\' ? "?" : c, 1);
    evi_text_add(text, log->incomplete ? " (the trace is cut short)" : "");
}

static const char *short_name(const evi_traced_operation *operation)
{
    return operation->name + (strncmp(operation->name, "evcl_", 5) == 0 ? 5 : 0);
}

void evi_trace_write_graph(evi_text *text, const evi_trace_log *log)
{
    evi_text_add(text, "digraph evcl {\n  node [shape=box, style=rounded, fontname=Helvetica];\n  "
                       "fontname=Helvetica;\n  label=\"");
    add_title(text, log);
    evi_text_add(text, "\\nsolid: listed edges; dashed: inferred edges\";\n");
    for (size_t i = 0; i < log->operations.count; i++) {
        const evi_traced_operation *operation = &log->operations.items[i];
        evi_text_printf(text, "  n%zu [label=\"%s", i, short_name(operation));
        if (operation->summary.dtype)
            evi_text_printf(text, "\\n%s %s", evcl_dtype_name(operation->summary.dtype),
                            EVI_SHAPE_TEXT(&operation->summary.shape));
        evi_text_add(text, operation->queue ? "\"];\n" : "\", shape=diamond];\n");
    }
    for (size_t i = 0; i < log->edges.count; i++)
        evi_text_printf(text, "  n%zu -> n%zu [style=%s];\n", log->edges.items[i].from,
                        log->edges.items[i].to, log->edges.items[i].listed ? "solid" : "dashed");
    evi_text_add(text, "}\n");
}

/* A row of the timeline. Slices of one row must not overlap, so an out-of-order lane gets several. */
typedef struct track {
    uint32_t queue;
    int lane;
    uint64_t free_at;
} track;

typedef struct timeline {
    evi_text *text;
    uint64_t origin;
    EVI_VECTOR(track) tracks;
} timeline;

/* Thousandths with a point, whatever the locale. */
#define DECIMAL "%" PRIu64 ".%03" PRIu64
#define DECIMAL_OF(thousandths) (thousandths) / 1000, (thousandths) % 1000

static size_t place(timeline *out, const evi_traced_operation *operation)
{
    size_t row = 0, rows_of_lane = 0;
    for (; row < out->tracks.count; row++) {
        track *candidate = &out->tracks.items[row];
        if (candidate->queue != operation->queue || candidate->lane != operation->lane)
            continue;
        if (candidate->free_at <= operation->start) {
            candidate->free_at = operation->end;
            return row + 1;
        }
        rows_of_lane++;
    }
    out->text->failed |=
        !evi_vector_push(&out->tracks, (track){operation->queue, operation->lane, operation->end});
    evi_text_printf(
        out->text,
        ",\n{\"ph\":\"M\",\"name\":\"thread_name\",\"pid\":1,\"tid\":%zu,\"args\":{\"name\":\"queue %" PRIu32
        ", %slane %d",
        row + 1, operation->queue, operation->foreign ? "foreign " : "", operation->lane);
    evi_text_printf(out->text, rows_of_lane ? ".%zu\"}}" : "\"}}", rows_of_lane);
    return row + 1;
}

static void add_slice(const timeline *out, const evi_traced_operation *operation, size_t row)
{
    const evi_summary *summary = &operation->summary;
    uint64_t duration = operation->end - operation->start;
    evi_text_printf(out->text,
                    ",\n{\"ph\":\"X\",\"name\":\"%s\",\"pid\":1,\"tid\":%zu,\"ts\":" DECIMAL
                    ",\"dur\":" DECIMAL ",\"args\":{",
                    short_name(operation), row, DECIMAL_OF(operation->start - out->origin),
                    DECIMAL_OF(duration));
    if (summary->dtype)
        evi_text_printf(out->text,
                        "\"dtype\":\"%s\",\"shape\":\"%s\",\"bytes\":%" PRIu64 ",\"GB/s\":" DECIMAL,
                        evcl_dtype_name(summary->dtype), EVI_SHAPE_TEXT(&summary->shape), summary->bytes,
                        DECIMAL_OF(summary->bytes * 1000 / EVI_MAX(duration, 1)));
    evi_text_add(out->text, "}}");
}

/* Each end of an arrow belongs to the slice that encloses its time. */
static void add_arrow(const timeline *out, const evi_trace_log *log, const size_t *rows, size_t index)
{
    const evi_traced_edge *edge = &log->edges.items[index];
    if (!rows[edge->from] || !rows[edge->to])
        return;
    for (int head = 0; head < 2; head++) {
        size_t end = head ? edge->to : edge->from;
        evi_text_printf(out->text,
                        ",\n{\"ph\":\"%s,\"name\":\"%s\",\"cat\":\"edge\",\"id\":%zu,\"pid\":1,\"tid\":%zu,"
                        "\"ts\":" DECIMAL "}",
                        head ? "f\",\"bp\":\"e\"" : "s\"", edge->listed ? "listed" : "inferred", index + 1,
                        rows[end], DECIMAL_OF(log->operations.items[end].start - out->origin));
    }
}

typedef struct start_time {
    uint64_t start;
    size_t index;
} start_time;

static int earliest_first(const void *a, const void *b)
{
    uint64_t first = ((const start_time *)a)->start, second = ((const start_time *)b)->start;
    return (first > second) - (first < second);
}

void evi_trace_write_timeline(evi_text *text, const evi_trace_log *log)
{
    evi_text_add(text, "{\"displayTimeUnit\":\"ns\",\"traceEvents\":[\n{\"ph\":\"M\",\"name\":\"process_"
                       "name\",\"pid\":1,\"args\":{\"name\":\"");
    add_title(text, log);
    evi_text_add(text, "\"}}");
    size_t *rows =
        calloc(log->operations.count + 1, sizeof *rows); /* 0 for an operation that was not timed */
    start_time *order = calloc(log->operations.count + 1, sizeof *order);
    if (rows && order) {
        size_t count = 0;
        for (size_t i = 0; i < log->operations.count; i++)
            if (log->operations.items[i].timed)
                order[count++] = (start_time){log->operations.items[i].start, i};
        qsort(order, count, sizeof *order, earliest_first);
        timeline out = {.text = text, .origin = order[0].start};
        for (const start_time *next = order; next < order + count; next++) {
            rows[next->index] = place(&out, &log->operations.items[next->index]);
            add_slice(&out, &log->operations.items[next->index], rows[next->index]);
        }
        for (size_t i = 0; i < log->edges.count; i++)
            add_arrow(&out, log, rows, i);
        evi_vector_free(&out.tracks);
    }
    text->failed |= !rows || !order;
    evi_text_add(text, "\n]}\n");
    free(rows);
    free(order);
}
