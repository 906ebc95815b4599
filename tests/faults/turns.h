/* Plays a scenario once for each call that it makes to the system, with that call failing. Every turn must
 * end in the right result or in an error that names the cause, leave the inputs as they were, succeed when it
 * is played again on the same context, and leak nothing. */
#ifndef TESTS_TURNS_H
#define TESTS_TURNS_H

#include "opencl_calls.h"
#include "support/device.h"
#include "support/system.h"

/* Made before each turn, in a fresh `ctx` and `q`. */
typedef struct inputs {
    evcl_array x;       /* float32 1, 2, ... 6 */
    evcl_array matrix;  /* the same buffer in shape (2, 3) */
    evcl_array order;   /* int32 2, 0, 1 */
    evcl_array falling; /* int32 LONG_LENGTH - 1, ... 0 */
} inputs;
extern inputs in;

enum {
    LONG_LENGTH = 70000 /* which takes kernels of several passes */
};

/* Zeroed outputs, which are freed after the scenario. */
extern evcl_array out[EVCL_MAX_DIMS];

/* A folder of the scenario's own. */
extern path folder;

/* Whether a call without a queue has succeeded. The first failure of a turn must be a clear one. */
#define went_well(status) judge(HERE, status, NULL)

/* Finishes the queue, and is true if nothing in the turn has failed. It disarms the layer, so that the
 * scenario can check its results. */
#define finished(queue) finish_and_disarm(HERE, queue)

/* Skips a scenario that needs an optional part, if the message has this complaint although no fault is
 * planned. */
void skip_if_missing(const evcl_queue *queue, const char *complaint);

bool judge(place at, evcl_status status, const evcl_queue *queue);
bool finish_and_disarm(place at, evcl_queue *queue);

typedef struct scenario {
    const char *name;
    void (*play)(void);
    const void *subject; /* for a function that plays several */
    bool uses_disk_cache;
    bool is_long; /* and only played with EVCL_TEST_FULL */
} scenario;
#define SCENARIO(function) .name = #function, .play = function

/* Each list ends with a zeroed one. */
extern const scenario runtime_scenarios[], array_scenarios[], user_code_scenarios[], sharing_scenarios[],
    peer_scenarios[], sparse_scenarios[], file_scenarios[], graph_scenarios[];
const scenario *example_scenarios(void);

extern const scenario *playing;

#endif
