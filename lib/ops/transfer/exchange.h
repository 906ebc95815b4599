/* One operation over several contexts: a copy from one to another, or a collective.
 *
 * Each member has a call, which holds its arrays and is submitted twice. Its *entry* follows the wait list
 * and the earlier uses of those arrays. Its *exit* follows all that touches them, and is what later uses
 * follow. Between the two lie *steps*, on the lanes of each member's transfer queue. A step writes only its
 * own member's memory. It reads another's where it lies if it can, and otherwise through a ring of slots in
 * host memory.
 *
 * Every step only waits for what was enqueued before it, so in-order lanes cannot deadlock. Steps are first
 * rehearsed, which compiles their kernels and measures their scratch memory: all that can be refused is
 * refused before anything is enqueued. No two contexts are ever locked at once. */
#ifndef EVI_EXCHANGE_H
#define EVI_EXCHANGE_H

#include "runtime/submit/call.h"

/* A view of one of a member's operands. */
typedef struct evi_part {
    int member;
    evi_operand operand;
    evcl_event ready; /* the step that wrote it, if any */
} evi_part;

/* Each has a lane for steps and one for what they are sent, so that no phase holds up the one before it. */
typedef enum evi_phase {
    EVI_PHASE_DELIVER,
    EVI_PHASE_COMBINE
} evi_phase;

typedef struct evi_scratch {
    uint64_t bytes;
    int buffer; /* of the member's call */
} evi_scratch;

typedef struct evi_exchange_lane {
    EVI_VECTOR(evi_scratch) scratch; /* a step's temporaries, in their order */
    EVI_VECTOR(evcl_event) slots;    /* for each, the step that emptied it last */
    size_t next_slot, slot_bytes, slot_offset;
} evi_exchange_lane;

typedef struct evi_alias {
    const evi_block *origin;
    evi_block *block; /* NULL if there can be none */
} evi_alias;

typedef struct evi_member {
    evi_call *call;
    bool admitted, entered;
    evcl_event entry, exit;
    evi_transfer_queue *transfer_queue;
    int lanes_used;
    evi_exchange_lane lanes[EVI_TRANSFER_QUEUE_LANES];
    EVI_VECTOR(evi_alias) aliases;
    evcl_event *last_uses; /* of its memory, by each lane of each member */

    /* As a source of the step that is being planned. */
    evi_block *read_from;
    evcl_event sent, *slot;
    void *slot_memory;
} evi_member;

typedef struct evi_exchange {
    int count;
    evi_member *members;
    evi_operand *operands; /* room for one of each member */
    bool names_members;    /* in messages */
    bool rehearsing, held;
    evi_error error;
} evi_exchange;

static inline bool evi_exchange_ok(const evi_exchange *exchange)
{
    return exchange->error.status == EVCL_OK;
}

/* If this succeeds, evi_exchange_run() must follow. */
bool evi_exchange_init(evi_exchange *exchange, const char *name, int count);

/* Makes a call that has begun, well or not, that of a member, and unlocks it. Its arrays may be checked
 * before or after. */
void evi_exchange_join(evi_exchange *exchange, int member, evi_call *call);

/* Around any other work on a member's call. Unlocking takes over the call's error. */
evi_call *evi_exchange_lock(const evi_exchange *exchange, int member);
void evi_exchange_unlock(evi_exchange *exchange, int member);

/* Sets the exchange's error from one that came up in a member's context. */
void evi_exchange_blame(evi_exchange *exchange, int member, const evi_error *error);

/* Has `schedule` add the steps, twice and alike, and ends all the calls. The event is of the first member. */
evcl_event evi_exchange_run(evi_exchange *exchange, void (*schedule)(evi_exchange *, void *plan), void *plan);

/* The rest is for a schedule, and does nothing after an error. */

/* Whether the member can read a part where it lies. */
bool evi_exchange_reaches(evi_exchange *exchange, int member, const evi_part *part);

typedef struct evi_step_work {
    evi_phase phase;

    /* Adds the commands that compute `to`; NULL copies the only source, which has its shape and dtype. */
    bool (*plan)(evi_call *call, const evi_operand *to, const evi_operand *sources, int count,
                 const void *detail);
    const void *detail;
} evi_step_work;

/* Adds a step that writes `to`, which is not empty, and sets its `ready`. No two sources are of one member.
 */
void evi_exchange_step(evi_exchange *exchange, evi_part *to, const evi_part *sources, int count,
                       const evi_step_work *work);

/* Makes `call` follow an event of the exchange. */
bool evi_exchange_follow(evi_call *call, evcl_event event, evi_error *error);

#endif
