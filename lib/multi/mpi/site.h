/* What one rank of a communicator works with. It does not change once the communicator is made. */
#ifndef EVI_MPI_SITE_H
#define EVI_MPI_SITE_H

#include "base/error.h"

#include <evcl/mpi.h>

typedef struct evi_mpi_site {
    MPI_Comm mpi;
    int rank, size;
    uint64_t segment_bytes;

    evcl_context *owner; /* the application's */

    /* In the owner's graph a call's arrays are busy until it has ended, so its own work needs another graph.
     */
    evcl_context *work;

    bool in_place; /* the device's buffers over host memory are that very memory */
} evi_mpi_site;

/* The tags of the data follow this one. */
enum {
    EVI_MPI_CONTROL_TAG = 0
};

/* Turns what an MPI function returned into an error. */
bool evi_mpi_check(evi_error *error, const char *function, int code);

/* The same for a libevcl call that has no queue. */
bool evi_mpi_check_status(evi_error *error, evcl_status status);

/* Refuses a communicator that cannot be used now. */
bool evi_mpi_check_comm(MPI_Comm mpi, evi_error *error);

/* Ends a call that has no queue. */
evcl_status evi_mpi_report(const evi_error *error);

/* Cancels requests after a failure. False if some did not end in time, so that MPI may yet use their memory.
 */
bool evi_mpi_abandon_requests(MPI_Request *requests, int count);

#endif
