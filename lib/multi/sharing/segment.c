#include "multi/sharing/segment.h"

#include "base/hash.h"
#include "base/os.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

_Static_assert(sizeof(evi_segment_header) <= EVI_SEGMENT_HEADER_BYTES, "the header overlaps the elements");

static const char *const kind_names[] = {[EVI_SEGMENT_ARRAY] = "array", [EVI_SEGMENT_EVENT] = "event"};

/* evclVERSION-KIND-USER-PROCESS-FILE-INODE-NONCE-CHECKSUM */
evcl_shared_handle evi_segment_handle(const evi_segment *segment)
{
    evcl_shared_handle handle = {0};
    const evi_region_address *at = &segment->region.address;
    size_t length = (size_t)snprintf(handle.text, sizeof handle.text,
                                     "evcl%d-%s-%" PRIx32 "-%" PRIx32 "-%" PRIx32 "-%" PRIx64 "-%" PRIx64 "-",
                                     EVI_SEGMENT_VERSION, kind_names[segment->kind], at->user, at->process,
                                     at->file, at->inode, segment->nonce);
    snprintf(handle.text + length, sizeof handle.text - length, "%08" PRIx32,
             (uint32_t)evi_hash(handle.text, length, 0));
    return handle;
}

/* Fills in all of *named but its memory. Only the very text that those fields would give is accepted. */
static bool read_handle(evi_segment *named, evi_segment_kind kind, const char *handle, evi_error *error)
{
    if (!handle)
        return evi_fail(error, EVCL_ERROR_ARGUMENT, "handle is NULL");
    char text[sizeof(evcl_shared_handle) + 1] = {0}, kind_name[6] = {0};
    size_t length = strnlen(handle, sizeof(evcl_shared_handle));
    while (length && (handle[length - 1] == '\n' || handle[length - 1] == '\r'))
        length--;
    memcpy(text, handle, length);
    unsigned version;
    evi_region_address *at = &named->region.address;
    int fields = sscanf(text, "evcl%4u-%5s-%8" SCNx32 "-%8" SCNx32 "-%8" SCNx32 "-%16" SCNx64 "-%16" SCNx64,
                        &version, kind_name, &at->user, &at->process, &at->file, &at->inode, &named->nonce);
    if (fields < 1)
        return evi_fail(error, EVCL_ERROR_FORMAT, "the text is not the handle of a shared %s",
                        kind_names[kind]);
    if (version != EVI_SEGMENT_VERSION)
        return evi_fail(error, EVCL_ERROR_FORMAT,
                        "the handle is of version %u, but this library reads version %d", version,
                        EVI_SEGMENT_VERSION);
    named->kind =
        strcmp(kind_name, kind_names[EVI_SEGMENT_EVENT]) == 0 ? EVI_SEGMENT_EVENT : EVI_SEGMENT_ARRAY;
    if (fields < 7 || strcmp(evi_segment_handle(named).text, text) != 0)
        return evi_fail(error, EVCL_ERROR_FORMAT, "the handle is damaged or cut short");
    return named->kind == kind || evi_fail(error, EVCL_ERROR_FORMAT, "the handle is that of an %s, not an %s",
                                           kind_names[named->kind], kind_names[kind]);
}

static bool fail_by_errno(const char *action, evi_error *error)
{
    if (errno == ENOSYS)
        return evi_fail(error, EVCL_ERROR_UNSUPPORTED,
                        "sharing between processes needs Linux 3.17 or later, with /proc");
    evcl_status status =
        errno == ENOMEM || errno == ENOSPC || errno == EFBIG ? EVCL_ERROR_OUT_OF_MEMORY : EVCL_ERROR_IO;
    return evi_fail(error, status, "shared memory cannot be %s: %s", action, evi_os_error_text());
}

bool evi_segment_create(evi_segment *segment, evi_segment_kind kind, size_t data_bytes, evi_error *error)
{
    if (!evi_os_region_create(&segment->region, EVI_SEGMENT_HEADER_BYTES + data_bytes, &segment->nonce))
        return fail_by_errno("created", error);
    segment->kind = kind;
    evi_segment_header_of(segment)->nonce = segment->nonce;
    evi_segment_header_of(segment)->creator = segment->region.address.process;
    return true;
}

static bool fail_to_open(const evi_segment *named, int cause, evi_error *error)
{
    const evi_region_address *at = &named->region.address;
    if (cause == EPERM)
        return evi_fail(error, EVCL_ERROR_HANDLE, "the handle belongs to another user, with the id %" PRIu32,
                        at->user);
    if (cause == ESTALE || cause == EACCES)
        return evi_fail(error, EVCL_ERROR_HANDLE,
                        "the handle is stale: process %" PRIu32 " has ended, or %s %s", at->process,
                        cause == ESTALE ? "no longer has the" : "the system denies access to its",
                        kind_names[named->kind]);
    return fail_by_errno("opened", error);
}

bool evi_segment_open(evi_segment *segment, evi_segment_kind kind, const char *handle, evi_error *error)
{
    evi_segment named = {0};
    if (!read_handle(&named, kind, handle, error))
        return false;
    *segment = named;
    if (!evi_os_region_open(&segment->region, &named.region.address))
        return fail_to_open(&named, errno, error);
    /* Even the number of an inode may be used again. */
    if (segment->region.bytes >= EVI_SEGMENT_HEADER_BYTES &&
        evi_segment_header_of(segment)->nonce == named.nonce)
        return true;
    evi_segment_release(segment);
    return fail_to_open(&named, ESTALE, error);
}

void evi_segment_release(const evi_segment *segment)
{
    evi_os_region_unmap(&segment->region);
    evi_os_region_close(&segment->region);
}

bool evi_shared_handle_clear(evcl_shared_handle *handle, evi_error *error)
{
    if (handle)
        *handle = (evcl_shared_handle){0};
    return handle || evi_fail(error, EVCL_ERROR_ARGUMENT, "handle is NULL");
}
