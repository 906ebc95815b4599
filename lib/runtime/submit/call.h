/* One public operation, from validation to its event.
 *
 * An operation checks its operands and lists its commands; nothing is allocated or enqueued until
 * evi_call_end(), so a refused call leaves no trace. After the first failure every function here does nothing
 * and returns false. The context is locked from begin to end, except while waiting or compiling. */
#ifndef EVI_CALL_H
#define EVI_CALL_H

#include "base/text.h"
#include "layout/loop.h"
#include "runtime/order/queue.h"

enum {
    EVI_NO_BUFFER = -1, /* of a scalar, or of an array that was allocated empty */
    EVI_HOST_MEMORY = -2,
    EVI_FIRST_VIRTUAL_BUFFER = 1 << 30,
    EVI_POSITION_BUFFER = -4, /* in a graph: each element is its own offset */
    EVI_FAULT_BUFFER = -3     /* the slot of whichever node runs the command; see faults.h */
};

/* A checked array. Views of `view` are operands over the same buffer. */
typedef struct evi_operand {
    evcl_array view;
    int buffer; /* an index into the call's buffers */
} evi_operand;

bool evi_operands_overlap(const evi_operand *a, const evi_operand *b);

typedef struct evi_call_buffer {
    evi_block *block;   /* owned by the call; for a new buffer, NULL until it is submitted */
    uint64_t new_bytes; /* 0 for an existing one */
    bool scratch;       /* a recording's or the call's own, which no wait list can know about */
    bool temporary;     /* the call's own, also after a pause has allocated it */
    bool spare;         /* a temporary that a later one may take over */
    bool held;          /* by an output or a virtual buffer, so that a graph does not discard it */
} evi_call_buffer;

/* A temporary of a graph. It only gets a buffer of the call's if a command comes to use it. */
typedef struct evi_virtual_buffer {
    uint64_t bytes;
    int real;  /* or EVI_NO_BUFFER */
    bool kept; /* its values are needed after the graph's launch */
    bool is_output;
    const void *last_use;
} evi_virtual_buffer;

typedef EVI_VECTOR(evi_virtual_buffer) evi_virtual_buffers;

/* Where a new output of a plan is to go. */
typedef struct evi_placement {
    const evcl_array *out;
    evi_operand operand;
} evi_placement;

/* An array that the call hands out when it succeeds. */
typedef struct evi_new_output {
    evcl_array *out;
    evi_operand operand;
    bool exists; /* so it only gets the operand's flags */
} evi_new_output;

typedef enum evi_access_kind {
    EVI_READS,
    EVI_UPDATES,    /* a write that may read, or keep, some of the old values */
    EVI_OVERWRITES, /* a write of every byte */
    EVI_CLAIMS      /* the same, to memory whose earlier uses have nothing to do with the call */
} evi_access_kind;

typedef struct evi_call_access {
    int buffer;
    evi_access_kind kind;
    evi_range range;
} evi_call_access;

static inline bool evi_access_writes(const evi_call_access *access)
{
    return access->kind != EVI_READS;
}

static inline bool evi_access_overwrites(const evi_call_access *access)
{
    return access->kind == EVI_OVERWRITES || access->kind == EVI_CLAIMS;
}

static inline evi_access_kind evi_access_of(bool write)
{
    return write ? EVI_UPDATES : EVI_READS;
}

typedef enum evi_command_kind {
    EVI_COMMAND_KERNEL,
    EVI_COMMAND_UPLOAD,
    EVI_COMMAND_DOWNLOAD,
    EVI_COMMAND_JOIN,
    EVI_COMMAND_MAP,
    EVI_COMMAND_UNMAP,
    EVI_COMMAND_EXTERNAL, /* work that another library enqueues; see external.h */
    /* Transfers through pinned memory, by the helper thread. Each stands between two joins. */
    EVI_COMMAND_STAGED_UPLOAD,
    EVI_COMMAND_STAGED_DOWNLOAD,
    /* The rest never reach the driver; see control.h. */
    EVI_COMMAND_TEST,  /* jumps if its bytes of its buffer are zero */
    EVI_COMMAND_PRINT, /* adds a piece to a line of text; see printing.h */
    EVI_COMMAND_JUMP,
    EVI_COMMAND_COUNT,  /* starts a count of rounds, in two of the words */
    EVI_COMMAND_REPEAT, /* takes one off, and jumps unless that was the last */
    EVI_COMMAND_LIMIT   /* takes one off, or fails the call if there is none */
} evi_command_kind;

/* Commands run in order. Wherever an operation can, only its last writes an existing array, so that a driver
 * that refuses one of them leaves the outputs as they were. */
typedef struct evi_command {
    evi_command_kind kind;
    int buffer_count;
    int buffers[EVI_MAX_STREAMS];

    cl_kernel kernel; /* takes the buffers, then words [first_word, first_word + word_count) as one struct */
    size_t first_word, word_count;
    size_t groups, group_size;
    size_t fault_word; /* which of its words has the offset into EVI_FAULT_BUFFER; 0 if it takes none */
    bool brief;        /* it is sure to take about as long as a launch does; see order/runs.h */

    const struct evi_external *external; /* which gets the buffers and the words instead */

    void *host; /* of a transfer or a mapping */
    bool pinned, private_host, maps_for_writing;
    bool shared_host; /* which other processes write */
    size_t offset, bytes;

    ptrdiff_t jump; /* in commands, from this one */
} evi_command;

/* A word of a kernel's arguments that holds a variable, or one part of a complex one. */
typedef struct evi_variable_use {
    size_t word;
    uint32_t id;
    evcl_dtype given, dtype; /* of the recorded scalar, and what it was converted to */
    int part;                /* or EVI_WHOLE_ELEMENT */
} evi_variable_use;

enum {
    EVI_WHOLE_ELEMENT = -1 /* as it lies in memory */
};

typedef EVI_VECTOR(evi_variable_use) evi_variable_uses;

typedef struct evi_call {
    evi_context *context;
    evi_queue *queue;

    evcl_array *out;
    EVI_SMALL_VECTOR(evi_new_output, 1) new_outputs;
    bool may_narrow; /* `out` may wrap integers: converting is the call's purpose, or `out` is an input too */

    struct evi_graph *graph; /* which is being built, or NULL */
    evi_virtual_buffers *virtual_buffers;
    /* A plan is run only to check its arguments and find its outputs: it adds no command and does not wait.
     */
    bool inferring;
    bool can_fail;  /* it would add a kernel that reports faults */
    size_t guesses; /* of lengths that it would wait for */
    /* Arrays stand for operands of this call, and a zeroed output becomes such an array over a temporary at
     * once. So any operation can be a part of another. */
    bool nested;
    const evi_placement *places; /* NULL, or a list that ends with a zeroed entry */
    size_t spare_buffers;
    evi_text *explanation;          /* if not NULL, gets each kernel's description and source */
    evcl_dependencies dependencies; /* the queue's, unless the edges were settled before */
    int lane;                       /* -1 lets the queue choose */
    bool must_enqueue;              /* even with nothing to do or to wait for */
    bool inherits_failure;          /* of what it follows or reads, where any other call is refused */
    bool cleans_up;                 /* so its commands run even then */
    bool needs_clean_data;          /* it refuses poisoned data even if its queue has reported the failure */
    evi_failure inherited;
    uint64_t poisoned_by;         /* the serial of a failed operation whose output it reads, or 0 */
    evi_summary summary;          /* only kept for a trace or a recording */
    struct evi_step *step;        /* what the recording keeps besides the commands, while the queue records */
    evi_variable_uses *tape_uses; /* where a program that keeps its plan notes its numbers, or NULL */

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

/* Forgets the operands and the commands, so that the call can be planned again. */
void evi_call_restart(evi_call *call);

/* Ends a call whose work, if it has not failed, was submitted already. */
evcl_event evi_call_conclude(evi_call *call, evi_ticket ticket);

/* For the calls that cannot be recorded. */
bool evi_call_check_not_recording(evi_call *call);

/* The index of the block among the call's buffers, which it joins if it is new; -1 after an error. */
int evi_call_add_block(evi_call *call, evi_block *block);

bool evi_call_add_access(evi_call *call, int buffer, evi_range range, evi_access_kind kind);

static inline bool evi_block_is_available(const evi_block *block, bool read, bool write)
{
    return !block->writers_outside && !(write && block->readers_outside) && !(read && block->poisoned_by);
}

/* Refuses a block that is mapped or lent out in a way that conflicts, or that an error left unwritten. */
bool evi_call_check_available(evi_call *call, const char *argument, const evi_block *block, bool write);

/* Checks an existing array that the operation writes, though it is not its output. */
bool evi_call_writable(evi_call *call, const char *argument, const evcl_array *array, evi_operand *operand);

/* Submits the commands, or keeps the error in the queue. */
evcl_event evi_call_end(evi_call *call);

/* The same, and gives the attachment to the new output; or drops it, if the call has failed. */
evcl_event evi_call_end_attaching(evi_call *call, evi_attachment *attachment);

/* The first half of evi_call_end(), for a call that has more to do before evi_call_conclude(). */
evi_ticket evi_call_send(evi_call *call);

bool evi_call_check_dtype(evi_call *call, evcl_dtype dtype);

/* Checks an array whose values are not read. */
bool evi_call_check_array(evi_call *call, const char *argument, const evcl_array *array);

/* Checks an array that the operation reads. */
bool evi_call_input(evi_call *call, const char *argument, const evcl_array *array, evi_operand *operand);

/* The existing output, checked as an array but not yet against a result; NULL if it is to be allocated, or
 * after a failure. */
const evcl_array *evi_call_existing_output(evi_call *call);

/* Refuses an output that is not a zeroed array. */
bool evi_call_check_new_output(evi_call *call);

/* The output for a result of this dtype and shape, which overwrites it. An existing one may have another
 * dtype, but no integer one that is too narrow, unless call->may_narrow. */
bool evi_call_output(evi_call *call, evcl_dtype dtype, const evcl_shape *shape, evi_operand *operand);

/* The same for any output of an operation that has several. */
bool evi_call_output_to(evi_call *call, const char *argument, evcl_array *out, evcl_dtype dtype,
                        const evcl_shape *shape, evi_operand *operand);

/* Refuses an existing output that cannot take a result of this dtype and shape. */
bool evi_call_check_output(evi_call *call, const char *argument, const evcl_array *out, evcl_dtype dtype,
                           const evcl_shape *shape);

/* Makes *out, which must be zeroed, an array over `operand` once the call has succeeded. */
bool evi_call_hand_out(evi_call *call, evcl_array *out, const evi_operand *operand);

/* Sets or clears EVCL_ARRAY_WEAK in an output, once the call has succeeded. */
bool evi_call_set_weak(evi_call *call, evcl_array *out, bool weak);

/* Stops other queues from reading an output of a call that has failed. Ending the call does so for `out`. */
void evi_call_poison(evi_call *call, const evcl_array *output);

/* A C-order array that lasts as long as the call's work. */
bool evi_call_temporary(evi_call *call, evcl_dtype dtype, const evcl_shape *shape, evi_operand *operand);

/* These give a buffer's index, or EVI_NO_BUFFER after an error. */
int evi_call_add_virtual(evi_call *call, uint64_t bytes);
int evi_call_hold_buffer(evi_call *call, uint64_t bytes, bool is_output);

/* Lets a later temporary take this buffer, if it is one: commands run in order, so that needs no edge. */
void evi_call_discard(evi_call *call, int buffer);

bool evi_call_add_command(evi_call *call, const evi_command *command);

evcl_array evi_nested_array(const evi_operand *operand);
evi_operand evi_nested_operand(const evcl_array *array);

/* Submits the commands so far and waits for them; the call then goes on with the same operands. Not while
 * recording. */
bool evi_call_pause(evi_call *call);

#endif
