/* What each operation does with a segment. Every rank owns a piece of it. To reduce, the others send it their
 * part of that piece, and it combines them on its device; to spread the result, it sends its piece to all. So
 * one device computes each element, and a rank sends less than twice the array however many there are. */
#ifndef EVI_MPI_STEPS_H
#define EVI_MPI_STEPS_H

#include "multi/mpi/pipeline.h"

/* Lists that end in NULL: for each segment, and for the call before any segment. */
const evi_mpi_step *evi_mpi_steps(const evi_mpi_part *part);
const evi_mpi_step *evi_mpi_opening_steps(const evi_mpi_part *part);

/* What the steps of small calls share with those. */

typedef enum evi_mpi_direction {
    EVI_MPI_TO_HOST,
    EVI_MPI_TO_DEVICE
} evi_mpi_direction;

/* Between an array and the start of the pieces on the host, unless the host has its memory anyway. */
void evi_mpi_move_whole(evi_mpi_slot *slot, const evi_mpi_operand *operand, evi_mpi_direction way);

/* From this rank's x and the others' terms on the host, into `out`. */
void evi_mpi_combine_own_piece(evi_mpi_slot *slot);

/* Sets the bounds of a reduce-scatter. */
void evi_mpi_count_shards(evi_mpi_slot *slot);

#endif
