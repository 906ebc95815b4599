/* An application's array as the work context sees it. Ranges count its elements in C order. */
#ifndef EVI_MPI_OPERAND_H
#define EVI_MPI_OPERAND_H

#include "base/error.h"

#include <evcl/interop.h>

typedef struct evi_mpi_operand {
    cl_mem buffer;     /* NULL if there are no elements to touch */
    evcl_array layout; /* the application's view, of which only the public fields count */

    evcl_array whole; /* once it is open: the buffer as one axis */
    bool dense;
    char *host; /* its first element, if it is dense and MPI can use that memory itself */
} evi_mpi_operand;

/* Ranges of one length, at equal distances both in the array and in a dense copy. More than one must each lie
 * at the same place among whole rows of the first axis. */
typedef struct evi_mpi_ranges {
    int64_t begin, length;
    int64_t count, distance;
    int64_t packed_begin, packed_distance;
} evi_mpi_ranges;

/* `in_place` says that the device's buffers over host memory are that very memory. */
bool evi_mpi_operand_open(evi_mpi_operand *operand, evcl_context *work, bool in_place, evi_error *error);
void evi_mpi_operand_close(evi_mpi_operand *operand);

/* Makes it an open operand over a copy of its elements. */
evcl_event evi_mpi_operand_snapshot(evi_mpi_operand *operand, evcl_queue *q, bool in_place);

/* All of it, in its own shape; and a range of a dense one. */
evcl_array evi_mpi_operand_view(const evi_mpi_operand *operand);
evcl_array evi_mpi_operand_range(const evi_mpi_operand *operand, int64_t begin, int64_t length);

/* Copy on the device, to and from `packed`, which has one axis. `q` is in order, so the event covers all. */
evcl_event evi_mpi_operand_pack(const evi_mpi_operand *operand, evcl_queue *q, evcl_array packed,
                                const evi_mpi_ranges *ranges);
evcl_event evi_mpi_operand_unpack(const evi_mpi_operand *operand, evcl_queue *q, evcl_array packed,
                                  const evi_mpi_ranges *ranges);

#endif
