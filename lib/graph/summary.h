/* A few lines for each statement that a graph launches, for people. */
#ifndef EVI_SUMMARY_H
#define EVI_SUMMARY_H

#include "graph/graph.h"

typedef struct evi_graph_summary {
    evi_text text;
    size_t steps, kernels;
    double bytes;
    int depth; /* of the loops that the device repeats */
    int muted; /* so steps only count towards the totals */
    bool has_loops;
    /* Writes what the program calls the work of that origin. */
    void (*name)(const evi_graph *graph, size_t origin, char *name, size_t room);
    const void *subject;
} evi_graph_summary;

/* After the launch of a statement, whose commands begin at `first_command`. `next` may be NULL. */
void evi_summarise(evi_graph *graph, const evi_statement *statement, const evi_statement *next,
                   size_t first_command);

/* A line between steps. `summary` may be NULL. */
EVI_PRINTF(2) void evi_summary_note(evi_graph_summary *summary, const char *format, ...);

void evi_summarise_totals(evi_graph_summary *summary);

#endif
