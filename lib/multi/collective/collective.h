/* A collective, from its checked arrays to its steps. */
#ifndef EVI_COLLECTIVE_H
#define EVI_COLLECTIVE_H

#include "ops/transfer/exchange.h"

#include <evcl/collective.h>

enum {
    EVI_MOST_TERMS = 8 /* of one kernel, which keeps its arguments within what every device takes */
};

typedef enum evi_collective_kind {
    EVI_ALL_REDUCE,
    EVI_REDUCE_SCATTER,
    EVI_ALL_GATHER,
    EVI_BROADCAST
} evi_collective_kind;

static inline bool evi_reduces(evi_collective_kind kind)
{
    return kind == EVI_ALL_REDUCE || kind == EVI_REDUCE_SCATTER;
}

typedef struct evi_participant {
    evi_call call;
    bool gives; /* has an input */
    evi_operand x, out;
    int64_t first_row; /* of its input in the result of a gather */
} evi_participant;

typedef struct evi_collective {
    evi_collective_kind kind;
    evcl_reduce_op reduction;
    uint64_t segment_bytes; /* 0 until the default is chosen */
    int root;
    evi_exchange exchange;
    evi_participant *participants;
    evi_part *parts; /* room for one of each member */
} evi_collective;

/* The part of `giver`'s input that goes to `taker`, and where in that one's output it goes. */
evcl_array evi_collective_source(const evi_collective *collective, int giver, int taker);
evcl_array evi_collective_target(const evi_collective *collective, int giver, int taker);

/* A schedule for evi_exchange_run(). */
void evi_collective_schedule(evi_exchange *exchange, void *collective);

/* The work of a step that reduces its sources, in their order. `reduction` points to an evcl_reduce_op. */
bool evi_combine(evi_call *call, const evi_operand *to, const evi_operand *sources, int count,
                 const void *reduction);

#endif
