#ifndef EVI_TRIANGLE_H
#define EVI_TRIANGLE_H

#include "graph/graph.h"

/* Compares each element's column with that of a diagonal in its row, for a stack of matrices of that shape.
 */
const evi_term *evi_against_diagonal(evi_graph *graph, evi_op comparison, const evcl_shape *shape,
                                     int64_t diagonal);

#endif
