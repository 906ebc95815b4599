#include "layer.h"

#include <execinfo.h>
#include <pthread.h>
#include <time.h>
#include <unistd.h>

enum {
    MOST_HELD = 1 << 14,
    MOST_FRAMES = 16,
    PATIENCE_MS = 10 * 1000
};

typedef struct holding {
    const void *thing;
    const char *function;
} holding;

static struct {
    pthread_mutex_t lock;
    bool armed;
    fault planned, calls[MOST_FUNCTIONS];
    size_t function_count;
    void *strike[MOST_FRAMES];
    int strike_depth;
    holding held[MOST_HELD];
    size_t held_count;
} layer = {.lock = PTHREAD_MUTEX_INITIALIZER};

#define LOCKED(statement)            \
    pthread_mutex_lock(&layer.lock); \
    statement;                       \
    pthread_mutex_unlock(&layer.lock)

void layer_plan(const fault *planned)
{
    pthread_mutex_lock(&layer.lock);
    layer.planned = planned ? *planned : (fault){.function = ""};
    layer.function_count = 0;
    layer.strike_depth = 0;
    pthread_mutex_unlock(&layer.lock);
}

void layer_arm(bool armed)
{
    LOCKED(layer.armed = armed);
}

bool layer_has_struck(void)
{
    LOCKED(bool struck = layer.strike_depth > 0);
    return struck;
}

bool fault_is_lasting(void)
{
    LOCKED(bool lasting = layer.planned.lasting);
    return lasting;
}

size_t layer_tally(fault functions[MOST_FUNCTIONS])
{
    LOCKED(size_t count = layer.function_count; memcpy(functions, layer.calls, sizeof layer.calls));
    return count;
}

void layer_print_strike(void)
{
    backtrace_symbols_fd(layer.strike, layer.strike_depth, STDERR_FILENO);
}

static bool count_and_decide(const char *function, need asked)
{
    fault *call = layer.calls;
    while (call < layer.calls + layer.function_count && strcmp(call->function, function) != 0)
        call++;
    if (call == layer.calls + layer.function_count) {
        require(++layer.function_count < MOST_FUNCTIONS);
        *call = (fault){.function = function, .need = asked};
    }
    if (call->turn++ != layer.planned.turn || strcmp(function, layer.planned.function) != 0)
        return layer.strike_depth && layer.planned.lasting && asked == layer.planned.need;
    layer.strike_depth = backtrace(layer.strike, MOST_FRAMES);
    return true;
}

bool refuses(const char *function, need asked)
{
    LOCKED(bool refused = layer.armed && count_and_decide(function, asked));
    return refused;
}

void note_taken(const void *thing, const char *function)
{
    if (!thing)
        return;
    LOCKED(require(layer.held_count < MOST_HELD);
           layer.held[layer.held_count++] = ((holding){thing, function}));
}

static holding *find(const void *thing)
{
    for (size_t i = layer.held_count; i-- > 0;)
        if (layer.held[i].thing == thing)
            return &layer.held[i];
    return NULL;
}

bool note_returned(const void *thing)
{
    pthread_mutex_lock(&layer.lock);
    holding *found = find(thing);
    if (found)
        *found = layer.held[--layer.held_count];
    pthread_mutex_unlock(&layer.lock);
    return found;
}

bool is_held(const void *thing)
{
    LOCKED(bool held = find(thing));
    return held;
}

void layer_forget_held(void)
{
    LOCKED(layer.held_count = 0);
}

/* A driver's own thread may free the pages behind a buffer, some time after its release. */
void assert_nothing_held(void)
{
    for (int waited = 0;; waited++) {
        LOCKED(size_t count = layer.held_count; const holding first = layer.held[0]);
        if (!count)
            return;
        if (waited == PATIENCE_MS)
            fail_at(HERE, "%zu things leak, one of them from %s", count, first.function);
        nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
    }
}
