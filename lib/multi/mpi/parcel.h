/* The elements of small arrays, as they travel with a vote or a verdict. */
#ifndef EVI_MPI_PARCEL_H
#define EVI_MPI_PARCEL_H

#include "base/vector.h"

typedef EVI_VECTOR(char) evi_mpi_parcel;

/* False if memory has run out. */
static inline bool evi_mpi_parcel_insert(evi_mpi_parcel *parcel, size_t at, const char *bytes, size_t count)
{
    if (!count)
        return true;
    if (!evi_vector_reserve(parcel, count))
        return false;
    evi_vector_splice(parcel, at, 0, count);
    memcpy(parcel->items + at, bytes, count);
    return true;
}

#endif
