/* Short ways to record on `q` and to replay. */
#ifndef TESTS_REPLAYS_H
#define TESTS_REPLAYS_H

#include "device.h"

#define SWAPS(...)                                                                            \
    EVCL_PARAMS(replay, .swap_count = sizeof((evcl_swap[]){__VA_ARGS__}) / sizeof(evcl_swap), \
                .swaps = (evcl_swap[]){__VA_ARGS__})

static inline void begin_recording(void)
{
    check_status(HERE, evcl_record_begin(q), EVCL_OK, q, "");
}

static inline evcl_recording *end_recording(void)
{
    evcl_recording *recording = NULL;
    check_status(HERE, evcl_record_end(q, &recording), EVCL_OK, q, "");
    require(recording);
    return recording;
}

#endif
