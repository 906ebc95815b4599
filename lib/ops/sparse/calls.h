/* The frame of a C function that builds a graph from sparse matrices. */
#ifndef EVI_SPARSE_CALLS_H
#define EVI_SPARSE_CALLS_H

#include "ops/sparse/sparse.h"

typedef struct evi_sparse_call {
    evi_call call;
    evi_graph graph;
} evi_sparse_call;

/* evi_sparse_end() must follow, whatever this returns. `out` may be NULL. */
bool evi_sparse_begin(evi_sparse_call *c, const char *name, evcl_queue *q, evcl_array *out,
                      const evcl_wait_list *wait_for);

/* Checks the caller's matrix, and gives it as arrays of the graph. */
bool evi_csr_input(evi_call *call, const char *name, const evcl_csr *given, evcl_csr *matrix);

/* Stores the results in those of the outputs that are not NULL, and ends the call. */
evcl_event evi_sparse_end(evi_sparse_call *c, const char *const *names, evcl_array *const *outputs,
                          const evcl_array *results, int count);

#endif
