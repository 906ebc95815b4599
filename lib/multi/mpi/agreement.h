/* What ranks tell each other about a call, to find out whether they mean the same and all can go on. */
#ifndef EVI_MPI_AGREEMENT_H
#define EVI_MPI_AGREEMENT_H

#include "base/error.h"

#include <evcl/reduction.h>

typedef enum evi_mpi_operation {
    EVI_MPI_ALL_REDUCE,
    EVI_MPI_REDUCE_SCATTER,
    EVI_MPI_ALL_GATHER,
    EVI_MPI_BROADCAST,
    EVI_MPI_POINT_TO_POINT
} evi_mpi_operation;

/* All that must be the same on the ranks of a call. */
typedef struct evi_mpi_terms {
    evi_mpi_operation operation;
    evcl_reduce_op reduction;
    int root;
    evcl_dtype dtype;
    uint64_t segment_bytes;
    evcl_shape shape; /* of the whole array: for an all-gather, of its result */
} evi_mpi_terms;

/* From the best to the worst. An agreement keeps the worst, and of those the lowest rank's. */
typedef enum evi_mpi_objection {
    EVI_MPI_NO_OBJECTION,
    EVI_MPI_DISAGREEMENT,
    EVI_MPI_FAILURE
} evi_mpi_objection;

/* The votes of some ranks. Zeroed, it has none. It travels as bytes, up to the end of its text. */
typedef struct evi_mpi_agreement {
    bool has_terms;
    int rank; /* whose terms or objection these are */
    evi_mpi_terms terms;
    uint64_t rows;      /* that they bring to an all-gather */
    bool may_fail_late; /* after the verdict, so there must be a second vote */
    evi_mpi_objection objection;
    char text[EVI_MESSAGE_BYTES];
} evi_mpi_agreement;

const char *evi_mpi_operation_name(evi_mpi_operation operation);

/* Replaces the agreement by an objection whose text is "rank N " and the rest. */
void evi_mpi_agreement_reject(evi_mpi_agreement *agreement, evi_mpi_objection objection, int rank,
                              const char *format, ...) EVI_PRINTF(4);

void evi_mpi_agreement_merge(evi_mpi_agreement *into, const evi_mpi_agreement *other);

/* The checks that need the votes of all ranks. */
void evi_mpi_agreement_close(evi_mpi_agreement *agreement);

#endif
