/* The arithmetic of a reduction, as one fused expression. */
#ifndef EVI_MPI_COMBINE_H
#define EVI_MPI_COMBINE_H

#include <evcl/reduction.h>

enum {
    /* Up to this many ranks, each is an operand of its own. */
    EVI_MPI_MOST_OPERANDS = 8
};

/* Combines the rows of `terms` into `out`. `own` stands in for the row `rank`, and with more ranks than the
 * above it must be that row. */
evcl_event evi_mpi_combine(evcl_queue *q, evcl_array out, evcl_array terms, evcl_array own, int rank,
                           evcl_reduce_op reduction);

#endif
