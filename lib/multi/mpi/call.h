/* A call of the application's, from its checks until its gate is ended. The caller's thread fills it in, and
 * the communicator's thread then owns it. */
#ifndef EVI_MPI_CALL_H
#define EVI_MPI_CALL_H

#include "base/list.h"
#include "multi/mpi/agreement.h"
#include "multi/mpi/operand.h"

#include <evcl/deferred.h>

/* Calls match within a topic, and each topic moves the segments of one call at a time. */
typedef enum evi_mpi_topic {
    EVI_MPI_COLLECTIVES,
    EVI_MPI_SENDS,
    EVI_MPI_RECEIVES,
    EVI_MPI_TOPICS
} evi_mpi_topic;

typedef struct evi_mpi_part {
    evi_mpi_topic topic;
    int peer; /* of a send or a receive */
    evi_mpi_terms terms;
    bool small; /* see small.h */
    struct evi_mpi_round *round;
} evi_mpi_part;

typedef struct evi_mpi_call {
    evi_link link;      /* in the inbox, and then among the calls that are not ready */
    evcl_deferred work; /* zeroed if the call was refused */
    evi_mpi_operand x, out;
    uint64_t rows; /* of x, in an all-gather */

    bool needs_snapshot; /* writing `out` piece by piece would change what is still to be read of x */
    bool prepared;       /* the arrays are in the work context, and `ready` is that of the snapshot */

    int part_count, open_parts;
    evi_mpi_part parts[2];

    evi_error error;
} evi_mpi_call;

#endif
