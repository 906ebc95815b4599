/* Small arrays travel with the votes and the verdict, as a parcel. It grows on its way up the tree, where
 * each rank adds its x in rank order, and the root sends down what the others need. So no step here has
 * messages of its own. The same rank combines each element as for a long array, with the same kernel. */
#ifndef EVI_MPI_SMALL_H
#define EVI_MPI_SMALL_H

#include "multi/mpi/pipeline.h"

/* For the terms of a call that was not refused. Ranks that agree on them agree on this. */
bool evi_mpi_is_small(const evi_mpi_terms *terms, const evi_mpi_site *site);

/* The most that a parcel holds. */
size_t evi_mpi_parcel_bytes(const evi_mpi_site *site);

/* Whether this rank has work on its device after the verdict, of whose failure the others must hear. */
bool evi_mpi_small_may_fail_late(const evi_mpi_call *call, const evi_mpi_part *part,
                                 const evi_mpi_site *site);

/* A list that ends in NULL. */
const evi_mpi_step *evi_mpi_small_steps(const evi_mpi_part *part, evi_mpi_stage stage);

#endif
