/* Recording operations once and replaying them, and compiling ahead of use.
 *
 * While a queue records, its operations are checked, planned and compiled, and their new outputs allocated,
 * but nothing runs. Their events only order them within the recording: list them in later recorded
 * operations, and nowhere else. Every replay follows any other event that was listed. Saving, formatting,
 * mapping, foreign access, evcl_upload_cached(), evcl_mark() and evcl_replay() are refused.
 *
 * A recording keeps its arrays alive, freed or not. Host memory of its transfers is touched at every replay.
 */
#ifndef EVCL_REPLAY_H
#define EVCL_REPLAY_H

#include <evcl/array.h>
#include <evcl/event.h>

typedef struct evcl_recording evcl_recording;

/* A failure is kept by the queue like that of any operation. */
EVCL_API evcl_status evcl_record_begin(evcl_queue *q);

/* Ends the recording, whatever it returns, and fuses its elementwise calls, copies, reductions and products,
 * which may compile. If any call was refused meanwhile, *recording is NULL and the queue keeps the error.
 * With NULL for `recording` it is dropped at once, and its kernels stay compiled: that is how to compile
 * ahead of use. */
EVCL_API evcl_status evcl_record_end(evcl_queue *q, evcl_recording **recording);

/* Never blocks, and is safe with replays in flight. NULL and a destroyed recording are ignored. */
EVCL_API void evcl_recording_destroy(evcl_recording *recording);

/* The same scalar, marked so that a replay can swap it. Scalars with the same id are swapped together. It
 * cannot be an argument that decides a shape or a kernel: those of arange, and a norm's order.
 */
EVCL_API evcl_array evcl_variable(uint32_t id, evcl_array scalar);

/* For one replay, `replacement` stands in for `recorded`, which is one of these:
 *
 *  - A variable. The replacement is a scalar of the same kind or a lower one, in the order bool, integer,
 *    float, complex. It is converted as the recorded one was, and an integer must fit.
 *  - A live array that spans everything the recording uses of its buffer. The replacement has the same dtype,
 *    shape and strides, at any offset. It must not overlap another array of the replay if either is written.
 */
typedef struct evcl_swap {
    evcl_array recorded, replacement;
} evcl_swap;

typedef struct evcl_replay_params {
    size_t size;
    size_t swap_count;
    const evcl_swap *swaps;

    /* If not 0, evcl_replay_while() fails with EVCL_ERROR_LIMIT rather than start a round beyond this many.
     */
    uint64_t max_rounds;
} evcl_replay_params;

/* Enqueues the recorded operations after the wait list, on any queue of the context. Only the swaps are
 * checked, and nothing is planned or allocated. The edges among the operations are those that the recording
 * queue's mode gave them, so independent branches overlap; edges to other work follow this queue's mode.
 *
 * The first swap to an array that is aligned differently may compile a more general kernel. */
EVCL_API evcl_event evcl_replay(evcl_queue *q, const evcl_recording *recording,
                                const evcl_replay_params *params, const evcl_wait_list *wait_for);

/* The same, `rounds` times over, as one operation whose memory does not depend on that count. The context's
 * helper thread enqueues the rounds, with their operations one after the other, so the call returns at once.
 * Work that follows it waits on the host, as behind a gate. Unlike evcl_replay() it can be recorded, so loops
 * nest.
 *
 * A failure on the device ends the loop. So does destroying the context or exiting, at the next round that is
 * not enqueued yet, and its event then fails. */
EVCL_API evcl_event evcl_replay_times(evcl_queue *q, const evcl_recording *recording, uint64_t rounds,
                                      const evcl_replay_params *params, const evcl_wait_list *wait_for);

/* The same for as long as `flag`, an array of one bool or integer, is not zero. It is read before each round,
 * also the first, and nothing runs after the last. The swaps do not apply to it. */
EVCL_API evcl_event evcl_replay_while(evcl_queue *q, const evcl_recording *recording, evcl_array flag,
                                      const evcl_replay_params *params, const evcl_wait_list *wait_for);

/* Ends each loop that has been enqueued in the context, here or in a program, at its next round that is not
 * on the device yet. Its event then fails with EVCL_ERROR_INTERRUPTED. Later loops run as usual. *count gets
 * the number of operations with loops that had not ended, unless it is NULL.
 *
 * It never blocks, and suits any thread, but not a signal handler. */
EVCL_API evcl_status evcl_interrupt_loops(evcl_context *ctx, size_t *count);

#endif
