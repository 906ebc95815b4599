/* For systems that have no regions. */
#include "base/os_region.h"

#include <errno.h>

bool evi_os_region_create(evi_region *region, size_t bytes, uint64_t *nonce)
{
    (void)region, (void)bytes, (void)nonce;
    errno = ENOSYS;
    return false;
}

bool evi_os_region_open(evi_region *region, const evi_region_address *address)
{
    (void)address;
    return evi_os_region_create(region, 0, NULL);
}

bool evi_os_region_has_creator(const evi_region *region, uint32_t creator)
{
    (void)region, (void)creator;
    return false;
}

void evi_os_region_close(const evi_region *region)
{
    (void)region;
}

void evi_os_region_unmap(const evi_region *region)
{
    (void)region;
}
