/* What each operation does with a segment. Every rank owns a piece of it. To reduce, the others send it their
 * part of that piece, and it combines them on its device; to spread the result, it sends its piece to all. So
 * one device computes each element, and a rank sends less than twice the array however many there are. */
#ifndef EVI_MPI_STEPS_H
#define EVI_MPI_STEPS_H

#include "multi/mpi/pipeline.h"

/* Lists that end in NULL: for each segment, and for the call before any segment. */
const evi_mpi_step *evi_mpi_steps(const evi_mpi_part *part);
const evi_mpi_step *evi_mpi_opening_steps(const evi_mpi_part *part);

#endif
