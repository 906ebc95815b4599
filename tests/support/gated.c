#include "gated.h"

#include <pthread.h>
#include <stdatomic.h>
#include <time.h>

static struct {
    pthread_t thread;
    evcl_event gate;
    void (*before_opening)(void);
    uint64_t earlier_waits;
    atomic_bool has_returned, is_opening;
} opener;

void log_gated(const char *function)
{
    const char *name = getenv("EVCL_TEST_GATED_LOG");
    if (!name)
        return;
    FILE *log = fopen(name, "a");
    require(log);
    fprintf(log, "%s\n", function);
    require(fclose(log) == 0);
}

evcl_event check_gated_event(place at, const char *function, evcl_event event)
{
    check_held(at, event);
    log_gated(function);
    return event;
}

evcl_status check_gated_status(place at, const char *function, evcl_status status)
{
    check_status(at, status, EVCL_OK, q, "");
    log_gated(function);
    return status;
}

static void *open_gate(void *unused)
{
    while (counters().host_waits == opener.earlier_waits && !opener.has_returned)
        nanosleep(&(struct timespec){.tv_nsec = 100000}, NULL);
    pass_unrelated_work(); /* in which time a call that waits for too little returns */
    opener.is_opening = !opener.has_returned;
    if (opener.before_opening)
        opener.before_opening();
    evcl_gate_open(opener.gate);
    return unused;
}

void open_once_blocked(evcl_event gate, void (*before_opening)(void))
{
    opener.gate = gate;
    opener.before_opening = before_opening;
    opener.earlier_waits = counters().host_waits;
    opener.has_returned = opener.is_opening = false;
    require(pthread_create(&opener.thread, NULL, open_gate, NULL) == 0);
}

bool was_blocked(void)
{
    bool blocked = opener.is_opening;
    opener.has_returned = true;
    pthread_join(opener.thread, NULL);
    return blocked;
}

evcl_status check_blocked_status(place at, const char *function, evcl_status status)
{
    if (!was_blocked())
        fail_at(at, "%s returned before its gate opened", function);
    return check_gated_status(at, function, status);
}

evcl_event check_blocked_event(place at, const char *function, evcl_event event)
{
    check_blocked_status(at, function, evcl_event_status(event));
    return event;
}
