#ifndef EVI_POSIX_RETRY_H
#define EVI_POSIX_RETRY_H

#include <errno.h>
#include <poll.h>
#include <stdbool.h>

enum {
    EVI_OS_LARGEST_TRANSFER = 1 << 30 /* of one read or write */
};

/* After a failed read or write: whether to try again. It waits until the file is ready. */
static inline bool evi_os_can_retry(int file, bool writing)
{
    if (errno == EAGAIN) /* another process may have made a shared descriptor non-blocking */
        return poll(&(struct pollfd){file, writing ? POLLOUT : POLLIN, 0}, 1, -1) >= 0 || errno == EINTR;
    return errno == EINTR;
}

#endif
