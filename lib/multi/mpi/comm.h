/* The communicators of this process. The pointers that programs hold are ids, as those of contexts are, so a
 * use after destruction is an error. */
#ifndef EVI_MPI_COMM_H
#define EVI_MPI_COMM_H

#include "multi/mpi/call.h"
#include "multi/mpi/site.h"

bool evi_mpi_comm_find(const evcl_mpi_comm *comm, evi_mpi_site *site, evi_error *error);

/* As evi_mpi_engine_submit(). False if the communicator has been destroyed meanwhile. */
bool evi_mpi_comm_submit(const evcl_mpi_comm *comm, evi_mpi_call *call);

#endif
