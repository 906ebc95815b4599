/* Commands that another library enqueues, such as an FFT's kernels. They are ordered, recorded and replayed
 * like the library's own. */
#ifndef EVI_EXTERNAL_H
#define EVI_EXTERNAL_H

#include "runtime/submit/recording.h"

typedef struct evi_external_work {
    evi_context *context;
    uint64_t serial; /* of its node */
    const cl_mem *buffers;
    const uint64_t *words; /* each buffer's offset in elements, and then the command's numbers */
    cl_command_queue lane;
    bool wrapped; /* the lane is the application's own */
    cl_uint wait_count;
    const cl_event *wait_list; /* NULL if it is empty */
    cl_event *done;
} evi_external_work;

typedef struct evi_external evi_external;

/* It must live as long as the context. */
struct evi_external {
    /* Enqueues everything after the wait list, without blocking, and gives one event that covers it. It is
     * called with the context's lock. */
    cl_int (*enqueue)(const evi_external *self, const evi_external_work *work);
};

bool evi_call_add_external(evi_call *call, const evi_external *external, const evi_operand *const *operands,
                           int operand_count, const int64_t *numbers, int number_count);

#endif
