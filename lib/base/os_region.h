/* Regions: memory that the processes of one user share. A region has no name in any file system, so it goes
 * with its last user, however that ends; and nobody can change its size. Failures leave their cause in errno,
 * which is ENOSYS on a system without the means. */
#ifndef EVI_OS_REGION_H
#define EVI_OS_REGION_H

#include <errno.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifndef ESTALE /* Windows lacks it, and regions too */
#define ESTALE ENOSYS
#endif

/* Where other processes find a region, for as long as one process has it open. */
typedef struct evi_region_address {
    uint32_t user, process, file;
    uint64_t inode;
} evi_region_address;

typedef struct evi_region {
    evi_region_address address; /* in this process */
    void *memory;
    size_t bytes;
} evi_region;

/* Zeroed memory. *nonce is a random number, for telling this region from any other. */
bool evi_os_region_create(evi_region *region, size_t bytes, uint64_t *nonce);

/* Fails with EPERM for another user's address, EACCES where the system hides the process's descriptors, and
 * ESTALE if nothing is there any more, or something else. */
bool evi_os_region_open(evi_region *region, const evi_region_address *address);

/* Whether the process that created the region, whose id is `creator`, lives and still has it mapped. Its
 * forked children do not count. */
bool evi_os_region_has_creator(const evi_region *region, uint32_t creator);

/* Both are needed, in either order: one ends the address, and the other the memory. */
void evi_os_region_close(const evi_region *region);
void evi_os_region_unmap(const evi_region *region);

#endif
