/* Children with a line to their parent, for handles and for keeping in step. */
#ifndef TESTS_PEERS_H
#define TESTS_PEERS_H

#include "device.h"
#include "system.h"

#include <fcntl.h>
#include <sys/socket.h>
#include <unistd.h>

typedef struct peer {
    pid_t process;
    int line;
} peer;

/* `setting` is a change to its environment, or NULL. */
static inline peer start_peer(const char *role_name, const char *setting)
{
    int ends[2];
    require(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0 && fcntl(ends[0], F_SETFD, FD_CLOEXEC) == 0);
    pid_t process = start_child(role_name, path_of("PARENT_LINE=%d", ends[1]).text, setting);
    close(ends[1]);
    return (peer){process, ends[0]};
}

/* In the child, which gets a context and a queue too. */
static inline peer join_parent(void)
{
    const char *line = getenv("PARENT_LINE");
    require(line);
    use_context(NULL);
    return (peer){getppid(), (int)strtol(line, NULL, 10)};
}

/* Hangs up, and returns as wait_for_child(). */
static inline int end_peer(peer child)
{
    close(child.line);
    return wait_for_child(child.process);
}

static inline void send_handle(peer to, evcl_shared_handle handle)
{
    require(write(to.line, &handle, sizeof handle) == sizeof handle);
}

static inline evcl_shared_handle receive_handle(peer from)
{
    evcl_shared_handle handle;
    require(recv(from.line, &handle, sizeof handle, MSG_WAITALL) == sizeof handle);
    return handle;
}

static inline void nudge(peer to)
{
    require(write(to.line, "", 1) == 1);
}

/* False if the other has hung up. */
static inline bool is_nudged(peer from)
{
    char byte;
    return read(from.line, &byte, 1) == 1;
}

static inline evcl_shared_handle array_handle(evcl_array x)
{
    evcl_shared_handle handle;
    assert_ok(evcl_shared_array_export(&handle, x));
    return handle;
}

static inline evcl_shared_handle event_handle(const evcl_shared_event *event)
{
    evcl_shared_handle handle;
    assert_ok(evcl_shared_event_export(&handle, event));
    return handle;
}

/* These make theirs in `ctx`. */

static inline evcl_array new_shared_array(evcl_dtype dtype, evcl_shape shape, bool always_copy)
{
    evcl_array x = {0};
    evcl_shared_array_create(q, &x, dtype, shape, EVCL_PARAMS(shared_array, .always_copy = always_copy),
                             NULL);
    check_status(HERE, evcl_take_error(q), EVCL_OK, q, "");
    return x;
}

static inline evcl_array open_array(evcl_shared_handle handle, bool always_copy)
{
    evcl_array x = {0};
    evcl_shared_array_open(q, &x, handle.text, EVCL_PARAMS(shared_array, .always_copy = always_copy), NULL);
    check_status(HERE, evcl_take_error(q), EVCL_OK, q, "");
    return x;
}

static inline evcl_shared_event *new_shared_event(void)
{
    evcl_shared_event *event;
    assert_ok(evcl_shared_event_create(&event, ctx));
    return event;
}

static inline evcl_shared_event *open_event(evcl_shared_handle handle)
{
    evcl_shared_event *event;
    assert_ok(evcl_shared_event_open(&event, ctx, handle.text));
    return event;
}

#endif
