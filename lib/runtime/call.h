/* One public operation, from validation to its event.
 *
 * An operation checks its operands and lists its commands; nothing is allocated or enqueued until
 * evi_call_end(), so a refused call leaves no trace. After the first failure every function here does nothing
 * and returns false. The context is locked from begin to end, except while waiting or compiling. */
#ifndef EVI_CALL_H
#define EVI_CALL_H

#include "layout/loop.h"
#include "runtime/queue.h"

enum {
    EVI_NO_BUFFER = -1, /* of a scalar, or of an array that was allocated empty */
    EVI_HOST_MEMORY = -2
};

/* A checked array. Views of `view` are operands over the same buffer. */
typedef struct evi_operand {
    evcl_array view;
    int buffer; /* an index into the call's buffers */
} evi_operand;

typedef struct evi_call_buffer {
    evi_block *block;   /* owned by the call; for a new buffer, NULL until it is submitted */
    uint64_t new_bytes; /* 0 for an existing one */
    bool scratch;       /* a recording's own, which no wait list can know about */
} evi_call_buffer;

typedef struct evi_call_access {
    int buffer;
    bool write;
    evi_range range;
} evi_call_access;

typedef enum evi_command_kind {
    EVI_COMMAND_KERNEL,
    EVI_COMMAND_UPLOAD,
    EVI_COMMAND_DOWNLOAD,
    EVI_COMMAND_JOIN,
    EVI_COMMAND_MAP,
    EVI_COMMAND_UNMAP,
    /* Transfers through pinned memory, by the helper thread. Each stands between two joins. */
    EVI_COMMAND_STAGED_UPLOAD,
    EVI_COMMAND_STAGED_DOWNLOAD
} evi_command_kind;

/* Commands run in order. Only the last may write an existing array, so a driver that refuses one of them
 * leaves the outputs as they were. */
typedef struct evi_command {
    evi_command_kind kind;
    int buffer_count;
    int buffers[EVI_MAX_STREAMS];

    cl_kernel kernel; /* takes the buffers, then words [first_word, first_word + word_count) as one struct */
    size_t first_word, word_count;
    size_t groups, group_size;

    void *host; /* of a transfer or a mapping */
    bool pinned, maps_for_writing;
    size_t offset, bytes;
} evi_command;

typedef struct evi_call {
    evi_context *context;
    evi_queue *queue;

    evcl_array *out;
    evi_operand new_output; /* what *out becomes, if it was zeroed */
    evi_range output_bounds;
    bool allocates_output;
    evcl_dependencies dependencies; /* the queue's, unless the edges were settled before */
    int lane;                       /* -1 lets the queue choose */
    bool must_enqueue;              /* even with nothing to do or to wait for */
    bool ends_loan;                 /* which must be enqueued even after a failure */
    evi_summary summary;            /* only kept for a trace or a recording */
    struct evi_step *step; /* what the recording keeps besides the commands, while the queue records */

    evi_tickets edges;
    EVI_SMALL_VECTOR(evi_call_buffer, 8) buffers;
    EVI_SMALL_VECTOR(evi_call_access, 8) accesses;
    EVI_SMALL_VECTOR(evi_command, 4) commands;
    EVI_SMALL_VECTOR(uint64_t, 128) words;
    evi_error error;
} evi_call;

static inline bool evi_call_ok(const evi_call *call)
{
    return call->error.status == EVCL_OK;
}

/* `out` is the operation's output, or NULL if it has none. evi_call_end() must follow, whatever this returns.
 */
bool evi_call_begin(evi_call *call, const char *name, evcl_queue *q, evcl_array *out,
                    const evcl_wait_list *wait_for);

/* Starts a call on a queue that the caller has entered. */
void evi_call_init(evi_call *call, const char *name, evi_queue *queue);

/* Adds the wait list's edges. It may drop the lock. */
bool evi_call_take_wait_list(evi_call *call, const evcl_wait_list *wait_for);

/* Gives up the call's buffers and memory. Its queue stays entered. */
void evi_call_release(evi_call *call);

/* Ends a call whose work, if it has not failed, was submitted already. */
evcl_event evi_call_conclude(evi_call *call, evi_ticket ticket);

/* For the calls that cannot be recorded. */
bool evi_call_check_not_recording(evi_call *call);

/* The index of the block among the call's buffers, which it joins if it is new; -1 after an error. */
int evi_call_add_block(evi_call *call, evi_block *block);

bool evi_call_add_access(evi_call *call, int buffer, evi_range range, bool write);

/* Refuses a block that is mapped or lent out in a way that conflicts, or that an error left unwritten. */
bool evi_call_check_available(evi_call *call, const char *argument, const evi_block *block, bool write);

/* Checks an existing array that the operation writes, though it is not its output. */
bool evi_call_writable(evi_call *call, const char *argument, const evcl_array *array, evi_operand *operand);

/* Submits the commands, or keeps the error in the queue. */
evcl_event evi_call_end(evi_call *call);

bool evi_call_check_dtype(evi_call *call, evcl_dtype dtype);

/* Checks an array whose values are not read. */
bool evi_call_check_array(evi_call *call, const char *argument, const evcl_array *array);

/* Checks an array that the operation reads. */
bool evi_call_input(evi_call *call, const char *argument, const evcl_array *array, evi_operand *operand);

/* The existing output, checked as an array but not yet against a result; NULL if it is to be allocated, or
 * after a failure. */
const evcl_array *evi_call_existing_output(evi_call *call);

/* The output for a result of this dtype and shape. An existing one may have another dtype. */
bool evi_call_output(evi_call *call, evcl_dtype dtype, const evcl_shape *shape, evi_operand *operand);

/* Makes the output, which must be zeroed, a new array over part of an existing block. */
bool evi_call_output_over(evi_call *call, const evcl_array *layout, evi_block *block);

/* A C-order array that lasts as long as the call's work. */
bool evi_call_temporary(evi_call *call, evcl_dtype dtype, const evcl_shape *shape, evi_operand *operand);

bool evi_call_add_command(evi_call *call, const evi_command *command);

#endif
