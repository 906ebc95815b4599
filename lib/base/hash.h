/* A fast 64-bit hash, for tables and against accidental damage. It is not cryptographic. */
#ifndef EVI_HASH_H
#define EVI_HASH_H

#include <stddef.h>
#include <stdint.h>

/* Pass one result as the next seed to hash several pieces. */
uint64_t evi_hash(const void *data, size_t bytes, uint64_t seed);

#endif
