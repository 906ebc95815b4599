/* A few lines for each statement that a graph launches, for people. */
#ifndef EVI_SUMMARY_H
#define EVI_SUMMARY_H

#include "graph/graph.h"

typedef struct evi_graph_summary {
    evi_text text;
    size_t steps, kernels;
    double bytes;
    /* Writes what the program calls the work of that origin. */
    void (*name)(const evi_graph *graph, size_t origin, char *name, size_t room);
    const void *subject;
} evi_graph_summary;

/* After the launch of a statement, whose commands begin at `first_command`. `next` may be NULL. */
void evi_summarise(evi_graph *graph, const evi_statement *statement, const evi_statement *next,
                   size_t first_command);

void evi_summarise_totals(evi_graph_summary *summary);

#endif
