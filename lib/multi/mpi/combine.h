/* The arithmetic of a reduction, as one fused expression. */
#ifndef EVI_MPI_COMBINE_H
#define EVI_MPI_COMBINE_H

#include <evcl/eval.h>
#include <evcl/reduction.h>

enum {
    /* Up to this many ranks, each is an operand of its own. */
    EVI_MPI_MOST_OPERANDS = 8
};

/* The programs for one context and one count of ranks, since reading and planning one takes longer than it
 * runs on a short array. It starts zeroed, and they go with the context. */
typedef struct evi_mpi_combiner {
    evcl_program *programs[EVCL_REDUCE_MEAN + 1][2]; /* the second for the floats that are widened */
} evi_mpi_combiner;

/* Combines the rows of `terms` into `out`. `own` stands in for the row `rank`, and with more ranks than the
 * above it must be that row. */
evcl_event evi_mpi_combine(evi_mpi_combiner *combiner, evcl_queue *q, evcl_array out, evcl_array terms,
                           evcl_array own, int rank, evcl_reduce_op reduction);

#endif
